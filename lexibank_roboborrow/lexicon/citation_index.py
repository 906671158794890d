"""Citations: for each word, the dictionary entries that cite it as their direct source."""

import collections
import dataclasses
import functools
from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np

from ..sources.records import Witness
from ..text.normalization import strip_accents
from ..text.profile import MIN_STEM_LENGTH, Profile
from .phonetic_index import PhoneticIndex, PhoneticKeys
from .prefix_index import PrefixIndex, sort_prefix_keys

# The columns of a table of citation counts.
#: Citing languages outside the family.
NON_RELATIVES_COLUMN = 0
#: Citing languages that the profile lists as `Counted_Apart`, which count in another column too.
COUNTED_APART_COLUMN = 1
#: Citing languages of the family.
RELATIVES_COLUMN = 2
#: Citing entries in the cited word's own language.
DERIVATIVES_COLUMN = 3


@dataclasses.dataclass
class CitationIndex:
    """The citations of one language's words, sorted by cited word and then by citing language."""

    #: The cited words. Those of an ancestor are stored as stems.
    words: list[str]
    #: The names of the citing languages.
    languages: list[str]
    #: Per citation, an index into `words` and an index into `languages`.
    cited_word_indices: np.ndarray
    citing_language_indices: np.ndarray
    #: Per citation, the citing word if its language is of the family. Only an ancestor has these.
    spellings: list[str]

    @classmethod
    def from_citations(
        cls, citations: Iterable[tuple[str, str, str]], spelling_languages: Collection[str]
    ) -> CitationIndex:
        """Build an index from triples of cited word, citing language name and citing word.

        A citing word is stored only if its language is in `spelling_languages`.
        """
        rows = sorted(citations)
        words, word_indices = _factorize_strings([word for word, _, _ in rows])
        languages, language_indices = _factorize_strings([language for _, language, _ in rows])
        spellings = []
        if spelling_languages:
            spellings = [
                citing_word.lower() if language in spelling_languages else ""
                for _, language, citing_word in rows
            ]
        return cls(words, languages, word_indices, language_indices, spellings)

    @functools.cached_property
    def word_indices(self) -> dict[str, int]:
        """By cited word, its index in `words`."""
        return {word: index for index, word in enumerate(self.words)}

    def find_word_indices(self, words: Iterable[str]) -> np.ndarray:
        """Return each word's index, or -1 if no entry cites it."""
        return np.array([self.word_indices.get(word, -1) for word in words], int)

    def match_languages(self, language_names: Collection[str]) -> np.ndarray:
        """Return a mask of shape (n_citations,) that selects the citations in these languages."""
        language_mask = np.array([name in language_names for name in self.languages], bool)
        citation_mask: np.ndarray = language_mask[self.citing_language_indices]
        return citation_mask

    def format_citation(self, citation_index: int) -> str:
        """Return the citing language and word of one citation, as in `French hôtel`."""
        language_name = self.languages[self.citing_language_indices[citation_index]]
        return f"{language_name} {self.spellings[citation_index]}"

    @functools.cached_property
    def sorted_prefix_keys(self) -> tuple[np.ndarray, np.ndarray]:
        """The sorted prefix keys of the cited words, and the word index of each key."""
        return sort_prefix_keys(self.words)

    @functools.cached_property
    def unaccented_spellings(self) -> np.ndarray:
        """Per citation, the citing word without accents."""
        return np.array(strip_accents("\n".join(self.spellings)).split("\n"), object)

    @functools.cached_property
    def phonetic_keys(self) -> PhoneticKeys:
        """Per citation, the phonetic key of the citing word."""
        return PhoneticKeys.from_words(self.spellings)

    @functools.cached_property
    def cited_consonants(self) -> np.ndarray:
        """Per citation, the consonant code of the cited word; then -1, for the index -1."""
        consonants = PhoneticKeys.from_words(self.words).consonants
        return np.append(consonants[self.cited_word_indices], -1)


