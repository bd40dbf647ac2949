import random

import extraction
import numpy as np
import pytest

from hubwalk.core.records import Region
from hubwalk.parsing.dissection import dissect, layout_of, parse_html
from hubwalk.parsing.maintext.outline import outline_of, sums_around
from hubwalk.parsing.maintext.tokens import tokenise
from hubwalk.parsing.page import parse_page
from hubwalk.parsing.templates import lines_of
from layouts import ARTICLE, BITTERN, EGRET, HERON, LINK_PAGE, MENU, SAMPLES, TABLE_LAYOUT, framed
from support import data_file, prose

URL, UTF8 = "http://a.test/", "text/html; charset=utf-8"
NOTICE = "We use cookies to personalise content and to analyse our traffic, if you consent."


def parsed(html):
    return parse_page(html.encode(), URL, UTF8)


def regions(html):
    return {link.url.removeprefix(URL): Region(link.region).label for link in parsed(html).links}


def soups(count):
    parts = (
        "<div>|</div>|<p>|<ul><li>|</ul>|<table><tr><td>|<td>|</table>|<pre>|</pre>|<nav>|</nav>|"
        "<h1>|</h1>|<br>|<b>|<a href=x{}>|</a>|<div hidden>|word{}|Some more words, {}.|\n|\t|汉字"
    ).split("|")
    chance = random.Random(5)
    for _ in range(count):
        yield "".join(chance.choice(parts).format(n) for n in range(chance.randrange(60)))


@pytest.mark.parametrize("name", SAMPLES)
def test_each_kind_of_page(name):
    html, wanted, unwanted = SAMPLES[name]
    text = parsed(html).text
    assert [it for it in wanted if it not in text] == []
    assert [it for it in unwanted if it in text] == []


@pytest.mark.parametrize(
    "hidden",
    [
        "<p hidden>Secret words that no reader is shown.</p>",
        '<div style="color: red; DISPLAY : none">Secret words that no reader is shown.</div>',
        '<p>Herons <span style="display:none">Secret</span>eat fish, frogs and ducklings.</p>',
        "<p><span hidden><b>Secret</b></span>Herons eat fish, frogs and ducklings.</p>",
    ],
)
def test_hidden_text_is_left_out(hidden):
    text = parsed(framed(f"<article><p>{HERON}</p>{hidden}<p>{EGRET}</p></article>")).text
    assert (HERON in text, EGRET in text, "Secret" in text) == (True, True, False)


def test_a_page_that_is_hidden_until_a_script_runs_has_its_text():
    assert HERON in parsed(framed(f"<div hidden><p>{HERON}</p><p>{EGRET}</p></div>")).text


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<p>Press <button>OK</button> to count the nests again.", "Press OK to count the nests"),
        ("<p>They nest in <a href=a>Kent</a><a href=b>Essex</a> every year.", "in Kent Essex"),
        ("<p>There are 10<sup>3</sup> nests on the 2<sup>nd</sup> lake.", "10^3 nests on the 2nd"),
        ("<p>Let <math><mi>α</mi><annotation>alpha</annotation></math> be the share.", "Let α be"),
        (
            "<table><tr><th>Name<th>Mon<th>Tue<tr><td>Ann<td><td>5<tr><td>Bob<td>7<td></table>",
            "Name\tMon\tTue\nAnn\t\t5\nBob\t7\t\n",
        ),
    ],
)
def test_what_stands_in_the_text_keeps_its_meaning(markup, text):
    assert text in parsed(framed(f"<article><p>{HERON}</p>{markup}<p>{EGRET}</article>")).text


@pytest.mark.parametrize("count", [3, 100])
def test_comments_are_left_out_however_many(count):
    comments = "".join(
        f"<div class=comment><a href=/u>user</a><p>{prose(n, 30)}.</div>" for n in range(count)
    )
    html = f"<article><p>{HERON}<p>{EGRET}</article><section id=comments>{comments}</section>"
    assert parsed(framed(html)).text == f"{HERON}\n{EGRET}"


@pytest.mark.parametrize("name", ["class='post has-comments'", "class=tag-rail", "id=related-work"])
def test_a_name_that_only_mentions_a_region_makes_none(name):
    part = f"<section {name}><p>{BITTERN} See <a href=/atlas>the atlas</a>.</section>"
    assert regions(framed(f"<main><p>{HERON}<p>{EGRET}</p>{part}</main>"))["atlas"] == "content"


