"""An HTML document into its title, main text and links."""

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from hubwalk.core.errors import PagePastLimit
from hubwalk.core.records import IN_MENU, Outcome, ParsedPage
from hubwalk.parsing.encoding import for_parser
from hubwalk.parsing.hints import Headers, base_of, hint_nodes, read_hints
from hubwalk.parsing.layout import Layout, collapsed, lay_out
from hubwalk.parsing.links import NOWHERE, distinct_links
from hubwalk.parsing.maintext import main_text
from hubwalk.parsing.nesting import Risk, is_too_nested, parse_risk

MAX_TITLE_LENGTH = 1_000
_FEW_CHARACTERS = 300


class MayParseSlowly(Exception):
    """Only a process can be stopped in the middle of a parse, so this one needs its own."""


def parse_page(
    body: bytes,
    url: str | None = None,
    content_type: str | None = None,
    headers: Headers | None = None,
    *,
    wary: bool = False,
) -> ParsedPage:
    """Parse a page as a browser would. Raises PagePastLimit, and if `wary`, MayParseSlowly."""
    encoding, html = for_parser(body, content_type, url)
    document, layout = _laid_out(html, wary)
    nodes = hint_nodes(document, layout.hints)
    if document.body is None or document.body.tag == "frameset":
        layout = _with_noframes(layout, nodes, wary)
    base = base_of(nodes, url or NOWHERE, encoding)
    hints, references = read_hints(nodes, headers or {}, base, url or NOWHERE)
    layout.links += [(reference, IN_MENU, IN_MENU, None, None) for reference in references]
    links, bad_links = distinct_links(layout.text, [(*it, 0) for it in layout.links], base)
    text, is_consent_wall = main_text(layout)
    return ParsedPage(
        _title(document),
        text,
        layout.text,
        links,
        bad_links,
        hints,
        Outcome.CONSENT_WALL if is_consent_wall else None,
    )


def _laid_out(html: bytes, wary: bool) -> tuple[LexborHTMLParser, Layout]:
    risk = parse_risk(html) if wary else None
    if risk is Risk.TOO_NESTED or (risk is None and is_too_nested(html)):
        raise PagePastLimit(Outcome.TOO_NESTED, "too many of its tags are left open")
    if risk is Risk.UNSURE:
        raise MayParseSlowly
    document = LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)
    layout = lay_out(document)
    if len(layout.text) < _FEW_CHARACTERS:  # the page may lie in its menu
        layout = lay_out(document, trusts_menus=False)
    return document, layout


def _with_noframes(frames: Layout, nodes: list[LexborNode], wary: bool) -> Layout:
    """All the text of a frameset is in <noframes>, which the parser leaves as it is written."""
    markup = "".join(node.text() for node in nodes if node.tag == "noframes")
    _, layout = _laid_out(markup.encode(), wary)
    layout.links[:0] = [(link[0], IN_MENU, IN_MENU, *link[3:]) for link in frames.links]
    return layout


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
