"""Leiden for large graphs, compiled by numba. The library's takes 150 bytes an edge, and this 8.

No level's graph is ever built: a group of nodes goes through its members' edges.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from hubwalk.analysis.kernels import Doubles
from hubwalk.core.compiling import compiled
from hubwalk.core.threads import hand_back_memory

Numbers = NDArray[np.int32]
# Where each node's edges start, their other ends, and their weights.
Outgoing = tuple[Numbers, Numbers, Doubles]
Incoming = tuple[Numbers, Numbers, NDArray[np.float32]]
# Each node's group, the nodes by group, where each group starts among them, and its weight.
Groups = tuple[Numbers, Numbers, Numbers, Doubles]

_ITERATIONS, _MOST_SWEEPS = 2, 8
_FEWEST_MOVES = 0.002  # a share of the groups, below which another sweep is not worth its time


def large_leiden(matrix: csr_array, resolution: float, chance: np.random.Generator) -> Numbers:
    """A label for each node. Self-loops are passed over."""
    size, outgoing = matrix.shape[0], (matrix.indptr, matrix.indices, matrix.data)
    degrees = split_weights(outgoing, np.arange(size, dtype=np.int32))[1]
    heaviest = degrees.max() or 1.0
    degrees /= heaviest
    edges = (
        outgoing,
        _transposed(
            outgoing, heaviest, np.empty(matrix.nnz, np.int32), np.empty(matrix.nnz, np.float32)
        ),
    )
    penalty = resolution / max(degrees.sum(), 1e-300)
    community = np.arange(size, dtype=np.int32)
    hand_back_memory()
    for _ in range(_ITERATIONS):
        group: Numbers = np.arange(size, dtype=np.int32)
        count = size
        while True:
            members = np.argsort(group, kind="stable").astype(np.int32)
            starts = np.append(0, np.bincount(group).cumsum()).astype(np.int32)
            weights = np.bincount(group, degrees).astype(np.float64, copy=False)
            groups = group, members, starts, weights
            order, is_due = chance.permutation(count).astype(np.int32), np.ones(count, np.bool_)
            totals = np.bincount(community, degrees, size).astype(np.float64, copy=False)
            terms = 1 / heaviest, penalty
            for _ in range(_MOST_SWEEPS):
                moves = _sweep(edges, groups, order, terms, community, totals, is_due, None)
                if moves <= _FEWEST_MOVES * count:
                    break
            # Groups merge within their community, each along an edge, so all stay connected.
            merged, is_due[:] = group.copy(), True
            totals[:count] = weights
            _sweep(edges, groups, order, terms, merged, totals, is_due, community)
            del groups, weights, members, starts, order, totals
            hand_back_memory()
            is_kept = np.zeros(count, np.bool_)
            is_kept[merged] = True
            if is_kept.all():
                break
            group, count = (is_kept.cumsum(dtype=np.int32) - 1)[merged], int(is_kept.sum())
        community = group
    return community


@compiled
def _transposed(
    outgoing: Outgoing, heaviest: float, sources: Numbers, shares: NDArray[np.float32]
) -> Incoming:
    starts, targets, weights = outgoing
    ends = np.zeros(len(starts) + 1, np.int32)
    for target in targets:
        ends[target + 2] += 1
    for node in range(2, len(ends)):
        ends[node] += ends[node - 1]
    for node in range(len(starts) - 1):
        for at in range(starts[node], starts[node + 1]):
            place = ends[targets[at] + 1]
            sources[place], shares[place], ends[targets[at] + 1] = (
                node,
                weights[at] / heaviest,
                place + 1,
            )
    return ends[:-1], sources, shares


@compiled
def _sweep(
    edges: tuple[Outgoing, Incoming],
    groups: Groups,
    order: Numbers,
    terms: tuple[float, float],
    label: Numbers,
    totals: Doubles,
    is_due: NDArray[np.bool_],
    within: Numbers | None,
) -> int:
    """Each group that is due takes the label that gains the most modularity.

    With `within` it is Leiden's refinement: only a group that is still alone moves, and only
    within its community.
    """
    (starts, targets, weights), (back_starts, sources, back_weights) = edges
    (group, members, member_starts, degrees), (unit, penalty) = groups, terms
    ties, met, moves = np.zeros(len(totals)), np.empty(len(totals), np.int32), 0
    for own in order:
        if not is_due[own]:
            continue
        is_due[own], count = False, 0
        nodes = members[member_starts[own] : member_starts[own + 1]]
        for node in nodes:
            onward, start = starts[node + 1] - starts[node], back_starts[node]
            for at in range(onward + back_starts[node + 1] - start):
                if at < onward:
                    other, weight = targets[starts[node] + at], weights[starts[node] + at] * unit
                else:
                    other, weight = sources[start + at - onward], back_weights[start + at - onward]
                if group[other] == own or (within is not None and within[other] != within[node]):
                    continue
                if ties[label[other]] == 0:
                    met[count], count = label[other], count + 1
                ties[label[other]] += weight + 1e-300
        old = best = label[nodes[0]]
        totals[old] -= degrees[own]
        most = ties[old] - penalty * degrees[own] * totals[old]
        for candidate in met[:count]:
            gain = ties[candidate] - penalty * degrees[own] * totals[candidate]
            if gain > most:
                best, most = candidate, gain
            ties[candidate] = 0
        totals[best] += degrees[own]
        if best == old:
            continue
        moves += 1
        for node in nodes:
            label[node] = best
            if within is None:
                for other in targets[starts[node] : starts[node + 1]]:
                    is_due[group[other]] |= label[other] != best
                for other in sources[back_starts[node] : back_starts[node + 1]]:
                    is_due[group[other]] |= label[other] != best
        if within is not None:
            is_due[best] = False
    return moves


@compiled
def split_weights(outgoing: Outgoing, label: Numbers) -> tuple[Doubles, Doubles]:
    """Each node's weight in both directions to others with its label, and to the rest."""
    starts, targets, weights = outgoing
    inside, outside = np.zeros(len(label)), np.zeros(len(label))
    for node in range(len(label)):
        for at in range(starts[node], starts[node + 1]):
            if targets[at] != node:
                side = inside if label[targets[at]] == label[node] else outside
                side[node] += weights[at]
                side[targets[at]] += weights[at]
    return inside, outside
