"""The ranker's features, of a query word and of each candidate for its source.

Features are scaled to similar magnitudes. Their names and scales are part of the model format.
"""

import dataclasses
from collections.abc import Sequence

import numpy as np
lazy from rapidfuzz import process
lazy from rapidfuzz.distance import Levenshtein, Postfix, Prefix
lazy from scipy.special import log_softmax, softmax

from ...lexicon.candidate_lexicon import (
    BASE_CITATION,
    NO_INDEX,
    REMOTE_CITATION,
    SOURCE_CITATION,
    CandidateLexicon,
    to_search_key,
)
from ...lexicon.meanings import compute_gloss_agreement
from ...sources.records import FORMED, INHERITED
from .candidates import Candidates
from .labels import OriginLabels

type FeaturesByName = dict[str, np.ndarray]

#: The stored name of the cosine similarity of the embeddings.
SIMILARITY_FEATURE = "nearness"
#: The stored name of the edit model's log odds.
EDIT_SCORE_FEATURE = "edits"
#: The stored name of the normalised Levenshtein similarity, from 0 to `PROPORTION_FACTOR`.
LEVENSHTEIN_FEATURE = "same letters"
#: The stored name of the n-gram model's log probability for the origin with some index.
NGRAM_FEATURE_TEMPLATE = "look {}"

#: The divisor of the n-gram models' log probabilities and log odds.
LOG_SCALE = 4
MIN_LOG_SCORE = -12
MAX_EDIT_SCORE = 8
#: The factor of features that range from 0 to about 1.
PROPORTION_FACTOR = 2
#: These map similarities from 0 to 1 onto -2 to 2.
SIMILARITY_FACTOR = 4
SIMILARITY_OFFSET = 2
RULE_LOG_ODDS_DIVISOR = 3
#: Three steps of the Zipf scale, in the units of `CandidateLexicon.frequencies`.
FREQUENCY_DIVISOR = 60
LOG_LENGTH_OFFSET = 2
MAX_LENGTH_DIFFERENCE = 9
LENGTH_DIFFERENCE_DIVISOR = 3
REFERENCE_CENTURY = 21
AGE_DIVISOR = 5
#: The power of the similarities in a sum of support, which suppresses the low ones.
SUPPORT_EXPONENT = 4
#: Replaces padding before a maximum is taken. It is below every value of the compared features.
PADDING_SCORE = -9


