"""One URL at one time: the capture nearest to a date, its history, and the links to it."""

import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from typing import Any, NamedTuple

from hubwalk.core.errors import InputError
from hubwalk.core.records import MEANINGS, Outcome, State
from hubwalk.core.times import Span, utc
from hubwalk.parsing.templates import without_template
from hubwalk.store.reader import PageLink, Reader
from hubwalk.store.snippets import opening
from hubwalk.store.story import InLink, in_links, known_url
from hubwalk.store.templates import Templates
from hubwalk.store.views import TELLS
from hubwalk.store.warc import WITHHELD

_MOST_NAMES = 50
_SITTING_S = 86_400  # for captures that came from an archive


class Look(NamedTuple):
    fetched_at: datetime
    outcome: str
    status: int | None
    detail: str
    title: str | None
    redirect_to: str | None
    version: int | None  # from 1; it rises when the title or the main text is another
    is_shown: bool


@dataclass(frozen=True)
class Shown:
    url: str
    fetched_at: datetime
    outcome: str
    status: int | None
    redirect_to: str | None
    title: str | None
    snippet: str | None
    text: str | None
    relevance: float | None
    history: list[Look]
    in_links: list[InLink]  # from the pages as they stood then
    out_links: list[PageLink]
    warc_id: int | None
    warc_offset: int | None


def nearest_capture(reader: Reader, typed: str, when: Span | None, most_links: int | None) -> Shown:
    """Before or after. Without a date, and of several within it, the last. `reader` has no date."""
    with reader.transaction() as connection:
        url_id = known_url(reader, connection, typed)
        query = "SELECT url, host_id, state FROM urls WHERE id = ?"
        url, host_id, state = connection.execute(query, [url_id]).fetchone()
        rows = connection.execute(
            f"SELECT coalesce(same_as, c.id), fetched_at, outcome, status, detail, "
            f"{TELLS} IS TRUE, iif(command = 'import', fetched_at + ?, updated_at) "
            "FROM captures AS c JOIN runs ON runs.id = run_id WHERE url_id = ? "
            "ORDER BY fetched_at, c.id",
            [_SITTING_S, url_id],
        ).fetchall()
    with_body = {row[1] for row in rows if row[4] != WITHHELD}
    rows = [row for row in rows if row[4] != WITHHELD or row[1] not in with_body]
    if not rows:
        label = State(state).label
        raise InputError(f"{url} has no capture in {reader.folder}: {MEANINGS[label]}.")

    def distance(at: int) -> tuple[int, float, int]:
        _, time, outcome, _, _, tells, _ = rows[at]
        is_failure = not tells and outcome not in (Outcome.CONSENT_WALL, Outcome.SCRIPT_SHELL)
        gap = 0 if when is None else max(0, when.start - time, time - when.end)
        return (not tells) + is_failure, gap, -at

    chosen = min(range(len(rows)), key=distance)
    template = Templates(reader.rows).of_host(host_id)
    history, versions, last_content = [], 0, None
    page: tuple[Any, ...] = ()
    for at, (key, time, outcome, status, detail, _, _) in enumerate(rows):
        [(*facts, title, text, paths)] = reader.rows(
            "SELECT outcome, status, url, relevance, warc_id, warc_offset, title, text, paths "
            "FROM captures AS c LEFT JOIN urls ON urls.id = redirect_to "
            "LEFT JOIN contents ON contents.capture_id = c.id "
            "LEFT JOIN scores ON scores.capture_id = c.id WHERE c.id = ?",
            key,
        )
        text = without_template(text, paths, template) if paths else text
        if (has_text := facts[0] == Outcome.OK) and (title, text) != last_content:
            versions, last_content = versions + 1, (title, text)
        version = versions if has_text else None
        history.append(
            Look(utc(time), outcome, status, detail, title, facts[2], version, at == chosen)
        )
        page = (*facts, title, text) if at == chosen else page
    outcome, status, target, relevance, warc_id, offset, title, text = page
    # Before its first capture nothing is known of links either, so those of that time stand in.
    then = None if when is None else when.end if rows[0][1] <= when.end else rows[chosen][-1]
    with Reader(reader.folder, then).transaction() as connection:
        links = list(islice(_links_to_any_name(connection, url_id), most_links))
    out_links = list(islice(reader.links_of(rows[chosen][0]), most_links))
    return Shown(
        *(url, utc(rows[chosen][1]), outcome, status, target, title, text and opening(text), text),
        *(relevance, history, links, out_links, warc_id, offset),
    )


def _links_to_any_name(connection: sqlite3.Connection, url_id: int) -> Iterator[InLink]:
    """To the URL, and to those whose redirects lead to it."""
    rows = connection.execute(
        "WITH RECURSIVE hops AS MATERIALIZED (SELECT url_id, redirect_to FROM latest_captures "
        "WHERE redirect_to IS NOT NULL), names (id) AS (VALUES (?) UNION SELECT url_id FROM hops "
        "JOIN names ON redirect_to = names.id) SELECT id FROM names LIMIT ?",
        (url_id, _MOST_NAMES),
    )
    yield from in_links(connection, *(key for (key,) in rows))
