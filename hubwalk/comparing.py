"""What changed between two dates of a snapshot, or between two snapshots."""

import logging
import math
import time
from collections import Counter, defaultdict
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple, Unpack, get_args

import numpy as np

from hubwalk.core.errors import UsageError
from hubwalk.core.paths import AnyPath, user_path
from hubwalk.core.sites import Level, tld_of
from hubwalk.core.times import When, end_of, utc
from hubwalk.fates import Change, Fates, PageChange, is_gone
from hubwalk.store.reader import Reader
from hubwalk.store.schedule import last_round
from hubwalk.store.selection import Selection
from hubwalk.store.standings import Side

if TYPE_CHECKING:
    from hubwalk.core.graph import Graph
    from hubwalk.linkmap import GraphOptions

ALL_DOMAINS = "(all)"
_UNKNOWN = ("blocked", "failed", "not_revisited")
_DAY_S = 86_400
_LEAST_MOVE = 1e-8  # of a score; PageRank is not computed much finer
log = logging.getLogger("hubwalk")


class EdgeChange(NamedTuple):
    source: str
    target: str
    change: Literal["gained", "lost"]
    links: int


class Mover(NamedTuple):
    node: str
    rank_before: int | None  # None if it was no node
    rank_after: int | None
    score_before: float
    score_after: float


class Lifetime(NamedTuple):
    """Ages are in days since a page was first seen."""

    tld: str
    pages: int  # that were looked at more than once
    gone: int
    half_life_days: float | None
    low_days: float | None  # of the 95% interval
    high_days: float | None
    curve: list[tuple[float, float]]  # an age, and the share of pages that reach it


def diff(
    before: AnyPath,
    after: AnyPath | None = None,
    *,
    start: When | None = None,
    end: When | None = None,
    level: Level = "host",
    **options: Unpack["GraphOptions"],
) -> "Diff":
    """`before` as of `start` against `after` as of `end`. The options choose the graphs.

    With one snapshot, `start` is by default just before its last recrawl, and without one, its
    longest pause between two captures.
    """
    if dated := options.keys() & {"as_of", "since"}:
        raise UsageError(f"A diff takes `start` and `end`, and no `{min(dated)}`.")
    first, second = user_path(before), user_path(before if after is None else after)
    selection = Selection.typed(options.pop("sites", None), None)
    since, until = end_of(start), end_of(end)
    new = Reader(second, until, selection)
    new.require_captures()
    if after is None:
        since = _usual_start(new) if since is None else since
        if until is not None and since >= until:
            raise UsageError("The first date is not before the second. Swap --from and --to.")
    old = Reader(first, since, selection)
    old.require_captures()
    return Diff(old, new, level, options)


def _usual_start(reader: Reader) -> float:
    if last := last_round(reader, time.time()):
        return last.started_at
    if not reader.rows("SELECT 1 FROM runs WHERE command != 'crawl'") or not reader.rows(
        "SELECT 1 FROM captures GROUP BY url_id HAVING count(*) > 1 LIMIT 1"
    ):
        raise UsageError(
            f"{reader.folder} has seen each page once{' by then' * (reader.as_of is not None)}. "
            "Run `hubwalk recrawl`, name a second snapshot, or give --from DATE."
        )
    times = np.sort(np.array(reader.rows("SELECT fetched_at FROM captures")).ravel())
    return float(times[np.diff(times).argmax()]) + 1e-6


