"""Reader for wiktextract's JSON lines, as published by kaikki.org."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, Any

from ..errors import RoboborrowError
from ..io.streams import BLOCK_SIZE, open_dump
from ..languages import wiktionary
from ..text.profile import Profile
from .chains import ChainReader
from .entries import WIKTIONARY_REFERENCE, WiktionaryEntry
from .extract import MALFORMED_ROW, Extract
from .templates import parse_templates

CITATION = {
    "author": "Wiktionary contributors",
    "title": "English Wiktionary, as extracted by wiktextract",
    "url": "https://kaikki.org/dictionary/rawdata.html",
    "note": "CC BY-SA 4.0",
}
MAX_LINE_BYTES = 64 * BLOCK_SIZE
MAX_GLOSS_LENGTH = 200
#: A file is rejected if more than this fraction of its lines, and more than one, is malformed.
MAX_MALFORMED_FRACTION = 0.05
#: The maximum length of the excerpt of a line in an error message.
MAX_EXCERPT_BYTES = 60
_TEMPLATES_KEY = b'"etymology_templates"'
#: A template contains no list, and quotes in strings are escaped, so this ends the template list.
_TEMPLATES_END = b'}], "'
_UTF8_BOM = b"\xef\xbb\xbf"


def read_dump(
    path: Path, profile: Profile, studied_ids: Sequence[str], donor_words: bool = False
) -> Extract:
    """Return the extract for the languages `studied_ids`, with donor words if `donor_words`."""
    with open_dump(path) as stream:
        return read_stream(stream, str(path), profile, studied_ids, donor_words=donor_words)


def read_stream(
    stream: IO[bytes],
    location: str,
    profile: Profile,
    studied_ids: Sequence[str],
    *,
    donor_words: bool,
) -> Extract:
    """Read a decompressed `stream` as `read_dump` does. Errors name it by `location`."""
    extract = Extract(profile, WIKTIONARY_REFERENCE, CITATION)
    chain_reader = ChainReader(extract, studied_ids, collect_donor_words=donor_words)
    prefilter = _compile_prefilter(chain_reader)
    previous_entry = None
    line_count = 0
    for line_count, line in enumerate(_iter_lines(stream, location), 1):
        if not line.startswith(b"{") or not line.endswith(b"}"):
            if line_count == 1:
                excerpt = line[:MAX_EXCERPT_BYTES].decode(errors="replace")
                raise RoboborrowError(
                    f"{location} is not wiktextract's JSON lines: it starts with {excerpt!r}."
                )
            extract.exclusions[MALFORMED_ROW] += 1
        elif _has_matching_templates(line, prefilter):
            try:
                entry = _build_entry(json.loads(line))
            except ValueError, TypeError, AttributeError, KeyError, RecursionError:
                extract.exclusions[MALFORMED_ROW] += 1
                continue
            # Each part of speech repeats its section's etymology. The first provides the gloss.
            entry_without_gloss = entry._replace(gloss="")
            if entry_without_gloss != previous_entry:
                chain_reader.add_entry(entry)
            previous_entry = entry_without_gloss
    malformed_count = extract.exclusions[MALFORMED_ROW]
    if malformed_count > max(MAX_MALFORMED_FRACTION * line_count, 1):
        raise RoboborrowError(
            f"{location} is damaged: {malformed_count:,} of its {line_count:,} lines are not "
            "wiktextract's JSON."
        )
    return chain_reader.finalize_extract()


def _compile_prefilter(chain_reader: ChainReader) -> re.Pattern[bytes]:
    """Return a pattern that the templates of every relevant line match, to avoid parsing others.

    A relevant template has the code of a studied language, stage or ancestor as an argument or
    before a term. If donor words are collected, all templates are relevant.
    """
    if chain_reader.donor_collector:
        return re.compile(b"")
    profile = chain_reader.profile
    relevant_names = {*chain_reader.stage_names, *map(profile.get_name, profile.ancestors)}
    resolve_name = chain_reader.resolver.resolve_name
    codes = {code for code in wiktionary.list_codes() if resolve_name(code) in relevant_names}
    codes.update(chain_reader.studied_ids)
    for row in profile.get_rows("stages"):
        codes.update(filter(None, row["Codes"].split(";")))
    alternatives = b"|".join(re.escape(code.encode()) for code in sorted(codes))
    return re.compile(b'["<,](?:%s)[":,]' % alternatives)


def _has_matching_templates(line: bytes, prefilter: re.Pattern[bytes]) -> bool:
    start = line.find(_TEMPLATES_KEY)
    if start < 0:
        return False
    end = line.find(_TEMPLATES_END, start)
    return prefilter.search(line, start, end if end >= 0 else len(line)) is not None


def _iter_lines(stream: IO[bytes], location: str) -> Iterator[bytes]:
    """Yield the non-empty lines, stripped of whitespace and of a byte order mark."""
    while raw_line := stream.readline(MAX_LINE_BYTES):
        line = raw_line.strip().removeprefix(_UTF8_BOM)
        if not raw_line.endswith(b"\n"):
            if len(raw_line) == MAX_LINE_BYTES:
                raise RoboborrowError(
                    f"{location} has a line longer than {MAX_LINE_BYTES // BLOCK_SIZE} MB."
                )
            if line.startswith(b"{") and not _is_json(line):
                raise RoboborrowError(f"{location} is truncated: its last line is incomplete JSON.")
        if line:
            yield line


def _is_json(line: bytes) -> bool:
    try:
        json.loads(line)
    except ValueError:
        return False
    return True


def _build_entry(record: dict[str, Any]) -> WiktionaryEntry:
    language_code = record["lang_code"]
    glosses = [gloss for sense in record.get("senses", ()) for gloss in sense.get("glosses", ())]
    language = language_code if wiktionary.find_language(language_code) else record["lang"]
    word = record["word"]
    steps, parts, mentions = parse_templates(
        record["etymology_templates"], language_code, record.get("etymology_text", "")
    )
    return WiktionaryEntry(
        language=language,
        word=word,
        steps=steps,
        parts=parts,
        mentions=mentions,
        homograph=str(record.get("etymology_number") or ""),
        gloss=" ".join(glosses[0].split())[:MAX_GLOSS_LENGTH] if glosses else "",
    )
