import json
import re
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import unquote

import pytest

from hubwalk.core.errors import PagePastLimit
from hubwalk.core.records import IN_MENU, Outcome
from hubwalk.parsing.printed import pdflines
from hubwalk.parsing.printed.pdf import parse_pdf, pdf_properties
from pdfs import Text, make_pdf
from support import data_file

FULL = "Bees fly from flower to flower and gather the"


def lines_of(*pages):
    return parse_pdf(make_pdf(*pages)).text.splitlines()


def refusal(body):
    with pytest.raises(PagePastLimit) as caught:
        parse_pdf(body)
    return caught.value.outcome, str(caught.value)


def test_headings_paragraphs_and_items_have_a_line_each():
    page = [Text("Bees", 18), FULL, "nectar.", "Wasps do not.", "", "• one", "• two"]
    assert lines_of(page) == ["Bees", f"{FULL} nectar.", "Wasps do not.", "• one", "• two"]


def test_an_indent_starts_a_paragraph():
    last = "nectar that they will later turn into honey."
    page = [FULL, last, Text(FULL[:-4], x=90), "pollen."]
    assert lines_of(page) == [f"{FULL} {last}", f"{FULL[:-4]} pollen."]


def test_a_paragraph_runs_on_over_columns_pages_and_footnotes():
    line = FULL.lower()[:36]
    first = [line, line, Text(line, x=320, y=728), Text(line, x=320), Text("1 A note.", 7, y=60)]
    assert lines_of(first, ["nectar."]) == [f"{line} " * 4 + "nectar.", "1 A note."]


@pytest.mark.parametrize(
    ("end", "start", "joined"),
    [
        ("polli-", "nation", "pollination"),
        ("polli\xad", "nation", "pollination"),
        ("Anglo-", "Saxon", "Anglo-Saxon"),
        ("COVID-", "19", "COVID-19"),
        ("well-fed, well-", "fed", "well-fed, well-fed"),
        ("Ein-", "und Ausgang", "Ein- und Ausgang"),
        ("опы-", "ление", "опыление"),
        ("蜜蜂は花の", "蜜を集める。", "蜜蜂は花の蜜を集める。"),
        ("꿀벌은", "꿀을", "꿀벌은 꿀을"),
        ("doi:10.1000/bee-", "hive.7", "doi:10.1000/bee-hive.7"),
        ("doi:10.", "1000/182", "doi:10.1000/182"),
        ("10.", "1000/182", "10.1000/182"),
        ("doi:10.1000/", "BEE", "doi:10.1000/BEE"),
        ("doi:10.1000/bee.2006.", "122", "doi:10.1000/bee.2006.122"),
        ("https://doi.org/", "10.1000/182", "https://doi.org/10.1000/182"),
        ("https:", "//a.test/b", "https://a.test/b"),
        ("https://a.test/honey-", "bee now", "https://a.test/honey-bee now"),
        ("https://a.test/b/", "c.html now", "https://a.test/b/c.html now"),
        ("https://a.test/", "and more", "https://a.test/ and more"),
        ("https://a.test/b.", "Then more", "https://a.test/b. Then more"),
        ("https://a.test/", "https://b.test/", "https://a.test/ https://b.test/"),
    ],
)
def test_line_ends(end, start, joined):
    assert lines_of([f"{FULL} {end}", start]) == [f"{FULL} {joined}"]


def test_an_annotation_settles_how_a_url_goes_on():
    page = [Text(f"{FULL} https://a.test/hon-", link="https://a.test/honey"), "ey and more."]
    assert lines_of(page) == [f"{FULL} https://a.test/honey and more."]


def test_characters_are_made_legible():
    assert lines_of(["ﬁne ﬂight\x07 \ud800of 𠮷 bees"]) == ["fine flight of 𠮷 bees"]


