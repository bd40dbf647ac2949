"""Examples and stored pages, read back from the snapshot and shown to steering.

A first run and a resumed one learn the same way: examples are fetched and stored like any
page, and only then taught.
"""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import dataclass

from hubwalk.config.values import is_url
from hubwalk.core.errors import CrawlError
from hubwalk.core.records import MEANINGS, UNREACHED, Exchange, Outcome, ParsedPage, State
from hubwalk.core.urls import fingerprint, origin_of
from hubwalk.crawler.addresses import NAMED_BY_USER, Zone
from hubwalk.crawler.frontier import EXAMPLE_PRIORITY, START_PRIORITY
from hubwalk.crawler.ledger import Way
from hubwalk.crawler.pagework import Reading, read_exchange, read_page
from hubwalk.crawler.parts import Parts
from hubwalk.crawler.recorder import MAX_REDIRECTS
from hubwalk.crawler.responses import may_pass
from hubwalk.crawler.workers import WorkerLost
from hubwalk.parsing.page import parse_page
from hubwalk.store.history import PastCapture

REPLAYED_PAGES = 800
log = logging.getLogger("hubwalk")


@dataclass
class _Example:
    name: str
    relevant: bool
    # Where its redirects end, so far; None for a file.
    url: str | None
    url_id: int = -1
    capture: PastCapture | None = None


