"""The etymon's other reflexes, in sister languages and as doublets. Their labels are never read."""

import dataclasses
import functools
from typing import Self

import numpy as np

from ..lexicon.citation_index import find_matching_ranges
from ..text.normalization import strip_accents
from .base import Feature, FeatureObservation, FeatureValues, FitContext, add_topic
from .batch import PairBatch
from .distances import compute_edit_distances

#: Scores are stored with this precision.
SCORE_DECIMAL_PLACES = 2
#: In the weighted mean score, a reflex's weight is exp(-DISTANCE_DECAY * distance to the word).
DISTANCE_DECAY = 5
#: The weight of a score of 0 that is added to that mean.
SHRINKAGE_WEIGHT = 0.1
_SISTER_TOPIC = "sisters"
_DOUBLET_TOPIC = "doublets"


def average_by_row(rows: np.ndarray, values: np.ndarray, row_count: int) -> np.ndarray:
    """Return each row's mean of `values`, or 0 if it has none, of shape (row_count,).

    `rows` has the row index of each value.
    """
    value_counts = np.bincount(rows, minlength=row_count)
    means: np.ndarray = np.bincount(rows, values, row_count) / np.maximum(value_counts, 1)
    return means


@dataclasses.dataclass(eq=False)
class SiblingReflexes(Feature):
    """How learned the forms of the stem's other reflexes are, by their n-gram scores.

    Each field has one element for each reflex, sorted by stem.
    """

    name = "reflexes"
    stems: list[str]
    languages: list[str]
    words: list[str]
    #: The out-of-fold n-gram score of the reflex and its stem.
    scores: np.ndarray

    @classmethod
    def fit(cls, context: FitContext) -> Self:
        ancestor_ids = {pair.language2 for pair in context.pairs}
        lexicon_pairs = [
            pair for pair in context.lexicon.reflexes if pair.language2 in ancestor_ids
        ]
        pair_by_key = {
            (pair.word2, pair.language1, pair.word1): pair
            for pair in (*lexicon_pairs, *context.pairs)
        }
        pairs = [pair_by_key[key] for key in sorted(pair_by_key)]
        return cls(
            stems=[pair.word2 for pair in pairs],
            languages=[pair.language1 for pair in pairs],
            words=[pair.word1 for pair in pairs],
            scores=context.form_scores(pairs).round(SCORE_DECIMAL_PLACES),
        )

    @functools.cached_property
    def _field_arrays(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """`stems`, `languages` and `words` as arrays."""
        return np.array(self.stems, object), np.array(self.languages), np.array(self.words, object)

    def _find_siblings(self, batch: PairBatch) -> tuple[np.ndarray, np.ndarray]:
        """Return the row and the index of each reflex of a row's stem, except its own entry."""
        stems, languages, words = self._field_arrays
        rows, indices = find_matching_ranges(stems, np.array(batch.other_words, object))
        is_sibling = ~batch.lexicon.is_own_entry(
            batch.languages[rows],
            np.array(batch.words, object)[rows],
            languages[indices],
            words[indices],
        )
        return rows[is_sibling], indices[is_sibling]

    def compute_values(self, batch: PairBatch) -> FeatureValues:
        stems, languages, words = self._field_arrays
        rows, indices = self._find_siblings(batch)
        scores = self.scores[indices]
        # One call on the joined words is faster than one for each word.
        siblings = strip_accents("\n".join(words[indices])).split("\n")[: len(indices)]
        row_words = batch.unaccented_words
        word_distances = compute_edit_distances(siblings, [row_words[row] for row in rows.tolist()])
        stem_distances = compute_edit_distances(siblings, stems[indices].tolist())
        is_doublet = languages[indices] == batch.languages[rows]
        values: FeatureValues = {}
        for topic, mask in ((_SISTER_TOPIC, ~is_doublet), (_DOUBLET_TOPIC, is_doublet)):
            statistics = _summarize_siblings(
                row_count=batch.row_count,
                rows=rows[mask],
                scores=scores[mask],
                word_distances=word_distances[mask],
                stem_distances=stem_distances[mask],
            )
            values |= add_topic(topic, statistics)
        return values

    def describe_values(self, observation: FeatureObservation) -> str:
        if observation.topic == _SISTER_TOPIC:
            subject = "the stem's reflexes in sister languages"
        else:
            subject = f"the stem's other reflexes in {observation.language_name}"
        if not observation.values["any"]:
            return f"none of {subject} is known"
        return f"{subject} look {'learned' if observation.values['score'] > 0 else 'inherited'}"


def _summarize_siblings(
    *,
    row_count: int,
    rows: np.ndarray,
    scores: np.ndarray,
    word_distances: np.ndarray,
    stem_distances: np.ndarray,
) -> dict[str, np.ndarray]:
    """Return statistics of shape (row_count,) by detail, from arrays of shape (n_siblings,)."""
    sibling_counts = np.bincount(rows, minlength=row_count)
    min_scores = np.full(row_count, np.inf)
    np.minimum.at(min_scores, rows, scores)
    max_scores = np.full(row_count, -np.inf)
    np.maximum.at(max_scores, rows, scores)
    # A reflex that is similar to the word is likely to have the same origin.
    weights = np.exp(-DISTANCE_DECAY * word_distances)
    weight_sums = np.bincount(rows, weights, row_count) + SHRINKAGE_WEIGHT
    return {
        "count": np.log1p(sibling_counts),
        "any": np.sign(sibling_counts),
        "score": average_by_row(rows, scores, row_count),
        "unlike": average_by_row(rows, word_distances, row_count),
        "worn": average_by_row(rows, stem_distances, row_count),
        "lowest": np.where(sibling_counts, min_scores, 0),
        "highest": np.where(sibling_counts, max_scores, 0),
        "alike": np.bincount(rows, weights * scores, row_count) / weight_sums,
    }
