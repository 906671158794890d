"""Training of a head: its prior, its out-of-fold input pipeline and its network."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
lazy from scipy.special import expit

from ..features.base import FitContext
from ..features.batch import PairBatch
from ..features.markov import MarkovModel
from ..lexicon.lexicon import Lexicon
from ..text.alignment import Pair
from .grouping import FoldIndex, assign_folds
from .head import MARKOV_SCOPE, Head, InputPipeline, iter_batches
from .head_config import ALL_EVIDENCE, ANTISYMMETRIC, NGRAM_EVIDENCE, SYMMETRIC, HeadConfig
from .linear import NgramModel
from .network import Network
from .priors import Prior, format_language_pair

FOLD_COUNT = 5


class SyntheticPair(NamedTuple):
    """A generated training pair."""

    #: The attested row whose label and group it takes.
    source_row: int
    pair: Pair


class _FoldedPairs(NamedTuple):
    """Training pairs with their labels (0 or 1) and fold indices, each of shape (n_pairs,)."""

    pairs: list[Pair]
    labels: np.ndarray
    folds: np.ndarray


@dataclasses.dataclass(frozen=True)
class HeadTrainer:
    """Fits a `Head` as `config` specifies, on the inputs that `evidence` permits."""

    config: HeadConfig
    evidence: str
    lexicon: Lexicon
    seed: int

    def fit_head(
        self,
        attested_pairs: list[Pair],
        labels: np.ndarray,
        groups: np.ndarray,
        synthetic_pairs: Sequence[SyntheticPair],
    ) -> Head:
        """Return the fitted head. `labels` (0 or 1) and `groups` have shape (n_attested_pairs,)."""
        pairs = attested_pairs + [synthetic.pair for synthetic in synthetic_pairs]
        source_rows = np.array(
            [*range(len(attested_pairs)), *(synthetic.source_row for synthetic in synthetic_pairs)]
        )
        prior = self._fit_prior(pairs, labels[source_rows])
        languages = {pair.language1 for pair in pairs}
        if self.config.parity:
            languages |= {pair.language2 for pair in pairs}
        training = self._select_training_pairs(
            pairs, labels[source_rows], groups[source_rows], prior
        )
        context = FitContext(
            self.lexicon,
            attested_pairs,
            sorted(languages),
            positive_pairs=[training.pairs[row] for row in np.flatnonzero(training.labels)],
            seed=self.seed,
        )
        pipeline = self._fit_pipeline(training, prior, context)
        input_names, inputs = self._compute_training_inputs(pipeline, training)
        input_means = _compute_input_means(training.pairs, inputs)
        sample_weight = None
        if self.config.balance_classes:
            sample_weight = _compute_balancing_weights(training, prior)
        network = Network.fit(
            input_names,
            inputs,
            training.labels,
            parity=self.config.parity,
            weight_decay=self.config.weight_decay,
            ensemble_size=self.config.ensemble_size,
            seed=self.seed,
            sample_weight=sample_weight,
        )
        if self.config.merge_folds:
            pipeline = pipeline.merge_folds(context)
        return Head(pipeline, network, input_means)

    def _fit_prior(self, pairs: list[Pair], labels: np.ndarray) -> Prior:
        if self.config.parity == ANTISYMMETRIC:
            return Prior.from_loan_directions(pairs, labels)
        prior = Prior.from_class_counts(pairs, labels, symmetric=self.config.parity == SYMMETRIC)
        if self.config.balance_classes:
            prior.offset_threshold = 0
        if self.config.base_log_odds is not None:
            positive_rate = labels.mean()
            training_log_odds = float(np.log(positive_rate / (1 - positive_rate)))
            prior.shift = self.config.base_log_odds - training_log_odds
        return prior

    def _select_training_pairs(
        self, pairs: list[Pair], labels: np.ndarray, groups: np.ndarray, prior: Prior
    ) -> _FoldedPairs:
        """Assign folds, without the pairs that `prior` decides unless a class would be lost."""
        is_informative = prior.compute_informative_mask(pairs) | self.config.balance_classes
        if len(set(labels[is_informative])) == 2:
            pairs = [pairs[row] for row in np.flatnonzero(is_informative)]
            labels = labels[is_informative]
            groups = groups[is_informative]
        return _FoldedPairs(pairs, labels, assign_folds(groups, labels, FOLD_COUNT, self.seed))

    def _fit_pipeline(
        self, training: _FoldedPairs, prior: Prior, context: FitContext
    ) -> InputPipeline:
        fold_index = FoldIndex.from_pairs(training.pairs, training.folds)
        ngram_model = self._fit_ngram_model(training)
        if self.evidence == NGRAM_EVIDENCE:
            return InputPipeline(
                context.languages, prior, fold_index, ngram_model, markov_models=[], features=[]
            )
        markov_models = self._fit_markov_models(training)

        def compute_form_scores(pairs: Sequence[Pair]) -> np.ndarray:
            scores = [
                ngram_model.compute_scores(batch, fold_index.find_folds(batch))
                for _, batch in iter_batches(pairs, self.lexicon)
            ]
            return np.concatenate(scores)

        feature_classes = list(self.config.form_features)
        if self.evidence == ALL_EVIDENCE:
            feature_classes += self.config.lexicon_features
        context = context._replace(form_scores=compute_form_scores)
        features = [feature_class.fit(context) for feature_class in feature_classes]
        return InputPipeline(
            context.languages, prior, fold_index, ngram_model, markov_models, features
        )

    def _fit_ngram_model(self, training: _FoldedPairs) -> NgramModel:
        def iter_row_batches(rows: np.ndarray) -> Iterator[PairBatch]:
            pairs = [training.pairs[row] for row in rows.tolist()]
            return (batch for _, batch in iter_batches(pairs, self.lexicon))

        return NgramModel.fit(
            self.config.ngram_specs,
            self.config.parity,
            iter_row_batches,
            labels=training.labels,
            folds=training.folds,
            svm_cost=self.config.svm_cost,
        )

    def _fit_markov_models(self, training: _FoldedPairs) -> list[MarkovModel]:
        batch = PairBatch(training.pairs, self.lexicon)
        return [
            MarkovModel.fit(
                spec.track_name,
                spec.order,
                batch.get_sequences(spec.track_name),
                batch.get_scope_salts(MARKOV_SCOPE),
                training.labels,
                training.folds,
            )
            for spec in self.config.markov_specs
        ]

    def _compute_training_inputs(
        self, pipeline: InputPipeline, training: _FoldedPairs
    ) -> tuple[list[str], np.ndarray]:
        """Return the input names, and out-of-fold inputs of shape (n_pairs, n_inputs)."""
        input_names: list[str] = []
        batch_inputs = []
        for rows, batch in iter_batches(training.pairs, self.lexicon):
            values_by_name = pipeline.compute_inputs(batch, training.folds[rows])
            input_names = list(values_by_name)
            batch_inputs.append(np.stack(list(values_by_name.values()), axis=1, dtype=np.float32))
        return input_names, np.vstack(batch_inputs)


def _compute_input_means(pairs: Sequence[Pair], inputs: np.ndarray) -> dict[str, list[float]]:
    """Return the column means of `inputs` for each pair of languages."""
    keys = np.array([format_language_pair(pair) for pair in pairs])
    return {
        str(key): inputs[keys == key].mean(axis=0, dtype=float).tolist() for key in np.unique(keys)
    }


def _compute_balancing_weights(training: _FoldedPairs, prior: Prior) -> np.ndarray:
    """Return weights of shape (n_pairs,) that balance the classes in each pair of languages."""
    log_odds = np.array([prior.log_odds[format_language_pair(pair)] for pair in training.pairs])
    label_probabilities: np.ndarray = expit(np.where(training.labels, log_odds, -log_odds))
    return 0.5 / label_probabilities
