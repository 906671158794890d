"""The lemmas of ancestor languages, which unify the forms in which dictionaries cite a word."""

import collections
import dataclasses
import functools
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from rapidfuzz.distance import Prefix

from ..sources.records import DonorWord, Lemma
from ..text.normalization import is_vowel, strip_accents
from ..text.profile import Profile

MACRON = "\u0304"
#: Many entries never mark vowel length, so an entry that does counts this many times.
_LENGTH_MARKED_WEIGHT = 3
#: A rule of the `endings` table applies only if this many letters precede its ending.
_MIN_GUESSED_STEM_LENGTH = 2
#: The length of an infinitive's ending, such as `are`.
_VERB_ENDING_LENGTH = 3


class _LemmaEndings(NamedTuple):
    """The endings that replace a cited form's ending in the lemma and in the oblique form."""

    lemma: str
    oblique: str


@dataclasses.dataclass
class LemmaIndex:
    """Lemmas, searchable by any of their normalised forms."""

    profile: Profile
    #: One line of tab-separated fields per `Lemma`, in alphabetical order.
    lines: list[str]
    #: Words with their long vowels marked, as the entries of unstudied languages cite them.
    long_vowels: list[str]

    @classmethod
    def from_records(
        cls, profile: Profile, lemmas: Iterable[Lemma], donor_words: Iterable[DonorWord] = ()
    ) -> LemmaIndex:
        """Build an index of `lemmas`, with vowel lengths from the spellings in `donor_words`."""
        lines = sorted("\t".join(lemma) for lemma in lemmas)
        return cls(profile, lines, _select_length_marked_spellings(profile, donor_words))

    def list_lemmas(self) -> list[Lemma]:
        """Return all lemmas in alphabetical order."""
        return _parse_lemmas(self.lines)

    def find_lemmas(self, language_id: str, form: str) -> list[Lemma]:
        """Return the lemmas that a normalised `form` can belong to, most frequent first."""
        # Forms are indexed one initial at a time, so that looking up a single word is fast.
        partition_key = f"{language_id}\t{form[:1]}"
        if partition_key not in self._form_index_cache:
            self._form_index_cache[partition_key] = self._build_form_index(partition_key)
        return self._form_index_cache[partition_key].get(form, [])

    def guess_lemma(self, language_id: str, form: str) -> Lemma:
        """Return the lemma that the ending of `form` implies, for a form that the index lacks."""
        headword = oblique = form
        for stem_length in range(_MIN_GUESSED_STEM_LENGTH, len(form)):
            if endings := self._ending_rules.get((language_id, form[stem_length:])):
                headword = form[:stem_length] + endings.lemma
                oblique = form[:stem_length] + endings.oblique
                break
        return Lemma(
            language_id, headword, oblique, forms="", part_of_speech="", frequency="", gloss=""
        )

    def resolve_lemma(self, language_id: str, form: str) -> Lemma:
        """Return the most frequent lemma with the stem of `form`, or else a guessed lemma.

        The stems must match, so that a participle does not resolve to its verb.
        """
        stem = self.profile.get_stem(language_id, form)
        for lemma in self.find_lemmas(language_id, form):
            for citation_form in (lemma.lemma, lemma.oblique):
                normalized_form = self.profile.normalize_word(language_id, citation_form)
                if self.profile.get_stem(language_id, normalized_form) == stem:
                    return lemma
        return self.guess_lemma(language_id, form)

    def get_continued_form(self, language_id: str, form: str) -> str:
        """Return the form that the daughters continue, with macrons: `ratio` gives `ratiōnem`.

        All citation forms of an etymon give the same result, since the choice of citation form
        correlates with the label.
        """
        lemma = self.resolve_lemma(language_id, form)
        oblique = self.profile.normalize_word(language_id, lemma.oblique)
        if whole_word_rule := self._ending_rules.get((language_id, f"^{oblique}")):
            return whole_word_rule.oblique
        long_positions = self._find_long_positions(language_id, lemma, oblique)
        letters = [
            letter + MACRON if position in long_positions and is_vowel(letter) else letter
            for position, letter in enumerate(oblique)
        ]
        return unicodedata.normalize("NFC", "".join(letters))

    def _find_long_positions(self, language_id: str, lemma: Lemma, oblique: str) -> set[int]:
        """Return the positions in `oblique`, the normalised `lemma.oblique`, of long vowels."""
        long_positions = _find_shared_macrons(lemma.oblique, oblique)

        # A verb's ending has the length of its conjugation in the dictionary, whatever the length
        # in a homograph.
        stem = oblique[:-_VERB_ENDING_LENGTH] if lemma.part_of_speech == "verb" else oblique
        long_positions |= _find_shared_macrons(self.guess_lemma(language_id, oblique).oblique, stem)

        # An inflection has its regular length, however a single entry marks it.
        inflections = self.profile.get_language(language_id).inflections
        uninflected_stem = min(
            (stem.removesuffix(ending) for ending in inflections), key=len, default=stem
        )
        for form in (self.profile.normalize_word(language_id, lemma.lemma), oblique):
            marked_form = self._length_marked_spellings.get(form, "")
            long_positions |= _find_shared_macrons(marked_form, uninflected_stem)
        return long_positions

    def _build_form_index(self, partition_key: str) -> dict[str, list[Lemma]]:
        """Return the lemmas of one language and initial by normalised form, most frequent first."""
        lemmas = _parse_lemmas(self._lines_by_partition.get(partition_key, ()))
        lemmas.sort(key=lambda lemma: lemma.frequency)
        # The inner dicts are ordered sets.
        lemmas_by_form: dict[str, dict[Lemma, None]] = collections.defaultdict(dict)
        for lemma in lemmas:
            for form in (lemma.lemma, lemma.oblique):
                lemmas_by_form[self.profile.normalize_word(lemma.language, form)][lemma] = None

        # A citation form of one lemma is not indexed as an inflected form of another.
        citation_forms = set(lemmas_by_form)
        for lemma in lemmas:
            for form in lemma.forms.split():
                normalized_form = self.profile.normalize_word(lemma.language, form)
                if normalized_form not in citation_forms:
                    lemmas_by_form[normalized_form][lemma] = None
        return {form: list(form_lemmas) for form, form_lemmas in lemmas_by_form.items()}

    @functools.cached_property
    def _form_index_cache(self) -> dict[str, dict[str, list[Lemma]]]:
        return {}

    @functools.cached_property
    def _lines_by_partition(self) -> dict[str, list[str]]:
        """The lines by language ID and initial, joined by a tab. Initial `j` counts as `i`."""
        lines_by_partition = collections.defaultdict(list)
        for line in self.lines:
            partition_key = line[: line.index("\t") + 2].replace("\tj", "\ti")
            lines_by_partition[partition_key].append(line)
        return lines_by_partition

    @functools.cached_property
    def _ending_rules(self) -> dict[tuple[str, str], _LemmaEndings]:
        """By language ID and ending, its replacements. An ending with `^` is a whole word."""
        return {
            (row["Language"], row["Ending"]): _LemmaEndings(row["Lemma"], row["Oblique"])
            for row in self.profile.get_rows("endings")
        }

    @functools.cached_property
    def _length_marked_spellings(self) -> dict[str, str]:
        """The words of `long_vowels`, by their spelling without length marks."""
        unmarked_words = _strip_length_marks("\n".join(self.long_vowels)).split("\n")
        return dict(zip(unmarked_words, self.long_vowels, strict=False))


