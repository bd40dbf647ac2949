"""HITS: hubs and authorities."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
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

AddProduct = Callable[[Vector, Vector], None]
_BASIS_SIZE, _MOST_ROUNDS = 24, 5_000
_NODES_IN_CACHE, _EDGES_AHEAD = 400_000, 384
_LOOSEST = 1e-9  # a looser tolerance would take parts that nearly tie for tied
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


def hits(graph: Graph, *, tolerance: float = _LOOSEST, max_rounds: int = _MOST_ROUNDS) -> Hits:
    """Good hubs link to good authorities (Kleinberg, 1999). Each set of scores sums to 1.

    The result is the limit of Kleinberg's iteration from equal hubs, also where parts of the
    graph tie. Without edges all scores are 0. `residual` is the L1 change of the authorities in
    the last step. The iteration ends when that and the eigengap seen so far put the L1 error below
    `tolerance`; unlike PageRank's, this is an estimate. Parts whose eigenvalues differ by less
    than the residual count as tied.
    """
    check_tolerance(tolerance)
    if not graph.edge_count:
        nothing = Ranking(graph.names, np.zeros(graph.node_count), 0, 0.0)
        return Hits(nothing, nothing)
    lanczos = _Lanczos(_cocitation(graph), graph.node_count, max_rounds)
    authorities = lanczos.leading(_from_equal_hubs(graph), min(tolerance, _LOOSEST))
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
    add_product, size = _cocitation(graph), graph.node_count
    first = _Lanczos(add_product, size, _MOST_ROUNDS)
    leading = first.leading(_from_equal_hubs(graph), 1e-9)
    leading /= np.linalg.norm(leading)

    def add_the_rest(vector: Vector, result: Vector) -> None:
        """Without the leading direction, and raised by λ1, which keeps the value away from 0."""
        add_product(vector, result)
        result += first.value * (vector - (leading @ vector) * leading)

    # Equal hubs hide a tie, so the second value is sought from a random start.
    second = _Lanczos(add_the_rest, size, _MOST_ROUNDS)
    second.leading(random_numbers(0).standard_normal(size), 1e-4)
    return float(np.clip(round(2 - second.value / first.value, 6), 0, 1))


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


def _from_equal_hubs(graph: Graph) -> Vector:
    authorities: Vector = graph.matrix.T @ np.ones(graph.node_count)
    return authorities


def _cocitation(graph: Graph) -> AddProduct:
    """What adds A'A times its first argument to its second. Extreme weights are scaled."""
    starts, targets, weights = kernel_arrays(graph)
    matrix = graph.matrix
    if weights is not None and not 1e-20 < weights.max() < 1e20:
        matrix = matrix / weights.max()
        weights = matrix.data
    if graph.edge_count >= COMPILED_FROM_EDGES:
        from hubwalk.analysis.kernels import add_cocited

        ahead = _EDGES_AHEAD if graph.node_count > _NODES_IN_CACHE else None
        return partial(add_cocited, starts, targets, weights, ahead)
    incoming = matrix.T

    def add(vector: Vector, result: Vector) -> None:
        result += incoming @ (matrix @ vector)

    return add


class _Lanczos:
    """The leading eigenvector of A'A that a start vector leads to.

    ARPACK would do, but it brings in random directions once it runs out of its own, and then
    splits the score between tied parts of a graph at random.
    """

    def __init__(self, add_product: AddProduct, size: int, max_rounds: int) -> None:
        self._add_product, self._max_rounds = add_product, max_rounds
        self._basis = np.empty((_BASIS_SIZE + 1, size))  # only the rows in use take memory
        self._gap = 1.0
        self.rounds, self.residual, self.value = 0, np.inf, 0.0

    def leading(self, start: Vector, tolerance: float) -> Vector:
        while self.rounds < self._max_rounds:
            start, is_done = self._cycle(start, tolerance)
            if is_done:
                return start
        raise NotConverged(
            f"HITS did not converge in {self.rounds:,} rounds, as parts of the graph nearly tie. "
            "Rank by PageRank, or give a start set."
        )

    def _cycle(self, start: Vector, tolerance: float) -> tuple[Vector, bool]:
        basis, projected = self._basis, np.zeros((_BASIS_SIZE + 1, _BASIS_SIZE + 1))
        np.divide(start, np.linalg.norm(start), out=basis[0])
        length, total = 0.0, dasum(basis[0])
        for last in range(_BASIS_SIZE):
            self.rounds += 1
            newest, following = basis[last], basis[last + 1]
            np.multiply(basis[max(0, last - 1)], -length, out=following)
            self._add_product(newest, following)
            projected[last, last] = overlap = newest @ following
            daxpy(newest, following, a=-overlap)
            projected[last + 1, last] = length = float(np.linalg.norm(following))
            values, vectors = np.linalg.eigh(projected[: last + 1, : last + 1])
            self.value, mixture = float(values[-1]), vectors[:, -1] * np.sign(vectors[0, -1])
            # What is left over is the change that one more step would make, which is thus free.
            step = mixture[-1] / self.value
            change, enough = dasum(following) * abs(step), _ROUNDING
            if last:
                self._gap = min(self._gap, 1 - values[-2] / self.value)
                enough = max(enough, tolerance * self._gap / max(2 - 2 * self._gap, 1))
            is_over = last == _BASIS_SIZE - 1 or self.rounds == self._max_rounds
            if is_over or change <= enough * total:  # only now is the vector worth a pass
                best = np.append(mixture, step) @ basis[: last + 2]
                total = dasum(best)
                self.residual = change / total
                if is_over or self.residual <= enough:
                    break
            following *= 1 / length
        return best, self.residual <= enough
