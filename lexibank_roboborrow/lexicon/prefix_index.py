"""Batched lookup of words by prefix.

A prefix key is a fixed-width byte string with two big-endian bytes per letter, padded with zeros.
NumPy compares byte strings faster than Unicode strings.
"""

from collections.abc import Sequence

import numpy as np

from ..text.normalization import strip_accents

#: The number of initial letters that a key holds.
MAX_KEY_LENGTH = 16
_LETTER_DTYPE = np.dtype(">u2")
_KEY_DTYPE = np.dtype(f"S{_LETTER_DTYPE.itemsize * MAX_KEY_LENGTH}")
#: A code that sorts after every letter of a key.
_UPPER_BOUND_CODE = 0xFFFE
_FIRST_SURROGATE = 0xD800
_SURROGATE_COUNT = 0x800


def encode_prefix_keys(words: Sequence[str]) -> np.ndarray:
    """Return the prefix keys of `words`, without accents, with shape (n_words,)."""
    unaccented_words = strip_accents("\n".join(words)).split("\n")[: len(words)]
    code_points = np.array(unaccented_words, f"U{MAX_KEY_LENGTH}").view(np.uint32)
    # A code point that exceeds two bytes is mapped into the surrogate range, which has no letters.
    surrogates = _FIRST_SURROGATE + code_points % _SURROGATE_COUNT
    return _to_keys(np.where(code_points < _UPPER_BOUND_CODE, code_points, surrogates))


def sort_prefix_keys(words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Return the sorted prefix keys of `words`, and each key's index in `words`."""
    keys = encode_prefix_keys(words)
    word_indices = np.argsort(keys, kind="stable")
    return keys[word_indices], word_indices


def get_key_lengths(keys: np.ndarray) -> np.ndarray:
    """Return the number of letters in each key."""
    # `str_len` omits trailing zero bytes, even within the last letter, so round up.
    return (np.strings.str_len(keys) + 1) // 2


def truncate_keys(keys: np.ndarray, suffix_length: int = 2, min_length: int = 4) -> np.ndarray:
    """Return `keys` without their last `suffix_length` letters, which are mostly inflection.

    No key is truncated to fewer than `min_length` letters.
    """
    lengths = np.maximum(get_key_lengths(keys) - suffix_length, min_length)
    return _to_keys(_to_letter_codes(keys) * (np.arange(MAX_KEY_LENGTH) < lengths[:, None]))


class PrefixIndex:
    """Weighted prefix keys. Each query takes keys and returns an array of shape (n_keys,)."""

    def __init__(self, sorted_keys: np.ndarray, weights: np.ndarray) -> None:
        # Sentinels of weight 0 give every query a neighbour on both sides.
        first_sentinel = encode_prefix_keys([""])
        last_sentinel = _to_keys(np.full(MAX_KEY_LENGTH, _UPPER_BOUND_CODE + 1))
        self._keys = np.concatenate([first_sentinel, sorted_keys, last_sentinel])
        #: Element i is the total weight of the keys before position i.
        self._cumulative_weights = np.cumsum(np.concatenate([[0, 0], weights, [0]]))

    def get_exact_weight(self, keys: np.ndarray) -> np.ndarray:
        """Return the total weight of the indexed keys that equal each of `keys`."""
        return self._sum_weights(keys, keys)

    def get_prefix_weight(self, prefixes: np.ndarray) -> np.ndarray:
        """Return the total weight of the indexed keys that begin with each of `prefixes`."""
        letter_codes = _to_letter_codes(prefixes)
        upper_bounds = _to_keys(np.where(letter_codes, letter_codes, _UPPER_BOUND_CODE))
        return self._sum_weights(prefixes, upper_bounds)

    def compute_prefix_overlap(self, keys: np.ndarray) -> np.ndarray:
        """Return the largest fraction of each of `keys` with which an indexed key begins."""
        positions = self._keys.searchsorted(keys)
        lengths = get_key_lengths(keys)
        prefix_lengths = np.maximum(
            _count_common_letters(self._keys[positions - 1], keys, lengths),
            _count_common_letters(self._keys[positions], keys, lengths),
        )
        overlaps: np.ndarray = np.minimum(prefix_lengths, lengths) / np.maximum(lengths, 1)
        return overlaps

    def _sum_weights(self, lower_bounds: np.ndarray, upper_bounds: np.ndarray) -> np.ndarray:
        """Return the total weight of the keys within each pair of inclusive bounds."""
        starts = self._keys.searchsorted(lower_bounds)
        stops = self._keys.searchsorted(upper_bounds, side="right")
        weights: np.ndarray = self._cumulative_weights[stops] - self._cumulative_weights[starts]
        return weights


def _to_keys(letter_codes: np.ndarray) -> np.ndarray:
    return letter_codes.astype(_LETTER_DTYPE).ravel().view(_KEY_DTYPE)


def _to_letter_codes(keys: np.ndarray) -> np.ndarray:
    """Return a view of `keys` with shape (n_keys, MAX_KEY_LENGTH)."""
    return keys.view(_LETTER_DTYPE).reshape(len(keys), MAX_KEY_LENGTH)


def _count_common_letters(
    other_keys: np.ndarray, keys: np.ndarray, key_lengths: np.ndarray
) -> np.ndarray:
    """Return the length of the common prefix of each pair of keys."""
    is_different = _to_letter_codes(other_keys) != _to_letter_codes(keys)
    return np.where(is_different.any(axis=1), is_different.argmax(axis=1), key_lengths)
