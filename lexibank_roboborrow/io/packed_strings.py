"""A list of strings in one buffer, which is how model files store long lists."""

from collections.abc import Iterable, Iterator, Sequence
from typing import overload

import numpy as np

SEPARATOR = "\0"


class PackedStrings(Sequence[str]):
    """A read-only, non-empty sequence that decodes its strings on access.

    A million strings load much faster than as a list, and forked workers share their memory.
    """

    def __init__(self, buffer: bytes) -> None:
        """`buffer` holds the strings in UTF-8, with `SEPARATOR` between them, in under 2 GB."""
        self.buffer = buffer
        separators = np.flatnonzero(np.frombuffer(buffer, np.uint8) == ord(SEPARATOR))
        bounds = np.concatenate([[-1], separators, [len(buffer)]], dtype=np.int32)
        # The offsets of the separators before and after each string. A memoryview is indexed
        # faster than an array.
        self._before = bounds[:-1].data
        self._after = bounds[1:].data

    @classmethod
    def from_strings(cls, strings: Iterable[str]) -> PackedStrings:
        """Return `strings` packed, without any separators that they contain."""
        return cls(SEPARATOR.join(string.replace(SEPARATOR, "") for string in strings).encode())

    def __len__(self) -> int:
        return len(self._before)

    def __reduce__(self) -> tuple[type[PackedStrings], tuple[bytes]]:
        return PackedStrings, (self.buffer,)

    def __iter__(self) -> Iterator[str]:
        return iter(self.buffer.decode().split(SEPARATOR))

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        if not isinstance(index, slice):
            return self.buffer[self._before[index] + 1 : self._after[index]].decode()
        positions = range(len(self))[index]
        if not positions or positions.step != 1:
            return [self[position] for position in positions]
        span = self.buffer[self._before[positions[0]] + 1 : self._after[positions[-1]]]
        return span.decode().split(SEPARATOR)
