"""HITS: hubs and authorities."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hubwalk.analysis.ranking import Ranking, check_tolerance
from hubwalk.core.errors import NotConverged, UsageError
from hubwalk.core.graph import Graph

Vector = NDArray[np.float64]
_BASIS_SIZE = 20


class HitsScore(NamedTuple):
    node: str | int
    hub: float
    authority: float


@dataclass(frozen=True, eq=False)
class Hits:
    hubs: Ranking
    authorities: Ranking

    def top(self, count: int = 20, by: str = "authority") -> list[HitsScore]:
        if by not in ("authority", "hub"):
            raise UsageError(f"Cannot order by {by!r}. Choose authority or hub.")
        hubs, authorities = self.hubs, self.authorities
        return [
            HitsScore(hubs.names[node], float(hubs.scores[node]), float(authorities.scores[node]))
            for node in (hubs if by == "hub" else authorities).order(count)
        ]


def hits(graph: Graph, *, tolerance: float = 1e-12, max_rounds: int = 5_000) -> Hits:
    """Good hubs link to good authorities (Kleinberg, 1999). Each set of scores sums to 1.

    The result is the limit of Kleinberg's iteration from equal hubs, also where parts of the
    graph tie. Without edges all scores are 0. `residual` is |A'Aa - λa| / λ for the unit
    authority vector a, and is at most `tolerance`.
    """
    check_tolerance(tolerance)
    if not graph.edge_count:
        nothing = Ranking(graph.names, np.zeros(graph.node_count), 0, 0.0)
        return Hits(nothing, nothing)
    outgoing = graph.matrix / graph.matrix.data.max()
    incoming = outgoing.T

    def step(authorities: Vector) -> Vector:
        following: Vector = incoming @ (outgoing @ authorities)
        return following

    authorities, rounds = incoming @ np.ones(graph.node_count), 0
    while rounds < max_rounds:
        authorities, residual, steps = _lanczos(step, authorities, tolerance)
        rounds += steps
        if residual <= tolerance:
            authorities = np.abs(authorities)
            hubs = outgoing @ authorities
            return Hits(
                Ranking(graph.names, hubs / hubs.sum(), rounds, residual),
                Ranking(graph.names, authorities / authorities.sum(), rounds, residual),
            )
    raise NotConverged(
        f"HITS did not reach {tolerance:g} in {max_rounds:,} rounds. Raise the tolerance."
    )


def _lanczos(
    step: Callable[[Vector], Vector], start: Vector, tolerance: float
) -> tuple[Vector, float, int]:
    """The best leading eigenvector within a few steps of `start`, its residual, and the steps.

    ARPACK would do, but it brings in random directions once it runs out of its own, and then
    splits the score between tied parts of a graph at random.
    """
    basis = np.empty((_BASIS_SIZE, len(start)))
    projected = np.zeros((_BASIS_SIZE, _BASIS_SIZE))
    direction, length = start, float(np.linalg.norm(start))
    for size in range(1, _BASIS_SIZE + 1):
        basis[size - 1] = direction / length
        known = basis[:size]
        direction = step(known[-1])
        for _ in range(2):  # the second pass removes what rounding left of the first
            overlap = known @ direction
            direction -= overlap @ known
            projected[size - 1, :size] += overlap
        length = float(np.linalg.norm(direction))
        values, vectors = np.linalg.eigh(projected[:size, :size])
        residual = length * abs(vectors[-1, -1]) / values[-1]
        if residual <= tolerance:
            break
    return vectors[:, -1] @ known, float(residual), size
