"""HITS: hubs and authorities."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg.blas import dasum, daxpy

from hubwalk.analysis.ranking import (
    COMPILED_FROM_EDGES,
    Ranking,
    Vector,
    check_tolerance,
    kernel_arrays,
    random_numbers,
)
from hubwalk.core.errors import NotConverged, UsageError
from hubwalk.core.graph import Graph, Node

_BASIS_SIZE = 24
_ROUNDING = 1e-14  # a smaller residual is noise


class HitsScore(NamedTuple):
    node: Node
    hub: float
    authority: float


@dataclass(frozen=True, eq=False)
class Hits:
    hubs: Ranking
    authorities: Ranking

    def by(self, score: str) -> Ranking:
        if score not in ("authority", "hub"):
            raise UsageError(f"Cannot order by {score!r}. Choose authority or hub.")
        return self.hubs if score == "hub" else self.authorities

    def top(self, count: int = 20, by: str = "authority") -> list[HitsScore]:
        hubs, authorities = self.hubs, self.authorities
        return [
            HitsScore(hubs.names[node], float(hubs.scores[node]), float(authorities.scores[node]))
            for node in self.by(by).order(count)
        ]


def hits(graph: Graph, *, tolerance: float = 1e-9, max_rounds: int = 5_000) -> Hits:
    """Good hubs link to good authorities (Kleinberg, 1999). Each set of scores sums to 1.

    The result is the limit of Kleinberg's iteration from equal hubs, also where parts of the
    graph tie. Without edges all scores are 0. `residual` is |A'Aa - λa| / |λa| in L1. The
    iteration ends when that, over the eigengap seen so far, puts the L1 error below `tolerance`.
    """
    check_tolerance(tolerance)
    if not graph.edge_count:
        nothing = Ranking(graph.names, np.zeros(graph.node_count), 0, 0.0)
        return Hits(nothing, nothing)
    lanczos = _Lanczos(graph, max_rounds)
    authorities = lanczos.leading(graph.matrix.T @ np.ones(graph.node_count), tolerance)
    authorities /= authorities.sum()
    np.maximum(authorities, 0, out=authorities)
    hubs = graph.matrix @ authorities
    hubs /= hubs.sum()
    ending = lanczos.rounds, lanczos.residual
    return Hits(Ranking(graph.names, hubs, *ending), Ranking(graph.names, authorities, *ending))


def eigengap(graph: Graph) -> float:
    """1 - λ2/λ1 for the two largest eigenvalues of A'A: near 0, a few links can overturn HITS.

    It is 0 for an exact tie, and for a graph without edges.
    """
    if not graph.edge_count:
        return 0.0
    first = _Lanczos(graph, 5_000)
    leading = first.leading(graph.matrix.T @ np.ones(graph.node_count), 1e-9)
    # Equal hubs hide a tie, so the second value is sought from a random start.
    second = _Lanczos(graph, 5_000, apart_from=(leading / np.linalg.norm(leading), first.value))
    second.leading(random_numbers(0).standard_normal(graph.node_count), 1e-6, value_only=True)
    return float(np.clip(round(1 - second.value / first.value, 9), 0, 1))


def neighbourhood(
    graph: Graph, start: Node | Iterable[Node], *, max_back: int = 50, random_seed: int = 0
) -> Graph:
    """Kleinberg's base set: the start nodes, those they link to, and those that link to them.

    Of the nodes that link to one start node at most `max_back` join, drawn at random from other
    hosts first. Edges within a host are left out.
    """
    if max_back < 0:
        raise UsageError(f"A back set cannot have {max_back} nodes. Give a count from 0 up.")
    starts, hosts = graph.numbers_of(start), graph.hosts.with_singletons()
    is_kept = np.zeros(graph.node_count, np.bool_)
    is_kept[starts] = is_kept[graph.matrix[starts].indices] = True
    sources, columns = graph.matrix[:, starts].nonzero()
    chances = random_numbers(random_seed).random(len(sources))
    order = np.lexsort((chances, hosts[sources] == hosts[starts[columns]], columns))
    sources, columns = sources[order], columns[order]
    is_kept[sources[np.arange(len(sources)) - columns.searchsorted(columns) < max_back]] = True
    base = graph.with_nodes(is_kept)
    return base.with_edges(base.crosses(hosts[is_kept]))


def _cocitation(graph: Graph) -> Callable[[Vector, Vector], None]:
    """A function that adds A'A times its first argument to its second, with A scaled to 1."""
    starts, targets, weights = kernel_arrays(graph)
    matrix = graph.matrix
    if weights is not None and not 1e-20 < weights.max() < 1e20:
        matrix = matrix / weights.max()
        weights = matrix.data
    if graph.edge_count >= COMPILED_FROM_EDGES:
        from hubwalk.analysis.kernels import add_cocited

        return lambda vector, result: add_cocited(starts, targets, weights, vector, result)
    incoming = matrix.T

    def add(vector: Vector, result: Vector) -> None:
        result += incoming @ (matrix @ vector)

    return add


