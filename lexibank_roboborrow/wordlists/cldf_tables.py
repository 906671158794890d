"""Reading and writing CLDF tables as rows of text, so that cells are copied verbatim."""

import contextlib
import copy
import csv
import functools
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

lazy import csvw
lazy from csvw.dsv import UnicodeReaderWithLineNumber, UnicodeWriter

from ..errors import RoboborrowError
from .wordlist import CldfDataset, Row

FORMS = "FormTable"
LANGUAGES = "LanguageTable"
PARAMETERS = "ParameterTable"
COGNATES = "CognateTable"
BORROWINGS = "BorrowingTable"
#: The column property in which a conversion to CLDF stores the header of the source column.
ORIGINAL_HEADER_PROPERTY = "dc:replaces"
#: By component and field, the flat table's headers that are not formed with a prefix.
FLAT_HEADERS = {
    LANGUAGES: {"Glottocode": "GLOTTOCODE", "ISO639P3code": "ISO"},
    PARAMETERS: {"Concepticon_ID": "CONCEPTICON_ID", "Concepticon_Gloss": "CONCEPTICON_GLOSS"},
}
#: The CLDF term of each standard header.
TERMS_BY_HEADER = {
    "ID": "id",
    "Name": "name",
    "Glottocode": "glottocode",
    "ISO639P3code": "iso639P3code",
    "Macroarea": "macroarea",
    "Latitude": "latitude",
    "Longitude": "longitude",
    "Concepticon_ID": "concepticonReference",
    "Target_Form_ID": "targetFormReference",
    "Source_Form_ID": "sourceFormReference",
    "Value": "value",
    "Comment": "comment",
}


class CldfDraft(NamedTuple):
    """A dataset whose FormTable and BorrowingTable are described, but not yet written."""

    dataset: CldfDataset
    #: One row for each lexeme.
    forms: list[Row]
    borrowings: list[Row]


@contextlib.contextmanager
def report_invalid_cldf(dataset_name: str | Path) -> Iterator[None]:
    """Turn the errors of csvw and pycldf into a `RoboborrowError` that names the dataset."""
    try:
        with warnings.catch_warnings():
            # csvw warns about columns that the metadata omits, but `read_rows` keeps them.
            warnings.simplefilter("ignore")
            yield
    except RoboborrowError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, csv.Error) as error:
        raise RoboborrowError(f"{dataset_name} is not a valid CLDF Wordlist: {error}") from error


def get_header(dataset: CldfDataset, table_key: str, term: str) -> str:
    """Return the header of the column with the CLDF `term`; empty if the table has none.

    `table_key` is a component's name or a table's URL.
    """
    column = dataset.get((table_key, term))
    return column.header if column else ""


def map_standard_headers(dataset: CldfDataset, table_key: str) -> dict[str, str]:
    """Return the standard header for each header of the table that has a standard CLDF term."""
    return {
        header: standard_header
        for standard_header, term in TERMS_BY_HEADER.items()
        if (header := get_header(dataset, table_key, term))
    }


def rename_fields(row: Row, new_names: Mapping[str, str]) -> Row:
    """Return a copy of `row` in which each field that is a key of `new_names` is renamed."""
    return {new_names.get(name, name): cell for name, cell in row.items()}


def _get_dialect(dataset: CldfDataset, table: csvw.Table) -> csvw.Dialect:
    return table.dialect or dataset.tablegroup.dialect or csvw.Dialect()


def _build_verbatim_table(table: csvw.Table) -> csvw.Table:
    """Return a copy of the description of `table` in which every column is plain text."""
    table = copy.copy(table)
    table.tableSchema = copy.copy(table.tableSchema)
    table.tableSchema.columns = list(map(copy.copy, table.tableSchema.columns))
    for column in table.tableSchema.columns:
        column.datatype = csvw.Datatype(base="string")
        column.separator = None
        column.null = [""]
        column.default = ""
        column.required = False
    return table


