"""The in-memory `Table`, and loading it from CSV, TSV, XLSX, dicts or a DataFrame."""

import dataclasses
import itertools
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..errors import RoboborrowError
from ..type_aliases import PathLike
from .cells import to_stripped_text, to_text
from .headers import (
    MAX_HEADER_ROW,
    Layout,
    MissingColumnError,
    build_missing_column_error,
    deduplicate_names,
    find_separator,
    is_header,
    normalize_column_name,
    normalize_column_names,
)
from .readers import DecodedText, NumberedRows, iter_delimited_rows, read_sheets, read_text
from .writers import write_table

__all__ = [
    "MAX_HEADER_ROW",
    "MissingColumnError",
    "Table",
    "TableLike",
    "deduplicate_names",
    "find_separator",
    "is_header",
    "load_table",
    "normalize_column_name",
    "parse_table",
    "read_table",
    "to_stripped_text",
    "to_text",
]

#: The number of leading characters in which a text file's separator is detected.
_HEADER_SEARCH_LENGTH = MAX_HEADER_ROW * 10_000


@dataclasses.dataclass
class Table:
    """A header and rows of unconverted cells. Columns are matched by `normalize_column_name`."""

    header: list[str]
    rows: list[Sequence[Any]]
    #: How error messages refer to the table; usually its path.
    name: str = "the table"
    #: The line number of each row, if the table was read from a file.
    line_numbers: Sequence[int] | None = None
    #: The file is not Unicode, and Windows-1252 was assumed.
    is_encoding_guessed: bool = False
    #: The line number of the header in the file.
    header_line: int = 1
    #: The position of each column in the file, counted from 1.
    positions: Sequence[int] = ()
    #: The title of the sheet, if the file is a workbook.
    sheet: str = ""

    @classmethod
    def from_dicts(cls, rows: Iterable[Mapping[str, Any]]) -> Table:
        """Return a table with a column for every key of `rows`. Absent cells are None."""
        rows = list(rows) if isinstance(rows, Iterable) else [rows]
        if not all(isinstance(row, Mapping) for row in rows):
            raise RoboborrowError(
                "A table must be a path, a DataFrame, or a list with a dict per row."
            )
        header = list(dict.fromkeys(itertools.chain.from_iterable(rows)))
        return cls(header, [[row.get(key) for key in header] for row in rows])

    def dicts(self) -> list[dict[str, Any]]:
        """Return a dict per row. The second of two columns with one name gets the suffix `_2`."""
        names = deduplicate_names(self.header)
        return [dict(zip(names, row, strict=True)) for row in self.rows]

    def select_rows(self, row_indices: Sequence[int]) -> Table:
        """Return a copy with only the rows at `row_indices`, which keep their line numbers."""
        line_numbers = self.line_numbers and [self.line_numbers[index] for index in row_indices]
        rows = [self.rows[index] for index in row_indices]
        return dataclasses.replace(self, rows=rows, line_numbers=line_numbers)

    def with_column(self, name: str, cells: Iterable[Any], index: int = 0) -> Table:
        """Return a copy with `cells` in the column `name`. A new column is inserted at `index`."""
        header = list(self.header)
        existing_index = self.find_column_index(name)
        if existing_index is None:
            header.insert(index, name)
            start = stop = index
        else:
            start = existing_index
            stop = existing_index + 1
        rows: list[Sequence[Any]] = [
            [*row[:start], cell, *row[stop:]] for row, cell in zip(self.rows, cells, strict=True)
        ]
        return dataclasses.replace(self, header=header, rows=rows)

    def rename_column(self, name: str, new_name: str) -> Table:
        """Return a copy with the column `name`, if any, renamed to `new_name`, made unique."""
        index = self.find_column_index(name)
        if index is None:
            return self
        header = [*self.header[:index], *self.header[index + 1 :]]
        unique_name = deduplicate_names([*header, new_name], key=normalize_column_name)[-1]
        header.insert(index, unique_name)
        return dataclasses.replace(self, header=header)

    def drop_columns(self, names: Iterable[str]) -> Table:
        """Return the table without the columns `names`. Absent columns are ignored."""
        dropped_keys = normalize_column_names(names)
        column_indices = [
            index
            for index, name in enumerate(self.header)
            if normalize_column_name(name) not in dropped_keys
        ]
        return self._select_columns(column_indices)

    def _select_columns(self, column_indices: Sequence[int]) -> Table:
        """Return the table with only the columns at the ascending `column_indices`."""
        if len(column_indices) == len(self.header):
            return self
        header = [self.header[index] for index in column_indices]
        rows: list[Sequence[Any]] = [[row[index] for index in column_indices] for row in self.rows]
        return dataclasses.replace(self, header=header, rows=rows)

    def select_column_name(self, *names: str) -> str:
        """Return the first of `names` that is a column, or `names[0]` if none is."""
        return next(filter(self.has_columns, names), names[0])

    def has_columns(self, *names: str) -> bool:
        """Return whether all of `names` are columns."""
        return is_header(self.header, [names])

    def find_column_index(self, name: str) -> int | None:
        """Return the index of the column `name`, or None. Raise if several columns match."""
        key = normalize_column_name(name)
        indices = [
            index
            for index, column in enumerate(self.header)
            if normalize_column_name(column) == key
        ]
        if len(indices) > 1:
            raise RoboborrowError(f"{self.name} has {len(indices)} columns named {name}. Keep one.")
        return indices[0] if indices else None

    def get_cells(self, name: str) -> list[Any]:
        """Return the cells of the column `name`, or empty strings if it is absent."""
        index = self.find_column_index(name)
        return [""] * len(self.rows) if index is None else [row[index] for row in self.rows]

    def get_column(self, name: str) -> list[str]:
        """Return the cells of the column `name` as stripped text."""
        return list(map(to_stripped_text, self.get_cells(name)))

    def get_records(self, *names: str) -> list[tuple[str, ...]]:
        """Return a tuple per row, with the stripped text of the columns `names`."""
        return list(zip(*map(self.get_column, names), strict=True))

    def write(self, path: PathLike | None = None, overwrite: bool = False) -> None:
        """Write XLSX, TSV or CSV by the extension of `path`, or CSV to standard output."""
        write_table(self.header, self.rows, Path(path) if path else None, overwrite=overwrite)

    def build_row_error(self, row_index: int, problem: object) -> RoboborrowError:
        """Return an error that states `problem` after the table's name and the row's location."""
        if self.line_numbers:
            return RoboborrowError(f"{self.name}, line {self.line_numbers[row_index]}: {problem}")
        return RoboborrowError(f"{self.name}, row {row_index + 1}: {problem}")


