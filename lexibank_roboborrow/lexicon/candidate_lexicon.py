"""The candidate sources of the origin model, each with the dictionary entries that attest it."""

import collections
import dataclasses
import functools
from collections.abc import Sequence

import numpy as np
lazy from scipy import sparse

from ..text.normalization import romanize_text
from .meanings import parse_senses

#: Citation kind: the entry cites the word as its direct source.
SOURCE_CITATION = 0
#: Citation kind: the entry cites the word as a base of its formation.
BASE_CITATION = 1
#: Citation kind: the entry cites the word as an etymon further back than its direct source.
REMOTE_CITATION = 2
_CITATION_KIND_COUNT = 3
#: The word index that stands for no word. It selects the last row of a per-word array.
NO_INDEX = -1


def to_search_key(word: str) -> str:
    """Return the romanised form by which `word` is compared across languages."""
    return romanize_text(word).strip("*- ")


@dataclasses.dataclass
class CandidateLexicon:
    """Words of many languages, indexed consecutively, language by language.

    A dictionary entry is identified by the index of its headword. Per-word arrays have shape
    (n_words + 1,), with a last row of zeros for `NO_INDEX`.
    """

    #: The names of languages and stages.
    languages: list[str]
    #: The index of each language's first word, followed by the number of words.
    language_offsets: np.ndarray
    #: Each word's cited spelling and, after a tab, its comparison form if that differs.
    words: Sequence[str]
    glosses: Sequence[str]
    #: Source languages and `formed`. Index 0 is the empty string, for an unknown origin.
    origin_names: list[str]
    #: Per word, the index in `origin_names` of the origin that its own entry states.
    origin_indices: np.ndarray
    #: Per word, the number of word lists and entries of unstudied languages that have or cite it.
    mention_counts: np.ndarray
    #: Per word, 20 times its Zipf frequency; 0 if unknown.
    frequencies: np.ndarray
    #: Per word, the century of its first quotation; 0 if unknown.
    centuries: np.ndarray
    #: Per citation in a studied word's entry: the entry, the cited word and the citation kind.
    citing_indices: np.ndarray
    cited_indices: np.ndarray
    citation_kinds: np.ndarray

    def __len__(self) -> int:
        return len(self.words)

    def get_spelling(self, word_index: int) -> str:
        """Return the spelling in which a word is cited."""
        return self.words[word_index].partition("\t")[0]

    def get_search_keys(self, word_indices: Sequence[int] | np.ndarray) -> list[str]:
        """Return the search key of each word's comparison form."""
        return [
            to_search_key(self.words[word_index].rpartition("\t")[2])
            for word_index in np.asarray(word_indices).tolist()
        ]

    def get_language_indices(self, word_indices: np.ndarray) -> np.ndarray:
        """Return each word's index in `languages`; -1 for `NO_INDEX`."""
        language_indices: np.ndarray = self.language_offsets.searchsorted(word_indices, "right") - 1
        return language_indices

    def get_word_indices(self, language_name: str) -> dict[str, int]:
        """Return one language's word indices by spelling, without a leading asterisk."""
        if language_name not in self._word_index_cache:
            self._word_index_cache[language_name] = self._index_spellings(language_name)
        return self._word_index_cache[language_name]

    @functools.cached_property
    def indices_by_sense(self) -> dict[str, list[int]]:
        """By sense, the indices of the words whose gloss has it."""
        indices_by_sense = collections.defaultdict(list)
        for word_index, gloss in enumerate(self.glosses):
            if gloss:
                for sense in parse_senses(gloss):
                    indices_by_sense[sense].append(word_index)
        return dict(indices_by_sense)

    def has_citation(self, entry_indices: np.ndarray, word_indices: np.ndarray) -> np.ndarray:
        """Return 1 where an entry cites a word and 0 elsewhere, with shape (..., n_kinds).

        `entry_indices` and `word_indices` are broadcast against each other.
        """
        entry_indices, word_indices = np.broadcast_arrays(entry_indices, word_indices)
        if word_indices.size:
            bitmasks = np.asarray(
                self._citation_matrix[entry_indices.ravel(), word_indices.ravel()]
            )
        else:
            bitmasks = word_indices
        return (bitmasks.reshape(*word_indices.shape, 1) >> np.arange(_CITATION_KIND_COUNT)) & 1

    def get_source_indices(self, entry_indices: np.ndarray) -> np.ndarray:
        """Return the index of the word that each entry cites as direct source, or `NO_INDEX`."""
        source_indices: np.ndarray = self._source_indices[entry_indices]
        return source_indices

    def count_citations(self, word_indices: np.ndarray, masked_entries: np.ndarray) -> np.ndarray:
        """Return how many entries cite each word, with shape (..., n_kinds).

        `masked_entries` broadcasts to `word_indices`, and has the entry to omit from each count.
        """
        citation_counts: np.ndarray = self._citation_counts[word_indices] - self.has_citation(
            masked_entries, word_indices
        )
        return citation_counts

    def is_attested(self, word_indices: np.ndarray, masked_entries: np.ndarray) -> np.ndarray:
        """Return whether each word is attested without its entry in `masked_entries`.

        A word that is not attested must not be a candidate source for that entry's headword.
        """
        is_mentioned = self.mention_counts[word_indices] > 0
        has_origin = self.origin_indices[word_indices] > 0
        is_cited = self.count_citations(word_indices, masked_entries).any(axis=-1)
        is_other_word = (word_indices != NO_INDEX) & (word_indices != masked_entries)
        is_attested: np.ndarray = (is_mentioned | has_origin | is_cited) & is_other_word
        return is_attested

    def _index_spellings(self, language_name: str) -> dict[str, int]:
        if language_name not in self.languages:
            return {}
        language_index = self.languages.index(language_name)
        start, stop = self.language_offsets[language_index : language_index + 2].tolist()
        spellings = (word.partition("\t")[0].lstrip("*") for word in self.words[start:stop])
        return dict(zip(spellings, range(start, stop), strict=True))

    @functools.cached_property
    def _word_index_cache(self) -> dict[str, dict[str, int]]:
        return {}

    @functools.cached_property
    def _citation_matrix(self) -> sparse.csr_matrix:
        """By entry and word, a bitmask of the kinds of citation that link them."""
        bitmasks = (1 << self.citation_kinds).astype(np.uint8)
        row_count = len(self) + 1
        return sparse.csr_matrix(
            (bitmasks, (self.citing_indices, self.cited_indices)), shape=(row_count, row_count)
        )

    @functools.cached_property
    def _citation_counts(self) -> np.ndarray:
        citation_counts = np.zeros((len(self) + 1, _CITATION_KIND_COUNT), np.int32)
        np.add.at(citation_counts, (self.cited_indices, self.citation_kinds), 1)
        return citation_counts

    @functools.cached_property
    def _source_indices(self) -> np.ndarray:
        source_indices = np.full(len(self) + 1, NO_INDEX, np.int32)
        is_direct = self.citation_kinds == SOURCE_CITATION
        source_indices[self.citing_indices[is_direct]] = self.cited_indices[is_direct]
        return source_indices
