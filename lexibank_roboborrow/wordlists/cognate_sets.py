"""Parsing, scoping and numbering the cognate sets of a wordlist."""

import collections
import functools
import itertools
import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence

from rapidfuzz.distance import Indel

from ..io.tables import Table
from ..text.cell_parsing import is_null
from ..text.normalization import romanize_text
from . import columns
from .computed import NO_SET
from .wordlist import Lexeme

#: The sorted names of a form's sets. Forms of the same several sets are numbered as one set.
type SetKey = tuple[str, ...]

#: A set that covers most concepts is one etymon only within the following three limits.
MAX_SPANNED_CONCEPTS = 10
#: The minimum share of its forms that are similar to one of its forms for another concept.
MIN_SIMILAR_SHARE = 1 / 3
#: The normalised Indel similarity from which two forms count as similar.
MIN_SIMILARITY = 0.65
#: A cell that lists numbers separated by spaces, as EDICTOR does, or by commas, as ABVD does.
_NUMBER_LIST = re.compile(r"[\d !-]+|\d+\??(, ?\d+\??)+")
_SET_NUMBER = re.compile(r"[1-9][0-9]{0,14}")


@functools.lru_cache(maxsize=100_000)
def parse_sets(cell: str, *, is_partial: bool = False) -> tuple[str, ...]:
    """Return the distinct set names in `cell`. `is_partial` is for a cell of `COGIDS`.

    EDICTOR's loan marker `-`, its doubt marker `!` and ABVD's doubt marker `?` are removed.
    """
    cell = unicodedata.normalize("NFKC", cell)
    has_numbers = is_partial or _NUMBER_LIST.fullmatch(cell)
    parts = re.split(r"[ ,]+", cell) if has_numbers else cell.split(";")
    names = (part.strip().lstrip("-!").rstrip("?").removesuffix(".0") for part in parts)
    return tuple(dict.fromkeys(name for name in names if not is_null(name) and name != "0"))


def read_sets(table: Table) -> list[list[str]]:
    """Return the set names of each row of `table`."""
    column = columns.find_set_column(table) or columns.COGID
    is_partial = column == columns.COGIDS
    sets_by_row = []
    for cell, other_cell in table.get_records(column, columns.OTHER_COGIDS):
        names = parse_sets(cell, is_partial=is_partial) + parse_sets(other_cell)
        sets_by_row.append(list(dict.fromkeys(names)))
    return sets_by_row


def is_numbered_per_concept(lexemes: Sequence[Lexeme]) -> bool:
    """Return whether the numbering of cognate sets restarts with each concept.

    It does if one set covers most concepts, and its forms for different concepts are dissimilar.
    """
    members_by_set = collections.defaultdict(list)
    concepts_by_set = collections.defaultdict(set)
    for lexeme in lexemes:
        if not lexeme.concepts:
            continue
        for name in lexeme.cognate_sets:
            members_by_set[name].append(lexeme)
            concepts_by_set[name].add(lexeme.concepts[0])
    if not concepts_by_set:
        return False
    widest_set = max(sorted(concepts_by_set), key=lambda name: len(concepts_by_set[name]))
    spanned_count = len(concepts_by_set[widest_set])
    concept_count = len(set().union(*concepts_by_set.values()))
    if spanned_count <= max(concept_count / 2, 1):
        return False
    if spanned_count > MAX_SPANNED_CONCEPTS:
        return True
    return _compute_similar_share(members_by_set[widest_set]) < MIN_SIMILAR_SHARE


def prefix_sets_with_concepts(lexemes: Sequence[Lexeme]) -> None:
    """Rename each lexeme's `cognate_sets` in place to `<concept>-<set>`."""
    for lexeme in lexemes:
        concept = lexeme.concepts[0] if lexeme.concepts else ""
        lexeme.cognate_sets = [f"{concept}-{name}" for name in lexeme.cognate_sets]


def _compute_similar_share(members: Sequence[Lexeme]) -> float:
    """Return the share of a set's forms that resemble one of its forms for another concept."""
    forms = {lexeme: romanize_text(lexeme.first_form) for lexeme in members}
    similar_count = 0
    for lexeme, form in forms.items():
        others = [other for other in members if other.concepts[0] != lexeme.concepts[0]]
        # Among all varieties' forms, some would be similar by chance.
        others = [other for other in others if other.variety is lexeme.variety] or others
        similarities = (Indel.normalized_similarity(form, forms[other]) for other in others)
        similar_count += any(similarity >= MIN_SIMILARITY for similarity in similarities)
    return similar_count / len(members)


