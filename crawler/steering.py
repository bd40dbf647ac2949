"""What the crawler asks of whatever steers it."""

import sys
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from hubwalk.core.records import Judgement, ParsedPage, Revision


class Steering(Protocol):
    """Steering keeps nothing on disk: a resumed crawl shows it a sample of the pages again.

    Priorities stay below `START_PRIORITY`.
    """

    @property
    def featurise(self) -> Callable[[ParsedPage], Any] | None:
        """A pure, module-level function for the workers; None if pages are not looked at."""

    def teach(self, features: Any, relevant: bool) -> None:
        """Take an example or a counter-example. At least one example comes before any page."""

    def assess(self, features: Any) -> float | None:
        """A page's relevance, learning nothing from it."""

    def judge(
        self,
        page: int,
        features: Any,
        targets: NDArray[np.int64],
        depth: int,
        relevance: float | None = None,
    ) -> Judgement:
        """Score a capture and its links. With a relevance given, only the links are news."""

    def revise(self, *, force: bool = False) -> Revision | None:
        """Asked after every page; answers when enough is new."""

    def window(self) -> int:
        """How many pages may be under way at once."""


class BreadthFirst:
    """No topic: shallow pages first."""

    featurise = None

    def teach(self, features: Any, relevant: bool) -> None:
        pass

    def assess(self, features: Any) -> None:
        return None

    def judge(
        self,
        page: int,
        features: Any,
        targets: NDArray[np.int64],
        depth: int,
        relevance: float | None = None,
    ) -> Judgement:
        return Judgement(None, [-1.0 - depth] * len(targets))

    def revise(self, *, force: bool = False) -> None:
        return None

    def window(self) -> int:
        return sys.maxsize
