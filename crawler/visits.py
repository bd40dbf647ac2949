"""One URL's way from the frontier, past robots.txt and the fetcher, to the recorder."""

import time
from collections.abc import Coroutine
from typing import Any

from hubwalk.core.records import State
from hubwalk.crawler import robots
from hubwalk.crawler.fetcher import AddressRefused, Fetcher
from hubwalk.crawler.frontier import EXAMPLE_PRIORITY, Visit
from hubwalk.crawler.pagework import archive
from hubwalk.crawler.parts import Parts
from hubwalk.crawler.politeness import RobotsVisit
from hubwalk.store.batch import RobotsRow

# A page under way for longer than this no longer holds back a slow start.
_PATIENCE_S = 2.5


class Visits:
    def __init__(self, parts: Parts, fetcher: Fetcher) -> None:
        self._parts = parts
        self._fetcher = fetcher
        self._under_way: dict[int, float] = {}  # URL id -> since when, oldest first

    def window_is_full(self, now: float) -> bool:
        under_way = self._under_way
        while under_way and now - under_way[oldest := next(iter(under_way))] > _PATIENCE_S:
            del under_way[oldest]
        return len(under_way) >= self._parts.steering.window()

    def begin(self, visit: Visit, now: float) -> Coroutine[Any, Any, None] | None:
        """The request to make for a leased visit, or None if it is dealt with."""
        parts = self._parts
        if not isinstance(visit, RobotsVisit) and not self._may_request(visit, now):
            self._release(visit.host, now)
            return None
        if now < (earliest := parts.politeness.earliest(visit.host)):
            self._put_back(visit)
            self._release(visit.host, earliest)
            return None
        if isinstance(visit, RobotsVisit):
            return self._fetch_robots(visit)
        return self._fetch_page(visit)

    def _may_request(self, visit: Visit, now: float) -> bool:
        parts = self._parts
        if not visit.paid:
            if verdict := parts.ledger.verdict(
                visit.id, visit.url, visit.host, visit.priority, visit.found_on
            ):
                parts.ledger.record(visit, verdict)
                return False
            parts.budget.pay(visit)
            if visit.priority < EXAMPLE_PRIORITY:
                self._under_way[visit.id] = now
        verdict = parts.politeness.verdict(visit)
        if verdict is State.QUEUED:
            parts.politeness.wait_for_robots(visit, parts.ledger.zones[visit.id])
        elif verdict is not None:
            self._skip(visit, verdict)
        return verdict is None

    def _is_first_request(self, visit: Visit) -> bool:
        return (
            not isinstance(visit, RobotsVisit)
            and self._parts.ledger.states[visit.id] != State.RETRY
        )

    def _refund(self, visit: Visit) -> None:
        self._parts.budget.refund(visit)
        self._under_way.pop(visit.id, None)

    def _skip(self, visit: Visit, reason: State) -> None:
        if self._is_first_request(visit):
            self._refund(visit)
            self._parts.ledger.record(visit, reason)

    def _put_back(self, visit: Visit) -> None:
        """A page keeps its place in the budget, unless its host asks for a long wait."""
        parts = self._parts
        is_slow = parts.politeness.pause_s(visit.host) > max(parts.settings.delay, _PATIENCE_S)
        if is_slow and self._is_first_request(visit):
            self._refund(visit)
            parts.frontier.add(visit)
        else:
            parts.frontier.add_errand(visit)

    def _release(self, host: str, ready_at: float) -> None:
        self._parts.frontier.release(host, ready_at)
        self._parts.ledger.check_shelf(host)

    async def _fetch_page(self, visit: Visit) -> None:
        parts = self._parts
        max_bytes, zones = parts.settings.max_page_bytes, parts.ledger.zones[visit.id]
        try:
            exchange = await self._fetcher.fetch(visit.url, visit.host, zones, max_bytes)
        except AddressRefused:
            self._skip(visit, State.PRIVATE_ADDRESS)
            self._release(visit.host, time.monotonic())
            return
        ended = time.monotonic()
        visit.tries += 1
        will_retry = parts.politeness.should_retry(visit, exchange)
        reading = await parts.desk.read(exchange)
        parts.budget.bytes += len(exchange.body)
        parts.recorder.record(visit, exchange, reading, will_retry)
        self._under_way.pop(visit.id, None)
        if will_retry:
            parts.frontier.add_errand(visit)
        self._release(visit.host, ended + parts.politeness.pause_after(visit, exchange, will_retry))

    async def _fetch_robots(self, visit: RobotsVisit) -> None:
        parts = self._parts
        try:
            exchange = await self._fetcher.fetch(
                visit.url, visit.host, visit.zones, robots.MAX_BYTES
            )
        except AddressRefused:
            if visit.hops:
                detail = "it redirects to a private address"
                self._robots_known(RobotsRow(visit.origin, time.time(), None, detail))
            else:
                for page in parts.politeness.end_wait(visit.origin, None):
                    self._skip(page, State.PRIVATE_ADDRESS)
            self._release(visit.host, time.monotonic())
            return
        ended = time.monotonic()
        visit.tries += 1
        if records := archive(exchange):
            parts.writer.warc.append(records.data, exchange.started_at)
        if file := parts.politeness.read_robots(visit, exchange):
            self._robots_known(file)
        will_retry = file is None and parts.politeness.should_retry(visit, exchange)
        self._release(visit.host, ended + parts.politeness.pause_after(visit, exchange, will_retry))

    def _robots_known(self, file: RobotsRow) -> None:
        self._parts.ledger.batch.robots.append(file)
        for page in self._parts.politeness.end_wait(file.origin, file):
            self._put_back(page)
