"""Batched approximate search for the words of a list that sound most like a query word."""

import re
import string
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from ..text.normalization import romanize_text, strip_accents

_NON_ASCII_PATTERN = re.compile("[^\0-\x7f]+")
#: Applied in this order.
_DIGRAPH_REPLACEMENTS = ((b"ph", b"f"), (b"qu", b"c"), (b"ch", b"x"))
#: Merges letters that different orthographies use for similar sounds.
_LETTER_MERGERS = bytes.maketrans(b"kqvwzjy", b"ccbusgi")
#: `h`, and all ASCII characters other than lower-case letters and the newline between words.
_IGNORED_CHARACTERS = bytes(set(range(128)) - set(b"abcdefgijklmnopqrstuvwxyz\n"))
_REPEATED_LETTER_PATTERN = re.compile(rb"([a-z])(?=\1)")
_VOWELS = b"aeiou"
_CONSONANTS = bytes(set(string.ascii_lowercase.encode()) - set(_VOWELS))

_BITS_PER_LETTER = 5
#: The number of letters that fit in one 64-bit sort code.
_PACKED_LETTER_COUNT = 12
_PACKED_CONSONANT_COUNT = 7
_PACKED_VOWEL_COUNT = _PACKED_LETTER_COUNT - _PACKED_CONSONANT_COUNT
_CONSONANT_SHIFT = _BITS_PER_LETTER * _PACKED_VOWEL_COUNT


class PhoneticKeys(NamedTuple):
    """Words in a coarse spelling that removes the differences between orthographies."""

    #: ASCII bytes objects, with shape (n_words,).
    keys: np.ndarray
    #: Integers of shape (2, n_words), for two sort orders. Row 0 packs a key's first letters.
    #: Row 1 packs its first consonants, followed by its first vowels.
    sort_codes: np.ndarray

    @classmethod
    def from_words(cls, words: Sequence[str]) -> PhoneticKeys:
        """Compute the keys of `words`, which may be in any script."""
        key_lines = _simplify_spelling("\n".join(words))
        letter_codes = _pack_letters(key_lines, _PACKED_LETTER_COUNT)
        consonant_codes = _pack_letters(key_lines.translate(None, _VOWELS), _PACKED_CONSONANT_COUNT)
        vowel_codes = _pack_letters(key_lines.translate(None, _CONSONANTS), _PACKED_VOWEL_COUNT)
        phonetic_keys = cls(
            np.array(key_lines.split(b"\n"), object),
            np.array([letter_codes, (consonant_codes << _CONSONANT_SHIFT) | vowel_codes]),
        )
        # Splitting gives one line even if `words` is empty.
        return phonetic_keys.select_rows(np.arange(len(words)))

    @property
    def consonants(self) -> np.ndarray:
        """Integer codes of shape (n_words,), equal for words with the same first consonants."""
        consonant_codes: np.ndarray = self.sort_codes[1] >> _CONSONANT_SHIFT
        return consonant_codes

    def select_rows(self, rows: np.ndarray) -> PhoneticKeys:
        """Return the keys of the words at `rows`."""
        return PhoneticKeys(self.keys[rows], self.sort_codes[:, rows])

    def compute_similarity(self, rows: np.ndarray, other_keys: np.ndarray) -> np.ndarray:
        """Return the Levenshtein similarity, from 0 to 1, of `keys[rows[i]]` to `other_keys[i]`."""
        return process.cpdist(
            self.keys[rows].tolist(), other_keys.tolist(), scorer=Levenshtein.normalized_similarity
        )


