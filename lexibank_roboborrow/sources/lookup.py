"""Lookup of a few words in raw/, without building the whole `Dictionary`."""

import collections
import functools
import itertools
from collections.abc import Collection, Iterable

from ..io.tables import Table, read_table
from ..memory import disable_gc
from ..text.profile import Profile
from .corrections import apply_corrections
from .dataset_directory import KEY_FIELD_COUNT, MAX_CACHED_DIRECTORIES, DatasetDirectory
from .dictionary import WordKey, format_etymology
from .records import FILE_NAMES, Etymology, Formation

type EtymologiesByWord = dict[WordKey, list[Etymology]]


class _WordRowIndex:
    """Maps normalised words to their rows in `table`. Each language is indexed on first use."""

    def __init__(self, profile: Profile, table: Table) -> None:
        self.profile = profile
        self.table = table
        self._spellings = table.get_cells("word")
        self._row_indices_by_language: dict[str, list[int]] = collections.defaultdict(list)
        start = 0
        for language_name, run in itertools.groupby(table.get_cells("language")):
            stop = start + len(list(run))
            language_id = profile.get_language(language_name).id
            self._row_indices_by_language[language_id] += range(start, stop)
            start = stop
        self._get_language_index = functools.cache(self._build_language_index)

    def _build_language_index(self, language_id: str) -> dict[str, tuple[int, ...]]:
        """Return the row indices of each normalised word of a language."""
        row_indices = self._row_indices_by_language[language_id]
        spellings = [self._spellings[row_index] for row_index in row_indices]
        words = self.profile.normalize_words(language_id, spellings)
        index: dict[str, tuple[int, ...]] = {}
        for word, row_index in zip(words, row_indices, strict=True):
            index[word] = (*index[word], row_index) if word in index else (row_index,)
        return index

    def find_rows(self, words: Iterable[WordKey]) -> tuple[list[WordKey], Table]:
        """Return the word of each row that matches one of `words`, and a table of those rows."""
        row_words = []
        row_indices = []
        for word in words:
            language_id, spelling = word
            for row_index in self._get_language_index(language_id).get(spelling, ()):
                row_words.append(word)
                row_indices.append(row_index)
        return row_words, self.table.select_rows(row_indices)


