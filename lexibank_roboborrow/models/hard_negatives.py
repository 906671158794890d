"""Hard negative mining: for the first word of a pair, a similar but unrelated second word."""

from collections.abc import Iterator, Sequence

import numpy as np
from rapidfuzz.distance import Prefix

from ..lexicon.candidate_lexicon import to_search_key
from ..lexicon.phonetic_index import PhoneticKeys
from ..text.alignment import Pair
from .origin.search_embedding import extract_search_ngrams, fit_embedding, normalize_rows

#: The number of nearest second words that are retrieved for each first word.
CANDIDATE_COUNT = 8
#: The negative is drawn from this many of the nearest candidates that pass the filters.
SHORTLIST_SIZE = 2
#: One row in this many gets random similarities, and thus a random negative.
RANDOM_NEGATIVE_INTERVAL = 3
#: A candidate that shares a prefix of this length with the true second word may be related to it.
MIN_RELATED_PREFIX_LENGTH = 4
#: Below every cosine similarity.
EXCLUDED_SIMILARITY = -2
EMBEDDING_EPOCH_COUNT = 3
#: The most first words in one similarity matrix.
SEARCH_BATCH_SIZE = 1000


def find_hard_negatives(
    pairs: Sequence[Pair], groups: np.ndarray, seed: int
) -> list[tuple[int, int]]:
    """Return sorted `(row, negative_row)` tuples, at most one for each row of `pairs`.

    The second word of `negative_row` resembles the first word of `row` but is unrelated to it.
    Similarity is measured as in the origin model's search, in an embedding fitted on `pairs`.
    `groups`, of shape (n_pairs,), has the same value for related pairs.
    """
    rng = np.random.default_rng(seed)
    search_keys = [to_search_key(pair.word2) for pair in pairs]
    first_vectors, second_vectors = _embed_pairs(pairs, search_keys, seed)
    consonants = PhoneticKeys.from_words(search_keys).consonants

    def is_unrelated(row: int, candidate_row: int) -> bool:
        # A word with the consonants of the true second word may be another form of it.
        if groups[row] == groups[candidate_row] or consonants[row] == consonants[candidate_row]:
            return False
        return not _has_spelling_overlap(search_keys[row], search_keys[candidate_row])

    negatives = []
    for rows, candidate_rows in _iter_search_batches(pairs, search_keys):
        similarities = first_vectors[rows] @ second_vectors[candidate_rows].T
        randomized = slice(None, None, RANDOM_NEGATIVE_INTERVAL)
        similarities[randomized] = rng.random(similarities[randomized].shape)
        similarities[groups[rows, None] == groups[candidate_rows]] = EXCLUDED_SIMILARITY
        for row, row_similarities in zip(rows.tolist(), similarities, strict=True):
            nearest_rows = candidate_rows[_rank_nearest(row_similarities)].tolist()
            unrelated_rows = [other for other in nearest_rows if is_unrelated(row, other)]
            if shortlist := unrelated_rows[:SHORTLIST_SIZE]:
                negatives.append((row, shortlist[rng.integers(len(shortlist))]))
    return sorted(negatives)


def _embed_pairs(
    pairs: Sequence[Pair], search_keys: Sequence[str], seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return unit vectors of the first and of the second words, each of shape (n_pairs, n_dims)."""
    first_ngrams = extract_search_ngrams(
        [pair.word1 for pair in pairs], [pair.language1 for pair in pairs], is_query=True
    )
    second_ngrams = extract_search_ngrams(
        search_keys, [pair.language2 for pair in pairs], is_query=False
    )
    embedding_bag = fit_embedding(
        first_ngrams, second_ngrams, second_ngrams, seed, epochs=EMBEDDING_EPOCH_COUNT
    )
    first_vectors = normalize_rows(embedding_bag.embed_ngrams(first_ngrams))
    second_vectors = normalize_rows(embedding_bag.embed_ngrams(second_ngrams))
    return first_vectors, second_vectors


def _iter_search_batches(
    pairs: Sequence[Pair], search_keys: Sequence[str]
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield batches of rows with one `language2`, each with its candidate rows.

    The candidates are one row for each distinct search key in that language.
    """
    languages = np.array([pair.language2 for pair in pairs])
    for language in np.unique(languages):
        rows = np.flatnonzero(languages == language)
        row_by_search_key = {search_keys[row]: row for row in rows.tolist()}
        candidate_rows = np.array(list(row_by_search_key.values()))
        for batch_rows in np.array_split(rows, len(rows) // SEARCH_BATCH_SIZE + 1):
            yield batch_rows, candidate_rows


def _rank_nearest(similarities: np.ndarray) -> np.ndarray:
    """Return the indices of the `CANDIDATE_COUNT` highest similarities, the highest first."""
    partition_index = min(CANDIDATE_COUNT, len(similarities) - 1)
    indices = np.argpartition(-similarities, partition_index)[:CANDIDATE_COUNT]
    return indices[np.lexsort((indices, -similarities[indices]))]


def _has_spelling_overlap(first_key: str, second_key: str) -> bool:
    return (
        Prefix.similarity(first_key, second_key) >= MIN_RELATED_PREFIX_LENGTH
        or first_key in second_key
        or second_key in first_key
    )
