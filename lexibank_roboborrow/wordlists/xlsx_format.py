"""Reading and writing XLSX wordlists. A copy keeps other sheets, formulas and cell comments."""

import io
import itertools
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

lazy import openpyxl
lazy from lxml import etree
lazy from openpyxl.utils.datetime import to_excel
lazy from openpyxl.worksheet.cell_range import CellRange
lazy from openpyxl.worksheet.table import TableColumn
lazy from openpyxl.worksheet.worksheet import Worksheet

from ..io.tables import Table, deduplicate_names, normalize_column_name, read_table, to_text
from ..io.writers import check_cell_limits
from . import columns
from .parsing import ADDED_COLUMNS
from .wordlist import WordlistInput

_NAMESPACE = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f]")
_SHEET_PATH_PREFIX = "xl/worksheets/sheet"
#: A cell with a formula, and with neither a value nor the type of an empty text.
_UNCALCULATED_CELL = re.compile(rb'(?<!t="str")><f[^>]*>[^<]*</f>(<v ?/>|<v></v>)?</c>')
#: By openpyxl's data type, the XML type of a formula's result, where the two differ.
_RESULT_TYPES = {"s": "str", "d": "n"}


def read_workbook(path: Path) -> WordlistInput:
    """Read the sheet that holds a wordlist, with a note if any formula has no stored result."""
    source = WordlistInput(read_table(path, *columns.list_layouts()), workbook=path)
    if any(_UNCALCULATED_CELL.search(sheet) for sheet in _iter_sheet_xml(path)):
        source.notes.append(
            "Some formulas have no stored result, and count as empty cells. "
            "Open the workbook in a spreadsheet program and save it, to store their results."
        )
    return source


def _iter_sheet_xml(path: Path) -> Iterator[bytes]:
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            if name.startswith(_SHEET_PATH_PREFIX):
                yield archive.read(name)


def has_workbook_only_content(path: Path) -> bool:
    """Return whether a workbook has several sheets, formulas or cell comments."""
    sheets = list(_iter_sheet_xml(path))
    return len(sheets) > 1 or any(b"</f>" in xml or b"<legacyDrawing" in xml for xml in sheets)


def write_workbook(table: Table, source: WordlistInput, output: Path) -> None:
    """Write a copy of the source's workbook, with the new and changed columns of `table`.

    No cell moves, because formulas may refer to it. New columns follow the last one.
    """
    original = source.table
    assert source.workbook
    workbook = openpyxl.load_workbook(source.workbook, rich_text=True)
    sheet = workbook[original.sheet]
    last_column = _update_cells(sheet, original, table)
    _widen_ranges(sheet, original.header_line, last_column)
    content = io.BytesIO()
    workbook.save(content)
    output.write_bytes(_restore_formula_values(content, source.workbook))


def _update_cells(sheet: Worksheet, original: Table, table: Table) -> int:
    """Write the cells of `table` that differ from `original`, and return the last column's number.

    `original` is the table that was read from `sheet`.
    """
    assert original.line_numbers is not None
    old_header = deduplicate_names(original.header, normalize_column_name)
    old_keys = list(map(normalize_column_name, old_header))
    positions = dict(zip(old_keys, original.positions, strict=True))
    old_columns = dict(zip(old_keys, zip(*original.rows, strict=True), strict=False))
    blank_cells = [""] * len(table.rows)
    # An added column that this run does not write would be stale.
    added_keys = positions.keys() & map(normalize_column_name, ADDED_COLUMNS)
    new_columns = dict.fromkeys(added_keys, blank_cells)
    sheet_cells = itertools.chain.from_iterable(sheet.iter_rows())
    last_column: int = max(cell.column for cell in sheet_cells if cell.value is not None)
    for index, name in enumerate(table.header):
        key = normalize_column_name(name)
        if key not in positions:
            last_column += 1
            positions[key] = last_column
            _set_cell(sheet, original.header_line, last_column, name)
        new_columns[key] = [row[index] for row in table.rows]
    for key, cells in new_columns.items():
        check_cell_limits(len(cells), cells)
        old_cells = old_columns.get(key, blank_cells)
        for line, cell, old_cell in zip(original.line_numbers, cells, old_cells, strict=True):
            if to_text(cell) != to_text(old_cell):
                _set_cell(sheet, line, positions[key], cell)
    return last_column


