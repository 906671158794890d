"""Detecting which release's column layout an annotated wordlist has."""

import enum
import re
from collections.abc import Sequence

from ..io.tables import Table
from .computed import (
    CHECKSUM_COLUMN,
    CHECKSUM_PREFIX,
    COMPUTED_COLUMNS,
    COMPUTED_SET,
    JUDGED_BY,
    JUDGED_LOAN,
    JUDGED_SOURCE,
    METHOD_COLUMN,
)
from .review import REVIEW_COLUMNS

#: A cell of `Computed_Check` as release 2.0.0 wrote it.
CHECK_CELL_V2 = re.compile(r"([0-9a-f]{1,4}|x)(/[0-9a-f]{1,4}){5}")
_METHOD_PREFIX_V1 = "roboborrow 1."
#: Columns that each release introduced. Any two of them identify its layout.
_COLUMNS_V1 = ("Inheritance_Verdict", "Direction_Verdict", "Direction_Partner", "P_Received")
_COLUMNS_V2 = (
    JUDGED_BY,
    JUDGED_LOAN,
    "Origin_Verdict",
    "Dictionary_Etymology",
    CHECKSUM_COLUMN,
    COMPUTED_SET,
)


class AnnotationLayout(enum.IntEnum):
    """The columns that `annotate` added. An earlier release's value is its major version."""

    NONE = 0
    RELEASE_1 = 1
    RELEASE_2 = 2
    CURRENT = 3


def detect_layout(table: Table) -> AnnotationLayout:
    """Return the layout in which `table` was annotated, even if it has lost some columns."""
    check_cells = table.get_column(CHECKSUM_COLUMN)
    if any(map(CHECK_CELL_V2.fullmatch, check_cells)):
        return AnnotationLayout.RELEASE_2
    v2_column_count = sum(map(table.has_columns, _COLUMNS_V2))
    methods = table.get_column(METHOD_COLUMN)
    if not v2_column_count and any(method.startswith(_METHOD_PREFIX_V1) for method in methods):
        return AnnotationLayout.RELEASE_1
    has_checksums = any(cell.startswith(CHECKSUM_PREFIX) for cell in check_cells)
    if has_checksums or table.has_columns("Judged_Source_By") or table.has_columns(*REVIEW_COLUMNS):
        return AnnotationLayout.CURRENT
    if v2_column_count > 1:
        return AnnotationLayout.RELEASE_2
    if sum(map(table.has_columns, _COLUMNS_V1)) > 1:
        return AnnotationLayout.RELEASE_1
    return AnnotationLayout.NONE


def list_absent_columns(layout: AnnotationLayout) -> Sequence[str]:
    """Return the computed columns that `layout` lacks. A column of such a name is the user's."""
    if layout == AnnotationLayout.NONE:
        return [*COMPUTED_COLUMNS, CHECKSUM_COLUMN]
    if layout == AnnotationLayout.RELEASE_1:
        return [*_COLUMNS_V2, JUDGED_SOURCE, "Judged_Note", "Predicted_Origin", "P_Loan"]
    return []
