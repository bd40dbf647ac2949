"""Judged by reading the Markdown back with an independent CommonMark parser."""

import html
import random

import pytest
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

import hubwalk
from layouts import DOCUMENTATION, EGRET, HERON, TABLE_LAYOUT, framed

RENDERER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def markdown(page):
    return hubwalk.extract(page.encode("utf-8-sig"), markdown=True).text


def rendered(page):
    return LexborHTMLParser(RENDERER.render(markdown(page)))


def amid(markup):
    return framed(f"<article><h1>Herons</h1><p>{HERON}</p>{markup}<p>{EGRET}</p></article>")


def texts(tree, selector):
    return [node.text(deep=False).strip() for node in tree.css(selector)]


def test_headings_lists_tables_and_code_are_kept():
    tree = rendered(DOCUMENTATION)
    assert (texts(tree, "h1"), texts(tree, "h2")) == (["Counting birds"], ["Example", "Options"])
    assert texts(tree, "pre > code.language-python") == [
        "for bird in count(survey):\n    print(bird.name)"
    ]
    assert (texts(tree, "p > code"), texts(tree, "em")) == (["count"], ["can"])
    assert texts(tree, "th") == ["Name", "Meaning"]
    assert texts(tree, "td") == ["site", "Where to count", "year", "When to count"]
    assert texts(tree, "ol > li") == ["Open the file.", "Check its columns.", "Add up the rows."]
    assert texts(tree, "ol > li > ul > li") == ["Names", "Dates"]
    assert texts(tree, "blockquote > p") == ["Counts are never exact, so give a range."]


def test_cells_stay_in_their_columns():
    table = (
        "<table><caption>Nests by year</caption><tr><th>Site<th>2020<th>2021"
        "<tr><td rowspan=2>North marsh<td><td>12 | 13<tr><td colspan=2>flooded</table>"
    )
    rows = [texts(row, "th, td") for row in rendered(amid(table)).css("tr")]
    assert rows == [["Site", "2020", "2021"], ["North marsh", "", "12 | 13"], ["", "flooded", ""]]


def test_lists_as_people_write_them():
    lists = (
        "<ol start=3><li>Open the hide.<pre>a:\n\n- b</pre></li><p>Do it slowly.</p><li>Sit.</ol>"
        "<ol><li>Count the nests.</li><ul><li>In the trees</ul><li>Go home.</ol>"
    )
    tree = rendered(amid(lists))
    assert [it.attributes.get("start") for it in tree.css("ol")] == ["3", None]
    assert (len(tree.css("ol > li")), texts(tree, "ol > li > ul > li")) == (4, ["In the trees"])
    assert texts(tree, "li > pre > code") == ["a:\n\n- b"]
    assert "Do it slowly." in texts(tree, "li > p")


def test_a_table_that_lays_the_page_out_is_no_table():
    tree = rendered(TABLE_LAYOUT)
    assert (tree.css("table"), HERON in tree.text()) == ([], True)


def test_code_that_holds_a_fence():
    code = "print('a')\n```\n\n  <b>done</b>"
    assert texts(rendered(amid(f"<pre>{html.escape(code)}</pre>")), "pre > code") == [code]


def test_text_stays_text():
    signs = "# |## |- |+ |* |1. |2) |> |`|```|~~~|**|_|__|[a](b)|"
    signs += "![a](b)|<b>|<!--|&amp;|\\|---|===|:--|a| "
    chance = random.Random(1)
    for _ in range(150):
        lines = ["".join(chance.choices([*signs.split("|"), "|"], k=4)) for _ in range(3)]
        page = f"<p>{HERON}<br>{'<br>'.join(map(html.escape, lines))}<br>{EGRET}</p>"
        tree = rendered(page)
        assert {node.tag for node in tree.css("body *")} == {"p", "br"}, lines
        assert tree.text().split() == " ".join([HERON, *lines, EGRET]).split()


@pytest.mark.parametrize("tag", ["<blockquote>", "<ul><li>", "<table><tr><td>", "<h2><div>"])
def test_any_depth(tag):
    assert EGRET in markdown(f"{tag}{EGRET}" * 1_500)
