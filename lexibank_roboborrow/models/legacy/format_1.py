"""Migration of format 1 (release 1.0.0), which stores no profile and no list of features."""

import dataclasses
import itertools
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ...features import citations, distances, frequency, nativeness, reflexes
from ...features.base import Feature
from ...lexicon.citation_index import CitationIndex
from ...lexicon.lexicon import Lexicon
from ...text.profile import Profile
from ..head import Head, InputPipeline
from ..pair_model import PairModel
from ..priors import ONE_SIDED_LOG_ODDS, Prior
from ..serialization import build_part
from .format_2 import IMPLICIT_THRESHOLDS

#: An object of the model file's JSON document, with its nested objects already decoded.
type StoredFields = dict[str, Any]
#: Returns an array of the model file by name.
type ArrayReader = Callable[[str], np.ndarray]

#: The tables of etc/ in release 1.0.0.
PROFILE_DIRECTORY = Path(__file__).with_name("format_1_profile")
#: By its kind in format 1, the current kind of each part whose fields have not changed.
_UNCHANGED_KINDS = {
    "provenance": "provenance",
    "routes": "routes",
    "linear": "linear",
    "vocabulary": "buckets",
    "chains": "chains",
    "network": "network",
}
#: Format 1 stores citation counts without the citing languages, so these names are placeholders.
_PLACEHOLDER_RELATIVES = [f"relative {index}" for index in range(100)]
#: The languages outside the family whose word frequencies release 1.0.0 read.
_OUTSIDER_LANGUAGES = ("en", "de")
#: The thresholds of release 1.0.0 that format 2 stores, so that `IMPLICIT_THRESHOLDS` lacks them.
_FORMAT_1_THRESHOLDS = {"max_unrelated": 0.06}


def migrate_model(read_array: ArrayReader) -> PairModel:
    """Return the model in a file of format 1, which gives the same predictions as in 1.0.0."""

    def decode_object(fields: StoredFields) -> object:
        if "$array" in fields:
            return read_array(fields["$array"])
        if fields.get("$kind") in _UNCHANGED_KINDS:
            return build_part(_UNCHANGED_KINDS[fields.pop("$kind")], fields)
        return fields

    document = json.loads(read_array("model").tobytes(), object_hook=decode_object)
    profile = _load_profile()
    citation_indexes = _migrate_citation_indexes(document["heads"], profile, read_array)
    return PairModel(
        task=document["task"],
        provenance=document["provenance"],
        lexicon=Lexicon(profile, citation_indexes),
        letters=document["letters"],
        segmented_languages=document["sounded"],
        ancestors=document["ancestors"],
        heads={name: _migrate_head(fields) for name, fields in document["heads"].items()},
        thresholds=IMPLICIT_THRESHOLDS[document["task"]] | _FORMAT_1_THRESHOLDS,
    )


def _load_profile() -> Profile:
    """Return the profile of release 1.0.0, with the placeholders as its relatives."""
    tables = Profile.from_directories(PROFILE_DIRECTORY).tables
    relatives = [{"Name": name} for name in _PLACEHOLDER_RELATIVES]
    return Profile({**tables, "relatives": relatives}, romanises=False, keeps_vowel_signs=False)


def _migrate_citation_indexes(
    stored_heads: dict[str, StoredFields], profile: Profile, read_array: ArrayReader
) -> dict[str, CitationIndex]:
    """Return by language an index that reproduces the citation counts of the heads."""
    table_names = {
        fields["witnesses_"]["$table"] for fields in stored_heads.values() if "witnesses_" in fields
    }
    citation_indexes = {}
    for table_name in table_names:
        table = json.loads(read_array(table_name).tobytes())
        for language_id, counts_by_word in table["counts"].items():
            reflexes_by_word = table["descendants"].get(language_id, {})
            citation_rows = _iter_placeholder_citations(
                profile.get_name(language_id), counts_by_word, reflexes_by_word
            )
            languages_with_spellings = set(_PLACEHOLDER_RELATIVES) if reflexes_by_word else set()
            citation_indexes[language_id] = CitationIndex.from_citations(
                citation_rows, languages_with_spellings
            )
    return citation_indexes


def _iter_placeholder_citations(
    language_name: str, counts_by_word: dict[str, list[int]], reflexes_by_word: dict[str, list[str]]
) -> Iterator[tuple[str, str, str]]:
    """Yield `(cited word, citing language, citing spelling)` rows that add up to the counts."""
    for word, counts in counts_by_word.items():
        # The citations from outside the family include those of the language counted separately.
        outside_count, separate_count, relative_count, derivative_count = counts
        citing_languages = [
            *["apart"] * separate_count,
            *(f"outside {index}" for index in range(outside_count - separate_count)),
            *[language_name] * derivative_count,
        ]
        for citing_language in citing_languages:
            yield word, citing_language, ""
        relatives = itertools.cycle(_PLACEHOLDER_RELATIVES[:relative_count])
        spellings = reflexes_by_word.get(word, [""] * relative_count)
        for relative, spelling in zip(relatives, spellings, strict=False):
            yield word, relative, spelling


def _migrate_head(fields: StoredFields) -> Head:
    prior = Prior(fields["shares_"], shift=-fields.get("odds_", 0.0))
    if fields["$kind"] == "direction":
        prior.offset_threshold = ONE_SIDED_LOG_ODDS
    input_names = [name.replace("/english", "/apart") for name in fields["network_"].input_names]
    pipeline = InputPipeline(
        languages=fields["languages_"],
        prior=prior,
        fold_index=fields["routes_"],
        ngram_model=fields["linear_"],
        markov_models=fields["chains_"],
        features=_infer_features(fields, input_names),
    )
    network = dataclasses.replace(fields["network_"], input_names=input_names)
    return Head(pipeline, network, input_means=fields["typical_"])


def _infer_features(fields: StoredFields, input_names: list[str]) -> list[Feature]:
    """Return the features of a head, each recognised by one of its names in `input_names`."""
    outsiders = list(_OUTSIDER_LANGUAGES)
    sisters = fields["languages_"]
    feature_by_input_name: dict[str, Feature] = {
        "length/word": distances.Length(),
        "distance/plain": distances.Distances(),
        "nativeness/own 5": nativeness.Nativeness(),
        "sisters/any": _migrate_sibling_reflexes(fields),
        "frequency/word": frequency.Frequency(),
        "lookalikes abroad/en shared": frequency.ForeignSpellingOverlap(outsiders, sisters),
        "stem in use/own": frequency.StemFrequency(outsiders, sisters),
        "witnesses/any": citations.WordCitations(),
        "etymon's witnesses/any": citations.EtymonCitations(),
        "like the ancestor/stem": citations.AncestorStemOverlap(),
    }
    return [feature for name, feature in feature_by_input_name.items() if name in input_names]


def _migrate_sibling_reflexes(fields: StoredFields) -> reflexes.SiblingReflexes:
    reflexes_by_stem = fields.get("reflexes_", {}).get("by_stem", {})
    stems = []
    languages = []
    words = []
    scores = []
    for stem in sorted(reflexes_by_stem):
        for language, word, score in reflexes_by_stem[stem]:
            stems.append(stem)
            languages.append(language)
            words.append(word)
            scores.append(score)
    return reflexes.SiblingReflexes(stems, languages, words, np.array(scores))
