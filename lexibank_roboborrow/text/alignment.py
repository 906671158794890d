"""Word pairs with their Needleman-Wunsch alignments, which are the input of the pair models."""

import collections
import dataclasses
import itertools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .normalization import LATIN_SCRIPT, detect_script, escape_for_alignment, romanize_text
from .phonemes import transcribe_words
from .profile import Profile
lazy from ..quiet_lingpy import malign

GAP = "-"
#: The default scores of `lingpy.nw_align`.
MATCH_SCORE = 1
MISMATCH_SCORE = -1
GAP_SCORE = -1

#: Two rows of equal length, as `lingpy.nw_align` returns them.
type Alignment = tuple[Sequence[str], Sequence[str]]


class Word(NamedTuple):
    """A normalised spelling in a language. If `segments` is empty, eSpeak supplies them."""

    language: str
    spelling: str
    segments: Sequence[str] = ()


@dataclasses.dataclass(slots=True)
class Pair:
    """Two aligned words. For inheritance, `word2` is the etymon, or empty if there is none."""

    language1: str
    word1: str
    language2: str
    word2: str
    letters: Alignment
    sounds: Alignment
    #: The whole etymon, where `word2` is its stem. No feature reads it.
    cited: str = ""

    @property
    def key(self) -> tuple[str, str, str, str]:
        """The languages and words, which identify the pair."""
        return self.language1, self.word1, self.language2, self.word2

    def swap_words(self) -> Pair:
        """Return the pair with its words and alignment rows exchanged, and without `cited`."""
        letters1, letters2 = self.letters
        sounds1, sounds2 = self.sounds
        letters = (letters2, letters1)
        sounds = (sounds2, sounds1)
        return Pair(self.language2, self.word2, self.language1, self.word1, letters, sounds)

    def sort_by_language(self) -> Pair:
        """Return the pair ordered by language ID, so that both orders get mirrored predictions."""
        return self if self.language1 <= self.language2 else self.swap_words()

    def drop_second_word(self) -> Pair:
        """Return the pair with an empty `word2`, so that `word1` is aligned with gaps."""
        letters = align_sequences(escape_for_alignment(self.word1), "")
        sounds = align_sequences(remove_gaps(self.sounds[0]), "")
        return Pair(self.language1, self.word1, self.language2, "", letters, sounds)


class _IdentityScorer(dict[tuple[str, str], int]):
    """Cached scores of token pairs. LingPy rebuilds them per call, which is a third of its time."""

    def __missing__(self, tokens: tuple[str, str]) -> int:
        first, second = tokens
        score = MATCH_SCORE if first == second else MISMATCH_SCORE
        self[tokens] = score
        return score


_SCORER = _IdentityScorer()


def align_sequences(first: Sequence[str], second: Sequence[str]) -> Alignment:
    """Return the Needleman-Wunsch alignment of two token sequences, as `lingpy.nw_align` does."""
    if not first or not second:
        return [*first, *GAP * len(second)], [*GAP * len(first), *second]
    if first == second:
        return list(first), list(second)
    first_row, second_row, _score = malign.nw_align(first, second, _SCORER, GAP_SCORE)
    return first_row, second_row


def remove_gaps(row: Sequence[str]) -> list[str]:
    """Return the tokens of an alignment `row` that are not gaps."""
    return [token for token in row if token != GAP]


def align_spellings(first: str, second: str, romanize: bool = True) -> Alignment:
    """Align the letters of two words.

    Letters of different scripts cannot be compared, so if `romanize` is true, such words are
    transliterated to Latin script first.
    """
    if romanize and second and detect_script(first) != detect_script(second):
        first = _to_latin_script(first)
        second = _to_latin_script(second)
    return align_sequences(escape_for_alignment(first), escape_for_alignment(second))


def _to_latin_script(word: str) -> str:
    return word if detect_script(word) == LATIN_SCRIPT else romanize_text(word)


def align_words(profile: Profile, word_pairs: Sequence[tuple[Word, Word]]) -> list[Pair]:
    """Transcribe and align `word_pairs`. Swapping two words only swaps their alignment rows."""
    segments_by_word = _transcribe_missing(profile, itertools.chain.from_iterable(word_pairs))

    def get_segments(word: Word) -> Sequence[str]:
        return word.segments or segments_by_word.get((word.language, word.spelling), ())

    def build_pair(first: Word, second: Word) -> Pair:
        sounds = align_sequences(get_segments(first), get_segments(second))
        letters = align_spellings(first.spelling, second.spelling, profile.romanises)
        return Pair(
            first.language, first.spelling, second.language, second.spelling, letters, sounds
        )

    # LingPy breaks ties by argument order, so words are always aligned in language order.
    return [
        build_pair(first, second)
        if first.language <= second.language
        else build_pair(second, first).swap_words()
        for first, second in word_pairs
    ]


def _transcribe_missing(
    profile: Profile, words: Iterable[Word]
) -> dict[tuple[str, str], list[str]]:
    """Return segments, by language ID and spelling, for those of `words` that have none."""
    # The inner dicts are ordered sets.
    spellings_by_language: dict[str, dict[str, None]] = collections.defaultdict(dict)
    for word in words:
        if word.spelling and not word.segments:
            spellings_by_language[word.language][word.spelling] = None
    segments_by_word = {}
    for language_id, spellings in spellings_by_language.items():
        transcriptions = transcribe_words(profile, language_id, list(spellings))
        for spelling, transcription in zip(spellings, transcriptions, strict=True):
            segments_by_word[language_id, spelling] = transcription.segments
    return segments_by_word
