"""Searching a snapshot's pages, and counting a query's matches over time."""

import json
from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from hubwalk.core.errors import UsageError
from hubwalk.core.progress import OnWork
from hubwalk.core.records import RELEVANT_FROM
from hubwalk.core.sites import site_of
from hubwalk.core.times import utc
from hubwalk.matching import Mask, Matcher
from hubwalk.parsing.query import Query, Term, parse_query
from hubwalk.store.columns import AMONG
from hubwalk.store.reader import Reader
from hubwalk.store.rows import iso_time
from hubwalk.store.searchindex import Edition, SearchIndex
from hubwalk.store.snippets import snippets_of

Period = Literal["run", "day", "month", "year"]

_SHOWN_AT_ONCE = 100
_MOST_PERIODS = 60


class Hit(NamedTuple):
    url: str
    title: str
    snippet: str
    score: float
    site: str
    fetched_at: datetime
    duplicates: int  # further matches with nearly the same text, which are not listed
    marks: list[tuple[int, int]]  # where the query's words stand in the snippet


class Results(list[Hit]):
    total = 0  # pages that match, listed or not


class Point(NamedTuple):
    period: str
    pages: int  # that were seen in it
    matching: int
    share: float


def _make_edition(reader: Reader, last: int) -> tuple[Edition, Iterable[tuple[int, str]]]:
    from hubwalk.editions import make_edition  # scipy is slow to import, and seldom needed

    return make_edition(reader, last)


