"""Whether a snapshot is whole: its WARC files, its catalogue, and each against the other."""

import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from hubwalk.core.errors import InputError, SnapshotError
from hubwalk.core.identity import fingerprint, identity
from hubwalk.core.records import PAGE_OUTCOMES, Outcome, Region, State
from hubwalk.store import schema
from hubwalk.store.columns import CAPTURED, COUNT_URLS, all_fingerprints
from hubwalk.store.labels import Labels
from hubwalk.store.lock import is_locked
from hubwalk.store.reader import Reader
from hubwalk.store.views import listed
from hubwalk.store.wacz import ZIP_ERRORS, Wacz
from hubwalk.store.warcwalk import checked_records

MAX_FAULTS = 1_000
_PAGES = listed(PAGE_OUTCOMES)
_OUTCOMES = listed([*Outcome, *(state.label for state in State)])
# Each counts rows that should not be there.
_RULES = {
    "URL ids are missing": f"SELECT ({COUNT_URLS}) - count(*) FROM urls",
    "URLs are on no known host": (
        "SELECT count(*) FROM urls WHERE host_id NOT IN (SELECT id FROM hosts)"
    ),
    "requested URLs have no capture": (
        f"SELECT count(*) FROM urls WHERE state IN ({CAPTURED}) "
        "AND id NOT IN (SELECT url_id FROM captures)"
    ),
    "captures are of no requested URL": (
        "SELECT count(*) FROM captures LEFT JOIN urls ON urls.id = url_id "
        f"WHERE coalesce(state, -1) NOT IN ({CAPTURED})"
    ),
    "responses have no place in a WARC file": (
        "SELECT count(*) FROM captures WHERE status IS NOT NULL "
        "AND coalesce(warc_id, -1) NOT IN (SELECT id FROM warcs)"
    ),
    "pages have no links": (
        f"SELECT count(*) FROM captures WHERE outcome IN {_PAGES} "
        "AND id NOT IN (SELECT capture_id FROM links)"
    ),
    "pages have no text": (
        f"SELECT count(*) FROM captures WHERE outcome = '{Outcome.OK}' "
        "AND id NOT IN (SELECT capture_id FROM contents)"
    ),
    "URLs have an unknown state or source": (
        f"SELECT count(*) FROM urls WHERE state NOT BETWEEN 0 AND {max(State):d} "
        f"OR found_on NOT BETWEEN 0 AND ({COUNT_URLS}) - 1"
    ),
    "captures have an unknown outcome, or name an unknown URL": (
        f"SELECT count(*) FROM captures WHERE outcome NOT IN {_OUTCOMES} "
        f"OR redirect_to >= ({COUNT_URLS}) OR canonical >= ({COUNT_URLS})"
    ),
    "duplicates have no original": (
        "SELECT count(*) FROM duplicates WHERE original_id NOT IN (SELECT id FROM captures)"
    ),
    "pages were stored twice": (
        "SELECT count(*) - count(DISTINCT url_id) FROM captures "
        f"WHERE outcome IN {_PAGES} AND NOT EXISTS (SELECT 1 FROM runs WHERE command != 'crawl')"
    ),
    "captures are of no known run": (
        "SELECT count(*) FROM captures WHERE run_id NOT IN (SELECT id FROM runs)"
    ),
    "revisits repeat no capture of their URL": (
        "SELECT count(*) FROM captures AS c WHERE (same_as IS NOT NULL "
        f"OR outcome = '{Outcome.UNCHANGED}') AND NOT EXISTS (SELECT 1 FROM captures AS first "
        "WHERE first.id = c.same_as AND first.url_id = c.url_id AND first.same_as IS NULL)"
    ),
}


class Fault(NamedTuple):
    file: str
    offset: int | None
    fault: str


