"""The decomposition of a head's score into weights of alignment columns and of feature topics."""

import collections
import dataclasses
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from ..features.base import FeatureObservation
from ..features.batch import NgramScope, PairBatch, SequenceName
from ..lexicon.lexicon import Lexicon
from ..models.head import SECOND_WORD_PREFIX, Head
from ..models.priors import format_language_pair
from ..text.alignment import GAP, Alignment, Pair

#: The packed sequences whose positions are columns of the phoneme alignment. The positions of all
#: others are columns of the letter alignment.
PHONEME_SEQUENCE_NAMES = (SequenceName.SOUNDS, SequenceName.PHONEMES)
_PRIOR_TOPIC = "prior"
_FORM_TOPIC = "form"
_NGRAM_INPUT_NAME = f"{_FORM_TOPIC}/ngrams"
_PHONEME_DESCRIPTION = "the phonemes, read in the same way"
_BASELINE_DESCRIPTION = "the model's baseline, beyond the prior"


class Attribution(NamedTuple):
    """The terms, in log odds, whose sum is a head's score for one pair."""

    #: The score from the two languages alone.
    prior: float
    #: The weight of each column of the letter alignment, of shape (n_columns,).
    column_weights: np.ndarray
    #: By description, the weights of each topic relative to a typical pair, of the phonemes,
    #: and of the baseline.
    feature_weights: dict[str, float]


@dataclasses.dataclass
class _TopicInputs:
    """The network inputs of one topic for one pair."""

    #: By detail, as in a FeatureObservation.
    values: dict[str, float] = dataclasses.field(default_factory=dict)
    typical_values: dict[str, float] = dataclasses.field(default_factory=dict)
    #: Their contribution to the score, relative to the typical values.
    weight: float = 0.0


class _ColumnWeights:
    """Accumulates the weights of n-grams in the columns of one alignment."""

    def __init__(self, alignment: Alignment) -> None:
        is_mismatch = [upper != lower for upper, lower in zip(*alignment, strict=True)]
        # An empty alignment gets one column, for the n-grams of its boundaries.
        self._is_mismatch = np.array(is_mismatch or [False])
        self.totals = np.zeros(len(self._is_mismatch))

    def add_weight(self, positions: np.ndarray, weight: float) -> None:
        """Divide `weight` among the mismatching columns at `positions`, or all if none mismatches.

        Position 0 is the start boundary. A boundary counts as the column next to it.
        """
        columns = np.unique((positions - 1).clip(0, len(self.totals) - 1))
        if self._is_mismatch[columns].any():
            columns = columns[self._is_mismatch[columns]]
        self.totals[columns] += weight / len(columns)


def attribute_score(head: Head, lexicon: Lexicon, pair: Pair) -> Attribution:
    """Return the terms of the score that `head` gives `pair`, by integrated gradients."""
    batch = PairBatch([pair], lexicon)
    pipeline = head.pipeline
    network = head.network
    folds = pipeline.fold_index.find_folds(batch)
    (inputs,) = network.stack_inputs(pipeline.compute_inputs(batch, folds))
    typical_inputs = np.array(head.input_means.get(format_language_pair(pair), network.input_means))
    baseline_inputs = _build_baseline_inputs(network.input_names, inputs, typical_inputs)
    gradients = network.compute_integrated_gradients(inputs, baseline_inputs)
    gradient_by_name = dict(zip(network.input_names, gradients, strict=True))

    letter_weights, phoneme_weights = _attribute_form_inputs(head, batch, folds, gradient_by_name)
    inputs_by_topic = _group_inputs_by_topic(gradient_by_name, inputs, typical_inputs)
    feature_weights = _describe_topics(head, batch, inputs_by_topic)

    prior = head.compute_priors(batch).item()
    baseline_score = network.compute_scores(baseline_inputs) + pipeline.prior.compute_offsets(batch)
    baseline_weight = baseline_score.item() - prior
    first_word_phonemes = pair.sounds[0]
    if any(phoneme != GAP for phoneme in first_word_phonemes):
        feature_weights[_PHONEME_DESCRIPTION] = float(phoneme_weights.sum())
    else:
        baseline_weight += float(phoneme_weights.sum())
    feature_weights[_BASELINE_DESCRIPTION] = baseline_weight
    return Attribution(prior, letter_weights, feature_weights)


def _get_topic(value_key: str) -> str:
    topic, _, _ = value_key.partition("/")
    return topic


def _build_baseline_inputs(
    input_names: list[str], inputs: np.ndarray, typical_inputs: np.ndarray
) -> np.ndarray:
    """Return the point that the gradients are integrated from, of shape (n_inputs,).

    It has the pair's own prior, form scores of 0, and the typical value of every feature.
    """
    topics = np.array([_get_topic(name.removeprefix(SECOND_WORD_PREFIX)) for name in input_names])
    return np.select([topics == _PRIOR_TOPIC, topics == _FORM_TOPIC], [inputs, 0], typical_inputs)


