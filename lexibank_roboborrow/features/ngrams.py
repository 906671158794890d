"""Hashed n-grams of words and of their alignments."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
lazy from scipy import sparse

from .batch import NgramScope, PairBatch
from .packed_sequences import HASH_BITS, PackedSequences, combine_hashes, hash_token, to_buckets


class NgramSpec(NamedTuple):
    """The n-grams to extract from one kind of packed sequences. Model files store it as a list."""

    #: A SequenceName or its value.
    sequence_name: str
    max_length: int
    #: NgramScopes or their values. An n-gram counts once in each.
    scopes: Sequence[str] = (NgramScope.ALL, NgramScope.OWN)


class NgramBlock(NamedTuple):
    """All n-grams of one length and scope in `sequences`. The arrays have shape (n_ngrams,)."""

    sequence_name: str
    sequences: PackedSequences
    length: int
    #: The index in `sequences` of each n-gram's first symbol.
    start_indices: np.ndarray
    #: The row of the batch that each n-gram belongs to.
    rows: np.ndarray
    buckets: np.ndarray
    #: 1, or the parity if the n-grams are those of the swapped pairs.
    sign: int


def iter_ngram_blocks(
    batch: PairBatch, specs: Sequence[NgramSpec], parity: int
) -> Iterator[NgramBlock]:
    """Yield a block for each spec, n-gram length and scope.

    Unless `parity` is 0, the blocks of the swapped pairs follow, with `parity` (1 or -1) as sign.
    """
    yield from _iter_signed_blocks(batch, specs, sign=1)
    if parity:
        yield from _iter_signed_blocks(batch.swap_words(), specs, sign=parity)


def _iter_signed_blocks(
    batch: PairBatch, specs: Sequence[NgramSpec], sign: int
) -> Iterator[NgramBlock]:
    scopes = {scope for spec in specs for scope in spec.scopes}
    salts_by_scope = {scope: batch.get_scope_salts(scope) for scope in scopes}
    for spec in specs:
        sequences = batch.get_sequences(spec.sequence_name)
        name_hash = hash_token(spec.sequence_name)
        spec_salts = [combine_hashes(salts_by_scope[scope], name_hash) for scope in spec.scopes]
        for length, hashes, start_indices in sequences.iter_ngram_hashes(spec.max_length):
            rows = sequences.rows[start_indices]
            for salts in spec_salts:
                yield NgramBlock(
                    sequence_name=spec.sequence_name,
                    sequences=sequences,
                    length=length,
                    start_indices=start_indices,
                    rows=rows,
                    buckets=to_buckets(hashes ^ salts[rows]),
                    sign=sign,
                )


def build_ngram_matrix(
    batch: PairBatch, specs: Sequence[NgramSpec], parity: int
) -> sparse.csr_matrix:
    """Return signed n-gram counts of shape (n_pairs, 2**HASH_BITS).

    Each row is divided by the square root of its number of n-grams.
    """
    blocks = list(iter_ngram_blocks(batch, specs, parity))
    rows = np.concatenate([block.rows for block in blocks])
    buckets = np.concatenate([block.buckets for block in blocks])
    signs = np.concatenate([np.full(len(block.rows), block.sign, np.int8) for block in blocks])
    row_scales = (np.bincount(rows) ** -0.5).astype(np.float32)
    return sparse.csr_matrix(
        (signs * row_scales[rows], (rows, buckets)), shape=(batch.row_count, 1 << HASH_BITS)
    )
