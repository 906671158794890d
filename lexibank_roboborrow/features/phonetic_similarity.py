"""The phonetic similarity of a word to words that may be its source, and to its doublets."""

import dataclasses
from typing import NamedTuple, Self

import numpy as np

from ..lexicon.frequencies import load_common_words
from .base import Feature, FeatureObservation, FeatureValues, FitContext, add_topic
from .batch import PairBatch
from .frequency import CrossLanguageFeature
from .reflexes import average_by_row

#: Two words with this phonetic similarity may be the same word.
SAME_WORD_SIMILARITY = 0.8
#: This many neighbours on each side in the phonetic index are searched for a rival's reflexes.
NEIGHBOR_RADIUS = 3
#: A rival etymon has a margin only by as much as its reflex's similarity exceeds this value.
MIN_RIVAL_SIMILARITY = 0.6


class ReflexMatches(NamedTuple):
    """The most similar reflex for each row of a batch. Both arrays have shape (n_pairs,)."""

    #: Its index in `PairBatch.reflexes`, or -1 if there is none.
    reflex_indices: np.ndarray
    #: Its phonetic similarity to the word, or 0 if there is none.
    similarities: np.ndarray


def find_closest_reflex(batch: PairBatch, lineage_id: str) -> ReflexMatches:
    """Return each row's most similar reflex of its etymon in any stage of `lineage_id`."""
    reflexes = batch.reflexes
    similarities = _get_reflex_similarities(batch)
    indices = np.flatnonzero(reflexes.lineage_ids == lineage_id)
    # In ascending order, the last assignment to each row is that of its most similar reflex.
    indices = indices[np.argsort(similarities[indices], kind="stable")]
    rows = reflexes.rows[indices]
    best_indices = np.full(batch.row_count, -1)
    best_indices[rows] = indices
    best_similarities = np.zeros(batch.row_count)
    best_similarities[rows] = similarities[indices]
    return ReflexMatches(best_indices, best_similarities)


def _get_reflex_similarities(batch: PairBatch) -> np.ndarray:
    """Return each reflex's phonetic similarity to its row's word, of shape (n_reflexes,)."""
    reflexes = batch.reflexes
    return batch.get_cached(
        "reflex similarities",
        lambda: batch.phonetic_keys.compute_similarity(reflexes.rows, reflexes.phonetic_keys),
    )


class ForeignSimilarity(CrossLanguageFeature):
    """The similarity and log frequency of the nearest common word of each third language."""

    name = "soundalikes"

    def compute_values(self, batch: PairBatch) -> FeatureValues:
        values = {}
        for code in (*self.sisters, *self.outsiders):
            common_words = load_common_words(batch.select_frequency_list(code))
            indices, similarities = common_words.phonetic_index.find_nearest(batch.phonetic_keys)
            is_third_language = (batch.languages != code) & (batch.other_languages != code)
            similarities = similarities * is_third_language
            # An empty list gives the index -1, which selects the appended frequency.
            log_frequencies = np.log10(np.append(common_words.frequencies_per_million, 1)[indices])
            values[code] = similarities
            values[f"{code} frequency"] = log_frequencies * (similarities > SAME_WORD_SIMILARITY)
        return add_topic(self.name, values)

    def describe_values(self, observation: FeatureObservation) -> str:
        language_names = ", ".join(
            name
            for code, name in self.get_language_names(observation.lexicon.profile).items()
            if observation.values[code] > SAME_WORD_SIMILARITY
        )
        word = observation.pair.word1
        return f"‹{word}› sounds like a common word of {language_names or 'no other language'}"


@dataclasses.dataclass(eq=False)
class SisterReflexSimilarity(Feature):
    """Whether the word is more similar to one sister's reflex of the etymon than to the others."""

    name = "heirs abroad"
    #: The lineage IDs of the family's daughter languages.
    sisters: list[str]

    @classmethod
    def fit(cls, context: FitContext) -> Self:
        profile = context.lexicon.profile
        return cls(sorted(set(map(profile.get_lineage_id, profile.daughters))))

    @property
    def value_count(self) -> int:
        """The number of arrays that `compute_values` returns."""
        return 2 + 2 * len(self.sisters)

    def compute_values(self, batch: PairBatch) -> FeatureValues:
        mean_similarities = average_by_row(
            batch.reflexes.rows, _get_reflex_similarities(batch), batch.row_count
        )
        etymon_similarities = batch.phonetic_keys.compute_similarity(
            np.arange(batch.row_count), batch.swap_words().phonetic_keys.keys
        )
        values = {"usual": mean_similarities, "etymon": etymon_similarities}
        for lineage_id in self.sisters:
            similarities = find_closest_reflex(batch, lineage_id).similarities
            values[lineage_id] = similarities
            values[f"{lineage_id} lead"] = (similarities - mean_similarities) * (similarities > 0)
        return add_topic(self.name, values)

    def describe_values(self, observation: FeatureObservation) -> str:
        word = observation.pair.word1
        closest_lineage_id = max(self.sisters, key=observation.values.__getitem__, default="")
        if not observation.values.get(closest_lineage_id):
            return f"there is no sister's reflex to compare ‹{word}› with"
        sister_name = observation.lexicon.profile.get_name(closest_lineage_id)
        return f"of the etymon's reflexes, ‹{word}› is most like that of {sister_name}"


