"""A batch of aligned pairs, with the arrays and packed sequences that features read."""

import copy
import dataclasses
import enum
import functools
import itertools
import weakref
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any

import numpy as np

from ..lexicon import frequencies
from ..lexicon.citation_index import ReflexTable
from ..lexicon.lexicon import Lexicon
from ..lexicon.phonetic_index import PhoneticKeys
from ..lexicon.prefix_index import encode_prefix_keys
from ..text.alignment import GAP, Pair
from ..text.normalization import is_vowel, strip_accents
from .packed_sequences import (
    BOUNDARY,
    PackedAlignments,
    PackedSequences,
    combine_hashes,
    hash_token,
    hash_tokens,
)
lazy from .base import Feature, FeatureValues

#: Only a code point below this one, which follows the IPA Extensions block, can count as a vowel.
_VOWEL_CODE_POINT_LIMIT = 0x2B0


class SequenceName(enum.StrEnum):
    """The packed sequences of a batch. The values are hashed and stored in model files."""

    #: The letters of the first word.
    WORD = "word"
    #: The letters of the second word.
    OTHER_WORD = "other word"
    #: The phonemes of the first word.
    PHONEMES = "phonemes"
    #: The columns of the letter alignment.
    LETTERS = "letters"
    #: The columns of the phoneme alignment.
    SOUNDS = "sounds"
    #: For each letter column, only whether its cells are vowels, consonants or gaps, and differ.
    SKELETON = "skeleton"
    #: `LETTERS` in the columns whose cells differ, and `SKELETON` in the others.
    CHANGES = "changes"


class NgramScope(enum.StrEnum):
    """Which rows share an n-gram's parameters. The values are hashed and stored in model files."""

    #: All rows.
    ALL = "all"
    #: Rows with the same first language.
    OWN = "own"
    #: Rows with the same second language.
    OTHER = "other"
    #: Rows with the same first and second language.
    PAIR = "pair"


