from collections import Counter

import igraph
import networkx as nx
import numpy as np
import pytest

from graphs import named, peer_of, random_graphs
from hubwalk import analysis
from hubwalk.analysis import Graph, authority, eigengap, hits, pagerank, surfer, visit_shares
from hubwalk.core.errors import NotConverged, UsageError


@pytest.fixture(params=["scipy", "numba"])
def engine(request, monkeypatch):
    """Small graphs take the way of large ones too."""
    if request.param == "numba":
        for module in authority, surfer:
            monkeypatch.setattr(module, "COMPILED_FROM_EDGES", 1)


def distance(scores, expected):
    return sum(abs(scores[node] - score) for node, score in expected.items())


def test_the_textbook_example():
    scores = pagerank(named("AB AC BC CA DC")).as_dict()
    expected = nx.pagerank(
        nx.DiGraph(map(tuple, "AB AC BC CA DC".split())), tol=1e-15, max_iter=999
    )
    assert scores == pytest.approx(expected, abs=1e-10)
    assert scores["D"] == pytest.approx(0.0375, abs=1e-15)


@pytest.mark.parametrize("tolerance", [1e-3, 1e-10])
@pytest.mark.parametrize("jump", [None, {0: 1, 3: 2.5}])
def test_pagerank_is_within_the_bound_that_it_reports(engine, tolerance, jump):
    for graph, peer in *random_graphs(), *random_graphs(links=1):
        ranking = pagerank(graph, damping=0.9, jump=jump, tolerance=tolerance)
        expected = nx.pagerank(peer, alpha=0.9, personalization=jump, tol=1e-16, max_iter=5000)
        assert distance(ranking.scores, expected) - 1e-13 <= ranking.residual <= tolerance
        assert ranking.scores.min() >= 0


@pytest.mark.parametrize("step", [1, -1])
def test_pagerank_on_a_ring_of_several_windows(engine, step):
    nodes = np.arange(10_000)
    scores = pagerank(Graph.from_edges(nodes, (nodes + step) % len(nodes)), jump=[0]).scores
    assert np.abs(scores[nodes * step] - 0.15 * 0.85**nodes).sum() <= 1e-10


def test_a_graph_that_is_large_enough_for_the_kernels_agrees_with_igraph():
    chance = np.random.default_rng(0)
    size = authority._NODES_IN_CACHE + 1
    sources = chance.integers(size, size=1_100_000)
    targets = (size * chance.random(len(sources)) ** 3).astype(int)
    graph = Graph.from_edges(sources, targets)
    peer = igraph.Graph(size, np.c_[graph.sources(), graph.matrix.indices], directed=True)
    expected = peer.pagerank(weights=graph.matrix.data.tolist())
    assert np.abs(pagerank(graph, tolerance=1e-8).scores - expected).sum() <= 1e-8
    authorities = np.ones(graph.node_count)
    for _ in range(30):
        authorities = graph.matrix.T @ (graph.matrix @ (authorities / authorities.sum()))
    assert hits(graph).authorities.scores == pytest.approx(
        authorities / authorities.sum(), abs=1e-9
    )


def star(size):
    leaves = np.arange(1, size)
    return Graph.from_edges(np.r_[leaves, 0 * leaves], np.r_[0 * leaves, leaves])


def test_pagerank_on_stars(engine):
    for size in *range(2, 40), 100_000:
        centre = 0.15 * (1 + 0.85 * (size - 1)) / size / (1 - 0.85**2)
        assert pagerank(star(size)).scores[0] == pytest.approx(centre, abs=1e-10)
        assert pagerank(star(size), jump=0).scores[0] == pytest.approx(1 / 1.85, abs=1e-10)


def test_the_ways_to_give_a_jump_agree():
    graph = named("ab bc ca cd")
    graph = Graph(graph.matrix, graph.names, {"relevance": np.array([0.5, 0, 0.5, 0])})
    expected = pytest.approx(pagerank(graph, jump={"a": 3, "c": 3}).scores)
    assert pagerank(graph, jump=["c", "a", "c"]).scores == expected
    assert pagerank(graph, jump=np.array([1.0, 0, 1, 0])).scores == expected
    assert analysis.topic_pagerank(graph).scores == expected


@pytest.mark.parametrize(
    "jump", [[], ["x"], {"a": 0}, {"a": 1, "b": -1}, {"a": np.nan}, np.ones(9)]
)
def test_bad_jumps_are_refused(jump):
    with pytest.raises(UsageError):
        pagerank(named("ab"), jump=jump)


def test_hits_agrees_with_networkx(engine):
    for graph, peer in random_graphs():
        result, (hubs, authorities) = hits(graph), nx.hits(peer, tol=1e-14, max_iter=5000)
        assert distance(result.hubs.scores, hubs) <= 1e-9
        assert distance(result.authorities.scores, authorities) <= 1e-9


def test_the_eigengap_agrees_with_a_dense_solver():
    for graph, _ in *random_graphs(), *random_graphs(links=0.5), (named("ab"), None):
        first, second, *_ = np.linalg.svd(graph.matrix.toarray(), compute_uv=False) ** 2
        assert eigengap(graph) == pytest.approx(1 - second / first, abs=1e-5)


def test_hits_splits_a_tie_evenly(engine):
    graph = Graph.from_edges([0, 1, 3, 4], [2, 2, 5, 5])
    assert hits(graph).authorities.scores == pytest.approx([0, 0, 0.5, 0, 0, 0.5])
    assert [row.node for row in hits(graph).top(2)] == [2, 5]
    assert eigengap(graph) == 0


