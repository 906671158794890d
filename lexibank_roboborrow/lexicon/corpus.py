"""The records of a dataset directory, and a user's donor words, that training may read."""

import dataclasses
import functools
from collections.abc import Collection, Sequence

from ..memory import disable_gc
from ..sources.dataset_directory import DatasetDirectory
from ..sources.dictionary import Dictionary, WordKey
from ..sources.records import FORMED, Attestation, DonorWord, Formation, Lemma, Witness
from ..text.profile import Profile
from .lemmas import LemmaIndex
from .lexicon import Lexicon

#: The only records of raw/ that a corpus reads when it is restricted to donor languages.
_DONOR_RECORD_CLASSES: tuple[type, ...] = (Lemma, Attestation)


@dataclasses.dataclass(eq=False)
class Corpus:
    """A filtered view of the records in raw/, which are read on first use."""

    profile: Profile
    directory: DatasetDirectory
    #: Words whose entries are treated as absent.
    masked_words: Collection[WordKey] = frozenset()
    #: The user's own lists of possible source words.
    donor_lists: Sequence[DonorWord] = ()
    #: If not None, raw/ supplies nothing but the lemmas and attestations of these languages.
    restricted_donors: Collection[str] | None = None

    @staticmethod
    @functools.lru_cache(maxsize=2)
    def from_directory(directory: DatasetDirectory) -> Corpus:
        """Return the unfiltered corpus of `directory`. Callers share the cached instance."""
        return Corpus(directory.profile, directory)

    def select_family(
        self, profile: Profile, language_ids: Collection[str], donor_ids: Collection[str]
    ) -> Corpus:
        """Return the corpus for a user's languages, with the user's `profile`.

        If raw/ studies none of `language_ids`, only its dictionaries of `donor_ids` are used. Its
        other words are attested by entries that cannot be distinguished from the user's own.
        """
        if not any(language_id in self.profile.daughters for language_id in language_ids):
            return dataclasses.replace(
                self, profile=profile, restricted_donors=frozenset(donor_ids)
            )
        if profile is self.profile:
            return self
        return dataclasses.replace(self, profile=profile)

    def mask_entries(self, words: Collection[WordKey]) -> Corpus:
        """Return a copy in which the entries of `words` are masked too."""
        masked_words = frozenset(words) | frozenset(self.masked_words)
        return dataclasses.replace(self, masked_words=masked_words)

    def read_formations(self) -> list[Formation]:
        """Return the formations of unmasked words."""
        return [
            formation
            for formation in self._read_records(Formation)
            if not self._is_masked(formation.language, formation.word)
        ]

    def read_attestations(self) -> list[Attestation]:
        """Return the dates of first quotations."""
        return self._read_records(Attestation)

    def read_donor_words(self) -> list[DonorWord]:
        """Return the donor words of raw/, followed by the user's."""
        return [*self._read_records(DonorWord), *self.donor_lists]

    @functools.cached_property
    def dictionary(self) -> Dictionary:
        """The etymologies of unmasked words."""
        if self.restricted_donors is not None:
            return Dictionary(self.profile, [])
        if not self.masked_words:
            return self.directory.dictionary
        etymologies = [
            statement.etymology
            for statement in self.directory.dictionary.statements
            if statement.word not in self.masked_words
        ]
        return Dictionary(self.profile, etymologies)

    @functools.cached_property
    @disable_gc()
    def dictionary_with_formations(self) -> Dictionary:
        """The etymologies and the formations of unmasked words."""
        etymologies = [
            statement.etymology
            for statement in self.dictionary.statements
            if statement.kind != FORMED
        ]
        etymologies += [formation.to_etymology() for formation in self.read_formations()]
        return Dictionary(self.profile, etymologies)

    @functools.cached_property
    def lemmas(self) -> LemmaIndex:
        """The lemmas of the ancestor languages."""
        return LemmaIndex.from_records(
            self.profile, self._read_records(Lemma), self.read_donor_words()
        )

    def select_lemmas(self, language_ids: Collection[str]) -> LemmaIndex:
        """Return `lemmas`, or an empty index if no language is an ancestor in the directory."""
        if self.directory.profile.ancestors.isdisjoint(language_ids):
            return LemmaIndex(self.profile, lines=[], long_vowels=[])
        return self.lemmas

    @functools.cached_property
    def lexicon(self) -> Lexicon:
        """The citations, dates and origins that features read."""
        formations = self.read_formations()
        witnesses = self._read_records(Witness)
        attestations = self.read_attestations()
        lexicon = Lexicon.from_dictionary(self.dictionary, formations, witnesses, attestations)
        return dataclasses.replace(lexicon, profile=self.profile)

    def _is_masked(self, language_id: str, word: str) -> bool:
        if not self.masked_words:
            return False
        return (language_id, self.profile.normalize_word(language_id, word)) in self.masked_words

    def _read_records[Record: (Attestation, DonorWord, Formation, Lemma, Witness)](
        self, record_class: type[Record]
    ) -> list[Record]:
        if self.restricted_donors is None:
            return self.directory.read_records(record_class)
        if record_class not in _DONOR_RECORD_CLASSES:
            return []
        records = self.directory.read_records(record_class)
        return [record for record in records if record.language in self.restricted_donors]
