"""Drawings of graphs, and the figures of the overview."""

import lzma

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

import hubwalk
from hubwalk.analysis.backbone import MOST_TIERS, backbone
from hubwalk.analysis.structure import degree_tail
from hubwalk.atlas import Atlas
from hubwalk.core.graph import Graph
from support import crawl, data_file, response


def atlas_of(tmp_path, edges):
    (file := tmp_path / "edges.tsv").write_text("".join(f"n{a}\tn{b}\n" for a, b in edges))
    return Atlas(hubwalk.load_map(file))


def gaps(drawing):
    return pdist(np.column_stack([drawing.places.real, drawing.places.imag]))


def test_the_camps_of_polblogs_lie_apart():
    nodes = data_file("graphs/polblogs.nodes.tsv.xz")
    links = hubwalk.load_map(data_file("graphs/polblogs.edges.tsv.xz"), node_list=nodes)
    drawing = Atlas(links).drawing()
    with lzma.open(nodes, "rt") as lines:
        camps = dict(zip(links.graph.names, (it.split()[-1] for it in lines), strict=True))
    is_left = np.array([camps[it.name] == "left" for it in drawing.sites])
    left, right = drawing.places[is_left], drawing.places[~is_left]
    is_nearer_left = abs(drawing.places - left.mean()) < abs(drawing.places - right.mean())
    assert (is_nearer_left == is_left).mean() > 0.93
    spreads = [np.median(abs(it - it.mean())) for it in (left, right)]
    assert abs(left.mean() - right.mean()) > 1.3 * sum(spreads)
    assert len(drawing.sites) + drawing.unlinked == 1490


@pytest.mark.parametrize("seed", range(3))
def test_planted_groups_lie_together_and_discs_apart(tmp_path, seed):
    chance, size = np.random.default_rng(seed), 100 * 3**seed
    sources = chance.integers(size, size=8 * size)
    strays = chance.random(len(sources)) < 0.15
    targets = chance.zipf(1.3, len(sources)) % (size // 4) * 4 + (sources + strays) % 4
    atlas = atlas_of(tmp_path, zip(sources, targets, strict=True))
    drawing = atlas.drawing()
    groups = np.array([int(it.name[1:]) % 4 for it in drawing.sites])
    distances = squareform(gaps(drawing)) + 9 * np.eye(len(groups))
    assert (groups[distances.argmin(axis=1)] == groups).mean() > 0.85
    assert (distances > 0.95 * np.add.outer(drawing.radii, drawing.radii)).all()
    assert (atlas.drawing().places == drawing.places).all()


@pytest.mark.parametrize(
    "edges",
    [
        [(0, 0)],
        [(0, 1)],
        [(0, it) for it in range(1, 400)],
        [(it, it + 1) for it in range(0, 300, 2)],
        [(it, it + 1) for it in range(200)],
    ],
    ids=["loop", "pair", "star", "pairs", "chain"],
)
def test_odd_graphs_are_drawn_within_bounds(tmp_path, edges):
    drawing = atlas_of(tmp_path, edges).drawing()
    assert abs(drawing.places).max() < 2
    assert gaps(drawing).min(initial=1) > 1.5 * drawing.radii.min()


def test_the_backbone_has_each_nodes_strongest_ties():
    chance = np.random.default_rng(0)
    graph = Graph.from_edges(*chance.integers(40, size=(2, 900)))
    ranks, weights = chance.random(40), graph.matrix.toarray()
    both, expected = weights + weights.T, {}
    for node in range(40):
        others = sorted(np.flatnonzero(both[node]), key=lambda it: (-both[node, it], -ranks[it]))
        for tier, other in enumerate(others[:MOST_TIERS], 1):
            pair = frozenset([node, other])
            expected[pair] = min(tier, expected.get(pair, tier))
    ties = backbone(graph, ranks)
    assert {frozenset(it[:2]): it[2] for it in zip(*ties, strict=True)} == expected
    assert (weights[ties.sources, ties.targets] >= weights[ties.targets, ties.sources]).all()
    assert (ties.links == both[ties.sources, ties.targets]).all()


def test_a_degree_tail_counts_those_with_at_least_so_many():
    degrees = np.random.default_rng(0).zipf(1.6, 5_000) - 1
    tail = degree_tail(degrees, 30)
    assert tail[0][0] == 1 and tail[-1][0] == degrees.max() and len(tail) <= 30
    assert all(share == (degrees >= least).mean() for least, share in tail)
    assert degree_tail(np.zeros(3, int)) == []


def test_the_harvest_curve_follows_the_order_of_requests(birds):
    pages = sorted(birds[0].pages(), key=lambda it: it.fetched_at)
    curve = birds[0].harvest(7)
    assert len(curve) == 7 and curve[-1].pages == len(pages)
    for point in curve:
        found = [bool(it.relevant) for it in pages[: point.pages]]
        assert (point.relevant, point.recent) == (sum(found), np.mean(found[-25:]))


def test_stuck_hosts_have_their_reasons(site, folder):
    names = "fine", "banned", "refusing", "busy", "slow", "missing"
    starts = [site.page(f"{name}.test/", "/more") for name in names]
    site.page("fine.test/more")
    site.robots("banned.test", "User-agent: *\nDisallow: /")
    site.robots("slow.test", "User-agent: *\nCrawl-delay: 40")
    site.respond("refusing.test/", status=403)
    site.respond("missing.test/", status=404)
    site.script("busy.test/", response(status=429, Retry_After=600))
    hosts = {it.name: it for it in crawl(folder, *starts, max_time=1, sitemaps=False).hosts()}
    assert next(iter(hosts.values()))[:6] == ("fine.test", 2, 2, 0, 0, 0)
    stuck = {name.removesuffix(".test"): it.stuck for name, it in hosts.items() if it.stuck}
    reasons = {"banned": "robots.txt", "refusing": "403", "busy": "429", "slow": "40 s"}
    assert stuck.keys() == reasons.keys()
    assert all(words in stuck[name] for name, words in reasons.items())
