"""Communities of a whole graph, by Leiden (Traag, Waltman and van Eck, 2019)."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import graspologic_native
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from hubwalk.analysis.ranking import COMPILED_FROM_EDGES, best_first, random_numbers
from hubwalk.analysis.structure import numbered_by_size
from hubwalk.core.errors import UsageError
from hubwalk.core.graph import Graph, Node, looked_up
from hubwalk.core.partition import NO_GROUP

_EDGES_OF_ALL_TRIALS = 400_000  # a small graph can afford the best of several
_MOST_TRIALS = 8


@dataclass(frozen=True, eq=False)
class Communities:
    """Links count in both directions."""

    names: Sequence[str] | Sequence[int] = field(repr=False)
    membership: NDArray[np.int32]  # each node's, from 0 by falling size; -1 for none
    inside: NDArray[np.float64]  # the weight of each node's links within its community
    outside: NDArray[np.float64]
    modularity: float

    @property
    def sizes(self) -> list[int]:
        sizes: list[int] = np.bincount(self.membership + 1)[1:].tolist()
        return sizes

    def order(self, most: int = 0) -> NDArray[np.intp]:
        """Node numbers by community, the best linked within it first; `most` of each, or all."""
        order = np.lexsort((-self.inside, self.membership))
        groups = self.membership[order]
        places = np.arange(len(order)) - groups.searchsorted(groups)
        return order.compress((groups != NO_GROUP) & (places < (most or len(order))))

    def members(self, community: int = 0) -> list[Node]:
        """In that order."""
        nodes = np.flatnonzero(self.membership == community)
        return [self.names[nodes[at]] for at in best_first(self.inside[nodes])]

    def as_dict(self) -> dict[Node, int]:
        return {self.names[node]: int(self.membership[node]) for node in self.order().tolist()}


def leiden(graph: Graph, *, resolution: float = 1.0, random_seed: int = 0) -> Communities:
    """Connected communities of high modularity. A higher resolution gives smaller ones.

    A node without links is a community of its own.
    """
    if not 0 < resolution < np.inf:
        raise UsageError(f"The resolution cannot be {resolution}. Give one above 0, such as 1.")
    if graph.edge_count >= COMPILED_FROM_EDGES:
        from hubwalk.analysis.largeleiden import large_leiden, split_weights

        matrix = graph.matrix
        membership = numbered_by_size(large_leiden(matrix, resolution, random_numbers(random_seed)))
        weights = split_weights((matrix.indptr, matrix.indices, matrix.data), membership)
        return Communities(graph.names, membership, *weights, _modularity(membership, *weights))
    ties = undirected(graph)
    membership = numbered_by_size(leiden_labels(ties, resolution, random_seed))
    return Communities(graph.names, membership, *measures(ties, membership))


def undirected(graph: Graph) -> csr_array:
    """The weights of both directions added up, without self-loops."""
    matrix = graph.without_self_loops().matrix
    return matrix + matrix.T.tocsr()


def leiden_labels(
    ties: csr_array, resolution: float, random_seed: int, *, by_density: bool = False
) -> NDArray[np.intp]:
    """`by_density` makes the resolution the least density of a community (the Potts model)."""
    seed, size = int(random_numbers(random_seed).integers(2**63)), ties.shape[0]
    labels = np.arange(size, 2 * size)
    linked = np.flatnonzero(np.diff(ties.indptr))
    if len(linked):
        ties = ties[linked][:, linked] if len(linked) < size else ties
        _, found = graspologic_native.leiden_csr(
            ties.indptr.astype(np.int64),
            ties.indices.astype(np.int32, copy=False),
            ties.data / ties.data.mean(),
            len(linked),
            resolution=resolution,
            iterations=2,
            use_modularity=not by_density,
            seed=seed,
            trials=min(max(1, _EDGES_OF_ALL_TRIALS // ties.nnz), _MOST_TRIALS),
        )
        labels[linked[list(found)]] = list(found.values())
    return labels


def measures(
    ties: csr_array, membership: NDArray[np.int32]
) -> tuple[NDArray[np.float64], NDArray[np.float64], float]:
    """Each node's weight inside and outside its community, and the modularity."""
    is_inside = np.repeat(membership, np.diff(ties.indptr)) == looked_up(membership, ties.indices)
    ones = np.ones(len(membership))
    inside, outside = (
        csr_array((ties.data * chosen, ties.indices, ties.indptr), ties.shape) @ ones
        for chosen in (is_inside, ~is_inside)
    )
    return inside, outside, _modularity(membership, inside, outside)


def _modularity(
    membership: NDArray[np.int32], inside: NDArray[np.float64], outside: NDArray[np.float64]
) -> float:
    if not (total := inside.sum() + outside.sum()):
        return 0.0
    shares = np.bincount(membership + 1, inside + outside) / total
    return float(inside.sum() / total - shares @ shares)
