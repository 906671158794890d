"""Groups of related words, which must never be split between training and test folds."""

import dataclasses
from collections.abc import Sequence
from typing import Self

import numpy as np
lazy from scipy import sparse
lazy from scipy.sparse.csgraph import connected_components

from ..features.batch import PairBatch
from ..features.packed_sequences import hash_words, search_sorted
from ..text.alignment import Pair
from ..text.normalization import strip_accents

#: Second words with a common prefix of this length count as related.
GROUP_PREFIX_LENGTH = 5
#: The weight of a fold's total size, which only breaks ties between folds.
FOLD_SIZE_WEIGHT = 1e-9


def _list_word_keys(pair: Pair) -> list[str]:
    """Return `language:word` for each word of `pair` that is not empty."""
    words = ((pair.language1, pair.word1), (pair.language2, pair.word2))
    return [f"{language}:{word}" for language, word in words if word]


def find_connected_groups(keys_by_row: Sequence[Sequence[str]]) -> np.ndarray:
    """Return group IDs of shape (n_rows,). Rows linked by a path of shared keys have one ID."""
    distinct_keys = sorted({key for keys in keys_by_row for key in keys})
    node_by_key = {key: node for node, key in enumerate(distinct_keys)}
    edges = [(node_by_key[keys[0]], node_by_key[key]) for keys in keys_by_row for key in keys]
    source_nodes, target_nodes = np.array(edges).T
    graph = sparse.coo_matrix(
        (np.ones(len(edges)), (source_nodes, target_nodes)),
        shape=(len(distinct_keys), len(distinct_keys)),
    )
    group_by_node: np.ndarray = connected_components(graph, directed=False)[1]
    return group_by_node[[node_by_key[keys[0]] for keys in keys_by_row]]


def group_related_pairs(pairs: Sequence[Pair]) -> np.ndarray:
    """Return group IDs of shape (n_pairs,).

    Pairs are related if they share a word, or the prefix of the etymon or second word. A pair
    without a second word uses the prefix of its first.
    """
    keys_by_row = []
    for pair in pairs:
        prefix = strip_accents(pair.word2 or pair.word1)[:GROUP_PREFIX_LENGTH]
        keys_by_row.append([*_list_word_keys(pair), prefix])
    return find_connected_groups(keys_by_row)


def assign_folds(groups: np.ndarray, labels: np.ndarray, fold_count: int, seed: int) -> np.ndarray:
    """Return fold indices of shape (n_rows,), stratified by `labels`, that keep `groups` whole.

    Each group, the largest first, goes to the fold with the smallest share of its labels so far.
    """
    _, group_indices = np.unique(groups, return_inverse=True)
    _, label_indices = np.unique(labels, return_inverse=True)
    # Of shape (n_groups, n_labels).
    label_counts = sparse.coo_matrix(
        (np.ones(len(group_indices)), (group_indices, label_indices))
    ).toarray()
    group_count, label_count = label_counts.shape
    group_sizes = label_counts.sum(axis=1)
    group_shares = label_counts / label_counts.sum(axis=0)
    shuffled_groups = np.random.default_rng(seed).permutation(group_count)
    fold_shares = np.zeros((fold_count, label_count))
    fold_by_group = np.zeros(group_count, int)
    for group in shuffled_groups[np.argsort(-group_sizes[shuffled_groups], kind="stable")]:
        costs = fold_shares @ group_shares[group] + FOLD_SIZE_WEIGHT * fold_shares.sum(axis=1)
        fold = np.argmin(costs)
        fold_by_group[group] = fold
        fold_shares[fold] += group_shares[group]
    folds: np.ndarray = fold_by_group[group_indices]
    return folds


@dataclasses.dataclass
class FoldIndex:
    """The fold of each training word, so that it is scored by weights fitted without it."""

    #: The sorted hashes of the words, of shape (n_words,).
    hashes: np.ndarray
    #: Of shape (n_words,).
    folds: np.ndarray

    @classmethod
    def from_pairs(cls, pairs: Sequence[Pair], folds: np.ndarray) -> Self:
        """Return the index for `folds` of shape (n_pairs,). A word's first pair sets its fold."""
        keys_by_row = [_list_word_keys(pair) for pair in pairs]
        word_hashes = hash_words([key for keys in keys_by_row for key in keys])
        word_folds = np.repeat(folds, [len(keys) for keys in keys_by_row])
        unique_hashes, first_indices = np.unique(word_hashes, return_index=True)
        return cls(unique_hashes, word_folds[first_indices].astype(np.uint8))

    def find_folds(self, batch: PairBatch) -> np.ndarray:
        """Return fold indices of shape (n_pairs,).

        A pair gets the fold of its first word, else that of its second, else the index after the
        last fold. An empty index gives 0 for every pair.
        """
        if not len(self.folds):
            return np.zeros(batch.row_count, int)
        folds = np.full(batch.row_count, int(self.folds.max()) + 1)
        first_hashes, second_hashes = batch.get_cached(
            "fold index hashes", lambda: _hash_pair_words(batch.pairs)
        )
        for word_hashes in (second_hashes, first_hashes):
            indices, is_indexed = search_sorted(self.hashes, word_hashes)
            folds = np.where(is_indexed, self.folds[indices], folds)
        return folds


EMPTY_FOLD_INDEX = FoldIndex(np.zeros(0, np.uint32), np.zeros(0, np.uint8))


def _hash_pair_words(pairs: Sequence[Pair]) -> tuple[np.ndarray, np.ndarray]:
    """Return the hashes of the first and of the second words. A single word counts as both."""
    keys_by_row = [_list_word_keys(pair) for pair in pairs]
    first_hashes = hash_words(keys[0] for keys in keys_by_row)
    second_hashes = hash_words(keys[-1] for keys in keys_by_row)
    return first_hashes, second_hashes
