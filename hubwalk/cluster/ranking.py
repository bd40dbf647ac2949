"""PageRank by row blocks. Actors hold the blocks, and the driver the scores.

The machines share no disk, so each block is sent to its actor, once.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import cycle
from typing import Any

import numpy as np

from hubwalk.analysis.kernels import Indexes, follow_links, shares_of
from hubwalk.analysis.ranking import Vector, kernel_arrays
from hubwalk.analysis.surfer import Follow
from hubwalk.cluster.connection import connected
from hubwalk.core.errors import HubwalkError
from hubwalk.core.graph import Graph

_AT_ONCE = 1 << 20  # edges or scores in a message, so that Ray's object store stays small
_UNDER_WAY = 8  # messages
_MOST_ON_A_MACHINE = 4  # each sends a number for every node in every round


class RowBlocks:
    """An actor. Ray runs its calls in the order in which they were made."""

    def __init__(self, node_count: int) -> None:
        self._blocks: dict[int, tuple[Indexes, Indexes, Vector | None, Vector]] = {}
        self._following = np.zeros(node_count)

    def hold(
        self, first_row: int, starts: Indexes, targets: Indexes, weights: Vector | None
    ) -> None:
        # What comes lies in the object store, and would stay there.
        starts, weights = starts - starts[0], None if weights is None else weights.copy()
        self._blocks[first_row] = starts, targets.copy(), weights, shares_of(starts, weights, 1.0)

    def follow(self, first_row: int, damped_scores: Vector) -> None:
        follow_links(*self._blocks[first_row], damped_scores, self._following)

    def hand_over(self, nodes: slice) -> Vector:
        received = self._following[nodes].copy()
        self._following[nodes] = 0
        return received


class _Spread:
    def __init__(self, ray: Any, graph: Graph) -> None:
        self._ray, self._graph = ray, graph
        self.actors: list[Any] = []
        self._holders: list[tuple[slice, Any]] = []

    def __call__(self, scores: Vector, damping: float) -> Vector:
        if not self._holders:  # not before the arguments of PageRank have passed
            self._send_blocks()
        self._finish(
            actor.follow.remote(rows.start, damping * scores[rows]) for rows, actor in self._holders
        )
        following = np.zeros(len(scores))
        parts = [slice(at, at + _AT_ONCE) for at in range(0, len(scores), _AT_ONCE)]
        asked = [(part, actor) for part in parts for actor in self.actors]
        answers = self._answers(actor.hand_over.remote(part) for part, actor in asked)
        for (part, _), received in zip(asked, answers, strict=True):
            following[part] += received
        return following

    def _send_blocks(self) -> None:
        from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

        graph, ray = self._graph, self._ray
        places = [
            machine["NodeID"]
            for turn in range(_MOST_ON_A_MACHINE)
            for machine in ray.nodes()
            if machine["Alive"] and turn < machine["Resources"].get("CPU", 0)
        ]
        if not places:
            raise HubwalkError("No machine of the cluster offers a core. Add one to it.")
        blocks = list(graph.row_blocks(min(_AT_ONCE, graph.edge_count // len(places) + 1)))
        # They reserve no core, or they would wait for ever beside a crawl that holds them all.
        kind = ray.remote(num_cpus=0)(RowBlocks)
        for place in places[: len(blocks)]:
            placed = kind.options(scheduling_strategy=NodeAffinitySchedulingStrategy(place, False))
            self.actors.append(placed.remote(graph.node_count))
        self._holders = [(rows, it) for (rows, _), it in zip(blocks, cycle(self.actors))]
        starts, targets, weights = kernel_arrays(graph)
        self._finish(
            actor.hold.remote(
                rows.start,
                starts[rows.start : rows.stop + 1],
                targets[edges],
                None if weights is None else weights[edges],
            )
            for (rows, edges), actor in zip(blocks, cycle(self.actors))
        )

    def _answers(self, calls: Iterable[Any]) -> Iterator[Any]:
        """In order, so that sums repeat exactly. Calls are made only a few ahead."""
        under_way: deque[Any] = deque()
        for call in calls:
            under_way.append(call)
            if len(under_way) >= max(_UNDER_WAY, 2 * len(self.actors)):
                yield self._ray.get(under_way.popleft())
        while under_way:
            yield self._ray.get(under_way.popleft())

    def _finish(self, calls: Iterable[Any]) -> None:
        deque(self._answers(calls), maxlen=0)


@contextmanager
def spread_over(address: str, graph: Graph) -> Iterator[Follow]:
    """What `pagerank` takes as `follow`, for any number of runs on this graph."""
    with connected(address) as ray:
        spread = _Spread(ray, graph)
        try:
            yield spread
        except ray.exceptions.RayError as error:
            cause = str(error).strip().splitlines()[-1 if hasattr(error, "cause") else 0][:200]
            raise HubwalkError(
                f"The cluster lost a block of the graph: {cause.rstrip('.')}. Check that its "
                "machines have this version of hubwalk and enough memory, and rank again."
            ) from None
        finally:
            for actor in spread.actors:
                ray.kill(actor)
