"""Tables about a graph's nodes: their names, their groups, and lists of seeds."""

import re
from collections import Counter
from collections.abc import Callable, Collection
from pathlib import Path

from hubwalk.core.errors import InputError
from hubwalk.core.urls import looks_like_url
from hubwalk.store.edgelist import read_weight
from hubwalk.store.rows import unguarded
from hubwalk.store.tables import DELIMITERS, Row, header_words, read_lines, split_rows, try_split

Headings = tuple[set[str], ...]  # the words that can head a column, the surest first

_PLACES = {"url", "uri", "prefix", "host", "hostname", "domain", "site", "website", "page", "blog"}
_NUMBERS = {"id", "index", "vertex", "number", "no", "key"}
_KEYS = ({"node", "seed"}, _PLACES, {"name", "organisation", "organization", "org"}, _NUMBERS)
_IDS = (_NUMBERS, {"node"})
_NAMES = (_PLACES, {"name"}, {"label", "title", "node"})
_GROUPS = (
    {"group"},
    {"sector", "category", "province", "region", "state", "country", "type", "class", "cluster"},
    {"label", "community", "camp", "organisation", "organization", "org", "site", "name"},
)
_WEIGHTS = ({"weight"}, {"relevance", "score", "value"})
_SAMPLE_LINES = 200
_MOST_ABOVE = 10  # rows of title and header

Knows = Callable[[str], bool]  # whether a cell names a node of the graph


def read_node_list(path: Path, ids: Collection[str]) -> dict[str, str]:
    """Each node's name, by what the edge list calls it. With one column those are the same."""
    table = _Table(path, "a node list: a column of ids, and maybe one of names", ids.__contains__)
    key = table.key_column((*_IDS, *_KEYS))
    name = table.column(_NAMES, key)
    if name is None and not table.header and not table.has_urls(key):
        name = table.next_column(key)
    names: dict[str, str] = {}
    for number, (node, label) in table.cells(key, name):
        if names.setdefault(node, label or node) != (label or node):
            raise InputError(f"{path}, line {number}: {node!r} has another name above. Keep one.")
    if ids and names.keys().isdisjoint(ids):
        raise InputError(
            f"{path} lists none of the edge list's nodes, such as {next(iter(ids))!r}. "
            "Put them in its first column."
        )
    return names


def read_groups(path: Path, knows: Knows) -> list[tuple[str, str]]:
    """Pairs of a member and its group. In a table of one column, each row is its own group."""
    table = _Table(path, "a CSV with the columns site and group", knows)
    key = table.key_column(_KEYS)
    group = table.column(_GROUPS, key)
    if group is None:
        others = [at for at in table.used if at != key]
        if len(others) > 1:
            raise InputError(f"{path} has {len(others)} columns of groups. Head one with group.")
        group = others[0] if others else key
    return [(member, name) for _, (member, name) in table.cells(key, group) if name]


def read_seeds(path: Path, knows: Knows) -> list[tuple[str, float]]:
    """Each with its weight, which is 1 unless a column gives it."""
    table = _Table(path, "a file with one node a line", knows)
    key = table.key_column(_KEYS)
    weight = table.column(_WEIGHTS, key)
    if not table.header and table.used == [key, key + 1] and table.has_numbers(key + 1):
        weight = key + 1
    return [
        (node, read_weight(path, number, cell, "") if cell else 1.0)
        for number, (node, cell) in table.cells(key, weight)
    ]


