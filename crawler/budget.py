"""Pages, bytes and time: what a crawl may spend, and what it has."""

import sys
from collections import Counter
from dataclasses import dataclass

from hubwalk.config.settings import Settings
from hubwalk.core.records import Outcome, StopReason
from hubwalk.core.sites import site_of
from hubwalk.crawler.frontier import Visit


@dataclass
class Tally:
    """Totals over the whole snapshot, or over a recrawl."""

    next_capture: int
    pages: int
    ok: int
    without_error: int
    relevant: set[int]  # capture ids

    def take_capture_id(self) -> int:
        self.next_capture += 1
        return self.next_capture - 1

    def count(self, outcome: Outcome, *, is_first: bool, after_redirect: bool) -> None:
        """A URL counts once, by its latest outcome."""
        self.pages += is_first
        self.ok += outcome in (Outcome.OK, Outcome.UNCHANGED)
        self.without_error += (not outcome.is_error) - after_redirect


class Budget:
    """A page takes its place before it is requested, so requests at once cannot overshoot."""

    def __init__(self, settings: Settings, started: float) -> None:
        self._settings = settings
        self._started = started
        self.taken = 0
        self._by_site: Counter[str] = Counter()  # pages requested
        self._pending: Counter[str] = Counter()  # places taken that may yet be given back
        self.bytes = 0
        self.allowance = self._limit = settings.max_pages

    def allow(self, pages: int, *, is_final: bool) -> None:
        """For a shard: its pages in all, for now or for good."""
        self.allowance, self._limit = pages, pages if is_final else sys.maxsize

    def count(self, host: str, pages: int) -> None:
        self.taken += pages
        if self._settings.max_pages_per_site:
            self._by_site[site_of(host)] += pages

    def pay(self, visit: Visit) -> None:
        visit.paid = True
        self.reserve(visit.host, 1)

    def refund(self, visit: Visit) -> None:
        """For a page that was not requested after all."""
        visit.paid = False
        self.reserve(visit.host, -1)

    def reserve(self, host: str, places: int) -> None:
        self.taken += places
        if self._settings.max_pages_per_site:
            self._pending[site_of(host)] += places

    def site_is_full(self, host: str, *, with_pending: bool = False) -> bool:
        if (limit := self._settings.max_pages_per_site) is None:
            return False
        site = site_of(host)
        return self._by_site[site] + with_pending * self._pending[site] >= limit

    @property
    def pages_spent(self) -> bool:
        return self.taken >= self._limit

    @property
    def has_room(self) -> bool:
        """For another page just now."""
        return self.taken < self.allowance

    def ended(self, now: float) -> StopReason | None:
        """The budget that forbids any further request, if one does."""
        settings = self._settings
        if settings.max_time is not None and now - self._started >= settings.max_time:
            return StopReason.MAX_TIME
        if settings.max_bytes is not None and self.bytes >= settings.max_bytes:
            return StopReason.MAX_BYTES
        return None
