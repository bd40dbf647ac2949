"""One URL's way from the frontier, past robots.txt and the fetcher, to the recorder."""

import time
from collections.abc import Coroutine
from typing import Any

from hubwalk.core.records import Exchange, Outcome, State
from hubwalk.core.urls import identity
from hubwalk.crawler import robots
from hubwalk.crawler.fetcher import AddressRefused, Fetcher
from hubwalk.crawler.frontier import EXAMPLE_PRIORITY, Visit
from hubwalk.crawler.pagework import Reading, archive
from hubwalk.crawler.parts import Parts
from hubwalk.crawler.politeness import TRIES, RobotsVisit
from hubwalk.crawler.responses import retry_after_s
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
        verdict = None if visit.cleared else parts.politeness.verdict(visit)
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
        """A page keeps its place in the budget unless its host is slow; an example always does."""
        parts = self._parts
        is_slow = parts.politeness.pause_s(visit.host) > max(parts.settings.delay, _PATIENCE_S)
        if is_slow and self._is_first_request(visit) and visit.priority < EXAMPLE_PRIORITY:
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
        reading = await parts.desk.read(exchange)
        spelling = _other_spelling(visit, reading)
        will_retry = bool(spelling) or parts.politeness.should_retry(visit, exchange)
        parts.budget.bytes += len(exchange.body)
        parts.recorder.record(visit, exchange, reading, will_retry)
        self._under_way.pop(visit.id, None)
        if will_retry:
            visit.url = spelling or visit.url
            parts.frontier.add_errand(visit)
        self._pause(visit, exchange, ended, will_retry and not spelling)

    def _pause(self, visit: Visit, exchange: Exchange, ended: float, has_failed: bool) -> None:
        if asked_s := retry_after_s(exchange):
            self._parts.ledger.batch.pauses[visit.host] = time.time() + asked_s
        pause_s = self._parts.politeness.pause_after(visit, exchange, has_failed)
        self._release(visit.host, ended + pause_s)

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
        self._pause(visit, exchange, ended, will_retry)

    def _robots_known(self, file: RobotsRow) -> None:
        self._parts.ledger.batch.robots.append(file)
        for page in self._parts.politeness.end_wait(file.origin, file):
            if verdict := self._parts.politeness.verdict_of(file, page):
                self._skip(page, verdict)
            else:
                page.cleared = True
                self._put_back(page)


def _other_spelling(visit: Visit, reading: Reading) -> str | None:
    """A redirect from /%7Eann to /~ann stays on one URL, but is no loop."""
    if reading.outcome is not Outcome.REDIRECT or visit.tries >= TRIES:
        return None
    [target] = reading.urls
    return target if target != visit.url and identity(target) == identity(visit.url) else None
