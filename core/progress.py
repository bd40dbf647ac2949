"""How far a long job is."""

from collections.abc import Callable

OnWork = Callable[[int, int], None]  # what is done, and the total


class Meter:
    def __init__(self, total: int, on_work: OnWork | None) -> None:
        self._total, self._done, self._on_work = total, 0, on_work

    def add(self, amount: int) -> None:
        self._done += amount
        if self._on_work and self._total:
            self._on_work(min(self._done, self._total), self._total)
