"""When a host may be asked again, and what its robots.txt lets us ask for."""

import math
import time
from dataclasses import dataclass

from hubwalk.config.settings import Settings
from hubwalk.core.records import Exchange, State
from hubwalk.core.sites import SiteSet
from hubwalk.core.urls import host_of, origin_of
from hubwalk.crawler import robots
from hubwalk.crawler.addresses import granted_by
from hubwalk.crawler.frontier import Frontier, Visit
from hubwalk.crawler.responses import (
    REDIRECT_STATUSES,
    describe,
    may_pass,
    redirect_target,
    retry_after_s,
)
from hubwalk.store.batch import RobotsRow

TRIES = 3
LONGEST_ERRAND_WAIT_S = 60


@dataclass(slots=True, eq=False, kw_only=True)
class RobotsVisit(Visit):
    """A robots.txt, or a hop on the way to one. It waits its turn like any other request."""

    origin: str  # whose rules these will be
    zones: int
    hops: int = 0


class Politeness:
    def __init__(self, settings: Settings, frontier: Frontier, quiet_since: float) -> None:
        """`quiet_since` is the last moment at which an earlier run can have asked any host."""
        self._delay_s = settings.delay
        self._blocked = SiteSet(settings.block_sites)
        self._frontier = frontier
        self._quiet_since = quiet_since
        self._files = robots.RobotsCache()
        self._crawl_delays: dict[str, float] = {}  # by host; the longest of its origins'
        # By host; pauses that the frontier knows nothing of.
        self._not_before: dict[str, float] = {}
        self._waiting: dict[str, list[Visit]] = {}  # by origin; pages that need its robots.txt

    def pause_s(self, host: str) -> float:
        return max(self._delay_s, self._crawl_delays.get(host, 0.0))

    def stay_away(self, host: str, seconds: float) -> None:
        self._not_before[host] = time.monotonic() + seconds

    def earliest(self, host: str) -> float:
        """Also after a resume, or where the host's rules came from another host."""
        return max(self._quiet_since + self.pause_s(host), self._not_before.get(host, -math.inf))

    def pause_after(self, visit: Visit, exchange: Exchange, will_retry: bool) -> float:
        """Counted from the end of the response."""
        backoff_s = 2.0 ** (visit.tries - 1) if will_retry else 0.0
        return max(self.pause_s(visit.host), backoff_s, retry_after_s(exchange))

    def should_retry(self, visit: Visit, exchange: Exchange) -> bool:
        if exchange.status in REDIRECT_STATUSES:
            return False
        return visit.tries < TRIES and may_pass(exchange.failure, exchange.status)

    def verdict(self, visit: Visit) -> State | None:
        """QUEUED if robots.txt is still to be fetched, the reason if it says no, else None."""
        file = self._files.get(origin_of(visit.url), time.time())
        return State.QUEUED if file is None else self.verdict_of(file, visit)

    def verdict_of(self, file: RobotsRow, visit: Visit) -> State | None:
        if file.rules is None:
            return State.UNREACHABLE
        self._note_delay(visit.host, file.rules)
        return None if robots.allows(file.rules, visit.url) else State.ROBOTS_DENIED

    def wait_for_robots(self, visit: Visit, zones: int) -> None:
        origin = origin_of(visit.url)
        if origin not in self._waiting:
            self._frontier.hold(visit.host, +1)
            url = f"{origin}/robots.txt"
            self._frontier.add_errand(
                RobotsVisit(-1, url, visit.host, 0, origin=origin, zones=zones)
            )
        self._waiting.setdefault(origin, []).append(visit)

    def read_robots(self, visit: RobotsVisit, exchange: Exchange) -> RobotsRow | None:
        """The result, or None if a redirect or another try was queued."""
        rules, detail = robots.rules_in(exchange), describe(exchange)
        target = redirect_target(exchange) if exchange.status in REDIRECT_STATUSES else None
        if target and visit.hops < robots.MAX_REDIRECTS:
            if host_of(target) not in self._blocked:
                self._frontier.add_errand(
                    RobotsVisit(
                        *(-1, target, host_of(target), 0),
                        origin=visit.origin,
                        zones=granted_by(exchange.address),
                        hops=visit.hops + 1,
                    )
                )
                return None
            rules, detail = None, "it redirects to a blocked site"
        elif (
            rules is None
            and self.should_retry(visit, exchange)
            and retry_after_s(exchange) <= LONGEST_ERRAND_WAIT_S
        ):
            self._frontier.add_errand(visit)
            return None
        return RobotsRow(visit.origin, exchange.started_at, rules, detail)

    def remember(self, file: RobotsRow) -> None:
        self._files.put(file)

    def end_wait(self, origin: str, file: RobotsRow | None) -> list[Visit]:
        """The pages that waited for this file."""
        host = host_of(origin)
        if file is not None:
            self.remember(file)
            self._note_delay(host, file.rules or "")
            if host in self._crawl_delays:
                self.stay_away(host, self.pause_s(host))
        self._frontier.hold(host, -1)
        return self._waiting.pop(origin)

    def _note_delay(self, host: str, rules: str) -> None:
        if (delay_s := robots.crawl_delay_s(rules)) > self.pause_s(host):
            self._crawl_delays[host] = delay_s
