import json
import socket
import subprocess
import sys

import numpy as np
import pytest

import hubwalk
from hubwalk.core.errors import CrawlError, InputError, UsageError
from support import RESOLVE, ROOT, crawl, data_file, outcomes, pages_asked, run, short

pytestmark = pytest.mark.scenario

HERONS = "Herons and egrets wade in the marsh and nest in reeds."


@pytest.mark.parametrize("model", ["svm", "knn"])
def test_focus_beats_best_first_which_beats_breadth_first(web, tmp_path, model):
    harvests = []
    for strategy in "bfs", "best-first", "focused":
        web.log.clear()
        settings = {"strategy": strategy, "model": model, "max_pages": 150}
        crawl(tmp_path / strategy, examples=web.examples("railways"), **settings)
        harvests.append(web.harvest("railways"))
    assert harvests == sorted(harvests)
    assert harvests[2] > 1.7 * harvests[0]


def test_relevant_agrees_with_the_generator(birds):
    snapshot, served = birds
    true = {served.url(page) for page in served.web.about("birds")}
    marked = {page.url for page in snapshot.pages(relevant=True)}
    fetched = {page.url for page in snapshot.pages()}
    assert len(marked ^ (true & fetched)) < 0.1 * len(fetched)
    assert {page.url for page in snapshot.pages(relevant=False)} == fetched - marked
    assert snapshot.status().relevant == len(marked)


def test_with_a_start_url_an_examples_links_wait_until_the_crawl_reaches_it(site, folder):
    far = site.page("far.test/", "/1", text=HERONS)
    near = site.page("a.test/herons", "/herons/1", text=HERONS)
    counter = site.page("soup.test/", "/1", text="Onion soup")
    start = site.page("a.test/", "/herons")
    snapshot = crawl(folder, start, examples=[far, near], counter_examples=counter)
    assert sorted(site.requested) == [
        "a.test/",
        "a.test/herons",
        "a.test/herons/1",
        "far.test/",
        "soup.test/",
    ]
    assert outcomes(snapshot)["far.test/1"] == outcomes(snapshot)["soup.test/1"] == "not_followed"
    assert (snapshot.why(far).relevance, snapshot.why(counter).relevance) == (1, 0)


def test_an_example_is_followed_through_redirects_and_a_dead_one_is_reported(site, folder, caplog):
    site.page("b.test/herons", "/1", text=HERONS)
    moved, dead = site.redirect("a.test/", "b.test/herons"), site.url("a.test/gone")
    snapshot = crawl(folder, examples=[moved, dead])
    assert [short(page.url) for page in snapshot.pages(relevant=True)] == ["b.test/herons"]
    assert "b.test/1" in site.requested
    assert f"{dead} is left out: the server answered with an error status, HTTP 404" in caplog.text


def test_examples_count_toward_the_budget(web, folder):
    assert crawl(folder, examples=web.examples("birds"), max_pages=3).status().relevant == 3
    assert len(pages_asked(web)) == 3


def test_examples_that_all_fail_stop_the_crawl_and_can_be_tried_again(site, folder):
    url = site.url("a.test/")
    with pytest.raises(CrawlError, match="HTTP 404"):
        crawl(folder, site.page("b.test/"), examples=url)
    assert site.requested == ["a.test/"]
    site.page("a.test/", text=HERONS)
    assert outcomes(crawl(folder)) == {"a.test/": "ok", "b.test/": "ok"}


def test_a_corrected_command_replaces_examples_that_gave_nothing(site, folder):
    with pytest.raises(CrawlError):
        crawl(folder, examples=site.url("a.test/typo"))
    url = site.page("a.test/", text=HERONS)
    assert crawl(folder, examples=url).settings.examples == (url,)


def test_a_corrected_start_url_keeps_the_topic(site, folder, tmp_path):
    (tmp_path / "saved.html").write_text(HERONS)
    crawl(folder, site.url("a.test/typo"), examples=tmp_path / "saved.html")
    settings = crawl(folder, site.page("a.test/")).settings
    assert (settings.seeds, settings.chosen_strategy) == ((site.url("a.test/"),), "focused")


def test_slow_examples_are_waited_for_if_need_be_and_reported(site, folder, monkeypatch, caplog):
    monkeypatch.setattr("hubwalk.crawler.engine._PATIENCE_WITH_EXAMPLES_S", 0.2)
    site.robots("slow.test", "User-agent: *\nCrawl-delay: 1")
    empty, gone = site.respond("a.test/", "<script>x()</script>"), site.url("slow.test/gone")
    crawl(folder, examples=[empty, site.page("slow.test/", text=HERONS), gone])
    assert f"{empty} is left out: it has no text" in caplog.text
    assert f"{gone} is left out: the server answered with an error status" in caplog.text


