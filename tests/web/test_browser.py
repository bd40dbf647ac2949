"""The workbench and the report in a real browser."""

import os
import shutil
import struct
from itertools import combinations
from urllib.parse import urlencode
from xml.etree import ElementTree

import networkx
import pytest
from playwright.sync_api import expect, sync_playwright

import hubwalk
from archives import imported, page, record
from support import FAST, HUBWALK, pages_asked, prose, started, wait_until

CHROMIUM = os.environ.get("HUBWALK_CHROMIUM") or next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
VIEWS = "", "map", "map?level=page", "label", "structure", "changes", "export"

pytestmark = [
    pytest.mark.scenario,
    pytest.mark.skipif(not CHROMIUM, reason="needs Chromium, on the path or in HUBWALK_CHROMIUM"),
]
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=[ONLY_LOOPBACK])


@pytest.fixture
def visit(browser, serve):
    """Opens a tab. The test fails on a console error, a dialog, or a request to another origin."""
    faults, contexts = [], []

    def open_tab(url, **options):
        contexts.append(context := browser.new_context(**options))
        own = url if url.startswith("file:") else "/".join(url.split("/")[:3]) + "/"
        allowed = own, f"blob:{own}", "data:"
        context.on("request", lambda it: it.url.startswith(allowed) or faults.append(it.url))
        context.on("console", lambda it: it.type == "error" and faults.append(it.text))
        context.on("weberror", lambda it: faults.append(it.error))
        context.on("dialog", lambda it: (faults.append(it.message), it.dismiss()))
        tab = context.new_page()
        go(tab, url)
        return tab

    yield open_tab
    for context in contexts:
        context.close()
    assert faults == []


def go(tab, url):
    tab.goto(url)
    tab.wait_for_selector("main:not(:has(#waiting))")
    tab.wait_for_load_state()


def click_at(tab, point):
    box = tab.locator("#canvas").bounding_box()
    tab.mouse.click(box["x"] + point["x"], box["y"] + point["y"])


def downloaded(tab, control):
    with tab.expect_download() as download:
        control.click()
    return download.value.path()


def test_search_open_a_page_and_travel_in_time(aged, serve, visit):
    snapshot, link = aged
    title = snapshot.show(link.source).title
    tab = visit(serve(snapshot.folder).url)
    expect(tab.locator(".tile").first).to_contain_text(str(snapshot.status().pages))
    assert (
        tab.evaluate("Chart.getChart(document.querySelector('canvas')).data.datasets.length") == 2
    )

    tab.get_by_role("link", name="Search").click()
    tab.get_by_role("searchbox").fill(f'title:"{title}" site:{link.source}')
    tab.keyboard.press("Enter")
    tab.locator(".hit", has_text=f"{link.source} ").get_by_role("link").first.click()
    expect(tab.locator("h1")).to_have_text(title)
    expect(tab.locator("#out-links")).to_contain_text(link.target)
    expect(tab.locator("#why")).to_contain_text("Words for the topic")

    tab.get_by_role("link", name="2011-05-01").click()
    expect(tab.locator("#text")).to_contain_text("A dodo was seen.")
    tab.get_by_role("link", name="Archived page").click()
    tab.frame_locator("iframe").get_by_role("link", name="onward").click()
    expect(tab.locator("h1")).to_have_text("Soon after")
    expect(tab.frame_locator("iframe").locator("body")).to_contain_text("The dodo has gone.")

    tab.get_by_placeholder("A date").fill("March 2006")
    tab.keyboard.press("Enter")
    expect(tab.locator("h1")).to_have_text("Too early")
    tab.get_by_role("link", name="Changes").click()
    tab.get_by_label("From").fill("2012")
    tab.get_by_role("button", name="Compare").click()
    expect(tab.locator("a.tile", has_text="changed").first).to_contain_text("2")


def test_labels_by_keyboard(birds, folder, serve, visit):
    shutil.copytree(birds[0].folder, folder)
    workbench, snapshot = serve(folder), hubwalk.open(folder)
    tab = visit(workbench.url + "label")

    def press(key):
        url = tab.locator("#question .url a").inner_text()
        with tab.expect_navigation():
            tab.keyboard.press(key)
        return url

    yes, skipped, no, undone = map(press, "ysny")
    assert len({yes, skipped, no, undone}) == 4
    press("u")
    expect(tab.locator("#question .url a")).to_have_text(undone)
    assert {it.url: it.label for it in snapshot.labelling().labelled()} == {yes: True, no: False}
    site = press("b").split("/")[2].partition(":")[0]
    assert snapshot.blocked == [site]
    expect(tab.locator("#question .url")).not_to_contain_text(site)

    tab.get_by_role("link", name="Random sample", exact=True).click()
    with tab.expect_navigation():
        tab.get_by_role("button", name="Draw").click()
    for key in "yyyyyyyyynn":
        press(key)
    precision = snapshot.labelling().precision()
    assert 0.7 < precision.estimate < 0.9
    expect(tab.locator("#precision b")).to_have_text(f"{precision.estimate:.0%}")
    tab.close()
    workbench.close()
    assert [snapshot.why(url).relevance for url in (yes, no)] == [1, 0]


