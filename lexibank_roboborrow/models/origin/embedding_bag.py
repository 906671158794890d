"""Embedding bags: sums of the vectors of hashed n-grams, and their training with Adagrad."""

import dataclasses
import functools
import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
lazy from scipy import sparse

from ...features.packed_sequences import (
    HASH_BITS,
    HashVocabulary,
    PackedSequences,
    combine_hashes,
    to_buckets,
)

#: This percentile of the absolute weights is quantised to `QUANTIZATION_LEVEL_COUNT`.
QUANTIZATION_PERCENTILE = 99.99
QUANTIZATION_LEVEL_COUNT = 31
INT8_MAX = 127
#: The initial sum of squared gradients, which prevents a division by zero.
ADAGRAD_EPSILON = 1e-6


class NgramBuckets(NamedTuple):
    """The hash buckets of the n-grams that begin at each symbol of some packed sequences."""

    #: The index of each symbol's sequence, of shape (n_symbols,).
    rows: np.ndarray
    #: Shape (n_symbols, n_ngram_types); 0 where no n-gram of that type begins.
    buckets: np.ndarray

    @classmethod
    def from_columns(
        cls, sequences: PackedSequences, columns: Iterable[np.ndarray]
    ) -> NgramBuckets:
        """Stack the `columns` that `iter_bucket_columns` yields for `sequences`."""
        return cls(sequences.rows, np.column_stack(list(columns)))


def iter_bucket_columns(
    sequences: PackedSequences,
    max_length: int,
    salt: np.ndarray | int,
    symbol_mask: np.ndarray | None = None,
) -> Iterator[np.ndarray]:
    """Yield a column of `NgramBuckets.buckets` for each n-gram length from 1 to `max_length`.

    `salt` is hashed into every n-gram: one value for all sequences, or one for each.
    `symbol_mask` selects the symbols of which n-grams are made; by default, all.
    """
    symbol_count = len(sequences.rows)
    indices = np.arange(symbol_count) if symbol_mask is None else np.flatnonzero(symbol_mask)
    selection = PackedSequences(
        sequences.symbols[indices], sequences.rows[indices], sequences.positions[indices]
    )
    for _, hashes, starts in selection.iter_ngram_hashes(max_length):
        ngram_salt = salt[selection.rows[starts]] if isinstance(salt, np.ndarray) else salt
        salted_hashes = combine_hashes(hashes, ngram_salt)
        column = np.zeros(symbol_count, np.int32)
        column[indices[starts]] = to_buckets(salted_hashes)
        yield column


@dataclasses.dataclass
class EmbeddingBag:
    """Embeds a sequence as the scaled sum of its n-grams' vectors."""

    vocabulary: HashVocabulary
    #: int8 of shape (len(vocabulary), n_dimensions), in units of `scale`.
    vectors: np.ndarray
    scale: float

    @classmethod
    def from_samples(cls, samples: Iterable[NgramBuckets], max_ngram_count: int) -> EmbeddingBag:
        """Return a bag without vectors, for the most frequent n-grams of `samples`."""
        bucket_count = 1 << HASH_BITS
        frequencies = np.zeros(bucket_count, np.int64)
        for ngrams in samples:
            frequencies += np.bincount(ngrams.buckets.ravel(), minlength=bucket_count)
        frequencies[0] = 0
        vocabulary = HashVocabulary.from_counts(frequencies, max_ngram_count)
        return cls(vocabulary, vectors=np.zeros((0, 0), np.int8), scale=1.0)

    def replace_vectors(self, vectors: np.ndarray) -> EmbeddingBag:
        """Return a bag with the same vocabulary, and with `vectors` quantised to int8."""
        magnitude = float(np.percentile(np.abs(vectors), QUANTIZATION_PERCENTILE))
        scale = magnitude / QUANTIZATION_LEVEL_COUNT or 1.0
        return EmbeddingBag(self.vocabulary, round_to_int8(vectors / scale), scale)

    def build_matrix(self, ngrams: NgramBuckets) -> sparse.csr_matrix:
        """Return n-gram counts of shape (n_sequences, len(vocabulary)).

        Each row is divided by the square root of its total.
        """
        indices = self.vocabulary.get_indices(ngrams.buckets)
        in_vocabulary = indices > 0
        row_sizes = np.bincount(ngrams.rows, in_vocabulary.sum(axis=1)).astype(int)
        values = np.repeat(np.maximum(row_sizes, 1) ** -0.5, row_sizes).astype(np.float32)
        row_offsets = np.append(0, row_sizes.cumsum())
        shape = (len(row_sizes), self._vocabulary_size)
        return sparse.csr_matrix((values, indices[in_vocabulary], row_offsets), shape)

    @functools.cached_property
    def _vocabulary_size(self) -> int:
        return len(self.vocabulary)

    @functools.cached_property
    def _dequantized_vectors(self) -> np.ndarray:
        vectors: np.ndarray = self.vectors * np.float32(self.scale)
        return vectors

    def embed_ngrams(self, ngrams: NgramBuckets) -> np.ndarray:
        """Return float32 embeddings of shape (n_sequences, n_dimensions)."""
        embeddings: np.ndarray = self.build_matrix(ngrams) @ self._dequantized_vectors
        return embeddings


def round_to_int8(values: np.ndarray) -> np.ndarray:
    """Return `values` rounded, and clipped to the symmetric range of int8."""
    return values.round().clip(-INT8_MAX, INT8_MAX).astype(np.int8)


class Adagrad:
    """Row-wise Adagrad for a matrix of vectors. Only the rows that a batch uses are updated."""

    def __init__(self, vectors: np.ndarray, learning_rate: float) -> None:
        self.vectors = vectors.astype(np.float32)
        self._learning_rate = np.float32(learning_rate)
        self._squared_gradient_sums = np.full(len(vectors), ADAGRAD_EPSILON, np.float32)

    def update_vectors(self, batch: sparse.csr_matrix, output_gradients: np.ndarray) -> None:
        """Apply one step, given the gradients of the loss with respect to `batch @ vectors`."""
        is_used = np.zeros(len(self.vectors), bool)
        is_used[batch.indices] = True
        used_rows = np.flatnonzero(is_used)
        compact_indices = np.cumsum(is_used, dtype=np.int32) - 1
        compact_batch = sparse.csr_matrix(
            (batch.data, compact_indices[batch.indices], batch.indptr),
            shape=(batch.shape[0], len(used_rows)),
        )
        gradients = compact_batch.T @ output_gradients.astype(np.float32)
        mean_squares = np.einsum("ij,ij->i", gradients, gradients) / gradients.shape[1]
        self._squared_gradient_sums[used_rows] += mean_squares
        step_sizes = self._learning_rate / np.sqrt(self._squared_gradient_sums[used_rows])
        gradients *= step_sizes[:, None]
        self.vectors[used_rows] -= gradients


def iter_shuffled_batches(
    row_count: int, batch_size: int, epochs: int, seed: int
) -> Iterator[np.ndarray]:
    """Yield arrays of at most `batch_size` row indices, which cover every row once per epoch."""
    rng = np.random.default_rng(seed)
    for _ in range(epochs):
        yield from np.array_split(rng.permutation(row_count), math.ceil(row_count / batch_size))


def split_into_chunks(indices: np.ndarray, max_size: int) -> list[np.ndarray]:
    """Return one or more consecutive chunks of similar size, each of at most `max_size`."""
    return np.array_split(indices, len(indices) // max_size + 1)
