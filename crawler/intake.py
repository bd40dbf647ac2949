"""Exchanges from an archive into the catalogue, as the recorder does for a crawl's."""

from collections.abc import Sequence

from hubwalk.core.records import LISTING_OUTCOMES, PAGE_OUTCOMES, Exchange, Outcome
from hubwalk.crawler.copies import Copies
from hubwalk.crawler.pagework import Reading, work_on
from hubwalk.crawler.recorder import archived
from hubwalk.crawler.register import Register
from hubwalk.store.batch import Batch
from hubwalk.store.editor import Editor
from hubwalk.store.warc import encode_exchange

_CAPTURES_A_COMMIT = 500


def read_all(exchanges: Sequence[Exchange], max_bytes: int) -> list[Reading]:
    """Page work for exchanges that have no request, and are to be archived all the same."""
    readings = work_on(exchanges, max_bytes, None)
    for exchange, reading in zip(exchanges, readings, strict=True):
        reading.records = encode_exchange(exchange)
    return readings


class Intake:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self.register, self._copies = Register(editor), Copies.of(editor)
        self._batch, self._next_capture = Batch(), editor.next_capture()

    def add(self, exchange: Exchange, reading: Reading) -> int:
        """Returns the capture's id."""
        batch, register, capture_id = self._batch, self.register, self._next_capture
        self._next_capture += 1
        [url_id] = register.identify(batch, [exchange.url], None)
        redirect_to = canonical = None
        if reading.outcome is Outcome.REDIRECT:
            [redirect_to] = register.identify(batch, reading.urls, url_id)
        elif reading.outcome in (*PAGE_OUTCOMES, *LISTING_OUTCOMES):
            canonical, targets = register.links_of(batch, url_id, exchange.url, reading)
            batch.add_page(capture_id, reading.outcome, reading, targets)
        if reading.outcome is Outcome.OK:
            page = capture_id, url_id, canonical, reading.sketch
            self._copies.sort_in(batch, *page, is_example=lambda _: False)
        if exchange.truncated == "unspecified" and reading.outcome in PAGE_OUTCOMES:
            reading.detail = "the archive has only its start"
        row = archived(self._editor.warc, exchange, reading, reading.records)
        batch.captures.append(
            row._replace(
                id=capture_id,
                url_id=url_id,
                run_id=self._editor.run_id,
                redirect_to=redirect_to,
                canonical=canonical,
            )
        )
        batch.settled.add(url_id)
        if batch.is_full or len(batch.captures) >= _CAPTURES_A_COMMIT:
            self.commit()
        return capture_id

    def commit(self) -> None:
        if self._batch.captures:
            self._editor.add(self._batch)
            self._editor.commit()
            self._batch = Batch()
