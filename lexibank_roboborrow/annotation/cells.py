"""The computed cells that `annotate` adds to each form."""

from ..predictions.columns import ETYMON, list_column_names
from ..predictions.rows import build_form_cells, convert_float_to_decimal
from ..wordlists import computed
from ..wordlists.vocabulary import format_boolean
from ..wordlists.wordlist import Lexeme, Row
from .columns import ETYMON_ORIGIN, JUDGED_ETYMON, JUDGED_ETYMON_ORIGIN, LOAN_SPECS
from .result import BY_MODEL, UNKNOWN_DONOR, AnnotationResult, Verdict

#: A spreadsheet evaluates a cell that begins with one of these as a formula.
_FORMULA_PREFIXES = ("=", "+", "-", "@")


def escape_formula(cell: str) -> str:
    """Return `cell`, with a leading apostrophe if a spreadsheet would evaluate it."""
    return f"'{cell}" if cell.startswith(_FORMULA_PREFIXES) else cell


def format_source(verdict: Verdict) -> str:
    """Return the donor and source word of a loan, or `UNKNOWN_DONOR`."""
    return str(verdict.source) or UNKNOWN_DONOR


def build_loan_cells(verdict: Verdict) -> Row:
    """Return the cells of the columns in `LOAN_SPECS`."""
    method = (
        verdict.model_version
        if verdict.decided_by == BY_MODEL
        else verdict.decided_by or "undecided"
    )
    cells = (
        escape_formula(format_source(verdict)),
        convert_float_to_decimal(verdict.p_loan),
        verdict.source.alignment,
        f"{computed.METHOD} {method}",
    )
    return dict(zip(list_column_names(LOAN_SPECS), cells, strict=True))


def build_verdict_cells(verdict: Verdict) -> Row:
    """Return the cells of `VERDICT_SPECS` and, for a predicted loan, those of `LOAN_SPECS`."""
    cells: Row = {
        "Origin_Verdict": verdict.origin_verdict,
        "Predicted_Origin": escape_formula(verdict.predicted_origin),
        "P_Loan": convert_float_to_decimal(verdict.p_loan),
        "Dictionary_Etymology": escape_formula(verdict.dictionary_etymology),
        computed.JUDGED_LOAN: format_boolean(verdict.loan),
        computed.JUDGED_SOURCE: escape_formula(format_source(verdict)) if verdict.loan else "",
        computed.JUDGED_BY: verdict.decided_by,
        "Judged_Source_By": verdict.source.named_by if verdict.loan else "",
        "Judged_Note": verdict.review_reason,
    }
    if verdict.is_predicted_loan:
        cells |= build_loan_cells(verdict)
    return cells


def build_computed_cells(result: AnnotationResult) -> dict[Lexeme, Row]:
    """Return each form's computed cells by column. `Direction_Partner` is an ID of the input."""
    pair_cells_by_id = build_form_cells(result.pair_predictions)
    etymon_cells_by_id = {
        prediction.first_id: prediction.extra_cells
        for prediction in result.pair_predictions
        if ETYMON in prediction.extra_cells
    }
    split_sets = result.split_sets
    rows = {}
    for lexeme, verdict in result.verdicts.items():
        row = pair_cells_by_id.get(lexeme.id, {}) | build_verdict_cells(verdict)
        if etymon_cells := etymon_cells_by_id.get(lexeme.id):
            row[JUDGED_ETYMON] = escape_formula(etymon_cells[ETYMON])
            row[JUDGED_ETYMON_ORIGIN] = etymon_cells[ETYMON_ORIGIN]
        if split_sets:
            has_number = split_sets.has_number(lexeme)
            row[computed.SPLIT_SET] = split_sets.get_number(lexeme) if has_number else None
            row[computed.COMPUTED_SET] = split_sets.get_computed_number(lexeme)
        rows[lexeme] = row
    return rows
