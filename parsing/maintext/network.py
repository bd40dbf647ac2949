"""The network that scores blocks: messages go up the page's tree and down again, twice.

It is written on four operations, so that training runs these same lines on PyTorch.
"""

from collections.abc import Callable, Mapping
from functools import cache
from importlib.resources import files
from typing import IO, Any, NamedTuple, Self

import numpy as np

from hubwalk.parsing.layout import Layout
from hubwalk.parsing.maintext.cues import Cues, numbers_of
from hubwalk.parsing.maintext.outline import running
from hubwalk.parsing.maintext.tokens import SLOT_BITS, slots_of

Array = Any
ROUNDS = 2
POOLED = (
    11  # the first channels are summed over the tree; with a weight beside them, an even number
)


class Operations(NamedTuple):
    take: Callable[[Array, Array], Array]  # rows
    running: Callable[[Array], Array]
    join: Callable[[list[Array]], Array]  # side by side
    relu: Callable[[Array], Array]


class Inputs(NamedTuple):
    """Indices count blocks, or groups, unless they say otherwise."""

    numbers: Array
    weights: Array  # a column: how much each block counts in a mean
    names: Array  # rows of the vocabulary, for the words of each distinct name
    name_bounds: Array
    box_names: Array
    box_tags: Array
    box_bounds: Array
    firsts: Array
    ends: Array
    opening: Array
    opened: Array
    closed: Array
    parents: Array
    previous: Array
    following: Array
    kin: Array  # the blocks, with those of one kind together
    kin_starts: Array  # of each block: where its kind lies in that order
    kin_ends: Array
    block_pages: Array  # the group that is its page
    group_pages: Array


class Model(NamedTuple):
    weights: Mapping[str, Array]
    rows: Array  # of the names' weights, by slot; row 0 is for all that it does not know

    @classmethod
    def load(cls, file: IO[bytes]) -> Self:
        arrays, rows = dict(np.load(file)), np.zeros(2**SLOT_BITS, np.int16)
        slots = arrays.pop("slots")
        rows[slots] = np.arange(1, len(slots) + 1)
        return cls({name: it.astype(np.float32) for name, it in arrays.items()}, rows)

    def save(self, file: IO[bytes]) -> None:
        arrays = {name: it.astype(np.float16) for name, it in self.weights.items()}
        np.savez_compressed(file, slots=self.rows.nonzero()[0].astype(np.uint16), **arrays)


@cache
def shipped_model() -> Model:
    with (files(__package__) / "weights.npz").open("rb") as file:
        return Model.load(file)


NUMPY = Operations(
    lambda rows, places: rows.take(places, 0),
    # Two floats as one complex number are summed in half the time.
    lambda values: running(values.view(np.complex64)).view(np.float32),
    lambda parts: np.concatenate(parts, 1),
    lambda values: np.maximum(values, 0, out=values),
)


def inputs_of(layout: Layout, cues: Cues, rows: Array) -> Inputs:
    outline, count = cues.outline, layout.block_count
    kin = cues.kin.argsort()
    kinds, steps = cues.kin[kin], np.arange(-1, count + 1)
    steps[0], steps[-1] = 0, count - 1
    page = np.array([len(outline.firsts) - 1])
    return Inputs(
        *(numbers_of(cues), np.sqrt(cues.sizes + 1)[:, None]),
        *(rows.take(slots_of(cues.name_keys)), cues.name_bounds),
        *(cues.box_names[outline.boxes], layout.tags[outline.boxes], outline.box_bounds),
        *(outline.firsts, outline.ends, outline.opening, outline.opened, outline.closed),
        *(outline.parents, steps[:-2], steps[2:]),
        *(kin, kinds.searchsorted(cues.kin), kinds.searchsorted(cues.kin, "right"), page, page),
    )


def scores(page: Inputs, weights: Mapping[str, Array], operations: Operations = NUMPY) -> Array:
    """A row of log-odds for each block."""
    take, running, join, relu = operations
    count = len(page.weights)

    def layer(name: str, *parts: Array) -> Array:
        sums = join(list(parts)) @ weights[name]
        sums += weights[f"{name}.bias"]
        return sums

    def between(values: Array, starts: Array, ends: Array) -> Array:
        sums = running(values)
        return take(sums, ends) - take(sums, starts)

    def bags(values: Array, bounds: Array) -> Array:
        sums = take(running(values), bounds)
        return sums[1:] - sums[:-1]

    def scaled(sums: Array) -> Array:
        return sums / (abs(sums) * 0.3 + 1)

    names = scaled(bags(take(weights["names"], page.names), page.name_bounds))
    boxes = take(names, page.box_names) + take(weights["tags"], page.box_tags)
    boxes = scaled(bags(boxes, page.box_bounds))
    blocks = relu(layer("blocks", page.numbers[:count], boxes[:count]))
    groups = relu(layer("groups", page.numbers[count:], boxes[count:]))

    for at in range(ROUNDS):
        pooled = blocks[:, :POOLED] * 1  # a copy, whose rows are quicker to take
        weighted = join([pooled * page.weights, page.weights])
        inside = between(weighted, page.firsts, page.ends)
        kin = between(take(weighted, page.kin), page.kin_starts, page.kin_ends)
        groups = groups + relu(
            layer(
                f"up{at}",
                groups,
                inside[:, :-1] / inside[:, -1:],
                inside / (take(inside, page.group_pages) + 10) * 3,
                take(pooled, page.firsts),
                take(pooled, take(page.previous, page.firsts)),
            )
        )
        told = groups[:, : POOLED + 1] * 0.3
        around = take(running(take(told, page.opening)), page.opened)
        around = around - take(running(told), page.closed)
        blocks = relu(
            layer(
                f"down{at}",
                blocks,
                take(groups, page.parents[:count]),
                around,
                kin[:, :-1] / kin[:, -1:],
                kin / (take(inside, page.block_pages) + 10) * 3,
                take(pooled, page.previous),
                take(pooled, page.following),
            )
        )
    return blocks @ weights["out"] + weights["out.bias"]
