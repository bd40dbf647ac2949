"""An import's revisit records, kept until all that they may refer to is in the snapshot."""

from collections.abc import Iterator
from hashlib import blake2b
from typing import NamedTuple

from hubwalk.store.editor import Editor
from hubwalk.store.warc import WITHHELD

_TABLES = """
CREATE TEMP TABLE originals (name TEXT, capture_id INTEGER, PRIMARY KEY (name, capture_id));
CREATE TEMP TABLE met (record BLOB PRIMARY KEY, archive TEXT) WITHOUT ROWID;
CREATE TEMP TABLE revisits (
    archive TEXT, offset INTEGER, url TEXT, date TEXT, address TEXT, head BLOB, digest TEXT,
    record_id TEXT, original_url TEXT, original_at REAL
);
"""
_STORED = "SELECT id, url_id, fetched_at, digest, warc_id, warc_offset FROM captures"
_HAS_BODY = (
    "warc_id IS NOT NULL AND same_as IS NULL AND status NOT IN (206, 304) "
    f"AND detail != '{WITHHELD}'"
)
# A record's date may have lost its fraction of a second where it is referred to.
_SAME_TIME = "fetched_at > ?2 - 1 AND fetched_at < ?2 + 1"


class Revisit(NamedTuple):
    archive: str
    offset: int
    url: str
    date: str
    address: str
    head: bytes
    digest: str
    record_id: str  # of the original
    original_url: str | None
    original_at: float | None


class Original(NamedTuple):
    id: int
    url_id: int
    fetched_at: float
    digest: str
    warc_id: int
    offset: int


class Revisited:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        editor.database.executescript(_TABLES)

    def name(self, capture_id: int, *names: str) -> None:
        """What the other tool calls a response: its record's id, and its digest."""
        rows = [(name, capture_id) for name in names if name]
        self._editor.database.executemany("INSERT OR IGNORE INTO originals VALUES (?, ?)", rows)

    def is_repeated(self, archive: str, fields: dict[str, str]) -> bool:
        """Whether another file of this import had the record, as a WARC and its WACZ do."""
        key = blake2b(repr(sorted(fields.items())).encode(), digest_size=12).digest()
        self._editor.database.execute("INSERT OR IGNORE INTO met VALUES (?, ?)", (key, archive))
        return self._editor.rows("SELECT archive FROM met WHERE record = ?", key) != [(archive,)]

    def add(self, revisit: Revisit) -> None:
        self._editor.database.execute(f"INSERT INTO revisits VALUES (?{', ?' * 9})", revisit)

    def waiting(self) -> Iterator[Revisit]:
        if self._editor.rows("SELECT 1 FROM revisits LIMIT 1"):
            self._editor.database.execute(
                f"INSERT OR IGNORE INTO originals SELECT digest, id FROM captures WHERE {_HAS_BODY}"
            )
        for rows in self._editor.in_slices("SELECT rowid, * FROM revisits WHERE rowid > ?"):
            yield from (Revisit(*row[1:]) for row in rows)

    def original_of(
        self, revisit: Revisit, at: float, url_id: int, original_url_id: int, is_unmodified: bool
    ) -> Original | None:
        """By the surest thing that it gives. Of several, one at its own URL and before it."""
        named = "id IN (SELECT capture_id FROM originals WHERE name = ?1 LIMIT 9)"
        is_named = "EXISTS (SELECT 1 FROM originals WHERE name = ?3 AND capture_id = id)"
        before = "url_id = ?1 AND fetched_at <= ?2"
        tries: list[tuple[str, tuple[object, ...]]] = [
            (named, (revisit.record_id,)),
            (f"{before} AND {is_named} ORDER BY fetched_at DESC", (url_id, at, revisit.digest)),
            (named, (revisit.digest,)),
            (
                f"url_id = ?1 AND {_SAME_TIME} ORDER BY abs(fetched_at - ?2)",
                (original_url_id, revisit.original_at),
            ),
        ]
        if is_unmodified and not (revisit.record_id or revisit.original_at):
            tries.append((f"{before} AND status = 200 ORDER BY fetched_at DESC", (url_id, at)))
        for condition, values in tries:
            query = f"{_STORED} WHERE {_HAS_BODY} AND {condition} LIMIT 1"
            if rows := self._editor.rows(query, *values):
                return Original(*rows[0])
        return None
