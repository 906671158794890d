"""The ranker: an ensemble of small networks that gives a distribution over a word's hypotheses.

A hypothesis is an origin with one of the candidates as its source, or with none of them. The axis
of hypotheses has three blocks: each candidate column as a loan's source or as a base, each
candidate column as an inherited word's etymon, and each origin without a source.

The forward pass runs on NumPy arrays for prediction, and on torch tensors for training.
"""

import dataclasses
from collections.abc import Mapping
from types import ModuleType
from typing import NamedTuple

import numpy as np
lazy import torch
lazy from scipy.special import softmax

from ...lexicon.candidate_lexicon import NO_INDEX
from .ranker_features import RankerFeatures

#: The widths of the first candidate layer, of the later ones, and of the word's layers.
HIDDEN_SIZE = 112
CANDIDATE_SIZE = 64
CONTEXT_SIZE = 128
#: The number of hypotheses for each candidate: a loan or a formation, and an inheritance.
HYPOTHESES_PER_CANDIDATE = 2
#: The number of scores that are pooled over the candidates of each origin.
POOLED_SCORE_COUNT = 2
#: The bound on the absolute value of these scores, which are exponentiated.
MAX_POOLED_SCORE = 8
#: The logit of an impossible hypothesis.
MASKED_LOGIT = -1e4


class RankerInputs[Array: (np.ndarray, torch.Tensor)](NamedTuple):
    """`RankerFeatures` as plain arrays. Origin indices begin at 1, and 0 represents none."""

    #: Shape (n_queries, n_word_features).
    word_features: Array
    #: Shape (n_queries, n_columns, n_candidate_features).
    candidate_features: Array
    mask: Array
    query_language_indices: Array
    loan_origins: Array
    inherited_origins: Array
    entry_origins: Array


def get_hypothesis_origins(features: RankerFeatures, origin_count: int) -> np.ndarray:
    """Return origin indices of shape (n_queries, n_hypotheses); `NO_INDEX` where impossible."""
    sourceless_origins = np.tile(np.arange(origin_count), (len(features.mask), 1))
    return np.hstack([features.loan_origins, features.inherited_origins, sourceless_origins])


def get_weight_shapes(
    word_feature_count: int, candidate_feature_count: int, language_count: int, origin_count: int
) -> dict[str, tuple[int, int]]:
    """Return the shapes of one network's weights by stored name, in the order of initialisation."""
    origin_slot_count = origin_count + 1  # Slot 0 represents no origin.
    return {
        "word": (word_feature_count, CONTEXT_SIZE),
        "language": (language_count, CONTEXT_SIZE),
        "candidate": (candidate_feature_count, HIDDEN_SIZE),
        "as_loan": (origin_slot_count, HIDDEN_SIZE),  # Embeds `loan_origins`.
        "own_origin": (origin_slot_count, HIDDEN_SIZE),  # Embeds `entry_origins`.
        "word_to_candidate": (CONTEXT_SIZE, HIDDEN_SIZE),
        "second": (HIDDEN_SIZE, CANDIDATE_SIZE),
        "second_bias": (1, CANDIDATE_SIZE),
        "merit": (CANDIDATE_SIZE, POOLED_SCORE_COUNT),  # The scores that are pooled by origin.
        "summary": (CANDIDATE_SIZE + POOLED_SCORE_COUNT * origin_slot_count, CONTEXT_SIZE),
        "context": (CONTEXT_SIZE, CONTEXT_SIZE),
        "third": (CANDIDATE_SIZE, CANDIDATE_SIZE),
        "context_to_candidate": (CONTEXT_SIZE, CANDIDATE_SIZE),
        "story": (CANDIDATE_SIZE, HYPOTHESES_PER_CANDIDATE),  # The logits of a candidate.
        "prior": (CONTEXT_SIZE, origin_slot_count),  # Added to every hypothesis of an origin.
        "unknown": (CONTEXT_SIZE, origin_slot_count),  # Added to the one without a source.
    }


