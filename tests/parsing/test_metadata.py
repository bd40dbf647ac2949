import json
import subprocess
import sys

import pytest
from selectolax.lexbor import LexborHTMLParser

from hubwalk.core.urls import Base
from hubwalk.parsing.metadata.dates import declared_date
from hubwalk.parsing.metadata.reading import document_metadata, read_metadata

URL = "https://www.birdnotes.test/wrens"
GERMAN = "Der Zaunkönig ist ein kleiner Vogel, der auch im Winter laut singt und gern badet. " * 3


def read(markup, title="Winter wrens", text="", url=URL):
    return read_metadata(LexborHTMLParser(markup), Base(url), url, title, text)


def meta(name, content):
    return f'<meta name="{name}" content="{content}">'


def json_ld(value):
    source = value if isinstance(value, str) else json.dumps(value)
    return f'<script type="application/ld+json">{source}</script>'


def article(byline):
    return f"<article><h1>Winter wrens</h1>{byline}<p>They sing.</p></article>"


def test_empty_page_declares_nothing():
    assert read("", title="") == ("", None, None, None, None, None, [], {}, {}, [], [])


@pytest.mark.parametrize(
    ("title", "markup", "expected"),
    [
        ("Winter wrens - Bird Notes", "", ("Winter wrens", "Bird Notes")),
        ("Aviary: Winter wrens", meta("og:site_name", "Aviary"), ("Winter wrens", "Aviary")),
        ("Winter wrens – Aviary", "<h1>Winter wrens</h1>", ("Winter wrens", "Aviary")),
        ("Winter wrens | Aviary", "", ("Winter wrens", "Aviary")),
        ("Wrens - a field guide", "", ("Wrens - a field guide", None)),
        ("Wrens: a field guide", "<h1>Wrens</h1>", ("Wrens: a field guide", None)),
        ("", meta("og:title", "Winter wrens"), ("Winter wrens", None)),
    ],
)
def test_headline_loses_only_the_name_of_the_site(title, markup, expected):
    assert read(markup, title)[:2] == expected


def test_text_overrules_the_declared_language_unless_it_is_too_short():
    assert read('<html lang="en">', text=GERMAN).language == "de"
    assert read('<html lang="pt-BR">', text="Menu").language == "pt"
    assert read(meta("DC.Language", "ger"), text="12 34 " * 90).language == "de"
    assert read('<html lang="{{lang}}">', text="Menu").language is None


def test_quotation_in_another_script_does_not_decide_the_language():
    text = GERMAN * 4 + "冬でも大きな声で鳴く小さな鳥です。" * 15 + GERMAN * 4
    assert read("", text=text).language == "de"


def test_language_model_loads_late_and_leaves_the_library_alone():
    program = (
        "import sys; from hubwalk.parsing.metadata.reading import document_metadata;"
        "assert 'py3langid' not in sys.modules;"
        "document_metadata('', 'The wren is a small brown bird that sings.', {});"
        "assert sys.modules['py3langid.langid'].IDENTIFIER is None"
    )
    subprocess.run([sys.executable, "-P", "-c", program], check=True)


def test_names_are_read_in_any_case_and_repeats_are_kept():
    found = read(
        '<META NAME="Description" CONTENT="Small &amp;amp; loud">'
        '<meta name="KEYWORDS" content="wren, Song;wren,">'
        '<meta property="article:tag" content="song"><meta property="article:tag" content="nests">'
        '<meta property="og:image" content="/a?x=1&amp;copy=2"><meta name="OG:Image" content="/b">'
    )
    assert found.description == "Small & loud"
    assert found.keywords == ["wren", "Song", "nests"]
    assert found.open_graph == {
        "article:tag": ["song", "nests"],
        "og:image": ["/a?x=1&copy=2", "/b"],
    }


def test_dublin_core_under_any_prefix_and_in_links():
    found = read(
        '<link rel="schema.T" href="http://purl.org/dc/terms/">'
        '<link rel="DCTERMS.license" href="https://licences.test/by">'
        + meta("DC.Creator", "Ada Finch")
        + meta("dcterms.creator", "Bo Lark")
        + meta("T.issued", "2019-03-12")
    )
    assert found.dublin_core == {
        "license": ["https://licences.test/by"],
        "creator": ["Ada Finch", "Bo Lark"],
        "issued": ["2019-03-12"],
    }
    assert (found.author, found.published) == ("Ada Finch; Bo Lark", "2019-03-12")


def test_json_ld_references_are_resolved_but_kept_as_written():
    post = {"@type": ["BlogPosting"], "author": [{"@id": "#ada"}], "datePublished": "2020-05-06"}
    graph = {"@graph": [post, {"@type": "Person", "@id": "#ada", "name": "Ada Finch"}]}
    found = read(json_ld(graph))
    assert (found.author, found.published, found.json_ld) == ("Ada Finch", "2020-05-06", [graph])


