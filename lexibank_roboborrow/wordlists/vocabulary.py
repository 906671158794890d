"""Parsing the free-text values with which wordlists state loan status and donors."""

import functools
import re
import unicodedata
from collections.abc import Collection
from typing import NamedTuple

lazy import wordfreq

from ..languages import glottolog, wiktionary

#: Booleans, as spreadsheets write them in their users' languages.
_BOOLEAN_PAIRS = (
    "true/false 1/0 1.0/0.0 verdadero/falso verdadeiro/falso vero/falso vrai/faux wahr/falsch "
    "waar/onwaar sant/falskt sand/falsk sann/usann tosi/epätosi igaz/hamis prawda/fałsz "
    "pravda/nepravda doğru/yanliş adevărat/fals истина/ложь αληθεσ/ψευδεσ"
)
TRUE_VALUES = frozenset(pair.partition("/")[0] for pair in _BOOLEAN_PAIRS.split())
FALSE_VALUES = frozenset(pair.partition("/")[2] for pair in _BOOLEAN_PAIRS.split())
_LOAN = re.compile(r"y(es)?|x|loan ?(word)?|(clearly )?borrowed")
_NO_LOAN = re.compile(
    r"no?|no(n|t|t a)? ?(loan ?(word)?|borrowed|borrowing)|inherited|native|indigenous"
    r"|(no|very little) evidence( for borrowing)?"
)
#: Further values that are clear only in a column of flags. In a review, a tick may mean "checked".
_TRUE_FLAGS = frozenset(
    ["t", "l", "+", "✓", "si", "sí", "sì", "sim", "oui", "ja", "clear", "borrowing"]
)
_FALSE_FLAGS = frozenset(["f", "non", "não", "nein"])
_UNSURE = re.compile(
    r"\?+|(no )?loan ?\?|unsure|not sure|uncertain|unclear|undecided|doubtful|maybe|perhaps"
    r"|possibl[ey]|probabl[ey]"
)
#: A text with one of these words does not simply name a donor.
_QUALIFIER = re.compile(
    r"\?|\b(not?|non|never|unsure|uncertain|unclear|doubtful|dubious|maybe|perhaps|possibl[ey]"
    r"|probabl[ey]|(un)?likely|or|check|see|cf|inherited|native|cognates?|origin|influence|calque"
    r"|gloss)\b",
    re.IGNORECASE,
)
_UNKNOWN_DONOR = re.compile(r"(an )?(unknown|unidentified|unspecified)( (language|source|donor))?")
#: Origins that are not languages.
_NO_DONOR = re.compile(
    r"formed|compound|deriv(ed|ation|ative)|coin(ed|age)|onomatop\w+|imitative|innovation|other"
)
_NULL_DONORS = ("none", "n/a", "na")
_FROM_PREFIX = re.compile(r"[<←]\s*|((borrowed|loan(word)?) )?from\s+", re.IGNORECASE)
_BRACKETED_WORD = re.compile(r"([^\W\d][^\[\]]*?)\s*\[([^\[\]]+)\]")
#: Shorter names of languages, such as As and To, are too often ordinary words.
MIN_NAME_LENGTH = 4
#: The Zipf frequency from which an English word counts as common: about 50 per million.
MIN_PROSE_ZIPF = 4.7
#: The maximum number of words in a language's name.
MAX_NAME_WORDS = 5
#: The maximum number of words in a source form that follows a language's name.
MAX_SOURCE_WORDS = 2


class Donor(NamedTuple):
    """The donor language's name and the source word. Either may be empty."""

    language: str = ""
    word: str = ""


def _normalize_flag(cell: str) -> str:
    """Return `cell` in lower case, without WOLD's grade number or a final full stop."""
    cell = unicodedata.normalize("NFKC", cell).casefold().replace("_", " ").replace("-", " ")
    return re.sub(r"^\d\. ", "", " ".join(cell.split())).rstrip(".")


@functools.lru_cache(maxsize=10_000)
def parse_boolean(cell: str) -> bool | None:
    """Return True if `cell` says that a form is a loan, False if it denies that, else None."""
    cell = _normalize_flag(cell)
    if cell in TRUE_VALUES or _LOAN.fullmatch(cell):
        return True
    if cell in FALSE_VALUES or _NO_LOAN.fullmatch(cell):
        return False
    return None


def parse_flag_value(cell: str) -> bool | None:
    """Parse a cell of a loan flag column, which allows more values than `parse_boolean`."""
    normalized = _normalize_flag(cell)
    if normalized in _TRUE_FLAGS:
        return True
    if normalized in _FALSE_FLAGS:
        return False
    return parse_boolean(cell)