class DictionaryLookup:
    """Finds etymologies in the raw/ of `directory`, with etc/corrections.csv applied."""

    def __init__(self, directory: DatasetDirectory) -> None:
        self.directory = directory
        self.profile = directory.profile

    @staticmethod
    @functools.lru_cache(maxsize=MAX_CACHED_DIRECTORIES)
    def from_directory(directory: DatasetDirectory) -> DictionaryLookup:
        """Return the cached lookup for `directory`."""
        return DictionaryLookup(directory)

    @disable_gc()
    def find_etymologies(self, words: Collection[WordKey]) -> EtymologiesByWord:
        """Return the etymologies of each normalised word or, if it has none, its formations."""
        etymologies_by_word = self._find_uncorrected_etymologies(words)
        for word, etymologies in self._corrected_etymologies.items():
            if word in etymologies_by_word:
                etymologies_by_word[word] = etymologies
        missing_words = [
            word for word, etymologies in etymologies_by_word.items() if not etymologies
        ]
        return etymologies_by_word | self._find_formations(missing_words)

    def find_reflexes(self, ancestor_id: str, forms: Iterable[str]) -> list[Etymology]:
        """Return the etymologies whose etymon is one of the ancestor's normalised `forms`."""
        forms = set(forms)
        candidates = []
        for index in self._etymology_indexes:
            row_indices = self._find_etymon_rows(index.table, ancestor_id, forms)
            candidates += self.directory.parse_etymologies(index.table.select_rows(row_indices))
        # Look the words up again, so that the corrections apply.
        words = dict.fromkeys(map(self._get_word_key, candidates))
        return [
            etymology
            for etymology in itertools.chain.from_iterable(self.find_etymologies(words).values())
            if etymology.source_language == ancestor_id
            and self.profile.normalize_word(ancestor_id, etymology.source_word) in forms
        ]

    def format_etymologies(self, etymologies: Iterable[Etymology]) -> str:
        """Return distinct phrases like "fr nuit: inherited from Latin noctem", joined by "; "."""
        phrases = []
        for etymology in etymologies:
            language_id, word = self._get_word_key(etymology)
            phrases.append(f"{language_id} {word}: {format_etymology(self.profile, etymology)}")
        return "; ".join(dict.fromkeys(phrases))

    @functools.cached_property
    @disable_gc()
    def _etymology_indexes(self) -> list[_WordRowIndex]:
        tables = self.directory.etymology_tables.values()
        return [_WordRowIndex(self.profile, table) for table in tables]

    @functools.cached_property
    def _formation_indexes(self) -> list[_WordRowIndex]:
        paths = self.directory.find_raw_files(FILE_NAMES[Formation])
        tables = [read_table(path, Formation._fields[:KEY_FIELD_COUNT]) for path in paths]
        return [_WordRowIndex(self.profile, table) for table in tables]

    @functools.cached_property
    def _corrected_etymologies(self) -> EtymologiesByWord:
        """The corrected etymologies of each word and etymon that etc/corrections.csv names."""
        table = self.directory.corrections_table
        terms = table.get_records("language", "word")
        terms += table.get_records("source_language", "source_word")
        words = set()
        for language_name, word in terms:
            language_id = self.profile.get_language(language_name).id
            words.add((language_id, self.profile.normalize_word(language_id, word)))
        uncorrected_by_word = self._find_uncorrected_etymologies(sorted(words))
        uncorrected = list(itertools.chain.from_iterable(uncorrected_by_word.values()))
        etymologies_by_word: EtymologiesByWord = {word: [] for word in words}
        for etymology in apply_corrections(self.profile, uncorrected, table):
            etymologies_by_word.setdefault(self._get_word_key(etymology), []).append(etymology)
        return etymologies_by_word

    def _get_word_key(self, etymology: Etymology) -> WordKey:
        return etymology.language, self.profile.normalize_word(etymology.language, etymology.word)

    def _find_uncorrected_etymologies(self, words: Collection[WordKey]) -> EtymologiesByWord:
        etymologies_by_word: EtymologiesByWord = {word: [] for word in words}
        for index in self._etymology_indexes:
            row_words, table = index.find_rows(etymologies_by_word.keys())
            etymologies = self.directory.parse_etymologies(table)
            for word, etymology in zip(row_words, etymologies, strict=True):
                etymologies_by_word[word].append(etymology)
        return etymologies_by_word

    def _find_formations(self, words: Collection[WordKey]) -> EtymologiesByWord:
        """Return the formations of `words` as etymologies. No file is read if `words` is empty."""
        etymologies_by_word: EtymologiesByWord = collections.defaultdict(list)
        if not words:
            return etymologies_by_word
        for index in self._formation_indexes:
            row_words, table = index.find_rows(words)
            for word, cells in zip(row_words, table.get_records(*Formation._fields), strict=True):
                etymologies_by_word[word].append(Formation(*cells).to_etymology())
        return etymologies_by_word

    def _find_etymon_rows(self, table: Table, ancestor_id: str, forms: set[str]) -> list[int]:
        """Return the indices of the rows whose normalised `source_word` is in `forms`."""
        etymons = table.get_cells("source_word")
        # Normalisation is slow, so first discard the etymons whose ASCII initial cannot match.
        initials = {form[:1] for form in forms}
        row_indices = [
            row_index
            for row_index, etymon in enumerate(etymons)
            if etymon and (not etymon[0].isascii() or etymon.lstrip("*")[:1] in initials)
        ]
        normalized_etymons = self.profile.normalize_words(
            ancestor_id, [etymons[row_index] for row_index in row_indices]
        )
        return [
            row_index
            for row_index, etymon in zip(row_indices, normalized_etymons, strict=True)
            if etymon in forms
        ]
