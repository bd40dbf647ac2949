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


@pytest.mark.parametrize(
    "content",
    [
        '"","V1","V2"\n"1",10,20\n"2",20,30\n',
        '"V1" "V2"\n"1" 10 20\n"2" 20 30\n',
        ",u,v\n0,10,20\n5,20,30\n",
        "id,u,v\n1,10,20\n2,20,30\n",
        "u,v,year\n10,20,2001\n20,30,2002\n",
        "weight,u,v\n1,10,20\n1,20,30\n",
        "10 20 {}\n20 30 {'colour': 'red', 'weight': 1.0}\n",
        "% asym\n% 2 3 3\n10 20\n20 30\n",
        "# made with numpy\n# weight target source\n1 20 10\n1 30 20\n",
        "Target URL,Referring page\n20,10\n30,20\n",
        "10,20.0\n20,30.0\n",
        "10 20 0,5\n10 20 0,5\n20 30 1,0\n",
        "source,target\n10,20\nsource,target\n20,30\n",
        "source,target\n" + "10,10\n" * 300 + "10,20\nsource,target\n20,30\n",
        "Bird links, 2024\nu,v\n10,10\n10,10\n10,20\n20,30\n",
    ],
)
def test_edge_lists_from_other_tools(tmp_path, content):
    graph = hubwalk.load_graph(saved(tmp_path, "e", content))
    assert (graph.names, *graph.edges()) == (["10", "20", "30"], ("10", "20", 1), ("20", "30", 1))


def test_numbered_headings_are_a_header_only_above_other_names(tmp_path):
    assert hubwalk.load_graph(saved(tmp_path, "e", "node1,node2\na,b\n")).names == ["a", "b"]
    assert hubwalk.load_graph(saved(tmp_path, "e", "node1,node2\nnode3,node4\n")).edge_count == 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("the,cat\ncat,went\nfrom,to\nto,the\n", "line 3: this looks like a header"),
        ("a;b;1.200\nb;c;2,5\n", "line 1: the weight 1.200"),
        ("x,y\n" * 300 + '"Weird Al" Yankovic,b\n', "line 301"),
        ("%%MatrixMarket matrix\n2 2 1\n1 2\n", "Matrix Market"),
    ],
)
def test_ambiguous_edge_lists(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        hubwalk.load_graph(saved(tmp_path, "e", content))


@pytest.mark.parametrize(
    ("edges", "nodes", "names"),
    [
        ("1 2", "id,pages,name\n1,7,A\n2,9,B", ["A", "B"]),
        ("1 2", "id,college\n1,A\n2,B", ["A", "B"]),
        ("1 2", ",url\n1,a.test\n2,b.test", ["a.test", "b.test"]),
        ("1 2", "1 Owl Trust\n2 Bird Atlas", ["Owl Trust", "Bird Atlas"]),
        ("a.test b.test", "node,pages,pagerank\na.test,3,0.4\nb.test,1,0.6", ["a.test", "b.test"]),
        ("A B", "Lone Pine\nState\nA\nB", ["Lone Pine", "State", "A", "B"]),
    ],
)
def test_which_cells_of_a_node_list_are_names(tmp_path, edges, nodes, names):
    node_list = saved(tmp_path, "n", nodes)
    assert hubwalk.load_graph(saved(tmp_path, "e", edges), node_list=node_list).names == names


@pytest.mark.parametrize(
    ("content", "column"),
    [
        ("Name,URL,Industry,Staff\nU,uni.test,All,5\nF,firm.test,All,9\nO,other.test,all,1", None),
        ("site,province,sector\nuni.test,A,All\nfirm.test,B,All\nother.test,C,All", "Sector"),
        ("test,All\nfirm.test,All", None),
        ("http://uni.test/ All\nfirm.test All\nother.test All", None),
    ],
)
def test_which_column_holds_the_groups(tmp_path, content, column):
    options = {"groups": saved(tmp_path, "g", content), "group_column": column}
    assert hubwalk.load_graph(saved(tmp_path, "e", WEB), **options).names == ["All"]


@pytest.mark.parametrize("content", ["40, 50", '"","x"\n"1",40\n"2",50', "York Minster\n40\n50"])
def test_seeds_are_not_taken_for_weights_or_cut_short(tmp_path, content):
    links = hubwalk.load_map(saved(tmp_path, "e", "1,2\n40,50\nYork,1"))
    assert links.seeds(files=saved(tmp_path, "s", content)) == {"40": 1, "50": 1}
    with pytest.raises(InputError, match="no rows"):
        links.seeds(files=saved(tmp_path, "s", "# none yet\n"))
