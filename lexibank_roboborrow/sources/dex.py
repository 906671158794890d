"""Reader for DEX, the Romanian Academy's dictionary, in a user-supplied XML dump of dexonline."""

import collections
import re
import unicodedata
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import IO
from xml.etree import ElementTree

from ..errors import RoboborrowError
from ..io.streams import open_dump
from ..progress import logger
from ..text.profile import Profile
from .extract import Extract
from .records import BORROWED, DOUBT_FLAG, INHERITED

CITATION = {
    "author": "Academia Română",
    "title": "Dicționarul explicativ al limbii române, as digitised by dexonline",
    "url": "https://dexonline.ro",
}
ROMANIAN_ID = "ro"
LATIN_ID = "la"
#: The titles of the editions that are read by default, keyed by dexonline's `SourceId`.
EDITION_TITLES = {"1": "DEX '98", "27": "DEX '09"}
LANGUAGES_BY_ABBREVIATION = {
    "lat": LATIN_ID,
    "fr": "fr",
    "it": "it",
    "sp": "es",
    "port": "pt",
    "cat": "ca",
    "sl": "Old Church Slavonic",
    "bg": "Bulgarian",
    "sb": "Serbian",
    "rus": "Russian",
    "scr": "Serbo-Croatian",
    "ucr": "Ukrainian",
    "pol": "Polish",
    "magh": "Hungarian",
    "tc": "Turkish",
    "ngr": "Greek",
    "gr": "Ancient Greek",
    "germ": "German",
    "engl": "English",
    "țig": "Romani",
}
LATIN_STAGES_BY_ABBREVIATION = {
    "pop": "Vulgar Latin",
    "vulg": "Vulgar Latin",
    "med": "Medieval Latin",
    "șt": "New Latin",
}
#: The abbreviations of "compare" and "see", which introduce words that are not etymons.
CROSS_REFERENCE_ABBREVIATIONS = {"cf", "v"}
#: Public dumps truncate the definitions of a non-redistributable edition to this many characters,
#: and append an ellipsis.
TRUNCATED_LENGTH = 20

#: dexonline's markup (lib/Constant.php), each pattern with the text that the page displays for it.
_MARKUP_REPLACEMENTS = [
    (re.compile(pattern, re.DOTALL), replacement)
    for pattern, replacement in [
        (r"\{\{.*?\}\}|▶.*?◀|\{-.*?-\}", ""),  # A footnote, hidden text or a deletion.
        (r"\{\+(.*?)\+\}", r"\1"),  # An insertion.
        (r"\{(#[^#{}]*#)\}", r"\1"),  # An abbreviation that awaits review.
        (r"\{[a-z]{2,3}:([^{}]*)\}", r"\1"),  # A foreign word.
        (r"\|([^|]*)\|[^|]*\|", r"\1"),  # A link, with its target.
    ]
]
_PROPER_NOUN_TAG = "#n. pr.#"
#: `Cuv. fr.` marks a French word that was borrowed without adaptation.
_UNADAPTED_PATTERN = re.compile(r"#Cuv\.?#? ?#?(?P<language>\w+)\.?#", re.IGNORECASE)
#: DEX writes "Lat. x" for an inherited word, and "Din lat. x" for a loan.
_INHERITED_PATTERN = re.compile(r"(Probabil,? )?#lat\b", re.IGNORECASE)
_DIRECT_SOURCE_PATTERN = re.compile(r"(Probabil,? )?(Din )?#", re.IGNORECASE)
_HEADWORD_PATTERN = re.compile(r"\s*@(?P<word>[^@,^]+)(?:\^\{?(?P<homograph>\d+))?")
#: The dash before the etymology, which ends a definition.
_DASH_PATTERN = re.compile(r"(?:^|\s)[-–—]\s+(?=[#\w])")
#: An abbreviation, an etymon, or a terminator: the start of a compound or of a comparison.
_TOKEN_PATTERN = re.compile(r"#([^#]+)#|@([^@]+)@|(\+|\bcf\b|\bdupă\b)", re.IGNORECASE)


def read_dump(
    path: Path, profile: Profile, editions: Collection[str] = tuple(EDITION_TITLES)
) -> Extract:
    """Return the etymologies in the definitions whose `SourceId` is in `editions`."""
    extract = Extract(profile, "dex", CITATION)
    complete_counts: collections.Counter[str] = collections.Counter()
    truncated_counts: collections.Counter[str] = collections.Counter()
    with open_dump(path) as stream:
        for edition, definition in _iter_definitions(stream, path):
            if edition not in editions:
                continue
            if _is_truncated(definition):
                truncated_counts[edition] += 1
                extract.exclusions["definition cut short by the dump"] += 1
            else:
                complete_counts[edition] += 1
                _add_definition(extract, definition)
    problems = [
        _format_edition_problem(edition, path, is_truncated=truncated_counts[edition] > 0)
        for edition in editions
        if complete_counts[edition] <= truncated_counts[edition]
    ]
    if problems:
        message = " ".join(
            [*problems, "Public dumps omit or truncate non-redistributable sources."]
        )
        if not extract.etymologies:
            raise RoboborrowError(message)
        logger.warning(message)
    return extract


