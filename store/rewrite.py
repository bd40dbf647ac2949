"""Changing a catalogue outside a crawl. The caller holds the snapshot's lock."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hubwalk.core.errors import SnapshotError
from hubwalk.core.records import PAGE_OUTCOMES, Outcome, State
from hubwalk.store import schema
from hubwalk.store.batch import Batch, statements
from hubwalk.store.columns import all_fingerprints
from hubwalk.store.reader import Reader
from hubwalk.store.texts import SCORABLE

# A whole response came, which another parser may make more of.
_PARSED = (
    *PAGE_OUTCOMES,
    *(Outcome.NOT_HTML, Outcome.TOO_NESTED, Outcome.TOO_MANY_LINKS),
    *(Outcome.DECODE_ERROR, Outcome.PARSE_ERROR),
)


class Past(NamedTuple):
    id: int
    url_id: int
    url: str
    outcome: str
    canonical: int | None
    warc_id: int
    warc_offset: int


class OldPage(NamedTuple):
    content: tuple[str, str] | None  # title and text
    targets: list[int]


@contextmanager
def transaction(folder: Path, remedy: str) -> Iterator[sqlite3.Connection]:
    path = folder / schema.CATALOGUE
    try:
        with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as database:
            # With a rollback journal, a kill here would leave readers a file that they may not
            # repair.
            database.execute("PRAGMA journal_mode = WAL")
            try:
                with database:
                    database.execute("BEGIN IMMEDIATE")
                    yield database
            finally:
                with suppress(sqlite3.OperationalError):  # a reader has it open
                    database.executescript(schema.FOLD_JOURNAL)
    except sqlite3.DatabaseError as error:
        raise SnapshotError(f"Cannot write to {folder}: {error}. {remedy}") from None


@contextmanager
def rewriting(folder: Path) -> Iterator["Rewrite"]:
    """Pages are replaced one by one, and all duplicates are found anew."""
    with transaction(
        folder, "Nothing has changed; check the disk and the permissions."
    ) as database:
        schema.upgrade(database)
        database.execute("DELETE FROM duplicates")
        yield Rewrite(folder, database)


class Rewrite(Reader):
    """It reads what it has written."""

    def __init__(self, folder: Path, database: sqlite3.Connection) -> None:
        self.folder, self._database = folder, database

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        yield self._database

    def set_scores(self, scores: Iterable[tuple[int, float]]) -> None:
        self._database.execute(f"DELETE FROM scores WHERE capture_id NOT IN ({SCORABLE})")
        self._database.executemany("INSERT OR REPLACE INTO scores VALUES (?, ?)", scores)

    def fingerprints(self) -> NDArray[np.int64]:
        return all_fingerprints(self._database)

    def host_ids(self) -> dict[str, int]:
        return dict(self._database.execute("SELECT name, id FROM hosts").fetchall())

    def captures(self) -> Iterator[Past]:
        for rows in self.in_slices(
            "SELECT c.id, url_id, url, outcome, canonical, warc_id, warc_offset "
            "FROM latest_pages AS c JOIN urls ON urls.id = url_id WHERE c.id > ? "
            f"AND outcome IN {tuple(map(str, _PARSED))} AND warc_id IS NOT NULL ORDER BY c.id"
        ):
            yield from map(Past._make, rows)

    def take_sketch(self, capture_id: int) -> bytes:
        query = "DELETE FROM sketches WHERE capture_id = ? RETURNING sketch"
        return b"".join(it for (it,) in self._database.execute(query, [capture_id]))

    def take_page(
        self, past: Past, outcome: str, detail: str, canonical: int | None, robots: Iterable[str]
    ) -> OldPage:
        """Set a capture's outcome, and take out what was parsed of it."""
        run = self._database.execute
        run(
            "UPDATE captures SET detail = iif(outcome IN (SELECT value FROM json_each(?)), "
            "detail, ?), outcome = ?, canonical = ?, robots = ? WHERE id = ?",
            (
                json.dumps(PAGE_OUTCOMES),
                detail,
                outcome,
                canonical,
                " ".join(sorted(robots)),
                past.id,
            ),
        )
        run("UPDATE urls SET state = ? WHERE id = ?", (State.LOADED, past.url_id))
        self.take_sketch(past.id)
        contents = run("DELETE FROM contents WHERE capture_id = ? RETURNING title, text", [past.id])
        content = next(iter(contents.fetchall()), None)
        links = run("DELETE FROM links WHERE capture_id = ? RETURNING targets", [past.id])
        packed = b"".join(it for (it,) in links)
        return OldPage(content, np.frombuffer(packed, schema.TARGET_DTYPE).tolist())

    def add(self, batch: Batch) -> None:
        for statement in statements(batch):
            self._database.execute(*statement)
