"""Reader for etymology-db: upstream's CSV or its flattened TSV copy, plain or gzipped."""

import collections
import csv
import io
import itertools
import operator
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..errors import RoboborrowError
from ..io.streams import open_dump
from ..io.tables import (
    MAX_HEADER_ROW,
    MissingColumnError,
    find_separator,
    is_header,
    normalize_column_name,
)
from ..text.profile import Profile
from .chains import ChainReader
from .entries import WIKTIONARY_REFERENCE, ChainStep, WiktionaryEntry
from .extract import MALFORMED_ROW, Extract
from .records import BORROWED, DERIVED, INHERITED, PART_SEPARATOR

CITATION = {
    "author": "Wiktionary contributors",
    "title": "English Wiktionary, as extracted by etymology-db",
    "url": "https://github.com/droher/etymology-db",
    "note": "CC BY-SA 3.0",
}
COLUMNS = ("lang", "term", "reltype", "related_lang", "related_term")
RELATIONS_BY_RELTYPE = {
    "inherited_from": INHERITED,
    "borrowed_from": BORROWED,
    "learned_borrowing_from": "learned",
    "semi_learned_borrowing_from": "semi-learned",
    "unadapted_borrowing_from": "unadapted",
    "orthographic_borrowing_from": "orthographic",
    "derived_from": DERIVED,
}
#: The reltypes whose `related_term` is a part of a formation, and needs no hyphen added.
PART_RELTYPES = {
    "has_affix",
    "has_prefix_with_root",
    "has_suffix_with_root",
    "compound_of",
    "blend_of",
    "clipping_of",
    "back-formation_from",
}
#: The terms in the rows after this reltype were joined by a plus sign in the entry.
GROUP_RELTYPE = "group_affix_root"
MENTION_RELTYPE = "etymologically_related_to"
CONFIX_RELTYPE = "has_confix"

#: The `reltype`, `related_lang` and `related_term` of a row. A dump has millions of rows, and a
#: plain tuple is faster to create than a named one.
type Link = tuple[str, str, str]

_EMPTY_LINK: Link = ("", "", "")
_get_headword_cells = operator.itemgetter(COLUMNS.index("lang"), COLUMNS.index("term"))


def read_dump(
    path: Path, profile: Profile, studied_ids: Sequence[str], donor_words: bool = False
) -> Extract:
    """Return the extract for the languages `studied_ids`, with donor words if `donor_words`."""
    extract = Extract(profile, WIKTIONARY_REFERENCE, CITATION)
    chain_reader = ChainReader(extract, studied_ids, collect_donor_words=donor_words)
    with open_dump(path) as stream:
        text_stream = io.TextIOWrapper(stream, encoding="utf-8-sig", newline="")
        rows = _iter_rows(text_stream, path, extract.exclusions)
        # In both layouts the rows of an entry are consecutive, and in the entry's order.
        for (language, headword), entry_rows in itertools.groupby(rows, _get_headword_cells):
            links = [
                (reltype.strip().lower(), related_language.strip(), related_word.strip())
                for _, _, reltype, related_language, related_word in entry_rows
            ]
            chain_reader.add_entry(_build_entry(language.strip(), headword.strip(), links))
    return chain_reader.finalize_extract()


def _build_entry(language: str, headword: str, links: list[Link]) -> WiktionaryEntry:
    steps: list[ChainStep] = []
    parts: list[str] = []
    previous_reltype = ""
    for link, next_link in itertools.pairwise([*links, _EMPTY_LINK]):
        reltype, related_language, word = link
        next_reltype, next_language, next_word = next_link
        is_joined_to_next = (
            previous_reltype == GROUP_RELTYPE
            and next_reltype == MENTION_RELTYPE
            and next_language == related_language
        )
        previous_reltype = reltype
        words = [word, next_word] if is_joined_to_next else [word]
        if reltype in RELATIONS_BY_RELTYPE and related_language:
            etymon = PART_SEPARATOR.join(filter(None, words))
            steps.append(ChainStep(RELATIONS_BY_RELTYPE[reltype], related_language, etymon))
        elif related_language != language or not word:
            continue
        elif reltype in PART_RELTYPES or is_joined_to_next:
            parts += words
        elif reltype == "has_prefix" or (reltype == CONFIX_RELTYPE and not parts):
            parts.append(word.rstrip("-") + "-")
        elif reltype == "has_suffix" or (reltype == CONFIX_RELTYPE and next_reltype != reltype):
            parts.append("-" + word.lstrip("-"))
        elif reltype == CONFIX_RELTYPE:
            parts.append(word)  # The base between the prefix and the suffix.
    mentions = [(related_language, word) for _, related_language, word in links if word]
    return WiktionaryEntry(language, headword, steps, list(dict.fromkeys(parts)), mentions)


def _iter_rows(
    stream: io.TextIOWrapper, path: Path, exclusions: collections.Counter[str]
) -> Iterator[tuple[str, ...]]:
    """Yield the cells of `COLUMNS` in each row, and count malformed rows in `exclusions`."""
    first_lines = list(itertools.islice(stream, MAX_HEADER_ROW))
    try:
        separator = find_separator("".join(first_lines), str(path), COLUMNS)
    except MissingColumnError as error:
        raise RoboborrowError(f"{path} is not an etymology-db dump. {error}") from error
    lines = itertools.chain(first_lines, stream)
    csv_reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        header_cells = next(cells for cells in csv_reader if is_header(cells, [COLUMNS]))
        header = list(map(normalize_column_name, header_cells))
        column_indices = [header.index(normalize_column_name(name)) for name in COLUMNS]
        select_cells = operator.itemgetter(*column_indices)
        for cells in csv_reader:
            if len(cells) == len(header):
                yield select_cells(cells)
            elif any(cells):
                exclusions[MALFORMED_ROW] += 1
    except csv.Error as error:
        raise RoboborrowError(f"{path}, line {csv_reader.line_num + 1}: {error}.") from error
