"""Components and searches on a mapped graph, compiled. They read the rows where they lie.

SciPy's would copy the edges, and need them transposed.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hubwalk.analysis.kernels import Indexes
from hubwalk.core.compiling import compiled, prefetch

Numbers = NDArray[np.int32]
_AHEAD = 16


@compiled
def strong_labels(starts: Indexes, targets: Indexes) -> Numbers:
    """Pearce's form of Tarjan's algorithm. Labels begin at 0, and no edge leads to a lower one."""
    size = len(starts) - 1
    # A node holds 0, then its lowest visit number, and at last its label, counted down from size.
    marks = np.zeros(size, np.int32)
    # The path grows from the left, and the nodes that wait for their root from the right.
    stack, next_edges = np.empty(size, np.int32), np.empty(size, np.uint32)
    is_root = np.empty(size, np.bool_)
    visit, label, waiting = 0, size, size
    for first in range(size):
        if marks[first]:
            continue
        depth, visit = 0, visit + 1
        stack[0], next_edges[0], is_root[0], marks[first] = first, starts[first], True, visit
        while depth >= 0:
            node = stack[depth]
            edge, end = np.int64(next_edges[depth]), np.int64(starts[node + 1])
            while edge < end and marks[targets[edge]]:
                if marks[targets[edge]] < marks[node]:
                    marks[node], is_root[depth] = marks[targets[edge]], False
                edge += 1
            if edge < end:
                next_edges[depth], target = edge, np.int64(targets[edge])
                depth, visit = depth + 1, visit + 1
                stack[depth], next_edges[depth] = target, starts[target]
                is_root[depth], marks[target] = True, visit
                continue
            if is_root[depth]:
                while waiting < size and marks[node] <= marks[stack[waiting]]:
                    marks[stack[waiting]], waiting, visit = label, waiting + 1, visit - 1
                marks[node], label, visit = label, label - 1, visit - 1
            else:
                waiting -= 1
                stack[waiting] = node
            depth -= 1
    for node in range(size):
        marks[node] -= label + 1
    return marks


@compiled
def weak_labels(starts: Indexes, targets: Indexes) -> Numbers:
    """By union-find. Labels begin at 0, and go by each component's first node."""
    parents = np.empty(len(starts) - 1, np.int32)
    for node in range(len(parents)):
        parents[node] = node
    for node in range(len(parents)):
        for edge in range(np.int64(starts[node]), np.int64(starts[node + 1])):
            prefetch(parents, _target_at(targets, edge + _AHEAD))
            one, other = _root(parents, node), _root(parents, np.int64(targets[edge]))
            parents[max(one, other)] = min(one, other)
    count = 0
    for node in range(len(parents)):  # a parent comes before its child, so it has its label
        if parents[node] == node:
            parents[node], count = count, count + 1
        else:
            parents[node] = parents[parents[node]]
    return parents


@compiled
def _root(parents: Numbers, node: Any) -> Any:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = np.int64(parents[node])
    return node


@compiled
def by_label(labels: Numbers) -> Numbers:
    """The nodes, sorted by counting."""
    places, order = np.zeros(labels.max() + 2, np.int32), np.empty(len(labels), np.int32)
    for label in labels:
        places[label + 1] += 1
    for label in range(1, len(places)):
        places[label] += places[label - 1]
    for node, label in enumerate(labels):
        order[places[label]] = node
        places[label] += 1
    return order


@compiled
def search(
    starts: Indexes,
    targets: Indexes,
    strong: Numbers,
    order: Numbers,
    is_start: NDArray[np.bool_],
    is_forward: bool,
) -> NDArray[np.bool_]:
    """What the starts reach, or else what reaches them, in one pass over the rows.

    `order` has the nodes by their `strong_labels`, so a component is settled before its turn.
    """
    is_found, is_reached = np.zeros(len(strong), np.bool_), np.empty(len(strong), np.bool_)
    for node in range(len(strong)):
        is_found[strong[node]] |= is_start[node]
    for at in range(len(order)):
        node = order[at if is_forward else len(order) - 1 - at]
        if is_found[strong[node]] != is_forward:
            continue
        for edge in range(np.int64(starts[node]), np.int64(starts[node + 1])):
            if is_forward:
                is_found[strong[targets[edge]]] = True
            elif is_found[strong[targets[edge]]]:
                is_found[strong[node]] = True
                break
    for node in range(len(strong)):
        is_reached[node] = is_found[strong[node]]
    return is_reached


@compiled
def mutual_pairs(starts: Indexes, targets: Indexes) -> int:
    count = 0
    for node in range(len(starts) - 1):
        for edge in range(np.int64(starts[node]), np.int64(starts[node + 1])):
            prefetch(starts, _target_at(targets, edge + 2 * _AHEAD))
            prefetch(targets, starts[_target_at(targets, edge + _AHEAD)])
            if targets[edge] > node and _has_edge(starts, targets, targets[edge], node):
                count += 1
    return count


@compiled
def _has_edge(starts: Indexes, targets: Indexes, source: Any, target: int) -> bool:
    row = targets[starts[source] : starts[source + 1]]
    at = np.searchsorted(row, target)
    return bool(at < len(row) and row[at] == target)


@compiled
def _target_at(targets: Indexes, edge: int) -> Any:
    return targets[min(edge, len(targets) - 1)]