class Diff:
    """Each part is worked out when it is first asked for."""

    def __init__(self, old: Reader, new: Reader, level: Level, options: "GraphOptions") -> None:
        self._before, self._after, self._level, self._options = Side(old), Side(new), level, options
        self._fates = Fates(self._before, self._after)
        # Of the last capture on each side.
        self.dates = tuple(
            utc(max((it.tried_at for it in side.pages.values()), default=0))
            for side in (self._before, self._after)
        )

        if self._after.pages and self.dates[1] < self.dates[0]:
            log.warning(
                "%s is the earlier of the two, so what is listed as new has gone.", new.folder
            )

    def __repr__(self) -> str:
        return f"<Diff of {', '.join(f'{n:,} {name}' for name, n in self.counts.items() if n)}>"

    @cached_property
    def counts(self) -> dict[str, int]:
        counts = Counter(it.change for it in self._fates.changes.values())
        return {change: counts[change] for change in get_args(Change)}

    def pages(self, *changes: str) -> list[PageChange]:
        """Those with one of these changes. By default, all but the unchanged ones."""
        names = [it.lower().replace("-", "_").replace(" ", "_") for it in changes]
        order = get_args(Change)
        if unknown := set(names) - set(order):
            raise UsageError(f"{min(unknown)!r} is no change. Choose from {', '.join(order)}.")
        chosen = (it for it in self._fates.changes.values() if it.change in (names or order[:-1]))
        return sorted(chosen, key=lambda it: (order.index(it.change), it.url))

    @cached_property
    def _graphs(self) -> tuple["Graph", "Graph"]:
        """A page that was not read again keeps its links, as it does within one snapshot."""
        from hubwalk.core.graph import Graph
        from hubwalk.linkmap import LinkMap

        old, new = self._before.reader, self._after.reader
        before, after = (LinkMap(it, self._level, **self._options).graph for it in (old, new))
        pages = self._after.pages
        unread = [
            self._before.pages[key].capture_id
            for key, it in self._fates.changes.items()
            if it.change in _UNKNOWN and (key not in pages or pages[key].last_alive is None)
        ]
        if unread and old.folder != new.folder:
            rest = Reader(old.folder, old.as_of, replace(old.selection, captures=unread))
            after = Graph.joined(after, LinkMap(rest, self._level, **self._options).graph)
        return before, after

    @cached_property
    def edges(self) -> list[EdgeChange]:
        """Those with the most links first."""
        before, after = self._graphs
        both = type(before).joined(before, after)
        old, new = (both.matrix_of(it) for it in (before, after))
        found = []
        for change, has, lacks in ("gained", new, old), ("lost", old, new):
            only = (has - has.multiply(lacks.sign())).tocoo()
            found += [
                EdgeChange(str(both.names[row]), str(both.names[column]), change, round(links))  # type: ignore[arg-type]
                for row, column, links in zip(only.row, only.col, only.data.tolist(), strict=True)
                if links
            ]
        return sorted(found, key=lambda it: (it.change, -it.links, it.source, it.target))

    @cached_property
    def movers(self) -> list[Mover]:
        """By PageRank, the largest change of score first."""
        from hubwalk.analysis import pagerank

        old, new = (
            {str(node): (at, score) for at, (node, score) in enumerate(pagerank(it).top(0), 1)}
            for it in self._graphs
        )
        movers = []
        for node in old | new:
            (was, had), (now, has) = (it.get(node, (None, 0.0)) for it in (old, new))
            if abs(has - had) > _LEAST_MOVE:
                movers.append(Mover(node, was, now, had, has))
        return sorted(movers, key=lambda it: (-abs(it.score_after - it.score_before), it.node))

    @cached_property
    def lifetimes(self) -> list[Lifetime]:
        """For all pages, and then by top-level domain. They use every look up to the end."""
        from hubwalk.analysis.survival import half_life, survival_curve

        groups: defaultdict[str, list[tuple[float, float]]] = defaultdict(list)
        for key, page in (self._before.pages | self._after.pages).items():
            if (ages := self._ages(key)) and ages != (0, math.inf):
                groups[ALL_DOMAINS].append(ages)
                groups[tld_of(page.host)].append(ages)
        lifetimes = []
        for tld, rows in sorted(groups.items(), key=lambda it: (-len(it[1]), it[0])):
            alive_until, gone_by = np.array(rows).T / _DAY_S
            counts = len(rows), int(np.isfinite(gone_by).sum())
            curve = survival_curve(alive_until, gone_by)
            lifetimes.append(Lifetime(tld, *counts, *half_life(alive_until, gone_by), curve))
        return lifetimes

    def _ages(self, key: int) -> tuple[float, float] | None:
        """When it was last seen alive and first seen gone. One that has moved lives on."""
        old, new = self._before.pages.get(key), self._after.pages.get(key)
        sides = [it for it in (old, new) if it]
        alive = [t for it in sides for t in (it.first_alive, it.last_alive) if t is not None]
        if not alive:
            return None
        born, last, fate = min(alive), max(alive), self._fates.changes.get(key)
        left = [it.left_at for it in sides if it.left_at is not None and it.left_at > last]
        if fate:
            has_gone = fate.change == "gone"
        else:
            has_gone = is_gone(sides[-1]) or self._fates.leads_nowhere(sides[-1])
        if has_gone:  # a host that no longer exists leaves a new crawl no capture
            return last - born, min(left, default=max(last, self.dates[1].timestamp())) - born
        return min(left, default=last) - born, math.inf