@dataclass
class Verdict:
    files: int = 0
    records: int = 0
    captures: int | None = None  # found where the catalogue says; None for a lone file
    uncommitted: int = 0  # bytes past the last commit of a running or killed crawl
    faults: list[Fault] = field(default_factory=list)  # the first MAX_FAULTS

    @property
    def ok(self) -> bool:
        return not self.faults

    def add(self, file: str, offset: int | None, fault: str) -> None:
        if len(self.faults) < MAX_FAULTS:
            self.faults.append(Fault(file, offset, fault))


def verify_file(path: Path) -> Verdict:
    name, verdict = path.name.lower(), Verdict()
    if not name.endswith((".warc", ".warc.gz", ".arc", ".arc.gz", ".wacz")):
        raise InputError(f"{path} is not an archive. Give a snapshot, or a WACZ, WARC or ARC file.")
    with path.open("rb") as file:
        if name.endswith(".wacz"):
            _check_wacz(file, str(path), verdict)
            return verdict
        verdict.files = 1
        _check_records(file, str(path), path.stat().st_size, {}, verdict)
    if not verdict.records and verdict.ok:
        verdict.add(str(path), None, "it is empty")
    return verdict


def _check_wacz(file: IO[bytes], name: str, verdict: Verdict) -> None:
    try:
        wacz = Wacz(file)
    except ZIP_ERRORS as error:
        verdict.add(name, None, f"its ZIP directory is damaged or cut off ({error})")
        return
    verdict.files = len(wacz.entries)
    for entry, fault in wacz.faults():
        verdict.add(entry, None, fault)
    for entry in wacz.archives():
        try:
            with wacz.open_seekable(entry) as archive:
                _check_records(archive, entry, wacz.entries[entry].file_size, {}, verdict)
        except ZIP_ERRORS as error:
            verdict.add(entry, None, f"it cannot be read ({error})")
    if verdict.ok and wacz.is_seal_broken():
        verdict.add(name, None, "its files are whole, but the ZIP around them is damaged")


def verify_snapshot(reader: Reader) -> Verdict:
    verdict, folder = Verdict(captures=0), reader.folder
    found = set((folder / schema.WARC_FOLDER).glob("*.warc.gz"))
    sizes: dict[int, int] = {}
    try:
        with reader.transaction() as connection:
            sizes = dict(connection.execute("SELECT id, size FROM warcs").fetchall())
            last = connection.execute("SELECT stop_reason FROM runs ORDER BY id DESC").fetchone()
        for fault in catalogue_faults(reader):
            verdict.add(schema.CATALOGUE, None, fault)
        for fault in Labels(folder).faults():
            verdict.add(schema.LABELS, None, fault)
        may_have_tail = not (last and last[0]) or is_locked(folder)
        may_have_tail |= (folder / f"{schema.CATALOGUE}-wal").exists()  # a writer was killed
        for warc_id, size in sizes.items():
            path = schema.warc_path(folder, warc_id)
            if size:
                _check_file(path, _name(path), size, _captures_in(reader, warc_id, size), verdict)
            elif path.exists():
                verdict.add(_name(path), None, "a `hubwalk remove` was cut off; run it again")
                found.discard(path)
    except SnapshotError as error:
        verdict.add(schema.CATALOGUE, None, f"it cannot be read: {error.__context__ or error}")
        return verdict
    committed = {schema.warc_path(folder, warc_id): size for warc_id, size in sizes.items()}
    for path in sorted(found):
        if (spare := path.stat().st_size - committed.get(path, 0)) > 0 and may_have_tail:
            verdict.uncommitted += spare
        elif spare > 0:
            verdict.add(_name(path), committed.get(path), f"{spare:,} bytes are not catalogued")
    return verdict


def _name(path: Path) -> str:
    return f"{path.parent.name}/{path.name}"


def catalogue_faults(reader: Reader) -> Iterator[str]:
    with reader.transaction() as connection:
        return iter(list(_catalogue_faults(reader, connection)))


