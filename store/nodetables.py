"""Tables about a graph's nodes: their names, their groups, and lists of seeds."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from hubwalk.core.errors import InputError
from hubwalk.core.sites import is_address
from hubwalk.core.urls import looks_like_url
from hubwalk.store.rows import unguarded
from hubwalk.store.tables import (
    DELIMITERS,
    Line,
    Row,
    has_row_numbers,
    header_words,
    read_lines,
    split_rows,
    try_split,
)
from hubwalk.store.textblocks import read_blocks
from hubwalk.store.weights import Weights

Headings = tuple[set[str], ...]  # the words that can head a column, the surest first
Knows = Callable[[str], bool]  # whether a cell names a node of the graph

_PLACES = {"url", "uri", "prefix", "host", "hostname", "domain", "site", "website", "page", "blog"}
_NUMBERS = {"id", "index", "vertex", "number", "no", "key"}
_TITLES = {"name", "title", "organisation", "organization", "org", "institution"}
_KEYS = ({"node", "seed"}, _PLACES, _TITLES, _NUMBERS)
_IDS = (_NUMBERS, {"node"})
_NAMES = (_PLACES, {"name"}, {"label", "node", *_TITLES})
_KINDS = {"sector", "category", "province", "region", "state", "country", "type", "community"}
_KINDS |= {"clas", "cluster"}  # without a final s
_REMARKS = {"note", "comment", "description", "remark"}
_WEIGHTS = ({"weight"}, {"relevance", "score", "value"})
_ANY_HEADING = (*_KEYS, *_NAMES, _KINDS, {"group"}, *_WEIGHTS)
_SAMPLE_LINES = 200
_LINES_AT_ONCE = 20_000
_MOST_ABOVE = 10  # rows of title and header
_WHOLE = re.compile(r"^(\d+)\.0$")
_REMARK = re.compile(r"^(\S*\.\S+) +#.*")  # after a URL
_is_number = re.compile(r"[-+]?[\d.,]*\d(?:[eE][-+]?\d+)?").fullmatch


def read_node_list(path: Path, ids: Collection[str], reversed_hosts: bool) -> dict[str, str]:
    """Each node's name, by what the edge list calls it. With one column those are the same."""
    names: dict[str, str] = {}
    for number, node, name in chain.from_iterable(
        listed_nodes(path, ids.__contains__, reversed_hosts)
    ):
        if names.setdefault(node, name) != name:
            raise another_name(path, number, node)
    if ids and names.keys().isdisjoint(ids):
        raise none_listed(path, next(iter(ids)))
    return names


def another_name(path: Path, line: int, node: str) -> InputError:
    return InputError(f"{path}, line {line}: {node!r} has another name above. Keep one.")


def none_listed(path: Path, example: str) -> InputError:
    return InputError(
        f"{path} lists none of the edge list's nodes, such as {example!r}. "
        "Put them in its first column."
    )


def listed_nodes(
    path: Path, knows: Knows, reversed_hosts: bool
) -> Iterator[list[tuple[int, str, str]]]:
    """The line, id and name of each row, many at a time. The first of them tell the layout."""
    wanted = "a node list: a column of ids, and maybe one of names"
    lines = chain.from_iterable(block.lines() for block in read_blocks(path, wanted))
    table = _Table(path, wanted, knows, lines)
    key = table.key_column((*_IDS, *_KEYS))
    # Counts and categories are no names, and a URL needs none.
    others = [at for at in table.used if at != key and table.has_names(at)]
    others = [] if table.has_urls(key) else others
    named = table.column(_NAMES, others)
    if named is None and others and (not table.header or table.has_numbers(key)):
        named = others[0]
    spelled = _turned_round if reversed_hosts else str
    while table.rows:
        yield [(line, node, spelled(name or node)) for line, node, name in table.cells(key, named)]
        table.read_on()


def _turned_round(name: str) -> str:
    """org.example.www is www.example.org. Addresses and labels are written as they are."""
    is_reversed = not (
        " " in name or "/" in name or (name[0] in "[0123456789" and is_address(name))
    )
    return ".".join(reversed(name.split("."))) if is_reversed else name