def _widen_ranges(sheet: Worksheet, header_line: int, last_column: int) -> None:
    """Extend the filter and the rightmost Excel table to `last_column`.

    Otherwise sorting them would separate the forms from their reviews.
    """

    def widen_reference(reference: str) -> str:
        cell_range = CellRange(reference)
        if cell_range.min_row == header_line:
            cell_range.max_col = max(cell_range.max_col, last_column)
        return str(cell_range.coord)

    if sheet.auto_filter.ref:
        sheet.auto_filter.ref = widen_reference(sheet.auto_filter.ref)
    tables = [
        table for table in sheet.tables.values() if CellRange(table.ref).min_row == header_line
    ]
    if not tables:
        return
    table = max(reversed(tables), key=lambda table: CellRange(table.ref).max_col)
    for position in range(CellRange(table.ref).max_col + 1, last_column + 1):
        header_cell = sheet.cell(header_line, position)
        header_cell.value = str(header_cell.value or f"Column{position}")
        column_id = max(column.id for column in table.tableColumns) + 1
        table.tableColumns.append(TableColumn(id=column_id, name=header_cell.value))
    table.ref = widen_reference(table.ref)
    if table.autoFilter:
        table.autoFilter.ref = widen_reference(table.autoFilter.ref)


def _set_cell(sheet: Worksheet, row: int, column: int, value: Any) -> None:
    """Set the cell at the 1-based `row` and `column`. Text never becomes a formula."""
    for merged in list(sheet.merged_cells.ranges):
        if merged.min_row <= row <= merged.max_row and merged.min_col <= column <= merged.max_col:
            sheet.unmerge_cells(str(merged))
    cell = sheet.cell(row, column)
    if value and isinstance(value, str):
        cell.value = _CONTROL_CHARACTER.sub(lambda match: f"_x{ord(match[0]):04X}_", value)
        cell.data_type = "s"
    else:
        cell.value = None if value == "" else value


def _restore_formula_values(content: io.BytesIO, original_path: Path) -> bytes:
    """Return the workbook in `content` with the formula results stored at `original_path`.

    openpyxl drops them, and a reader that does not calculate would then find empty cells.
    """
    output = io.BytesIO()
    value_workbook = None
    with (
        zipfile.ZipFile(content) as source,
        zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as target,
    ):
        for name in source.namelist():
            member = source.read(name)
            if name.startswith(_SHEET_PATH_PREFIX) and b"<f" in member:
                if value_workbook is None:
                    value_workbook = openpyxl.load_workbook(original_path, data_only=True)
                sheet_index = int(Path(name).stem.removeprefix("sheet")) - 1
                member = _insert_formula_values(member, value_workbook.worksheets[sheet_index])
            target.writestr(name, member)
    return output.getvalue()


def _insert_formula_values(sheet_xml: bytes, value_sheet: Worksheet) -> bytes:
    """Return `sheet_xml` with each formula's result taken from the same cell of `value_sheet`."""
    root = etree.fromstring(sheet_xml)
    for formula in root.iter(f"{_NAMESPACE}f"):
        element = formula.getparent()
        cell = value_sheet[element.get("r")]
        if cell.value is None:
            continue
        value = to_excel(cell.value) if cell.is_date else cell.value
        if cell.data_type == "b":
            value = int(value)
        element.set("t", _RESULT_TYPES.get(cell.data_type, cell.data_type))
        element.find(f"{_NAMESPACE}v").text = str(value)
    return bytes(etree.tostring(root))