def _iter_orientations(head: Head, batch: PairBatch) -> Iterator[tuple[str, PairBatch]]:
    """Yield the input name prefix and the batch for each order of the words that `head` reads."""
    yield "", batch
    if head.pipeline.ngram_model.parity:
        yield SECOND_WORD_PREFIX, batch.swap_words()


def _group_inputs_by_topic(
    gradient_by_name: Mapping[str, float], inputs: np.ndarray, typical_inputs: np.ndarray
) -> dict[str, _TopicInputs]:
    """Return the inputs by topic, with any SECOND_WORD_PREFIX. All arguments are in input order."""
    inputs_by_topic: dict[str, _TopicInputs] = collections.defaultdict(_TopicInputs)
    for name, value, typical_value in zip(gradient_by_name, inputs, typical_inputs, strict=True):
        topic, _, detail = name.partition("/")
        topic_inputs = inputs_by_topic[topic]
        topic_inputs.values[detail] = value
        topic_inputs.typical_values[detail] = typical_value
        topic_inputs.weight += gradient_by_name[name] * (value - typical_value)
    return inputs_by_topic


def _describe_topics(
    head: Head, batch: PairBatch, inputs_by_topic: Mapping[str, _TopicInputs]
) -> dict[str, float]:
    """Return the weight of each feature topic by its description, for a `batch` of one pair.

    A topic that several features share is described by the first.
    """
    (pair,) = batch.pairs
    remaining_inputs = dict(inputs_by_topic)
    weights: dict[str, float] = collections.defaultdict(float)
    for prefix, oriented_batch in _iter_orientations(head, batch):
        oriented_pair = pair.swap_words() if prefix else pair
        for feature in head.pipeline.features:
            for topic in map(_get_topic, oriented_batch.get_feature_values(feature)):
                topic_inputs = remaining_inputs.pop(prefix + topic, None)
                if topic_inputs is None:
                    continue
                observation = FeatureObservation(
                    topic=topic,
                    pair=oriented_pair,
                    lexicon=batch.lexicon,
                    values=topic_inputs.values,
                    typical_values=topic_inputs.typical_values,
                )
                weights[feature.describe_values(observation)] += float(topic_inputs.weight)
    return dict(weights)


def _attribute_form_inputs(
    head: Head, batch: PairBatch, folds: np.ndarray, gradient_by_name: Mapping[str, float]
) -> tuple[np.ndarray, np.ndarray]:
    """Return the weight of each letter column and each phoneme column, for a `batch` of one pair.

    The weights are those of the n-gram model and the Markov models.
    """
    (pair,) = batch.pairs
    letter_columns = _ColumnWeights(pair.letters)
    phoneme_columns = _ColumnWeights(pair.sounds)
    for sequence_name, positions, weight in (
        *_iter_ngram_weights(head, batch, folds, gradient_by_name),
        *_iter_markov_weights(head, batch, folds, gradient_by_name),
    ):
        columns = phoneme_columns if sequence_name in PHONEME_SEQUENCE_NAMES else letter_columns
        columns.add_weight(positions, weight)
    return letter_columns.totals, phoneme_columns.totals


def _iter_ngram_weights(
    head: Head, batch: PairBatch, folds: np.ndarray, gradient_by_name: Mapping[str, float]
) -> Iterator[tuple[str, np.ndarray, float]]:
    """Yield the sequence name, the positions and the weight in log odds of each n-gram."""
    ngram_model = head.pipeline.ngram_model
    weighted_blocks = list(ngram_model.iter_weighted_ngrams(batch, folds))
    ngram_count = sum(len(block.start_indices) for block, _ in weighted_blocks)
    swapped_gradient = gradient_by_name.get(SECOND_WORD_PREFIX + _NGRAM_INPUT_NAME, 0)
    gradient = gradient_by_name[_NGRAM_INPUT_NAME] + ngram_model.parity * swapped_gradient
    scale = gradient * ngram_model.weight_scale / np.sqrt(ngram_count)
    for block, quantized_weights in weighted_blocks:
        for start, quantized_weight in zip(block.start_indices, quantized_weights, strict=True):
            positions = block.sequences.positions[start : start + block.length]
            yield block.sequence_name, positions, scale * quantized_weight


def _iter_markov_weights(
    head: Head, batch: PairBatch, folds: np.ndarray, gradient_by_name: Mapping[str, float]
) -> Iterator[tuple[str, np.ndarray, float]]:
    """Yield the sequence name, the position (as an array) and the log odds of each symbol."""
    for markov_model in head.pipeline.markov_models:
        sequence_name = markov_model.track_name
        for prefix, oriented_batch in _iter_orientations(head, batch):
            sequences = oriented_batch.get_sequences(sequence_name)
            salts = oriented_batch.get_scope_salts(NgramScope.OWN)
            log_ratios = markov_model.compute_log_ratios(sequences, salts, folds)
            weights = log_ratios * gradient_by_name[f"{prefix}{_FORM_TOPIC}/{sequence_name}"]
            for position, weight in zip(sequences.positions, weights, strict=True):
                yield sequence_name, np.array([position]), weight
