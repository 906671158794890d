"""An annotated wordlist as a CLDF dataset."""

import itertools
from collections.abc import Iterator, Mapping
from pathlib import Path

from ..errors import RoboborrowError
from ..io.tables import normalize_column_name
from ..predictions.columns import (
    DIRECTION_PARTNER,
    ETYMON,
    FORM_COLUMNS,
    ColumnSpec,
    add_prediction_table,
    get_table_name,
    list_column_names,
)
from ..predictions.rows import iter_prediction_rows
from ..tasks.registry import DIRECTION, INHERITANCE
from ..tasks.task import AnyTask
from ..version import __version__
from ..wordlists import computed
from ..wordlists.cldf_reader import describe_source
from ..wordlists.cldf_tables import BORROWINGS, FORMS, CldfDraft, get_header, write_rows
from ..wordlists.cldf_writer import create_draft
from ..wordlists.parsing import ADDED_COLUMNS
from ..wordlists.wordlist import CldfDataset, Lexeme, Row
from .cells import build_computed_cells, build_loan_cells, escape_formula
from .columns import (
    CHECKSUM_SPEC,
    DICTIONARY_COLUMN,
    EXTRA_PREDICTION_SPECS,
    LOAN_SPECS,
    REVIEW_SPECS,
    SPLIT_SET_SPECS,
    VERDICT_SPECS,
    WIKTIONARY_LICENSE,
)
from .edits import build_output_cells, find_borrowing_additions
from .result import AnnotationResult

WIKTIONARY_ENTITY = {
    "rdf:about": "https://en.wiktionary.org",
    "rdf:type": "prov:Entity",
    "dc:title": "English Wiktionary",
    "dc:creator": "Wiktionary's editors",
    "dc:license": WIKTIONARY_LICENSE,
    "dc:description": "The etymologies, donors and etymons that roboborrow added are taken from "
    "Wiktionary, and are under CC BY-SA 4.0. The other cells keep this dataset's licence.",
}


def write_dataset(result: AnnotationResult, directory: Path, output: Path) -> None:
    """Write an annotated copy of the wordlist to `directory`, which will replace `output`."""
    draft = create_draft(result.wordlist, result.split_sets.original_numbers, directory, output)
    id_column = get_header(draft.dataset, FORMS, "id")
    output_ids = {
        lexeme.id: form[id_column]
        for lexeme, form in zip(result.wordlist.lexemes, draft.forms, strict=True)
    }
    loan_cells = _build_loan_cells_by_lexeme(result, output_ids)
    _write_forms(draft, result, loan_cells, output_ids)
    borrowings = [*draft.borrowings, *_iter_borrowings(draft, result, loan_cells, output_ids)]
    _write_table(draft.dataset, BORROWINGS, borrowings, LOAN_SPECS)
    for task in (INHERITANCE, DIRECTION):
        _write_predictions(draft.dataset, task, result, output_ids)
    _add_provenance(draft.dataset, result)
    draft.dataset.write_metadata()


def _build_loan_cells_by_lexeme(
    result: AnnotationResult, output_ids: Mapping[str, str]
) -> dict[Lexeme, Row]:
    """Return the computed BorrowingTable cells of each form that gets a row there."""
    loan_cells = {}
    for lexeme, verdict in result.verdicts.items():
        if _has_borrowing_row(result, lexeme):
            source_id = output_ids.get(verdict.source.form_id, "")
            loan_cells[lexeme] = build_loan_cells(verdict) | {computed.SOURCE_FORM: source_id}
    return loan_cells


def _has_borrowing_row(result: AnnotationResult, lexeme: Lexeme) -> bool:
    """Return whether `lexeme` gets a computed row in the BorrowingTable.

    A loan that the compiler flagged gets none. A row to which the linguist added cells stays
    until the form is decided not to be a loan.
    """
    is_loan = result.verdicts[lexeme].loan
    if find_borrowing_additions(result, lexeme):
        return is_loan is not False
    return bool(is_loan and not lexeme.flag.loan)


def _write_forms(
    draft: CldfDraft,
    result: AnnotationResult,
    loan_cells: Mapping[Lexeme, Row],
    output_ids: Mapping[str, str],
) -> None:
    """Add the computed and review cells to `draft.forms`, and write the FormTable."""
    set_specs = SPLIT_SET_SPECS if result.split_sets else []
    specs = [*FORM_COLUMNS, *VERDICT_SPECS, *REVIEW_SPECS, *set_specs, CHECKSUM_SPEC]
    added_columns = list_column_names(specs)
    computed_rows = build_computed_cells(result)
    for form, (lexeme, computed_cells) in zip(draft.forms, computed_rows.items(), strict=True):
        partner_id = computed_cells.get(DIRECTION_PARTNER, "")
        computed_cells[DIRECTION_PARTNER] = output_ids.get(partner_id)
        # The form's checksums also cover its row in the BorrowingTable.
        borrowing_cells = loan_cells.get(lexeme, {})
        cells = build_output_cells(
            result,
            lexeme,
            computed_cells | borrowing_cells,
            [*added_columns, *borrowing_cells],
            has_borrowing_row=lexeme in loan_cells,
        )
        form.update({column: cells[column] for column in added_columns})
    _write_table(draft.dataset, FORMS, draft.forms, specs)


