import gzip

import pytest

import hubwalk
from hubwalk.core.errors import InputError
from hubwalk.store.urllist import is_url_list, read_urls

URLS = ["https://a.test/", "https://b.test/x,y;z", "https://c.test/%C3%A9"]


def saved(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return tmp_path / name


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "https://a.test/\nhttps://b.test/x,y;z\nhttps://c.test/é"),
        ("a.txt", "\ufeffMy sites\r\n\r\n# first\r\n a.test # home\r\nb.test/x,y;z\rc.test/é \r\n"),
        ("a.txt", "a.test\nb.test/x,y;z\nc.test/é\n".encode("utf-16")),
        ("a.csv", 'name,URL\nA,a.test\n,\n"B, Inc.","b.test/x,y;z"\nNone,\nC,c.test/é\n'),
        (
            "a.csv",
            'Sites;;\nWebsite;Source URL;url\nx.test;y.test;a.test\n;;"b.test/x,y;z"\n;;c.test/é',
        ),
        ("a.csv", 'a.test,1\n"b.test/x,y;z",2\nc.test/é,3'),
        ("a.csv", 'https://a.test/,A\n"b.test/x,y;z",B\nc.test/é'),
        ("a.csv", 'name,url\n#1 Birds,a.test\n#old,x.test\nB,"b.test/x,y;z" \nC,c.test/é'),
        ("a.txt", "Birds, spring list\na.test\nb.test/x,y;z\nc.test/é"),
        ("a.csv", '#1,a.test\n#2,"b.test/x,y;z"\n3,c.test/é'),
        ("a.tsv", "A\ta.test\nB\tb.test/x,y;z\nC\tc.test/é"),
        ("a.txt.gz", gzip.compress("a.test\nb.test/x,y;z\nc.test/é".encode(), mtime=0)),
    ],
)
def test_url_lists_as_people_save_them(tmp_path, name, content):
    assert read_urls(saved(tmp_path, name, content)) == URLS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a.test\n\nnot a url\nhttp://[\n", r"line 3 \(and line 4\)"),
        ("http//a.test\nb.test", "line 1"),
        ("# nothing\n", "no URL"),
        ('url,name\na.test,"Birds\nb.test,Owls\n', "line 2: a cell opens a quote"),
        ("https://a.test/ https://b.test/", "has a space"),
        ("name,url\nA,examplecom\nB,b.test", "line 2"),
        ("name,url\nA,,https://a.test\nB,https://b.test", "line 2"),
        ("a.test\tb.test\nc.test\td.test", "columns 1 and 2"),
        (b"PK\x03\x04\x14\x00\x00\x00", "not a text file"),
    ],
)
def test_bad_url_lists(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read_urls(saved(tmp_path, "seeds.txt", content))


def test_commas_in_a_plain_list_stay(tmp_path):
    urls = ["https://a.test/Paris,_Texas", "https://b.test/?ids=1,2,"]
    assert read_urls(saved(tmp_path, "a.txt", "\n".join(urls))) == urls


def test_a_csv_in_which_only_most_rows_have_a_comma_is_ambiguous(tmp_path):
    with pytest.raises(InputError, match="could end the URL"):
        read_urls(saved(tmp_path, "a.csv", "a.test/Paris,_Texas\na.test/Rome,_Ohio\nb.test/"))


@pytest.mark.parametrize(
    "content",
    [
        "a,b,2.5\nb,c,1\n",
        "a b 2.5\n  b   c\n",
        "# made by hand\r\na\tb\t2.5\r\n\r\nb\tc\t1\r\n",
        "\ufeffLinks of my study;;\nSource;Target;Weight\na;b;2,5\n;;\nb;c;1\n",
        'Id,Weight,To,From,Label\n1,2.5,b,a,"x, y"\n2,1,c,b,z\n',
        "source_title,Sources,target_title,Targets,value,weights\nx,a,y,b,9,2.5\nx,b,y,c,9,1\n",
        "#Mine\n#source,target\ntarget_label,source_label,link_id,edge_weight\nb,a,7,2.5\nc,b,8,1",
        "from_user,to_user,value,link_count\na,b,9,2.5\nb,c,9,1\n",
        "citing,cited,n\na,b,2.5\nb,c,1\n",
        "a,b,2\nb,c,1\na,b,0.5\nc,c,4\n",
    ],
)
def test_edge_lists_as_people_save_them(tmp_path, content):
    graph = hubwalk.load_graph(saved(tmp_path, "edges.csv", content))
    assert list(graph.edges()) == [("a", "b", 2.5), ("b", "c", 1)]


def test_names_with_spaces_and_commas(tmp_path):
    graph = hubwalk.load_graph(saved(tmp_path, "e", "New York,San Jose\nSan Jose,Los Angeles\n"))
    assert graph.names == ["New York", "San Jose", "Los Angeles"]
    graph = hubwalk.load_graph(saved(tmp_path, "e", "http://a.test/1,2 http://b.test/\nc d\n"))
    assert graph.names == ["http://a.test/1,2", "http://b.test/", "c", "d"]


def test_rows_are_not_taken_for_what_they_only_resemble(tmp_path):
    content = 'Open source,How to\n"#a",#b\n' + "x,y\n" * 300 + "y,x,7\n"
    edges = list(hubwalk.load_graph(saved(tmp_path, "e", content)).edges())
    assert edges == [("Open source", "How to", 1), ("#a", "#b", 1), ("x", "y", 300), ("y", "x", 7)]


def test_urls_in_an_edge_list_can_be_grouped(tmp_path):
    content = (
        "http://x.a.test/1 http://b.test/\nhttp://y.a.test/2 http://b.test/2\nx.a.test y.a.test"
    )
    graph = hubwalk.load_graph(saved(tmp_path, "e", content), "domain")
    assert list(graph.edges()) == [("a.test", "b.test", 2)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\nb,c\nd\n", "line 3"),
        ("a,b,1\nb,c,heavy\n", "line 2"),
        ("a,b,-1\n", "line 1"),
        ("a;b;1,234\n", "thousands"),
        ("a,b,c,d\n", "4 columns"),
        ("source,target\nhttp://a.test/x,y,http://b.test/\n", "line 2: more than 2 columns"),
        ("source,target\n#a,#b\n", "line 2: this could be a comment"),
        ("#a,b\nb,c\n", "line 1: this could be a comment"),
        ("target,weight\na,1\n", "no source"),
        ('a\tb\nb\t"Weird Al\nc\td\n', "line 2: a cell opens a quote"),
        ('[{"source": "a", "target": "b"}]', "JSON"),
        ("only\nnames\n", "no edges"),
    ],
)
def test_bad_edge_lists(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        hubwalk.load_graph(saved(tmp_path, "edges.csv", content))


@pytest.mark.parametrize("header", ["site.name,site.url", "#,URL"])
def test_odd_headers(tmp_path, header):
    (tmp_path / "list.csv").write_text(f"{header}\n1,https://a.org/\n2,https://b.org/\n")
    assert read_urls(tmp_path / "list.csv") == ["https://a.org/", "https://b.org/"]


@pytest.mark.parametrize(
    "text",
    [
        "http://c.org\nhttp://d.org\nhttp://a.org, http://b.org\n",
        "Name,URL\nA,http://a.org\nwww.b.org\n",
    ],
)
def test_no_url_is_dropped_unreported(tmp_path, text):
    (tmp_path / "list.txt").write_text(text)
    with pytest.raises(InputError, match="line 3"):
        read_urls(tmp_path / "list.txt")


@pytest.mark.parametrize(
    ("text", "is_list"),
    [
        ("Birds\nA list\nby Ann\nin May\nhttps://a.org/\nb.org/x\n", True),
        ("url,title\nhttps://a.org/,<b>Owls</b>\n", True),
        (f"Owls\n{'They hunt at night. ' * 30}\nhttps://a.org/source\n", False),
        ("Owls live in Europe, Asia, U.S.A., and Africa.", False),
        ("<p>See\nhttps://a.org/\n</p>", False),
    ],
)
def test_a_list_is_told_from_a_text(tmp_path, text, is_list):
    (tmp_path / "file.txt").write_text(text)
    assert is_url_list(tmp_path / "file.txt") == is_list
