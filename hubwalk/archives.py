"""The responses of WARC and ARC files into an open snapshot."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import IO

from hubwalk.core.errors import SnapshotError
from hubwalk.core.records import Exchange, Outcome
from hubwalk.crawler.desk import plain_size
from hubwalk.crawler.heads import MAX_HEAD_BYTES, BadResponse
from hubwalk.crawler.intake import Intake, read_all
from hubwalk.crawler.pagework import Reading
from hubwalk.crawler.recorded import (
    ANSWERS,
    OTHER_TYPES,
    exchange_in,
    time_in,
    url_in,
    with_methods,
)
from hubwalk.crawler.responses import REDIRECT_STATUSES
from hubwalk.parallel import in_workers
from hubwalk.store.editor import Editor
from hubwalk.store.revisited import Original, Revisit, Revisited
from hubwalk.store.verify import MAX_FAULTS, Fault
from hubwalk.store.warc import (
    NOT_MODIFIED,
    OF_ROBOTS,
    digest_of,
    encode_exchange,
    encode_revisit,
    load_exchange,
)
from hubwalk.store.warcwalk import Record, checked_records

_Names = tuple[str, ...]
_OF_THE_BODY = (b"content-encoding", b"content-type")


@dataclass
class Imported:
    """Of the records that hold an answer, each is counted once."""

    responses: int = 0  # that are captures now
    revisits: int = 0  # the same
    known: int = 0  # that the snapshot had already
    skipped: int = 0  # not of a web URL, not to a GET, or of what was removed
    damaged: int = 0  # or revisits without their original
    faults: list[Fault] = field(default_factory=list)  # the first MAX_FAULTS
    failed_files: list[str] = field(default_factory=list)  # that gave nothing

    @property
    def records(self) -> int:
        return self.responses + self.revisits + self.known + self.skipped

    def report(self, file: str, offset: int | None, fault: str) -> None:
        if len(self.faults) < MAX_FAULTS:
            self.faults.append(Fault(file, offset, fault))


class ArchiveReader:
    def __init__(self, editor: Editor, result: Imported, max_bytes: int) -> None:
        self._editor, self._result = editor, result
        self._max_bytes = max_bytes
        self._revisited, self._intake = Revisited(editor), Intake(editor)
        # A tool that dates to the second can hold one response twice, and both are kept.
        self._first_new = editor.next_capture()

    def read(
        self, files: Iterable[tuple[str, IO[bytes], int]], on_read: Callable[[int], None]
    ) -> None:
        """Each file with its name and size. `on_read` gets the bytes read since its last call."""
        self._take(job for file in files for job in self._responses(*file, on_read))
        self._take(filter(None, map(self._resolved, self._revisited.waiting())))

    def _take(self, jobs: Iterable[tuple[Exchange, _Names]]) -> None:
        names: deque[_Names] = deque()

        def exchanges() -> Iterator[Exchange]:
            for exchange, its_names in jobs:
                names.append(its_names)
                yield exchange

        work = partial(read_all, max_bytes=self._max_bytes)
        size_of = partial(plain_size, max_bytes=self._max_bytes)
        for exchange, reading in in_workers(work, exchanges(), size_of):
            if not isinstance(reading, Reading):
                reading = Reading(
                    Outcome.PARSE_ERROR, str(reading), records=encode_exchange(exchange)
                )
            self._revisited.name(self._intake.add(exchange, reading), *names.popleft())
        self._intake.commit()

    def _responses(
        self, name: str, file: IO[bytes], size: int, on_read: Callable[[int], None]
    ) -> Iterator[tuple[Exchange, _Names]]:
        result, done = self._result, 0
        records = checked_records(file, size, block_bytes=self._max_bytes + MAX_HEAD_BYTES)
        for record, is_get in with_methods(records):
            on_read(record.offset - done)
            done = record.offset
            try:
                exchange = self._response(name, record, is_get)
            except BadResponse as error:
                result.damaged += 1
                url = url_in(record.fields.get("warc-target-uri"))
                result.report(name, record.offset, f"{error} ({url})" if url else str(error))
                continue
            if exchange is None:
                continue
            names = tuple(
                record.fields.get(it, "") for it in ("warc-record-id", "warc-payload-digest")
            )
            if twin := self._twin(exchange, None):
                self._revisited.name(twin, *names)
            else:
                result.responses += 1
                yield exchange, names
        on_read(size - done)

    def _response(self, name: str, record: Record, is_get: bool) -> Exchange | None:
        """None if the record is dealt with. Raises BadResponse."""
        fields, kind = record.fields, record.fields.get("warc-type")
        if kind in OTHER_TYPES:
            return None
        if record.block is None or kind not in ANSWERS:
            raise BadResponse(record.fault or "the record is of no known type")
        url = url_in(fields.get("warc-target-uri"))
        if url is None and kind == "resource":  # a tool's own log, or a screenshot
            return None
        is_for_robots = fields.get("hubwalk-purpose") in OF_ROBOTS.values()
        if url is None or not is_get or is_for_robots or url in self._intake.register.removals:
            self._result.skipped += 1
            return None
        exchange = exchange_in(record, url, self._max_bytes)
        if self._revisited.is_repeated(name, fields):
            self._result.known += 1
            return None
        if kind != "revisit":
            return exchange
        self._revisited.add(
            Revisit(
                *(name, record.offset, url, fields["warc-date"], exchange.address or ""),
                record.block[:MAX_HEAD_BYTES],
                *(fields.get("warc-payload-digest", ""), fields.get("warc-refers-to", "")),
                url_in(fields.get("warc-refers-to-target-uri")),
                time_in(fields.get("warc-refers-to-date")),
            )
        )
        return None

    def _twin(self, exchange: Exchange, digest: str | None) -> int | None:
        """The same capture from an earlier import."""
        url_id, editor = self._intake.register.find(exchange.url), self._editor
        query = "SELECT 1 FROM captures WHERE url_id = ? AND fetched_at BETWEEN ?2 - 1 AND ?2 + 1"
        if url_id < 0 or not editor.rows(query, url_id, exchange.started_at):
            return None
        twin = editor.capture_at(url_id, exchange.started_at, digest or digest_of(exchange.body))
        if twin and twin < self._first_new:
            self._result.known += 1
            return twin
        return None

    def _resolved(self, revisit: Revisit) -> tuple[Exchange, _Names] | None:
        """A revisit of its own URL is stored as one. Any other is made a whole response."""
        result, find = self._result, self._intake.register.find
        fields = {"warc-type": "revisit", "warc-date": revisit.date, "content-length": "0"}
        record = Record(0, 0, fields | {"warc-ip-address": revisit.address}, None, revisit.head)
        exchange = exchange_in(record, revisit.url, self._max_bytes)
        url_id, says_nothing = find(revisit.url), exchange.status in (None, NOT_MODIFIED)
        original = self._revisited.original_of(
            *(revisit, exchange.started_at, url_id, find(revisit.original_url or revisit.url)),
            is_unmodified=says_nothing,
        )
        if exchange.status in REDIRECT_STATUSES:  # which needs no body
            whole = exchange
        elif original is None or (stored := self._load(original)) is None:
            result.damaged += 1
            result.report(
                *(revisit.archive, revisit.offset),
                f"the response that this revisit of {revisit.url} repeats is missing",
            )
            return None
        elif (
            original.url_id == url_id
            and original.fetched_at <= exchange.started_at
            and (says_nothing or exchange.status == stored.status)
        ):
            self._add_unchanged(exchange, original, stored)
            return None
        else:
            whole = _with_body_of(stored, exchange, says_nothing)
        if self._twin(whole, None):
            return None
        result.revisits += 1
        return whole, ()

    def _load(self, original: Original) -> Exchange | None:
        try:
            return load_exchange(self._editor.folder, original.warc_id, original.offset)
        except SnapshotError:
            return None

    def _add_unchanged(self, exchange: Exchange, original: Original, stored: Exchange) -> None:
        if not self._twin(exchange, original.digest):
            exchange = replace(exchange, status=exchange.status or NOT_MODIFIED)
            records = encode_revisit(exchange, stored, original.digest)
            reading = Reading(Outcome.UNCHANGED, records=records, same_as=original.id)
            self._intake.add(exchange, reading)
            self._result.revisits += 1


def _with_body_of(stored: Exchange, revisit: Exchange, takes_head: bool) -> Exchange:
    if takes_head:
        return replace(
            stored, url=revisit.url, started_at=revisit.started_at, address=revisit.address
        )
    headers = [it for it in revisit.headers if it[0].lower() not in _OF_THE_BODY]
    headers += [it for it in stored.headers if it[0].lower() in _OF_THE_BODY]
    return replace(revisit, headers=tuple(headers), body=stored.body, truncated=stored.truncated)
