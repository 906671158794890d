"""Converting a wordlist that was read from a flat table to a CLDF dataset."""

import itertools
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from anyascii import anyascii
lazy import pycldf

from ..io.tables import Table, deduplicate_names, normalize_column_name, to_text
from . import columns, records
from .cldf_tables import (
    BORROWINGS,
    FLAT_HEADERS,
    FORMS,
    LANGUAGES,
    ORIGINAL_HEADER_PROPERTY,
    PARAMETERS,
    TERMS_BY_HEADER,
    CldfDraft,
    write_rows,
)
from .cognate_sets import SetKey, read_sets
from .wordlist import Row, Wordlist

#: The identifiers that the CLDF specification recommends.
_CLDF_ID = re.compile(r"[a-zA-Z0-9_\-]+")
_SEPARATOR = ";"
_STANDARD_BORROWING_FIELDS = ("ID", "Source_Form_ID", "Comment")


def _generate_ids(names: Iterable[str]) -> list[str]:
    """Return a distinct valid CLDF ID for each of `names`."""
    slugs = (re.sub(r"[^a-zA-Z0-9_-]+", "_", anyascii(name)).strip("_") for name in names)
    return deduplicate_names([slug or "unnamed" for slug in slugs])


def _standardize_name(name: str, standard_names: Iterable[str]) -> str:
    """Return the one of `standard_names` that equals `name` after normalisation; else `name`."""
    for standard_name in standard_names:
        if normalize_column_name(standard_name) == normalize_column_name(name):
            return standard_name
    return name


def _build_text_table(wordlist: Wordlist) -> Table:
    """Return the wordlist's table with valid CLDF IDs, distinct headers and text cells."""
    table = wordlist.table
    form_ids = [lexeme.id for lexeme in wordlist.lexemes]
    if not all(map(_CLDF_ID.fullmatch, form_ids)):
        table = records.replace_ids(table, _generate_ids(form_ids))
    names = [name.strip() or "Untitled" for name in table.header]
    rows: list[Sequence[str]] = [list(map(to_text, row)) for row in table.rows]
    return Table(deduplicate_names(names, normalize_column_name), rows, table.name)


