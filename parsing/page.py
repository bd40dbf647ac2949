"""An HTML document into its title, main text and links."""

from selectolax.lexbor import LexborHTMLParser

from hubwalk.core.records import Link, ParsedPage
from hubwalk.core.urls import MAX_URL_LENGTH, Base, identity, page_url
from hubwalk.parsing.encoding import decode
from hubwalk.parsing.layout import Layout, lay_out
from hubwalk.parsing.maintext import main_text

MAX_ANCHOR_LENGTH = 300
MAX_TITLE_LENGTH = 1_000
# Relative links of a document without an address resolve against this, and so are not web links.
_NOWHERE = "file:///"


def parse_page(body: bytes, url: str | None = None, content_type: str | None = None) -> ParsedPage:
    """Parse a page as a browser would. Any bytes give a result."""
    encoding, html = decode(body, content_type, url)
    document = LexborHTMLParser(html)
    layout = lay_out(document)
    links, bad_links = _links(layout, _base(document, url or _NOWHERE, encoding))
    return ParsedPage(_title(document), main_text(layout), layout.text, links, bad_links)


def _title(document: LexborHTMLParser) -> str:
    for selector in "title:not(svg *)", "h1":
        node = document.css_first(selector)
        if node is not None and (words := node.text().split()):
            return " ".join(words)[:MAX_TITLE_LENGTH]
    return ""


def _base(document: LexborHTMLParser, url: str, encoding: str) -> Base:
    own = Base(url, encoding)
    for node in document.tags("base"):
        if "href" in node.attrs:
            declared = own.join(node.attrs["href"] or "")
            usable = declared and not declared.startswith(("data:", "javascript:"))
            return Base(declared, encoding) if declared and usable else own
    return own


def _links(layout: Layout, base: Base) -> tuple[list[Link], int]:
    links: dict[str, Link] = {}
    resolved: dict[str, str | None] = {}
    bad_links = 0
    text = layout.text
    for reference, start, end, label in layout.links:
        if reference in resolved:
            url = resolved[reference]
        elif reference.startswith("#"):  # a place on this page
            continue
        else:
            absolute = base.join(reference)
            url = absolute and page_url(absolute)
            if absolute is None or (url and len(url) > MAX_URL_LENGTH):
                bad_links += 1
                url = None
            resolved[reference] = url
        if url:
            words = text[start : min(end, start + 4 * MAX_ANCHOR_LENGTH)].split()
            anchor = " ".join(words or (label or "").split())[:MAX_ANCHOR_LENGTH]
            key = identity(url)
            if key not in links or len(anchor) > len(links[key].anchor):
                links[key] = Link(url, anchor, start, end)
    return list(links.values()), bad_links
