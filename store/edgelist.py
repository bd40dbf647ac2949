"""An edge list: source, target and an optional weight, with or without a header."""

import math
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from hubwalk.core.errors import InputError
from hubwalk.core.graph import Graph
from hubwalk.core.sites import Level, host_grouping, host_of_name
from hubwalk.core.urls import looks_like_url
from hubwalk.store.rows import unguarded
from hubwalk.store.tables import DELIMITERS, Line, Row, header_words, read_lines, split_rows

_WANTED = "a snapshot, or an edge list with the columns source, target and optionally weight"
_ROLES = (
    {"source", "src", "from", "origin"},
    {"target", "dst", "dest", "destination", "to"},
    {"weight", "count", "links", "value"},
)
_SAMPLE_LINES = 200
_THOUSANDS_OR_DECIMALS = re.compile(r"[1-9]\d{0,2},\d{3}")

Columns = tuple[int, int, int | None]


def edge_list_graph(path: Path, level: Level, *, self_loops: bool) -> Graph:
    """Above the page level, URLs are grouped; any other label stands for itself."""
    grouping = None if level == "page" else host_grouping(level)
    lines = read_lines(path, _WANTED)
    rows = split_rows(lines, _delimiter(lines[:_SAMPLE_LINES]))
    sample = list(islice(rows, _SAMPLE_LINES))
    columns, first = _layout(path, sample)
    numbers: dict[str, int] = {}
    sources, targets, weights = [], [], []
    for source, target, weight in _edges(path, chain(sample[first:], rows), columns):
        sources.append(numbers.setdefault(source, len(numbers)))
        targets.append(numbers.setdefault(target, len(numbers)))
        weights.append(weight)
    names = [unguarded(name) for name in numbers]
    graph = Graph.from_edges(sources, targets, weights, names=names, self_loops=self_loops)
    if grouping is None:
        return graph
    groups = (grouping(host_of_name(name)) if looks_like_url(name) else name for name in names)
    return graph.grouped(groups, self_loops=self_loops)


def _delimiter(lines: list[Line]) -> str | None:
    """The one that splits most rows, and most evenly: URLs hold commas, and labels spaces."""

    def fitness(delimiter: str | None) -> tuple[float, float]:
        rows = [cells for _, cells in split_rows(lines, delimiter)]
        widths = [len(cells) for cells in rows if len(cells) > 1]
        if not widths:
            return 0, 0
        has_header = any(_named_columns(cells) for cells in rows[:10])
        evenness = max(map(widths.count, set(widths))) / len(rows)
        # A title of several words is split by spaces alone, and must not win for them.
        return has_header, evenness * (0.6 if delimiter is None else 1)

    return max(["\t", ";", *DELIMITERS, None], key=fitness)


def _named_columns(cells: list[str]) -> Columns | None:
    words = [set() if looks_like_url(cell) else header_words(cell) for cell in cells]
    source, target, weight = (
        next((at for at, name in enumerate(words) if name & role and len(name) <= 3), None)
        for role in _ROLES
    )
    if source is None or target is None or source == target:
        return None
    return source, target, None if weight in (source, target) else weight


def _layout(path: Path, sample: list[Row]) -> tuple[Columns, int]:
    """The columns, and how many rows of title and header come before the edges."""
    for at, (_, cells) in enumerate(sample[:10]):
        if columns := _named_columns(cells):
            return columns, at + 1
    filled = [[at for at, cell in enumerate(cells) if cell] for _, cells in sample]
    first = next((at for at, used in enumerate(filled) if len(used) > 1), None)
    if first is None:
        raise InputError(f"{path} holds no edges. Give {_WANTED}.")
    used = sorted(set().union(*filled[first:]))
    if len(used) > 3:
        raise InputError(
            f"{path} has {len(used)} columns and no header that says which to use. "
            "Add a first row that names source, target and, if there is one, weight."
        )
    head, *rest = (cells for _, cells in sample[first:])
    has_header = bool(rest) and any(
        not any(map(kind, cells_of(head)))
        and all(all(map(kind, cells_of(cells))) for cells in rest)
        for kind, cells_of in (
            (_is_number, lambda cells: cells[used[0] : used[1] + 1]),
            (looks_like_url, lambda cells: cells[used[0] : used[1] + 1]),
            (_is_number, lambda cells: [cell for cell in cells[used[1] + 1 :] if cell] or ["?"]),
        )
    )
    return (used[0], used[1], used[2] if used[2:] else None), first + has_header


def _is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"[-+]?[\d.,]*\d(?:[eE][-+]?\d+)?", cell))


def _edges(path: Path, rows: Iterator[Row], columns: Columns) -> Iterator[tuple[str, str, float]]:
    source, target, weight = columns
    needed = max(source, target) + 1
    for number, cells in rows:
        if len(cells) < needed or not (cells[source] and cells[target]):
            raise InputError(f"{path}, line {number}: a source or target is missing. Add it.")
        cell = cells[weight] if weight is not None and weight < len(cells) else ""
        yield cells[source], cells[target], _weight(path, number, cell) if cell else 1.0


def _weight(path: Path, number: int, cell: str) -> float:
    if _THOUSANDS_OR_DECIMALS.fullmatch(cell):
        raise InputError(
            f"{path}, line {number}: the comma in the weight {cell} could mark thousands or "
            f"decimals. Write {cell.replace(',', '')} or {cell.replace(',', '.')}."
        )
    try:
        weight = float(cell.replace(",", "."))
    except ValueError:
        weight = math.nan
    if not 0 <= weight < math.inf:
        raise InputError(
            f"{path}, line {number}: {cell!r} is not a weight. Write a plain number from 0 up, "
            "or add a header that names source and target."
        )
    return weight
