"""The columns of an edge list as numbered edges, through Arrow."""

import re
from collections.abc import Iterable, Iterator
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
from hubwalk.core.progress import Meter, OnWork
from hubwalk.store.rows import unguarded
from hubwalk.store.tables import is_skipped

_ROWS_AT_ONCE = 100_000
_BLOCK_BYTES = 1 << 24
_PARQUET_ROWS = 1 << 19


class Columns(NamedTuple):
    source: int
    target: int
    weight: int | None
    width: int  # no row has a filled cell beyond this


class Layout(NamedTuple):
    columns: Columns
    delimiter: str | None
    header: list[str]  # it comes again where files were joined
    first_line: int  # of the edges
    first_width: int  # of that row; 0 in a list too short for Arrow to pay


class Cells(NamedTuple):
    """Some rows, with their ends as they are written."""

    sources: pa.Array
    targets: pa.Array
    weights: NDArray[np.float64] | None


class Edges(NamedTuple):
    sources: NDArray[np.int32]
    targets: NDArray[np.int32]
    weights: NDArray[np.float64] | None
    names: list[str]  # in the order in which they first appear


def cells_of_rows(rows: Iterator[tuple[str, str, float]]) -> Iterator[Cells]:
    while batch := list(islice(rows, _ROWS_AT_ONCE)):
        sources, targets, weights = zip(*batch, strict=True)
        ends = pa.array(sources, pa.large_string()), pa.array(targets, pa.large_string())
        yield Cells(*ends, np.array(weights))


def cells_of_plain_text(
    data: bytes, skipped: int, layout: Layout, odd_weight: str | None
) -> list[Cells] | None:
    """Below the `skipped` lines. None unless all rows are as wide as the first and need no care.

    Reading row by row then takes over, which is slower, but can name a line at fault.
    """
    columns, delimiter = layout.columns, layout.delimiter
    above = re.match(rb"(?:[^\r\n]*+(?>\r\n|\r|\n)){%d}" % skipped, data)
    start, heads = above.end() if above else 0, [str(at) for at in range(layout.first_width)]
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
        or (has_weights and odd_weight and _holds(table[columns.weight], odd_weight))
    ):
        return None
    sources, targets = table[columns.source], table[columns.target]
    if _first_blank(sources) >= 0 or _first_blank(targets) >= 0:
        return None
    for heading in layout.header[columns.source :][:1]:
        if compute.index(compute.utf8_trim_whitespace(sources), heading).as_py() >= 0:
            return None
    found, done = [], 0
    for ends in zip(sources.chunks, targets.chunks, strict=True):
        part, done = slice(done, done + len(ends[0])), done + len(ends[0])
        found.append(Cells(ends[0], ends[1], None if weights is None else weights[part]))
    return found


def _first_blank(cells: pa.Array | pa.ChunkedArray) -> int:
    is_blank = compute.or_(compute.utf8_is_space(cells), compute.equal(cells, ""))
    return int(compute.index(is_blank.fill_null(True), True).as_py())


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


def cells_of_parquet(path: Path, columns: Columns, on_progress: OnWork | None) -> Iterator[Cells]:
    from pyarrow import parquet

    header, done = parquet_header(path), 0
    names = [header[at] for at in columns[:3] if at is not None]
    with _reading_parquet(path), path.open("rb") as file:
        table = parquet.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
        meter = Meter(table.metadata.num_rows, on_progress)
        for batch in table.iter_batches(_PARQUET_ROWS, columns=names, use_threads=False):
            sources, targets = (_as_names(batch[name]) for name in names[:2])
            weights = None
            if names[2:]:
                weights = batch[names[2]].cast(pa.float64(), safe=False).fill_null(1).to_numpy()
            for row in map(_first_blank, (sources, targets)):
                if row >= 0:
                    raise InputError(
                        f"{path}, row {done + row + 1}: a source or target is missing. Add it."
                    )
            if weights is not None and not (is_weight := are_weights(weights)).all():
                row = int(is_weight.argmin())
                raise InputError(
                    f"{path}, row {done + row + 1}: {weights[row]} is not a weight. "
                    "Give a number from 0 up."
                )
            yield Cells(sources, targets, weights)
            done += len(batch)
            meter.add(len(batch))


def _as_names(cells: pa.Array) -> pa.Array:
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


def numbered(parts: Iterable[Cells]) -> Edges:
    parts = [part for part in parts if len(part.sources)]
    if not (count := sum(len(part.sources) for part in parts)):
        return Edges(np.empty(0, np.int32), np.empty(0, np.int32), None, [])
    weights = None
    if any(part.weights is not None for part in parts):
        weights = np.concatenate([np.ones(len(it)) if w is None else w for it, _, w in parts])
    ends = [part.sources for part in parts] + [part.targets for part in parts]
    chunks = pa.chunked_array(ends).dictionary_encode().chunks
    codes = np.concatenate([chunk.indices.to_numpy() for chunk in chunks])
    cells = chunks[-1].dictionary
    firsts = np.full(len(cells), 2 * count)
    for end in 0, 1:
        np.minimum.at(firsts, codes[end * count :][:count], np.arange(end, 2 * count, 2))
    order = firsts.argsort()
    cells, numbers = cells.take(order), order.argsort().astype(np.int32)
    if (tidy := tidied(cells)) is not None:
        tidy = pa.concat_arrays(list(tidy)).dictionary_encode()
        cells, numbers = tidy.dictionary, tidy.indices.to_numpy()[numbers]
    return Edges(numbers[codes[:count]], numbers[codes[count:]], weights, cells.to_pylist())


def tidied(cells: pa.Array) -> Iterator[pa.Array] | None:
    """The names that all of a list's cells are spellings of, in slices. None if they are those."""
    parts = (cells[at : at + _ROWS_AT_ONCE] for at in range(0, len(cells), _ROWS_AT_ONCE))
    is_padded = _holds(cells, r"^[\s\pZ']|[\s\pZ]$")
    if is_padded:
        parts = (
            pa.array([unguarded(it.strip()) for it in part.to_pylist()], cells.type)
            for part in parts
        )
    if _holds(cells, r"\.0\s*$") and not _holds(cells, r"[^\d.\s]|\S\s+\S|\.(?:[^0]|0\S|$)"):
        return (compute.replace_substring(part, ".0", "") for part in parts)
    return parts if is_padded else None
