"""Fitting the ranker's networks with torch."""

import dataclasses
import functools
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
lazy import torch

from ...workers import map_parallel
from .embedding_bag import iter_shuffled_batches
from .labels import OriginLabels
from .ranker import MASKED_LOGIT, Ranker, RankerInputs, compute_logits, get_weight_shapes
from .ranker_features import RankerFeatures

ENSEMBLE_SIZE = 2
#: A small training set gets more epochs, up to the maximum, to approach `TARGET_STEP_COUNT`.
MIN_EPOCHS = 12
MAX_EPOCHS = 30
TARGET_STEP_COUNT = 400
MAX_BATCH_SIZE = 256
#: A small training set is divided into about this many batches.
MIN_BATCH_COUNT = 8
MAX_LEARNING_RATE = 0.004
#: The proportion of the steps in which the learning rate rises.
WARMUP_PROPORTION = 0.1
#: The weight decay is the minimum plus the numerator over the query count, up to the maximum.
#: The smaller the training set, the stronger the regularisation.
MIN_WEIGHT_DECAY = 0.03
MAX_WEIGHT_DECAY = 3
WEIGHT_DECAY_NUMERATOR = 3000
MAX_GRADIENT_NORM = 2.0
#: The variance of the initial weights is the inverse of the fan-in, or of this if it is larger.
MIN_FAN_IN = 50


class RankerTargets(NamedTuple):
    """Boolean targets of shape (n_queries, n_hypotheses)."""

    #: True for a hypothesis with the stated origin.
    has_correct_origin: np.ndarray
    #: True for a hypothesis with the stated origin and the stated source.
    is_correct: np.ndarray


def fit_ranker(
    features: RankerFeatures,
    targets: RankerTargets,
    sample_weight: np.ndarray,
    labels: OriginLabels,
    seed: int,
    *,
    parallel: bool,
) -> Ranker:
    """Return a ranker of `ENSEMBLE_SIZE` networks. `sample_weight` has one value per query."""
    ranker = Ranker.from_features(features)
    weight_shapes = get_weight_shapes(
        word_feature_count=len(ranker.word_feature_names),
        candidate_feature_count=len(ranker.candidate_feature_names),
        language_count=len(labels.language_names),
        origin_count=len(labels.origins),
    )
    inputs = ranker.build_inputs(features, dtype=np.float16)
    fit_member = functools.partial(_fit_network, inputs, targets, sample_weight, weight_shapes)
    member_seeds = range(seed, seed + ENSEMBLE_SIZE)
    members = list(map_parallel(fit_member, member_seeds, "Fitting the ranker", parallel))
    return dataclasses.replace(ranker, members=members)


def _fit_network(
    inputs: RankerInputs[np.ndarray],
    targets: RankerTargets,
    sample_weight: np.ndarray,
    weight_shapes: Mapping[str, tuple[int, int]],
    seed: int,
) -> dict[str, np.ndarray]:
    """Return weights that maximise the sum of the marginal log likelihoods of both targets."""
    torch.set_num_threads(1)
    query_count = len(sample_weight)
    weights = _initialize_weights(weight_shapes, seed)
    batch_size = min(MAX_BATCH_SIZE, query_count // MIN_BATCH_COUNT + 1)
    epochs = max(MIN_EPOCHS, min(TARGET_STEP_COUNT * batch_size // query_count, MAX_EPOCHS))
    batches = list(iter_shuffled_batches(query_count, batch_size, epochs, seed))
    weight_decay = min(MIN_WEIGHT_DECAY + WEIGHT_DECAY_NUMERATOR / query_count, MAX_WEIGHT_DECAY)
    optimizer = torch.optim.AdamW(weights.values(), lr=MAX_LEARNING_RATE, weight_decay=weight_decay)
    scheduler = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, max_lr=MAX_LEARNING_RATE, total_steps=len(batches), pct_start=WARMUP_PROPORTION
    )
    for rows in batches:
        batch = RankerInputs(*(_to_tensor(array[rows]) for array in inputs))
        log_probabilities = compute_logits(torch, weights, batch).log_softmax(dim=1)
        origin_term = _compute_log_marginals(log_probabilities, targets.has_correct_origin[rows])
        source_term = _compute_log_marginals(log_probabilities, targets.is_correct[rows])
        loss = (-(origin_term + source_term) * torch.from_numpy(sample_weight[rows])).mean()
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(list(weights.values()), MAX_GRADIENT_NORM)
        optimizer.step()
        scheduler.step()
    return {name: tensor.detach().numpy() for name, tensor in weights.items()}


def _initialize_weights(
    weight_shapes: Mapping[str, tuple[int, int]], seed: int
) -> dict[str, torch.Tensor]:
    rng = np.random.default_rng(seed)
    weights = {}
    for name, (fan_in, fan_out) in weight_shapes.items():
        values = rng.normal(0, max(fan_in, MIN_FAN_IN) ** -0.5, (fan_in, fan_out))
        weights[name] = torch.tensor(values, dtype=torch.float32, requires_grad=True)
    return weights


def _to_tensor(array: np.ndarray) -> torch.Tensor:
    """Return `array` as a tensor. Features are float16 to save memory, and become float32."""
    return torch.from_numpy(array.astype(np.float32) if array.dtype == np.float16 else array)


def _compute_log_marginals(log_probabilities: torch.Tensor, mask: np.ndarray) -> torch.Tensor:
    """Return for each query the log of the total probability of the hypotheses in `mask`."""
    return log_probabilities.masked_fill(torch.from_numpy(~mask), MASKED_LOGIT).logsumexp(dim=1)