def test_reviews_of_a_product_are_not_its_page():
    review = {"@type": "Review", "author": "Bo Lark", "datePublished": "2020-05-06"}
    found = read(json_ld({"@type": "Product", "review": [review]}))
    assert (found.author, found.published) == (None, None)


def test_only_storable_json_comes_out():
    sources = ['{"a":', "[" * 100_000, '{"a":' * 60 + "1" + "}" * 60, '{"a":' + "9" * 5_000 + "}"]
    sources += [
        r'{"a": [NaN, -Infinity, 1e999], "\ud800": "\udc00"}',
        '//<![CDATA[\n[{"b":1}]//]]>',
    ]
    found = read("".join(map(json_ld, sources)))
    assert found.json_ld == [{"a": [None] * 3, "\ufffd": "\ufffd"}, {"b": 1}]


@pytest.mark.parametrize("value", [None, 3, [], [[]], {}, {"@id": []}, {"name": {}}, {"@list": 1}])
def test_json_ld_of_the_wrong_shape_says_nothing(value):
    keys = ("author", "datePublished", "@graph", "mainEntity", "keywords", "publisher", "@id")
    found = read(json_ld([{"@type": "WebPage", **dict.fromkeys(keys, value)}, {"@type": value}]))
    assert (found.author, found.published, found.keywords) == (None, None, [])


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        (meta("citation_author", "Finch, Ada") + meta("citation_author", "Lark, Bo"),
         "Finch, Ada; Lark, Bo"),
        (meta("author", "By Ada Finch, Bo Lark and Cy Swift"), "Ada Finch; Bo Lark; Cy Swift"),
        (meta("author", "Ada Finch, Senior Editor, Bird Notes"), "Ada Finch"),
        (meta("article:author", "https://social.test/ada"), None),
        (meta("author", "admin"), None),
        (article('<p class="byline">By Ada Finch on March 3, 2020</p>'), "Ada Finch"),
        (article("<p>Von Ada von Fink | 3. März 2020</p>"), "Ada von Fink"),
        (article("<p>By the river they nest.</p>"), None),
        ('<a rel="author" href="/ada">Ada Finch</a>', "Ada Finch"),
        ('<p itemprop="author"><b itemprop="name">Ada Finch</b> likes birds</p>', "Ada Finch"),
        (article('<div id="comments"><b class="author">Bo Lark</b></div>'), None),
        (meta("og:site_name", "Aviary") + meta("author", "Aviary") + article("<p>By Ada Finch</p>"),
         "Ada Finch"),
    ],
)  # fmt: skip
def test_author(markup, expected):
    assert read(markup).author == expected


TEASER = '<div><time>2018-01-01</time><h2><a href="/owls">Owls hunt in the deep snow</a></h2></div>'


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        (meta("article:published_time", "2020-03-04T23:30:00-08:00"), "2020-03-04"),
        (meta("citation_publication_date", "2020/3/4"), "2020-03-04"),
        ('<span itemprop="datePublished" content="2020-03-04"></span>', "2020-03-04"),
        (article('<time datetime="2020-03-04">Wednesday</time>'), "2020-03-04"),
        (article("<p>Updated May 9, 2021 | Published March 4, 2020</p>"), "2020-03-04"),
        ('<html lang="en-US">' + article("<p>03/04/2020</p>"), "2020-03-04"),
        ('<html lang="en-GB">' + article("<p>04/03/2020</p>"), "2020-03-04"),
        (article('<p>Last updated: <time datetime="2021-05-09">May 9</time></p>'), None),
        (meta("article:modified_time", "2021-05-09") + "<footer>© 2021</footer>", None),
        (article("<p>One was ringed on 4 March 2020.</p>"), None),
        (article(TEASER), None),
    ],
)
def test_published(markup, expected):
    assert read(markup).published == expected


def test_date_in_the_url_is_the_last_resort():
    assert read("", url="https://birdnotes.test/2020/03/04/wrens").published == "2020-03-04"


@pytest.mark.parametrize(
    "written",
    "Wed, 04 Mar 2020 10:00:00 GMT|March 4th, 2020|4. März 2020|4 de marzo de 2020|04.03.20"
    "|4 марта 2020|2020年3月4日|20200304|D:20200304101500+01'00'|1583316000".split("|"),
)
def test_forms_of_a_date(written):
    assert declared_date(written) == "2020-03-04"


@pytest.mark.parametrize("written", ["2020", "2020-02-30", "0001-01-01", "1970-01-01", "1.10.12.3"])
def test_what_is_no_date(written):
    assert declared_date(written) is None