def compute_logits[Array: (np.ndarray, torch.Tensor)](
    backend: ModuleType, weights: Mapping[str, Array], inputs: RankerInputs[Array]
) -> Array:
    """Return one network's logits, of shape (n_queries, n_hypotheses).

    `backend` is the module `numpy` or `torch`, matching the type of the arrays.
    """
    one_hot = backend.eye(len(weights["as_loan"]), dtype=backend.float32)
    word_states = (
        inputs.word_features @ weights["word"] + weights["language"][inputs.query_language_indices]
    )
    candidate_states = _encode_candidates(weights, inputs, word_states)

    # Pool the candidates into the word's context: by their maximum, and by a sum for each origin.
    origin_membership = one_hot[inputs.loan_origins].swapaxes(1, 2)
    scores = (candidate_states @ weights["merit"]).clip(-MAX_POOLED_SCORE, MAX_POOLED_SCORE)
    origin_sums = origin_membership @ backend.exp(scores)
    pooled_states = [
        backend.amax(candidate_states, 1),
        backend.log1p(origin_sums).reshape(len(word_states), -1),
    ]
    context = _apply_relu(word_states + backend.concatenate(pooled_states, 1) @ weights["summary"])
    context = context + _apply_relu(context @ weights["context"])

    output_states = _apply_relu(
        candidate_states @ weights["third"] + (context @ weights["context_to_candidate"])[:, None]
    )
    candidate_logits = output_states @ weights["story"]
    origin_logits = context @ weights["prior"]
    sourceless_logits = context @ weights["unknown"]
    blocks = []
    for block_index, origins in enumerate((inputs.loan_origins, inputs.inherited_origins)):
        block_logits = (
            candidate_logits[..., block_index]
            + (one_hot[origins] @ origin_logits[..., None])[..., 0]
        )
        blocks.append(backend.where(origins > 0, block_logits, MASKED_LOGIT))
    blocks.append((origin_logits + sourceless_logits)[:, 1:])
    logits: Array = backend.concatenate(blocks, 1)
    return logits


def _encode_candidates[Array: (np.ndarray, torch.Tensor)](
    weights: Mapping[str, Array], inputs: RankerInputs[Array], word_states: Array
) -> Array:
    """Return states of shape (n_queries, n_columns, CANDIDATE_SIZE), which are 0 for padding."""
    hidden_states = _apply_relu(
        inputs.candidate_features @ weights["candidate"]
        + weights["as_loan"][inputs.loan_origins]
        + weights["own_origin"][inputs.entry_origins]
        + (_apply_relu(word_states) @ weights["word_to_candidate"])[:, None]
    )
    states = _apply_relu(hidden_states @ weights["second"] + weights["second_bias"])
    masked_states: Array = states * inputs.mask[..., None]
    return masked_states


def _apply_relu[Array: (np.ndarray, torch.Tensor)](values: Array) -> Array:
    activations: Array = values.clip(0)
    return activations


@dataclasses.dataclass
class Ranker:
    """An ensemble of networks, with the names of their inputs."""

    word_feature_names: list[str]
    candidate_feature_names: list[str]
    #: The weights of each network, by name. The networks' logits are averaged.
    members: list[dict[str, np.ndarray]]

    @classmethod
    def from_features(cls, features: RankerFeatures) -> Ranker:
        """Return a ranker without members, whose inputs are all of `features`."""
        candidate_feature_names = list(features.compute_candidate_inputs())
        return cls(list(features.word_features), candidate_feature_names, members=[])

    def build_inputs(
        self, features: RankerFeatures, dtype: type[np.floating] = np.float32
    ) -> RankerInputs[np.ndarray]:
        """Return `features` stacked in the order of this ranker's feature names."""
        candidate_inputs = features.compute_candidate_inputs()
        word_columns = [features.word_features[name] for name in self.word_feature_names]
        candidate_columns = [candidate_inputs[name] for name in self.candidate_feature_names]
        return RankerInputs(
            word_features=np.stack(word_columns, axis=-1, dtype=dtype),
            candidate_features=np.stack(candidate_columns, axis=-1, dtype=dtype),
            mask=features.mask,
            query_language_indices=features.query_language_indices,
            loan_origins=features.loan_origins - NO_INDEX,
            inherited_origins=features.inherited_origins - NO_INDEX,
            entry_origins=features.entry_origins - NO_INDEX,
        )

    def predict_proba(self, features: RankerFeatures) -> np.ndarray:
        """Return probabilities of shape (n_queries, n_hypotheses)."""
        inputs = self.build_inputs(features)
        logits = [compute_logits(np, weights, inputs) for weights in self.members]
        probabilities: np.ndarray = softmax(np.mean(logits, axis=0, dtype=float), axis=1)
        return probabilities
