"""An edge list's layout: which columns are source, target and weight, and where they begin."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, dropwhile, islice, takewhile
from pathlib import Path

from hubwalk.core.errors import InputError
from hubwalk.core.urls import looks_like_url
from hubwalk.store.edgecolumns import (
    Columns,
    Layout,
    parquet_header,
)
from hubwalk.store.tables import (
    Line,
    Row,
    has_row_numbers,
    header_words,
    lines_in,
    split_rows,
    try_split,
)

WANTED = "a snapshot, or an edge list with the columns source, target and optionally weight"
# For source, target and weight, the words that can head the column, the surest first.
_HEADINGS = (
    ("source", "src", "from", "origin", "citing", "quelle", "origen"),
    ("target", "dst", "destination", "dest", "to", "cited", "ziel", "cible", "destino"),
    ("weight", "count", "link", "frequency", "freq", "strength", "value", "n", "w", "gewicht"),
)
_NO_WEIGHTS = {"time", "timestamp", "date", "year", "id", "index", "key", "type", "label"}
_NUMBERED_END = re.compile(r"(?:node|vertex|v|id|x|col|column|url|page|site)[ _.]?(\d+|[ab])", re.I)
_UNDIRECTED = re.compile(rb"\A% sym\b|[,;\t]Undirected\b")  # KONECT's and Gephi's
_KINDS = {"url", "id", "node", "page"}  # one end may have these and the other not
_SAMPLE_LINES = 200

log = logging.getLogger("hubwalk")


def text_layout(path: Path, data: bytes) -> Layout:
    """From the file's beginning."""
    if data.startswith(b"%%MatrixMarket"):
        raise InputError(f"{path} is a Matrix Market file. Remove the lines above its edges.")
    if _UNDIRECTED.search(data, 0, 1000):
        log.warning("%s calls its edges undirected, but each is read from source to target.", path)
    lines = dropwhile(lambda line: re.match("%[% \n]", line[1]), lines_in(data))
    first_lines = list(islice(lines, _SAMPLE_LINES))
    delimiter = _delimiter(path, [line for line in first_lines if line[1][0] != "#"])
    rows = split_rows(path, without_comments(path, chain(first_lines, lines), delimiter), delimiter)
    sample = list(islice(rows, _SAMPLE_LINES))
    if has_row_numbers([cells for _, cells in sample]):
        sample[0][1][:0] = [""] * (len(sample[1][1]) - len(sample[0][1]))
    if sample and None in _headed(sample[0][1])[:2]:
        sample[:0] = _commented_header(data, delimiter, len(sample[0][1]))
    columns, first = _named_layout(path, sample) or _plain_layout(path, sample)
    header = sample[first - 1][1] if first else []
    if first == len(sample):  # no edge so far
        after = next(rows, None) or (data.count(b"\n") + data.count(b"\r") + 2, [])
        return Layout(columns, delimiter, header, after[0], 0)
    line, cells = sample[first]
    return Layout(columns, delimiter, header, line, len(cells) * (len(sample) >= _SAMPLE_LINES))


def _commented_header(data: bytes, delimiter: str | None, width: int) -> list[Row]:
    """As SNAP and numpy write it: the last comment above the edges, if it names their columns."""
    comments = takewhile(lambda line: line[1][0] == "#", lines_in(data, comments=False))
    for number, line in list(comments)[-1:]:
        cells = [cell.strip() for cell in line.lstrip("# ").split(delimiter)]
        if len(cells) == width and None not in _headed(cells)[:2]:
            return [(number, cells)]
    return []


def parquet_layout(path: Path) -> Columns:
    header = parquet_header(path)
    source, target, weight = _headed(header)
    if source is not None and target is not None:
        return Columns(source, target, weight, len(header))
    if len(header) not in (2, 3):
        raise InputError(
            f"{path} has the columns {', '.join(header)}. Name two of them source and target."
        )
    return _by_place(path, header, list(range(len(header))))


