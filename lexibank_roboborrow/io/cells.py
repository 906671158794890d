"""Converting table cells of any type to text."""

from typing import Any


def to_stripped_text(cell: Any) -> str:
    """Return `cell` as text without surrounding whitespace. None and NaN give an empty string."""
    if type(cell) is str:
        return cell.strip()
    if isinstance(cell, list | tuple):  # Segments, as LingPy and pycldf store them.
        return " ".join(map(str, cell))
    if cell is None or cell != cell:  # pandas stores an empty cell as NaN.
        return ""
    return str(cell).strip()


def to_text(cell: Any) -> str:
    """Return `cell` as text. A string keeps its surrounding whitespace."""
    return cell if type(cell) is str else to_stripped_text(cell)