def get_set_key(lexeme: Lexeme) -> SetKey:
    """Return the key of the lexeme's sets in the result of `number_sets`."""
    return tuple(sorted(lexeme.cognate_sets))


def compute_set_numbers(
    lexemes: Sequence[Lexeme], loans: Collection[Lexeme] = ()
) -> dict[SetKey, int]:
    """Return a number for each set, and for each combination of sets that a form has.

    A set that is named by a number has that number. Any other keeps the number that the last run
    gave to most of its forms, apart from that run's `loans`, so that edits keep their meaning.
    """
    keys = _list_set_keys(lexemes)
    numbers = {key: int(key[0]) for key in keys if _SET_NUMBER.fullmatch(" ".join(key))}
    unnumbered_keys = [key for key in keys if key not in numbers]
    first_default = max(numbers.values(), default=0) + 1
    default_numbers = dict(zip(unnumbered_keys, itertools.count(first_default)))

    used_numbers = set(numbers.values())
    for key, number in _rank_previous_numbers(lexemes, loans, default_numbers):
        if key not in numbers and number not in used_numbers:
            numbers[key] = number
            used_numbers.add(number)

    for lexeme in lexemes:
        used_numbers.add(lexeme.previous.split_set or NO_SET)
        used_numbers.add(_get_previous_number(lexeme) or NO_SET)
    unused_numbers = itertools.count(max([*used_numbers, *default_numbers.values()], default=0) + 1)
    for key, default in default_numbers.items():
        if key not in numbers:
            numbers[key] = next(unused_numbers) if default in used_numbers else default
    return numbers


def _list_set_keys(lexemes: Sequence[Lexeme]) -> list[SetKey]:
    """Return the distinct keys of single sets, then of combinations, in order of occurrence."""
    keys: list[SetKey] = []
    for lexeme in lexemes:
        keys += [(name,) for name in lexeme.cognate_sets]
    keys += [get_set_key(lexeme) for lexeme in lexemes if len(lexeme.cognate_sets) > 1]
    return list(dict.fromkeys(keys))


def _get_previous_number(lexeme: Lexeme) -> int | None:
    previous = lexeme.previous
    return previous.split_set if previous.computed_set is None else previous.computed_set


def _rank_previous_numbers(
    lexemes: Sequence[Lexeme], loans: Collection[Lexeme], default_numbers: Mapping[SetKey, int]
) -> list[tuple[SetKey, int]]:
    """Return the last run's (key, number) pairs for the keys of `default_numbers`.

    The pair with the most forms is first. Ties go to the default number, then to the lowest.
    """
    form_counts: collections.Counter[tuple[SetKey, int]] = collections.Counter()
    for lexeme in lexemes:
        number = _get_previous_number(lexeme)
        if number and get_set_key(lexeme) in default_numbers and lexeme not in loans:
            form_counts[get_set_key(lexeme), number] += 1

    def get_sort_key(pair: tuple[SetKey, int]) -> tuple[int, bool, int]:
        key, number = pair
        return -form_counts[pair], number != default_numbers[key], number

    return sorted(form_counts, key=get_sort_key)


def describe_conflicts(table: Table) -> list[str]:
    """Return a note for each set column that groups forms differently from the one in use."""
    active_column = columns.find_set_column(table)
    if not active_column:
        return []
    return [
        f"The cognate sets are those of {active_column}. {column} differs from them."
        for column in filter(table.has_columns, (columns.COGID, columns.COGNATESET_ID, "Cognacy"))
        if column != active_column and not _has_same_grouping(table, column, active_column)
    ]


def _has_same_grouping(table: Table, column: str, active_column: str) -> bool:
    """Return whether the two columns' first sets correspond one to one within each concept."""
    concept_column = table.select_column_name(*columns.CONCEPT)
    pairs = set()
    for concept, cell, active_cell in table.get_records(concept_column, column, active_column):
        if names := parse_sets(cell):
            pairs.add(((concept, names[0]), (concept, *parse_sets(active_cell)[:1])))
    return all(len(set(side)) == len(pairs) for side in zip(*pairs, strict=True))
