"""Which sitemaps and feeds to read, and when."""

from collections import Counter
from collections.abc import Iterable, Sequence

from hubwalk.config.settings import Settings
from hubwalk.core.sites import domain_of
from hubwalk.core.urls import Base, host_of, origin_of
from hubwalk.crawler.frontier import LAST_PRIORITY
from hubwalk.crawler.ledger import Ledger, Way
from hubwalk.crawler.politeness import Politeness

MAX_NESTING = 3  # indexes above a sitemap; the protocol allows one
MAX_PER_DOMAIN = 5_000
MAX_FEEDS_PER_HOST = 3  # a blog has another for the comments on each post
# A listing ranks below the pages that the one before it gave, so it is read once they run short.
_FIRST_STEP, _STEP = 1.5, 1.0


class Discovery:
    def __init__(
        self, settings: Settings, ledger: Ledger, politeness: Politeness, hosts: Iterable[str]
    ) -> None:
        """`hosts` has the host of each listing that is known."""
        self._settings = settings
        self._ledger = ledger
        self._politeness = politeness
        self._by_domain = Counter(map(domain_of, hosts))
        self._feeds: dict[str, set[str]] = {}  # by host
        self._origins: set[str] = set()  # whose robots.txt was looked at

    def near(self, url: str, feeds: Sequence[str], priority: float, way: Way) -> None:
        """Queue what a page and its robots.txt name. `way` and `priority` are its links'."""
        settings, origin = self._settings, origin_of(url)
        if not settings.sitemaps or way.depth >= (settings.max_depth or way.depth + 1):
            return
        named: list[str] = []
        if origin not in self._origins and (rules := self._politeness.rules_for(url)):
            self._origins.add(origin)
            named += filter(None, map(Base(f"{origin}/robots.txt").page, rules.sitemaps))
            if not named and way.depth == 1 and not settings.has_topic:  # a site to be mapped
                self._offer([f"{origin}/sitemap.xml"], LAST_PRIORITY + 2 * _FIRST_STEP, way, 0)
        for feed in feeds:
            known = self._feeds.setdefault(host_of(url), set())
            if len(known) < MAX_FEEDS_PER_HOST and feed not in known:
                known.add(feed)
                named.append(feed)
        self._offer(named, priority - _FIRST_STEP, way, 0)

    def within(self, index_id: int, sitemaps: Sequence[str], priority: float, way: Way) -> int:
        """Queue what an index names. Returns how many of them are past a limit."""
        nesting = self._ledger.listings.get(index_id, 0) + 1
        if nesting > MAX_NESTING:
            return len(sitemaps)
        return self._offer(sitemaps, min(priority, 0.0), way, nesting)

    def _offer(self, urls: Sequence[str], priority: float, way: Way, nesting: int) -> int:
        listings, left = self._ledger.listings, 0
        for place, url in enumerate(urls):
            domain, before = domain_of(host_of(url)), len(listings)
            if self._by_domain[domain] < MAX_PER_DOMAIN and place < MAX_PER_DOMAIN:
                self._ledger.offer_listing(url, priority - place * _STEP, way, nesting)
                self._by_domain[domain] += len(listings) - before
            else:
                left += 1
        return left