def read_groups(path: Path, knows: Knows, column: str | None) -> list[tuple[str, str]]:
    """Pairs of a member and its group. In a table of one column, each row is its own group."""
    table = _Table(path, "a CSV with the columns site and group", knows)
    key = table.key_column(_KEYS)
    others = [at for at in table.data_columns if at != key]
    headed = {at: table.heading(at) for at in others}
    if column is not None:
        others = [at for at in others if headed[at].casefold() == column.strip().casefold()]
    for is_likelier in (
        lambda at: _rank(headed[at], ({"group"},)) is not None,
        lambda at: _rank(headed[at], (_REMARKS,)) is None,
        lambda at: _rank(headed[at], (_KINDS,)) is not None or not table.has_numbers(at),
        lambda at: _rank(headed[at], (*_KEYS, *_NAMES)) is None,
    ):
        others = list(filter(is_likelier, others)) or others
    if len(others) > 1 or (column is not None and not others):
        choices = ", ".join(filter(None, headed.values()))
        remedy = f"Choose with --group-column: {choices}" if choices else "Head one with group"
        raise InputError(f"{path} has {len(others)} columns of groups that would do. {remedy}.")
    cells = table.cells(key, others[0] if others else key)
    return [(member, group) for _, member, group in cells if group]


def read_seeds(path: Path, knows: Knows) -> list[tuple[str, float]]:
    """Each with its weight, which is 1 unless a column gives it."""
    table = _Table(path, "a file with one node a line", knows)
    key = table.key_column(_KEYS)
    weight = table.column(_WEIGHTS, table.used)
    others = [at for at in table.used if at != key and not table.header]
    if len(table.rows) > 1 and others == [key + 1] and table.has_numbers(key + 1):
        weight, others = key + 1, []
    weight_of = Weights(path)
    seeds = [(node, weight_of(number, cell)) for number, node, cell in table.cells(key, weight)]
    for at in others:  # several on a line
        if len(table.rows) == 1 or not table.has_numbers(at):
            seeds += [(cell, 1.0) for _, _, cell in table.cells(key, at) if cell and knows(cell)]
    return seeds