def test_document_properties():
    properties = {
        "Author": "Ada Finch and Bo Lark",
        "Subject": "Wrens\0",
        "Keywords": "song; nests",
        "CreationDate": "D:20190312094500Z",
    }
    assert document_metadata("Zaunkönig", GERMAN, properties)[:7] == (
        "Zaunkönig", None, "de", "Ada Finch; Bo Lark", "2019-03-12", "Wrens", ["song", "nests"],
    )  # fmt: skip
    assert document_metadata("", "", {}) == read("", title="")


@pytest.mark.parametrize(
    "name",
    [
        "García Márquez, Gabriel",
        "Van der Berg, Jan",
        "Von Neumann, John",
        "Smith, JK",
        "John le Carré",
        "Morgan & Morgan",
        "Centers for Disease Control and Prevention",
        "Food and Agriculture Organization",
        "U.S. Fish and Wildlife Service",
    ],
)
def test_declared_name_stays_whole(name):
    assert read(meta("citation_author", name)).author == name
    assert read(meta("author", name)).author == name
    assert read(json_ld({"@type": "Article", "author": {"name": name}})).author == name
    assert document_metadata("", "", {"Author": name}).author == name


def test_only_free_text_is_read_as_a_byline():
    tags = meta("citation_author", "Smith, JK") + meta("citation_author", "Smith, AB")
    assert read(tags).author == "Smith, JK; Smith, AB"
    assert read(meta("citation_author", "Ada Finch | Aviary")).author == "Ada Finch"
    name = "Bird Watch and Nest Care"
    assert read(json_ld({"@type": "Article", "author": {"name": name}})).author == name
    assert read(json_ld({"@type": "Article", "author": name})).author == "Bird Watch; Nest Care"


@pytest.mark.parametrize(
    ("title", "markup", "headline"),
    [
        ("Aviary - Swifts return", "<h1>Aviary</h1><h2>Swifts return</h2>", "Swifts return"),
        ("Owls | Aviary", '<h1><a href="/">Aviary</a></h1>', "Owls"),
        ("Contact | Aviary", "<h1>Aviary</h1>", "Contact"),
        ("Owls | Aviary", "<h2>Aviary</h2><h1>Owls</h1>", "Owls"),
    ],
)
def test_logo_is_not_the_headline(title, markup, headline):
    assert read(markup, title)[:2] == (headline, "Aviary")


@pytest.mark.parametrize(
    "line",
    [
        '5 min read · Updated <time datetime="2021-05-06">6 May 2021</time>',
        'By Ann Lee, staff writer for the nature desk | Updated <time datetime="2021-05-06">',
        "Last revised 6 May 2021",
        "Last changed: 6 May 2021",
        "Stand: 06.05.2021",
        "Dernière mise à jour : 6 mai 2021",
        "Version 10.04.12",
    ],
)
def test_update_or_version_is_not_the_publication(line):
    assert read(article(f'<p class="meta">{line}</p>')).published is None


def test_date_with_the_year_first():
    assert read(meta("citation_date", "2020 Mar 4")).published == "2020-03-04"


@pytest.mark.parametrize("kind", ["Book", "VideoObject", "SoftwareSourceCode", "Product"])
def test_item_speaks_for_a_page_that_has_nothing_else(kind):
    item = {"@type": kind, "author": "Bo Lark", "datePublished": "2020-05-06", "publisher": "Owl"}
    found = read(json_ld(item))
    assert (found.author, found.published, found.site_name) == ("Bo Lark", "2020-05-06", None)
    assert read(json_ld([item, item | {"author": "Cy Swift"}])).author is None
    assert read(json_ld([item, {"@type": "Article"}])).author is None


def test_angle_brackets_go_only_if_they_are_markup():
    text = "The <a> element makes a link; if a<b and c>d"
    found = read(meta("description", text) + meta("og:title", text))
    assert (found.description, found.open_graph) == (text, {"og:title": [text]})
    assert read(meta("description", "<p>Small <b>birds</b></p>")).description == "Small birds"


def test_keywords_are_split_at_the_arabic_comma():
    assert read(meta("keywords", "طيور، هجرة")).keywords == ["طيور", "هجرة"]


@pytest.mark.parametrize(("tag", "code"), [("cz", "cs"), ("us", None), ("zz", None), ("nn", "nn")])
def test_language_is_an_iso_code(tag, code):
    assert read(f'<html lang="{tag}">').language == code


def test_a_few_quotations_do_not_outvote_a_long_document():
    quotation = "هذا طائر صغير يغني بصوت عال في فصل الشتاء. " * 10
    part = GERMAN * 30 + quotation + GERMAN * 30
    assert read("", text=part * 3 + GERMAN * 124).language == "de"