def _by_place(path: Path, header: list[str], used: list[int]) -> Columns:
    """Two or three columns, under a header that does not say which are the ends."""
    width, weight = used[-1] + 1, _headed(header)[2]
    if header_words(header[used[0]]) & {"target", "destination"}:
        used = [used[1], used[0], *used[2:]]
    if len(used) == 2:
        return Columns(used[0], used[1], None, width)
    if weight in used:
        source, target = (at for at in used if at != weight)
        return Columns(source, target, weight, width)
    if header[used[0]].lower() in ("id", "index"):
        return Columns(used[1], used[2], None, width)
    name = "".join(header[used[2] :][:1])
    is_weight = header_words(name).isdisjoint(_NO_WEIGHTS)
    if name:
        log.warning(
            "%s: the column %r is %s. Head the columns source, target and weight to choose.",
            *(path, name, "taken for the weight" if is_weight else "not used"),
        )
    return Columns(used[0], used[1], used[2] if is_weight else None, width)


def without_comments(path: Path, lines: Iterable[Line], delimiter: str | None) -> Iterator[Line]:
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

    if lines and all(re.fullmatch(r"[^\s,;]+ +[^\s,;]+ +\d+,\d+\s*", it) for _, it in lines[-3:]):
        return None  # the commas are in the weights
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
            names = Counter(cell for _, row in sample for cell in row)
            above = [it for _, row in sample[:at] if row[1:] and all(row) for it in row[:2]]
            recurring = [it for it in above if names[it] > 1]
            if recurring[1:] or not all(map(str.isdigit, recurring)):
                raise InputError(
                    f"{path}, line {number}: this looks like a header, but has edges above it. "
                    "Put a header first."
                )
            others = [column for column in range(len(cells)) if column not in (source, target)]
            last = sample[-1][1]
            if (
                weight is None
                and len(others) == 1
                and cells[others[0]]
                and _are_numbers(last[others[0] :][:1])
            ):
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
        raise InputError(f"{path} holds no edges. Give {WANTED}.")
    rows = [cells for _, cells in sample[first:]]
    if len(rows) > 4 and not _is_header(rows) and _is_header(rows[1:]) and " " in "".join(rows[0]):
        first, rows = first + 1, rows[1:]  # a title with the separator in it
    used, header = sorted(set().union(*filled[first:])), rows[0]
    if has_row_numbers(rows):
        used = used[1:]
    if len(used) > 3:
        raise InputError(
            f"{path} has {len(used)} columns and no header that says which to use. "
            "Add a first row that names source, target and, if there is one, weight."
        )
    if len(used) > 1 and (has_row_numbers(rows) or _is_header(rows)):
        return _by_place(path, header, used), first + 1
    source, target, weight, *_ = *used, used[-1] + 1
    return Columns(source, target, weight, weight + 1), first


def _is_header(rows: list[list[str]]) -> bool:
    """The first row, in other words than ours. It shows only by differing from all below it."""
    start = min(next(at for at, cell in enumerate(cells) if cell) for cells in rows)
    head, *rest = (cells[start:] for cells in rows)
    if len(head) > 1 and all(map(_NUMBERED_END.fullmatch, head[:2])) and rest:
        return not any(_NUMBERED_END.fullmatch(cell) for cells in rest for cell in cells[:2])
    return bool(rest) and any(
        not any(is_kind([cell]) for cell in head[part]) and all(is_kind(row[part]) for row in rest)
        for is_kind, part in (
            (_are_numbers, slice(2)),
            (_are_urls, slice(2)),
            (_are_numbers, slice(2, 3)),
        )
        if any(head[part])
    )


def _are_numbers(cells: list[str]) -> bool:
    return bool(cells) and all(re.fullmatch(r"[-+]?[\d.,]*\d(?:[eE][-+]?\d+)?", c) for c in cells)


def _are_urls(cells: list[str]) -> bool:
    return bool(cells) and all(map(looks_like_url, cells))
