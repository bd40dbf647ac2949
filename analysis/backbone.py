"""The few edges of each node that a map can show without becoming a ball of wool."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hubwalk.analysis.ranking import Vector
from hubwalk.core.graph import Graph

MOST_TIERS = 12


class Ties(NamedTuple):
    """One for each pair of nodes, from the one that links more to the other."""

    sources: NDArray[np.int32]
    targets: NDArray[np.int32]
    tiers: NDArray[np.int8]  # 1 if it is the strongest of either end, 2 if the second, and so on
    links: Vector  # in both directions


def backbone(graph: Graph, ranks: Vector) -> Ties:
    """Each node's ties with the most links; of equal ones, those to the nodes of highest rank.

    Ties to well-known nodes are the ones that keep a sparse drawing's shape (Lindner et al., 2015).
    """
    size, directed = graph.node_count, graph.without_self_loops().matrix
    ties = directed + directed.T.tocsr()
    starts, others = ties.indptr, ties.indices
    order = np.concatenate(
        [
            np.empty(0, np.intp),
            *(
                start + np.lexsort((-ranks[others[start:end]], -ties.data[start:end]))[:MOST_TIERS]
                for start, end in zip(starts[:-1].tolist(), starts[1:].tolist(), strict=True)
            ),
        ]
    )
    own = (starts.searchsorted(order, side="right") - 1).astype(np.int32)
    tiers = (1 + np.arange(len(own)) - own.searchsorted(own)).astype(np.int8)
    by_tier = tiers.argsort(kind="stable")
    order, own, tiers = order[by_tier], own[by_tier], tiers[by_tier]
    low, high = np.minimum(own, others[order]), np.maximum(own, others[order])
    firsts = np.sort(np.unique(low.astype(np.int64) * size + high, return_index=True)[1])
    low, high, links = low[firsts], high[firsts], ties.data[order[firsts]]
    is_upward = 2 * directed[low, high] >= links if len(links) else np.empty(0, np.bool_)
    return Ties(
        np.where(is_upward, low, high), np.where(is_upward, high, low), tiers[firsts], links
    )
