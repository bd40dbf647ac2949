"""The shape of a graph: components, bow-tie, reciprocity, degrees and top-level domains."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, connected_components

from hubwalk.analysis.ranking import kernel_arrays
from hubwalk.analysis.views import nodes_at
from hubwalk.core.graph import Graph, Mask, looked_up
from hubwalk.core.sites import LEVELS, Level

PARTS = ("core", "in", "out", "tubes", "tendrils", "disconnected")
Connection = Literal["strong", "weak"]
Labels = NDArray[np.int32]  # a number for each component, from 0 without gaps


@dataclass(frozen=True)
class Components:
    count: int
    largest: int
    second: int
    single_nodes: int


@dataclass(frozen=True)
class Degrees:
    mean: float
    median: int
    p90: int
    p99: int
    most: int
    zero: int  # how many nodes have none


@dataclass(frozen=True)
class Outline:
    nodes: int
    edges: int
    bowtie: dict[str, int]


@dataclass(frozen=True, kw_only=True)
class Shape(Outline):
    links: float
    self_loops: int
    not_crawled: int | None  # None where that is not known
    dead_ends: int  # without out-links, as far as is known not for want of crawling
    strong_components: Components
    weak_components: Components
    reciprocal_pairs: int
    reciprocity: float  # the share of edges, self-loops aside, whose reverse is one too
    in_degree: Degrees
    out_degree: Degrees
    levels: dict[str, Outline]  # the same graph with its nodes grouped further
    tld_links: dict[str, dict[str, float]]  # by source and target, the busiest first


def shape(graph: Graph, level: Level = "page") -> Shape:
    """`level` says what the nodes are. Where they have hosts, the levels above are outlined."""
    parts, strong, weak = _parts_and_components(graph)
    crawled, has_none = graph.crawled, graph.out_degrees() == 0
    self_loops, pairs, levels = graph.self_loop_count(), _mutual_pairs(graph), dict[str, Outline]()
    for name in LEVELS[LEVELS.index(level) + 1 :] if graph.hosts.names else ():
        coarse = _at_level(graph, name, self_loops=bool(self_loops))
        levels[name] = Outline(coarse.node_count, coarse.edge_count, _sizes(bowtie(coarse)))
    return Shape(
        graph.node_count,
        graph.edge_count,
        parts,
        links=_whole(float(graph.links.sum())),
        self_loops=self_loops,
        not_crawled=None if crawled is None else int((~crawled).sum()),
        dead_ends=int((has_none if crawled is None else has_none & crawled).sum()),
        strong_components=strong,
        weak_components=weak,
        reciprocal_pairs=pairs,
        reciprocity=2 * pairs / max(1, graph.edge_count - self_loops),
        in_degree=_degrees(graph.in_degrees()),
        out_degree=_degrees(graph.out_degrees()),
        levels=levels,
        tld_links=_tld_links(graph, level),
    )


def components(graph: Graph, connection: Connection = "strong") -> NDArray[np.int32]:
    """Each node's component, numbered from 0 by falling size."""
    return numbered_by_size(_labels(graph, connection))


def numbered_by_size(labels: NDArray[np.integer[Any]]) -> NDArray[np.int32]:
    """The largest group becomes 0. Groups of one size go by their first node."""
    _, firsts, groups, sizes = np.unique(labels, True, True, True)
    return np.lexsort((firsts, -sizes)).argsort().astype(np.int32)[groups]


def bowtie(graph: Graph) -> NDArray[np.int8]:
    """Each node's place in PARTS (Broder et al., 2000).

    The core is the largest strong component; of several, the first in the largest weak component.
    Tubes lead from `in` to `out` past it. Tendrils are the rest of its weak component.
    """
    return _bowtie(graph, _labels(graph, "strong"), _labels(graph, "weak"))


def degree_tail(degrees: NDArray[np.integer[Any]], points: int = 150) -> list[tuple[int, float]]:
    """Degrees from 1 up, evenly on a scale of logarithms, with the share that has at least each."""
    values, counts = np.unique(degrees, return_counts=True)
    shares = counts[::-1].cumsum()[::-1] / max(1, len(degrees))
    if not values.any():
        return []
    wanted = np.geomspace(1, values[-1], points).round()
    chosen = np.unique(values.searchsorted(wanted))
    return list(zip(values[chosen].tolist(), shares[chosen].tolist(), strict=True))


def reciprocal(graph: Graph) -> csr_array:
    """True where two different nodes link to each other."""
    matrix = graph.without_self_loops().matrix
    linked = csr_array((np.ones(matrix.nnz, np.bool_), matrix.indices, matrix.indptr), matrix.shape)
    return linked.multiply(linked.T.tocsr())


def _labels(graph: Graph, connection: Connection) -> Labels:
    if not graph.node_count:
        return np.empty(0, np.int32)
    if graph.is_mapped:
        from hubwalk.analysis.reach import strong_labels, weak_labels

        return {"strong": strong_labels, "weak": weak_labels}[connection](*kernel_arrays(graph)[:2])
    labels: Labels = connected_components(graph.matrix, connection=connection)[1]
    return labels


