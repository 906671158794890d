"""Text that was typed over the last run's computed cells, which is preserved in `Review_Note`."""

import re
from collections.abc import Collection, Mapping
from decimal import Decimal

from ..io.tables import to_stripped_text
from ..progress import logger
from ..tasks.base import join_notes
from ..wordlists import computed
from ..wordlists.cldf_reader import describe_source
from ..wordlists.review import REVIEW_COLUMNS, format_form_list
from ..wordlists.wordlist import Lexeme, Row, Wordlist
from .cells import build_computed_cells, build_loan_cells, build_verdict_cells, format_source
from .result import AnnotationResult

#: The encoding that spreadsheets call ANSI.
_SPREADSHEET_ENCODING = "cp1252"
_ROUNDED_PROBABILITY = re.compile(r"[01][.,](?P<decimals>\d{2,3})")


def find_cell_edits(result: AnnotationResult) -> dict[Lexeme, dict[str, str]]:
    """Return the edited cells by form and column. A cell that this run reproduces is no edit."""
    lexemes = [
        lexeme
        for lexeme in result.wordlist.lexemes
        if lexeme.previous.edited or lexeme.previous.unverified
    ]
    if not lexemes:
        return {}
    current_rows = build_computed_cells(result)
    edits_by_lexeme = {}
    for lexeme in lexemes:
        verdict = result.verdicts[lexeme]
        current_row = current_rows[lexeme]
        if verdict.loan:
            current_row |= build_loan_cells(verdict)
        unreviewed_row = build_verdict_cells(result.unreviewed_verdicts[lexeme])
        unverified_cells = _select_different_cells(lexeme.previous.unverified, unreviewed_row)
        if edits := _select_different_cells(lexeme.previous.edited | unverified_cells, current_row):
            edits_by_lexeme[lexeme] = edits
    return edits_by_lexeme


def _select_different_cells(cells: Mapping[str, str], row: Row) -> dict[str, str]:
    """Return the `cells` that differ from `row` by more than a spreadsheet changes on saving."""
    different_cells = {}
    for column, cell in cells.items():
        value = row.get(column)
        text = to_stripped_text(value)
        ansi_text = text.encode(_SPREADSHEET_ENCODING, "replace").decode(_SPREADSHEET_ENCODING)
        checksums = {computed.compute_checksum(column, variant) for variant in (text, ansi_text)}
        is_equal = computed.compute_checksum(column, cell) in checksums
        if not is_equal and not _is_rounded(cell, value):
            different_cells[column] = cell
    return different_cells


def _is_rounded(cell: str, value: object) -> bool:
    """Return whether `cell` is the probability `value`, as a spreadsheet's display rounds it."""
    match = _ROUNDED_PROBABILITY.fullmatch(cell)
    if not match or not isinstance(value, Decimal):
        return False
    tolerance = Decimal("0.5").scaleb(-len(match["decimals"]))
    return abs(Decimal(cell.replace(",", ".")) - value) <= tolerance


def warn_about_edits(wordlist: Wordlist) -> None:
    """Log a warning that edits to computed cells have no effect."""
    decision_column, source_column, note_column = _list_review_headers(wordlist)
    logger.warning(
        "Text typed over computed cells decides nothing, and is kept in %s. Decide in %s and %s.",
        note_column,
        decision_column,
        source_column,
    )


def describe_edits(result: AnnotationResult) -> str:
    """Return the summary's note on the forms in `result.edits`."""
    decision_column, source_column, note_column = _list_review_headers(result.wordlist)
    forms = format_form_list(list(result.edits))
    return (
        f"Edits to computed cells were moved to {note_column}, for {forms}. "
        f"Only {decision_column} and {source_column} change an answer."
    )


def _list_review_headers(wordlist: Wordlist) -> list[str]:
    """Return `REVIEW_COLUMNS` in the letter case of the wordlist's format."""
    return [column if wordlist.source.cldf else column.upper() for column in REVIEW_COLUMNS]


def find_borrowing_additions(result: AnnotationResult, lexeme: Lexeme) -> dict[str, str]:
    """Return the cells that the linguist added to the form's computed BorrowingTable row."""
    cells = lexeme.previous.borrowing_cells
    if not cells:
        return {}
    verdicts = (result.verdicts[lexeme], result.unreviewed_verdicts[lexeme])
    computed_comments = {describe_source(format_source(verdict)) for verdict in verdicts}
    return {column: cell for column, cell in cells.items() if cell not in computed_comments}


def build_output_cells(
    result: AnnotationResult,
    lexeme: Lexeme,
    computed_cells: Row,
    columns: Collection[str],
    *,
    has_borrowing_row: bool,
) -> Row:
    """Return the `computed_cells` of `columns`, with their checksums and the review's cells.

    The form's edits are appended to `Review_Note`. So are the additions to its last BorrowingTable
    row, unless it `has_borrowing_row` again.
    """
    edits = result.edits.get(lexeme, {})
    if not has_borrowing_row:
        edits = edits | find_borrowing_additions(result, lexeme)
    old_note = lexeme.review.note
    edit_notes = (f"{column}: {cell}" for column, cell in edits.items())
    new_notes = [note for note in edit_notes if note not in old_note]
    review = lexeme.review._replace(note=join_notes(old_note, *new_notes))
    row = {column: computed_cells.get(column) for column in columns}
    row[computed.CHECKSUM_COLUMN] = computed.compute_checksums(row)
    return row | dict(zip(REVIEW_COLUMNS, review, strict=True))
