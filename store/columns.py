"""A column of whole numbers from SQLite into an array, without a Python object for each row."""

import sqlite3
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from hubwalk.core.records import CAPTURED_STATES
from hubwalk.store.schema import FINGERPRINT_DTYPE

CAPTURED = ",".join(f"{state:d}" for state in CAPTURED_STATES)
AMONG = "IN (SELECT value FROM json_each(?))"  # takes a JSON list
ROWS_AT_ONCE = 1_000_000
COUNT_URLS = "SELECT coalesce(max(id) + 1, 0) FROM urls"


def column_query(expression: str) -> str:
    """Takes the first URL id of a slice. A scan by id joins the values in id order."""
    return (
        f"SELECT group_concat({expression}) FROM urls WHERE id >= ?1 AND id < ?1 + {ROWS_AT_ONCE}"
    )


def parse_column(joined: str | None) -> NDArray[np.int64]:
    return np.fromstring(joined or "", dtype=np.int64, sep=",")


def number_columns(cursor: sqlite3.Cursor) -> NDArray[np.float64]:
    """A query's columns, as the rows of an array."""
    width = len(cursor.description)
    rows = np.fromiter(chain.from_iterable(cursor), np.float64)
    return rows.reshape(-1, width).T


def column_slices(connection: sqlite3.Connection, expression: str) -> Iterator[NDArray[np.int64]]:
    """At least one, in order of URL id."""
    (count,) = connection.execute(COUNT_URLS).fetchone()
    for start in range(0, max(count, 1), ROWS_AT_ONCE):
        yield parse_column(*connection.execute(column_query(expression), [start]).fetchone())


def all_fingerprints(connection: sqlite3.Connection) -> NDArray[np.int64]:
    """In order of URL id."""
    parts = connection.execute("SELECT packed FROM fingerprints ORDER BY first_id")
    return np.frombuffer(b"".join(packed for (packed,) in parts), FINGERPRINT_DTYPE)


def find_urls(connection: sqlite3.Connection, fingerprints: Sequence[int]) -> dict[int, int]:
    """The ids of those that are known, by fingerprint."""
    wanted, found = np.unique(np.array(fingerprints, np.int64)), {}
    query = "SELECT first_id, packed FROM fingerprints"
    for first_id, packed in connection.execute(query) if fingerprints else ():
        known = np.frombuffer(packed, FINGERPRINT_DTYPE)
        for place in (wanted.take(wanted.searchsorted(known), mode="clip") == known).nonzero()[0]:
            found[int(known[place])] = int(first_id + place)
        if len(found) == len(wanted):
            break
    return found
