"""The baselines and the classifiers of Cristea et al. (2021, sections 2.1, 2.2 and 3.2)."""

import dataclasses
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted
lazy from sklearn.dummy import DummyClassifier
lazy from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
lazy from sklearn.feature_extraction.text import CountVectorizer
lazy from sklearn.metrics.pairwise import rbf_kernel
lazy from sklearn.model_selection import GridSearchCV, StratifiedKFold
lazy from sklearn.neural_network import MLPClassifier
lazy from sklearn.svm import SVC
lazy from sklearn.tree import DecisionTreeClassifier
lazy from xgboost.sklearn import XGBClassifier

from ...features.distances import compute_edit_distances
from ...text.alignment import Alignment, Pair, remove_gaps
from ...text.profile import Profile
from ..estimators import PairClassifier
from .mismatches import extract_mismatch_ngrams, extract_padded_ngrams
from .per_language import SEARCH_FOLD_COUNT, predict_log_odds
from .shifts import Lenitions, find_consonant_shifts, list_lenitions

#: The maximum n-gram lengths that are searched (footnote 1).
MAX_NGRAM_LENGTHS = (1, 2, 3)
#: The values of the SVM's `C` that are searched.
SVM_COSTS = (1, 3, 10, 100)
#: The values of the SVM's `gamma` that are searched, as multiples of scikit-learn's `scale`, which
#: adapts to the variance of the features.
GAMMA_FACTORS = (0.25, 0.5, 1.0)
#: Prevents a division by zero for constant features.
MIN_FEATURE_VARIANCE = 1e-9

type ParameterGrid = dict[str, Sequence[str | float]]


def get_alignment(pair: Pair, phonemic: bool) -> Alignment:
    """Return the alignment of the phonemes if `phonemic`, and otherwise that of the letters."""
    return pair.sounds if phonemic else pair.letters


def compute_pair_distances(pairs: Sequence[Pair], phonemic: bool) -> np.ndarray:
    """Return the edit distance between the two words of each pair, of shape (n_pairs,)."""
    alignments = [get_alignment(pair, phonemic) for pair in pairs]
    first_words = [remove_gaps(upper_row) for upper_row, _ in alignments]
    second_words = [remove_gaps(lower_row) for _, lower_row in alignments]
    return compute_edit_distances(first_words, second_words)


def apply_edit_rules(profile: Profile, language_id: str, word: str, etymon: str) -> str:
    """Return the normalised `word` after the first matching rule of etc/edits.csv (footnote 6)."""
    for rule in profile.get_rows("edits", language_id):
        if re.search(rule["Etymon"], etymon) and re.search(rule["Pattern"], word):
            return re.sub(rule["Pattern"], rule["Replacement"], word)
    return word


class SimpleBaselineClassifier(PairClassifier):
    """The `algorithm` `majority`, or `edit-distance`: a decision stump on the edit distance."""

    def __init__(
        self, algorithm: str = "majority", phonemic: bool = False, random_state: int = 0
    ) -> None:
        self.algorithm = algorithm
        self.phonemic = phonemic
        self.random_state = random_state

    def fit(self, X: Sequence[Pair], y: ArrayLike) -> Self:
        distances = compute_pair_distances(X, self.phonemic)
        labels = self._encode_labels(X, y)
        if self.algorithm == "majority":
            self.estimator_ = DummyClassifier()
        else:
            self.estimator_ = DecisionTreeClassifier(max_depth=1, random_state=self.random_state)
        self.estimator_.fit(distances[:, None], labels)
        return self

    def decision_function(self, X: Sequence[Pair]) -> np.ndarray:
        check_is_fitted(self)
        distances = compute_pair_distances(X, self.phonemic)
        return predict_log_odds(self.estimator_, distances[:, None])


@dataclasses.dataclass
class _PairAnalyzer:
    """The `analyzer` of a `CountVectorizer`, which returns the feature names of a pair."""

    phonemic: bool
    max_ngram_length: int
    #: The consonant shifts to detect, or None if the etymon is not read.
    lenitions: Lenitions | None

    def __call__(self, pair: Pair) -> list[str]:
        alignment = get_alignment(pair, self.phonemic)
        word_row, _ = alignment
        names = extract_padded_ngrams(remove_gaps(word_row), self.max_ngram_length, separator=" ")
        if self.lenitions is not None:
            names += extract_mismatch_ngrams(alignment, self.max_ngram_length, separator=" ")
            shifts = find_consonant_shifts(alignment, self.lenitions)
            names += [f"shift {shift}" for shift in shifts]
        return names


class _FittedGridSearch(NamedTuple):
    """A grid search for one n-gram range and one `gamma`, with the data needed to predict."""

    grid_search: GridSearchCV
    #: The parameter of the RBF kernel, or None if the estimator is not an SVM.
    gamma: float | None
    vectorizer: CountVectorizer
    training_matrix: sparse.csr_matrix


