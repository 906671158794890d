"""A meta-estimator with one model for each language or pair of languages, as in both papers."""

import collections
from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, clone
from sklearn.utils.validation import check_is_fitted

from ...text.alignment import Pair
from ..estimators import PairClassifier

#: The number of folds in the baselines' hyperparameter searches.
SEARCH_FOLD_COUNT = 3
#: Those searches require an example of each class in each fold.
MIN_CLASS_SIZE = SEARCH_FOLD_COUNT
#: Probabilities are clipped to this minimum, which keeps the log odds finite.
MIN_PROBABILITY = 1e-9


def predict_log_odds(estimator: BaseEstimator, X: np.ndarray | sparse.csr_matrix) -> np.ndarray:
    """Return log odds of shape (n_rows,), or the margins if `estimator` has no probabilities."""
    scores: np.ndarray
    if hasattr(estimator, "predict_proba"):
        probabilities = estimator.predict_proba(X).astype(float).clip(MIN_PROBABILITY)
        scores = np.log(probabilities[:, 1]) - np.log(probabilities[:, 0])
    else:
        scores = estimator.decision_function(X)
    return scores


def _group_rows_by_languages(pairs: Sequence[Pair]) -> dict[tuple[str, str], list[int]]:
    rows_by_languages = collections.defaultdict(list)
    for row, pair in enumerate(pairs):
        rows_by_languages[pair.language1, pair.language2].append(row)
    return rows_by_languages


class PerLanguageClassifier(PairClassifier):
    """Fits a clone of `estimator` for each ordered pair of languages.

    Where a class has fewer than `MIN_CLASS_SIZE` examples, the score is the log of the smoothed
    class ratio. For languages that are not in the training data, it is 0.
    """

    def __init__(self, estimator: PairClassifier) -> None:
        self.estimator = estimator

    def fit(self, X: Sequence[Pair], y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit the clones. `groups` is ignored, and accepted because `HeadClassifier` takes it."""
        labels = self._encode_labels(X, y)
        self.estimators_: dict[tuple[str, str], PairClassifier] = {}
        self.prior_log_odds_: dict[tuple[str, str], float] = {}
        for languages, rows in _group_rows_by_languages(X).items():
            negative_count, positive_count = np.bincount(labels[rows], minlength=2)
            self.prior_log_odds_[languages] = np.log((positive_count + 1) / (negative_count + 1))
            if min(negative_count, positive_count) >= MIN_CLASS_SIZE:
                pairs = [X[row] for row in rows]
                self.estimators_[languages] = clone(self.estimator).fit(pairs, labels[rows])
        return self

    def decision_function(self, X: Sequence[Pair]) -> np.ndarray:
        check_is_fitted(self)
        scores = np.zeros(len(X))
        for languages, rows in _group_rows_by_languages(X).items():
            if languages in self.estimators_:
                pairs = [X[row] for row in rows]
                scores[rows] = self.estimators_[languages].decision_function(pairs)
            else:
                scores[rows] = self.prior_log_odds_.get(languages, 0.0)
        return scores