class PairBatch:
    """Aligned pairs, one in each row, with a cache of the values that are derived from them.

    `words` and `languages` belong to the first words, which are the upper rows of the alignments.
    `other_words` and `other_languages` belong to the second words.
    """

    def __init__(self, pairs: Sequence[Pair], lexicon: Lexicon) -> None:
        self.pairs = pairs
        self.lexicon = lexicon
        self.row_count = len(pairs)
        self.words = [pair.word1 for pair in pairs]
        self.other_words = [pair.word2 for pair in pairs]
        self.languages = np.array([pair.language1 for pair in pairs])
        self.other_languages = np.array([pair.language2 for pair in pairs])
        self.letters = PackedAlignments.from_alignments([pair.letters for pair in pairs])
        self.sounds = PackedAlignments.from_alignments([pair.sounds for pair in pairs])
        self._cache: dict[Hashable, Any] = {}
        self._swapped_batch: PairBatch | None = None

    def swap_words(self) -> PairBatch:
        """Return the batch with the first and second words exchanged, except in `pairs`."""
        if self._swapped_batch is None:
            swapped = copy.copy(self)
            swapped.words, swapped.other_words = self.other_words, self.words
            swapped.languages, swapped.other_languages = self.other_languages, self.languages
            swapped.letters = self.letters.swap_rows()
            swapped.sounds = self.sounds.swap_rows()
            swapped._cache = {}
            # A reference cycle would keep both batches alive until garbage collection.
            swapped._swapped_batch = weakref.proxy(self)
            self._swapped_batch = swapped
        return self._swapped_batch

    def select_frequency_list(self, language_id: str) -> str:
        """Return the name of the frequency list that this batch's model reads for a language."""
        keeps_vowel_signs = self.lexicon.profile.keeps_vowel_signs
        return frequencies.select_frequency_list(language_id, keeps_vowel_signs)

    def get_cached[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        """Return the value cached under `key`, calling `compute` if there is none yet."""
        if key not in self._cache:
            self._cache[key] = compute()
        value: T = self._cache[key]
        return value

    def get_feature_values(self, feature: Feature) -> FeatureValues:
        """Return `feature.compute_values(self)`, computed once for all heads that use it."""
        return self.get_cached(feature.cache_key, lambda: feature.compute_values(self))

    @property
    def unaccented_words(self) -> list[str]:
        """The first words without their accents."""
        return self.get_cached("unaccented words", lambda: list(map(strip_accents, self.words)))

    @property
    def prefix_keys(self) -> np.ndarray:
        """The first words as keys of a PrefixIndex, of shape (n_pairs,)."""
        return self.get_cached("prefix keys", lambda: encode_prefix_keys(self.words))

    @property
    def phonetic_keys(self) -> PhoneticKeys:
        """The first words as keys of a PhoneticIndex."""
        return self.get_cached("phonetic keys", lambda: PhoneticKeys.from_words(self.words))

    @property
    def reflexes(self) -> ReflexTable:
        """The reflexes of the second words, as etymons, outside the first words' languages."""
        return self.get_cached("reflexes", self._build_reflex_table)

    def _build_reflex_table(self) -> ReflexTable:
        tables = itertools.starmap(self._find_reflexes, self.iter_language_pairs())
        return ReflexTable(*map(np.concatenate, zip(*tables, strict=True)))

    def _find_reflexes(self, language_id: str, ancestor_id: str, rows: np.ndarray) -> ReflexTable:
        citations = self.lexicon.get_masked_citations(ancestor_id, language_id, ancestor_id)
        reflexes = citations.find_reflexes(self.other_words[row] for row in rows.tolist())
        return reflexes._replace(rows=rows[reflexes.rows])

    def iter_languages(self) -> Iterator[tuple[str, np.ndarray]]:
        """Yield each language ID of the first words, with the indices of its rows."""
        for language_id in np.unique(self.languages):
            yield str(language_id), np.flatnonzero(self.languages == language_id)

    def iter_language_pairs(self) -> Iterator[tuple[str, str, np.ndarray]]:
        """Yield each pair of first and second language ID, with the indices of its rows."""
        for language_id, rows in self.iter_languages():
            other_languages = self.other_languages[rows]
            for other_language_id in np.unique(other_languages):
                is_selected = other_languages == other_language_id
                yield language_id, str(other_language_id), rows[is_selected]

    def get_scope_salts(self, scope: str) -> np.ndarray:
        """Return hash salts of shape (n_pairs,), equal for rows that share n-grams in `scope`.

        `scope` is an NgramScope or its value.
        """
        first_hashes, second_hashes = self.get_cached("language hashes", self._hash_languages)
        if scope not in (NgramScope.OWN, NgramScope.PAIR):
            first_hashes = np.zeros_like(first_hashes)
        if scope not in (NgramScope.OTHER, NgramScope.PAIR):
            second_hashes = np.zeros_like(second_hashes)
        return combine_hashes(combine_hashes(first_hashes, hash_token(scope)), second_hashes)

    def _hash_languages(self) -> tuple[np.ndarray, np.ndarray]:
        return hash_tokens(self.languages.tolist()), hash_tokens(self.other_languages.tolist())

    def get_sequences(self, name: str) -> PackedSequences:
        """Return the packed sequences called `name`, which is a SequenceName or its value."""
        return self.get_cached(("sequences", name), lambda: self._build_sequences(name))

    def _build_sequences(self, name: str) -> PackedSequences:
        upper, lower = self.letters
        match SequenceName(name):
            case SequenceName.WORD:
                return upper.remove_gaps()
            case SequenceName.OTHER_WORD:
                return lower.remove_gaps()
            case SequenceName.PHONEMES:
                return self.sounds.upper.remove_gaps()
            case SequenceName.LETTERS:
                return self.letters.merge_rows()
            case SequenceName.SOUNDS:
                return self.sounds.merge_rows()
            case SequenceName.SKELETON:
                letter_classes = combine_hashes(_classify_letters(upper), _classify_letters(lower))
                symbols = combine_hashes(letter_classes, upper.symbols == lower.symbols)
                return dataclasses.replace(upper, symbols=symbols)
            case SequenceName.CHANGES:
                symbols = np.where(
                    upper.symbols == lower.symbols,
                    self.get_sequences(SequenceName.SKELETON).symbols,
                    self.get_sequences(SequenceName.LETTERS).symbols,
                )
                return dataclasses.replace(upper, symbols=symbols)


@functools.cache
def _hash_vowels() -> np.ndarray:
    return hash_tokens(filter(is_vowel, map(chr, range(_VOWEL_CODE_POINT_LIMIT))))


def _classify_letters(sequences: PackedSequences) -> np.ndarray:
    """Return the symbols with each letter replaced by V or C. Gaps and boundaries are unchanged."""
    vowel_mask = np.isin(sequences.symbols, _hash_vowels())
    letter_classes = np.where(vowel_mask, hash_token("V"), hash_token("C")).astype(np.uint64)
    marker_mask = np.isin(sequences.symbols, hash_tokens([GAP, BOUNDARY]))
    return np.where(marker_mask, sequences.symbols, letter_classes)
