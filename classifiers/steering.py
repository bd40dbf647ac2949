"""Steering by a topic model. It meets the crawler's `Steering` protocol."""

import random
import sys

import numpy as np
from numpy.typing import NDArray

from hubwalk.classifiers.features import Bag, PageFeatures, featurise
from hubwalk.classifiers.links import LinkModel
from hubwalk.classifiers.topic import Topic
from hubwalk.config.settings import Model, Strategy
from hubwalk.core.records import Judgement, Revision

# The topic is fitted on a uniform sample of the crawl, so that a fit's cost is bounded.
SAMPLE_PAGES = 600
# The crawl grows by this share between fits: little while each page is news, more after that.
_EARLY_GROWTH, _LATE_GROWTH = 0.1, 0.5
_LONGEST_REFIT_GAP = 2_000


class TopicSteering:
    """Gives every page a relevance. The strategy says what becomes of it:

    - focused: links are ranked by the link model, and ranked again as the topic is learned;
    - best-first: a link is as good as the best page that holds it;
    - bfs: links are taken by depth alone.
    """

    featurise = staticmethod(featurise)

    def __init__(self, strategy: Strategy, model: Model) -> None:
        self._strategy = strategy
        self._model = model
        self._examples: list[Bag] = []
        self._counter_examples: list[Bag] = []
        self._sample: list[tuple[int, Bag]] = []
        self._random = random.Random(0)
        self._links = LinkModel()
        self._topic: Topic | None = None
        self._judged = self._refit_at = 0

    def teach(self, features: PageFeatures, relevant: bool) -> None:
        (self._examples if relevant else self._counter_examples).append(features.bag)
        self._topic = None

    def assess(self, features: PageFeatures) -> float:
        return (self._topic or self._fit()).relevance_of(features.bag)

    def judge(
        self,
        page: int,
        features: PageFeatures,
        targets: NDArray[np.int64],
        depth: int,
        relevance: float | None = None,
    ) -> Judgement:
        topic = self._topic or self._fit()
        if relevance is None:
            relevance = topic.relevance_of(features.bag)
            self._add_to_sample(page, features.bag)
        if self._strategy == "focused":
            words = features.link_words
            priorities = self._links.add(page, relevance, targets, words, topic.word_weights)
            return Judgement(relevance, priorities.tolist())
        priority = relevance if self._strategy == "best-first" else -1.0 - depth
        return Judgement(relevance, [priority] * len(targets))

    def revise(self, *, force: bool = False) -> Revision | None:
        if not self._examples or (self._judged < self._refit_at and not force):
            return None
        topic = self._fit()
        pages = (page for page, _ in self._sample)
        relevance = dict(zip(pages, topic.relevance.tolist(), strict=True))
        targets, priorities = self._links.rescore(relevance, topic.word_weights)
        return Revision(relevance, dict(zip(targets.tolist(), priorities.tolist(), strict=True)))

    def window(self) -> int:
        # Slow start: a young model should not spend the budget before it has learned anything.
        return sys.maxsize if self._strategy == "bfs" else 1 + self._judged // 4

    def _add_to_sample(self, page: int, bag: Bag) -> None:
        self._judged += 1
        if len(self._sample) < SAMPLE_PAGES:
            self._sample.append((page, bag))
        elif (place := self._random.randrange(self._judged)) < SAMPLE_PAGES:
            self._sample[place] = page, bag

    def _fit(self) -> Topic:
        pages = [bag for _, bag in self._sample]
        self._topic = Topic(self._examples, self._counter_examples, pages, self._model)
        growth = _EARLY_GROWTH if self._judged < SAMPLE_PAGES / 2 else _LATE_GROWTH
        gap = min(max(2, int(growth * self._judged)), _LONGEST_REFIT_GAP)
        self._refit_at = self._judged + gap
        return self._topic