class _Lanczos:
    """The leading eigenvector of A'A that a start vector leads to.

    ARPACK would do, but it brings in random directions once it runs out of its own, and then
    splits the score between tied parts of a graph at random.
    """

    def __init__(
        self, graph: Graph, max_rounds: int, apart_from: tuple[Vector, float] | None = None
    ) -> None:
        self._add_product, self._apart_from = _cocitation(graph), apart_from
        self._basis = np.empty((_BASIS_SIZE + 1, graph.node_count))  # only used rows take memory
        self._max_rounds, self._gap = max_rounds, 1.0
        self.rounds, self.residual, self.value = 0, np.inf, 0.0

    def leading(self, start: Vector, tolerance: float, *, value_only: bool = False) -> Vector:
        while self.rounds < self._max_rounds:
            start, is_done = self._cycle(start, tolerance, value_only)
            if is_done:
                return start
        raise NotConverged(
            f"HITS did not reach {tolerance:g} in {self.rounds:,} rounds, as parts of the graph "
            "nearly tie. Raise the tolerance."
        )

    def _cycle(self, start: Vector, tolerance: float, value_only: bool) -> tuple[Vector, bool]:
        basis, projected = self._basis, np.zeros((_BASIS_SIZE + 1, _BASIS_SIZE + 1))
        np.divide(start, np.linalg.norm(start), out=basis[0])
        best, length, total = None, 0.0, 0.0
        for last in range(min(_BASIS_SIZE, self._max_rounds - self.rounds)):
            self.rounds += 1
            newest, following = basis[last], basis[last + 1]
            np.multiply(basis[max(0, last - 1)], -length, out=following)
            self._add_product(newest, following)
            if self._apart_from:
                known, value = self._apart_from
                daxpy(known, following, a=-value * (known @ newest))
            projected[last, last] = overlap = newest @ following
            daxpy(newest, following, a=-overlap)
            projected[last + 1, last] = length = float(np.linalg.norm(following))
            values, vectors = np.linalg.eigh(projected[: last + 1, : last + 1])
            self.value, mixture, best = float(values[-1]), vectors[:, -1], None
            scale = self._apart_from[1] if self._apart_from else self.value
            if last:
                self._gap = min(self._gap, (values[-1] - values[-2]) / scale)
            # The vector's L1 norm changes little once it is near, and takes a pass to learn.
            remainder = dasum(following) * abs(mixture[-1]) / scale
            if value_only:
                self.residual, enough = length * abs(mixture[-1]) / scale, tolerance
            else:
                enough = max(tolerance * self._gap / 2 if last else 0, _ROUNDING)
                total = total or dasum(newest)
                if remainder <= enough * total:
                    best = mixture @ basis[: last + 1]
                    total = dasum(best)
                self.residual = remainder / total
            if self.residual <= enough:
                return mixture @ basis[: last + 1] if best is None else best, True
            following *= 1 / length
        return mixture @ basis[: last + 1], False
