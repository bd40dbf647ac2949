"""Whether a leased page is requested now, later or never, and its place in the budget."""

import math
import time

from hubwalk.core.identity import fingerprint, index_twins
from hubwalk.core.records import State
from hubwalk.core.urls import origin_of
from hubwalk.crawler.frontier import EXAMPLE_PRIORITY, LAST_PRIORITY, START_PRIORITY, Visit
from hubwalk.crawler.parts import Parts
from hubwalk.crawler.politeness import RobotsVisit

# A page under way for longer than this no longer holds back a slow start, or the budget's end.
_PATIENCE_S = 2.5
_LOOK_AGAIN_S = 0.2


class Admission:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._under_way: dict[int, float] = {}  # URL id -> since when, oldest first

    def window_is_full(self, now: float) -> bool:
        under_way = self._under_way
        while under_way and now - under_way[oldest := next(iter(under_way))] > _PATIENCE_S:
            del under_way[oldest]
        return len(under_way) >= self._parts.steering.window()

    def screens_out(self, visit: Visit) -> bool:
        """Deals with a page that needs no request now, and says whether it did."""
        parts = self._parts
        # A stored priority may be from a run with other examples, or have been lowered since.
        if visit.id in parts.follower.late_examples:
            visit.priority = EXAMPLE_PRIORITY
        elif visit.priority >= EXAMPLE_PRIORITY and parts.ledger.examples.isdisjoint(
            (visit.id, *visit.chain)
        ):
            visit.priority = 0.0
        if not visit.paid and self._is_unwanted(visit):
            return True
        if visit.paid and visit.host in parts.ledger.scope.blocked:  # since it took its place
            parts.blocks.retries += [visit] * self._is_retry(visit)
            self.skip(visit, State.BLOCKED)
            return True
        if state := parts.health.parked_as(origin := origin_of(visit.url)):
            parts.health.keep(origin, visit, is_retry=self._is_retry(visit))
            self.skip(visit, state)
            return True
        rules = None if visit.cleared else parts.politeness.rules_for(visit.url)
        if rules and not parts.politeness.allows(rules, visit):
            self.skip(visit, State.ROBOTS_DENIED)
            return True
        return False

    def _is_unwanted(self, visit: Visit) -> bool:
        ledger, traps = self._parts.ledger, self._parts.traps
        state = ledger.verdict(visit.id, visit.url, visit.host, visit.priority, visit.found_on)
        is_full = self._parts.budget.site_is_full(visit.host, with_pending=True)
        if state is None and is_full and visit.priority < EXAMPLE_PRIORITY:
            # Its site's last place is taken, but may be given back.
            self._parts.politeness.stay_away(visit.host, time.monotonic() + _LOOK_AGAIN_S)
        if state is None and visit.priority < START_PRIORITY and visit.id not in ledger.listings:
            trap, is_doubted = traps.verdict(visit) if traps else (None, False)
            if any(ledger.is_loaded(fingerprint(twin)) for twin in index_twins(visit.url)):
                state = State.FOLDED
            elif trap:
                state, ledger.batch.trapped[visit.id] = State.TRAP, trap
            elif is_doubted and visit.priority > LAST_PRIORITY:
                visit.priority = LAST_PRIORITY
                self._parts.frontier.add(visit)
                return True
        if state is not None:
            ledger.record(visit, state)
        return state is not None

    def admits(self, visit: Visit, now: float) -> bool:
        """Gives a page its place in the budget. False if it must wait for its robots.txt first."""
        parts = self._parts
        if not visit.paid:
            parts.budget.pay(visit)
            if visit.priority < EXAMPLE_PRIORITY:
                self._under_way[visit.id] = now
                if parts.turns:
                    parts.turns.count(visit)
        if visit.cleared or parts.politeness.rules_for(visit.url):
            return True
        parts.politeness.wait_for_robots(visit, parts.ledger.zones[visit.id], now)
        return False

    def done(self, visit: Visit) -> None:
        self._under_way.pop(visit.id, None)

    def skip(self, visit: Visit, reason: State) -> None:
        """One that was requested before keeps the outcome that it has."""
        if not self._is_retry(visit):
            self._refund(visit)
            self._parts.ledger.record(visit, reason)

    def put_back(self, visit: Visit) -> None:
        """For a short wait. A page keeps its place in the budget unless its host is slow."""
        parts = self._parts
        wait_s = max(
            parts.politeness.pause_s(visit.host),
            parts.politeness.earliest(visit.host) - time.monotonic(),
        )
        if visit.paid and wait_s <= max(parts.settings.delay, _PATIENCE_S):
            parts.frontier.add_errand(visit)
        else:
            self.give_back(visit)

    def give_back(self, visit: Visit) -> None:
        """For a wait of any length. Only examples and retries keep their place in the budget."""
        if isinstance(visit, RobotsVisit) or (visit.paid and self._keeps_its_place(visit)):
            self._parts.frontier.add_errand(visit)
        else:
            self._refund(visit)
            self._parts.frontier.add(visit)

    def free_overdue(self, now: float) -> None:
        """The last places in the budget should not wait for a robots.txt that is long in coming."""
        for pages in self._parts.politeness.waiting_since(now - _PATIENCE_S):
            for page in [page for page in pages if not self._keeps_its_place(page)]:
                pages.remove(page)
                self.give_back(page)

    def may_free_a_place(self) -> bool:
        waiting = self._parts.politeness.waiting_since(math.inf)
        return any(not self._keeps_its_place(page) for pages in waiting for page in pages)

    def _is_retry(self, visit: Visit) -> bool:
        return self._parts.ledger.states[visit.id] == State.RETRY

    def _keeps_its_place(self, visit: Visit) -> bool:
        return self._is_retry(visit) or visit.priority >= EXAMPLE_PRIORITY

    def _refund(self, visit: Visit) -> None:
        if visit.paid:
            self._parts.budget.refund(visit)
        self.done(visit)
