"""A finished request into the snapshot: its capture, its text, and what it repeats."""

import dataclasses
import re

from hubwalk.core.identity import fingerprint
from hubwalk.core.records import (
    CAPTURED_STATES,
    LISTING_OUTCOMES,
    PAGE_OUTCOMES,
    Exchange,
    Outcome,
    PageKey,
    State,
)
from hubwalk.core.times import utc
from hubwalk.crawler.budget import Budget, Tally
from hubwalk.crawler.copies import Copies
from hubwalk.crawler.follower import Follower
from hubwalk.crawler.frontier import EXAMPLE_PRIORITY, Visit
from hubwalk.crawler.ledger import Ledger
from hubwalk.crawler.pagework import Reading
from hubwalk.crawler.redirects import Redirects
from hubwalk.crawler.responses import media_type
from hubwalk.crawler.traps import Sighting, Traps
from hubwalk.store.batch import CaptureRow
from hubwalk.store.warc import Records, WarcAppender
from hubwalk.store.writer import Writer

_DOCUMENT = re.compile("pdf|word|excel|document|csv")  # in a media type


@dataclasses.dataclass
class Recorder:
    writer: Writer
    ledger: Ledger
    budget: Budget
    tally: Tally
    follower: Follower
    redirects: Redirects
    copies: Copies
    traps: Traps | None

    def record(self, visit: Visit, exchange: Exchange, reading: Reading, will_retry: bool) -> None:
        ledger, tally, records = self.ledger, self.tally, reading.records
        capture_id = tally.take_capture_id()
        is_first = ledger.states[visit.id] not in CAPTURED_STATES
        is_page = visit.id not in ledger.listings
        is_new_page = is_page and is_first
        if not is_page and reading.outcome in (*PAGE_OUTCOMES, Outcome.NOT_HTML):
            is_page = is_new_page = self._is_page_after_all(visit, reading, is_first)
            reading = reading if is_page else Reading(Outcome.BAD_SITEMAP)
        self.budget.reserve(visit.host, -is_first)
        self.budget.count(visit.host, is_new_page)
        if visit.priority >= EXAMPLE_PRIORITY and reading.outcome in PAGE_OUTCOMES:
            reading.outcome = Outcome.OK  # the user has chosen it
        ledger.record(visit, State.RETRY if will_retry else _state_after(reading.outcome, exchange))

        redirect_to = canonical = None
        key = PageKey(capture_id, visit.chain[0] if visit.chain else visit.id)
        if is_page and not will_retry and reading.outcome not in (*PAGE_OUTCOMES, Outcome.REDIRECT):
            self.follower.count(visit, key, gave_news=False)
        if reading.outcome is Outcome.REDIRECT:
            reading, redirect_to = self.redirects.follow(visit, exchange, reading)
        elif reading.outcome in PAGE_OUTCOMES:
            canonical = self._record_page(visit, key, exchange, reading)
        elif reading.outcome in LISTING_OUTCOMES:
            targets = self.follower.follow_listing(visit, key, exchange, reading)
            ledger.batch.add_page(capture_id, reading.outcome, reading, targets)
        is_whole = reading.outcome in (Outcome.OK, Outcome.NOT_HTML)
        if self.traps and is_whole and _DOCUMENT.search(media_type(exchange)[0]):
            self.traps.led_to_something(visit)

        self.budget.bytes += len(exchange.body)
        if is_page:
            tally.count(reading.outcome, is_first=is_new_page, after_redirect=visit.is_revisit)
        visit.is_revisit = False
        visit.has_timed_out = reading.outcome is Outcome.TIMEOUT
        if visit.earlier and reading.outcome is Outcome.OK:  # until the recrawl ends, and scores it
            self.follower.score(capture_id, visit.earlier.capture.relevance)
        row = archived(self.writer.warc, exchange, reading, records)
        ledger.batch.captures.append(
            row._replace(
                id=capture_id,
                url_id=visit.id,
                run_id=self.writer.run_id,
                is_page=is_page,
                redirect_to=redirect_to,
                canonical=canonical,
            )
        )

    def _is_page_after_all(self, visit: Visit, reading: Reading, is_first: bool) -> bool:
        """A missing sitemap often redirects to a page, which must not be lost as one."""
        source = None if visit.found_on is None else self.ledger.states[visit.found_on]
        has_room = is_first or self.budget.has_room
        return (
            source in (State.REDIRECTED, State.GATE)
            and has_room
            and reading.outcome in PAGE_OUTCOMES
        )

    def _record_page(
        self, visit: Visit, key: PageKey, exchange: Exchange, reading: Reading
    ) -> int | None:
        """Returns the id of its canonical URL, if that is another."""
        ledger, follower, capture_id = self.ledger, self.follower, key.capture_id
        is_example, is_ok = visit.priority >= EXAMPLE_PRIORITY, reading.outcome is Outcome.OK
        known = len(ledger.states)
        canonical = None
        if (url := reading.hints.canonical) and fingerprint(url) != fingerprint(visit.url):
            canonical = ledger.mention(url, visit.id)
        original = self._original(visit, capture_id, canonical, reading) if is_ok else None
        is_duplicate = original is not None
        if is_example:
            targets = follower.record_links(visit.id, exchange, reading)
            follower.teach_late(visit, capture_id, reading)
        else:
            counts = is_ok and not is_duplicate
            targets = follower.follow(visit.id, key, exchange, reading, counts=counts)
            follower.count(visit, key, gave_news=counts)
            if original == capture_id:
                follower.assess(capture_id, reading)
            follower.revise()
        ledger.batch.add_page(capture_id, reading.outcome, reading, targets)
        if self.traps:
            new_urls = [url for url, it in zip(reading.urls, targets, strict=True) if it >= known]
            page = Sighting(reading.title, reading.text, reading.anchors, is_duplicate, new_urls)
            if self.traps.observe(visit, page):
                ledger.batch.barren.append((visit.id,))
        return canonical

    def _original(
        self, visit: Visit, capture_id: int, canonical: int | None, reading: Reading
    ) -> int | None:
        """If the text was seen before, the capture that stands for it. That may be this one."""
        follower, is_example = self.follower, visit.priority >= EXAMPLE_PRIORITY
        original, replaced = self.copies.sort_in(
            *(self.ledger.batch, capture_id, visit.id, canonical, reading.sketch),
            is_example=lambda it: is_example if it == capture_id else follower.is_example(it),
        )
        if replaced is not None:
            follower.withdraw(replaced)
        return original


def archived(
    warc: WarcAppender, exchange: Exchange, reading: Reading, records: Records | None
) -> CaptureRow:
    """Appends the records. The row still lacks its ids."""
    place = warc.append(records.data, exchange.started_at) if records else (None, None)
    remarks = reading.detail, "TLS not verified" * exchange.is_unverified
    return CaptureRow(
        *(
            0,
            0,
            0,
            utc(exchange.started_at).timestamp(),
            reading.outcome.value,
            "; ".join(filter(None, remarks)),
        ),
        status=exchange.status,
        content_type=exchange.header(b"content-type")[:200],
        bytes=len(exchange.body),
        robots=" ".join(sorted(reading.hints.robots)),
        digest=records.digest if records else None,
        warc_id=place[0],
        warc_offset=place[1],
        warc_length=records.response_length if records else None,
        same_as=reading.same_as,
    )


def _state_after(outcome: Outcome, exchange: Exchange) -> State:
    if outcome in PAGE_OUTCOMES or outcome is Outcome.UNCHANGED:
        return State.LOADED
    if outcome is Outcome.REDIRECT:
        return State.GATE if exchange.values(b"set-cookie") else State.REDIRECTED
    return State.REQUESTED