class ReflexTable(NamedTuple):
    """The reflexes of some stems in the family's languages, as arrays of shape (n_reflexes,)."""

    #: The position of the reflex's stem among the queried stems.
    rows: np.ndarray
    #: Its position in the per-citation arrays of the `CitationIndex`.
    citation_indices: np.ndarray
    #: The ID of its language, or of that language's latest stage.
    lineage_ids: np.ndarray
    unaccented_words: np.ndarray
    #: As in `PhoneticKeys.keys`.
    phonetic_keys: np.ndarray


class MaskedCitations:
    """A view of a `CitationIndex` that omits the citations in some languages."""

    def __init__(
        self,
        profile: Profile,
        cited_language_id: str,
        citation_index: CitationIndex,
        masked_languages: Collection[str],
        doublet_language_id: str = "",
    ) -> None:
        """Mask the citing languages named in `masked_languages`, except the cited language.

        `find_doublets` searches `doublet_language_id`, even if that language is masked.
        """
        self.citation_index = citation_index
        self._profile = profile
        self._doublet_language_id = doublet_language_id
        self._lineage_ids = np.array(
            [profile.get_lineage_id(name) for name in citation_index.languages], str
        )
        self._prefix_index_cache: dict[int, PrefixIndex] = {}

        is_derivative = citation_index.match_languages([profile.get_name(cited_language_id)])
        is_visible = is_derivative | ~citation_index.match_languages(masked_languages)
        is_foreign = is_visible & ~is_derivative
        is_relative = is_foreign & citation_index.match_languages(profile.relatives)
        is_counted_apart = citation_index.match_languages(
            [row["Counted_Apart"] for row in profile.get_rows("outsiders")]
        )
        is_doublet = citation_index.match_languages([profile.get_name(doublet_language_id)])

        has_spellings = bool(citation_index.spellings)
        self._reflex_citations = np.flatnonzero(is_relative & has_spellings)
        self._doublet_citations = np.flatnonzero(is_doublet & has_spellings)

        # Another language counts once per word, however many of its entries cite that word.
        is_counted = is_foreign & _mark_first_citations(citation_index)
        mask_by_column = {
            NON_RELATIVES_COLUMN: is_counted & ~is_relative,
            COUNTED_APART_COLUMN: is_counted & is_counted_apart,
            RELATIVES_COLUMN: is_counted & is_relative,
            DERIVATIVES_COLUMN: is_derivative,
        }
        self._citation_counts = np.column_stack(
            [self._count_by_word(mask_by_column[column]) for column in sorted(mask_by_column)]
        )
        self._is_cited = self._count_by_word(is_visible) > 0

    def count_citations(self, words: Iterable[str]) -> np.ndarray:
        """Return counts of shape (n_words, 4), in the columns that this module's constants name."""
        word_indices = self.citation_index.find_word_indices(words)
        citation_counts: np.ndarray = self._citation_counts[word_indices]
        return citation_counts

    def get_prefix_index(self, column: int) -> PrefixIndex:
        """Return an index of the cited words, weighted by one column of their citation counts."""
        if column not in self._prefix_index_cache:
            sorted_keys, word_indices = self.citation_index.sorted_prefix_keys
            is_cited = self._is_cited[word_indices]
            self._prefix_index_cache[column] = PrefixIndex(
                sorted_keys[is_cited], self._citation_counts[word_indices[is_cited], column]
            )
        return self._prefix_index_cache[column]

    def find_longest_stems(self, words: Iterable[str]) -> list[str]:
        """Return each word's longest prefix that is a cited word, or an empty string."""
        word_indices = self.citation_index.word_indices
        is_cited = self._is_cited

        def find_longest_stem(word: str) -> str:
            for length in range(len(word), MIN_STEM_LENGTH - 1, -1):
                prefix = word[:length]
                if prefix in word_indices and is_cited[word_indices[prefix]]:
                    return prefix
            return ""

        return [find_longest_stem(word) for word in words]

    @functools.cached_property
    def phonetic_index(self) -> PhoneticIndex:
        """An index of an ancestor's unmasked reflexes, whose results are citation indices."""
        return PhoneticIndex(self.citation_index.phonetic_keys, self._reflex_citations)

    def find_reflexes(self, stems: Iterable[str]) -> ReflexTable:
        """Return the reflexes of `stems` in the family's unmasked languages."""
        return self._build_reflex_table(stems, self._reflex_citations)

    def find_doublets(self, stems: Iterable[str], word_keys: PhoneticKeys) -> ReflexTable:
        """Return the reflexes of `stems` in the doublet language.

        `word_keys` has one word per stem. A reflex with the same phonetic key is omitted, since it
        may be that word itself.
        """
        reflexes = self._build_reflex_table(stems, self._doublet_citations)
        positions = self._doublet_citations.searchsorted(reflexes.citation_indices)
        is_other_word = self._normalized_doublet_keys[positions] != word_keys.keys[reflexes.rows]
        return ReflexTable(*(column[is_other_word] for column in reflexes))

    @functools.cached_property
    def _normalized_doublet_keys(self) -> np.ndarray:
        """Per doublet citation, the phonetic key of the normalised citing word."""
        spellings = [
            self.citation_index.spellings[index] for index in self._doublet_citations.tolist()
        ]
        normalized_words = self._profile.normalize_words(self._doublet_language_id, spellings)
        return PhoneticKeys.from_words(normalized_words).keys

    def _count_by_word(self, citation_mask: np.ndarray) -> np.ndarray:
        """Return counts of shape (n_words + 1,). The last is 0, for words with the index -1."""
        return np.bincount(
            self.citation_index.cited_word_indices[citation_mask],
            minlength=len(self.citation_index.words) + 1,
        )

    def _build_reflex_table(
        self, stems: Iterable[str], searched_citations: np.ndarray
    ) -> ReflexTable:
        index = self.citation_index
        rows, positions = find_matching_ranges(
            index.cited_word_indices[searched_citations], index.find_word_indices(stems)
        )
        citation_indices = searched_citations[positions]
        return ReflexTable(
            rows=rows,
            citation_indices=citation_indices,
            lineage_ids=self._lineage_ids[index.citing_language_indices[citation_indices]],
            unaccented_words=index.unaccented_spellings[citation_indices],
            phonetic_keys=index.phonetic_keys.keys[citation_indices],
        )


