"""A recrawl's round: pages that are asked for again, and a ledger that queues nothing else."""

import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hubwalk.core.records import CAPTURED_STATES, MEANINGS, Outcome, State
from hubwalk.core.urls import host_of, origin_of
from hubwalk.crawler.budget import Budget, Tally
from hubwalk.crawler.frontier import START_PRIORITY, Frontier, Visit
from hubwalk.crawler.ledger import Candidate, KnownUrls, Ledger, Way
from hubwalk.crawler.scope import Scope
from hubwalk.store.batch import CaptureRow
from hubwalk.store.history import History


@dataclass(frozen=True)
class Round:
    url_ids: NDArray[np.int64]  # in the order to take them up
    urgencies: NDArray[np.float64]  # from 0 to 1
    pages: int  # how many of them are no sitemaps or feeds
    # Its own budgets: those in the settings are the crawl's.
    max_pages: int | None
    max_bytes: int | None
    max_time: float | None
    zones: int  # the private address ranges opened to pages that no link led to


class RoundLedger(Ledger):
    """In memory a page that is due is queued like a new one, and so meets every rule of a crawl.

    In the catalogue it keeps its state, and whatever becomes of it is a capture.
    """

    def __init__(
        self,
        known: KnownUrls,
        scope: Scope,
        budget: Budget,
        frontier: Frontier,
        plan: Round,
        tally: Tally,
        run_id: int,
        troubles: Mapping[str, str],
    ) -> None:
        super().__init__(known, scope, budget, frontier)
        self.plan, self._tally, self._run_id, self._troubles = plan, tally, run_id, troubles
        self._fed = 0
        self._is_due = np.zeros(len(self.states), np.bool_)

    @property
    def has_more(self) -> bool:
        return self._fed < len(self.plan.url_ids)

    @property
    def wants_more(self) -> bool:
        has_room = len(self._frontier.pages) <= self._frontier.capacity // 2
        return self.has_more and has_room and not self._budget.pages_spent

    def is_due(self, url_id: int) -> bool:
        return url_id < len(self._is_due) and bool(self._is_due[url_id])

    async def feed(self, history: History) -> None:
        if not self.wants_more:
            return
        part = slice(self._fed, self._fed + max(1, self._frontier.capacity // 2))
        ids = self.plan.url_ids[part].tolist()
        urgencies = dict(zip(ids, self.plan.urgencies[part].tolist(), strict=True))
        for row in await history.urls(ids):
            self._is_due[row.id] = True
            if row.found_on is None:
                self.zones[row.id] |= self.plan.zones
            self._queue(row.id, row.url, urgencies[row.id], row.found_on)
        self._fed += len(ids)

    def _queue(self, url_id: int, url: str, urgency: float, found_on: int | None) -> None:
        """As a start URL, which is neither folded nor taken for a trap."""
        self.states[url_id] = State.QUEUED
        self._frontier.add(Visit(url_id, url, host_of(url), START_PRIORITY + urgency, found_on))

    def count_queued(self) -> int:
        return len(self._frontier.pages) + len(self.plan.url_ids) - self._fed

    def offer(
        self, ids: Sequence[int], urls: Sequence[str], priorities: Iterable[float], way: Way
    ) -> None:
        """Where a page has moved to is fetched now, however it was known before."""
        priorities = list(priorities)
        super().offer(ids, urls, priorities, way)
        if way.chain and self.states[ids[0]] in (State.SHELVED, State.NOT_FOLLOWED):
            self._admit([(ids[0], urls[0], priorities[0])], way)

    def verdict(
        self, url_id: int, url: str, host: str, priority: float, found_on: int | None
    ) -> State | None:
        if priority < START_PRIORITY:
            return super().verdict(url_id, url, host, priority, found_on)
        return self.scope.verdict(url, host, 0, named=self.is_due(url_id))

    def _admit(self, links: Iterable[Candidate], way: Way) -> None:
        others = []
        for url_id, url, priority in links:
            if self.is_due(url_id):  # its server is back
                self._queue(url_id, url, 0.0, way.found_on)
            else:
                others.append((url_id, url, priority))
        super()._admit(others, way)

    def _is_for_later(self, url_id: int, priority: float) -> bool:
        return priority < START_PRIORITY

    def _put_on_shelf(self, best_by_host: Mapping[str, float]) -> None:
        """Only the next crawl looks at the shelf."""

    def _keep_within_capacity(self) -> None:
        """`feed` does."""

    def reopen(self, url_id: int) -> None:
        self.batch.reopened[url_id] = True

    def record(self, visit: Visit, state: State) -> None:
        if not self.is_due(visit.id):
            super().record(visit, state)
            return
        self.states[visit.id] = state
        if state not in (State.QUEUED, *CAPTURED_STATES):
            self._note_unasked(visit, state)
        self.batch.settled.add(visit.id)

    def _note_unasked(self, visit: Visit, state: State) -> None:
        outcome = Outcome.DEAD_HOST.value if state is State.NO_SUCH_HOST else state.label
        detail = self._troubles.get(origin_of(visit.url)) or MEANINGS[state.label]
        is_page = visit.id not in self.listings
        self.batch.captures.append(
            CaptureRow(
                *(self._tally.take_capture_id(), visit.id, self._run_id, time.time()),
                *(outcome, detail),
                is_page=is_page,
            )
        )
