"""Which page goes next in a focused crawl: mostly the best, and never only one site's.

The frontier offers the best page among the hosts that are ready. Taking it always would spend the
budget on poor pages whenever the good hosts pause, and on one site whenever they do not.
"""

import math
from collections import Counter, deque

from hubwalk.core.sites import domain_of
from hubwalk.crawler.frontier import START_PRIORITY, Frontier, Visit

_EXPLORE_EVERY = 5  # pages; this turn goes to a page that the rules below would keep waiting
_RECENT = 40
_LARGE_SHARE = 0.7
# A page waits while a busy host has one whose chance of being relevant is higher by this much.
_CHANCE_GAP = 0.35
_PATIENCE_S = 1.5  # beyond the delay, for that host


def _chance(priority: float) -> float:
    return 0.5 + 0.5 * math.tanh(priority / 2)


class Turns:
    def __init__(self, frontier: Frontier, delay_s: float) -> None:
        self._frontier = frontier
        self._delay_s = delay_s
        self._recent: deque[str] = deque()
        self._counts: Counter[str] = Counter()
        self._since_exploring = 0
        self._bar, self._bar_holds_for = 0.0, 0
        self.is_waiting = False  # for a better page than those that are ready

    def lease(self, now: float) -> Visit | None:
        frontier = self._frontier
        self.is_waiting = False
        if (best := frontier.best_ready(now)) >= START_PRIORITY or best == -math.inf:
            return frontier.lease(now)
        if self._since_exploring >= _EXPLORE_EVERY - 1:
            if large := self._large_site():
                return frontier.lease(now, unless=lambda host: domain_of(host) == large)
        elif self._is_outdone(_chance(best), now):
            self.is_waiting = True
            return None
        return frontier.lease(now)

    def count(self, visit: Visit) -> None:
        """A page that has taken its place in the budget."""
        self._since_exploring = (self._since_exploring + 1) % _EXPLORE_EVERY
        self._recent.append(site := domain_of(visit.host))
        self._counts[site] += 1
        if len(self._recent) > _RECENT:
            self._counts[oldest := self._recent.popleft()] -= 1
            if not self._counts[oldest]:
                del self._counts[oldest]

    def _large_site(self) -> str | None:
        [(site, count)] = self._counts.most_common(1)
        return site if count > _LARGE_SHARE * _RECENT else None

    def _is_outdone(self, chance: float, now: float) -> bool:
        # With many hosts busy, looking at them all for each page would cost more than it saves.
        self._bar_holds_for -= 1
        if self._bar_holds_for < 0 or chance < self._bar:
            busy = self._frontier.busy_priorities(
                now - _PATIENCE_S, now + self._delay_s + _PATIENCE_S
            )
            best = max((it for it in busy if it < START_PRIORITY), default=-math.inf)
            self._bar, self._bar_holds_for = _chance(best) - _CHANCE_GAP, len(busy) // 8
        return chance < self._bar
