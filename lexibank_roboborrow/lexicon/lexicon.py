"""The lexical data that features read, with the masks that exclude a word's own entry."""

import dataclasses
import functools
import hashlib
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import ClassVar

import numpy as np

from ..memory import disable_gc
from ..sources.dictionary import ANCESTOR, SISTER, Dictionary, Statement, WordKey
from ..sources.records import PART_SEPARATOR, Attestation, Formation, Witness
from ..text.alignment import Pair, Word, align_words
from ..text.normalization import strip_accents
from ..text.profile import Profile
from .citation_index import (
    EMPTY_CITATION_INDEX,
    CitationIndex,
    MaskedCitations,
    build_citation_indexes,
)

#: Words that share this many initial letters are in the same partition.
_PARTITION_PREFIX_LENGTH = 4


@dataclasses.dataclass(repr=False, eq=False)
class Lexicon:
    """What the dictionaries attest, apart from any word's label. All tables default to empty."""

    profile: Profile = dataclasses.field(default_factory=Profile)
    #: By language ID, the entries that cite its words as their source.
    citation_indexes: dict[str, CitationIndex] = dataclasses.field(default_factory=dict)
    #: By language ID and word, the century of the word's first quotation.
    centuries: dict[str, dict[str, int]] = dataclasses.field(default_factory=dict)
    #: For training only: each word that comes from an ancestor, with its etymon's stem.
    descents: Sequence[tuple[WordKey, WordKey]] = ()
    #: For training only: by word, whether it is a loan from a language other than its ancestor.
    origins: Mapping[WordKey, bool] = dataclasses.field(default_factory=dict)

    #: The number of partitions to which the words of `origins` are assigned.
    PARTITION_COUNT: ClassVar[int] = 4

    @classmethod
    @disable_gc()
    def from_dictionary(
        cls,
        dictionary: Dictionary,
        formations: Iterable[Formation] = (),
        witnesses: Iterable[Witness] = (),
        attestations: Iterable[Attestation] = (),
    ) -> Lexicon:
        """Build a lexicon from the etymologies of `dictionary` and further records."""
        profile = dictionary.profile
        formations = list(formations)
        all_witnesses = [
            *witnesses,
            *_iter_formation_witnesses(profile, formations),
            *_iter_statement_witnesses(profile, dictionary.statements),
        ]
        descents = {
            (statement.word, dictionary.get_source_stem(statement))
            for statement in dictionary.list_distinct(ANCESTOR, include_excluded=True)
        }
        return cls(
            profile=profile,
            citation_indexes=build_citation_indexes(profile, all_witnesses),
            centuries=_collect_centuries(attestations),
            descents=sorted(descents),
            origins=_collect_origins(dictionary, formations),
        )

    def select_languages(self, language_ids: Collection[str]) -> Lexicon:
        """Return the part of the lexicon that a trained model of these languages reads."""
        return Lexicon(
            self.profile,
            _select_keys(self.citation_indexes, language_ids),
            _select_keys(self.centuries, language_ids),
        )

    def get_masked_citations(
        self, cited_language_id: str, *query_languages: str
    ) -> MaskedCitations:
        """Return the citations of one language's words, without those in `query_languages`.

        The entries of those languages and of their older stages contain the label. For a query on
        descent, `query_languages` are a daughter and then `cited_language_id`; the result can then
        find the daughter's doublets.
        """
        masked_lineage_ids = frozenset(map(self.profile.get_lineage_id, query_languages))
        # Other stages supply no doublets, since any entry of theirs may be the word's own.
        is_descent_query = query_languages[1:] == (cited_language_id,)
        doublet_language_id = query_languages[0] if is_descent_query else ""

        cache_key = cited_language_id, masked_lineage_ids, doublet_language_id
        if cache_key not in self._masked_citations_cache:
            citation_index = self.citation_indexes.get(cited_language_id, EMPTY_CITATION_INDEX)
            masked_languages = [
                language_name
                for language_name in citation_index.languages
                if self.profile.get_lineage_id(language_name) in masked_lineage_ids
            ]
            self._masked_citations_cache[cache_key] = MaskedCitations(
                self.profile,
                cited_language_id,
                citation_index,
                masked_languages=masked_languages,
                doublet_language_id=doublet_language_id,
            )
        return self._masked_citations_cache[cache_key]

    def is_own_entry(
        self,
        languages: np.ndarray,
        words: np.ndarray,
        entry_languages: np.ndarray,
        entry_words: np.ndarray,
    ) -> np.ndarray:
        """Return, element by element, whether the entry may be the word's own.

        That holds for any entry of an older stage of the word's language, and vice versa.
        """
        is_own: np.ndarray = (languages == entry_languages) & (words == entry_words)
        for stage_id in self.profile.languages:
            lineage_id = self.profile.get_lineage_id(stage_id)
            if lineage_id != stage_id:
                is_own |= (languages == lineage_id) & (entry_languages == stage_id)
                is_own |= (languages == stage_id) & (entry_languages == lineage_id)
        return is_own

    @functools.cached_property
    def reflexes(self) -> list[Pair]:
        """The single words of `descents`, aligned with their stems. Mask with `is_own_entry`."""
        word_pairs = [
            (Word(language_id, word), Word(ancestor_id, stem))
            for (language_id, word), (ancestor_id, stem) in self.descents
            if " " not in word + stem
        ]
        return align_words(self.profile, word_pairs)

    @staticmethod
    def get_partition(word: str) -> int:
        """Return the index of the partition of `word`.

        A model that is fitted on one partition's origins must never score a word of that partition.
        """
        prefix = strip_accents(word)[:_PARTITION_PREFIX_LENGTH]
        return zlib.crc32(prefix.encode()) % Lexicon.PARTITION_COUNT

    def iter_partitioned_origins(self) -> Iterator[tuple[int, str, str, bool]]:
        """Yield the partition, language ID, spelling and loan flag of each word of `origins`."""
        for (language_id, word), is_loan in self.origins.items():
            yield self.get_partition(word), language_id, word, is_loan

    @functools.cached_property
    def checksum(self) -> str:
        """The SHA-256 digest of all fields, in hexadecimal. A model's provenance depends on it."""
        digest = hashlib.sha256(
            repr((self.profile, self.centuries, self.descents, self.origins)).encode()
        )
        for language_id, index in self.citation_indexes.items():
            digest.update(
                repr((language_id, index.words, index.languages, index.spellings)).encode()
            )
            digest.update(index.cited_word_indices.tobytes())
            digest.update(index.citing_language_indices.tobytes())
        return digest.hexdigest()

    @functools.cached_property
    def _masked_citations_cache(self) -> dict[tuple[str, frozenset[str], str], MaskedCitations]:
        return {}

    def __repr__(self) -> str:
        return f"Lexicon({', '.join(self.citation_indexes)})"

    def __sklearn_clone__(self) -> Lexicon:
        return self


