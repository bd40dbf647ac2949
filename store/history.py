"""What a crawl reads back from its own snapshot, to resume and to refill its frontier."""

import dataclasses
import itertools
import json
from collections.abc import AsyncIterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hubwalk.config.settings import Settings
from hubwalk.core.addresses import Access
from hubwalk.core.records import RELEVANT_FROM, Command, Exchange, State
from hubwalk.core.removals import Removals
from hubwalk.store import outbox
from hubwalk.store.batch import RobotsRow
from hubwalk.store.columns import COUNT_URLS, ROWS_AT_ONCE, column_query, parse_column
from hubwalk.store.schema import FINGERPRINT_DTYPE, TARGET_DTYPE
from hubwalk.store.texts import (
    LAST_PAGE,
    ORIGINALS,
    SCORABLE,
    SCORED,
    TEXTS,
    TEXTS_OF_URLS,
    UNSCORED,
    Text,
    texts_after,
)
from hubwalk.store.warc import load_exchange
from hubwalk.store.writer import Writer


class PastRun(NamedTuple):
    settings: Settings
    ended_at: float | None  # None if it was killed
    access: Access


class QueuedUrl(NamedTuple):
    id: int
    url: str
    found_on: int | None
    priority: float


class PastCapture(NamedTuple):
    id: int
    url_id: int
    outcome: str
    detail: str
    status: int | None
    redirect_to: int | None
    redirect_url: str | None
    relevance: float | None
    warc_id: int
    warc_offset: int
    has_text: bool
    is_page: bool
    bytes: int
    links: int
    digest: str | None


REQUESTS_BY_HOST = """
SELECT name, count(*) FROM latest_pages JOIN urls ON urls.id = url_id
JOIN hosts ON hosts.id = host_id GROUP BY host_id
"""
_HOSTS_AT_ONCE = 50_000
_CAPTURES = """
SELECT c.id, url_id, outcome, detail, status, redirect_to, url, relevance, warc_id, warc_offset,
    EXISTS (SELECT 1 FROM contents WHERE contents.capture_id = c.id AND title || text != ''),
    is_page, bytes, coalesce((SELECT length(targets) / 4 FROM links WHERE capture_id = c.id), 0),
    digest
FROM {} AS c
LEFT JOIN scores ON scores.capture_id = c.id LEFT JOIN urls ON urls.id = redirect_to
"""
_PAST_CAPTURES = _CAPTURES.format("latest_captures")


