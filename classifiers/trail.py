"""The fetched URLs that the link model learns from."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from hubwalk.classifiers.features import TextVector
from hubwalk.classifiers.links import Links, Lookup
from hubwalk.classifiers.space import Floats
from hubwalk.core.records import RELEVANT_FROM

# The latest show where the crawl is now. The finds keep what it has learned through a dry spell.
_LATEST, _FINDS, _EXAMPLES = 300, 150, 50


@dataclass(slots=True)
class Fetched:
    page: int  # the capture id
    url_id: int  # as it was linked to, before any redirect
    relevance: float
    text: TextVector | None = None  # None if it gave no page to learn from
    degree: int = 0
    closeness: int = 0  # 3, 2 or 1 if it lay one, two or three links after a relevant page
    is_example: bool = False
    layer: int = 0  # for a page off the topic: how many links on a relevant page was found
    # What spoke for its URL under a model that had not seen it; None if no link to it is known.
    signals: Floats | None = None
    is_new: bool = True  # since the last fit


class Trail:
    def __init__(self) -> None:
        self._by_url: dict[int, Fetched] = {}

    def add(self, fetched: Fetched) -> None:
        self._by_url.setdefault(fetched.url_id, fetched)

    def pages(self, relevance: Mapping[int, float]) -> list[Fetched]:
        """Those that are worth keeping, oldest first, with these new relevances by capture id."""
        pages = list(self._by_url.values())
        for page in pages:
            page.relevance = relevance.get(page.page, page.relevance)
        older = pages[:-_LATEST]
        finds = [it for it in older if it.layer or it.relevance >= RELEVANT_FROM]
        kept = [it for it in older if it.is_example][:_EXAMPLES] + finds[-_FINDS:]
        self._by_url = {page.url_id: page for page in kept + pages[-_LATEST:]}
        return list(self._by_url.values())


def places_of_targets(pages: list[Fetched], links: Links) -> np.ndarray:
    """For each link, where its target stands among the pages, or -1."""
    url_ids = np.array([page.url_id for page in pages], np.int64)
    return Lookup(url_ids, np.arange(len(pages)), -1)[links.targets]
