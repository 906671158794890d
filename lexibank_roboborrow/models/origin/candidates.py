"""Retrieval of the few words in the lexicon that could be the source of a query word."""

import dataclasses
import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...lexicon.candidate_lexicon import NO_INDEX, CandidateLexicon, to_search_key
from .base_rules import BaseRules
from .candidate_search import (
    count_earlier_duplicates,
    find_similar_words,
    find_synonyms,
    select_first_columns,
)
from .labels import OriginLabels
from .vector_index import VectorIndex

#: The maximum number of candidates from the query's own language.
MAX_BASE_COUNT = 3
#: The maximum number of candidates that the entries of foreign candidates, such as the words of
#: sister languages, cite as their source.
MAX_CITED_SOURCE_COUNT = 2
#: The maximum number of candidates that are retrieved by the query's meaning.
MAX_SYNONYM_COUNT = 2
#: The numbers of words that are filtered for these candidates.
BASE_SHORTLIST_SIZE = 2 * MAX_BASE_COUNT
SYNONYM_SHORTLIST_SIZE = 4 * MAX_SYNONYM_COUNT


class Query(NamedTuple):
    """A normalised word whose origin is to be predicted, with the ID of its language."""

    language: str
    word: str
    meaning: str = ""
    #: Extra candidates with this meaning, each as a language name and a normalised word.
    extra_candidates: tuple[tuple[str, str], ...] = ()


@dataclasses.dataclass
class Candidates:
    """The candidates of a batch of queries. Matrices have the shape (n_queries, n_columns)."""

    queries: Sequence[Query]
    #: The lexicon index of each query's own word, or `NO_INDEX`; of shape (n_queries,).
    query_word_indices: np.ndarray
    #: Lexicon indices; `NO_INDEX` for padding, and for an extra candidate outside the lexicon.
    word_indices: np.ndarray
    #: True for a candidate, and false for padding.
    mask: np.ndarray
    #: Indices into the lexicon's languages.
    language_indices: np.ndarray
    #: The cosine similarity of the embeddings of the query and the candidate.
    similarities: np.ndarray
    #: For a base, the log odds of the rule that derives the query from it; otherwise 0.
    rule_log_odds: np.ndarray
    #: True for an extra candidate, which the query itself supplies.
    is_extra: np.ndarray
    #: For each candidate, in row-major order: its form as it is cited, and as it is compared.
    cited_forms: list[str]
    search_keys: list[str]

    @functools.cached_property
    def query_indices(self) -> np.ndarray:
        """The row of each candidate, in row-major order."""
        query_indices: np.ndarray = np.nonzero(self.mask)[0]
        return query_indices

    def scatter_values(self, values: Sequence[float] | np.ndarray) -> np.ndarray:
        """Return a zero-padded float32 matrix of `values`, one per candidate in row-major order."""
        matrix = np.zeros(self.mask.shape, np.float32)
        matrix[self.mask] = values
        return matrix


