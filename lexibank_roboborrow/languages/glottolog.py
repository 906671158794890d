"""Glottolog's tree of families, languages and dialects."""

import collections
import csv
import functools
import re
from pathlib import Path
from typing import NamedTuple

lazy from anyascii import anyascii

PATH = Path(__file__).with_name("glottolog.csv")


class Languoid(NamedTuple):
    """A node of the tree, and a row of glottolog.csv."""

    glottocode: str
    name: str
    #: `family`, `language` or `dialect`.
    level: str
    #: The Glottocode of the parent node; empty for a root.
    parent: str
    #: The ISO 639-3 code, or empty.
    iso: str


def normalize_name(name: str) -> str:
    """Return `name` without case, accents, spaces and punctuation."""
    return re.sub(r"[^a-z0-9]", "", anyascii(name).lower())


@functools.cache
def _load_languoids() -> list[Languoid]:
    with PATH.open(encoding="utf-8", newline="") as stream:
        _header, *rows = csv.reader(stream)
    return [Languoid(*row) for row in rows]


@functools.cache
def _build_code_index() -> dict[str, Languoid]:
    index = {}
    for languoid in _load_languoids():
        for code in (languoid.glottocode, languoid.iso):
            if code:
                index[code] = languoid
    return index


@functools.cache
def _build_name_index() -> dict[str, list[Languoid]]:
    index = collections.defaultdict(list)
    for languoid in _load_languoids():
        index[normalize_name(languoid.name)].append(languoid)
    return dict(index)


def find_by_code(code: str) -> Languoid | None:
    """Return the languoid whose Glottocode or ISO 639-3 code is `code`, or None."""
    return _build_code_index().get(code.strip().lower())


def find_by_name(name: str) -> list[Languoid]:
    """Return every languoid whose name equals `name` after normalisation."""
    return _build_name_index().get(normalize_name(name), [])


def get_lineage(languoid: Languoid) -> list[Languoid]:
    """Return `languoid` and the nodes above it, from the nearest to the root."""
    lineage = [languoid]
    while parent := find_by_code(lineage[-1].parent):
        lineage.append(parent)
    return lineage
