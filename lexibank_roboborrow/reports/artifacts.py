"""The output files of a reproduction: tables as CSV and figures as PNG."""

import dataclasses
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

lazy from matplotlib.figure import Figure

from ..io.tables import Table
from ..tasks.metrics import ConfidenceInterval

type ArtifactRow = Sequence[str | float | None]
type Artifact = TableArtifact | FigureArtifact

#: The columns that follow the column of a metric, and hold the bounds of its confidence interval.
INTERVAL_COLUMNS = ("low", "high")
FIGURE_DPI = 110
#: The page headings that are not derived from the column name.
_HEADING_BY_COLUMN = {"n": "Length", "ours": "Here", "data": "Language", "all": "Both classes"}
#: Matches an underscore, and the position before the digit of `model1` but not that of `f1`.
_WORD_BOUNDARY = re.compile(r"(?<=[a-z]{2})(?=\d)|_")


@dataclasses.dataclass(frozen=True)
class TableArtifact:
    """A table with its caption."""

    filename: str
    caption: str
    table: Table

    @classmethod
    def from_rows(
        cls, name: str, caption: str, header: Sequence[str], rows: Iterable[ArtifactRow]
    ) -> TableArtifact:
        """Return the artifact for the file `name`.csv."""
        return cls(f"{name}.csv", caption, Table(list(header), list(rows)))

    @property
    def is_empty(self) -> bool:
        return not self.table.rows

    def write_file(self, path: Path) -> None:
        self.table.write(path)

    def to_display_table(self) -> Table:
        """Return the table with readable headings, and each interval in the cell of its value."""
        header = list(self.table.header)
        rows = [list(row) for row in self.table.rows]
        if INTERVAL_COLUMNS[0] in header:
            value_index = header.index(INTERVAL_COLUMNS[0]) - 1
            merged_columns = slice(value_index, value_index + 1 + len(INTERVAL_COLUMNS))
            for row in rows:
                value, low, high = row[merged_columns]
                row[merged_columns] = [f"{value} ({low} to {high})"]
            header[merged_columns] = [f"{header[value_index]} (95% interval)"]
        return Table([_format_heading(column) for column in header], list(rows))


@dataclasses.dataclass(frozen=True)
class FigureArtifact:
    """A rendered figure with its caption."""

    filename: str
    caption: str
    png_bytes: bytes

    @classmethod
    def from_figure(cls, name: str, caption: str, figure: Figure) -> FigureArtifact:
        """Return the artifact for the file `name`.png."""
        stream = io.BytesIO()
        figure.savefig(stream, format="png", dpi=FIGURE_DPI)
        return cls(f"{name}.png", caption, stream.getvalue())

    @property
    def is_empty(self) -> bool:
        return not self.png_bytes

    def write_file(self, path: Path) -> None:
        path.write_bytes(self.png_bytes)


def round_interval(
    interval: ConfidenceInterval, *, scale: float = 1, digits: int = 3
) -> ConfidenceInterval:
    """Return `interval` multiplied by `scale` and rounded to `digits` decimal places."""
    return ConfidenceInterval(*(round(scale * value, digits) for value in interval))


def _format_heading(column: str) -> str:
    heading = _WORD_BOUNDARY.sub(" ", column).replace("f1", "F1")
    return _HEADING_BY_COLUMN.get(heading, heading[0].upper() + heading[1:])
