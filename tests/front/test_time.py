import asyncio
import gzip
import shutil
from datetime import UTC, datetime
from zlib import crc32

import pytest
from warcio.archiveiterator import ArchiveIterator

import hubwalk
from archives import contents, imported, page, record
from hubwalk.core.errors import UsageError
from hubwalk.crawler import frontier
from support import crawl, outcomes, prose, response, run, run_json, short


def serve(site, name, body, validator="ETag"):
    """A page that answers conditional requests."""
    tag = {"ETag": f'"{crc32(body.encode())}"', "Last_Modified": "Mon, 01 Jan 2024 00:00:00 GMT"}
    condition = "If-None-Match" if validator == "ETag" else "If-Modified-Since"

    def answer(handler):
        if handler.headers[condition] == tag[validator]:
            return response(status=304)
        return response(body, **{validator: tag[validator]})

    return site.script(name, answer)


def changes(found):
    return {short(it.url): it.change for it in found.pages()}


def records(folder):
    for path in sorted((folder / "warc").iterdir()):
        with path.open("rb") as file:
            yield from ((it.rec_type, it.rec_headers) for it in ArchiveIterator(file))


def with_advert(name, advert):
    """It stands within the article, under no telling name."""
    story = "".join(f"<p>{prose(f'{name} {n}', 40)}.</p>" for n in range(3))
    box = (
        f"<div><div>Today we recommend the {advert} to all of our readers and friends.</div></div>"
    )
    return f"<title>{name}</title><article>{story}{box}{story.upper()}</article>"


class Web:
    """It changes in known ways."""

    NAMES = "same same2 edited retitled moved renamed gone soft homeward denied locked broken"
    CHANGES = {  # noqa: RUF012
        "a.test/": "changed",
        "a.test/fresh": "new",
        "a.test/edited": "changed",
        "a.test/retitled": "changed",
        "a.test/moved": "moved",
        "a.test/renamed": "moved",
        "a.test/gone": "gone",
        "a.test/soft": "gone",
        "a.test/homeward": "gone",
        "a.test/denied": "blocked",
        "a.test/locked": "blocked",
        "a.test/broken": "failed",
    }

    def __init__(self, site):
        self.site, url = site, site.url
        self.links = [f"/{it}" for it in self.NAMES.split()] + [
            url(f"ads.test/{n}") for n in range(4)
        ]
        for name in self.NAMES.split():
            serve(site, f"a.test/{name}", page(name, None, url(f"from-{name}.test/a.png")))
        site.respond("a.test/same2", page("same2"))
        self.adverts("teapot")
        self.start = serve(site, "a.test/", page("Home", None, *self.links))

    def adverts(self, product):
        for n in range(4):
            self.site.respond(f"ads.test/{n}", with_advert(n, f"{product} number {n % 2}"))

    def change(self):
        site, url = self.site, self.site.url
        self.adverts("bicycle")
        serve(
            site, "a.test/", page("Home", f"{prose('Home')} News!", *self.links, "/fresh", "/name2")
        )
        serve(site, "a.test/fresh", page("fresh", None, url("gained.test/a.png")))
        edited = prose("edited").replace(" ", " one ", 1)
        serve(site, "a.test/edited", page("edited", edited, url("from-edited.test/a.png")))
        serve(
            site, "a.test/retitled", page("T", prose("retitled"), url("from-retitled.test/a.png"))
        )
        site.routes["a.test/there"] = site.routes["a.test/moved"]
        site.redirect("a.test/moved", "/there")
        site.routes["a.test/name2"] = site.routes.pop("a.test/renamed")
        site.respond("a.test/gone", status=410)
        site.respond("a.test/soft", page("Page not found", "Sorry, this page does not exist."))
        site.redirect("a.test/homeward", "/")
        site.robots("a.test", "User-agent: *\nDisallow: /denied")
        site.respond("a.test/locked", status=403)
        site.respond("a.test/broken", status=501)


