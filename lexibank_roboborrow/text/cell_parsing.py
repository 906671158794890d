"""Parsing user-typed cells into word forms, and detecting missing values and wrong encodings."""

import re
import unicodedata

from ..errors import RoboborrowError
from ..io.tables import Table
from .normalization import MAX_LETTERS
from .profile import BRACKETED_TEXT, Profile

#: A longer cell is rejected before it is split into forms.
MAX_CELL_LENGTH = 10 * MAX_LETTERS
#: Windows-1252 is doubted if a word of at least this length has only non-ASCII characters.
_MIN_MISDECODED_WORD_LENGTH = 4

#: Markers of a missing value in any language.
_NULL_MARKER = re.compile(
    r"[-–—?_.Øø∅]*|NA|NULL|NONE|None|NaN|(?i:#?n[/.]a\.?|<na>|\\n)|#[A-Z/0]+[!?]"
)
#: Markers of a missing value that are also words in some languages.
_NULL_LOOKALIKES = {"na", "nan", "none", "null", "nil", "unknown", "missing", "x", "xx", "xxx"}
#: What a spreadsheet converts `vrai` or `falso` to.
_BOOLEAN_LITERALS = {"True", "False", "TRUE", "FALSE"}
_FORM_SEPARATOR = re.compile(r"[,;/~]")
_HOMOGRAPH_NUMBER = re.compile(r"(?<=[^\W\d]{2}) ?\d$")
#: UTF-8 that was once decoded as Windows-1252, as in naciÃ³n.
_MOJIBAKE = re.compile("[ÂÃÄÅÈ][\u0080-\u00bfƒ™›]")
#: A non-ASCII letter, or a non-ASCII symbol in the position of a letter.
_NON_ASCII_LETTER = re.compile(
    r"[^\W\d_a-zA-Z]|(?<=\w)[^\x00-\x7f\w’‘´\xa0\xad]|[^\x00-\x7f\w’‘“«†\xa0](?=\w)"
)


def is_null(cell: str) -> bool:
    """Return whether `cell`, which should hold a name or a number, marks a missing value."""
    return bool(_NULL_MARKER.fullmatch(cell)) or cell.lower() in _NULL_LOOKALIKES - {"x"}


def is_missing(profile: Profile, language_id: str, cell: str) -> bool:
    """Return whether `cell`, which should hold a word, marks a missing value.

    This depends on the language: `nan` is a word in Catalan, but not in Italian.
    """
    if _NULL_MARKER.fullmatch(cell):
        return True
    if cell.lower() not in _NULL_LOOKALIKES and cell not in _BOOLEAN_LITERALS:
        return False
    language = profile.get_language(language_id)
    return bool(language.alphabet) and cell.lower() not in language.null_lookalikes


def parse_forms(profile: Profile, language_id: str, cell: str) -> list[str]:
    """Return the distinct forms in `cell`, without particles, brackets and homograph numbers.

    The forms are not normalised. If there is none, the list holds one empty string.
    """
    if cell.isalpha():
        return [cell]
    cell = " ".join(BRACKETED_TEXT.sub("", cell).replace("’", "'").split())
    particle_rules = profile.get_rules("particles", language_id)

    def strip_particles(form: str) -> str:
        for pattern, _ in particle_rules:
            if match := pattern.match(form.lower()):
                form = form[match.end() :].strip() or form
        return form

    # Particles are also stripped first, as the slash of `el/la artista` separates no forms.
    parts = _FORM_SEPARATOR.split(strip_particles(cell))
    first_form, *other_forms = (strip_particles(part.strip()) for part in parts)
    forms = [first_form, *(form for form in other_forms if not form.startswith("-"))]
    if profile.get_language(language_id).alphabet:
        forms = [_HOMOGRAPH_NUMBER.sub("", form) for form in forms]
    return list(dict.fromkeys(filter(None, forms))) or [""]


def parse_word(profile: Profile, language_id: str, cell: str, role: str) -> tuple[str, list[str]]:
    """Return the normalised spelling of the first form in `cell`, and the other forms.

    An unusable cell raises RoboborrowError, whose message becomes the `note` column and calls the
    cell by its `role`, such as `word` or `etymon`.
    """
    if len(cell) > MAX_CELL_LENGTH:
        raise RoboborrowError(f"the {role} is longer than {MAX_LETTERS} letters")
    if cell and is_missing(profile, language_id, cell):
        raise RoboborrowError(f"the {role} is missing: {cell} marks an empty cell")
    if not cell.isascii() and _MOJIBAKE.search(cell):
        raise RoboborrowError(f"the {role} is garbled: the file mixes encodings")
    first_form, *other_forms = parse_forms(profile, language_id, cell)
    spelling = profile.normalize_word(language_id, first_form)
    if reason := profile.get_rejection_reason(language_id, spelling):
        raise RoboborrowError(f"the {role} {reason}")
    return spelling, other_forms


def check_encoding(profile: Profile, table: Table, languages: list[str], words: list[str]) -> None:
    """Raise RoboborrowError if assuming Windows-1252 gave a word a letter foreign to its language.

    `languages` and `words` have one element for each row of `table`.
    """
    if not table.is_encoding_guessed:
        return
    for row_index, (language_name, word) in enumerate(zip(languages, words, strict=True)):
        language = profile.get_language(language_name)
        letters = _NON_ASCII_LETTER.findall(unicodedata.normalize("NFC", word.lower()))
        foreign_letters = [letter for letter in letters if letter not in language.accented]
        if not language_name or not foreign_letters:
            continue
        # The letters of an unlisted language are unknown, but no language that uses Windows-1252
        # writes a whole word in non-ASCII letters.
        is_all_foreign = len(foreign_letters) >= max(len(word), _MIN_MISDECODED_WORD_LENGTH)
        if language.accented or is_all_foreign:
            raise table.build_row_error(
                row_index,
                f"{language.name} does not write the {foreign_letters[0]} of {word}, so the "
                "file's encoding is probably not Windows-1252. Save it as UTF-8, or specify "
                "--encoding, such as cp1250, mac-roman or cp1252.",
            )
