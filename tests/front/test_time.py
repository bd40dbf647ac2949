import asyncio
import gzip
import shutil
from datetime import UTC, datetime

import pytest
from warcio.archiveiterator import ArchiveIterator

import hubwalk
from archives import contents, imported, page, record
from changing import Web, changes, serve
from hubwalk.core.errors import UsageError
from hubwalk.crawler import frontier
from support import crawl, outcomes, prose, run, run_json, short


def records(folder):
    for path in sorted((folder / "warc").iterdir()):
        with path.open("rb") as file:
            yield from ((it.rec_type, it.rec_headers) for it in ArchiveIterator(file))


def test_a_recrawl_asks_conditionally_and_writes_revisit_records(site, folder):
    urls = [
        serve(site, "a.test/tag", page("tag")),
        serve(site, "a.test/date", page("date"), "Last_Modified"),
        site.respond("a.test/plain", page("plain")),
        site.respond("a.test/hidden", page("hidden")),
    ]
    before = contents(crawl(folder, *urls))
    site.respond("a.test/hidden", page("hidden"), X_Robots_Tag="noindex")
    middle = datetime.now(UTC)
    assert run("recrawl", folder).stderr.count("1 changed, 3 unchanged") == 1
    snapshot = hubwalk.recrawl(folder)
    revisits = [it for kind, it in records(folder) if kind == "revisit"]
    assert [it["WARC-Profile"].rpartition("/")[2] for it in revisits[:3]] == [
        *["server-not-modified"] * 2,
        "identical-payload-digest",
    ]
    originals = {
        (it["WARC-Target-URI"], it["WARC-Date"], it["WARC-Payload-Digest"])
        for kind, it in records(folder)
        if kind == "response"
    }
    fields = "WARC-Refers-To-Target-URI", "WARC-Refers-To-Date", "WARC-Payload-Digest"
    assert len(revisits) == 7 and {tuple(it[key] for key in fields) for it in revisits} <= originals
    assert contents(snapshot.as_of(middle))["pages"] == before["pages"][:5]
    now = list(snapshot.pages())
    assert [it.text for it in now[:3]] == [it.text for it in before["pages"][:3]]
    assert all(it.fetched_at > middle and it.duplicate_of is None for it in now)
    assert (snapshot.status().pages, snapshot.verify().ok) == (4, True)


def test_every_reader_sees_the_past_as_it_was(site, folder):
    web = Web(site)
    snapshot = crawl(folder, web.start, scope="web")
    old = shutil.copytree(folder, folder.with_name("old"))
    middle = datetime.now(UTC).isoformat()
    web.change()
    crawl(hubwalk.recrawl(folder).folder)
    for command in ["pages"], ["links"], ["rank", "--top", "0"], ["extract"]:
        name, *rest = command
        assert run_json(name, folder, *rest, "--as-of", middle) == run_json(name, old, *rest)
    found = [
        run_json("search", folder, "teapot", "--as-of", middle),
        run_json("search", old, "teapot"),
    ]
    assert len(found[0]) == 4 and [it["snippet"] for it in found[0]] == [
        it["snippet"] for it in found[1]
    ]
    assert snapshot.as_of(middle).why(site.url("a.test/gone")).outcome == "ok"
    assert snapshot.as_of(middle).status().ok == hubwalk.open(old).status().ok
    now = outcomes(snapshot)
    assert [now[f"a.test/{it}"] for it in ("gone", "locked", "denied", "broken")] == [
        "http_error",
        *["ok"] * 3,
    ]
    assert "from-gone.test" not in snapshot.graph("host")
    with pytest.raises(UsageError, match="no capture by then"):
        snapshot.rank(as_of="2001")
    before = contents(snapshot.as_of(middle)), contents(snapshot)
    hubwalk.reparse(folder)
    assert (contents(snapshot.as_of(middle)), contents(snapshot)) == before


def test_a_budget_goes_to_the_pages_that_change_and_the_rest_are_not_revisited(site, folder):
    names = [f"{host}.test/{n}" for host in "ab" for n in range(8)]
    lively = {"a.test/6", "b.test/3", "b.test/7"}
    crawl(folder, *(serve(site, name, page(name)) for name in names))
    for edition in range(3):
        for name in lively:
            serve(site, name, page(name, prose(f"{name} {edition}")))
        site.log.clear()
        snapshot = hubwalk.recrawl(folder, max_pages=3 if edition == 2 else None)
    assert sorted(site.requested) == sorted(lively)
    assert {
        it for it, change in changes(hubwalk.diff(folder)).items() if change == "changed"
    } == lively
    assert hubwalk.diff(folder).counts["not_revisited"] == 13
    assert snapshot.settings.max_pages == hubwalk.Settings().max_pages