def _iter_definitions(stream: IO[bytes], path: Path) -> Iterator[tuple[str, str]]:
    """Yield the edition and the text of each definition, in constant memory."""
    root = None
    try:
        for event, element in ElementTree.iterparse(stream, ("start", "end")):
            if root is None:
                root = element
            if event == "end" and element.tag == "Definition":
                yield element.findtext("SourceId", "").strip(), element.findtext("Text", "").strip()
                root.clear()
    except ElementTree.ParseError as error:
        raise RoboborrowError(
            f"{path} is not a complete XML dump of dexonline: {error}."
        ) from error


def _is_truncated(definition: str) -> bool:
    if definition.endswith(("...", "…")):
        return len(definition) <= TRUNCATED_LENGTH + len("...")
    return len(definition) <= TRUNCATED_LENGTH


def _format_edition_problem(edition: str, path: Path, *, is_truncated: bool) -> str:
    title = EDITION_TITLES.get(edition, f"Source {edition}")
    problem = f"cut to {TRUNCATED_LENGTH} characters" if is_truncated else "missing"
    return f"{title} is {problem} in {path}."


def _add_definition(extract: Extract, definition: str) -> None:
    first_section, *other_sections = _DASH_PATTERN.split(_render_markup(definition))
    headword_match = _HEADWORD_PATTERN.match(first_section)
    if not headword_match or not other_sections:
        extract.exclusions["no etymology"] += 1
        return
    word = _clean_word(headword_match["word"]).lower()
    if _PROPER_NOUN_TAG in first_section:
        word = word.capitalize()
    elif "-" not in word:
        word = extract.profile.normalize_word(ROMANIAN_ID, word)
    _add_etymologies(extract, word, headword_match["homograph"] or "", other_sections[-1])


def _add_etymologies(extract: Extract, word: str, homograph: str, etymology_text: str) -> None:
    sources = list(_iter_sources(etymology_text))
    unadapted_match = _UNADAPTED_PATTERN.match(etymology_text)
    if unadapted_match and not sources:
        donor = LANGUAGES_BY_ABBREVIATION.get(unadapted_match["language"])
        sources = [(donor, word)] if donor else []
    if not sources:
        extract.exclusions["no direct source named"] += 1
    is_inherited = bool(_INHERITED_PATTERN.match(etymology_text))
    loan_relation = "unadapted" if unadapted_match else BORROWED
    doubt = DOUBT_FLAG if etymology_text.lower().startswith("probabil") else ""
    for source_name, etymon in sources:
        is_latin = source_name == LATIN_ID or source_name.endswith("Latin")
        relation = INHERITED if is_inherited and is_latin else loan_relation
        extract.add_etymology(
            ROMANIAN_ID,
            word,
            source_name,
            etymon,
            relation=relation,
            homograph=homograph,
            doubt=doubt,
        )


def _iter_sources(etymology_text: str) -> Iterator[tuple[str, str]]:
    """Yield (language, etymon) for each language named directly before an etymon.

    A compound yields nothing, and the text after a comparison is ignored.
    """
    etymology_text = re.sub(r"\([^()]*\)", "", etymology_text)
    if not _DIRECT_SOURCE_PATTERN.match(etymology_text) or "+" in etymology_text:
        return
    source_names: list[str] = []
    for token in _TOKEN_PATTERN.finditer(etymology_text):
        abbreviation_text, etymon, terminator = token.groups()
        abbreviations = re.findall(r"\w+", (abbreviation_text or "").lower())
        if terminator or not CROSS_REFERENCE_ABBREVIATIONS.isdisjoint(abbreviations):
            return
        for abbreviation in abbreviations:
            if abbreviation in LANGUAGES_BY_ABBREVIATION:
                source_names.append(LANGUAGES_BY_ABBREVIATION[abbreviation])
            elif abbreviation in LATIN_STAGES_BY_ABBREVIATION and source_names[-1:] == [LATIN_ID]:
                source_names[-1] = LATIN_STAGES_BY_ABBREVIATION[abbreviation]
        if etymon:
            asterisk = "*" if etymology_text[: token.start()].endswith("*") else ""
            for source_name in source_names:
                yield source_name, asterisk + _clean_word(etymon)
            source_names = []


def _render_markup(definition: str) -> str:
    """Return `definition` in NFC, with single spaces and `_MARKUP_REPLACEMENTS` applied."""
    text = " ".join(unicodedata.normalize("NFC", definition).split())
    for pattern, replacement in _MARKUP_REPLACEMENTS:
        text = pattern.sub(replacement, text)
    return text


def _clean_word(text: str) -> str:
    """Return the first form in `text`, without homograph number, formatting and stress marks."""
    text = re.sub(r"\^\{?\d+\}?|[\\$%]", "", text).replace("'", "")
    return text.split(",")[0].strip(" .;:")
