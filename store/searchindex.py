"""The search index, which is brought up to date when it is opened.

Each text is indexed once. What depends on all pages at once, their anchors and their ranks, is an
*edition*: one for the snapshot as it stands, and a few for other dates.
"""

import io
import json
import logging
import re
import sqlite3
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from hashlib import blake2b
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hubwalk.core import VERSION
from hubwalk.core.errors import SnapshotError
from hubwalk.core.folding import BORDER, folded, search_terms
from hubwalk.core.progress import Meter, OnWork
from hubwalk.parsing.templates import without_template
from hubwalk.store.derived import drop_derived
from hubwalk.store.fulltext import Field, Ids, definition, row_lengths
from hubwalk.store.reader import Reader
from hubwalk.store.schema import DERIVED
from hubwalk.store.templates import Templates

_LAYOUT = 1
_EDITIONS_KEPT = 3
_SLICES_A_COMMIT = 20
_MAPPED_BYTES = 1 << 30
_WAIT_S = 3_600  # for another process that is indexing
_TITLE_PARTS = re.compile(r"\s[-–—|·•»/]+\s|::|[|｜]|(?<![\x00-\x7f])[-_]")
_TABLES = (
    *map(definition, ("texts", "titles")),
    # Larger segments need fewer merges.
    "INSERT INTO texts (texts, rank) VALUES ('hashsize', 33554432)",
    "CREATE TABLE names (key INTEGER, capture_id INTEGER, PRIMARY KEY (key, capture_id)) "
    "WITHOUT ROWID",
    "CREATE TABLE editions (id INTEGER PRIMARY KEY, state TEXT, anchored INTEGER, token BLOB)",
    "CREATE TABLE edition_arrays (id INTEGER PRIMARY KEY, arrays BLOB)",
    "CREATE TABLE indexed (last_id INTEGER, rows INTEGER, basis TEXT)",
)
log = logging.getLogger("hubwalk")


class Edition(NamedTuple):
    """Arrays by capture id, but for the last three."""

    url_ids: NDArray[np.int32]
    host_ids: NDArray[np.int32]
    texts: NDArray[np.int32]  # a number that near-duplicates share
    standing: NDArray[np.bool_]  # it is a page with text, and its URL's latest
    ranks: NDArray[np.float32]  # of its URL, from 0 to 1
    # Each time that a page with text was seen, in order: that capture, the time and the run.
    seen: NDArray[np.int32]
    seen_at: NDArray[np.float64]
    seen_in: NDArray[np.int32]


# Takes the last capture id to include. Also gives the anchors to each capture, one a line.
MakeEdition = Callable[[Reader, int], tuple[Edition, Iterable[tuple[int, str]]]]


@dataclass
class _Loaded:
    """The last edition that was used."""

    token: bytes = b""
    arrays: list[NDArray[Any]] = field(default_factory=list)
    remembered: dict[Any, Any] = field(default_factory=dict)


class OpenIndex(NamedTuple):
    database: sqlite3.Connection
    texts: Field
    titles: Field
    anchors: Field
    edition: Edition

    def titled(self, text: str) -> Ids:
        """The captures with just these words as their title, or as a part of it."""
        rows = self.database.execute("SELECT capture_id FROM names WHERE key = ?", [_key_of(text)])
        return np.fromiter((key for (key,) in rows), np.int64)


def _key_of(title: str) -> int:
    words = " ".join(search_terms(title, is_phrase=True))
    return int.from_bytes(blake2b(words.encode(), digest_size=8).digest(), signed=True)


