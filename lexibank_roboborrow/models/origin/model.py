"""The origin model and its predictions."""

import collections
import dataclasses
import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...lexicon.candidate_lexicon import NO_INDEX
from ...memory import disable_gc
from ...text.normalization import strip_accents
from ...text.profile import Profile
from ..provenance import Provenance, TrainedModel
from .candidates import CandidateRetriever, Candidates, Query
from .embedding_bag import EmbeddingBag
from .form_features import CandidateAlignments, extract_word_ngrams
from .labels import OriginLabels
from .ranker import HYPOTHESES_PER_CANDIDATE, Ranker, get_hypothesis_origins
from .ranker_features import RankerFeatures

QUERY_BATCH_SIZE = 1000
#: A less probable hypothesis is omitted from a prediction.
MIN_HYPOTHESIS_PROBABILITY = 0.002
#: From this many training examples on, the ranker's weight in a prediction is 1. With fewer, it is
#: their proportion of this count, to the power of `RANKER_WEIGHT_EXPONENT`.
FULL_WEIGHT_EXAMPLE_COUNT = 2500
RANKER_WEIGHT_EXPONENT = 0.3
#: A letter is common if it occurs in at least one of this many words.
COMMON_LETTER_INVERSE_FREQUENCY = 200
#: The maximum number of words in which letters are counted.
LETTER_SAMPLE_SIZE = 3000


class Hypothesis(NamedTuple):
    """An origin with one candidate as its source, or with none of them."""

    origin: str
    probability: float
    #: The source's language name and cited form; empty if the source is none of the candidates.
    language: str = ""
    word: str = ""
    #: The form of the source that is compared with the word, such as a Latin accusative.
    search_key: str = ""
    gloss: str = ""

    @property
    def source(self) -> str:
        """The source's language and word, as in `Italian banca`; empty if there is none."""
        return f"{self.language} {self.word}".strip()


class OriginPrediction(NamedTuple):
    """The model's output for one query."""

    #: By origin, in descending order of probability.
    origin_probabilities: dict[str, float]
    #: In descending order of probability.
    hypotheses: list[Hypothesis]
    #: The cited forms of all the candidates that were ranked.
    candidates: list[str]

    def find_best_hypothesis(self, origin: str, min_share: float) -> Hypothesis | None:
        """Return the most probable hypothesis of `origin` that has a source.

        Return None unless its probability is at least `min_share` times that of `origin`.
        """
        threshold = min_share * self.origin_probabilities[origin]
        for hypothesis in self.hypotheses:
            if hypothesis.origin == origin and hypothesis.word:
                return hypothesis if hypothesis.probability >= threshold else None
        return None


