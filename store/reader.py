"""Reading a snapshot, also beside a running crawl. Nothing here writes."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from hubwalk.config.settings import Settings
from hubwalk.core.addresses import Access
from hubwalk.core.errors import UsageError
from hubwalk.core.records import (
    CAPTURED_STATES,
    LISTING_OUTCOMES,
    MEANINGS,
    RELEVANT_FROM,
    Outcome,
    Progress,
    Region,
    Rel,
    State,
)
from hubwalk.core.removals import Removals
from hubwalk.core.times import utc
from hubwalk.parsing.templates import without_template
from hubwalk.store import schema
from hubwalk.store.columns import column_slices
from hubwalk.store.selection import EVERYTHING, Selection
from hubwalk.store.templates import Templates
from hubwalk.store.views import LAST_SEEN

_ROWS_AT_ONCE = 200
# The entries of a sitemap or a feed are stored as its links, but no page makes them.
IS_HTML = f"outcome NOT IN {tuple(map(str, LISTING_OUTCOMES))}"
_OF_LISTINGS = (*LISTING_OUTCOMES, Outcome.BAD_SITEMAP)
# By a link's byte.
REL_AND_REGION = [
    (" ".join(str(flag.name).lower() for flag in Rel(flags)), region.label)
    for region in Region
    for flags in range(1 << schema.REGION_SHIFT)
]


class Page(NamedTuple):
    url: str
    outcome: str
    status: int | None
    fetched_at: datetime | None
    title: str | None
    text: str | None
    relevance: float | None
    relevant: bool | None
    duplicate_of: str | None = None


class PageLink(NamedTuple):
    source: str
    target: str
    anchor: str
    rel: str  # of nofollow, ugc and sponsored
    region: str


class Run(NamedTuple):
    version: str
    settings: Settings
    started_at: datetime
    updated_at: datetime
    stop_reason: str | None
    progress: Progress | None
    command: str


class Totals(NamedTuple):
    hosts: int
    links: int
    relevant: int
    bytes: int
    duplicates: int
    listings: int  # sitemaps and feeds that were read


class Trap(NamedTuple):
    kind: str
    pattern: str
    urls: int  # that were cut
    example: str


class Trouble(NamedTuple):
    server: str
    outcome: str
    detail: str


class Reader:
    """Holds no connection, and no transaction across a `yield`: either would keep a crawl out.

    It sees no capture after `as_of`. Its pages, links and graphs are those of the `selection`.
    """

    as_of: float | None = None
    selection = EVERYTHING

    def __init__(
        self, folder: Path, as_of: float | None = None, selection: Selection = EVERYTHING
    ) -> None:
        schema.require_catalogue(folder)
        self.folder, self.as_of, self.selection = folder, as_of, selection

    def checked(self) -> Self:
        """Refuses a date or a selection under which nothing at all can be found."""
        if self.selection.relevant:
            self.require_topic()
        if self.as_of is not None:
            self.require_captures()
        return self

    def require_topic(self) -> None:
        if not self.settings().has_topic:
            raise UsageError(
                f"{self.folder} was crawled without a topic, so no page has a relevance. "
                "Resume it with an --example or a --topic to score its pages."
            )

    def require_captures(self) -> None:
        if not self.rows("SELECT 1 FROM captures LIMIT 1"):
            dates = Reader(self.folder).dates()
            first = f"Its first is of {dates[0]:%Y-%m-%d %H:%M:%S}Z." if dates else "Crawl first."
            raise UsageError(f"{self.folder} has no capture{' by then' * bool(dates)}. {first}")

    @cached_property
    def chosen(self) -> str:
        """The selection as SQL, on a capture named `c`."""
        return self.selection.condition(self.host_names() if self.selection.sites else ())

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """One consistent view."""
        try:
            with closing(schema.connect_to_read(self.folder)) as connection:
                schema.show_as_of(connection, self.as_of)
                connection.execute("BEGIN")
                yield connection
        except sqlite3.DatabaseError as error:
            raise schema.unreadable(self.folder / schema.CATALOGUE, error) from None

    def rows(self, query: str, *parameters: Any) -> list[Any]:
        with self.transaction() as connection:
            return connection.execute(query, parameters).fetchall()

    def in_slices(self, query: str, *parameters: Any) -> Iterator[list[Any]]:
        """The query's first column is a rising key, and its first parameter the last key seen."""
        after = -1
        while rows := self.rows(f"{query} LIMIT {_ROWS_AT_ONCE}", after, *parameters):
            yield rows
            after = rows[-1][0]

    def runs(self) -> list[Run]:
        rows = self.rows(
            "SELECT version, settings, started_at, updated_at, stop_reason, progress, command "
            "FROM runs ORDER BY id"
        )
        return [
            Run(
                version,
                Settings.from_record(json.loads(settings)),
                utc(started_at),
                utc(updated_at),
                stop_reason,
                Progress(**json.loads(progress)) if progress else None,
                command,
            )
            for version, settings, started_at, updated_at, stop_reason, progress, command in rows
        ]

    def settings(self) -> Settings:
        """Those of the last run."""
        runs = self.runs()
        return runs[-1].settings if runs else Settings()

    def max_page_bytes(self) -> int:
        """The largest that any run allowed."""
        return max((run.settings.max_page_bytes for run in self.runs()), default=0)

    def own_access(self) -> Access | None:
        """What was open to the last run. None if that ran in another folder, or as another user."""
        rows = self.rows("SELECT stamp, opened, ceiling FROM runs ORDER BY id DESC LIMIT 1")
        stamp, opened, ceiling = rows[0] if rows else (None, 0, 0)
        if stamp == schema.stamp_of(self.folder):
            return Access(opened=opened, ceiling=ceiling)
        return (
            None
            if self.rows("SELECT 1 FROM urls UNION ALL SELECT 1 FROM runs LIMIT 1")
            else Access()
        )

    def host_names(self) -> list[str]:
        return [name for (name,) in self.rows("SELECT name FROM hosts ORDER BY id")]

    def removals(self) -> Removals:
        return Removals(self.rows("SELECT name, is_site FROM removals"))

    def removed_urls(self) -> list[int]:
        if not self.rows("SELECT 1 FROM removals LIMIT 1"):  # which spares a look at every URL
            return []
        return [key for (key,) in self.rows("SELECT id FROM urls WHERE state = ?", State.REMOVED)]

    def has_fetched_from(self, hosts: int) -> bool:
        """At least so many."""
        query = "SELECT DISTINCT host_id FROM captures CROSS JOIN urls ON urls.id = url_id"
        return len(self.rows(f"{query} WHERE outcome = ? LIMIT ?", Outcome.OK, hosts)) == hosts

    def last_capture(self) -> int:
        return int(self.rows("SELECT coalesce(max(id), 0) FROM captures")[0][0])

    def dates(self) -> tuple[datetime, datetime] | None:
        """Of the first capture and the last."""
        [(first, last)] = self.rows("SELECT min(fetched_at), max(fetched_at) FROM captures")
        return None if first is None else (utc(first), utc(last))

    def example_file_names(self) -> set[str]:
        return {name for (name,) in self.rows("SELECT name FROM example_files")}

    def example_file(self, name: str) -> bytes | None:
        rows = self.rows("SELECT body FROM example_files WHERE name = ?", name)
        return rows[0][0] if rows else None

    def outcomes(self) -> dict[str, int]:
        """Every known URL counted once, the most common outcome first.

        Sitemaps and feeds that were requested as such are left out, as they are from the budget.
        The queue has no history, so as of a date only requests count.
        """
        with self.transaction() as connection:
            query = "SELECT outcome, count(*) FROM latest_pages GROUP BY outcome"
            counts = Counter(dict(connection.execute(query).fetchall()))
            for states in column_slices(connection, "state") if self.as_of is None else ():
                for state, count in enumerate(np.bincount(states).tolist()):
                    if count and state not in CAPTURED_STATES:
                        counts[State(state).label] += count
        return dict(counts.most_common())

    def totals(self) -> Totals:
        [row] = self.rows(
            "SELECT count(DISTINCT host_id), coalesce(sum(length(targets)) / 4, 0), "
            "coalesce(sum(relevance >= ?), 0), (SELECT coalesce(sum(bytes), 0) FROM captures), "
            "(SELECT count(*) FROM latest_duplicates), "
            f"(SELECT count(*) FROM latest_captures WHERE NOT {IS_HTML}) "
            "FROM latest_captures AS c JOIN links ON links.capture_id = c.id "
            "JOIN urls ON urls.id = url_id LEFT JOIN scores ON scores.capture_id = c.id "
            f"WHERE {IS_HTML}",
            RELEVANT_FROM,
        )
        return Totals(*row)

    def traps(self) -> list[Trap]:
        """Those that cut the most first."""
        rows = self.rows(
            "SELECT kind, pattern, count(*), url, min(url_id) FROM trapped "
            "CROSS JOIN urls ON id = url_id WHERE state = ? GROUP BY kind, pattern ORDER BY 3 DESC",
            State.TRAP,
        )
        return [Trap(*row[:4]) for row in rows]

    def troubles(self) -> list[Trouble]:
        rows = self.rows("SELECT origin, state, detail FROM troubles ORDER BY origin")
        return [Trouble(origin, State(state).label, detail) for origin, state, detail in rows]

    def pages(
        self,
        relevant: bool | None,
        outcome: str | None,
        everything: bool,
        keep_template: bool = False,
    ) -> Iterator[Page]:
        if outcome is not None and outcome not in MEANINGS:
            raise UsageError(f"{outcome!r} is not an outcome. Choose from {', '.join(MEANINGS)}.")
        return self._pages(relevant, outcome, everything, keep_template)

    def _pages(
        self, relevant: bool | None, outcome: str | None, everything: bool, keep_template: bool
    ) -> Iterator[Page]:
        templates = Templates(self.rows)
        for rows in self.in_slices(
            f"SELECT c.id, url, outcome, status, {LAST_SEEN}, title, text, relevance, ("
            " SELECT url FROM latest_duplicates AS copy CROSS JOIN captures AS o"
            " ON o.id = original_id JOIN urls ON urls.id = o.url_id WHERE copy.capture_id = c.id"
            "), host_id, paths FROM latest_captures AS c JOIN urls ON urls.id = url_id "
            "LEFT JOIN contents ON contents.capture_id = c.id "
            "LEFT JOIN scores ON scores.capture_id = c.id "
            "WHERE c.id > ?1 AND (?2 IS NULL OR outcome = ?2) AND (is_page OR ?5) "
            f"AND (?3 IS NULL OR (relevance >= ?4) = ?3) AND {self.chosen} ORDER BY c.id",
            *(outcome, relevant, RELEVANT_FROM, everything or outcome in _OF_LISTINGS),
        ):
            for (
                _,
                url,
                name,
                status,
                fetched_at,
                title,
                text,
                relevance,
                original,
                host_id,
                paths,
            ) in rows:
                if paths and not keep_template:
                    text = without_template(text, paths, templates.of_host(host_id))
                verdict = None if relevance is None else relevance >= RELEVANT_FROM
                when = utc(fetched_at)
                yield Page(url, name, status, when, title, text, relevance, verdict, original)
        states = [
            state
            for state in State
            if state not in CAPTURED_STATES and (state.label == outcome if outcome else everything)
        ]
        if states and relevant is None and self.as_of is None:
            for rows in self.in_slices(
                "SELECT id, url, state FROM urls WHERE id > ? "
                f"AND state IN ({','.join(f'{state:d}' for state in states)}) ORDER BY id"
            ):
                for _, url, state in rows:
                    yield Page(url, State(state).label, None, None, None, None, None, None)

    def links(self, *, content_only: bool = False) -> Iterator[PageLink]:
        return self._links("latest_captures", f"{IS_HTML} AND {self.chosen}", content_only)

    def links_of(self, capture_id: int) -> Iterator[PageLink]:
        return self._links("captures", f"c.id = {capture_id:d}", content_only=False)

    def _links(self, captures: str, condition: str, content_only: bool) -> Iterator[PageLink]:
        removed = set(self.removed_urls())
        for rows in self.in_slices(
            f"SELECT c.id, url, targets, anchors, rels FROM {captures} AS c "
            "JOIN links ON capture_id = c.id JOIN urls ON urls.id = url_id "
            f"WHERE c.id > ? AND {condition} ORDER BY c.id"
        ):
            targets = [np.frombuffer(row[2], schema.TARGET_DTYPE).tolist() for row in rows]
            urls = self.urls(list(set().union(*targets)))
            for (_, source, _, anchors, rels), ids in zip(rows, targets, strict=True):
                # Not strict: without links, "" still splits into one anchor.
                links = zip(ids, anchors.split("\n"), rels or bytes(len(ids)), strict=False)
                for target, anchor, rel in links:
                    if not ((content_only and rel >> schema.REGION_SHIFT) or target in removed):
                        yield PageLink(source, urls[target], anchor, *REL_AND_REGION[rel])

    def urls(self, ids: Sequence[int]) -> dict[int, str]:
        query = "SELECT id, url FROM urls WHERE id IN (SELECT value FROM json_each(?))"
        return dict(self.rows(query, json.dumps(ids)))
