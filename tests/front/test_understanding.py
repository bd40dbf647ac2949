"""What a crawl makes of regions, templates, documents and stand-ins, and parsing it again."""

import sqlite3
from contextlib import closing

import pytest

import hubwalk
from hubwalk.core.errors import SnapshotError, SnapshotInUse
from hubwalk.store.lock import locked
from layouts import ARTICLE, BITTERN, EGRET, HERON, framed
from pdfs import Text, make_pdf
from support import crawl, outcomes, prose, run, run_json, short

NOTICE = "Our reports are free to read because members like you pay for them. Please join us today."
ENGINES = "The locomotive hauls freight wagons along the railway track to the station. "


def by_name(snapshot, **choice):
    return {short(page.url): page for page in snapshot.pages(**choice)}


def change(folder, script):
    with closing(sqlite3.connect(folder / "catalogue.sqlite")) as database:
        database.executescript(script)


def everything(snapshot):
    pages = [page._replace(relevance=None, relevant=None) for page in snapshot.pages()]
    return pages, list(snapshot.links())


def test_links_have_regions_and_a_graph_can_do_without_all_but_the_content(site, folder, tmp_path):
    snapshot = crawl(folder, site.respond("a.test/", ARTICLE), max_pages=1)
    regions = {row["anchor"]: row["region"] for row in run_json("links", folder)}
    assert (regions["atlas"], regions["Ann"], regions["Privacy"]) == (
        "content",
        "comments",
        "footer",
    )
    graph = snapshot.graph(content_links=True)
    assert list(graph.edges()) == [(site.url("a.test/"), site.url("a.test/atlas"), 1)]
    assert graph.names == snapshot.graph().names
    assert run_json("rank", folder, "--content-links")[0]["node"] == site.url("a.test/atlas")
    run("export", folder, tmp_path / "links.csv", "--content-links")
    assert len((tmp_path / "links.csv").read_text().splitlines()) == 2
    assert run("rank", tmp_path / "links.csv", "--content-links").returncode == 2


def test_steering_prefers_a_link_in_the_text_to_its_like_around_it(site, folder):
    def links(*numbers):
        return "".join(f'<li><a href="{site.url(f"h{n}.test/")}">more</a>' for n in numbers)

    html = (
        f'<div class="sidebar"><ul>{links(1, 2, 3)}</ul></div><article><p>{HERON}<p>{EGRET}'
        f'<ul>{links(4, 5)}</ul><p>{BITTERN}</article><div id="footer"><ul>{links(6, 7)}</ul></div>'
    )
    snapshot = crawl(folder, examples=site.respond("a.test/", html), max_pages=1)
    priorities = {n: snapshot.why(site.url(f"h{n}.test/")).priority for n in range(1, 8)}
    assert min(priorities.pop(4), priorities.pop(5)) > max(priorities.values()) + 0.5


def test_a_hosts_template_is_left_out_whatever_the_order_of_the_crawl(site, tmp_path):
    names = [f"a.test/{n}" for n in range(5)] + ["b.test/5"]
    urls = [
        site.respond(name, f"<title>{n}</title><p>{prose(n)}.<p>{NOTICE}<p>{prose(n + 9)}.")
        for n, name in enumerate(names)
    ]
    forward, backward = crawl(tmp_path / "f", *urls), crawl(tmp_path / "b", *urls[::-1])
    texts = {name: page.text for name, page in by_name(forward).items()}
    assert texts == {name: page.text for name, page in by_name(backward).items()}
    assert [NOTICE in texts[name] for name in names] == [False] * 5 + [True]
    assert all(
        NOTICE in row["text"] for row in run_json("pages", forward.folder, "--keep-template")
    )
    assert {short(it.path): it.text for it in hubwalk.extract_all(forward.folder)} == texts


@pytest.mark.parametrize("workers", [0, 1])
def test_pdfs_and_texts_are_pages_and_are_scored(site, folder, workers):
    lines = [HERON[:88], EGRET[:80], Text("the atlas", link=site.url("a.test/atlas"))]
    pdf, plain = {"Content_Type": "application/pdf"}, {"Content_Type": "text/plain"}
    site.respond("a.test/paper", make_pdf(lines, title="On herons"), **pdf)
    site.respond("a.test/notes", f"Engines\n\n{ENGINES * 4}See {site.url('a.test/shed')}.", **plain)
    site.respond("a.test/download", make_pdf([BITTERN]), Content_Type="application/octet-stream")
    site.respond("a.test/private", make_pdf([EGRET]), X_Robots_Tag="noindex", **pdf)
    site.respond("a.test/broken", b"%PDF-1.4 and no more", **pdf)
    site.respond("a.test/binary", bytes(range(256)), **plain)
    for name in "scan1", "scan2":
        site.respond(f"a.test/{name}", make_pdf([], properties={"Producer": name}), **pdf)
    paths = "/paper /notes /download /private /broken /binary /scan1 /scan2".split()
    example = site.page("a.test/", *paths, text=HERON + EGRET)
    snapshot = crawl(folder, examples=example, workers=workers)
    pages = by_name(snapshot)
    expected = "ok ok ok noindex parse_error not_html ok ok".split()
    assert [pages[f"a.test{path}"].outcome for path in paths] == expected
    paper, notes = pages["a.test/paper"], pages["a.test/notes"]
    assert (paper.title, paper.relevant, notes.title, notes.relevant) == (
        "On herons",
        True,
        "Engines",
        False,
    )
    assert {"a.test/atlas", "a.test/shed"} <= {*site.requested}
    assert pages["a.test/scan2"].duplicate_of is pages["a.test/scan1"].duplicate_of is None


