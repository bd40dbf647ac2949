"""Scores for a graph's nodes, and how they were reached."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hubwalk.core.errors import UsageError


class Score(NamedTuple):
    node: str | int
    score: float


@dataclass(frozen=True, eq=False)
class Ranking:
    names: Sequence[str] | Sequence[int] = field(repr=False)
    scores: NDArray[np.float64]  # in the graph's node order
    rounds: int
    residual: float  # each method's docstring says what it measures

    def order(self, count: int = 0) -> list[int]:
        """Node numbers, best first and ties in node order. A count of 0 is all."""
        if count < 0:
            raise UsageError(f"Cannot list the top {count}. Give a count, or 0 for all.")
        order: list[int] = np.argsort(-self.scores, kind="stable")[: count or None].tolist()
        return order

    def top(self, count: int = 20) -> list[Score]:
        return [Score(self.names[node], float(self.scores[node])) for node in self.order(count)]

    def as_dict(self) -> dict[str | int, float]:
        return dict(zip(self.names, self.scores.tolist(), strict=True))


def check_tolerance(tolerance: float) -> None:
    if not tolerance > 0:
        raise UsageError(f"The tolerance cannot be {tolerance}. Give one above 0, such as 1e-10.")
