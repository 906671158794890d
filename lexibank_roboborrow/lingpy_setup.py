"""Imports LingPy without log output, and without letting it reconfigure the root logger.

Other modules take `lingpy` from `quiet_lingpy`.
"""

import atexit
import contextlib
import logging
import logging.config
import tempfile
from collections.abc import Iterator
from pathlib import Path

import appdirs

__all__ = ["lingpy"]


@contextlib.contextmanager
def _replace_attribute(owner: object, name: str, value: object) -> Iterator[None]:
    original_value = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, original_value)


@contextlib.contextmanager
def _disable_info_logging() -> Iterator[None]:
    """Suppress the thousands of lines that LingPy logs while it fills an empty cache."""
    previous_level = logging.root.manager.disable
    logging.disable(max(previous_level, logging.INFO))
    try:
        yield
    finally:
        logging.disable(previous_level)


def _ignore_logging_config(*_args: object, **_kwargs: object) -> None:
    """Replace `fileConfig`, by which LingPy's first log call would close the caller's handlers."""


def _is_writable(directory: Path) -> bool:
    try:
        directory.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=directory).close()
    except OSError:
        return False
    return True


def _ensure_writable_cache() -> contextlib.AbstractContextManager[None]:
    """Return a context that redirects the user's cache to a temporary directory, if it must.

    LingPy compiles its sound classes into that cache, and fails if it cannot write there.
    """
    if _is_writable(Path(appdirs.user_cache_dir("lingpy"))):
        return contextlib.nullcontext()
    directory = tempfile.TemporaryDirectory()
    atexit.register(directory.cleanup)
    return _replace_attribute(appdirs, "user_cache_dir", lambda *_args, **_kwargs: directory.name)


with _disable_info_logging():
    with (
        _replace_attribute(logging.config, "fileConfig", _ignore_logging_config),
        _ensure_writable_cache(),
    ):
        import lingpy
    # If the caller imported LingPy earlier, `lingpy.log` holds the real `fileConfig`.
    with _replace_attribute(lingpy.log, "fileConfig", _ignore_logging_config):
        if lingpy.log.get_logger().level == logging.NOTSET:
            lingpy.log.get_logger().setLevel(logging.WARNING)
