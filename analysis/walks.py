"""The visits of one long random walk."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components

from hubwalk.analysis.ranking import Ranking, kernel_arrays, random_numbers
from hubwalk.analysis.surfer import DAMPING, Jump, jump_vector
from hubwalk.core.errors import UsageError
from hubwalk.core.graph import Graph

MOST_STEPS = 10**10
_BATCHES = 16  # their spread gives the error
_STEPS_AT_ONCE = 1 << 16


@dataclass(frozen=True, eq=False)
class Visits(Ranking):
    damping: float


def visit_shares(
    graph: Graph,
    *,
    steps: int | None = None,
    damping: float | None = None,
    jump: Jump | None = None,
    random_seed: int = 0,
) -> Visits:
    """Each node's share of the steps of one walk. `residual` estimates the L1 sampling error.

    By default the walk jumps only from a node without out-links. If a part of the graph could
    trap it, or there are nodes to `jump` to, the default damping is PageRank's. It takes 50 steps
    a node, and from one to a hundred million.
    """
    from hubwalk.analysis.kernels import walk_on

    size = graph.node_count
    steps = min(max(50 * size, 10**6), 10**8) if steps is None else steps
    if not _BATCHES <= steps <= MOST_STEPS:
        raise UsageError(f"A walk cannot have {steps:,} steps. Give {_BATCHES} to {MOST_STEPS:,}.")
    if damping is None:
        damping = DAMPING if jump is not None or _has_trap(graph) else 1.0
    if not 0 <= damping <= 1:
        raise UsageError(f"The damping cannot be {damping}. Give one from 0 to 1.")
    landing = None if jump is None else jump_vector(graph, jump)
    chance = random_numbers(random_seed)
    if not size:
        return Visits(graph.names, np.empty(0), 0, 0.0, damping)
    starts, targets, weights = kernel_arrays(graph)
    link_ends = None
    if weights is not None:
        link_ends = np.cumsum(weights / graph.at_sources(graph.matrix @ np.ones(size)))
    rules = starts, targets, link_ends, None if landing is None else landing.cumsum(), 1.0 * damping
    node, total, squares = int(chance.choice(size, p=landing)), np.zeros(size), np.zeros(size)
    for length in np.diff(np.arange(_BATCHES + 1) * steps // _BATCHES).tolist():
        visits = np.zeros(size)
        for taken in range(0, length, _STEPS_AT_ONCE):
            draws = chance.random((min(_STEPS_AT_ONCE, length - taken), 2))
            node = walk_on(*rules, draws, node, visits)
        total += visits
        squares += visits**2
    variances = np.maximum(_BATCHES * squares - total**2, 0) / (_BATCHES - 1)
    error = float(np.sqrt(2 / np.pi * variances).sum()) / steps
    return Visits(graph.names, total / steps, steps, error, damping)


def _has_trap(graph: Graph) -> bool:
    """Whether some strong component has links, none of which leave it, and is not all there is."""
    if not graph.edge_count:
        return False
    count, component = connected_components(graph.matrix, connection="strong")
    of_source = graph.at_sources(component)
    is_trap = np.zeros(count, np.bool_)
    is_trap[of_source] = True
    is_trap[of_source[graph.crosses(component)]] = False
    return bool(count > 1 and is_trap.any())
