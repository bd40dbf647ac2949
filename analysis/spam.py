"""Link spam: rank that trusted nodes do not account for, and suspected link farms."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from hubwalk.analysis.communities import leiden_labels, measures
from hubwalk.analysis.ranking import Ranking, Vector, best_first
from hubwalk.analysis.structure import numbered_by_size, reciprocal
from hubwalk.analysis.surfer import Jump, pagerank
from hubwalk.core.errors import UsageError
from hubwalk.core.graph import Graph, Node, as_list

_LEAST_DENSITY = 0.2
_LEAST_OWN_SHARE = 0.5
# So tight and large a clique is suspect even if its members have many links from elsewhere.
_CLIQUE_DENSITY, _CLIQUE_SIZE, _CLIQUE_OWN_SHARE = 0.95, 10, 1 / 3
_LEAST_CONTRAST = 5  # to the rest of the graph, whose core is dense too in a focused crawl
_LEAST_PARTNERS = 2.5  # on average; a ring or a chain has 2
_LEAST_SATELLITES, _MOST_SATELLITE_LINKS = 10, 3


class SpamScore(NamedTuple):
    node: Node
    pagerank: float
    trustrank: float
    spam_mass: float


@dataclass(frozen=True, eq=False)
class SpamMass:
    pagerank: Ranking
    trustrank: Ranking
    mass: Vector  # 1 - trustrank / pagerank: near 1 for spam, below 0 close to the trusted

    def top(self, count: int = 20) -> list[SpamScore]:
        """Those with the most PageRank that trust does not account for."""
        columns = self.pagerank.scores, self.trustrank.scores, self.mass
        return [
            SpamScore(self.pagerank.names[node], *(float(column[node]) for column in columns))
            for node in best_first(columns[0] - columns[1], count)
        ]


class Farm(NamedTuple):
    kind: Literal["cluster", "star"]
    members: list[Node]  # the most linked first
    density: float  # the share of their pairs that link to each other
    own_share: float  # of their links from other sites, the share that come from members


def spam_mass(graph: Graph, trusted: Jump, **options: Any) -> SpamMass:
    """TrustRank is PageRank that jumps to the trusted nodes (Gyöngyi et al., 2004 and 2006)."""
    plain, trust = pagerank(graph, **options), pagerank(graph, jump=trusted, **options)
    return SpamMass(plain, trust, 1 - trust.scores / plain.scores)


def link_farms(
    graph: Graph, *, trusted: Node | Iterable[Node] = (), min_size: int = 5
) -> list[Farm]:
    """Groups on different sites that link to each other, and get most of their links so.

    In a cluster at least a fifth of all pairs link both ways, far more than elsewhere. In a star,
    ten or more nodes have a few links, all returned, and one to a centre. A group with a trusted
    node is not listed.
    """
    if min_size < 3:
        raise UsageError(f"A farm cannot have {min_size} nodes. Give a size from 3 up.")
    external = graph.with_edges(graph.crosses(graph.sites()))
    mutual, in_degrees = reciprocal(external).astype(np.float64), external.in_degrees()
    is_trusted = np.zeros(graph.node_count)
    is_trusted[[graph.number_of(node) for node in as_list(trusted)]] = 1
    incoming = external.weighted(np.ones(external.edge_count)).matrix.T.tocsr()
    linking = np.count_nonzero(external.out_degrees())
    farms: list[Farm] = []
    is_listed = np.zeros(graph.node_count, np.bool_)
    for kind in "cluster", "star":
        is_star = kind == "star"
        labels = _stars(mutual, in_degrees) if is_star else _clusters(mutual)
        group = numbered_by_size(labels)
        sizes = np.bincount(group)
        pairs, inside = sizes**2 - sizes, np.bincount(group, measures(mutual, group)[0])
        densities, other_pairs = inside / np.maximum(pairs, 1), linking**2 - linking - pairs
        stands_out = densities * other_pairs > _LEAST_CONTRAST * (mutual.nnz - inside)
        is_dense = (densities >= _LEAST_DENSITY) & (inside >= _LEAST_PARTNERS * sizes) & stands_out
        own_links = np.bincount(group, measures(incoming, group)[0])
        own_shares = own_links / np.maximum(np.bincount(group, in_degrees), 1)
        is_clique = (densities >= _CLIQUE_DENSITY) & (sizes >= _CLIQUE_SIZE)
        is_farm = (
            (sizes >= max(min_size, is_star * (_LEAST_SATELLITES + 1)))
            & (is_star | is_dense | is_clique)
            & (own_shares >= np.where(is_clique, _CLIQUE_OWN_SHARE, _LEAST_OWN_SHARE))
            & (np.bincount(group, is_trusted) == 0)
        )
        order, ends = np.lexsort((-in_degrees, group)), sizes.cumsum()
        for at in np.flatnonzero(is_farm).tolist():
            members = order[ends[at] - sizes[at] : ends[at]]
            names = [graph.names[node] for node in members.tolist()]
            if not is_listed[members].all():
                farms.append(Farm(kind, names, float(densities[at]), float(own_shares[at])))
                is_listed[members] = True
    return sorted(farms, key=lambda farm: -len(farm.members))


def _clusters(mutual: csr_array) -> NDArray[np.intp]:
    return leiden_labels(mutual, _LEAST_DENSITY, 0, by_density=True)


def _stars(mutual: csr_array, in_degrees: NDArray[np.intp]) -> NDArray[np.intp]:
    """A satellite gets the number of its best linked partner, and a further centre theirs."""
    labels, partners = np.arange(len(in_degrees)), np.diff(mutual.indptr)
    is_small = (partners == in_degrees) & (in_degrees <= _MOST_SATELLITE_LINKS)
    sources, targets = mutual.nonzero()
    is_spoke = is_small[sources] & (partners[targets] >= _LEAST_SATELLITES)
    sources, targets = sources[is_spoke], targets[is_spoke]
    order = np.lexsort((targets, -partners[targets], sources))
    satellites, firsts = np.unique(sources[order], return_index=True)
    labels[satellites] = targets[order][firsts]
    (centres, stars), counts = np.unique([targets, labels[sources]], axis=1, return_counts=True)
    joins = 2 * counts > in_degrees[centres]
    labels[centres[joins]] = stars[joins]
    return labels