@pytest.mark.parametrize("way", ["recrawl", "two snapshots", "merged"])
def test_a_diff_reports_exactly_what_changed(site, tmp_path, way):
    web, first, second = Web(site), tmp_path / "first", tmp_path / "second"
    before = crawl(first, web.start, scope="web")
    assert "teapot" in before.show(site.url("ads.test/0")).text
    web.change()
    if way == "recrawl":
        hubwalk.recrawl(first)
        assert "a.test/fresh" not in site.requested
        found = hubwalk.diff(crawl(first).folder)
    else:
        crawl(second, web.start, scope="web")
        found = hubwalk.diff(first, second)
    if way == "merged":
        hubwalk.merge(tmp_path / "both", [second, first])
        found = hubwalk.diff(tmp_path / "both")
    # A crawl keeps no date for what it did not ask for.
    assert changes(found) == Web.CHANGES | (
        {"a.test/denied": "not_revisited"} if way == "merged" else {}
    )
    moves = {short(it.url): short(it.moved_to) for it in found.pages("moved")}
    assert moves == {"a.test/moved": "a.test/there", "a.test/renamed": "a.test/name2"}
    assert found.counts["unchanged"] == 6
    assert {(it.change, it.target) for it in found.edges} == {
        ("gained", "gained.test"),
        *(("lost", f"from-{it}.test") for it in ("gone", "soft", "homeward")),
    }
    assert "gained.test" in {it.node for it in found.movers if it.rank_before is None}
    assert [it[:3] for it in found.lifetimes] == [("(all)", 14, 3), ("test", 14, 3)]
    assert hubwalk.verify(first).ok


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


def test_lifetimes_by_top_level_domain(tmp_path):
    records = [
        record(
            f"http://{n}.{tld}/",
            page(f"{n}{tld}"),
            date,
            404 if n < gone and date > "2021" else 200,
        )
        for tld, gone in (("org", 4), ("com", 6))
        for n in range(8)
        for date in ("2020-09-23", "2021-01-01")
    ]
    snapshot = imported(tmp_path / "lives", *records)
    found = run_json("diff", snapshot.folder)
    half_lives = {it["tld"]: it["half_life_days"] for it in found["lifetimes"]}
    assert (half_lives["org"], half_lives["com"]) == pytest.approx((100, 50))
    assert found["lifetimes"][0]["curve"][-1] == pytest.approx([100, 6 / 16])
    assert found["counts"]["gone"] == len(found["pages"]) == 10
    assert "50.0 days" in run("diff", snapshot.folder, "--from", "2020", "--to", "2021").stdout


def test_a_diff_needs_two_times(birds):
    with pytest.raises(UsageError, match="seen each page once"):
        hubwalk.diff(birds[0].folder)
    with pytest.raises(UsageError, match="not before"):
        hubwalk.diff(birds[0].folder, start="2099", end="2098")


def diff_of(folder, olds, news):
    """Each is bodies by name; a new one can also be the keywords of a record."""
    records = [record(f"http://{name}", body) for name, body in olds.items()]
    for name, it in news.items():
        records.append(
            record(
                f"http://{name}", date="2021-01-01", **it if isinstance(it, dict) else {"body": it}
            )
        )
    return {
        short(it.url): it.change for it in hubwalk.diff(imported(folder, *records).folder).pages()
    }


def article(name, extra):
    story = [f"<p>{prose(f'{name} {n}', 50)}.</p>" for n in range(4)]
    return f"<title>{name}</title><main>{''.join(story[:3])}{extra}{story[3]}</main>"