class Lessons:
    def __init__(self, parts: Parts, is_stopping: Callable[[], bool]) -> None:
        self._parts = parts
        self._is_stopping = is_stopping
        named = dict.fromkeys(parts.settings.examples, True)
        named |= dict.fromkeys(parts.settings.counter_examples, False)
        self._examples = [
            _Example(name, relevant, name if is_url(name) else None)
            for name, relevant in named.items()
        ]

    def example_ids(self) -> set[int]:
        return {example.url_id for example in self._examples}

    async def queue_examples(self, *, again: bool) -> None:
        """Queue what is missing of each example, following the redirects stored so far.

        Only the first call of a run asks again for those that failed before.
        """
        ledger, history = self._parts.ledger, self._parts.history
        for example in self._examples:
            way = Way(None, UNREACHED, NAMED_BY_USER)
            for _ in range(MAX_REDIRECTS + 1 if example.url else 0):
                assert example.url
                is_known = again and example.url_id >= 0
                if not is_known:
                    keys = [fingerprint(example.url)]
                    [example.url_id] = ids = ledger.identify(keys)
                    ledger.offer(ids, [example.url], keys, [EXAMPLE_PRIORITY], way)
                example.capture = capture = next(
                    iter(await history.captures_of([example.url_id])), None
                )
                if capture is None:
                    break
                if capture.redirect_url is None:
                    if not again and may_pass(capture.outcome, capture.status):
                        [row] = await history.urls([example.url_id])
                        ledger.retry(row._replace(priority=EXAMPLE_PRIORITY))
                    break
                way = Way(example.url_id, UNREACHED, Zone.PUBLIC)
                example.url, example.url_id = capture.redirect_url, -1

    async def teach_examples(self) -> None:
        """Raises if there are examples and none can be used."""
        parts = self._parts
        taught: list[tuple[_Example, Exchange | None, Reading]] = []
        failures: list[tuple[_Example, str]] = []
        for example in self._examples:
            exchange, reading = await self._read_example(example)
            if reading is None or not (reading.text or reading.title):
                failures.append((example, await self._failure(example, reading)))
            else:
                parts.steering.teach(reading.features, example.relevant)
                taught.append((example, exchange, reading))
        if failures and not any(example.relevant for example, _, _ in taught):
            example, reason = failures[0]
            raise CrawlError(
                f"No example could be loaded ({example.name}: {reason}). "
                "Check the URLs, or save the pages and give the files as examples."
            )
        for example, reason in failures:
            log.warning("Going on without the example %s: %s.", example.name, reason)
        for example, exchange, reading in taught:
            if example.capture and exchange:
                relevance = float(example.relevant)
                parts.recorder.score(example.capture.id, relevance)
                if parts.ledger.depths[example.url_id] != UNREACHED:
                    parts.recorder.follow_links(
                        example.url_id, example.capture.id, exchange, reading, relevance
                    )

    async def _read_example(self, example: _Example) -> tuple[Exchange | None, Reading | None]:
        if example.url is None:
            body = await self._parts.history.example_file(example.name) or b""
            return None, read_page(parse_page(body), self._parts.steering.featurise)
        if example.capture is None or example.capture.outcome != Outcome.OK:
            return None, None
        return await self._read(example.capture)

    async def _failure(self, example: _Example, reading: Reading | None) -> str:
        if reading is not None:
            return reading.detail or "it has no text"
        if example.capture is not None:
            meaning = MEANINGS[example.capture.outcome]
            return f"{meaning}, {example.capture.detail}" if example.capture.detail else meaning
        state = State(self._parts.ledger.states[example.url_id])
        if state is State.UNREACHABLE and example.url:
            detail = await self._parts.history.robots_detail(origin_of(example.url))
            return f"its robots.txt could not be fetched, {detail}"
        return "the budget was spent" if state is State.QUEUED else MEANINGS[state.label]

    async def _read(self, capture: PastCapture) -> tuple[Exchange, Reading]:
        parts = self._parts
        exchange = parts.history.exchange(capture)
        arguments = exchange, parts.settings.max_page_bytes, parts.steering.featurise
        try:
            return exchange, await parts.workers.call(read_exchange, *arguments)
        except WorkerLost as error:
            return exchange, Reading(Outcome.PARSE_ERROR, str(error))

    async def recall(self) -> None:
        """Bring steering back to about where the last run left it."""
        parts = self._parts
        if parts.steering.featurise is None:
            return
        examples = self.example_ids()
        for capture in await parts.history.sample(REPLAYED_PAGES):
            if await self._should_stop():
                return
            if capture.url_id not in examples:
                exchange, reading = await self._read(capture)
                if reading.outcome is Outcome.OK:
                    parts.recorder.follow_links(capture.url_id, capture.id, exchange, reading)
        parts.recorder.revise(force=True)

    async def score_unscored(self) -> None:
        """Pages fetched before there was a topic, or under another, are judged by their text."""
        parts = self._parts
        featurise = parts.steering.featurise
        if featurise is None:
            return
        async for pages in parts.history.unscored():
            if await self._should_stop():
                return
            for capture_id, title, text in pages:
                features = featurise(ParsedPage(title, text, "", []))
                parts.recorder.score(capture_id, parts.steering.assess(features))

    async def reopen(self, found_on: dict[int, int | None]) -> None:
        """Offer again what these committed pages lead to, now that they lie less deep."""
        parts = self._parts
        priorities = {row.id: row.priority for row in await parts.history.urls(list(found_on))}
        for capture in await parts.history.captures_of(list(found_on)):
            if await self._should_stop():
                return
            url_id = capture.url_id
            if capture.outcome in (Outcome.OK, Outcome.REDIRECT):
                exchange, reading = await self._read(capture)
                if reading.outcome is Outcome.OK:
                    parts.recorder.follow_links(
                        url_id, capture.id, exchange, reading, capture.relevance
                    )
                elif reading.outcome is Outcome.REDIRECT:
                    priority = min(priorities[url_id], START_PRIORITY)
                    parts.recorder.offer_redirect(url_id, exchange, reading, priority)
            # Only now: were the depth committed first, a crash would lose the links for good.
            parts.ledger.batch.shortcuts[url_id] = parts.ledger.depths[url_id], found_on[url_id]

    async def _should_stop(self) -> bool:
        await asyncio.sleep(0)  # reading inline never yields, and a stop must get through
        return self._is_stopping()
