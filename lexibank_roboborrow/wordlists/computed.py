"""The computed columns of an annotated wordlist, and the checksums that reveal edits to them.

An edit is only detected here, so that its text can be kept. It is never interpreted.
"""

import base64
import functools
import re
import unicodedata
import zlib
from collections.abc import Iterable, Mapping
from typing import Any

from ..io.tables import to_stripped_text
from . import vocabulary
from .wordlist import PreviousRun

SPLIT_SET = "Split_Cogid"
COMPUTED_SET = "Computed_Cogid"
CHECKSUM_COLUMN = "Computed_Check"
JUDGED_LOAN = "Judged_Loan"
JUDGED_SOURCE = "Judged_Source"
JUDGED_BY = "Judged_By"
PREDICTED_SOURCE = "Predicted_Source"
#: In a BorrowingTable, this column begins with `METHOD` in the rows that `annotate` added.
METHOD_COLUMN = "Predicted_Method"
METHOD = "roboborrow"
#: The `Source_Form_ID` of a row that `annotate` added.
SOURCE_FORM = "Predicted_Source_Form_ID"
#: The number of a form without a cognate set, as in LingPy.
NO_SET = 0

_NUMBER_PATTERN = r"-?[\d.,]+([eE][-+]?\d+)?"
_VERDICT_PATTERN = (
    r"inherited|borrowed|formed|other|cognate|parallel|unrelated|uncertain|[^>]+>[^>]+"
)
_JUDGED_BY_PATTERN = r"review|expert|dictionary|model"
#: The regular expression for the values of each computed column. The order is that of the stored
#: checksums, so a new column needs a new `CHECK_PREFIX` and a migration. Where a cell has lost its
#: checksum, a matching value counts as computed, and any other is compared with the new run's.
COMPUTED_COLUMNS: Mapping[str, str] = {
    "Inheritance_Verdict": _VERDICT_PATTERN,
    "P_Borrowed": _NUMBER_PATTERN,
    "Direction_Verdict": _VERDICT_PATTERN,
    "Direction_Partner": r"\S*\d\S*",
    "P_Received": _NUMBER_PATTERN,
    PREDICTED_SOURCE: "",
    "Predicted_Score": _NUMBER_PATTERN,
    "Predicted_Alignment": r"[^:]+:( \S{1,3})+ / [^:]+:( \S{1,3})+",
    METHOD_COLUMN: rf"{METHOD} \S+",
    "Judged_Etymon": "",
    "Judged_Etymon_Origin": r"wordlist, same (cognate set|concept)|bundled lexicon|origin model",
    "Origin_Verdict": _VERDICT_PATTERN,
    "Predicted_Origin": r"inherited|formed",
    "P_Loan": _NUMBER_PATTERN,
    "Dictionary_Etymology": "",
    JUDGED_LOAN: "",
    JUDGED_SOURCE: "",
    JUDGED_BY: _JUDGED_BY_PATTERN,
    "Judged_Source_By": _JUDGED_BY_PATTERN,
    "Judged_Note": r"it may be a loan|only the model calls it a loan",
    COMPUTED_SET: r"-?\d+(\.0)?",
    SOURCE_FORM: r"\S+",
}
CHECKSUM_PREFIX = "v3/"
CHECKSUM_LENGTH = 4


def _normalize_cell(cell: str) -> str:
    """Normalise what a spreadsheet changes in `cell` on saving: spaces and number formats."""
    normalized = " ".join(unicodedata.normalize("NFC", cell).split()).lstrip("'")
    if normalized.casefold() in vocabulary.TRUE_VALUES:
        return "1"
    if normalized.casefold() in vocabulary.FALSE_VALUES:
        return "0"
    return normalized.removesuffix(".0")


def _get_significant_digits(number: str) -> str:
    """Return `25` for `0.0025`, `0,0025` and `2.5E-03`, even if a wrong locale has parsed them."""
    return re.sub(r"[eE].*|\D", "", number).strip("0") or "0"


def compute_checksum(column: str, cell: Any) -> str:
    """Return a short checksum of a `cell` of `column`; empty for an empty cell."""
    if cell is None or cell == "":
        return ""
    return _compute_text_checksum(column, to_stripped_text(cell))


