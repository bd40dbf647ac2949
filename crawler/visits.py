"""One URL's way from the frontier, past robots.txt and the fetcher, to the recorder."""

import asyncio
import dataclasses
import math
import time
from collections.abc import Coroutine
from typing import Any

from hubwalk.core.addresses import granted_by
from hubwalk.core.records import Exchange, State
from hubwalk.core.urls import MAX_URL_LENGTH, host_of, origin_of
from hubwalk.crawler import robots
from hubwalk.crawler.admission import Admission
from hubwalk.crawler.aftermath import Aftermath
from hubwalk.crawler.cookies import with_those_set
from hubwalk.crawler.failures import NotConnected
from hubwalk.crawler.fetcher import Fetcher
from hubwalk.crawler.frontier import Visit
from hubwalk.crawler.network import Network
from hubwalk.crawler.pagework import size_limit
from hubwalk.crawler.parts import Parts
from hubwalk.crawler.politeness import RobotsVisit
from hubwalk.crawler.responses import REDIRECT_STATUSES, describe, redirect_target
from hubwalk.crawler.revisits import earlier_at
from hubwalk.store.batch import RobotsRow
from hubwalk.store.warc import OF_ROBOTS, encode_exchange

# When the budget is spent, a crawl of some size does not sit out the timeout of a request that has
# waited far longer than is usual. It is retried on a resume.
_ANSWERS_TO_KNOW_THE_USUAL = 200
_STRAGGLER_S, _STRAGGLER_TIMES_USUAL = 3.0, 5


