"""A finished request into the snapshot, and its links through steering into the ledger."""

from dataclasses import dataclass

import numpy as np

from hubwalk.core.records import RELEVANT_FROM, UNREACHED, Exchange, Outcome, Revision, State
from hubwalk.crawler.addresses import granted_by
from hubwalk.crawler.frontier import EXAMPLE_PRIORITY, Frontier, Visit
from hubwalk.crawler.ledger import Ledger, Way
from hubwalk.crawler.pagework import Reading
from hubwalk.crawler.steering import Steering
from hubwalk.store.batch import CaptureRow
from hubwalk.store.schema import TARGET_DTYPE
from hubwalk.store.writer import Writer

MAX_REDIRECTS = 20  # as in browsers


@dataclass
class Tally:
    """Totals over the whole snapshot."""

    next_capture: int
    pages: int
    ok: int
    without_error: int
    relevant: set[int]  # capture ids


class Recorder:
    def __init__(
        self, writer: Writer, ledger: Ledger, frontier: Frontier, steering: Steering, tally: Tally
    ) -> None:
        self._writer = writer
        self._ledger = ledger
        self._frontier = frontier
        self._steering = steering
        self._tally = tally
        # Examples that the crawl could not wait for, by URL id, and whether each is on the topic.
        self.late_examples: dict[int, bool] = {}

    def record(
        self,
        visit: Visit,
        exchange: Exchange,
        reading: Reading,
        will_retry: bool,
    ) -> None:
        ledger, tally, records = self._ledger, self._tally, reading.records
        capture_id, tally.next_capture = tally.next_capture, tally.next_capture + 1
        tally.pages += ledger.states[visit.id] != State.RETRY
        ledger.record(visit, State.RETRY if will_retry else State.REQUESTED)

        redirect_to = None
        if reading.outcome is Outcome.REDIRECT and will_retry:  # to itself, spelled otherwise
            redirect_to = visit.id
        elif reading.outcome is Outcome.REDIRECT:
            reading, redirect_to = self._follow_redirect(visit, exchange, reading)
        elif reading.outcome is Outcome.OK:
            tally.ok += 1
            is_example = visit.priority >= EXAMPLE_PRIORITY
            targets = self.follow_links(
                visit.id, capture_id, exchange, reading, untaught=is_example
            )
            ledger.batch.contents.append((capture_id, reading.title, reading.text))
            packed = np.array(targets, dtype=TARGET_DTYPE).tobytes()
            ledger.batch.links.append((capture_id, packed, reading.anchors, reading.bad_links))
            if is_example:
                self._teach_late(visit, capture_id, reading)
            else:
                self.revise()
        tally.without_error += not reading.outcome.is_error

        place = self._writer.warc.append(records.data, exchange.started_at) if records else None
        ledger.batch.captures.append(
            CaptureRow(
                id=capture_id,
                url_id=visit.id,
                run_id=self._writer.run_id,
                fetched_at=exchange.started_at,
                outcome=reading.outcome.value,
                detail=reading.detail,
                status=exchange.status,
                content_type=exchange.header(b"content-type")[:200],
                bytes=len(exchange.body),
                redirect_to=redirect_to,
                digest=records.digest if records else None,
                warc_id=place[0] if place else None,
                warc_offset=place[1] if place else None,
                warc_length=records.response_length if records else None,
            )
        )

    def _teach_late(self, visit: Visit, capture_id: int, reading: Reading) -> None:
        for url_id in self.late_examples.keys() & {*visit.chain, visit.id}:
            relevant = self.late_examples.pop(url_id)
            self._steering.teach(reading.features, relevant)
            self.score(capture_id, float(relevant))
            self._ledger.reopen(visit.id)

    def _follow_redirect(
        self, visit: Visit, exchange: Exchange, reading: Reading
    ) -> tuple[Reading, int | None]:
        chain = (*visit.chain, visit.id)
        if len(chain) > MAX_REDIRECTS:
            return Reading(Outcome.BAD_REDIRECT, f"more than {MAX_REDIRECTS} redirects"), None
        target = self.offer_redirect(visit.id, exchange, reading, visit.priority, chain)
        if target in chain:
            detail = f"a loop back to {reading.urls[0]}"
            return Reading(Outcome.BAD_REDIRECT, detail), None
        return reading, target

    def offer_redirect(
        self,
        url_id: int,
        exchange: Exchange,
        reading: Reading,
        priority: float,
        chain: tuple[int, ...] = (),
    ) -> int:
        """A redirect's target takes its place: the same depth and the same priority."""
        way = Way(url_id, self._ledger.depths[url_id], granted_by(exchange.address), chain)
        return self._ledger.offer_urls(reading.urls, priority, way)[0]

    def follow_links(
        self,
        url_id: int,
        capture_id: int,
        exchange: Exchange,
        reading: Reading,
        relevance: float | None = None,
        *,
        untaught: bool = False,
    ) -> list[int]:
        """Judge a page and offer its links. Until steering is taught, they are only recorded."""
        ledger = self._ledger
        ids = ledger.identify(reading.fingerprints)
        depth = UNREACHED if untaught else ledger.depths[url_id]
        if depth == UNREACHED:
            priorities = [0.0] * len(ids)
        else:
            targets = np.array(ids, dtype=np.int64)
            relevance, priorities = self._steering.judge(
                capture_id, reading.features, targets, depth, relevance
            )
            self.score(capture_id, relevance)
            depth = min(depth + 1, UNREACHED - 1)
        way = Way(url_id, depth, granted_by(exchange.address))
        ledger.offer(ids, reading.urls, reading.fingerprints, priorities, way)
        return ids

    def score(self, capture_id: int, relevance: float | None) -> None:
        if relevance is None:
            return
        self._ledger.batch.scores[capture_id] = relevance
        if relevance >= RELEVANT_FROM:
            self._tally.relevant.add(capture_id)
        else:
            self._tally.relevant.discard(capture_id)

    def revise(self, *, force: bool = False) -> Revision | None:
        if revision := self._steering.revise(force=force):
            for capture_id, relevance in revision.relevance.items():
                self.score(capture_id, relevance)
            if revision.priorities:
                self._frontier.reprioritise(revision.priorities)
        return revision
