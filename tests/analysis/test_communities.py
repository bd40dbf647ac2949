from itertools import permutations

import networkx as nx
import numpy as np
import pytest

from graphs import named, planted_blocks, political_blogs, random_graphs
from hubwalk.analysis import Graph, flow_community, leiden, link_farms, spam_mass
from hubwalk.analysis.naming import label_groups


def ties_of(graph):
    ties = nx.from_scipy_sparse_array(graph.matrix + graph.matrix.T)
    ties.remove_edges_from(list(nx.selfloop_edges(ties)))
    return ties


def test_leiden_finds_connected_communities_as_good_as_those_of_networkx():
    for graph, _ in random_graphs(links=1.5):
        found, ties = leiden(graph), ties_of(graph)
        parts = [found.members(number) for number in range(len(found.sizes))]
        assert all(nx.is_connected(ties.subgraph(part)) for part in parts)
        assert found.sizes == sorted(map(len, parts), reverse=True)
        assert found.modularity == pytest.approx(nx.community.modularity(ties, parts))
        louvain = nx.community.louvain_communities(ties, seed=0)
        assert found.modularity >= nx.community.modularity(ties, louvain) - 0.01


def test_leiden_finds_planted_blocks_and_repeats_itself():
    graph, block = planted_blocks(0)
    membership = leiden(graph).membership
    assert len(set(zip(block, membership, strict=True))) == 10 == membership.max() + 1
    assert (leiden(graph).membership == membership).all()
    assert len(leiden(graph, resolution=20).sizes) > 10


def test_leiden_finds_the_two_political_camps():
    graph, is_left = political_blogs()
    for seed in range(3):
        membership = leiden(graph, random_seed=seed).membership
        agreement = ((membership == 0) == is_left)[membership < 2].mean()
        assert (membership < 2).mean() >= 0.9
        assert max(agreement, 1 - agreement) >= 0.93


def is_flakes(graph, found):
    ties, members = ties_of(graph), set(np.flatnonzero(found.membership == 0))
    return all(
        sum(it["weight"] * (1 if other in members else -1) for other, it in ties[node].items()) >= 0
        for node in members
        if not found.pinned[node]
    )


def fit(graph, truth, seed):
    """The lower of precision and recall, from four random seeds."""
    seeds = np.random.default_rng(seed).choice(np.flatnonzero(truth), 4, replace=False)
    found = flow_community(graph, [graph.names[node] for node in seeds])
    assert is_flakes(graph, found)
    assert set(np.flatnonzero(found.pinned)) == set(seeds)
    right = (truth & (found.membership == 0)).sum()
    return right / max(found.sizes[0], truth.sum())


@pytest.mark.parametrize("seed", range(4))
def test_max_flow_finds_a_political_camp(seed):
    graph, is_left = political_blogs()
    assert fit(graph, is_left ^ bool(seed % 2), seed) >= 0.9


@pytest.mark.parametrize("seed", range(4))
def test_max_flow_finds_a_planted_block(seed):
    graph, block = planted_blocks(seed)
    assert fit(graph, block == seed, seed) >= 0.95


@pytest.mark.parametrize("scale", [1, 1 / 8, 2**40])
def test_unpinned_members_link_more_inside_on_any_graph(scale):
    for graph, _ in *random_graphs(), *random_graphs(links=1):
        graph = graph.weighted(graph.matrix.data * scale)
        found = flow_community(graph, [0, 1])
        assert {0, 1} <= set(found.members())
        assert is_flakes(graph, found)


def test_iterations_add_the_best_members_as_seeds():
    graph, block = planted_blocks(0)
    once, twice = (flow_community(graph, [0, 1], iterations=count) for count in (1, 2))
    assert once.seeds == [0, 1]
    assert len(twice.seeds) == 4
    assert not block[twice.seeds].any()
    assert list(twice.inside[twice.members()]) == sorted(twice.inside[block == 0], reverse=True)


def test_two_cliques_with_a_bridge():
    graph = named([*permutations("abcde", 2), *permutations("vwxyz", 2), "ev"])
    assert sorted(flow_community(graph, "a").members()) == list("abcde")


