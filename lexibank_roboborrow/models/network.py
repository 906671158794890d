"""The second stage of a head: a network with one hidden ReLU layer that combines all inputs."""

import dataclasses
import math
import warnings
from typing import NamedTuple

import numpy as np
lazy from sklearn.exceptions import ConvergenceWarning
lazy from sklearn.linear_model import LogisticRegression
lazy from sklearn.neural_network import MLPClassifier

from ..features.base import FeatureValues
from .head_config import SYMMETRIC

#: With fewer rows, a hidden layer overfits, and a logistic regression is fitted instead.
MIN_MLP_ROW_COUNT = 2000
#: An input with a smaller standard deviation counts as constant, and is not scaled.
MIN_STANDARD_DEVIATION = 1e-9

HIDDEN_UNIT_COUNT = 32
MINIBATCH_SIZE = 256
#: The number of gradient steps, which is rounded up to whole epochs.
STEP_COUNT = 2400
MAX_EPOCH_COUNT = 300
LEARNING_RATE = 0.002
#: The upper limit of `weight_decay` divided by the number of rows.
MAX_DECAY_PER_ROW = 0.05

#: The logistic regression's inverse penalty is the row count divided by this, up to a limit.
ROWS_PER_INVERSE_PENALTY = 500
MAX_INVERSE_PENALTY = 0.2
MAX_REGRESSION_ITERATIONS = 500


class _LayerParameters(NamedTuple):
    """The parameters of a `Network` for standardized inputs."""

    hidden_weights: np.ndarray
    hidden_biases: np.ndarray
    output_weights: np.ndarray
    intercept: float


