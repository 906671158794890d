"""The registry of dictionary formats, and `extract`, which dispatches to their readers."""

import collections
import datetime
import inspect
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ..errors import RoboborrowError
from ..languages import wiktionary
from ..progress import logger
from ..text.profile import Profile
from ..type_aliases import PathLike
from . import custom_table, dex, etymology_db, littre, whitaker, wiktextract
from .dataset_directory import DatasetDirectory
from .extract import Extract
from .records import INHERITED

#: Each reader takes a path, a profile, and the options of its format as keyword arguments.
READERS: dict[str, Callable[..., Extract]] = {
    "etymology-db": etymology_db.read_dump,
    "wiktextract": wiktextract.read_dump,
    "dex": dex.read_dump,
    "whitaker": whitaker.read_dump,
    "littre": littre.read_dump,
    "table": custom_table.read_custom_table,
}
WIKTIONARY_FORMATS = ("etymology-db", "wiktextract")
#: If at most this fraction of a language's words is inherited, its ancestor is probably wrong.
MIN_INHERITED_FRACTION = 0.01


def extract(
    format: str,
    path: PathLike,
    name: str | None = None,
    citation: str | None = None,
    date: datetime.date | None = None,
    **options: Any,
) -> Extract:
    """Read the dictionary dump at `path`, whose `format` is a key of `READERS`.

    `name` and `citation` override the source's bibliography key and entry. `date` is the date of
    the dump, by default the file's modification date.

    The Wiktionary formats accept the options `language` (one or several), `ancestor` and
    `donor_words`. `table` accepts `columns`, `language` and `encoding`, and `dex` accepts
    `editions`. Options with a false value are ignored.
    """
    if format not in READERS:
        raise RoboborrowError(f"format must be one of {', '.join(READERS)}; got {format!r}.")
    profile = DatasetDirectory.get_active().profile
    options = {key: value for key, value in options.items() if value}
    language_names = options.pop("language", [])
    if isinstance(language_names, str):
        language_names = [language_names]
    if format in WIKTIONARY_FORMATS:
        ancestor_name = options.pop("ancestor", "")
        profile, options["studied_ids"] = _resolve_family(profile, language_names, ancestor_name)
    elif len(language_names) > 1:
        raise RoboborrowError(
            f"The format {format} accepts at most one language; got {language_names!r}."
        )
    elif language_names:
        options["language"] = language_names[0]
    read_dump = READERS[format]
    if unsupported_options := options.keys() - inspect.signature(read_dump).parameters.keys():
        raise RoboborrowError(
            f"The format {format} has no option {', '.join(sorted(unsupported_options))}."
        )
    extracted = read_dump(Path(path), profile, **options)
    extracted.check_not_empty(path)
    if format in WIKTIONARY_FORMATS and language_names:
        _check_ancestors(extracted, options["studied_ids"])
    if name:
        extracted.reference = name
    if citation:
        extracted.citation = {"title": citation}
    extracted.date = str(date or datetime.date.fromtimestamp(Path(path).stat().st_mtime))
    return extracted


def _resolve_family(
    profile: Profile, language_names: Sequence[str], ancestor_name: str
) -> tuple[Profile, list[str]]:
    """Return a profile that lists the studied languages with their ancestor, and their IDs.

    If `language_names` is empty, the daughter languages of `profile` are studied.
    """
    if ancestor_name and not language_names:
        raise RoboborrowError("--ancestor requires --language.")
    studied_ids = [_resolve_language_id(profile, name) for name in language_names]
    studied_ids = studied_ids or profile.daughters
    ancestor_ids = {}
    for language_id in studied_ids:
        language = profile.get_language(language_id)
        if ancestor_name:
            ancestor_id = _resolve_language_id(profile, ancestor_name)
            if language_id in profile.languages and language.ancestor != ancestor_id:
                raise RoboborrowError(
                    f"--ancestor is {ancestor_name!r}, but the Ancestor of {language.name} in "
                    f"etc/languages.csv is {language.ancestor!r}."
                )
            ancestor_ids[language_id] = ancestor_id
        elif not language.ancestor:
            raise RoboborrowError(f"Specify the ancestor of {language.name} with --ancestor.")
    return profile.with_ancestors(ancestor_ids), studied_ids


def _resolve_language_id(profile: Profile, name_or_code: str) -> str:
    """Return the ID of a language that `profile` or Wiktionary lists."""
    language_id = profile.get_language(name_or_code).id
    if language_id in profile.languages:
        return language_id
    if not (wiktionary_language := wiktionary.find_language(name_or_code)):
        raise RoboborrowError(f"Wiktionary has no language with the name or code {name_or_code}.")
    return profile.get_language(wiktionary_language.name).id


def _check_ancestors(extracted: Extract, studied_ids: Sequence[str]) -> None:
    """Warn about each language with almost no inherited words.

    Raise an error instead if it has none, and neither Wiktionary nor etc/ confirms its ancestor.
    """
    profile = extracted.profile
    total_counts = collections.Counter(etymology.language for etymology in extracted.etymologies)
    inherited_counts = collections.Counter(
        etymology.language for etymology in extracted.etymologies if etymology.relation == INHERITED
    )
    for language_id in studied_ids:
        inherited_count = inherited_counts[language_id]
        if inherited_count > MIN_INHERITED_FRACTION * total_counts[language_id]:
            continue
        language = profile.get_language(language_id)
        ancestor_name = profile.get_name(language.ancestor)
        valid_names = [ancestor.name for ancestor in wiktionary.get_lineage(language.name)[1:]]
        message = (
            f"{inherited_count} words of {language.name} are inherited from {ancestor_name} "
            "in this file."
        )
        is_confirmed = ancestor_name in valid_names or bool(language.alphabet)
        if valid_names and not is_confirmed and not inherited_count:
            raise RoboborrowError(
                f"{message} For --ancestor, Wiktionary has {', '.join(valid_names)}."
            )
        logger.warning("%s", message)
