"""Joining the languages, concepts, cognate sets and borrowings of a CLDF dataset to its forms."""

import collections
from collections.abc import Callable, Mapping, Sequence

from ..io.tables import Table, normalize_column_name
from ..progress import format_list
from . import columns, computed, records
from .cldf_tables import (
    BORROWINGS,
    COGNATES,
    FLAT_HEADERS,
    FORMS,
    LANGUAGES,
    ORIGINAL_HEADER_PROPERTY,
    PARAMETERS,
    build_value_reader,
    get_header,
    map_standard_headers,
    read_rows,
    rename_fields,
)
from .cognate_sets import parse_sets
from .parsing import normalize_concept, normalize_variety
from .review import MAX_LISTED_FORMS
from .wordlist import CldfDataset, Row

#: Maps a cell to the key by which two columns are compared.
type CellNormalizer = Callable[[str], object]
type RowsByFormId = Mapping[str, list[Row]]


class FlatTableBuilder:
    """Adds to the FormTable's cells the columns by which `parsing` reads any flat table."""

    def __init__(self, dataset: CldfDataset, forms: list[Row], table_name: str) -> None:
        self.dataset = dataset
        self.forms = forms
        #: Messages for the user on the rows that the flat table cannot hold.
        self.notes: list[str] = []
        schema_header = [column.header for column in dataset[FORMS].tableSchema.columns]
        header = list(forms[0]) if forms else schema_header
        self.table = Table(header, [list(row.values()) for row in forms], table_name)
        self.form_ids = [" ".join(values) for values in self._read_values("id")]

    def build_table(
        self, compiler_borrowings: RowsByFormId, computed_borrowings: RowsByFormId
    ) -> Table:
        """Return the flat table.

        The arguments are the BorrowingTable's rows under their standard headers: those of the
        dataset's compiler, and those that an earlier run of `annotate` added.
        """
        self._join_by_form(BORROWINGS, compiler_borrowings, columns.BORROWING_PREFIX)
        self._add_computed_columns(computed_borrowings)
        self._add_cognate_sets()
        self._add_forms()
        self._add_concepts()
        self._add_languages()
        self._set_primary_column([columns.ID], self.form_ids)
        return self.table

    def _read_values(self, *terms_or_headers: str) -> list[list[str]]:
        """Return each form's values in the first of these columns that the FormTable has."""
        return list(map(build_value_reader(self.dataset, FORMS, *terms_or_headers), self.forms))

    def _set_primary_column(
        self, names: Sequence[str], cells: Sequence[str], normalize: CellNormalizer = str
    ) -> None:
        """Make `cells` the first column among `names`, unless that column already agrees."""
        existing_cells = columns.get_first_column(self.table, names)
        pairs = set(zip(existing_cells, cells, strict=True))
        if all(normalize(existing) == normalize(cell.strip()) for existing, cell in pairs):
            return
        for name in names:
            self.table = columns.rename_conflicting_column(self.table, name.title())
        self.table = self.table.with_column(names[0], cells)

    def _restore_original_column(self, term: str, normalize: CellNormalizer = str) -> bool:
        """Undo the conversion that made the column with `term`. Return whether that succeeded."""
        column = self.dataset.get((FORMS, term))
        original_header = column.common_props.get(ORIGINAL_HEADER_PROPERTY) if column else None
        if not original_header:
            return False
        if not self.table.has_columns(original_header):
            self.table = self.table.rename_column(column.header, original_header)
            return True
        pairs = self.table.get_records(column.header, original_header)
        if any(normalize(cell) != normalize(original) for cell, original in pairs):
            return False
        self.table = self.table.drop_columns([column.header])
        return True

    def _add_forms(self) -> None:
        for term, name in (("form", "Form"), ("value", "Value")):
            if (FORMS, term) in self.dataset and not self._restore_original_column(term):
                header = get_header(self.dataset, FORMS, term)
                self._set_primary_column([name], self.table.get_column(header))
        if not self._restore_original_column("segments"):
            segments = [" ".join(values) for values in self._read_values("segments", "Segments")]
            if any(segments):
                self._set_primary_column(columns.SEGMENTS[:1], segments)

    def _add_cognate_sets(self) -> None:
        """Add each form's sets from the CognateTable, or else from a column of the FormTable."""
        table_sets = self._join_cognates()
        has_table_sets = any(table_sets)
        if not has_table_sets and self._restore_original_column("cognatesetReference", parse_sets):
            return
        set_columns = ["cognatesetReference", columns.COGNATESET_ID]
        has_set_column = any((FORMS, name) in self.dataset for name in set_columns)
        uses_cognacy = not has_table_sets and not has_set_column
        column_sets = self._read_values(*(["Cognacy"] if uses_cognacy else set_columns))
        cells = [
            ";".join(table_names or column_names)
            for table_names, column_names in zip(table_sets, column_sets, strict=True)
        ]
        if not any(cells):
            return
        pairs = zip(self.table.get_column(columns.COGID), cells, strict=True)
        if any(parse_sets(cogid) != parse_sets(cell) for cogid, cell in pairs):
            self.table = columns.rename_conflicting_column(self.table, columns.COGID.title())
        if not uses_cognacy or cells != self.table.get_column("Cognacy"):
            self._set_primary_column([columns.COGNATESET_ID], cells)

    def _join_cognates(self) -> list[list[str]]:
        """Join the other cells of the CognateTable, and return the set names of each form."""
        terms = ("formReference", "cognatesetReference")
        reference_headers = {get_header(self.dataset, COGNATES, term) for term in terms}
        read_form_id = build_value_reader(self.dataset, COGNATES, "formReference")
        read_set_names = build_value_reader(self.dataset, COGNATES, "cognatesetReference")
        sets_by_form = collections.defaultdict(list)
        rows_by_form = collections.defaultdict(list)
        for row in read_rows(self.dataset, COGNATES):
            form_id = " ".join(read_form_id(row))
            for name in read_set_names(row):
                # In a flat table, 0 means that the form has no set.
                sets_by_form[form_id].append("set-0" if name == "0" else name)
            record = {name: cell for name, cell in row.items() if name not in reference_headers}
            rows_by_form[form_id].append(record)
        self._join_by_form(COGNATES, rows_by_form, columns.COGNATE_PREFIX)
        return [sets_by_form[form_id] for form_id in self.form_ids]

    def _join_by_form(self, component: str, rows_by_form: RowsByFormId, prefix: str) -> None:
        """Join the rows of each form ID, and note any IDs that the FormTable lacks."""
        groups = [rows_by_form.get(form_id, []) for form_id in self.form_ids]
        for name, cells in records.join_records(groups, prefix).items():
            self._append_column(name, cells)
        if missing_ids := sorted(rows_by_form.keys() - set(self.form_ids)):
            self.notes.append(
                f"The {component} refers to forms that do not exist, and only a copy in CLDF "
                f"keeps those rows: {format_list(missing_ids, MAX_LISTED_FORMS)}."
            )

    def _add_computed_columns(self, borrowings: RowsByFormId) -> None:
        """Add the cells of each form's first computed row of the BorrowingTable."""
        first_rows = [
            borrowings[form_id][0] if form_id in borrowings else {} for form_id in self.form_ids
        ]
        for name in computed.COMPUTED_COLUMNS:
            field = "Source_Form_ID" if name == computed.SOURCE_FORM else name
            cells = [row.get(field, "") for row in first_rows]
            if any(cells):
                self.table = self.table.with_column(name, cells)

    def _add_concepts(self) -> None:
        references = self._read_values("parameterReference")
        first_ids = [concept_ids[0] if concept_ids else "" for concept_ids in references]
        names = self._join_component(
            PARAMETERS, columns.CONCEPT_PREFIX, first_ids, normalize_concept
        )
        other_names = [_get_names(concept_ids[1:], names) for concept_ids in references]
        if any(other_names):
            cells = list(map(records.join_values, other_names))
            self._set_primary_column([columns.OTHER_CONCEPTS], cells)
        first_names = _get_names(first_ids, names)
        self._set_primary_column(columns.LINGPY_CONCEPT, first_names, normalize_concept)

    def _add_languages(self) -> None:
        language_ids = [" ".join(values) for values in self._read_values("languageReference")]
        names = self._join_component(
            LANGUAGES, columns.LANGUAGE_PREFIX, language_ids, normalize_variety
        )
        cells = _get_names(language_ids, names)
        self._set_primary_column(columns.LINGPY_LANGUAGE, cells, normalize_variety)

    def _join_component(
        self, component: str, prefix: str, references: Sequence[str], normalize: CellNormalizer
    ) -> dict[str, str]:
        """Join to each form the row of `component` that its ID in `references` selects.

        Return a distinct name for each ID of the component.
        """
        standard_headers = map_standard_headers(self.dataset, component)
        read_name = build_value_reader(self.dataset, component, "name")
        records_by_id = {}
        names = {}
        for row in read_rows(self.dataset, component):
            record = rename_fields(row, standard_headers)
            row_id = record.pop("ID").strip()
            records_by_id[row_id] = record
            names[row_id] = " ".join(read_name(row)) or record.get("Concepticon_Gloss") or row_id
        names = _disambiguate_names(names, normalize)
        for field in next(iter(records_by_id.values()), {}):
            cells = [records_by_id.get(row_id, {}).get(field, "") for row_id in references]
            is_redundant = field == "Name" and all(
                record["Name"].strip() in ("", names[row_id])
                for row_id, record in records_by_id.items()
            )
            if any(cells) and not is_redundant:
                self._append_column(FLAT_HEADERS[component].get(field, prefix + field), cells)
        return names

    def _append_column(self, name: str, cells: Sequence[str]) -> None:
        """Add a last column, unless the FormTable has an equivalent one of that `name`."""
        if self.table.has_columns(name):
            if _is_equivalent_column(self.table.get_column(name), cells):
                return
            self.table = columns.rename_conflicting_column(self.table, name)
        self.table = self.table.with_column(name, cells, index=len(self.table.header))


def _get_names(row_ids: Sequence[str], names: Mapping[str, str]) -> list[str]:
    """Return the name of each of `row_ids`, or the ID itself if `names` lacks it."""
    return [names.get(row_id, row_id) for row_id in row_ids]


def _disambiguate_names(names: Mapping[str, str], normalize: CellNormalizer) -> dict[str, str]:
    """Return `names` by ID, with the ID appended to those that are equal after `normalize`."""
    name_counts = collections.Counter(map(normalize, names.values()))
    return {
        row_id: f"{name} ({row_id})" if name_counts[normalize(name)] > 1 else name
        for row_id, name in names.items()
    }


def _is_equivalent_column(existing_cells: Sequence[str], new_cells: Sequence[str]) -> bool:
    """Return whether `existing_cells` has each value of `new_cells`, and contradicts none."""
    pairs = set(filter(all, zip(existing_cells, new_cells, strict=True)))
    is_complete = set(new_cells) <= {"", *(new for _, new in pairs)}
    return is_complete and all(
        normalize_column_name(existing) == normalize_column_name(new) for existing, new in pairs
    )
