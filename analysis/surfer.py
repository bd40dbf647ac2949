"""PageRank."""

import numpy as np

from hubwalk.analysis.ranking import Ranking, check_tolerance
from hubwalk.core.errors import NotConverged, UsageError
from hubwalk.core.graph import Graph


def pagerank(
    graph: Graph, *, damping: float = 0.85, tolerance: float = 1e-10, max_rounds: int = 10_000
) -> Ranking:
    """Share of a random surfer's time per node (Brin and Page, 1998). Scores sum to 1.

    `damping` is the chance of following a link, chosen by weight; some texts call 1 - damping
    "d". Otherwise, and from a node without out-links, the surfer jumps to any node alike.
    `residual` is a proven bound on the scores' L1 error, and is at most `tolerance`.
    """
    if not 0 <= damping < 1:
        raise UsageError(f"The damping cannot be {damping}. Give one from 0 to below 1.")
    check_tolerance(tolerance)
    size = graph.node_count
    if not size:
        return Ranking(graph.names, np.empty(0), 0, 0.0)
    out_weights = graph.matrix @ np.ones(size)
    passed_on = np.divide(damping, out_weights, out=np.zeros(size), where=out_weights > 0)
    incoming = graph.matrix.T
    scores = np.full(size, 1 / size)
    for rounds in range(1, max_rounds + 1):
        following = incoming @ (scores * passed_on)
        following += (1 - following.sum()) / size
        # Each round shrinks the error by the damping at least, so the last step bounds the rest.
        bound = float(np.abs(following - scores).sum()) * damping / (1 - damping)
        scores = following
        if bound <= tolerance:
            return Ranking(graph.names, scores, rounds, bound)
    raise NotConverged(
        f"PageRank did not reach {tolerance:g} in {max_rounds:,} rounds. "
        "Raise the tolerance or lower the damping."
    )
