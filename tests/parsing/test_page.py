import random

import pytest

from hubwalk.core.records import IN_MENU
from hubwalk.parsing.page import parse_page

URL = "http://a.test/dir/page"
PROSE = "Herons stand still in shallow water for a long time, and then strike at a passing fish."


def links(html):
    return [(link.url, link.anchor) for link in parse_page(html.encode(), URL).links]


def text(html):
    return parse_page(html.encode(), URL).text


def test_every_kind_of_link():
    assert links(
        '<a href="1">one <b>bold</b>\n word</a> <a href="2"><img alt="Picture"></a>'
        '<map><area href="3" alt="Region"></map> <iframe src="4" title="Inset"></iframe>'
        '<a name="x">no link</a> <a href="#top">up</a> <a href="mailto:a@a.test">mail</a>'
        '<script>"<a href=5>"</script> <!-- <a href=6> --> <template><a href=7></a></template>'
    ) == [
        ("http://a.test/dir/1", "one bold word"),
        ("http://a.test/dir/2", "Picture"),
        ("http://a.test/dir/3", "Region"),
        ("http://a.test/dir/4", "Inset"),
    ]


def test_frames():
    html = '<frameset><frame src="menu.html"><frame src="/body.html"></frameset>'
    assert links(html) == [("http://a.test/dir/menu.html", ""), ("http://a.test/body.html", "")]


def test_a_target_is_listed_once_with_its_longest_anchor():
    html = '<a href="/~x">more</a> <a href="/~x#a">About herons</a> <a href="/%7Ex">x</a>'
    assert links(html) == [("http://a.test/~x", "About herons")]


@pytest.mark.parametrize("before", ["", "<p>Text first."])
def test_the_first_base_holds(before):
    html = f'{before}<base target="x"><base href="/forum/"><base href="/no/"><a href="t">t</a>'
    assert links(html) == [("http://a.test/forum/t", "t")]


def test_a_malformed_link_is_counted_and_its_neighbours_kept():
    page = parse_page(b'<a href="a">a</a><a href="http://[broken">b</a><a href="c">c</a>', URL)
    assert ([link.anchor for link in page.links], page.bad_links) == (["a", "c"], 1)


def test_surrounding_text():
    page = parse_page(b'<p>We saw\n a <a href="x">grey heron</a> by the weir.</p>', URL)
    before, after = page.full_text[: page.links[0].start], page.full_text[page.links[0].end :]
    assert (before.split(), after.split()) == (["We", "saw", "a"], ["by", "the", "weir."])


def test_links_in_menus():
    html = (
        '<nav><ul><li><a href="1"><div>One</div><div>Two</div></a><a href="2"><img alt="Logo"></a>'
        '<a href="3" title="Feed"></a></nav><footer><a href="4"><style>x{}</style>Four</a></footer>'
        + PROSE
        * 5
    )
    assert [anchor for _, anchor in links(html)] == ["One Two", "Logo", "Feed", "Four"]
    assert (
        text('<nav><li><a href="1">Herons</a><li><a href="2">Egrets</a></nav>') == "Herons\nEgrets"
    )


def test_an_unclosed_menu_does_not_swallow_the_article():
    assert text(f'<nav><a href="/">Home</a><div><h1>Herons</h1><p>{PROSE}') == f"Herons\n{PROSE}"
    assert text(f'<nav><a href="/">Home</a><div><p>{PROSE}') == PROSE
    assert PROSE * 9 in text(f'<p>{"We use cookies. " * 25}<nav><a href="/">Home</a><p>{PROSE * 9}')


@pytest.mark.parametrize(
    ("html", "title"),
    [
        ("<title> Herons &amp;\n egrets </title><h1>Other</h1>", "Herons & egrets"),
        ("<svg><title>Icon</title></svg><h1>Herons</h1>", "Herons"),
        ("<p>stray</p><title>Late</title>", "Late"),
        ("", ""),
    ],
)
def test_title(html, title):
    assert parse_page(html.encode()).title == title


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        ('<meta charset="windows-1251"><p>Цапля'.encode("cp1251"), "text/html"),
        ("<p>Цапля".encode("koi8-r"), "text/html; charset=KOI8-R"),
        ("<p>Цапля".encode("utf-8-sig"), "text/html; charset=cp1251"),
        ("<p>Цапля".encode("utf-16"), None),
    ],
)
def test_encodings(body, content_type):
    assert parse_page(body, URL, content_type).text == "Цапля"


def test_boilerplate_is_left_out():
    assert text(
        '<header>The Marsh Times</header><nav><a href="/">Home</a> Sections</nav>'
        '<div class="cookieBanner">We use cookies to make this site work well for you.</div>'
        f'<div class="has-sidebar"><article><h1>Herons</h1><p>{PROSE}</p><p>{PROSE} Twice.</p>'
        '<div hidden>Secret</div><ul><li><a href="/x">Related story</a></li></ul></article>'
        "<aside>Our newsletter comes out weekly.</aside></div><footer>All rights reserved</footer>"
    ) == (f"Herons\n{PROSE}\n{PROSE} Twice.")


def test_an_anchors_length_is_that_of_its_words():
    html = (
        f"<a href=x>{' ' * 30}a </a><a href=x>Barn owls</a><a href=y><img></a><a href=y><img alt=Y>"
    )
    assert [anchor for _, anchor in links(html)] == ["Barn owls", "Y"]


def test_lines_words_and_code_keep_their_shape():
    html = (
        "<p><b>W</b>ater <i>and</i>\n<i>air</i><br>Next</p>"
        "<pre>if a:\n  <b>b</b>()<script>x</script><br><i>c</i>\n <i>d</i></pre>"
    )
    assert text(html) == "Water and air\nNext\nif a:\n  b()\nc\n d"


def test_a_page_of_links_only_still_has_text():
    assert text('<li><a href="a">Herons</a><li><a href="b">Egrets</a>') == "Herons\nEgrets"


def test_any_soup_parses_and_anchors_lie_where_they_say():
    parts = "<a href=x{}>|</a>|<div>|</div>|<table>|<td>|<pre>|<p>|<b>|<br>|<nav>|word{}|&amp;|\0"
    chance = random.Random(2)
    for _ in range(300):
        html = " ".join(chance.choice(parts.split("|")).format(n) for n in range(40))
        page = parse_page(html.encode() + b"\xff", URL, "text/html;charset=utf-8")
        for link in (link for link in page.links if link.start != IN_MENU):
            assert link.anchor == " ".join(page.full_text[link.start : link.end].split())
