"""The corpus frequency of a word and of words with the same prefix, from wordfreq's lists."""

import dataclasses
from collections.abc import Sequence
from typing import Self

import numpy as np

from ..lexicon.frequencies import has_frequency_list, load_frequency_index
from ..lexicon.prefix_index import truncate_keys
from ..text.profile import Profile
from .base import Feature, FeatureObservation, FeatureValues, FitContext, add_topic, format_count
from .batch import PairBatch

_OUTSIDER_TOPIC = "lookalikes abroad"
_SISTER_TOPIC = "lookalikes in sisters"


class Frequency(Feature):
    """The log frequency of the word and of its stem, and its prefix overlap with common words."""

    name = "frequency"

    def compute_values(self, batch: PairBatch) -> FeatureValues:
        word_frequencies, stem_frequencies, overlaps = np.zeros((3, batch.row_count))
        for language_id, rows in batch.iter_languages():
            index = load_frequency_index(batch.select_frequency_list(language_id))
            keys = batch.prefix_keys[rows]
            word_frequencies[rows] = np.log1p(index.get_exact_weight(keys))
            stem_frequencies[rows] = np.log1p(index.get_prefix_weight(truncate_keys(keys)))
            overlaps[rows] = index.compute_prefix_overlap(keys)
        values = {"word": word_frequencies, "trunk": stem_frequencies, "beginning": overlaps}
        return add_topic(self.name, values)

    def describe_values(self, observation: FeatureObservation) -> str:
        language_name = observation.language_name
        if not has_frequency_list(observation.pair.language1):
            return f"there is no list of frequencies for {language_name}"
        count_per_million = round(np.expm1(observation.values["word"]))
        frequency = format_count(count_per_million, "time") if count_per_million else "under once"
        return f"{language_name} ‹{observation.pair.word1}› occurs {frequency} per million words"


@dataclasses.dataclass(eq=False)
class CrossLanguageFeature(Feature):
    """The abstract base class of features that read the frequency lists of other languages."""

    #: wordfreq's codes of languages that borrowed many learned words and few popular ones.
    outsiders: list[str]
    #: wordfreq's codes of the languages that share an ancestor with one of the model's languages.
    sisters: list[str]

    @classmethod
    def fit(cls, context: FitContext) -> Self:
        profile = context.lexicon.profile
        ancestor_ids = {
            profile.get_language(language_id).ancestor for language_id in context.languages
        } - {""}
        sisters = [
            language_id
            for language_id in profile.daughters
            if profile.get_language(language_id).ancestor in ancestor_ids
            and has_frequency_list(language_id)
        ]
        model_language_names = set(map(profile.get_name, context.languages))
        outsiders = [
            row["ID"]
            for row in profile.get_rows("outsiders")
            if row["Name"] not in model_language_names
        ]
        return cls(outsiders=outsiders, sisters=sisters)

    def get_language_names(self, profile: Profile) -> dict[str, str]:
        """Return the name of each sister and then of each outsider, by its code."""
        outsider_names = {row["ID"]: row["Name"] for row in profile.get_rows("outsiders")}
        return {
            code: outsider_names.get(code) or profile.get_name(code)
            for code in (*self.sisters, *self.outsiders)
        }


class ForeignSpellingOverlap(CrossLanguageFeature):
    """The word's prefix overlap with words of other languages, and its stem's frequency there."""

    name = "lookalikes"

    def compute_values(self, batch: PairBatch) -> FeatureValues:
        stems = truncate_keys(batch.prefix_keys)
        codes_by_key = {f"{_OUTSIDER_TOPIC}/{code}": [code] for code in self.outsiders}
        codes_by_key[f"{_SISTER_TOPIC}/sisters"] = self.sisters
        values: FeatureValues = {}
        for key, codes in codes_by_key.items():
            overlaps, log_frequencies = _average_over_languages(batch, stems, codes)
            values[f"{key} shared"] = overlaps
            values[f"{key} frequency"] = log_frequencies
        return values

    def describe_values(self, observation: FeatureObservation) -> str:
        word = observation.pair.word1
        if observation.topic == _SISTER_TOPIC:
            quantifier = "many" if observation.is_above_typical("sisters shared") else "few"
            return f"the sister languages have {quantifier} words spelt like ‹{word}›"
        code = self.outsiders[0]
        language_name = self.get_language_names(observation.lexicon.profile)[code]
        quantifier = "some" if observation.is_above_typical(f"{code} shared") else "no"
        return f"{language_name} spells {quantifier} word much like ‹{word}›"


def _average_over_languages(
    batch: PairBatch, stems: np.ndarray, codes: Sequence[str]
) -> tuple[np.ndarray, np.ndarray]:
    """Return the mean prefix overlap and the mean log frequency of `stems` in the lists `codes`.

    Both have shape (n_pairs,). Each word's own language is excluded from its means.
    """
    overlap_sums, log_frequency_sums, language_counts = np.zeros((3, batch.row_count))
    for code in codes:
        is_foreign = batch.languages != code
        index = load_frequency_index(batch.select_frequency_list(code))
        overlap_sums += is_foreign * index.compute_prefix_overlap(batch.prefix_keys)
        log_frequency_sums += is_foreign * np.log1p(index.get_prefix_weight(stems))
        language_counts += is_foreign
    divisors = np.maximum(language_counts, 1)
    return overlap_sums / divisors, log_frequency_sums / divisors


class StemFrequency(CrossLanguageFeature):
    """The log frequency of the etymon's unchanged stem, in the word's language and in others."""

    name = "stem in use"

    def compute_values(self, batch: PairBatch) -> FeatureValues:
        stems = batch.swap_words().prefix_keys

        def compute_log_frequencies(code: str) -> np.ndarray:
            index = load_frequency_index(batch.select_frequency_list(code))
            log_frequencies: np.ndarray = np.log1p(index.get_prefix_weight(stems))
            return log_frequencies

        values = {code: compute_log_frequencies(code) for code in self.outsiders}
        values["sisters"] = np.zeros(batch.row_count)
        values["own"] = np.zeros(batch.row_count)
        for code in self.sisters:
            log_frequencies = compute_log_frequencies(code)
            values["sisters"] += log_frequencies
            values["own"] += log_frequencies * (batch.languages == code)
        return add_topic(self.name, values)

    def describe_values(self, observation: FeatureObservation) -> str:
        frequency = "common" if observation.is_above_typical("sisters") else "rare"
        return f"the unchanged stem ‹{observation.pair.word2}-› is {frequency} today"
