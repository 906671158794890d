"""Conversion of a row to the words of two sister languages."""

from collections.abc import Sequence

from ...errors import RoboborrowError
from ...io.tables import Table
from ...sources.dictionary import WordKey
from ...text.alignment import Pair
from ..base import ParseContext, describe_ignored_forms, join_notes
from ..pairs.parsing import PairParser, PairRow, parse_word_cells
from ..protocols import WordColumns

SPELLING_LAYOUT = ("language1", "word1", "language2", "word2")


class DirectionParser(PairParser):
    """Parses two words of different languages."""

    def list_word_columns(self, table: Table) -> list[WordColumns]:
        return [WordColumns("language1", "word1"), WordColumns("language2", "word2")]

    def list_input_columns(self, table: Table) -> list[str]:
        return ["language1", "word1", "segments1", "language2", "word2", "segments2"]

    def parse_row(self, context: ParseContext, cells: Sequence[str]) -> PairRow:
        language1, word1, segments1, language2, word2, segments2 = cells
        first_id = context.resolve_language(language1)
        second_id = context.resolve_language(language2)
        if first_id == second_id:
            raise RoboborrowError("both words are in one language")
        profile = context.profile
        first, first_forms = parse_word_cells(profile, first_id, word1, segments1, "first word")
        second, second_forms = parse_word_cells(profile, second_id, word2, segments2, "second word")
        remark = join_notes(
            describe_ignored_forms(first.spelling, first_forms),
            describe_ignored_forms(second.spelling, second_forms),
        )
        return PairRow(first, second, remark)

    def list_headwords(self, case: Pair) -> list[WordKey]:
        return sort_words(case)


def sort_words(pair: Pair) -> list[WordKey]:
    """Return both words of `pair`, ordered by language ID."""
    return sorted([(pair.language1, pair.word1), (pair.language2, pair.word2)])
