"""One URL's story: how it was found, and what became of it."""

import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice
from typing import NamedTuple

import numpy as np

from hubwalk.core.errors import InputError
from hubwalk.core.identity import fingerprint
from hubwalk.core.records import (
    CAPTURED_STATES,
    LISTING_OUTCOMES,
    MEANINGS,
    RELEVANT_FROM,
    SERVER_STATES,
    UNREACHED,
    State,
    WordWeight,
)
from hubwalk.core.times import utc
from hubwalk.core.urls import origin_of, typed_url
from hubwalk.store.columns import find_urls
from hubwalk.store.labels import Labels
from hubwalk.store.reader import IS_HTML, Reader
from hubwalk.store.schema import TARGET_DTYPE, warc_path

MOST_IN_LINKS = 20


class Step(NamedTuple):
    url: str
    via: str  # start, example, counter-example, import, link, redirect, sitemap, feed or mention
    anchor: str | None = None


class InLink(NamedTuple):
    url: str
    anchor: str
    relevance: float | None


class Attempt(NamedTuple):
    fetched_at: datetime
    outcome: str
    detail: str
    status: int | None
    redirect_to: str | None
    title: str | None
    relevance: float | None
    canonical: str | None
    duplicate_of: str | None
    similarity: float | None  # to that page, from 0.8 to 1
    robots: str  # what its robots tags say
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
    label: bool | None  # the user's
    path: list[Step]  # from a start URL to this one
    in_links: list[InLink]  # the first that were seen
    attempts: list[Attempt]
    # Those of its text that decide its relevance; if it has none, those of the anchors.
    words: list[WordWeight] = field(default_factory=list)


def story_of(reader: Reader, typed: str) -> Story:
    settings = reader.settings()
    roles = dict.fromkeys(settings.examples, "example")
    roles |= dict.fromkeys(settings.counter_examples, "counter-example")
    with reader.transaction() as connection:
        url_id = known_url(reader, connection, typed)
        query = "SELECT url, depth, state, priority FROM urls WHERE id = ?"
        url, depth, state, priority = connection.execute(query, [url_id]).fetchone()
        attempts = attempts_at(reader, connection, url_id)
        query = "SELECT id FROM latest_captures WHERE url_id = ?"
        last = next((attempts[key] for (key,) in connection.execute(query, [url_id])), None)
        waiting = State.QUEUED if state in CAPTURED_STATES else State(state)  # as of an early date
        outcome, detail = (last.outcome, last.detail) if last else (waiting.label, "")
        if state in SERVER_STATES:
            query = "SELECT detail FROM troubles WHERE origin = ?"
            (detail,) = connection.execute(query, [origin_of(url)]).fetchone() or [""]
        elif state == State.TRAP:
            query = "SELECT kind || ': ' || pattern FROM trapped WHERE url_id = ?"
            (detail,) = connection.execute(query, [url_id]).fetchone()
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
            label=Labels(reader.folder).current().get(url_id),
            path=_path(connection, url_id, roles),
            in_links=list(islice(in_links(connection, url_id), MOST_IN_LINKS)),
            attempts=list(attempts.values()),
        )


def known_url(reader: Reader, connection: sqlite3.Connection, typed: str) -> int:
    url = typed_url(typed)
    spellings = (
        [url] if "://" in typed else [f"{s}:{url.partition(':')[2]}" for s in ("https", "http")]
    )
    found = find_urls(connection, keys := list(map(fingerprint, spellings)))
    for key in keys:
        if key in found:
            return found[key]
    raise InputError(
        f"{url} is not in {reader.folder}: no fetched page links to it. "
        "`hubwalk pages --all` lists the URLs that are."
    )


def attempts_at(reader: Reader, connection: sqlite3.Connection, url_id: int) -> dict[int, Attempt]:
    """By capture id, the oldest first."""
    rows = connection.execute(
        "SELECT c.id, fetched_at, outcome, detail, status, url, title, relevance, "
        "(SELECT url FROM urls WHERE id = c.canonical), (SELECT url FROM captures AS o "
        " JOIN urls ON urls.id = o.url_id WHERE o.id = original_id), "
        "similarity, robots, warc_id, warc_offset "
        "FROM captures AS c LEFT JOIN urls ON urls.id = redirect_to LEFT JOIN ("
        " SELECT copy.* FROM captures CROSS JOIN latest_duplicates AS copy ON capture_id = id"
        " WHERE url_id = ?1"
        ") AS copy ON copy.capture_id = c.id "
        "LEFT JOIN contents ON contents.capture_id = c.id "
        "LEFT JOIN scores ON scores.capture_id = c.id WHERE url_id = ?1 ORDER BY fetched_at, c.id",
        [url_id],
    )
    attempts = {}
    for key, fetched_at, *facts, warc_id, offset in rows:
        path = None if warc_id is None else warc_path(reader.folder, warc_id)
        warc = path and path.relative_to(reader.folder).as_posix()
        attempts[key] = Attempt._make([utc(fetched_at), *facts, warc, offset])
    return attempts


def _anchor_to(url_id: int, targets: bytes, anchors: str) -> str | None:
    places = np.flatnonzero(np.frombuffer(targets, TARGET_DTYPE) == url_id)
    return anchors.split("\n")[int(places[0])] if len(places) else None


def in_links(connection: sqlite3.Connection, *url_ids: int) -> Iterator[InLink]:
    """One for each other page that links to any of these URLs."""
    has_any = " OR ".join(["instr(targets, ?)"] * len(url_ids))
    rows = connection.execute(
        "SELECT url, targets, anchors, relevance FROM links "
        "CROSS JOIN latest_captures AS c ON c.id = links.capture_id JOIN urls ON urls.id = url_id "
        "LEFT JOIN scores ON scores.capture_id = c.id "
        f"WHERE ({has_any}) AND {IS_HTML} AND url_id != ?",
        [*(np.array([it], TARGET_DTYPE).tobytes() for it in url_ids), url_ids[0]],
    )
    for url, targets, lines, relevance in rows:
        anchors = (_anchor_to(it, targets, lines) for it in url_ids)
        # The bytes may also have straddled two ids.
        if (anchor := next((it for it in anchors if it is not None), None)) is not None:
            yield InLink(url, anchor, relevance)


def _path(connection: sqlite3.Connection, url_id: int | None, roles: dict[str, str]) -> list[Step]:
    steps: dict[int, Step] = {}
    while url_id is not None and url_id not in steps:
        # The capture that led here may no longer be its page's latest.
        ways = connection.execute(
            "SELECT url, depth, found_on, outcome, targets, anchors FROM urls "
            "LEFT JOIN captures AS c ON c.url_id = found_on LEFT JOIN links ON capture_id = c.id "
            "WHERE urls.id = ?1 ORDER BY redirect_to IS ?1 OR instr(targets, ?2) IS TRUE DESC, "
            "targets IS NULL, c.id",
            [url_id, np.array([url_id], TARGET_DTYPE).tobytes()],
        )
        url, depth, found_on, source, targets, anchors = ways.fetchone()
        anchor = _anchor_to(url_id, targets or b"", anchors)
        if found_on is None:
            steps[url_id] = Step(url, roles.get(url, "import" if depth == UNREACHED else "start"))
        elif targets is None and source is not None:
            steps[url_id] = Step(url, "redirect")
        elif source in LISTING_OUTCOMES:
            steps[url_id] = Step(url, source, anchor)
        else:  # without a link, it was named in the page's head, or in its robots.txt
            steps[url_id] = Step(url, "mention" if anchor is None else "link", anchor)
        url_id = found_on
    return list(reversed(steps.values()))