def find_matching_ranges(
    sorted_values: np.ndarray, queries: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the index in `queries` and the index in `sorted_values` of every equal pair."""
    starts = sorted_values.searchsorted(queries)
    stops = sorted_values.searchsorted(queries, side="right")
    query_indices = np.repeat(np.arange(len(queries)), stops - starts)
    offsets_in_range = np.arange(len(query_indices)) - query_indices.searchsorted(query_indices)
    return query_indices, offsets_in_range + starts[query_indices]


def build_citation_indexes(
    profile: Profile, witnesses: Iterable[Witness]
) -> dict[str, CitationIndex]:
    """Return an index for each cited language, by language ID."""
    citations_by_language = collections.defaultdict(set)
    for language_id, word, citing_language, citing_word in witnesses:
        stem = profile.get_stem(language_id, profile.normalize_word(language_id, word))
        citations_by_language[language_id].add((stem, citing_language, citing_word))
    return {
        language_id: CitationIndex.from_citations(
            citations_by_language[language_id],
            spelling_languages=profile.relatives if language_id in profile.ancestors else (),
        )
        for language_id in sorted(citations_by_language)
    }


def _factorize_strings(values: list[str]) -> tuple[list[str], np.ndarray]:
    """Return the sorted distinct values, and the index of each of `values` among them."""
    distinct_values = sorted(set(values))
    index_by_value = {value: index for index, value in enumerate(distinct_values)}
    return distinct_values, np.array([index_by_value[value] for value in values], np.int32)


def _mark_first_citations(index: CitationIndex) -> np.ndarray:
    """Return a mask that selects the first citation of each word in each language."""
    group_ids = index.cited_word_indices * len(index.languages) + index.citing_language_indices
    is_first: np.ndarray = np.diff(group_ids, prepend=-1) != 0
    return is_first


EMPTY_CITATION_INDEX = CitationIndex.from_citations([], spelling_languages=())