def test_click_a_node_and_an_edge_and_download(birds, serve, visit):
    snapshot = birds[0]
    links, [(first, _), (second, _)] = snapshot.link_map("host"), snapshot.rank("host").top(2)
    tab = visit(serve(snapshot.folder).url + "map")
    boxes = tab.evaluate("map.boxes")
    assert len(boxes) > 15
    for one, other in combinations(boxes, 2):
        is_beside = abs(one["x"] - other["x"]) >= one["half"] + other["half"]
        assert is_beside or abs(one["y"] - other["y"]) >= 12

    click_at(tab, tab.evaluate("map.place(0)"))
    expect(tab.locator("#panel h2")).to_have_text(first)
    expect(tab.locator("#pages a").first).to_have_text(links.pages(first)[0].title)
    neighbour = max(links.edges(None, first), key=lambda it: it.links)
    expect(tab.locator("#panel [data-source]").first).to_have_text(f"{neighbour.links} links")
    tab.keyboard.press("Escape")
    expect(tab.locator("#panel")).to_be_hidden()

    point, source, target = tab.evaluate("""map.edges.map((edge) => {
        const ends = [map.picture.sources[edge], map.picture.targets[edge]];
        const [a, b] = ends.map((it) => map.place(it));
        const middle = { x: Math.round((a.x + b.x) / 2), y: Math.round((a.y + b.y) / 2) };
        const hits = [-1, 0, 1].map((it) => map.at({ x: middle.x + it, y: middle.y }));
        const isClear = hits.every((it) => it.edge === edge);
        return isClear && [middle, ...ends.map((it) => map.picture.names[it])];
    }).find(Boolean)""")
    click_at(tab, point)
    expect(tab.locator("#panel h2").first).to_have_text(f"{source} → {target}")
    behind = next(links.links(source, target))
    expect(tab.locator("#panel .links li").first).to_contain_text(behind.source)
    expect(tab.locator("#panel .links li").first).to_contain_text(behind.anchor)

    tab.get_by_label("Find on the map").fill(second[:-2].upper())
    tab.keyboard.press("Enter")
    expect(tab.locator("#panel h2")).to_have_text(second)
    tab.get_by_label("Colour").select_option("relevance")
    key = tab.locator(".legend:visible button").first
    key.click()
    assert tab.evaluate("map.nodes.length") - int(key.locator("small").inner_text()) in (0, 1)
    tab.get_by_label("Zoom in").click()
    wait_until(lambda: tab.evaluate("map.sigma.getCamera().ratio") < 0.9)

    image = downloaded(tab, tab.get_by_role("button", name="Save as PNG")).read_bytes()
    assert struct.unpack(">I", image[16:20])[0] == tab.locator("#canvas").bounding_box()["width"]
    svg = ElementTree.parse(downloaded(tab, tab.get_by_role("link", name="SVG")))
    assert {it.text for it in svg.findall(".//{*}title")} == set(links.graph.names)

    with tab.expect_navigation():
        tab.get_by_label("On topic only").check()
    tab.get_by_role("link", name="Export").click()
    graph = networkx.read_gexf(downloaded(tab, tab.get_by_role("link", name="graph.gexf")))
    assert len(graph.edges) == snapshot.graph("host", relevant_only=True).edge_count


def test_without_webgl_the_map_is_a_picture_whose_nodes_open(birds, serve, visit):
    tab = visit((url := serve(birds[0].folder).url) + "export")
    tab.add_init_script("HTMLCanvasElement.prototype.getContext = () => null")
    go(tab, url + "map")
    tab.locator("#still circle").last.click()
    expect(tab.locator("#panel h2")).to_have_text(birds[0].rank("host").top(1)[0].node)


def test_the_overview_follows_a_running_crawl(web, folder, serve, visit):
    examples = [f"--example={url}" for url in web.examples("birds")]
    with started([*HUBWALK, "crawl", folder, *examples, *FAST, "--delay=1", "-q"]) as process:
        wait_until(lambda: len(pages_asked(web)) > 6)
        tab = visit(serve(folder).url)
        expect(tab.locator("#state")).to_contain_text("running")
        count = tab.locator(".tile b").first
        expect(count).not_to_have_text(count.inner_text())
        process.terminate()
        expect(tab.locator("#state")).to_contain_text("interrupted")


