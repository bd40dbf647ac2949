import calendar
import random
import re
import secrets
from itertools import product
from urllib.parse import parse_qsl, urlencode

import pytest

from hubwalk.crawler.shapes import grown
from support import crawl, html, outcomes, prose, response, run, run_json

pytestmark = pytest.mark.scenario

ABOUT = prose("about")
FACETS = {name: [f"{name}{letter}" for letter in "abcde"] for name in "uvwxyz"}


def years(host, path):
    year = int(path.partition("year=")[2] or 2020)
    return html(f"No events in {year}.", f"/cal?year={year + 1}", f"/cal?year={year - 1}")


def months(host, path):
    if path.startswith("/login"):
        return html("Please log in.")
    year, month = map(int, (re.findall(r"\d+", path) or [2020, 1])[:2])
    days = [f"/events/{year}/{month:02}/{day:02}" for day in (1, 11, 21)]
    following = f"/events/{year + month // 12}/{month % 12 + 1:02}"
    return html(
        calendar.month(year, month) + ABOUT, following, *days, f"/login?to={secrets.token_hex(3)}"
    )


def growing(host, path):
    return html(prose(path), "www.site.test/privacy/")


def branching(host, path):
    return html(ABOUT, "news/", "shop/", "team/", "help/")


def sessions(host, path):
    token = secrets.token_hex(12)
    return html(prose(path.partition("?")[0]), *(f"/p{n}?visitor={token}" for n in range(5)))


def facets(host, path):
    chosen = dict(parse_qsl(path.partition("?")[2]))
    goods = random.Random(str(sorted(chosen.items()))).sample(range(30), 8)
    more = [{**chosen, name: value} for name, values in FACETS.items() for value in values]
    text = "<p>".join([f"Showing {' '.join(chosen.values())}", *(prose(n, 9) for n in goods)])
    return html(text, *(f"/shop?{urlencode(sorted(choice.items()))}" for choice in more))


def numbers(host, path):
    return html(ABOUT, f"/list?offset={int(path.partition('=')[2] or 0) + 10}")


def serve(site, generate):
    def fallback(host, path):
        is_file = path.endswith((".txt", ".xml"))
        return response(status=404) if is_file else generate(host, path)

    site.fallback = fallback


@pytest.mark.parametrize(
    ("generate", "kind", "most"),
    [
        (years, "calendar", 50),
        (months, "calendar", 250),
        (growing, "growing path", 5),
        (branching, "growing path", 200),
        (sessions, "session ids", 50),
        (facets, "facets", 600),
        (numbers, "endless pages", 140),
    ],
)
def test_a_trap_is_cut_and_reported(site, folder, generate, kind, most):
    serve(site, generate)
    status = crawl(folder, site.url("a.test/"), max_pages=most).status()
    assert status.stop_reason == "exhausted"
    assert kind in {trap.kind for trap in status.traps}
    assert sum(trap.urls for trap in status.traps) == status.outcomes["trap"]


def test_endless_subdomains_are_cut_and_the_hosts_already_met_are_not(site, folder):
    def generate(host, path):
        others = [site.url(f"{prose(host + end, 1)}.farm.test/") for end in "ab"]
        return html(f"Welcome to {host}", *others, "/own") if path == "/" else html(prose(host))

    serve(site, generate)
    snapshot = crawl(folder, site.url("farm.test/"), max_pages=200)
    [trap] = snapshot.status().traps
    assert (trap.kind, trap.pattern) == ("endless subdomains", "*.farm.test")
    assert {it for name, it in outcomes(snapshot).items() if name.endswith("/own")} == {"ok"}


