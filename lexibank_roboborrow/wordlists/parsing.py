"""Parsing the flat table that every reader returns into a `Wordlist` of lexemes."""

import collections
import itertools
import unicodedata
from collections.abc import Iterator, Sequence

from ..errors import RoboborrowError
from ..io.tables import Table, normalize_column_name, to_text
from ..text.cell_parsing import is_null
from . import cognate_sets, columns, migration, records
from .computed import (
    CHECKSUM_COLUMN,
    COMPUTED_COLUMNS,
    SPLIT_SET,
    parse_integer,
    parse_previous_run,
)
from .flags import assign_flags
from .layouts import AnnotationLayout, detect_layout, list_absent_columns
from .review import REVIEW_COLUMNS, describe_unreadable_reviews
from .wordlist import Lexeme, Review, Variety, Wordlist, WordlistInput

#: Every column that `annotate` adds to a wordlist.
ADDED_COLUMNS = (*COMPUTED_COLUMNS, CHECKSUM_COLUMN, SPLIT_SET, *REVIEW_COLUMNS)
UNNAMED_VARIETY = "(no name)"
#: Values that `is_null` accepts, but that are also names of concepts.
_NULL_LIKE_CONCEPTS = ("none", "unknown", "missing")


def normalize_concept(name: str) -> str:
    """Return a key that is equal for `night` and `Night`, and for Unicode's NFC and NFD."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def normalize_variety(name: str) -> str:
    """Return a key for a variety's `name`, ignoring case, separators and final full stops."""
    return normalize_column_name(unicodedata.normalize("NFKC", name)).rstrip(".")


def parse_wordlist(source: WordlistInput, language: str | None = None) -> Wordlist:
    """Return the wordlist in `source`. `language` is the default for rows without one."""
    full_table = _fill_ids(add_language(source.table, language))
    layout = detect_layout(full_table)
    _check_columns(full_table, layout)
    table = full_table.drop_columns(ADDED_COLUMNS)
    lexemes, concept_names = _parse_lexemes(table)
    notes = list(source.notes)
    notes += assign_flags(table, lexemes)
    notes += cognate_sets.describe_conflicts(table)
    if cognate_sets.is_numbered_per_concept(lexemes):
        cognate_sets.prefix_sets_with_concepts(lexemes)
        notes.append("The cognate sets are taken to be numbered within each concept.")
    notes += _assign_added_columns(full_table, lexemes, layout, source)
    return Wordlist(
        table=table,
        lexemes=lexemes,
        concept_names=concept_names,
        source=source,
        is_annotated=layout != AnnotationLayout.NONE,
        notes=notes,
    )


def _check_columns(table: Table, layout: AnnotationLayout) -> None:
    """Raise an error if `table` has no word column, or one that `annotate` would overwrite."""
    if not columns.find_column(table, (*columns.SPELLING, *columns.SEGMENTS)):
        names = ", ".join(columns.SPELLING)
        raise RoboborrowError(f"{table.name} has no column of words. Expected one of: {names}.")
    if conflicting_column := columns.find_column(table, list_absent_columns(layout)):
        raise RoboborrowError(
            f"{table.name} has its own column {conflicting_column}, which annotate would "
            "overwrite. Rename the column."
        )


def add_language(table: Table, language: str | None, column: str | None = None) -> Table:
    """Return `table` with `language` in the empty cells of its language `column`."""
    column = column or columns.find_column(table, columns.LANGUAGE)
    if not language:
        if column:
            return table
        raise RoboborrowError(
            f"{table.name} has no language column. Add a column Doculect or, if all its "
            "words are of one language, pass --language."
        )
    column = column or columns.LANGUAGE[0]
    cells = table.get_column(column)
    if all(cells) and set(map(normalize_variety, cells)) - {normalize_variety(language)}:
        raise RoboborrowError(
            f"{table.name} has a language in every row of the column {column}, so "
            f"--language {language!r} does not apply."
        )
    return table.with_column(column, [cell or language for cell in cells])


def _fill_ids(table: Table) -> Table:
    """Return `table` with an unused number in each empty ID cell, such as that of an added row."""
    form_ids = table.get_column(columns.ID)
    for form_id, row_count in collections.Counter(filter(None, form_ids)).items():
        if row_count > 1:
            raise RoboborrowError(f"{table.name} has several forms with the ID {form_id}.")
    if all(form_ids):
        return table
    max_id = max(parse_integer(form_id) or 0 for form_id in form_ids)
    unused_numbers = itertools.count(max_id + 1)
    cells = [
        cell if form_id else next(unused_numbers)
        for form_id, cell in zip(form_ids, table.get_cells(columns.ID), strict=True)
    ]
    return table.with_column(columns.ID, cells)