def test_adverts_clocks_and_counters_are_no_change_even_on_one_page(folder):
    markups = [
        '<p class="ad">Buy our fine {} today, while stocks last.</p>',
        '<div id="topAdSlot"><p>Buy our fine {} today, while stocks last.</p></div>',
        '<p>The herons came back in March <span class="sponsor">by {}</span> and nested.</p>',
        "<p>Advertisement: buy our fine {} today, while stocks last.</p>",
        "<p>Page generated on Mon 3 May 2020 at 10:{1}:07 by the server.</p>",
        "<p>You are visitor number 1,0{1}.</p>",
    ]
    olds, news = (
        {f"{n}.org/": article(n, it.format(*values)) for n, it in enumerate(markups)}
        for values in (("teapots", 11), ("bicycles", 42))
    )
    assert diff_of(folder, olds, news) == {}


def test_small_edits_are_changes_also_on_every_page(folder):
    markups = [
        "<blockquote><p>The council's proposal number {2} is {0} as of today.</p></blockquote>",
        "<p>Lot {2} of the sale of old books and maps costs {1} pounds.</p>",
        '<div class="has-ads"><p>The {2}th appeal against the new road is {0}.</p></div>',
        '<div class="alert-banner"><p>Ad-hoc committee number {2} has {0} the plan.</p></div>',
        "<p>The park had {1},00{2} visitors in 2025.</p>",
        "<div class=price><p>Our price for the whole set of maps is now: ${1}{2}</p></div>",
        '<p>Case {2}: {0}</p><p class="ad">Case {2}: pending or Case {2}: approved? Ask us.</p>',
    ]
    olds, news = (
        {
            f"{n}.org/{k}": article(f"{n} {k}", it.format(*values, k))
            for n, it in enumerate(markups)
            for k in range(4)
        }
        for values in (("pending", 11), ("approved", 42))
    )
    assert diff_of(folder, olds, news) == dict.fromkeys(olds, "changed")


def test_a_redirect_is_judged_by_where_it_ends(folder):
    def to(target, status=302):
        return {"status": status, "Location": f"http://{target}"}

    ways = {
        "down": ("a.org/maintenance", "failed"),
        "walled": ("a.org/login?next=walled", "blocked"),
        "looping": ("a.org/loop", "failed"),
        "deleted": ("a.org/", "gone"),
        "dead": ("a.org/404", "gone"),
        "blog": ("blog.org/", "moved"),
    }
    news = {f"a.org/{name}": to(target) for name, (target, _) in ways.items()} | {
        "a.org/maintenance": {"status": 503},
        "a.org/loop": to("a.org/looping"),
        "a.org/": to("a.org/en/"),
        "a.org/en/": page("Home"),
        "a.org/404": {"status": 404},
    }
    olds = {f"a.org/{name}": page(name) for name in (*ways, "en/")} | {"a.org/en/": page("Home")}
    assert diff_of(folder, olds, news) == {f"a.org/{name}": it for name, (_, it) in ways.items()}


def test_a_second_crawl_finds_a_move_that_nothing_links_to_any_more(site, tmp_path):
    site.respond("a.test/x", page("x"))
    site.respond("a.test/y", page("y"))
    crawl(tmp_path / "first", site.page("a.test/", "/x", "/y"))
    site.routes["a.test/x2"] = site.routes.pop("a.test/x")
    crawl(tmp_path / "second", site.page("a.test/", "/x2"))
    found = changes(hubwalk.diff(tmp_path / "first", tmp_path / "second"))
    assert found.items() >= {("a.test/x", "moved"), ("a.test/y", "not_revisited")}
    assert "a.test/x2" not in found


def test_the_newest_validator_is_sent_and_what_was_a_page_is_asked_for_again(site, folder):
    crawl(folder, site.respond("a.test/", page("a"), ETag="1"), site.page("a.test/b"))
    site.respond("a.test/", page("a"), ETag="2")
    site.respond("a.test/b", Content_Type="image/png")
    for _ in range(2):
        site.log.clear()
        hubwalk.recrawl(folder)
    asked = {it.name: it.headers.get("If-None-Match") for it in site.log}
    assert (asked["a.test/"], asked["a.test/b"]) == ("2", None)
