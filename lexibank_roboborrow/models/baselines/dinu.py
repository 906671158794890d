"""The stacking ensembles of Dinu et al. (2024, sections 3.3, 3.4.1 and A.1.1)."""

import itertools
import warnings
from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import StackingClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import SGDClassifier
from sklearn.metrics import f1_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.svm import LinearSVC
from sklearn.utils.validation import check_is_fitted

from ...errors import RoboborrowError
from ...text.alignment import Pair
from ..estimators import PairClassifier
from .mismatches import extract_mismatch_ngrams
from .per_language import SEARCH_FOLD_COUNT, predict_log_odds

SVM_COSTS = (0.1, 1, 10)
SGD_LOSSES = ("hinge", "log_loss", "modified_huber", "squared_hinge", "perceptron")
MAX_SGD_ITERATIONS = 10_000
#: By representation, the alignments whose n-grams it uses.
ALIGNMENTS_BY_REPRESENTATION = {
    "graphic": ("graphic",),
    "phonemic": ("phonemic",),
    "both": ("graphic", "phonemic"),
}
MAX_NGRAM_LENGTH = 3
#: The number of candidates that are stacked.
ENSEMBLE_SIZE = 5
MAX_STACKING_FOLD_COUNT = 5


def _extract_feature_names(pair: Pair) -> list[str]:
    """Return each mismatch n-gram after its alignment and length, as in `graphic 2 e m>i m`."""
    names = []
    for alignment_name, alignment in (("graphic", pair.letters), ("phonemic", pair.sounds)):
        for ngram in extract_mismatch_ngrams(alignment, MAX_NGRAM_LENGTH, separator=" "):
            ngram_length = ngram.count(" ") // 2 + 1
            names.append(f"{alignment_name} {ngram_length} {ngram}")
    return names


def _build_base_estimators(seed: int) -> dict[str, BaseEstimator]:
    estimators = {"naive-bayes": MultinomialNB()}
    for cost in SVM_COSTS:
        estimators[f"svm-{cost}"] = LinearSVC(C=cost, random_state=seed)
    for loss in SGD_LOSSES:
        estimators[f"sgd-{loss}"] = SGDClassifier(
            loss=loss, class_weight="balanced", max_iter=MAX_SGD_ITERATIONS, random_state=seed
        )
    return estimators


class StackedEnsembleClassifier(PairClassifier):
    """A stack of the five best combinations of a base estimator and a feature subset.

    There are nine base estimators. The `representation` `graphic` or `phonemic` has three feature
    subsets, and `both` has nine.
    """

    def __init__(self, representation: str = "both", random_state: int = 0) -> None:
        self.representation = representation
        self.random_state = random_state

    def fit(self, X: Sequence[Pair], y: ArrayLike) -> Self:
        labels = self._encode_labels(X, y)
        self.vectorizer_ = CountVectorizer(
            analyzer=_extract_feature_names, binary=True, dtype=np.float64
        )
        matrix = self.vectorizer_.fit_transform(X)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            candidates = self._rank_candidates(matrix, labels)
            if not candidates:
                raise RoboborrowError(
                    "The training pairs have no mismatches in the representation "
                    f"{self.representation!r}."
                )
            fold_count = min(MAX_STACKING_FOLD_COUNT, np.bincount(labels).min())
            self.ensemble_ = StackingClassifier(candidates[:ENSEMBLE_SIZE], cv=fold_count)
            self.ensemble_.fit(matrix, labels)
        return self

    def _rank_candidates(
        self, matrix: sparse.csr_matrix, labels: np.ndarray
    ) -> list[tuple[str, Pipeline]]:
        """Return named, unfitted pipelines in descending order of cross-validated macro F1."""
        splitter = StratifiedKFold(SEARCH_FOLD_COUNT, shuffle=True, random_state=self.random_state)
        f1_by_name = {}
        pipeline_by_name = {}
        for subset_name, columns in self._iter_feature_subsets():
            submatrix = matrix[:, columns]
            for estimator_name, estimator in _build_base_estimators(self.random_state).items():
                name = f"{estimator_name} {subset_name}"
                predictions = cross_val_predict(estimator, submatrix, labels, cv=splitter)
                f1_by_name[name] = f1_score(labels, predictions, average="macro")
                selector = ColumnTransformer([("keep", "passthrough", columns)], sparse_threshold=1)
                pipeline_by_name[name] = make_pipeline(selector, estimator)
        ranked_names = sorted(f1_by_name, key=lambda name: -f1_by_name[name])
        return [(name, pipeline_by_name[name]) for name in ranked_names]

    def _iter_feature_subsets(self) -> Iterator[tuple[str, list[int]]]:
        """Yield the name and the column indices of each feature subset that is not empty."""
        name_parts = [name.split()[:2] for name in self.vectorizer_.get_feature_names_out()]
        representations = [self.representation]
        if self.representation == "both":
            representations = list(ALIGNMENTS_BY_REPRESENTATION)
        max_lengths = range(1, MAX_NGRAM_LENGTH + 1)
        for representation, max_length in itertools.product(representations, max_lengths):
            alignment_names = ALIGNMENTS_BY_REPRESENTATION[representation]
            columns = [
                column
                for column, (alignment_name, ngram_length) in enumerate(name_parts)
                if alignment_name in alignment_names and int(ngram_length) <= max_length
            ]
            if columns:
                yield f"{representation} {max_length}", columns

    def decision_function(self, X: Sequence[Pair]) -> np.ndarray:
        check_is_fitted(self)
        return predict_log_odds(self.ensemble_, self.vectorizer_.transform(X))
