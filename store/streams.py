"""Parts of a file as files of their own: a range of its bytes, and a gzip member."""

import io
from typing import IO, Any

from isal import isal_zlib

_STEP = 1 << 15


class Damaged(Exception):
    pass


class _Range(io.RawIOBase):
    def __init__(self, file: IO[bytes], start: int, size: int) -> None:
        self._file, self._start, self._size, self._at = file, start, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        self._at = offset + (0, self._at, self._size)[whence]
        return self._at

    def readinto(self, buffer: Any) -> int:
        self._file.seek(self._start + self._at)
        data = self._file.read(max(0, min(len(buffer), self._size - self._at)))
        buffer[: len(data)] = data
        self._at += len(data)
        return len(data)


def byte_range(file: IO[bytes], start: int, size: int) -> io.BufferedReader:
    return io.BufferedReader(_Range(file, start, size), _STEP)


class _Member(io.RawIOBase):
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._stream = isal_zlib.decompressobj(16 + isal_zlib.MAX_WBITS)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        stream, plain = self._stream, b""
        while not (plain or stream.eof):
            data = stream.unconsumed_tail or self._file.read(_STEP)
            try:
                plain = stream.decompress(data, len(buffer))
            except isal_zlib.error as error:  # type: ignore[misc]
                raise BrokenMember(f"the gzip member is corrupt ({error})") from None
            if stream.eof:
                self._file.seek(-len(stream.unused_data), 1)
            elif not (plain or data):
                raise BrokenMember("the gzip member is cut short")
        buffer[: len(plain)] = plain
        return len(plain)


class BrokenMember(Damaged):
    """Nothing more of it can be read."""


def gzip_member(file: IO[bytes]) -> io.BufferedReader:
    """The one that begins here. Once it is read to its end, the file stands at the next."""
    return io.BufferedReader(_Member(file), _STEP)