class _Table:
    def __init__(
        self, path: Path, wanted: str, knows: Knows, stream: Iterator[Line] | None = None
    ) -> None:
        """Of a `stream` of the file's lines, `rows` holds only a part at a time."""
        self._path, self._knows = path, knows
        rest = (
            (number, _REMARK.sub(r"\1", line) if "#" in line else line)
            for number, line in stream or read_lines(path, wanted)
            if not _is_comment(line, knows)
        )
        lines = list(islice(rest, _SAMPLE_LINES))

        def fitness(delimiter: str | None) -> tuple[bool, int, int]:
            rows = [cells for _, cells in try_split(path, lines[:_SAMPLE_LINES], delimiter)]
            known = sum(any(map(knows, filter(None, cells[:4]))) for cells in rows)
            cuts = sum(len(cells) > 1 for cells in rows)
            # Labels hold spaces and URLs commas, so the cuts must make a table.
            is_table = 2 * cuts > len(rows) - (len(rows) > 2)
            if delimiter is None:
                is_table = all(map(_is_spaced_row, rows[min(2, len(rows) // 2) :]))
                return is_table and known > 0, known * is_table, 0
            return is_table and known > 0, known, cuts if is_table else -cuts

        delimiter = max((*DELIMITERS, None), key=fitness)
        self._unread = (
            (
                line,
                [_WHOLE.sub(r"\1", it[0]), *it[1:]]
                if it[0][-2:] == ".0" and not knows(it[0])
                else it,
            )
            for line, it in split_rows(path, chain(lines, rest), delimiter)
        )
        self.rows = list(islice(self._unread, _LINES_AT_ONCE if stream else None))
        self.header, first = self._top() if self.rows else ([], 0)
        self.rows = [row for row in self.rows[first:] if row[1] != self.header]
        if not self.rows:
            raise InputError(f"{path} has no rows. Give {wanted}.")
        self._has_spaced_names = delimiter is None and not self.header[2:] and not self.has_urls(1)
        self._keep(self.rows)
        self.used = sorted({at for _, cells in self.rows for at, it in enumerate(cells) if it})
        self.data_columns = [at for at in self.used if at or self.header[:1] != [""]] or self.used

    def read_on(self) -> None:
        self._keep(islice((row for row in self._unread if row[1] != self.header), _LINES_AT_ONCE))

    def _keep(self, rows: Iterable[Row]) -> None:
        if self._has_spaced_names:
            rows = ((line, [it[0], " ".join(it[1:])]) for line, it in rows)
        self.rows = list(rows)

    def _top(self) -> tuple[list[str], int]:
        """The header if there is one, and the first row of data."""
        sample = self.rows[:_SAMPLE_LINES]
        if has_row_numbers([cells for _, cells in sample]):
            return [""] * (len(sample[1][1]) - len(sample[0][1])) + sample[0][1], 1
        [(width, _)] = Counter(len(_filled(row)) for row in sample[::-1]).most_common(1)
        header, first = list[str](), 0
        for at, row in enumerate(sample[:_MOST_ABOVE]):
            filled, below = _filled(row), sample[at + 1 :]
            if filled[0].isdigit() or any(map(looks_like_url, filled)) or self._knows(filled[0]):
                break
            headings = _ANY_HEADING if filled[1:] else _KEYS
            if any(_rank(cell, headings) is not None for cell in filled) or (
                not header[1:] and below and all(_is_url_or_id(_filled(it)[0]) for it in below)
            ):
                header, first = row[1], at + 1
            elif len(filled) < width or (below and below[0][0] > row[0] + 1 and not header):
                first = at + 1  # a title: narrower than the table, or set off from it
        return (header if len(list(filter(None, header))) >= min(2, width) else []), first

    def _sample(self, column: int) -> list[str]:
        rows = self.rows[:_SAMPLE_LINES]
        return [cells[column] for _, cells in rows if column < len(cells) and cells[column]]

    def heading(self, column: int) -> str:
        return "".join(self.header[column : column + 1])

    def has_urls(self, column: int) -> bool:
        return any(map(looks_like_url, self._sample(column)))

    def has_numbers(self, column: int) -> bool:
        return all(map(_is_number, self._sample(column)))

    def has_names(self, column: int) -> bool:
        cells = self._sample(column)
        return not self.has_numbers(column) and 2 * len(set(cells)) >= len(cells)

    def column(self, headings: Headings, among: list[int]) -> int | None:
        ranks = ((_rank(self.heading(at), headings), at) for at in among)
        return min(((rank, at) for rank, at in ranks if rank is not None), default=(0, None))[1]

    def key_column(self, headings: Headings) -> int:
        """The one that names the nodes: by its heading, unless only another names any."""
        known = [at for at in self.used if any(map(self._knows, self._sample(at)))]
        choices = [at for at in known if at in self.data_columns] or known or self.data_columns
        named = self.column(headings, choices)
        return choices[0] if named is None else named

    def cells(self, key: int, other: int | None) -> list[tuple[int, str, str]]:
        """Each row's line, its key, and its cell in the other column or else nothing."""
        found = []
        for number, cells in self.rows:
            if key >= len(cells) or not cells[key]:
                raise InputError(f"{self._path}, line {number}: the node is missing. Add it.")
            if self.header and any(cells[len(self.header) :]):
                raise InputError(
                    f"{self._path}, line {number}: more columns than in the header. "
                    "Put quotes around a cell that holds the separator."
                )
            value = cells[other] if other is not None and other < len(cells) else ""
            found.append((number, unguarded(cells[key]), unguarded(value)))
        return found


def _is_comment(line: str, knows: Knows) -> bool:
    return line[0] == "#" and not knows(re.split(r"[\t,;|\n]", line)[0].strip())


def _is_url_or_id(cell: str) -> bool:
    return looks_like_url(cell) or cell.isdigit()


def _is_spaced_row(cells: list[str]) -> bool:
    """As against a label of several words."""
    return bool(cells[1:]) and (_is_url_or_id(cells[0]) or bool(_is_number(cells[-1])))


def _filled(row: Row) -> list[str]:
    return [cell for cell in row[1] if cell]


def _rank(cell: str, headings: Headings) -> int | None:
    """How surely a cell heads such a column; the lower, the surer."""
    words = {word.removesuffix("s") for word in header_words(cell)}
    if not 0 < len(words) <= 2 or looks_like_url(cell) or any(map(str.isdigit, cell)):
        return None
    return next((2 * at + len(words) for at, it in enumerate(headings) if it & words), None)
