"""A user's own grouping of nodes: by label, by site with its subdomains, or by path prefix."""

import re
from collections.abc import Iterable, Iterator
from unicodedata import normalize

import numpy as np

from hubwalk.core.errors import UsageError
from hubwalk.core.graph import Graph
from hubwalk.core.partition import NO_GROUP, Partition
from hubwalk.core.sites import place_of, site_of

_BOUNDARY = re.compile(r"[/?&#]|$")


class Groups:
    """The nearest site decides, and on it the longest prefix that ends where a segment does."""

    def __init__(self, pairs: Iterable[tuple[str, str]]) -> None:
        self._groups: dict[str, str] = {}  # by key: a label, or a site and maybe a path
        self._typed: dict[str, str] = {}
        self._sites_with_paths: set[str] = set()
        self._used: set[str] = set()
        spellings: dict[str, str] = {}
        for member, group in pairs:
            if group is None or group != group or not str(group).strip():  # blank, or NaN
                continue
            site, path = key_of(str(member))
            name = spellings.setdefault(_folded(str(group)), str(group))
            if (known := self._groups.setdefault(site + path, name)) != name:
                raise UsageError(f"{member} is in two groups, {known} and {name}. Keep one.")
            self._typed[site + path] = member
            if path:
                self._sites_with_paths.add(site)

    @property
    def has_paths(self) -> bool:
        return bool(self._sites_with_paths)

    def of_nodes(self, graph: Graph) -> Partition:
        hosts = graph.hosts
        groups = hosts.merged(lambda host: self._first(_suffixes(site_of(host))))
        by_name = [site_of(host) in self._sites_with_paths for host in hosts.names]
        nodes = np.flatnonzero(np.array([*by_name, True])[hosts.of])
        own = Partition.by(self.of_name(str(graph.names[node])) for node in nodes.tolist())
        own_of = np.full(graph.node_count, NO_GROUP, np.int32)
        own_of[nodes] = own.of
        return Partition(own_of, own.names).over(groups)

    def of_name(self, name: str) -> str | None:
        if (place := place_of(name)) is None:
            return self._first([_folded(name)])
        site, path = place
        prefixes = [site + path[: end.start()] for end in _BOUNDARY.finditer(path)]
        return self._first([*reversed(prefixes), *_suffixes(site)])

    def unused(self) -> list[str]:
        """The members that nothing so far has matched."""
        return [typed for key, typed in self._typed.items() if key not in self._used]

    def _first(self, keys: Iterable[str]) -> str | None:
        key = next((key for key in keys if key in self._groups), None)
        if key is None:
            return None
        self._used.add(key)
        return self._groups[key]


def key_of(member: str) -> tuple[str, str]:
    """The site and path, also for `*.edu` or `example.org/~ann/*`. A label is a site here."""
    typed = re.sub(r"^(?:https?://)?\*?\.(?=\w)", "http://", normalize("NFC", member.strip()))
    typed = typed.removesuffix("*") if "/" in typed else typed
    return place_of(typed) or (_folded(typed), "")


def _folded(label: str) -> str:
    return normalize("NFKC", label).casefold().removesuffix(".")


def _suffixes(site: str) -> Iterator[str]:
    while site:
        yield site
        site = site.partition(".")[2]
