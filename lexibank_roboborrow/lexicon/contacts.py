"""The possible donor languages of a wordlist, and the similarity of its words to theirs."""

import dataclasses
import functools
from collections.abc import Sequence

import numpy as np
lazy from scipy import sparse
lazy from sklearn.feature_extraction.text import HashingVectorizer

from ..text.normalization import romanize_text
from .frequencies import load_common_words, select_frequency_list
from .meanings import load_basic_vocabulary
from .phonetic_keys import PhoneticVocabulary, to_loan_key

#: The number of words taken from the top of a major donor's frequency list.
FREQUENT_WORD_COUNT = 8000
#: A similarity cache is cleared when it holds more keys than this.
MAX_CACHED_KEY_COUNT = 500_000
#: The weight of the mean of all languages in one language's smoothed n-gram distribution.
SMOOTHING_WEIGHT = 0.3
_NGRAM_RANGE = (2, 3)
_NGRAM_BUCKET_COUNT = 2**16
#: Prevents division by zero for an n-gram that no language has.
_MIN_NGRAM_PROBABILITY = 1e-12


class _SimilarityCache:
    """The similarities of loan keys to some vocabularies, cached since every fold needs them."""

    def __init__(self, vocabularies: list[PhoneticVocabulary]) -> None:
        self.vocabularies = vocabularies
        self._similarities_by_key: dict[str, np.ndarray] = {}

    def get_similarities(self, keys: list[str]) -> np.ndarray:
        """Return similarities of shape (n_keys, n_vocabularies)."""
        self.add_keys(keys)
        return np.array([self._similarities_by_key[key] for key in keys], np.float32)

    def add_keys(self, keys: list[str]) -> None:
        """Compute and cache the similarities of those `keys` that are not yet cached."""
        if len(self._similarities_by_key) > MAX_CACHED_KEY_COUNT:
            self._similarities_by_key.clear()
        new_keys = sorted(set(keys) - self._similarities_by_key.keys())
        if not new_keys:
            return
        columns = [vocabulary.compute_similarity(new_keys) for vocabulary in self.vocabularies]
        similarities = np.array(columns, np.float16).reshape(-1, len(new_keys)).T
        self._similarities_by_key.update(zip(new_keys, similarities, strict=True))


