"""Many sequences packed into one integer array, so that NumPy can hash all n-grams at once.

Model files depend on `hash_token`, `hash_words`, `combine_hashes` and `to_buckets`. Their results
must never change.
"""

import dataclasses
import functools
import itertools
import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..text.alignment import GAP, Alignment

#: The token that marks the start and the end of each sequence.
BOUNDARY = "$"
#: The number of bits in a bucket index.
HASH_BITS = 22
_BOUNDARIES_PER_SEQUENCE = 2
_XOR_SHIFT = np.uint64(29)
_FNV_PRIME = np.uint64(0x100000001B3)
#: 2**64 divided by the golden ratio, the multiplier of Fibonacci hashing.
_FIBONACCI_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
#: A HashVocabulary reads its bitset in blocks of 2**5 = 32 buckets.
_BLOCK_SHIFT = 5
_BLOCK_MASK = (1 << _BLOCK_SHIFT) - 1


@functools.cache
def hash_token(token: str) -> int:
    """Return the CRC-32 of `token`."""
    return zlib.crc32(token.encode())


def hash_tokens(tokens: Iterable[str]) -> np.ndarray:
    """Return the hash of each token as uint64, of shape (n_tokens,)."""
    return np.fromiter(map(hash_token, tokens), np.uint64)


def hash_words(words: Iterable[str]) -> np.ndarray:
    """Return the same hashes as `hash_tokens` as uint32, for words, which are too many to cache."""
    return np.fromiter(map(zlib.crc32, map(str.encode, words)), np.uint32)


