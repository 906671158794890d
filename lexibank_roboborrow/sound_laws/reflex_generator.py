"""Generation of regular reflexes, with one classifier for the outcome of each etymon letter."""

import collections
import dataclasses
import functools
import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
lazy from scipy import sparse
lazy from sklearn.svm import LinearSVC

from ..text.normalization import strip_accents
from .outcomes import align_letters
from .units import ENDING, Unit, is_vowel_letter

#: A letter's outcome must occur this many times to become a class.
MIN_OUTCOME_COUNT = 4
#: A feature must occur this many times to get a weight.
MIN_FEATURE_COUNT = 3
SVM_C = 0.05
SVM_TOLERANCE = 0.1
#: Weights are stored as int8 multiples of this.
WEIGHT_SCALE = 0.04
_MAX_QUANTIZED_WEIGHT = 127

#: Context windows, each as the numbers of letters before and after the current letter.
LETTER_WINDOWS = ((1, 0), (2, 0), (3, 0), (0, 1), (0, 2), (0, 3), (0, 4), (1, 1), (1, 2), (2, 1))
#: The same for the word's shape, in which a letter is reduced to consonant or vowel.
SHAPE_WINDOWS = ((1, 1), (2, 2), (1, 3))
_LEFT_PADDING = "####"
_RIGHT_PADDING = "#####"
# The values at which features are clipped.
_MIN_STRESS_DISTANCE = -2
_MAX_REMAINING_LETTER_COUNT = 6
_MAX_LAST_LETTER_DISTANCE = 4


class SegmentedReflex(NamedTuple):
    """An inherited word, segmented into the outcomes of its etymon's units."""

    language_id: str
    units: Sequence[Unit]
    #: One outcome per unit.
    outcomes: list[str]


@dataclasses.dataclass
class LetterClassifier:
    """A linear classifier that predicts the outcome of one letter from its context."""

    feature_names: list[str]
    outcomes: list[str]
    #: Integers of shape (n_features, n_outcomes), in units of `WEIGHT_SCALE`.
    weights: np.ndarray

    @classmethod
    def fit(cls, samples: Sequence[tuple[list[str], str]]) -> LetterClassifier:
        """Fit a classifier to `samples`, each a list of feature names with an outcome."""
        outcome_counts = collections.Counter(outcome for _, outcome in samples)
        feature_rows = []
        y = []
        for features, outcome in samples:
            if outcome_counts[outcome] >= MIN_OUTCOME_COUNT:
                feature_rows.append(features)
                y.append(outcome)
        if len(set(y)) < 2:
            majority_outcome = max(sorted(outcome_counts), key=outcome_counts.__getitem__)
            return cls([], [majority_outcome], np.zeros((0, 1), np.int8))

        feature_counts = collections.Counter(name for row in feature_rows for name in row)
        feature_names = sorted(
            name
            for name, feature_count in feature_counts.items()
            if feature_count >= MIN_FEATURE_COUNT
        )
        unfitted = cls(feature_names, outcomes=[], weights=np.zeros(0))
        svm = LinearSVC(C=SVM_C, tol=SVM_TOLERANCE, dual=True, fit_intercept=False, random_state=0)
        svm.fit(unfitted._build_feature_matrix(feature_rows), y)

        # A binary SVM has one row of coefficients, for its second class.
        coefficients = svm.coef_ if len(svm.classes_) > 2 else svm.coef_ * [[-1], [1]]
        weights = _quantize_weights(coefficients.T)
        nonzero_rows = np.flatnonzero(weights.any(axis=1))
        return cls(
            feature_names=[feature_names[row] for row in nonzero_rows],
            outcomes=svm.classes_.tolist(),
            weights=weights[nonzero_rows],
        )

    def predict(self, feature_rows: Sequence[list[str]]) -> list[str]:
        """Return an outcome for each list of feature names."""
        scores = self._build_feature_matrix(feature_rows) @ self.weights
        return [self.outcomes[index] for index in scores.argmax(axis=1)]

    @functools.cached_property
    def _feature_indices(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.feature_names)}

    def _build_feature_matrix(self, feature_rows: Sequence[list[str]]) -> sparse.csr_matrix:
        """Return a matrix of shape (n_rows, n_features). Unknown features are ignored."""
        feature_indices = self._feature_indices
        column_indices: list[int] = []
        row_offsets = [0]
        for row in feature_rows:
            column_indices += [feature_indices[name] for name in row if name in feature_indices]
            row_offsets.append(len(column_indices))
        return sparse.csr_matrix(
            (np.ones(len(column_indices)), np.array(column_indices, np.int32), row_offsets),
            shape=(len(feature_rows), len(self.feature_names)),
        )


