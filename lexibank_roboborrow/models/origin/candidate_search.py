"""Searches of the lexicon for candidate sources, by embedding and by meaning.

Results are lexicon indices of shape (n_queries, n_columns), padded with `NO_INDEX`.
"""

from collections.abc import Sequence

import numpy as np

from ...lexicon.candidate_lexicon import NO_INDEX, CandidateLexicon
from ...lexicon.meanings import parse_senses
from .labels import OriginLabels
from .vector_index import MIN_SIMILARITY, SIMILARITY_DECIMALS, NearestWords, VectorIndex

#: The limits of the search in the ancestor.
MAX_ANCESTRAL_COUNT = 5
ANCESTOR_PROBE_COUNT = 28
ANCESTOR_WORDS_PER_CLUSTER = 3
#: The limits of the search in all donor languages together.
MAX_FOREIGN_COUNT = 9
DONOR_PROBE_COUNT = 40
DONOR_WORDS_PER_CLUSTER = 2
#: The maximum number of foreign candidates with the same origin.
MAX_FOREIGN_COUNT_PER_ORIGIN = 2
#: The number of results of each search that are filtered for candidates.
SHORTLIST_SIZE = 40
#: A word whose similarity is this far below the best is no candidate, unless it is the first
#: result of its search.
SIMILARITY_MARGIN = 0.3


def select_first_columns(
    values: np.ndarray, mask: np.ndarray, column_count: int, fill_value: int = NO_INDEX
) -> np.ndarray:
    """Return each row's first `column_count` values where `mask` is true, and then `fill_value`."""
    order = np.argsort(~mask, axis=1, kind="stable")[:, :column_count]
    selection = np.take_along_axis(np.where(mask, values, fill_value), order, axis=1)
    padding = [(0, 0), (0, column_count - selection.shape[1])]
    return np.pad(selection, padding, constant_values=fill_value)


def count_earlier_duplicates(values: np.ndarray) -> np.ndarray:
    """Return for each element of a matrix how often its value occurs earlier in its row."""
    is_equal = values[:, :, None] == values[:, None, :]
    duplicate_counts: np.ndarray = np.tril(is_equal, k=-1).sum(axis=2)
    return duplicate_counts


def find_similar_words(
    index: VectorIndex,
    labels: OriginLabels,
    roles: np.ndarray,
    query_vectors: np.ndarray,
    query_word_indices: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the attested words that are nearest to each query: ancestral ones, and foreign ones.

    `roles` has the shape (n_queries, n_lexicon_languages). The entries of the queries themselves,
    at `query_word_indices`, do not count as attestations.
    """
    lexicon = index.lexicon

    def find_shortlist(role: int, probe_count: int, words_per_cluster: int) -> NearestWords:
        nearest = index.find_nearest_words(
            query_vectors, roles == role, probe_count, words_per_cluster
        )
        word_indices = nearest.word_indices[:, :SHORTLIST_SIZE]
        is_attested = lexicon.is_attested(word_indices, query_word_indices[:, None])
        return NearestWords(
            np.where(is_attested, word_indices, NO_INDEX), nearest.similarities[:, :SHORTLIST_SIZE]
        )

    ancestral = find_shortlist(
        OriginLabels.ANCESTOR, ANCESTOR_PROBE_COUNT, ANCESTOR_WORDS_PER_CLUSTER
    )
    foreign = find_shortlist(OriginLabels.DONOR, DONOR_PROBE_COUNT, DONOR_WORDS_PER_CLUSTER)

    origins = labels.origin_by_language[lexicon.get_language_indices(foreign.word_indices)]
    origins = np.where(foreign.word_indices == NO_INDEX, NO_INDEX, origins)
    exceeds_limit = count_earlier_duplicates(origins) >= MAX_FOREIGN_COUNT_PER_ORIGIN
    foreign.word_indices[exceeds_limit] = NO_INDEX

    best_similarities = np.maximum(_find_max_similarity(ancestral), _find_max_similarity(foreign))
    thresholds = best_similarities[:, None] - SIMILARITY_MARGIN
    return (
        _select_above_threshold(ancestral, thresholds, MAX_ANCESTRAL_COUNT),
        _select_above_threshold(foreign, thresholds, MAX_FOREIGN_COUNT),
    )


def _find_max_similarity(nearest: NearestWords) -> np.ndarray:
    similarities = np.where(nearest.word_indices == NO_INDEX, MIN_SIMILARITY, nearest.similarities)
    maxima: np.ndarray = similarities.max(axis=1, initial=MIN_SIMILARITY)
    return maxima


def _select_above_threshold(
    nearest: NearestWords, thresholds: np.ndarray, column_count: int
) -> np.ndarray:
    """Return each row's first word, and further words whose similarity exceeds its threshold."""
    is_word = nearest.word_indices != NO_INDEX
    is_first = np.cumsum(is_word, axis=1) <= 1
    is_selected = is_word & ((nearest.similarities > thresholds) | is_first)
    return select_first_columns(nearest.word_indices, is_selected, column_count)


def find_synonyms(
    index: VectorIndex, meanings: Sequence[str], query_vectors: np.ndarray, column_count: int
) -> np.ndarray:
    """Return the words nearest to each query among those that are glossed with its meaning."""
    synonyms_by_meaning = {
        meaning: _find_glossed_words(index.lexicon, meaning) for meaning in set(meanings) if meaning
    }
    all_synonyms = np.array(sorted(set().union(*synonyms_by_meaning.values())), int)
    synonym_vectors = index.embed_lexicon_words(all_synonyms)
    word_indices = np.full((len(meanings), column_count), NO_INDEX)
    for row, meaning in enumerate(meanings):
        if synonyms := synonyms_by_meaning.get(meaning):
            similarities = synonym_vectors[all_synonyms.searchsorted(synonyms)] @ query_vectors[row]
            order = np.argsort(-similarities.round(SIMILARITY_DECIMALS), kind="stable")
            nearest = np.array(synonyms)[order[:column_count]]
            word_indices[row, : len(nearest)] = nearest
    return word_indices


def _find_glossed_words(lexicon: CandidateLexicon, meaning: str) -> list[int]:
    """Return the sorted indices of the words whose gloss shares a sense with `meaning`."""
    word_indices: set[int] = set()
    for sense in parse_senses(meaning):
        word_indices.update(lexicon.indices_by_sense.get(sense, ()))
    return sorted(word_indices)
