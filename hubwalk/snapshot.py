"""A finished or running crawl, to read."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Unpack

from hubwalk.config.settings import Settings
from hubwalk.core.errors import InputError, UsageError
from hubwalk.core.paths import AnyPath, user_path
from hubwalk.core.progress import OnWork
from hubwalk.core.records import Outcome, WordWeight
from hubwalk.core.sites import Level, SiteSet, host_in, typed_site
from hubwalk.core.times import When, end_of, span_of
from hubwalk.store.labels import Labels
from hubwalk.store.lock import is_locked
from hubwalk.store.reader import Page, PageLink, Reader, Run, Trap, Trouble
from hubwalk.store.schema import SHARDS_OUT
from hubwalk.store.story import Story, story_of

if TYPE_CHECKING:
    from hubwalk.analysis import Graph, Hits, Ranking
    from hubwalk.hosts import Host
    from hubwalk.labelling import Labelling
    from hubwalk.linkmap import GraphOptions, LinkMap
    from hubwalk.parsing.metadata.reading import Metadata
    from hubwalk.searching import Period, Point, Results, Searcher
    from hubwalk.store.captures import Capture
    from hubwalk.store.harvest import HarvestPoint
    from hubwalk.store.nearest import Shown
    from hubwalk.store.verify import Verdict

log = logging.getLogger("hubwalk")


@dataclass(frozen=True, kw_only=True)
class Status:
    state: Literal["running", "stopped", "killed"]
    stop_reason: str | None
    waiting_for: str | None  # while running
    pages_per_s: float | None  # while running
    pages: int  # requested
    max_pages: int
    ok: int
    relevant: int | None  # None without a topic
    is_dry: bool  # hardly any of the last pages were on the topic
    labels: int
    blocked: list[str]  # by `block`; the settings may name more
    duplicates: int  # among the ok
    errors: int
    queued: int
    hosts: int  # with a fetched page
    links: int
    bytes: int  # downloaded
    sitemaps: int  # and feeds, that were read
    outcomes: dict[str, int]  # of every known URL
    traps: list[Trap]
    troubles: list[Trouble]  # servers that were given up on
    runs: int
    command: str  # of the last
    first_capture: datetime | None
    last_capture: datetime | None
    started_at: datetime
    updated_at: datetime
    settings: Settings


class Snapshot:
    """Each method reads what is committed at the time. There is nothing to close.

    With `as_of`, it is the snapshot as it stood at that time, or at the end of that day or month.
    """

    def __init__(self, folder: AnyPath, as_of: When | None = None) -> None:
        self.folder, self._as_of = user_path(folder), as_of
        self._reader = Reader(self.folder, end_of(as_of))
        if (self.folder / SHARDS_OUT).exists() and not is_locked(self.folder):
            log.warning("Pages of %s are still in shards. Its crawl merges them.", self.folder)

    def __repr__(self) -> str:
        dated = "" if self._as_of is None else f", as_of={self._as_of!r}"
        return f"hubwalk.open({str(self.folder)!r}{dated})"

    def as_of(self, when: When | None) -> "Snapshot":
        return Snapshot(self.folder, when)

    @property
    def runs(self) -> list[Run]:
        """Each start or resume, with the settings that it ran under."""
        return self._reader.runs()

    @property
    def settings(self) -> Settings:
        """Those of the last run."""
        return self._reader.settings()

    @property
    def example_files(self) -> set[str]:
        """The names of the example files that the snapshot keeps a copy of."""
        return self._reader.example_file_names()

    @property
    def is_running(self) -> bool:
        query = "SELECT stop_reason FROM runs ORDER BY id DESC LIMIT 1"
        return self._reader.rows(query) == [(None,)] and is_locked(self.folder)

    def status(self) -> Status:
        is_running, runs = self.is_running, self.runs
        last = runs[-1]
        is_running &= last.stop_reason is None
        live = last.progress if is_running else None
        outcomes = self._reader.outcomes()
        totals = self._reader.totals()
        first_capture, last_capture = self._reader.dates() or (None, None)
        requested = {outcome: outcomes.get(outcome, 0) for outcome in Outcome}
        return Status(
            state="running" if is_running else "stopped" if last.stop_reason else "killed",
            stop_reason=last.stop_reason,
            waiting_for=live.waiting_for if live else None,
            pages_per_s=live.pages_per_s if live else None,
            pages=sum(requested.values()),
            max_pages=last.settings.max_pages,
            ok=requested[Outcome.OK],
            relevant=totals.relevant if last.settings.has_topic else None,
            is_dry=bool(last.progress and last.progress.is_dry),
            labels=len(Labels(self.folder).current()),
            blocked=self.blocked,
            duplicates=totals.duplicates,
            errors=sum(count for outcome, count in requested.items() if outcome.is_error),
            queued=outcomes.get("queued", 0),
            hosts=totals.hosts,
            links=totals.links,
            bytes=totals.bytes,
            sitemaps=totals.listings,
            outcomes=outcomes,
            traps=self._reader.traps(),
            troubles=self._reader.troubles(),
            runs=len(runs),
            command=last.command,
            first_capture=first_capture,
            last_capture=last_capture,
            started_at=min(run.started_at for run in runs),
            updated_at=last.updated_at,
            settings=last.settings,
        )

    def harvest(self, points: int = 200) -> list["HarvestPoint"]:
        """How many pages were fetched, and on the topic, as the requests went on."""
        from hubwalk.store.harvest import harvest_curve

        return harvest_curve(self._reader, points)

    def hosts(self) -> list["Host"]:
        """Those that were asked or are in trouble, the most requested first."""
        from hubwalk.hosts import hosts_of

        return hosts_of(self._reader)

    @property
    def blocked(self) -> list[str]:
        """The sites that `block` has stopped."""
        return Labels(self.folder).blocked()

    def block(self, *sites: str) -> list[str]:
        """Contact these sites and their subdomains no more. A running crawl heeds it at once.

        A URL stands for its site. What was fetched stays. Returns the sites as they were read.
        """
        names, blocked = _sites(sites), self.blocked
        Labels(self.folder).block([name for name in names if name not in blocked], True)
        return names

    def unblock(self, *sites: str) -> list[str]:
        """Take a `block` back. The site's URLs are queued again."""
        names, blocked = _sites(sites), self.blocked
        for name in (name for name in names if name not in blocked):
            if name in SiteSet(self.settings.block_sites):
                raise UsageError(
                    f'A setting blocks {name}. Resume with --block-site "" to drop it.'
                )
            raise UsageError(f"{name} is not among the blocked: {', '.join(blocked) or 'none'}.")
        Labels(self.folder).block(names, False)
        return names

    def verify(self) -> "Verdict":
        """Check every record's gzip trailer and digests, and the catalogue against the WARC."""
        from hubwalk.store.verify import verify_snapshot

        return verify_snapshot(Reader(self.folder))

    def why(self, url: str, words_for: Callable[[Story], list[WordWeight]] | None = None) -> Story:
        """How a URL was found, what became of it, and the words that decided its relevance.

        `words_for` is that of a `SnapshotTopic`, for a caller who keeps one.
        """
        story = story_of(self._reader, url)
        is_judged = story.relevance is not None or (story.outcome == "queued" and story.in_links)
        if is_judged and self.settings.has_topic:
            from hubwalk.topics import SnapshotTopic

            try:
                words_for = words_for or SnapshotTopic(self._reader).words_for
                return replace(story, words=words_for(story))
            except InputError as error:  # the rest of the story needs no model
                log.warning("The deciding words are left out. %s", error)
        return story

    def label(self, labels: Mapping[str, bool | None] | AnyPath) -> int:
        """Mark pages as on or off the topic, by URL or from a CSV. None takes a label back.

        All stored pages are then scored again. Returns how many pages have another label now.
        """
        labelling = self.labelling()
        changed = (
            labelling.add(labels) if isinstance(labels, Mapping) else labelling.add({}, labels)
        )
        labelling.rescore()
        return len(changed)

    def labelling(self) -> "Labelling":
        """The pages to ask about, the labels given, and the precision that they show."""
        from hubwalk.labelling import Labelling

        return Labelling(Reader(self.folder))

    def pages(
        self,
        *,
        relevant: bool | None = None,
        outcome: str | None = None,
        all: bool = False,
        keep_template: bool = False,
    ) -> Iterator[Page]:
        """The requested URLs in the order of fetching, each with its latest result.

        `all` adds those that are only known, as does naming one of their outcomes. A text is
        without what its host's pages repeat, unless you `keep_template`.
        """
        if relevant is not None:
            self._reader.require_topic()
        return self._reader.pages(relevant, outcome, all, keep_template)

    def metadata(self, **choice: Any) -> Iterator[tuple[Page, "Metadata | None"]]:
        """The `pages` so chosen, each with its language, author, date and the like.

        They are read from the WARC the first time, and kept in a file that may be deleted.
        """
        from hubwalk.describing import with_metadata

        return with_metadata(self._reader, self.pages(**choice))

    def links(self, *, content_links: bool = False) -> Iterator[PageLink]:
        """One for each fetched page and distinct URL that it links to, as written."""
        return self._reader.links(content_only=content_links)

    def link_map(self, level: Level | None = None, **options: Unpack["GraphOptions"]) -> "LinkMap":
        """A `.graph`, with the links behind its edges and the text behind its nodes."""
        from hubwalk.linkmap import LinkMap  # scipy is slow to import

        return LinkMap(self.folder, level, **self._dated(options))

    def _dated(self, options: "GraphOptions") -> "GraphOptions":
        return {"as_of": self._as_of, **options}

    def graph(self, level: Level | None = None, **options: Unpack["GraphOptions"]) -> "Graph":
        """Links between pages (the default), hosts, domains, top-level domains or `groups`."""
        return self.link_map(level, **options).graph

    def rank(self, level: Level | None = None, **options: Unpack["GraphOptions"]) -> "Ranking":
        """PageRank at its defaults; `hubwalk.analysis.pagerank` takes more."""
        from hubwalk.analysis import pagerank

        return pagerank(self.graph(level, **options))

    def hits(
        self,
        level: Level | None = None,
        *,
        query: str | None = None,
        **options: Unpack["GraphOptions"],
    ) -> "Hits":
        """Of the whole graph, or around the pages that a search finds."""
        from hubwalk.analysis import hits, neighbourhood

        links = self.link_map(level, **options)
        return hits(
            links.graph if query is None else neighbourhood(links.graph, links.matching(query))
        )

    @cached_property
    def _searcher(self) -> "Searcher":
        from hubwalk.searching import Searcher

        return Searcher(self._reader)

    def search(
        self,
        query: str,
        *,
        top: int = 10,
        per_site: int = 3,
        relevant_only: bool = False,
        on_progress: OnWork | None = None,
    ) -> "Results":
        """The best pages, grouped by site unless `per_site` is 0. A `top` of 0 gives all.

        The first search builds the index, and tells `on_progress` how far that is.
        """
        return self._searcher.search(query, top, per_site, relevant_only, on_progress)

    def trend(
        self,
        query: str,
        period: "Period | None" = None,
        *,
        relevant_only: bool = False,
        on_progress: OnWork | None = None,
    ) -> list["Point"]:
        """For each period, how many of the pages seen in it match."""
        return self._searcher.trend(query, period, relevant_only, on_progress)

    def show(
        self, url: str, as_of: When | None = None, *, most_links: int | None = None
    ) -> "Shown":
        """The capture nearest to a date, before or after, with the URL's history and links."""
        from hubwalk.store.nearest import nearest_capture

        when = self._as_of if as_of is None else as_of
        span = None if when is None else span_of(when)
        return nearest_capture(Reader(self.folder), url, span, most_links)

    def body(self, url: str, as_of: When | None = None) -> bytes:
        """That capture's body as it was served, but decompressed."""
        from hubwalk.stored import StoredDocuments

        return StoredDocuments(self._reader).behind(self.show(url, as_of, most_links=0))[1]

    def replay(self, shown: "Shown", link_to: Callable[[str], str]) -> str | None:
        """A capture as HTML that runs and loads nothing. None unless it is HTML or plain text.

        `link_to` takes the URL that a link led to, and says where it leads now.
        """
        from hubwalk.stored import StoredDocuments

        return StoredDocuments(self._reader).replay(shown, link_to)

    def captures(self) -> Iterator["Capture"]:
        """Every request and what came of it, the earlier ones for a page too."""
        from hubwalk.store.captures import captures_of

        return captures_of(self._reader)

    def export(self, path: AnyPath, **options: Any) -> str:
        """Write the snapshot, a graph or a table, as `hubwalk.export` does."""
        from hubwalk.exporting import export

        return export(self.folder, path, **{"as_of": self._as_of, **options})


def _sites(typed: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(typed_site(host_in(it.strip()) or it) for it in typed))


def open(folder: AnyPath, as_of: When | None = None) -> Snapshot:
    return Snapshot(folder, as_of)
