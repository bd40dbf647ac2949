import textwrap

import pytest

from hubwalk.core.records import Outcome
from hubwalk.parsing.printed.plaintext import parse_text

PROSE = (
    "Honey bees live in colonies of many thousands. In Europe and North America their keepers "
    "move the hives from orchard to orchard, and a well-fed colony gathers enough for the winter."
)


def text_of(text):
    return parse_text(text.encode()).text


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("width", [40, 60, 72, 100])
def test_wrapped_paragraphs_get_one_line_each(ending, width):
    paragraph = textwrap.fill(PROSE, width, initial_indent="   ", subsequent_indent="   ")
    text = f"Bees\n{paragraph}\n\n{paragraph}\n".replace("\n", ending)
    assert text_of(text) == f"Bees\n{PROSE}\n{PROSE}"


def test_a_wrapped_item_gets_one_line():
    item = textwrap.fill(PROSE, 60, initial_indent="- ", subsequent_indent="  ")
    assert text_of(f"{item}\n{item}") == f"- {PROSE}\n- {PROSE}"


def test_japanese_is_joined_without_spaces():
    prose = "蜜蜂は花から花へと飛び回って蜜を集める。" * 4
    assert text_of(textwrap.fill(prose, 33)) == prose


def test_a_wrapped_url_is_whole():
    text = "The keepers have put their guide at https://a.test/honey-\nbee/guide.html for all."
    assert [link.url for link in parse_text(text.encode()).links] == [
        "https://a.test/honey-bee/guide.html"
    ]


@pytest.mark.parametrize(
    "lines",
    [
        [PROSE, PROSE],
        ["1. Open the hive slowly and from the side", "2. Look for the queen among the bees."],
        ["western honey bee     europe     common", "giant honey bee       asia       rare."],
        ["| western honey bee | europe | common here |", "| giant honey bee | asia | rare there |"],
        ["total = count_the_bees(hive, frames, season)", "print(total, file=the_keepers_book)"],
        ["2020-05-01 the first hive was opened today"] * 3,
        ["From: The keeper of the bees <k@a.test> at home", "Subject: The swarm has left."],
        ["https://a.test/a/long/path/to/the/hives/", "https://b.test/"],
        ["The bee is small,", "and that is all."],
    ],
)
def test_other_lines_are_kept(lines):
    assert text_of("\n".join(lines)).splitlines() == [" ".join(line.split()) for line in lines]


def test_fenced_code_is_kept():
    code = textwrap.fill(PROSE, 60)
    assert text_of(f"```sh\n{code}\n```\n{code}") == f"{code}\n{PROSE}"


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("\n\n  The Life of Bees\nText", "The Life of Bees"),
        ("## Bees in C#\nText", "Bees in C#"),
        ("# Bees #", "Bees"),
        ("=======\n Bees\n=======", "Bees"),
        ("[![build](a.svg)](https://a.test/)\n# [Bees](https://a.test/)", "Bees"),
        ('---\nlayout: post\ntitle: "Bees"\n---\nText', "Bees"),
        ("b" * 2_000, "b" * 1_000),
        ("", ""),
    ],
    ids=lambda value: value[:20],
)
def test_title(text, title):
    assert parse_text(text.encode()).title == title


@pytest.mark.parametrize(
    ("text", "url", "anchor"),
    [
        ("See https://a.test/b.", "https://a.test/b", "https://a.test/b"),
        ("(at https://a.test/b), or", "https://a.test/b", "https://a.test/b"),
        ("<https://a.test/b?c=d>", "https://a.test/b?c=d", "https://a.test/b?c=d"),
        ("(https://a.test/Bee_(fly))", "https://a.test/Bee_(fly)", "https://a.test/Bee_(fly)"),
        ("**www.a.test/b**[1]", "http://www.a.test/b", "www.a.test/b"),
        ('A [hive](https://a.test/b "Title").', "https://a.test/b", "hive"),
        ("![photo](a.png) [guide](docs/b.md) f[i](x)", "https://here.test/docs/b.md", "guide"),
        ("詳細はhttps://a.test/bを参照。", "https://a.test/b", "https://a.test/b"),
        ("doi:10.1000/a(1)2; http://", "https://doi.org/10.1000/a(1)2", "10.1000/a(1)2"),
        (
            "10.1000/1<3::A>2;2-#",
            "https://doi.org/10.1000/1%3C3::A%3E2;2-%23",
            "10.1000/1<3::A>2;2-#",
        ),
    ],
)
def test_links(text, url, anchor):
    page = parse_text(text.encode(), "https://here.test/README.md")
    [link] = page.links
    assert (link.url, link.anchor, page.full_text[link.start : link.end]) == (url, anchor, anchor)


def test_encodings_and_control_characters():
    assert parse_text("Пчёлы".encode("koi8-r"), None, "text/plain; charset=koi8-r").text == "Пчёлы"
    assert parse_text("Bées".encode("utf-16")).text == "Bées"
    assert text_of("\x1b[31mred\x1b[0m\x00 bee\x0cnext") == "red bee\nnext"


@pytest.mark.parametrize("unit", ["[", "[a](", "http://a(", "www.", "10.1000/<", "a-\n", "\xad\n"])
def test_long_repetitions_do_not_stall(unit):
    assert len(parse_text((unit * 50_000).encode()).links) <= 2


def test_a_quoted_charset_is_not_the_texts_own():
    text = 'Put <meta charset="iso-8859-1"> in your page. Café, naïve.'
    assert text_of(text) == text


@pytest.mark.parametrize(
    "text",
    ["def f():\n    if x:\n        return 1", "    x = 1", "a\tb\tc\nbee\t\t3\n\t2\t"],
)
def test_code_and_rows_keep_their_spacing(text):
    assert text_of(text) == text
    assert text_of(f"```\n{text}\n```") == text.rstrip()


def test_a_bare_notice_is_a_soft_404():
    assert parse_text(b"404: Not Found\n").flag is Outcome.SOFT_404
    assert parse_text(b"200 OK\n404 Not Found").flag is None
    assert parse_text(b"").flag is None
