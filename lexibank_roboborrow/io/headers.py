"""Matching column names, and detecting a table's header and separator."""

import functools
import itertools
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from ..errors import RoboborrowError
from .cells import to_stripped_text

#: The header must be among this many first rows.
MAX_HEADER_ROW = 50
#: The candidate separators, in order of preference.
SEPARATORS = ",\t;|"
#: An error message quotes at most this many characters of a header.
_MAX_QUOTED_HEADER_LENGTH = 200

#: The names of the columns that a table must have. Readers accept several alternative layouts.
type Layout = Sequence[str]


class MissingColumnError(RoboborrowError):
    """A table lacks a required column."""


@functools.lru_cache(maxsize=10_000)
def normalize_column_name(name: object) -> str:
    """Return a key for `name` that is equal for `Language 1`, `language_1` and `LANGUAGE1`."""
    return re.sub(r"[\s_\-\ufeff]", "", str(name)).casefold()


def normalize_column_names(names: Iterable[Any]) -> set[str]:
    """Return the set of the keys of `names`."""
    return set(map(normalize_column_name, names))


def deduplicate_names(header: Sequence[str], key: Callable[[str], str] = str) -> list[str]:
    """Return `header` with `_2`, `_3` and so on appended to each name whose `key` is repeated."""
    reserved_keys = set(map(key, header))
    used_keys: set[str] = set()
    unique_names = []
    for name in header:
        unique_name = name
        if key(name) in used_keys:
            for suffix in itertools.count(2):
                unique_name = f"{name}_{suffix}"
                if key(unique_name) not in reserved_keys:
                    break
        reserved_keys.add(key(unique_name))
        used_keys.add(key(unique_name))
        unique_names.append(unique_name)
    return unique_names


def is_header(cells: Sequence[Any], layouts: Sequence[Layout]) -> bool:
    """Return whether `cells` name all the columns of one of `layouts`."""
    keys = normalize_column_names(cells)
    return any(normalize_column_names(layout) <= keys for layout in layouts)


def find_separator(text: str, name: str, *layouts: Layout) -> str:
    """Return the separator that splits one of the first lines of `text` into a header.

    Raise MissingColumnError, citing the file `name`, if no line matches one of `layouts`.
    """
    rejected_rows = []
    for line, separator in itertools.product(text.splitlines()[:MAX_HEADER_ROW], SEPARATORS):
        cells = [cell.strip().strip('"') for cell in line.split(separator)]
        if is_header(cells, layouts):
            return separator
        rejected_rows.append(cells)
    raise build_missing_column_error(name, layouts, rejected_rows)


def build_missing_column_error(
    table_name: str, layouts: Sequence[Layout], candidate_rows: Sequence[Sequence[Any]]
) -> MissingColumnError:
    """Return an error that compares the first of `layouts` with the closest candidate header."""
    required_columns = layouts[0]
    required_keys = normalize_column_names(required_columns)

    def score_row(row: Sequence[Any]) -> tuple[int, int]:
        match_count = len(required_keys & normalize_column_names(row))
        filled_count = sum(1 for cell in row if to_stripped_text(cell))
        # Among equal matches, the first row with several cells is preferred to a title.
        return match_count, min(filled_count, 2)

    closest_row = max(candidate_rows, key=score_row, default=())
    present_keys = normalize_column_names(closest_row)
    missing_columns = [
        column for column in required_columns if normalize_column_name(column) not in present_keys
    ]
    header_text = ", ".join(filter(None, map(to_stripped_text, closest_row)))
    return MissingColumnError(
        f"{table_name} has no column {', '.join(missing_columns)}. "
        f"Its header must name {', '.join(required_columns)}; "
        f"found {header_text[:_MAX_QUOTED_HEADER_LENGTH] or 'nothing'}."
    )
