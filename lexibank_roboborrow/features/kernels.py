"""Kernel ridge regression from the words of one wordlist to whether they are loans."""

import dataclasses
import functools
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
lazy from scipy import linalg, sparse

from ..lexicon.contacts import ContactLanguages
from ..lexicon.phonetic_keys import to_loan_key
from .spelling_traits import (
    KernelWeights,
    compute_rarity_statistics,
    list_distinct_ngrams,
    vectorize_traits,
)

RIDGE_PENALTY = 2
#: A constant term of the kernel, which lets the regression fit the wordlist's share of loans.
KERNEL_OFFSET = 10
RARITY_WEIGHTS = KernelWeights(base=0.08, same_length=0.02)
SOUND_WEIGHTS = KernelWeights(base=0.06, same_length=0.06)
SPELLING_WEIGHTS = KernelWeights(base=0.22, same_length=0.0)
#: The gamma of the RBF kernel on log lengths, which defines "about the same length".
LENGTH_GAMMA = 6
#: A column that is non-zero for more than this share of the words is faster to multiply densely.
DENSE_COLUMN_SHARE = 0.025
#: A foreign word is reported if its matching letters beyond chance, times their correlation with
#: the wordlist's loans, reach this value. Below it, most similarities are coincidences.
MIN_SOURCE_SUPPORT = 1.3
#: A word counts as a loan if more than this share of its rows are loans.
LOAN_SHARE_THRESHOLD = 0.5
#: A word is reported as similar only if it shares an n-gram of this length.
SHARED_NGRAM_LENGTH = 3
#: Lower bounds that keep divisors away from zero.
_MIN_LABEL_VARIANCE = 0.01
_MIN_TOTAL_VARIANCE = 0.1
_MIN_STD_PRODUCT = 1e-6


class _WordMeasurements(NamedTuple):
    """The dense inputs of the kernel. Each is a float32 array with a row for each word."""

    rarity: np.ndarray
    sound_similarity: np.ndarray
    spelling_typicality: np.ndarray


