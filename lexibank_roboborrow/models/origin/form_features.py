"""Linear models of spelling: over a word's n-grams, and over the edits from a candidate to it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
lazy from scipy.special import expit, softmax

from ...features.packed_sequences import (
    PackedAlignments,
    PackedSequences,
    combine_hashes,
    hash_tokens,
)
from ...text.alignment import align_sequences
from ...text.normalization import detect_script, escape_for_alignment, romanize_text, strip_accents
from .candidates import Candidates, Query
from .embedding_bag import (
    Adagrad,
    EmbeddingBag,
    NgramBuckets,
    iter_bucket_columns,
    iter_shuffled_batches,
    split_into_chunks,
)

#: The number of rows whose n-grams are extracted at once in a sequential pass.
CHUNK_SIZE = 20_000
#: The batch size is the minimum plus the row count over `BATCH_SIZE_DIVISOR`, up to the maximum.
MIN_BATCH_SIZE = 8
MAX_BATCH_SIZE = 4000
BATCH_SIZE_DIVISOR = 100


def extract_word_ngrams(queries: Sequence[Query]) -> NgramBuckets:
    """Return the letter n-grams of the query words, with and without a language tag."""
    sequences = PackedSequences.from_words([query.word for query in queries])
    language_hashes = hash_tokens(query.language for query in queries)
    columns = [
        *iter_bucket_columns(sequences, max_length=5, salt=0),
        *iter_bucket_columns(sequences, max_length=4, salt=language_hashes),
    ]
    return NgramBuckets.from_columns(sequences, columns)


class CandidateAlignments(NamedTuple):
    """The alignment of each candidate with its query word, in row-major order."""

    #: The two rows of each alignment, with one character per column.
    aligned_words: list[str]
    aligned_candidates: list[str]
    #: The hash of the query's language ID.
    language_hashes: np.ndarray
    #: The hash of the candidate's language tag; 0 for a base.
    tag_hashes: np.ndarray

    @classmethod
    def from_candidates(
        cls, candidates: Candidates, language_tags: Sequence[str], base_mask: np.ndarray
    ) -> CandidateAlignments:
        """Align each candidate's search key with its query word, in Latin script.

        `language_tags` has a tag for each lexicon language. `base_mask` flags the candidates in
        the query's own language, for which the word's accents are ignored.
        """
        words = [
            query.word if detect_script(query.word) == "LATIN" else romanize_text(query.word)
            for query in candidates.queries
        ]
        aligned_words = []
        aligned_candidates = []
        for query_index, search_key, is_base in zip(
            candidates.query_indices.tolist(),
            candidates.search_keys,
            base_mask[candidates.mask].tolist(),
            strict=True,
        ):
            word = strip_accents(words[query_index]) if is_base else words[query_index]
            word_row, candidate_row = align_sequences(
                escape_for_alignment(word), escape_for_alignment(search_key)
            )
            aligned_words.append("".join(word_row))
            aligned_candidates.append("".join(candidate_row))
        language_hashes = hash_tokens(query.language for query in candidates.queries)
        tag_hashes = np.where(base_mask, 0, hash_tokens(language_tags)[candidates.language_indices])
        return cls(
            aligned_words,
            aligned_candidates,
            language_hashes[candidates.query_indices],
            tag_hashes[candidates.mask].astype(np.uint64),
        )

    @classmethod
    def from_batches(cls, batches: Sequence[CandidateAlignments]) -> CandidateAlignments:
        """Return the concatenation of `batches`."""
        return cls(
            [row for batch in batches for row in batch.aligned_words],
            [row for batch in batches for row in batch.aligned_candidates],
            np.concatenate([batch.language_hashes for batch in batches]),
            np.concatenate([batch.tag_hashes for batch in batches]),
        )

    def extract_ngrams(self, indices: np.ndarray) -> NgramBuckets:
        """Return the n-grams of columns and of edits for the alignments at `indices`."""
        index_list = indices.tolist()
        words = PackedSequences.from_words([self.aligned_words[i] for i in index_list])
        candidates = PackedSequences.from_words([self.aligned_candidates[i] for i in index_list])
        letter_pairs = PackedAlignments(words, candidates).merge_rows()
        # Among the edits, every matching column is 1, except for the initial boundary, which is 0.
        edit_symbols = np.where(
            words.symbols == candidates.symbols, letter_pairs.positions > 0, letter_pairs.symbols
        )
        edits = PackedSequences(edit_symbols, letter_pairs.rows, letter_pairs.positions)
        tag_hashes = self.tag_hashes[indices]
        language_pair_hashes = combine_hashes(self.language_hashes[indices], tag_hashes)
        columns = [
            *iter_bucket_columns(letter_pairs, max_length=2, salt=tag_hashes),
            *iter_bucket_columns(letter_pairs, max_length=3, salt=language_pair_hashes),
            *iter_bucket_columns(edits, max_length=4, salt=language_pair_hashes + np.uint64(1)),
        ]
        return NgramBuckets.from_columns(letter_pairs, columns)

    def compute_scores(self, ngram_weights: EmbeddingBag) -> np.ndarray:
        """Return the log odds that each candidate is the source, of shape (n_candidates,)."""
        if not self.aligned_words:
            return np.zeros(0)
        chunks = split_into_chunks(np.arange(len(self.aligned_words)), CHUNK_SIZE)
        return np.concatenate(
            [ngram_weights.embed_ngrams(self.extract_ngrams(chunk))[:, 0] for chunk in chunks]
        )


def fit_cross_validated(
    extract_ngrams: Callable[[np.ndarray], NgramBuckets],
    targets: np.ndarray,
    sample_weight: np.ndarray,
    folds: np.ndarray,
    max_ngram_count: int,
    epochs: int,
    learning_rate: float,
    seed: int,
) -> tuple[EmbeddingBag, np.ndarray]:
    """Fit one logistic regression per fold, each on the rows of the other folds.

    `extract_ngrams` returns the n-grams for an array of row indices. `targets` is one-hot of shape
    (n_rows, n_classes), or binary of shape (n_rows, 1). `folds` has each row's fold index.
    Return the regressions' mean weights, and out-of-fold logits with the shape of `targets`.
    """
    row_count, output_count = targets.shape
    fold_count = folds.max() + 1
    chunks = split_into_chunks(np.arange(row_count), CHUNK_SIZE)
    embedding_bag = EmbeddingBag.from_samples(map(extract_ngrams, chunks), max_ngram_count)
    # The regressions are stacked in the columns of one matrix, and so are fitted in one pass.
    weight_shape = (len(embedding_bag.vocabulary), fold_count * output_count)
    optimizer = Adagrad(np.zeros(weight_shape), learning_rate)

    batch_size = min(MIN_BATCH_SIZE + row_count // BATCH_SIZE_DIVISOR, MAX_BATCH_SIZE)
    for rows in iter_shuffled_batches(row_count, batch_size, epochs, seed):
        batch = embedding_bag.build_matrix(extract_ngrams(rows))
        logits = (batch @ optimizer.vectors).reshape(len(rows), fold_count, output_count)
        probabilities = softmax(logits, axis=2) if output_count > 1 else expit(logits)
        residuals = probabilities - targets[rows, None]
        is_training_row = folds[rows, None] != np.arange(fold_count)
        residuals *= (sample_weight[rows, None] * is_training_row)[:, :, None]
        optimizer.update_vectors(batch, residuals.reshape(len(rows), -1))

    out_of_fold_logits = []
    for rows in chunks:
        batch = embedding_bag.build_matrix(extract_ngrams(rows))
        logits = (batch @ optimizer.vectors).reshape(len(rows), fold_count, output_count)
        out_of_fold_logits.append(logits[np.arange(len(rows)), folds[rows]])
    mean_weights = optimizer.vectors.reshape(-1, fold_count, output_count).mean(axis=1)
    return embedding_bag.replace_vectors(mean_weights), np.vstack(out_of_fold_logits)