@functools.lru_cache(maxsize=100_000)
def _compute_text_checksum(column: str, cell: str) -> str:
    normalized = _normalize_cell(cell)
    if not normalized:
        return ""
    is_numeric = column.startswith(("P_", "Prior_")) or column in ("Predicted_Score", "Evidence")
    if is_numeric and re.fullmatch(_NUMBER_PATTERN, normalized):
        normalized = _get_significant_digits(normalized)
    digest = zlib.crc32(normalized.encode()).to_bytes(4)
    return base64.b32encode(digest).decode().lower()[:CHECKSUM_LENGTH]


def compute_checksums(row: Mapping[str, Any], columns: Iterable[str] = COMPUTED_COLUMNS) -> str:
    """Return the cell of `Computed_Check` for `row`."""
    return CHECKSUM_PREFIX + "/".join([compute_checksum(name, row.get(name)) for name in columns])


def parse_checksums(cell: str, columns: Iterable[str] = COMPUTED_COLUMNS) -> dict[str, str] | None:
    """Return the checksums in a cell of `Computed_Check` by column; None if it holds none."""
    if not cell.startswith(CHECKSUM_PREFIX):
        return None
    names = list(columns)
    checksums = cell.removeprefix(CHECKSUM_PREFIX).split("/")
    if len(checksums) != len(names):
        return None
    if any(len(checksum) not in (0, CHECKSUM_LENGTH) for checksum in checksums):
        return None
    return dict(zip(names, checksums, strict=True))


def find_edits(row: Mapping[str, str], checksums: Mapping[str, str]) -> dict[str, str]:
    """Return, by column, the non-empty cells of `row` that differ from their `checksums`."""
    return {
        name: row[name]
        for name, checksum in checksums.items()
        if row.get(name) and compute_checksum(name, row[name]) != checksum
    }


def has_computed_format(column: str, cell: str) -> bool:
    """Return whether `cell` matches the pattern of `column` in `COMPUTED_COLUMNS`."""
    return bool(re.fullmatch(COMPUTED_COLUMNS[column], cell))


def parse_integer(cell: str) -> int | None:
    """Return the integer in `cell`, which may be written `12.0` or `12,0`; None if it has none."""
    match = re.fullmatch(r"(-?\d{1,15})([.,]0+)?", cell, re.ASCII)
    return int(match[1]) if match else None


def parse_previous_run(row: Mapping[str, str]) -> PreviousRun:
    """Return the last run's state and later edits, from one form's added cells by column."""
    previous = PreviousRun(
        split_set=parse_integer(row[SPLIT_SET]), computed_set=parse_integer(row[COMPUTED_SET])
    )
    checksums = parse_checksums(row[CHECKSUM_COLUMN])
    if checksums is None:
        previous.unverified = {
            name: row[name]
            for name in COMPUTED_COLUMNS
            if row[name] and not has_computed_format(name, row[name])
        }
        previous.was_loan = vocabulary.parse_boolean(row[JUDGED_LOAN])
        previous.edited = {CHECKSUM_COLUMN: row[CHECKSUM_COLUMN]} if row[CHECKSUM_COLUMN] else {}
    else:
        previous.edited = find_edits(row, checksums)
        previous.was_loan = checksums[JUDGED_LOAN] == compute_checksum(JUDGED_LOAN, "true")
        if previous.computed_set is None or COMPUTED_SET in previous.edited:
            previous.computed_set = _recover_computed_set(previous, checksums[COMPUTED_SET])
    if row[SPLIT_SET] and previous.split_set is None:
        previous.edited[SPLIT_SET] = row[SPLIT_SET]
    return previous


def _recover_computed_set(previous: PreviousRun, checksum: str) -> int | None:
    """Return `Split_Cogid` if it matches the checksum of `Computed_Cogid`, else `NO_SET`.

    Return None if `Split_Cogid` is empty or 0.
    """
    if not previous.split_set:
        return None
    is_unchanged = compute_checksum(COMPUTED_SET, previous.split_set) == checksum
    return previous.split_set if is_unchanged else NO_SET