type TableLike = Table | PathLike | Iterable[Mapping[str, Any]]


def load_table(source: TableLike, *layouts: Layout, encoding: str | None = None) -> Table:
    """Return `source` as a table, which must have the columns of one of `layouts`."""
    if isinstance(source, str | os.PathLike):
        return read_table(Path(source), *layouts, encoding=encoding)
    if hasattr(source, "itertuples"):  # A pandas DataFrame; pandas is not a dependency.
        data_frame: Any = source
        source = Table(list(data_frame.columns), data_frame.to_dict("split")["data"])
    table = source if isinstance(source, Table) else Table.from_dicts(source)
    if table.rows and not is_header(table.header, layouts):
        raise build_missing_column_error(table.name, layouts, [table.header])
    return table


def read_table(path: Path, *layouts: Layout, encoding: str | None = None) -> Table:
    """Read the rows below the first line of `path` that names the columns of one of `layouts`."""
    if path.suffix.lower() == ".xlsx":
        return _read_workbook_table(path, layouts)
    return parse_table(read_text(path, encoding), str(path), *layouts)


def parse_table(
    source: DecodedText, name: str, *layouts: Layout, quoting: bool = True, offset: int = 0
) -> Table:
    """Parse `source`, the text of the file `name` after its first `offset` lines.

    If `quoting` is false, quotes are ordinary characters.
    """
    separator = find_separator(source.content[:_HEADER_SEARCH_LENGTH], name, *layouts)
    numbered_rows = iter_delimited_rows(
        source.content.encode(), name, separator, quoting=quoting, line_offset=offset
    )
    skipped_rows: list[Sequence[Any]] = []
    table = _find_table(numbered_rows, name, layouts, skipped_rows)
    if table is None:
        raise build_missing_column_error(name, layouts, skipped_rows)
    return dataclasses.replace(table, is_encoding_guessed=source.is_encoding_guessed)


def _read_workbook_table(path: Path, layouts: Sequence[Layout]) -> Table:
    """Return the table that matches `layouts`. Only one sheet may have rows under such a header."""
    skipped_rows: list[Sequence[Any]] = []
    tables = []
    for title, numbered_rows in read_sheets(path).items():
        if table := _find_table(numbered_rows, str(path), layouts, skipped_rows):
            tables.append(dataclasses.replace(table, sheet=title))
    if not tables:
        raise build_missing_column_error(str(path), layouts, skipped_rows)
    nonempty_titles = [table.sheet for table in tables if table.rows]
    if len(nonempty_titles) > 1:
        raise RoboborrowError(
            f"{path} has the required columns on several sheets: {', '.join(nonempty_titles)}. "
            "Put their rows on one sheet, or save each as a file."
        )
    return max(tables, key=lambda table: len(table.rows))


def _find_table(
    numbered_rows: NumberedRows,
    name: str,
    layouts: Sequence[Layout],
    skipped_rows: list[Sequence[Any]],
) -> Table | None:
    """Return the table under the first header, if any. Append the rows above to `skipped_rows`."""
    for line_number, cells in itertools.islice(numbered_rows, MAX_HEADER_ROW):
        if is_header(cells, layouts):
            header = ["" if cell is None else str(cell) for cell in cells]
            table = _drop_blank_columns(_read_body(name, header, numbered_rows))
            return dataclasses.replace(table, header_line=line_number)
        skipped_rows.append(cells)
    return None


def _read_body(name: str, header: list[str], numbered_rows: NumberedRows) -> Table:
    """Return a table of the non-blank rows, each padded or trimmed to the length of `header`."""
    column_count = len(header)
    rows: list[Sequence[Any]] = []
    line_numbers = []
    for line_number, cells in numbered_rows:
        # Testing the first cell is a fast path for the usual row.
        if not (cells and to_stripped_text(cells[0])) and not any(map(to_stripped_text, cells)):
            continue
        if len(cells) != column_count:
            if any(map(to_stripped_text, cells[column_count:])):
                raise RoboborrowError(
                    f"{name}, line {line_number}: {len(cells)} cells under {column_count} columns. "
                    "Put quotes around a cell that contains the separator."
                )
            padding = [""] * (column_count - len(cells))
            cells = [*cells[:column_count], *padding]
        rows.append(cells)
        line_numbers.append(line_number)
    return Table(header, rows, name, line_numbers)


def _drop_blank_columns(table: Table) -> Table:
    """Return `table` without the columns that have no name and no values, and set `positions`."""
    column_indices = [
        index
        for index, name in enumerate(table.header)
        if to_stripped_text(name) or any(to_stripped_text(row[index]) for row in table.rows)
    ]
    positions = [index + 1 for index in column_indices]
    return dataclasses.replace(table._select_columns(column_indices), positions=positions)
