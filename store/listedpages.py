"""An edge list's nodes and edges as a Graph, and the way back from its nodes to their rows."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import numpy as np

from hubwalk.core.graph import Graph
from hubwalk.core.sites import host_in, place_of
from hubwalk.store.edgelist import read_edges
from hubwalk.store.nodetables import read_node_list

_AMBIGUOUS = -1


class ListedPages:
    """Self-loops are kept. The nodes of a node list come first, in its order."""

    def __init__(self, path: Path, node_list: Path | None, reversed_hosts: bool = False) -> None:
        sources, targets, weights, self._ids = read_edges(path)
        names = self._ids
        if node_list is not None:
            listed = read_node_list(node_list, dict.fromkeys(self._ids), reversed_hosts)
            listed |= {it: it for it in self._ids if it not in listed}
            numbers = dict(zip(listed, range(len(listed)), strict=True))
            number_of = np.array([numbers[it] for it in self._ids], np.int32)
            sources, targets = number_of[sources], number_of[targets]
            self._ids, names = list(listed), list(_distinct(listed))
        self.graph = Graph.from_edges(sources, targets, weights, names=names, self_loops=True)

    def page_of(self, typed: str) -> int | None:
        """By name or id; else in another case, or without scheme or `www.`.

        Of several spellings of one URL, that is the most linked. A label must fit only one.
        """
        if typed in self.graph:
            return self.graph.number_of(typed)
        found = self._by_id.get(typed)
        if found is None:
            found = self._by_loose_name.get(_loose(typed))
        return None if found == _AMBIGUOUS else found

    def name_of(self, typed: str) -> str | None:
        page = self.page_of(typed)
        return None if page is None else str(self.graph.names[page])

    @cached_property
    def _by_id(self) -> dict[str, int]:
        return {} if self._ids is self.graph.names else {it: at for at, it in enumerate(self._ids)}

    @cached_property
    def _by_loose_name(self) -> dict[str, int]:
        found: dict[str, int] = {}
        for number in np.argsort(-self.graph.in_degrees(), kind="stable").tolist():
            name = str(self.graph.names[number])
            if found.setdefault(key := _loose(name), number) != number and not host_in(name):
                found[key] = _AMBIGUOUS
        return found


def _loose(name: str) -> str:
    return "".join(place_of(name) or name).casefold()


def _distinct(names: dict[str, str]) -> Iterator[str]:
    """Two ids with one name stay two nodes, and the later gets its id behind the name."""
    seen = set()
    for node, name in names.items():
        while name in seen:
            name = f"{name} ({node})"
        seen.add(name)
        yield name
