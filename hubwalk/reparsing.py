"""Parsing a snapshot's pages again from its WARC, without a request."""

import logging
from collections import deque
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from hubwalk.config.values import is_url
from hubwalk.core.errors import InputError, SnapshotError
from hubwalk.core.identity import fingerprint
from hubwalk.core.paths import AnyPath, user_path
from hubwalk.core.records import PAGE_OUTCOMES, UNREACHED, Exchange, Outcome, State
from hubwalk.core.urls import host_of
from hubwalk.crawler.copies import Copies
from hubwalk.crawler.desk import plain_size
from hubwalk.crawler.pagework import Reading, work_on
from hubwalk.crawler.seen import Seen
from hubwalk.parallel import in_workers
from hubwalk.store import schema
from hubwalk.store.batch import Batch
from hubwalk.store.derived import MetadataCache
from hubwalk.store.labels import Labels
from hubwalk.store.lock import locked
from hubwalk.store.material import Material
from hubwalk.store.reader import Reader
from hubwalk.store.rewrite import Past, Rewrite, rewriting
from hubwalk.store.warc import load_exchange

_PAGES_AT_ONCE = 500
log = logging.getLogger("hubwalk")


class Reparsed(NamedTuple):
    pages: int  # that were parsed
    changed: int  # of those, with another title, text or outcome
    gained: int  # of those, that were no pages before
    failed: int  # pages that stay as they were
    new_urls: int


def reparse(folder: AnyPath) -> Reparsed:
    """Replace each page's text, links and outcome with what this version makes of its response.

    Duplicates and relevance follow. It is one transaction, and a page that fails stays as it was.
    """
    path = user_path(folder)
    schema.require_catalogue(path, to_upgrade=True)
    with locked(path), rewriting(path) as rewrite:
        for (warc_id,) in rewrite.rows("SELECT id FROM warcs"):
            if not (warc := schema.warc_path(path, warc_id)).is_file():
                raise SnapshotError(f"{warc} is missing, so nothing has changed. Restore it.")
        result = _Reparser(path, rewrite).run()
        if result.failed and not result.pages:
            raise SnapshotError(
                f"No page of {path} could be read, so nothing has changed. Run `hubwalk verify`."
            )
        rewrite.set_scores(_scores(rewrite))
        MetadataCache(path).clear()
    return result


def _scores(reader: Reader) -> list[tuple[int, float]]:
    if not reader.settings().has_topic:
        return []
    from hubwalk.topics import SnapshotTopic

    try:
        return list(SnapshotTopic(reader).scores())
    except InputError as error:
        log.warning("The pages keep their relevance. %s", error)
        return []


class _Reparser:
    def __init__(self, folder: Path, rewrite: Rewrite) -> None:
        self._folder, self._rewrite = folder, rewrite
        self._seen, self._hosts = Seen(rewrite.fingerprints()), rewrite.host_ids()
        self._labelled = Labels(folder).current()
        self._copies, self._batch = Copies(), Batch()
        settings = rewrite.settings()
        urls = list(filter(is_url, (*settings.examples, *settings.counter_examples)))
        places = Material(rewrite).locate(urls, originals=False)
        self._examples = {place.capture_id for place in places.values()}
        self._waiting: deque[Past] = deque()

    def run(self) -> Reparsed:
        rewrite, known = self._rewrite, self._seen.count
        max_bytes = rewrite.max_page_bytes()
        work = partial(work_on, max_bytes=max_bytes, featurise=None)
        pages = changed = gained = failed = 0
        for _, reading in in_workers(
            work, self._exchanges(), partial(plain_size, max_bytes=max_bytes)
        ):
            past = self._waiting.popleft()
            was_page = past.outcome in PAGE_OUTCOMES
            if isinstance(reading, Reading) and reading.outcome in PAGE_OUTCOMES:
                changed += self._replace(past, reading)
                pages, gained = pages + 1, gained + (not was_page)
            elif was_page:
                failed += 1
                self._sort_in(past, past.outcome, past.canonical, rewrite.take_sketch(past.id))
            if len(self._batch.links) >= _PAGES_AT_ONCE:
                rewrite.add(self._batch)
                self._batch = Batch()
        rewrite.add(self._batch)
        return Reparsed(pages, changed, gained, failed, self._seen.count - known)

    def _exchanges(self) -> Iterator[Exchange]:
        for past in self._rewrite.captures():
            try:
                exchange = load_exchange(self._folder, past.warc_id, past.warc_offset)
            except SnapshotError as error:
                log.warning("%s", error)
                exchange = Exchange(url=past.url, started_at=0, failure=Outcome.DECODE_ERROR)
            self._waiting.append(past)
            yield exchange

    def _replace(self, past: Past, reading: Reading) -> bool:
        """Returns whether it has changed."""
        batch, outcome = self._batch, reading.outcome
        # The user has chosen it.
        if past.id in self._examples or (past.url_id in self._labelled and past.outcome == "ok"):
            outcome = Outcome.OK
        canonical = None
        if (url := reading.hints.canonical) and fingerprint(url) != fingerprint(past.url):
            [canonical] = self._identify([url], [fingerprint(url)], past, State.FOLDED)
        targets = self._identify(reading.urls, reading.fingerprints, past, State.NOT_FOLLOWED)
        old = self._rewrite.take_page(
            past, outcome, reading.detail, canonical, reading.hints.robots
        )
        if not set(old.targets).issuperset(targets):
            batch.reopened[past.url_id] = True  # the next crawl follows them
        batch.add_page(past.id, outcome, reading, targets)
        self._sort_in(past, outcome, canonical, reading.sketch)
        is_same = outcome is Outcome.NOINDEX or old.content == (reading.title, reading.text)
        return outcome != past.outcome or not is_same

    def _sort_in(self, past: Past, outcome: str, canonical: int | None, sketch: bytes) -> None:
        if outcome == Outcome.OK and sketch:
            page = past.id, past.url_id, canonical, sketch
            self._copies.sort_in(self._batch, *page, is_example=self._examples.__contains__)

    def _identify(self, urls: list[str], keys: list[int], past: Past, state: State) -> list[int]:
        batch, known = self._batch, self._seen.count
        ids = self._seen.identify(keys)
        for url, key, url_id in zip(urls, keys, ids, strict=True):
            if url_id >= known and url_id not in batch.urls:
                if (host := host_of(url)) not in self._hosts:
                    self._hosts[host] = len(self._hosts)
                    batch.hosts.append((self._hosts[host], host))
                row = url_id, url, self._hosts[host], past.url_id, UNREACHED, 0, int(state), 0.0
                batch.urls[url_id] = row
                batch.fingerprints.append(key)
        return ids
