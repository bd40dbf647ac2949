import pytest

import hubwalk
from layouts import ARTICLE, BITTERN, BLOG, EGRET, FORUM, GRID, HERON, LISTING, MENU, cards, framed


def view(html, url=None):
    [found] = hubwalk.extract_all(html.encode("utf-8-sig"), structure=True, url=url)
    return found


SEMANTIC = (
    BLOG.replace(
        '<div id="header"><h1>Marsh diary</h1></div>', "<header><h1>Marsh diary</h1></header>"
    )
    .replace(f'<ul class="nav">{MENU}</ul>', f"<nav><ul>{MENU}</ul></nav>")
    .replace('<div id="footer">', "<footer>")
)
SHORT = BLOG.replace(HERON, "Saw one.").replace(EGRET, "Saw two today.")


@pytest.mark.parametrize("html", [BLOG, SEMANTIC, SHORT, BLOG.replace(' class="nav"', "")])
def test_a_blog_is_two_records_and_three_parts_of_boilerplate(html):
    found = view(html)
    assert [(it.title, it.link) for it in found.records] == [
        ("Herons", "/herons"),
        ("Egrets", "/egrets"),
    ]
    assert [it.text for it in found.records] in ([HERON, EGRET], ["Saw one.", "Saw two today."])
    assert found.boilerplate == {
        "header": "Marsh diary",
        "navigation": "Home\nReserves\nMembership\nVolunteering\nContact",
        "footer": "Copyright 2021 Marsh Society. All rights reserved.",
    }


@pytest.mark.parametrize("header", ["<h1>Diary</h1>", "<header><h1>Diary</h1><p>On birds</header>"])
@pytest.mark.parametrize(
    "posts",
    [
        ("Post 1", "Post 2"),
        (f"<h2>One</h2>{f'<p>{HERON}<p>{EGRET}' * 6}", "<h2>Two</h2><p>Back soon."),
        (f"<p>{HERON}<p>{EGRET}", f"<blockquote>{BITTERN}</blockquote>"),
    ],
    ids=["tiny", "uneven", "unlike"],
)
def test_posts_by_name_need_not_be_alike(header, posts):
    boxes = "".join(f'<div class="post">{post}</div>' for post in posts)
    found = view(f"{header}<ul>{MENU}</ul>{boxes}<footer>Copyright 2021</footer>")
    assert (len(found.records), list(found.boilerplate)) == (2, ["header", "navigation", "footer"])


def test_posts_of_one_line_are_records_too():
    html = framed('<div class="post">First post</div><div class="post odd">Second post</div>')
    assert [it.text for it in view(html).records] == ["First post", "Second post"]


def test_the_cards_of_a_grid_are_records_and_not_its_rows():
    records = view(GRID, "https://shop.test/feeders").records
    assert records == [(f"Feeder {n}", f"£1{n}.50", f"https://shop.test/p/{n}") for n in range(6)]


def test_results_and_posts():
    assert [it.link for it in view(LISTING).records] == [f"/r/{n}" for n in range(6)]
    assert [it.text for it in view(FORUM).records] == [HERON, EGRET, BITTERN]


@pytest.mark.parametrize(
    "card",
    [
        '<h2><a href="/{n}">Report {n}</a></h2><p>{text}</p>',
        '<dt><a href="/{n}">Report {n}</a></dt><dd>{text}</dd>',
        '<a class="teaser" href="/{n}"><h3>Report {n}</h3><p>{text}</p></a>',
        '<a href="/{n}"><div>Report {n}</div><div class="x">{text}</div></a>',
        '<li><a href="/{n}">Report {n}</a>: {text}</li>',
    ],
)
def test_records_of_other_shapes(card):
    records = view(framed(f"<main><dl>{cards(4, card)}</dl></main>")).records
    assert [(it.title, it.link) for it in records] == [(f"Report {n}", f"/{n}") for n in range(4)]
    assert records[3].text.endswith(HERON[:90].strip())


def test_an_article_is_one_record_whatever_repeats_around_it():
    found = view(ARTICLE)
    assert [(it.title, BITTERN in it.text) for it in found.records] == [("Wading birds", True)]
    assert list(found.boilerplate) == ["header", "navigation", "comments", "sidebar", "footer"]


def test_a_link_that_is_no_web_address_is_none():
    card = '<div class="post"><h2><a href="javascript:go({n})">Post {n}</a></h2><p>{text}</div>'
    assert {it.link for it in view(framed(cards(3, card))).records} == {None}
