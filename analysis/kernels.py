"""The inner loops, compiled by numba. Only large graphs and walks import this.

Rows and columns come as unsigned numbers, which spares numba a test for negative indexes.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hubwalk.core.compiling import compiled, prefetch

Indexes = NDArray[np.uint32]
Singles = NDArray[np.float32]
Doubles = NDArray[np.float64]

_WINDOW = 4096  # nodes whose links stay in the cache between visits
_VISITS = 3
_DEGREE_CLASSES = 33
_NODE_COST = 5  # what a push costs besides its edges, in edges
_AHEAD = 32  # edges
_EAGERNESS = 0.6  # a node pushes if it has this share of the mean residual per cost


@compiled
def shares_of(starts: Indexes, weights: Doubles | None, damping: float) -> Doubles:
    """For each row, what a link of weight 1 gets of its node's score."""
    shares = np.zeros(len(starts) - 1)
    for row in range(len(shares)):
        total = 0.0
        for edge in range(starts[row], starts[row + 1]):
            total += _weight(weights, edge)
        if total:
            shares[row] = damping / total
    return shares


@compiled
def follow_links(
    starts: Indexes,
    targets: Indexes,
    weights: Doubles | None,
    passed_on: Doubles,
    scores: Doubles,
    following: Doubles,
) -> None:
    """Adds what these rows pass on of their scores. They are all of a graph's, or a block."""
    last, ahead = np.uint64(len(targets) - 1), np.uint64(_AHEAD)
    for row in range(len(scores)):
        share = scores[row] * passed_on[row]
        for edge in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            prefetch(following, targets[min(edge + ahead, last)])
            following[targets[edge]] += share * _weight(weights, edge)


@compiled
def push_sweep(
    starts: Indexes,
    targets: Indexes,
    weights: Doubles | None,
    passed_on: Doubles,
    gained: Singles,
    residual: Singles,
    residual_size: float,
) -> None:
    """Gauss-Seidel by pushes: a node keeps its residual, and hands `passed_on` of it to each link.

    Only nodes with a large residual push. Those of a window go by degree, so that the processor
    can tell where each loop over links ends.
    """
    least = np.float32(_EAGERNESS * residual_size / (len(targets) + _NODE_COST * len(gained)))
    is_due, due = np.empty(_WINDOW, np.uint8), np.empty(_WINDOW, np.uint32)
    classes = np.empty((_DEGREE_CLASSES, _WINDOW + 16), np.uint32)  # padded, or rows share a set
    sizes = np.empty(_DEGREE_CLASSES, np.uint32)
    for first in range(0, len(gained), _WINDOW):
        last = min(first + _WINDOW, len(gained))
        begins, ends = starts[first:last], starts[first + 1 : last + 1]
        waiting, kept, shares = residual[first:last], gained[first:last], passed_on[first:last]
        for _ in range(_VISITS):
            for node in range(len(waiting)):
                cost = np.float32(np.int32(ends[node] - begins[node])) + np.float32(_NODE_COST)
                is_due[node] = abs(waiting[node]) > least * cost
            count = np.uint64(0)
            for node in range(len(waiting)):
                due[count] = node
                count += np.uint64(is_due[node])
            if count == 0:
                break
            sizes[:] = 0
            for node in due[:count]:
                degree = min(np.uint64(ends[node] - begins[node]), np.uint64(_DEGREE_CLASSES - 1))
                classes[degree, sizes[degree]] = node
                sizes[degree] += 1
                prefetch(targets, ends[node])
                prefetch(shares, node)
                if weights is not None:
                    prefetch(weights, begins[node])
                    prefetch(weights, ends[node])
            for degree_class in range(_DEGREE_CLASSES):
                for at in range(sizes[degree_class]):
                    node = classes[degree_class, at]
                    share = waiting[node] * shares[node]
                    kept[node] += waiting[node]
                    waiting[node] = 0
                    for edge in range(begins[node], ends[node]):
                        residual[targets[edge]] += np.float32(share * _weight(weights, edge))


@compiled
def spread_jumps(residual: Singles, jump: Singles | None) -> float:
    """Hands out what the pushes did not, which leaves a sum of 0. Returns the L1 norm."""
    excess = size = np.float32(0)
    for node in range(len(residual)):
        excess += residual[node]
    even_part = excess / np.float32(len(residual))
    for node in range(len(residual)):
        residual[node] -= even_part if jump is None else excess * jump[node]
        size += abs(residual[node])
    return float(size)


@compiled
def add_cocited(
    starts: Indexes,
    targets: Indexes,
    weights: Doubles | None,
    edges_ahead: int | None,
    vector: Doubles,
    result: Doubles,
) -> None:
    """Adds A'A times the vector to the result, reading each row once and its edges in pairs.

    Vectors too large for the cache are prefetched at the targets that lie `edges_ahead`.
    """
    one, two = np.uint64(1), np.uint64(2)
    for node in range(len(vector)):
        first, end = np.uint64(starts[node]), np.uint64(starts[node + 1])
        edge, hub, other_half = first, 0.0, 0.0
        while edge + one < end:
            hub += vector[targets[edge]] * _weight(weights, edge)
            other_half += vector[targets[edge + one]] * _weight(weights, edge + one)
            _look_ahead(targets, edge, edges_ahead, vector, result)
            _look_ahead(targets, edge + one, edges_ahead, vector, result)
            edge += two
        hub += other_half
        if edge < end:
            hub += vector[targets[edge]] * _weight(weights, edge)
            result[targets[edge]] += hub * _weight(weights, edge)
            _look_ahead(targets, edge, edges_ahead, vector, result)
        while first < edge:
            result[targets[first]] += hub * _weight(weights, first)
            result[targets[first + one]] += hub * _weight(weights, first + one)
            first += two


@compiled
def _weight(weights: Doubles | None, edge: Any) -> Any:
    return 1.0 if weights is None else weights[edge]


@compiled
def _look_ahead(targets: Indexes, edge: Any, ahead: int | None, *vectors: Doubles) -> None:
    if ahead is not None:
        target = targets[min(edge + np.uint64(ahead), np.uint64(len(targets) - 1))]
        prefetch(vectors[0], target)
        prefetch(vectors[1], target)


@compiled
def walk_on(
    starts: Indexes,
    targets: Indexes,
    link_ends: Doubles | None,
    jump_ends: Doubles | None,
    damping: float,
    draws: Doubles,
    node: int,
    visits: Doubles,
) -> int:
    """One step for each pair of uniform draws. The `ends` are running sums of chances."""
    for step in range(len(draws)):
        first, last, draw = np.int64(starts[node]), np.int64(starts[node + 1]), draws[step, 1]
        if first == last or draws[step, 0] >= damping:
            if jump_ends is None:
                node = int(draw * len(visits))
            else:
                node = _chosen(jump_ends, 0, len(visits), draw)
        elif link_ends is None:
            node = int(targets[first + int(draw * int(last - first))])
        else:
            node = int(targets[_chosen(link_ends, first, last, draw)])
        visits[node] += 1
    return node


@compiled
def _chosen(ends: Doubles, first: Any, last: Any, draw: float) -> int:
    before = ends[first - 1] if first else 0.0
    point, last = before + draw * (ends[last - 1] - before), last - 1
    while first < last:
        middle = (first + last) // 2
        first, last = (middle + 1, last) if ends[middle] <= point else (first, middle)
    return int(first)
