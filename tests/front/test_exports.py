import csv
import gzip
import json
import os
import random
import shutil
import socket
import subprocess
import urllib.request
import zipfile
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb
import networkx
import pytest

import hubwalk
from archives import all_bytes, contents, imported, page, record
from hubwalk.core.errors import InputError, UsageError
from hubwalk.store.cdxj import url_key
from support import ROOT, crawl, prose, response, run, short, wait_until

PEERS = Path(os.environ.get("HUBWALK_PEERS") or ROOT / ".venv" / "peers") / "bin"
needs_peers = pytest.mark.skipif(not (PEERS / "wacz").exists(), reason="run `make test-peers`")
AWKWARD = {
    'http://a.org/it\'s,a;b?x=<1>&y="2"': '=HYPERLINK("x") &amp;lt;b&gt; ]]&gt;',
    "http://www.bücher.example/ü 猫|\\": "猫, \"quoted\" 'twice' \u2028 😀",
    "http://[::1]:8/%00%0a": "+1\ttab",
}


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    links = [(url.replace("&", "&amp;").replace('"', "&quot;"), '@a,"b"') for url in AWKWARD]
    records = [
        record(url.replace(" ", "%20"), page(title, f"-2+3 {prose(url)}", *links))
        for url, title in AWKWARD.items()
    ]
    return imported(tmp_path_factory.mktemp("exports") / "awkward", *records)


@pytest.fixture(scope="module")
def shared(birds, tmp_path_factory):
    """A labelled snapshot, and its WACZ."""
    folder = shutil.copytree(birds[0].folder, tmp_path_factory.mktemp("exports") / "birds")
    snapshot = hubwalk.open(folder)
    snapshot.label({list(snapshot.pages())[-1].url: False})
    result = run("export", folder, folder.with_suffix(".wacz"), "--author", 'Doe, "Jo": x')
    assert result.returncode == 0, result.stderr
    return snapshot, folder.with_suffix(".wacz")


@pytest.mark.parametrize("level", ["page", "host"])
@pytest.mark.parametrize("format", ["gexf", "graphml", "graphml.gz"])
def test_networkx_reads_the_same_graph(awkward, tmp_path, level, format):
    awkward.export(path := tmp_path / f"{level}s.{format}")
    read = (networkx.read_gexf if format == "gexf" else networkx.read_graphml)(path)
    graph = awkward.graph(level)
    assert list(read) == list(graph.names) and graph.edge_count == 6
    assert sorted(read.edges(data="weight")) == sorted(graph.edges())
    assert dict(read.nodes(data="pagerank")) == pytest.approx(networkx.pagerank(read))
    assert dict(read.nodes(data="community")) == hubwalk.analysis.leiden(graph).as_dict()
    if level == "page":
        assert dict(read.nodes(data="title")) == {it.url: it.title for it in awkward.pages()}


@pytest.mark.parametrize("format", ["parquet", "jsonl", "csv", "jsonl.gz", "csv.gz"])
def test_duckdb_reads_the_same_tables(awkward, tmp_path, format):
    def read(name, columns):
        awkward.export(path := tmp_path / f"{name}.{format}")
        return duckdb.sql(f"SELECT {columns} FROM '{path}'").fetchall()

    def cell(text):
        return f"'{text}" if "csv" in format and text[0] in "=+-@" else text

    assert read("page-edges", "source, target, weight") == list(awkward.graph("page").edges())
    assert read("hosts", "source, target, weight") == list(awkward.graph("host").edges())
    assert read("links", "source, target, anchor") == [
        (*it[:2], cell(it.anchor)) for it in awkward.links()
    ]
    assert read("pages", "url, status, epoch(fetched_at), title, text") == [
        (it.url, 200, it.fetched_at.timestamp(), cell(it.title), cell(it.text))
        for it in awkward.pages()
    ]
    assert read("captures", "count(*)") == read("nodes", "count(community)") == [(3,)]


