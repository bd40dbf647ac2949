"""Sites that are blocked, and let in again, from outside the crawl."""

import sqlite3
from contextlib import closing

import pytest

import hubwalk
from hubwalk.core.errors import UsageError
from support import crawl, outcomes, response, run, run_json


def two_sites(site, pages=4):
    for host in "a.test", "www.b.test":
        site.page(f"{host}/", *(f"/{it}" for it in range(pages)), text=host)
        for number in range(pages):
            site.page(f"{host}/{number}", text=f"{host} {number}")
    return site.url("a.test/"), site.url("www.b.test/")


def test_a_block_holds_for_crawls_and_recrawls_until_it_is_undone(site, folder):
    snapshot = crawl(folder, *two_sites(site), max_pages=2)
    assert run("block", folder, site.url("WWW.b.test/3")).stderr == "Blocked: b.test.\n"
    assert run_json("status", folder)["blocked"] == ["b.test"]
    site.log.clear()
    crawl(folder, max_pages=99)
    hubwalk.recrawl(folder)
    assert {it.name.split("/")[0] for it in site.log} == {"a.test"}
    assert outcomes(snapshot)["www.b.test/3"] == "blocked"
    assert run("block", folder, "b.test", "--undo").returncode == 0
    assert set(outcomes(crawl(folder)).values()) == {"ok"}


@pytest.mark.scenario
def test_a_running_crawl_heeds_a_block_and_its_undoing(site, folder):
    starts, seen = two_sites(site, 8), []

    def steer(progress):
        snapshot = hubwalk.open(folder)
        if not seen and progress.pages >= 2:
            seen.append(snapshot.block("b.test"))
        elif len(seen) == 1 and snapshot.status().outcomes.get("blocked", 0) >= 3:
            seen.append(snapshot.unblock("b.test"))

    snapshot = crawl(folder, *starts, delay=0.25, sitemaps=False, on_progress=steer)
    assert len(seen) == 2
    assert set(outcomes(snapshot).values()) == {"ok"}
    assert len(site.requested) == len(set(site.requested)) == 18


@pytest.mark.scenario
def test_a_blocked_site_gets_no_retry(site, folder):
    def fail_and_block(_):
        hubwalk.open(folder).block("a.test")
        return response(status=503)

    crawl(folder, site.script("a.test/", fail_and_block), delay=1.2, sitemaps=False)
    assert site.requested == ["a.test/"]


@pytest.mark.scenario
def test_a_retry_that_met_a_block_is_made_after_the_undoing(site, folder):
    def steer(change, answer):
        return lambda _: (change(hubwalk.open(folder), "a.test"), answer)[1]

    site.script("a.test/", steer(hubwalk.Snapshot.block, response(status=503)), response("Back"))
    site.page("b.test/", "/1"), site.page("b.test/1", "/2"), site.page("b.test/3")
    site.script("b.test/2", steer(hubwalk.Snapshot.unblock, response("<a href=3>on</a>")))
    snapshot = crawl(folder, site.url("a.test/"), site.url("b.test/"), delay=0.9, sitemaps=False)
    assert site.requested.index("b.test/2") < site.requested.index("a.test/", 2)
    assert outcomes(snapshot)["a.test/"] == "ok"


def test_blocks_come_along_and_older_label_files_take_them(site, folder, tmp_path):
    snapshot = crawl(folder, *two_sites(site), max_pages=2, block_sites=["c.test"])
    snapshot.block("b.test")
    with closing(sqlite3.connect(folder / "labels.sqlite")) as database:
        database.execute("DROP TABLE blocks")
    assert snapshot.blocked == []
    snapshot.block("b.test", "*.edu")
    snapshot.export(tmp_path / "all.wacz")
    hubwalk.import_archives(tmp_path / "imported", tmp_path / "all.wacz")
    hubwalk.merge(tmp_path / "merged", [folder])
    for name in "imported", "merged":
        assert hubwalk.open(tmp_path / name).blocked == ["b.test", "edu"]
    with pytest.raises(UsageError, match="A setting blocks"):
        snapshot.unblock("c.test")
    with pytest.raises(UsageError, match="not a site"):
        snapshot.block("two words")
