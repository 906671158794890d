"""The editable text notation of alignments: `fr: n u i t / la: n o c t`."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from ..errors import RoboborrowError
from ..io.cells import to_stripped_text
from .alignment import GAP, Alignment, Pair, remove_gaps
from .normalization import escape_for_alignment

_LANGUAGE_LABEL = re.compile(r"^[^:]*:")


def format_alignment(pair: Pair, alignment: Alignment) -> str:
    """Return `alignment` labelled with the languages of `pair`; empty without a second word."""
    first_row, second_row = alignment
    if not pair.word2 or not first_row:
        return ""
    second_label = pair.language2 or "etymon"
    return f"{pair.language1}: {' '.join(first_row)} / {second_label}: {' '.join(second_row)}"


def parse_alignment(cell: Any) -> Alignment | None:
    """Parse `cell`, which holds the notation or a LingPy aligner's result; None if it is empty."""
    if isinstance(cell, list | tuple):
        rows = [list(row) for row in cell[:2]]  # LingPy's third element is the score.
    elif text := to_stripped_text(cell):
        rows = [_LANGUAGE_LABEL.sub("", row).split() for row in text.split("/")]
    else:
        return None
    if len(rows) != 2 or len(rows[0]) != len(rows[1]):
        raise RoboborrowError("an alignment needs two rows of equal length, with / between them")
    return _remove_gap_columns(*rows)


def normalize_segments(tokens: Sequence[str]) -> list[str]:
    """Return `tokens` in NFD, the normal form of the segments from `transcribe_words`."""
    return [unicodedata.normalize("NFD", token) for token in tokens]


def respell_alignment(alignment: Alignment, first: str, second: str) -> Alignment:
    """Return `alignment` with its gaps kept, and the letters of `first` and `second` as tokens.

    This transfers a user's alignment to a normalised spelling and a stem.
    """
    first_row, second_row = alignment
    rows = [_replace_tokens(first_row, first), _replace_tokens(second_row, second)]
    column_count = max(map(len, rows))
    padded_rows = [row + [GAP] * (column_count - len(row)) for row in rows]
    return _remove_gap_columns(*padded_rows)


def _replace_tokens(row: Sequence[str], word: str) -> list[str]:
    """Return `row` with the letters of `word`. Extra letters replace its trailing gaps."""
    letters = iter(escape_for_alignment(word))
    new_row = [token if token == GAP else next(letters, GAP) for token in row]
    while new_row and new_row[-1] == GAP and len(remove_gaps(new_row)) < len(word):
        new_row.pop()
    return new_row + list(letters)


def _remove_gap_columns(first_row: Sequence[str], second_row: Sequence[str]) -> Alignment:
    """Return the alignment without the columns in which both rows have a gap."""
    columns = [column for column in zip(first_row, second_row, strict=True) if column != (GAP, GAP)]
    return [token for token, _ in columns], [token for _, token in columns]
