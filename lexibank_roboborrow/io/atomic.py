"""Atomic output: a file or directory is written completely or not at all.

Every cldfbench command imports this module, so it must import nothing heavy.
"""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
lazy import tempfile

from ..errors import RoboborrowError


def check_output_path(path: Path, overwrite: bool) -> None:
    """Raise RoboborrowError if `path` exists without `overwrite`, or has no parent directory."""
    if path.exists() and not overwrite:
        raise _build_exists_error(path)
    if not path.resolve().parent.is_dir():
        raise RoboborrowError(f"Cannot write {path}: the directory {path.parent} does not exist.")


def check_not_input(output: Path, *inputs: object) -> None:
    """Raise RoboborrowError if `output` is one of `inputs`, by any name, or contains one.

    Inputs that are not paths are ignored.
    """
    for source in inputs:
        if isinstance(source, str | os.PathLike) and output.exists() and Path(source).exists():
            input_path = Path(source).resolve()
            if any(path.samefile(output) for path in (input_path, *input_path.parents)):
                raise RoboborrowError(f"{output} would replace an input, which is never changed.")


def write_text(path: Path, text: str, overwrite: bool = True) -> None:
    """Write `text` to `path` atomically, in UTF-8 with Unix line endings."""
    with replace_atomically(path, overwrite) as temporary_path:
        temporary_path.write_text(text, encoding="utf-8", newline="\n")


@contextlib.contextmanager
def replace_atomically(path: Path, overwrite: bool = True) -> Iterator[Path]:
    """Yield a temporary path for a file or directory, which is renamed to `path` on success.

    A character device or a named pipe cannot be replaced, so its own path is yielded.
    """
    check_output_path(path, overwrite)
    if path.is_char_device() or path.is_fifo():
        yield path
        return
    path = path.resolve()
    with tempfile.TemporaryDirectory(
        suffix=".partial", prefix=f".{path.name}.", dir=path.parent
    ) as temporary_directory:
        temporary_path = Path(temporary_directory, path.name)
        yield temporary_path
        if not overwrite:
            _create_exclusively(path, is_directory=temporary_path.is_dir())
        backup_path = Path(temporary_directory, f"{path.name}.old")
        _replace_path(temporary_path, path, backup_path)


def _create_exclusively(path: Path, *, is_directory: bool) -> None:
    """Create an empty `path`, so that only one of several concurrent runs can write to it."""
    try:
        if is_directory:
            path.mkdir()
        else:
            path.touch(exist_ok=False)
    except FileExistsError:
        raise _build_exists_error(path) from None


def _replace_path(source: Path, target: Path, backup_path: Path) -> None:
    """Rename `source` to `target`. An existing directory is restored if the rename fails."""
    if target.exists() and source.is_dir() != target.is_dir():
        path_type = "directory" if target.is_dir() else "file"
        raise RoboborrowError(f"Cannot write {target}: it is an existing {path_type}.")
    try:
        if target.is_dir():
            target.rename(backup_path)
        source.replace(target)
    finally:
        if backup_path.exists() and not target.exists():
            backup_path.rename(target)


def _build_exists_error(path: Path) -> RoboborrowError:
    return RoboborrowError(f"{path} exists. Choose another name, or pass --overwrite.")
