"""Conversion of a table's rows to aligned pairs."""

import abc
import dataclasses
from collections.abc import Sequence
from typing import Any, NamedTuple

from ...errors import RoboborrowError
from ...io.tables import Table
from ...text.alignment import Alignment, Pair, Word, align_words, remove_gaps
from ...text.cell_parsing import parse_word
from ...text.normalization import MAX_LETTERS, escape_for_alignment, romanize_text
from ...text.notation import normalize_segments, parse_alignment, respell_alignment
from ...text.profile import Profile
from ..base import ParseContext, ParsedTable
from ..protocols import TableParser

ALIGNMENT_COLUMNS = ("letter_alignment", "sound_alignment")
MAX_SEGMENT_COUNT = 2 * MAX_LETTERS


class PairRow(NamedTuple):
    """The two words of a row, before they are aligned."""

    first: Word
    second: Word
    #: A note on any part of the row's cells that is not judged.
    remark: str = ""
    #: The whole second word, if `second` holds only its stem.
    cited: str = ""
    #: The row's own alignments, which override LingPy's.
    letters: Alignment | None = None
    sounds: Alignment | None = None


class PairParser(TableParser[Pair]):
    """Parses rows with two words, and applies any alignments that the user supplied."""

    @abc.abstractmethod
    def list_input_columns(self, table: Table) -> list[str]:
        """Return the columns of the language, spelling and segments of each of the two words."""

    @abc.abstractmethod
    def parse_row(self, context: ParseContext, cells: Sequence[str]) -> PairRow:
        """Return the words in the `cells` of the input columns, or raise RoboborrowError."""

    def parse_table(self, context: ParseContext, table: Table) -> ParsedTable[Pair]:
        records = table.get_records(*self.list_input_columns(table))
        letter_cells, sound_cells = map(table.get_cells, ALIGNMENT_COLUMNS)
        rows: list[PairRow | str] = []
        for cells, letter_cell, sound_cell in zip(records, letter_cells, sound_cells, strict=True):
            try:
                row = self.parse_row(context, cells)
                if letter_cell or sound_cell:
                    row = _parse_alignments(context.profile, row, letter_cell, sound_cell)
                rows.append(row)
            except RoboborrowError as error:
                rows.append(str(error))
        word_pairs = [(row.first, row.second) for row in rows if not isinstance(row, str)]
        pairs = iter(align_words(context.profile, word_pairs))
        return ParsedTable(
            [row if isinstance(row, str) else _apply_overrides(next(pairs), row) for row in rows],
            ["" if isinstance(row, str) else row.remark for row in rows],
        )


def parse_word_cells(
    profile: Profile, language_id: str, spelling_cell: str, segments_cell: str, role: str
) -> tuple[Word, list[str]]:
    """Return the first word in the cells, and their further forms. `role` names it in errors."""
    segments = normalize_segments(segments_cell.split()) if segments_cell else []
    if len(segments) > MAX_SEGMENT_COUNT:
        raise RoboborrowError(f"the {role} is longer than {MAX_LETTERS} letters")
    if segments and not spelling_cell and not profile.get_language(language_id).alphabet:
        return Word(language_id, "".join(segments), segments), []
    spelling, further_forms = parse_word(profile, language_id, spelling_cell, role)
    return Word(language_id, spelling, segments), further_forms


def _parse_alignments(profile: Profile, row: PairRow, letter_cell: Any, sound_cell: Any) -> PairRow:
    """Return `row` with the alignments in the two cells, which must spell its words."""
    letters = parse_alignment(letter_cell)
    sounds = parse_alignment(sound_cell)
    for word, tokens in zip((row.first, row.second), letters or (), strict=False):
        aligned_text = "".join(remove_gaps(tokens))
        if _is_romanization(aligned_text, word.spelling):
            letters = None  # `predict` wrote it for two scripts, and it is recomputed.
            break
        spelling = escape_for_alignment(profile.normalize_word(word.language, aligned_text))
        if spelling not in map(escape_for_alignment, (word.spelling, row.cited or word.spelling)):
            expected = (row.cited if word is row.second else "") or word.spelling or "a word"
            raise RoboborrowError(
                f"the letter alignment does not spell {expected}: "
                "correct it, or clear both alignments"
            )
        if len(spelling) != len(remove_gaps(tokens)):
            raise RoboborrowError("the letter alignment must have one letter in each column")
    if sounds:
        sounds = normalize_segments(sounds[0]), normalize_segments(sounds[1])
    return row._replace(letters=letters, sounds=sounds)


def _is_romanization(text: str, spelling: str) -> bool:
    is_same_script = text in (spelling, escape_for_alignment(spelling))
    return not is_same_script and text == escape_for_alignment(romanize_text(spelling))


def _apply_overrides(pair: Pair, row: PairRow) -> Pair:
    pair.cited = row.cited
    if row.letters:
        letters = respell_alignment(row.letters, pair.word1, pair.word2)
        pair = dataclasses.replace(pair, letters=letters)
    return dataclasses.replace(pair, sounds=row.sounds) if row.sounds else pair
