"""Which hosts have queued URLs that lie only in the catalogue, and which to read back next."""

import math
from heapq import heappop, heappush


class Shelf:
    def __init__(self) -> None:
        self._best: dict[str, float] = {}  # by host; at least its best shelved priority
        self._due: list[tuple[float, str]] = []  # (-best, host)
        self._due_at: dict[str, float] = {}  # a host's one valid entry there

    def __len__(self) -> int:
        """The number of hosts."""
        return len(self._best)

    def put(self, host: str, priority: float) -> None:
        self._best[host] = max(priority, self._best.get(host, priority))

    def check(self, host: str, best_in_memory: float) -> None:
        """A host is due once the shelf has something better for it than the frontier has."""
        best = self._best.get(host, -math.inf)
        if best > best_in_memory and best != self._due_at.get(host):
            self._due_at[host] = best
            heappush(self._due, (-best, host))

    def has_due(self, above: float) -> bool:
        while self._due and self._due_at.get(self._due[0][1]) != -self._due[0][0]:
            heappop(self._due)
        return bool(self._due) and -self._due[0][0] > above

    def take_due(self, count: int, above: float) -> list[str]:
        """The most promising due hosts. They leave the shelf, until `put` says what is left."""
        hosts: list[str] = []
        while len(hosts) < count and self.has_due(above):
            host = heappop(self._due)[1]
            del self._due_at[host], self._best[host]
            hosts.append(host)
        return hosts