def test_a_cut_is_shown_holds_on_a_resume_and_can_be_lifted(site, folder):
    serve(site, years)
    summary = run("crawl", folder, site.url("127.0.0.1/"), "--delay", "0").stderr
    assert "2 URLs cut in 1 trap" in summary
    [trap] = run_json("status", folder)["traps"]
    assert (trap["pattern"], trap["urls"]) == ("127.0.0.1/cal?year=*", 2)
    assert "calendar  127.0.0.1/cal?year=*" in run("status", folder).stdout
    assert "calendar: 127.0.0.1/cal?year=*" in run("why", folder, trap["example"]).stdout
    asked = len(site.requested)
    assert crawl(folder, max_depth=999).status().pages == asked
    status = crawl(folder, traps="follow", max_pages=99).status()
    assert (status.pages, status.traps) == (99, [])


def test_what_may_be_a_trap_waits_for_the_rest_of_its_site(site, folder):
    def generate(host, path):
        number = int(path.partition("=")[2] or 0)
        if path.startswith("/story"):
            return html(prose(path), f"/story?id={number + 1}")
        return html(f"Nothing at {number}", f"/empty?id={number + 1}", "/story?id=0")

    serve(site, generate)
    crawl(folder, site.url("a.test/empty?id=0"), max_pages=200)
    assert sum("story" in name for name in site.requested) > 160


SIZE = 1_300
HONEST = {
    "chain": lambda n: (prose(n), [f"/page/{n + 1}"]),
    "numbers only": lambda n: (
        f"Item {n} costs {n * 7}",
        [f"/item?id={5 * n + k}" for k in range(1, 6)],
    ),
    "forum": lambda n: (prose(n), [f"/view.php?f={n % 3}&t={n + 1}"]),
    "diary": lambda n: (prose(n, 12), [f"/diary?date=2020-01-01&day={n + 1}"]),
    "hashes": lambda n: (prose(n), [f"/doc/{random.Random(n).randbytes(12).hex()}a/{n + 1}"]),
    "lists with one text": lambda n: (
        (ABOUT, [f"/list?page={n + 2}", f"/item/{n + 1}"]) if n % 2 == 0 else (prose(n), [])
    ),
    "archive of minutes": lambda n: (
        (prose(n), [])
        if n % 2
        else ("Archive", [f"/archive?month={n + 2}", f"/minutes?day={n + 1}"])
    ),
    "alike, but all listed": lambda n: (
        ABOUT,
        [] if n else [f"/bolt?a=1&day={k}" for k in range(1, SIZE)],
    ),
    "diary in Chinese": lambda n: (f"1月5日{chr(0x4E00 + n) * 9}", [f"/diary?day={n + 1}"]),
    "weather": lambda n: (
        " ".join(map(str, random.Random(n).sample(range(999), 99))),
        [f"/weather?day={n + 1}"],
    ),
}


@pytest.mark.parametrize("kind", HONEST)
def test_a_large_site_with_numbered_pages_is_no_trap(site, folder, kind):
    def generate(host, path):
        text, links = HONEST[kind](int((re.findall(r"\d+$", path) or [0])[0]))
        return html(text, *(it for it in links if int(re.findall(r"\d+$", it)[0]) < SIZE))

    serve(site, generate)
    assert crawl(folder, site.url("a.test/")).status().outcomes == {"ok": SIZE}


def test_many_subdomains_that_lead_no_further_are_no_trap(site, folder):
    serve(site, lambda host, path: html("Welcome"))
    start = site.page("uni.test/", *(f"lab{n}.uni.test/" for n in range(120)))
    assert crawl(folder, start).status().outcomes == {"ok": 121}


def test_honest_urls_have_not_grown():
    parts = ["2001/01/01/01", "a/a/a/a/a", "docs/docs/en/docs", "src/main/java/src/main/x"]
    queries = ["", "?tag[]=a&tag[]=a&a=&a=&a=&a=&a=", "?next=/login?next=%2F%252F"]
    assert not any(grown(f"http://a.test/{a}{b}", "a.test") for a, b in product(parts, queries))
    for path in "a/b/news/b/news/b/news/", "x/" * 9, "?" + "&p=1" * 5, "?u=%2525252525":
        assert grown(f"http://a.test/{path}", "a.test")
