"""The embedding for the search, in which a word's vector is close to that of its source."""

from collections.abc import Sequence

import numpy as np
lazy from scipy import sparse
lazy from scipy.special import softmax

from ...features.packed_sequences import PackedSequences, hash_tokens
from ...lexicon.candidate_lexicon import to_search_key
from .embedding_bag import (
    Adagrad,
    EmbeddingBag,
    NgramBuckets,
    iter_bucket_columns,
    iter_shuffled_batches,
)

MAX_NGRAM_COUNT = 48_000
DIMENSION_COUNT = 96
EPOCHS = 14
#: The number of positive pairs in a batch, and also of sampled negatives.
BATCH_SIZE = 768
LEARNING_RATE = 0.06
#: The factor from cosine similarities to the logits of the contrastive loss.
INVERSE_TEMPERATURE = 20.0
#: The standard deviation of the initial vectors.
INITIAL_STD = 0.1
#: The lower bound of a norm that is used as a divisor.
MIN_NORM = 1e-6

_NON_CONSONANT_HASHES = hash_tokens("aeiouyh'")


def extract_search_ngrams(
    words: Sequence[str], tags: Sequence[str], is_query: bool
) -> NgramBuckets:
    """Return the n-grams of the words' letters and consonants, with and without a language tag.

    `is_query` is true for query words, which are converted to search keys here and have tagged
    n-grams of their own. If it is false, `words` are the search keys of candidates.
    """
    search_keys = [to_search_key(word) for word in words] if is_query else words
    sequences = PackedSequences.from_words(search_keys)
    tag_hashes = hash_tokens(tags) + np.uint64(is_query)
    is_consonant = ~np.isin(sequences.symbols, _NON_CONSONANT_HASHES)
    columns = [
        *iter_bucket_columns(sequences, max_length=4, salt=0),
        *iter_bucket_columns(sequences, max_length=3, salt=tag_hashes),
        *iter_bucket_columns(sequences, max_length=3, salt=1, symbol_mask=is_consonant),
        *iter_bucket_columns(
            sequences, max_length=2, salt=tag_hashes + np.uint64(2), symbol_mask=is_consonant
        ),
    ]
    return NgramBuckets.from_columns(sequences, columns)


def normalize_rows(vectors: np.ndarray) -> np.ndarray:
    """Return `vectors` scaled to unit length. A zero vector stays zero."""
    unit_vectors: np.ndarray = vectors / _compute_norms(vectors)
    return unit_vectors


def _compute_norms(vectors: np.ndarray) -> np.ndarray:
    norms: np.ndarray = np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), MIN_NORM)
    return norms


def fit_embedding(
    query_ngrams: NgramBuckets,
    source_ngrams: NgramBuckets,
    negative_ngrams: NgramBuckets,
    seed: int,
    epochs: int = EPOCHS,
    shape: tuple[int, int] = (MAX_NGRAM_COUNT, DIMENSION_COUNT),
) -> EmbeddingBag:
    """Return an embedding fitted with a contrastive loss.

    The positive of each query is the source with the same index. Its negatives are the batch's
    other sources and a sample of `negative_ngrams`. The vectors are initialised at random, which
    already makes words with shared n-grams similar. `shape` is the maximum number of n-grams and
    the number of dimensions.
    """
    max_ngram_count, dimension_count = shape
    embedding_bag = EmbeddingBag.from_samples([query_ngrams, source_ngrams], max_ngram_count)
    query_matrix = embedding_bag.build_matrix(query_ngrams)
    source_matrix = embedding_bag.build_matrix(source_ngrams)
    negative_matrix = embedding_bag.build_matrix(negative_ngrams)
    query_count, vocabulary_size = query_matrix.shape

    rng = np.random.default_rng(seed)
    optimizer = Adagrad(
        rng.normal(0, INITIAL_STD, (vocabulary_size, dimension_count)), LEARNING_RATE
    )
    for rows in iter_shuffled_batches(query_count, BATCH_SIZE, epochs, seed):
        negative_rows = rng.integers(negative_matrix.shape[0], size=BATCH_SIZE)
        batch = sparse.vstack(
            [query_matrix[rows], source_matrix[rows], negative_matrix[negative_rows]], format="csr"
        )
        gradients = _compute_contrastive_gradients(batch @ optimizer.vectors, len(rows))
        optimizer.update_vectors(batch, gradients)
    return embedding_bag.replace_vectors(optimizer.vectors)


def _compute_contrastive_gradients(embeddings: np.ndarray, query_count: int) -> np.ndarray:
    """Return the gradients of the loss with respect to `embeddings`, up to a constant factor.

    The rows of `embeddings` are `query_count` queries, their sources, and then the negatives.
    """
    norms = _compute_norms(embeddings)
    unit_vectors = embeddings / norms
    queries, candidates = np.split(unit_vectors, [query_count])
    residuals = softmax(queries @ candidates.T * np.float32(INVERSE_TEMPERATURE), axis=1)
    diagonal = np.arange(query_count)
    residuals[diagonal, diagonal] -= 1
    unit_gradients = np.vstack([residuals @ candidates, residuals.T @ queries])
    # Normalisation removes the component of the gradient that is parallel to the vector.
    parallel_components = np.einsum("ij,ij->i", unit_gradients, unit_vectors)[:, None]
    gradients: np.ndarray = (unit_gradients - parallel_components * unit_vectors) / norms
    return gradients