def test_common_crawls_domains_count_their_hosts_and_spare_the_source(tmp_path):
    (source := tmp_path / "hosts-edges.txt").write_text("a.x.org b.y.org\nb.x.org b.y.org\n")
    hubwalk.export(source, tmp_path / "domains.txt")
    assert (tmp_path / "domains-vertices.txt").read_text() == "0\torg.x\t2\n1\torg.y\t1\n"
    with pytest.raises(UsageError, match="itself"):
        hubwalk.export(source, tmp_path / "hosts.txt")


def test_common_crawls_vertices_and_edges(birds, tmp_path):
    birds[0].export(tmp_path / "hosts-vertices.txt.gz")
    vertices, edges = (
        [line.split("\t") for line in gzip.decompress(it.read_bytes()).decode().splitlines()]
        for it in sorted(tmp_path.iterdir(), reverse=True)
    )
    ids, names = zip(*vertices, strict=True)
    assert (list(map(int, ids)), list(names)) == (list(range(len(ids))), sorted(names))
    hosts, pairs = (
        [".".join(it.split(".")[::-1]) for it in names],
        [tuple(map(int, it)) for it in edges],
    )
    assert pairs == sorted(pairs)
    assert {(hosts[a], hosts[b]) for a, b in pairs} == {
        it[:2] for it in birds[0].graph("host").edges()
    }


@pytest.mark.parametrize("choice", ["sites", "relevant_only", "since", "as_of"])
def test_filters_choose_the_same_pages_in_every_format(shared, tmp_path, choice):
    snapshot, pages = shared[0], list(shared[0].pages())
    middle = pages[70].fetched_at
    value, keeps = {
        "sites": (["Owl-Watch.test"], lambda it: "//owl-watch.test:" in it.url),
        "relevant_only": (True, lambda it: it.relevant),
        "since": (middle, lambda it: it.fetched_at >= middle),
        "as_of": (middle, lambda it: it.fetched_at <= middle),
    }[choice]
    wanted = {it.url for it in pages if keeps(it)}
    for name in "pages.csv", "links.csv", "page-edges.csv", "part.wacz":
        snapshot.export(tmp_path / name, **{choice: value})
        if name.endswith("csv"):
            rows = csv.reader((tmp_path / name).read_text().splitlines(keepends=True)[1:])
            found = {row[0] for row in rows}
            assert found == wanted or (
                choice == "relevant_only" and "edges" in name and found < wanted
            )
    hubwalk.import_archives(tmp_path / "part", tmp_path / "part.wacz")
    part = hubwalk.open(tmp_path / "part")
    assert [it[:5] for it in part.pages()] == [it[:5] for it in pages if keeps(it)]
    assert part.verify().ok and 0 < len(wanted) < len(pages)
    data = all_bytes(part.folder)
    assert not any(it.text[-200:].encode() in data for it in pages if it.text and not keeps(it))


def test_a_wacz_holds_the_method_and_imports_to_an_equal_snapshot(shared, folder):
    snapshot, file = shared
    with zipfile.ZipFile(file) as archive:
        method = json.loads(archive.read("method/method.json"))
        assert method["settings"]["examples"] == list(snapshot.settings.examples)
        assert method["public_suffix_list"][:2] == "20" and method["hubwalk"] == hubwalk.__version__
        assert archive.read("method/labels.csv").endswith(b",false\r\n")
        assert b'given-names: "\\"Jo\\": x"' in archive.read("method/CITATION.cff")
        assert {"method/topic-model.npz", "graphs/hosts.gexf"} < set(archive.namelist())
        table = archive.extract("tables/links.parquet", folder.with_name("tables"))
    assert duckdb.sql(f"FROM '{table}'").fetchall() == list(snapshot.links())
    assert run("import", folder, file).returncode == 0
    copy = hubwalk.open(folder)
    assert (contents(copy), copy.status()) == (contents(snapshot), snapshot.status())
    assert list(copy.captures()) == list(snapshot.captures())
    assert copy.labelling().labelled() == snapshot.labelling().labelled()
    assert all_bytes(folder / "warc") == all_bytes(snapshot.folder / "warc") and copy.verify().ok
    assert hubwalk.import_archives(folder, file).known == 150


