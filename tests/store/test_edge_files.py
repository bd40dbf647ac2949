"""Large edge lists, Parquet, and the tables about nodes."""

import gzip
import random

import pyarrow as pa
import pytest
from pyarrow import parquet

import hubwalk
from hubwalk.core.errors import InputError, UsageError


def saved(folder, name, content):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


def rows(count=500):
    chance = random.Random(0)
    return [
        (f"ü{chance.randrange(60)}", f"ü{chance.randrange(60)}", n % 4 + 0.5) for n in range(count)
    ]


@pytest.mark.parametrize(
    ("row", "top", "middle"),
    [
        ("{}\t{}\t{}\n", "", ""),
        ("{} {} {}\r\n", "# made\r\n# by me\r\n", "# a b\r\n"),
        ("{},{},{}\r", "My links\r\rsource,target,weight\r", "\r# half way\r"),
        ('"{}";"{}";{}\n', '"from";"to";"count"\n', ";;\n"),
        ("{} , {} ,{}\n", "", ""),
        ('{}, "{}",{}\n', "", ""),
        ("  {}   {} {}\n", "", ""),
        ('{2},{1},"a\nb",{0}\n', "weight,target,anchor,source\n", ""),
    ],
)
def test_long_lists_read_like_short_ones(tmp_path, row, top, middle):
    lines = [row.format(*it) for it in rows()]
    content = "".join([top, *lines[:400], middle, *lines[400:]])
    graph = hubwalk.load_graph(saved(tmp_path, "e.gz", gzip.compress(content.encode())))
    expected = {}
    for source, target, weight in rows():
        if source != target:
            expected[source, target] = expected.get((source, target), 0) + weight
    assert {(a, b): weight for a, b, weight in graph.edges()} == expected
    assert graph.names == list(dict.fromkeys(name for it in rows() for name in it[:2]))


@pytest.mark.parametrize("bad", ["a,,1", "a,b,-1", "a,b,nan", "a,b,1,2", "#a,b,1", 'a,"b,1', "a"])
def test_a_fault_far_down_is_named_by_its_line(tmp_path, bad):
    content = "source,target,weight\n" + "x,y,1\n" * 300 + f"{bad}\n" + "x,y,1\n"
    with pytest.raises(InputError, match="line 302"):
        hubwalk.load_graph(saved(tmp_path, "e.csv", content))


@pytest.mark.parametrize("content", ["", "# nothing\n", "source,target\n"])
def test_an_empty_list_is_an_empty_graph(tmp_path, content):
    assert hubwalk.load_graph(saved(tmp_path, "e.csv", content), "host").node_count == 0


@pytest.mark.parametrize(
    "columns",
    [
        {"Weight": [2, None], "note": ["", ""], "Target": ["2", "3"], "Source": ["1", "2"]},
        {"a": [1, 2], "b": [2.0, 3.0], "c": [2.0, 1.0], "__index_level_0__": [7, 8]},
        {"src": pa.array(["1", "1", "2"]).dictionary_encode(), "dst": ["2", "2", "3"]},
    ],
)
def test_parquet(tmp_path, columns):
    parquet.write_table(pa.table(columns), tmp_path / "e.parquet", row_group_size=1)
    assert list(hubwalk.load_graph(tmp_path / "e.parquet").edges()) == [
        ("1", "2", 2),
        ("2", "3", 1),
    ]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"source": ["a", None], "target": ["b", "c"]}, "row 2: a source or target"),
        ({"source": ["a"], "target": ["b"], "weight": [-1]}, "row 1: -1.0 is not"),
        ({"source": ["a"], "target": ["b"], "weight": ["heavy"]}, "heavy"),
        ({"source": [["a"]], "target": ["b"]}, "Cannot read"),
        ({"url": ["a"]}, "has the columns url"),
    ],
)
def test_bad_parquet(tmp_path, columns, message):
    parquet.write_table(pa.table(columns), tmp_path / "e.parquet")
    with pytest.raises(InputError, match=message):
        hubwalk.load_graph(tmp_path / "e.parquet")


def test_cut_parquet(tmp_path):
    with pytest.raises(InputError, match="Cannot read"):
        hubwalk.load_graph(saved(tmp_path, "e.parquet", b"PAR1\0\0"))


@pytest.mark.parametrize(
    "content",
    [
        "2\tCy\tleft\n1\tBo\tleft\n9\tLone wolf\tright\n",
        "\ufeffMy nodes;\n;\nId;Label\n2;Cy\n1;Bo\n9;Lone wolf\n",
        "# from R\nname,size,node_id\nCy,5,2\nBo,5,1\nLone wolf,5,9\n",
        '2 Cy\n1 Bo\n9 "Lone wolf"\n',
    ],
)
def test_a_node_list_adds_names_and_isolated_nodes(tmp_path, content):
    edges, nodes = saved(tmp_path, "e", "1 2\n2 3\n"), saved(tmp_path, "n.csv", content)
    links = hubwalk.load_map(edges, node_list=nodes)
    assert links.graph.names == ["Cy", "Bo", "Lone wolf", "3"]
    assert sorted(links.graph.edges()) == [("Bo", "Cy", 1), ("Cy", "3", 1)]
    assert links.find("1") == links.find("bo") == "Bo"


