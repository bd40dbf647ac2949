"""What counting links shows: in-degree from other sites, and co-citation."""

from typing import NamedTuple

import numpy as np

from hubwalk.analysis.ranking import Ranking, best_first
from hubwalk.core.graph import Graph, Node
from hubwalk.core.partition import members_of


class Similar(NamedTuple):
    node: Node
    score: float
    cocitations: int


def in_degree(graph: Graph) -> Ranking:
    """How many nodes on other sites link to each. A label that is no URL is a site of its own."""
    external = graph.matrix.indices[graph.crosses(graph.sites())]
    return Ranking(graph.names, np.bincount(external, minlength=graph.node_count), 0, 0.0)


def linking_sites(graph: Graph) -> Ranking:
    """How many other sites link to each node: a link on every page of a site counts once."""
    sites = graph.sites()
    members = members_of(sites, int(sites.max(initial=0)) + 1)
    reached = members @ graph.with_edges(graph.crosses(sites)).matrix
    return Ranking(graph.names, np.bincount(reached.indices, minlength=graph.node_count), 0, 0.0)


def similar(graph: Graph, node: Node, count: int = 20) -> list[Similar]:
    """The nodes that are linked to together with this one (Small, 1973). A count of 0 is all.

    The score is the cosine: the nodes that link to both, over the root of the product of the two
    in-degrees. Counts alone would put what everyone links to first.
    """
    graph, number = graph.without_self_loops(), graph.number_of(node)
    citing = graph.matrix[:, [number]].nonzero()[0]
    together = np.bincount(graph.matrix[citing].indices, minlength=graph.node_count)
    together[number] = 0
    others = np.flatnonzero(together)
    scores = together[others] / np.sqrt(len(citing) * graph.in_degrees()[others])
    return [
        Similar(graph.names[others[at]], float(scores[at]), int(together[others[at]]))
        for at in best_first(scores, count)
    ]