def test_one_flipped_byte_anywhere_fails_and_names_the_file(awkward, tmp_path):
    awkward.export(file := tmp_path / "small.wacz")
    whole, chance = file.read_bytes(), random.Random(0)
    assert hubwalk.verify(file).ok
    with zipfile.ZipFile(file) as archive:
        middles = {
            it.header_offset + 30 + len(it.filename) + it.compress_size // 2: it.filename
            for it in archive.infolist()
            if it.file_size
        }
    around = [
        *range(60),
        *range(len(whole) - 170, len(whole)),
        *chance.sample(range(len(whole)), 60),
    ]
    for at in *around, *middles:
        file.write_bytes(
            whole[:at] + bytes([whole[at] ^ 1 << chance.randrange(8)]) + whole[at + 1 :]
        )
        faults = hubwalk.verify(file).faults
        assert faults and (at not in middles or middles[at] in [it.file for it in faults]), at


def test_a_damaged_wacz_of_our_own_still_gives_its_other_records(shared, tmp_path):
    data = bytearray(shared[1].read_bytes())
    offset = next(it.warc_offset for it in shared[0].captures() if it.status == 200)
    data[offset + 500] ^= 1
    (file := tmp_path / "hurt.wacz").write_bytes(data)
    result = run("verify", file)
    assert (result.returncode, "archive/hubwalk-00000.warc.gz" in result.stderr) == (1, True)
    assert hubwalk.import_archives(tmp_path / "rest", file).responses == 149


def test_without_bodies_no_text_is_shared_and_the_graph_still_is(shared, tmp_path):
    snapshot, file = shared[0], tmp_path / "bare.wacz"
    snapshot.export(file, bodies=False)
    with zipfile.ZipFile(file) as archive:
        archive.extractall(tmp_path / "unpacked")
    data = all_bytes(tmp_path / "unpacked")
    assert (
        not any(it.text[-60:].encode() in data for it in snapshot.pages()) and b"<nav>" not in data
    )
    assert duckdb.sql(
        f"SELECT count(text) FROM '{tmp_path}/unpacked/tables/pages.parquet'"
    ).fetchall() == [(0,)]
    hubwalk.import_archives(tmp_path / "bare", file)
    bare = hubwalk.open(tmp_path / "bare")
    assert contents(bare)["edges"] == contents(snapshot)["edges"]
    assert bare.verify().ok and hubwalk.verify(file).ok
    with pytest.raises(InputError, match="without its body"):
        bare.body(next(bare.pages()).url)


def test_no_secret_enters_an_export(site, more_sites, folder, tmp_path):
    proxy = more_sites()
    proxy.fallback = lambda host, path: (
        response(status=302, Location="/in", Set_Cookie="id=SECRET")
        if path.endswith("/")
        else response(page("In"), Set_Cookie="id=SECRET")
    )
    snapshot = crawl(folder, site.url("a.test/"), proxy=f"http://ann:SECRET@127.0.0.1:{proxy.port}")
    assert any(it.headers.get("Cookie") for it in proxy.log)
    snapshot.export(tmp_path / "all.wacz")
    with zipfile.ZipFile(tmp_path / "all.wacz") as archive:
        archive.extractall(tmp_path / "unpacked")
    data = all_bytes(tmp_path / "unpacked") + all_bytes(folder)
    assert not any(it in data for it in (b"SECRET", b"YW5uOlNFQ1JFVA", str(tmp_path).encode()))


