"""How far a word or its etymon has spread, from the entries that cite it as their source."""

import dataclasses
from collections.abc import Sequence
from typing import Self

import numpy as np

from ..lexicon.citation_index import (
    COUNTED_APART_COLUMN,
    DERIVATIVES_COLUMN,
    NON_RELATIVES_COLUMN,
    RELATIVES_COLUMN,
)
from ..lexicon.prefix_index import MAX_KEY_LENGTH, get_key_lengths, truncate_keys
from .base import Feature, FeatureObservation, FeatureValues, FitContext, add_topic, format_count
from .batch import PairBatch
from .distances import compute_edit_distances
from .reflexes import average_by_row

#: For each kind of citation, the detail in the value key of its count.
DETAIL_BY_KIND = {
    NON_RELATIVES_COLUMN: "outside",
    COUNTED_APART_COLUMN: "apart",
    RELATIVES_COLUMN: "relatives",
    DERIVATIVES_COLUMN: "derivatives",
}
#: The kinds also counted for words with the same prefix. Derivatives are excluded, because the
#: word itself could be among them.
PREFIX_KINDS = (NON_RELATIVES_COLUMN, RELATIVES_COLUMN)
#: That prefix is the word without this many final letters, but no shorter than the minimum.
DROPPED_LETTER_COUNT = 1
MIN_PREFIX_LENGTH = 5


def _compute_citation_values(
    batch: PairBatch, masked_languages: Sequence[str] = ()
) -> dict[str, np.ndarray]:
    """Return by detail the log citation counts of each first word and of words with its prefix.

    Citations from the pair's two languages and from `masked_languages` are not counted.
    """
    counts, prefix_counts = np.zeros((2, batch.row_count, len(DETAIL_BY_KIND)))
    prefixes = truncate_keys(batch.prefix_keys, DROPPED_LETTER_COUNT, MIN_PREFIX_LENGTH)
    for language_id, other_language_id, rows in batch.iter_language_pairs():
        citations = batch.lexicon.get_masked_citations(
            language_id, language_id, other_language_id, *masked_languages
        )
        counts[rows] = citations.count_citations(batch.words[row] for row in rows.tolist())
        for kind in PREFIX_KINDS:
            prefix_index = citations.get_prefix_index(kind)
            prefix_counts[rows, kind] = prefix_index.get_prefix_weight(prefixes[rows])
    values = {detail: np.log1p(counts[:, kind]) for kind, detail in DETAIL_BY_KIND.items()}
    values["any"] = np.sign(counts[:, NON_RELATIVES_COLUMN])
    for kind in PREFIX_KINDS:
        values[f"near {DETAIL_BY_KIND[kind]}"] = np.log1p(prefix_counts[:, kind])
    return values


def _count_citations(observation: FeatureObservation, *kinds: int) -> float:
    """Return the number of citations of these `kinds`, recovered from their log counts."""
    return float(sum(np.expm1(observation.values[DETAIL_BY_KIND[kind]]) for kind in kinds))


def _get_reflex_distances(batch: PairBatch, *, to_etymon: bool) -> np.ndarray:
    """Return each reflex's edit distance to its row's word or etymon, of shape (n_reflexes,)."""
    reflexes = batch.reflexes
    target_batch = batch.swap_words() if to_etymon else batch

    def compute_distances() -> np.ndarray:
        targets = np.array(target_batch.unaccented_words, object)[reflexes.rows]
        return compute_edit_distances(reflexes.unaccented_words.tolist(), targets.tolist())

    return target_batch.get_cached(("reflex distances", to_etymon), compute_distances)


class WordCitations(Feature):
    """How many further languages cite the word as a source, and how many derivatives it has."""

    name = "witnesses"

    def compute_values(self, batch: PairBatch) -> FeatureValues:
        return add_topic(self.name, _compute_citation_values(batch))

    def describe_values(self, observation: FeatureObservation) -> str:
        language_count = _count_citations(observation, NON_RELATIVES_COLUMN, RELATIVES_COLUMN)
        derivative_count = _count_citations(observation, DERIVATIVES_COLUMN)
        return (
            f"{observation.language_name} ‹{observation.pair.word1}› passed to "
            f"{format_count(language_count, 'further language')} and has "
            f"{format_count(derivative_count, 'derivative')}"
        )


@dataclasses.dataclass(eq=False)
class ExternalCitations(WordCitations):
    """WordCitations without the model's languages, whose entries are its training labels."""

    name = "further witnesses"
    #: The IDs of the languages whose citations are not counted.
    languages: list[str]

    @classmethod
    def fit(cls, context: FitContext) -> Self:
        return cls(list(context.languages))

    def compute_values(self, batch: PairBatch) -> FeatureValues:
        return add_topic(self.name, _compute_citation_values(batch, self.languages))


