"""Construction of a `CandidateLexicon` from dictionaries, word lists and wordfreq."""

import collections
import dataclasses
import itertools
from collections.abc import Iterable, Iterator

import numpy as np

from ..languages import wiktionary
from ..memory import disable_gc
from ..sources.dictionary import ANCESTOR, Statement
from ..sources.records import (
    FORMED,
    INHERITED,
    PART_SEPARATOR,
    Attestation,
    DonorWord,
    Formation,
    is_affix,
)
from ..text.normalization import MAX_LETTERS, strip_accents
from .candidate_lexicon import (
    BASE_CITATION,
    NO_INDEX,
    REMOTE_CITATION,
    SOURCE_CITATION,
    CandidateLexicon,
    to_search_key,
)
from .frequencies import iter_words_by_frequency
from .lemmas import LemmaIndex
from .meanings import load_glosses, parse_senses

#: The number of words added from the top of a donor language's frequency list.
DONOR_FREQUENT_WORD_COUNT = 25_000
#: The number of words added from the top of a studied language's frequency list.
STUDIED_FREQUENT_WORD_COUNT = 60_000
#: A list is read to this multiple of those counts, for the frequencies of existing words.
_FREQUENCY_SCAN_FACTOR = 4
#: A donor's frequency list is read only if the donor has more words than this.
_MAX_MINOR_DONOR_WORD_COUNT = 2000
#: A word of at most this many letters may be a mere article.
_MAX_ARTICLE_LENGTH = 2

MAX_GLOSS_LENGTH = 60
#: The number of senses that a word's gloss takes from its first lemma, and from each homograph.
_FIRST_LEMMA_SENSE_COUNT = 5
_HOMOGRAPH_SENSE_COUNT = 2

# Frequencies are in the unit of `CandidateLexicon.frequencies`: 20 per step of the Zipf scale.
_FREQUENCY_BY_LEMMA_CLASS = {"A": 110, "B": 90, "C": 70, "D": 50, "E": 35}
_RARE_LEMMA_FREQUENCY = 20
#: wordfreq's band for a Zipf frequency of 0. It has 100 bands per step of the Zipf scale.
_ZERO_ZIPF_BAND = 900
_BANDS_PER_FREQUENCY_UNIT = 5
#: Stored frequencies are rounded down to a multiple of this.
_FREQUENCY_QUANTIZATION_STEP = 4

#: The century of a word that a dictionary lists without a quotation.
_DEFAULT_CENTURY = 19
#: Origin indices are stored as uint8. Origins rarer than the top so many are stored as unknown.
_MAX_ORIGIN_COUNT = 254


@dataclasses.dataclass(slots=True, eq=False)
class _CandidateWord:
    """One word's values for the fields of a `CandidateLexicon`. It is hashed by identity."""

    cited_form: str
    #: Empty unless it differs from `cited_form`.
    comparison_form: str = ""
    gloss: str = ""
    origin: str = ""
    mention_count: int = 0
    frequency: int = 0
    century: int = 0
    #: Assigned by `CandidateLexiconBuilder.build`.
    word_index: int = NO_INDEX

    def format_spellings(self) -> str:
        """Return the word as an element of `CandidateLexicon.words`."""
        if self.comparison_form:
            return f"{self.cited_form}\t{self.comparison_form}"
        return self.cited_form


