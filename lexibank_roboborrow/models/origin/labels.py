"""The origins that a model distinguishes, and the languages that can supply a source for each."""

import collections
import dataclasses
import functools
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

import numpy as np

from ...lexicon.candidate_lexicon import NO_INDEX, CandidateLexicon
from ...sources.records import BORROWED, FORMED, INHERITED
from ...text.profile import Profile

#: The origin of a loan whose donor has no origin of its own.
OTHER = "other"
_INHERITED_ALIASES = (INHERITED, "native", "no loan")


class OriginExample(NamedTuple):
    """A word with its stated origin and, if they are stated, its source and its meaning."""

    language: str
    word: str
    origin: str
    source_language: str = ""
    #: The source word. For a formed word, each of its bases.
    sources: tuple[str, ...] = ()
    meaning: str = ""
    #: True if the word was copied from a sister language, so that it attests nothing.
    is_synthetic: bool = False


def get_origin_kind(origin: str) -> str:
    """Return `INHERITED`, `FORMED` or `BORROWED` for the name of an origin."""
    normalized_origin = origin.casefold()
    if normalized_origin in _INHERITED_ALIASES:
        return INHERITED
    return FORMED if normalized_origin == FORMED else BORROWED


@dataclasses.dataclass
class OriginLabels:
    """The model's classes, and their relation to the languages of the candidate lexicon."""

    #: The roles of a lexicon language with respect to a query's language.
    UNRELATED: ClassVar[int] = 0
    ANCESTOR: ClassVar[int] = 1
    DONOR: ClassVar[int] = 2
    SAME_LINEAGE: ClassVar[int] = 3

    origins: list[str]
    #: By ID, the names of the query languages, which are those that the model was trained on.
    language_names: dict[str, str]
    #: For each lexicon language, the origin index of a loan from it; `NO_INDEX` if it is no donor.
    origin_by_language: np.ndarray
    #: The same for each of the lexicon's `origin_names`.
    origin_by_entry: np.ndarray
    #: Roles, of shape (n_query_languages, n_lexicon_languages).
    role_table: np.ndarray

    @classmethod
    def from_examples(
        cls, profile: Profile, examples: Sequence[OriginExample], lexicon: CandidateLexicon
    ) -> OriginLabels:
        """Return labels for the origins and the languages that occur in `examples`."""
        origins = sorted({example.origin for example in examples})
        index_by_origin = {origin.casefold(): index for index, origin in enumerate(origins)}
        majority_origins = _find_majority_origins(examples)

        def resolve_origin_index(language_name: str) -> int:
            origins_by_priority = (
                majority_origins.get(language_name, ""),
                language_name,
                profile.donors.get(language_name.casefold(), {}).get("Origin", ""),
                profile.get_name(profile.get_lineage_id(language_name)),
                OTHER,
            )
            for origin in origins_by_priority:
                if origin.casefold() in index_by_origin:
                    return index_by_origin[origin.casefold()]
            return NO_INDEX

        language_ids = sorted({example.language for example in examples})
        origin_by_language = np.array(list(map(resolve_origin_index, lexicon.languages)), int)
        lineage_ids = np.array([profile.get_lineage_id(name) for name in lexicon.languages])
        default_roles = np.where(origin_by_language == NO_INDEX, cls.UNRELATED, cls.DONOR)
        role_table = np.tile(default_roles, (len(language_ids), 1))
        for roles, language_id in zip(role_table, language_ids, strict=True):
            roles[lineage_ids == profile.get_language(language_id).ancestor] = cls.ANCESTOR
            roles[lineage_ids == profile.get_lineage_id(language_id)] = cls.SAME_LINEAGE
        # The first of `origin_names` represents a word without an entry.
        origin_by_entry = np.array([NO_INDEX, *map(resolve_origin_index, lexicon.origin_names[1:])])
        language_names = {
            language_id: profile.get_name(language_id) for language_id in language_ids
        }
        return cls(origins, language_names, origin_by_language, origin_by_entry, role_table)

    @classmethod
    def is_source_role(cls, roles: np.ndarray) -> np.ndarray:
        """Return whether a word can be inherited or borrowed from a language with each role."""
        return np.isin(roles, (cls.ANCESTOR, cls.DONOR))

    def get_query_language_indices(self, language_ids: Sequence[str]) -> np.ndarray:
        """Return the index of each language in `language_names`."""
        index_by_id = {language_id: index for index, language_id in enumerate(self.language_names)}
        return np.array([index_by_id[language_id] for language_id in language_ids], int)

    def get_roles(self, language_ids: Sequence[str]) -> np.ndarray:
        """Return roles of shape (len(language_ids), n_lexicon_languages)."""
        roles: np.ndarray = self.role_table[self.get_query_language_indices(language_ids)]
        return roles

    @functools.cached_property
    def origin_kinds(self) -> np.ndarray:
        """The result of `get_origin_kind` for each origin."""
        return np.array([get_origin_kind(origin) for origin in self.origins])

    def find_origin_index(self, kind: str) -> int:
        """Return the index of the first origin of `kind`, or `NO_INDEX` if there is none."""
        indices = np.flatnonzero(self.origin_kinds == kind)
        return int(indices[0]) if len(indices) else NO_INDEX


def _find_majority_origins(examples: Sequence[OriginExample]) -> dict[str, str]:
    """Return by source language the origin that is stated most often for its loans."""
    pair_counts = collections.Counter(
        (example.source_language, example.origin)
        for example in examples
        if get_origin_kind(example.origin) == BORROWED
    )
    # In ascending order of frequency, so that the most frequent origin overwrites the others.
    return dict(sorted(pair_counts, key=lambda pair: (pair_counts[pair], pair)))
