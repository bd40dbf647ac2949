"""An edge list: source, target and an optional weight, with or without a header."""

import logging
import math
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from hubwalk.core.errors import InputError
from hubwalk.core.graph import LEAST_WEIGHT, MOST_WEIGHT, are_weights
from hubwalk.core.urls import looks_like_url
from hubwalk.store.edgecolumns import (
    Columns,
    Edges,
    edges_of_parquet,
    edges_of_plain_text,
    edges_of_rows,
    parquet_header,
)
from hubwalk.store.tables import (
    Line,
    Row,
    header_words,
    lines_in,
    read_file,
    read_utf8,
    split_rows,
    try_split,
)

_WANTED = "a snapshot, or an edge list with the columns source, target and optionally weight"
# For source, target and weight, the words that can head the column, the surest first.
_HEADINGS = (
    ("source", "src", "from", "origin"),
    ("target", "dst", "destination", "dest", "to"),
    ("weight", "count", "link", "frequency", "freq", "strength", "value", "n", "w"),
)
_KINDS = {"url", "id", "node", "page"}  # one end may have these and the other not
_HEADER_REMEDY = ", or add a header that names source and target"
_SAMPLE_LINES = 200
_THOUSANDS_OR_DECIMALS = re.compile(r"[1-9]\d{0,2},\d{3}")

log = logging.getLogger("hubwalk")


def read_edges(path: Path) -> Edges:
    if path.is_file() and read_file(path, _WANTED, 4) == b"PAR1":
        return edges_of_parquet(path, _parquet_layout(path))
    data = read_utf8(path, _WANTED)
    lines = lines_in(data)
    first_lines = list(islice(lines, _SAMPLE_LINES))
    delimiter = _delimiter(path, [line for line in first_lines if line[1][0] != "#"])
    rows = split_rows(
        path, _without_comments(path, chain(first_lines, lines), delimiter), delimiter
    )
    sample = list(islice(rows, _SAMPLE_LINES))
    columns, first = _named_layout(path, sample) or _plain_layout(path, sample)
    if len(sample) == _SAMPLE_LINES and first < len(sample):
        edges = edges_of_plain_text(data, sample[first], delimiter, columns)
        if edges is not None:
            return edges
    return edges_of_rows(_edges(path, chain(sample[first:], rows), columns))


def _parquet_layout(path: Path) -> Columns:
    header = parquet_header(path)
    source, target, weight = _headed(header)
    if source is not None and target is not None:
        return Columns(source, target, weight, len(header))
    if len(header) not in (2, 3):
        raise InputError(
            f"{path} has the columns {', '.join(header)}. Name two of them source and target."
        )
    return Columns(0, 1, 2 if header[2:] else None, len(header))


def _without_comments(path: Path, lines: Iterable[Line], delimiter: str | None) -> Iterator[Line]:
    for line in lines:
        if line[1][0] != "#":
            yield line
        elif 2 <= len(cells := line[1].split(delimiter)) <= 3 and None in _headed(cells)[:2]:
            raise InputError(
                f"{path}, line {line[0]}: this could be a comment or a name. "
                "Put a space after the #, or the name in quotes."
            )


def _delimiter(path: Path, lines: list[Line]) -> str | None:
    """The one that splits most rows, and most evenly: URLs hold commas, and labels spaces."""

    def fitness(delimiter: str | None) -> tuple[bool, bool, float]:
        rows = [cells for _, cells in try_split(path, lines, delimiter) if len(cells) > 1]
        if not rows:
            return False, False, 0
        has_header = any(None not in _headed(cells)[:2] for cells in rows[:10])
        has_whole_urls = all(cell.find("://") < 6 for cell in rows[-1]) and all(
            "://" in cell for cell in rows[-1][:2]
        )
        widths = [len(cells) for cells in rows]
        evenness = max(map(widths.count, set(widths))) / len(lines)
        # A title of several words is split by spaces alone, and must not win for them.
        return has_header, has_whole_urls, evenness * (0.6 if delimiter is None else 1)

    return max(["\t", ";", ",", "|", None], key=fitness)


