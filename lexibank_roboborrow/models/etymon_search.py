"""A feature that tests whether any stem is more similar to a word than its stated etymon is.

It is a small version of the origin model's vector search.
"""

import dataclasses
import functools
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from ..features.base import Feature, FeatureObservation, FeatureValues, FitContext
from ..features.batch import PairBatch
from ..lexicon.candidate_lexicon import to_search_key
from ..lexicon.lexicon import Lexicon
from ..lexicon.phonetic_index import PhoneticKeys
from ..text.alignment import Pair
from ..text.normalization import strip_accents
from .origin.embedding_bag import EmbeddingBag, NgramBuckets
from .origin.search_embedding import extract_search_ngrams, fit_embedding, normalize_rows

MAX_NGRAM_COUNT = 24_000
EMBEDDING_SIZE = 48
EPOCH_COUNT = 10
#: The training words of each fold are searched in an embedding that was fitted on the other folds.
FOLD_COUNT = 2
#: The search is skipped for a word with at least this similarity to its etymon.
SKIP_SEARCH_SIMILARITY = 0.8
#: Words per matrix product: few enough for the CPU cache.
SEARCH_BATCH_SIZE = 32
SIMILARITY_DECIMALS = 3
#: At most this many letters of a stem are compared to decide whether a reflex has changed it.
MAX_STEM_PREFIX_LENGTH = 6
#: The stored name of the value that holds `StemSearchResult.margin`.
MARGIN_KEY = "behind"


class StemSearchResult(NamedTuple):
    """Cosine similarities and nearest stems, each of shape (n_pairs,)."""

    #: Between the word and its etymon.
    etymon_similarity: np.ndarray
    #: The index of the nearest of `StemEmbedding.stems`, or 0 if the search was skipped.
    stem_indices: np.ndarray
    #: Between the word and that stem or the etymon, whichever is nearer.
    best_similarity: np.ndarray

    @property
    def margin(self) -> np.ndarray:
        """The similarity by which the nearest stem exceeds the etymon; never negative."""
        margin: np.ndarray = self.best_similarity - self.etymon_similarity
        return margin


