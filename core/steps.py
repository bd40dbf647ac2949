"""Work in steps, so that several pieces of it can take each step together.

A step's code and tables then stay in the processor's cache from one piece to the next.
"""

from collections.abc import Callable, Generator, Iterable
from functools import update_wrapper
from typing import Generic, ParamSpec, TypeVar

Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")
# It yields between its steps: after the first, its size if it knows that.
Steps = Generator[int | None, None, Result]


class Stepwise(Generic[Arguments, Result]):
    """Makes a plain function of a generator of steps, which stays at hand as `steps`."""

    def __init__(self, steps: Callable[Arguments, Steps[Result]]) -> None:
        self.steps = steps
        update_wrapper(self, steps)

    def __call__(self, *arguments: Arguments.args, **named: Arguments.kwargs) -> Result:
        return in_step([self.steps(*arguments, **named)], 0)[0]


def in_step(pieces: Iterable[Steps[Result]], room: int) -> list[Result]:
    """Their results, in order. No more are begun while the sizes of those under way fill `room`."""
    results: dict[int, Result] = {}
    under_way: dict[int, Steps[Result]] = {}

    def step(place: int) -> int:
        try:
            return next(under_way[place]) or 0
        except StopIteration as end:
            results[place] = end.value
            del under_way[place]
            return 0

    def finish() -> None:
        while under_way:
            for place in list(under_way):
                step(place)

    size = 0
    for place, piece in enumerate(pieces):
        under_way[place] = piece
        if (size := size + step(place)) >= room:
            finish()
            size = 0
    finish()
    return [results[place] for place in range(len(results))]