@pytest.mark.parametrize("header", ["", "node\n", "My towns\n\nName\n"])
def test_a_node_list_of_one_column(tmp_path, header):
    edges = saved(tmp_path, "e", "Rome,San Jose\n")
    nodes = saved(tmp_path, "n", f"{header}Oslo\nRome\nNew York\nSan Jose\n")
    assert hubwalk.load_graph(edges, node_list=nodes).names == [
        "Oslo",
        "Rome",
        "New York",
        "San Jose",
    ]


def test_faults_in_a_node_list(tmp_path):
    edges = saved(tmp_path, "e", "1 2\n")
    assert hubwalk.load_graph(edges, node_list=saved(tmp_path, "n", "1,A\n2,A")).names == [
        "A",
        "A (2)",
    ]
    for content, message in ("1,A\n1,B", "line 2"), ("7,A\n8,B", "none of the edge list's"):
        with pytest.raises(InputError, match=message):
            hubwalk.load_graph(edges, node_list=saved(tmp_path, "n", content))


WEB = """
http://www.uni.test/~ann/cv http://lab.uni.test/
https://uni.test/%7Eann http://firm.test/
http://uni.test/~anna/ http://firm.test/
http://firm.test/ http://other.test/
"""


@pytest.mark.parametrize(
    "content",
    [
        "uni.test,Academia\nuni.test/~ann/,Ann\nfirm.test,Trade\n",
        "Sectors, 2026;;\nName;Website;Sector\nU;*.UNI.test;Academia\nA;https://uni.test/~ann/*;Ann\n"
        ";;\nF;www.firm.test;Trade\nO;other.test;\n",
        "group\tprefix\nAcademia\tuni.test\nAnn\tuni.test/~ann\nTrade\tfirm.test\n",
        "Adresse,Branche\nuni.test,Academia\nuni.test/~ann,Ann\nfirm.test,Trade\n",
    ],
)
def test_groups_by_site_and_by_path_prefix(tmp_path, content):
    edges, groups = saved(tmp_path, "e", WEB), saved(tmp_path, "g.csv", content)
    expected = {("Ann", "Academia", 1), ("Ann", "Trade", 1), ("Academia", "Trade", 1)}
    assert set(hubwalk.load_graph(edges, groups=groups, grouped_only=True).edges()) == expected
    links = hubwalk.load_map(edges, groups=groups)
    assert set(links.graph.edges()) == {*expected, ("Trade", "other.test", 1)}
    assert links.find("uni.test/~ann/new") == links.find("ANN") == "Ann"


def test_a_list_of_prefixes_makes_each_a_site(tmp_path):
    edges = saved(tmp_path, "e", "uni.test/~ann/1 uni.test/~bob/\nuni.test/~ann/1 uni.test/~ann/2")
    groups = saved(tmp_path, "g", "uni.test/~ann\nuni.test/~bob")
    graph = hubwalk.load_graph(edges, groups=groups, no_internal=True, self_loops=True)
    assert list(graph.edges()) == [("uni.test/~ann", "uni.test/~bob", 1)]
    assert hubwalk.analysis.in_degree(graph).top(1) == [("uni.test/~bob", 1)]


def test_faults_in_groups(tmp_path, caplog):
    edges = saved(tmp_path, "e", WEB)
    hubwalk.load_graph(edges, groups={"uni.test": "A", "typo.test": "B"})
    assert "typo.test" in caplog.text
    with pytest.raises(UsageError, match="match no node"):
        hubwalk.load_graph(edges, groups={"typo.test": "B"})
    for content, message in (
        ("uni.test,A\nwww.uni.test,B", "in two groups"),
        ("uni.test,A,X\nfirm.test,B,Y", "2 columns of groups"),
    ):
        with pytest.raises(InputError, match=message):
            hubwalk.load_graph(edges, groups=saved(tmp_path, "g", content))


@pytest.mark.parametrize(
    ("content", "weights"),
    [
        ("firm.test\n# mine\nHTTP://Other.test/page\nunknown.test\n", [1, 1]),
        ("Trusted sites\n\nsite;note;weight\nfirm.test;big;2,5\nother.test;;\n", [2.5, 1]),
        ("firm.test 3\nother.test 1\n", [3, 1]),
    ],
)
def test_seed_files(tmp_path, content, weights):
    links = hubwalk.load_map(saved(tmp_path, "e", WEB), "host")
    seeds = links.seeds(files=saved(tmp_path, "s.txt", content))
    assert seeds == dict(zip(["firm.test", "other.test"], weights, strict=True))
