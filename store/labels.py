"""Labels and blocks, in a database that any process may add to and a running crawl reads.

Rows are only added. The latest on a page or a site holds.
"""

import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from hubwalk.core.errors import SnapshotError
from hubwalk.store.schema import LABELS, unreadable

_SCHEMA = """
CREATE TABLE IF NOT EXISTS labels (
    id INTEGER PRIMARY KEY,
    url_id INTEGER NOT NULL,
    relevant INTEGER,  -- NULL takes a label back
    labelled_at REAL NOT NULL
);
-- Random samples of the pages that were marked relevant when each was drawn.
CREATE TABLE IF NOT EXISTS draws (
    drawn_at REAL NOT NULL, population INTEGER NOT NULL, url_id INTEGER NOT NULL
);
-- The last label that all stored relevances take account of.
CREATE TABLE IF NOT EXISTS learned (label_id INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS blocks (
    site TEXT NOT NULL, is_blocked INTEGER NOT NULL, decided_at REAL NOT NULL
);
"""


class Draw(NamedTuple):
    drawn_at: float
    population: int
    url_ids: list[int]


class Labels:
    """Reading needs no file, and makes none."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._path = folder / LABELS

    def _rows(self, query: str, *parameters: Any, needs: str = "labels") -> list[Any]:
        """None from a file that lacks the table that it `needs`."""
        if not self._path.is_file():
            return []
        try:
            uri = f"{self._path.resolve().as_uri()}?mode=rw"  # SQLite falls back to reading only
            with closing(sqlite3.connect(uri, uri=True)) as connection:
                tables = connection.execute("SELECT name FROM sqlite_master").fetchall()
                is_there = (needs,) in tables
                return connection.execute(query, parameters).fetchall() if is_there else []
        except sqlite3.DatabaseError as error:
            raise unreadable(self._path, error) from None

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._path)) as connection, connection:
                connection.executescript(f"BEGIN IMMEDIATE; {_SCHEMA}")
                yield connection
        except sqlite3.DatabaseError as error:
            raise SnapshotError(
                f"Cannot write to {self._path}: {error}. Check the disk and the permissions."
            ) from None

    def add(self, labels: Mapping[int, bool | None]) -> None:
        """By URL id."""
        rows = [(url_id, relevant, time.time()) for url_id, relevant in labels.items()]
        with self._writing() as connection:
            connection.executemany("INSERT INTO labels VALUES (NULL, ?, ?, ?)", rows)

    def since(self, label_id: int) -> tuple[dict[int, bool | None], int]:
        """The changes after a label, oldest first, and the id of the last."""
        rows = self._rows("SELECT id, url_id, relevant FROM labels WHERE id > ?", label_id)
        changes = {url_id: None if it is None else bool(it) for _, url_id, it in rows}
        return changes, rows[-1][0] if rows else label_id

    def current(self) -> dict[int, bool]:
        return {url_id: it for url_id, it in self.since(0)[0].items() if it is not None}

    def learned(self) -> int:
        return max((key for (key,) in self._rows("SELECT label_id FROM learned")), default=0)

    def mark_learned(self, label_id: int) -> None:
        with self._writing() as connection:
            connection.execute("DELETE FROM learned")
            connection.execute("INSERT INTO learned VALUES (?)", [label_id])

    def add_draw(self, population: int, url_ids: Iterable[int]) -> None:
        now = time.time()
        rows = [(now, population, url_id) for url_id in url_ids]
        with self._writing() as connection:
            connection.executemany("INSERT INTO draws VALUES (?, ?, ?)", rows)

    def block(self, sites: Iterable[str], is_blocked: bool) -> None:
        if rows := [(site, is_blocked, time.time()) for site in sites]:
            with self._writing() as connection:
                connection.executemany("INSERT INTO blocks VALUES (?, ?, ?)", rows)

    def blocks(self) -> dict[str, bool]:
        """Whether each site that was ever blocked still is."""
        rows = self._rows("SELECT site, is_blocked FROM blocks", needs="blocks")
        return {site: bool(it) for site, it in rows}

    def blocked(self) -> list[str]:
        return [site for site, is_blocked in self.blocks().items() if is_blocked]

    def absorb_blocks(self, other: "Labels") -> None:
        """A site that either has blocked stays so."""
        ours = set(self.blocked())
        self.block([site for site in other.blocked() if site not in ours], True)

    def absorb(self, other: "Labels", url_id: Callable[[int], int | None], *, whole: bool) -> None:
        """Another snapshot's, under the ids that their URLs have here. Later labels win.

        A sample and what was learned hold only for the `whole` snapshot that they were made in.
        """
        latest = dict(self._rows("SELECT url_id, max(labelled_at) FROM labels GROUP BY url_id"))
        labels = [
            (ours, relevant, when)
            for key, relevant, when in other._rows(
                "SELECT url_id, relevant, labelled_at FROM labels"
            )
            if (ours := url_id(key)) is not None and when > latest.get(ours, 0)
        ]
        draws = [(*it, url_id(key)) for *it, key in other._rows("SELECT * FROM draws") if whole]
        if labels or draws:
            with self._writing() as connection:
                connection.executemany("INSERT INTO labels VALUES (NULL, ?, ?, ?)", labels)
                connection.executemany("INSERT INTO draws VALUES (?, ?, ?)", draws)
            if whole:
                self.mark_learned(other.learned())

    def copy_to(self, folder: Path) -> None:
        if self._rows("SELECT 1 FROM sqlite_master"):
            self._rows("VACUUM INTO ?", str(folder / LABELS))

    def faults(self) -> list[str]:
        try:
            return [it for (it,) in self._rows("PRAGMA integrity_check(10)") if it != "ok"]
        except SnapshotError as error:
            return [f"it cannot be read: {error.__context__}"]

    def draws(self) -> list[Draw]:
        """The oldest first."""
        draws: dict[float, Draw] = {}
        for drawn_at, population, url_id in self._rows("SELECT * FROM draws"):
            draws.setdefault(drawn_at, Draw(drawn_at, population, [])).url_ids.append(url_id)
        return list(draws.values())
