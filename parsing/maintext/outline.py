"""The tree over a page's blocks, as arrays of indices.

A group is a run of two or more blocks that some box holds exactly; wrappers around the same blocks
are one group. Groups stand after those inside them, so the last is the page. Any sum over the tree
is then a difference of running sums.
"""

from typing import NamedTuple

import numpy as np

from hubwalk.parsing.layout import Ints, Layout


class Outline(NamedTuple):
    firsts: Ints  # of each group: its first block, and the block after its last
    ends: Ints
    opening: Ints  # the groups, in the order in which they open
    opened: Ints  # of each block: how many groups have opened, and closed, before it
    closed: Ints
    parents: Ints  # of each block and then each group; the page is its own
    depths: Ints  # the same
    boxes: Ints  # those of each block, and then of each group
    box_bounds: Ints  # where each one's begin in `boxes`, and their end


def outline_of(layout: Layout) -> Outline:
    count = layout.block_count
    is_single = layout.ends - layout.firsts == 1
    singles, several = is_single.nonzero()[0], (~is_single).nonzero()[0]
    firsts, ends = layout.firsts[several], layout.ends[several]
    is_new = np.ones(len(several) + 1, np.bool_)
    is_new[1:-1] = (firsts[1:] != firsts[:-1]) | (ends[1:] != ends[:-1])
    chains = is_new.nonzero()[0]
    firsts, ends, blocks = firsts[chains[:-1]], ends[chains[:-1]], np.arange(count)
    bounds = np.concatenate([layout.firsts[singles].searchsorted(blocks), chains + len(singles)])

    opening = (firsts * count - ends).argsort()
    opened = np.bincount(firsts, minlength=count).cumsum()
    closed = np.bincount(ends, minlength=count + 1)[:count].cumsum()
    depths = np.empty(len(firsts), np.int64)  # the number of groups around it
    depths[opening] = blocks[: len(firsts)]
    depths -= closed[firsts]
    # A parent is the first group one level up that does not end sooner.
    places = depths * (count + 1) + ends
    by_place = places.argsort()
    depths = np.concatenate([opened - closed, depths])
    wanted = (depths - 1) * (count + 1) + np.concatenate([blocks + 1, ends])
    parents = by_place[places[by_place].searchsorted(wanted)]
    boxes = np.concatenate([singles, several])
    return Outline(firsts, ends, opening, opened, closed, parents, depths, boxes, bounds)


def running(values: np.ndarray) -> np.ndarray:
    """Row i is the sum of the rows before i."""
    sums = np.zeros((len(values) + 1, *values.shape[1:]), values.dtype)
    np.add.accumulate(values, 0, out=sums[1:])
    return sums


def sums_between(values: np.ndarray, bounds: Ints) -> np.ndarray:
    before = running(values).take(bounds, 0)
    sums: np.ndarray = before[1:] - before[:-1]
    return sums


def sums_around(outline: Outline, of_groups: np.ndarray) -> np.ndarray:
    """For each block, the sum over the groups that hold it."""
    sums: np.ndarray = running(of_groups.take(outline.opening, 0)).take(outline.opened, 0)
    sums -= running(of_groups).take(outline.closed, 0)
    return sums