def format_boolean(value: bool | None) -> str:
    """Return `true` or `false`; empty for None."""
    return "" if value is None else str(value).lower()


def is_unsure(cell: str) -> bool:
    """Return whether `cell` states doubt and nothing else, as `?` and `maybe` do."""
    return bool(_UNSURE.fullmatch(_normalize_flag(cell)))


def is_unknown_donor(cell: str) -> bool:
    """Return whether `cell` states that the donor is unknown."""
    return bool(_UNKNOWN_DONOR.fullmatch(_normalize_flag(cell)))


def may_name_donor(cell: str) -> bool:
    """Return whether `cell` has letters, and is neither a flag nor another kind of origin."""
    is_flag = parse_boolean(cell) is not None or is_unsure(cell)
    normalized = _normalize_flag(cell)
    is_other_origin = _NO_DONOR.fullmatch(normalized) or normalized in _NULL_DONORS
    return any(map(str.isalpha, cell)) and not is_flag and not is_other_origin


def _is_proper_name(cell: str) -> bool:
    words = re.split(r"[ /-]+", cell)
    is_capitalized = all(word[:1].isupper() for word in words)
    return is_capitalized and len(words) <= MAX_NAME_WORDS and not _QUALIFIER.search(cell)


def is_common_english_word(word: str) -> bool:
    """Return whether `word` is so common in English that it is likelier prose than a citation."""
    if not (word.isascii() and word.isalpha()):
        return False
    return wordfreq.zipf_frequency(word, "en") >= MIN_PROSE_ZIPF


def _find_language_name(name: str, local_names: Collection[str]) -> str:
    """Return the standard spelling of a language's or family's `name`; empty if it is none."""
    if name.casefold() in local_names:
        return name
    if len(name) < MIN_NAME_LENGTH:
        return ""
    language = wiktionary.find_language(name)
    if language and language.name.casefold() == name.casefold():
        return language.name
    is_listed = glottolog.find_by_name(name) or wiktionary.find_language(f"Old {name}")
    return name if name[0].isupper() and is_listed and not is_common_english_word(name) else ""


def split_donor(cell: str, local_names: Collection[str] = ()) -> Donor:
    """Return the language and word of a `cell` that is known to name a donor."""
    if match := _FROM_PREFIX.match(cell):
        cell = cell[match.end() :]
    if match := _BRACKETED_WORD.fullmatch(cell):
        return Donor(*match.groups())
    words = cell.split()
    for word_count in range(min(len(words), MAX_NAME_WORDS), 0, -1):
        language = _find_language_name(" ".join(words[:word_count]).rstrip(":,"), local_names)
        source_word = " ".join(words[word_count:])
        if language and not (source_word and _is_proper_name(cell)):
            return Donor(language, source_word)
    # An unlisted name consists of the first word and the capitalised words that follow it.
    word_count = 1
    while word_count < len(words) and words[word_count][0].isupper():
        word_count += 1
    return Donor(" ".join(words[:word_count]), " ".join(words[word_count:]))


def parse_donor(cell: str, local_names: Collection[str] = ()) -> Donor | None:
    """Return the donor if `cell` states one without doubt, as `< Arabic` and `Arabic waqt` do.

    `local_names` are further names of languages, in lower case.
    """
    if not may_name_donor(cell) or _QUALIFIER.search(cell):
        return None
    donor = split_donor(cell, local_names)
    has_from_prefix = _FROM_PREFIX.match(cell) and donor.language[:1].isupper()
    if has_from_prefix or _BRACKETED_WORD.fullmatch(cell):
        return donor
    is_short = len(donor.word.split()) <= MAX_SOURCE_WORDS
    return donor if is_short and _find_language_name(donor.language, local_names) else None


def list_language_names(cell: str, local_names: Collection[str] = ()) -> list[str]:
    """Return the listed languages that a cell of a donor column gives by name or code.

    A name that no table lists, such as `Popular Latin`, stands for that of its last word.
    """
    names = []
    if donor := parse_donor(cell, local_names):
        names.append(donor.language)
    elif cell.islower():
        language = wiktionary.find_language(cell) or glottolog.find_by_code(cell)
        if language:
            names.append(language.name)
    if _is_proper_name(cell):
        names.append(_find_language_name(re.split(r"[ /-]+", cell)[-1], local_names))
    return list(filter(None, names))