def test_a_pdf_can_be_an_example(site, folder, tmp_path):
    (paper := tmp_path / "paper.pdf").write_bytes(make_pdf([HERON[:88], EGRET[:80]]))
    site.page("a.test/birds", text=HERON + EGRET)
    start = site.page("a.test/", "/birds", text=ENGINES * 3)
    snapshot = crawl(folder, start, examples=paper)
    assert [page.relevant for page in snapshot.pages()] == [False, True]
    assert "heron" in dict(snapshot.why(site.url("a.test/birds")).words)


def test_stand_ins_are_flagged_and_teach_nothing(site, folder):
    site.respond("a.test/gone", framed("<h1>Page not found</h1><p>Sorry about that.", "Marsh"))
    site.respond(
        "a.test/app", '<title>Marsh</title><div id="root"></div><script src=a.js></script>'
    )
    site.respond("b.test/", "<title>b.test</title><h1>This domain is for sale</h1><p>Make an offer")
    example = site.page("a.test/", "/gone", "/app", "b.test/", text=HERON)
    snapshot = crawl(folder, examples=example, max_pages=4)
    assert {(page.outcome, page.relevance) for page in snapshot.pages()} == {
        ("ok", 1),
        *((name, None) for name in ("soft_404", "script_shell", "parked_domain")),
    }
    with pytest.raises(hubwalk.HubwalkError, match="no text to learn from"):
        snapshot.label({site.url("a.test/gone"): True})
    crawl(folder, examples=site.url("a.test/gone"))
    for _ in range(2):
        assert by_name(snapshot)["a.test/gone"][1::5] == ("ok", 1)
        hubwalk.reparse(folder)


def test_metadata_is_derived_once_and_its_file_may_be_lost(site, folder):
    site.respond("a.test/", f'<meta name="author" content="Ann Reed">{ARTICLE}')
    snapshot = crawl(folder, site.url("a.test/"), max_pages=2)
    rows = run_json("pages", folder, "--metadata")
    assert [(row["author"], row["language"]) for row in rows] == [("Ann Reed", "en"), (None, None)]
    found = list(snapshot.metadata())
    (folder / "warc").rename(folder / "away")
    assert list(snapshot.metadata()) == found
    (folder / "away").rename(folder / "warc")
    (folder / "derived.sqlite").write_text("not a database")
    assert list(snapshot.metadata()) == found


def test_parsing_again_changes_nothing_that_is_up_to_date(web, folder):
    snapshot = crawl(folder, examples=web.examples("birds"), max_pages=80)
    before, relevant, requests = everything(snapshot), snapshot.status().relevant, len(web.log)
    assert hubwalk.reparse(folder) == (80, 0, 0, 0, 0)
    assert (everything(snapshot), len(web.log), snapshot.verify().ok) == (before, requests, True)
    assert snapshot.status().relevant == pytest.approx(relevant, abs=4)


def test_parsing_again_brings_a_snapshot_up_to_date(site, folder, monkeypatch):
    paper = make_pdf([Text("the atlas", link=site.url("a.test/atlas"))], title="On herons")
    site.respond("a.test/paper", paper, Content_Type="application/pdf")
    for name in "a.test/one", "a.test/two", "a.test/atlas":
        site.page(name, text=prose(name[-1] == "s"))
    start = site.respond(
        "a.test/", framed("<a href=paper>1</a> <a href=one>2</a> <a href=two>3</a>")
    )
    with monkeypatch.context() as patch:  # as it was written, before PDFs were read
        patch.setattr("hubwalk.crawler.pagework.may_be_a_page", lambda name: "html" in name)
        crawl(folder, start)
    change(
        folder,
        "UPDATE contents SET text = 'old', paths = x''; "
        "UPDATE links SET rels = x''; DELETE FROM duplicates",
    )
    requests = len(site.log)
    result = run("reparse", folder)
    assert (result.returncode, "1 new URL" in result.stderr, len(site.log)) == (0, True, requests)
    snapshot = hubwalk.open(folder)
    pages = by_name(snapshot)
    assert (pages["a.test/paper"].title, pages["a.test/one"].text) == ("On herons", prose(False))
    assert pages["a.test/two"].duplicate_of == site.url("a.test/one")
    assert "footer" in {link.region for link in snapshot.links()}
    assert snapshot.verify().ok
    assert outcomes(crawl(folder))["a.test/atlas"] == "ok"
    assert snapshot.verify().ok


def test_a_page_that_cannot_be_parsed_again_stays_as_it_was(site, folder):
    snapshot = crawl(
        folder, site.page("a.test/", "/b", text=HERON), site.page("a.test/b", text=EGRET)
    )
    before = everything(snapshot)
    change(folder, "UPDATE captures SET warc_offset = 7 WHERE id = 1")
    done = hubwalk.reparse(folder)
    assert (done.pages, done.failed, everything(snapshot)) == (1, 1, before)
    with locked(folder), pytest.raises(SnapshotInUse):
        hubwalk.reparse(folder)
    (folder / "warc").rename(folder / "away")
    with pytest.raises(SnapshotError, match="is missing"):
        hubwalk.reparse(folder)