class PhoneticIndex:
    """A sorted-neighbourhood index of words.

    A query is compared only with the words adjacent to it in two sort orders, so the search can
    miss a similar word.
    """

    def __init__(self, word_keys: PhoneticKeys, indexed_rows: np.ndarray | None = None) -> None:
        """Index the `indexed_rows` of `word_keys`; by default, all. Results are such rows."""
        if indexed_rows is None:
            indexed_rows = np.arange(len(word_keys.keys))
        self._keys = word_keys.keys
        self._word_count = len(indexed_rows)
        sort_orders = np.argsort(word_keys.sort_codes[:, indexed_rows], axis=1, kind="stable")
        # Both arrays have shape (2, n_indexed_words).
        self._sorted_rows = indexed_rows[sort_orders]
        self._sorted_codes = np.take_along_axis(word_keys.sort_codes, self._sorted_rows, axis=1)

    def find_neighbors(self, queries: PhoneticKeys, radius: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the rows and similarities of the `radius` words on each side, in both orders.

        Both arrays have shape (n_queries, 4 * radius). An empty index returns one column, with the
        row -1 and the similarity 0.
        """
        positions = self._find_insertion_positions(queries)[:, :, None] + np.arange(-radius, radius)
        return self._compare_neighbors(queries, positions)

    def find_nearest(self, queries: PhoneticKeys) -> tuple[np.ndarray, np.ndarray]:
        """Return the row and similarity of each query's most similar neighbour.

        Both arrays have shape (n_queries,). The row is -1 if the index is empty.
        """
        positions = self._find_insertion_positions(queries)
        if self._word_count:
            # The code with the longer common prefix differs in lower bits, so its XOR is smaller.
            previous_difference = self._get_sort_codes(positions - 1) ^ queries.sort_codes
            next_difference = self._get_sort_codes(positions) ^ queries.sort_codes
            positions = positions - (previous_difference < next_difference)
        rows, similarities = self._compare_neighbors(queries, positions[:, :, None])
        query_indices = np.arange(len(rows))
        best_columns = similarities.argmax(axis=1)
        return rows[query_indices, best_columns], similarities[query_indices, best_columns]

    def _find_insertion_positions(self, queries: PhoneticKeys) -> np.ndarray:
        """Return each query's position in both sort orders, with shape (2, n_queries)."""
        return np.array(
            [
                sorted_codes.searchsorted(query_codes)
                for sorted_codes, query_codes in zip(
                    self._sorted_codes, queries.sort_codes, strict=True
                )
            ]
        )

    def _get_sort_codes(self, positions: np.ndarray) -> np.ndarray:
        return np.take_along_axis(self._sorted_codes, positions % self._word_count, axis=1)

    def _compare_neighbors(
        self, queries: PhoneticKeys, positions: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the rows and similarities of the words at `positions`, which wrap around.

        `positions` has shape (2, n_queries, n_positions), and both results have shape
        (n_queries, 2 * n_positions).
        """
        query_count = len(queries.keys)
        if not self._word_count:
            return np.full((query_count, 1), -1), np.zeros((query_count, 1))
        rows = np.hstack(
            [
                sorted_rows[order_positions % self._word_count]
                for sorted_rows, order_positions in zip(self._sorted_rows, positions, strict=True)
            ]
        )
        query_indices = np.repeat(np.arange(query_count), rows.shape[1])
        similarities = queries.compute_similarity(query_indices, self._keys[rows.ravel()])
        return rows, similarities.reshape(rows.shape)


def _simplify_spelling(text: str) -> bytes:
    """Return the phonetic key of each line of `text`, with the newlines preserved."""
    romanized_text = _NON_ASCII_PATTERN.sub(
        lambda match: romanize_text(match[0]), strip_accents(text)
    )
    key_lines = romanized_text.encode()
    for digraph, replacement in _DIGRAPH_REPLACEMENTS:
        key_lines = key_lines.replace(digraph, replacement)
    key_lines = key_lines.translate(_LETTER_MERGERS, _IGNORED_CHARACTERS)
    return _REPEATED_LETTER_PATTERN.sub(b"", key_lines)


def _pack_letters(key_lines: bytes, letter_count: int) -> np.ndarray:
    """Return one integer per line, which sorts like the line's first `letter_count` letters."""
    prefixes = np.array(key_lines.split(b"\n"), f"S{letter_count}")
    letters = prefixes.view(np.uint8).reshape(-1, letter_count)
    radix = 1 << _BITS_PER_LETTER
    codes: np.ndarray = (letters & (radix - 1)) @ (radix ** np.arange(letter_count)[::-1])
    return codes
