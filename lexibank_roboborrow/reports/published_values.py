"""The results that the two papers print, as transcribed in published/."""

import functools
from pathlib import Path

from ..io.tables import read_table

_PUBLISHED_DIRECTORY = Path(__file__).parent / "published"
#: The column of each file that holds the row labels.
_LABEL_COLUMN = "row"


def get_published_value(paper: str, row_label: str, column: str) -> str:
    """Return a cell of published/`paper`.csv as the paper prints it, or "" if there is none."""
    return _load_published_rows(paper).get(row_label, {}).get(column, "")


@functools.cache
def _load_published_rows(paper: str) -> dict[str, dict[str, str]]:
    table = read_table(_PUBLISHED_DIRECTORY / f"{paper}.csv", [_LABEL_COLUMN])
    return {row[_LABEL_COLUMN]: row for row in table.dicts()}
