"""The spelling traits that words of a wordlist can share, and the weight of each in the kernel."""

import collections
import functools
import math
import re
import unicodedata
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
lazy from scipy import sparse
lazy from sklearn.feature_extraction.text import CountVectorizer

from ..text.normalization import extract_ngrams, romanize_text

#: The product that one shared token adds, in a trait that does not use TF-IDF.
BINARY_TOKEN_PRODUCT = 1 / 8
#: The lengths of prefixes and suffixes, including the boundary marker.
AFFIX_LENGTHS = range(2, 6)
#: The lengths of the letter n-grams whose rarity is measured.
RARITY_NGRAM_LENGTHS = (1, 2, 3)
#: Added to an n-gram's document frequency before the logarithm is taken.
RARITY_PSEUDOCOUNT = 0.5
#: A word with this many repetitions of trigrams counts as reduplicated.
MIN_REPEATED_TRIGRAM_COUNT = 2
_TOKEN_CACHE_SIZE = 100_000
_VOWEL_PATTERN = re.compile("[aeiou]")
_CONSONANT_PATTERN = re.compile("[b-df-hj-np-tv-z]")
_COMPOUND_PART_PATTERN = re.compile(r"[^ ‐_-]+")


class SpellingTiers(NamedTuple):
    """A word on several tiers. In all but `word`, ^ and $ mark its start and end."""

    word: str
    #: In NFD, so that each diacritic is a character.
    letters: str
    #: The romanised letters without the consonants, as in `aau` for `kabayu`.
    vowels: str
    #: As in `kVbVyV`.
    consonant_frame: str
    #: As in `CVCVCV`.
    cv_pattern: str

    @classmethod
    def from_word(cls, word: str) -> SpellingTiers:
        """Return the tiers of `word`."""
        romanized = "".join(filter(str.isalpha, romanize_text(word)))
        consonant_frame = _VOWEL_PATTERN.sub("V", romanized)
        return cls(
            word=word,
            letters=_add_boundaries(unicodedata.normalize("NFD", word)),
            vowels=_add_boundaries(_CONSONANT_PATTERN.sub("", romanized)),
            consonant_frame=_add_boundaries(consonant_frame),
            cv_pattern=_add_boundaries(_CONSONANT_PATTERN.sub("C", consonant_frame)),
        )


class KernelWeights(NamedTuple):
    """The two weights of one term of the kernel."""

    #: Applies between any two words.
    base: float
    #: Applies in addition between words of about the same length.
    same_length: float


class SpellingTrait(NamedTuple):
    """One kind of token that two words can share."""

    extract_tokens: Callable[[SpellingTiers], Sequence[str]]
    weights: KernelWeights
    #: Whether a word's tokens form a TF-IDF vector of unit length. Otherwise they are binary.
    uses_tfidf: bool = True


class TraitVectors(NamedTuple):
    """Two sets of words as sparse matrices, with a column for each token of each trait."""

    #: Of shape (n_words, n_tokens).
    query_vectors: sparse.csr_matrix
    #: Of shape (n_training_words, n_tokens).
    training_vectors: sparse.csr_matrix
    #: The KernelWeights of each column, of shape (n_tokens, 2).
    weights: np.ndarray


def _add_boundaries(tier: str) -> str:
    return f"^{tier}$"


def _extract_prefixes(tier: str) -> list[str]:
    return [tier[:length] for length in AFFIX_LENGTHS]


def _extract_suffixes(tier: str) -> list[str]:
    return [tier[-length:] for length in AFFIX_LENGTHS]


def _extract_affixes(tier: str) -> list[str]:
    return _extract_prefixes(tier) + _extract_suffixes(tier)


def _extract_non_letters(tier: str) -> list[str]:
    return [character for character in tier[1:-1] if not character.isalpha()]


TRAITS = (
    SpellingTrait(lambda tiers: tiers.letters, KernelWeights(0.65, 0)),
    SpellingTrait(lambda tiers: extract_ngrams(tiers.letters, 4, 5), KernelWeights(0.35, 0.02)),
    SpellingTrait(
        lambda tiers: _COMPOUND_PART_PATTERN.findall(tiers.word), KernelWeights(0.6, 0.15)
    ),
    SpellingTrait(lambda tiers: _extract_prefixes(tiers.letters), KernelWeights(0.1, 0.02)),
    SpellingTrait(lambda tiers: _extract_suffixes(tiers.letters), KernelWeights(0.15, 0.15)),
    SpellingTrait(
        lambda tiers: extract_ngrams(tiers.consonant_frame, 1, 4), KernelWeights(0.15, 0)
    ),
    SpellingTrait(lambda tiers: extract_ngrams(tiers.vowels, 1, 3), KernelWeights(0.01, 0.05)),
    SpellingTrait(lambda tiers: _extract_affixes(tiers.cv_pattern), KernelWeights(0.02, 0.03)),
    SpellingTrait(lambda tiers: _extract_non_letters(tiers.letters), KernelWeights(0.1, 0.02)),
    SpellingTrait(lambda tiers: tiers.letters, KernelWeights(0.15, 0), uses_tfidf=False),
    SpellingTrait(
        lambda tiers: extract_ngrams(tiers.letters, 2, 3),
        KernelWeights(0.04, 0.06),
        uses_tfidf=False,
    ),
)


