"""Language-independent operations on letters and scripts."""

import re
import unicodedata

lazy from anyascii import anyascii

#: The maximum length of a word.
MAX_LETTERS = 60
LATIN_SCRIPT = "LATIN"
VOWELS = "aeiouyæœøɐɑɒɔəɛɜɨɪʊʌʉɯʏ"
_COMBINING_ACCENT = re.compile("[\u0300-\u036f]")
#: The Unicode categories of letters other than modifier and title-case letters.
_LETTER_CATEGORIES = ("Ll", "Lu", "Lo")
_ALIGNMENT_ESCAPES = str.maketrans("- ", "‐_")
_SEPARATOR_DELETIONS = str.maketrans("", "", " -'")


def strip_accents(text: str) -> str:
    """Return `text` without accents and ligatures, for comparison across languages."""
    if text.isascii():
        return text
    text = _COMBINING_ACCENT.sub("", unicodedata.normalize("NFD", text))
    return text.replace("œ", "oe").replace("æ", "ae")


def romanize_text(text: str) -> str:
    """Return `text`, which may be in any script, transliterated to lower-case ASCII."""
    if text.isascii():
        return text.lower()
    return anyascii(text.lower()).lower().replace("`", "'")


def detect_script(word: str) -> str:
    """Return the script of the first letter of `word`, such as CYRILLIC; LATIN if it has none."""
    if word.isascii():
        return LATIN_SCRIPT
    for character in word:
        if unicodedata.category(character) in _LETTER_CATEGORIES:
            return unicodedata.name(character, "").partition(" ")[0]
    return LATIN_SCRIPT


def is_vowel(token: str) -> bool:
    """Return whether `token`, a letter or an IPA segment, begins with a vowel."""
    return strip_accents(token)[:1] in VOWELS and bool(token)


def escape_for_alignment(word: str) -> str:
    """Replace the hyphens and spaces of `word`, which mark gaps and columns in an alignment."""
    return word if word.isalpha() else word.translate(_ALIGNMENT_ESCAPES)


def remove_separators(word: str) -> str:
    """Return a phrase or compound without its spaces, hyphens and apostrophes."""
    return word if word.isalpha() else word.translate(_SEPARATOR_DELETIONS)


def extract_ngrams[Tokens: (str, list[str])](
    tokens: Tokens, min_length: int, max_length: int
) -> list[Tokens]:
    """Return the n-grams of `min_length` to `max_length` tokens, by length and then position."""
    return [
        tokens[start : start + length]
        for length in range(min_length, max_length + 1)
        for start in range(len(tokens) - length + 1)
    ]