def _catalogue_faults(reader: Reader, connection: sqlite3.Connection) -> Iterator[str]:
    for (message,) in connection.execute("PRAGMA integrity_check(10)").fetchall():
        if message != "ok":
            yield message
    for fault, query in _RULES.items():
        if count := connection.execute(query).fetchone()[0]:
            yield f"{fault}: {count:,}"
    (urls,) = connection.execute(COUNT_URLS).fetchone()
    query = (
        "SELECT capture_id, CAST(targets AS BLOB), anchors, typeof(targets), CAST(rels AS BLOB) "
        "FROM links"
    )
    for capture_id, packed, anchors, kind, rels in connection.execute(query):
        if kind != "blob" or len(packed) % 4 or anchors.count("\n") != max(len(packed) // 4 - 1, 0):
            yield f"the links of capture {capture_id} are garbled"
        elif packed and np.frombuffer(packed, schema.TARGET_DTYPE).max() >= urls:
            yield f"the links of capture {capture_id} lead to unknown URLs"
        elif rels and (
            len(rels) != len(packed) // 4 or max(rels) >> schema.REGION_SHIFT > max(Region)
        ):
            yield f"the links of capture {capture_id} have garbled flags"
    for _ in connection.execute("SELECT title, text FROM contents"):  # raises unless it is UTF-8
        pass
    try:
        stored = connection.execute("SELECT url FROM urls ORDER BY id")
        keys = np.fromiter((fingerprint(url) for (url,) in stored), np.int64)
        if not np.array_equal(keys, all_fingerprints(connection)):
            yield "the fingerprints are not those of the URLs"
        reader.runs()
    except (ValueError, TypeError, AttributeError) as error:
        yield f"a run or a URL is garbled ({error})"


def _captures_in(reader: Reader, warc_id: int, size: int) -> dict[int, tuple[str, int, str]]:
    """URL, length and digest by offset. A running crawl may have committed more since `size`."""
    rows = reader.rows(
        "SELECT warc_offset, url, warc_length, digest FROM captures JOIN urls ON urls.id = url_id "
        "WHERE warc_id = ?1 AND (warc_offset < ?2 OR ?2 = (SELECT size FROM warcs WHERE id = ?1))",
        *(warc_id, size),
    )
    return {offset: (identity(url), length, digest) for offset, url, length, digest in rows}


def _check_file(
    path: Path, name: str, size: int, expected: dict[int, tuple[str, int, str]], verdict: Verdict
) -> None:
    verdict.files += 1
    if not path.is_file():
        verdict.add(name, None, f"it is missing, with {len(expected):,} captures")
        return
    if (has := path.stat().st_size) < size:
        verdict.add(name, has, f"it has {has:,} of its {size:,} bytes")
    with path.open("rb") as file:
        _check_records(file, name, min(has, size), expected, verdict)


def _check_records(
    file: IO[bytes],
    name: str,
    size: int,
    expected: dict[int, tuple[str, int, str]],
    verdict: Verdict,
) -> None:
    for offset, length, fields, fault, _ in checked_records(file, size):
        verdict.records += bool(fields)
        url, capture = fields.get("warc-target-uri", ""), expected.pop(offset, None)
        if fault:
            verdict.add(name, offset, f"{fault} ({capture[0]})" if capture else fault)
        elif capture == (identity(url), length, fields.get("warc-payload-digest")):
            verdict.captures = (verdict.captures or 0) + 1
        elif capture:
            verdict.add(name, offset, f"the record is not the catalogue's for {capture[0]}")
        elif verdict.captures is not None and _is_stray(fields):
            verdict.add(name, offset, f"the response from {url} is not in the catalogue")
    for offset, (url, _, _) in expected.items():
        verdict.add(name, offset, f"there is no record here for {url}")


def _is_stray(fields: dict[str, str]) -> bool:
    return (
        fields.get("warc-type") in ("response", "revisit")
        and fields.get("hubwalk-purpose") != "robots"
    )
