"""Examples and stored pages, read back from the snapshot and shown to steering.

A first run and a resumed one learn the same way: examples are fetched and stored like any
page, and only then taught.
"""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import dataclass

from hubwalk.config.values import is_url
from hubwalk.core.addresses import Zone
from hubwalk.core.errors import BodyWithheld, CrawlError
from hubwalk.core.records import (
    FLAGS,
    LISTING_OUTCOMES,
    MEANINGS,
    PAGE_OUTCOMES,
    SERVER_STATES,
    UNREACHED,
    Exchange,
    Outcome,
    PageKey,
    ParsedPage,
    State,
)
from hubwalk.core.urls import origin_of
from hubwalk.crawler.frontier import EXAMPLE_PRIORITY, START_PRIORITY
from hubwalk.crawler.ledger import Way
from hubwalk.crawler.pagework import Reading
from hubwalk.crawler.parts import Parts
from hubwalk.crawler.redirects import MAX_REDIRECTS
from hubwalk.crawler.responses import may_pass
from hubwalk.parsing.formats import START_BYTES, Format, format_of_file
from hubwalk.store.history import PastCapture

# The newest pages are parsed again for their links, up to any of these. It is what a resume costs.
REPLAYED_PAGES, _REPLAYED_LINKS, _REPLAYED_BYTES = 600, 60_000, 60_000_000
_READ_TOGETHER = 16
_UNDER_WAY = (State.QUEUED, State.RETRY)
_LEFT_OUT = "The example %s is left out: %s."
log = logging.getLogger("hubwalk")


@dataclass
class _Example:
    name: str
    relevant: bool
    # Where its redirects end, so far; None for a file.
    url: str | None
    url_id: int = -1
    capture: PastCapture | None = None
    is_reported: bool = False

    @property
    def key(self) -> PageKey | None:
        return self.capture and PageKey(self.capture.id, self.url_id)


