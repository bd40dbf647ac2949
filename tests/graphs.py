"""Graphs for the tests of link analysis: random, planted and published."""

import lzma

import networkx as nx
import numpy as np

import hubwalk
from hubwalk.analysis import Graph
from support import data_file


def peer_of(graph):
    return nx.from_scipy_sparse_array(graph.matrix, create_using=nx.DiGraph)


def random_graphs(count=15, links=3):
    """Weighted, with dead ends and isolated nodes; every other one has self-loops."""
    for seed in range(count):
        chance = np.random.default_rng(seed)
        size = int(chance.integers(5, 60))
        sources, targets = chance.integers(size, size=(2, int(links * size)))
        weights = chance.integers(1, 9, len(sources))
        graph = Graph.from_edges(sources, targets, weights, self_loops=seed % 2)
        yield graph, peer_of(graph)


def named(edges, **options):
    """From pairs of names, or words like "ab" for an edge between one-letter nodes."""
    pairs = edges.split() if isinstance(edges, str) else list(edges)
    names = sorted({name for pair in pairs for name in pair})
    ends = ([names.index(pair[end]) for pair in pairs] for end in (0, 1))
    return Graph.from_edges(*ends, names=names, **options)


def planted_blocks(seed, blocks=10, size=100, inside=16, outside=2):
    """Each node has about so many links, in either direction."""
    block = np.arange(blocks * size) // size
    chances = np.where(block[:, None] == block, inside / size, outside / (len(block) - size))
    is_linked = np.random.default_rng(seed).random(chances.shape) < chances / 2
    return Graph.from_edges(*is_linked.nonzero()), block


def published(name, **options):
    if name != "cnr-2000":
        options["node_list"] = data_file(f"graphs/{name}.nodes.tsv.xz")
    return hubwalk.load_graph(data_file(f"graphs/{name}.edges.tsv.xz"), **options)


def political_blogs():
    """The largest component, and whether each blog is on the left."""
    graph = published("polblogs")
    with lzma.open(data_file("graphs/polblogs.nodes.tsv.xz"), "rt") as rows:
        is_left = np.array([row.split()[-1] == "left" for row in rows])
    largest = max(nx.weakly_connected_components(peer_of(graph)), key=len)
    is_kept = np.isin(np.arange(graph.node_count), list(largest))
    return graph.with_nodes(is_kept), is_left[is_kept]
