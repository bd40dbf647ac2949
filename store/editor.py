"""Opening a snapshot to change it: its lock, its format, its runs and its transactions."""

import json
import shutil
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import asdict
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hubwalk.config.settings import Settings
from hubwalk.core import VERSION
from hubwalk.core.addresses import Access
from hubwalk.core.errors import SnapshotError
from hubwalk.core.records import Command, Progress, StopReason
from hubwalk.store import schema
from hubwalk.store.batch import Batch, Statement, for_rows, statements
from hubwalk.store.columns import all_fingerprints
from hubwalk.store.lock import locked, require_no_shards
from hubwalk.store.reader import Reader
from hubwalk.store.texts import SCORED
from hubwalk.store.warc import WITHHELD, WarcAppender

DURABLE = "PRAGMA synchronous = FULL; PRAGMA cache_size = -32000; PRAGMA wal_autocheckpoint = 8000;"


def progress_statement(run_id: int, progress: Progress, reason: StopReason | None) -> Statement:
    query = "UPDATE runs SET updated_at = ?, progress = ?, stop_reason = ? WHERE id = ?"
    return query, (time.time(), json.dumps(asdict(progress)), reason, run_id)


class Editor(Reader):
    """It reads what it has written. Nothing lasts until `commit`."""

    def __init__(self, folder: Path, database: sqlite3.Connection) -> None:
        self.folder, self.database = folder, database
        self.run_id = 0
        self._warc: WarcAppender | None = None

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        yield self.database

    @property
    def warc(self) -> WarcAppender:
        """Its first use cuts off what a killed writer left."""
        if self._warc is None:
            self._warc = WarcAppender(self.folder, dict(self.rows("SELECT id, size FROM warcs")))
        return self._warc

    def begin_run(
        self,
        command: Command,
        settings: Settings,
        access: Access,
        example_files: Mapping[str, bytes],
    ) -> None:
        run = self.database.execute
        for name, body in example_files.items():  # another text under one name is another topic
            query = "DELETE FROM scores WHERE (SELECT body != ? FROM example_files WHERE name = ?)"
            run(query, (body, name))
            run("INSERT OR REPLACE INTO example_files VALUES (?, ?)", (name, body))
        [(self.run_id,)] = run(
            "INSERT INTO runs (command, version, settings, started_at, updated_at, stamp, opened, "
            "ceiling) VALUES (?1, ?2, ?3, ?4, ?4, ?5, ?6, ?7) RETURNING id",
            (
                *(command, VERSION, json.dumps(settings.as_dict()), time.time()),
                *(schema.stamp_of(self.folder), access.opened, access.ceiling),
            ),
        ).fetchall()

    def end_run(self) -> None:
        query = "UPDATE runs SET updated_at = ?, stop_reason = ? WHERE id = ?"
        self.database.execute(query, (time.time(), StopReason.DONE, self.run_id))
        self.commit()

    def note_progress(self, progress: Progress, stop_reason: StopReason | None) -> None:
        self.database.execute(*progress_statement(self.run_id, progress, stop_reason))
        self.commit()

    def add(self, batch: Batch) -> None:
        for statement in statements(batch):
            self.database.execute(*statement)

    def commit(self) -> None:
        """Make the WARC durable, then commit the rows that name its records."""
        if self._warc:
            flushed = self._warc.flush()
            flushed.make_durable()
            for statement in for_rows("INSERT OR REPLACE INTO warcs VALUES {}", flushed.sizes):
                self.database.execute(*statement)
        self.database.commit()

    def close(self) -> None:
        """Drops what is not committed."""
        self.database.rollback()
        if self._warc:
            self._warc.close()
            with suppress(SnapshotError):  # the next writer reports it
                self._warc = None
                self.warc.close()

    def set_scores(self, scores: Iterable[tuple[int, float]]) -> None:
        self.database.execute(f"DELETE FROM scores WHERE capture_id NOT IN ({SCORED})")
        self.database.executemany("INSERT OR REPLACE INTO scores VALUES (?, ?)", scores)

    def fingerprints(self) -> NDArray[np.int64]:
        return all_fingerprints(self.database)

    def capture_at(
        self, url_id: int, fetched_at: float, digest: str | None, *, needs_body: bool = True
    ) -> int | None:
        """The same capture from another source. A WARC record has its time to the microsecond."""
        rows = self.rows(
            "SELECT id FROM captures WHERE url_id = ?1 AND digest IS ?3 "
            "AND fetched_at BETWEEN ?2 - 1e-5 AND ?2 + 1e-5 AND detail IS NOT ?4",
            *(url_id, fetched_at, digest, WITHHELD if needs_body else None),
        )
        return int(rows[0][0]) if rows else None

    def next_capture(self) -> int:
        return int(self.rows("SELECT coalesce(max(id), 0) + 1 FROM captures")[0][0])