def test_a_slow_example_is_learned_when_it_comes(site, folder, monkeypatch):
    monkeypatch.setattr("hubwalk.crawler.engine._PATIENCE_WITH_EXAMPLES_S", 0.5)
    site.robots("slow.test", "User-agent: *\nCrawl-delay: 4")
    slow, quick = (
        site.page("slow.test/", "b.test/", text="Owls"),
        site.page("a.test/", "/1", text=HERONS),
    )
    snapshot = crawl(folder, examples=[slow, quick])
    assert site.requested == ["a.test/", "a.test/1", "slow.test/", "b.test/"]
    assert snapshot.why(slow).relevance == 1


def test_a_file_that_is_no_page_is_no_example(site, folder, tmp_path):
    (tmp_path / "file").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
    with pytest.raises(InputError):
        crawl(folder, site.url("a.test/"), examples=tmp_path / "file")


def test_example_files_are_kept_in_the_snapshot(web, folder, tmp_path):
    files = [tmp_path / f"{number}.html" for number in range(3)]
    for file, page in zip(files, web.web.about("sailing"), strict=False):
        file.write_text(web.web.html(page, web.port))
    with pytest.raises(UsageError, match="nowhere to start"):
        crawl(folder, examples=files)
    with pytest.raises(InputError, match=r"missing\.html"):
        crawl(folder, "a.test", examples=tmp_path / "missing.html")
    assert not folder.exists()
    crawl(folder, web.examples("cooking")[0], examples=files, max_pages=20)
    for file in files:
        file.unlink()
    crawl(folder, max_pages=120)
    assert web.harvest("sailing") > 0.35


def test_examples_given_later_score_the_pages_that_are_there(web, folder, monkeypatch):
    monkeypatch.setattr("hubwalk.crawler.lessons.REPLAYED_PAGES", 60)
    snapshot = crawl(folder, web.examples("music")[0], scope="web", max_pages=150)
    true = {web.url(page) for page in web.web.about("music")}
    fetched = [page.url for page in snapshot.pages() if page.url in true]
    crawl(folder, examples=fetched[:5])
    assert len(pages_asked(web)) == 150
    assert None not in {page.relevance for page in snapshot.pages()}
    assert len({page.url for page in snapshot.pages(relevant=True)} ^ set(fetched)) < 8


def test_real_articles(folder, tmp_path):
    data_file("wiki/pages.jsonl.xz")
    if sys.platform != "linux":
        pytest.skip("the wiki web needs all of 127.0.0.0/8")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = str(probe.getsockname()[1])
    log, testweb = tmp_path / "log", [sys.executable, ROOT / "bench" / "testweb.py"]
    with subprocess.Popen(
        [*testweb, "wiki", "--port", port, "--log", log], stdout=subprocess.PIPE
    ) as server:
        try:
            urls = subprocess.check_output(
                [*testweb, "examples", "Chemistry", "--port", port], text=True
            )
            assert server.stdout.readline()
            run("crawl", folder, "--max-pages", 191, *(f"--example={url}" for url in urls.split()))
        finally:
            server.terminate()
    score = json.loads(subprocess.check_output([*testweb, "score", log, "Chemistry"]))
    assert (score["pages"], score["repeats"], score["forbidden"]) == (191, 0, 0)
    assert score["shortest_gap_s"] >= 1
    assert score["harvest"] > 0.45  # breadth-first finds a third


def test_urls_can_come_from_a_generator_or_an_array(site, folder):
    examples = (url for url in [site.page("b.test/", text=HERONS)])
    seeds = np.array([site.page("a.test/1"), site.page("a.test/2")])
    snapshot = hubwalk.crawl(folder, seeds, examples=examples, delay=0, resolve=RESOLVE)
    assert (snapshot.status().ok, snapshot.settings.chosen_strategy) == (3, "focused")


@pytest.mark.parametrize(
    ("name", "layout"),
    [
        ("birds.txt", "My bird pages\r\n\r\n# from May\r\n {} \r\n{}\r\n"),
        ("birds.csv", "\ufeffName;URL\nOwls;{}\n;\nHerons;{}\n"),
    ],
)
def test_examples_can_come_as_a_list(web, folder, tmp_path, name, layout):
    urls = web.examples("birds", 2)
    (tmp_path / name).write_bytes(layout.format(*urls).encode())
    snapshot = crawl(folder, examples=tmp_path / name, max_pages=5)
    assert (snapshot.settings.examples, snapshot.example_files) == (tuple(urls), set())
    (tmp_path / name).write_bytes(layout.format(urls[0], "http://[broken").encode())
    with pytest.raises(hubwalk.HubwalkError, match=r"line [45]"):
        crawl(folder, examples=tmp_path / name)
