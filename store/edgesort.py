"""Edges in any order and number into rows: sorted runs on disk, and then a merge."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hubwalk.store.diskarrays import DiskArray

RUN_EDGES = 1 << 20
_SAMPLES_A_RUN = 1024
_MOST_REPEATS = 0.001  # the share of a run that may repeat, which spares it a column of counts

Keys = NDArray[np.int64]  # the source in the upper half, and the target in the lower
Values = NDArray[Any] | None  # None if all are 1


class EdgeBlock(NamedTuple):
    sources: NDArray[np.int32]
    targets: NDArray[np.int32]
    values: Values = None

    def keys(self) -> Keys:
        keys = self.sources.astype(np.int64)
        keys <<= 32
        keys |= self.targets
        return keys

    def only(self, is_kept: NDArray[np.bool_]) -> "EdgeBlock":
        values = None if self.values is None else self.values[is_kept]
        return EdgeBlock(self.sources[is_kept], self.targets[is_kept], values)

    def summed(self) -> "EdgeBlock":
        """Sorted, and each edge once."""
        return _block_of(*_sorted([(self.keys(), self.values)]))


def in_order(blocks: Iterable[EdgeBlock]) -> Iterator[EdgeBlock]:
    """By source and target, and each edge once with the sum of its values.

    All blocks are read before this returns.
    """
    all_keys, all_values = DiskArray(np.int64), dict[Any, DiskArray]()
    places: list[tuple[slice, DiskArray | None, slice]] = []
    samples, stride = [np.empty(0, np.int64)], max(1, RUN_EDGES // _SAMPLES_A_RUN)
    for keys, values in _runs(blocks):
        column, first = None, 0
        if values is not None:
            if values.dtype not in all_values:
                all_values[values.dtype] = DiskArray(values.dtype)
            column = all_values[values.dtype]
            first = len(column)
            column.add(values)
        places.append((slice(len(all_keys), len(all_keys) + len(keys)), column, slice(first, None)))
        all_keys.add(keys)
        samples.append(keys[::stride].copy())
    runs = [(all_keys.array[at], None if it is None else it.array[to]) for at, it, to in places]
    # Between two borders lie about as many edges as in a run, however skewed the rows are.
    borders = np.unique(np.sort(np.concatenate(samples))[:: RUN_EDGES // stride])
    return _merged(runs, [*borders.tolist(), np.iinfo(np.int64).max])


def _runs(blocks: Iterable[EdgeBlock]) -> Iterator[tuple[Keys, Values]]:
    waiting: list[tuple[Keys, Values]] = []
    count = 0
    for block in blocks:
        waiting.append((block.keys(), block.values))
        if (count := count + len(block.sources)) >= RUN_EDGES:
            yield _sorted(waiting, _MOST_REPEATS)
            waiting, count = [], 0
    if count:
        yield _sorted(waiting, _MOST_REPEATS)


def _merged(runs: list[tuple[Keys, Values]], borders: list[int]) -> Iterator[EdgeBlock]:
    for ends in pairwise(borders):
        parts = []
        for keys, values in runs:
            part = slice(*keys.searchsorted(ends))
            parts.append((keys[part], None if values is None else values[part]))
        yield _block_of(*_sorted(parts))


def _sorted(parts: list[tuple[Keys, Values]], most_repeats: float = 0) -> tuple[Keys, Values]:
    keys, values = np.concatenate([keys for keys, _ in parts]), None
    if all(it is None or (it.dtype.kind == "f" and (it == 1).all()) for _, it in parts):
        keys.sort()
    else:
        order = keys.argsort()
        values = np.concatenate([np.ones(len(at)) if it is None else it for at, it in parts])[order]
        keys = keys[order]
    is_new = keys[1:] != keys[:-1]
    if len(is_new) - np.count_nonzero(is_new) <= most_repeats * len(keys):
        return keys, values
    firsts = np.flatnonzero(np.append(True, is_new))
    return keys[firsts], np.add.reduceat(np.ones(len(keys)) if values is None else values, firsts)


def _block_of(keys: Keys, values: Values) -> EdgeBlock:
    return EdgeBlock((keys >> 32).astype(np.int32), keys.astype(np.int32), values)
