"""The cap on one IP address, across shards: the driver deals out its places. No I/O.

A place passes from one shard to another only after the first has reported it free. A host is an
address with one place, which its owner holds unless another shard's robots.txt redirects there.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Mapping

from hubwalk.crawler.crowds import Crowd, Crowds
from hubwalk.crawler.letters import Need, shard_of

_HOST = "//"
_KEPT_S = 20.0  # a shard keeps unused places so long, unless another wants them
_TURN_S = 1.0  # where there are too few places for one each, shards take turns


class SharedCrowds(Crowds):
    """A shard's."""

    def __init__(self, per_address: int, per_domain: int, owns: Callable[[str], bool]) -> None:
        super().__init__(per_address, per_domain)
        self._owns = owns
        self._granted: dict[str, int] = {}
        self._told: dict[str, Need] = {}
        self._busy: set[str] = set()  # wanted at the last report, or touched since
        self._peaks: defaultdict[str, int] = defaultdict(int)
        self._idle_since: dict[str, float] = {}  # oldest first

    def of(self, host: str, addresses: list[str] | None) -> list[Crowd]:
        """A cap of 0 stands for what the driver grants."""
        shared = [(_HOST + host, 0), *([(min(addresses), 0)] if addresses else [])]
        return [*super().of(host, None), *shared]

    def _cap(self, crowd: Crowd) -> int:
        name, cap = crowd
        if cap or (cap := self._granted.get(name, -1)) >= 0:
            return cap
        return int(name.startswith(_HOST) and self._owns(name.removeprefix(_HOST)))

    def must_ask(self, crowds: list[Crowd]) -> bool:
        return not all(map(self._cap, crowds))

    def turn_away(self, host: str, crowds: list[Crowd], priority: float) -> bool:
        is_turned_away = super().turn_away(host, crowds, priority)
        for crowd in crowds:
            name, cap = crowd
            if not (
                cap or (name.startswith(_HOST) and self._cap(crowd) and name not in self._told)
            ):
                self._busy.add(name)
                wanted = self._wanted(name) + (not is_turned_away)
                self._peaks[name] = max(self._peaks[name], wanted)
        return is_turned_away

    def _wanted(self, name: str) -> int:
        return self._taken.get((name, 0), 0) + len(self._waiting.get((name, 0), ()))

    def grant(self, places: Mapping[str, int]) -> None:
        for name, count in places.items():
            self._granted[name] = count
            self._busy.add(name)
            self._told.pop(name, None)  # the driver waits for an answer
            if (name, 0) in self._waiting:
                self._with_room.add((name, 0))

    def lent_hosts_in(self, places: Mapping[str, int]) -> list[str]:
        """The own ones that come back with these places."""
        hosts = (it.removeprefix(_HOST) for it, count in places.items() if count and _HOST in it)
        return list(filter(self._owns, hosts))

    def needs(
        self, now: float, is_resting: Callable[[str], bool] = lambda _: False
    ) -> dict[str, Need]:
        """Those that have changed. A host is not given up while it `is_resting`."""
        needs, busy = {}, self._busy
        while self._idle_since and now - next(iter(self._idle_since.values())) > _KEPT_S:
            del self._idle_since[name := next(iter(self._idle_since))]
            if name not in busy:
                self._granted.pop(name, None), self._told.pop(name, None)
                needs[name] = Need(self._cap((name, 0)), 0)
        self._busy = set()
        for name in busy:
            held = max(self._cap((name, 0)), self._taken.get((name, 0), 0))
            rests = name.startswith(_HOST) and not held and is_resting(name.removeprefix(_HOST))
            need = Need(held + rests, max(self._wanted(name), self._peaks.pop(name, 0)))
            if self._told.get(name) != need:
                needs[name] = self._told[name] = need
            self._idle_since.pop(name, None)
            if need.wanted or rests:
                self._busy.add(name)
            elif held or not name.startswith(_HOST) or not self._owns(name.removeprefix(_HOST)):
                self._idle_since[name] = now
        return needs


class Permits:
    """The driver's."""

    def __init__(self, per_address: int, shards: int) -> None:
        self._per_address, self._shards = per_address, shards
        self._needs: dict[str, dict[int, Need]] = {}  # by address and shard
        self._unsettled: set[str] = set()

    def note(self, shard: int, needs: Mapping[str, Need]) -> None:
        for name, need in needs.items():
            owner = self._owner(name)
            all_needs = self._needs.setdefault(name, {} if owner is None else {owner: Need(1, 0)})
            all_needs[shard] = need
            self._unsettled.add(name)

    def forget(self, shard: int) -> None:
        """It has died. A new one in its place holds its own hosts, and nothing else."""
        for name, needs in self._needs.items():
            if shard in needs:
                needs[shard] = Need(int(self._owner(name) == shard), 0)
                self._unsettled.add(name)

    def _owner(self, name: str) -> int | None:
        is_host = name.startswith(_HOST)
        return shard_of(name.removeprefix(_HOST), self._shards) if is_host else None

    def places_for(self, shard: int) -> dict[str, int]:
        """What changes for it. What it loses counts as its own until it has confirmed that."""
        places = {}
        for name in list(self._unsettled):
            needs, owner = self._needs[name], self._owner(name)
            cap = self._per_address if owner is None else 1
            shares = self._shares(needs, cap, owner)
            if (need := needs.get(shard)) and shares[shard] != need.held:
                free = cap - sum(it.held for it in needs.values())
                if (count := min(shares[shard], need.held + max(0, free))) != need.held:
                    places[name] = count
                    needs[shard] = need._replace(held=max(count, need.held))
            elif all(it.wanted <= it.held == shares[at] for at, it in needs.items()):
                self._unsettled.remove(name)
                if not any(it.held or it.wanted for at, it in needs.items() if at != owner):
                    del self._needs[name]
        return places

    @staticmethod
    def _shares(needs: Mapping[int, Need], cap: int, owner: int | None) -> dict[int, int]:
        """One for each in turn, while it wants more. The rest stays put, or goes to them."""
        shards = sorted(needs)
        turn = int(time.monotonic() / _TURN_S) % len(shards)
        shards = sorted(shards[turn:] + shards[:turn], key=lambda it: it == owner)
        wanted = {it: max(needs[it].wanted, it == owner) for it in shards}
        shares = dict.fromkeys(shards, 0)
        held, spare = (
            {it: needs[it].held for it in shards},
            {it: cap * bool(wanted[it]) for it in shards},
        )
        for limits in wanted, held, spare:
            while cap and (takers := [it for it in shards if shares[it] < limits[it]][:cap]):
                for it in takers:
                    shares[it] += 1
                cap -= len(takers)
        return shares