def with_farm(graph, kind, size):
    """Its nodes come last. A few honest pages link to it, and it links to many."""
    chance, first = np.random.default_rng(0), graph.node_count
    farm, centres = range(first, first + size), {"star": 1, "two stars": 2}.get(kind, size)
    pairs = [(a, b) for a in farm for b in farm if a < b and a < first + centres]
    pairs = [pair for pair in pairs if kind != "sparse" or chance.random() < 0.4]
    edges = [*pairs, *((b, a) for a, b in pairs), *((a, chance.integers(first)) for a in farm)]
    edges += [(source, first) for source in chance.integers(first, size=5)]
    ends = np.c_[[graph.sources(), graph.matrix.indices], np.transpose(edges)]
    return Graph.from_edges(*ends), list(farm)


@pytest.mark.parametrize(
    ("kind", "size"), [("full", 6), ("full", 40), ("sparse", 40), ("star", 40), ("two stars", 60)]
)
@pytest.mark.parametrize("web", ["blocks", "blogs"])
def test_a_planted_link_farm_is_flagged_and_nothing_else(web, kind, size):
    honest, _ = planted_blocks(0) if web == "blocks" else political_blogs()
    assert link_farms(honest) == []
    graph, members = with_farm(honest, kind, size)
    [farm] = link_farms(graph)
    assert sorted(farm.members) == members
    assert link_farms(graph, trusted=members[:1]) == []
    trusted = np.argsort(-honest.in_degrees())[:50].tolist()
    assert spam_mass(graph, trusted).mass[members].mean() > 0.4


def test_a_sites_own_menu_and_a_graph_that_is_dense_throughout_are_no_farms():
    others = [(f"x{n}", f"x{n + 1}") for n in range(30)]
    assert not link_farms(named([*permutations([f"a.test/{n}" for n in range(9)], 2), *others]))
    assert link_farms(named([*permutations([f"a{n}.test/" for n in range(9)], 2), *others]))
    assert not link_farms(named(permutations("abcdefghi", 2)))
    assert link_farms(named(permutations("abcdefghijkl", 2)))


def test_a_label_names_what_sets_texts_apart_and_its_rule_picks_them_out():
    texts = [
        *(f"the barn owl hunts at night {n}" for n in range(6)),
        *(f"the heron waits at night {n}" for n in range(4)),
        *(f"the steam engine runs at night {n}" for n in range(5)),
        *("steam cooking", "steam baths", "search engine", "engine oil"),
    ]
    groups = np.repeat(np.int32([0, 1, 2]), [10, 5, 4])
    words = [[word for word in text.split() if word not in ("hunts", "runs")] for text in texts]
    labels = label_groups(words, groups, np.ones(len(texts)), [0, 1], {"the", "at"})
    assert labels[0].ngrams[0] == "barn owl"
    assert labels[0].rule in {
        f"{owl} OR {heron}" for owl in ("barn", "owl") for heron in ("heron", "waits")
    }
    assert labels[1].rule == '"steam engine"'
    assert labels[0][3:] == labels[1][3:] == (1, 1)


@pytest.mark.parametrize("resolution", [1.0, 3.0])
def test_the_compiled_leiden_is_as_good_as_the_librarys(monkeypatch, resolution):
    chance = np.random.default_rng(0)
    sources = chance.integers(600, size=5_000)
    nearby = sources // 30 * 30 + chance.integers(30, size=5_000)
    targets = np.where(chance.random(5_000) < 0.7, nearby, chance.integers(600, size=5_000))
    names = list(map(str, range(603)))
    graph = Graph.from_edges(
        sources, targets, 1e60 * chance.random(5_000), names=names, self_loops=True
    )
    theirs = leiden(graph, resolution=resolution)
    monkeypatch.setattr("hubwalk.analysis.communities.COMPILED_FROM_EDGES", 0)
    ours = leiden(graph, resolution=resolution)
    ties = ties_of(graph)
    parts = [np.flatnonzero(ours.membership == it).tolist() for it in range(len(ours.sizes))]
    assert ours.modularity == pytest.approx(nx.community.modularity(ties, parts))
    assert ours.modularity == pytest.approx(theirs.modularity, abs=0.01)
    assert all(nx.is_connected(ties.subgraph(part)) for part in parts)
    assert ours.sizes[-3:] == [1, 1, 1]
