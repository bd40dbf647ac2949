"""Lists and tables as people save them: any encoding, line end or compression."""

import bz2
import csv
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from hubwalk.core.errors import InputError
from hubwalk.parsing.encoding import decode

Line = tuple[int, str]  # with its number
Row = tuple[int, list[str]]
DELIMITERS = ("\t", ",", ";", "|")

_DECOMPRESS: dict[str, Callable[[bytes], bytes]] = {
    ".gz": gzip.decompress,
    ".xz": lzma.decompress,
    ".bz2": bz2.decompress,
}
csv.field_size_limit(max(csv.field_size_limit(), 1 << 24))


def read_file(path: Path, wanted: str) -> bytes:
    """`wanted` completes "Give ...", for when the file cannot be read."""
    try:
        return _DECOMPRESS.get(path.suffix.lower(), bytes)(path.read_bytes())
    except (OSError, EOFError, ValueError, lzma.LZMAError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {path}: {cause}. Give {wanted}.") from None


def read_lines(path: Path, wanted: str) -> list[Line]:
    """The lines that are neither blank nor comments."""
    data = read_file(path, wanted)
    _, text = decode(data)
    if "\0" in text:
        raise InputError(f"{path} is not a text file. Give {wanted}; save a spreadsheet as CSV.")
    lines = enumerate(io.StringIO(text, newline=None), 1)
    return [
        (number, line)
        for number, line in lines
        if (content := line.lstrip(' \t"')).strip() and content[0] != "#" and content[:4] != "sep="
    ]


def split_rows(lines: list[Line], delimiter: str | None) -> Iterator[Row]:
    """Rows of trimmed cells, without empty ones. No delimiter means runs of white space."""
    texts: Iterable[str] = (line for _, line in lines)
    if delimiter is None:
        texts = (" ".join(line.split()) for line in texts)
    reader = csv.reader(texts, delimiter=delimiter or " ", skipinitialspace=True)
    first = 0
    for cells in reader:
        cells = [cell.strip() for cell in cells]
        if any(cells):
            yield lines[first][0], cells
        first = reader.line_num


def header_words(cell: str) -> set[str]:
    """The words of a column's name: `Source URL`, `source_url` and `SourceUrl` are alike."""
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", cell)}