def _iter_formation_witnesses(
    profile: Profile, formations: Iterable[Formation]
) -> Iterator[Witness]:
    """Yield each derivative's citation of each of its bases, except proper names."""
    for formation in formations:
        language_name = profile.get_name(formation.language)
        for base in formation.bases:
            if not base[0].isupper():
                yield Witness(formation.language, base, language_name, formation.word)


def _iter_statement_witnesses(
    profile: Profile, statements: Iterable[Statement]
) -> Iterator[Witness]:
    """Yield the studied languages' citations of an ancestor or sister, whatever the relation."""
    for statement in statements:
        etymology = statement.etymology
        source_language_id, source_word = statement.source
        is_compound = PART_SEPARATOR in etymology.source_word
        if statement.kind in (ANCESTOR, SISTER) and source_word and not is_compound:
            language_name = profile.get_name(etymology.language)
            yield Witness(source_language_id, source_word, language_name, etymology.word)


def _collect_centuries(attestations: Iterable[Attestation]) -> dict[str, dict[str, int]]:
    centuries: dict[str, dict[str, int]] = {}
    for language_id, word, century in sorted(attestations):
        if century:
            centuries.setdefault(language_id, {})[word] = int(century)
    return centuries


def _collect_origins(dictionary: Dictionary, formations: list[Formation]) -> dict[WordKey, bool]:
    """Return the loan flags by sorted word. A word's first statement takes precedence."""
    origins = {}
    for formation in formations:
        word = dictionary.profile.normalize_word(formation.language, formation.word)
        origins[formation.language, word] = False
    for statement in reversed(dictionary.statements):
        origins[statement.word] = statement.kind != ANCESTOR
    return dict(sorted(origins.items()))


def _select_keys[Value](mapping: Mapping[str, Value], keys: Collection[str]) -> dict[str, Value]:
    return {key: value for key, value in mapping.items() if key in keys}
