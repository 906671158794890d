"""Base classes of the scikit-learn estimators on word pairs.

This module imports scikit-learn, so code that only predicts must import it lazily.
"""

import dataclasses
from collections.abc import Sequence
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_consistent_length, check_is_fitted
from threadpoolctl import threadpool_limits

from ..errors import RoboborrowError
from ..features.batch import PairBatch
from ..lexicon.lexicon import Lexicon
from ..text.alignment import Pair
from .grouping import group_related_pairs
from .head import Head, Scorer, iter_batches
from .head_config import ALL_EVIDENCE, EVIDENCE_CHOICES, HeadConfig
from .head_training import HeadTrainer, SyntheticPair
lazy from ..lexicon.corpus import Corpus
lazy from ..sources.dataset_directory import INSTALLED_DIRECTORY, DatasetDirectory


class PairClassifier(ClassifierMixin, BaseEstimator):
    """A binary classifier on a sequence of `Pair`. `classes_[1]` is the positive class."""

    classes_: np.ndarray
    #: If true, a model that was trained with segments requires them in every row.
    uses_segments: ClassVar[bool] = True

    def _encode_labels(self, X: Sequence[Pair], y: ArrayLike) -> np.ndarray:
        """Set `classes_`, and return `y` as indices into it, of shape (n_pairs,)."""
        check_consistent_length(X, y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        if len(self.classes_) != 2:
            raise RoboborrowError(
                f"The training labels `y` must contain 2 classes; got {self.classes_.tolist()}."
            )
        return labels

    def decision_function(self, X: Sequence[Pair]) -> np.ndarray:
        """Return the log odds of `classes_[1]`, of shape (n_pairs,)."""
        raise NotImplementedError

    def predict_proba(self, X: Sequence[Pair]) -> np.ndarray:
        """Return probabilities of shape (n_pairs, 2), in the order of `classes_`."""
        probabilities: np.ndarray = expit(self.decision_function(X)[:, None] * [-1, 1])
        return probabilities

    def predict(self, X: Sequence[Pair]) -> np.ndarray:
        """Return the more probable class of each pair, of shape (n_pairs,)."""
        # Scored first, so that an unfitted estimator raises NotFittedError.
        is_positive = self.decision_function(X) > 0
        predictions: np.ndarray = self.classes_[is_positive.astype(int)]
        return predictions

    def get_scorer(self) -> Scorer:
        """Return the part of the fitted estimator that a `PairModel` holds."""
        return _EstimatorScorer(self)


@dataclasses.dataclass
class _EstimatorScorer:
    """Adapts an estimator that has no separate prior to the `Scorer` protocol."""

    estimator: PairClassifier

    def compute_scores(self, batch: PairBatch) -> np.ndarray:
        return self.estimator.decision_function(batch.pairs)

    def compute_priors(self, batch: PairBatch) -> np.ndarray:
        return np.zeros(batch.row_count)


class HeadClassifier(PairClassifier):
    """An estimator that fits a `Head`, as the `config` of its subclass specifies.

    `evidence` is `all`, `forms` or `ngrams`. If `lexicon` is None, the installed one is used.
    """

    config: ClassVar[HeadConfig]

    def __init__(
        self, evidence: str = ALL_EVIDENCE, random_state: int = 0, lexicon: Lexicon | None = None
    ) -> None:
        self.evidence = evidence
        self.random_state = random_state
        self.lexicon = lexicon

    def fit(self, X: Sequence[Pair], y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit the head. Rows with the same value in `groups` share an internal fold.

        By default, `group_related_pairs` infers the groups from the words.
        """
        if self.evidence not in EVIDENCE_CHOICES:
            choices = ", ".join(EVIDENCE_CHOICES)
            raise RoboborrowError(f"`evidence` must be one of {choices}; got {self.evidence!r}.")
        labels = self._encode_labels(X, y)
        self.lexicon_ = self.lexicon or _load_installed_lexicon()
        group_ids = group_related_pairs(X) if groups is None else np.asarray(groups)
        # Sorting makes the result independent of the order of the rows.
        order = sorted(range(len(X)), key=lambda row: (X[row].key, labels[row]))
        sorted_pairs = [X[row] for row in order]
        sorted_labels = labels[order]
        synthetic_pairs = self._generate_synthetic_pairs(sorted_pairs, sorted_labels)
        trainer = HeadTrainer(self.config, self.evidence, self.lexicon_, self.random_state)
        with threadpool_limits(1):  # More threads would round differently.
            self.head_ = trainer.fit_head(
                sorted_pairs, sorted_labels, group_ids[order], synthetic_pairs
            )
        return self

    def _generate_synthetic_pairs(
        self, pairs: list[Pair], labels: np.ndarray
    ) -> list[SyntheticPair]:
        """Return additional training pairs. A subclass may override this; the default has none."""
        return []

    def decision_function(self, X: Sequence[Pair]) -> np.ndarray:
        check_is_fitted(self)
        scores = [
            self.head_.compute_scores(batch) for _, batch in iter_batches(list(X), self.lexicon_)
        ]
        return np.concatenate(scores) if scores else np.zeros(0)

    def get_scorer(self) -> Head:
        return self.head_


def _load_installed_lexicon() -> Lexicon:
    return Corpus.from_directory(DatasetDirectory.from_path(INSTALLED_DIRECTORY)).lexicon
