"""Where a redirect leads: on to its target, back to a URL that now gets cookies, or nowhere."""

from hubwalk.core.addresses import granted_by
from hubwalk.core.records import Exchange, Outcome, State
from hubwalk.core.urls import host_of
from hubwalk.crawler.cookies import Cookies, with_those_set
from hubwalk.crawler.frontier import Visit
from hubwalk.crawler.ledger import Ledger, Way
from hubwalk.crawler.pagework import Reading

MAX_REDIRECTS = 20  # as in browsers
_VISITS_IN_A_CHAIN = 3  # to one URL; more are a loop


class Redirects:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        # URLs that were asked again with cookies, and still led elsewhere.
        self._unmoved: set[int] = set()

    def offer(
        self,
        url_id: int,
        exchange: Exchange,
        url: str,
        priority: float,
        chain: tuple[int, ...] = (),
        cookies: Cookies | None = None,
    ) -> int:
        """A redirect's target takes its place: the same depth, priority and purpose."""
        ledger = self._ledger
        zones = granted_by(exchange.address)
        way = Way(url_id, ledger.depths[url_id], zones, chain, cookies, exchange.url)
        if url_id in ledger.listings:
            return ledger.offer_listing(url, priority, way, ledger.listings[url_id])
        return ledger.offer_urls([url], priority, way)[0]

    def follow(
        self, visit: Visit, exchange: Exchange, reading: Reading
    ) -> tuple[Reading, int | None]:
        """The redirect's outcome and target. The visit must be recorded before."""
        ledger, [url] = self._ledger, reading.urls
        chain = (*visit.chain, visit.id)
        if len(chain) > MAX_REDIRECTS:
            return Reading(Outcome.BAD_REDIRECT, f"more than {MAX_REDIRECTS} redirects"), None
        cookies = with_those_set(visit.cookies, exchange)
        target = self.offer(visit.id, exchange, url, visit.priority, chain, cookies)
        if target in chain:
            # From /%7Eann to /~ann, or to a session id, stays on one URL, and may be no loop.
            is_respelled = target == visit.id and url != visit.url
            if chain.count(target) >= _VISITS_IN_A_CHAIN or not (cookies or is_respelled):
                return Reading(Outcome.BAD_REDIRECT, f"a loop back to {url}"), None
        else:
            if visit.is_revisit and visit.id not in visit.chain:
                self._unmoved.add(visit.id)
            if target in self._unmoved:
                return reading, target
        state = ledger.states[target]
        if state == State.GATE or (state == State.REDIRECTED and (cookies or target in chain)):
            again = Visit(target, url, host_of(url), visit.priority, visit.id, chain, cookies)
            again.is_revisit = True
            ledger.retry(again)
        return reading, target
