"""Streaming access to dumps that are too large for memory."""

import contextlib
import gzip
import io
import zlib
from collections.abc import Buffer, Callable, Iterator
from pathlib import Path
from typing import IO, Any

from ..errors import RoboborrowError
from ..progress import create_progress_bar

#: The size of read buffers, in bytes.
BLOCK_SIZE = 1 << 20
_GZIP_MAGIC = b"\x1f\x8b"


class _ProgressReader(io.RawIOBase):
    """A wrapper of `stream` that passes the byte count of each read to `report_progress`."""

    def __init__(self, stream: Any, report_progress: Callable[[int], object]) -> None:
        self._stream = stream
        self._report_progress = report_progress

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Buffer) -> int:
        byte_count: int = self._stream.readinto(buffer)
        self._report_progress(byte_count)
        return byte_count


@contextlib.contextmanager
def open_decompressed(stream: Any, name: str, size: int | None) -> Iterator[IO[bytes]]:
    """Yield a buffered reader of `stream` that decompresses gzip and shows a progress bar.

    `stream` is a file or HTTP response with `readinto`, and `size` its length in bytes if known.
    Decompression and decoding errors in the block become a RoboborrowError that cites `name`.
    """
    with create_progress_bar(None, "Reading", total=size, unit="B", unit_scale=True) as progress:
        reader = io.BufferedReader(_ProgressReader(stream, progress.update), BLOCK_SIZE)
        try:
            if reader.peek(len(_GZIP_MAGIC)).startswith(_GZIP_MAGIC):
                yield io.BufferedReader(gzip.GzipFile(fileobj=reader), BLOCK_SIZE)
            else:
                yield reader
        except EOFError as error:
            raise RoboborrowError(f"{name} is truncated: the archive ends early.") from error
        except (zlib.error, gzip.BadGzipFile) as error:
            raise RoboborrowError(f"{name} is a damaged archive: {error}.") from error
        except UnicodeDecodeError as error:
            raise RoboborrowError(f"{name} is not in UTF-8, which this format requires.") from error


@contextlib.contextmanager
def open_dump(path: Path) -> Iterator[IO[bytes]]:
    """Yield the plain or gzip file at `path` as a stream; see `open_decompressed`."""
    with (
        path.open("rb") as stream,
        open_decompressed(stream, str(path), path.stat().st_size) as dump,
    ):
        yield dump