@pytest.mark.parametrize(
    ("html", "is_wall"),
    [
        (f"<h1>Before you continue</h1><p>{NOTICE}<button>Accept all</button>", True),
        (f"<h1>Swifts</h1><p>The first of the year.<div id=cookie-banner><p>{NOTICE}</div>", False),
        ("<p>We use only butter in our cookies. We accept orders by phone.", False),
    ],
)
def test_only_a_page_that_is_nothing_but_a_cookie_notice_is_a_wall(html, is_wall):
    assert (parsed(html).flag == "consent_wall") is is_wall


def test_a_table_too_large_for_the_network_is_kept_without_its_frame(monkeypatch):
    monkeypatch.setattr("hubwalk.parsing.maintext.choice.MOST_JUDGED_BLOCKS", 100)
    rows = [f"nest {n}\t{n % 7}" for n in range(200)]
    table = "".join("<tr><td>" + row.replace("\t", "<td>") for row in rows)
    assert parsed(framed(f"<table>{table}</table>")).text.split("\n") == rows


def test_each_link_has_its_region():
    found = regions(ARTICLE)
    names = "atlas", "reserves", "a", "http://ann.test/", "privacy", ""
    expected = "content navigation sidebar comments footer navigation"
    assert [found[name] for name in names] == expected.split()


def test_a_link_in_the_content_and_in_a_menu_is_content():
    found = regions(framed(f'<p>{HERON} Visit our <a href="/reserves">reserves</a>.<p>{EGRET * 2}'))
    assert (found["reserves"], found["contact"]) == ("content", "navigation")


def test_a_wrapper_is_not_what_it_says_it_has():
    html = f'<div class="has-sidebar"><p>{HERON}<p>{EGRET}<ul><li><a href="/more">More</a></div>'
    assert regions(framed(html))["more"] == "content"


def test_a_menu_within_a_footer_is_the_footer():
    html = f'<p>{HERON}<p>{EGRET}<div id="pageFooter"><ul class="menu">{MENU}</ul></div>'
    assert set(regions(html).values()) == {"footer"}


def test_regions_without_any_names():
    assert set(regions(LINK_PAGE).values()) == {"content"}
    assert regions(TABLE_LAYOUT)["Home.htm"] in ("navigation", "sidebar")
    found = regions(SAMPLES["nameless"].html)
    assert (found["home"], found["terms"]) == ("navigation", "footer")


def test_the_outline_is_the_tree_of_the_boxes():
    for html in soups(300):
        layout = layout_of(parse_html(html.encode()))
        outline = outline_of(layout)
        spans = zip(layout.firsts.tolist(), layout.ends.tolist(), strict=True)
        groups = list(dict.fromkeys(span for span in spans if span[1] - span[0] > 1))
        assert list(zip(outline.firsts, outline.ends, strict=True)) == groups
        blocks = [(at, at + 1) for at in range(layout.block_count)]
        around = [
            [at for at, it in enumerate(groups) if it[0] <= first and end <= it[1] and it != span]
            for span in blocks + groups
            for first, end in [span]
        ]
        assert outline.parents.tolist() == [min(it, default=len(groups) - 1) for it in around]
        sums = sums_around(outline, np.arange(len(groups)))
        assert sums.tolist() == [sum(it) for it in around[: len(blocks)]]


def test_any_soup_gives_a_path_for_each_line_and_the_same_text_by_every_way():
    for html in soups(400):
        page = parsed(html)
        assert len(lines_of(page.text, page.paths)) == (page.text.count("\n") + 1) * bool(page.text)
        assert bool(page.text) == bool(page.full_text.strip())
        assert (
            dissect(html.encode(), URL, UTF8, with_styles=True, with_links=False).text == page.text
        )


def test_words_are_split_at_capitals_and_chinese_characters():
    text = "sideBar main-NAV x2y Цапля 汉字"
    _, starts, lengths, keys = tokenise(text)
    words = [text[start : start + length] for start, length in zip(starts, lengths, strict=True)]
    assert words == ["side", "Bar", "main", "NAV", "x", "y", "Цапля", "汉", "字"]
    assert keys[[3, 6]].tolist() == tokenise("nav ЦАПЛЯ").keys.tolist()


def test_a_very_long_page_is_kept_whole():
    body = "".join(f"<p>{prose(n, 5 + n % 60)}, {prose(-n, 9)}.</p>" for n in range(20_000))
    assert parsed(framed(f"<article>{body}</article>")).text.count("\n") + 1 == 20_000


def test_the_weights_fit_the_features():
    """The model has seen these pages, so this finds a mismatch, and measures no accuracy."""
    data_file("extraction/articles-dev.jsonl.xz")
    pages = extraction.pages_of(extraction.articles)
    assert extraction.articles([(dissect(it["body"]).text, it) for it in pages]) > 0.96
