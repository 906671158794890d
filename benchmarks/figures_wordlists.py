"""The sections of figures.py that are computed on wordlists."""

import functools
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from benchmark_data import Row, get_wordlist_path, load_corpus, read_external_set, read_rows
from held_out import WOLD_ROMANIAN_PATH, load_held_out_origin_model
from loan_lists import build_loan_lists
from report_lines import ReportLines
lazy from sklearn.metrics import precision_recall_fscore_support

import lexibank_roboborrow as rb
from lexibank_roboborrow.annotation.result import AnnotationResult
from lexibank_roboborrow.tasks.metrics import LOAN_F1

#: The grades in WOLD that are scored. Each is the first character of a cell of `expert`.
CLEARLY_BORROWED_GRADE = "1"
NO_EVIDENCE_GRADE = "5"


def report_annotation() -> ReportLines:
    """Yield the results of `annotate` on WOLD's Romanian list, on Saenko's and on IE-CoR."""
    with tempfile.TemporaryDirectory() as output_directory:
        output_path = Path(output_directory, "out.tsv")
        annotate = functools.partial(rb.annotate, output=output_path, overwrite=True)

        annotation = annotate(WOLD_ROMANIAN_PATH)
        loan_flags = [bool(verdict.loan) for verdict in annotation.verdicts.values()]
        yield "WOLD's Romanian", _format_wold_scores(annotation, loan_flags)

        annotation = annotate(WOLD_ROMANIAN_PATH, models=[load_held_out_origin_model()])
        loan_flags = [
            verdict.origin_verdict == "borrowed" for verdict in annotation.verdicts.values()
        ]
        title = "its Origin_Verdict, from a model that saw none of its entries"
        yield title, _format_wold_scores(annotation, loan_flags)

        yield from _report_saenko(annotate(get_wordlist_path("saenkoromance")))
        yield from _report_iecor(annotate(get_wordlist_path("iecor")))


def _format_wold_scores(annotation: AnnotationResult, loan_flags: Sequence[bool]) -> str:
    """Return the scores of `loan_flags`, which has one element per form, against WOLD's grades."""
    expert_cells = annotation.wordlist.table.get_column("expert")
    expected = []
    predicted = []
    for cell, is_loan in zip(expert_cells, loan_flags, strict=True):
        if cell.startswith((CLEARLY_BORROWED_GRADE, NO_EVIDENCE_GRADE)):
            expected.append(cell.startswith(CLEARLY_BORROWED_GRADE))
            predicted.append(is_loan)
    precision, recall, f1, _ = precision_recall_fscore_support(
        expected, predicted, average="binary"
    )
    return f"F1 {f1:.3f}, precision {precision:.3f}, recall {recall:.3f}"


def _report_saenko(annotation: AnnotationResult) -> ReportLines:
    """Yield the number of forms in recognised languages, and how many of them a model judged."""
    verdicts = [verdict for lexeme, verdict in annotation.verdicts.items() if lexeme.language]
    judged_count = sum(verdict.p_loan is not None for verdict in verdicts)
    yield "Saenko", len(verdicts), "judged", judged_count


def _report_iecor(annotation: AnnotationResult) -> ReportLines:
    """Yield the agreement with IE-CoR's loans, and each form that is called a sister's loan."""
    profile = load_corpus().profile
    loan_rows = read_rows(get_wordlist_path("iecor") / "cldf/loans.csv")
    loan_set_ids = {row["Cognateset_ID"] for row in loan_rows}
    verdicts = {
        lexeme: verdict
        for lexeme, verdict in annotation.verdicts.items()
        if verdict.p_loan is not None
    }
    expert_loans = {lexeme for lexeme in verdicts if loan_set_ids.intersection(lexeme.cognate_sets)}
    flagged_loans = [lexeme for lexeme, verdict in verdicts.items() if verdict.loan]
    yield "IE-CoR", len(verdicts), "forms; loans", len(flagged_loans)
    detected_count = len(expert_loans.intersection(flagged_loans))
    yield "in sets that its editors mark as loans", len(expert_loans), "found", detected_count
    for lexeme in flagged_loans:
        verdict = verdicts[lexeme]
        if profile.get_lineage_id(verdict.source.language) in profile.daughters:
            yield (
                "from a sister",
                lexeme.variety.name,
                lexeme.spelling,
                verdict.source,
                verdict.decided_by,
                f"marked: {lexeme in expert_loans}",
            )


def report_wold_lists() -> ReportLines:
    """Yield the cross-validated F1 of the loans in the 41 languages of WOLD."""
    return _report_loan_f1(read_external_set("wold-41"))


def report_wiktionary_lists() -> ReportLines:
    """Yield the cross-validated F1 of the loans in thirty lists from Wiktionary."""
    return _report_loan_f1(build_loan_lists(load_corpus().profile))


def _report_loan_f1(rows: Sequence[Row]) -> ReportLines:
    """Yield the mean F1 of the loans with one joint model, and with one model per language."""
    joint_evaluation = rb.evaluate("inheritance", rows, verdicts=False)
    judged_share = joint_evaluation.mean.rows / len(rows)
    yield "one model for all", joint_evaluation.overall[LOAN_F1], "answered", judged_share

    f1_scores = []
    for language in sorted({row["language"] for row in rows}):
        language_rows = [row for row in rows if row["language"] == language]
        f1_scores.append(rb.evaluate("inheritance", language_rows, verdicts=False).overall[LOAN_F1])
    yield "one model for each", np.mean(f1_scores)
