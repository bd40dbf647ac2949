"""How far the top of a ranking moves when a few links change (Ng, Zheng and Jordan, 2001)."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hubwalk.analysis.ranking import Ranking, random_numbers
from hubwalk.analysis.surfer import pagerank
from hubwalk.core.errors import UsageError
from hubwalk.core.graph import Graph, Node

MOST_TRIALS = 1_000
_TIE = 1e-9  # scores this close share a rank, or the solver's error would pass for a move


class Movement(NamedTuple):
    node: Node
    rank: int
    best_rank: int
    worst_rank: int
    stays: float  # the share of trials that left it in the top


@dataclass(frozen=True, kw_only=True)
class Stability:
    changes: int
    trials: int
    overlap: float  # the share of the top that stayed in it
    mean_move: float  # in places
    largest_move: int
    top: list[Movement]


def stability(
    graph: Graph,
    rank: Callable[[Graph], Ranking] = pagerank,
    *,
    top: int = 20,
    changes: int | None = None,
    trials: int = 10,
    random_seed: int = 0,
) -> Stability:
    """Each trial points `changes` random edges at random other nodes, and ranks again.

    The default is one edge in a hundred, at least one and at most a thousand.
    """
    most = graph.edge_count if graph.node_count > 1 else 0
    changes = min(max(1, most // 100), 1_000, most) if changes is None else changes
    if not 0 <= changes <= most:
        raise UsageError(f"Cannot change {changes:,} of {most:,} edges. Give 0 to {most:,}.")
    if not 1 <= trials <= MOST_TRIALS:
        raise UsageError(f"Cannot run {trials:,} trials. Give 1 to {MOST_TRIALS:,}.")
    chance, ranking = random_numbers(random_seed), rank(graph)
    if not isinstance(ranking, Ranking):
        raise UsageError("`rank` must give a Ranking, as lambda graph: hits(graph).hubs does.")
    watched = ranking.order(top)
    before = _places(ranking.scores, watched)
    after = np.array(
        [_places(rank(_rewired(graph, changes, chance)).scores, watched) for _ in range(trials)]
    )
    stays, moves = (after <= len(watched)).mean(axis=0), abs(after - before)
    columns = (column.tolist() for column in (before, after.min(axis=0), after.max(axis=0), stays))
    return Stability(
        changes=changes,
        trials=trials,
        overlap=float(stays.mean()) if watched else 1.0,
        mean_move=float(moves.mean()) if watched else 0.0,
        largest_move=int(moves.max(initial=0)),
        top=list(map(Movement, (graph.names[node] for node in watched), *columns)),
    )


def _places(scores: NDArray[Any], nodes: list[int]) -> NDArray[np.intp]:
    not_above: NDArray[np.intp] = np.sort(scores).searchsorted(scores[nodes] + _TIE, side="right")
    return 1 + len(scores) - not_above


def _rewired(graph: Graph, changes: int, chance: np.random.Generator) -> Graph:
    matrix = graph.matrix.copy()
    edges = chance.choice(graph.edge_count, changes, replace=False)
    sources = matrix.indptr.searchsorted(edges, side="right") - 1
    offsets = 1 + chance.integers(max(1, graph.node_count - 1), size=changes)
    matrix.indices[edges] = (sources + offsets) % max(1, graph.node_count)
    matrix.has_sorted_indices = matrix.has_canonical_format = False
    matrix.sum_duplicates()
    return replace(graph, matrix=matrix, edge_attributes={}, known_hosts=graph.hosts)