class History:
    def __init__(self, writer: Writer) -> None:
        self._writer = writer

    async def _rows(self, query: str, *parameters: Any) -> list[Any]:
        return list(await self._writer.database.execute_fetchall(query, parameters))

    async def last_run(self, command: Command | None = None) -> PastRun | None:
        """The last earlier run that got as far as a commit."""
        rows = await self._rows(
            "SELECT settings, iif(stop_reason IS NULL, NULL, updated_at), opened, ceiling "
            "FROM runs WHERE id < ? AND (progress IS NOT NULL OR command != 'crawl') "
            "AND command = coalesce(?, command) ORDER BY id DESC LIMIT 1",
            *(self._writer.run_id, command),
        )
        if not rows:
            return None
        [(settings, ended_at, opened, ceiling)] = rows
        access = Access(opened=opened, ceiling=ceiling)
        return PastRun(Settings.from_record(json.loads(settings)), ended_at, access)

    async def shelve(self, ids: NDArray[np.intp]) -> None:
        for start in range(0, len(ids), ROWS_AT_ONCE):
            await self._rows(
                f"UPDATE urls SET state = {State.SHELVED:d} "
                "WHERE id IN (SELECT value FROM json_each(?))",
                json.dumps(ids[start : start + ROWS_AT_ONCE].tolist()),
            )

    async def forget_scores(self) -> None:
        await self._rows("DELETE FROM scores")

    async def url_column(self, expression: str) -> NDArray[np.uint32]:
        """A 32-bit number for every URL, in order of id."""
        [(count,)] = await self._rows(COUNT_URLS)
        column = np.empty(count, dtype=np.uint32)
        for start in range(0, count, ROWS_AT_ONCE):
            [(joined,)] = await self._rows(column_query(expression), start)
            column[start : start + ROWS_AT_ONCE] = parse_column(joined)
        return column

    async def fingerprints(self) -> NDArray[np.int64]:
        """In order of URL id."""
        packed = bytearray()
        async with self._writer.database.execute("SELECT packed FROM fingerprints") as cursor:
            async for (part,) in cursor:
                packed += part
        return np.frombuffer(packed, FINGERPRINT_DTYPE)

    async def host_names(self) -> AsyncIterator[list[str]]:
        """In order of id, some at a time."""
        query = "SELECT group_concat(name, ' ') FROM hosts WHERE id >= ?1 AND id < ?1 + ?2"
        for start in itertools.count(0, _HOSTS_AT_ONCE):
            [(joined,)] = await self._rows(query, start, _HOSTS_AT_ONCE)
            if joined is None:
                return
            yield joined.split(" ")

    async def best_shelved(self, hosts: int) -> NDArray[np.float64]:
        """The best priority among each host's shelved URLs, by host id; -inf if it has none."""
        best = np.full(hosts, -np.inf)
        for start in range(0, hosts, _HOSTS_AT_ONCE):
            rows = await self._rows(
                "SELECT (SELECT priority FROM urls INDEXED BY shelf "
                f" WHERE state = {State.SHELVED:d} AND host_id = hosts.id ORDER BY priority DESC"
                ") FROM hosts WHERE id >= ? ORDER BY id LIMIT ?",
                *(start, _HOSTS_AT_ONCE),
            )
            best[start : start + len(rows)] = [-np.inf if it is None else it for (it,) in rows]
        return best

    async def shelved(self, host_id: int, count: int) -> list[QueuedUrl]:
        rows = await self._rows(
            f"SELECT id, url, found_on, priority FROM urls WHERE state = {State.SHELVED:d} "
            "AND host_id = ? ORDER BY priority DESC, id LIMIT ?",
            host_id,
            count,
        )
        return [QueuedUrl(*row) for row in rows]

    async def urls(self, ids: Sequence[int]) -> list[QueuedUrl]:
        rows = await self._rows(
            "SELECT id, url, found_on, priority FROM urls "
            "WHERE id IN (SELECT value FROM json_each(?))",
            json.dumps(ids),
        )
        return [QueuedUrl(*row) for row in rows]

    async def requests_by_host(self) -> dict[str, int]:
        return dict(await self._rows(REQUESTS_BY_HOST))

    async def unconfirmed_parcels(self) -> list[tuple[int, int, str]]:
        """Of a shard."""
        return await self._rows(outbox.WAITING)

    async def capture_totals(self) -> tuple[int, int]:
        """The next free capture id, and the bytes downloaded."""
        [(last, size)] = await self._rows("SELECT coalesce(max(id), 0), total(bytes) FROM captures")
        return last + 1, int(size)

    async def outcome_counts(self) -> list[tuple[str, int]]:
        return await self._rows("SELECT outcome, count(*) FROM latest_pages GROUP BY outcome")

    async def relevant_captures(self) -> set[int]:
        query = "SELECT id FROM scores CROSS JOIN latest_captures ON id = capture_id"
        rows = await self._rows(f"{query} WHERE relevance >= ?", RELEVANT_FROM)
        return {capture_id for (capture_id,) in rows}

    async def robots_since(self, when: float, overhead: int, most: int) -> list[RobotsRow]:
        """The newest files, oldest first: `most` characters, with an `overhead` for each."""
        rows = await self._rows(
            "SELECT * FROM robots WHERE fetched_at > ? AND origin IN ("
            " SELECT origin FROM (SELECT origin, sum(length(rules) + ?) "
            " OVER (ORDER BY fetched_at DESC) AS size FROM robots) WHERE size <= ?"
            ") ORDER BY fetched_at",
            *(when, overhead, most),
        )
        return [RobotsRow(*row) for row in rows]

    async def pauses_after(self, when: float) -> list[tuple[str, float]]:
        return await self._rows("SELECT host, until FROM pauses WHERE until > ?", when)

    async def reopened(self) -> set[int]:
        return {url_id for (url_id,) in await self._rows("SELECT url_id FROM reopened")}

    async def listings(self) -> list[tuple[int, int, str]]:
        """URL id, nesting and host."""
        return await self._rows(
            "SELECT url_id, nesting, name FROM listings CROSS JOIN urls ON urls.id = url_id "
            "CROSS JOIN hosts ON hosts.id = host_id"
        )

    async def traps(self) -> list[tuple[str, str]]:
        return await self._rows("SELECT DISTINCT kind, pattern FROM trapped")

    async def barren(self) -> list[int]:
        return [url_id for (url_id,) in await self._rows("SELECT url_id FROM barren")]

    async def troubles(self) -> dict[str, str]:
        """The detail, by origin."""
        return dict(await self._rows("SELECT origin, detail FROM troubles"))

    async def originals(self) -> AsyncIterator[list[tuple[int, int | None, bytes]]]:
        """Capture id, canonical URL id and sketch of the pages that are no duplicates."""
        after = 0
        while rows := await self._rows(f"{ORIGINALS} LIMIT 20000", after):
            yield rows
            after = rows[-1][0]

    async def has_unscored(self) -> bool:
        return bool(await self._rows(f"{SCORED} AND {UNSCORED} LIMIT 1"))

    async def example_file(self, name: str) -> bytes | None:
        rows = await self._rows("SELECT body FROM example_files WHERE name = ?", name)
        return rows[0][0] if rows else None

    async def captures_of(self, url_ids: Sequence[int]) -> list[PastCapture]:
        """The latest capture of each of these URLs that has one."""
        rows = await self._rows(
            f"{_PAST_CAPTURES} WHERE url_id IN (SELECT value FROM json_each(?))",
            json.dumps(url_ids),
        )
        return [PastCapture(*row) for row in rows]

    async def last_page(self, url_id: int) -> PastCapture | None:
        rows = await self._rows(
            f"{_CAPTURES.format('captures')} WHERE c.id = ({LAST_PAGE})", url_id
        )
        return PastCapture(*rows[0]) if rows else None

    async def removals(self) -> Removals:
        return Removals(await self._rows("SELECT name, is_site FROM removals"))

    async def targets(self, capture_id: int) -> NDArray[np.int64]:
        [(packed,)] = await self._rows("SELECT targets FROM links WHERE capture_id = ?", capture_id)
        return np.frombuffer(packed, TARGET_DTYPE).astype(np.int64)

    async def captures(self, ids: Sequence[int]) -> list[PastCapture]:
        rows = await self._rows(
            f"{_PAST_CAPTURES} WHERE c.id IN (SELECT value FROM json_each(?))", json.dumps(ids)
        )
        return sorted(PastCapture(*row) for row in rows)

    async def scorable(self) -> list[int]:
        """The ids of the captures that get a relevance, in order."""
        [(joined,)] = await self._rows(f"SELECT group_concat(id) FROM ({SCORABLE})")
        return sorted(parse_column(joined).tolist())

    async def texts(self, capture_ids: Sequence[int]) -> list[Text]:
        return await self._rows(TEXTS, json.dumps(capture_ids))

    async def texts_of(self, url_ids: Sequence[int]) -> AsyncIterator[tuple[int, int, str, str]]:
        """Capture id, URL id, title and text."""
        for start in range(0, len(url_ids), 200):
            for row in await self._rows(TEXTS_OF_URLS, json.dumps(url_ids[start : start + 200])):
                yield row

    async def to_score(self, after: int, count: int, unscored_only: bool) -> list[Text]:
        return await self._rows(texts_after(UNSCORED if unscored_only else "1"), after, count)

    def exchange(self, capture: PastCapture) -> Exchange:
        exchange = load_exchange(self._writer.folder, capture.warc_id, capture.warc_offset)
        return dataclasses.replace(exchange, wants_listing=not capture.is_page)

    async def heads(self, capture: PastCapture) -> tuple[Exchange, Exchange]:
        """Its response without the body, and the latest that came with the same body."""
        place = capture.warc_id, capture.warc_offset
        later = await self._rows(
            "SELECT warc_id, warc_offset FROM captures WHERE url_id = ? AND same_as = ? "
            "AND status != 304 ORDER BY fetched_at DESC LIMIT 1",
            *(capture.url_id, capture.id),
        )
        first, *others = (
            load_exchange(self._writer.folder, *it, body=False) for it in (place, *later)
        )
        return first, next(iter(others), first)