def test_running_lines_are_kept_once_and_no_doi_is_lost():
    pages = [
        [
            Text("Journal of Bees, doi:10.1000/journal", y=770),
            Text(f"The {word} page.", y=700),
            Text(f"doi:10.1000/figure.{number}", y=80),
            Text(str(number), y=40),
        ]
        for number, word in enumerate(["first", "second", "third"], 1)
    ]
    text = "\n".join(lines_of(*pages))
    assert text.count("Journal of Bees, doi:10.1000/journal") == 1
    assert re.findall(r"figure\.(\d)", text) == ["1", "2", "3"]
    assert not re.search(r"(^| )\d$", text, re.MULTILINE)


@pytest.mark.parametrize(
    "title", [None, " ", "Microsoft Word - x.doc", "untitled", "paper.dvi", "draft_v2", "Slide 1"]
)
def test_the_largest_type_stands_in_for_a_false_title(title):
    stamp = Text("Preprint of 3 May", 24, x=30, y=300, is_turned=True)
    page = ["Journal of Bees", Text("The Life", 18), Text("of Bees", 18), FULL, stamp]
    assert parse_pdf(make_pdf(page, title=title)).title == "The Life of Bees"


def test_titles():
    assert parse_pdf(make_pdf([Text("Big", 20), FULL], title="Пчёлы")).title == "Пчёлы"
    assert parse_pdf(make_pdf(["First line", FULL])).title == "First line"
    assert len(parse_pdf(make_pdf([FULL], title="bee " * 500)).title) == 1_000


def test_links_have_their_place_in_the_text():
    lines = [
        Text("The ﬁrst 𠮷 hive guide is here.", link="../guide", anchor="hive guide"),
        "See www.b.test/x, or doi:10.1000/182.",
    ]
    body = make_pdf(["Cover"], lines, links=["https://c.test/", "mailto:a@a.test"])
    page = parse_pdf(body, "https://a.test/papers/bees.pdf")
    assert {link.url: page.full_text[link.start : link.end] for link in page.links} == {
        "https://a.test/guide": "hive guide",
        "http://www.b.test/x": "www.b.test/x",
        "https://doi.org/10.1000/182": "10.1000/182",
        "https://c.test/": "",
    }
    assert page.links[-1].start == IN_MENU


def test_properties():
    body = make_pdf([FULL], title="Bees", properties={"Author": "Zoë\ud800", "Subject": ""})
    assert pdf_properties(body) == {"Title": "Bees", "Author": "Zoë"}


def test_a_scan_has_no_text():
    page = parse_pdf(make_pdf([], []))
    assert (page.title, page.text, page.links) == ("", "", [])


@pytest.mark.parametrize("body", [b"", b"<html>", make_pdf([FULL])[:200], make_pdf()], ids=len)
def test_damaged(body):
    outcome, cause = refusal(body)
    assert outcome is Outcome.PARSE_ERROR and cause.startswith("damaged PDF")


def test_locked():
    body = make_pdf([FULL], is_locked=True)
    assert refusal(body) == (Outcome.PARSE_ERROR, "password-protected PDF")


@pytest.mark.parametrize("unit", ["pages", "characters", "lines"])
def test_limits(unit, monkeypatch):
    monkeypatch.setattr(pdflines, f"MAX_{unit.upper()}", 2)
    assert refusal(make_pdf(*[[FULL]] * 3)) == (Outcome.TOO_LARGE, f"a PDF of over 2 {unit}")
    assert lines_of(["Hi"]) == ["Hi"]  # the lock was released


def test_threads_may_parse_at_once():
    texts = [f"Paper number {number}" for number in range(20)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda text: lines_of([text])[0], texts)) == texts


def test_real_papers_give_their_titles_and_all_cited_dois():
    papers = json.loads(data_file("pdfs/references.json").read_text(encoding="utf-8"))
    found = 0
    for name, paper in papers.items():
        page = parse_pdf(data_file(f"pdfs/{name}").read_bytes())
        assert page.title == paper["title"]
        targets = {unquote(link.url).lower() for link in page.links}
        cited = [reference["doi"] for reference in paper["references"] if "doi" in reference]
        for doi in [paper["doi"], *cited]:
            assert re.search(re.escape(doi) + r"\.?(\s|$)", page.text, re.IGNORECASE), doi
            assert f"https://doi.org/{doi.lower()}" in targets
        found += len(cited)
    assert found == 82
