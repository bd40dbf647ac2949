import time

import pytest

import hubwalk
from support import RESOLVE, crawl, outcomes, response


@pytest.mark.scenario
def test_defaults_obey_robots_pause_a_second_and_say_who_we_are(site, folder):
    site.robots("a.test", "User-agent: *\nDisallow: /drafts")
    site.page("a.test/1")
    hubwalk.crawl(
        folder, site.page("a.test/", "/drafts/1", "/1"), resolve=RESOLVE, contact="ann@a.test"
    )
    asked = [seen.name.removeprefix("a.test") for seen in site.log]
    assert asked == ["/robots.txt", "/", "/1", "/sitemap.xml"]
    assert min(site.gaps("a.test")) >= 1
    agents = {seen.headers["User-Agent"] for seen in site.log}
    assert agents == {f"hubwalk/{hubwalk.__version__} (research crawler; +ann@a.test)"}
    assert outcomes(hubwalk.open(folder))["a.test/drafts/1"] == "robots_denied"


def test_delay_never_lowers_crawl_delay_even_across_a_resume(site, folder):
    site.robots("a.test", "User-agent: *\nDisallow: /\n\nUser-agent: HubWalk\nCrawl-delay: 0.7")
    crawl(folder, site.page("a.test/", "/1"), max_pages=1)
    crawl(folder, max_pages=2)
    assert [seen.name for seen in site.log] == ["a.test/robots.txt", "a.test/", "a.test/1"]
    assert min(site.gaps("a.test")) >= 0.7


def test_the_pause_runs_from_the_end_of_the_response(site, folder):
    site.script("a.test/", lambda _: time.sleep(0.4) or response('<a href="/1">1</a>'))
    crawl(folder, site.url("a.test/"), delay=0.3)
    assert site.gaps("a.test")[1] >= 0.7


def test_hosts_are_asked_side_by_side_and_each_one_at_a_time(site, folder):
    hosts = [f"{name}.test" for name in "abcd"]

    def answer_once_all_have_asked(_):
        deadline = time.monotonic() + 20
        while len({name.partition("/")[0] for name in site.requested}) < len(hosts):
            if time.monotonic() > deadline:
                return response(status=404)
            time.sleep(0.01)
        time.sleep(0.02)
        return response("ok")

    seeds = [
        site.script(f"{host}/{n}", answer_once_all_have_asked) for host in hosts for n in range(4)
    ]
    assert crawl(folder, *seeds).status().ok == 16
    assert site.most_at_once == dict.fromkeys(hosts, 1)


def test_a_redirect_waits_its_turn_and_meets_robots_and_scope(site, folder):
    site.robots("a.test", "User-agent: *\nDisallow: /secret")
    site.redirect("a.test/1", "/secret")
    site.redirect("a.test/2", "b.test/")
    site.redirect("a.test/3", "/new")
    site.page("a.test/new")
    snapshot = crawl(folder, site.page("a.test/", "/1", "/2", "/3"), delay=0.1)
    assert outcomes(snapshot) == {
        "a.test/": "ok",
        **dict.fromkeys(["a.test/1", "a.test/2", "a.test/3"], "redirect"),
        "a.test/new": "ok",
        "a.test/secret": "robots_denied",
        "b.test/": "out_of_scope",
    }
    assert min(site.gaps("a.test")) >= 0.1
    assert [step.via for step in snapshot.why(site.url("a.test/new")).path] == [
        "start",
        "link",
        "redirect",
    ]


def test_robots_is_followed_to_another_host_at_that_hosts_pace(site, folder):
    site.redirect("a.test/robots.txt", "b.test/rules")
    site.respond("b.test/rules", "\ufeffUser-agent: *\nDisallow: /no")
    snapshot = crawl(folder, site.page("a.test/", "/no"), site.page("b.test/"), delay=0.2)
    assert outcomes(snapshot) == {"a.test/": "ok", "b.test/": "ok", "a.test/no": "robots_denied"}
    assert min(site.gaps("b.test")) >= 0.2


@pytest.mark.scenario
def test_no_page_is_asked_for_while_robots_fails_and_a_resume_tries_again(site, folder):
    site.respond("a.test/robots.txt", status=503)
    start = site.page("a.test/")
    story = crawl(folder, start).why(start)
    assert (story.outcome, story.detail, site.requested) == (
        "unreachable",
        "robots.txt: HTTP 503",
        [],
    )
    site.robots("a.test", "")
    assert outcomes(crawl(folder)) == {"a.test/": "ok"}


def test_retry_after_pauses_the_host(site, folder):
    url = site.script("a.test/", response(status=429, Retry_After=2), response("fine"))
    snapshot = crawl(folder, url, max_pages=1)
    assert [attempt.status for attempt in snapshot.why(url).attempts] == [429, 200]
    assert site.gaps("a.test")[1] >= 2
    assert (snapshot.status().pages, snapshot.status().errors) == (1, 0)


def test_a_dropped_request_is_not_repeated_at_once(site, folder):
    assert outcomes(crawl(folder, site.script("a.test/", None, response("fine")))) == {
        "a.test/": "ok"
    }
    assert site.gaps("a.test")[1] >= 1


def test_a_host_with_a_long_crawl_delay_does_not_hold_up_the_budget(site, folder):
    site.robots("slow.test", "User-agent: *\nCrawl-delay: 3600")
    crawl(folder, site.page("slow.test/"), site.page("a.test/", "/1", "/2"), max_pages=2)
    assert site.requested == ["a.test/", "a.test/1"]


def test_robots_is_fetched_only_for_hosts_that_the_budget_reaches(site, folder):
    crawl(folder, *(site.page(f"host{n}.test/") for n in range(20)), max_pages=3, delay=0.2)
    assert len(site.log) == 6


def test_retry_after_holds_across_a_resume(site, folder):
    url = site.respond("a.test/", status=429, Retry_After=3600)
    crawl(folder, url, max_pages=1)
    crawl(folder, site.page("b.test/"), max_pages=2)
    assert site.requested == ["a.test/", "b.test/"]


def test_a_refusing_robots_file_gives_its_pages_budget_to_others(site, folder):
    site.respond("a.test/robots.txt", status=429, Retry_After=3600)
    crawl(folder, site.page("a.test/"), site.page("b.test/", "/1"), max_pages=2)
    assert site.requested == ["b.test/", "b.test/1"]


def test_crawl_delay_holds_when_the_rules_came_from_another_host(site, folder):
    site.redirect("a.test/robots.txt", "www.a.test/robots.txt")
    site.robots("www.a.test", "User-agent: *\nCrawl-delay: 0.6")
    crawl(folder, site.page("a.test/"))
    assert site.gaps("a.test")[0] >= 0.6


def test_rules_for_a_part_of_our_name_are_not_ours(site, folder):
    site.robots("a.test", "User-agent: Hub\nAllow: /\n\nUser-agent: *\nDisallow: /")
    assert outcomes(crawl(folder, site.page("a.test/"))) == {"a.test/": "robots_denied"}