@dataclasses.dataclass
class Network:
    """A network from unscaled inputs to the log odds of the positive class."""

    input_names: list[str]
    #: The training mean of each input, of shape (n_inputs,).
    input_means: np.ndarray
    #: Of shape (n_inputs, n_units).
    hidden_weights: np.ndarray
    #: Of shape (n_units,).
    hidden_biases: np.ndarray
    #: Of shape (n_units,).
    output_weights: np.ndarray
    intercept: float

    @classmethod
    def fit(
        cls,
        input_names: list[str],
        inputs: np.ndarray,
        labels: np.ndarray,
        *,
        parity: int,
        weight_decay: float,
        ensemble_size: int,
        seed: int,
        sample_weight: np.ndarray | None = None,
    ) -> Network:
        """Return the network for unscaled `inputs` (n_pairs, n_inputs) and `labels` (0 or 1).

        With a non-zero `parity`, the second half of the columns belongs to the swapped pairs.
        With `sample_weight`, a logistic regression is fitted, since few rows have large weights.
        """
        row_count = len(inputs)
        if parity:
            swapped_inputs = np.roll(inputs, len(input_names) // 2, axis=1)
            swapped_labels = labels if parity == SYMMETRIC else 1 - labels
            inputs = np.vstack([inputs, swapped_inputs])
            labels = np.hstack([labels, swapped_labels])
            del swapped_inputs  # This lowers the peak memory use.
        means = inputs.mean(axis=0, dtype=float)
        deviations = np.array([column.std(dtype=float) for column in inputs.T])
        deviations[deviations < MIN_STANDARD_DEVIATION] = 1
        scaled_inputs = (inputs - means.astype(np.float32)) / deviations.astype(np.float32)
        if row_count < MIN_MLP_ROW_COUNT or sample_weight is not None:
            layers = _fit_logistic_regression(scaled_inputs, labels, row_count, sample_weight)
        else:
            layers = _fit_mlp_ensemble(scaled_inputs, labels, weight_decay, ensemble_size, seed)
        # The hidden layer absorbs the standardization.
        hidden_weights = layers.hidden_weights / deviations[:, None]
        network = cls(
            input_names=input_names,
            input_means=means,
            hidden_weights=hidden_weights,
            hidden_biases=layers.hidden_biases - means @ hidden_weights,
            output_weights=layers.output_weights,
            intercept=layers.intercept,
        )
        return network._enforce_parity(parity) if parity else network

    def _enforce_parity(self, parity: int) -> Network:
        """Return a network for the mean of a pair's score and `parity` times the swapped pair's."""
        swapped_weights = np.roll(self.hidden_weights, len(self.input_names) // 2, axis=0)
        return dataclasses.replace(
            self,
            hidden_weights=np.hstack([self.hidden_weights, swapped_weights]),
            hidden_biases=np.tile(self.hidden_biases, 2),
            output_weights=np.hstack([self.output_weights, parity * self.output_weights]) / 2,
            intercept=self.intercept * (parity == SYMMETRIC),
        )

    def stack_inputs(self, values_by_name: FeatureValues) -> np.ndarray:
        """Return inputs of shape (n_pairs, n_inputs), in the order of `input_names`."""
        return np.column_stack([values_by_name[name] for name in self.input_names])

    def compute_scores(self, inputs: np.ndarray) -> np.ndarray:
        """Return log odds of shape (n_pairs,) for `inputs` of shape (n_pairs, n_inputs)."""
        activations = np.maximum(inputs @ self.hidden_weights + self.hidden_biases, 0)
        scores: np.ndarray = activations @ self.output_weights + self.intercept
        return scores

    def compute_integrated_gradients(
        self, inputs: np.ndarray, baseline_inputs: np.ndarray
    ) -> np.ndarray:
        """Return the mean gradient on the line from `baseline_inputs` to `inputs`.

        All three have shape (n_inputs,). The gradient's dot product with the change in the inputs
        is exactly the change in the score (Sundararajan et al. 2017).
        """
        start_preactivations = baseline_inputs @ self.hidden_weights + self.hidden_biases
        end_preactivations = inputs @ self.hidden_weights + self.hidden_biases
        # For each unit, the fraction of the line on which it is active.
        active_fractions = np.divide(
            np.maximum(end_preactivations, 0) - np.maximum(start_preactivations, 0),
            end_preactivations - start_preactivations,
            out=(end_preactivations > 0).astype(float),
            where=end_preactivations != start_preactivations,
        )
        gradients: np.ndarray = self.hidden_weights @ (active_fractions * self.output_weights)
        return gradients


def _fit_logistic_regression(
    inputs: np.ndarray, labels: np.ndarray, row_count: int, sample_weight: np.ndarray | None
) -> _LayerParameters:
    """Return a logistic regression as two hidden units, one for each sign of its linear score.

    A smaller `row_count`, which excludes swapped pairs, gives a stronger penalty.
    """
    penalty = 1 / min(row_count / ROWS_PER_INVERSE_PENALTY, MAX_INVERSE_PENALTY)
    regression = LogisticRegression(alpha=penalty, max_iter=MAX_REGRESSION_ITERATIONS)
    regression.fit(inputs, labels, sample_weight=sample_weight)
    signs = np.array([1.0, -1.0])
    return _LayerParameters(
        hidden_weights=regression.coef_.T * signs,
        hidden_biases=np.zeros(len(signs)),
        output_weights=signs,
        intercept=float(regression.intercept_[0]),
    )


def _fit_mlp_ensemble(
    inputs: np.ndarray, labels: np.ndarray, weight_decay: float, ensemble_size: int, seed: int
) -> _LayerParameters:
    """Return the mean of `ensemble_size` networks as one network with all their hidden units."""
    members = [
        _fit_mlp(inputs, labels, weight_decay, seed + member_index)
        for member_index in range(ensemble_size)
    ]
    output_weights = np.hstack([member.coefs_[1].ravel() for member in members])
    return _LayerParameters(
        hidden_weights=np.hstack([member.coefs_[0] for member in members]),
        hidden_biases=np.hstack([member.intercepts_[0] for member in members]),
        output_weights=output_weights.astype(float) / ensemble_size,
        intercept=float(np.mean([member.intercepts_[1] for member in members])),
    )


def _fit_mlp(
    inputs: np.ndarray, labels: np.ndarray, weight_decay: float, seed: int
) -> MLPClassifier:
    epoch_count = min(math.ceil(STEP_COUNT * MINIBATCH_SIZE / len(inputs)), MAX_EPOCH_COUNT)
    mlp = MLPClassifier(
        hidden_layer_sizes=(HIDDEN_UNIT_COUNT,),
        # scikit-learn divides `alpha` by the batch size, but the penalty must fall with more rows.
        alpha=MINIBATCH_SIZE * min(weight_decay / len(inputs), MAX_DECAY_PER_ROW),
        batch_size=MINIBATCH_SIZE,
        learning_rate_init=LEARNING_RATE,
        max_iter=epoch_count,
        n_iter_no_change=epoch_count,
        random_state=seed,
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # The epoch count is fixed by design.
        # scikit-learn turns Ctrl-C into this warning, and returns a partly fitted network.
        warnings.filterwarnings("error", "Training interrupted")
        try:
            return mlp.fit(inputs, labels)
        except UserWarning:
            raise KeyboardInterrupt from None
