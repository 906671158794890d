"""The first stage of a head: linear support vector machines on n-grams, one for each fold."""

import dataclasses
import functools
import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Self

import numpy as np
lazy from scipy import sparse
lazy from sklearn.svm import LinearSVC

from ..features.batch import PairBatch
from ..features.ngrams import NgramBlock, NgramSpec, build_ngram_matrix, iter_ngram_blocks
from ..features.packed_sequences import HASH_BITS, HashVocabulary

#: The most rows that one SVM is fitted on, which bounds the memory use.
SHARD_ROWS = 60_000
#: The vocabulary has the n-grams that occur in at least this many rows.
MIN_NGRAM_ROW_COUNT = 2
SVM_TOLERANCE = 0.1
#: The largest magnitude of a weight after quantization to int8.
MAX_QUANTIZED_WEIGHT = 127


@dataclasses.dataclass
class NgramModel:
    """Quantized weights of hashed n-grams, with one set of weights for each held-out fold."""

    specs: Sequence[NgramSpec]
    #: As in `HeadConfig.parity`.
    parity: int
    vocabulary: HashVocabulary
    #: Of shape (n_ngrams + 1, n_folds + 1), in units of `weight_scale`. Row 0 is for n-grams
    #: outside the vocabulary, and the last column is the mean of the others.
    weights: np.ndarray
    weight_scale: float

    @classmethod
    def fit(
        cls,
        specs: Sequence[NgramSpec],
        parity: int,
        iter_row_batches: Callable[[np.ndarray], Iterable[PairBatch]],
        *,
        labels: np.ndarray,
        folds: np.ndarray,
        svm_cost: float,
    ) -> Self:
        """Return the model for `labels` (0 or 1) and `folds`, each of shape (n_pairs,).

        `iter_row_batches` yields the pairs at an array of row indices. More than `SHARD_ROWS` rows
        are divided into shards, whose weights are averaged.
        """
        shard_count = math.ceil(len(labels) / SHARD_ROWS)
        shards = [np.arange(offset, len(labels), shard_count) for offset in range(shard_count)]

        @functools.lru_cache(maxsize=1)
        def build_shard_matrices(shard_index: int) -> list[sparse.csr_matrix]:
            batches = iter_row_batches(shards[shard_index])
            return [build_ngram_matrix(batch, specs, parity) for batch in batches]

        # In reverse order, so that the first shard is still cached when the fitting begins.
        buckets = _select_frequent_buckets(map(build_shard_matrices, reversed(range(shard_count))))
        fold_count = folds.max() + 1
        weights = np.zeros((len(buckets) + 1, fold_count + 1))
        for shard_index, rows in enumerate(shards if len(buckets) else ()):
            ngram_matrix = sparse.vstack(
                [matrix[:, buckets] for matrix in build_shard_matrices(shard_index)], format="csr"
            )
            build_shard_matrices.cache_clear()
            for fold in range(fold_count):
                is_training = folds[rows] != fold
                coefficients = _fit_svm(
                    ngram_matrix[is_training], labels[rows][is_training], svm_cost
                )
                weights[1:, fold] += coefficients / shard_count
        weights[:, -1] = weights[:, :-1].mean(axis=1)
        weight_scale = float(np.abs(weights).max() / MAX_QUANTIZED_WEIGHT) or 1.0
        quantized_weights = (weights / weight_scale).round().astype(np.int8)
        vocabulary = HashVocabulary.from_buckets(buckets)
        return cls(specs, parity, vocabulary, quantized_weights, weight_scale)

    def merge_folds(self) -> Self:
        """Return a model with a single fold: the mean of the folds of this one."""
        return dataclasses.replace(self, weights=self.weights[:, -1:].copy())

    def iter_weighted_ngrams(
        self, batch: PairBatch, folds: np.ndarray
    ) -> Iterator[tuple[NgramBlock, np.ndarray]]:
        """Yield each block of n-grams with its signed weights, in units of `weight_scale`."""
        flat_weights = self.weights.ravel()
        column_count = self.weights.shape[1]
        # A model file stores the specs as plain lists.
        specs = [NgramSpec(*spec) for spec in self.specs]
        for block in iter_ngram_blocks(batch, specs, self.parity):
            indices = self.vocabulary.get_indices(block.buckets) * column_count + folds[block.rows]
            yield block, flat_weights[indices] * block.sign

    def compute_scores(self, batch: PairBatch, folds: np.ndarray) -> np.ndarray:
        """Return SVM margins of shape (n_pairs,), each from the weights of the pair's fold."""
        weight_sums = np.zeros(batch.row_count)
        ngram_counts = np.zeros(batch.row_count)
        for block, weights in self.iter_weighted_ngrams(batch, folds):
            weight_sums += np.bincount(block.rows, weights=weights, minlength=batch.row_count)
            ngram_counts += np.bincount(block.rows, minlength=batch.row_count)
        scores: np.ndarray = weight_sums * self.weight_scale / np.sqrt(ngram_counts)
        return scores


def _select_frequent_buckets(matrices_by_shard: Iterable[list[sparse.csr_matrix]]) -> np.ndarray:
    """Return the sorted hash buckets that occur in at least `MIN_NGRAM_ROW_COUNT` rows."""
    row_counts = np.zeros(1 << HASH_BITS, np.int32)
    for matrix in itertools.chain.from_iterable(matrices_by_shard):
        np.add.at(row_counts, matrix.indices, np.int32(1))
    return np.flatnonzero(row_counts >= MIN_NGRAM_ROW_COUNT)


def _fit_svm(ngram_matrix: sparse.csr_matrix, labels: np.ndarray, svm_cost: float) -> np.ndarray:
    """Return coefficients of shape (n_ngrams,), which are 0 if `labels` lacks a class."""
    if len(set(labels)) < 2:
        return np.zeros(ngram_matrix.shape[1])
    svm = LinearSVC(C=svm_cost, tol=SVM_TOLERANCE, dual=True, fit_intercept=False, random_state=0)
    coefficients: np.ndarray = svm.fit(ngram_matrix, labels).coef_[0]
    return coefficients
