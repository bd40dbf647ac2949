import pytest

import hubwalk
from archives import imported, page, record
from changing import Web, changes
from hubwalk.core.errors import UsageError
from support import crawl, prose, run, run_json, short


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
