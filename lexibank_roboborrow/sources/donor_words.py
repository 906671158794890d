"""Collection of a dump's headwords and cited words as candidate sources for the origin model."""

import collections
from collections.abc import Iterable

from ..text.normalization import MAX_LETTERS
from ..text.profile import Profile
from .entries import Term
from .records import FORMED, DonorWord, Etymology, is_affix

#: A language's words are selected only if it is the source of at least this many etymologies.
MIN_LOAN_COUNT = 15
#: The maximum number of a donor's words that are selected for each of those etymologies.
MAX_WORDS_PER_LOAN = 40


class DonorWordCollector:
    """Counts the entries that have each word as their headword or cite it."""

    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        #: Keyed by language name, then by word.
        self._entry_counts: dict[str, collections.Counter[str]] = collections.defaultdict(
            collections.Counter
        )
        self._origins_and_glosses: dict[Term, tuple[str, str]] = {}

    def add_headword(self, language_name: str, word: str, origin: str, gloss: str) -> None:
        """Count an entry of `word`. Its first entry determines `origin` and `gloss`."""
        self._entry_counts[language_name][word] += 1
        self._origins_and_glosses.setdefault((language_name, word), (origin, gloss))

    def add_citations(self, terms: Iterable[Term]) -> None:
        """Count the `terms` that one entry cites, each of them once."""
        for language_name, word in set(terms):
            self._entry_counts[language_name][word] += 1

    def select_words(self, etymologies: Iterable[Etymology]) -> list[DonorWord]:
        """Return the most cited words of each frequent source language of `etymologies`."""
        loan_counts = collections.Counter(
            etymology.source_stage or self.profile.get_name(etymology.source_language)
            for etymology in etymologies
        )
        selected_words = []
        for language_name, loan_count in loan_counts.items():
            if loan_count >= MIN_LOAN_COUNT:
                candidates = sorted(self._list_candidates(language_name), key=_get_sort_key)
                selected_words += candidates[: MAX_WORDS_PER_LOAN * loan_count]
        return selected_words

    def _list_candidates(self, language_name: str) -> list[DonorWord]:
        lineage_id = self.profile.get_lineage_id(language_name)
        is_ancestor = lineage_id in self.profile.ancestors
        # The languages that have an alphabet in etc/ capitalise only proper names.
        excludes_capitalized = bool(self.profile.get_language(lineage_id).alphabet)
        candidates = []
        for word, entry_count in self._entry_counts[language_name].items():
            if not _is_single_word(word) or (excludes_capitalized and word[0].isupper()):
                continue
            origin, gloss = self._origins_and_glosses.get((language_name, word), ("", ""))
            if origin != FORMED or entry_count > 1 or is_ancestor:
                candidates.append(DonorWord(language_name, word, origin, str(entry_count), gloss))
        return candidates


def _is_single_word(word: str) -> bool:
    return 1 < len(word) <= MAX_LETTERS and " " not in word and not is_affix(word)


def _get_sort_key(donor_word: DonorWord) -> tuple[int, bool, int, DonorWord]:
    """Return a key that sorts the most cited first, then those with an origin, then short words."""
    return -int(donor_word.entries), not donor_word.origin, len(donor_word.word), donor_word
