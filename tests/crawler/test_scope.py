import time

import pytest

from support import crawl, outcomes, pages_asked, response, short

pytestmark = pytest.mark.scenario


@pytest.fixture
def start(site):
    site.page("www.a.test/1", "/2")
    site.page("www.a.test/2", "/3")
    site.page("blog.a.test/")
    site.page("b.test/", "c.test/")
    site.page("c.test/")
    return site.page("www.a.test/", "/1", "/photo.JPG", "blog.a.test/", "b.test/")


def test_without_examples_it_maps_the_start_site_and_records_outward_links(site, folder, start):
    snapshot = crawl(folder, start)
    assert outcomes(snapshot) == {
        **dict.fromkeys(["www.a.test/", "www.a.test/1", "www.a.test/2", "blog.a.test/"], "ok"),
        "www.a.test/3": "http_error",
        "www.a.test/photo.JPG": "not_a_page",
        "b.test/": "out_of_scope",
    }
    assert (start, site.url("b.test/"), "to b.test/", "", "content") in snapshot.links()
    assert ("www.a.test", "b.test", 1) in snapshot.graph("host").edges()
    assert {page.relevance for page in snapshot.pages()} == {None}
    assert not any(seen.name.startswith("b.test") for seen in site.log)


@pytest.mark.parametrize(
    ("settings", "name", "outcome"),
    [
        ({"scope": "web"}, "c.test/", "ok"),
        ({"allow_sites": "b.test"}, "b.test/", "ok"),
        ({"allow_sites": "b.test"}, "c.test/", "out_of_scope"),
        ({"scope": "web", "allow_sites": "b.test"}, "www.a.test/1", "out_of_scope"),
        ({"block_sites": "blog.a.test"}, "blog.a.test/", "blocked"),
        ({"block_sites": "a.test"}, "www.a.test/", "blocked"),
        ({"exclude": "/2$"}, "www.a.test/2", "excluded"),
        ({"include": "/1$"}, "www.a.test/1", "ok"),
        ({"include": "/1$"}, "blog.a.test/", "excluded"),
        ({"max_depth": 1}, "www.a.test/2", "too_deep"),
        ({"max_pages_per_site": 2}, "www.a.test/2", "site_budget"),
        ({"max_pages_per_site": 2}, "blog.a.test/", "ok"),
    ],
)
def test_scope_settings(site, folder, start, settings, name, outcome):
    assert outcomes(crawl(folder, start, **settings))[name] == outcome
    assert (name in site.requested) == (outcome == "ok")


def test_breadth_first_takes_shallow_pages_first(web, folder):
    snapshot = crawl(folder, web.examples("birds")[0], scope="web", max_pages=120, concurrency=1)
    depths = [snapshot.why(page.url).depth for page in snapshot.pages()]
    assert depths == sorted(depths)
    assert depths[-1] == 3


def test_depth_is_by_the_shortest_way_even_if_that_is_found_last(site, folder):
    for number in range(5):
        site.page(f"a.test/{number}", f"/{number + 1}")

    def once_the_long_way_is_walked(_):
        while "a.test/3" not in site.requested and not site.closed.is_set():
            time.sleep(0.01)
        return response(f'<a href="{site.url("a.test/2")}">short cut</a>')

    slow = site.script("b.test/", once_the_long_way_is_walked)
    snapshot = crawl(folder, site.url("a.test/0"), slow, max_depth=3)
    assert (outcomes(snapshot)["a.test/4"], outcomes(snapshot)["a.test/5"]) == ("ok", "too_deep")
    path = [short(step.url) for step in snapshot.why(site.url("a.test/4")).path]
    assert path == ["b.test/", "a.test/2", "a.test/3", "a.test/4"]


@pytest.mark.parametrize("workers", [0, 2])
def test_exactly_max_pages_are_requested_and_none_twice(web, folder, workers):
    snapshot = crawl(folder, web.examples("birds")[0], scope="web", max_pages=333, workers=workers)
    asked = pages_asked(web)
    assert len(asked) == len(set(asked)) == snapshot.status().ok == 333
    assert not any(path.startswith("/drafts") for _, path in asked)


def test_a_budget_of_bytes(site, folder):
    seeds = [site.respond(f"a.test/{n}", "x" * 1000) for n in range(9)]
    status = crawl(folder, *seeds, max_bytes=2500).status()
    assert (status.stop_reason, status.pages, status.bytes) == ("max_bytes", 3, 3000)


def test_a_budget_of_time_cuts_off_a_stalled_request_and_keeps_it_queued(site, folder):
    url = site.script("a.test/", lambda _: site.closed.wait(60) and None)
    snapshot = crawl(folder, url, max_time=0.5, timeout=60)
    assert (snapshot.status().stop_reason, outcomes(snapshot)) == (
        "max_time",
        {"a.test/": "queued"},
    )


def test_a_sites_last_place_goes_to_another_page_if_it_is_given_back(site, folder):
    site.script(
        "www.a.test/robots.txt", lambda _: time.sleep(0.6) or response("User-agent: *\nDisallow: /")
    )
    found = outcomes(
        crawl(folder, site.url("www.a.test/"), site.page("a.test/"), max_pages_per_site=1)
    )
    assert found == {"www.a.test/": "robots_denied", "a.test/": "ok"}