def _mutual_pairs(graph: Graph) -> int:
    if graph.is_mapped:
        from hubwalk.analysis.reach import mutual_pairs

        return mutual_pairs(*kernel_arrays(graph)[:2])
    return int(reciprocal(graph).nnz // 2)


def _parts_and_components(graph: Graph) -> tuple[dict[str, int], Components, Components]:
    strong, weak = _labels(graph, "strong"), _labels(graph, "weak")
    return _sizes(_bowtie(graph, strong, weak)), _summary(strong), _summary(weak)


def _bowtie(graph: Graph, strong: Labels, weak: Labels) -> NDArray[np.int8]:
    if not graph.node_count:
        return np.empty(0, np.int8)
    first = _first_of_core(strong, weak)
    forward, backward = _searches(graph, strong)
    is_core = strong == strong[first]
    is_before, is_after = backward(is_core), forward(is_core)
    is_between = forward(is_before) & backward(is_after)
    conditions = [is_core, is_before, is_after, is_between, weak == weak[first]]
    *chosen, other = np.arange(len(PARTS), dtype=np.int8)
    return np.select(conditions, chosen, other)


def _first_of_core(strong: Labels, weak: Labels) -> int:
    sizes = _counts(strong)
    is_tied = looked_up(sizes == sizes.max(), strong)
    sizes, has_tied = _counts(weak), np.zeros(len(weak), np.bool_)
    has_tied[weak[is_tied]] = True
    sizes[~has_tied[: len(sizes)]] = 0
    chosen = weak[looked_up(sizes == sizes.max(), weak).argmax()]
    return int((is_tied & (weak == chosen)).argmax())


def _searches(
    graph: Graph, strong: Labels
) -> tuple[Callable[[Mask], Mask], Callable[[Mask], Mask]]:
    """What some nodes reach, and what reaches them."""
    if not graph.is_mapped:
        return partial(_reached, graph.matrix), partial(_reached, graph.matrix.T.tocsr())
    from hubwalk.analysis.reach import by_label, search

    either = partial(search, *kernel_arrays(graph)[:2], strong, by_label(strong))
    return partial(either, is_forward=True), partial(either, is_forward=False)


def _counts(labels: Labels) -> NDArray[np.int32]:
    """As `bincount`, which would first copy the labels to 64 bits."""
    counts = np.zeros(int(labels.max(initial=-1)) + 1, np.int32)
    np.add.at(counts, labels, np.int32(1))
    return counts


def _reached(matrix: csr_array, is_start: Mask) -> Mask:
    """Searched from one more node, which links to all the starts."""
    size, starts = len(is_start), np.flatnonzero(is_start).astype(np.int32)
    targets = np.concatenate([matrix.indices, starts])
    rows = np.append(matrix.indptr, np.int32(len(targets)))
    widened = csr_array((np.broadcast_to(1.0, len(targets)), targets, rows), (size + 1, size + 1))
    is_reached = np.zeros(size + 1, np.bool_)
    is_reached[breadth_first_order(widened, size, return_predecessors=False)] = True
    return is_reached[:size]


def _sizes(parts: NDArray[np.int8]) -> dict[str, int]:
    return {name: int(np.count_nonzero(parts == at)) for at, name in enumerate(PARTS)}


def _summary(component: NDArray[np.int32]) -> Components:
    sizes = np.sort(_counts(component))[::-1]
    largest, second = np.append(sizes[:2], [0, 0])[:2].tolist()
    return Components(len(sizes), largest, second, int((sizes == 1).sum()))


def _degrees(degrees: NDArray[np.integer[Any]]) -> Degrees:
    if not len(degrees):
        return Degrees(0.0, 0, 0, 0, 0, 0)
    quantiles = np.quantile(degrees, [0.5, 0.9, 0.99, 1], method="inverted_cdf")
    median, p90, p99, most = map(int, quantiles)
    return Degrees(float(degrees.mean()), median, p90, p99, most, int((degrees == 0).sum()))


def _at_level(graph: Graph, level: Level, *, self_loops: bool) -> Graph:
    nodes = nodes_at(graph, level)
    return graph.grouped(nodes.only(nodes.of >= 0), self_loops=self_loops) if nodes else graph


def _tld_links(graph: Graph, level: Level) -> dict[str, dict[str, float]]:
    if not (graph.hosts.names or level == "tld"):
        return {}
    graph = graph.weighted(graph.links) if "links" in graph.edge_attributes else graph
    graph = _at_level(graph, "tld", self_loops=True)
    totals = graph.matrix.sum(axis=0) + graph.matrix.sum(axis=1)
    table: dict[str, dict[str, float]] = {
        str(graph.names[node]): {} for node in np.argsort(-totals, kind="stable")
    }
    for source, target, links in sorted(graph.edges(), key=lambda edge: -edge[2]):
        table[source][target] = links
    return table


def _whole(number: float) -> float:
    return int(number) if number.is_integer() else number
