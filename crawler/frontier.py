"""The best URL among the hosts that are ready now. No I/O, and it is told the time."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from heapq import heapify, heappop, heappush
from operator import attrgetter
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hubwalk.crawler.cookies import Cookies
    from hubwalk.crawler.revisits import Earlier

LAST_PRIORITY = -1e6
START_PRIORITY = 1e6
EXAMPLE_PRIORITY = 2e6
CAPACITY = 30_000

# (-priority, URL id, host): the smallest is next, and of equals the first found.
_Entry = tuple[float, int, str]


@dataclass(slots=True, eq=False)
class Visit:
    """A request to be made."""

    id: int  # the URL's; -1 for a robots.txt
    url: str
    host: str
    priority: float
    found_on: int | None = None
    chain: tuple[int, ...] = ()  # the URLs that redirected here
    cookies: "Cookies | None" = None  # those that they set
    tries: int = 0  # that failed
    has_timed_out: bool = False
    is_revisit: bool = False  # it redirected before, and may not now
    paid: bool = False  # it has its place in the budget
    cleared: bool = False  # by the robots.txt that was fetched for it, however long it then waits
    earlier: "Earlier | None" = None  # in a recrawl, what is stored of it


@dataclass(slots=True)
class _Host:
    pages: list[_Entry] = field(default_factory=list)  # a heap; outdated entries are skipped
    errands: deque[Visit] | None = None
    holds: int = 0
    listed: _Entry | None = None  # its one valid entry in the ready heap


class Frontier:
    """Pages wait by priority. *Errands* (robots.txt, retries) go before them, in order.

    A host is leased, pausing or idle, never two at once, and only an idle host is listed as
    ready. So a host has one request at a time, and one that waits takes up no slot.
    """

    def __init__(self, capacity: int = CAPACITY) -> None:
        self.capacity = capacity
        self.pages: dict[int, Visit] = {}
        self.errand_count = 0
        self.hosts_ready = 0
        self._hosts: dict[str, _Host] = {}
        # Those that are leased or pausing, with the time of the lease or of the pause's end.
        self._busy: dict[str, float] = {}
        self._ready: list[_Entry] = []  # most promising first
        self._pausing: list[tuple[float, str]] = []  # earliest end first

    @property
    def hosts_pausing(self) -> int:
        """Those that have work."""
        return sum(self._best(name) is not None for _, name in self._pausing)

    def add(self, visit: Visit) -> None:
        """Queue a page, or requeue it after raising its priority."""
        self.pages[visit.id] = visit
        host = self._hosts.get(visit.host) or self._new_host(visit.host)
        entry = (-visit.priority, visit.id, visit.host)
        heappush(host.pages, entry)
        is_idle = not (visit.host in self._busy or host.holds)
        if is_idle and (host.listed is None or entry < host.listed):
            self._list(host, entry)

    def add_errand(self, visit: Visit) -> None:
        host = self._hosts.get(visit.host) or self._new_host(visit.host)
        host.errands = host.errands or deque()
        host.errands.append(visit)
        self.errand_count += 1
        self._relist(visit.host)

    def hold(self, name: str, change: int) -> None:
        """While a host's holds add up to more than 0, only its errands are leased."""
        (self._hosts.get(name) or self._new_host(name)).holds += change
        self._relist(name)

    def best_ready(self, now: float) -> float:
        """The priority of the next visit: inf for an errand, and -inf if there is none."""
        while self._pausing and self._pausing[0][0] <= now:
            del self._busy[name := heappop(self._pausing)[1]]
            self._relist(name)
        while self._ready and not self._is_listed(self._ready[0]):
            heappop(self._ready)
        return -self._ready[0][0] if self._ready else -math.inf

    def first_ready(self, now: float) -> list[str]:
        """The host of the next visit, if there is one."""
        self.best_ready(now)
        return [entry[2] for entry in self._ready[:1]]

    def _is_listed(self, entry: _Entry) -> bool:
        return (host := self._hosts.get(entry[2])) is not None and host.listed is entry

    def lease(
        self, now: float, *, errands_only: bool = False, unless: Callable[[str], bool] | None = None
    ) -> Visit | None:
        """The next visit. Its host is taken until `release`.

        A host for which `unless` holds is passed over, if any other is ready.
        """
        best = self.best_ready(now)
        if not self._ready or (errands_only and best < math.inf):
            return None
        entry = self._ready[0]
        if unless and unless(entry[2]):
            others = (it for it in self._ready if self._is_listed(it) and not unless(it[2]))
            entry = min(others, default=entry)
        host = self._hosts[entry[2]]
        self._list(host, None)
        self._busy[entry[2]] = now
        if host.errands:
            self.errand_count -= 1
            return host.errands.popleft()
        return self.pages.pop(entry[1])

    def release(self, name: str, ready_at: float) -> None:
        self._busy[name] = ready_at
        heappush(self._pausing, (ready_at, name))

    def busy_hosts(self, leased_after: float, ready_before: float) -> list[str]:
        """Those that should soon be ready."""
        return [name for name, when in self._busy.items() if leased_after < when < ready_before]

    def ready_at(self, name: str) -> float:
        return self._busy.get(name, -math.inf)

    def next_wake(self) -> float:
        return self._pausing[0][0] if self._pausing else math.inf

    def first_waiting(self, *, errands_only: bool = False) -> tuple[float, str] | None:
        """Of the pausing hosts that have work, the first to be ready, and when."""
        waiting = (
            (when, name)
            for when, name in self._pausing
            if (self._hosts[name].errands if errands_only else self._best(name))
        )
        return min(waiting, default=None)

    def best_priority(self, name: str) -> float:
        entry = self._best_page(self._hosts[name]) if name in self._hosts else None
        return -entry[0] if entry else -math.inf

    def reprioritise(self, priorities: Mapping[int, float]) -> None:
        """Set priorities, up or down. What was put first or last keeps its place."""
        for url_id, visit in self.pages.items():
            if url_id in priorities and LAST_PRIORITY < visit.priority < START_PRIORITY:
                visit.priority = priorities[url_id]
        self._rebuild(self.pages.values())

    def shed(self) -> list[Visit]:
        """Give up the least promising pages, down to three quarters of the capacity.

        A third of those that stay are each host's best few: the best pages overall may all be
        on one host, and the crawl would then run at that host's pace.
        """
        ranked = sorted(self.pages.values(), key=attrgetter("id"))
        ranked.sort(key=attrgetter("priority"), reverse=True)  # quicker than one sort by pairs
        kept, shed = ranked[: self.capacity // 2], []
        room = self.capacity // 4
        share = max(1, room // max(1, len(self._hosts)))
        counts: dict[str, int] = {}
        for visit in ranked[len(kept) :]:
            counts[visit.host] = count = counts.get(visit.host, 0) + 1
            if count <= share and room:
                kept.append(visit)
                room -= 1
            else:
                shed.append(visit)
        self.pages = {visit.id: visit for visit in kept}
        self._rebuild(kept)
        return shed

    def _new_host(self, name: str) -> _Host:
        host = self._hosts[name] = _Host()
        return host

    def _best_page(self, host: _Host) -> _Entry | None:
        while host.pages:
            entry = host.pages[0]
            visit = self.pages.get(entry[1])
            if visit is not None and visit.priority == -entry[0]:
                return entry
            heappop(host.pages)
        return None

    def _best(self, name: str) -> _Entry | None:
        host = self._hosts[name]
        if host.errands:
            return (-math.inf, host.errands[0].id, name)
        return None if host.holds else self._best_page(host)

    def _list(self, host: _Host, entry: _Entry | None) -> None:
        self.hosts_ready += (entry is not None) - (host.listed is not None)
        host.listed = entry
        if entry is not None:
            heappush(self._ready, entry)
            if len(self._ready) > 4 * len(self._hosts) + 1_000:
                self._ready = [other.listed for other in self._hosts.values() if other.listed]
                heapify(self._ready)

    def _relist(self, name: str) -> None:
        host = self._hosts[name]
        if name not in self._busy:
            self._list(host, self._best(name))
            if host.listed is None and not host.holds:
                del self._hosts[name]

    def _rebuild(self, visits: Iterable[Visit]) -> None:
        hosts = self._hosts
        for host in hosts.values():
            host.pages = []
        for visit in visits:
            hosts[visit.host].pages.append((-visit.priority, visit.id, visit.host))
        for name, host in list(hosts.items()):
            heapify(host.pages)
            self._relist(name)
