"""Matching the varieties of a wordlist to model languages, and selecting the spelling column."""

import collections
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from ..io.tables import normalize_column_name
from ..languages import glottolog, wiktionary
from ..languages.ancestry import find_languoid
from ..text.cell_parsing import is_missing, parse_forms
from ..text.normalization import remove_separators, strip_accents
from ..text.profile import Profile
from .wordlist import Lexeme, Variety

#: A column is a transcription if more than this share of its words is not valid spelling.
MAX_INVALID_SHARE = 0.25
#: From this many words on, a column may have one invalid word more than that share allows.
MIN_WORDS_FOR_TOLERANCE = 4
#: The spelling beside a transcription, as in `lˈatː-e {latte}`.
_BRACED_SPELLING = re.compile(r"\{([^{}]+)\}")
#: A mark of doubt, as in `aceite?`, or a grammatical label, as in `jardín m.`.
_EDITORIAL_MARK = re.compile(
    r"^[?!]+ ?(?=\w)|(?<=\w)(?: ?[?!]+|(?:,? (?:[mfn]|m/f|sg|pl|v|vt|vi|adj|adv|masc|fem)\.)+)"
    r"(?= ?[,;/~]|$)"
)
ISO_CODE_LENGTH = 3
#: The reasons for which a variety is not classified.
UNSUPPORTED_LANGUAGE = "the models do not know the language"
OLDER_STAGE = "the models know only a later stage of the language"
IN_TRANSCRIPTION = "the words are transcriptions and the models need spelling"


class VarietyIdentification(NamedTuple):
    """The result of matching one variety to the languages of a model."""

    #: The ID of the language in the model's profile; empty if the variety is not classified.
    language: str
    #: The kind of name or code that matched, or else the reason why the variety is not classified.
    reason: str


class _VarietyIdentifier:
    """Matches varieties to the `language_ids` that a model supports. Names are matched whole."""

    def __init__(self, profile: Profile, language_ids: Collection[str]) -> None:
        self.profile = profile
        self.language_ids = language_ids
        #: By Glottocode, the supported languages that the profile does not list.
        self.unlisted_ids: dict[str, str] = {}
        for language_id in sorted(language_ids):
            if language_id not in profile.languages and (languoid := find_languoid(language_id)):
                self.unlisted_ids[languoid.glottocode] = language_id

    def identify_variety(self, variety: Variety) -> VarietyIdentification:
        """Match `variety` by its model name, then by its codes, then by its other names."""
        model_name = get_model_language_name(self.profile, variety)
        language_id = self.profile.get_language(model_name).id
        if language_id in self.language_ids:
            return VarietyIdentification(language_id, "name")
        name = variety.base_name or variety.name
        identification = self._identify_by_code(variety) or self._identify_by_name(name)
        if identification.language in self.profile.daughters and self._is_older_stage(name):
            # Old Catalan shares the modern language's codes, but not its spelling.
            language_id = self._find_supported_id(name)
            return VarietyIdentification(language_id, "name" if language_id else OLDER_STAGE)
        return identification

    def _is_older_stage(self, name: str) -> bool:
        _, stage = self.profile.resolve_stage(name)
        return bool(stage)

    def _find_supported_id(self, *names_or_codes: str) -> str:
        """Return the ID of the first supported language among `names_or_codes`; else empty."""
        for name_or_code in filter(None, names_or_codes):
            language_id = self.profile.get_language(name_or_code).id
            if language_id in self.language_ids:
                return language_id
        return ""

    def _find_id_in_lineage(self, languoid: glottolog.Languoid) -> str:
        """Return the ID of the nearest supported language at or above `languoid`; else empty."""
        for node in glottolog.get_lineage(languoid):
            if language_id := self._find_supported_id(node.glottocode, node.iso):
                return language_id
            if language_id := self.unlisted_ids.get(node.glottocode, ""):
                return language_id
        return ""

    def _identify_by_code(self, variety: Variety) -> VarietyIdentification | None:
        """Return None if the variety has no code of a language or dialect, so its name decides."""
        identification = None
        for code_type, code in (("Glottocode", variety.glottocode), ("ISO code", variety.iso)):
            languoid = glottolog.find_by_code(code)
            language_id = self._find_supported_id(code)
            if languoid and not language_id:
                language_id = self._find_id_in_lineage(languoid)
            if language_id:
                return VarietyIdentification(language_id, code_type)
            if languoid and languoid.level != "family":
                identification = VarietyIdentification("", UNSUPPORTED_LANGUAGE)
        return identification

    def _identify_by_name(self, name: str) -> VarietyIdentification:
        # Ron and Fur are languages of Africa, not the codes of Romanian and Friulian.
        is_code_like = len(name) == ISO_CODE_LENGTH and name.istitle()
        if is_code_like and (languoids := glottolog.find_by_name(name)):
            language_id = self._find_id_in_lineage(languoids[0])
            return VarietyIdentification(
                language_id, "name" if language_id else UNSUPPORTED_LANGUAGE
            )
        if language_id := self._find_supported_id(name):
            return VarietyIdentification(language_id, "name")
        # Glottolog has Gallo as a dialect of French, and the profile as a separate language.
        relative_names = map(normalize_column_name, self.profile.relatives)
        if normalize_column_name(name) in relative_names and not self._is_older_stage(name):
            return VarietyIdentification("", UNSUPPORTED_LANGUAGE)
        for language in wiktionary.list_enclosing_varieties(name.replace("_", " ")):
            if language_id := self._find_supported_id(language.name, language.code):
                return VarietyIdentification(language_id, "Wiktionary's name or code")
        return self._identify_by_glottolog(name)

    def _identify_by_glottolog(self, name: str) -> VarietyIdentification:
        """Match `name` only if all its languoids belong to the same supported language."""
        languoid = glottolog.find_by_code(name) if name.islower() else None
        languoids = [languoid] if languoid else glottolog.find_by_name(name)
        language_ids = set(map(self._find_id_in_lineage, languoids))
        if len(language_ids) == 1 and (language_id := language_ids.pop()):
            return VarietyIdentification(language_id, "Glottolog's name or code")
        return VarietyIdentification("", UNSUPPORTED_LANGUAGE)


