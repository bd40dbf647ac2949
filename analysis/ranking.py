"""Scores for a graph's nodes, and how they were reached."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hubwalk.core.errors import UsageError
from hubwalk.core.graph import Graph, Node

Vector = NDArray[np.float64]
# On fewer edges, scipy has finished before numba has loaded.
COMPILED_FROM_EDGES = 1_000_000


class Score(NamedTuple):
    node: Node
    score: float


@dataclass(frozen=True, eq=False)
class Ranking:
    names: Sequence[str] | Sequence[int] = field(repr=False)
    scores: NDArray[Any]  # in the graph's node order
    rounds: int
    residual: float  # each method's docstring says what it measures

    def order(self, count: int = 0) -> list[int]:
        """Node numbers, best first and ties in node order. A count of 0 is all."""
        return best_first(self.scores, count)

    def top(self, count: int = 20) -> list[Score]:
        order = self.order(count)
        scores = self.scores[order].tolist()
        return [Score(self.names[node], it) for node, it in zip(order, scores, strict=True)]

    def as_dict(self) -> dict[Node, float]:
        return dict(zip(self.names, self.scores.tolist(), strict=True))


def best_first(scores: NDArray[Any], count: int = 0) -> list[int]:
    if count < 0:
        raise UsageError(f"Cannot list the top {count}. Give a count, or 0 for all.")
    nodes = np.arange(len(scores))
    if 0 < count < len(scores):
        nodes = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
    order: list[int] = nodes[np.argsort(-scores[nodes], kind="stable")[: count or None]].tolist()
    return order


def check_tolerance(tolerance: float) -> None:
    if not tolerance > 0:
        raise UsageError(f"The tolerance cannot be {tolerance}. Give one above 0, such as 1e-10.")


def random_numbers(seed: int) -> np.random.Generator:
    if seed < 0:
        raise UsageError(f"The random seed cannot be {seed}. Give a whole number from 0 up.")
    return np.random.default_rng(seed)


def kernel_arrays(graph: Graph) -> tuple[NDArray[np.uint32], NDArray[np.uint32], Vector | None]:
    """Where each row starts, the targets, and the weights unless they are all 1."""
    matrix = graph.matrix
    weights = matrix.data
    is_plain = not any(
        (weights[at : at + (1 << 16)] != 1).any() for at in range(0, len(weights), 1 << 16)
    )
    return (
        matrix.indptr.view(np.uint32),
        matrix.indices.view(np.uint32),
        None if is_plain else weights,
    )
