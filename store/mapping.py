"""A mapped graph built from an edge list of any size, or from chunks of arrays."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray

from hubwalk.core.errors import UsageError
from hubwalk.core.graph import checked_edges
from hubwalk.core.progress import OnWork
from hubwalk.core.threads import hand_back_memory
from hubwalk.store import hashing
from hubwalk.store.diskarrays import DiskArray, slices
from hubwalk.store.edgecolumns import tidied
from hubwalk.store.edgelist import read_cells
from hubwalk.store.edgesort import EdgeBlock, in_order
from hubwalk.store.hashing import ABSENT
from hubwalk.store.listedpages import distinct_names
from hubwalk.store.mappedgraph import MappedGraph
from hubwalk.store.nametable import MappedNames, NameTable, Words, in_batches, mapped_names
from hubwalk.store.nodetables import another_name, listed_nodes, none_listed


def graph_of_chunks(
    chunks: Iterable[Sequence[ArrayLike]], names: Iterable[str] | None, self_loops: bool
) -> MappedGraph:
    """Each chunk is as the arguments of `Graph.from_edges`."""
    known, needed = None if names is None else mapped_names(names), 0

    def blocks() -> Iterator[EdgeBlock]:
        nonlocal needed
        for chunk in chunks:
            if not (isinstance(chunk, tuple | list) and len(chunk) in (2, 3)):
                raise UsageError(
                    "Give each chunk as (sources, targets) or (sources, targets, weights)."
                )
            sources, targets, weights, size = checked_edges(
                chunk[0], chunk[1], chunk[2] if chunk[2:] else None, known
            )
            needed = max(needed, size)
            for part in slices(len(sources)):
                values = None if weights is None else weights[part]
                block = _with_weight(EdgeBlock(sources[part], targets[part], values))
                yield block if self_loops else block.only(block.sources != block.targets)

    edges = in_order(blocks())
    return MappedGraph.of_blocks(edges, range(needed) if known is None else known)


def graph_of_list(
    path: Path, node_list: Path | None, reversed_hosts: bool, on_progress: OnWork | None
) -> tuple[MappedGraph, MappedNames | None]:
    """The graph that the list gives in memory, and the nodes' ids if a node list names them."""
    table = NameTable()

    def blocks() -> Iterator[EdgeBlock]:
        for sources, targets, weights in read_cells(path, on_progress=on_progress):
            numbers = table.add(Words(*hashing.interleaved(*_words(sources), *_words(targets))))
            yield _with_weight(EdgeBlock(numbers[::2], numbers[1::2], weights))

    edges, ids = in_order(blocks()), table.finished()
    pa.default_memory_pool().release_unused()
    hand_back_memory()
    if (tidy := tidied(_cells(ids))) is not None:
        table = NameTable()
        edges, ids = _renumbered(edges, _added(table, map(_words, tidy))), table.finished()
    names = ids
    if node_list is not None:
        numbers, ids, names = _with_node_list(node_list, ids, reversed_hosts)
        edges = _renumbered(edges, numbers)
    graph = MappedGraph.of_blocks(edges, names)
    hand_back_memory()
    return graph, None if ids is names else ids


def _with_weight(block: EdgeBlock) -> EdgeBlock:
    return block if block.values is None else block.only(block.values != 0)


def _words(cells: pa.Array) -> Words:
    _, ends, text = cells.buffers()
    ends = np.frombuffer(ends, np.int64, cells.offset + len(cells) + 1)[cells.offset :]
    return Words(np.frombuffer(text or b"", np.uint8), ends).frozen()


def _cells(names: MappedNames) -> pa.Array:
    text, ends = map(pa.py_buffer, names.words)
    return pa.Array.from_buffers(pa.large_string(), len(names), [None, ends, text])


def _added(table: NameTable, parts: Iterable[Words]) -> NDArray[np.int32]:
    numbers = DiskArray(np.int32)
    for words in parts:
        numbers.add(table.add(words))
    return numbers.array


def _renumbered(edges: Iterable[EdgeBlock], numbers: NDArray[np.int32]) -> Iterator[EdgeBlock]:
    return in_order(EdgeBlock(numbers[a], numbers[b], values) for a, b, values in edges)


def _with_node_list(
    path: Path, used: MappedNames, reversed_hosts: bool
) -> tuple[NDArray[np.int32], MappedNames, MappedNames]:
    """The new numbers of the ids in use, all ids, and all names. The listed nodes come first."""
    ids, names = NameTable(), NameTable()

    def name(new: dict[str, str]) -> None:
        words = Words.of(new.values())
        if len(set(new.values())) < len(new) or (names.names.numbers(words) != ABSENT).any():
            words = Words.of(distinct_names(new, names.names))
        names.add(words)

    for rows in listed_nodes(path, used.__contains__, reversed_hosts):
        count, new = len(ids), dict[str, str]()
        numbers = ids.add(Words.of(node for _, node, _ in rows))
        for (line, node, label), number in zip(rows, numbers.tolist(), strict=True):
            above = new.setdefault(node, label) if number >= count else names.names[number]
            if above != label and not above.startswith(f"{label} ({node})"):
                raise another_name(path, line, node)
        name(new)
    listed, (text, ends) = len(ids), used.words
    parts = (Words(text, ends[part.start : part.stop + 1]) for part in slices(len(used)))
    numbers = _added(ids, parts)
    if len(used) and len(ids) == listed + len(used):
        raise none_listed(path, used[0])
    all_ids = ids.finished()
    for batch in in_batches(range(listed, len(all_ids))):
        name({it: it for it in all_ids[batch[0] : batch[-1] + 1]})
    return numbers, all_ids, names.finished()