def read_rows(dataset: CldfDataset, table_key: str) -> list[Row]:
    """Return the non-blank rows of a table; none if `dataset` has no such table."""
    if table_key not in dataset:
        return []
    table = dataset[table_key]
    path = dataset.directory / str(table.url)
    dialect = _get_dialect(dataset, table)
    if path.exists() and dialect.header:
        return _read_csv_rows(path, table, dialect)
    rows = []
    for csvw_row in _build_verbatim_table(table):  # csvw also finds a zipped file.
        row = {name: cell or "" for name, cell in csvw_row.items()}
        if any(map(str.strip, row.values())):
            rows.append(row)
    return rows


def _read_csv_rows(path: Path, table: csvw.Table, dialect: csvw.Dialect) -> list[Row]:
    """Return the non-blank rows of a file with a header, including undescribed columns."""
    rows = []
    with UnicodeReaderWithLineNumber(path, dialect=dialect) as lines:
        titles: list[str]
        _, titles = next(lines, (0, []))
        header = [getattr(table.tableSchema.get_column(title), "header", title) for title in titles]
        _check_header(header, path, table, dialect)
        for line_number, cells in lines:
            if any(cells[len(header) :]):
                raise RoboborrowError(
                    f"{path}, line {line_number}: {len(cells)} cells under {len(header)} columns. "
                    "Add a column for the last cell, or quote any cell that contains a comma."
                )
            if any(map(str.strip, cells)):
                rows.append(dict.fromkeys(header, "") | dict(zip(header, cells, strict=False)))
    return rows


def _check_header(
    header: Sequence[str], path: Path, table: csvw.Table, dialect: csvw.Dialect
) -> None:
    """Raise an error if `header` lacks a required column or repeats a name."""
    for column in table.tableSchema.columns:
        if column.required and column.header not in header:
            raise RoboborrowError(
                f"{path} has no column {column.header} in its first line. The metadata requires "
                f"exactly that name, and {dialect.delimiter!r} between the cells."
            )
    for name in header:
        if name and header.count(name) > 1:
            raise RoboborrowError(f"{path} has several columns named {name}. Keep one.")


def build_value_reader(
    dataset: CldfDataset, table_key: str, *terms_or_headers: str
) -> Callable[[Row], list[str]]:
    """Return a function from a row to its text values in the first existing column.

    csvw applies the column's nulls, default and separator.
    """
    candidates = (dataset.get((table_key, name)) for name in terms_or_headers)
    column = next(filter(None, candidates), None)
    if column is None:
        return lambda row: []
    column = copy.copy(column)
    column.datatype = csvw.Datatype(base="string")
    column.required = False

    @functools.cache
    def parse_cell(cell: str) -> list[str]:
        parsed = column.read(cell)
        values = parsed if isinstance(parsed, list) else [parsed]
        return [value.strip() for value in values if value and value.strip()]

    return lambda row: parse_cell(row.get(column.header, ""))


def write_rows(dataset: CldfDataset, table_key: str, rows: list[Row]) -> None:
    """Write a table and update its description.

    The encoding becomes UTF-8 if it is not Unicode, since a donor's word may be in any script.
    """
    table = dataset[table_key]
    id_datatype = dataset[FORMS, "id"].datatype
    for foreign_key in table.tableSchema.foreignKeys:
        refers_to_forms = str(foreign_key.reference.resource) == str(dataset[FORMS].url)
        if refers_to_forms and id_datatype and id_datatype.base != "string":
            dataset[table_key, foreign_key.columnReference[0]].datatype = id_datatype
    if table.dialect and not table.dialect.encoding.lower().startswith("utf"):
        table.dialect = table.dialect.updated(encoding="utf-8")
    dialect = _get_dialect(dataset, table)
    header = [column.header for column in table.tableSchema.columns if not column.virtual]
    with UnicodeWriter(dataset.directory / str(table.url), dialect=dialect) as writer:
        writer.writerows([header] if dialect.header else [])
        writer.writerows(list(map(row.get, header)) for row in rows)
    table.common_props["dc:extent"] = len(rows)
    (dataset.directory / f"{table.url}.zip").unlink(missing_ok=True)
