"""What pages look like that lie one, two and three links before a relevant one.

This is the context graph of Diligenti et al. (2000), taken from the crawl's own links instead of a
search engine's. A page is credited only where it was needed: if a relevant page had linked to the
same find, no detour led there.

Before any detour has paid, hope stands in: a page shortly after a relevant one is taken to lead on,
the more so while few links of pages like it have been tried.
"""

import numpy as np

from hubwalk.classifiers.features import TextVector
from hubwalk.classifiers.links import RELEVANCE, Links, Lookup
from hubwalk.classifiers.models import Ridge
from hubwalk.classifiers.space import Direction, Floats, Texts
from hubwalk.classifiers.trail import Fetched, places_of_targets
from hubwalk.core.records import RELEVANT_FROM

# What a page off the topic is worth, beside a relevant one, by its layer. 0 is none.
WORTH = np.array([0, 0.7, 0.5, 0.35])
_HOPE = np.array([0.04, 0.12, 0.25, 0.45])  # by closeness
_FAMILIAR_LOSS = 0.7  # of the hope
_SURE_FROM = 0.7  # a doubtful find earns its way no credit
# As a dead end, a page counts by how many of its links were tried.
_UNTRIED, _ALL_TRIED = 0.05, 0.6


class ContextGraph:
    """Sets each page's layer. `ways` are the links to the pages from before they were fetched."""

    def __init__(self, pages: list[Fetched], ways: Links) -> None:
        captures = np.array([page.page for page in pages], np.int64)
        children = places_of_targets(pages, ways)
        parents = Lookup(captures, np.arange(len(pages)), -1)[ways.sources]
        is_needed = ~np.isin(children, children[ways.facts[:, RELEVANCE] >= RELEVANT_FROM])
        is_detour = is_needed & (parents >= 0)
        reached = np.array([page.relevance >= _SURE_FROM for page in pages], np.bool_)
        for layer in range(1, len(WORTH)):
            for place in np.unique(parents[is_detour & reached[children]]).tolist():
                pages[place].layer = min(pages[place].layer or layer, layer)
            reached = np.array([page.layer == layer for page in pages], np.bool_)

        tried = np.bincount(parents[parents >= 0], minlength=len(pages)).tolist()
        off_topic = [
            (page, page.text, count / max(1, page.degree))
            for page, count in zip(pages, tried, strict=True)
            if page.text and page.relevance < RELEVANT_FROM
        ]
        self._directions: list[Direction] = []
        leads: Floats = np.zeros(len(off_topic))
        if off_topic:
            texts = Texts([text for _, text, _ in off_topic])
            worth = WORTH[[page.layer for page, _, _ in off_topic]] / WORTH.max()
            dead_ends = _UNTRIED + _ALL_TRIED * np.array([share for _, _, share in off_topic])
            cosines, weights = texts.cosines(), np.where(worth > 0, 1, dead_ends)
            success, familiarity = (
                Ridge(cosines, it, weights) for it in (worth, np.ones(len(worth)))
            )
            self._directions = [texts.direction(it.coefficients) for it in (success, familiarity)]
            hopes = _HOPE[[page.closeness for page, _, _ in off_topic]]
            leads = _lead(hopes, success.scores, familiarity.scores)
        # By capture id, each as if left out.
        self.leads = Lookup(np.array([it[0].page for it in off_topic], np.int64), leads, np.nan)

    def lead_of(self, text: TextVector, closeness: int) -> float:
        """From 0 to 1: how much a page looks like those that led to the topic."""
        success, familiarity = [it.score(text) for it in self._directions] or (0.0, 0.0)
        return float(_lead(_HOPE[closeness], success, familiarity))


def _lead(hope: Floats, success: Floats | float, familiarity: Floats | float) -> Floats:
    hope = hope * (1 - _FAMILIAR_LOSS * np.minimum(familiarity, 1))
    return np.minimum(hope + np.maximum(success, 0), 1)


def worth_of(pages: list[Fetched]) -> Floats:
    """Of fetching each: its relevance, or what it led to."""
    worth: Floats = np.maximum([it.relevance for it in pages], WORTH[[it.layer for it in pages]])
    return worth
