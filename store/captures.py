"""Every capture of a snapshot's pages, as a table."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from hubwalk.core.times import utc
from hubwalk.store.reader import Reader
from hubwalk.store.schema import warc_path


class Capture(NamedTuple):
    url: str
    fetched_at: datetime
    outcome: str
    detail: str
    status: int | None
    content_type: str
    bytes: int
    redirect_to: str | None
    digest: str | None
    same_as: datetime | None  # if it is unchanged: when the capture with its content was made
    warc: str | None
    warc_offset: int | None
    warc_length: int | None


def _condition(reader: Reader) -> str:
    """A page is chosen as it stands, and then has its whole history from `since` on."""
    selection = reader.selection
    pages = replace(selection, since=None)
    since = "1" if selection.since is None else f"look.fetched_at >= {selection.since!r}"
    if not pages:
        return since
    chosen = pages.condition(reader.host_names())
    standing = "SELECT 1 FROM latest_captures AS c WHERE c.url_id = look.url_id"
    return f"{since} AND EXISTS ({standing} AND {chosen})"


def captures_of(reader: Reader) -> Iterator[Capture]:
    for rows in reader.in_slices(
        "SELECT look.id, url, fetched_at, outcome, detail, status, content_type, bytes, "
        "(SELECT url FROM urls WHERE id = look.redirect_to), digest, "
        "(SELECT fetched_at FROM captures WHERE id = look.same_as), warc_id, warc_offset, "
        "warc_length FROM captures AS look CROSS JOIN urls ON urls.id = url_id "
        f"WHERE look.id > ? AND {_condition(reader)} ORDER BY look.id"
    ):
        for _, url, time, *facts, same_as, warc_id, offset, length in rows:
            warc = None if warc_id is None else warc_path(Path(), warc_id).name
            original = None if same_as is None else utc(same_as)
            yield Capture._make([url, utc(time), *facts, original, warc, offset, length])


def chosen_captures(reader: Reader) -> list[int]:
    """The ids of the same, with the captures that they repeat."""
    rows = reader.rows(f"SELECT id, same_as FROM captures AS look WHERE {_condition(reader)}")
    return sorted({key for row in rows for key in row if key is not None})
