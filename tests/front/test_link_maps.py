"""A snapshot's graphs, and the commands on them."""

from collections import Counter, defaultdict
from urllib.parse import urlsplit

import pytest

import hubwalk
from hubwalk.analysis import leiden, shape
from hubwalk.core.errors import UsageError
from support import crawl, html, prose, run, run_json, short


def edges(graph):
    return {(short(a), short(b)): weight for a, b, weight in graph.edges()}


def host(url):
    return urlsplit(url).hostname


@pytest.mark.parametrize("relevant_only", [False, True])
@pytest.mark.parametrize("crawled_only", [False, True])
def test_site_edges_count_and_list_the_links_behind_them(birds, relevant_only, crawled_only):
    snapshot, _ = birds
    kept = {page.url for page in snapshot.pages(relevant=relevant_only or None)}
    expected = defaultdict(list)
    for link in snapshot.links():
        ends = host(link.source), host(link.target)
        is_kept = not relevant_only or {link.source, link.target} <= kept
        if is_kept and ends[0] != ends[1] and (not crawled_only or ends[1] in map(host, kept)):
            expected[ends].append(link)
    options = {"relevant_only": relevant_only, "crawled_only": crawled_only}
    links = snapshot.link_map("host", weight="pages", **options)
    assert {edge[:2]: edge[2:] for edge in links.edges()} == {
        ends: (pages := len({it.source for it in behind}), len(behind), pages)
        for ends, behind in expected.items()
    }
    busiest = max(expected, key=lambda ends: len(expected[ends]))
    assert sorted(links.links(*busiest)) == sorted(expected[busiest])
    assert len(list(links.links())) == sum(map(len, expected.values()))


def test_filters_and_nodes_that_were_not_crawled(site, folder):
    anchors = f'<a href="{site.url("b.test/ad")}" rel="sponsored">ad</a><a href="/leaf">leaf</a>'
    site.respond("a.test/", f'{anchors}<a href="{site.url("www.a.test/shy")}">more</a>')
    site.page("a.test/leaf")
    shy = '<meta name="robots" content="nofollow">'
    site.routes["www.a.test/shy"] = html("Shy", site.url("c.test/"), head=shy)
    snapshot = crawl(folder, site.url("a.test/"))

    def targets(**options):
        return {target for _, target in edges(snapshot.graph(**options))}

    assert targets(no_nofollow=True) == {"a.test/leaf", "www.a.test/shy"}
    assert targets(no_internal=True) == {"b.test/ad", "c.test/"}
    assert targets(crawled_only=True) == {"a.test/leaf", "www.a.test/shy"}
    assert (shape(snapshot.graph()).dead_ends, shape(snapshot.graph()).not_crawled) == (1, 2)
    crawled = {short(row["node"]): row["crawled"] for row in run_json("rank", folder)}
    assert (crawled["a.test/leaf"], crawled["c.test/"]) == (True, False)
    links = snapshot.link_map("host", no_nofollow=True, self_loops=True)
    assert {link.anchor for link in links.links("a.test")} == {"leaf", "more"}


def test_duplicates_fold_within_a_host_and_never_across(site, folder):
    story, menu = prose(1, 300), [site.url(f"x.test/{n}") for n in range(3)]
    pages = {
        "a.test/story": html(story, *menu),
        "a.test/print": html(f"Printed. {story}", *menu[:2], site.url("x.test/own")),
        "a.test/other": html(story, site.url("y.test/1"), site.url("y.test/2")),
        "b.test/copy": html(story, *menu),
        "b.test/again": html(story, *menu),
    }
    site.routes.update(pages)
    site.redirect("b.test/old", "b.test/again")
    start = site.page("a.test/", *list(pages)[:4], "b.test/old")
    snapshot = crawl(folder, start, allow_sites=["b.test"], concurrency=1)
    found = edges(snapshot.graph())
    assert sorted((b[0], n) for (a, b), n in found.items() if a == "a.test/") == [
        *(("a", 1), ("a", 2), ("b", 2))
    ]
    assert Counter(a[0] for a, b in found if b.startswith("x.test")) == {"a": 4, "b": 3}
    links = snapshot.link_map("host")
    assert len(list(links.links("a.test", "x.test"))) == 4
    assert site.url("b.test/old") in {link.target for link in links.links(None, "b.test")}
    pages = snapshot.link_map()
    assert pages.find(site.url("b.test/old")) == pages.find(f"b.test:{site.port}/copy")


