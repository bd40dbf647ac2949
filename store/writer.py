"""The one writer of a snapshot: its lock, its WARC files and its catalogue's transactions."""

import asyncio
import dataclasses
import json
import sqlite3
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import Any

import aiosqlite

from hubwalk.config.settings import Settings
from hubwalk.core import VERSION
from hubwalk.core.addresses import Access
from hubwalk.core.errors import SnapshotError
from hubwalk.core.records import Progress, StopReason
from hubwalk.store import schema
from hubwalk.store.batch import Batch, for_rows, statements
from hubwalk.store.lock import locked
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
            (
                "UPDATE runs SET updated_at = ?, progress = ?, stop_reason = ? WHERE id = ?",
                (time.time(), json.dumps(dataclasses.asdict(progress)), stop_reason, self.run_id),
            ),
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
    folder: Path, settings: Settings, access: Access, example_files: Mapping[str, bytes]
) -> AsyncIterator[Writer]:
    """Create or reopen a snapshot, and begin a run in it."""
    try:
        async with AsyncExitStack() as stack:
            _make_folder(folder)
            stack.enter_context(locked(folder))
            is_new = not schema.has_catalogue(folder)
            if is_new and any((folder / schema.WARC_FOLDER).glob("*")):
                raise SnapshotError(
                    f"{folder} has WARC files, but its catalogue is empty. "
                    "Restore the catalogue, or name another folder."
                )
            # A cached statement holds on to its last parameters, which can be megabytes of text.
            database = await stack.enter_async_context(
                aiosqlite.connect(
                    folder / schema.CATALOGUE,
                    isolation_level=None,
                    cached_statements=16,
                    factory=_Connection,
                )
            )
            await database.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; "
                "PRAGMA cache_size = -32000; PRAGMA wal_autocheckpoint = 8000;"
            )
            stack.push_async_callback(_fold_journal, database)
            if is_new:
                await database.executescript(
                    f"BEGIN; {schema.SCHEMA} COMMIT; PRAGMA wal_checkpoint;"
                )
            sizes = await database.execute_fetchall("SELECT id, size FROM warcs")
            info = {"http-header-user-agent": settings.user_agent, "robots": "obey"}
            warc = WarcAppender(folder, {row[0]: row[1] for row in sizes}, info)
            stack.callback(warc.close)
            run_id = await _begin_run(database, folder, settings, access, example_files)
            yield Writer(folder, database, warc, run_id)
    except (OSError, sqlite3.OperationalError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise SnapshotError(
            f"Cannot write to {folder}: {cause}. Check the disk's free space and the folder's "
            "permissions; the same command then resumes."
        ) from error
    except sqlite3.DatabaseError as error:
        if type(error) is not sqlite3.DatabaseError:  # its subclasses here mean a bug of ours
            raise
        raise schema.unreadable(folder / schema.CATALOGUE, error) from error


def _make_folder(folder: Path) -> None:
    if folder.is_file():
        raise SnapshotError(f"{folder} is a file. Name a new folder, or a snapshot to resume.")
    folder.mkdir(parents=True, exist_ok=True)
    names = {path.name for path in folder.iterdir() if not path.name.startswith(".")}
    if schema.CATALOGUE not in names and names - {schema.LOCK}:
        raise SnapshotError(
            f"{folder} holds other files and is not a snapshot. Name a new or empty folder."
        )


async def _begin_run(
    database: aiosqlite.Connection,
    folder: Path,
    settings: Settings,
    access: Access,
    example_files: Mapping[str, bytes],
) -> int:
    await database.execute("BEGIN")
    for name, body in example_files.items():  # another text under the same name is another topic
        await database.execute(
            "DELETE FROM scores WHERE (SELECT body != ? FROM example_files WHERE name = ?)",
            (body, name),
        )
    await database.executemany(
        "INSERT OR REPLACE INTO example_files VALUES (?, ?)", example_files.items()
    )
    cursor = await database.execute(
        "INSERT INTO runs (version, settings, started_at, updated_at, stamp, opened, ceiling) "
        "VALUES (?1, ?2, ?3, ?3, ?4, ?5, ?6)",
        (
            *(VERSION, json.dumps(settings.as_dict()), time.time(), schema.stamp_of(folder)),
            *(access.opened, access.ceiling),
        ),
    )
    await database.commit()
    assert cursor.lastrowid is not None
    return cursor.lastrowid


async def _fold_journal(database: aiosqlite.Connection) -> None:
    with suppress(sqlite3.DatabaseError):  # a reader has it open; it is whole either way
        await database.rollback()
        await database.executescript(schema.FOLD_JOURNAL)
