"""Asking whether a stored page still holds, and telling from the answer."""

from typing import NamedTuple

from hubwalk.core.errors import SnapshotError
from hubwalk.core.records import LISTING_OUTCOMES, PAGE_OUTCOMES, Exchange, Outcome
from hubwalk.crawler.pagework import Reading
from hubwalk.parsing.hints import HINT_HEADERS
from hubwalk.store.history import History, PastCapture
from hubwalk.store.warc import NOT_MODIFIED, WITHHELD, digest_of, encode_revisit

_CONDITIONS = {b"etag": "If-None-Match", b"last-modified": "If-Modified-Since"}
# The same bytes are another page if one of these differs.
_MEANINGFUL = (b"content-type", b"content-encoding", *(name.encode() for name in HINT_HEADERS))
_LONGEST_VALIDATOR = 1_000


class Earlier(NamedTuple):
    capture: PastCapture
    response: Exchange  # without its body
    latest: Exchange  # the same, from the last time that the body came; its validators may be newer

    def conditions(self) -> dict[str, str]:
        return {
            condition: value
            for name, condition in _CONDITIONS.items()
            for value in self.latest.values(name)[:1]
            if value.isascii() and value.isprintable() and 0 < len(value) < _LONGEST_VALIDATOR
        }

    def confirmed_by(self, exchange: Exchange) -> Reading | None:
        """The reading of an answer that needs no parsing, as it says that all is as it was."""
        digest, earlier = self.capture.digest, self.response
        if exchange.failure or exchange.truncated or not digest:
            return None
        if exchange.status == NOT_MODIFIED:
            is_same = bool(self.conditions())
        else:
            is_same = (
                exchange.status == earlier.status
                and all(exchange.values(name) == earlier.values(name) for name in _MEANINGFUL)
                and digest_of(exchange.body) == digest
            )
        if not is_same:
            return None
        records = encode_revisit(exchange, earlier, digest)
        return Reading(Outcome.UNCHANGED, records=records, same_as=self.capture.id)


async def earlier_at(history: History, url_id: int) -> Earlier | None:
    """None where nothing is stored that a revisit record could lead to."""
    for capture in await history.captures_of([url_id]):
        if capture.outcome in (*PAGE_OUTCOMES, *LISTING_OUTCOMES) and capture.detail != WITHHELD:
            try:
                response, latest = await history.heads(capture)
            except SnapshotError:
                return None
            return None if response.truncated else Earlier(capture, response, latest)
    return None
