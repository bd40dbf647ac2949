"""The community around a few seeds, by a minimum cut (Flake, Lawrence and Giles, 2000).

Flake ties every node but the seeds to the sink, which on real graphs cuts out the seeds alone or
nothing. Here a random walk from the seeds says roughly where the community ends, the nodes far to
either side are pinned, and the cut places the rest.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, connected_components, maximum_flow

from hubwalk.analysis.communities import Communities, measures, undirected
from hubwalk.analysis.ranking import Vector, best_first
from hubwalk.analysis.surfer import pagerank
from hubwalk.core.errors import UsageError
from hubwalk.core.graph import Graph, Mask, Node, looked_up, whole_if_possible
from hubwalk.core.partition import NO_GROUP

Nodes = NDArray[np.intp]
MOST_ITERATIONS = 100
_TOLERANCE = 1e-7  # of the walk, which only orders the nodes
# Cuts get cheaper as a set grows, even past any real border, so its size has a price.
_SIZE_COST, _FREE_SIZE = 0.125, 100
_RISE = 0.05  # the cost must climb this far from a minimum, or that was only a ripple
_CLEAR_CUT, _NO_CUT = 0.5, 0.95  # normalised cuts; that of a random set is 1
_MOST_VOLUME = 0.9
_PINNED_SHARES = (0.5, 0.75, 0.9)
_KEPT_WITHOUT_PINS = 0.8
_MOST_FREE_PER_MEMBER, _MOST_ON_TRIAL = 20, 5_000
_MOST_CAPACITY = 2**29  # of all edges together; scipy's flows are 32-bit integers
_SOURCE, _SINK = 0, 1


@dataclass(frozen=True, eq=False)
class SeededCommunity(Communities):
    """One community, numbered 0. A member that is not pinned has no less inside than outside."""

    seeds: list[Node]  # the given ones, and those that the iterations added
    pinned: Mask
    conductance: float


def flow_community(
    graph: Graph, seeds: Node | Iterable[Node], *, iterations: int = 3
) -> SeededCommunity:
    """After each iteration but the last, the best members double the seeds."""
    if not 1 <= iterations <= MOST_ITERATIONS:
        raise UsageError(f"Cannot make {iterations} iterations. Give 1 to {MOST_ITERATIONS}.")
    given = chosen = graph.numbers_of(seeds)
    ties = undirected(graph)
    strengths = ties.sum(axis=1)
    _, component = connected_components(ties, connection="strong")
    reached = np.flatnonzero(np.isin(component, component[given]))
    is_member = np.zeros(graph.node_count, np.bool_)
    for iteration in range(iterations):
        order = _by_nearness(ties, strengths, chosen, reached)
        was_member, (is_member, is_pinned) = (
            is_member,
            _around(ties, strengths, order, chosen, given),
        )
        membership = np.where(is_member, 0, NO_GROUP).astype(np.int32)
        inside, outside, modularity = measures(ties, membership)
        others = np.setdiff1d(np.flatnonzero(is_member), chosen)
        is_settled = (was_member == is_member).all()
        if is_settled or iteration == iterations - 1 or len(others) < 4 * len(chosen):
            break
        chosen = np.union1d(chosen, others[best_first((inside - outside)[others], len(chosen))])
    return SeededCommunity(
        *(graph.names, membership, inside, outside, modularity),
        seeds=[graph.names[node] for node in chosen.tolist()],
        pinned=is_pinned,
        conductance=_conductance(ties, strengths, is_member),
    )


def _around(
    ties: csr_array, strengths: Vector, order: Nodes, seeds: Nodes, given: Nodes
) -> tuple[Mask, Mask]:
    """The members, and those of them that are pinned."""
    cuts = [
        cut
        for size in _sweep(ties, strengths, order, len(seeds))
        for cut in _cuts(ties, order, size, len(seeds))
    ]
    is_member, is_pinned = min(cuts, key=lambda cut: _cost(ties, strengths, cut[0]))
    # A pin that holds a node against its own links is let go, unless much falls with it.
    least = _KEPT_WITHOUT_PINS * is_member.sum()
    while len(held := np.setdiff1d(_held(ties, strengths, is_member), given)):
        fewer = is_pinned.copy()
        fewer[held] = False
        smaller = _cut(ties, fewer, is_member & ~fewer)
        if (smaller == is_member).all() or smaller.sum() < least:
            break
        is_member, is_pinned = smaller, fewer
    is_pinned[:] = False
    is_pinned[given] = is_pinned[_held(ties, strengths, is_member)] = True
    return is_member, is_pinned


def _cuts(ties: csr_array, order: Nodes, size: int, least: int) -> Iterator[tuple[Mask, Mask]]:
    """Members and pins, with the border somewhere around the first `size` nodes."""
    rest = len(order) - size
    is_near, is_pinned = np.zeros((2, ties.shape[0]), np.bool_)
    is_near[order[: size + min(rest // 2, _MOST_FREE_PER_MEMBER * size)]] = True
    # A cut would rather drop all free nodes than keep a loose community. More pins prevent that.
    for share in _PINNED_SHARES:
        is_pinned[order[: max(least, int(share * size))]] = True
        yield _cut(ties, is_pinned, is_near & ~is_pinned) if rest else is_near, is_pinned.copy()


def _conductance(ties: csr_array, strengths: Vector, is_member: Mask) -> float:
    """The weight that is cut, over all the weight of the smaller side."""
    volume = min(strengths[is_member].sum(), strengths[~is_member].sum())
    return float((ties @ is_member)[~is_member].sum() / volume) if volume else 0.0


def _held(ties: csr_array, strengths: Vector, is_member: Mask) -> Nodes:
    return np.flatnonzero(is_member & (2 * (ties @ is_member) < strengths))


def _by_nearness(ties: csr_array, strengths: Vector, seeds: Nodes, reached: Nodes) -> Nodes:
    """The reached nodes by personalised PageRank over degree. Seeds come first."""
    jump = np.zeros(len(strengths))
    # A seed with many links says more than one with few, but must not drown it.
    jump[seeds] = np.sqrt(strengths[seeds]) if strengths[seeds].any() else 1
    visits = pagerank(Graph(ties, range(len(jump))), jump=jump, tolerance=_TOLERANCE).scores
    nearness = np.divide(visits, strengths, out=np.zeros(len(jump)), where=strengths > 0)
    nearness[seeds] = np.inf
    return reached[best_first(nearness[reached])]


def _sweep(ties: csr_array, strengths: Vector, order: Nodes, least: int) -> list[int]:
    """How many of the first nodes make the first minimum of the cost among the clear cuts.

    Without a clear cut, both the cheapest and the clearest are worth a try.
    """
    places = np.full(len(strengths), len(order), np.int32)
    places[order] = np.arange(len(order))
    later = np.maximum(np.repeat(places, np.diff(ties.indptr)), looked_up(places, ties.indices))
    within = np.bincount(later, ties.data, len(order))[: len(order)].cumsum()
    volumes = strengths[order].cumsum()
    sizes = np.arange(1, len(order) + 1)
    cuts, costs = _costs(volumes - within, volumes, sizes, strengths.sum())[:, least - 1 :]
    cuts[volumes[least - 1 :] > _MOST_VOLUME * strengths.sum()] = 1  # it cuts off a far pocket
    if (is_clear := cuts < _CLEAR_CUT).any():
        has_risen = costs > np.minimum.accumulate(np.where(is_clear, costs, np.inf)) + _RISE
        costs[has_risen.argmax() if has_risen.any() else len(costs) :] = np.inf
        first = int(np.where(is_clear, costs, np.inf).argmin())
        return sorted({least + first, least + int(costs.argmin())})
    if cuts.min() > _NO_CUT:
        return [len(order)]
    cheapest = int(np.where(cuts > _NO_CUT, np.inf, costs).argmin())
    up_to_half = volumes[least - 1 :].searchsorted(volumes[-1] / 2) + 1
    return sorted({least + cheapest, least + int(cuts[: min(up_to_half, _MOST_ON_TRIAL)].argmin())})


def _costs(cuts: Vector, volumes: Vector, sizes: Nodes, total: float) -> Vector:
    """Two rows: each cut over that of a random set as heavy (Shi and Malik, 2000), and its cost."""
    rest = np.maximum(1 - volumes / (total or 1), 1e-12)
    is_split = (volumes > 0) & (rest > 1e-9)
    normalised = np.divide(cuts, volumes * rest, out=np.ones(len(cuts)), where=is_split)
    return np.array([normalised, normalised + _SIZE_COST * np.log((_FREE_SIZE + sizes) / rest)])


def _cost(ties: csr_array, strengths: Vector, is_member: Mask) -> float:
    figures = (ties @ is_member)[~is_member], strengths[is_member], is_member
    cuts, volumes, sizes = (it.sum(keepdims=True) for it in figures)
    return float(_costs(cuts, volumes, sizes, strengths.sum())[1, 0])


def _cut(ties: csr_array, is_pinned: Mask, is_free: Mask) -> Mask:
    """The smallest side of a minimum cut that holds the pinned, and besides only free nodes."""
    free = np.flatnonzero(is_free)
    vertex = np.where(is_pinned, _SOURCE, _SINK).astype(np.int32)
    vertex[free] = own = np.arange(2, len(free) + 2, dtype=np.int32)
    edges = ties[free].tocoo()
    capacities = whole_if_possible(edges.data)
    if capacities.dtype.kind == "f" or edges.data.sum() > _MOST_CAPACITY:
        capacities = np.ceil(edges.data * (_MOST_CAPACITY / edges.data.sum()))
    near, far = own[edges.row], vertex[edges.col]
    ends = np.where(far == _SOURCE, far, near), np.where(far == _SOURCE, near, far)
    network = csr_array((capacities.astype(np.int32), ends), (len(free) + 2,) * 2)
    spare = network - maximum_flow(network, _SOURCE, _SINK).flow
    reached = breadth_first_order(spare > 0, _SOURCE, return_predecessors=False)
    is_member = is_pinned.copy()
    is_member[free[reached[1:] - 2]] = True
    return is_member
