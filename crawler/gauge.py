"""A crawl's progress, read off its parts."""

import time
from collections import deque

from hubwalk.core.records import Progress
from hubwalk.crawler.parts import Parts
from hubwalk.crawler.visits import Visits

_RATE_WINDOW_S = 5.0


class Gauge:
    def __init__(self, parts: Parts, visits: Visits) -> None:
        self._parts = parts
        self._visits = visits
        self._started = time.monotonic()
        self._counts = deque([(self._started, parts.tally.pages)])

    def read(self, in_flight: int, doing: str | None) -> Progress:
        parts, now = self._parts, time.monotonic()
        tally = parts.tally
        while len(self._counts) > 1 and now - self._counts[1][0] > _RATE_WINDOW_S:
            self._counts.popleft()
        then, pages_then = self._counts[0]
        self._counts.append((now, tally.pages))
        return Progress(
            pages=tally.pages,
            max_pages=max(parts.round.plan.pages, tally.pages)
            if parts.round
            else parts.settings.max_pages,
            ok=tally.ok,
            relevant=len(tally.relevant) if parts.settings.has_topic else None,
            errors=max(0, tally.pages - tally.without_error),
            queued=parts.ledger.count_queued(),
            pages_per_s=(tally.pages - pages_then) / max(now - then, 1e-3),
            in_flight=in_flight,
            hosts_ready=parts.frontier.hosts_ready,
            hosts_pausing=parts.frontier.hosts_pausing,
            waiting_for=doing or self._waiting_for(in_flight, now),
            elapsed_s=now - self._started,
            is_dry=parts.settings.chosen_strategy != "bfs" and parts.follower.is_dry(),
        )

    def _waiting_for(self, in_flight: int, now: float) -> str:
        parts = self._parts
        if self._visits.network.is_out:
            return "the network to come back"
        if in_flight >= parts.settings.concurrency:
            return "a free slot"
        if parts.budget.pages_spent:
            return "the last pages"
        if parts.frontier.hosts_ready and self._visits.admission.window_is_full(now):
            return "the topic model to learn (slow start)"
        if parts.turns and parts.turns.is_waiting:
            return "a host with better pages than the idle ones have"
        if crowd := parts.crowds.fullest():
            return f"a turn among the hosts of {crowd}"
        if not in_flight and (waiting := parts.frontier.first_waiting()):
            return f"the pause on {waiting[1]} ({max(0, waiting[0] - now):.1f} s)"
        if not in_flight and (server := parts.health.awaited()):
            return f"another try at {server}, which is failing"
        return f"{in_flight} {'response' if in_flight == 1 else 'responses'}"