@dataclasses.dataclass(eq=False)
class OriginModel(TrainedModel):
    """Predicts the origin and the source of a word, by retrieving and ranking candidates."""

    provenance: Provenance
    profile: Profile
    #: By the ID of each query language, the letters of its training words.
    letters: dict[str, str]
    retriever: CandidateRetriever
    #: The weights of a word's n-grams for each origin.
    word_ngram_weights: EmbeddingBag
    #: The weights of the n-grams of a word's alignment with a candidate.
    edit_ngram_weights: EmbeddingBag
    ranker: Ranker
    #: By name, the thresholds of the task's decision policy.
    thresholds: dict[str, float] = dataclasses.field(default_factory=dict)

    task = "origin"

    @property
    def ancestors(self) -> dict[str, str]:
        """By the ID of each query language, the ID of its ancestor."""
        return {
            language_id: self.profile.get_language(language_id).ancestor
            for language_id in self.letters
        }

    @property
    def labels(self) -> OriginLabels:
        return self.retriever.labels

    def get_loan_origin(self, language_id: str) -> str:
        """Return the origin of a loan from `language_id`; empty if the model has none for it."""
        language_names = self.retriever.lexicon.languages
        language_name = self.profile.get_name(language_id)
        if language_name not in language_names:
            return ""
        origin_index = self.labels.origin_by_language[language_names.index(language_name)]
        return "" if origin_index == NO_INDEX else self.labels.origins[origin_index]

    def find_gloss(self, language: str, word: str) -> str:
        """Return the lexicon's gloss of the cited form `word`; empty if there is none.

        `language` is the name or the ID of a language or of a stage.
        """
        lineage_id, stage_name = self.profile.resolve_stage(language)
        spelling = self.profile.normalize_word(lineage_id, word)
        if lineage_id in self.profile.ancestors:
            glosses_by_stem = self._index_glosses_by_stem(self.profile.get_name(lineage_id))
            return glosses_by_stem.get(self.profile.get_stem(lineage_id, spelling), "")
        lexicon = self.retriever.lexicon
        language_name = stage_name or self.profile.get_name(lineage_id)
        word_index = lexicon.get_word_indices(language_name).get(spelling, NO_INDEX)
        return "" if word_index == NO_INDEX else lexicon.glosses[word_index]

    @functools.cached_property
    def _gloss_indexes(self) -> dict[str, dict[str, str]]:
        """By language name, the cached results of `_index_glosses_by_stem`."""
        return {}

    def _index_glosses_by_stem(self, language_name: str) -> dict[str, str]:
        """Return an ancestor's glosses by stem, which is the same for every citation form."""
        if language_name in self._gloss_indexes:
            return self._gloss_indexes[language_name]
        lexicon = self.retriever.lexicon
        language_id = self.profile.get_language(language_name).id
        glosses_by_stem = collections.defaultdict(list)
        for word, word_index in lexicon.get_word_indices(language_name).items():
            if gloss := lexicon.glosses[word_index]:
                glosses_by_stem[self.profile.get_stem(language_id, word)].append(gloss)
        index = {stem: "; ".join(glosses) for stem, glosses in glosses_by_stem.items()}
        self._gloss_indexes[language_name] = index
        return index

    def find_common_letters(self, language_id: str) -> set[str]:
        """Return the letters, without accents, that are common in a language's lexicon words."""
        words = list(self.retriever.lexicon.get_word_indices(self.profile.get_name(language_id)))
        sample = words[:: len(words) // LETTER_SAMPLE_SIZE + 1]
        word_counts = collections.Counter(
            letter for word in sample for letter in set(strip_accents(word))
        )
        threshold = len(sample) / COMMON_LETTER_INVERSE_FREQUENCY
        return {letter for letter, word_count in word_counts.items() if word_count >= threshold}

    def extract_features(self, queries: Sequence[Query]) -> tuple[Candidates, RankerFeatures]:
        """Return the candidates of one or more queries, and the ranker's features for them."""
        candidates = self.retriever.retrieve_candidates(queries)
        features = RankerFeatures.from_candidates(candidates, self.retriever.lexicon, self.labels)
        alignments = CandidateAlignments.from_candidates(
            candidates, self.retriever.index.language_tags, features.base_mask
        )
        edit_scores = candidates.scatter_values(alignments.compute_scores(self.edit_ngram_weights))
        origin_logits = self.word_ngram_weights.embed_ngrams(extract_word_ngrams(queries))
        return candidates, features.attach_form_scores(origin_logits, edit_scores)

    def predict_proba(self, features: RankerFeatures) -> np.ndarray:
        """Return probabilities of shape (n_queries, n_hypotheses).

        A ranker with few training examples is overconfident, so its probability for each origin
        is interpolated with that of the word's n-grams.
        """
        probabilities = self.ranker.predict_proba(features)
        example_count = self.provenance.rows
        if example_count >= FULL_WEIGHT_EXAMPLE_COUNT:
            return probabilities
        ranker_weight = (example_count / FULL_WEIGHT_EXAMPLE_COUNT) ** RANKER_WEIGHT_EXPONENT
        origin_count = len(self.labels.origins)
        hypothesis_origins = get_hypothesis_origins(features, origin_count)
        origin_probabilities = np.maximum(
            sum_by_origin(probabilities, hypothesis_origins, origin_count), np.finfo(float).tiny
        )
        ngram_probabilities = features.compute_ngram_probabilities(origin_count)
        factors = ranker_weight + (1 - ranker_weight) * ngram_probabilities / origin_probabilities
        probabilities *= np.take_along_axis(factors, hypothesis_origins.clip(0), axis=1)
        return probabilities

    @disable_gc()
    def predict(self, queries: Sequence[Query]) -> list[OriginPrediction]:
        """Return a prediction for each query, which does not depend on the other queries."""
        predictions: dict[Query, OriginPrediction] = {}
        for batch in itertools.batched(dict.fromkeys(queries), QUERY_BATCH_SIZE, strict=False):
            candidates, features = self.extract_features(batch)
            batch_predictions = self.build_predictions(candidates, features)
            predictions.update(zip(batch, batch_predictions, strict=True))
        return [predictions[query] for query in queries]

    def build_predictions(
        self, candidates: Candidates, features: RankerFeatures
    ) -> Iterator[OriginPrediction]:
        """Yield a prediction for each query, from the results of `extract_features`."""
        lexicon = self.retriever.lexicon
        origins = self.labels.origins
        column_count = candidates.mask.shape[1]
        probabilities = self.predict_proba(features)
        hypothesis_origins = get_hypothesis_origins(features, len(origins))
        origin_probabilities = sum_by_origin(probabilities, hypothesis_origins, len(origins))
        positions = candidates.scatter_values(np.arange(len(candidates.search_keys))).astype(int)

        def build_hypothesis(row: int, hypothesis_index: int) -> Hypothesis:
            origin = origins[hypothesis_origins[row, hypothesis_index]]
            probability = float(probabilities[row, hypothesis_index])
            block_index, column = divmod(hypothesis_index, column_count)
            if block_index >= HYPOTHESES_PER_CANDIDATE:
                return Hypothesis(origin, probability)
            word_index = candidates.word_indices[row, column]
            position = positions[row, column]
            return Hypothesis(
                origin,
                probability,
                language=lexicon.languages[candidates.language_indices[row, column]],
                word=candidates.cited_forms[position],
                search_key=candidates.search_keys[position],
                gloss="" if word_index == NO_INDEX else lexicon.glosses[word_index],
            )

        hypothesis_rankings = np.argsort(-probabilities, axis=1, kind="stable")
        hypothesis_counts = (probabilities >= MIN_HYPOTHESIS_PROBABILITY).sum(axis=1)
        origin_rankings = np.argsort(-origin_probabilities, axis=1, kind="stable")
        row_offsets = np.append(0, candidates.mask.sum(axis=1).cumsum())
        for row, origin_indices in enumerate(origin_rankings.tolist()):
            hypothesis_indices = hypothesis_rankings[row, : hypothesis_counts[row]].tolist()
            yield OriginPrediction(
                origin_probabilities={
                    origins[i]: float(origin_probabilities[row, i]) for i in origin_indices
                },
                hypotheses=[build_hypothesis(row, i) for i in hypothesis_indices],
                candidates=candidates.cited_forms[row_offsets[row] : row_offsets[row + 1]],
            )


def sum_by_origin(
    probabilities: np.ndarray, hypothesis_origins: np.ndarray, origin_count: int
) -> np.ndarray:
    """Return the sums of the hypotheses' `probabilities`, of shape (n_queries, origin_count).

    Both arrays have the shape (n_queries, n_hypotheses).
    """
    query_count = len(probabilities)
    bins = np.arange(query_count)[:, None] * origin_count + hypothesis_origins.clip(0)
    sums = np.bincount(bins.ravel(), probabilities.ravel(), minlength=query_count * origin_count)
    return sums.reshape(-1, origin_count)
