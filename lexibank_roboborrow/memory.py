"""Control of Python's cyclic garbage collector."""

import contextlib
import gc
from collections.abc import Iterator


@contextlib.contextmanager
def disable_gc() -> Iterator[None]:
    """Disable the cyclic garbage collector, which would traverse large tables repeatedly."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def promote_objects() -> None:
    """Move all objects to the oldest generation, so that the next collection skips them."""
    gc.freeze()
    gc.unfreeze()