class EtymonCitations(Feature):
    """How widely the etymon is cited, and its reflexes' mean distance to it and to the word."""

    name = "etymon's witnesses"

    def compute_values(self, batch: PairBatch) -> FeatureValues:
        values = _compute_citation_values(batch.swap_words())
        rows = batch.reflexes.rows
        etymon_distances = _get_reflex_distances(batch, to_etymon=True)
        word_distances = _get_reflex_distances(batch, to_etymon=False)
        values["worn"] = average_by_row(rows, etymon_distances, batch.row_count)
        values["unlike"] = average_by_row(rows, word_distances, batch.row_count)
        values["kin"] = np.sign(values[DETAIL_BY_KIND[RELATIVES_COLUMN]])
        return add_topic(self.name, values)

    def describe_values(self, observation: FeatureObservation) -> str:
        relatives = format_count(
            _count_citations(observation, RELATIVES_COLUMN), "further relative"
        )
        unrelated_languages = format_count(
            _count_citations(observation, NON_RELATIVES_COLUMN), "other language"
        )
        return f"the etymon passed to {relatives} and {unrelated_languages}"


class NearestReflex(Feature):
    """The edit distance from the word to the etymon's most similar reflex in another language."""

    name = "nearest heir"

    def compute_values(self, batch: PairBatch) -> FeatureValues:
        rows = batch.reflexes.rows
        reflex_counts = np.bincount(rows, minlength=batch.row_count)
        has_reflex = reflex_counts > 0
        min_distances = np.ones(batch.row_count)
        np.minimum.at(min_distances, rows, _get_reflex_distances(batch, to_etymon=False))
        etymon_distances = compute_edit_distances(
            batch.unaccented_words, batch.swap_words().unaccented_words
        )
        values = {
            "apart": min_distances * has_reflex,
            "nearer": (etymon_distances - min_distances) * has_reflex,
            "heirs": np.log1p(reflex_counts),
            "any": np.sign(reflex_counts),
        }
        return add_topic(self.name, values)

    def describe_values(self, observation: FeatureObservation) -> str:
        if not observation.values["any"]:
            return "no reflex of the etymon is known in a sister language"
        similarity = 1 - observation.values["apart"]
        word = observation.pair.word1
        return f"the nearest reflex in a sister shares {similarity:.0%} of ‹{word}›"


class AncestorStemOverlap(Feature):
    """How much of the word is spelt like a stem of the ancestor, and how often that is cited."""

    name = "like the ancestor"

    def compute_values(self, batch: PairBatch) -> FeatureValues:
        keys = batch.prefix_keys
        words = batch.unaccented_words
        overlaps = np.zeros(batch.row_count)
        stem_lengths = np.zeros(batch.row_count)
        counts = np.zeros((batch.row_count, len(DETAIL_BY_KIND)))
        for language_id, other_language_id, rows in batch.iter_language_pairs():
            ancestor_id = batch.lexicon.profile.get_language(language_id).ancestor
            citations = batch.lexicon.get_masked_citations(
                ancestor_id, language_id, other_language_id
            )
            overlaps[rows] = citations.get_prefix_index(
                NON_RELATIVES_COLUMN
            ).compute_prefix_overlap(keys[rows])
            stems = citations.find_longest_stems(
                words[row][:MAX_KEY_LENGTH] for row in rows.tolist()
            )
            stem_lengths[rows] = list(map(len, stems))
            counts[rows] = citations.count_citations(stems)
        word_lengths = np.maximum(get_key_lengths(keys), 1)
        values = {
            "shared": overlaps,
            "stem": stem_lengths / word_lengths,
            "rest": word_lengths - stem_lengths,
        }
        for kind in (NON_RELATIVES_COLUMN, COUNTED_APART_COLUMN, RELATIVES_COLUMN):
            values[DETAIL_BY_KIND[kind]] = np.log1p(counts[:, kind])
        return add_topic(self.name, values)

    def describe_values(self, observation: FeatureObservation) -> str:
        profile = observation.lexicon.profile
        ancestor_id = profile.get_language(observation.pair.language1).ancestor
        ancestor_name = profile.get_name(ancestor_id) or "ancestral"
        overlap = observation.values["shared"]
        word = observation.pair.word1
        return f"{overlap:.0%} of ‹{word}› is spelt as some {ancestor_name} word begins"