class Visits:
    def __init__(self, parts: Parts, fetcher: Fetcher) -> None:
        self._parts = parts
        self._fetcher = fetcher
        self._aftermath = Aftermath(parts)
        self._in_flight: dict[str, Visit] = {}  # by host
        self._answers, self._waited_s = 0, 0.0
        self.admission = Admission(parts)
        self.network = Network(fetcher)

    def wake(self, now: float) -> None:
        """Hand back to the frontier what has waited for room in a crowd, or in a parking lot."""
        parts = self._parts
        for host in parts.crowds.due(now):
            self._aftermath.release(host, now)
        for lot in parts.health.returned(now):
            parts.ledger.returning.extend(lot.urls)
            for visit in lot.retries:
                self._aftermath.retry_later(visit, at_once=True)
        if parts.budget.pages_spent:
            self.admission.free_overdue(now)
            if self._answers >= _ANSWERS_TO_KNOW_THE_USUAL:
                usual_s = self._waited_s / self._answers
                self._fetcher.give_up(now - _STRAGGLER_S - _STRAGGLER_TIMES_USUAL * usual_s)
        self._aftermath.look_at_deferred()

    def awaits_a_page(self) -> bool:
        """Whether a request is in flight that the crawl must see through before it ends."""
        return any(
            self._parts.politeness.is_awaited(visit.origin)
            if isinstance(visit, RobotsVisit)
            else not visit.has_timed_out
            for visit in self._in_flight.values()
        )

    def begin(self, visit: Visit, now: float) -> Coroutine[Any, Any, None] | None:
        """The request to make for a leased visit, or None if it is dealt with."""
        parts, host, admission = self._parts, visit.host, self.admission
        addresses = self._fetcher.addresses(host)
        zones = visit.zones if isinstance(visit, RobotsVisit) else parts.ledger.zones[visit.id]
        zones &= parts.access.ceiling
        vetted = None if addresses is None else self._fetcher.vet(host, addresses, zones)
        crowds, ready_at = parts.crowds.of(host, vetted), now
        is_robots = isinstance(visit, RobotsVisit)
        if self._is_dealt_with(visit):
            pass
        elif addresses is not None and vetted is None:
            self._refuse(visit)
        elif now < (earliest := parts.politeness.earliest(host)):
            admission.put_back(visit)
            ready_at = earliest
        elif not is_robots and parts.crowds.must_ask(crowds) and not admission.admits(visit, now):
            pass  # it keeps its turn while the place is asked for, or worse pages would go first
        elif parts.crowds.turn_away(
            host, crowds, math.inf if visit.paid or is_robots else visit.priority
        ):
            admission.put_back(visit)
            return None  # its host stays leased until there is room
        elif is_robots or admission.admits(visit, now):
            parts.crowds.enter(host, crowds)
            self._in_flight[host] = visit
            return self._request(visit, vetted)
        self._aftermath.release(host, ready_at)
        return None

    def _is_dealt_with(self, visit: Visit) -> bool:
        if not isinstance(visit, RobotsVisit):
            return self.admission.screens_out(visit)
        if visit.host in self._parts.ledger.scope.blocked:
            self._give_back(visit)
            return True
        politeness = self._parts.politeness
        if politeness.is_awaited(visit.origin) or not self._parts.budget.pages_spent:
            return False
        politeness.end_wait(visit.origin)
        return True

    def _refuse(self, visit: Visit) -> None:
        if not isinstance(visit, RobotsVisit):
            self.admission.skip(visit, State.PRIVATE_ADDRESS)
        elif visit.hops:
            self._failed(visit, State.UNREACHABLE, "robots.txt redirects to a private address")
        else:  # each page meets the rule itself, now that the address is known
            self._give_back(visit)

    async def _request(self, visit: Visit, vetted: list[str] | None) -> None:
        parts, host = self._parts, visit.host
        try:
            if vetted is None:
                await self._fetcher.look_up(host)
                self.admission.put_back(visit)
                parts.crowds.leave(host, now := time.monotonic())
                self._aftermath.release(host, now)
            elif exchange := await self._fetch(visit, vetted):
                if isinstance(visit, RobotsVisit):
                    self._read_robots(visit, exchange)
                else:
                    await self._read_page(visit, exchange)
            else:
                self._give_back(visit)
                self._aftermath.pause(host, None, time.monotonic())
        except NotConnected as failure:
            is_silence = failure.state is not State.TLS_ERROR
            if is_silence and await self.network.is_to_blame(may_be_local=failure.may_be_local):
                self._give_back(visit)
            else:
                self._failed(visit, failure.state, str(failure))
            self._aftermath.pause(host, None, time.monotonic())
        finally:
            del self._in_flight[host]

    async def _fetch(self, visit: Visit, vetted: list[str]) -> Exchange | None:
        """None if our own network failed it."""
        parts, is_robots = self._parts, isinstance(visit, RobotsVisit)
        is_listing = visit.id in parts.ledger.listings
        limit = size_limit(visit.url, is_listing, parts.settings.max_page_bytes)
        if parts.round and parts.round.is_due(visit.id) and not is_robots:
            visit.earlier = await earlier_at(parts.history, visit.id)
        headers = visit.earlier.conditions() if visit.earlier else {}
        if cookies := visit.cookies and visit.cookies.header_for(visit.url):
            headers["Cookie"] = cookies
        exchange = await self._fetcher.fetch(
            visit.url,
            vetted,
            robots.MAX_BYTES if is_robots else limit,
            headers=headers,
            any_type=is_robots or is_listing,
        )
        if exchange.status:
            self._answers, self._waited_s = self._answers + 1, self._waited_s + exchange.waited_s
            self.network.answered(exchange)
        elif await self.network.is_to_blame(may_be_local=False):
            return None
        return dataclasses.replace(exchange, wants_listing=True) if is_listing else exchange

    async def _read_page(self, visit: Visit, exchange: Exchange) -> None:
        parts, ended = self._parts, time.monotonic()
        await self._room_in_batch()
        reading = visit.earlier.confirmed_by(exchange) if visit.earlier else None
        reading = reading or await parts.desk.read(exchange)
        await self._room_in_batch()
        parts.recorder.record(visit, exchange, reading, self._aftermath.will_retry(visit, exchange))
        self.admission.done(visit)
        self._aftermath.page_ended(visit, exchange, ended)

    async def _room_in_batch(self) -> None:
        """Pages with thousands of links would outrun the commits."""
        while self._parts.ledger.batch.is_full:
            await asyncio.sleep(0.01)

    def _read_robots(self, visit: RobotsVisit, exchange: Exchange) -> None:
        parts, ended = self._parts, time.monotonic()
        if exchange.status:
            parts.writer.warc.append(encode_exchange(exchange, OF_ROBOTS).data, exchange.started_at)
        target = redirect_target(exchange) if exchange.status in REDIRECT_STATUSES else None
        if target and len(target) <= MAX_URL_LENGTH and visit.hops < robots.MAX_REDIRECTS:
            self._follow_robots(visit, exchange, target)
        elif (text := robots.text_in(exchange)) is None:
            self._failed(visit, State.UNREACHABLE, f"robots.txt: {describe(exchange)}", exchange)
        else:
            self._robots_known(RobotsRow(visit.origin, exchange.started_at, text), ended)
        self._aftermath.pause(visit.host, exchange, ended)

    def _follow_robots(self, visit: RobotsVisit, exchange: Exchange, url: str) -> None:
        if host_of(url) in self._parts.ledger.scope.blocked:
            self._failed(visit, State.UNREACHABLE, "robots.txt redirects to a blocked site")
            return
        self._parts.frontier.add_errand(
            RobotsVisit(
                *(-1, url, host_of(url), 0),
                cookies=with_those_set(visit.cookies, exchange),
                origin=visit.origin,
                zones=granted_by(exchange.address),
                hops=visit.hops + 1,
            )
        )

    def _robots_known(self, file: RobotsRow, now: float) -> None:
        politeness, rules = self._parts.politeness, robots.rules_of(file)
        self._parts.ledger.batch.robots.append(file)
        politeness.remember(file)
        self._aftermath.answered(file.origin)
        for page in politeness.end_wait(file.origin):
            if politeness.allows(rules, page):
                page.cleared = True
                self.admission.put_back(page)
            else:
                self.admission.skip(page, State.ROBOTS_DENIED)
        if politeness.note_delay(host := host_of(file.origin), rules):
            politeness.stay_away(host, now + politeness.pause_s(host))

    def _failed(
        self, visit: Visit, state: State, detail: str, exchange: Exchange | None = None
    ) -> None:
        origin = visit.origin if isinstance(visit, RobotsVisit) else origin_of(visit.url)
        self._aftermath.server_failed(origin, state, detail, exchange)
        self._give_back(visit)

    def _give_back(self, visit: Visit) -> None:
        """A robots.txt is asked for again when one of its pages comes up again."""
        politeness = self._parts.politeness
        for page in (
            politeness.end_wait(visit.origin) if isinstance(visit, RobotsVisit) else [visit]
        ):
            self.admission.give_back(page)
