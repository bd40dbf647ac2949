import csv
import io
from collections import Counter
from urllib.parse import urlsplit

import networkx as nx
import pytest

import hubwalk
from hubwalk.analysis import Graph
from hubwalk.core.errors import InputError, UsageError
from hubwalk.store.graphfiles import write_gexf
from support import crawl, short


def test_gexf_holds_the_host_graph_that_the_web_has(birds, tmp_path):
    snapshot, served = birds
    expected = Counter()
    for _, host, path in served.log:
        if page := served.web.pages.get((host, path)):
            expected.update(
                (host, to.host) for to in set(served.web.links_of(page)) if to.host != host
            )
    snapshot.export(tmp_path / "hosts.gexf")
    graph = nx.read_gexf(tmp_path / "hosts.gexf")
    assert graph.is_directed()
    assert {(a, b): weight for a, b, weight in graph.edges(data="weight")} == expected
    assert max(expected.values()) > 1
    ranks = nx.pagerank(graph, tol=1e-14, max_iter=1000)
    assert dict(graph.nodes(data="pagerank")) == pytest.approx(ranks, abs=1e-9)
    fetched = Counter(urlsplit(page.url).hostname for page in snapshot.pages())
    assert +Counter(dict(graph.nodes(data="pages"))) == fetched


def test_exported_tables_rank_like_the_snapshot(birds, tmp_path):
    snapshot, _ = birds
    for name, level in ("hosts.csv", "host"), ("links.csv", "page"), ("links.csv", "host"):
        snapshot.export(tmp_path / name)
        ranking = hubwalk.analysis.pagerank(hubwalk.load_graph(tmp_path / name, level))
        assert ranking.as_dict() == pytest.approx(snapshot.rank(level).as_dict())


@pytest.mark.parametrize(
    ("name", "options", "written"),
    [
        ("out.CSV", {}, "edges of the host graph"),
        ("pages.jsonl", {}, "150 pages"),
        ("page-graph.csv", {}, "edges of the page graph"),
        ("pages.gexf", {}, "the page graph of"),
        ("hosts.gexf", {"level": "tld"}, "the tld graph of 1 nodes"),
        ("domain_nodes.csv", {}, "nodes of the domain graph"),
        ("hosts.json", {"what": "links"}, " links"),
    ],
)
def test_the_files_name_chooses_what_options_do_not(birds, tmp_path, name, options, written):
    assert written in birds[0].export(tmp_path / name, **options)
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_a_refused_export_leaves_nothing(birds, tmp_path):
    with pytest.raises(UsageError, match="gexf"):
        birds[0].export(tmp_path / "hosts.xlsx")
    with pytest.raises(InputError):
        birds[0].export(tmp_path / "missing" / "hosts.csv")
    assert not list(tmp_path.iterdir())


def test_redirects_fold_into_their_targets(site, folder):
    site.redirect("b.test/old", "b.test/older")
    site.redirect("b.test/older", "c.test/new")
    site.redirect("a.test/x", "/y")
    site.redirect("a.test/y", "/x")
    site.page("c.test/new", "a.test/")
    snapshot = crawl(folder, site.page("a.test/", "b.test/old", "/x", "/y"), scope="web")
    assert list(snapshot.graph("host").edges()) == [
        ("a.test", "c.test", 1),
        ("c.test", "a.test", 1),
    ]
    assert "b.test/old" not in map(short, snapshot.graph().names)
    assert ("a.test", "a.test", 2) in snapshot.graph("host", self_loops=True).edges()


def test_awkward_names_survive_gexf():
    names = ["a<&\"'>", "b\x08", "b"]
    file = io.StringIO()
    write_gexf(file, Graph.from_edges([0, 1], [1, 2], [0.5, 2], names=names), {})
    graph = nx.read_gexf(io.StringIO(file.getvalue()))
    assert list(graph.edges(data="weight")) == [(names[0], "b\\x08", 0.5), ("b\\x08", "b", 2)]


def test_page_text_cannot_run_in_a_spreadsheet(site, folder, tmp_path):
    url = site.respond("a.test/", '<title>=cmd()</title><p>@sum, "quoted"<p>-2')
    crawl(folder, url).export(tmp_path / "pages.csv")
    with (tmp_path / "pages.csv").open(newline="") as file:
        [row] = csv.DictReader(file)
    assert (row["title"], row["text"]) == ("'=cmd()", '\'@sum, "quoted"\n-2')
