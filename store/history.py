"""What a crawl reads back from its own snapshot, to resume and to refill its frontier."""

import json
from collections.abc import AsyncIterator, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hubwalk.config.settings import Settings
from hubwalk.core.records import RELEVANT_FROM, Exchange, Outcome, State
from hubwalk.store.batch import RobotsRow
from hubwalk.store.columns import COUNT_URLS, ROWS_AT_ONCE, column_query, parse_column
from hubwalk.store.schema import TARGET_DTYPE
from hubwalk.store.warc import load_exchange
from hubwalk.store.writer import Writer


class PastRun(NamedTuple):
    settings: Settings
    ended_at: float | None  # None if it was killed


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


_PAST_CAPTURES = """
SELECT c.id, url_id, outcome, detail, status, redirect_to, url, relevance, warc_id, warc_offset,
    EXISTS (SELECT 1 FROM contents WHERE contents.capture_id = c.id AND title || text != '')
FROM latest_captures AS c
LEFT JOIN scores ON scores.capture_id = c.id LEFT JOIN urls ON urls.id = redirect_to
"""


class History:
    def __init__(self, writer: Writer) -> None:
        self._writer = writer

    async def _rows(self, query: str, *parameters: Any) -> list[Any]:
        return list(await self._writer.database.execute_fetchall(query, parameters))

    async def last_run(self) -> PastRun | None:
        """The last earlier run that got as far as a commit."""
        rows = await self._rows(
            "SELECT settings, iif(stop_reason IS NULL, NULL, updated_at) FROM runs "
            "WHERE id < ? AND progress IS NOT NULL ORDER BY id DESC LIMIT 1",
            self._writer.run_id,
        )
        return PastRun(Settings.from_record(json.loads(rows[0][0])), rows[0][1]) if rows else None

    async def shelve(self, states: Iterable[State]) -> None:
        numbers = ",".join(f"{state:d}" for state in states)
        await self._rows(f"UPDATE urls SET state = {State.SHELVED:d} WHERE state IN ({numbers})")

    async def forget_scores(self) -> None:
        await self._rows("DELETE FROM scores")

    async def url_column(self, expression: str) -> NDArray[np.int64]:
        """A whole number for every URL, in order of id."""
        [(count,)] = await self._rows(COUNT_URLS)
        column = np.empty(count, dtype=np.int64)
        for start in range(0, count, ROWS_AT_ONCE):
            [(joined,)] = await self._rows(column_query(expression), start)
            column[start : start + ROWS_AT_ONCE] = parse_column(joined)
        return column

    async def host_names(self) -> list[str]:
        return [name for (name,) in await self._rows("SELECT name FROM hosts ORDER BY id")]

    async def shelved_hosts(self) -> dict[str, float]:
        """Each host with shelved URLs, and their best priority."""
        rows = await self._rows(
            "SELECT name, best FROM hosts JOIN (SELECT host_id, max(priority) AS best FROM urls "
            f"INDEXED BY shelf WHERE state = {State.SHELVED:d} GROUP BY host_id) ON id = host_id"
        )
        return dict(rows)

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

    async def requests_by_host(self) -> list[tuple[int, int]]:
        return await self._rows(
            "SELECT host_id, count(*) FROM latest_captures JOIN urls ON urls.id = url_id "
            "GROUP BY host_id"
        )

    async def capture_totals(self) -> tuple[int, int]:
        """The next free capture id, and the bytes downloaded."""
        [(last, size)] = await self._rows("SELECT coalesce(max(id), 0), total(bytes) FROM captures")
        return last + 1, int(size)

    async def outcome_counts(self) -> list[tuple[str, int]]:
        return await self._rows("SELECT outcome, count(*) FROM latest_captures GROUP BY outcome")

    async def relevant_captures(self) -> set[int]:
        rows = await self._rows("SELECT capture_id FROM scores WHERE relevance >= ?", RELEVANT_FROM)
        return {capture_id for (capture_id,) in rows}

    async def robots_since(self, when: float, most: int) -> list[RobotsRow]:
        """The newest files that were fetched, oldest first."""
        rows = await self._rows(
            "SELECT * FROM robots WHERE fetched_at > ? AND rules IS NOT NULL "
            "ORDER BY fetched_at DESC LIMIT ?",
            when,
            most,
        )
        return [RobotsRow(*row) for row in reversed(rows)]

    async def pauses_after(self, when: float) -> list[tuple[str, float]]:
        return await self._rows("SELECT host, until FROM pauses WHERE until > ?", when)

    async def reopened(self) -> set[int]:
        return {url_id for (url_id,) in await self._rows("SELECT url_id FROM reopened")}

    async def has_unscored(self) -> bool:
        query = "SELECT (SELECT count(*) FROM links) > (SELECT count(*) FROM scores)"
        return bool((await self._rows(query))[0][0])

    async def robots_detail(self, origin: str) -> str:
        rows = await self._rows("SELECT detail FROM robots WHERE origin = ?", origin)
        return rows[0][0] if rows else ""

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

    async def targets(self, capture_id: int) -> NDArray[np.int64]:
        [(packed,)] = await self._rows("SELECT targets FROM links WHERE capture_id = ?", capture_id)
        return np.frombuffer(packed, TARGET_DTYPE).astype(np.int64)

    async def sample(self, count: int) -> list[PastCapture]:
        """At most so many pages, spread evenly over the crawl."""
        rows = await self._rows("SELECT url_id FROM latest_captures WHERE outcome = ?", Outcome.OK)
        chosen = rows[:: max(1, -(-len(rows) // count))]
        return sorted(await self.captures_of([url_id for (url_id,) in chosen]))

    async def unscored(self) -> AsyncIterator[list[tuple[int, str, str]]]:
        """Capture id, title and text of the pages without a relevance, some at a time."""
        after = 0
        while rows := await self._rows(
            "SELECT capture_id, title, text FROM contents WHERE capture_id IN ("
            " SELECT id FROM captures WHERE id > ? AND outcome = ? "
            " AND id NOT IN (SELECT capture_id FROM scores) ORDER BY id LIMIT 200"
            ") ORDER BY capture_id",
            after,
            Outcome.OK,
        ):
            yield rows
            after = rows[-1][0]

    def exchange(self, capture: PastCapture) -> Exchange:
        return load_exchange(self._writer.folder, capture.warc_id, capture.warc_offset)
