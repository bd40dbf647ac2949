import asyncio
import gzip
import random
import resource
import signal
import subprocess
import time
from collections import Counter

import pytest

import hubwalk
from hubwalk.config.settings import Settings
from hubwalk.crawler.engine import run_crawl
from hubwalk.crawler.steering import BreadthFirst
from support import (
    FAST,
    HUBWALK,
    LOCAL,
    RESOLVE,
    crawl,
    generated_web,
    html,
    outcomes,
    pages_asked,
    response,
    run,
    wait_until,
)

pytestmark = pytest.mark.scenario


def test_the_same_call_again_asks_for_nothing_and_a_larger_budget_goes_on(web, folder):
    examples = web.examples("birds")
    crawl(folder, examples=examples, max_pages=60)
    asked = len(web.log)
    crawl(folder, examples=examples, max_pages=60)
    assert len(web.log) == asked
    snapshot = hubwalk.crawl(folder, max_pages=160)
    assert len(pages_asked(web)) == len(set(pages_asked(web))) == 160
    assert [run.settings.max_pages for run in snapshot.runs] == [60, 60, 160]
    assert snapshot.settings.examples == tuple(examples)
    del web.log[:asked]
    assert web.harvest("birds") > 0.45  # of all pages, 0.15 are about birds


def test_a_wider_scope_and_new_seeds_are_taken_up_and_a_block_holds(site, folder):
    start = site.page("a.test/", "b.test/", "c.test/", "/1")
    crawl(folder, start, max_pages=1)
    crawl(folder, site.page("d.test/"), max_pages=9, scope="web", block_sites=["a.test", "c.test"])
    assert sorted(site.requested) == ["a.test/", "b.test/", "d.test/"]
    assert outcomes(hubwalk.open(folder))["a.test/1"] == "blocked"


@pytest.mark.parametrize("capacity", [8, 100])
def test_a_frontier_far_too_small_loses_nothing(folder, tmp_path, capacity):
    with generated_web(pages_per_host=6) as web:
        start = web.examples("birds")[0]
        expected = outcomes(crawl(tmp_path / "roomy", start, scope="web"))
        web.log.clear()
        for budget in 50, 10_000:
            settings = Settings(
                seeds=(start,), scope="web", delay=0, resolve=(RESOLVE,), max_pages=budget
            )
            asyncio.run(
                run_crawl(folder, settings, LOCAL, {}, BreadthFirst(), frontier_capacity=capacity)
            )
    assert outcomes(hubwalk.open(folder)) == expected
    assert len(pages_asked(web)) == len(set(pages_asked(web))) == 240


def start_crawl(web, folder, *options):
    examples = [f"--example={url}" for url in web.examples("birds")]
    command = [
        *HUBWALK,
        "crawl",
        folder,
        *examples,
        "--resolve",
        RESOLVE,
        "--delay",
        "0.15",
        *options,
    ]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True)


@pytest.mark.parametrize(
    ("stop", "workers"), [(signal.SIGINT, "0"), (signal.SIGINT, "2"), (signal.SIGTERM, "1")]
)
def test_an_interrupted_crawl_resumes_without_a_repeat(web, folder, stop, workers):
    options = "--max-pages", "500", "--workers", workers, "--per-address", "40"
    with start_crawl(web, folder, *options) as first:
        wait_until(lambda: len(pages_asked(web)) > 60)
        first.send_signal(stop)
        message = first.communicate()[1]
    assert first.returncode == 130
    assert f"Resume: hubwalk crawl {folder}" in message
    status = hubwalk.open(folder).status()
    assert (status.stop_reason, status.pages) == ("interrupted", len(pages_asked(web)))
    assert status.pages < 500
    with start_crawl(web, folder, *options) as second:
        second.communicate()
    assert second.returncode == 0
    assert len(pages_asked(web)) == len(set(pages_asked(web))) == 500


def test_killed_crawls_resume_to_a_whole_snapshot(web, folder):
    chance, kills = random.Random(0), []
    for asked in 0, 3, 60, 150, 250:
        with start_crawl(web, folder, "--max-pages", "600", "--per-address", "40") as process:
            wait_until(lambda: len(pages_asked(web)) > asked)  # noqa: B023
            time.sleep(chance.random() / 3)
            process.kill()
        kills.append(time.monotonic())
        assert hubwalk.open(folder).status().state == "killed"
        assert hubwalk.verify(folder).faults == []
    snapshot = crawl(folder)
    assert (snapshot.verify().faults, snapshot.verify().captures) == ([], 600)
    last_asked = {}
    for when, host, path in web.log:
        if earlier := last_asked.get((host, path)):  # bench/kills.py holds this to one second
            assert any(earlier - 0.1 < kill < min(when, earlier + 5) for kill in kills)
        last_asked[host, path] = when
    urls = [page.url for page in snapshot.pages(outcome="ok")]
    assert len(urls) == len(set(urls)) == 600
    archive = b"".join(gzip.decompress(path.read_bytes()) for path in (folder / "warc").iterdir())
    lines = Counter(archive.decode().split("\r\n"))
    assert {lines[f"WARC-Target-URI: {url}"] for url in urls} == {2}  # response and request
    assert {link.source for link in snapshot.links()} == set(urls)