@dataclasses.dataclass
class KernelRegression:
    """A regression on the words that `contacts` has for `language`.

    Its score is the sum of a form part, from the word's spelling, and a contact part, from the
    word's similarity to other languages.
    """

    language: str
    contacts: ContactLanguages
    #: The share of each training word's rows that are loans, of shape (n_training_words,).
    loan_shares: np.ndarray
    #: The dual coefficients, of shape (n_training_words,).
    weights: np.ndarray = dataclasses.field(default_factory=lambda: np.zeros(0))
    #: Both parts of each training word's leave-one-out score, of shape (n_training_words, 2).
    held_out_scores: np.ndarray = dataclasses.field(default_factory=lambda: np.zeros(0))

    def fit(self) -> Self:
        """Set `weights` and `held_out_scores`, and return the regression."""
        word_count = len(self.loan_shares)
        form_kernel, contact_kernel = self._compute_kernels(self.training_words)
        kernel = form_kernel + contact_kernel
        kernel[np.diag_indices(word_count)] += RIDGE_PENALTY
        inverse_factor, _ = linalg.lapack.strtri(linalg.cholesky(kernel, lower=True), lower=True)
        inverse = inverse_factor.T @ inverse_factor

        # The labels are standardised, for each word by the share of loans among the other words.
        # The solution is linear in them, so one for the labels and one for a constant suffice.
        targets = np.array([self.loan_shares, np.ones(word_count)], np.float32)
        weights = targets @ inverse
        residuals = weights / inverse.diagonal()
        # Leaving a word out subtracts its residual times its row of `inverse` from the weights.
        contact_scores = weights @ contact_kernel - residuals * (contact_kernel * inverse).sum(1)
        form_scores = targets - residuals - contact_scores

        held_out_means = (self.loan_shares.sum() - self.loan_shares) / max(word_count - 1, 1)
        self.held_out_scores = np.column_stack(
            [
                _standardize_solutions(form_scores, held_out_means),
                _standardize_solutions(contact_scores, held_out_means),
            ]
        )
        self.weights = _standardize_solutions(weights, self.loan_shares.mean())
        return self

    @property
    def training_words(self) -> list[str]:
        """The words that the regression is fitted on."""
        return self.contacts.words[self.language]

    def compute_scores(self, words: Sequence[str]) -> np.ndarray:
        """Return the form part and the contact part of each score, of shape (n_words, 2).

        A training word gets its leave-one-out score.
        """
        index_by_word = {word: index for index, word in enumerate(self.training_words)}
        indices = np.array([index_by_word.get(word, -1) for word in words])
        scores = self.held_out_scores[indices]
        if new_rows := np.flatnonzero(indices < 0).tolist():
            kernels = self._compute_kernels([words[row] for row in new_rows])
            for column, kernel in enumerate(kernels):
                scores[new_rows, column] = kernel @ self.weights
        return scores

    def find_similar_words(self, word: str, *, among_loans: bool) -> list[str]:
        """Return the training words that share an n-gram with `word`, the most similar first.

        These are the loans if `among_loans` is true, and the other words if it is false.
        """
        traits = vectorize_traits([word], self.training_words)
        (similarities,) = _compute_dot_products(
            traits.query_vectors, traits.training_vectors, traits.weights.sum(axis=1)
        )
        candidates = (
            self.training_words[index]
            for index in np.argsort(-similarities, kind="stable")
            if (self.loan_shares[index] > LOAN_SHARE_THRESHOLD) == among_loans
        )
        ngrams = set(list_distinct_ngrams(word, SHARED_NGRAM_LENGTH))
        return [
            candidate
            for candidate in candidates
            if candidate != word
            and not ngrams.isdisjoint(list_distinct_ngrams(candidate, SHARED_NGRAM_LENGTH))
        ]

    def find_foreign_source(self, word: str) -> tuple[str, str] | None:
        """Return the language and the foreign word whose similarity best supports a loan.

        Return None if that support is below MIN_SOURCE_SUPPORT.
        """
        similarities = self._training_measurements.sound_similarity
        centered_labels = self.loan_shares - self.loan_shares.mean()
        covariances = centered_labels @ similarities / len(similarities)
        std_products = similarities.std(axis=0) * self.loan_shares.std()
        correlations = covariances / np.maximum(std_products, _MIN_STD_PRODUCT)
        (support,) = self.contacts.compute_sound_similarity(self.language, [word]) * correlations
        if support.max() < MIN_SOURCE_SUPPORT:
            return None
        vocabulary = self.contacts.vocabularies[support.argmax()]
        return vocabulary.language, vocabulary.find_most_similar(to_loan_key(word))

    @functools.cached_property
    def _training_measurements(self) -> _WordMeasurements:
        return self._measure_words(self.training_words)

    def _measure_words(self, words: Sequence[str]) -> _WordMeasurements:
        rarity = compute_rarity_statistics(words, self.training_words)
        sound_similarity = self.contacts.compute_sound_similarity(self.language, words)
        spelling_typicality = self.contacts.compute_spelling_typicality(self.language, words)
        return _WordMeasurements(
            rarity=rarity.astype(np.float32),
            sound_similarity=sound_similarity.astype(np.float32),
            spelling_typicality=spelling_typicality.astype(np.float32),
        )

    def _compute_kernels(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Return the form and the contact kernel, each of shape (n_words, n_training_words)."""
        length_kernel = _compute_length_kernel(words, self.training_words)
        is_training_set = words == self.training_words
        query = self._training_measurements if is_training_set else self._measure_words(words)
        training = self._training_measurements

        def compute_term(
            weights: KernelWeights, query_values: np.ndarray, training_values: np.ndarray
        ) -> np.ndarray:
            term: np.ndarray = weights.base + length_kernel * weights.same_length
            term *= _compute_linear_kernel(query_values, training_values)
            return term

        rarity_term = compute_term(RARITY_WEIGHTS, query.rarity, training.rarity)
        sound_term = compute_term(SOUND_WEIGHTS, query.sound_similarity, training.sound_similarity)
        spelling_term = compute_term(
            SPELLING_WEIGHTS, query.spelling_typicality, training.spelling_typicality
        )
        traits = vectorize_traits(words, self.training_words)
        base_term, same_length_term = (
            _compute_dot_products(traits.query_vectors, traits.training_vectors, column_weights)
            for column_weights in traits.weights.T
        )
        form_kernel = KERNEL_OFFSET + base_term + length_kernel * same_length_term + rarity_term
        return form_kernel, sound_term + spelling_term


def _standardize_solutions(solutions: np.ndarray, label_means: np.ndarray | float) -> np.ndarray:
    """Return the solution for labels standardised by `label_means`, of shape (n_training_words,).

    The two rows of `solutions` are those for the raw labels and for labels that are all 1.
    """
    label_solution, constant_solution = solutions
    label_stds = np.sqrt(np.maximum(label_means * (1 - label_means), _MIN_LABEL_VARIANCE))
    standardized: np.ndarray = (label_solution - label_means * constant_solution) / label_stds
    return standardized


def _compute_length_kernel(words: Sequence[str], training_words: Sequence[str]) -> np.ndarray:
    """Return the RBF kernel on log lengths, of shape (n_words, n_training_words)."""
    log_lengths = np.log1p(list(map(len, words)), dtype=np.float32)
    training_log_lengths = np.log1p(list(map(len, training_words)), dtype=np.float32)
    squared_differences = np.subtract.outer(log_lengths, training_log_lengths) ** 2
    kernel: np.ndarray = np.exp(-LENGTH_GAMMA * squared_differences)
    return kernel


def _compute_linear_kernel(query_values: np.ndarray, training_values: np.ndarray) -> np.ndarray:
    """Return the dot products of the centred rows, divided by the total training variance."""
    means = training_values.mean(axis=0)
    total_variance = max(float(training_values.var(axis=0).sum()), _MIN_TOTAL_VARIANCE)
    kernel: np.ndarray = (query_values - means) @ (training_values - means).T / total_variance
    return kernel


def _compute_dot_products(
    query_vectors: sparse.csr_matrix, training_vectors: sparse.csr_matrix, weights: np.ndarray
) -> np.ndarray:
    """Return the dot products of all pairs of rows, with one of `weights` for each column."""
    min_dense_count = DENSE_COLUMN_SHARE * training_vectors.shape[0]
    is_dense = training_vectors.count_nonzero(axis=0) > min_dense_count
    queries = query_vectors.multiply(weights).tocsc()
    training = training_vectors.tocsc()
    dense_products = queries[:, is_dense].toarray() @ training[:, is_dense].toarray().T
    sparse_products = queries[:, ~is_dense] @ training[:, ~is_dense].T
    products: np.ndarray = dense_products + sparse_products.toarray()
    return products
