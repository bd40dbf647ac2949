"""What was worked out from a snapshot and can be again, kept in a file that may be deleted."""

import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from hubwalk.core import VERSION
from hubwalk.store.schema import DERIVED

_SCHEMA = "CREATE TABLE IF NOT EXISTS metadata (key TEXT PRIMARY KEY, version TEXT, value TEXT)"


class MetadataCache:
    """Where the file is read-only, busy or damaged, the work is only done again."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / DERIVED

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        # A snapshot from elsewhere could link that name to any file.
        path = ":memory:" if self._path.is_symlink() else self._path
        with closing(sqlite3.connect(path, timeout=1)) as database, database:
            database.execute(_SCHEMA)
            yield database

    def get(self, keys: Sequence[str]) -> dict[str, Any]:
        query = (
            "SELECT key, value FROM metadata "
            "WHERE key IN (SELECT value FROM json_each(?)) AND version = ?"
        )
        with suppress(sqlite3.DatabaseError, ValueError), self._database() as database:
            rows = database.execute(query, (json.dumps(keys), VERSION)).fetchall()
            return {key: json.loads(value) for key, value in rows}
        return {}

    def put(self, values: Mapping[str, Any]) -> None:
        rows = [(key, VERSION, json.dumps(value)) for key, value in values.items()]
        with suppress(sqlite3.DatabaseError), self._database() as database:
            database.executemany("INSERT OR REPLACE INTO metadata VALUES (?, ?, ?)", rows)


def drop_derived(folder: Path) -> None:
    for name in DERIVED, f"{DERIVED}-journal":
        (folder / name).unlink(missing_ok=True)