def _iter_varieties(table: Table) -> Iterator[Variety]:
    """Yield the variety of each row. Rows with the same normalised name share one instance."""
    varieties: dict[str, Variety] = {}
    rows = table.get_records(
        table.select_column_name(*columns.LANGUAGE),
        table.select_column_name(*columns.GLOTTOCODE),
        table.select_column_name(*columns.ISO),
        columns.LANGUAGE_NAME,
        "Language_ID",
    )
    for name, glottocode, iso, base_name, language_id in rows:
        key = normalize_variety(name)
        if key not in varieties:
            is_qualified = name == language_id or name.startswith(f"{base_name} (")
            varieties[key] = Variety(
                name or UNNAMED_VARIETY, base_name=base_name if is_qualified else ""
            )
        variety = varieties[key]
        if not variety.glottocode and not is_null(glottocode):
            variety.glottocode = glottocode
        if not variety.iso and not is_null(iso):
            variety.iso = iso
        yield variety


def _parse_concepts(meaning: str, other_concepts: str) -> dict[str, str]:
    """Return a form's concept names by normalised name; none if `meaning` is a null value."""
    if is_null(meaning) and meaning.casefold() not in _NULL_LIKE_CONCEPTS:
        return {}
    names = [meaning, *filter(None, records.split_values(other_concepts))]
    return {normalize_concept(name): name for name in names}


def _parse_lexemes(table: Table) -> tuple[list[Lexeme], dict[str, str]]:
    """Return a lexeme for each row, and the first spelling of each concept by normalised name."""
    concept_column = table.select_column_name(*columns.CONCEPT)
    segments_column = table.select_column_name(*columns.SEGMENTS)
    spelling_columns = list(filter(table.has_columns, columns.SPELLING)) or [segments_column]
    rows = zip(
        table.get_records(columns.ID, concept_column, columns.OTHER_CONCEPTS, segments_column),
        _iter_varieties(table),
        table.get_records(*spelling_columns),
        cognate_sets.read_sets(table),
        records.split_records(table, columns.BORROWING_PREFIX),
        strict=True,
    )
    lexemes = []
    concept_names: dict[str, str] = {}
    for record, variety, spelling_cells, set_names, borrowings in rows:
        form_id, meaning, other_concepts, segments = record
        concepts = _parse_concepts(meaning, other_concepts)
        for key, name in concepts.items():
            concept_names.setdefault(key, name)
        lexemes.append(
            Lexeme(
                id=form_id,
                variety=variety,
                concepts=list(concepts),
                meaning=unicodedata.normalize("NFC", meaning) if concepts else "",
                cells=spelling_cells,
                cognate_sets=set_names,
                segments=segments,
                borrowings=borrowings,
            )
        )
    return lexemes, concept_names


def _assign_added_columns(
    table: Table, lexemes: Sequence[Lexeme], layout: AnnotationLayout, source: WordlistInput
) -> list[str]:
    """Set the `review` and `previous` of each lexeme, and return notes on them."""
    if not columns.find_column(table, ADDED_COLUMNS):
        return []
    rows = {
        lexeme: dict(zip(ADDED_COLUMNS, cells, strict=True))
        for lexeme, cells in zip(lexemes, table.get_records(*ADDED_COLUMNS), strict=True)
    }
    borrowings = source.cldf.computed_borrowings if source.cldf else None
    notes = []
    if layout in (AnnotationLayout.RELEASE_1, AnnotationLayout.RELEASE_2):
        notes = migration.migrate_rows_in_place(layout, rows, borrowings)
    raw_reviews = zip(*map(table.get_cells, REVIEW_COLUMNS), strict=True)
    for (lexeme, row), raw_cells in zip(rows.items(), raw_reviews, strict=True):
        # A typed cell keeps its whitespace. The migration may have filled a blank one in `row`.
        cells = zip(REVIEW_COLUMNS, map(to_text, raw_cells), strict=True)
        lexeme.review = Review(*(cell if cell.strip() else row[name] for name, cell in cells))
        lexeme.previous = parse_previous_run(row)
        if source.cldf:
            lexeme.previous.edited |= source.cldf.prediction_edits.get(lexeme.id, {})
            lexeme.previous.borrowing_cells = (borrowings or {}).get(lexeme.id, {})
    return notes + describe_unreadable_reviews(lexemes)
