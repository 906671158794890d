"""How far a word's spelling alone suggests a loan, whichever word it is paired with."""

import dataclasses
import functools
from typing import Self

import numpy as np

from ..lexicon.lexicon import Lexicon
from .base import Feature, FeatureObservation, FeatureValues, FitContext, add_topic
from .batch import PairBatch
from .markov import MarkovModel, fit_loan_model
from .packed_sequences import PackedSequences, hash_tokens

MARKOV_ORDER = 4
#: A word's log likelihood ratio is clipped to this magnitude.
MAX_LOG_RATIO = 15


@dataclasses.dataclass(eq=False)
class LoanLikelihood(Feature):
    """The log likelihood ratio of Markov chains of a language's loans and of its other words."""

    name = "own origin"
    #: Its folds are the partitions of the lexicon.
    markov_model: MarkovModel

    @classmethod
    def fit(cls, context: FitContext) -> Self:
        return cls(_fit_markov_model(context.lexicon))

    def compute_values(self, batch: PairBatch) -> FeatureValues:
        sequences = PackedSequences.from_words(batch.words)
        salts = hash_tokens(batch.languages.tolist())
        folds = np.array(list(map(Lexicon.get_partition, batch.words)), int)
        symbol_log_ratios = self.markov_model.compute_log_ratios(sequences, salts, folds)
        log_ratios = sequences.sum_by_row(symbol_log_ratios).clip(-MAX_LOG_RATIO, MAX_LOG_RATIO)
        return add_topic(self.name, {"foreign": log_ratios})

    def describe_values(self, observation: FeatureObservation) -> str:
        word_class = "loans from abroad" if observation.is_above_typical("foreign") else "own words"
        word = observation.pair.word1
        return f"‹{word}› is spelt like {observation.language_name}'s {word_class}"


@functools.lru_cache(maxsize=1)
def _fit_markov_model(lexicon: Lexicon) -> MarkovModel:
    return fit_loan_model(
        lexicon.iter_partitioned_origins(), order=MARKOV_ORDER, fold_count=Lexicon.PARTITION_COUNT
    )