@dataclasses.dataclass
class ContactLanguages:
    """The languages that have lent words most widely, and the languages of the wordlists."""

    #: By wordfreq's language code, the donor's name.
    major_donors: dict[str, str]
    #: By language ID, the words of its wordlist.
    words: dict[str, list[str]]
    #: By language ID, the loans in its wordlist.
    loans: dict[str, list[str]]
    #: Whether frequency lists include the words that have vowel signs.
    keeps_vowel_signs: bool = True

    @property
    def vocabularies(self) -> list[PhoneticVocabulary]:
        """Two vocabularies per major donor, followed by the loans of each wordlist."""
        return [vocabulary for cache in self._caches for vocabulary in cache.vocabularies]

    def precompute_similarities(self, words: Sequence[str]) -> None:
        """Cache the sound similarities of `words`. One batch is faster than one per wordlist."""
        keys = [to_loan_key(word) for word in words]
        for cache in self._caches:
            cache.add_keys(keys)

    def compute_sound_similarity(self, language_id: str, words: Sequence[str]) -> np.ndarray:
        """Return the letters beyond chance that each word shares with a word of each vocabulary.

        The shape is (n_words, n_vocabularies). The columns of `language_id` itself are 0.
        """
        keys = [to_loan_key(word) for word in words]
        similarities = np.hstack([cache.get_similarities(keys) for cache in self._caches])
        column_languages = [vocabulary.language for vocabulary in self.vocabularies]
        return self._mask_own_columns(similarities, language_id, column_languages)

    def compute_spelling_typicality(self, language_id: str, words: Sequence[str]) -> np.ndarray:
        """Return how typical each word's n-grams are of each major donor and each wordlist.

        The shape is (n_words, n_languages). The columns of `language_id` itself are 0.
        """
        ngram_counts = _count_ngrams(words)
        word_norms = np.sqrt(ngram_counts.sum(axis=1))[:, None]
        typicality = ngram_counts @ self._ngram_log_ratios / word_norms
        return self._mask_own_columns(typicality, language_id, [*self.major_donors, *self.words])

    def _mask_own_columns(
        self, scores: np.ndarray, language_id: str, column_languages: list[str]
    ) -> np.ndarray:
        """Return `scores` with 0 for `language_id`, and for any donor whose name it contains."""
        own_languages = {language_id} | {
            language_code
            for language_code, name in self.major_donors.items()
            if name.casefold() in language_id.split()
        }
        is_foreign = np.array([language not in own_languages for language in column_languages])
        masked_scores: np.ndarray = scores * is_foreign
        return masked_scores

    @functools.cached_property
    def _caches(self) -> list[_SimilarityCache]:
        loan_vocabularies = [
            PhoneticVocabulary(language_id, loans) for language_id, loans in self.loans.items()
        ]
        donor_cache = _load_donor_cache(
            tuple(self.major_donors), keeps_vowel_signs=self.keeps_vowel_signs
        )
        return [donor_cache, _SimilarityCache(loan_vocabularies)]

    @functools.cached_property
    def _ngram_log_ratios(self) -> np.ndarray:
        """By n-gram and language, the log of its probability there over the mean of all."""
        donor_distributions = [
            _load_ngram_distribution(select_frequency_list(language_code, self.keeps_vowel_signs))
            for language_code in self.major_donors
        ]
        list_distributions = [_compute_ngram_distribution(words) for words in self.words.values()]
        probabilities = np.column_stack([*donor_distributions, *list_distributions])
        means = np.maximum(probabilities.mean(axis=1, keepdims=True), _MIN_NGRAM_PROBABILITY)
        log_ratios: np.ndarray = np.log(
            (1 - SMOOTHING_WEIGHT) * probabilities / means + SMOOTHING_WEIGHT
        )
        return log_ratios


@functools.cache
def _load_donor_cache(
    language_codes: tuple[str, ...], *, keeps_vowel_signs: bool
) -> _SimilarityCache:
    """Return a cache over each language's words for Concepticon's concepts and frequent words."""
    vocabularies = []
    for language_code in language_codes:
        list_name = select_frequency_list(language_code, keeps_vowel_signs)
        vocabularies.append(PhoneticVocabulary(language_code, load_basic_vocabulary(language_code)))
        vocabularies.append(PhoneticVocabulary(language_code, _load_frequent_words(list_name)))
    return _SimilarityCache(vocabularies)


def _load_frequent_words(list_name: str) -> list[str]:
    return load_common_words(list_name).words[:FREQUENT_WORD_COUNT]


def _count_ngrams(words: Sequence[str]) -> sparse.csr_array:
    """Return hashed counts of letter n-grams, with shape (n_words, n_buckets)."""
    vectorizer = HashingVectorizer(
        analyzer="char",
        ngram_range=_NGRAM_RANGE,
        n_features=_NGRAM_BUCKET_COUNT,
        norm=None,
        alternate_sign=False,
        dtype=np.float32,
    )
    return sparse.csr_array(vectorizer.transform(f"^{romanize_text(word)}$" for word in words))


def _compute_ngram_distribution(words: Sequence[str]) -> np.ndarray:
    """Return n-gram probabilities of shape (n_buckets,)."""
    ngram_counts = _count_ngrams(words or [""]).sum(axis=0)
    probabilities: np.ndarray = ngram_counts / ngram_counts.sum()
    return probabilities


@functools.cache
def _load_ngram_distribution(list_name: str) -> np.ndarray:
    return _compute_ngram_distribution(_load_frequent_words(list_name))