class CandidateLexiconBuilder:
    """A collector of words by language, which merges all citation forms of one word."""

    def __init__(self, lemmas: LemmaIndex) -> None:
        self._profile = lemmas.profile
        self._lemmas = lemmas
        #: By language name and by a key that all citation forms of a word share.
        self._words: dict[str, dict[str, _CandidateWord]] = collections.defaultdict(dict)
        #: Triples of citing entry, cited word and citation kind.
        self._citations: set[tuple[_CandidateWord, _CandidateWord, int]] = set()

    def get_language_name(self, language: str) -> str:
        """Return the name under which a language is stored. An ancestor's stages are merged."""
        lineage_id, stage_name = self._profile.resolve_stage(language)
        if stage_name and lineage_id not in self._profile.ancestors:
            return stage_name
        return self._profile.get_name(lineage_id)

    def find_word_index(self, language: str, spelling: str) -> int:
        """Return a word's index in the lexicon, or `NO_INDEX`. Call `build` first."""
        word = self._resolve_word(language, spelling, create=False)
        return word.word_index if word else NO_INDEX

    def add_lemmas(self) -> None:
        """Add the lemmas of the ancestors. Homographs are merged, the most frequent first."""
        for lemma in sorted(self._lemmas.list_lemmas(), key=lambda lemma: lemma.frequency):
            if word := self._resolve_word(lemma.language, lemma.oblique):
                word.mention_count = 1
                frequency = _FREQUENCY_BY_LEMMA_CLASS.get(lemma.frequency, _RARE_LEMMA_FREQUENCY)
                word.frequency = max(word.frequency, frequency)
                sense_count = _HOMOGRAPH_SENSE_COUNT if word.gloss else _FIRST_LEMMA_SENSE_COUNT
                senses = parse_senses(lemma.gloss)[:sense_count]
                word.gloss = ", ".join(filter(None, [word.gloss, *senses]))

    def add_donor_words(self, donor_words: Iterable[DonorWord]) -> None:
        """Add donor words, the most cited first, so that a word keeps its most cited spelling."""
        for record in sorted(donor_words, key=lambda record: (-_count_entries(record), record)):
            if word := self._resolve_word(record.language, record.word):
                word.mention_count += _count_entries(record)
                word.origin = word.origin or self._resolve_origin(record.language, record.origin)
                word.gloss = word.gloss or record.gloss[:MAX_GLOSS_LENGTH]

    def add_attestations(self, attestations: Iterable[Attestation]) -> None:
        """Add words with the centuries of their first quotations."""
        for language, spelling, century in attestations:
            if word := self._resolve_word(language, spelling):
                word.mention_count += 1
                word.century = int(century) if century else _DEFAULT_CENTURY

    def add_entries(self, statements: Iterable[Statement]) -> None:
        """Add the headwords of `statements` and the words that they cite.

        A headword's origin is the language of its first stated source, or else `formed`.
        """
        for statement in sorted(statements, key=lambda statement: statement.kind == FORMED):
            etymology = statement.etymology
            headword = self._resolve_word(etymology.language, etymology.word)
            if not headword:
                continue
            donor = etymology.source_stage or etymology.source_language
            if not headword.origin:
                is_formed = statement.kind == FORMED
                headword.origin = FORMED if is_formed else self.get_language_name(donor)
            headword.gloss = headword.gloss or etymology.gloss[:MAX_GLOSS_LENGTH]
            if self._profile.get_lineage_id(etymology.language) != etymology.language:
                continue  # An older stage's entry counts as its reflex's own, and attests nothing.
            for language, spelling, citation_kind in self._iter_cited_words(statement, donor):
                cited_word = self._resolve_word(language, spelling) if spelling else None
                if cited_word and cited_word is not headword:
                    self._citations.add((headword, cited_word, citation_kind))

    def add_frequency_lists(self, studied_languages: Iterable[str]) -> None:
        """Add frequent words, frequencies and Concepticon's glosses.

        This applies to `studied_languages` and to all languages that have been added so far.
        """
        studied_names = {self.get_language_name(language) for language in studied_languages}
        for language_name in sorted({*self._words, *studied_names}):
            wiktionary_language = wiktionary.find_language(language_name)
            language_code = wiktionary_language.code if wiktionary_language else ""
            if self._profile.get_lineage_id(language_name) not in self._profile.ancestors:
                if language_name in studied_names:
                    self._add_frequencies(language_name, language_code, STUDIED_FREQUENT_WORD_COUNT)
                elif len(self._words[language_name]) > _MAX_MINOR_DONOR_WORD_COUNT:
                    self._add_frequencies(language_name, language_code, DONOR_FREQUENT_WORD_COUNT)
            self._add_glosses(language_name, language_code)

    @disable_gc()
    def build(self) -> CandidateLexicon:
        """Return the lexicon, with the words sorted by language name and key."""
        language_names = sorted(name for name, words_by_key in self._words.items() if words_by_key)
        words: list[_CandidateWord] = []
        language_sizes = []
        for language_name in language_names:
            words_by_key = self._words[language_name]
            words += [words_by_key[key] for key in sorted(words_by_key)]
            language_sizes.append(len(words_by_key))
        for word_index, word in enumerate(words):
            word.word_index = word_index

        origin_indices = _index_origins(words)
        citations = sorted(
            (headword.word_index, cited_word.word_index, citation_kind)
            for headword, cited_word, citation_kind in self._citations
        )
        citing_indices, cited_indices, kinds = np.array(citations, np.int32).reshape(-1, 3).T
        step = _FREQUENCY_QUANTIZATION_STEP
        return CandidateLexicon(
            languages=language_names,
            language_offsets=np.cumsum([0, *language_sizes]),
            words=[word.format_spellings() for word in words],
            glosses=[word.gloss for word in words],
            origin_names=list(origin_indices),
            origin_indices=_to_byte_column(origin_indices.get(word.origin, 0) for word in words),
            mention_counts=_to_byte_column(word.mention_count for word in words),
            frequencies=_to_byte_column(word.frequency // step * step for word in words),
            centuries=_to_byte_column(word.century for word in words),
            citing_indices=np.ascontiguousarray(citing_indices),
            cited_indices=np.ascontiguousarray(cited_indices),
            citation_kinds=np.ascontiguousarray(kinds),
        )

    def _resolve_word(
        self, language: str, spelling: str, *, create: bool = True
    ) -> _CandidateWord | None:
        """Return the word that `spelling` cites, which is added if absent and `create` is true.

        Return None if it stays absent, or if `spelling` cannot be a candidate.
        """
        lineage_id = self._profile.get_lineage_id(language)
        words_by_key = self._words[self.get_language_name(language)]
        key = cited_form = self._profile.normalize_word(lineage_id, spelling)
        comparison_form = ""
        if lineage_id in self._profile.ancestors:
            lemma = self._lemmas.resolve_lemma(lineage_id, key)
            key = self._profile.normalize_word(lineage_id, lemma.oblique)
            if lemma.frequency:  # A guessed lemma has none.
                cited_form = lemma.lemma
            elif spelling.startswith("*"):
                cited_form = f"*{cited_form}"
            comparison_form = key if key != cited_form else ""
        elif lineage_id not in self._profile.languages:
            key = strip_accents(key)
            cited_form = spelling.partition(",")[0].strip()
            if not key.isascii() and len(to_search_key(key).strip("'")) <= _MAX_ARTICLE_LENGTH:
                return None
        is_compound = PART_SEPARATOR in spelling
        if not 0 < len(key) <= MAX_LETTERS or is_compound or not cited_form.isprintable():
            return None
        if create and key not in words_by_key:
            words_by_key[key] = _CandidateWord(cited_form, comparison_form)
        return words_by_key.get(key)

    def _resolve_origin(self, language: str, origin: str) -> str:
        """Return the origin to store for a donor word: a language name, `formed` or nothing.

        A sister's entry contributes its source language, but not whether it inherited or borrowed
        from it. Editors copy such labels from language to language, errors included.
        """
        if origin == INHERITED:
            lineage = self._profile.get_language(self._profile.get_lineage_id(language))
            return self._profile.get_name(lineage.ancestor) or origin
        if origin in ("", FORMED):
            return origin
        return self.get_language_name(origin)

    def _iter_cited_words(self, statement: Statement, donor: str) -> Iterator[tuple[str, str, int]]:
        """Yield the language, spelling and citation kind of each word. A spelling may be empty."""
        etymology = statement.etymology
        if statement.kind == FORMED:
            for base in list_cited_bases(etymology.word, etymology.source_word):
                yield donor, base, BASE_CITATION
        else:
            yield donor, etymology.source_word, SOURCE_CITATION
        if ancestor_id := self._profile.get_language(etymology.language).ancestor:
            etymon = etymology.attested if statement.kind == ANCESTOR else etymology.remote_etymon
            yield ancestor_id, etymon, REMOTE_CITATION

    def _add_frequencies(self, language_name: str, language_code: str, word_count: int) -> None:
        """Add the `word_count` most frequent words, and set the frequencies of existing words."""
        for rank, (spelling, band_index) in enumerate(iter_words_by_frequency(language_code)):
            if rank > _FREQUENCY_SCAN_FACTOR * word_count:
                break
            # The list attests only the words that it would add itself. Any other word may be
            # present only because of an entry that will be masked.
            is_frequent = rank < word_count and len(spelling) > _MAX_ARTICLE_LENGTH
            if word := self._resolve_word(language_name, spelling, create=is_frequent):
                frequency = (_ZERO_ZIPF_BAND - band_index) // _BANDS_PER_FREQUENCY_UNIT
                word.frequency = word.frequency or max(frequency, 1)
                word.mention_count = max(word.mention_count, int(is_frequent))

    def _add_glosses(self, language_name: str, language_code: str) -> None:
        """Set Concepticon's gloss on the existing single words that have no gloss."""
        for spelling, gloss in load_glosses(language_code).items():
            if " " in spelling:
                continue
            if word := self._resolve_word(language_name, spelling, create=False):
                word.gloss = word.gloss or gloss[:MAX_GLOSS_LENGTH]


def list_cited_bases(word: str, parts: str) -> list[str]:
    """Return the whole words among a formation's `parts` or, if none, its combining forms."""
    bases = Formation(language="", word=word, parts=parts).bases
    return bases or [part for part in parts.split(PART_SEPARATOR) if is_affix(part)]


def _count_entries(donor_word: DonorWord) -> int:
    return int(donor_word.entries or 1)


def _index_origins(words: list[_CandidateWord]) -> dict[str, int]:
    """Return indices for the most frequent origins, in alphabetical order. 0 means unknown."""
    origin_counts = collections.Counter(word.origin for word in words if word.origin)
    origins = sorted(origin for origin, _ in origin_counts.most_common(_MAX_ORIGIN_COUNT))
    return {origin: index for index, origin in enumerate(["", *origins])}


def _to_byte_column(values: Iterable[int]) -> np.ndarray:
    """Return `values` clipped to uint8, with a last row of 0 for `NO_INDEX`."""
    column = np.fromiter(itertools.chain(values, [0]), int)
    return column.clip(0, np.iinfo(np.uint8).max).astype(np.uint8)
