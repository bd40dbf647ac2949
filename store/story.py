"""One URL's story: how it was found, and what became of it."""

import sqlite3
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

import numpy as np

from hubwalk.core.errors import InputError
from hubwalk.core.records import MEANINGS, RELEVANT_FROM, UNREACHED, State
from hubwalk.core.urls import fingerprint, origin_of, typed_url
from hubwalk.store.reader import Reader, utc
from hubwalk.store.schema import TARGET_DTYPE, warc_path


class Step(NamedTuple):
    url: str
    via: str  # start, example, counter-example, link or redirect
    anchor: str | None = None


class Attempt(NamedTuple):
    fetched_at: datetime
    outcome: str
    detail: str
    status: int | None
    redirect_to: str | None
    title: str | None
    relevance: float | None
    warc: str | None  # the file, within the snapshot
    warc_offset: int | None


@dataclass(frozen=True)
class Story:
    url: str
    outcome: str
    meaning: str
    detail: str
    depth: int | None  # None if no followed link led to it
    priority: float
    relevance: float | None
    relevant: bool | None
    path: list[Step]  # from a start URL to this one
    attempts: list[Attempt]


def story_of(reader: Reader, typed: str) -> Story:
    url = typed_url(typed)
    spellings = (
        [url] if "://" in typed else [f"{s}:{url.partition(':')[2]}" for s in ("https", "http")]
    )
    settings = reader.runs()[-1].settings
    roles = dict.fromkeys(settings.examples, "example")
    roles |= dict.fromkeys(settings.counter_examples, "counter-example")
    with reader.transaction() as connection:
        query = "SELECT id, url, depth, state, priority FROM urls WHERE fingerprint = ?"
        found = (connection.execute(query, [fingerprint(url)]).fetchone() for url in spellings)
        row = next(filter(None, found), None)
        if row is None:
            raise InputError(
                f"{url} is not in {reader.folder}: no fetched page links to it. "
                "`hubwalk pages --all` lists the URLs that are."
            )
        url_id, url, depth, state, priority = row
        attempts = _attempts(connection, reader, url_id)
        last = attempts[-1] if attempts else None
        outcome, detail = (last.outcome, last.detail) if last else (State(state).label, "")
        if state == State.UNREACHABLE:
            query = "SELECT detail FROM robots WHERE origin = ?"
            (detail,) = connection.execute(query, [origin_of(url)]).fetchone()
        relevance = last.relevance if last else None
        return Story(
            url=url,
            outcome=outcome,
            meaning=MEANINGS[outcome],
            detail=detail,
            depth=None if depth == UNREACHED else depth,
            priority=priority,
            relevance=relevance,
            relevant=None if relevance is None else relevance >= RELEVANT_FROM,
            path=_path(connection, url_id, roles),
            attempts=attempts,
        )


def _attempts(connection: sqlite3.Connection, reader: Reader, url_id: int) -> list[Attempt]:
    rows = connection.execute(
        "SELECT fetched_at, outcome, detail, status, url, title, relevance, warc_id, warc_offset "
        "FROM captures AS c LEFT JOIN urls ON urls.id = redirect_to "
        "LEFT JOIN contents ON contents.capture_id = c.id "
        "LEFT JOIN scores ON scores.capture_id = c.id WHERE url_id = ? ORDER BY c.id",
        [url_id],
    )
    attempts = []
    for fetched_at, *facts, warc_id, offset in rows:
        path = None if warc_id is None else warc_path(reader.folder, warc_id)
        warc = path and path.relative_to(reader.folder).as_posix()
        attempts.append(Attempt._make([utc(fetched_at), *facts, warc, offset]))
    return attempts


def _path(connection: sqlite3.Connection, url_id: int | None, roles: dict[str, str]) -> list[Step]:
    steps: dict[int, Step] = {}
    while url_id is not None and url_id not in steps:
        url, found_on, targets, anchors = connection.execute(
            "SELECT url, found_on, targets, anchors FROM urls "
            "LEFT JOIN latest_captures AS c ON c.url_id = found_on "
            "LEFT JOIN links ON capture_id = c.id WHERE urls.id = ?",
            [url_id],
        ).fetchone()
        if found_on is None:
            steps[url_id] = Step(url, roles.get(url, "start"))
        elif targets is None:
            steps[url_id] = Step(url, "redirect")
        else:
            places = np.flatnonzero(np.frombuffer(targets, TARGET_DTYPE) == url_id)
            steps[url_id] = Step(url, "link", anchors.split("\n")[places[0]] if len(places) else "")
        url_id = found_on
    return list(reversed(steps.values()))
