"""The columns of an edge list as numbered edges, through Arrow."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import compute, csv

from hubwalk.core.errors import InputError
from hubwalk.core.graph import are_weights
from hubwalk.store.rows import unguarded
from hubwalk.store.tables import Row, is_skipped

_ROWS_AT_ONCE = 100_000
_BLOCK_BYTES = 1 << 24


class Columns(NamedTuple):
    source: int
    target: int
    weight: int | None
    width: int  # no row has a filled cell beyond this


class Edges(NamedTuple):
    sources: NDArray[np.int32]
    targets: NDArray[np.int32]
    weights: NDArray[np.float64] | None
    names: list[str]  # in the order in which they first appear


def edges_of_rows(rows: Iterator[tuple[str, str, float]]) -> Edges:
    kinds = pa.large_string(), pa.large_string(), pa.float64()
    chunks: list[list[pa.Array]] = [[], [], []]
    while batch := list(islice(rows, _ROWS_AT_ONCE)):
        for column, cells, kind in zip(chunks, zip(*batch, strict=True), kinds, strict=True):
            column.append(pa.array(cells, kind))
    sources, targets, weights = map(pa.chunked_array, chunks, kinds)
    return _numbered(sources, targets, weights.to_numpy())


def edges_of_plain_text(
    data: bytes, first: Row, delimiter: str | None, columns: Columns
) -> Edges | None:
    """From the `first` row on. None unless all are as wide as that and need no care.

    Reading row by row then takes over, which is slower, but can name a line at fault.
    """
    above = re.match(rb"(?:[^\r\n]*+(?>\r\n|\r|\n)){%d}" % (first[0] - 1), data)
    start, heads = above.end() if above else 0, [str(at) for at in range(len(first[1]))]
    body = pa.py_buffer(data)[start:]
    try:
        table = csv.read_csv(
            pa.BufferReader(body),
            csv.ReadOptions(column_names=heads, use_threads=False, block_size=_BLOCK_BYTES),
            csv.ParseOptions(
                delimiter=delimiter or " ",
                invalid_row_handler=lambda row: "skip" if is_skipped(row.text) else "error",
            ),
            csv.ConvertOptions(column_types=dict.fromkeys(heads, pa.large_string())),
        )
        has_weights = columns.weight is not None and columns.weight < len(heads)
        weights = table[columns.weight].cast(pa.float64()).to_numpy() if has_weights else None
    except pa.ArrowInvalid:
        return None
    if (
        not max(columns[:2]) < len(heads) <= columns.width
        or (weights is not None and not are_weights(weights).all())
        or (data.find(b'"', start) >= 0 and not _has_plain_quotes(body, delimiter or " "))
        or (data.find(b"#", start) >= 0 and _holds(table[0], r"^\s*#"))
        or (delimiter is None and data.find(b"\t", start) >= 0)
    ):
        return None
    edges = _numbered(table[columns.source], table[columns.target], weights)
    return None if "" in edges.names else edges


def _has_plain_quotes(text: pa.Buffer, delimiter: str) -> bool:
    """Each around a whole cell, on one line. Arrow would pass over any others."""
    ends = pa.py_buffer(np.array([0, len(text)], np.int64))
    cell = rf'(?:"(?:[^"\r\n]|"")*"|[^"{delimiter}\r\n]*)'
    whole = pa.Array.from_buffers(pa.large_binary(), 1, [None, ends, text])
    return _holds(whole, rf"^{cell}(?:[{delimiter}\r\n]{cell})*$")


def parquet_header(path: Path) -> list[str]:
    from pyarrow import parquet

    with _reading_parquet(path), path.open("rb") as file:
        names = parquet.read_schema(file).names
    return [name for name in names if not name.startswith("__index_level_")]  # of pandas


def edges_of_parquet(path: Path, columns: Columns) -> Edges:
    from pyarrow import parquet

    header = parquet_header(path)
    names = [header[at] for at in columns[:3] if at is not None]
    with _reading_parquet(path), path.open("rb") as file:
        table = parquet.ParquetFile(file).read(names)
        sources, targets = (_as_names(table[name]) for name in names[:2])
        weights = None
        if names[2:]:
            weights = table[names[2]].cast(pa.float64(), safe=False).fill_null(1).to_numpy()
    for cells in sources, targets:
        is_missing = compute.equal(compute.utf8_trim_whitespace(cells), "").fill_null(True)
        if (row := compute.index(is_missing, True).as_py()) >= 0:
            raise InputError(f"{path}, row {row + 1}: a source or target is missing. Add it.")
    if weights is not None and not (is_weight := are_weights(weights)).all():
        row = int(is_weight.argmin())
        raise InputError(
            f"{path}, row {row + 1}: {weights[row]} is not a weight. Give a number from 0 up."
        )
    return _numbered(sources, targets, weights)


def _as_names(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_floating(cells.type):  # what pandas makes of whole numbers with a gap
        cells = compute.if_else(compute.is_nan(cells), None, cells).cast(pa.int64())
    return cells.cast(pa.large_string())


@contextmanager
def _reading_parquet(path: Path) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, KeyError) as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        raise InputError(
            f"Cannot read {path}: {cause}. Give a Parquet file with names in the columns source "
            "and target, and numbers in weight."
        ) from None


def _holds(cells: pa.ChunkedArray, pattern: str) -> bool:
    return bool(compute.any(compute.match_substring_regex(cells, pattern)).as_py())


def _numbered(
    sources: pa.ChunkedArray, targets: pa.ChunkedArray, weights: NDArray[np.float64] | None
) -> Edges:
    count = len(sources)
    if not count:
        return Edges(np.empty(0, np.int32), np.empty(0, np.int32), None, [])
    chunks = pa.chunked_array([*sources.chunks, *targets.chunks]).dictionary_encode().chunks
    codes = np.concatenate([chunk.indices.to_numpy() for chunk in chunks])
    cells = chunks[-1].dictionary
    firsts = np.full(len(cells), 2 * count)
    for end in 0, 1:
        np.minimum.at(firsts, codes[end * count :][:count], np.arange(end, 2 * count, 2))
    order = firsts.argsort()
    cells, numbers = cells.take(order), order.argsort().astype(np.int32)
    tidy = None  # several cells can be spellings of one name
    if _holds(cells, r"^[\s\pZ']|[\s\pZ]$"):
        tidy = pa.array([unguarded(it.strip()) for it in cells.to_pylist()])
    elif _holds(cells, r"\.0$") and not _holds(cells, r"[^\d.]|\.(?:[^0]|0.|$)"):
        tidy = compute.replace_substring(cells, ".0", "")
    if tidy is not None:
        tidy = tidy.dictionary_encode()
        cells, numbers = tidy.dictionary, tidy.indices.to_numpy()[numbers]
    return Edges(numbers[codes[:count]], numbers[codes[count:]], weights, cells.to_pylist())