def _write_table(
    dataset: CldfDataset, table_name: str, rows: list[Row], specs: list[ColumnSpec]
) -> None:
    """Write `rows`, with `specs` in place of an earlier run's columns.

    Any other column of `rows` that the schema lacks is added to it.
    """
    replaced_names = ADDED_COLUMNS if table_name == FORMS else list_column_names(specs)
    replaced_keys = set(map(normalize_column_name, replaced_names))

    def is_replaced(header: str) -> bool:
        return normalize_column_name(header) in replaced_keys

    old_columns = dataset[table_name].tableSchema.columns
    dataset.remove_columns(
        table_name, *(column.name for column in old_columns if is_replaced(column.header))
    )
    schema_headers = {column.header for column in dataset[table_name].tableSchema.columns}
    missing_headers = [
        header
        for header in dict.fromkeys(itertools.chain.from_iterable(rows))
        if header and header not in schema_headers and not is_replaced(header)
    ]
    dataset.add_columns(table_name, *missing_headers, *specs)
    write_rows(dataset, table_name, rows)


def _iter_borrowings(
    draft: CldfDraft,
    result: AnnotationResult,
    loan_cells: Mapping[Lexeme, Row],
    output_ids: Mapping[str, str],
) -> Iterator[Row]:
    """Yield a row for each form in `loan_cells`, with the linguist's additions to its last one."""
    id_column = get_header(draft.dataset, BORROWINGS, "id")
    target_column = get_header(draft.dataset, BORROWINGS, "targetFormReference")
    source_column = get_header(draft.dataset, BORROWINGS, "sourceFormReference")
    comment_column = get_header(draft.dataset, BORROWINGS, "comment")
    used_ids = {row[id_column] for row in draft.borrowings}
    generated_ids = (f"{computed.METHOD}-{i}" for i in itertools.count(1))
    unused_ids = (row_id for row_id in generated_ids if row_id not in used_ids)
    loan_columns = list_column_names(LOAN_SPECS)
    for lexeme, cells in loan_cells.items():
        source_id = cells[computed.SOURCE_FORM]
        row = {column: cells[column] for column in loan_columns}
        row[id_column] = next(unused_ids)
        row[target_column] = output_ids[lexeme.id]
        row[source_column] = source_id
        row[comment_column] = "" if source_id else describe_source(cells[computed.PREDICTED_SOURCE])
        for column, cell in find_borrowing_additions(result, lexeme).items():
            row[comment_column if column == "Comment" else column] = cell
        yield row


def _write_predictions(
    dataset: CldfDataset, task: AnyTask, result: AnnotationResult, output_ids: Mapping[str, str]
) -> None:
    """Write the prediction table of `task`, in place of an earlier run's."""
    table_name = get_table_name(task.name)
    if table_name in dataset:
        if (table_name, DICTIONARY_COLUMN) not in dataset:
            raise RoboborrowError(f"{result.wordlist.table.name} already has its own {table_name}.")
        dataset.remove_table(table_name)
    add_prediction_table(dataset, task.name, [*EXTRA_PREDICTION_SPECS[task.name], CHECKSUM_SPEC])
    checked_headers = [
        column.header
        for column in dataset[table_name].tableSchema.columns
        if column.header != computed.CHECKSUM_COLUMN
    ]
    rows = list(iter_prediction_rows(task, result.pair_predictions, output_ids))
    for row in rows:
        for column in (ETYMON, DICTIONARY_COLUMN):
            if row.get(column):
                row[column] = escape_formula(row[column])
        row[computed.CHECKSUM_COLUMN] = computed.compute_checksums(row, checked_headers)
    write_rows(dataset, table_name, rows)


def _add_provenance(dataset: CldfDataset, result: AnnotationResult) -> None:
    """Record this release, its models and Wiktionary, in place of an earlier run's entities."""
    generators = [{"dc:title": computed.METHOD, "dc:description": __version__}]
    for task_name, version in result.model_versions:
        title = f"{computed.METHOD} {task_name} model"
        generators.append({"dc:title": title, "dc:description": version})
    _replace_entities(dataset, "prov:wasGeneratedBy", generators)
    _replace_entities(dataset, "prov:wasDerivedFrom", [WIKTIONARY_ENTITY])


def _replace_entities(
    dataset: CldfDataset, property_name: str, new_entities: list[dict[str, str]]
) -> None:
    """Replace the entities that an earlier run added to a metadata property."""
    value = dataset.properties.get(property_name, [])
    old_entities = value if isinstance(value, list) else [value]
    user_entities = [entity for entity in old_entities if not _is_added_entity(entity)]
    dataset.properties[property_name] = [*user_entities, *new_entities]


def _is_added_entity(entity: object) -> bool:
    title = str(entity.get("dc:title")) if isinstance(entity, Mapping) else ""
    first_word, _, _ = title.partition(" ")
    return entity == WIKTIONARY_ENTITY or first_word == computed.METHOD
