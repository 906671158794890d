"""Reader for the centuries of first quotations in Littré, from XMLittré's StarDict files."""

import collections
import re
import struct
from pathlib import Path

from ..errors import RoboborrowError
from ..io.streams import open_dump
from ..text.profile import Profile
from .extract import Extract
from .records import Attestation, get_word_exclusion_reason

CITATION = {
    "author": "Littré, Émile",
    "title": "Dictionnaire de la langue française, as digitised in XMLittré by François Gannaz",
    "note": "Public domain",
}
FRENCH_ID = "fr"
CENTURIES_BY_NUMERAL = {
    b"IX": 9,
    b"X": 10,
    b"XI": 11,
    b"XII": 12,
    b"XIII": 13,
    b"XIV": 14,
    b"XV": 15,
    b"XVI": 16,
}
#: A record of a StarDict index: a null-terminated headword, and its entry's byte range.
_INDEX_RECORD_PATTERN = re.compile(rb"([^\0]+)\0(.{8})", re.DOTALL)
#: A byte range: an offset and a length.
_BYTE_RANGE_FORMAT = ">II"
_FIRST_CENTURY_PATTERN = re.compile(rb"HISTORIQUE</big></b>\s*([IXV]+)e s\.")


def read_dump(path: Path, profile: Profile) -> Extract:
    """Return an attestation per word. `path` is XMLittre.dict.dz, next to XMLittre.idx."""
    index_path = path.with_name(path.name.partition(".")[0] + ".idx")
    if not index_path.exists():
        raise RoboborrowError(f"{path} requires the index {index_path.name} in its directory.")
    with open_dump(path) as stream:
        content = stream.read()
    extract = Extract(profile, "littre", CITATION)
    centuries_by_word: dict[str, list[int]] = collections.defaultdict(list)
    for (offset, length), spellings in _read_index(index_path).items():
        # The index also lists each word without its accents, which is shorter in UTF-8.
        word = max(spellings, key=lambda spelling: len(spelling.encode()))
        if reason := get_word_exclusion_reason(profile, FRENCH_ID, word):
            extract.exclusions[reason] += 1
            continue
        numerals = _FIRST_CENTURY_PATTERN.findall(content, offset, offset + length)
        centuries_by_word[profile.normalize_word(FRENCH_ID, word)] += [
            CENTURIES_BY_NUMERAL[numeral] for numeral in numerals if numeral in CENTURIES_BY_NUMERAL
        ]
    extract.attestations = [
        Attestation(FRENCH_ID, word, str(min(centuries, default="")))
        for word, centuries in centuries_by_word.items()
    ]
    return extract


def _read_index(index_path: Path) -> dict[tuple[int, int], list[str]]:
    """Return the lower-case spellings of each entry, keyed by its offset and length in bytes."""
    spellings_by_range: dict[tuple[int, int], list[str]] = collections.defaultdict(list)
    for headword, packed_range in _INDEX_RECORD_PATTERN.findall(index_path.read_bytes()):
        offset, length = struct.unpack(_BYTE_RANGE_FORMAT, packed_range)
        spellings_by_range[offset, length].append(headword.decode().partition(",")[0].lower())
    return spellings_by_range
