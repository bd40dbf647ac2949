"""A directed, weighted graph with named nodes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from hubwalk.core.errors import UsageError


@dataclass(frozen=True, eq=False)
class Graph:
    """`matrix[i, j]` is the weight of the edge from node i to node j."""

    matrix: csr_array
    names: Sequence[str] | Sequence[int]
    # Numbers about the nodes, such as pages fetched; they add up when nodes are grouped.
    attributes: Mapping[str, NDArray[Any]] = field(default_factory=dict)

    @classmethod
    def from_edges(
        cls,
        sources: ArrayLike,
        targets: ArrayLike,
        weights: ArrayLike | None = None,
        *,
        names: Sequence[str] | None = None,
        attributes: Mapping[str, NDArray[Any]] | None = None,
        self_loops: bool = False,
    ) -> Self:
        """From node numbers. Repeated edges add their weights; an edge of weight 0 is none.

        The nodes are those in `names`, or else 0 up to the highest number.
        """
        rows, columns = _node_numbers(sources), _node_numbers(targets)
        values = np.ones(len(rows)) if weights is None else np.asarray(weights, dtype=np.float64)
        if not rows.shape == columns.shape == values.shape:
            raise UsageError("Sources, targets and weights differ in length. Give one per edge.")
        if weights is not None and not (np.isfinite(values) & (values >= 0)).all():
            raise UsageError("An edge's weight is negative or not finite. Give weights from 0 up.")
        needed = 1 + int(max(rows.max(), columns.max())) if len(rows) else 0
        if names is not None and needed > len(names):
            raise UsageError(f"Node {needed - 1} has no name. Give at least {needed} names.")
        if not self_loops:
            values = np.where(rows == columns, 0.0, values)
        size = needed if names is None else len(names)
        matrix = csr_array((values, (rows, columns)), shape=(size, size))
        matrix.eliminate_zeros()
        return cls(matrix, range(size) if names is None else names, attributes or {})

    @property
    def node_count(self) -> int:
        return len(self.names)

    @property
    def edge_count(self) -> int:
        return int(self.matrix.nnz)

    def __repr__(self) -> str:
        return f"<Graph of {self.node_count:,} nodes and {self.edge_count:,} edges>"

    def numbered_edges(self) -> Iterator[tuple[int, int, float]]:
        """Source number, target number and weight, which is an int where it is whole."""
        edges = self.matrix.tocoo()
        weights = edges.data
        if (weights == np.floor(weights)).all() and weights.max(initial=0) < 2**53:
            weights = weights.astype(np.int64)
        for start in range(0, self.edge_count, 100_000):
            part = slice(start, start + 100_000)
            columns = (column[part].tolist() for column in (edges.row, edges.col, weights))
            yield from zip(*columns, strict=True)

    def edges(self) -> Iterator[tuple[str | int, str | int, float]]:
        """Source name, target name and weight."""
        names = self.names
        return ((names[i], names[j], weight) for i, j, weight in self.numbered_edges())

    def grouped(self, groups: Iterable[str], *, self_loops: bool = False) -> Self:
        """The graph between groups, given each node's. Edges and attributes add up."""
        numbers: dict[str, int] = {}
        group = np.fromiter((numbers.setdefault(name, len(numbers)) for name in groups), np.int64)
        edges = self.matrix.tocoo()
        return self.from_edges(
            group[edges.row],
            group[edges.col],
            edges.data,
            names=list(numbers),
            attributes={
                name: np.bincount(group, values, len(numbers)).astype(values.dtype)
                for name, values in self.attributes.items()
            },
            self_loops=self_loops,
        )


def _node_numbers(nodes: ArrayLike) -> NDArray[np.integer[Any]]:
    numbers = np.asarray(nodes)
    if numbers.size == 0:
        return np.empty(0, dtype=np.int32)
    if numbers.ndim != 1 or numbers.dtype.kind not in "iu" or numbers.min() < 0:
        raise UsageError("Nodes are whole numbers from 0 up. Give labels through `names`.")
    return numbers