@dataclasses.dataclass
class StemEmbedding:
    """A joint embedding of words and stems, with the stems to search."""

    embedding_bag: EmbeddingBag
    #: The stems that a reflex has changed, since these are the ones that could be misidentified.
    stems: list[str]

    @classmethod
    def fit(cls, pairs: Sequence[Pair], seed: int) -> Self:
        """Return the embedding for `pairs` of a word and the stem of its true etymon."""
        word_ngrams = _extract_query_ngrams(pairs)
        stem_ngrams = _extract_stem_ngrams([pair.word2 for pair in pairs])
        shape = (MAX_NGRAM_COUNT, EMBEDDING_SIZE)
        embedding_bag = fit_embedding(
            word_ngrams, stem_ngrams, stem_ngrams, seed, EPOCH_COUNT, shape
        )
        stems = sorted({pair.word2 for pair in pairs if _has_changed_stem(pair)})
        return cls(embedding_bag, stems or [""])

    @functools.cached_property
    def _stem_consonants(self) -> np.ndarray:
        return PhoneticKeys.from_words(self.stems).consonants

    @functools.cached_property
    def _stem_vectors(self) -> np.ndarray:
        return self._compute_unit_vectors(_extract_stem_ngrams(self.stems))

    def _compute_unit_vectors(self, ngrams: NgramBuckets) -> np.ndarray:
        return normalize_rows(self.embedding_bag.embed_ngrams(ngrams))

    def search_stems(
        self, pairs: Sequence[Pair], etymon_consonants: np.ndarray
    ) -> StemSearchResult:
        """Return the nearest stem to each first word. `etymon_consonants` has shape (n_pairs,).

        A stem with the etymon's consonants counts as a form of it, as `ocl` does for `ocul`.
        """
        word_vectors = self._compute_unit_vectors(_extract_query_ngrams(pairs))
        etymon_ngrams = _extract_stem_ngrams([pair.word2 for pair in pairs])
        etymon_vectors = self._compute_unit_vectors(etymon_ngrams)
        etymon_similarity = np.einsum("ij,ij->i", word_vectors, etymon_vectors)
        etymon_similarity = etymon_similarity.round(SIMILARITY_DECIMALS)
        stem_indices = np.zeros(len(pairs), int)
        stem_similarity = np.zeros(len(pairs))
        search_rows = np.flatnonzero(etymon_similarity < SKIP_SEARCH_SIMILARITY)
        for rows in np.array_split(search_rows, len(search_rows) // SEARCH_BATCH_SIZE + 1):
            similarities = word_vectors[rows] @ self._stem_vectors.T
            stem_indices[rows] = similarities.argmax(axis=1)
            stem_similarity[rows] = similarities[np.arange(len(rows)), stem_indices[rows]]
        is_etymon_form = self._stem_consonants[stem_indices] == etymon_consonants
        return StemSearchResult(
            etymon_similarity=np.maximum(etymon_similarity, stem_similarity * is_etymon_form),
            stem_indices=stem_indices,
            best_similarity=np.maximum(stem_similarity, etymon_similarity),
        )


@dataclasses.dataclass(eq=False)
class EtymonSearch(Feature):
    """The word's similarity to its etymon and to the nearest stem, and their difference."""

    name = "etymon search"
    #: For each fold, the embedding fitted on the other folds. `merge_folds` leaves one for all.
    embeddings: list[StemEmbedding]

    @classmethod
    def fit(cls, context: FitContext) -> Self:
        embeddings = []
        for fold in range(FOLD_COUNT):
            training_pairs = [
                pair for pair in context.positive_pairs if _get_fold(pair.word1, FOLD_COUNT) != fold
            ]
            embeddings.append(
                StemEmbedding.fit(training_pairs or context.positive_pairs, context.seed)
            )
        return cls(embeddings)

    def merge_folds(self, context: FitContext) -> Self:
        embedding = StemEmbedding.fit(context.positive_pairs, context.seed)
        return dataclasses.replace(self, embeddings=[embedding])

    def search_stems(self, batch: PairBatch) -> StemSearchResult:
        """Return the search result for `batch`, which caches it."""
        return batch.get_cached(("search", self.cache_key), lambda: self._search_by_fold(batch))

    def _search_by_fold(self, batch: PairBatch) -> StemSearchResult:
        etymon_similarity = np.zeros(batch.row_count)
        stem_indices = np.zeros(batch.row_count, int)
        best_similarity = np.zeros(batch.row_count)
        folds = np.array([_get_fold(word, len(self.embeddings)) for word in batch.words])
        etymon_consonants = batch.swap_words().phonetic_keys.consonants
        for fold in np.unique(folds).tolist():
            rows = np.flatnonzero(folds == fold)
            pairs = [batch.pairs[row] for row in rows.tolist()]
            fold_result = self.embeddings[fold].search_stems(pairs, etymon_consonants[rows])
            etymon_similarity[rows] = fold_result.etymon_similarity
            stem_indices[rows] = fold_result.stem_indices
            best_similarity[rows] = fold_result.best_similarity
        return StemSearchResult(etymon_similarity, stem_indices, best_similarity)

    def compute_values(self, batch: PairBatch) -> FeatureValues:
        search_result = self.search_stems(batch)
        values_by_key = {
            "etymon": search_result.etymon_similarity,
            "nearest": search_result.best_similarity,
            MARGIN_KEY: search_result.margin,
        }
        return {
            f"{self.name}/{key}": values.round(SIMILARITY_DECIMALS)
            for key, values in values_by_key.items()
        }

    def describe_values(self, observation: FeatureObservation) -> str:
        determiner = "another" if observation.values[MARGIN_KEY] else "no other"
        pair = observation.pair
        return f"{determiner} stem fits ‹{pair.word1}› better than ‹{pair.word2}-›"


def _has_changed_stem(pair: Pair) -> bool:
    """Return whether the word does not begin as its etymon's stem does, less its last letter."""
    stem_prefix = pair.word2[:-1][:MAX_STEM_PREFIX_LENGTH]
    return not strip_accents(pair.word1).startswith(stem_prefix)


def _get_fold(word: str, fold_count: int) -> int:
    return Lexicon.get_partition(word) % fold_count if fold_count > 1 else 0


def _extract_query_ngrams(pairs: Sequence[Pair]) -> NgramBuckets:
    words = [pair.word1 for pair in pairs]
    languages = [pair.language1 for pair in pairs]
    return extract_search_ngrams(words, languages, is_query=True)


def _extract_stem_ngrams(stems: Sequence[str]) -> NgramBuckets:
    search_keys = [to_search_key(stem) for stem in stems]
    return extract_search_ngrams(search_keys, [""] * len(stems), is_query=False)
