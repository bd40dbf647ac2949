"""Scores for a graph's nodes, and how they were reached."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hubwalk.core.errors import UsageError
from hubwalk.core.graph import Graph, Node

Vector = NDArray[np.float64]
# On fewer edges, scipy has finished before numba has loaded.
COMPILED_FROM_EDGES = 1_000_000
_AT_ONCE = 1 << 16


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
        return [score for _, score in self.numbered(count)]

    def numbered(self, count: int = 0) -> Iterator[tuple[int, Score]]:
        """The top with each node's number, made as it is read: all of it may not fit in memory."""
        order = _best_first(self.scores, count)
        parts = (order[at : at + _AT_ONCE] for at in range(0, len(order), _AT_ONCE))
        return (
            (node, Score(self.names[node], score))
            for nodes in parts
            for node, score in zip(nodes.tolist(), self.scores[nodes].tolist(), strict=True)
        )

    def as_dict(self) -> dict[Node, float]:
        return dict(zip(self.names, self.scores.tolist(), strict=True))


def best_first(scores: NDArray[Any], count: int = 0) -> list[int]:
    order: list[int] = _best_first(scores, count).tolist()
    return order


def _best_first(scores: NDArray[Any], count: int) -> NDArray[np.intp]:
    if count < 0:
        raise UsageError(f"Cannot list the top {count}. Give a count, or 0 for all.")
    if 0 < count < len(scores):
        least = np.partition(scores, -count)[-count]
        better = np.flatnonzero(scores > least)
        nodes = np.append(better, np.flatnonzero(scores == least)[: count - len(better)])
        return nodes[np.argsort(-scores[nodes], kind="stable")]
    return np.argsort(-scores, kind="stable")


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
    is_plain = (weights.strides == (0,) and (weights[:1] == 1).all()) or not any(
        (weights[at : at + (1 << 16)] != 1).any() for at in range(0, len(weights), 1 << 16)
    )
    return (
        matrix.indptr.view(np.uint32),
        matrix.indices.view(np.uint32),
        None if is_plain else weights,
    )
