"""Parsing a snapshot's pages again from its WARC, without a request."""

import logging
from collections import deque
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from hubwalk.config.values import is_url
from hubwalk.core.errors import SnapshotError
from hubwalk.core.paths import AnyPath, user_path
from hubwalk.core.records import PAGE_OUTCOMES, Exchange, Outcome
from hubwalk.crawler.copies import Copies
from hubwalk.crawler.desk import plain_size
from hubwalk.crawler.pagework import Reading, work_on
from hubwalk.crawler.register import Register
from hubwalk.parallel import in_workers
from hubwalk.scoring import score_pages
from hubwalk.store import schema
from hubwalk.store.batch import Batch
from hubwalk.store.derived import drop_derived
from hubwalk.store.editor import Editor, editing
from hubwalk.store.labels import Labels
from hubwalk.store.material import Material
from hubwalk.store.rewrite import Past, Rewrite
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
    with editing(path) as editor:
        for (warc_id,) in editor.rows("SELECT id FROM warcs"):
            if not (warc := schema.warc_path(path, warc_id)).is_file():
                raise SnapshotError(f"{warc} is missing, so nothing has changed. Restore it.")
        result = _Reparser(editor).run()
        if result.failed and not result.pages:
            raise SnapshotError(
                f"No page of {path} could be read, so nothing has changed. Run `hubwalk verify`."
            )
        score_pages(editor)
        drop_derived(path)
        editor.commit()
        drop_derived(path)  # a search may have begun another meanwhile
    return result


class _Reparser:
    def __init__(self, editor: Editor) -> None:
        self._folder = folder = editor.folder
        self._editor, self._rewrite, self._register = editor, Rewrite(editor), Register(editor)
        self._labelled = Labels(folder).current()
        self._copies, self._batch = Copies(), Batch()
        settings = editor.settings()
        urls = list(filter(is_url, (*settings.examples, *settings.counter_examples)))
        places = Material(editor).locate(urls, originals=False)
        self._examples = {place.capture_id for place in places.values()}
        self._waiting: deque[Past] = deque()

    def run(self) -> Reparsed:
        editor, rewrite, known = self._editor, self._rewrite, self._register.count
        max_bytes = editor.max_page_bytes()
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
                editor.add(self._batch)
                self._batch = Batch()
        editor.add(self._batch)
        return Reparsed(pages, changed, gained, failed, self._register.count - known)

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
        canonical, targets = self._register.links_of(batch, past.url_id, past.url, reading)
        batch.settled.add(past.url_id)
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
