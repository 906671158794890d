"""Smoothed Markov chains over letters and over alignment columns."""

import dataclasses
import functools
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from .batch import SequenceName
from .packed_sequences import HashVocabulary, PackedSequences, hash_tokens, to_buckets

#: The weight, in observations, of the estimate from the next shorter context.
SMOOTHING = 8.0
#: The assumed number of distinct symbols. Smoothing starts from a uniform distribution over them.
ALPHABET_SIZE = 50
CLASS_COUNT = 2

#: Takes the buckets and rows of n-grams, and returns their counts of shape (n_ngrams, n_chains).
type NgramCounter = Callable[[np.ndarray, np.ndarray], np.ndarray]


def iter_ngram_buckets(
    sequences: PackedSequences, order: int, salts: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield the buckets and start indices of the n-grams of each length from 0 to `order`.

    `salts` has shape (n_sequences,). There is one n-gram of length 0 for each symbol.
    """
    yield to_buckets(salts[sequences.rows]), np.arange(len(sequences.rows))
    for _, hashes, start_indices in sequences.iter_ngram_hashes(order):
        yield to_buckets(hashes ^ salts[sequences.rows[start_indices]]), start_indices


def collect_ngram_buckets(sequences: PackedSequences, order: int, salts: np.ndarray) -> np.ndarray:
    """Return all buckets of `iter_ngram_buckets` in one array."""
    return np.concatenate([buckets for buckets, _ in iter_ngram_buckets(sequences, order, salts)])


def estimate_log_probabilities(
    sequences: PackedSequences, order: int, salts: np.ndarray, get_counts: NgramCounter
) -> np.ndarray:
    """Return each symbol's log probability given its predecessors, of shape (n_symbols, n_chains).

    `get_counts` defines the chains. The value for a start boundary is 0.
    """
    ngrams = iter_ngram_buckets(sequences, order, salts)
    empty_ngram_buckets, _ = next(ngrams)
    # By start index, the count of the n-gram that is one symbol shorter than the current one.
    prefix_counts = get_counts(empty_ngram_buckets, sequences.rows).astype(np.float32)
    probabilities = np.full(prefix_counts.shape, 1 / ALPHABET_SIZE, np.float32)
    for context_length, (buckets, start_indices) in enumerate(ngrams):
        ngram_counts = get_counts(buckets, sequences.rows[start_indices])
        context_counts = prefix_counts[start_indices]
        if context_length == 1:
            # A boundary is counted at both ends of a word, but only the first is a context.
            context_counts[sequences.positions[start_indices] == 0] /= 2
        end_indices = start_indices + context_length
        smoothed_counts = ngram_counts + SMOOTHING * probabilities[end_indices]
        smoothed_totals = np.maximum(context_counts, ngram_counts) + SMOOTHING
        probabilities[end_indices] = smoothed_counts / smoothed_totals
        prefix_counts[start_indices] = ngram_counts
    log_probabilities: np.ndarray = np.log(probabilities) * (sequences.positions > 0)[:, None]
    return log_probabilities


@dataclasses.dataclass
class MarkovModel:
    """A Markov chain for each class and salt. A row is scored without the counts of its fold.

    In every method, `salts`, `classes` and `folds` have shape (n_sequences,). Sequences with
    different salts, which usually stand for languages, share no counts.
    """

    #: The SequenceName of the packed sequences that the model reads.
    track_name: str
    #: The length of the longest n-gram.
    order: int
    vocabulary: HashVocabulary
    #: Of shape (n_folds, n_classes, len(vocabulary)).
    counts: np.ndarray

    @classmethod
    def fit(
        cls,
        sequence_name: str,
        order: int,
        sequences: PackedSequences,
        salts: np.ndarray,
        classes: np.ndarray,
        folds: np.ndarray,
    ) -> MarkovModel:
        """Count the n-grams of `sequences` by fold and by class, which is 0 or 1."""
        vocabulary = HashVocabulary.from_buckets(collect_ngram_buckets(sequences, order, salts))
        vocabulary_size = len(vocabulary)
        counts = np.zeros((folds.max() + 1, CLASS_COUNT, vocabulary_size), np.int32)
        row_offsets = (folds * CLASS_COUNT + classes) * vocabulary_size
        for buckets, start_indices in iter_ngram_buckets(sequences, order, salts):
            offsets = row_offsets[sequences.rows[start_indices]]
            np.add.at(counts.ravel(), offsets + vocabulary.get_indices(buckets), np.int32(1))
        return cls(sequence_name, order, vocabulary, _to_smallest_dtype(counts))

    def merge_folds(self) -> MarkovModel:
        """Return a model with a single fold, whose counts score every row."""
        total_counts = self.counts.sum(axis=0, keepdims=True)
        return dataclasses.replace(self, counts=_to_smallest_dtype(total_counts))

    @functools.cached_property
    def _out_of_fold_counts(self) -> np.ndarray:
        """The counts outside each fold, of shape (len(vocabulary), n_folds + 1, n_classes).

        The extra fold is their mean, for rows of no fold. A single fold has only its own counts.
        """
        fold_count, _, vocabulary_size = self.counts.shape
        if fold_count == 1:
            return self.counts.astype(np.float32).transpose(2, 0, 1).copy()
        total_counts = self.counts.sum(axis=0, dtype=np.float32)
        table = np.empty((vocabulary_size, fold_count + 1, CLASS_COUNT), np.float32)
        for fold, fold_counts in enumerate(self.counts):
            table[:, fold] = (total_counts - fold_counts).T
        table[:, fold_count] = (total_counts * (fold_count - 1) / fold_count).T
        return table

    def compute_log_probabilities(
        self, sequences: PackedSequences, salts: np.ndarray, folds: np.ndarray
    ) -> np.ndarray:
        """Return each symbol's log probability in each class, of shape (n_symbols, n_classes)."""
        fold_count = self._out_of_fold_counts.shape[1]
        table = self._out_of_fold_counts.reshape(-1, CLASS_COUNT)

        def get_counts(buckets: np.ndarray, rows: np.ndarray) -> np.ndarray:
            indices: np.ndarray = self.vocabulary.get_indices(buckets) * fold_count + folds[rows]
            return table.take(indices, axis=0)

        return estimate_log_probabilities(sequences, self.order, salts, get_counts)

    def compute_log_ratios(
        self, sequences: PackedSequences, salts: np.ndarray, folds: np.ndarray
    ) -> np.ndarray:
        """Return the log likelihood ratio of class 1 to class 0, of shape (n_symbols,)."""
        log_probabilities = self.compute_log_probabilities(sequences, salts, folds)
        log_ratios: np.ndarray = log_probabilities[:, 1].astype(float) - log_probabilities[:, 0]
        return log_ratios


def _to_smallest_dtype(counts: np.ndarray) -> np.ndarray:
    return counts.astype(np.min_scalar_type(counts.max()))


def fit_loan_model(
    examples: Iterable[tuple[int, str, str, bool]], *, order: int, fold_count: int
) -> MarkovModel:
    """Return Markov chains over the letters of each language's loans (class 1) and other words.

    Each example is `(fold, language_id, word, is_loan)`. The salts are the language IDs' hashes.
    """
    # An empty word of no language in each fold ensures that every fold exists to be left out.
    placeholders = [(fold, "", "", False) for fold in range(fold_count)]
    folds, language_ids, words, loan_flags = zip(*placeholders, *examples, strict=True)
    return MarkovModel.fit(
        SequenceName.WORD,
        order,
        PackedSequences.from_words(words),
        salts=hash_tokens(language_ids),
        classes=np.array(loan_flags, int),
        folds=np.array(folds),
    )
