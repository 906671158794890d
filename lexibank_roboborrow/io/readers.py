"""Decoding text files and workbooks into numbered rows, before the header is identified."""

import csv
import io
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple
lazy import zipfile

lazy import openpyxl
lazy from bs4 import UnicodeDammit
lazy from openpyxl.utils.escape import unescape

from ..errors import RoboborrowError

MAX_FILE_MEGABYTES = 500
MAX_FILE_BYTES = MAX_FILE_MEGABYTES * 10**6
#: Prefixes of the encoding names that are accepted from automatic detection.
_DETECTABLE_ENCODINGS = ("utf", "cp1252", "windows-1252")

#: The line number, counted from 1, and the cells of each row.
type NumberedRows = Iterator[tuple[int, Sequence[Any]]]


class DecodedText(NamedTuple):
    """The content of a text file, without its byte order mark."""

    content: str
    #: The file is not Unicode and no encoding was specified, so Windows-1252 was assumed.
    is_encoding_guessed: bool = False


def read_text(path: Path, encoding: str | None = None) -> DecodedText:
    """Decode the file at `path` as `encoding` or, without one, as Unicode or Windows-1252."""
    if path.stat().st_size > MAX_FILE_BYTES:
        raise RoboborrowError(f"{path} is larger than {MAX_FILE_MEGABYTES} MB. Split it.")
    content = path.read_bytes()
    if encoding:
        try:
            return DecodedText(content.decode(encoding).removeprefix("\ufeff"))
        except (LookupError, UnicodeError) as error:
            raise RoboborrowError(f"{path} cannot be read as {encoding}: {error}.") from error
    decoded = _decode_with_detection(content) if content else DecodedText("")
    if decoded is None or "\0" in decoded.content:
        raise RoboborrowError(
            f"{path} is not text in a known encoding. "
            "Specify its encoding with --encoding, or save it as CSV UTF-8 or as .xlsx."
        )
    return decoded


def _decode_with_detection(content: bytes) -> DecodedText | None:
    """Return `content` as text, or None if it is neither Unicode nor Windows-1252."""
    detector = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"])
    encoding = detector.original_encoding or "utf-8"
    if detector.unicode_markup is None or not encoding.startswith(_DETECTABLE_ENCODINGS):
        return None
    return DecodedText(detector.unicode_markup, is_encoding_guessed=not encoding.startswith("utf"))


def iter_delimited_rows(
    content: bytes, file_name: str, separator: str, *, quoting: bool = True, line_offset: int = 0
) -> NumberedRows:
    """Yield the rows of the UTF-8 `content`, which follows `line_offset` lines of its file.

    A quote that is not valid CSV quoting is kept as text, unless that makes the row boundaries
    ambiguous. If `quoting` is false, all quotes are text.
    """
    lines = io.TextIOWrapper(io.BytesIO(content), "utf-8", newline="").readlines()
    reader = csv.reader(lines, delimiter=separator, quotechar='"' if quoting else None)
    first_line_number = 1 + line_offset
    start = 0
    try:
        for cells in reader:
            line_number = first_line_number + start
            stop = reader.line_num
            has_quote = quoting and '"' in lines[start]
            if not has_quote or _is_quoting_valid(lines[start:stop], cells, separator):
                yield line_number, cells
            elif separator == "\t" or stop - start == 1:
                unquoted_rows = (line.rstrip("\r\n").split(separator) for line in lines[start:stop])
                yield from enumerate(unquoted_rows, line_number)
            else:
                raise RoboborrowError(f"{file_name}, line {line_number}: a quote is never closed.")
            start = stop
    except csv.Error as error:
        raise RoboborrowError(
            f"{file_name}, line {first_line_number + start}: {error}. Check for an unclosed quote."
        ) from error


def _is_quoting_valid(row_lines: list[str], cells: list[str], separator: str) -> bool:
    """Return whether the quotes in `row_lines`, which were parsed as `cells`, are CSV quoting."""
    try:
        next(csv.reader(row_lines, delimiter=separator, strict=True))
    except csv.Error:
        return False
    # Two stray quotes parse as one cell, whose further lines then look like whole rows.
    separators_per_row = max(len(cells) - 1, 1)
    for cell in cells:
        further_lines = list(filter(None, cell.splitlines()[1:]))
        complete_lines = further_lines[:-1] or further_lines
        if complete_lines and all(
            line.count(separator) >= separators_per_row for line in complete_lines
        ):
            return False
    return True


def read_sheets(path: Path) -> dict[str, NumberedRows]:
    """Return the rows of each sheet of the XLSX workbook at `path`, by sheet title."""
    rows_by_title: dict[str, NumberedRows] = {}
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_FILE_BYTES:
                raise RoboborrowError(f"{path} unpacks to over {MAX_FILE_MEGABYTES} MB. Split it.")
            has_merged_cells = any(
                b"mergeCell " in archive.read(name) for name in archive.namelist()
            )
        # openpyxl's faster read-only mode does not report merged cells.
        workbook = openpyxl.load_workbook(
            io.BytesIO(path.read_bytes()), read_only=not has_merged_cells, data_only=True
        )
        for sheet in workbook.worksheets:
            if has_merged_cells:
                _fill_merged_cells(sheet)
            else:
                sheet.reset_dimensions()  # Some programs store wrong dimensions.
            rows_by_title[sheet.title] = enumerate(_read_sheet(sheet), 1)
    except (zipfile.BadZipFile, KeyError, SyntaxError) as error:
        raise RoboborrowError(f"{path} is not a readable .xlsx file: {error}.") from error
    return rows_by_title


def _read_sheet(sheet: Any) -> list[list[Any]]:
    """Return rows of equal length. Control characters, which XLSX escapes, are restored."""
    rows = [
        [unescape(cell) if type(cell) is str and "_x00" in cell else cell for cell in row]
        for row in sheet.iter_rows(values_only=True)
    ]
    column_count = max(map(len, rows), default=0)
    return [row + [None] * (column_count - len(row)) for row in rows]


def _fill_merged_cells(sheet: Any) -> None:
    """Unmerge each range of `sheet`, and copy its value to every row of its first column."""
    for cell_range in list(sheet.merged_cells.ranges):
        sheet.unmerge_cells(str(cell_range))
        value = sheet.cell(cell_range.min_row, cell_range.min_col).value
        for row_number in range(cell_range.min_row, cell_range.max_row + 1):
            sheet.cell(row_number, cell_range.min_col, value)
