"""The abstract base class of features, and the records that its methods receive."""

import abc
import dataclasses
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import ClassVar, NamedTuple, Self

import numpy as np

from ..lexicon.lexicon import Lexicon
from ..text.alignment import Pair
from .batch import PairBatch

#: Arrays of shape (n_pairs,), by value keys of the form `topic/detail`.
type FeatureValues = dict[str, np.ndarray]

#: In a cache key, a list of fewer strings than this is compared by value instead of by identity.
_COMPARED_LIST_LENGTH_LIMIT = 50


def _get_zero_scores(pairs: Sequence[Pair]) -> np.ndarray:
    return np.zeros(len(pairs))


class FitContext(NamedTuple):
    """The training data that a feature may be fitted on."""

    lexicon: Lexicon
    pairs: Sequence[Pair]
    #: The IDs of the languages that the model predicts for.
    languages: list[str]
    #: Returns the out-of-fold n-gram score of any pairs, of shape (n_pairs,).
    form_scores: Callable[[Sequence[Pair]], np.ndarray] = _get_zero_scores
    #: The pairs of the positive class. A pair's values must not depend on whether it is listed.
    positive_pairs: Sequence[Pair] = ()
    #: The random seed of the training.
    seed: int = 0


class FeatureObservation(NamedTuple):
    """The values of one topic for one pair."""

    topic: str
    pair: Pair
    lexicon: Lexicon
    #: By detail, which is the part of the value key after the slash.
    values: Mapping[str, float]
    #: By detail, the mean over the training pairs of the same two languages.
    typical_values: Mapping[str, float]

    def is_above_typical(self, detail: str) -> bool:
        """Return whether the value of `detail` exceeds that of a typical pair."""
        return self.values[detail] > self.typical_values[detail]

    @property
    def language_name(self) -> str:
        """The name of the first word's language."""
        return self.lexicon.profile.get_name(self.pair.language1)

    @property
    def other_language_name(self) -> str:
        """The name of the second word's language."""
        return self.lexicon.profile.get_name(self.pair.language2)


@dataclasses.dataclass(eq=False)
class Feature(abc.ABC):
    """A group of network inputs that describe the first word of each pair.

    A new feature must supply:

    - `name`, a class attribute that no other feature has.
    - `compute_values`, which returns its inputs to the network.
    - `describe_values`, which returns the text that an explanation prints for them.
    - An entry in `models.schema.PARTS` that lists its fields, so that it can be saved.

    A feature with fitted state must also be decorated with `dataclasses.dataclass(eq=False)`,
    keep all of that state in fields, and override `fit`. It may override `merge_folds`.

    No value may depend on the word's own dictionary entry or training label. Stored networks bind
    their inputs by value key, so a key and its meaning must never change: add a new feature.

    To use a feature, list its class in a `HeadConfig` of `models.classifiers`.
    `dates.FirstQuotation` is a short example.
    """

    #: Identifies the feature in `cache_key`. It is usually also the topic of its value keys.
    name: ClassVar[str]

    @property
    def cache_key(self) -> Hashable:
        """A key that is equal only for features with equal values, which heads then share."""
        field_values = (getattr(self, field.name) for field in dataclasses.fields(self))
        return self.name, *map(_to_field_key, field_values)

    @classmethod
    def fit(cls, context: FitContext) -> Self:
        """Return an instance fitted on `context`. The default suits a feature without fields."""
        return cls()

    def merge_folds(self, context: FitContext) -> Self:
        """Return the feature with no data held out, for a head that treats every word as new."""
        return self

    @abc.abstractmethod
    def compute_values(self, batch: PairBatch) -> FeatureValues:
        """Return finite arrays of shape (n_pairs,), by value keys of the form `topic/detail`.

        The keys must be the same for every `batch`, and no other feature of a head may have them.
        """

    @abc.abstractmethod
    def describe_values(self, observation: FeatureObservation) -> str:
        """Return a clause, without a full stop, that states the values of `observation.topic`.

        An explanation calls this once for each topic of `compute_values`.
        """


def _to_field_key(value: object) -> Hashable:
    if (
        isinstance(value, list)
        and len(value) < _COMPARED_LIST_LENGTH_LIMIT
        and all(isinstance(element, str) for element in value)
    ):
        return tuple(value)
    return id(value)


def add_topic(topic: str, values_by_detail: Mapping[str, np.ndarray]) -> FeatureValues:
    """Return `values_by_detail` with value keys of the form `topic/detail`."""
    return {f"{topic}/{detail}": values for detail, values in values_by_detail.items()}


def format_count(count: float, noun: str) -> str:
    """Return the rounded `count` with `noun`, as in `no letters`, `1 letter` or `2 letters`."""
    rounded_count = round(count)
    suffix = "" if rounded_count == 1 else "s"
    return f"{rounded_count or 'no'} {noun}{suffix}"
