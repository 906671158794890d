"""Wiktionary's languages, with their codes, varieties and ancestors."""

import csv
import functools
from pathlib import Path
from typing import NamedTuple

PATH = Path(__file__).with_name("wiktionary.csv")
COLUMNS = ("code", "name", "parent", "ancestor")


class WiktionaryLanguage(NamedTuple):
    """A language, variety or family, and a row of wiktionary.csv."""

    code: str
    name: str
    #: The code of the language of which it is a variety, or empty.
    parent: str
    #: The code of the language that it descends from, or empty.
    ancestor: str


@functools.cache
def _load_language_index() -> dict[str, WiktionaryLanguage]:
    """Return the languages by case-folded name and code. A code overrides an equal name."""
    with PATH.open(encoding="utf-8", newline="") as stream:
        _header, *rows = csv.reader(stream)
    languages = [WiktionaryLanguage(*row) for row in rows]
    by_name = {language.name.casefold(): language for language in languages}
    by_code = {language.code.casefold(): language for language in languages}
    return by_name | by_code


def find_language(name_or_code: str) -> WiktionaryLanguage | None:
    """Return the language with `name_or_code`, ignoring case, or None."""
    return _load_language_index().get(name_or_code.strip().casefold())


def list_codes() -> set[str]:
    """Return the codes of all languages, varieties and families."""
    return {language.code for language in _load_language_index().values()}


def get_name(code: str) -> str:
    """Return the name of the language with exactly this `code`, or `code` if there is none."""
    language = find_language(code)
    return language.name if language and language.code == code else code


@functools.cache
def list_enclosing_varieties(name: str) -> list[WiktionaryLanguage]:
    """Return the variety `name` and each wider one up to its language: Valencian, then Catalan.

    The list is cached, and must not be modified.
    """
    language = find_language(name)
    return [language, *list_enclosing_varieties(language.parent)] if language else []


def get_lineage(name: str) -> list[WiktionaryLanguage]:
    """Return the language `name`, its enclosing varieties and its ancestors, the nearest first."""
    lineage = list(list_enclosing_varieties(name))
    # The loop also visits the languages that it appends, which makes it a breadth-first search.
    for language in lineage:
        if language.ancestor:
            for ancestor in list_enclosing_varieties(language.ancestor):
                if ancestor not in lineage:
                    lineage.append(ancestor)
    return lineage