def test_a_recrawl_that_is_cut_off_goes_on_and_stays_polite(site, folder, monkeypatch):
    crawl(folder, *(serve(site, f"a.test/{n}", page(n)) for n in range(9)))
    monkeypatch.setattr(frontier.Frontier.__init__, "__defaults__", (4,))
    site.log.clear()

    async def cut_off():
        task = asyncio.create_task(hubwalk.arecrawl(folder, delay=0.1))
        while len(site.requested) < 3:
            await asyncio.sleep(0.01)
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)

    asyncio.run(cut_off())
    assert len(site.requested) < 9
    hubwalk.recrawl(folder)
    assert sorted(site.requested) == [f"a.test/{n}" for n in range(9)]
    assert min(site.gaps("a.test")) >= 0.1
    assert hubwalk.diff(folder).counts["unchanged"] == 9


def test_a_server_that_is_down_or_not_opened_loses_no_page(site, folder):
    before = contents(crawl(folder, site.page("a.test/", "/b"), site.page("a.test/b")))
    copy = shutil.copytree(folder, folder.with_name("copy"))
    site.log.clear()
    assert contents(hubwalk.recrawl(folder, block_sites=["a.test"])) == before
    assert (set(changes(hubwalk.diff(folder)).values()), site.log) == ({"blocked"}, [])
    site.respond("a.test/robots.txt", status=503, Retry_After=3_000)
    assert contents(hubwalk.recrawl(copy, resolve="a.test:127.0.0.1")) == before
    assert set(changes(hubwalk.diff(copy)).values()) == {"failed"}
    assert hubwalk.verify(copy).ok


def test_an_imported_local_page_is_asked_for_only_when_that_is_allowed(site, folder):
    url = site.page("127.0.0.1/")
    imported(folder, record(url, page("old")))
    assert ("--allow-private" in run("recrawl", folder, "--delay", 0).stderr, site.log) == (
        True,
        [],
    )
    assert hubwalk.recrawl(folder, allow_private=True).show(url).title == "127.0.0.1/"


def test_changed_pages_are_scored_and_a_lost_example_still_teaches(site, folder):
    birds, cars = (
        "heron egret owl nest feather wing beak " * 9,
        "engine wheel brake diesel gear " * 12,
    )
    example = site.respond("a.test/", page("Birds", birds, "/1", "/2"))
    site.respond("a.test/1", page("One", f"owl nest egg heron bird plumage {prose(1, 9)}"))
    site.respond("a.test/2", page("Two", cars))
    snapshot, middle = crawl(folder, examples=[example]), datetime.now(UTC)
    site.routes["a.test/1"], site.routes["a.test/2"] = (
        site.routes["a.test/2"],
        site.routes["a.test/1"],
    )
    del site.routes["a.test/"]
    hubwalk.recrawl(folder)
    for _ in range(2):
        assert [it.title for it in snapshot.pages(relevant=True)] == ["One"]
        assert [short(it.url) for it in snapshot.pages(relevant=True)] == ["a.test/2"]
        assert [short(it.url) for it in snapshot.as_of(middle).pages(relevant=True)] == [
            "a.test/",
            "a.test/1",
        ]
        assert not any(it.duplicate_of for it in snapshot.pages())
        crawl(folder, model="knn")


def test_show_gives_the_nearest_capture_its_history_and_the_links_then(tmp_path):
    url = "http://a.org/"
    snapshot = imported(
        tmp_path / "history",
        record(url, page("Second"), "2020-12-01"),
        record(url, gzip.compress(page("First").encode()), "2020-01-01", Content_Encoding="gzip"),
        record(url, "", "2020-03-01", status=503),
        record(url, "", "2022-01-01", status=404),
        record("http://old.org/", page("Old", None, (url, "then")), "2020-01-01T13:00:00Z"),
        record("http://old.org/", page("Old"), "2020-11-01"),
        record("http://new.org/", page("New", None, ("https://a.org/", "now")), "2020-12-02"),
        record("https://a.org/", "", "2020-12-02", status=301, Location=url),
    )
    for date, title, anchors in [
        ("1999", "First", ["then"]),
        ("2020-03-01", "First", ["then"]),
        ("2020-10-01", "Second", ["then"]),
        ("2020", "Second", ["now"]),
        (None, None, ["now"]),
    ]:
        shown = snapshot.show(url, date)
        assert (shown.title, [it.anchor for it in shown.in_links]) == (title, anchors)
    row = run_json("show", snapshot.folder, url, "--as-of", "2020-02")
    assert [(it["status"], it["version"]) for it in row["history"]] == [
        (200, 1),
        (503, None),
        (200, 2),
        (404, None),
    ]
    assert run("show", snapshot.folder, url, "--as-of", "2020-02", "--raw").stdout == page("First")


def test_the_newest_validator_is_sent_and_what_was_a_page_is_asked_for_again(site, folder):
    crawl(folder, site.respond("a.test/", page("a"), ETag="1"), site.page("a.test/b"))
    site.respond("a.test/", page("a"), ETag="2")
    site.respond("a.test/b", Content_Type="image/png")
    for _ in range(2):
        site.log.clear()
        hubwalk.recrawl(folder)
    asked = {it.name: it.headers.get("If-None-Match") for it in site.log}
    assert (asked["a.test/"], asked["a.test/b"]) == ("2", None)