def _parse_lemmas(lines: Iterable[str]) -> list[Lemma]:
    return [Lemma(*line.split("\t")) for line in lines]


def _select_length_marked_spellings(
    profile: Profile, donor_words: Iterable[DonorWord]
) -> list[str]:
    """Return the most cited spelling of each ancestor's word, unless that spelling is ASCII."""
    weights_by_word: dict[str, collections.Counter[str]] = collections.defaultdict(
        collections.Counter
    )
    for donor_word in donor_words:
        if profile.get_lineage_id(donor_word.language) in profile.ancestors:
            spelling = donor_word.word.lstrip("*")
            weight = 1 if spelling.isascii() else _LENGTH_MARKED_WEIGHT
            weights_by_word[strip_accents(spelling)][spelling] += int(donor_word.entries) * weight
    most_cited_spellings = (
        max(sorted(weights), key=weights.__getitem__) for weights in weights_by_word.values()
    )
    return sorted(spelling for spelling in most_cited_spellings if not spelling.isascii())


def _strip_length_marks(text: str) -> str:
    """Return `text` without accents and with `i` for `j`, to match normalised forms."""
    return strip_accents(text).replace("j", "i")


def _find_shared_macrons(marked_form: str, unmarked_form: str) -> set[int]:
    """Return the positions of the macrons of `marked_form` within the forms' common prefix."""
    prefix_length = Prefix.similarity(_strip_length_marks(marked_form), unmarked_form)
    return {
        position
        for position, letter in enumerate(marked_form[:prefix_length])
        if MACRON in unicodedata.normalize("NFD", letter)
    }