@functools.lru_cache(maxsize=_TOKEN_CACHE_SIZE)
def _extract_trait_tokens(word: str) -> list[str]:
    """Return the tokens of all traits, each prefixed with its trait's index as one character.

    Such strings are faster to count than tuples.
    """
    tiers = SpellingTiers.from_word(word)
    return [
        chr(trait_index) + token
        for trait_index, trait in enumerate(TRAITS)
        for token in trait.extract_tokens(tiers)
    ]


def vectorize_traits(words: Sequence[str], training_words: Sequence[str]) -> TraitVectors:
    """Return the trait vectors of `words` and of `training_words`, which must be distinct."""
    training_count = len(training_words)
    row_by_word = {word: row for row, word in enumerate(dict.fromkeys([*training_words, *words]))}
    vectorizer = CountVectorizer(analyzer=_extract_trait_tokens, dtype=np.float32)
    matrix = vectorizer.fit_transform(row_by_word).tocoo()
    trait_indices = np.array([ord(token[0]) for token in vectorizer.get_feature_names_out()])
    weights = np.array([trait.weights for trait in TRAITS], np.float32)[trait_indices]
    uses_tfidf = np.array([trait.uses_tfidf for trait in TRAITS])[trait_indices]
    tfidf = _compute_tfidf(matrix, trait_indices, training_count)
    matrix.data[:] = np.where(uses_tfidf[matrix.col], tfidf, math.sqrt(BINARY_TOKEN_PRODUCT))
    vectors = matrix.tocsr()
    return TraitVectors(
        query_vectors=vectors[[row_by_word[word] for word in words]],
        training_vectors=vectors[:training_count],
        weights=weights,
    )


def _compute_tfidf(
    counts: sparse.coo_matrix, trait_indices: np.ndarray, training_count: int
) -> np.ndarray:
    """Return the TF-IDF of each entry of `counts`, normalised within its row and trait.

    The first `training_count` rows are training words, and `trait_indices` has each column's trait.
    Unlike scikit-learn's TF-IDF, this includes a new word in the document frequency of its own
    tokens, as each training word is included, and keeps its unseen tokens in its norm.
    """
    is_new_word = counts.row >= training_count
    document_frequencies = np.bincount(counts.col, ~is_new_word)[counts.col] + is_new_word
    inverse_frequencies = 1 + np.log((training_count + 1) / (document_frequencies + 1))
    tfidf: np.ndarray = (1 + np.log(counts.data)) * inverse_frequencies
    groups = counts.row * len(TRAITS) + trait_indices[counts.col]
    tfidf /= np.sqrt(np.bincount(groups, tfidf**2))[groups]
    return tfidf


def list_distinct_ngrams(word: str, length: int) -> list[str]:
    """Return the sorted distinct n-grams of `length` in the NFD of `word` with its boundaries."""
    letters = _add_boundaries(unicodedata.normalize("NFD", word))
    return sorted(set(extract_ngrams(letters, length, length)))


def compute_rarity_statistics(words: Sequence[str], training_words: Sequence[str]) -> np.ndarray:
    """Return how unusual each word is among `training_words`, of shape (n_words, 8).

    The columns are: the minimum log document frequency of the word's n-grams, for each of
    RARITY_NGRAM_LENGTHS; the mean, likewise; its log length; and whether it is reduplicated.
    A document frequency counts the training words, other than the word itself, with the n-gram.
    """
    training_word_set = set(training_words)
    document_frequencies = collections.Counter(
        ngram
        for word in training_words
        for length in RARITY_NGRAM_LENGTHS
        for ngram in list_distinct_ngrams(word, length)
    )

    def compute_log_frequencies(word: str, length: int) -> list[float]:
        is_training_word = word in training_word_set
        return [
            math.log(document_frequencies[ngram] - is_training_word + RARITY_PSEUDOCOUNT)
            for ngram in list_distinct_ngrams(word, length)
        ]

    rows = []
    for word in words:
        log_frequencies = [compute_log_frequencies(word, length) for length in RARITY_NGRAM_LENGTHS]
        minima = map(min, log_frequencies)
        means = map(fmean, log_frequencies)
        rows.append([*minima, *means, math.log1p(len(word)), _is_reduplicated(word)])
    return np.array(rows)


def _is_reduplicated(word: str) -> bool:
    trigrams = extract_ngrams(word, 3, 3)
    return len(trigrams) - len(set(trigrams)) >= MIN_REPEATED_TRIGRAM_COUNT
