"""An HTML document into its title, main text and links."""

import numpy as np
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from hubwalk.core.records import Link, ParsedPage
from hubwalk.core.urls import MAX_URL_LENGTH, Base, identity, page_url
from hubwalk.parsing.encoding import for_parser
from hubwalk.parsing.layout import Layout, collapsed, lay_out
from hubwalk.parsing.maintext import main_text

MAX_ANCHOR_LENGTH = 300
MAX_TITLE_LENGTH = 1_000
_FEW_CHARACTERS = 300
_SAFE_OPEN_TAGS = 15_000  # left unclosed, they cost under a second
# Relative links of a document without an address resolve against this, and so are not web links.
_NOWHERE = "file:///"


def parse_page(body: bytes, url: str | None = None, content_type: str | None = None) -> ParsedPage:
    """Parse a page as a browser would. Any bytes give a result."""
    encoding, html = for_parser(body, content_type, url)
    document = LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)
    layout = lay_out(document)
    if len(layout.text) < _FEW_CHARACTERS:  # the page may lie in its menu
        layout = lay_out(document, trusts_menus=False)
    links, bad_links = _links(layout, _base(layout.base, url or _NOWHERE, encoding))
    return ParsedPage(_title(document), main_text(layout), layout.text, links, bad_links)


def may_parse_slowly(body: bytes) -> bool:
    """The parser's time grows with the square of the nesting, which only many tags can reach."""
    tags = int(np.count_nonzero(np.frombuffer(body, np.uint8) == ord("<")))
    if tags <= _SAFE_OPEN_TAGS:
        return False
    return tags > 3 * _SAFE_OPEN_TAGS or tags - 2 * body.count(b"</") > _SAFE_OPEN_TAGS


def _title(document: LexborHTMLParser) -> str:
    for part, selector in (
        (document.head, "title"),
        (document.body, "title:not(svg *)"),  # stray markup can end the head early
        (document.body, "h1"),
    ):
        node = part and part.css_first(selector)
        if node is not None and (title := collapsed(node.text())):
            return title[:MAX_TITLE_LENGTH]
    return ""


def _base(declared: str | None, url: str, encoding: str) -> Base:
    own = Base(url, encoding)
    absolute = own.join(declared) if declared else None
    if absolute is None or absolute.startswith(("data:", "javascript:")):
        return own
    return Base(absolute, encoding)


def _links(layout: Layout, base: Base) -> tuple[list[Link], int]:
    # Menus repeat their references, so each is resolved once, with its longest anchor.
    text = layout.text
    longest: dict[str, tuple[str, int, int]] = {}
    for reference, start, end, label in layout.links:
        words = text[start : end if end - start < 2_000 else start + 2_000].strip() or label or ""
        rival = longest.get(reference)
        if rival is None or (
            words != rival[0] and len(collapsed(words)) > len(collapsed(rival[0]))
        ):
            longest[reference] = words, start, end

    links: dict[str, Link] = {}
    bad_links = 0
    for reference, (words, start, end) in longest.items():
        if reference[:1] == "#":  # a place on this page
            continue
        absolute = base.join(reference)
        url = absolute and page_url(absolute)
        if absolute is None or (url and len(url) > MAX_URL_LENGTH):
            bad_links += 1
        elif url:
            anchor = collapsed(words)[:MAX_ANCHOR_LENGTH]
            if (key := identity(url)) not in links or len(anchor) > len(links[key].anchor):
                links[key] = Link(url, anchor, start, end)
    return list(links.values()), bad_links
