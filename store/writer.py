"""The one writer of a snapshot: its lock, its WARC files and its catalogue's transactions."""

import asyncio
import dataclasses
import json
import sqlite3
import time
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any

import aiosqlite
import numpy as np

from hubwalk.config.settings import Settings
from hubwalk.core import VERSION
from hubwalk.core.addresses import Access
from hubwalk.core.errors import SnapshotError
from hubwalk.core.records import Progress, StopReason
from hubwalk.store import schema
from hubwalk.store.batch import Batch
from hubwalk.store.columns import CAPTURED, COUNT_URLS
from hubwalk.store.lock import locked
from hubwalk.store.warc import WarcAppender

_ROWS_PER_STATEMENT = 500
_Statement = tuple[str, Sequence[Any]]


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
        statements = [
            ("BEGIN", ()),
            *_statements(batch),
            *_for_rows("INSERT OR REPLACE INTO warcs VALUES {}", flushed.sizes),
            (
                "UPDATE runs SET updated_at = ?, progress = ?, stop_reason = ? WHERE id = ?",
                (time.time(), json.dumps(dataclasses.asdict(progress)), stop_reason, self.run_id),
            ),
        ]
        # Queued together, and run in order: awaited one by one, each would cost a turn of a
        # busy event loop.
        results = await asyncio.gather(
            asyncio.to_thread(flushed.make_durable),
            *(self.database.execute_fetchall(*statement) for statement in statements),
            return_exceptions=True,
        )
        for result in results:
            if isinstance(result, BaseException):
                raise result
        await self.database.commit()


def _statements(batch: Batch) -> Iterator[_Statement]:
    yield from _for_rows("INSERT INTO hosts VALUES {}", batch.hosts)
    if batch.fingerprints:  # before the URLs, as it counts the old ones
        packed = np.array(batch.fingerprints, schema.FINGERPRINT_DTYPE).tobytes()
        yield f"INSERT INTO fingerprints VALUES (({COUNT_URLS}), ?)", [packed]
    yield from _for_rows(
        "INSERT INTO urls VALUES {} ON CONFLICT (id) DO UPDATE SET url = excluded.url, "
        f"found_on = iif(state IN ({CAPTURED}), found_on, excluded.found_on), "
        "depth = excluded.depth, zones = excluded.zones, "
        "state = excluded.state, priority = excluded.priority",
        list(batch.urls.values()),
    )
    yield from _for_rows(
        "UPDATE urls SET depth = column2, found_on = column3 FROM (VALUES {}) "
        "WHERE id = column1 AND column2 < depth",
        [(url_id, *way) for url_id, way in batch.shortcuts.items()],
    )
    yield from _for_rows(
        "UPDATE urls SET priority = column2 FROM (VALUES {}) WHERE id = column1", batch.priorities
    )
    yield from _for_rows(
        "UPDATE urls SET priority = column2 FROM (VALUES {}) "
        "WHERE id = column1 AND column2 > priority",
        list(batch.promotions.items()),
    )
    for is_open, statement in (
        (True, "INSERT OR IGNORE INTO reopened VALUES {}"),
        (False, "DELETE FROM reopened WHERE url_id IN (VALUES {})"),
    ):
        yield from _for_rows(
            statement, [(key,) for key, it in batch.reopened.items() if it is is_open]
        )
    yield from _for_rows("INSERT OR REPLACE INTO pauses VALUES {}", list(batch.pauses.items()))
    yield from _for_rows("INSERT INTO captures VALUES {}", batch.captures)
    yield from _for_rows("INSERT INTO contents VALUES {}", batch.contents)
    yield from _for_rows("INSERT INTO links VALUES {}", batch.links)
    yield from _for_rows("INSERT OR REPLACE INTO scores VALUES {}", list(batch.scores.items()))
    yield from _for_rows("INSERT OR IGNORE INTO barren VALUES {}", batch.barren)
    yield from _for_rows("INSERT INTO sketches VALUES {}", batch.sketches)
    yield from _for_rows("INSERT INTO duplicates VALUES {}", batch.duplicates)
    for old, new in batch.replaced:
        yield "UPDATE duplicates SET original_id = ? WHERE original_id = ?", (new, old)
        yield "DELETE FROM scores WHERE capture_id = ?", (old,)
    yield from _for_rows("INSERT OR REPLACE INTO robots VALUES {}", batch.robots)
    yield from _for_rows("INSERT OR REPLACE INTO listings VALUES {}", list(batch.listings.items()))
    yield from _for_rows(
        "INSERT OR REPLACE INTO trapped VALUES {}",
        [(url_id, *trap) for url_id, trap in batch.trapped.items()],
    )
    yield from _for_rows(
        "INSERT OR REPLACE INTO troubles VALUES {}",
        [(origin, *trouble) for origin, trouble in batch.troubles.items() if trouble],
    )
    yield from _for_rows(
        "DELETE FROM troubles WHERE origin IN (VALUES {})",
        [(origin,) for origin, trouble in batch.troubles.items() if not trouble],
    )


def _for_rows(template: str, rows: Sequence[tuple[Any, ...]]) -> Iterator[_Statement]:
    """Many rows to a statement. `executemany` would fight the crawl for the GIL at every row."""
    for start in range(0, len(rows), _ROWS_PER_STATEMENT):
        part = rows[start : start + _ROWS_PER_STATEMENT]
        row = f"({','.join('?' * len(part[0]))})"
        yield template.format(",".join([row] * len(part))), tuple(chain.from_iterable(part))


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
