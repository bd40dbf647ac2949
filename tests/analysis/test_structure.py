import re
from collections import Counter

import networkx as nx
import numpy as np
import pytest

from graphs import named, published, random_graphs
from hubwalk import analysis
from hubwalk.analysis import Graph, bowtie, pagerank, shape
from hubwalk.analysis.structure import PARTS
from hubwalk.core.errors import UsageError
from support import data_file


def test_every_part_of_the_bow_tie():
    graph = named("ab ba ia bo it to ix yo zx pq")
    parts = dict(zip(graph.names, (PARTS[part] for part in bowtie(graph)), strict=True))
    expected = {"core": "ab", "in": "i", "out": "o", "tubes": "t", "tendrils": "xyz"}
    assert parts == dict.fromkeys("pq", "disconnected") | {
        node: part for part, nodes in expected.items() for node in nodes
    }


def test_the_shape_agrees_with_networkx():
    for graph, peer in random_graphs(40, links=1.4):
        found, parts = shape(graph), bowtie(graph)
        strong = sorted(map(len, nx.strongly_connected_components(peer)))
        weak = sorted(map(len, nx.weakly_connected_components(peer)))
        for summary, sizes in (found.strong_components, strong), (found.weak_components, weak):
            assert (summary.count, summary.largest) == (len(sizes), sizes[-1])
        core, before, after, tubes, _, apart = (set(np.flatnonzero(parts == n)) for n in range(6))
        first = min(core)
        assert len(core) == strong[-1]
        assert (before, after) == (
            nx.ancestors(peer, first) - core,
            nx.descendants(peer, first) - core,
        )
        assert apart == set(peer) - nx.node_connected_component(peer.to_undirected(), first)
        assert tubes == {
            node
            for node in set(peer) - core - before - after
            if nx.ancestors(peer, node) & before and nx.descendants(peer, node) & after
        }
        assert found.in_degree.most == max(degree for _, degree in peer.in_degree)
        assert found.dead_ends == sum(not degree for _, degree in peer.out_degree)
        peer.remove_edges_from(list(nx.selfloop_edges(peer)))
        assert found.reciprocity == pytest.approx(nx.overall_reciprocity(peer))


def test_levels_and_top_level_domains():
    pairs = [
        "a.org/1 a.org/2",
        "a.org/2 x.b.uk/",
        "y.b.uk/ a.org/1",
        "a.org/1 y.b.uk/",
        "me a.org/1",
    ]
    found = shape(named(map(str.split, pairs)))
    assert found.tld_links == {"org": {"uk": 2, "org": 1}, "uk": {"org": 1}, "me": {"org": 1}}
    outlines = {name: (it.nodes, it.edges, it.bowtie["core"]) for name, it in found.levels.items()}
    assert outlines == {"host": (4, 4, 2), "domain": (3, 3, 2), "tld": (3, 3, 2)}


def test_grouping_agrees_with_counting(monkeypatch):
    monkeypatch.setattr("hubwalk.core.graph._EDGES_AT_ONCE", 7)
    for graph, _ in random_graphs():
        groups = [str(node * 7 % 5) for node in graph.names]
        links, pages = Counter(), Counter()
        for source, target, weight in graph.edges():
            links[groups[source], groups[target]] += weight
        for source, group in {(source, groups[target]) for source, target, _ in graph.edges()}:
            pages[groups[source], group] += 1
        expected = {(*ends, weight, weight, pages[ends]) for ends, weight in links.items()}
        assert set(graph.grouped(groups, self_loops=True).edges(counts=True)) == expected
        assert set(graph.grouped(groups).edges(counts=True)) == {
            edge for edge in expected if edge[0] != edge[1]
        }


def test_a_graph_takes_any_sparse_matrix_of_weights():
    graph = named("ab ac")
    for matrix in graph.matrix.T, graph.matrix.T.tocoo().astype(np.float32):
        assert list(Graph(matrix, graph.names).edges()) == [("b", "a", 1), ("c", "a", 1)]
    with pytest.raises(UsageError):
        Graph(-graph.matrix, graph.names)


def test_repeated_edges_add_up_and_self_loops_go():
    graph = Graph.from_edges([0, 0, 1, 2], [1, 1, 1, 1], names="abc")
    assert list(graph.edges()) == [("a", "b", 2), ("c", "b", 1)]


@pytest.mark.parametrize(
    "arguments",
    [
        *(([0], [1, 2]), ([-1], [0]), (["a"], ["b"]), ([0], [2**40])),
        *(([0], [1], [weight]) for weight in (-1, np.nan, 1e300)),
    ],
)
def test_bad_edges_are_refused(arguments):
    with pytest.raises(UsageError):
        Graph.from_edges(*arguments)


@pytest.mark.parametrize(("size", "self_loops"), [(0, False), (1, False), (1, True)])
def test_every_method_takes_an_empty_or_one_node_graph(size, self_loops):
    graph = Graph.from_edges([0] * size, [0] * size, self_loops=self_loops)
    ones, loops = [1] * size, [int(self_loops)] * size
    assert pagerank(graph).scores.tolist() == ones
    assert analysis.visit_shares(graph, steps=100).scores.tolist() == ones
    assert analysis.hits(graph).hubs.scores.tolist() == loops
    assert analysis.in_degree(graph).scores.tolist() == [0] * size
    assert analysis.linking_sites(graph).scores.tolist() == [0] * size
    assert shape(graph).bowtie == dict.fromkeys(PARTS, 0) | {"core": size}
    assert analysis.leiden(graph).sizes == ones
    assert analysis.link_farms(graph) == []
    assert analysis.stability(graph).overlap == 1
    if size:
        assert analysis.flow_community(graph, 0).members() == [0]
        assert analysis.similar(graph, 0) == []
        assert analysis.spam_mass(graph, 0).mass.tolist() == [0]


@pytest.mark.parametrize("name", ["cnr-2000", "california", "polblogs", "harvard500"])
def test_the_reference_values_of_published_graphs(name):
    notes = data_file("graphs/SOURCES.txt").read_text().split(f"== {name} ==")[1].split("\n==")[0]
    counts, parts = (
        {key.strip(): int(value) for key, value in re.findall(r"([A-Za-z -]+) (\d+)", line)}
        for line in re.search(r"Computed:\n(.*)\nbow-tie:(.*)", notes).groups()
    )
    graph = published(name, self_loops=True)
    found = shape(graph)
    assert {
        "nodes": found.nodes,
        "edges": found.edges,
        "self-loops": found.self_loops,
        "dangling": found.dead_ends,
        "SCCs": found.strong_components.count,
        "WCCs": found.weak_components.count,
    }.items() <= counts.items()
    tendrils = sum(map(parts.pop, ["in-tendrils", "out-tendrils", "other-in-WCC"]))
    assert found.bowtie == parts | {"tendrils": tendrils}
    tops = re.findall(r"self-loops (kept|dropped):\n((?:  .*\n)+)", notes)
    assert tops
    for loops, rows in tops:
        top = pagerank(graph if loops == "kept" else graph.without_self_loops()).top(5)
        cells = map(str.split, rows.splitlines())
        expected = {(url[0] if url else node): float(score) for node, score, *url in cells}
        assert dict(top) == pytest.approx(expected, abs=2e-10)