class Searcher:
    """Unless it `follows` a running crawl, it stays with the pages that there are now."""

    def __init__(self, reader: Reader, *, follows: bool = True) -> None:
        last = None if follows else reader.last_capture()
        self._reader, self._index = reader, SearchIndex(reader, _make_edition, last)

    def prepare(self, on_progress: OnWork | None) -> None:
        """Build the index, which the first search would do."""
        with self._index.open(on_progress):
            pass

    def search(
        self, text: str, top: int, per_site: int, relevant_only: bool, on_progress: OnWork | None
    ) -> Results:
        if top < 0 or per_site < 0:
            raise UsageError("A number of results cannot be negative. 0 sets no limit.")
        query = parse_query(text)
        edition, ids, scores, terms = self._ranked(query, relevant_only, on_progress)
        texts, firsts = edition.texts[ids], np.empty(edition.texts.max() + 1, np.intp)
        firsts[texts[::-1]] = np.arange(len(ids))[::-1]  # of repeated indices, the last counts
        places = np.flatnonzero(firsts[texts] == np.arange(len(ids)))
        folded = np.bincount(texts)[texts]
        places = places[self._by_site(edition.host_ids[ids[places]], top or len(places), per_site)]
        results = Results()
        results.total = len(ids)
        is_seen = _within(edition, query)
        last_seen = np.zeros(len(edition.standing))
        last_seen[edition.seen[is_seen]] = edition.seen_at[is_seen]
        for start in range(0, len(places), _SHOWN_AT_ONCE):
            part = places[start : start + _SHOWN_AT_ONCE]
            facts = scores[part], last_seen[ids[part]], folded[part] - 1
            results += self._hits(terms, ids[part].tolist(), *(it.tolist() for it in facts))
        return results

    def best(self, text: str, on_progress: OnWork | None) -> NDArray[np.int32]:
        """The ids of all URLs that match, neither folded nor grouped."""
        edition, ids, _, _ = self._ranked(parse_query(text), False, on_progress)
        return edition.url_ids[ids]

    def _ranked(
        self, query: Query, relevant_only: bool, on_progress: OnWork | None
    ) -> tuple[Edition, NDArray[np.intp], NDArray[np.float64], list[Term]]:
        """The captures that match, one for each URL and the best first; their scores; the terms."""
        with self._index.open(on_progress) as index:
            edition, matcher = index.edition, Matcher(self._reader, index)
            is_searched = edition.standing
            if query.has_dates:
                is_searched = matcher.mask_of(
                    edition.seen[_within(edition, query)].astype(np.int64)
                )
            is_found = is_searched & matcher.matching(query.root)
            is_found &= query.root is not None or query.has_dates
            if relevant_only:
                is_found &= self._relevant(matcher)
            if query.has_dates:  # of a URL's versions that match, the last
                versions = edition.seen[_within(edition, query) & is_found[edition.seen]][::-1]
                _, lasts = np.unique(edition.url_ids[versions], return_index=True)
                is_found = matcher.mask_of(versions[lasts].astype(np.int64))
            ids = np.flatnonzero(is_found)
            scores = matcher.scores(query, is_searched, is_found)[ids] if len(ids) else np.empty(0)
        order = np.argsort(-scores, kind="stable")
        return edition, ids[order], scores[order], matcher.telling

    def _relevant(self, matcher: Matcher) -> Mask:
        self._reader.require_topic()
        rows = self._reader.rows(
            "SELECT capture_id FROM scores WHERE relevance >= ?", RELEVANT_FROM
        )
        return matcher.mask_of(np.array(rows, np.int64).ravel())

    def _by_site(self, host_ids: NDArray[np.int32], top: int, per_site: int) -> list[int]:
        """Places among the ranked. A site gets more than its share only if no other has a match."""
        if not per_site:
            return list(range(min(top, len(host_ids))))
        sites: list[str] = []
        counts, chosen, spare = Counter[str](), list[int](), list[int]()
        while len(chosen) < top and len(sites) < len(host_ids):
            some = host_ids[len(sites) : 4 * len(sites) + _SHOWN_AT_ONCE].tolist()
            query = f"SELECT id, name FROM hosts WHERE id {AMONG}"
            rows = self._reader.rows(query, json.dumps(list(set(some))))
            for site in map({key: site_of(name) for key, name in rows}.__getitem__, some):
                counts[site] += 1
                (chosen if counts[site] <= per_site else spare).append(len(sites))
                sites.append(site)
        places, first = sorted((chosen + spare)[:top]), dict[str, int]()
        return sorted(places, key=lambda at: first.setdefault(sites[at], at))

    def _hits(
        self,
        terms: list[Term],
        ids: list[int],
        scores: list[float],
        times: list[float],
        copies: list[int],
    ) -> list[Hit]:
        rows = self._reader.rows(
            "SELECT url, title, text, name FROM json_each(?) AS wanted CROSS JOIN captures AS c ON "
            "c.id = value CROSS JOIN contents ON capture_id = c.id CROSS JOIN urls ON urls.id = "
            "url_id CROSS JOIN hosts ON hosts.id = host_id ORDER BY wanted.key",
            json.dumps(ids),
        )
        snippets = snippets_of([row[2] for row in rows], terms)
        return [
            Hit(url, title, snippet.text, score, site_of(host), utc(time), count, snippet.marks)
            for (url, title, _, host), snippet, score, time, count in zip(
                rows, snippets, scores, times, copies, strict=True
            )
        ]

    def trend(
        self, text: str, period: Period | None, relevant_only: bool, on_progress: OnWork | None
    ) -> list[Point]:
        """Anchors are of other times, and do not count here."""
        if period not in (None, *get_args(Period)):
            raise UsageError(f"{period!r} is no period. Choose from {', '.join(get_args(Period))}.")
        query = parse_query(text)
        with self._index.open(on_progress) as index:
            edition, matcher = index.edition, Matcher(self._reader, index, with_anchors=False)
            is_found = matcher.matching(query.root) & (query.root is not None or query.has_dates)
            is_counted = _within(edition, query)
            if relevant_only:
                is_counted &= self._relevant(matcher)[edition.seen]
        seen, times = edition.seen[is_counted], edition.seen_at[is_counted]
        if not len(seen):
            return []
        names, periods = self._periods(times, edition.seen_in[is_counted], period)
        pages = periods.astype(np.int64) << 32 | edition.url_ids[seen]
        totals, matching = (
            np.bincount(np.unique(it) >> 32, minlength=len(names)).tolist()
            for it in (pages, pages[is_found[seen]])
        )
        return [
            Point(name, n, found, found / n)
            for name, n, found in zip(names, totals, matching, strict=True)
        ]

    def _periods(
        self, times: NDArray[np.float64], runs: NDArray[np.int32], period: Period | None
    ) -> tuple[list[str], NDArray[np.intp]]:
        """Their names in order, and each time's."""
        days = (times[-1] - times[0]) / 86_400
        if period is None:
            is_few = days <= _MOST_PERIODS
            by_calendar: Period = (
                "day" if is_few else "month" if days < 30 * _MOST_PERIODS else "year"
            )
            period = "run" if days < 2 else by_calendar
        if period == "run":
            _, firsts, run_of = np.unique(runs, return_index=True, return_inverse=True)
            starts, periods = np.unique(times[firsts][run_of], return_inverse=True)
            return [iso_time(utc(it)) for it in starts.tolist()], periods
        unit = {"day": "D", "month": "M", "year": "Y"}[period]
        dates = times.astype("datetime64[s]").astype(f"datetime64[{unit}]")
        starts, periods = np.unique(dates, return_inverse=True)
        return list(map(str, starts)), periods


def _within(edition: Edition, query: Query) -> Mask:
    """Of the times that pages were seen."""
    since = -np.inf if query.since is None else query.since
    until = np.inf if query.until is None else query.until
    return (edition.seen_at >= since) & (edition.seen_at <= until)
