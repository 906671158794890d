"""Self-contained HTML pages for the results of `explain`, `audit` and `annotate`."""

import collections
from collections.abc import Sequence
from pathlib import Path

from ..io.atomic import write_text
from ..io.tables import Table
from ..type_aliases import PathLike
from .rendering import render_template
lazy from ..annotation.result import AnnotationResult
lazy from ..evaluation.audit import Audit
lazy from ..explanation.explanation import Explanation

#: The maximum number of findings on an audit page, which keeps filtering responsive.
MAX_AUDIT_ROWS = 2000
#: The maximum number of forms that an annotation page lists for review.
MAX_REVIEW_ROWS = 300
_LOAN_LABELS = {True: "loan", False: "no loan", None: "none"}
_REVIEW_HEADER = (
    "ID",
    "Language",
    "Form",
    "Meaning",
    "Why",
    "Answer",
    "Probability of a loan",
    "Source",
    "Dictionary",
)


def write_page(
    result: Explanation | Sequence[Explanation] | Audit | AnnotationResult,
    path: PathLike,
    overwrite: bool = False,
) -> None:
    """Write the result of `explain`, `audit` or `annotate` as one HTML file that works offline.

    A sequence of explanations makes one page. An existing file is replaced only with `overwrite`.
    """
    if isinstance(result, AnnotationResult):
        page = _render_annotation(result)
    elif isinstance(result, Audit):
        page = _render_audit(result)
    elif isinstance(result, Explanation):
        page = _render_explanations([result])
    else:
        page = _render_explanations(result)
    write_text(Path(path), page, overwrite)


def _render_explanations(explanations: Sequence[Explanation]) -> str:
    title = ", ".join(explanation.title for explanation in explanations)
    return render_template("explanation", title=title, explanations=explanations)


def _render_audit(audit: Audit) -> str:
    # The source language is not one that the page filters by.
    language_column_count = sum(
        language_column != "source_language"
        for language_column, _ in audit.task.parser.list_word_columns(audit.source)
    )
    # `Finding.words` alternates language IDs and words.
    finding_languages = [finding.words[::2][:language_column_count] for finding in audit.findings]
    indices = _select_round_robin(list(map(frozenset, finding_languages)), MAX_AUDIT_ROWS)
    language_ids = set[str]().union(*(finding_languages[index] for index in indices))
    return render_template(
        "audit",
        title=f"Audit of {audit.task.name}",
        audit=audit,
        findings=[audit.findings[index] for index in indices],
        language_ids=sorted(language_ids - {""}),
        correction_header=audit.corrections().header,
    )


def _select_round_robin(group_keys: Sequence[frozenset[str]], max_count: int) -> list[int]:
    """Return up to `max_count` ascending indices, taking the next row of each group in turn.

    For findings sorted by doubt, this gives each language its most doubtful rows on the page.
    """
    group_sizes: collections.Counter[frozenset[str]] = collections.Counter()
    ranks_in_group = []
    for key in group_keys:
        ranks_in_group.append(group_sizes[key])
        group_sizes[key] += 1
    indices_by_rank = sorted(range(len(group_keys)), key=ranks_in_group.__getitem__)
    return sorted(indices_by_rank[:max_count])


def _render_annotation(annotation: AnnotationResult) -> str:
    review_rows: list[Sequence[object]] = [
        [
            lexeme.id,
            lexeme.variety.name,
            f"‹{lexeme.spelling or lexeme.cells[0]}›",
            lexeme.meaning,
            verdict.review_reason,
            _LOAN_LABELS[verdict.loan],
            None if verdict.p_loan is None else round(verdict.p_loan, 2),
            str(verdict.source),
            verdict.dictionary_etymology,
        ]
        for lexeme, verdict in annotation.list_forms_to_review()[:MAX_REVIEW_ROWS]
    ]
    # The indented lines of the summary are the donor counts, which the page shows as a chart.
    summary_lines = [line for line in str(annotation).splitlines() if not line.startswith(" ")]
    return render_template(
        "annotation",
        title=f"Loans in {Path(annotation.wordlist.table.name).name}",
        summary_lines=summary_lines,
        donor_counts_by_variety=annotation.count_donors(),
        review_table=Table(list(_REVIEW_HEADER), review_rows),
    )
