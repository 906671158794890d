"""Word lengths and edit distances."""

from collections.abc import Sequence

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from ..text.alignment import GAP
from .base import Feature, FeatureObservation, FeatureValues, format_count
from .batch import PairBatch, SequenceName
from .packed_sequences import hash_token


def compute_edit_distances(
    first: Sequence[Sequence[str]], second: Sequence[Sequence[str]]
) -> np.ndarray:
    """Return the Levenshtein distance of each `first[i]` and `second[i]`, of shape (n_pairs,).

    Each distance is divided by the length of the longer sequence.
    """
    return process.cpdist(first, second, scorer=Levenshtein.normalized_distance, dtype=np.float64)


class Length(Feature):
    """The log length of the first word, in letters."""

    name = "length"

    def compute_values(self, batch: PairBatch) -> FeatureValues:
        return {"length/word": np.log1p(batch.get_sequences(SequenceName.WORD).count_tokens())}

    def describe_values(self, observation: FeatureObservation) -> str:
        word = observation.pair.word1
        return f"{observation.language_name} ‹{word}› has {format_count(len(word), 'letter')}"


class Distances(Feature):
    """The log length of the second word, and the two words' distances in letters and phonemes."""

    name = "distances"

    def compute_values(self, batch: PairBatch) -> FeatureValues:
        values = {
            "length/other": np.log1p(batch.get_sequences(SequenceName.OTHER_WORD).count_tokens()),
            "distance/plain": compute_edit_distances(
                batch.unaccented_words, batch.swap_words().unaccented_words
            ),
        }
        for detail, (upper, lower) in (("letters", batch.letters), ("sounds", batch.sounds)):
            column_counts = np.maximum(upper.count_tokens(), 1)
            mismatch_counts = upper.sum_by_row(upper.symbols != lower.symbols)
            gap_counts = upper.sum_by_row(upper.symbols == hash_token(GAP))
            values[f"distance/{detail}"] = mismatch_counts / column_counts
            values[f"distance/{detail} lost"] = gap_counts / column_counts
        return values

    def describe_values(self, observation: FeatureObservation) -> str:
        return f"the two spellings differ in {observation.values['letters']:.0%} of their columns"
