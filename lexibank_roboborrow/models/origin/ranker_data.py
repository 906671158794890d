"""The ranker's training set: sampled queries, their candidates' features, and the targets."""

import collections
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ...languages import wiktionary
from ...lexicon import meanings
from ...sources.records import FORMED
from .candidates import CandidateRetriever, Query
from .form_features import CandidateAlignments
from .labels import get_origin_kind
from .ranker import HYPOTHESES_PER_CANDIDATE, get_hypothesis_origins
from .ranker_features import LEVENSHTEIN_FEATURE, PROPORTION_FACTOR, RankerFeatures
from .ranker_training import RankerTargets
from .training_data import FORMED_WEIGHT, OriginTrainingData, to_comparison_key

#: The maximum number of queries without a meaning for one language and origin. The sample is
#: weighted to represent all such examples.
MAX_STRATUM_SIZE = 12_000
#: If a larger proportion of the queries states no source, their sources are imputed.
MAX_UNSTATED_PROPORTION = 0.5
#: The minimum value of `LEVENSHTEIN_FEATURE` for a candidate that is imputed as the source.
MIN_IMPUTED_SIMILARITY = 0.6 * PROPORTION_FACTOR


class TrainingQuery(NamedTuple):
    """A query that was made from a training example."""

    query: Query
    #: The index into `OriginTrainingData.examples`.
    example_index: int
    sample_weight: float


class RankerTrainingSet(NamedTuple):
    """Training queries with their candidates. Each array has a row for each query."""

    #: Indices into `OriginTrainingData.examples`.
    example_indices: np.ndarray
    sample_weight: np.ndarray
    #: These lack the scores of the n-gram models, which are fitted to this set.
    features: RankerFeatures
    alignments: CandidateAlignments
    #: True for a candidate that is a stated source, of shape (n_queries, n_columns).
    is_stated_source: np.ndarray

    @classmethod
    def from_queries(
        cls,
        data: OriginTrainingData,
        retriever: CandidateRetriever,
        training_queries: Sequence[TrainingQuery],
    ) -> RankerTrainingSet:
        """Retrieve the candidates of `training_queries`, and compare them with stated sources."""
        queries, example_indices, sample_weight = zip(*training_queries, strict=True)
        candidates = retriever.retrieve_candidates(queries)
        features = RankerFeatures.from_candidates(candidates, data.lexicon, data.labels)
        alignments = CandidateAlignments.from_candidates(
            candidates, retriever.index.language_tags, features.base_mask
        )
        source_languages = [data.examples[i].source_language for i in example_indices]
        source_keys = [_compute_source_keys(data, i) for i in example_indices]
        is_stated_source = [
            to_comparison_key(data.profile, source_languages[i], form) in source_keys[i]
            for i, form in zip(
                candidates.query_indices.tolist(), candidates.cited_forms, strict=True
            )
        ]
        return cls(
            example_indices=np.array(example_indices),
            sample_weight=np.array(sample_weight, np.float32),
            features=features,
            alignments=alignments,
            is_stated_source=candidates.scatter_values(is_stated_source) > 0,
        )

    @classmethod
    def from_batches(cls, batches: Sequence[RankerTrainingSet]) -> RankerTrainingSet:
        """Return the concatenation of `batches`."""
        return cls(
            np.concatenate([batch.example_indices for batch in batches]),
            np.concatenate([batch.sample_weight for batch in batches]),
            RankerFeatures.from_batches([batch.features for batch in batches]),
            CandidateAlignments.from_batches([batch.alignments for batch in batches]),
            np.concatenate([batch.is_stated_source for batch in batches]),
        )


def _compute_source_keys(data: OriginTrainingData, example_index: int) -> set[str]:
    source_language = data.examples[example_index].source_language
    return {
        to_comparison_key(data.profile, source_language, data.lexicon.get_spelling(word_index))
        for word_index in data.source_indices[example_index]
    }


def sample_training_queries(data: OriginTrainingData) -> list[TrainingQuery]:
    """Return the ranker's training queries, sampled by language and origin.

    A word whose meaning is available is queried both without and with it.
    """
    indices_by_stratum = collections.defaultdict(list)
    for example_index, example in enumerate(data.examples):
        indices_by_stratum[example.language, example.origin].append(example_index)
    glosses_by_language = {
        language_id: _load_glosses(language_name)
        for language_id, language_name in data.labels.language_names.items()
    }
    rng = np.random.default_rng(data.seed)
    training_queries = []
    for (language_id, origin), example_indices in indices_by_stratum.items():
        glosses = glosses_by_language[language_id]
        origin_weight = FORMED_WEIGHT if get_origin_kind(origin) == FORMED else 1.0
        sample_weight = origin_weight * max(len(example_indices) / MAX_STRATUM_SIZE, 1)
        for rank, example_index in enumerate(rng.permutation(example_indices).tolist()):
            example = data.examples[example_index]
            if rank < MAX_STRATUM_SIZE:
                query = Query(language_id, example.word)
                training_queries.append(TrainingQuery(query, example_index, sample_weight))
            first_gloss, _, _ = glosses.get(example.word, "").partition(";")
            if meaning := example.meaning or first_gloss:
                query = Query(language_id, example.word, meaning)
                training_queries.append(TrainingQuery(query, example_index, sample_weight=1.0))
    return training_queries


def _load_glosses(language_name: str) -> Mapping[str, str]:
    language = wiktionary.find_language(language_name)
    return meanings.load_glosses(language.code) if language else {}


def build_ranker_targets(
    data: OriginTrainingData, training_set: RankerTrainingSet
) -> RankerTargets:
    """Return which hypotheses agree with each query's stated origin and source."""
    features = training_set.features
    example_indices = training_set.example_indices
    origin_count = len(data.labels.origins)
    stated_origins = data.encode_origins()[example_indices, None]
    has_correct_origin = get_hypothesis_origins(features, origin_count) == stated_origins

    is_source = training_set.is_stated_source
    is_unstated = np.array([not data.examples[i].sources for i in example_indices.tolist()])
    should_impute = is_unstated.mean() > MAX_UNSTATED_PROPORTION
    if should_impute:
        # Without imputation, too few targets would show that a source resembles its word.
        is_similar = features.candidate_features[LEVENSHTEIN_FEATURE] >= MIN_IMPUTED_SIMILARITY
        is_source = np.where(is_unstated[:, None], is_similar, is_source)

    has_source = np.tile(is_source, HYPOTHESES_PER_CANDIDATE)
    is_correct_with_source = has_correct_origin[:, :-origin_count] & has_source
    # The hypothesis without a source is correct only if no hypothesis with one is.
    is_source_missing = ~is_correct_with_source.any(axis=1, keepdims=True)
    is_correct_without_source = has_correct_origin[:, -origin_count:] & is_source_missing
    is_correct = np.hstack([is_correct_with_source, is_correct_without_source])
    if not should_impute:
        # If no source is stated, every hypothesis with the stated origin is correct.
        is_correct[is_unstated] = has_correct_origin[is_unstated]
    return RankerTargets(has_correct_origin, is_correct)
