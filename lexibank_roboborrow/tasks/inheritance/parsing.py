"""Conversion of a row to a word and the stem of its etymon."""

from collections.abc import Sequence

from ...errors import RoboborrowError
from ...io.tables import Table
from ...sources.dictionary import WordKey
from ...text.alignment import Pair, Word
from ...text.cell_parsing import is_missing, is_null
from ..base import ParseContext, describe_ignored_forms, join_notes
from ..pairs.parsing import PairParser, PairRow, parse_word_cells
from ..protocols import WordColumns

#: The first of these that a table has holds its etymons.
ETYMON_COLUMNS = ("etymon", "source_word", "latin_etymon", "latin")
UNKNOWN_ETYMON_CELLS = ("unknown", "none", "null")
#: A further form is an inflection of the etymon, as in `nox, noctis`, if they share this many
#: initial letters, or if it has at most so many letters.
INFLECTION_PREFIX_LENGTH = 2
MAX_ENDING_LENGTH = 4


class InheritanceParser(PairParser):
    """Parses a word and its optional etymon in the ancestor."""

    def list_word_columns(self, table: Table) -> list[WordColumns]:
        etymon_column = table.select_column_name(*ETYMON_COLUMNS)
        return [WordColumns("language", "word"), WordColumns("source_language", etymon_column)]

    def list_input_columns(self, table: Table) -> list[str]:
        etymon_column = table.select_column_name(*ETYMON_COLUMNS)
        return ["language", "word", "segments", "source_language", etymon_column, "etymon_segments"]

    def parse_row(self, context: ParseContext, cells: Sequence[str]) -> PairRow:
        language, word_cell, word_segments, source_language, etymon_cell, etymon_segments = cells
        profile = context.profile
        language_id = context.resolve_language(language)
        ancestor_id = _resolve_ancestor(context, language_id, source_language)
        word, word_forms = parse_word_cells(profile, language_id, word_cell, word_segments, "word")
        remark = describe_ignored_forms(word.spelling, word_forms)
        is_unknown = etymon_cell.lower() in UNKNOWN_ETYMON_CELLS
        if (is_unknown or is_missing(profile, ancestor_id, etymon_cell)) and not etymon_segments:
            return PairRow(word, Word(ancestor_id, ""), remark)

        etymon, etymon_forms = parse_word_cells(
            profile, ancestor_id, etymon_cell, etymon_segments, "etymon"
        )
        prefix = etymon.spelling[:INFLECTION_PREFIX_LENGTH]
        other_etymons = [
            form
            for form in etymon_forms
            if profile.normalize_word(ancestor_id, form)[:INFLECTION_PREFIX_LENGTH] != prefix
            and len(form) > MAX_ENDING_LENGTH
        ]
        remark = join_notes(remark, describe_ignored_forms(etymon.spelling, other_etymons))
        stem = etymon.spelling
        if context.stems_etymons:
            stem = profile.get_stem(ancestor_id, stem)
        return PairRow(word, etymon._replace(spelling=stem), remark, cited=etymon.spelling)

    def list_headwords(self, case: Pair) -> list[WordKey]:
        return [(case.language1, case.word1)]


def _resolve_ancestor(context: ParseContext, language_id: str, source_language: str) -> str:
    """Return the ID of the language's ancestor, which the cell `source_language` must match."""
    profile = context.profile
    source_id = "" if is_null(source_language) else profile.get_lineage_id(source_language)
    ancestor_id = profile.get_language(language_id).ancestor
    ancestor_id = ancestor_id or context.ancestors.get(language_id, source_id)
    if source_id and ancestor_id and source_id != ancestor_id:
        raise RoboborrowError(f"the source is not {profile.get_name(ancestor_id)}")
    return ancestor_id
