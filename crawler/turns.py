"""Which page goes next in a focused crawl: mostly the best, and never only one site's.

The frontier offers the best page among the hosts that are ready. Taking it always would spend the
budget on poor pages whenever the good hosts are busy, and on one site whenever they are not.
"""

import math
from collections import Counter, deque

from hubwalk.core.sites import domain_of
from hubwalk.crawler.frontier import START_PRIORITY, Frontier, Visit

_EXPLORE_EVERY = 5  # pages; this turn goes to a page that the rules below would keep waiting
_RECENT = 40
_LARGE_SHARE = 0.7
# A page waits while a busy host has a promising one whose odds are twice its own. In log-odds:
_PROMISING, _GAP = -2.0, 0.7
_PATIENCE_S = 1.5  # beyond the delay, for that host
# Waiting costs speed, so it stops while fewer than this of the last promising pages were relevant.
_FEWEST_FINDS, _PROMISES = 8, 120
_FAILURES = 2  # in a row, and a host is not waited for


class Turns:
    def __init__(self, frontier: Frontier, delay_s: float) -> None:
        self._frontier = frontier
        self._delay_s = delay_s
        self._recent: deque[str] = deque(maxlen=_RECENT)  # their sites
        self._since_exploring = 0
        self._promises_kept = deque([True] * _PROMISES, maxlen=_PROMISES)
        self._failures: Counter[str] = Counter()  # by host, of promising pages
        self._bar, self._bar_holds_for = -math.inf, 0
        self.bar_of_others = -math.inf  # in a cluster
        self.is_waiting = False  # for a better page than those that are ready

    def lease(self, now: float) -> Visit | None:
        frontier = self._frontier
        self.is_waiting = False
        if (best := frontier.best_ready(now)) >= START_PRIORITY or best == -math.inf:
            return frontier.lease(now)
        if self._since_exploring >= _EXPLORE_EVERY - 1:
            [(site, count)] = Counter(self._recent).most_common(1)
            if count > _LARGE_SHARE * _RECENT:
                return frontier.lease(now, unless=lambda host: domain_of(host) == site)
        elif self._is_outdone(best, now):
            self.is_waiting = True
            return None
        return frontier.lease(now)

    def count(self, visit: Visit) -> None:
        """A page that has taken its place in the budget."""
        self._since_exploring = (self._since_exploring + 1) % _EXPLORE_EVERY
        self._recent.append(domain_of(visit.host))

    def note(self, visit: Visit, *, gave_news: bool, is_relevant: bool) -> None:
        """What came of a page."""
        if gave_news:
            self._failures.pop(visit.host, None)
        if visit.priority > _PROMISING:
            self._promises_kept.append(is_relevant)
            if not gave_news:
                self._failures[visit.host] += 1

    def _is_outdone(self, priority: float, now: float) -> bool:
        # With many hosts busy, looking at them all for each page would cost more than it saves.
        self._bar_holds_for -= 1
        if self._bar_holds_for < 0 or priority < self._bar:
            busy = self._busy_hosts(now)
            self._bar, self._bar_holds_for = self._bar_set_by(busy), len(busy) // 8
        return priority < max(self._bar, self.bar_of_others)

    def bar_for_others(self, now: float) -> float:
        """To another shard, a host that is ready here is as good as busy."""
        return self._bar_set_by([*self._busy_hosts(now), *self._frontier.first_ready(now)])

    def _busy_hosts(self, now: float) -> list[str]:
        return self._frontier.busy_hosts(now - _PATIENCE_S, now + self._delay_s + _PATIENCE_S)

    def _bar_set_by(self, hosts: list[str]) -> float:
        bar = -math.inf
        for host in hosts if sum(self._promises_kept) >= _FEWEST_FINDS else ():
            best = self._frontier.best_priority(host)
            if _PROMISING < best < START_PRIORITY and self._failures[host] < _FAILURES:
                # Among pages that are likely to be relevant, the order matters little.
                bar = max(bar, min(best - _GAP, 0.0))
        return bar