@dataclasses.dataclass
class RankerFeatures:
    """The features of a batch. Arrays about candidates have the shape (n_queries, n_columns)."""

    #: Each of shape (n_queries,).
    word_features: FeaturesByName
    candidate_features: FeaturesByName
    #: True for a candidate, and false for padding.
    mask: np.ndarray
    #: Indices into `OriginLabels.language_names`, of shape (n_queries,).
    query_language_indices: np.ndarray
    #: The origin index of a loan from the candidate or, for a base, of `formed`; else `NO_INDEX`.
    loan_origins: np.ndarray
    #: The origin index of `inherited` for a word of the ancestor; else `NO_INDEX`.
    inherited_origins: np.ndarray
    #: The origin index that the candidate's own entry states; `NO_INDEX` if there is none.
    entry_origins: np.ndarray

    @classmethod
    def from_candidates(
        cls, candidates: Candidates, lexicon: CandidateLexicon, labels: OriginLabels
    ) -> RankerFeatures:
        """Return all features except for those that `attach_form_scores` adds."""
        mask = candidates.mask
        language_ids = [query.language for query in candidates.queries]
        query_language_indices = labels.get_query_language_indices(language_ids)
        roles = labels.role_table[query_language_indices[:, None], candidates.language_indices]
        is_base = roles == OriginLabels.SAME_LINEAGE
        is_ancestral = mask & (roles == OriginLabels.ANCESTOR)
        donor_origins = labels.origin_by_language[candidates.language_indices]
        loan_origins = np.where(is_base, labels.find_origin_index(FORMED), donor_origins)

        origin_name_indices = lexicon.origin_indices[candidates.word_indices]
        origin_names = np.array(lexicon.origin_names)[origin_name_indices]
        language_names = np.array(
            [labels.language_names[language_id] for language_id in language_ids]
        )
        candidate_features = {
            "base": is_base,
            "ancestral": is_ancestral,
            "rule": candidates.rule_log_odds / RULE_LOG_ODDS_DIVISOR,
            **_compute_similarity_features(candidates),
            **_compute_attestation_features(candidates, lexicon),
            **_compute_support_features(candidates, lexicon),
            **_compute_meaning_features(candidates, lexicon),
            "took from the word's language": origin_names == language_names[:, None],
        }
        word_features = _compute_word_features(candidates, lexicon)
        return cls(
            word_features={
                name: values.astype(np.float16) for name, values in word_features.items()
            },
            candidate_features={
                name: (values * mask).astype(np.float16)
                for name, values in candidate_features.items()
            },
            mask=mask,
            query_language_indices=query_language_indices,
            loan_origins=np.where(mask, loan_origins, NO_INDEX),
            inherited_origins=np.where(is_ancestral, labels.find_origin_index(INHERITED), NO_INDEX),
            entry_origins=labels.origin_by_entry[origin_name_indices],
        )

    @classmethod
    def from_batches(cls, batches: Sequence[RankerFeatures]) -> RankerFeatures:
        """Return the concatenation of `batches`, which must have equally many columns."""
        return cls(
            _concatenate_features([batch.word_features for batch in batches]),
            _concatenate_features([batch.candidate_features for batch in batches]),
            np.concatenate([batch.mask for batch in batches]),
            np.concatenate([batch.query_language_indices for batch in batches]),
            np.concatenate([batch.loan_origins for batch in batches]),
            np.concatenate([batch.inherited_origins for batch in batches]),
            np.concatenate([batch.entry_origins for batch in batches]),
        )

    @property
    def base_mask(self) -> np.ndarray:
        """True for a candidate in the query's own language."""
        return self.candidate_features["base"] > 0

    def attach_form_scores(
        self, origin_logits: np.ndarray, edit_scores: np.ndarray
    ) -> RankerFeatures:
        """Return a copy that includes the scores of the two n-gram models.

        `origin_logits` has the shape (n_queries, n_origins), and `edit_scores` that of `mask`.
        """
        ngram_scores = log_softmax(origin_logits, axis=1).clip(MIN_LOG_SCORE) / LOG_SCALE

        def select_scores(origins: np.ndarray) -> np.ndarray:
            scores: np.ndarray = np.take_along_axis(ngram_scores, origins.clip(0), axis=1)
            scores *= origins != NO_INDEX
            return scores

        word_features = self.word_features | {
            NGRAM_FEATURE_TEMPLATE.format(origin_index): scores
            for origin_index, scores in enumerate(ngram_scores.T)
        }
        candidate_features = self.candidate_features | {
            EDIT_SCORE_FEATURE: edit_scores.clip(MIN_LOG_SCORE, MAX_EDIT_SCORE) / LOG_SCALE,
            "look as loan": select_scores(self.loan_origins),
            "look as inherited": select_scores(self.inherited_origins),
        }
        return dataclasses.replace(
            self, word_features=word_features, candidate_features=candidate_features
        )

    def compute_ngram_probabilities(self, origin_count: int) -> np.ndarray:
        """Return probabilities of shape (n_queries, origin_count) from the word's n-grams alone."""
        names = map(NGRAM_FEATURE_TEMPLATE.format, range(origin_count))
        scores = np.stack([self.word_features[name] for name in names], axis=1, dtype=float)
        probabilities: np.ndarray = softmax(scores * LOG_SCALE, axis=1)
        return probabilities

    def select_candidates(self, mask: np.ndarray) -> RankerFeatures:
        """Return a copy as if only the candidates in `mask` had been retrieved."""
        return dataclasses.replace(
            self,
            mask=mask,
            loan_origins=np.where(mask, self.loan_origins, NO_INDEX),
            inherited_origins=np.where(mask, self.inherited_origins, NO_INDEX),
        )

    def compute_candidate_inputs(self) -> FeaturesByName:
        """Return `candidate_features` and the margins of the similarity and of the edit score.

        A margin is the difference from the best of all candidates, or of those of the same origin.
        """
        inputs = dict(self.candidate_features)
        has_same_origin = self.loan_origins[:, :, None] == self.loan_origins[:, None, :]
        for name in (SIMILARITY_FEATURE, EDIT_SCORE_FEATURE):
            scores = np.where(self.mask, inputs[name], PADDING_SCORE).astype(np.float16)
            peer_scores = np.where(has_same_origin, scores[:, None, :], np.float16(PADDING_SCORE))
            inputs[f"{name} behind all"] = (scores - scores.max(axis=1, keepdims=True)) * self.mask
            inputs[f"{name} behind its origin"] = (scores - peer_scores.max(axis=2)) * self.mask
        return inputs


def _concatenate_features(batches: Sequence[FeaturesByName]) -> FeaturesByName:
    return {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}


def _compute_word_features(candidates: Candidates, lexicon: CandidateLexicon) -> FeaturesByName:
    queries = candidates.queries
    word_indices = candidates.query_word_indices
    log_citation_counts = np.log1p(lexicon.count_citations(word_indices, word_indices))
    return {
        "length": np.log([len(query.word) for query in queries]) - LOG_LENGTH_OFFSET,
        "phrase": np.array([not query.word.isalpha() for query in queries]),
        "has meaning": np.array([bool(query.meaning) for query in queries]),
        "frequency": lexicon.frequencies[word_indices] / FREQUENCY_DIVISOR,
        "century": _compute_ages(lexicon.centuries[word_indices]),
        "mentions": np.log1p(lexicon.mention_counts[word_indices].astype(float)),
        "lent": log_citation_counts[:, SOURCE_CITATION],
        "derivatives": log_citation_counts[:, BASE_CITATION],
    }


