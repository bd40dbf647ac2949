"""A topic from words, from another snapshot, in Chinese, behind detours, and run dry."""

import shutil

import pytest
from planted import PlantedWeb
from replay import Web, replay

import hubwalk
from hubwalk.core.errors import InputError, UsageError
from hubwalk.demo.web import TOPICS
from support import FAST, crawl, html, pages_asked, prose, run, run_json

pytestmark = pytest.mark.scenario

HERONS = "Herons and egrets wade in the marsh and nest in reeds."


@pytest.mark.parametrize("model", ["svm", "knn"])
def test_words_alone_steer_from_a_start_off_the_topic(web, folder, model):
    start = web.examples("cooking")[0]
    snapshot = crawl(folder, start, topic="trains", model=model, max_pages=120)
    assert web.harvest("railways") > 0.6
    true = {web.url(page) for page in web.web.about("railways")}
    marked = {page.url for page in snapshot.pages(relevant=True)}
    assert len(marked ^ (true & {page.url for page in snapshot.pages()})) < 12


def test_a_topic_without_a_url_says_that_a_start_is_needed(folder):
    result = run("crawl", folder, "--topic", "wading birds")
    assert (result.returncode, "A start is needed" in result.stderr) == (2, True)
    with pytest.raises(UsageError, match="commonest words"):
        crawl(folder, "a.test", topic="the of")
    assert not folder.exists()


def test_other_words_score_the_stored_pages_again(web, folder):
    snapshot = crawl(folder, web.examples("music")[0], topic="music", strategy="bfs", max_pages=80)
    crawl(folder, topic="cooking food")
    assert len(pages_asked(web)) == 80
    cooking = {web.url(page) for page in web.web.about("cooking")}
    marked = {page.url for page in snapshot.pages(relevant=True)}
    assert marked
    assert marked <= cooking


def test_a_topic_is_reused_in_another_snapshot_that_then_stands_alone(web, tmp_path):
    crawl(tmp_path / "first", examples=web.examples("sailing"), max_pages=40)
    web.log.clear()
    start = web.examples("cooking")[0]
    crawl(tmp_path / "second", start, topic_from=tmp_path / "first", max_pages=30)
    shutil.rmtree(tmp_path / "first")
    crawl(tmp_path / "second", max_pages=100)
    assert web.harvest("sailing") > 0.6
    with pytest.raises(InputError, match="Cannot read"):
        crawl(tmp_path / "third", start, topic_from=tmp_path / "first")


@pytest.mark.parametrize("language", ["en", "zh"])
def test_it_tunnels_to_planted_clusters_with_far_fewer_requests(language):
    """In the replay, as the first find is luck, which the order of real responses would move."""
    web = PlantedWeb(language, seed=7)
    pages = Web.read(
        {web.url(at, 81): web.html(at, 81) for at in range(len(web.pages))}, "built-in"
    )
    focused, best_first = (
        web.requests_to_find(replay(pages, web.clusters[0][:5], 7_000, strategy)[0], 12)
        for strategy in ("focused", "best-first")
    )
    assert focused < best_first / 2


def dry_web(site):
    def anything(host, path):
        links = [
            site.url(f"h{(hash(path) + at) % 20}.test/{prose(path + str(at), 1)}")
            for at in range(3)
        ]
        return html(f"onion soup {prose(path)}", *links)

    site.fallback = anything
    pages = [
        site.page(f"a.test/{at}", f"a.test/{at + 1}", text=f"{HERONS} {at}") for at in range(5)
    ]
    return pages[0]


def test_a_dry_topic_stops_the_crawl_unless_a_budget_was_given(site, tmp_path):
    example = dry_web(site)
    stopped = run("crawl", tmp_path / "a", "--example", example, *FAST)
    status = hubwalk.open(tmp_path / "a").status()
    assert (status.stop_reason, status.is_dry, stopped.returncode) == ("topic_dry", True, 0)
    assert 600 <= status.pages < 1_000
    assert "Stopped: the topic has dried up" in stopped.stderr
    went_on = run("crawl", tmp_path / "b", "--example", example, "--max-pages", 1_100, *FAST)
    assert hubwalk.open(tmp_path / "b").status().pages == 1_100
    assert "The crawl goes on to its budget" in went_on.stderr


def test_one_large_site_does_not_take_the_whole_budget(site, folder):
    def large(host, path):
        links = [f"/{prose(path + str(at), 1)}" for at in range(4)]
        return html(f"{HERONS * 20} {prose(path)}", *links, site.url(f"small.test{links[0]}"))

    site.fallback = lambda host, path: (
        large(host, path) if host == "large.test" else html(prose(path))
    )
    crawl(folder, examples=site.url("large.test/"), max_pages=150, concurrency=1)
    assert 15 < sum(name.startswith("small") for name in site.requested) < 45


def test_why_shows_the_way_the_anchors_and_the_deciding_words(birds):
    snapshot, _ = birds
    words = {topic: set(it[1].split()) for topic, it in TOPICS.items()}
    on, off = list(snapshot.pages(relevant=True))[-1].url, list(snapshot.pages(relevant=False))[-5:]
    story = run_json("why", snapshot.folder, on)
    assert story["path"][0]["via"] == "example"
    assert {it["word"] for it in story["words"][:3]} <= words["birds"]
    linked = [(it.source, it.anchor) for it in snapshot.links() if it.target == on != it.source]
    assert [(it["url"], it["anchor"]) for it in story["in_links"]] == linked[:20]
    against = [{word for word, weight in snapshot.why(it.url).words if weight < 0} for it in off]
    assert all(against)
    # The crawl's order varies, and now and then "swallow" is learned as a word of cooking.
    assert len(set().union(*against) & words["birds"]) <= 1
    assert "words for" in run("why", snapshot.folder, on).stdout
