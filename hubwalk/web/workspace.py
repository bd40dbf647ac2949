"""A snapshot or an edge list, and what has been worked out from it for the views."""

import threading
from collections.abc import Mapping
from concurrent.futures import Future
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from hubwalk.atlas import Atlas
from hubwalk.comparing import Diff, diff
from hubwalk.core.errors import InputError, UsageError
from hubwalk.core.paths import AnyPath, user_path
from hubwalk.core.progress import OnWork
from hubwalk.core.sites import LEVELS, Level
from hubwalk.hosts import Host
from hubwalk.linkmap import LinkMap
from hubwalk.searching import Point, Results, Searcher
from hubwalk.snapshot import Snapshot, Status
from hubwalk.store.harvest import HarvestPoint
from hubwalk.store.reader import Reader
from hubwalk.store.schema import CATALOGUE
from hubwalk.web.memo import Edition, Memo, in_thread
from hubwalk.web.picture import Picture, picture_of, with_names
from hubwalk.web.quiz import Quiz

FILTERS = {
    "crawled_only": "Fetched only",
    "relevant_only": "On topic only",
    "content_links": "No menu links",
    "no_nofollow": "No nofollow links",
    "no_internal": "No links within a site",
}
_FILTERS_OF_A_LIST = ("no_internal",)
_FEWEST_HOSTS = 3  # with fewer, the pages make the better map


class Choice(NamedTuple):
    """Which graph."""

    level: Level
    filters: tuple[str, ...] = ()

    @property
    def query(self) -> dict[str, Any]:
        return {"level": self.level, **dict.fromkeys(self.filters, 1)}


class Overview(NamedTuple):
    status: Status
    harvest: list[HarvestPoint]
    hosts: list[Host]


class Mapped(NamedTuple):
    picture: Picture
    made_at: datetime
    named: Future[Picture]  # with the communities' own names, which take longer


class Workspace:
    """`options` go to every graph."""

    def __init__(self, source: AnyPath, options: Mapping[str, Any]) -> None:
        self.source, self.options = user_path(source), dict(options)
        if not self.source.exists():
            raise InputError(f"{self.source} does not exist. Name a snapshot or an edge list.")
        self.name = self.source.resolve().name
        self.is_snapshot = self.source.is_dir()
        self._memo, self._searching = Memo(self._edition), threading.Lock()
        self.quiz = Quiz(self.snapshot) if self.is_snapshot else None

    @cached_property
    def snapshot(self) -> Snapshot:
        if not self.is_snapshot:
            raise UsageError(f"{self.name} is an edge list, which has a map but no pages.")
        return Snapshot(self.source)

    @property
    def is_running(self) -> bool:
        return self.is_snapshot and self.snapshot.is_running

    @property
    def has_topic(self) -> bool:
        return self.is_snapshot and self.snapshot.settings.has_topic

    def _edition(self) -> Edition:
        files = [self.source, *(user_path(it) for it in self.options.values() if _is_file(it))]
        if not self.is_snapshot:
            return Edition(0, False, _stamps(files))
        files[:1] = self.source / CATALOGUE, self.source / f"{CATALOGUE}-wal"
        return Edition(len(self.snapshot.runs), self.is_running, _stamps(files))

    @property
    def filters(self) -> dict[str, str]:
        """Those that this source allows."""
        names = FILTERS if self.is_snapshot else _FILTERS_OF_A_LIST
        return {it: FILTERS[it] for it in names if it != "relevant_only" or self.has_topic}

    def choice(self, query: Mapping[str, str]) -> Choice:
        level: Any = query.get("level") or self._usual_level()
        if level not in LEVELS:
            raise UsageError(f"{level!r} is not a level. Choose from {', '.join(LEVELS)}.")
        return Choice(level, tuple(name for name in self.filters if query.get(name)))

    def _usual_level(self) -> Level:
        def level(_: OnWork) -> Level:
            if self.options.get("groups"):
                return "host"
            if self.is_snapshot:
                is_wide = Reader(self.source).has_fetched_from(_FEWEST_HOSTS)
            else:
                is_wide = self.atlas(Choice("host")).graph.node_count >= _FEWEST_HOSTS
            return "host" if is_wide else "page"

        return self._memo.get("Reading the graph", None, level)

    def graph_options(self, choice: Choice) -> dict[str, Any]:
        return self.options | dict.fromkeys(choice.filters, True)

    def overview(self) -> Overview:
        snapshot = self.snapshot
        return self._memo.get(
            "Counting the pages",
            tuple(snapshot.blocked),
            lambda _: Overview(snapshot.status(), snapshot.harvest(), snapshot.hosts()),
        )

    def atlas(self, choice: Choice, *, as_last_seen: bool = False) -> Atlas:
        def make(_: OnWork) -> Atlas:
            atlas = Atlas(LinkMap(self.source, choice.level, **self.graph_options(choice)))
            for site in atlas.top(1):  # all that a click on a node needs
                atlas.site(site.name)
            return atlas

        return self._memo.get("Ranking the graph", choice, make, as_last_seen)

    def structure(self, choice: Choice) -> Atlas:
        def make(_: OnWork) -> Atlas:
            atlas = self.atlas(choice)
            _ready = atlas.shape, atlas.degree_tails, atlas.descriptions
            return atlas

        return self._memo.get("Measuring the graph", choice, make)

    def mapped(self, choice: Choice, top: int, *, as_last_seen: bool = False) -> Mapped:
        def make(_: OnWork) -> Mapped:
            now, atlas = datetime.now(UTC), self.atlas(choice)
            picture = picture_of(atlas, top)
            return Mapped(picture, now, in_thread(lambda: with_names(picture, atlas)))

        return self._memo.get("Drawing the map", (choice, top), make, as_last_seen)

    def changes(self, start: str | None, end: str | None, level: Level) -> Diff:
        def make(_: OnWork) -> Diff:
            found = diff(self.source, start=start, end=end, level=level, **self.options)
            _ready = found.counts, found.edges, found.movers, found.lifetimes
            return found

        return self._memo.get("Comparing the two dates", (start, end, level), make)

    def search(
        self, query: str, top: int, per_site: int, relevant_only: bool
    ) -> tuple[Results, list[Point]]:
        def make(on_work: OnWork) -> Searcher:
            searcher = Searcher(Reader(self.source), follows=False)
            searcher.prepare(on_work)
            return searcher

        searcher = self._memo.get("Indexing the pages", None, make)
        has_past = any(run.command != "crawl" for run in self.snapshot.runs)
        with self._searching:
            hits = searcher.search(query, top, per_site, relevant_only, None)
            return hits, searcher.trend(query, None, relevant_only, None) if has_past else []


def _is_file(option: object) -> bool:
    return isinstance(option, str | Path) and user_path(option).is_file()


def _stamps(files: list[Path]) -> tuple[tuple[int, int], ...]:
    stamps = []
    for file in files:
        with suppress(FileNotFoundError):
            if (found := file.stat()).st_size:
                stamps.append((found.st_mtime_ns, found.st_size))
    return tuple(stamps)