def test_hostile_pages_run_nothing(site, folder, serve, visit):
    live = f"http://127.0.0.1:{site.port}"
    script = "</title></script></style>'\"><script>alert(1)</script><img src=x onerror=alert(2)>"
    text = script.replace("<", "&lt;")
    odd = "http://evil.test/'onmouseover='alert(3)'/\"><script>alert(4)</script>?<svg/onload=a()>"
    body = f"""<title>{text}</title><base href="{live}/" target=_top>
        <meta http-equiv=refresh content="1;url={live}/refresh">
        <link rel=stylesheet href={live}/css><link rel=preconnect href={live}>
        <style>@import "{live}/import"; p {{ background: url({live}/back) }}</style>
        <body onload=alert(5) background={live}/body><p>{prose(1)} {text}</p>
        <script>alert(6); fetch("/block", {{ method: "POST" }})</script>
        <img src={live}/img srcset="{live}/set 2x" onerror=alert(7)>
        <img src=/download?file=edges.csv>
        <iframe src={live}/frame></iframe><iframe srcdoc="<script>alert(8)</script>"></iframe>
        <object data={live}/object></object><video poster={live}/poster src={live}/video></video>
        <svg onload=alert(9)><a href={live}/svg><text y=20>svg</text></a></svg>
        <form action={live}/form method=post><button formaction=/block>send</button></form>
        <a href="javascript:alert(10)">scripted</a> <a href=#end>down</a>
        <a href="{odd.replace('"', "&quot;")}">{text}</a>
        <a href=outward ping={live}/ping target=_blank onclick=alert(11)>outward</a><p id=end>end"""
    snapshot = imported(
        folder,
        record("http://bad.test/", page(text, "Earlier."), "2019-01-01"),
        record("http://bad.test/", body),
        record(odd, page(text, f"{prose(2)} {text}", ("http://bad.test/", text))),
        record("http://third.test/", page("Third", None, (odd.replace('"', "&quot;"), text))),
        topic=prose(1, 5),
    )
    urls = [it.url for it in snapshot.pages()]
    assert snapshot.show("http://bad.test/").title == script
    tab = visit(url := serve(folder).url)
    paths = [*VIEWS, f"search?{urlencode({'q': script})}", "search?q=alert"]
    paths += [f"page?{urlencode({'url': it})}" for it in urls]
    paths += [f"map?{urlencode({'level': 'page', 'node': it})}" for it in urls[:2]]
    paths += [f"map?{urlencode({'source': 'evil.test', 'target': 'bad.test'})}"]
    shown = 0
    for path in paths:
        go(tab, url + path)
        if "node=" in path or "source=" in path:
            expect(tab.locator("#panel h2").first).to_be_visible()
        assert tab.locator("img[onerror], [onmouseover], [onload]").count() == 0, path
        shown += script in tab.locator("main").inner_text()
    assert shown >= 7

    go(tab, url + "page?url=http://bad.test/&view=archived")
    frame = tab.frame_locator("iframe")
    expect(frame.locator("body")).to_contain_text(script)
    for words in "scripted", "send", "down":
        frame.get_by_text(words, exact=True).click()
    tab.wait_for_timeout(1_200)  # for the refresh
    frame.get_by_text("outward").click()
    expect(tab.locator("#url")).to_have_text(f"{live}/outward")
    expect(tab.locator("main")).to_contain_text("Not in the archive")

    report = visit(hubwalk.report(folder, folder / "r.html", level="page", title=script).as_uri())
    expect(report.locator("h1")).to_have_text(script)
    expect(report.locator("#top")).to_contain_text(script)
    assert report.evaluate("map.nodes.length") == snapshot.graph().node_count
    assert site.log == [] and snapshot.blocked == []


def test_the_sandbox_holds_what_the_sanitiser_lets_by(site, folder, serve, browser):
    style = f"p {{ background: \\75rl(http://127.0.0.1:{site.port}/escaped) }}"
    imported(folder, record("http://bad.test/", f"<style>{style}</style><p>{prose(1)}"))
    with browser.new_context() as context:
        tab = context.new_page()
        with tab.expect_console_message(lambda it: "Content Security Policy" in it.text):
            tab.goto(serve(folder).url + "archived?url=http://bad.test/")
        assert tab.evaluate("origin") == "null"
    assert site.log == []


def test_another_site_can_change_nothing(birds, folder, site, serve, browser):
    shutil.copytree(birds[0].folder, folder)
    url = serve(folder).url
    form = f"<form method=post action={url}block><input name=site value=a.test><button>go</button>"
    with browser.new_context() as context:
        tab = context.new_page()
        tab.goto(site.respond("127.0.0.1/", form))
        tab.get_by_role("button").click()
        expect(tab.locator("body")).to_contain_text("no requests from another site")
    assert hubwalk.open(folder).blocked == []


def test_the_report_and_every_view_fit_a_phone(aged, serve, visit, tmp_path):
    snapshot, link = aged
    phone = {"viewport": {"width": 360, "height": 700}}
    tab = visit(url := serve(snapshot.folder).url, **phone)
    is_too_wide = "document.documentElement.scrollWidth > innerWidth"
    for path in *VIEWS, "search?q=heron", f"page?url={link.source}&view=archived":
        go(tab, url + path)
        assert not tab.evaluate(is_too_wide), path
    file = hubwalk.report(snapshot.folder, tmp_path / "birds.html").as_uri()
    tab = visit(file, **phone)
    assert not tab.evaluate(is_too_wide)
    assert tab.evaluate("Object.keys(Chart.instances).length") == 3
    expect(tab.locator("#canvas")).to_be_visible()
    tab = visit(file, java_script_enabled=False)
    expect(tab.locator("#still circle")).to_have_count(snapshot.graph("host").node_count)
    expect(tab.locator("#still svg")).to_be_visible()