@dataclasses.dataclass
class CandidateRetriever:
    """Retrieves candidate sources by embedding, affixation rules, citations and meaning."""

    labels: OriginLabels
    index: VectorIndex
    #: By language ID.
    base_rules: dict[str, BaseRules]

    @property
    def lexicon(self) -> CandidateLexicon:
        return self.index.lexicon

    def retrieve_candidates(self, queries: Sequence[Query]) -> Candidates:
        """Return the candidates of one or more queries.

        The columns hold ancestral words, foreign words, bases, the sources that the foreign words
        cite, synonyms and extra candidates, in this order. A word that only the query's own entry
        attests is not retrieved.
        """
        language_ids = [query.language for query in queries]
        query_word_indices = np.array(
            [self._get_word_indices(query.language).get(query.word, NO_INDEX) for query in queries]
        )
        query_vectors = self.index.embed_queries([query.word for query in queries], language_ids)
        roles = self.labels.get_roles(language_ids)

        ancestral_words, foreign_words = find_similar_words(
            self.index, self.labels, roles, query_vectors, query_word_indices
        )
        bases, base_log_odds = self._find_bases(queries, query_word_indices)
        word_indices = np.hstack([ancestral_words, foreign_words, bases])
        base_columns = slice(word_indices.shape[1] - MAX_BASE_COUNT, word_indices.shape[1])

        cited_sources = self.lexicon.get_source_indices(foreign_words)
        word_indices = self._append_new_candidates(
            word_indices, cited_sources, MAX_CITED_SOURCE_COUNT, roles, query_word_indices
        )
        meanings = [query.meaning for query in queries]
        synonyms = find_synonyms(self.index, meanings, query_vectors, SYNONYM_SHORTLIST_SIZE)
        word_indices = self._append_new_candidates(
            word_indices, synonyms, MAX_SYNONYM_COUNT, roles, query_word_indices
        )

        candidates = self._build_candidates(queries, query_word_indices, word_indices)
        candidates.rule_log_odds[:, base_columns] = base_log_odds
        candidates.similarities = self._compute_similarities(candidates, query_vectors)
        return candidates

    def _get_word_indices(self, language_id: str) -> dict[str, int]:
        return self.lexicon.get_word_indices(self.labels.language_names[language_id])

    def _find_bases(
        self, queries: Sequence[Query], query_word_indices: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the lexicon indices of the best attested bases, and their rules' log odds."""
        word_indices = np.full((len(queries), BASE_SHORTLIST_SIZE), NO_INDEX)
        log_odds = np.zeros(word_indices.shape, np.float32)
        for row, query in enumerate(queries):
            if rules := self.base_rules.get(query.language):
                bases = rules.find_bases(query.word, self._get_word_indices(query.language))
                for column, base in enumerate(bases[:BASE_SHORTLIST_SIZE]):
                    log_odds[row, column], word_indices[row, column] = base
        is_attested = self.lexicon.is_attested(word_indices, query_word_indices[:, None])
        return (
            select_first_columns(word_indices, is_attested, MAX_BASE_COUNT),
            select_first_columns(log_odds, is_attested, MAX_BASE_COUNT, fill_value=0),
        )

    def _append_new_candidates(
        self,
        word_indices: np.ndarray,
        shortlist: np.ndarray,
        column_count: int,
        roles: np.ndarray,
        query_word_indices: np.ndarray,
    ) -> np.ndarray:
        """Return `word_indices` with `column_count` more columns, filled from `shortlist`.

        A word is eligible if it is new, is attested, and belongs to the ancestor or to a donor.
        """
        language_indices = self.lexicon.get_language_indices(shortlist).clip(0)
        is_eligible = (
            (count_earlier_duplicates(shortlist) == 0)
            & (shortlist[:, :, None] != word_indices[:, None, :]).all(axis=2)
            & OriginLabels.is_source_role(np.take_along_axis(roles, language_indices, axis=1))
            & self.lexicon.is_attested(shortlist, query_word_indices[:, None])
        )
        return np.hstack([word_indices, select_first_columns(shortlist, is_eligible, column_count)])

    def _build_candidates(
        self, queries: Sequence[Query], query_word_indices: np.ndarray, word_indices: np.ndarray
    ) -> Candidates:
        """Return `word_indices` and the extra candidates, with similarities and log odds of 0."""
        first_extra_column = word_indices.shape[1]
        extra_column_count = max(len(query.extra_candidates) for query in queries)
        padding = [(0, 0), (0, extra_column_count)]
        word_indices = np.pad(word_indices, padding, constant_values=NO_INDEX)
        candidates = Candidates(
            queries=queries,
            query_word_indices=query_word_indices,
            word_indices=word_indices,
            mask=word_indices != NO_INDEX,
            language_indices=self.lexicon.get_language_indices(word_indices).clip(0),
            similarities=np.zeros(word_indices.shape, np.float32),
            rule_log_odds=np.zeros(word_indices.shape, np.float32),
            is_extra=np.zeros(word_indices.shape, bool),
            cited_forms=[],
            search_keys=[],
        )
        unlisted_words = iter(self._insert_extra_candidates(candidates, first_extra_column))

        flat_word_indices = candidates.word_indices[candidates.mask].tolist()
        candidates.search_keys = self.lexicon.get_search_keys(flat_word_indices)
        for position, word_index in enumerate(flat_word_indices):
            if word_index == NO_INDEX:
                word = next(unlisted_words)
                candidates.search_keys[position] = to_search_key(word)
            else:
                word = self.lexicon.get_spelling(word_index)
            candidates.cited_forms.append(word)
        return candidates

    def _insert_extra_candidates(self, candidates: Candidates, first_column: int) -> list[str]:
        """Write the extra candidates into the matrices of `candidates`, from `first_column` on.

        Return those that are not in the lexicon, in row-major order. One that was already
        retrieved is only flagged, and one in a language that the lexicon lacks is ignored.
        """
        lexicon = self.lexicon
        unlisted_words = []
        for row, query in enumerate(candidates.queries):
            for column, (language_name, word) in enumerate(
                query.extra_candidates, start=first_column
            ):
                if language_name not in lexicon.languages:
                    continue
                word_index = lexicon.get_word_indices(language_name).get(word, NO_INDEX)
                if word_index == NO_INDEX:
                    unlisted_words.append(word)
                elif word_index in candidates.word_indices[row]:
                    candidates.is_extra[row, candidates.word_indices[row] == word_index] = True
                    continue
                candidates.mask[row, column] = True
                candidates.is_extra[row, column] = True
                candidates.word_indices[row, column] = word_index
                candidates.language_indices[row, column] = lexicon.languages.index(language_name)
        return unlisted_words

    def _compute_similarities(
        self, candidates: Candidates, query_vectors: np.ndarray
    ) -> np.ndarray:
        candidate_vectors = self.index.embed_candidates(
            candidates.search_keys, candidates.language_indices[candidates.mask]
        )
        return candidates.scatter_values(
            np.einsum("ij,ij->i", candidate_vectors, query_vectors[candidates.query_indices])
        )
