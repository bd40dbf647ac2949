import networkx as nx
import numpy as np
import pytest

import hubwalk
from hubwalk.analysis import Graph, hits, pagerank
from hubwalk.core.errors import NotConverged, UsageError
from support import data_file


def random_graphs():
    for seed in range(15):
        chance = np.random.default_rng(seed)
        size = int(chance.integers(5, 60))
        sources, targets = chance.integers(size, size=(2, 3 * size))
        graph = Graph.from_edges(
            sources, targets, chance.integers(1, 9, 3 * size), self_loops=seed % 2
        )
        yield graph, nx.from_scipy_sparse_array(graph.matrix, create_using=nx.DiGraph)


def test_the_textbook_example():
    edges = ["AB", "AC", "BC", "CA", "DC"]
    sources, targets = (["ABCD".index(edge[end]) for edge in edges] for end in (0, 1))
    scores = pagerank(Graph.from_edges(sources, targets, names="ABCD")).as_dict()
    expected = nx.pagerank(nx.DiGraph(map(tuple, edges)), tol=1e-15, max_iter=1000)
    assert scores == pytest.approx(expected, abs=1e-10)
    assert scores["D"] == pytest.approx(0.0375, abs=1e-15)


@pytest.mark.parametrize("tolerance", [1e-3, 1e-10])
def test_pagerank_is_within_the_bound_that_it_reports(tolerance):
    for graph, peer in random_graphs():
        ranking = pagerank(graph, damping=0.9, tolerance=tolerance)
        expected = nx.pagerank(peer, alpha=0.9, tol=1e-16, max_iter=5000)
        error = sum(abs(ranking.scores[node] - score) for node, score in expected.items())
        assert error - 1e-13 <= ranking.residual <= tolerance


def test_hits_agrees_with_networkx():
    for graph, peer in random_graphs():
        result, (hubs, authorities) = hits(graph), nx.hits(peer, tol=1e-14, max_iter=5000)
        assert result.hubs.as_dict() == pytest.approx(hubs, abs=1e-9)
        assert result.authorities.as_dict() == pytest.approx(authorities, abs=1e-9)


def test_hits_splits_a_tie_evenly():
    result = hits(Graph.from_edges([0, 1, 3, 4], [2, 2, 5, 5]))
    assert result.authorities.scores == pytest.approx([0, 0, 0.5, 0, 0, 0.5])
    assert [row.node for row in result.top(2)] == [2, 5]


def test_graphs_without_edges():
    assert pagerank(Graph.from_edges([], [])).top() == []
    lonely = Graph.from_edges([0], [0], names=["a", "b"])
    assert pagerank(lonely).top() == [("a", 0.5), ("b", 0.5)]
    assert hits(lonely).top() == [("a", 0, 0), ("b", 0, 0)]


def test_repeated_edges_add_up_and_self_loops_go():
    graph = Graph.from_edges([0, 0, 1, 2], [1, 1, 1, 1], names="abc")
    assert list(graph.edges()) == [("a", "b", 2), ("c", "b", 1)]
    assert list(graph.grouped("xyx").edges()) == [("x", "y", 3)]


def test_not_converging_is_an_error():
    graph, _ = next(random_graphs())
    with pytest.raises(NotConverged):
        pagerank(graph, max_rounds=2)


@pytest.mark.parametrize(
    "arguments",
    [([0], [1, 2]), ([-1], [0]), (["a"], ["b"]), ([0], [1], [-1]), ([0], [1], [np.nan])],
)
def test_bad_edges_are_refused(arguments):
    with pytest.raises(UsageError):
        Graph.from_edges(*arguments)


def test_a_published_graph():
    graph = hubwalk.load_graph(data_file("graphs/harvard500.edges.tsv.xz"))
    assert pagerank(graph).top(1) == [("0", pytest.approx(0.0842755958, abs=1e-9))]