class NgramSearchClassifier(PairClassifier):
    """A classifier on a word's n-grams, whose range and hyperparameters a grid search selects.

    `algorithm` is `random-forest`, `gradient-boosting`, `mlp`, `xgboost`, `svm` or `svm-etymon`.
    The last adds the alignment's n-grams, the consonant shifts of `profile` and the edit distance.
    """

    def __init__(
        self,
        algorithm: str = "svm",
        phonemic: bool = False,
        random_state: int = 0,
        profile: Profile | None = None,
    ) -> None:
        self.algorithm = algorithm
        self.phonemic = phonemic
        self.random_state = random_state
        self.profile = profile

    @property
    def _uses_etymon(self) -> bool:
        return self.algorithm == "svm-etymon"

    def fit(self, X: Sequence[Pair], y: ArrayLike) -> Self:
        labels = self._encode_labels(X, y)
        lenitions = None
        if self._uses_etymon:
            lenitions = list_lenitions(self.profile or Profile(), self.phonemic)
        searches: list[_FittedGridSearch] = []
        for max_ngram_length in MAX_NGRAM_LENGTHS:
            analyzer = _PairAnalyzer(self.phonemic, max_ngram_length, lenitions)
            vectorizer = CountVectorizer(analyzer=analyzer, binary=True, dtype=np.float32).fit(X)
            matrix = self._build_feature_matrix(X, vectorizer)
            for grid_search, gamma in self._iter_grid_searches(matrix, labels):
                searches.append(_FittedGridSearch(grid_search, gamma, vectorizer, matrix))
        self.best_search_ = max(searches, key=lambda search: search.grid_search.best_score_)
        return self

    def _iter_grid_searches(
        self, matrix: sparse.csr_matrix, labels: np.ndarray
    ) -> Iterator[tuple[GridSearchCV, float | None]]:
        """Yield fitted searches: for an SVM one with each `gamma`, otherwise one with None."""
        splitter = StratifiedKFold(SEARCH_FOLD_COUNT, shuffle=True, random_state=self.random_state)
        if not self.algorithm.startswith("svm"):
            estimator, grid = _build_search_space(self.algorithm, self.random_state)
            yield GridSearchCV(estimator, grid, cv=splitter).fit(matrix, labels), None
            return
        variance = matrix.power(2).mean() - matrix.mean() ** 2
        base_gamma = 1 / (matrix.shape[1] * max(variance, MIN_FEATURE_VARIANCE))
        for gamma in base_gamma * np.array(GAMMA_FACTORS):
            # One kernel matrix serves all folds and costs, many times faster than libsvm's kernel.
            grid_search = GridSearchCV(SVC(kernel="precomputed"), {"C": SVM_COSTS}, cv=splitter)
            yield grid_search.fit(rbf_kernel(matrix, gamma=gamma), labels), gamma

    def _build_feature_matrix(
        self, pairs: Sequence[Pair], vectorizer: CountVectorizer
    ) -> sparse.csr_matrix:
        """Return a matrix of shape (n_pairs, n_features)."""
        matrix = vectorizer.transform(pairs)
        if not self._uses_etymon:
            return matrix
        distances = compute_pair_distances(pairs, self.phonemic)
        return sparse.hstack([matrix, distances[:, None]], format="csr", dtype=np.float32)

    def decision_function(self, X: Sequence[Pair]) -> np.ndarray:
        check_is_fitted(self)
        search = self.best_search_
        matrix = self._build_feature_matrix(X, search.vectorizer)
        if search.gamma is not None:
            matrix = rbf_kernel(matrix, search.training_matrix, gamma=search.gamma)
        return predict_log_odds(search.grid_search, matrix)


def _build_search_space(algorithm: str, seed: int) -> tuple[BaseEstimator, ParameterGrid]:
    """Return an estimator and its grid. The paper specifies no grids, so these are roboborrow's."""
    boosting_grid: ParameterGrid = {"max_depth": [3, 6], "learning_rate": [0.1, 0.3]}
    if algorithm == "random-forest":
        estimator = RandomForestClassifier(n_estimators=200, random_state=seed)
        return estimator, {"max_features": ["sqrt", 0.05]}
    if algorithm == "gradient-boosting":
        estimator = GradientBoostingClassifier(
            n_estimators=300, max_features=0.2, random_state=seed
        )
        return estimator, boosting_grid
    if algorithm == "mlp":
        # Training stops when the score on a tenth of the training rows no longer improves.
        estimator = MLPClassifier(
            hidden_layer_sizes=(64,), early_stopping=True, max_iter=1000, random_state=seed
        )
        return estimator, {"alpha": [0.01, 0.1, 1.0]}
    estimator = XGBClassifier(n_estimators=300, min_child_weight=0.3, n_jobs=1, random_state=seed)
    return estimator, boosting_grid