def test_a_wrong_export_is_refused_and_leaves_nothing(awkward, tmp_path):
    for name, options, cause in [
        ("a.wacz", {"sites": "none.org"}, "No capture"),
        ("a.wacz", {"level": "host"}, "no effect"),
        ("a.wacz", {"relevant_only": True}, "without a topic"),
        ("a.parquet.gz", {}, "Cannot tell"),
        ("pages.txt", {}, "hosts or domains"),
        ("a.csv", {"title": "T"}, "no effect"),
    ]:
        with pytest.raises(UsageError, match=cause):
            awkward.export(tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


def peer(program, *arguments, **options):
    return subprocess.run([PEERS / program, *arguments], capture_output=True, text=True, **options)


@contextmanager
def replayed(file, folder):
    """pywb on loopback, with the WACZ's own index."""
    folder.mkdir()
    for step in ["init", "ours"], ["add", "--unpack-wacz", "ours", file]:
        peer("wb-manager", *step, cwd=folder, check=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    def is_up():
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    def get(url, when):
        address = f"http://127.0.0.1:{port}/ours/{when:%Y%m%d%H%M%S}id_/{url}"
        request = urllib.request.Request(address, headers={"Accept-Encoding": "gzip"})
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as answer:
            return answer.read()

    with subprocess.Popen(
        [PEERS / "wayback", "-b", "127.0.0.1", "-p", str(port)], cwd=folder
    ) as server:
        try:
            wait_until(is_up)
            yield get
        finally:
            server.terminate()


@needs_peers
@pytest.mark.scenario
def test_peers_validate_and_replay_a_wacz_byte_for_byte(site, folder, tmp_path, shared):
    bodies = {
        "www.a.test/Plain?b=2&a=1": page("plain").encode(),
        "a.test/%C3%BC/x%20y/": page("ü").encode("latin-1"),
        "a.test/zipped": gzip.compress(page("zipped").encode()),
        "a.test/tagged": page("tagged").encode(),
        "a.test/changing": page("old").encode(),
    }
    urls = [
        site.respond(name, body, ETag="1", Content_Encoding="gzip" if "zip" in name else None)
        for name, body in bodies.items()
    ]
    first = list(crawl(folder, *urls).pages())
    site.respond("a.test/tagged", status=304)
    site.respond("a.test/changing", page("new"))
    wait_until(lambda: hubwalk.core.times.span_of("now").end > first[-1].fetched_at.timestamp() + 2)
    snapshot = hubwalk.recrawl(folder)
    snapshot.export(file := tmp_path / "twice.wacz")
    snapshot.export(tmp_path / "bare.wacz", bodies=False)
    for it in file, tmp_path / "bare.wacz", shared[1]:
        result = peer("wacz", "validate", "-f", it)
        assert (result.returncode, "succeeded" in result.stdout) == (0, True), result.stdout
    with replayed(file, tmp_path / "pywb") as get:
        assert {short(it.url): get(it.url, it.fetched_at) for it in first} == bodies
        bodies["a.test/changing"] = page("new").encode()
        assert {short(it.url): get(it.url, it.fetched_at) for it in snapshot.pages()} == bodies


@needs_peers
def test_peers_give_urls_the_same_keys():
    chance = random.Random(0)
    hosts = ["www.a.org", "www2.B.org:8080", "127.0.0.1:81", "xn--bcher-kva.example", "a.org."]
    pieces = [
        *"//aZ.?&&==+~|;[(",
        "%2F",
        "%25",
        "%2541",
        "%20",
        "ü",
        "%23",
        "%e9",
        "%2e",
        f"sid={'a' * 32}",
    ]
    typed = (
        f"http://{chance.choice(hosts)}/{''.join(chance.choices(pieces, k=8))}"
        for _ in range(2_000)
    )
    urls = list(map(hubwalk.core.urls.typed_url, typed))
    script = "import sys, surt; print(*map(surt.surt, sys.stdin.read().split()))"
    theirs = peer("python", "-c", script, input="\n".join(urls)).stdout.split()
    assert [(it, url_key(it)) for it in urls] == list(zip(urls, theirs, strict=True))


def test_a_large_graphs_packed_names_give_the_same_files(awkward, tmp_path, monkeypatch):
    names = "pages.graphml", "page-edges.csv", "page-nodes.csv"
    for kind in "listed", "packed":
        (tmp_path / kind).mkdir()
        for name in names:
            awkward.export(tmp_path / kind / name)
        monkeypatch.setattr("hubwalk.store.graphs._URLS_AT_ONCE", 2)
    assert not isinstance(awkward.graph().names, list)
    assert all_bytes(tmp_path / "listed") == all_bytes(tmp_path / "packed")
