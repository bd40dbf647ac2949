"""A list or a table of any size, as blocks of whole lines in UTF-8."""

import codecs
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from hubwalk.core.progress import OnWork
from hubwalk.parsing.encoding import for_parser
from hubwalk.store.tables import Line, check_text, lines_in, read_utf8, reading

BLOCK_BYTES = 1 << 22
_FIRST_LINES = 1000  # a table's layout is told from its first block


class Block(NamedTuple):
    data: bytes
    first_line: int

    def lines(self) -> Iterator[Line]:
        return lines_in(self.data, first=self.first_line)


def one_block(path: Path, wanted: str) -> Iterator[Block]:
    yield Block(read_utf8(path, wanted), 1)


def read_blocks(path: Path, wanted: str, on_progress: OnWork | None = None) -> Iterator[Block]:
    """At least one. `wanted` completes "Give ...", for when the file cannot be read."""
    rest, line = b"", 1
    for piece in _in_utf8(_pieces(path, wanted, on_progress)):
        check_text(path, piece, wanted, is_start=line == 1 and not rest)
        rest += piece
        # A final \r may be half of a line end.
        end = max(rest.rfind(b"\n"), rest.rfind(b"\r", 0, -1)) + 1
        if end and (line > 1 or _line_count(rest) > _FIRST_LINES):
            data, rest = rest[:end], rest[end:]
            yield Block(data, line)
            line += _line_count(data)
    if rest or line == 1:
        yield Block(rest, line)


def _line_count(data: bytes) -> int:
    others = data.count(b"\r") - data.count(b"\r\n") if b"\r" in data else 0
    return data.count(b"\n") + others


def _pieces(path: Path, wanted: str, on_progress: OnWork | None) -> Iterator[bytes]:
    with reading(path, wanted) as (file, stored):
        size = path.stat().st_size if stored.seekable() else 0
        while piece := file.read(BLOCK_BYTES):
            yield piece
            if on_progress and size:
                on_progress(stored.tell(), size)


def _in_utf8(pieces: Iterator[bytes]) -> Iterator[bytes]:
    """The first piece that is not ASCII tells the encoding."""
    for piece in pieces:
        if piece.isascii():
            yield piece
            continue
        piece += next(pieces, b"")  # or its one odd character might be cut in two
        lines = piece[: piece.rfind(b"\n") + 1]
        encoding, _ = for_parser(piece if lines.isascii() else lines, None, None)
        decode = codecs.getincrementaldecoder(encoding)("replace").decode
        yield decode(piece).removeprefix("\ufeff").encode(errors="replace")
        yield from (decode(it).encode(errors="replace") for it in pieces)
        yield decode(b"", True).encode()
