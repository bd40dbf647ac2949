"""PageRank."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hubwalk.analysis.ranking import (
    COMPILED_FROM_EDGES,
    Ranking,
    Vector,
    check_tolerance,
    kernel_arrays,
)
from hubwalk.core.errors import NotConverged, UsageError
from hubwalk.core.graph import Graph, Node, are_weights

# Nodes alike, nodes with a weight each, or an array of weights in node order.
Jump = Node | Iterable[Node] | Mapping[Node, float] | NDArray[np.floating[Any]]
# Given the scores and the damping, what each node gets by way of links.
Follow = Callable[[Vector, float], Vector]

DAMPING = 0.85
_SINGLE_PRECISION_GAIN = 1e-5  # how far pushes in 32 bits can be trusted to shrink a residual
_MOST_SWEEPS = 100  # between two proofs
_LEAST_TOTAL = 0.1
_AT_ONCE = 1 << 16
_MOST_IDLE_ROUNDS = 50  # each round shrinks the bound, until rounding is all that is left


def pagerank(
    graph: Graph,
    *,
    damping: float = DAMPING,
    jump: Jump | None = None,
    tolerance: float = 1e-10,
    max_rounds: int = 10_000,
    follow: Follow | None = None,
) -> Ranking:
    """Share of a random surfer's time per node (Brin and Page, 1998). Scores sum to 1.

    `damping` is the chance of following a link, chosen by weight; some texts call 1 - damping
    "d". Otherwise, and from a node without out-links, the surfer jumps: to any node alike, or
    to those of `jump`. `residual` is a proven bound on the L1 error, and at most `tolerance`.
    With `follow`, the edges are read elsewhere, as on a cluster.
    """
    if not 0 <= damping < 1:
        raise UsageError(f"The damping cannot be {damping}. Give one from 0 to below 1.")
    check_tolerance(tolerance)
    landing = None if jump is None else jump_vector(graph, jump)
    if not graph.node_count:
        return Ranking(graph.names, np.empty(0), 0, 0.0)
    surfer = _Surfer(graph, damping, landing, follow)
    scores = np.full(graph.node_count, 1 / graph.node_count) if landing is None else landing.copy()
    rounds, idle_rounds, best = 0, 0, np.inf
    while rounds < max_rounds and idle_rounds < _MOST_IDLE_ROUNDS:
        following = surfer.step(scores)
        change = np.subtract(following, scores, out=scores)
        # A step shrinks the error by the damping at least, so the last one bounds the rest.
        bound = (
            sum(float(np.abs(change[it]).sum()) for it in _slices(change)) * damping / (1 - damping)
        )
        rounds, idle_rounds, best = rounds + 1, idle_rounds + (not bound < best), min(best, bound)
        if bound <= tolerance:
            return Ranking(graph.names, following, rounds, bound)
        scores = following
        if idle_rounds:  # half a step calms the swing that rounding keeps up in a large star
            scores -= np.divide(change, 2, out=change)
        elif surfer.can_settle:
            gain = max(0.9 * tolerance / bound, _SINGLE_PRECISION_GAIN)
            scores -= change
            rounds += surfer.settle(scores, change, gain, min(_MOST_SWEEPS, max_rounds - rounds))
        del change  # the next step needs its room
    raise NotConverged(
        f"PageRank did not reach {tolerance:g} in {rounds:,} rounds, only {best:.2g}. "
        "Raise the tolerance or lower the damping."
    )


def topic_pagerank(graph: Graph, **options: Any) -> Ranking:
    """PageRank that jumps to a page in proportion to its relevance (Haveliwala, 2002)."""
    relevance = graph.attributes.get("relevance")
    if relevance is None or not relevance.any():
        raise UsageError(
            "No node has a relevance. Use a crawl with a topic, or give nodes to jump to as seeds."
        )
    return pagerank(graph, jump=relevance.astype(np.float64), **options)


def jump_vector(graph: Graph, jump: Jump) -> Vector:
    """Chances in node order. An array of whole numbers names nodes, and one of floats weighs."""
    weights = np.zeros(graph.node_count)
    if isinstance(jump, Mapping):
        weights[[graph.number_of(node) for node in jump]] = list(jump.values())
    elif isinstance(jump, np.ndarray) and jump.dtype.kind in "fb":
        if jump.shape != weights.shape:
            raise UsageError(f"The graph has {len(weights):,} nodes. Give a weight for each.")
        weights[:] = jump
    else:
        weights[graph.numbers_of(jump)] = 1
    if not ((weights >= 0).all() and weights.any() and are_weights(weights.max())):
        raise UsageError("The weights to jump by are all 0, or one is negative or out of range.")
    # Zeros that are never written take no memory, so a few seeds cost next to none.
    np.divide(weights, weights.sum(), out=weights, where=weights > 0)
    return weights


def _slices(vector: Vector) -> Iterable[slice]:
    """Work on a whole vector at once would need room for another."""
    return (slice(at, min(at + _AT_ONCE, len(vector))) for at in range(0, len(vector), _AT_ONCE))


class _Surfer:
    """With the scores and those that follow them, it holds three numbers for each node."""

    def __init__(
        self, graph: Graph, damping: float, landing: Vector | None, follow: Follow | None
    ) -> None:
        self._damping, self._landing, self._follow = damping, landing, follow
        self.can_settle = not follow and graph.edge_count >= COMPILED_FROM_EDGES
        if self.can_settle:
            from hubwalk.analysis.kernels import shares_of

            self._arrays = starts, _, weights = kernel_arrays(graph)
            self._passed_on = shares_of(starts, weights, float(damping))
        elif not follow:
            incoming, totals = graph.matrix.T, graph.matrix @ np.ones(graph.node_count)
            passed_on = np.divide(damping, totals, out=np.zeros(len(totals)), where=totals > 0)
            self._follow = lambda scores, _: incoming @ (scores * passed_on)

    def step(self, scores: Vector) -> Vector:
        following = self._follow(scores, self._damping) if self._follow else self._by_kernel(scores)
        landing = self._landing
        jumping = 1 - following.sum()
        for part in _slices(following):
            following[part] += jumping / len(scores) if landing is None else jumping * landing[part]
        return following

    def _by_kernel(self, scores: Vector) -> Vector:
        from hubwalk.analysis.kernels import follow_links

        following = np.zeros(len(scores))
        follow_links(*self._arrays, self._passed_on, scores, following)
        return following

    def settle(self, scores: Vector, change: Vector, gain: float, most_sweeps: int) -> int:
        """Corrects the scores, so that a step would change them by `gain` times as much.

        Nothing is proven here, so it can work in single precision. Returns the sweeps made.
        `change` is used up: its memory holds the two vectors that this needs.
        """
        from hubwalk.analysis.kernels import push_sweep, spread_jumps

        landing = None
        if self._landing is not None:
            landing = np.zeros(len(scores), np.float32)
            for part in _slices(scores):
                np.copyto(landing[part], self._landing[part], where=self._landing[part] > 0)
        residual, gained = change.view(np.float32).reshape(2, -1)
        for part in _slices(change):
            residual[part] = change[part].astype(np.float32)
        gained[:] = 0
        size = spread_jumps(residual, landing)
        enough, sweeps, total = gain * size, 0, 1.0
        # Scores of 0 have no residual either, so pushes that head there are stopped.
        while size > enough * min(total, 1) and total > _LEAST_TOTAL and sweeps < most_sweeps:
            push_sweep(*self._arrays, self._passed_on, gained, residual, size)
            size, sweeps, total = spread_jumps(residual, landing), sweeps + 1, 1 + gained.sum()
        if total < _LEAST_TOTAL / 10:
            scores[:] = self.step(scores)
            return sweeps
        scores += gained
        np.maximum(scores, 0, out=scores)
        scores /= scores.sum()
        return sweeps
