"""PageRank on Ray, on a mapped graph and in memory."""

from importlib.util import find_spec

import igraph
import numpy as np
import pytest

import hubwalk
from hubwalk.analysis import Graph, pagerank, surfer


@pytest.mark.scenario
@pytest.mark.skipif(not find_spec("ray"), reason="needs the extra `cluster`")
def test_ray_mapped_and_memory_agree(tmp_path, monkeypatch):
    chance = np.random.default_rng(0)
    sources, targets = (5000 * chance.random((2, 30_000)) ** 2).astype(int)
    edges = sources, targets, chance.integers(1, 5, len(sources))
    graph, mapped = Graph.from_edges(*edges), hubwalk.build_graph(tmp_path / "g", [edges])
    peer = igraph.Graph(graph.node_count, [it[:2] for it in graph.edges()], directed=True)
    in_memory = pagerank(graph).scores
    monkeypatch.setattr(surfer, "COMPILED_FROM_EDGES", 1)
    monkeypatch.setattr("hubwalk.cluster.ranking._AT_ONCE", 4000)
    for scores in (
        hubwalk.rank(tmp_path / "g", cluster="local").scores,
        pagerank(mapped).scores,
        peer.pagerank(weights=graph.matrix.data.tolist()),
    ):
        assert np.abs(in_memory - scores).sum() < 1e-8
