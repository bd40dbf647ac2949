"""An HTML document taken apart: its tree, its layout, and the choice of its main text."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from hubwalk.core.errors import MayParseSlowly, PagePastLimit
from hubwalk.core.records import IN_MENU, MAX_TITLE_LENGTH, Outcome
from hubwalk.core.steps import Steps, Stepwise
from hubwalk.core.urls import Base
from hubwalk.parsing.encoding import for_parser
from hubwalk.parsing.hints import base_of, hint_nodes
from hubwalk.parsing.layout import IN_FRAME, Ints, Layout, collapsed, lay_out
from hubwalk.parsing.links import NOWHERE
from hubwalk.parsing.maintext.choice import (
    Choice,
    block_texts,
    choose,
    kept_texts,
    likeliest,
    main_text,
)
from hubwalk.parsing.maintext.network import Model, shipped_model
from hubwalk.parsing.maintext.paths import CONTROLS, HEADINGS
from hubwalk.parsing.maintext.regions import Flags, Placed, placed, regions_of
from hubwalk.parsing.nesting import Risk, is_too_nested, parse_risk
from hubwalk.parsing.standins.consent import notice_in, speaks_of_consent
from hubwalk.parsing.tags import MENU_TAGS

_FEW_CHARACTERS = 300
_HEADING, _BESIDE_A_WALL = 80, 25  # characters


@dataclass
class Dissection:
    url: str | None
    encoding: str
    document: LexborHTMLParser
    layout: Layout
    title: str
    choice: Choice
    texts: list[str]  # of the kept blocks
    text: str
    is_consent_wall: bool = False
    in_template: Flags | None = None  # the blocks that were left out for that

    @cached_property
    def hint_nodes(self) -> list[LexborNode]:
        return hint_nodes(self.document, self.layout.hints)

    @cached_property
    def base(self) -> Base:
        return base_of(self.hint_nodes, self.url or NOWHERE, self.encoding)

    @cached_property
    def place(self) -> Placed:
        return placed(self.layout, self.choice.cues, self.choice.is_kept)

    @cached_property
    def regions(self) -> Ints:
        """Of each block."""
        return regions_of(self.place, self.choice.is_kept, self.choice.region_odds)

    def keep(self, is_kept: Flags) -> None:
        self.choice = self.choice._replace(is_kept=is_kept)
        self.texts = kept_texts(self.layout, self.choice)
        self.text = main_text(self.choice, self.texts)


@Stepwise
def dissect(
    body: bytes,
    url: str | None = None,
    content_type: str | None = None,
    *,
    wary: bool = False,
    with_styles: bool = False,
    with_links: bool = True,
    model: Model | None = None,
) -> Steps[Dissection]:
    """Parse a page as a browser would. Raises PagePastLimit, and if `wary`, MayParseSlowly."""
    encoding, html = for_parser(body, content_type, url)
    document = parse_html(html, wary)
    layout = layout_of(document, with_styles=with_styles, with_links=with_links)
    if document.body is None or document.body.tag == "frameset":
        layout = _with_noframes(document, layout, wary)
    title = title_of(document)
    choice = yield from choose(layout, title, model or shipped_model())
    yield None
    texts = kept_texts(layout, choice)
    page = Dissection(
        url, encoding, document, layout, title, choice, texts, main_text(choice, texts)
    )
    _look_behind_a_notice(page)
    return page


def parse_html(html: bytes, wary: bool = False) -> LexborHTMLParser:
    risk = parse_risk(html) if wary else None
    if risk is Risk.TOO_NESTED or (risk is None and is_too_nested(html)):
        raise PagePastLimit(Outcome.TOO_NESTED, "too many of its tags are left open")
    if risk is Risk.UNSURE:
        raise MayParseSlowly
    return LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)


def layout_of(document: LexborHTMLParser, **options: bool) -> Layout:
    assert document.root is not None
    layout = lay_out(document.root, **options)
    is_short = len(layout.text) - layout.block_count < _FEW_CHARACTERS
    if is_short and np.isin(layout.tags, MENU_TAGS).any():  # the page may lie in its menu
        layout = lay_out(document.root, trusts_menus=False, **options)
    return layout


def _with_noframes(document: LexborHTMLParser, frames: Layout, wary: bool) -> Layout:
    """All the text of a frameset is in <noframes>, which the parser leaves as it is written."""
    nodes = hint_nodes(document, frames.hints)
    markup = "".join(node.text() for node in nodes if node.tag == "noframes")
    layout = layout_of(parse_html(markup.encode(), wary))
    layout.links[:0] = [(it[0], IN_MENU, IN_MENU, it[3], it[4], IN_FRAME) for it in frames.links]
    layout.hints = frames.hints
    return layout


def title_of(document: LexborHTMLParser) -> str:
    for part, selector in (
        (document.head, "title"),
        (document.body, "title:not(svg *)"),  # stray markup can end the head early
        (document.body, "h1"),
    ):
        node = part and part.css_first(selector)
        if node is not None and (title := collapsed(node.text())):
            return title[:MAX_TITLE_LENGTH]
    return ""


def _look_behind_a_notice(page: Dissection) -> None:
    """If the text is largely a cookie notice, or only its heading, choose again without it."""
    layout, choice = page.layout, page.choice
    is_heading = _heads_a_notice(page.text)
    if not (is_heading or notice_in(page.text)):
        return
    texts = block_texts(layout, np.arange(layout.block_count))
    if notice := notice_in("\n".join(filter(None, texts)) if is_heading else page.text):
        cues = choice.cues
        is_other = np.array([notice.isdisjoint(text.split("\n")) for text in texts])
        is_other &= (CONTROLS.around(cues.paths) == 0) & ~np.array([*map(_heads_a_notice, texts)])
        words = (cues.sizes - cues.linked) * is_other
        if words.sum() > _BESIDE_A_WALL or words @ HEADINGS.around(cues.paths):
            page.keep(likeliest(choice.chances, cues.sizes * is_other, choice.joins_row))
        else:
            page.is_consent_wall = True


def _heads_a_notice(text: str) -> bool:
    return len(text) <= _HEADING and speaks_of_consent(text)