class SearchIndex:
    """With `last`, it sees no later capture, and so need not follow a running crawl."""

    def __init__(self, reader: Reader, make_edition: MakeEdition, last: int | None = None) -> None:
        self._reader, self._make_edition, self._last = reader, make_edition, last
        self._scratch: tempfile.TemporaryDirectory[str] | None = None
        self._loaded = _Loaded()

    @contextmanager
    def open(self, on_progress: OnWork | None = None) -> Iterator[OpenIndex]:
        """A damaged file is built anew. Where it cannot be written, a temporary one is."""
        with closing(self._updated(on_progress)) as index:
            try:
                yield index.opened()
            except sqlite3.DatabaseError as error:
                if not _is_damage(error):
                    raise
                drop_derived(index.folder)
                raise SnapshotError(
                    f"The search index of {self._reader.folder} was damaged, and is deleted. "
                    "Search again, and it is built anew."
                ) from error

    def _updated(self, on_progress: OnWork | None) -> "_Index":
        folder = self._reader.folder
        # A snapshot from elsewhere could link that name to any file.
        for is_last_try in (
            () if self._scratch or (folder / DERIVED).is_symlink() else (False, True)
        ):
            try:
                return self._update(folder, on_progress)
            except (sqlite3.OperationalError, OSError) as error:
                if is_last_try:  # `remove` may have deleted the file under the first
                    log.warning("The search index cannot be kept in %s: %s.", folder, error)
        self._scratch = self._scratch or tempfile.TemporaryDirectory(prefix="hubwalk-")
        try:
            return self._update(Path(self._scratch.name), on_progress)
        except sqlite3.OperationalError as error:
            raise SnapshotError(f"Cannot build a search index: {error}. Check the disk.") from None

    def _update(self, folder: Path, on_progress: OnWork | None) -> "_Index":
        last = Reader(self._reader.folder).last_capture() if self._last is None else self._last
        work = last, self._make_edition, on_progress
        try:
            return _Index(folder, self._reader, self._loaded).update(*work)
        except _Outdated:
            drop_derived(folder)
            return _Index(folder, self._reader, self._loaded).update(*work)


def _tables_of(edition: int) -> tuple[str, str, str]:
    return "texts", "titles", f"anchors_{edition:d}"


class _Outdated(Exception):
    """It is damaged, or of another snapshot or another version."""


def _is_damage(error: sqlite3.DatabaseError) -> bool:
    return type(error) is sqlite3.DatabaseError or "no such " in str(error)