def test_communities_are_named_by_their_pages(site, folder):
    subjects = {"bird": "The barn owl hunts voles.", "鸟": "北京 的 铁路 和 火车站。"}
    for number, text in enumerate(subjects.values()):
        names = [f"s{number}{n}.test/" for n in range(6)]
        for name in names:
            site.page(name, *names, "s10.test/", text=f"{text} Welcome to the {prose(name, 9)}.")
    links = crawl(folder, site.url("s00.test/"), scope="web").link_map("host")
    described = links.describe(leiden(links.graph))
    assert [(it.nodes, it.pages, it.precision, it.recall) for it in described] == [(6, 6, 1, 1)] * 2
    names = " ".join(it.name for it in described)
    assert "barn owl" in names
    assert "铁路" in names
    assert "welcome" not in names


def test_a_wrong_option_or_node_is_refused(birds):
    snapshot, _ = birds
    for options in {"level": "site"}, {"weight": "x"}, {"nofollow": True}, {"grouped_only": True}:
        with pytest.raises(UsageError):
            snapshot.graph(**options)
    with pytest.raises(UsageError, match="not in the graph"):
        snapshot.link_map("host").find("elsewhere.test")


@pytest.fixture
def edge_list(tmp_path):
    pairs = [f"{a}.test/ {b}.test/" for group in ("abcdef", "uvwxyz") for a in group for b in group]
    (tmp_path / "edges.txt").write_text("\n".join([*pairs, "a.test/ z.test/"]))
    return tmp_path / "edges.txt"


def test_the_commands_on_an_edge_list(edge_list):
    def nodes(*arguments):
        return "".join(
            row["node"][0] for row in run_json(*arguments[:1], edge_list, *arguments[1:])
        )

    assert nodes("rank", "--method", "in-degree", "--top", 1) == "z"
    assert nodes("rank", "--method", "trustrank", "--seed", "http://b.test", "--top", 1) == "b"
    assert set(nodes("hits", "--start", "v.test")) == set("uvwxyz")
    assert set(nodes("communities", "--seed", "b.test")) == set("abcdef")
    assert set(nodes("spam", "--trusted", "v.test", "--top", 6)) == set("abcdef")
    assert set(nodes("similar", "u.test")) == set("vwxyz")
    assert set(nodes("farms", "--trusted", "a.test")) == set()
    found = run_json("shape", edge_list)
    assert (found["nodes"], found["edges"], found["bowtie"]["out"]) == (12, 61, 6)
    assert run_json("stability", edge_list, "--method", "hits")["eigengap"] > 0
    assert run_json("edges", edge_list, "--from", "a.test", "--to", "z.test", "--links") == [
        {"source": "a.test/", "target": "z.test/", "weight": 1}
    ]


def test_the_tables_of_a_snapshot(birds):
    for arguments, expected in {
        "shape": "bow-tie",
        "shape --nodes": "strong_component",
        "communities --summary": "recall",
        "stability --level host": "stay in it",
        "rank --method topic --level host --top 1": "bird-atlas.test",
    }.items():
        command, *options = arguments.split()
        assert expected in run(command, birds[0].folder, *options).stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("rank --method topic", "relevance"),
        ("rank --method in-degree --damping 0.5", "no effect"),
        ("rank --no-nofollow", "edge list"),
        ("spam", "trusted"),
        ("communities --seed q.test", "not in the graph"),
    ],
)
def test_a_wrong_call_names_its_cause(edge_list, arguments, cause):
    command, *options = arguments.split()
    result = run(command, edge_list, *options)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert cause in result.stderr


def test_an_export_takes_the_graphs_options(birds, tmp_path):
    options = {"groups": {"bird-atlas.test": "Atlas"}, "crawled_only": True, "weight": "pages"}
    birds[0].export(tmp_path / "edges.csv", **options)
    exported = hubwalk.load_graph(tmp_path / "edges.csv")
    assert set(exported.edges()) == set(birds[0].graph(**options).edges())
    assert "Atlas" in exported


def test_an_edge_list_can_be_exported_but_not_over_itself(edge_list, tmp_path):
    assert "12 nodes and 61 edges" in hubwalk.export(edge_list, tmp_path / "hosts.gexf")
    hubwalk.export(edge_list, tmp_path / "hosts.csv")
    with pytest.raises(UsageError, match="source itself"):
        hubwalk.export(tmp_path / "hosts.csv", tmp_path / "hosts.csv")


def test_no_page_folds_into_another_site_or_group(site, folder):
    canonical = f'<link rel="canonical" href="{site.url("press.a.test/story")}">'
    site.routes["a.test/"] = html("Lab", "/~ann/", "/~bob/", head=canonical)
    site.routes["a.test/~ann/"] = html(prose(1))
    site.routes["a.test/~bob/"] = html(prose(1), site.url("b.test/"))
    snapshot = crawl(folder, site.url("a.test/"))
    assert snapshot.graph("host").names == ["a.test", "b.test"]
    graph = snapshot.graph(groups={"a.test/~ann": "Ann", "a.test/~bob": "Bob", "b.test": None})
    assert set(graph.edges()) == {("a.test", "Ann", 1), ("a.test", "Bob", 1), ("Bob", "b.test", 1)}