def test_hits_resolves_a_near_tie():
    graph = Graph.from_edges([0, 1, 3, 4], [2, 2, 5, 5], [1, 1, 1, 1.00001])
    assert hits(graph).authorities.scores[5] == pytest.approx(1, abs=1e-9)


@pytest.mark.parametrize("scale", [1e-99, 1e99])
def test_the_scale_of_the_weights_does_not_matter(engine, scale):
    graph, _ = next(random_graphs())
    scaled = graph.weighted(graph.matrix.data * scale)
    assert pagerank(scaled).scores == pytest.approx(pagerank(graph).scores, abs=1e-9)
    assert hits(scaled).hubs.scores == pytest.approx(hits(graph).hubs.scores, abs=1e-9)


def test_a_neighbourhood_caps_the_back_set_and_drops_links_within_a_host():
    start = "http://a.test/start"
    graph = named(
        [
            *((f"http://fan{n}.test/", start) for n in range(5)),
            *((f"http://a.test/{n}", start) for n in range(20)),
            *((start, target) for target in ("http://a.test/next", "http://b.test/")),
            ("http://a.test/next", "http://b.test/"),
            ("http://b.test/", "http://far.test/"),
        ]
    )
    base = analysis.neighbourhood(graph, start, max_back=3)
    assert Counter(name[7:10] for name in base.names) == {"a.t": 2, "b.t": 1, "fan": 3}
    assert Counter(to for _, to, _ in base.edges()) == {start: 3, "http://b.test/": 2}
    assert analysis.neighbourhood(graph, [start]).node_count == graph.node_count - 1


def test_in_degree_counts_only_other_sites():
    target = "http://a.test/"
    sources = "a.test/1 www.a.test/2 b.test/1 b.test/2 www.b.test/ c.a.test/ label".split()
    graph = named([(source, target) for source in [*sources, "b.test/1"]])
    assert analysis.in_degree(graph).top(1) == [(target, 5)]
    assert analysis.linking_sites(graph).top(1) == [(target, 3)]


def test_cocitation_agrees_with_igraph():
    for graph, peer in random_graphs():
        peer = igraph.Graph.from_networkx(peer).simplify()
        counts, degrees = peer.cocitation()[0], peer.indegree()
        found = analysis.similar(graph, 0, 0)
        assert {it.node: it.cocitations for it in found} == +Counter(dict(enumerate(counts)))
        cosines = [counts[it.node] / np.sqrt(degrees[0] * degrees[it.node]) for it in found]
        assert [it.score for it in found] == pytest.approx(sorted(cosines, reverse=True))


def test_a_long_walk_approaches_the_stationary_shares():
    visits = visit_shares(named("ge gh eb bd dg de hf hd fe"))
    expected = {"d": 0.276, "b": 0.241, "e": 0.241, "g": 0.138, "h": 0.069, "f": 0.034}
    assert visits.as_dict() == pytest.approx(expected, abs=0.002)
    assert visits.damping == 1


@pytest.mark.parametrize("jump", [None, {0: 1, 3: 2}])
def test_a_damped_walk_approaches_pagerank_and_knows_its_error(jump):
    ratios = []
    for graph, peer in random_graphs():
        visits = visit_shares(graph, steps=50_000, damping=0.8, jump=jump)
        expected = nx.pagerank(peer, alpha=0.8, personalization=jump, tol=1e-12, max_iter=999)
        ratios.append(distance(visits.scores, expected) / visits.residual)
    assert 0.7 < np.mean(ratios) < 1.4


def test_a_walk_jumps_by_default_only_where_it_could_be_trapped():
    assert visit_shares(named("ab bc"), steps=100).damping == 1
    assert visit_shares(named("ab bc cb"), steps=100).damping == 0.85


def test_stability_tells_a_clear_lead_from_a_close_race():
    stars = [
        (f"{hub}{n}", hub) for hub, fans in (("a", 90), ("b", 30), ("c", 29)) for n in range(fans)
    ]
    graph = named(stars)
    still = analysis.stability(graph, analysis.in_degree, top=2, changes=0)
    assert (still.overlap, still.largest_move) == (1, 0)
    lead, second = analysis.stability(graph, analysis.in_degree, top=2, changes=30, trials=30).top
    assert lead == ("a", 1, 1, 1, 1)
    assert second[:4] == ("b", 2, 2, 3)
    assert 0.4 < second.stays < 0.95


def test_spam_mass_agrees_with_networkx():
    for graph, peer in random_graphs(5):
        plain, trust = (
            np.array([*nx.pagerank(peer, personalization=jump, tol=1e-15, max_iter=999).values()])
            for jump in (None, {0: 1, 1: 1})
        )
        found = analysis.spam_mass(graph, [0, 1])
        assert found.mass == pytest.approx((plain - trust) / plain, abs=1e-7)
        assert found.top(1)[0].node == (plain - trust).argmax()


def test_not_converging_is_an_error(engine):
    graph, _ = next(random_graphs())
    with pytest.raises(NotConverged):
        pagerank(graph, max_rounds=2)
    with pytest.raises(NotConverged):
        hits(graph, max_rounds=2)


def test_graphs_without_edges():
    assert pagerank(Graph.from_edges([], [])).top() == []
    lonely = Graph.from_edges([0], [0], names=["a", "b"])
    assert pagerank(lonely).top() == [("a", 0.5), ("b", 0.5)]
    assert hits(lonely).top() == [("a", 0, 0), ("b", 0, 0)]
    assert peer_of(lonely).number_of_edges() == 0
