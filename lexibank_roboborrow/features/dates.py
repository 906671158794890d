"""The date of a word's first attestation."""

import numpy as np

from .base import Feature, FeatureObservation, FeatureValues, add_topic
from .batch import PairBatch

#: Ages are counted back from this century, the last for which a dictionary gives quotations.
LATEST_CENTURY = 17


class FirstQuotation(Feature):
    """Whether the word has a dated quotation, and the age in centuries of the earliest."""

    name = "first quotation"

    def compute_values(self, batch: PairBatch) -> FeatureValues:
        centuries = np.zeros(batch.row_count)
        for language_id, rows in batch.iter_languages():
            if century_by_word := batch.lexicon.centuries.get(language_id):
                centuries[rows] = [century_by_word.get(batch.words[row], 0) for row in rows]
        ages = np.where(centuries, LATEST_CENTURY - centuries, 0)
        return add_topic(self.name, {"known": np.sign(centuries), "age": ages})

    def describe_values(self, observation: FeatureObservation) -> str:
        word = f"{observation.language_name} ‹{observation.pair.word1}›"
        if not observation.values["known"]:
            return f"no early quotation of {word} is on record"
        century = round(LATEST_CENTURY - observation.values["age"])
        return f"{word} is quoted from the {century}th century"
