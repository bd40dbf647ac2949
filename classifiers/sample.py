"""The unlabelled pages that a topic is fitted on. There are few, as a fit's cost is cubic.

Half are the crawl's first, which lie nearest the examples and so mark the topic's edge. The others
are spread over the rest. The choice depends only on the capture ids, so whoever reads a snapshot
fits the same topic as its crawl.
"""

from collections.abc import Iterable
from heapq import nsmallest

FIRST, SPREAD = 300, 300


def sample_of(pages: Iterable[int]) -> list[int]:
    ids = sorted(pages)
    # Multiples of the golden ratio, modulo 1, are spread evenly.
    spread = nsmallest(SPREAD, ids[FIRST:], key=lambda page: page * 0x9E3779B9 & 0xFFFFFFFF)
    return ids[:FIRST] + sorted(spread)
