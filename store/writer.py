"""A crawl's transactions, which must not hold up its event loop."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import aiosqlite

from hubwalk.config.settings import Settings
from hubwalk.core.addresses import Access
from hubwalk.core.records import Command, Progress, StopReason
from hubwalk.store.batch import Batch, for_rows, statements
from hubwalk.store.editor import DURABLE, editing, progress_statement
from hubwalk.store.schema import CATALOGUE
from hubwalk.store.warc import WarcAppender


class _Connection(sqlite3.Connection):
    """Runs nothing after a failure. A full disk rolls the transaction back, and the statements
    still queued would then each commit alone.
    """

    _failure: sqlite3.Error | None = None

    def execute(self, sql: str, parameters: Any = (), /) -> sqlite3.Cursor:
        if self._failure:
            raise self._failure
        try:
            return super().execute(sql, parameters)
        except sqlite3.Error as error:
            self._failure = error
            raise


class Writer:
    def __init__(
        self, folder: Path, database: aiosqlite.Connection, warc: WarcAppender, run_id: int
    ) -> None:
        self.folder = folder
        self.database = database
        self.warc = warc
        self.run_id = run_id

    async def commit(
        self, batch: Batch, progress: Progress, stop_reason: StopReason | None = None
    ) -> None:
        """Make the WARC durable, then commit the rows that name its records."""
        flushed = self.warc.flush()
        queued = [
            ("BEGIN", ()),
            *statements(batch),
            *for_rows("INSERT OR REPLACE INTO warcs VALUES {}", flushed.sizes),
            progress_statement(self.run_id, progress, stop_reason),
        ]
        # Queued together, and run in order: awaited one by one, each would cost a turn of a
        # busy event loop.
        results = await asyncio.gather(
            asyncio.to_thread(flushed.make_durable),
            *(self.database.execute_fetchall(*statement) for statement in queued),
            return_exceptions=True,
        )
        for result in results:
            if isinstance(result, BaseException):
                raise result
        await self.database.commit()


@asynccontextmanager
async def open_writer(
    folder: Path,
    command: Command,
    settings: Settings,
    access: Access,
    example_files: Mapping[str, bytes],
) -> AsyncIterator[Writer]:
    """Create or reopen a snapshot, and begin a run in it."""
    with editing(folder, "the same command then resumes", create=True) as editor:
        editor.warc.info = {"http-header-user-agent": settings.user_agent, "robots": "obey"}
        editor.begin_run(command, settings, access, example_files)
        editor.commit()
        # A cached statement holds on to its last parameters, which can be megabytes of text.
        async with aiosqlite.connect(
            folder / CATALOGUE, isolation_level=None, cached_statements=16, factory=_Connection
        ) as database:
            await database.executescript(DURABLE)
            yield Writer(folder, database, editor.warc, editor.run_id)
