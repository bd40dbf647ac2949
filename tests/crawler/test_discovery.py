import gzip
import random
import re

import pytest

from support import crawl, data_file, html, outcomes, prose, response, run_json, short

pytestmark = pytest.mark.scenario

FEED = '<link rel="alternate" type="application/{}+xml" href="{}">'


def urlset(site, *names, tag="url"):
    entries = "".join(f"<{tag}><loc>{site.url(name)}</loc></{tag}>" for name in names)
    root = "urlset" if tag == "url" else "sitemapindex"
    return f'<?xml version="1.0"?><{root}>{entries}</{root}>'.encode()


@pytest.fixture
def start(site):
    """Six pages that nothing links to."""
    maps = [f"a.test/{name}" for name in ("sitemap.php", "plain.xml.gz", "real.gz", "bad", "gone")]
    site.robots("a.test", f"Sitemap: {site.url('a.test/index')}\nUser-agent: *\nDisallow: /no")
    site.respond("a.test/index", urlset(site, *maps, "a.test/index", tag="sitemap"))
    site.respond(maps[0], b"\n\n" + urlset(site, "a.test/1", "a.test/no", "b.test/"))
    site.respond(maps[1], urlset(site, "a.test/2"), Content_Type="application/x-gzip")
    site.respond(maps[2], gzip.compress(urlset(site, "a.test/3", "a.test/4")), Content_Type="x/y")
    site.respond(maps[3], "<html><a href=/not-a-link>Not found</a>")
    site.respond("a.test/rss", "<rss><item><title>Five</title><link>/5</link></item></rss>")
    site.respond("a.test/atom", '<feed><entry><link href="/6"/></entry></feed>')
    for number in range(1, 7):
        site.page(f"a.test/{number}")
    site.routes["a.test/"] = html(
        "Home", head=FEED.format("rss", "/rss") + FEED.format("atom", "/atom")
    )
    return site.url("a.test/")


@pytest.mark.parametrize("budgets", [[99], [1, 2, 3, 4, 5, 6, 7]])
def test_sitemaps_and_feeds_give_their_pages_and_are_no_pages_themselves(
    site, folder, start, budgets
):
    for budget in budgets:
        snapshot = crawl(folder, start, max_pages=budget)
        assert snapshot.status().pages == min(budget, 7)
    pages = ["a.test/", *(f"a.test/{number}" for number in range(1, 7))]
    assert sorted(short(page.url) for page in snapshot.pages()) == pages
    assert len(site.requested) == len(set(site.requested))
    found = outcomes(snapshot)
    assert (found["a.test/no"], found["b.test/"]) == ("robots_denied", "out_of_scope")
    graph = snapshot.graph()
    assert sorted(map(short, graph.names)) == [*pages, "a.test/no", "b.test/"]
    assert (graph.edge_count, list(snapshot.links())) == (0, [])
    assert snapshot.why(site.url("a.test/5")).path[-1][1:] == ("feed", "Five")
    assert snapshot.verify().ok


def test_a_bad_sitemap_is_named_and_status_counts_the_good(site, folder, start):
    assert outcomes(crawl(folder, start))["a.test/bad"] == "bad_sitemap"
    status = run_json("status", folder)
    assert (status["sitemaps"], status["errors"]) == (6, 0)


@pytest.mark.parametrize("settings", [{"sitemaps": False}, {"max_depth": 1}])
def test_they_can_be_left_alone(site, folder, start, settings):
    crawl(folder, start, **settings)
    assert [seen.name for seen in site.log] == ["a.test/robots.txt", "a.test/"]


def test_the_usual_place_is_tried_and_a_page_that_it_redirects_to_is_kept(site, folder):
    site.respond("a.test/sitemap.xml", urlset(site, "a.test/1"))
    site.redirect("b.test/sitemap.xml", "/welcome")
    site.page("a.test/1")
    site.page("b.test/welcome")
    snapshot = crawl(folder, site.page("a.test/"), site.page("b.test/"), include="/1|welcome")
    assert (snapshot.status().pages, snapshot.status().ok) == (4, 4)


def test_a_sitemap_can_be_the_start(site, folder):
    site.page("a.test/1")
    start = site.respond("a.test/map.xml", urlset(site, "a.test/1"), Content_Type="text/xml")
    assert outcomes(crawl(folder, start)) == {"a.test/map.xml": "sitemap", "a.test/1": "ok"}


def test_indexes_that_never_end_do_and_sitemaps_are_read_only_as_needed(site, folder):
    site.robots("a.test", "Sitemap: /m")
    site.robots("b.test", "Sitemap: /index")
    site.respond("b.test/index", urlset(site, *(f"b.test/m{n}" for n in range(99)), tag="sitemap"))

    def generate(host, path):
        if host == "a.test":
            return response(urlset(site, f"a.test{path}0", f"a.test{path}1", tag="sitemap"))
        is_sitemap = path.startswith("/m")
        pages = [f"b.test/p{path}/{n}" for n in range(10)]
        return response(urlset(site, *pages)) if is_sitemap else html(prose(path))

    site.fallback = generate
    crawl(folder, site.page("a.test/"), site.page("b.test/"), max_pages=27, concurrency=1)
    assert sum(name.startswith("a.test/m") for name in site.requested) <= 15
    assert sum(name.startswith("b.test/m") for name in site.requested) == 3
    assert crawl(folder, max_pages=99, block_sites="b.test").status().stop_reason == "exhausted"


def test_a_topic_reads_the_sitemaps_of_hosts_that_are_on_it(site, folder):
    def about(words, seed):
        return " ".join(random.Random(seed).choices(words.split(), k=80))

    birds, soup = "owl heron nest feather wing beak egg", "leek broth ladle simmer salt pot stock"
    for host, words in ("on.test", birds), ("off.test", soup):
        site.robots(host, "Sitemap: /map")
        site.respond(f"{host}/map", urlset(site, f"{host}/hidden"))
        site.page(f"{host}/", text=about(words, host))
    examples = [
        site.page(f"a.test/{n}", "on.test/", "off.test/", text=about(birds, n)) for n in range(3)
    ]
    crawl(folder, examples=examples, counter_examples=site.page("c.test/", text=about(soup, 9)))
    assert "on.test/hidden" in site.requested
    assert "off.test/map" not in site.requested


def test_real_sitemaps_give_their_urls_to_a_crawl(site, folder):
    files = sorted(data_file("sitemaps").iterdir())
    for file in files:
        data = gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
        data = re.sub(rb"https?://", site.url("b.test/").encode(), data)
        site.respond(f"a.test/{file.name}", data, Content_Type="application/octet-stream")
    site.robots("a.test", "".join(f"Sitemap: /{file.name}\n" for file in files))
    snapshot = crawl(folder, site.page("a.test/"))
    assert snapshot.status().sitemaps == len(files)
    assert snapshot.status().outcomes["out_of_scope"] > 100


def test_a_sitemap_takes_none_of_a_sites_budget(site, folder):
    site.respond("a.test/sitemap.xml", urlset(site, "a.test/1", "a.test/2"))
    found = outcomes(crawl(folder, site.page("a.test/"), max_pages_per_site=2))
    assert found == {"a.test/": "ok", "a.test/1": "http_error", "a.test/2": "site_budget"}


def test_the_page_behind_a_missing_sitemap_is_kept_though_it_fails_at_first(site, folder):
    site.redirect("a.test/sitemap.xml", "/home")
    site.script("a.test/home", response(status=503), html("Home"))
    assert crawl(folder, site.page("a.test/")).status().outcomes == {"ok": 2}