def test_a_second_crawl_is_refused_and_readers_are_not(site, folder):
    stalled = site.script("a.test/1", lambda _: site.closed.wait(60) and None)
    command = [*HUBWALK, "crawl", folder, site.page("a.test/", "/1"), *FAST, "--quiet"]
    with subprocess.Popen(command) as first:
        try:
            wait_until(lambda: "a.test/1" in site.requested and hubwalk.open(folder).status().ok)
            second = run("crawl", folder, site.page("b.test/"))
            status = hubwalk.open(folder).status()
        finally:
            first.send_signal(signal.SIGINT)
    assert (second.returncode, second.stderr.count("\n")) == (1, 1)
    assert "Another crawl is running" in second.stderr
    assert (status.state, status.waiting_for, status.runs) == ("running", "1 response", 1)
    assert first.returncode == 130
    assert hubwalk.open(folder).why(stalled).outcome == "queued"


def test_cancelling_acrawl_stops_in_good_order(web, folder):
    async def crawl_a_while():
        start = web.examples("birds")[0]
        task = asyncio.create_task(
            hubwalk.acrawl(folder, start, scope="web", resolve=RESOLVE, delay=0.1)
        )
        deadline = time.monotonic() + 60
        while len(pages_asked(web)) < 20 and time.monotonic() < deadline:
            await asyncio.sleep(0.01)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task

    asyncio.run(crawl_a_while())
    status = hubwalk.open(folder).status()
    assert (status.stop_reason, status.pages) == ("interrupted", len(pages_asked(web)))


def test_a_start_url_that_was_down_is_tried_again(site, folder):
    url = site.respond("a.test/", status=503)
    assert outcomes(crawl(folder, url)) == {"a.test/": "http_error"}
    site.page("a.test/")
    assert outcomes(crawl(folder)) == {"a.test/": "ok"}


def test_depths_survive_resumes(site, folder):
    for number in range(6):
        site.page(f"a.test/{number}", f"/{number + 1}")
    for budget in 2, 3, 9:
        snapshot = crawl(
            folder, site.url("a.test/0"), max_depth=4, max_pages=budget, sitemaps=False
        )
    assert [snapshot.why(page.url).depth for page in snapshot.pages(all=True)] == list(range(6))
    assert outcomes(snapshot)["a.test/5"] == "too_deep"


def test_a_later_link_does_not_push_a_queued_url_back(site, folder):
    site.page("a.test/1", "/deep", "/3")
    crawl(folder, site.page("a.test/", "/1", "/2", "/3"), max_pages=1)
    snapshot = crawl(folder, max_pages=9)
    assert site.requested == ["a.test/", "a.test/1", "a.test/2", "a.test/3", "a.test/deep"]
    assert len(snapshot.why(site.url("a.test/3")).path) == 2


def test_warc_files_are_never_taken_for_leftovers_of_a_lost_catalogue(site, folder):
    crawl(folder, site.page("a.test/"))
    (folder / "catalogue.sqlite").write_bytes(b"")
    with pytest.raises(hubwalk.HubwalkError, match="catalogue is empty"):
        crawl(folder, site.url("a.test/"))
    assert (folder / "warc" / "hubwalk-00000.warc.gz").stat().st_size > 0


def test_a_full_disk_stops_the_crawl_and_it_resumes(web, folder):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, resource.RLIM_INFINITY))

    command = [*HUBWALK, "crawl", folder, web.examples("birds")[0], "--scope=web", *FAST, "-q"]
    result = subprocess.run(command, capture_output=True, text=True, preexec_fn=limit_file_size)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1), result.stderr
    assert "free space" in result.stderr
    snapshot = crawl(folder, max_pages=700)
    assert len({link.source for link in snapshot.links()}) == snapshot.status().ok == 700
    assert snapshot.verify().ok


def test_the_pause_for_a_slow_answer_holds_across_a_resume(site, folder):
    crawl(folder, site.script("a.test/", lambda _: time.sleep(1) or html("x", "/1")), max_pages=1)
    crawl(folder, max_pages=2)
    assert site.gaps("a.test")[1] >= 1 + 1.5


def test_an_example_that_was_stopped_at_its_cookie_is_asked_for_again(site, folder):
    gate = response(status=302, Location="/e", Set_Cookie="k=1", Retry_After=2)
    example = site.script("a.test/e", gate, html("Owls nest in trees."))
    assert crawl(folder, examples=example, max_time=1).why(example).outcome == "redirect"
    assert crawl(folder, max_time=None).why(example).relevance == 1


def test_a_dropped_example_is_a_page_like_any_other(site, folder):
    dropped = site.page("a.test/dropped", "/behind")
    crawl(folder, examples=[site.page("a.test/first"), dropped], max_pages=1)
    crawl(folder, examples=["", site.page("a.test/second", "/dropped")], max_pages=9)
    assert "a.test/behind" in site.requested