def _compute_ages(centuries: np.ndarray) -> np.ndarray:
    """Return the scaled age of each first quotation; 0 if its century is unknown."""
    return np.where(centuries > 0, (REFERENCE_CENTURY - centuries.astype(int)) / AGE_DIVISOR, 0)


def _compute_similarity_features(candidates: Candidates) -> FeaturesByName:
    key_by_query = [to_search_key(query.word) for query in candidates.queries]
    query_indices = candidates.query_indices.tolist()
    query_keys = [key_by_query[index] for index in query_indices]
    query_words = [candidates.queries[index].word for index in query_indices]

    features = {SIMILARITY_FEATURE: candidates.similarities * SIMILARITY_FACTOR - SIMILARITY_OFFSET}
    metrics = {LEVENSHTEIN_FEATURE: Levenshtein, "same beginning": Prefix, "same ending": Postfix}
    for name, metric in metrics.items():
        similarities = process.cpdist(
            query_keys, candidates.search_keys, scorer=metric.normalized_similarity
        )
        features[name] = candidates.scatter_values(similarities) * PROPORTION_FACTOR

    key_pairs = list(zip(query_keys, candidates.search_keys, strict=True))
    spelling_pairs = zip(query_words, candidates.cited_forms, strict=True)
    length_differences = candidates.scatter_values(
        [len(key) - len(query_key) for query_key, key in key_pairs]
    ).clip(-MAX_LENGTH_DIFFERENCE, MAX_LENGTH_DIFFERENCE)
    return features | {
        "same key": candidates.scatter_values([query_key == key for query_key, key in key_pairs]),
        "same spelling": candidates.scatter_values([word == form for word, form in spelling_pairs]),
        "longer": length_differences / LENGTH_DIFFERENCE_DIVISOR,
        "affix": candidates.scatter_values(
            [form[0] == "-" or form[-1] == "-" for form in candidates.cited_forms]
        ),
    }


def _compute_attestation_features(
    candidates: Candidates, lexicon: CandidateLexicon
) -> FeaturesByName:
    word_indices = candidates.word_indices
    query_word_indices = candidates.query_word_indices[:, None]
    log_citation_counts = np.log1p(lexicon.count_citations(word_indices, query_word_indices))
    cites_query = lexicon.has_citation(word_indices, query_word_indices).sum(axis=-1) > 0
    return {
        "lent": log_citation_counts[..., SOURCE_CITATION],
        "derivatives": log_citation_counts[..., BASE_CITATION],
        "remote": log_citation_counts[..., REMOTE_CITATION],
        "mentions": np.log1p(lexicon.mention_counts[word_indices].astype(float)),
        "frequency": lexicon.frequencies[word_indices] / FREQUENCY_DIVISOR,
        "century": _compute_ages(lexicon.centuries[word_indices]),
        "its entry names the word": cites_query,
    }


def _compute_support_features(candidates: Candidates, lexicon: CandidateLexicon) -> FeaturesByName:
    """Return features of the citations among a query's candidates.

    A similar word in a sister language supports the candidate that its entry cites as the source.
    """
    word_indices = candidates.word_indices[:, None, :]
    source_indices = lexicon.get_source_indices(candidates.word_indices)[:, :, None]
    # The axes are the query, the citing candidate and the cited candidate.
    is_citation = (source_indices == word_indices) & (word_indices != NO_INDEX)
    support = is_citation * candidates.similarities[:, :, None]
    source_similarities = is_citation * candidates.similarities[:, None, :]
    return {
        "best support": support.max(axis=1) * PROPORTION_FACTOR,
        "all support": np.log1p((support**SUPPORT_EXPONENT).sum(axis=1)) * PROPORTION_FACTOR,
        "its source is as near": source_similarities.max(axis=2) * PROPORTION_FACTOR,
    }


def _compute_meaning_features(candidates: Candidates, lexicon: CandidateLexicon) -> FeaturesByName:
    gloss_agreements = np.zeros(len(candidates.search_keys))
    is_comparable = np.zeros(len(candidates.search_keys), bool)
    word_indices = candidates.word_indices[candidates.mask].tolist()
    for position, query_index in enumerate(candidates.query_indices.tolist()):
        meaning = candidates.queries[query_index].meaning
        word_index = word_indices[position]
        if meaning and word_index != NO_INDEX and (gloss := lexicon.glosses[word_index]):
            gloss_agreements[position] = compute_gloss_agreement(meaning, gloss)
            is_comparable[position] = True
    # An extra candidate has the query's meaning by definition.
    agreements = np.maximum(candidates.scatter_values(gloss_agreements), candidates.is_extra)
    best_scores = (agreements * candidates.similarities).max(axis=1, keepdims=True)
    return {
        "same meaning": agreements * PROPORTION_FACTOR,
        "other meaning": candidates.scatter_values(is_comparable) * (agreements == 0),
        "a near word has the meaning": best_scores * np.ones(agreements.shape) * PROPORTION_FACTOR,
    }
