"""A page's main content as records, and its boilerplate by region."""

from bisect import bisect_left
from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from hubwalk.core.records import Region
from hubwalk.core.urls import page_url
from hubwalk.parsing.dissection import Dissection
from hubwalk.parsing.layout import TAGS, collapsed, lay_out
from hubwalk.parsing.links import NOWHERE
from hubwalk.parsing.maintext.choice import block_texts, headline_of, joined
from hubwalk.parsing.maintext.paths import CODE, CONTROLS, HEADINGS
from hubwalk.parsing.maintext.regions import REGION_OF_MARK, Mark
from hubwalk.parsing.repeats import Span, record_spans

_MENU_TAGS = [TAGS.index("nav"), TAGS.index("footer")]
# What is left out amid the content, such as a byline, an advert or buttons for sharing.
_OTHER = "other"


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
    is_content, intro = choice.is_kept.copy(), ""
    if spans := record_spans(page):
        records = _Records(page, texts, spans).all()
        is_content &= page.place.marks == Mark.NONE
        is_outside = is_content.copy()
        for first, end in spans:
            is_content[first:end], is_outside[first:end] = True, False
        intro = joined([texts[it] for it in is_outside.nonzero()[0]], choice.joins_row[is_outside])
    else:
        headline = headline_of(layout, choice)
        is_content[headline] = True
        title = collapsed(" ".join(texts[block] for block in headline)) or page.title
        records = [Record(title, page.text, page.url)] if page.text else []
    return Structure(records, intro, _boilerplate(page, texts, is_content))


def _boilerplate(page: Dissection, texts: list[str], is_content: np.ndarray) -> dict[str, str]:
    layout, marks = page.layout, page.place.marks
    for box in np.isin(layout.tags, _MENU_TAGS).nonzero()[0].tolist():
        first = layout.firsts[box]
        if layout.ends[box] - first == 1 and not texts[first]:  # the walk took only its links
            menu = lay_out(layout.nodes[box], trusts_menus=False)
            texts[first] = "\n".join(filter(None, block_texts(menu, np.arange(menu.block_count))))
    regions = np.where(marks, REGION_OF_MARK[marks], page.regions).tolist()
    is_header = marks == Mark.HEADER
    is_header[layout.firsts[layout.tags == TAGS.index("nav")]] = False
    lines = defaultdict(list)
    for block in (~is_content).nonzero()[0].tolist():
        if texts[block]:
            region = Region(regions[block])
            name = _OTHER if region is Region.CONTENT else region.label
            lines["header" if is_header[block] else name].append(texts[block])
    return {name: "\n".join(found) for name, found in lines.items()}


class _Records:
    def __init__(self, page: Dissection, texts: list[str], spans: list[Span]) -> None:
        self._page, self._texts, self._spans = page, texts, spans
        cues = page.choice.cues
        self._is_heading = (HEADINGS.around(cues.paths) > 0).tolist()
        self._is_linked = (cues.linked > 0.9 * cues.sizes).tolist()
        self._starts = page.layout.starts.tolist()
        self._links = sorted(
            (start, end, reference)
            for reference, start, end, *_ in page.layout.links
            if start >= 0 and not reference.lstrip().startswith(("#", "javascript:"))
        )
        # Buttons such as "Reply" and "Add to cart" say nothing of one record.
        is_control = (CONTROLS.around(cues.paths) > 0) | (cues.linked > 0.9 * cues.sizes)
        counts = Counter(text for span in spans for text in {*texts[slice(*span)]})
        is_usual = np.array([counts[text] > max(1, len(spans) / 2) for text in texts])
        is_idle = (is_control & is_usual & ~np.array(self._is_heading)) | (cues.hidden > 0)
        self._is_told = (~(is_idle & ~page.choice.is_kept) & (cues.sizes > 0)).tolist()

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
            title = title or (anchor if blocks and texts[blocks[0]].startswith(anchor) else "")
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
        anchors = [(collapsed(self._page.layout.text[a:z][:1_000]), it) for a, z, it in inside]
        return next((it for it in anchors if it[0]), anchors[0]) if anchors else ("", None)

    def _resolved(self, reference: str | None) -> str | None:
        """A saved page has no address, so its relative links stay as they are written."""
        if reference is None or (absolute := self._page.base.join(reference)) is None:
            return None
        return reference.strip() if absolute.startswith(NOWHERE[:5]) else page_url(absolute)
