"""Every URL that a crawl knows: its id, its state, and its way into the frontier.

Each change is also written into `batch`, so the catalogue and the frontier agree at every commit.
"""

import math
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hubwalk.core.records import UNREACHED, State
from hubwalk.core.urls import fingerprint, host_of
from hubwalk.crawler.budget import Budget
from hubwalk.crawler.frontier import EXAMPLE_PRIORITY, Frontier, Visit
from hubwalk.crawler.scope import Scope
from hubwalk.crawler.seen import Seen
from hubwalk.crawler.shelf import Shelf
from hubwalk.store.batch import Batch
from hubwalk.store.history import QueuedUrl

_NEW = 255
_QUEUED, _SHELVED, _REQUESTED = int(State.QUEUED), int(State.SHELVED), int(State.REQUESTED)
# Verdicts on the way that a URL was reached, which another link can overturn.
_ON_THE_WAY = frozenset([State.NOT_FOLLOWED, State.TOO_DEEP, State.PRIVATE_ADDRESS])


@dataclass(frozen=True, slots=True)
class Way:
    """How some URLs were reached."""

    found_on: int | None  # None: the user named them
    depth: int
    zones: int
    chain: tuple[int, ...] = ()


@dataclass(frozen=True)
class KnownUrls:
    """A snapshot's URLs, in order of id."""

    fingerprints: NDArray[np.int64]
    states: NDArray[np.uint8]
    depths: NDArray[np.uint16]
    zones: NDArray[np.uint8]
    hosts: list[str]