class Lessons:
    def __init__(self, parts: Parts, is_stopping: Callable[[], bool]) -> None:
        self._parts = parts
        self._is_stopping = is_stopping
        self.has_recalled = False
        named = dict.fromkeys(parts.settings.examples, True)
        named |= dict.fromkeys(parts.settings.counter_examples, False)
        self._examples = [
            _Example(name, relevant, name if is_url(name) else None)
            for name, relevant in named.items()
        ]

    def example_ids(self) -> set[int]:
        return {example.url_id for example in self._examples}

    async def queue_examples(self) -> None:
        """Queue what is missing of each example, following the redirects stored so far."""
        for example in self._examples:
            if example.url and example.url_id < 0:
                zones = self._parts.access.zones_of(example.url)
                self._queue(example, example.url, Way(None, UNREACHED, zones))
            for _ in range(MAX_REDIRECTS + 1 if example.url else 0):
                captures = await self._parts.history.captures_of([example.url_id])
                example.capture = captures[0] if captures else None
                if not (example.capture and (target := example.capture.redirect_url)):
                    if example.capture and example.capture.outcome != Outcome.OK:
                        last_page = await self._parts.history.last_page(example.url_id)
                        example.capture = last_page or example.capture
                    break
                self._queue(example, target, Way(example.url_id, UNREACHED, Zone.PUBLIC))

    def _queue(self, example: _Example, url: str, way: Way) -> None:
        example.url = url
        [example.url_id] = self._parts.ledger.offer_urls([url], EXAMPLE_PRIORITY, way)
        self._parts.ledger.examples.add(example.url_id)

    def has_example(self) -> bool:
        """Whether one on the topic had loaded by the last `queue_examples`, or none is needed."""
        return self._parts.steering.has_topic or any(
            example.relevant and (not example.url or (example.capture and example.capture.has_text))
            for example in self._examples
        )

    async def retry_examples(self) -> None:
        """Ask again after a passing failure; after any failure if no example has loaded."""
        has_any = self.has_example()
        failed = [
            capture.url_id
            for capture in (example.capture for example in self._examples)
            if capture
            and Outcome(capture.outcome).is_error
            and (not has_any or may_pass(capture.outcome, capture.status))
        ]
        states = self._parts.ledger.states
        failed += [key for key in self.example_ids() if key >= 0 and states[key] == State.RETRY]
        for row in await self._parts.history.urls(failed):
            self._parts.ledger.retry_row(row._replace(priority=EXAMPLE_PRIORITY))

    async def teach_examples(self) -> None:
        """Raises if there are examples and none can be used."""
        parts = self._parts
        taught: list[tuple[_Example, Exchange | None, Reading]] = []
        failures: list[tuple[_Example, str]] = []
        is_waiting = self.has_example()
        for example in self._examples:
            if is_waiting and example.url and parts.ledger.states[example.url_id] in _UNDER_WAY:
                parts.follower.late_examples[example.url_id] = example.relevant
                continue
            exchange, reading = await self._read_example(example)
            if reading is None or not (reading.text or reading.title):
                failures.append((example, await self._failure(example, reading)))
            else:
                parts.follower.teach(example.key, reading, example.relevant)
                if example.capture and example.capture.outcome in FLAGS:  # the user knows better
                    parts.ledger.batch.unflagged.append((example.capture.id,))
                taught.append((example, exchange, reading))
        if failures and not parts.steering.has_topic:
            example, reason = failures[0]
            raise CrawlError(
                f"No example could be loaded ({example.name}: {reason}). "
                "Check the URLs, or save the pages and give the files as examples."
            )
        for example, reason in failures:
            log.warning(_LEFT_OUT, example.name, reason)
            example.is_reported = True
            if example.url and parts.ledger.states[example.url_id] in SERVER_STATES:
                parts.follower.late_examples[example.url_id] = example.relevant  # it may return
        for example, exchange, reading in taught:
            if example.key and exchange:
                parts.follower.follow_example(example.key, exchange, reading, example.relevant)

    async def report_missing(self) -> None:
        """At the end of a run: the examples that it did not wait for, and that never came."""
        for example in self._examples:
            if example.url_id in self._parts.follower.late_examples and not example.is_reported:
                captures = await self._parts.history.captures_of([example.url_id])
                example.capture = captures[0] if captures else None
                log.warning(_LEFT_OUT, example.name, await self._failure(example, None))

    async def _read_example(self, example: _Example) -> tuple[Exchange | None, Reading | None]:
        if example.url is None:
            body = await self._parts.history.example_file(example.name) or b""
            format = format_of_file(body[:START_BYTES], example.name) or Format.HTML
            headers = ((b"Content-Type", format.value.encode()),)
            as_if_fetched = Exchange(url="", started_at=0, status=200, headers=headers, body=body)
            return None, await self._parts.desk.read(as_if_fetched)
        if example.capture is None or example.capture.outcome not in PAGE_OUTCOMES:
            return None, None
        return await self._read(example.capture)

    async def _failure(self, example: _Example, reading: Reading | None) -> str:
        if reading is not None:
            return reading.detail or "it has no text"
        if example.capture is not None:
            meaning = MEANINGS[example.capture.outcome]
            return f"{meaning}, {example.capture.detail}" if example.capture.detail else meaning
        state = State(self._parts.ledger.states[example.url_id])
        if state in SERVER_STATES and example.url:
            return f"{MEANINGS[state.label]}, {self._parts.troubles[origin_of(example.url)]}"
        return "the budget was spent" if state is State.QUEUED else MEANINGS[state.label]

    async def _read(self, capture: PastCapture) -> tuple[Exchange, Reading]:
        try:
            exchange = self._parts.history.exchange(capture)
        except BodyWithheld as error:
            return Exchange(url="", started_at=0), Reading(Outcome.DECODE_ERROR, str(error))
        return exchange, await self._parts.desk.read(exchange)

    async def recall(self, *, for_scoring: bool) -> None:
        """Bring steering back to about where the last run left it, and the shelf into its order."""
        parts, ledger = self._parts, self._parts.ledger
        featurise = parts.steering.featurise
        if featurise is None or (parts.budget.pages_spent and not for_scoring):
            return
        pages = [it for it in await parts.history.scorable() if not parts.follower.is_example(it)]
        for capture_id, title, text in await parts.history.texts(parts.steering.sample(pages)):
            parts.steering.recall(capture_id, featurise(ParsedPage(title, text, "", [])))
        in_full, links, size = [], 0, 0
        for capture in reversed(await parts.history.captures(pages[-REPLAYED_PAGES:])):
            if links + capture.links <= _REPLAYED_LINKS and size + capture.bytes <= _REPLAYED_BYTES:
                links, size = links + capture.links, size + capture.bytes
                in_full.append(capture)
        while in_full:
            if self._is_stopping():
                return
            await self._replay([in_full.pop() for _ in in_full[:_READ_TOGETHER]])
        self.has_recalled = True
        if revision := parts.follower.revise(force=True):
            ledger.batch.priorities = [
                (url_id, priority)
                for url_id, priority in revision.priorities.items()
                if ledger.states[url_id] == State.SHELVED and ledger.depths[url_id]
            ]

    async def _replay(self, captures: list[PastCapture]) -> None:
        parts = self._parts
        readings = await asyncio.gather(*map(self._read, captures))
        for capture, (_, reading) in zip(captures, readings, strict=True):
            # Or another version parsed it.
            if reading.outcome is Outcome.OK and capture.links == len(reading.urls):
                targets = await parts.history.targets(capture.id)
                depth = parts.ledger.depths[capture.url_id]
                key = PageKey(capture.id, capture.url_id)
                parts.steering.judge(key, reading.features, targets, depth)

    async def reopen(self, url_ids: list[int]) -> None:
        """Offer again what these committed pages lead to, now that they lie less deep."""
        parts = self._parts
        priorities = {row.id: row.priority for row in await parts.history.urls(url_ids)}
        for capture in await parts.history.captures_of(url_ids):
            if self._is_stopping():
                return
            url_id = capture.url_id
            if capture.outcome in (*PAGE_OUTCOMES, *LISTING_OUTCOMES, Outcome.REDIRECT):
                exchange, reading = await self._read(capture)
                if reading.outcome is Outcome.REDIRECT:
                    priority, [url] = min(priorities[url_id], START_PRIORITY), reading.urls
                    parts.recorder.redirects.offer(url_id, exchange, url, priority)
                elif not reading.outcome.is_error:
                    parts.follower.follow(
                        *(url_id, PageKey(capture.id, url_id), exchange, reading),
                        capture.relevance,
                        counts=capture.relevance is not None,
                    )
            parts.ledger.batch.reopened[url_id] = url_id in parts.ledger.reopened
