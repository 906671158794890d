"""An example feature: the share of vowels among a word's letters."""

import numpy as np

from lexibank_roboborrow.features.base import Feature, FeatureObservation, FeatureValues, add_topic
from lexibank_roboborrow.features.batch import PairBatch
from lexibank_roboborrow.text.normalization import is_vowel


class VowelShare(Feature):
    """The share of vowels among the letters of the first word."""

    name = "vowels"

    def compute_values(self, batch: PairBatch) -> FeatureValues:
        shares = [sum(map(is_vowel, word)) / len(word) for word in batch.words]
        return add_topic(self.name, {"share": np.array(shares)})

    def describe_values(self, observation: FeatureObservation) -> str:
        return f"{observation.values['share']:.0%} of ‹{observation.pair.word1}› is vowels"
