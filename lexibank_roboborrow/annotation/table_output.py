"""An annotated wordlist as one table, in the layout of LingPy and EDICTOR."""

from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path

from ..io.tables import Table
from ..predictions.columns import DIRECTION_PARTNER, FORM_COLUMNS, list_column_names
from ..wordlists import cldf_reader, lingpy_format, xlsx_format
from .cells import build_computed_cells
from .columns import (
    CHECKSUM_SPEC,
    JUDGED_ETYMON,
    JUDGED_ETYMON_ORIGIN,
    LOAN_SPECS,
    REVIEW_SPECS,
    SPLIT_SET_SPECS,
    VERDICT_SPECS,
)
from .edits import build_output_cells
from .result import AnnotationResult

_SPREADSHEET_SUFFIXES = (".csv", ".xlsx")


def build_annotated_table(result: AnnotationResult) -> Table:
    """Return the wordlist as a flat table, with the added columns last."""
    table = lingpy_format.build_flat_table(result.wordlist, result.split_sets.original_numbers)
    input_ids = [lexeme.id for lexeme in result.wordlist.lexemes]
    output_ids = dict(zip(input_ids, table.get_column("id"), strict=True))
    added_columns = _list_added_columns(result)
    computed_rows = build_computed_cells(result)
    rows: list[Sequence[object]] = []
    for row, (lexeme, computed_cells) in zip(table.rows, computed_rows.items(), strict=True):
        partner_id = computed_cells.get(DIRECTION_PARTNER, "")
        computed_cells[DIRECTION_PARTNER] = output_ids.get(partner_id)
        cells = build_output_cells(
            result, lexeme, computed_cells, added_columns, has_borrowing_row=False
        )
        rows.append([*row, *(_to_table_cell(cells[column]) for column in added_columns)])
    return Table(table.header + [column.upper() for column in added_columns], rows)


def _list_added_columns(result: AnnotationResult) -> list[str]:
    set_specs = SPLIT_SET_SPECS if result.split_sets else []
    return [
        *list_column_names([*FORM_COLUMNS, *LOAN_SPECS]),
        JUDGED_ETYMON,
        JUDGED_ETYMON_ORIGIN,
        *list_column_names([*VERDICT_SPECS, *REVIEW_SPECS, *set_specs, CHECKSUM_SPEC]),
    ]


def _to_table_cell(cell: object) -> object:
    if cell is None:
        return ""
    return float(cell) if isinstance(cell, Decimal) else cell


def write_table(result: AnnotationResult, path: Path) -> list[str]:
    """Write the annotated table, and return notes on the input that its format omits.

    The format is LingPy's own, unless `path` ends in .csv or .xlsx.
    """
    table = build_annotated_table(result)
    source = result.wordlist.source
    suffix = path.suffix.lower()
    if suffix == ".xlsx" and source.workbook:
        xlsx_format.write_workbook(table, source, path)
    elif suffix in _SPREADSHEET_SUFFIXES:
        table.write(path)
    else:
        lingpy_format.write_tsv(table, source.comment_lines, path)
    notes = []
    if source.comment_lines and suffix in _SPREADSHEET_SUFFIXES:
        notes.append("Lines of comment and metadata are kept only in TSV and in CLDF.")
    if source.cldf and (omitted_tables := cldf_reader.list_unjoined_tables(source.cldf.dataset)):
        notes.append(f"Only a copy in CLDF keeps {', '.join(omitted_tables)}.")
    return notes