class Ledger:
    def __init__(self, known: KnownUrls, scope: Scope, budget: Budget, frontier: Frontier) -> None:
        self._scope = scope
        self._budget = budget
        self._frontier = frontier
        self._seen = Seen(known.fingerprints)
        self.host_ids = {name: host_id for host_id, name in enumerate(known.hosts)}
        self.states = bytearray(known.states.tobytes())
        self.depths = array("H", known.depths.tobytes())
        self.zones = bytearray(known.zones.tobytes())
        self.batch = Batch()
        self.shelf = Shelf()
        # The priority at which pages were last shed; a shelved URL returns if it beats that.
        self.shed_below = -math.inf
        # Fetched pages to which a shorter way was found, and on which page. Their links are
        # to be offered again.
        self.reopened: dict[int, int | None] = {}

    def count(self, *states: State) -> int:
        return sum(map(self.states.count, states))

    def having(self, state: State) -> list[int]:
        ids: list[int] = np.flatnonzero(
            np.frombuffer(bytes(self.states), np.uint8) == state
        ).tolist()
        return ids

    def take_batch(self) -> Batch:
        batch, self.batch = self.batch, Batch()
        return batch

    def identify(self, fingerprints: Sequence[int]) -> list[int]:
        """Ids for URLs. All must be offered before the next commit."""
        ids = self._seen.identify(fingerprints)
        if added := self._seen.count - len(self.states):
            self.states.extend(bytes([_NEW]) * added)
            self.depths.extend([UNREACHED] * added)
            self.zones.extend(bytes(added))
        return ids

    def offer(
        self,
        ids: Sequence[int],
        urls: Sequence[str],
        fingerprints: Sequence[int],
        priorities: Iterable[float],
        way: Way,
    ) -> None:
        """Take in links. Those from an unreached page are only recorded, unless they are examples."""
        states, depths, zones, frontier = self.states, self.depths, self.zones, self._frontier
        depth, granted = way.depth, way.zones
        for url_id, url, key, priority in zip(ids, urls, fingerprints, priorities, strict=True):
            state = states[url_id]
            is_nearer, is_wider = depth < depths[url_id], granted & ~zones[url_id]
            if is_wider:
                zones[url_id] |= granted
            if is_nearer:
                was_unreached, depths[url_id] = depths[url_id] == UNREACHED, depth
            if state == _QUEUED:
                if visit := frontier.pages.get(url_id):  # or it is under way
                    if priority > visit.priority:
                        visit.priority = priority
                        frontier.add(visit)
                    if is_nearer or is_wider:
                        visit.found_on = way.found_on
                        self.record(visit, State.QUEUED)
            elif state == _REQUESTED:
                if is_nearer and (was_unreached or self._scope.max_depth is not None):
                    self.reopened[url_id] = way.found_on
                elif is_nearer:
                    self.batch.shortcuts[url_id] = depth, way.found_on
            elif (
                state == _NEW
                or (state == _SHELVED and depth != UNREACHED and priority > self.shed_below)
                or (state in _ON_THE_WAY and (is_nearer or is_wider))
                or ((way.found_on is None or priority >= EXAMPLE_PRIORITY) and state != State.RETRY)
            ):
                self._admit(
                    Visit(url_id, url, host_of(url), priority, way.found_on, way.chain), key
                )
            elif is_nearer:
                self.batch.shortcuts[url_id] = depth, way.found_on
        self._keep_within_capacity()

    def verdict(self, visit: Visit) -> State | None:
        """Why not to request a page, or None."""
        depth = self.depths[visit.id]
        named = visit.found_on is None or visit.priority >= EXAMPLE_PRIORITY
        if depth == UNREACHED and not named:
            return State.NOT_FOLLOWED
        verdict = self._scope.verdict(visit.url, visit.host, depth, named=named)
        is_limited = verdict is None and visit.priority < EXAMPLE_PRIORITY
        return (
            State.SITE_BUDGET if is_limited and self._budget.site_is_full(visit.host) else verdict
        )

    def _admit(self, visit: Visit, key: int | None = None) -> None:
        verdict = self.verdict(visit)
        if verdict is not None:
            self.record(visit, verdict, key)
        elif visit.priority <= self.shed_below and self.states[visit.id] == _NEW:
            self._shelve(visit, key)
            self.check_shelf(visit.host)
        else:
            self._frontier.add(visit)
            self.record(visit, State.QUEUED, key)

    def _shelve(self, visit: Visit, key: int | None = None) -> None:
        self.record(visit, State.SHELVED, key)
        self.shelf.put(visit.host, visit.priority)

    def record(self, visit: Visit, state: State, key: int | None = None) -> None:
        url_id = visit.id
        host_id = self.host_ids.get(visit.host)
        if host_id is None:
            host_id = self.host_ids[visit.host] = len(self.host_ids)
            self.batch.hosts.append((host_id, visit.host))
        self.states[url_id] = state
        self.batch.urls[url_id] = (
            url_id,
            visit.url,
            key or fingerprint(visit.url),
            host_id,
            visit.found_on,
            self.depths[url_id],
            self.zones[url_id],
            self.states[url_id],  # a plain int, which SQLite binds faster
            visit.priority,
        )

    def _keep_within_capacity(self) -> None:
        if len(self._frontier.pages) < self._frontier.capacity // 4:
            self.shed_below = -math.inf
        if len(self._frontier.pages) <= self._frontier.capacity:
            return
        shed = self._frontier.shed()
        self.shed_below = shed[0].priority
        for visit in shed:
            self._shelve(visit)
        for host in {visit.host for visit in shed}:
            self.check_shelf(host)

    def check_shelf(self, host: str) -> None:
        self.shelf.check(host, self._frontier.best_priority(host))

    def unshelve(self, host: str, rows: Sequence[QueuedUrl], left: float | None) -> None:
        """Take back a host's best shelved URLs. `left` is the best priority of those that stay."""
        for row in rows:
            if self.states[row.id] == _SHELVED:  # a link may have brought it back already
                self._admit(Visit(row.id, row.url, host, row.priority, row.found_on))
        if left is not None:
            self.shelf.put(host, left)
        self.check_shelf(host)
        self._keep_within_capacity()

    def retry(self, row: QueuedUrl) -> None:
        """Ask again for a URL whose last request failed. It has its place in the budget."""
        visit = Visit(row.id, row.url, host_of(row.url), row.priority, row.found_on, paid=True)
        if visit.host not in self._scope.blocked:
            self.record(visit, State.RETRY)
            self._frontier.add_errand(visit)
