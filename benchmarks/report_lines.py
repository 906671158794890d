"""The output lines of the sections of figures.py."""

import collections
from collections.abc import Iterable, Iterator

from benchmark_data import Row

#: Each line is a tuple of cells, which are printed with `str`.
type ReportLines = Iterator[tuple[object, ...]]


def format_verdict_shares(predictions: Iterable[Row]) -> str:
    """Return the row count and each verdict's share, with all loan directions as one verdict."""
    verdict_counts = collections.Counter(
        "a loan" if ">" in row["verdict"] else row["verdict"] for row in predictions
    )
    row_count = verdict_counts.total()
    shares = [
        f"{verdict} {verdict_count / row_count:.3f}"
        for verdict, verdict_count in verdict_counts.most_common()
    ]
    return f"{row_count} rows: {', '.join(shares)}"