def get_model_language_name(profile: Profile, variety: Variety) -> str:
    """Return the name in a model of a variety that is unlisted, or listed but transcribed."""
    is_listed = profile.get_language(variety.name).id in profile.languages
    return f"{variety.name} in transcription" if is_listed else variety.name


def iter_spelling_columns(lexemes: Sequence[Lexeme]) -> Iterator[Sequence[str]]:
    """Yield each column that may hold the spelling of `lexemes`, in order of precedence.

    If most non-empty cells of a column have text in braces, that text is yielded before them.
    """
    for cells in zip(*(lexeme.cells for lexeme in lexemes), strict=True):
        braced_cells = [", ".join(_BRACED_SPELLING.findall(cell)) for cell in cells]
        if 2 * sum(map(bool, braced_cells)) > sum(map(bool, cells)):
            yield braced_cells
        yield cells


def group_by_variety(lexemes: Sequence[Lexeme]) -> dict[Variety, list[Lexeme]]:
    """Return the lexemes of each variety, in order of occurrence."""
    lexemes_by_variety = collections.defaultdict(list)
    for lexeme in lexemes:
        lexemes_by_variety[lexeme.variety].append(lexeme)
    return lexemes_by_variety


def assign_languages_and_spellings(
    profile: Profile,
    lexemes: Sequence[Lexeme],
    language_ids: Collection[str],
    get_common_letters: Callable[[str], Collection[str]] = lambda language_id: (),
) -> dict[Variety, VarietyIdentification]:
    """Set `language` and `spelling` on the lexemes whose variety is one of `language_ids`.

    Return the identification of every variety. `get_common_letters` maps a language ID to the
    letters that its spelling may use, apart from accents; an empty result disables that check.
    """
    identifier = _VarietyIdentifier(profile, language_ids)
    identifications = {}
    for variety, members in group_by_variety(lexemes).items():
        identifications[variety] = identifier.identify_variety(variety)
        language_id = identifications[variety].language
        if not language_id:
            continue
        spellings = _select_spellings(
            profile, language_id, members, get_common_letters(language_id)
        )
        if not spellings:
            identifications[variety] = VarietyIdentification("", IN_TRANSCRIPTION)
            continue
        for lexeme, spelling in zip(members, spellings, strict=True):
            lexeme.language = language_id
            lexeme.spelling = "" if is_missing(profile, language_id, spelling) else spelling
    return identifications


def _select_spellings(
    profile: Profile, language_id: str, lexemes: Sequence[Lexeme], common_letters: Collection[str]
) -> Sequence[str] | None:
    """Return the first column of `lexemes` that holds spellings; None if there is none."""
    has_alphabet = bool(profile.get_language(language_id).alphabet)
    for cells in iter_spelling_columns(lexemes):
        if has_alphabet:
            cells = [_EDITORIAL_MARK.sub("", cell) for cell in cells]
        if _is_spelling_column(profile, language_id, cells, common_letters):
            return cells
    return None


def _is_spelling_column(
    profile: Profile, language_id: str, cells: Sequence[str], common_letters: Collection[str]
) -> bool:
    """Return whether `cells` are in the orthography of `language_id`, not a transcription."""
    filled_cells = [cell for cell in cells if not is_missing(profile, language_id, cell)]
    if not filled_cells:
        return False
    if not profile.get_language(language_id).alphabet:
        return True
    invalid_count = 0
    for cell in filled_cells:
        word = profile.normalize_word(language_id, parse_forms(profile, language_id, cell)[0])
        letters = remove_separators(word)
        space_count = word.count(" ")
        is_segmented = space_count > 1 and 2 * space_count >= len(letters)
        has_rare_letter = common_letters and not set(strip_accents(letters)).issubset(
            common_letters
        )
        if is_segmented or has_rare_letter or not profile.is_valid_spelling(language_id, word):
            invalid_count += 1
    tolerance = 1 if len(filled_cells) >= MIN_WORDS_FOR_TOLERANCE else 0
    return invalid_count <= MAX_INVALID_SHARE * len(filled_cells) + tolerance