def _headed(cells: list[str]) -> list[int | None]:
    """The columns that these cells name as source, target and weight."""
    words = [
        set() if looks_like_url(cell) else {word.removesuffix("s") for word in header_words(cell)}
        for cell in cells
    ]
    sources, targets, weights = (
        [
            (rank, len(name), at, name - {heading})
            for rank, heading in enumerate(headings)
            for at, name in enumerate(words)
            if heading in name
        ]
        for headings in _HEADINGS
    )
    # The two ends are named alike, as FromNodeId and ToNodeId are, and "Open source" and "How to"
    # are not. The plainest names win.
    ends = [
        (size, source, target)
        for _, size, source, rest in sources
        for _, _, target, other_rest in targets
        if source != target and rest - _KINDS == other_rest - _KINDS
    ]
    pure = [found[:3] for found in weights if found[3] <= {*_HEADINGS[2], "edge", "total"}]
    source, target = min(ends)[1:] if ends else (None, None)
    return [source, target, min(pure)[2] if pure else None]


def _named_layout(path: Path, sample: list[Row]) -> tuple[Columns, int] | None:
    """The columns, and how many rows of title and header come before the edges."""
    for at, (number, cells) in enumerate(sample[:10]):
        source, target, weight = _headed(cells)
        if source is not None and target is not None:
            others = [column for column in range(len(cells)) if column not in (source, target)]
            last = sample[-1][1]
            if weight is None and len(others) == 1 and _are_numbers(last[others[0] :][:1]):
                log.warning(
                    "%s: the column %r is not used. To weigh by it, head it weight.",
                    path,
                    cells[others[0]],
                )
            return Columns(source, target, weight, len(cells)), at + 1
        for named, missing in ("source", "target"), ("target", "source"):
            if {named, "weight"} <= set(map(str.lower, cells)):
                raise InputError(f"{path}, line {number}: the header names no {missing}. Add one.")
    return None


def _plain_layout(path: Path, sample: list[Row]) -> tuple[Columns, int]:
    filled = [[at for at, cell in enumerate(cells) if cell] for _, cells in sample]
    first = next((at for at, used in enumerate(filled) if len(used) > 1), None)
    if not sample:
        return Columns(0, 1, None, 2), 0
    if first is None:
        raise InputError(f"{path} holds no edges. Give {_WANTED}.")
    used = sorted(set().union(*filled[first:]))
    if len(used) > 3:
        raise InputError(
            f"{path} has {len(used)} columns and no header that says which to use. "
            "Add a first row that names source, target and, if there is one, weight."
        )
    source, target, weight, *_ = *used, used[-1] + 1
    head, *rest = (cells for _, cells in sample[first:])
    # A header of other words shows only by differing in kind from all the rows below it.
    has_header = bool(rest) and any(
        not any(is_kind([cell]) for cell in head[part]) and all(is_kind(row[part]) for row in rest)
        for is_kind, part in (
            (_are_numbers, slice(source, target + 1)),
            (_are_urls, slice(source, target + 1)),
            (_are_numbers, slice(weight, weight + 1)),
        )
        if any(head[part])
    )
    return Columns(source, target, weight, weight + 1), first + has_header


def _are_numbers(cells: list[str]) -> bool:
    return bool(cells) and all(re.fullmatch(r"[-+]?[\d.,]*\d(?:[eE][-+]?\d+)?", c) for c in cells)


def _are_urls(cells: list[str]) -> bool:
    return bool(cells) and all(map(looks_like_url, cells))


def _edges(path: Path, rows: Iterator[Row], columns: Columns) -> Iterator[tuple[str, str, float]]:
    source, target, weight, width = columns
    needed = max(source, target) + 1
    for number, cells in rows:
        if len(cells) < needed or not (cells[source] and cells[target]):
            raise InputError(f"{path}, line {number}: a source or target is missing. Add it.")
        if len(cells) > width and any(cells[width:]):
            raise InputError(
                f"{path}, line {number}: more than {width} columns. "
                "Put quotes around a name or weight that holds the separator."
            )
        cell = cells[weight] if weight is not None and weight < len(cells) else ""
        yield cells[source], cells[target], read_weight(path, number, cell) if cell else 1.0


def read_weight(path: Path, number: int, cell: str, remedy: str = _HEADER_REMEDY) -> float:
    if _THOUSANDS_OR_DECIMALS.fullmatch(cell):
        raise InputError(
            f"{path}, line {number}: the comma in the weight {cell} could mark thousands or "
            f"decimals. Write {cell.replace(',', '')} or {cell.replace(',', '.')}."
        )
    try:
        weight = float(cell.replace(",", "."))
    except ValueError:
        weight = math.nan
    if not are_weights(weight):
        limits = f"{LEAST_WEIGHT:g} to {MOST_WEIGHT:g}" if weight > 0 else "0 up"
        raise InputError(
            f"{path}, line {number}: {cell!r} is not a weight. "
            f"Write a plain number from {limits}{remedy}."
        )
    return weight
