"""Checks for the optional dependencies that only some training methods require."""

import importlib.util

from ..errors import RoboborrowError


def require_library(library: str, purpose: str) -> None:
    """Raise RoboborrowError unless `library` is installed. `purpose` begins the message."""
    if importlib.util.find_spec(library) is None:
        raise RoboborrowError(
            f"{purpose} needs {library}. In the checkout, run: pip install '.[papers]'"
        )
