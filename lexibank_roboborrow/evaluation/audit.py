"""`audit`: the labelled rows that are most probably wrong."""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from ..errors import RoboborrowError
from ..io.tables import Table, TableLike
from ..models.methods import DEFAULT_METHOD
from ..sources import corrections
from ..sources.dictionary import TWO_WAY
from ..tasks.labelled_data import LabelledData, load_labelled_data
from ..tasks.pairs.parsing import ALIGNMENT_COLUMNS
from ..tasks.prediction import extend_header
from ..tasks.protocols import WordColumns
from ..tasks.registry import get_task
from ..tasks.task import AnyTask
from ..text.alignment import Pair
from ..type_aliases import PathLike
from .folds import CrossValidationResult, cross_validate

OUTPUT_COLUMNS = ("doubt", "suggestion", "flag", *ALIGNMENT_COLUMNS, "note", "model")
#: The doubt from which a suggestion is written as a correction.
MIN_CORRECTION_DOUBT = 0.75


class Finding(NamedTuple):
    """The audit of one labelled row."""

    cells: Sequence[Any]
    #: The language ID and the word as cited, and the same for its etymon, partner or source.
    words: tuple[str, ...]
    label: str
    #: The total probability of all other labels, or None if the row could not be judged.
    doubt: float | None = None
    #: The most probable label, if it is another, and the row for etc/corrections.csv.
    suggestion: str = ""
    correction: tuple[str, ...] = ()
    #: The reason why the row was not trained on.
    flag: str = ""
    pair: Pair | None = None
    alignments: Sequence[str] = ("", "")
    note: str = ""

    @property
    def comment(self) -> str:
        """The cell of the column `comment` in etc/corrections.csv."""
        return f"model-labelled, with a doubt of {self.doubt}"


@dataclasses.dataclass
class Audit:
    """The result of `audit`."""

    task: AnyTask
    source: Table
    #: In descending order of doubt.
    findings: list[Finding]
    #: The pairs of words that are labelled as loans in both directions.
    two_way: list[str]
    #: The version of the out-of-fold models.
    model: str

    def table(self) -> Table:
        """Return the audited rows with the columns that `audit` adds."""
        rows: list[Sequence[Any]] = []
        for finding in self.findings:
            outputs = [finding.doubt, finding.suggestion, finding.flag, *finding.alignments]
            rows.append([*finding.cells, *outputs, finding.note, self.model])
        return Table(extend_header(self.source, OUTPUT_COLUMNS), rows)

    def corrections(self) -> Table:
        """Return the confident suggestions as rows for etc/corrections.csv."""
        rows: list[Sequence[Any]] = [
            [*finding.correction, finding.comment]
            for finding in self.findings
            if finding.correction and (finding.doubt or 0) >= MIN_CORRECTION_DOUBT
        ]
        return Table([*corrections.COLUMNS, "comment"], rows)


def audit(
    task: str,
    table: TableLike | None = None,
    seed: int = 0,
    top: int | None = None,
    *,
    architecture: str | None = None,
    donors: Iterable[PathLike] = (),
    encoding: str | None = None,
    language: str | None = None,
    native: str | None = None,
) -> Audit:
    """Return the `top` labelled rows, by default all, in descending order of out-of-fold doubt.

    The other parameters are those of `train`.
    """
    selected_task = get_task(task)
    if top is not None and top < 1:
        raise RoboborrowError(f"--top must be 1 or more; got {top}.")
    method = selected_task.build_method(DEFAULT_METHOD, seed, architecture)
    data = load_labelled_data(
        selected_task, table, donors, encoding, language, native, include_excluded=True
    )
    parsed = data.parse_rows()
    disputed_rows = selected_task.evaluator.find_disputed_rows(parsed.cases, parsed.labels)
    data.exclusion_reasons = [
        TWO_WAY if is_disputed else reason
        for reason, is_disputed in zip(data.exclusion_reasons, disputed_rows, strict=True)
    ]
    parsed.is_trainable &= [not data.exclusion_reasons[row] for row in parsed.row_indices]
    result = cross_validate(data, method, tests_premise=False, parsed=parsed)
    findings = sorted(
        _iter_findings(result), key=lambda finding: 1 if finding.doubt is None else -finding.doubt
    )
    two_way = {_format_word_pair(finding) for finding in findings if finding.flag == TWO_WAY}
    return Audit(selected_task, data.table, findings[:top], sorted(two_way), result.version)


def _format_word_pair(finding: Finding) -> str:
    language1, word1, language2, word2 = finding.words
    return " ~ ".join(sorted([f"{language1} {word1}", f"{language2} {word2}"]))


def _iter_findings(result: CrossValidationResult) -> Iterator[Finding]:
    data = result.data
    task = data.task
    cited_words = _read_cited_words(data)
    label_cells = data.table.get_column(task.schema.label_column)
    for row in result.judged_rows:
        case = result.parsed.cases[row]
        label = result.parsed.labels[row]
        judgement = result.judgements[row]
        finding = Finding(
            data.table.rows[row],
            cited_words[row],
            label_cells[row],
            flag=data.exclusion_reasons[row],
        )
        if judgement.probability is None:
            if finding.label:
                yield finding._replace(note=judgement.note)
            continue
        _, word1, _, word2 = finding.words
        if label and (
            doubt := task.evaluator.compute_doubt((word1, word2), case, label, judgement)
        ):
            cells = task.formatter.format_cells(case, judgement)
            yield finding._replace(
                **doubt._asdict(),
                pair=task.formatter.get_alignment(case, judgement),
                alignments=[cells.get(column, "") for column in ALIGNMENT_COLUMNS],
            )


def _read_cited_words(data: LabelledData) -> list[tuple[str, str, str, str]]:
    """Return the value of `Finding.words` for each row."""
    profile = data.corpus.profile
    word_columns = data.task.parser.list_word_columns(data.table)
    first, second, *_ = [*word_columns, WordColumns("source_language", "source_word")]
    rows = []
    for language1, word1, language2, word2 in data.table.get_records(*first, *second):
        language = profile.get_language(language1)
        implied_language_id = language.ancestor if word2 else ""
        second_id = profile.get_lineage_id(language2) if language2 else implied_language_id
        rows.append((language.id, word1, second_id, word2))
    return rows