@dataclasses.dataclass
class ReflexGenerator:
    """A transducer that rewrites an etymon from left to right, for any fitted language."""

    #: By letter without accents, or by ending with its hyphen.
    classifiers: dict[str, LetterClassifier]

    @classmethod
    def fit(cls, reflexes: Sequence[SegmentedReflex]) -> ReflexGenerator:
        """Fit one classifier per letter or ending, on the words of all languages together."""
        samples_by_key = collections.defaultdict(list)
        for reflex in reflexes:
            keys = _list_classifier_keys(reflex.units)
            outcomes = _list_letter_outcomes(reflex)
            for position, context in enumerate(_iter_context_features(reflex.units)):
                features = _build_features(reflex.language_id, context, outcomes[:position])
                # Interning saves memory, since the same names recur in many samples.
                features = list(map(sys.intern, features))
                samples_by_key[keys[position]].append((features, outcomes[position]))
        return cls(
            {key: LetterClassifier.fit(samples_by_key[key]) for key in sorted(samples_by_key)}
        )

    def predict(self, etymons: Sequence[tuple[str, Sequence[Unit]]]) -> list[str]:
        """Return the regular reflex for each pair of language ID and etymon units."""
        language_ids = [language_id for language_id, _ in etymons]
        contexts = [list(_iter_context_features(units)) for _, units in etymons]
        key_rows = [_list_classifier_keys(units) for _, units in etymons]
        outputs: list[list[str]] = [[] for _ in etymons]
        # All words advance together, so that each classifier runs once per position.
        for position in range(max(map(len, key_rows), default=0)):
            rows_by_key = collections.defaultdict(list)
            for row, keys in enumerate(key_rows):
                if position < len(keys):
                    rows_by_key[keys[position]].append(row)
            for key, rows in rows_by_key.items():
                feature_rows = [
                    _build_features(language_ids[row], contexts[row][position], outputs[row])
                    for row in rows
                ]
                outcomes = self._predict_outcomes(key, feature_rows)
                for row, outcome in zip(rows, outcomes, strict=True):
                    outputs[row].append(outcome)
        return ["".join(outcomes) for outcomes in outputs]

    def _predict_outcomes(self, key: str, feature_rows: Sequence[list[str]]) -> list[str]:
        """Return one outcome per row. A letter or ending that has no classifier is copied."""
        if key in self.classifiers:
            return self.classifiers[key].predict(feature_rows)
        return [key.lstrip("-")] * len(feature_rows)


def _quantize_weights(weights: np.ndarray) -> np.ndarray:
    scaled_weights: np.ndarray = (weights / WEIGHT_SCALE).round()
    return scaled_weights.clip(-_MAX_QUANTIZED_WEIGHT, _MAX_QUANTIZED_WEIGHT).astype(np.int8)


def _list_letters(units: Sequence[Unit]) -> list[tuple[str, Unit]]:
    """Return each letter with its unit. The ending counts as one letter."""
    letters = []
    for unit in units:
        if unit.environment == ENDING:
            letters.append((unit.text, unit))
        else:
            letters += [(letter, unit) for letter in unit.text]
    return letters


def _list_letter_outcomes(reflex: SegmentedReflex) -> list[str]:
    """Return the outcome of each element of `_list_letters(reflex.units)`."""
    letter_outcomes = []
    for unit, outcome in zip(reflex.units, reflex.outcomes, strict=True):
        if unit.environment == ENDING:
            letter_outcomes.append(outcome)
        else:
            letter_outcomes += align_letters(unit.text, outcome).outcomes
    return letter_outcomes


def _list_classifier_keys(units: Sequence[Unit]) -> list[str]:
    return [_to_classifier_key(letter) for letter, _ in _list_letters(units)]


def _to_classifier_key(letter: str) -> str:
    """Return the key of a letter's classifier. Long and short vowels differ only in a feature."""
    if letter[0] == "-":
        return letter
    return strip_accents(letter) or letter


def _to_shape_symbol(key: str) -> str:
    """Return `V` for a vowel, `C` for a consonant, `#` for padding and `-` for an ending."""
    if key[0] in "#-":
        return key[0]
    return "V" if is_vowel_letter(key[0]) else "C"


def _iter_context_features(units: Sequence[Unit]) -> Iterator[list[str]]:
    """Yield each letter's features that depend only on the etymon. Model files store the names."""
    letters = _list_letters(units)
    keys = [*_LEFT_PADDING, *(_to_classifier_key(letter) for letter, _ in letters), *_RIGHT_PADDING]
    shape = [_to_shape_symbol(key) for key in keys]
    last_key = keys[-len(_RIGHT_PADDING) - 1]
    for position, (letter, unit) in enumerate(letters):
        i = position + len(_LEFT_PADDING)
        remaining_count = len(letters) - position
        features = [
            "any",
            letter,
            f"in {unit.text}",
            f"in {unit.text} {unit.environment}",
            f"{letter} {unit.environment}",
            f"{letter} {unit.environment} {unit.condition}",
            f"{letter} {unit.environment} {keys[i + 1]}",
            f"stress {max(unit.stress_distance, _MIN_STRESS_DISTANCE)}",
            f"left {min(remaining_count, _MAX_REMAINING_LETTER_COUNT)}",
            f"ends {last_key} {min(remaining_count, _MAX_LAST_LETTER_DISTANCE)}",
            f"then {keys[i + 2]}",
            f"{shape[i - 1]} _ {keys[i + 1]}",
            f"{keys[i - 1]} _ {shape[i + 1]}",
        ]
        for before, after in LETTER_WINDOWS:
            features.append(f"{before} {' '.join(keys[i - before : i + after + 1])}")
        for before, after in SHAPE_WINDOWS:
            features.append(f"shape {before} {''.join(shape[i - before : i + after + 1])}")
        yield features


def _build_features(
    language_id: str, context_features: list[str], previous_outcomes: list[str]
) -> list[str]:
    """Return one letter's features, given the outcomes of the letters before it.

    Each feature occurs once for this language and once for all languages, so that a language with
    little data benefits from the others.
    """
    output = "".join(previous_outcomes)
    features = [
        *context_features,
        f"wrote {output[-1:]}",
        f"wrote {output[-2:]}",
        # The stored name contains the repr of a list.
        f"last {previous_outcomes[-1:]}",
    ]
    return features + [f"{language_id}: {feature}" for feature in features]
