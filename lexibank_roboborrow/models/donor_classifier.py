"""A fast classifier of a word's donor language, given that the word is not from the ancestor.

It only supplies the text of a prediction's note, and no reported probability depends on it. The
origin model's search is more accurate, and a hundred times slower.
"""

import dataclasses
from collections.abc import Sequence
from typing import Self

import numpy as np
lazy from scipy.special import log_softmax, softmax
lazy from sklearn.linear_model import LogisticRegression
lazy from threadpoolctl import threadpool_limits

from ..features.base import Feature, FitContext
from ..features.batch import PairBatch
from ..features.phonetic_similarity import ForeignSimilarity, SisterReflexSimilarity
from ..lexicon.lexicon import Lexicon
from ..text.alignment import Pair
from .origin.candidates import Query
from .origin.embedding_bag import EmbeddingBag
from .origin.form_features import extract_word_ngrams, fit_cross_validated

MAX_NGRAM_COUNT = 40_000
NGRAM_EPOCH_COUNT = 4
NGRAM_LEARNING_RATE = 0.25

#: The n-gram log probabilities are clipped to this minimum, then mapped to the range -2 to 2.
MIN_LOG_PROBABILITY = -8
LOG_PROBABILITY_SCALE = 0.5
LOG_PROBABILITY_OFFSET = 2
REFLEX_SIMILARITY_SCALE = 2

REGRESSION_PENALTY = 1 / 0.3
REGRESSION_TOLERANCE = 1e-3
MAX_REGRESSION_ITERATIONS = 500


@dataclasses.dataclass
class DonorClassifier:
    """A multinomial logistic regression on n-gram scores and two phonetic similarity features."""

    #: The class labels, sorted.
    origins: list[str]
    #: The weights of a word's n-grams for each origin.
    word_ngram_weights: EmbeddingBag
    foreign_similarity: ForeignSimilarity
    reflex_similarity: SisterReflexSimilarity
    #: The coefficients, of shape (n_inputs, n_origins). The last row is the intercept.
    weights: np.ndarray

    @classmethod
    def fit(
        cls, lexicon: Lexicon, pairs: Sequence[Pair], stated_origins: Sequence[str], seed: int
    ) -> Self:
        """Return the classifier for `pairs` of a word and its remote etymon, which may be empty.

        `stated_origins` has the label of each pair, and must contain at least 3 distinct values.
        """
        origins, labels = np.unique(stated_origins, return_inverse=True)
        queries = [Query(pair.language1, pair.word1) for pair in pairs]
        one_hot_labels = np.eye(len(origins), dtype=np.float32)[labels]
        sample_weight = np.ones(len(pairs))
        folds = np.array([Lexicon.get_partition(pair.word1) for pair in pairs])
        word_ngram_weights, ngram_scores = fit_cross_validated(
            lambda rows: extract_word_ngrams([queries[row] for row in rows]),
            one_hot_labels,
            sample_weight,
            folds,
            MAX_NGRAM_COUNT,
            NGRAM_EPOCH_COUNT,
            NGRAM_LEARNING_RATE,
            seed,
        )
        context = FitContext(lexicon, pairs, sorted({pair.language1 for pair in pairs}))
        classifier = cls(
            origins=origins.tolist(),
            word_ngram_weights=word_ngram_weights,
            foreign_similarity=ForeignSimilarity.fit(context),
            reflex_similarity=SisterReflexSimilarity.fit(context),
            weights=np.zeros(0),
        )
        inputs = classifier._compute_inputs(
            PairBatch(pairs, lexicon),
            rows=np.arange(len(pairs)),
            ngram_scores=ngram_scores,
            has_etymon=np.array([bool(pair.word2) for pair in pairs]),
        )
        classifier.weights = _fit_regression_weights(inputs, labels)
        return classifier

    def predict_proba(
        self, batch: PairBatch, rows: np.ndarray, has_etymon: np.ndarray
    ) -> np.ndarray:
        """Return probabilities of shape (n_rows, n_origins) for the first words at `rows`.

        `has_etymon`, of shape (n_rows,), is true where the second word is the first one's etymon.
        """
        queries = [Query(str(batch.languages[row]), batch.words[row]) for row in rows.tolist()]
        ngram_scores = self.word_ngram_weights.embed_ngrams(extract_word_ngrams(queries))
        inputs = self._compute_inputs(batch, rows, ngram_scores, has_etymon)
        probabilities: np.ndarray = softmax(inputs @ self.weights, axis=1)
        return probabilities

    def _compute_inputs(
        self, batch: PairBatch, rows: np.ndarray, ngram_scores: np.ndarray, has_etymon: np.ndarray
    ) -> np.ndarray:
        """Return the inputs of the regression, of shape (n_rows, n_inputs)."""
        foreign_similarities = _stack_feature_values(batch, self.foreign_similarity)[rows]
        reflex_similarities = np.zeros((len(rows), self.reflex_similarity.value_count), np.float32)
        if has_etymon.any():
            batch_similarities = _stack_feature_values(batch, self.reflex_similarity)
            reflex_similarities[has_etymon] = batch_similarities[rows[has_etymon]]
        log_probabilities = log_softmax(ngram_scores, axis=1).clip(MIN_LOG_PROBABILITY)
        columns = [
            log_probabilities * LOG_PROBABILITY_SCALE + LOG_PROBABILITY_OFFSET,
            foreign_similarities,
            reflex_similarities * REFLEX_SIMILARITY_SCALE,
            has_etymon,
            np.ones(len(rows)),
        ]
        return np.column_stack(columns).astype(np.float32)


def _stack_feature_values(batch: PairBatch, feature: Feature) -> np.ndarray:
    """Return the values of `feature`, of shape (n_pairs, n_values)."""
    return np.column_stack(list(batch.get_feature_values(feature).values()))


def _fit_regression_weights(inputs: np.ndarray, labels: np.ndarray) -> np.ndarray:
    # This imports scikit-learn first: `threadpool_limits` only affects libraries that are loaded.
    regression = LogisticRegression(
        alpha=REGRESSION_PENALTY,
        tol=REGRESSION_TOLERANCE,
        max_iter=MAX_REGRESSION_ITERATIONS,
        fit_intercept=False,
    )
    with threadpool_limits(1):  # More threads would round differently.
        weights: np.ndarray = regression.fit(inputs, labels).coef_.T
    return weights