class _Index:
    def __init__(self, folder: Path, reader: Reader, loaded: _Loaded) -> None:
        self._loaded = loaded
        self.folder, self._reader, self._whole = folder, reader, Reader(reader.folder)
        self._database = sqlite3.connect(folder / DERIVED, timeout=_WAIT_S, isolation_level=None)
        self._opened: OpenIndex | None = None

    def close(self) -> None:
        self._database.close()

    def opened(self) -> OpenIndex:
        assert self._opened
        return self._opened

    def update(self, last: int, make_edition: MakeEdition, on_progress: OnWork | None) -> "_Index":
        """It ends within a transaction that reads, so the edition stays."""
        try:
            state = self._state(last)
            while not self._load(state):
                self._add_texts(last, on_progress)
                self._add_edition(state, last, make_edition)
            return self
        except BaseException as error:
            self.close()
            if isinstance(error, sqlite3.DatabaseError) and _is_damage(error):
                raise _Outdated from error
            raise

    def _state(self, last: int) -> str:
        """Dates between the same two captures share an edition."""
        until = None
        if (as_of := self._reader.as_of) is not None:
            query = "SELECT min(fetched_at) FROM captures WHERE fetched_at > ?"
            [(until,)] = self._whole.rows(query, as_of)
        return json.dumps([last, until])

    def _basis(self, last: int) -> str:
        """Another snapshot in the same folder, or one after a removal, gives another."""
        [row] = self._whole.rows(
            "SELECT (SELECT json_array(url_id, fetched_at, digest) FROM captures WHERE id = ?), "
            "(SELECT count(*) FROM runs WHERE command = 'remove')",
            last,
        )
        return json.dumps([_LAYOUT, VERSION, *row])

    def _indexed(self) -> tuple[int, int] | None:
        """The last capture that was looked at, and the number of texts."""
        run = self._database.execute
        if not run("SELECT 1 FROM sqlite_master WHERE name = 'indexed'").fetchone():
            return None
        last, rows, basis = run("SELECT * FROM indexed").fetchone() or (0, 0, "")
        if basis != self._basis(last):
            raise _Outdated
        return last, rows

    def _load(self, state: str) -> bool:
        database = self._database
        database.execute("PRAGMA temp_store = MEMORY")
        database.execute("BEGIN")
        query = "SELECT id, anchored, token FROM editions WHERE state = ?"
        if not (
            (indexed := self._indexed()) and (row := database.execute(query, [state]).fetchone())
        ):
            database.execute("ROLLBACK")
            return False
        (key, anchored, token), (_, rows), loaded = row, indexed, self._loaded
        if token != loaded.token:
            loaded.arrays, loaded.remembered, loaded.token = self._arrays(key), {}, token
        edition = Edition._make(loaded.arrays[: len(Edition._fields)])
        database.execute(f"PRAGMA mmap_size = {_MAPPED_BYTES}")
        texts, titles, anchors = (
            Field(database, table, count, loaded.remembered, lengths)
            for table, count, lengths in zip(
                _tables_of(key), (rows, rows, anchored), loaded.arrays[len(edition) :], strict=True
            )
        )
        self._opened = OpenIndex(database, texts, titles, anchors, edition)
        return True

    def _arrays(self, key: int) -> list[NDArray[Any]]:
        """An edition's, and the lengths of each field's rows."""
        try:
            with self._database.blobopen("edition_arrays", "arrays", key, readonly=True) as blob:
                packed = io.BytesIO(blob.read())
            return [np.load(packed, allow_pickle=False) for _ in range(len(Edition._fields) + 3)]
        except (ValueError, EOFError):
            raise _Outdated from None

    @contextmanager
    def _writing(self) -> Iterator[None]:
        self._database.execute("PRAGMA cache_size = -64000")
        self._database.execute("PRAGMA busy_timeout = 3000")
        try:
            self._database.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            log.warning("Waiting for another search that is building the index.")
        self._database.execute(f"PRAGMA busy_timeout = {1000 * _WAIT_S}")
        if not self._database.in_transaction:
            self._database.execute("BEGIN IMMEDIATE")
        with self._database:
            yield

    def _add_texts(self, last: int, on_progress: OnWork | None) -> None:
        """In steps that are each kept, and that another process may take in between."""
        database, meter, templates = self._database, None, Templates(self._whole.rows)
        while True:
            with self._writing():
                if (indexed := self._indexed()) is None:
                    for statement in _TABLES:
                        database.execute(statement)
                after, count = indexed or (0, 0)
                if indexed and after >= last:
                    return
                meter = meter or Meter(last - after, on_progress)
                slices = self._whole.in_slices(
                    "SELECT capture_id, title, text, paths, host_id FROM contents CROSS JOIN "
                    "captures AS c ON c.id = capture_id CROSS JOIN urls ON urls.id = url_id "
                    "WHERE capture_id > max(?1, ?2) AND capture_id <= ?3 ORDER BY capture_id",
                    *(after, last),
                )
                for _ in range(_SLICES_A_COMMIT):
                    rows = next(slices, [])
                    self._insert(
                        [
                            (key, title, without_template(text, paths, templates.of_host(host)))
                            for key, title, text, paths, host in rows
                        ]
                    )
                    reached = rows[-1][0] if rows else last
                    meter.add(reached - after)
                    after, count = reached, count + len(rows)
                database.execute("DELETE FROM indexed")
                values = after, count, self._basis(after)
                database.execute("INSERT INTO indexed VALUES (?, ?, ?)", values)

    def _insert(self, rows: list[tuple[int, str, str]]) -> None:
        run = self._database.executemany
        for table, column in ("titles", 1), ("texts", 2):
            words = [(row[0], folded(str(row[column]))) for row in rows]
            run(f"INSERT INTO {table} (rowid, words) VALUES (?, ?)", words)
        names = [
            (_key_of(part), key)
            for key, title, _ in rows
            for part in {title, *_TITLE_PARTS.split(title, 5)}
        ]
        run("INSERT OR IGNORE INTO names VALUES (?, ?)", names)

    def _add_edition(self, state: str, last: int, make_edition: MakeEdition) -> None:
        run = self._database.execute
        edition, anchors = make_edition(self._reader, last)
        arrays = io.BytesIO()
        with self._writing():
            if run("SELECT 1 FROM editions WHERE state = ?", [state]).fetchone():
                return
            key = run("INSERT INTO editions VALUES (NULL, ?, 0, randomblob(16))", [state]).lastrowid
            assert key
            run(definition(f"anchors_{key}"))
            rows = self._database.executemany(
                f"INSERT INTO anchors_{key} (rowid, words) VALUES (?, ?)",
                (
                    (capture_id, f" {BORDER} ".join(folded(it).split("\n")))
                    for capture_id, it in anchors
                ),
            ).rowcount
            for array in (
                *edition,
                *(row_lengths(self._database, it, last + 1) for it in _tables_of(key)),
            ):
                np.save(arrays, array)
            run("INSERT INTO edition_arrays VALUES (?, ?)", (key, arrays.getbuffer()))
            run("UPDATE editions SET anchored = ? WHERE id = ?", (rows, key))
            for (old,) in run(
                "SELECT id FROM editions ORDER BY state = ? DESC, id DESC LIMIT -1 OFFSET ?",
                (json.dumps([last, None]), _EDITIONS_KEPT),  # today's goes last
            ).fetchall():
                run(f"DROP TABLE anchors_{old:d}")
                for table in "editions", "edition_arrays":
                    run(f"DELETE FROM {table} WHERE id = ?", [old])
