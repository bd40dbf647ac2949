import json
import lzma
from itertools import islice

import pytest
from selectolax.lexbor import LexborHTMLParser

from hubwalk.core.errors import InputError
from hubwalk.parsing.page import parse_page
from hubwalk.parsing.replay import inert_html
from support import data_file

URL = "http://a.test/dir/page"
LOADING = "script, iframe, object, embed, link, form, svg, math, video, meta[http-equiv], [srcset]"


def replayed(markup, content_type="text/html", url=URL):
    body = markup.encode() if isinstance(markup, str) else markup
    html = inert_html(body, content_type, url, lambda to: f"/to/{to}", is_known=False)
    return LexborHTMLParser(html)


def test_links_lead_where_they_are_told_and_the_rest_nowhere():
    tree = replayed(
        "<base href=/other/><a href=x>1</a><a href=' //b.test'>2</a><a href=#top>3</a>"
        "<a href=tel:1>4</a><a href='java\nscript:a()'>5</a><a href=data:text/html,a>6</a>"
    )
    assert [it.attributes for it in tree.css("a")] == [
        {"href": "/to/http://a.test/other/x"},
        {"href": "/to/http://b.test/"},
        {"target": "_self", "href": "#top"},
        *[{}] * 3,
    ]


def test_what_is_written_into_a_page_stays():
    dot = "data:image/gif;base64,R0lGOD"
    markup = (
        f"<style>@import url(a.css); p > b {{ color: red; background: URL( 'b.png' ), url({dot}) }}"
        f"</style><p style='cursor: url(c.cur)' class=x>Привет<img src={dot}><img src=d.png alt=D>"
    )
    tree = replayed(markup.encode("koi8-r"), "text/html; charset=koi8-r")
    style = tree.css("style")[-1].text().strip()
    assert style == f"p > b {{ color: red; background: none, url({dot}) }}"
    assert tree.css_first("p").attributes == {"style": "cursor: none", "class": "x"}
    assert tree.css_first("p").text() == "Привет"
    assert [it.attributes for it in tree.css("img")] == [{"src": dot}, {"alt": "D"}]


@pytest.mark.parametrize(
    "markup",
    [
        "<noscript><p title='</noscript><img src=x onerror=a()>'>",
        "<math><mtext><table><mglyph><style><img src=x onerror=a()>",
        "<svg></p><style><a id='</style><img src=x onerror=a()>'>",
        "<style></sty@import a;le><img src=x onerror=a()></style>",
        "<select><style></select><img src=x onerror=a()></style>",
    ],
)
def test_markup_that_reads_differently_the_second_time_gains_nothing(markup):
    assert replayed(markup).css(f"[onerror], [src], {LOADING}") == []


def test_a_page_shows_as_in_a_browser_without_scripts():
    tree = replayed(
        "<html dir=rtl><script>a = '<style>'</script><style>@import 'f?w=4;7'; p { top: 0 }</style>"
        "<body bgcolor=black onload=a() class='\"><b'><noscript><p>Call url(a) or @import it."
    )
    assert tree.css("style")[-1].text().strip() == "p { top: 0 }"
    assert tree.css_first("p").text() == "Call url(a) or @import it."
    assert tree.root.attributes == {"dir": "rtl"}
    assert tree.body.attributes == {"bgcolor": "black", "class": '"><b'}


def test_a_page_that_was_never_parsed_is_held_to_the_limits():
    with pytest.raises(InputError, match="too deeply nested"):
        replayed("<div>" * 60_000)


def test_real_pages_keep_their_links_and_load_nothing():
    kept = found = 0
    with lzma.open(data_file("extraction/articles-dev.jsonl.xz"), "rt") as lines:
        for row in map(json.loads, islice(lines, 25)):
            tree = replayed(row["html"], "text/html; charset=utf-8", row["url"])
            assert tree.css(f"{LOADING}, [src]:not([src^='data:image/'])") == []
            targets = {it.attributes["href"] for it in tree.css("[href]")}
            assert all(it.startswith(("/to/http", "#")) for it in targets)
            links = parse_page(row["html"].encode(), row["url"], "text/html; charset=utf-8").links
            kept, found = kept + sum(f"/to/{it.url}" in targets for it in links), found + len(links)
    assert kept > 0.97 * found
