"""The package's logger, and progress bars that follow its level."""

import functools
import logging
from collections.abc import Iterable, Sequence
from typing import Any

lazy from tqdm import tqdm

#: A bar appears after this time, and is then redrawn at this interval.
REFRESH_INTERVAL_SECONDS = 1

logger = logging.getLogger("roboborrow")


@functools.cache
def _get_progress_bar_class() -> type[tqdm]:
    """Define the subclass on first use, so that importing `logger` does not import tqdm."""

    class UnmonitoredProgressBar(tqdm):
        # No monitor thread: a forked worker could inherit a lock that the thread holds.
        monitor_interval = 0

    return UnmonitoredProgressBar


def create_progress_bar(iterable: Iterable[Any] | None, description: str, **options: Any) -> tqdm:
    """Return a bar on standard error, shown for slow work if `logger` is enabled for INFO.

    `options` are passed to tqdm.
    """
    return _get_progress_bar_class()(
        iterable,
        desc=description,
        disable=not logger.isEnabledFor(logging.INFO),
        delay=REFRESH_INTERVAL_SECONDS,
        mininterval=REFRESH_INTERVAL_SECONDS,
        **options,
    )


def format_list(items: Sequence[str], limit: int) -> str:
    """Return the first `limit` of `items` for a message, with the count of the others."""
    suffix = f" and {len(items) - limit:,} more" if len(items) > limit else ""
    return ", ".join(items[:limit]) + suffix
