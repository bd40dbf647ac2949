"""The links that a crawl has seen, as far as they fit in memory."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from hubwalk.classifiers.embeddings import Floats32
from hubwalk.classifiers.features import PARTS, LinkTerms

Ids = NDArray[np.int64]
# What is known of a link's page: its relevance, the logarithm of its number of links, and how much
# it looks like a page on the way to the topic. Then how far the link lies from that page's content.
RELEVANCE, LOG_DEGREE, LEAD, REMOTENESS = range(FACTS := 4)


class Links(NamedTuple):
    targets: Ids  # URL ids
    sources: Ids  # the capture ids of their pages
    facts: Floats32  # a row for each link
    terms: LinkTerms

    @classmethod
    def joined(cls, several: Sequence[Self]) -> Self:
        terms = [links.terms for links in several]
        sizes = np.concatenate([np.diff(part.row_starts) for part in terms])
        return cls(
            np.concatenate([links.targets for links in several]),
            np.concatenate([links.sources for links in several]),
            np.concatenate([links.facts for links in several]),
            LinkTerms(
                np.concatenate([part.values for part in terms]),
                np.concatenate([part.columns for part in terms]),
                np.concatenate([[0], sizes.cumsum()]).astype(np.int32),
            ),
        )

    def matrix(self, width: int) -> csr_array:
        return csr_array(self.terms, shape=(PARTS * len(self.targets), width))

    def where(self, is_kept: NDArray[np.bool_], width: int) -> "Links":
        rows = self.matrix(width)[is_kept.repeat(PARTS).nonzero()[0]]
        terms = LinkTerms(rows.data, rows.indices, rows.indptr)
        return Links(self.targets[is_kept], self.sources[is_kept], self.facts[is_kept], terms)


NO_LINKS = Links(
    np.empty(0, np.int64),
    np.empty(0, np.int64),
    np.empty((0, FACTS), np.float32),
    LinkTerms(np.empty(0, np.float32), np.empty(0, np.int32), np.zeros(1, np.int32)),
)


class Lookup:
    """A value for each of some ids, and a default for all others."""

    def __init__(self, ids: Ids, values: NDArray[Any], default: float) -> None:
        order = ids.argsort(kind="stable")
        self._ids = np.append(ids[order], -1)
        filler = np.full((1, *values.shape[1:]), default, values.dtype)
        self._values = np.concatenate([values[order], filler])

    def __getitem__(self, ids: Ids) -> NDArray[Any]:
        places = self._ids[:-1].searchsorted(ids)
        places[self._ids.take(places) != ids] = -1
        return self._values.take(places, axis=0)


def ordinals(targets: Ids) -> Ids:
    """For each link, how many earlier ones have the same target."""
    order = targets.argsort(kind="stable")
    ranked = targets[order]
    counts = np.empty(len(targets), np.int64)
    counts[order] = np.arange(len(targets)) - ranked.searchsorted(ranked)
    return counts