class CldfConverter:
    """Builds a dataset from a flat table, such that `read_dataset` returns every cell again."""

    def __init__(self, wordlist: Wordlist, directory: Path) -> None:
        self.wordlist = wordlist
        self.lexemes = wordlist.lexemes
        #: The columns that have not yet been moved to a standard column or to another table.
        self.table = _build_text_table(wordlist)
        self.dataset = pycldf.Wordlist.in_dir(directory)
        self.dataset.remove_columns(FORMS, "Comment", "Source")
        #: The cells of the FormTable's standard columns, by header.
        self.form_columns: dict[str, Sequence[str]] = {}

    def build_draft(self, set_numbers: Mapping[SetKey, int]) -> CldfDraft:
        """Write the LanguageTable and the ParameterTable, and return the rest as a draft."""
        self._set_column("ID", self.table.get_column(columns.ID))
        self._add_languages()
        self._add_concepts()
        self._add_forms()
        self._add_cognate_sets(set_numbers)
        borrowings = self._add_borrowings()
        for name in ("Value", "Comment"):
            if self.table.has_columns(name):
                self.dataset.add_columns(FORMS, pycldf.term_uri(TERMS_BY_HEADER[name]))
                self._set_column(name, self.table.get_cells(name))
        self.dataset.add_columns(FORMS, *self.table.header)
        custom_columns = {name: self.table.get_cells(name) for name in self.table.header}
        cells_by_header = self.form_columns | custom_columns
        rows = zip(*cells_by_header.values(), strict=True)
        forms = [dict(zip(cells_by_header, row, strict=True)) for row in rows]
        if comment_lines := self.wordlist.source.comment_lines:
            self.dataset.properties["dc:description"] = "\n".join(comment_lines)
        return CldfDraft(self.dataset, forms, borrowings)

    def _set_column(self, name: str, cells: Sequence[str], original_header: str = "") -> None:
        """Fill the standard column `name` with `cells`, which derive from `original_header`."""
        if list(cells) not in (self.table.get_cells(name), self.table.get_column(name)):
            self.table = columns.rename_conflicting_column(self.table, name)
        self.table = self.table.drop_columns([name])
        self.form_columns[name] = cells
        column = self.dataset[FORMS, name]
        column.required = column.required and all(cells)
        is_renamed = normalize_column_name(original_header) != normalize_column_name(name)
        if original_header and is_renamed:
            column.common_props[ORIGINAL_HEADER_PROPERTY] = original_header

    def _add_languages(self) -> None:
        varieties = [lexeme.variety for lexeme in self.lexemes]
        names = {variety: variety.name for variety in varieties}
        codes = {
            "Glottocode": {variety: variety.glottocode.lower() for variety in names},
            "ISO639P3code": {variety: variety.iso.lower() for variety in names},
        }
        ids = self._choose_ids("Language_ID", varieties, names)
        rows = {variety: {"ID": ids[variety], "Name": name} for variety, name in names.items()}
        self._write_component(LANGUAGES, columns.LANGUAGE_PREFIX, varieties, rows, codes)
        self._drop_name_column(columns.LINGPY_LANGUAGE, [variety.name for variety in varieties])
        self._set_column("Language_ID", [ids[variety] for variety in varieties])

    def _add_concepts(self) -> None:
        names = self.wordlist.concept_names
        concepts = [lexeme.concepts[0] if lexeme.concepts else "" for lexeme in self.lexemes]
        ids = self._choose_ids("Parameter_ID", concepts, names)
        rows = {concept: {"ID": ids[concept], "Name": name} for concept, name in names.items()}
        self._write_component(PARAMETERS, columns.CONCEPT_PREFIX, concepts, rows, extra_fields={})
        first_names = [names.get(concept, "") for concept in concepts]
        self._drop_name_column(columns.LINGPY_CONCEPT, first_names)
        if any(len(lexeme.concepts) > 1 for lexeme in self.lexemes):
            self.dataset[FORMS, "Parameter_ID"].separator = _SEPARATOR
            self.table = self.table.drop_columns([columns.OTHER_CONCEPTS])
        cells = []
        for lexeme in self.lexemes:
            cells.append(_SEPARATOR.join(ids[concept] for concept in lexeme.concepts))
        self._set_column("Parameter_ID", cells)

    def _drop_name_column(self, aliases: Sequence[str], names: list[str]) -> None:
        """Drop the column of `names` if the reader will rebuild it from the component."""
        header = aliases[0]
        is_only_alias = list(filter(self.table.has_columns, aliases)) == [header]
        if is_only_alias and self.table.get_cells(header) == names:
            self.table = self.table.drop_columns([header])

    def _choose_ids[Key](
        self, header: str, keys: Sequence[Key], names: Mapping[Key, str]
    ) -> dict[Key, str]:
        """Return the IDs in the column `header` if they are valid and distinct; else new ones.

        `keys` has the key in `names`, a variety or a concept, of each form.
        """
        ids = self._group_cells(header, keys)
        is_distinct = len(set(ids.values())) == len(names)
        if is_distinct and all(map(_CLDF_ID.fullmatch, ids.values())):
            return ids
        return dict(zip(names, _generate_ids(names.values()), strict=True))

    def _write_component[Key](
        self,
        component: str,
        prefix: str,
        keys: Sequence[Key],
        base_rows: Mapping[Key, Row],
        extra_fields: dict[str, dict[Key, str]],
    ) -> None:
        """Write the LanguageTable or the ParameterTable, with the columns that belong to it.

        `base_rows` has the ID and name by key, `keys` the key of each form, and `extra_fields`
        further cells by field and key.
        """
        schema = self.dataset.add_component(component).tableSchema
        unused = [column.name for column in schema.columns if column.name not in ("ID", "Name")]
        self.dataset.remove_columns(component, *unused)
        headers = self._find_field_headers(component, prefix)
        fields = {field: self._group_cells(header, keys) for field, header in headers.items()}
        rows = {key: dict(row) for key, row in base_rows.items()}
        for field, cells in (fields | extra_fields).items():
            if not (any(cells.values()) and self._try_add_field(component, field, cells.values())):
                continue
            for key, row in rows.items():
                row[field] = cells.get(key, "")
            # Drop the flat column only if the reader's join will give the same cells.
            joined_cells = [cells.get(key, "") for key in keys]
            if field in headers and self.table.get_cells(headers[field]) == joined_cells:
                self.table = self.table.drop_columns([headers[field]])
        write_rows(self.dataset, component, list(rows.values()))

    def _find_field_headers(self, component: str, prefix: str) -> dict[str, str]:
        """Return, by field of `component`, the column of the flat table that may hold it."""
        flat_headers = FLAT_HEADERS[component]
        headers = {
            field: header
            for field, header in flat_headers.items()
            if self.table.has_columns(header)
        }
        reserved_fields = set(map(normalize_column_name, ["ID", "Name", *flat_headers]))
        for header, field in records.find_prefixed_fields(self.table, prefix).items():
            if normalize_column_name(field) not in reserved_fields:
                headers[_standardize_name(field, TERMS_BY_HEADER)] = header
        return headers

    def _group_cells[Key](self, header: str, keys: Sequence[Key]) -> dict[Key, str]:
        """Return the one non-empty value of a column for each key; nothing if a key has several."""
        cells_by_key: dict[Key, str] = {}
        for key, cell in zip(keys, self.table.get_cells(header), strict=True):
            if key and cell and cells_by_key.setdefault(key, cell) != cell:
                return {}
        return cells_by_key

    def _try_add_field(self, component: str, field: str, cells: Iterable[str]) -> bool:
        """Add a column with its CLDF term; return False if its datatype rejects one of `cells`."""
        if field not in TERMS_BY_HEADER:
            self.dataset.add_columns(component, field)
            return True
        column = pycldf.TERMS[TERMS_BY_HEADER[field]].to_column()
        try:
            for cell in cells:
                column.read(cell)
        except ValueError:
            return False
        column.name = field
        self.dataset.add_columns(component, column)
        return True

    def _add_forms(self) -> None:
        form_header = self.table.select_column_name("Form", *columns.SPELLING, *columns.SEGMENTS)
        segments_header = self.table.select_column_name(*columns.SEGMENTS)
        segment_cells = self.table.get_cells(segments_header)
        self._set_column("Form", self.table.get_cells(form_header), form_header)
        self._set_column("Segments", segment_cells, segments_header)

    def _add_cognate_sets(self, set_numbers: Mapping[SetKey, int]) -> None:
        """Add `Cognateset_ID`. It replaces the set column only if CLDF can read that unchanged."""
        header = columns.find_set_column(self.table)
        if not header or not set_numbers:
            return
        sets_by_form = [lexeme.cognate_sets for lexeme in self.lexemes]
        column = pycldf.TERMS["cognatesetReference"].to_column()
        column.name = columns.COGNATESET_ID
        column.null = ["", "0"]
        column.separator = _SEPARATOR if any(len(names) > 1 for names in sets_by_form) else None
        self.dataset.add_columns(FORMS, column)
        has_concept_prefixes = read_sets(self.table) != sets_by_form
        has_valid_ids = all(map(_CLDF_ID.fullmatch, itertools.chain.from_iterable(sets_by_form)))
        cells = []
        for names in sets_by_form:
            if has_concept_prefixes or not has_valid_ids:
                names = [str(set_numbers[name,]) for name in names]
            cells.append(_SEPARATOR.join(names))
        self.table = self.table.drop_columns([columns.OTHER_COGIDS])
        original_cells = self.table.get_cells(header)
        if cells == ["" if cell == "0" else cell for cell in original_cells]:
            cells = original_cells
            self.table = self.table.drop_columns([header])
        self._set_column(columns.COGNATESET_ID, cells, header)

    def _add_borrowings(self) -> list[Row]:
        """Move the flat borrowing columns to a BorrowingTable, and return its rows."""
        fields = records.find_prefixed_fields(self.table, columns.BORROWING_PREFIX)
        if not fields:
            return []
        rows = _build_borrowing_rows(self.table, self.form_columns["ID"])
        self.table = self.table.drop_columns(fields)
        self.dataset.add_component(BORROWINGS)
        self.dataset.remove_columns(BORROWINGS, "Source")  # There is no bibliography for its keys.
        standard_names = (*_STANDARD_BORROWING_FIELDS, "Target_Form_ID")
        names = dict.fromkeys(itertools.chain.from_iterable(rows))
        custom_names = [name for name in names if name not in standard_names]
        self.dataset.add_columns(BORROWINGS, *custom_names)
        return rows


def _build_borrowing_rows(table: Table, form_ids: Sequence[str]) -> list[Row]:
    """Return the BorrowingTable rows that are packed into `table`, with valid IDs and keys."""
    groups = records.split_records(table, columns.BORROWING_PREFIX)
    valid_references = {"", *form_ids}
    rows = []
    for form_id, group in zip(form_ids, groups, strict=True):
        for record in group:
            row = {
                _standardize_name(field, _STANDARD_BORROWING_FIELDS): cell
                for field, cell in record.items()
            }
            if row.get("Source_Form_ID", "") not in valid_references:
                row["Deleted_Source_Form_ID"] = row.pop("Source_Form_ID")
            rows.append(row | {"Target_Form_ID": form_id})
    row_ids = _generate_ids(row.get("ID") or "loan" for row in rows)
    return [row | {"ID": row_id} for row, row_id in zip(rows, row_ids, strict=True)]
