"""Writing a table in the format that its file extension selects."""

import csv
import io
import itertools
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TextIO

lazy import xlsxwriter

from ..errors import RoboborrowError
from .atomic import replace_atomically

#: Excel's limit, not counting the header.
MAX_XLSX_ROW_COUNT = 1_048_575
MAX_XLSX_CELL_LENGTH = 32_767
#: Extensions that imply another format. Any extension not listed here or handled below gives CSV.
_UNSUPPORTED_SUFFIXES = (".xls", ".ods", ".html", ".htm", ".json", ".nex", ".npz")


def write_table(
    header: Sequence[str], rows: Iterable[Sequence[Any]], path: Path | None, overwrite: bool = True
) -> None:
    """Write XLSX, TSV or CSV by the extension of `path`; if it is None, CSV to standard output."""
    all_rows = itertools.chain([header], rows)
    if path is None:
        _write_delimited(all_rows, sys.stdout, separator=",")
        return
    suffix = path.suffix.lower()
    if suffix in _UNSUPPORTED_SUFFIXES:
        raise RoboborrowError(
            f"Cannot write {path}: a table's extension must be .csv, .tsv or .xlsx; got {suffix}."
        )
    with replace_atomically(path, overwrite) as temporary_path:
        if suffix == ".xlsx":
            temporary_path.write_bytes(_build_workbook(all_rows))
        else:
            with temporary_path.open("w", encoding="utf-8", newline="") as stream:
                _write_delimited(all_rows, stream, separator="\t" if suffix == ".tsv" else ",")


def check_cell_limits(row_count: int, cells: Iterable[Any]) -> None:
    """Raise RoboborrowError if `row_count` or the length of one of `cells` exceeds XLSX limits."""
    has_long_cell = any(len(str(cell)) > MAX_XLSX_CELL_LENGTH for cell in cells)
    if row_count > MAX_XLSX_ROW_COUNT or has_long_cell:
        raise RoboborrowError(
            f"An .xlsx file holds at most {MAX_XLSX_ROW_COUNT:,} rows, and "
            f"{MAX_XLSX_CELL_LENGTH:,} characters in a cell. Write CSV instead."
        )


def _write_delimited(rows: Iterable[Sequence[Any]], stream: TextIO, separator: str) -> None:
    csv.writer(stream, delimiter=separator, lineterminator="\n").writerows(rows)
    stream.flush()


def _build_workbook(rows: Iterable[Sequence[Any]]) -> bytes:
    """Return an XLSX file in which no string is a formula.

    It is built in memory, so that a full disk raises a single OSError when it is written.
    """
    buffer = io.BytesIO()
    options = {"in_memory": True, "nan_inf_to_errors": True, "default_date_format": "yyyy-mm-dd"}
    with xlsxwriter.Workbook(buffer, options) as workbook:
        sheet = workbook.add_worksheet("roboborrow")
        for row_index, row in enumerate(rows):
            check_cell_limits(row_index, row)
            for column_index, cell in enumerate(row):
                if isinstance(cell, str) and cell:
                    sheet.write_string(row_index, column_index, cell)
                else:
                    sheet.write(row_index, column_index, cell)
    return buffer.getvalue()