class RivalEtymon(Feature):
    """The word's highest similarity to a sister's word from another etymon, and from this one."""

    name = "rival etymon"

    def compute_values(self, batch: PairBatch) -> FeatureValues:
        rival_similarities, cognate_similarities = np.zeros((2, batch.row_count))
        # An etymon with the same consonants counts as this one, as `oclus` does for `oculus`.
        etymon_consonants = batch.swap_words().phonetic_keys.consonants
        for language_id, ancestor_id, rows in batch.iter_language_pairs():
            citations = batch.lexicon.get_masked_citations(ancestor_id, language_id, ancestor_id)
            indices, similarities = citations.phonetic_index.find_neighbors(
                batch.phonetic_keys.select_rows(rows), NEIGHBOR_RADIUS
            )
            cited_consonants = citations.citation_index.cited_consonants[indices]
            is_cognate = cited_consonants == etymon_consonants[rows, None]
            rival_similarities[rows] = (similarities * ~is_cognate).max(axis=1)
            cognate_similarities[rows] = (similarities * is_cognate).max(axis=1)
        margins = rival_similarities - np.maximum(cognate_similarities, MIN_RIVAL_SIMILARITY)
        values = {
            "rival": rival_similarities,
            "same": cognate_similarities,
            "lead": margins.clip(0),
        }
        return add_topic(self.name, values)

    def describe_values(self, observation: FeatureObservation) -> str:
        quantifier = "a" if observation.values["rival"] >= SAME_WORD_SIMILARITY else "no"
        source = "another etymon" if observation.pair.word2 else observation.other_language_name
        return f"{quantifier} sister's word from {source} sounds like ‹{observation.pair.word1}›"


class Doublets(Feature):
    """Whether the etymon has another reflex in the word's language, and how much that changed."""

    name = "other reflex"

    def compute_values(self, batch: PairBatch) -> FeatureValues:
        doublet_counts, max_stem_distances, max_word_similarities = np.zeros((3, batch.row_count))
        word_keys = batch.phonetic_keys
        stem_keys = batch.swap_words().phonetic_keys
        for language_id, ancestor_id, rows in batch.iter_language_pairs():
            citations = batch.lexicon.get_masked_citations(ancestor_id, language_id, ancestor_id)
            doublets = citations.find_doublets(
                (batch.other_words[row] for row in rows.tolist()), word_keys.select_rows(rows)
            )
            doublet_rows = rows[doublets.rows]
            # Only as many letters as the stem has are compared with it, so endings do not count.
            prefixes = [
                doublet_key[: len(stem_key)]
                for doublet_key, stem_key in zip(
                    doublets.phonetic_keys, stem_keys.keys[doublet_rows], strict=True
                )
            ]
            stem_similarities = stem_keys.compute_similarity(
                doublet_rows, np.array(prefixes, object)
            )
            word_similarities = word_keys.compute_similarity(doublet_rows, doublets.phonetic_keys)
            np.add.at(doublet_counts, doublet_rows, 1)
            np.maximum.at(max_stem_distances, doublet_rows, 1 - stem_similarities)
            np.maximum.at(max_word_similarities, doublet_rows, word_similarities)
        values = {
            "any": np.sign(doublet_counts),
            "worn": max_stem_distances,
            "is worn": np.sign(max_stem_distances),
            "alike": max_word_similarities,
        }
        return add_topic(self.name, values)

    def describe_values(self, observation: FeatureObservation) -> str:
        if not observation.values["any"]:
            qualifier = "no other"
        elif observation.values["worn"]:
            qualifier = "another, worn"
        else:
            qualifier = "another"
        return f"the etymon has {qualifier} reflex in {observation.language_name}"
