"""Loan keys, which reduce words of any script to the sounds that survive borrowing."""

import functools
import re
from collections.abc import Iterable, Sequence

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Indel

from ..text.normalization import romanize_text

#: The number of letters that any word shares by chance with some word of a language.
CHANCE_MATCH_LENGTH = 2
#: The number of shared letters that makes a match certain. Longer matches score no higher.
CERTAIN_MATCH_LENGTH = 8
#: The maximum number of keys that are compared with a vocabulary at once.
BATCH_SIZE = 2000

#: Replaces the symbols of a transcription by ASCII letters.
_IPA_REPLACEMENTS = str.maketrans(
    {
        "ʃ": "s",
        "č": "s",
        "ʒ": "z",
        "ŋ": "ng",
        "ə": "e",
        "ɨ": "i",
        "ʌ": "a",
        "ʔ": "",
        "ʕ": "",
        "χ": "h",
    }
)
_RESPELLINGS = {"qu": "k", "ck": "k", "ph": "f", "ch": "s", "ce": "se", "ci": "si", "x": "ks"}
_RESPELLING_PATTERN = re.compile("|".join(_RESPELLINGS))
_IGNORED_CHARACTER_PATTERN = re.compile(r"[^a-z]|h")
_REPEATED_LETTER_PATTERN = re.compile(r"(.)(?=\1)")
_LETTER_MERGERS = str.maketrans("cqvwzjyoe", "kkbusiiui")
#: Merges voiced with voiceless stops, and also `f` with `p` and `l` with `r`.
_DEVOICING_MERGERS = str.maketrans("gbfdl", "kpptr")


@functools.lru_cache(maxsize=200_000)
def to_loan_key(word: str) -> str:
    """Return `word` with only those distinctions that a loan is likely to preserve."""
    key = romanize_text(word.translate(_IPA_REPLACEMENTS))
    key = _RESPELLING_PATTERN.sub(lambda match: _RESPELLINGS[match[0]], key)
    key = _IGNORED_CHARACTER_PATTERN.sub("", key).translate(_LETTER_MERGERS)
    return _REPEATED_LETTER_PATTERN.sub("", key)


@functools.lru_cache(maxsize=200_000)
def _devoice_key(key: str) -> str:
    return _REPEATED_LETTER_PATTERN.sub("", key.translate(_DEVOICING_MERGERS))


class PhoneticVocabulary:
    """The words of one language, searchable by loan key."""

    def __init__(self, language: str, words: Iterable[str]) -> None:
        self.language = language
        #: The first word with each key, in order of ascending key length.
        self._word_by_key: dict[str, str] = {}
        for word in sorted(words, key=lambda word: len(to_loan_key(word))):
            self._word_by_key.setdefault(to_loan_key(word), word)
        self._keys = list(self._word_by_key)
        self._devoiced_keys = [_devoice_key(key) for key in self._keys]
        self._key_lengths = np.array([len(key) for key in self._keys], np.int16)

    def compute_similarity(self, keys: Sequence[str]) -> np.ndarray:
        """Return the letters beyond chance that each key shares with its most similar word.

        The shape is (n_keys,).
        """
        match_lengths = np.zeros(len(keys), np.float32)
        key_lengths = np.array([len(key) for key in keys])
        for key_length in np.unique(key_lengths).tolist():
            rows = np.flatnonzero(key_lengths == key_length)
            for batch_rows in np.array_split(rows, len(rows) // BATCH_SIZE + 1):
                _, scores = self._score_matches([keys[row] for row in batch_rows.tolist()])
                match_lengths[batch_rows] = scores.max(axis=1, initial=0) / 2
        return match_lengths.clip(CHANCE_MATCH_LENGTH, CERTAIN_MATCH_LENGTH) - CHANCE_MATCH_LENGTH

    def find_most_similar(self, key: str) -> str:
        """Return the word most similar to the loan key `key`.

        Raise ValueError if no word is close enough in length to score above chance.
        """
        start_index, scores = self._score_matches([key])
        return self._word_by_key[self._keys[start_index + int(scores.argmax())]]

    def _score_matches(self, keys: list[str]) -> tuple[int, np.ndarray]:
        """Compare `keys`, which have equal lengths, with the words that could score above chance.

        Return the index of the first such word, and scores of shape (n_keys, n_compared_words).
        A score is twice the number of shared letters, less those that differ. A difference in
        voicing counts half.
        """
        key_length = len(keys[0])
        # Select the lengths n with (key_length + n) / 2 - 2 * |key_length - n| above chance.
        exclusive_min_length = (3 * key_length + 2 * CHANCE_MATCH_LENGTH) // 5
        max_length = (5 * key_length - 2 * CHANCE_MATCH_LENGTH - 1) // 3
        start, stop = self._key_lengths.searchsorted(
            [exclusive_min_length, max_length], side="right"
        )
        devoiced_keys = [_devoice_key(key) for key in keys]
        distances = _compute_indel_distances(keys, self._keys[start:stop])
        distances += _compute_indel_distances(devoiced_keys, self._devoiced_keys[start:stop])
        return int(start), self._key_lengths[start:stop] + key_length - 2 * distances


def _compute_indel_distances(keys: list[str], other_keys: list[str]) -> np.ndarray:
    """Return counts of insertions and deletions, with shape (n_keys, n_other_keys)."""
    return process.cdist(keys, other_keys, scorer=Indel.distance, dtype=np.int16)