def search_sorted(sorted_values: np.ndarray, queries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each query's index in `sorted_values`, and a mask of the queries that occur there."""
    indices = sorted_values.searchsorted(queries) % len(sorted_values)
    return indices, sorted_values[indices] == queries


def combine_hashes(first: np.ndarray, second: np.ndarray | int) -> np.ndarray:
    """Return a uint64 hash of each ordered pair of values from `first` and `second`."""
    addend = np.asarray(second, np.uint64)
    hashes: np.ndarray = (first ^ (first >> _XOR_SHIFT)) * _FNV_PRIME + addend
    return hashes


def to_buckets(hashes: np.ndarray) -> np.ndarray:
    """Return the int32 bucket, below `2**HASH_BITS`, of each uint64 hash."""
    buckets: np.ndarray = (hashes * _FIBONACCI_MULTIPLIER) >> np.uint64(64 - HASH_BITS)
    return buckets.astype(np.int32)


@dataclasses.dataclass
class PackedSequences:
    """Concatenated sequences, each between two boundaries. All arrays have shape (n_symbols,)."""

    #: The hash of each token or boundary.
    symbols: np.ndarray
    #: The index of the sequence that each symbol belongs to.
    rows: np.ndarray
    #: Each symbol's position in its sequence or alignment. The start boundary has position 0.
    positions: np.ndarray

    @classmethod
    def from_sequences(cls, sequences: Sequence[Sequence[str]]) -> PackedSequences:
        """Pack sequences of arbitrary tokens."""
        token_hashes = hash_tokens(itertools.chain.from_iterable(sequences))
        return cls._from_token_hashes(sequences, token_hashes)

    @classmethod
    def from_words(cls, words: Sequence[str]) -> PackedSequences:
        """Pack the characters of `words`, like `from_sequences` but several times faster."""
        code_points = np.frombuffer("".join(words).encode("utf-32-le", "replace"), np.uint32)
        distinct_code_points = np.flatnonzero(np.bincount(code_points))
        hash_table = np.zeros(code_points.max(initial=0) + 1, np.uint64)
        hash_table[distinct_code_points] = hash_tokens(map(chr, distinct_code_points.tolist()))
        return cls._from_token_hashes(words, hash_table[code_points])

    @classmethod
    def _from_token_hashes(
        cls, sequences: Sequence[Sequence[str]], token_hashes: np.ndarray
    ) -> PackedSequences:
        lengths = np.fromiter(map(len, sequences), np.int64) + _BOUNDARIES_PER_SEQUENCE
        start_indices = np.cumsum(lengths) - lengths
        rows = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
        positions = np.arange(len(rows)) - start_indices[rows]
        symbols = np.full(len(rows), hash_token(BOUNDARY), np.uint64)
        is_token = (positions > 0) & (positions < lengths[rows] - 1)
        symbols[is_token] = token_hashes
        return cls(symbols, rows, positions)

    def remove_gaps(self) -> PackedSequences:
        """Return a copy without gaps, in which each symbol keeps its position in the alignment."""
        is_not_gap = self.symbols != hash_token(GAP)
        return PackedSequences(
            self.symbols[is_not_gap], self.rows[is_not_gap], self.positions[is_not_gap]
        )

    def sum_by_row(self, values: np.ndarray | None = None) -> np.ndarray:
        """Return each sequence's sum of `values`, of shape (n_sequences,).

        `values` has shape (n_symbols,), and defaults to 1 for every symbol.
        """
        return np.bincount(self.rows, values)

    def count_tokens(self) -> np.ndarray:
        """Return the length of each sequence without its boundaries, of shape (n_sequences,)."""
        return np.bincount(self.rows) - _BOUNDARIES_PER_SEQUENCE

    def iter_ngram_hashes(self, max_length: int) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """Yield `(length, hashes, start_indices)` for each length from 1 to `max_length`.

        Both arrays have shape (n_ngrams,). `hashes` has each n-gram's hash with `length` mixed in,
        and `start_indices` the index of its first symbol. No n-gram spans two sequences.
        """
        hashes = self.symbols
        start_indices = np.arange(len(self.symbols))
        continues_sequence = np.append(self.positions, 0) > 0
        for length in range(1, max_length + 1):
            yield length, combine_hashes(hashes, length), start_indices
            is_extendable = continues_sequence[start_indices + length]
            start_indices = start_indices[is_extendable]
            hashes = combine_hashes(hashes[is_extendable], self.symbols[start_indices + length])


class PackedAlignments(NamedTuple):
    """Many pairwise alignments, as the packed sequences of their upper and their lower rows."""

    upper: PackedSequences
    lower: PackedSequences

    @classmethod
    def from_alignments(cls, alignments: Sequence[Alignment]) -> PackedAlignments:
        """Pack both rows of each alignment, with their gaps."""
        return cls(
            upper=PackedSequences.from_sequences([alignment[0] for alignment in alignments]),
            lower=PackedSequences.from_sequences([alignment[1] for alignment in alignments]),
        )

    def swap_rows(self) -> PackedAlignments:
        """Return the alignments with their upper and lower rows exchanged."""
        return PackedAlignments(upper=self.lower, lower=self.upper)

    def merge_rows(self) -> PackedSequences:
        """Return packed sequences with one symbol for each alignment column."""
        column_hashes = combine_hashes(self.upper.symbols, self.lower.symbols)
        return dataclasses.replace(self.upper, symbols=column_hashes)


@dataclasses.dataclass
class HashVocabulary:
    """Maps the buckets seen in training to consecutive indices from 1, and all others to 0."""

    #: One bit for each bucket, packed into uint8.
    bitset: np.ndarray

    @classmethod
    def from_buckets(cls, buckets: np.ndarray) -> HashVocabulary:
        """Return the vocabulary of exactly these `buckets`, which may repeat."""
        is_present = np.zeros(1 << HASH_BITS, bool)
        is_present[buckets] = True
        return cls(np.packbits(is_present))

    @classmethod
    def from_counts(cls, counts: np.ndarray, max_size: int) -> HashVocabulary:
        """Return the vocabulary of at most `max_size` buckets, the most frequent ones.

        `counts` has shape (2**HASH_BITS,). A bucket with a count below 2 is never included.
        """
        max_excluded_count = max(np.partition(counts, -max_size - 1)[-max_size - 1], 1)
        return cls(np.packbits(counts > max_excluded_count))

    @functools.cached_property
    def _blocks(self) -> tuple[np.ndarray, np.ndarray]:
        """For each block of 32 buckets, its bits and the number of set bits in earlier blocks."""
        block_bits = self.bitset.view(">u4").astype(np.uint32)
        bit_counts = np.bitwise_count(block_bits)
        return block_bits, np.cumsum(bit_counts, dtype=np.int32) - bit_counts

    def get_indices(self, buckets: np.ndarray) -> np.ndarray:
        """Return the vocabulary index of each int32 bucket, in an array of the same shape."""
        block_bits, block_offsets = self._blocks
        block_indices = (buckets >> _BLOCK_SHIFT).astype(np.intp)
        # The shift drops the bits of later buckets, so that the bucket's own bit is the lowest.
        leading_bits = block_bits.take(block_indices) >> (~buckets & _BLOCK_MASK).view(np.uint32)
        indices: np.ndarray = block_offsets.take(block_indices) + np.bitwise_count(leading_bits)
        indices *= (leading_bits & 1).view(np.int32)
        return indices

    def __len__(self) -> int:
        """Return the number of indices, including 0."""
        return int(np.bitwise_count(self.bitset).sum()) + 1