@contextmanager
def editing(
    folder: Path,
    remedy: str = "nothing is lost, so run the command again",
    *,
    create: bool = False,
    takes_shards: bool = False,
) -> Iterator[Editor]:
    """With the lock, and in the newest format. A snapshot made in vain is taken away again."""
    try:
        with ExitStack() as stack:
            if create:
                stack.enter_context(_folder_for(folder))
            else:
                schema.require_catalogue(folder)
            stack.enter_context(locked(folder))
            if not takes_shards:
                require_no_shards(folder)
            is_new = not schema.has_catalogue(folder)
            if is_new and any((folder / schema.WARC_FOLDER).glob("*")):
                raise SnapshotError(
                    f"{folder} has WARC files, but its catalogue is empty. "
                    "Restore the catalogue, or name another folder."
                )
            database = stack.enter_context(
                closing(
                    sqlite3.connect(folder / schema.CATALOGUE, timeout=60, check_same_thread=False)
                )
            )
            # With a rollback journal, a kill would leave readers a file that they may not repair.
            database.executescript(f"PRAGMA journal_mode = WAL; {DURABLE}")
            stack.callback(_fold_journal, database)
            if is_new:
                database.executescript(f"BEGIN; {schema.SCHEMA} COMMIT; PRAGMA wal_checkpoint;")
            schema.upgrade(database)
            yield stack.enter_context(closing(Editor(folder, database)))
    except (OSError, sqlite3.OperationalError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise SnapshotError(
            f"Cannot write to {folder}: {cause}. Check the disk's free space and the folder's "
            f"permissions; {remedy}."
        ) from error
    except sqlite3.DatabaseError as error:
        if type(error) is not sqlite3.DatabaseError:  # its subclasses here mean a bug of ours
            raise
        raise schema.unreadable(folder / schema.CATALOGUE, error) from error


@contextmanager
def _folder_for(folder: Path) -> Iterator[None]:
    if folder.is_file():
        raise SnapshotError(f"{folder} is a file. Name a new folder, or a snapshot to resume.")
    existed = folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    names = {path.name for path in folder.iterdir() if not path.name.startswith(".")}
    if schema.CATALOGUE not in names and names - {schema.LOCK}:
        raise SnapshotError(
            f"{folder} holds other files and is not a snapshot. Name a new or empty folder."
        )
    try:
        yield
    except BaseException:
        if not names:
            with suppress(SnapshotError, OSError):
                _take_away_if_empty(folder, existed)
        raise


def _take_away_if_empty(folder: Path, keeps_folder: bool) -> None:
    with locked(folder):
        if Reader(folder).runs():
            return
        shutil.rmtree(folder / schema.WARC_FOLDER, ignore_errors=True)
        (folder / schema.CATALOGUE).unlink()
    (folder / schema.LOCK).unlink(missing_ok=True)
    if not keeps_folder:
        folder.rmdir()


def _fold_journal(database: sqlite3.Connection) -> None:
    with suppress(sqlite3.DatabaseError):  # a reader has it open; it is whole either way
        database.executescript(schema.FOLD_JOURNAL)
