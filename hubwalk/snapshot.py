"""A finished or running crawl, to read."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal, Unpack

from hubwalk.config.settings import Settings
from hubwalk.core.errors import InputError, UsageError
from hubwalk.core.paths import AnyPath, user_path
from hubwalk.core.records import Outcome
from hubwalk.core.sites import Level
from hubwalk.store.labels import Labels
from hubwalk.store.lock import is_locked
from hubwalk.store.reader import Page, PageLink, Reader, Run, Trap, Trouble
from hubwalk.store.story import Story, story_of

if TYPE_CHECKING:
    from hubwalk.analysis import Graph, Hits, Ranking
    from hubwalk.exporting import Content
    from hubwalk.labelling import Labelling
    from hubwalk.linkmap import GraphOptions, LinkMap
    from hubwalk.parsing.metadata.reading import Metadata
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
    started_at: datetime
    updated_at: datetime
    settings: Settings


class Snapshot:
    """Each method reads what is committed at the time. There is nothing to close."""

    def __init__(self, folder: AnyPath) -> None:
        self.folder = user_path(folder)
        self._reader = Reader(self.folder)

    def __repr__(self) -> str:
        return f"hubwalk.open({str(self.folder)!r})"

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

    def status(self) -> Status:
        runs = self.runs
        last = runs[-1]
        is_running = last.stop_reason is None and is_locked(self.folder)
        live = last.progress if is_running else None
        outcomes = self._reader.outcomes()
        totals = self._reader.totals()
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
            started_at=runs[0].started_at,
            updated_at=last.updated_at,
            settings=last.settings,
        )

    def verify(self) -> "Verdict":
        """Check every record's gzip trailer and digests, and the catalogue against the WARC."""
        from hubwalk.store.verify import verify_snapshot

        return verify_snapshot(self._reader)

    def why(self, url: str) -> Story:
        """How a URL was found, what became of it, and the words that decided its relevance."""
        story = story_of(self._reader, url)
        is_judged = story.relevance is not None or (story.outcome == "queued" and story.in_links)
        if is_judged and self.settings.has_topic:
            from hubwalk.topics import SnapshotTopic

            try:
                return replace(story, words=SnapshotTopic(self._reader).words_for(story))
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

        return Labelling(self._reader)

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
        if relevant is not None and not self.settings.has_topic:
            raise UsageError(
                f"{self.folder} was crawled without a topic, so no page has a relevance. "
                "Resume it with an --example or a --topic to score its pages."
            )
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

        return LinkMap(self.folder, level, **options)

    def graph(self, level: Level | None = None, **options: Unpack["GraphOptions"]) -> "Graph":
        """Links between pages (the default), hosts, domains, top-level domains or `groups`."""
        return self.link_map(level, **options).graph

    def rank(self, level: Level | None = None, **options: Unpack["GraphOptions"]) -> "Ranking":
        """PageRank at its defaults; `hubwalk.analysis.pagerank` takes more."""
        from hubwalk.analysis import pagerank

        return pagerank(self.graph(level, **options))

    def hits(self, level: Level | None = None, **options: Unpack["GraphOptions"]) -> "Hits":
        from hubwalk.analysis import hits

        return hits(self.graph(level, **options))

    def export(
        self,
        path: AnyPath,
        *,
        what: "Content | None" = None,
        level: Level | None = None,
        keep_template: bool = False,
        **options: Unpack["GraphOptions"],
    ) -> str:
        """Write a graph, the pages or the links, as `hubwalk.export` does."""
        from hubwalk.exporting import export

        return export(
            self.folder, path, what=what, level=level, keep_template=keep_template, **options
        )


def open(folder: AnyPath) -> Snapshot:
    return Snapshot(folder)
