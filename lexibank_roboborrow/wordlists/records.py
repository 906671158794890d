"""Packing several rows of a CLDF table, such as one form's borrowings, into one flat row."""

import csv
import io
import itertools
from collections.abc import Mapping, Sequence

from ..io.tables import Table, normalize_column_name, to_text
from . import columns

DELIMITER = "|"


def join_values(values: Sequence[str]) -> str:
    """Return `values` as one delimited cell; empty if every value is empty."""
    if not any(values):
        return ""
    stream = io.StringIO()
    csv.writer(stream, delimiter=DELIMITER).writerow(values)
    return stream.getvalue().removesuffix("\r\n")


def split_values(cell: str) -> list[str]:
    """Return the values that `join_values` packed into `cell`."""
    return next(csv.reader(io.StringIO(cell, newline=""), delimiter=DELIMITER), [])


def join_records(
    groups: Sequence[Sequence[Mapping[str, str]]], prefix: str
) -> dict[str, list[str]]:
    """Return a column for each non-empty field of the records, with one cell for each group.

    A column's header is `prefix` plus the field's name.
    """
    records = itertools.chain.from_iterable(groups)
    fields = dict.fromkeys(itertools.chain.from_iterable(records))
    cells_by_header = {}
    for field in fields:
        cells = []
        for group in groups:
            values = [record.get(field, "") for record in group]
            is_verbatim = len(values) == 1 and field != columns.ID
            cells.append(values[0] if is_verbatim else join_values(values))
        if any(cells):
            cells_by_header[prefix + field] = cells
    return cells_by_header


def find_prefixed_fields(table: Table, prefix: str) -> dict[str, str]:
    """Return, by header, the field name that follows `prefix` in each column that has it."""
    fields = {}
    for header in table.header:
        name = header.strip()
        field = name[len(prefix) :]
        if field and name.casefold().startswith(prefix.casefold()):
            fields[header] = field
    return fields


def split_records(table: Table, prefix: str) -> list[list[dict[str, str]]]:
    """Return the records of each row of `table`. This is the inverse of `join_records`."""
    fields = find_prefixed_fields(table, prefix)
    cells_by_field = {field: table.get_cells(header) for header, field in fields.items()}
    groups = []
    for index, id_cell in enumerate(table.get_column(prefix + columns.ID)):
        row = {field: to_text(cells[index]) for field, cells in cells_by_field.items()}
        # There is one record for each ID. A non-empty row without IDs is a single record.
        record_count = len(split_values(id_cell)) or int(any(row.values()))
        groups.append(_split_row(row, record_count) if record_count else [])
    return groups


def _split_row(row: Mapping[str, str], record_count: int) -> list[dict[str, str]]:
    """Return `record_count` records from `row`. The last one keeps any surplus values."""
    records: list[dict[str, str]] = [{} for _ in range(record_count)]
    last_index = record_count - 1
    for field, cell in row.items():
        is_id = normalize_column_name(field) == normalize_column_name(columns.ID)
        values = [cell] if record_count == 1 and not is_id else split_values(cell)
        values[last_index:] = [DELIMITER.join(values[last_index:])]
        for record, value in zip(records, values, strict=False):
            record[field] = value
    return records


def get_field(record: Mapping[str, str], *names: str) -> str:
    """Return the first non-empty field of `record` among `names`, ignoring their case."""
    values = {normalize_column_name(field): value.strip() for field, value in record.items()}
    for name in names:
        if value := values.get(normalize_column_name(name)):
            return value
    return ""


def replace_ids(table: Table, ids: Sequence[str | int]) -> Table:
    """Return `table` with new `ids`, also in its references to forms.

    The original IDs are kept in the column `SOURCE_ID`.
    """
    new_ids = dict(zip(table.get_column(columns.ID), map(str, ids), strict=True))
    reference_column = f"{columns.BORROWING_PREFIX}Source_Form_ID"
    if table.has_columns(reference_column):
        cells = []
        for cell in table.get_column(reference_column):
            references = [new_ids.get(form_id, form_id) for form_id in split_values(cell)]
            cells.append(join_values(references))
        table = table.with_column(reference_column, cells)
    return table.rename_column(columns.ID, columns.SOURCE_ID).with_column(columns.ID, ids)