class _Table:
    def __init__(self, path: Path, wanted: str, knows: Knows) -> None:
        self._path, self._knows = path, knows
        lines = [it for it in read_lines(path, wanted) if not _is_comment(it[1], knows)]

        def fitness(delimiter: str | None) -> tuple[int, int, int]:
            rows = try_split(path, lines[:_SAMPLE_LINES], delimiter)
            # A URL that holds the separator would still pass for one.
            cuts = sum(len(cells) > 1 for _, cells in rows)
            is_table = 2 * cuts >= len(rows) + (len(rows) < 3) and delimiter is not None
            known = sum(any(map(knows, filter(None, cells[:4]))) for _, cells in rows)
            return is_table and known > 0, known, is_table and cuts

        self._rows = list(split_rows(path, lines, max((*DELIMITERS, None), key=fitness)))
        self.header, first = self._top()
        self._rows = [row for row in self._rows[first:] if row[1] != self.header]
        if not self._rows:
            raise InputError(f"{path} has no rows. Give {wanted}.")
        self.used = sorted({at for _, cells in self._rows for at, it in enumerate(cells) if it})

    def _top(self) -> tuple[list[str], int]:
        """The header if there is one, and the first row of data."""
        header, first, top = list[str](), 0, self._rows[:_MOST_ABOVE]
        width = Counter(len(_filled(row)) for row in self._rows[:_SAMPLE_LINES][::-1]).most_common(
            1
        )
        for at, row in enumerate(top):
            filled = _filled(row)
            if any(looks_like_url(it) or it.isdigit() for it in filled[:2]) or self._knows(
                filled[0]
            ):
                break
            if any(_rank(cell, (*_KEYS, *_NAMES, *_GROUPS)) is not None for cell in filled):
                header, first = row[1], at + 1
                if len(filled) > 1:
                    break
            elif len(filled) < width[0][0] or (len(filled) == 1 and " " in filled[0]):
                first = at + 1  # a title
            elif self._differs_in_kind(at):
                header, first = row[1], at + 1
            else:
                break
        return (header if len(list(filter(None, header))) >= min(2, width[0][0]) else []), first

    def _differs_in_kind(self, at: int) -> bool:
        below = [_filled(row)[0] for row in self._rows[at + 1 : _SAMPLE_LINES]]
        return bool(below) and (all(map(looks_like_url, below)) or all(map(str.isdigit, below)))

    def _sample(self, column: int) -> list[str]:
        rows = self._rows[:_SAMPLE_LINES]
        return [cells[column] for _, cells in rows if column < len(cells) and cells[column]]

    def has_urls(self, column: int) -> bool:
        return any(map(looks_like_url, self._sample(column)))

    def has_numbers(self, column: int) -> bool:
        return all(re.fullmatch(r"[-+\d.,eE]+", cell) for cell in self._sample(column))

    def next_column(self, column: int) -> int | None:
        return next((at for at in self.used if at > column), None)

    def column(self, headings: Headings, besides: int | None = None) -> int | None:
        ranks = {at: _rank(cell, headings) for at, cell in enumerate(self.header) if at != besides}
        named = [(rank, at) for at, rank in ranks.items() if rank is not None and at in self.used]
        return min(named)[1] if named else None

    def key_column(self, headings: Headings) -> int:
        """The one that names the nodes: by its heading, unless only another names any."""
        known = [at for at in self.used if any(map(self._knows, self._sample(at)))]
        named = self.column(headings)
        return (
            named
            if named is not None and (named in known or not known)
            else (known or self.used)[0]
        )

    def cells(self, key: int, other: int | None) -> list[tuple[int, tuple[str, str]]]:
        """Each row's line, its key, and its cell in the other column or else nothing."""
        found = []
        for number, cells in self._rows:
            if key >= len(cells) or not cells[key]:
                raise InputError(f"{self._path}, line {number}: the node is missing. Add it.")
            if self.header and any(cells[len(self.header) :]):
                raise InputError(
                    f"{self._path}, line {number}: more columns than in the header. "
                    "Put quotes around a cell that holds the separator."
                )
            value = cells[other] if other is not None and other < len(cells) else ""
            found.append((number, (unguarded(cells[key]), unguarded(value))))
        return found


def _is_comment(line: str, knows: Knows) -> bool:
    return line[0] == "#" and not knows(re.split(r"[\t,;|\n]", line)[0].strip())


def _filled(row: Row) -> list[str]:
    return [cell for cell in row[1] if cell]


def _rank(cell: str, headings: Headings) -> int | None:
    """How surely a cell heads such a column; the lower, the surer."""
    words = set() if looks_like_url(cell) else header_words(cell)
    words = {word if word == "class" else word.removesuffix("s") for word in words}
    if not 0 < len(words) <= 2 or any(map(str.isdigit, cell)):
        return None
    return next((2 * at + len(words) for at, it in enumerate(headings) if it & words), None)
