"""A head: one binary classifier of a pair model.

An n-gram model and Markov models score the forms, and a network combines those scores with the
features. A training word is scored out-of-fold, except by the heads that test a premise of the
task: see `HeadConfig.merge_folds`.
"""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import Protocol

import numpy as np

from ..features.base import Feature, FeatureValues, FitContext
from ..features.batch import PairBatch
from ..features.markov import MarkovModel
from ..lexicon.lexicon import Lexicon
from ..text.alignment import Pair
from .grouping import EMPTY_FOLD_INDEX, FoldIndex
from .linear import NgramModel
from .network import Network
from .priors import Prior

#: Pairs per batch: few enough for their n-grams to stay in the CPU cache.
BATCH_SIZE = 2000
#: The prefix of the inputs that are computed with the two words swapped.
SECOND_WORD_PREFIX = "2:"
#: The name of the input that holds the n-gram model's score.
NGRAM_INPUT_NAME = "form/ngrams"
#: The Markov models keep separate counts for each language of the first word.
MARKOV_SCOPE = "own"


def iter_batches(pairs: Sequence[Pair], lexicon: Lexicon) -> Iterator[tuple[slice, PairBatch]]:
    """Yield consecutive slices of up to `BATCH_SIZE` rows, each with the batch of those `pairs`."""
    for start in range(0, len(pairs), BATCH_SIZE):
        rows = slice(start, start + BATCH_SIZE)
        yield rows, PairBatch(pairs[rows], lexicon)


class Scorer(Protocol):
    """The interface of the heads of a `PairModel`."""

    def compute_scores(self, batch: PairBatch) -> np.ndarray:
        """Return the log odds of the positive class, of shape (n_pairs,)."""

    def compute_priors(self, batch: PairBatch) -> np.ndarray:
        """Return the log odds given only the languages, of shape (n_pairs,)."""


@dataclasses.dataclass
class InputPipeline:
    """The fitted components that compute the inputs of a head's network."""

    #: The languages that have a one-hot input.
    languages: list[str]
    prior: Prior
    fold_index: FoldIndex
    ngram_model: NgramModel
    markov_models: list[MarkovModel]
    features: list[Feature]

    def compute_inputs(self, batch: PairBatch, folds: np.ndarray | None = None) -> FeatureValues:
        """Return the inputs by name, each of shape (n_pairs,).

        `folds` defaults to those in `fold_index`. With a non-zero parity, the inputs of the swapped
        pairs follow, under `SECOND_WORD_PREFIX`.
        """
        if folds is None:
            folds = self.fold_index.find_folds(batch)
        ngram_scores = self.ngram_model.compute_scores(batch, folds)
        inputs = self._compute_first_word_inputs(batch, folds, ngram_scores)
        if parity := self.ngram_model.parity:
            swapped_inputs = self._compute_first_word_inputs(
                batch.swap_words(), folds, ngram_scores * parity
            )
            inputs |= {SECOND_WORD_PREFIX + name: values for name, values in swapped_inputs.items()}
        return inputs

    def merge_folds(self, context: FitContext) -> InputPipeline:
        """Return a pipeline without folds, which scores training words like any other words."""
        return dataclasses.replace(
            self,
            fold_index=EMPTY_FOLD_INDEX,
            ngram_model=self.ngram_model.merge_folds(),
            markov_models=[markov_model.merge_folds() for markov_model in self.markov_models],
            features=[feature.merge_folds(context) for feature in self.features],
        )

    def _compute_first_word_inputs(
        self, batch: PairBatch, folds: np.ndarray, ngram_scores: np.ndarray
    ) -> FeatureValues:
        inputs = {NGRAM_INPUT_NAME: ngram_scores}
        for language in self.languages:
            inputs[f"prior/{language}"] = batch.languages == language
        inputs["prior/odds"] = self.prior.get_log_odds(batch) - self.prior.compute_offsets(batch)
        for markov_model in self.markov_models:
            track = batch.get_sequences(markov_model.track_name)
            salts = batch.get_scope_salts(MARKOV_SCOPE)
            log_ratios = markov_model.compute_log_ratios(track, salts, folds)
            inputs[f"form/{markov_model.track_name}"] = track.sum_by_row(log_ratios)
        for feature in self.features:
            inputs |= batch.get_feature_values(feature)
        return inputs


@dataclasses.dataclass
class Head:
    """A `Scorer` made of an input pipeline and a network."""

    pipeline: InputPipeline
    network: Network
    #: By `format_language_pair`, the training mean of each of the network's inputs.
    input_means: dict[str, list[float]]

    def compute_scores(self, batch: PairBatch) -> np.ndarray:
        inputs = self.network.stack_inputs(self.pipeline.compute_inputs(batch))
        offsets = self.pipeline.prior.compute_offsets(batch)
        scores: np.ndarray = self.network.compute_scores(inputs) + offsets
        return scores

    def compute_priors(self, batch: PairBatch) -> np.ndarray:
        return self.pipeline.prior.get_log_odds(batch)
