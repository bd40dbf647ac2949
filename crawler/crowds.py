"""Caps on the hosts of one IP address, and of one domain, that are busy at once.

No I/O, and it is told the time.
"""

import math
from heapq import heappop, heappush

from hubwalk.core.sites import domain_of, is_address

Crowd = tuple[str, int]  # an address or a domain, and its cap


class Crowds:
    """A host keeps its places through the pause after its request, so a cap bounds the rate too."""

    def __init__(self, per_address: int, per_domain: int) -> None:
        self._per_address = per_address
        self._per_domain = per_domain
        self._taken: dict[Crowd, int] = {}
        self._places: dict[str, list[Crowd]] = {}  # by host with a request under way
        self._freeing: list[tuple[float, list[Crowd]]] = []  # earliest first
        self._waiting: dict[Crowd, list[tuple[float, str]]] = {}  # (-priority, host), best first
        self._with_room: set[Crowd] = set()  # holds each that has room and a host waiting

    def of(self, host: str, addresses: list[str] | None) -> list[Crowd]:
        crowds = [] if is_address(host) else [(domain_of(host), self._per_domain)]
        return [*crowds, (min(addresses), self._per_address)] if addresses else crowds

    def _cap(self, crowd: Crowd) -> int:
        return crowd[1]

    def must_ask(self, crowds: list[Crowd]) -> bool:
        """Whether a place in one must first come from the driver of a cluster."""
        return False

    def turn_away(self, host: str, crowds: list[Crowd], priority: float) -> bool:
        """If one is full, the host waits there until `due` names it."""
        for crowd in crowds:
            if self._taken.get(crowd, 0) >= self._cap(crowd):
                heappush(self._waiting.setdefault(crowd, []), (-priority, host))
                return True
        return False

    def enter(self, host: str, crowds: list[Crowd]) -> None:
        self._places[host] = crowds
        for crowd in crowds:
            self._taken[crowd] = self._taken.get(crowd, 0) + 1

    def leave(self, host: str, at: float) -> None:
        if crowds := self._places.pop(host, None):
            heappush(self._freeing, (at, crowds))

    def due(self, now: float) -> list[str]:
        """Waiting hosts for which there is room. If they do not take it, the next call has more."""
        while self._freeing and self._freeing[0][0] <= now:
            for crowd in heappop(self._freeing)[1]:
                if others := self._taken.pop(crowd) - 1:
                    self._taken[crowd] = others
                if crowd in self._waiting:
                    self._with_room.add(crowd)
        hosts: list[str] = []
        for crowd in list(self._with_room):
            waiting, room = (
                self._waiting[crowd],
                max(0, self._cap(crowd) - self._taken.get(crowd, 0)),
            )
            hosts += [heappop(waiting)[1] for _ in range(min(room, len(waiting)))]
            if not waiting:
                del self._waiting[crowd]
            if not waiting or not room:
                self._with_room.remove(crowd)
        return hosts

    def next_wake(self, now: float) -> float:
        if self._with_room:
            return now + 0.01
        return self._freeing[0][0] if self._waiting and self._freeing else math.inf

    def fullest(self) -> str | None:
        """The address or domain for which most hosts wait."""
        return max(self._waiting, key=lambda crowd: len(self._waiting[crowd]), default=[None])[0]
