"""Reader for third-party tables of words and their etymons, such as RoBoCoP's."""

import itertools
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from ..errors import RoboborrowError
from ..io.tables import MissingColumnError, Table, normalize_column_name, read_table
from ..progress import logger
from ..text.cell_parsing import check_encoding, is_missing, is_null, parse_forms
from ..text.profile import Profile
from .extract import Extract
from .records import BORROWED, DERIVED, FORMED, is_affix, parse_relation

#: The roles that a column can have, each with the column names that are recognised by default.
COLUMN_NAMES_BY_ROLE = {
    "word": ("word",),
    "language": ("language", "lang"),
    "etymon": ("etymon", "source_word"),
    "source_language": ("source_language", "etymon_language"),
    "relation": ("relation", "label"),
    "gloss": ("gloss",),
}
REQUIRED_ROLES = ("word", "language", "etymon", "source_language")
MAX_LANGUAGES_IN_WARNING = 10


class _CustomTableRow(NamedTuple):
    """A row's cells, in the order of `COLUMN_NAMES_BY_ROLE`."""

    word: str
    language: str
    etymon: str
    source_language: str
    relation: str
    gloss: str


def read_custom_table(
    path: Path,
    profile: Profile,
    columns: Mapping[str, str] | None = None,
    language: str = "",
    encoding: str | None = None,
) -> Extract:
    """Return the etymologies and formations in a table.

    `columns` maps roles to the table's column names. `language` applies to rows that name none.
    """
    table, column_names = _read_table_by_roles(path, dict(columns or {}), language, encoding)
    rows = list(map(_CustomTableRow._make, table.get_records(*column_names)))
    language_ids = [profile.get_language(row.language or language).id for row in rows]
    check_encoding(profile, table, language_ids, [row.word for row in rows])
    source_names = [row.source_language for row in rows]
    check_encoding(profile, table, source_names, [row.etymon for row in rows])
    if unlisted_ids := sorted(set(language_ids) - {"", *profile.languages}):
        id_list = ", ".join(unlisted_ids[:MAX_LANGUAGES_IN_WARNING])
        logger.warning("etc/languages.csv does not list %s.", id_list)
    sister_ids = set(language_ids) - profile.ancestors
    # If most words are capitalised, a capital does not indicate a proper name.
    is_capitalized_table = sum(row.word[:1].isupper() for row in rows) > len(rows) / 2
    extract = Extract(profile, "table")
    for row_index, (language_id, row) in enumerate(zip(language_ids, rows, strict=True)):
        if reason := _get_row_exclusion_reason(profile, language_id, row):
            extract.exclusions[reason] += 1
        elif language_id == profile.get_lineage_id(row.source_language):
            word = _parse_cell(profile, language_id, row.word)[0]
            extract.add_formation(language_id, word, row.etymon)
        elif row.word.istitle() and row.etymon.istitle() and not is_capitalized_table:
            extract.exclusions["word: proper name"] += 1
        else:
            try:
                relation = _determine_relation(profile, language_id, row, sister_ids)
            except RoboborrowError as error:
                raise table.build_row_error(row_index, error) from error
            _add_etymologies(extract, language_id, row, relation)
    return extract


def _get_row_exclusion_reason(profile: Profile, language_id: str, row: _CustomTableRow) -> str:
    if not language_id or is_null(row.source_language):
        return "no language given"
    if is_missing(profile, language_id, row.word):
        return "word: no word given"
    relation = normalize_column_name(row.relation)
    if relation == "cognate":
        return "cognate, not source"
    if language_id == profile.get_lineage_id(row.source_language) and relation != FORMED:
        return "source in the same language"
    return ""


def _determine_relation(
    profile: Profile, language_id: str, row: _CustomTableRow, sister_ids: set[str]
) -> str:
    """Return the relation that `row` states or, by default, the one that its languages imply.

    As in Dinu et al. (2024, section 2), a word whose etymon is in a sister language is a loan from
    it. An ancestor's etymon may be inherited or borrowed, so its default relation is `DERIVED`.
    """
    if not is_null(row.relation):
        return parse_relation(row.relation)
    source_id = profile.get_lineage_id(row.source_language)
    ancestor_id = profile.get_language(language_id).ancestor
    is_loan = source_id != ancestor_id if ancestor_id else source_id in sister_ids
    return BORROWED if is_loan else DERIVED


def _add_etymologies(
    extract: Extract, language_id: str, row: _CustomTableRow, relation: str
) -> None:
    """Add an etymology for each form in `row.word`, from the first form in `row.etymon`."""
    profile = extract.profile
    source_id = profile.get_lineage_id(row.source_language)
    etymon = ""
    if not is_missing(profile, source_id, row.etymon):
        etymon = _parse_cell(profile, source_id, row.etymon)[0]
    for form in _parse_cell(profile, language_id, row.word):
        extract.add_etymology(
            language_id, form, row.source_language, etymon, relation=relation, gloss=row.gloss
        )


def _parse_cell(profile: Profile, language_id: str, cell: str) -> list[str]:
    """Return the forms in `cell` without capitals and stress marks.

    The forms of a language that is not studied retain their asterisks and macrons.
    """
    language = profile.get_language(language_id)
    forms = parse_forms(profile, language_id, cell)
    if language.ancestor:
        return [
            form if is_affix(form) else profile.normalize_word(language_id, form) for form in forms
        ]
    return [form.lower() if language.alphabet or form.isupper() else form for form in forms]


def _read_table_by_roles(
    path: Path, columns: Mapping[str, str], default_language: str, encoding: str | None
) -> tuple[Table, list[str]]:
    """Return the table at `path`, and its column name for each of `COLUMN_NAMES_BY_ROLE`."""
    custom_names = {_resolve_role(alias): name for alias, name in columns.items()}
    candidate_names = COLUMN_NAMES_BY_ROLE | {role: (name,) for role, name in custom_names.items()}
    required_roles = list(REQUIRED_ROLES)
    if default_language:
        required_roles.remove("language")
    required_roles += [role for role in custom_names if role not in required_roles]
    layouts = itertools.product(*(candidate_names[role] for role in required_roles))
    try:
        table = read_table(path, *layouts, encoding=encoding)
    except MissingColumnError as error:
        raise RoboborrowError(
            f"{error} Specify other column names with --column, as in word=Lemma."
        ) from error
    return table, [table.select_column_name(*names) for names in candidate_names.values()]


def _resolve_role(alias: str) -> str:
    """Return the role that has `alias` among its default column names."""
    for role, names in COLUMN_NAMES_BY_ROLE.items():
        if normalize_column_name(alias) in map(normalize_column_name, names):
            return role
    raise RoboborrowError(
        f"The role in --column must be one of {', '.join(COLUMN_NAMES_BY_ROLE)}; got {alias!r}."
    )
