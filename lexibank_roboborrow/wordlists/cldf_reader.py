"""Reading a CLDF Wordlist into one flat table, with the user's edits to its computed rows."""

import collections
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

lazy import pycldf

from ..errors import RoboborrowError
from . import computed
from .cldf_join import FlatTableBuilder, RowsByFormId
from .cldf_tables import (
    BORROWINGS,
    COGNATES,
    FORMS,
    LANGUAGES,
    PARAMETERS,
    get_header,
    map_standard_headers,
    read_rows,
    rename_fields,
    report_invalid_cldf,
)
from .lingpy_format import COMMENT_PREFIXES
from .wordlist import CldfDataset, CldfSource, Row, WordlistInput

_COMPUTED_ROW_ID = re.compile(rf"{computed.METHOD}-\d+")
_PREDICTION_TABLE_URL = re.compile(r"(inheritance|direction)_predictions\.csv")
_COMPUTED_BORROWING_FIELDS = frozenset(["ID", "Source_Form_ID", *computed.COMPUTED_COLUMNS])


def read_dataset(metadata_path: Path) -> WordlistInput:
    """Read the CLDF dataset that the JSON file at `metadata_path` describes."""
    with report_invalid_cldf(metadata_path):
        dataset = pycldf.Dataset.from_metadata(metadata_path)
        _check_tables(dataset, metadata_path)
        forms = read_rows(dataset, FORMS)
        prediction_edits = _find_prediction_edits(dataset)
        builder = FlatTableBuilder(dataset, forms, str(metadata_path))
        compiler_rows, computed_rows = _read_borrowings(dataset)
        computed_records = _group_by_target(dataset, computed_rows)
        table = builder.build_table(_group_by_target(dataset, compiler_rows), computed_records)
        added_cells = None
        if (BORROWINGS, computed.METHOD_COLUMN) in dataset:
            added_cells = {
                form_id: _find_added_cells(records) for form_id, records in computed_records.items()
            }
    source = CldfSource(
        dataset=dataset,
        forms=forms,
        borrowings=compiler_rows,
        computed_borrowings=added_cells,
        prediction_edits=prediction_edits,
    )
    return WordlistInput(
        table, cldf=source, comment_lines=_get_lingpy_comments(dataset), notes=builder.notes
    )


def list_unjoined_tables(dataset: CldfDataset) -> list[str]:
    """Return the files of `dataset` that its flat table does not hold."""
    components = (FORMS, LANGUAGES, PARAMETERS, COGNATES, BORROWINGS)
    joined_tables = [dataset.get(component) for component in components]
    urls = []
    for table in dataset.tables:
        if not any(table is joined_table for joined_table in joined_tables):
            urls.append(str(table.url))
    if dataset.bibpath.exists():
        urls.append(dataset.bibname)
    return [url for url in urls if not _PREDICTION_TABLE_URL.fullmatch(url)]


def describe_source(source: str) -> str:
    """Return the BorrowingTable comment for a `source` that is not a form of the dataset."""
    return f"From {source}"


def _check_tables(dataset: CldfDataset, metadata_path: Path) -> None:
    """Raise an error if `dataset` has no FormTable, or has a table outside its directory."""
    if FORMS not in dataset:
        raise RoboborrowError(f"{metadata_path} describes no FormTable, so it is not a wordlist.")
    for table in dataset.tables:
        url = str(table.url)
        if Path(url).is_absolute() or "://" in url or ".." in Path(url).parts:
            raise RoboborrowError(
                f"{metadata_path} has a table outside its directory: {url}. "
                "Move the file into that directory, and update its url."
            )


def _get_lingpy_comments(dataset: CldfDataset) -> list[str]:
    """Return the comment lines that a conversion from LingPy's format stored as description."""
    lines = str(dataset.properties.get("dc:description", "")).splitlines()
    if lines and lines[0].startswith(COMMENT_PREFIXES) and not dataset.properties.get("dc:title"):
        return lines
    return []


def _find_prediction_edits(dataset: CldfDataset) -> dict[str, dict[str, str]]:
    """Return the edited cells of the prediction tables, by form ID and cell location."""
    edits: dict[str, dict[str, str]] = collections.defaultdict(dict)
    for table in dataset.tables:
        url = str(table.url)
        if _PREDICTION_TABLE_URL.fullmatch(url) and (dataset.directory / url).exists():
            header = [column.header for column in table.tableSchema.columns]
            for form_id, location, cell in _iter_table_edits(dataset, url, header):
                edits[form_id][location] = cell
    return dict(edits)


def _iter_table_edits(
    dataset: CldfDataset, url: str, header: Sequence[str]
) -> Iterator[tuple[str, str, str]]:
    """Yield (form ID, location, cell) for each cell that is edited or is outside `header`."""
    form_column = get_header(dataset, url, "formReference")
    if not form_column:
        return
    checked_columns = (
        header[: header.index(computed.CHECKSUM_COLUMN)]
        if computed.CHECKSUM_COLUMN in header
        else []
    )
    for row in read_rows(dataset, url):
        checksums = (
            computed.parse_checksums(row.get(computed.CHECKSUM_COLUMN, ""), checked_columns) or {}
        )
        cells = computed.find_edits(row, checksums)
        cells |= {name: cell for name, cell in row.items() if cell and name not in header}
        for name, cell in cells.items():
            yield row[form_column], f"{name} of {row.get(header[0])} in {url}", cell


def _read_borrowings(dataset: CldfDataset) -> tuple[list[Row], list[Row]]:
    """Return the compiler's rows of the BorrowingTable, and those that `annotate` added."""
    standard_headers = map_standard_headers(dataset, BORROWINGS)
    compiler_rows = []
    computed_rows = []
    for row in read_rows(dataset, BORROWINGS):
        row_id = rename_fields(row, standard_headers).get("ID", "")
        method = row.get(computed.METHOD_COLUMN, "")
        if _COMPUTED_ROW_ID.fullmatch(row_id) or method.startswith(computed.METHOD):
            computed_rows.append(row)
        else:
            compiler_rows.append(row)
    return compiler_rows, computed_rows


def _group_by_target(dataset: CldfDataset, rows: Sequence[Row]) -> RowsByFormId:
    """Group BorrowingTable `rows` by target form ID, with the other cells by standard header."""
    standard_headers = map_standard_headers(dataset, BORROWINGS)
    target_column = get_header(dataset, BORROWINGS, "targetFormReference")
    records_by_form = collections.defaultdict(list)
    for row in rows:
        cells = dict(row)
        form_id = cells.pop(target_column)
        records_by_form[form_id].append(rename_fields(cells, standard_headers))
    return records_by_form


def _find_added_cells(records: Sequence[Mapping[str, str]]) -> dict[str, str]:
    """Return the cells that a linguist added to a form's computed rows of the BorrowingTable."""
    cells_by_field = collections.defaultdict(list)
    for record in records:
        computed_comment = describe_source(record.get(computed.PREDICTED_SOURCE, ""))
        for field, cell in record.items():
            if cell and field not in _COMPUTED_BORROWING_FIELDS and cell != computed_comment:
                cells_by_field[field].append(cell)
    return {field: "; ".join(cells) for field, cells in cells_by_field.items()}
