"""A page's links, through steering into the ledger, and the relevance that steering gives it."""

from statistics import fmean
from typing import Any

import numpy as np

from hubwalk.core.addresses import granted_by
from hubwalk.core.records import RELEVANT_FROM, UNREACHED, Exchange, PageKey, Revision
from hubwalk.crawler.budget import Tally
from hubwalk.crawler.discovery import Discovery
from hubwalk.crawler.drought import Drought
from hubwalk.crawler.frontier import START_PRIORITY, Frontier, Visit
from hubwalk.crawler.ledger import Ledger, Way
from hubwalk.crawler.letters import Judged
from hubwalk.crawler.pagework import Reading
from hubwalk.crawler.steering import Steering
from hubwalk.crawler.turns import Turns

# What a sitemap or a feed counts for as the source of a link: no page has vouched for that link.
_LISTING_RELEVANCE = 0.25


class Follower:
    def __init__(
        self,
        ledger: Ledger,
        frontier: Frontier,
        steering: Steering,
        discovery: Discovery,
        tally: Tally,
        turns: Turns | None,
    ) -> None:
        self._ledger = ledger
        self._frontier = frontier
        self._steering = steering
        self._discovery = discovery
        self._tally = tally
        self._turns = turns
        self._examples: dict[int, bool] = {}  # by capture id, as are the labels
        self._labels: dict[int, bool] = {}
        self._drought = Drought()
        self._withdrawn: set[int] = set()  # captures found to be duplicates after steering saw them
        # Examples that the crawl could not wait for, by URL id, and whether each is on the topic.
        self.late_examples: dict[int, bool] = {}

    def follow(
        self,
        url_id: int,
        key: PageKey,
        exchange: Exchange,
        reading: Reading,
        relevance: float | None = None,
        *,
        counts: bool = True,
    ) -> list[int]:
        """Judge a page and offer its links. Unless it `counts`, it is not learned or scored."""
        ledger, steering = self._ledger, self._steering
        if (depth := ledger.depths[url_id]) == UNREACHED:
            return self.record_links(url_id, exchange, reading)
        if not counts:
            relevance = steering.assess(reading.features) if relevance is None else relevance
        ids = ledger.identify(reading.fingerprints)
        targets = np.array(ids, dtype=np.int64)
        is_lesson = relevance is None
        relevance, priorities = steering.judge(key, reading.features, targets, depth, relevance)
        if counts:
            self.score(key.capture_id, relevance)
        is_followed = "nofollow" not in reading.hints.robots
        next_depth = min(depth + 1, UNREACHED - 1) if is_followed else UNREACHED
        way = Way(url_id, next_depth, granted_by(exchange.address), source=exchange.url)
        judged = Judged(reading.features, relevance, is_lesson, len(ids))
        ledger.offer_page(ids, reading.urls, priorities, way, judged if reading.features else None)
        is_promising = relevance is None or relevance >= RELEVANT_FROM or depth == 0
        if is_followed and is_promising and reading.sketch:  # only a page has a sketch
            priority = fmean(priorities) if priorities else -1.0 - depth
            self._discovery.near(exchange.url, reading.hints.feeds, priority, way)
        return ids

    def follow_listing(
        self, visit: Visit, key: PageKey, exchange: Exchange, reading: Reading
    ) -> list[int]:
        ids = self.follow(visit.id, key, exchange, reading, _LISTING_RELEVANCE, counts=False)
        depth = self._ledger.depths[visit.id]
        way = Way(visit.id, depth, granted_by(exchange.address), source=exchange.url)
        if left := self._discovery.within(visit.id, reading.sitemaps, visit.priority, way):
            reading.detail = f"{left:,} of the sitemaps that it names are past a limit"
        return ids

    def record_links(self, url_id: int, exchange: Exchange, reading: Reading) -> list[int]:
        """Without following them, as for an example until steering is taught."""
        way = Way(url_id, UNREACHED, granted_by(exchange.address))
        ids = self._ledger.identify(reading.fingerprints)
        self._ledger.offer(ids, reading.urls, [0.0] * len(ids), way)
        return ids

    def follow_example(
        self, key: PageKey, exchange: Exchange, reading: Reading, relevant: bool
    ) -> None:
        """Even if its links are not to be followed, they count once another page has them too."""
        if self._ledger.depths[key.url_id] == UNREACHED:
            targets = np.array(self.record_links(key.url_id, exchange, reading), dtype=np.int64)
            self._steering.judge(key, reading.features, targets, 0, float(relevant))
        else:
            self.follow(key.url_id, key, exchange, reading, float(relevant))

    def teach(self, key: PageKey | None, reading: Reading, relevant: bool) -> None:
        self._steering.teach(reading.features, relevant, key)
        if key:
            self._examples[key.capture_id] = relevant
            self.score(key.capture_id, float(relevant))

    def teach_late(self, visit: Visit, capture_id: int, reading: Reading) -> None:
        for url_id in self.late_examples.keys() & {*visit.chain, visit.id}:
            self.teach(PageKey(capture_id, visit.id), reading, self.late_examples.pop(url_id))
            self._ledger.reopen(visit.id)

    def label(self, capture_id: int, features: Any, relevant: bool | None) -> None:
        if capture_id not in self._examples:
            self._steering.label(capture_id, features, relevant)
            self._labels.pop(capture_id, None)
            if relevant is not None:
                self._labels[capture_id] = relevant

    def count(self, visit: Visit, key: PageKey, *, gave_news: bool) -> None:
        """Any request of a page that is over, and was no redirect."""
        if visit.priority < START_PRIORITY:
            self._drought.count(key.capture_id)
            if not gave_news:
                self._steering.disappoint(key)
            if self._turns:
                is_relevant = key.capture_id in self._tally.relevant
                self._turns.note(visit, gave_news=gave_news, is_relevant=is_relevant)

    def is_dry(self) -> bool:
        return self._drought.holds(self._tally.relevant)

    def is_example(self, capture_id: int) -> bool:
        return capture_id in self._examples

    def assess(self, capture_id: int, reading: Reading) -> None:
        self.score(capture_id, self._steering.assess(reading.features))

    def withdraw(self, capture_id: int) -> None:
        self._withdrawn.add(capture_id)
        self._tally.relevant.discard(capture_id)

    def score(self, capture_id: int, relevance: float | None) -> None:
        if relevance is None or capture_id in self._withdrawn:
            return
        relevance = float(self._examples.get(capture_id, self._labels.get(capture_id, relevance)))
        self._ledger.batch.scores[capture_id] = relevance
        if relevance >= RELEVANT_FROM:
            self._tally.relevant.add(capture_id)
        else:
            self._tally.relevant.discard(capture_id)

    def revise(self, *, force: bool = False) -> Revision | None:
        if revision := self._steering.revise(self._ledger.are_waiting, force=force):
            for capture_id, relevance in revision.relevance.items():
                self.score(capture_id, relevance)
            if revision.priorities:
                self._frontier.reprioritise(revision.priorities)
        return revision
