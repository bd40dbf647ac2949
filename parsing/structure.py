"""A page's main content as records, and its boilerplate by region."""

from bisect import bisect_left
from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from hubwalk.core.records import Region
from hubwalk.core.urls import page_url
from hubwalk.parsing.dissection import Dissection
from hubwalk.parsing.layout import Ints, collapsed, lay_out
from hubwalk.parsing.links import NOWHERE
from hubwalk.parsing.maintext.choice import block_texts, headline_of, joined
from hubwalk.parsing.maintext.paths import CODE, CONTROLS, HEADINGS
from hubwalk.parsing.maintext.regions import REGION_OF_MARK, Flags, Mark
from hubwalk.parsing.repeats import Span, record_spans
from hubwalk.parsing.tags import MENU_TAGS, TAGS

# "other" is what is left out amid the content, such as a byline, an advert or buttons for sharing.
_PARTS = [*(region.label for region in Region), "header", "other", "template"]
_CONTENT, _HEADER, _OTHER, _TEMPLATE = map(_PARTS.index, ("content", "header", "other", "template"))
_LONGEST_HEADER = 150  # characters


class Record(NamedTuple):
    title: str
    text: str
    link: str | None


class Structure(NamedTuple):
    records: list[Record]
    intro: str  # the main text outside the records
    boilerplate: dict[str, str]  # by region


def structure_of(page: Dissection) -> Structure:
    """A page that repeats nothing is one record."""
    layout, choice = page.layout, page.choice
    is_code = CODE.around(choice.cues.paths).tolist()
    texts = block_texts(layout, np.arange(layout.block_count), is_code)
    parts, intro = _parts(page), ""
    if spans := record_spans(page):
        _set_off_the_head(page, parts, spans[0][0])
        is_intro = choice.is_kept & (parts == _OTHER)
        for first, end in spans:
            is_intro[first:end] = False
            parts[first:end][parts[first:end] != _TEMPLATE] = _CONTENT
        records = _Records(page, texts, spans, parts == _CONTENT).all()
        intro = joined([texts[it] for it in is_intro.nonzero()[0]], choice.joins_row[is_intro])
        parts[is_intro] = _CONTENT
    else:
        headline = headline_of(layout, choice)
        parts[headline] = parts[choice.is_kept] = _CONTENT
        title = collapsed(" ".join(texts[block] for block in headline)) or page.title
        records = [Record(title, page.text, page.url)] if page.text else []
    _read_menus(page, texts)
    lines = defaultdict(list)
    for part, text in zip(parts.tolist(), texts, strict=True):
        if text and part != _CONTENT:
            lines[_PARTS[part]].append(text)
    return Structure(records, intro, {name: "\n".join(found) for name, found in lines.items()})


def _parts(page: Dissection) -> Ints:
    """Of each block, as if none were content."""
    layout, marks = page.layout, page.place.marks
    parts = np.where(marks, REGION_OF_MARK[marks], page.regions)
    parts[parts == _CONTENT] = _OTHER
    is_header = marks == Mark.HEADER
    is_header[layout.firsts[layout.tags == TAGS.index("nav")]] = False
    parts[is_header] = _HEADER
    if page.in_template is not None:
        parts[page.in_template] = _TEMPLATE
    return parts


def _set_off_the_head(page: Dissection, parts: Ints, start: int) -> None:
    """Unmarked links above the records are a menu, and a few words above a menu the header."""
    cues, head = page.choice.cues, parts[:start]
    is_link = (cues.linked > 0.9 * cues.sizes) & (HEADINGS.around(cues.paths) == 0)
    if (is_menu := is_link[:start] & (head == _OTHER)).sum() > 1:
        head[is_menu] = Region.NAVIGATION
    for menu in np.flatnonzero(
        (head == Region.NAVIGATION) & (is_link[:start] | (page.place.marks[:start] > 0))
    )[:1]:
        if cues.sizes[:menu].sum() < _LONGEST_HEADER:
            head[:menu][page.place.marks[:menu] == Mark.NONE] = _HEADER


def _read_menus(page: Dissection, texts: list[str]) -> None:
    """The walk took only their links."""
    layout = page.layout
    for box in np.isin(layout.tags, MENU_TAGS).nonzero()[0].tolist():
        first = layout.firsts[box]
        if layout.ends[box] - first == 1 and not texts[first]:
            menu = lay_out(layout.nodes[box], trusts_menus=False)
            texts[first] = "\n".join(filter(None, block_texts(menu, np.arange(menu.block_count))))


class _Records:
    def __init__(
        self, page: Dissection, texts: list[str], spans: list[Span], is_own: Flags
    ) -> None:
        self._page, self._texts, self._spans = page, texts, spans
        cues = page.choice.cues
        self._is_heading = (HEADINGS.around(cues.paths) > 0).tolist()
        self._is_linked = (cues.linked > 0.9 * cues.sizes).tolist()
        self._starts = page.layout.starts.tolist()
        self._links = sorted(
            (start, end, reference, label or "")
            for reference, start, end, label, *_ in page.layout.links
            if start >= 0 and not reference.lstrip().startswith(("#", "javascript:"))
        )
        # Buttons such as "Reply" and "Add to cart" say nothing of one record.
        is_control = (CONTROLS.around(cues.paths) > 0) | (cues.linked > 0.9 * cues.sizes)
        counts = Counter(text for span in spans for text in {*texts[slice(*span)]})
        is_usual = np.array([counts[text] > max(1, len(spans) / 2) for text in texts])
        is_idle = (is_control & is_usual & ~np.array(self._is_heading)) | (cues.hidden > 0)
        self._is_told = (~(is_idle & ~page.choice.is_kept) & is_own & (cues.sizes > 0)).tolist()

    def all(self) -> list[Record]:
        return [self._record(*span) for span in self._spans]

    def _record(self, first: int, end: int) -> Record:
        texts = self._texts
        blocks = [it for it in range(first, end) if self._is_told[it]]
        heading = next((it for it in blocks if self._is_heading[it]), None)
        if heading is None:
            linked = [it for it in blocks[:4] if self._is_linked[it]]
            heading = next((it for it in linked if len(texts[it]) > 3), None)
        title, reference = "", None
        if heading is not None:
            title, reference = collapsed(texts[heading]), self._link(heading, heading + 1)[1]
            blocks.remove(heading)
        if reference is None:
            anchor, reference = self._link(first, end)
            if not title and any(texts[it].startswith(anchor) for it in blocks[:3]):
                title = anchor
        joins = self._page.choice.joins_row
        text = joined([texts[it] for it in blocks], joins[blocks])
        return Record(title, text, self._resolved(reference))

    def _link(self, first: int, end: int) -> tuple[str, str | None]:
        """The anchor and the reference of the first link in these blocks, or around them."""
        links, start, stop = self._links, self._starts[first], self._starts[end]
        at = bisect_left(links, (start,))
        if at and links[at - 1][1] >= stop - 1:
            return "", links[at - 1][2]
        inside = links[at : bisect_left(links, (stop,))][:20]
        anchors = [
            (collapsed(self._page.layout.text[a : min(z, a + 1_000)]) or collapsed(alt), it)
            for a, z, it, alt in inside
        ]
        return next((it for it in anchors if it[0]), anchors[0]) if anchors else ("", None)

    def _resolved(self, reference: str | None) -> str | None:
        """A saved page has no address, so its relative links stay as they are written."""
        if reference is None or (absolute := self._page.base.join(reference)) is None:
            return None
        return reference.strip() if absolute.startswith(NOWHERE[:5]) else page_url(absolute)
