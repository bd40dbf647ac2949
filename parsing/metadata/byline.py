"""The places where a page shows its own author and date, as against those of other items on it."""

import re
from functools import cached_property

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hubwalk.parsing.excerpts import (
    ancestors,
    attribute,
    excerpt,
    lines_of,
    nodes_after,
    nodes_inside,
)
from hubwalk.parsing.metadata.headline import letters

_HEADINGS = ("h1", "h2", "h3")
# Without :is(), an element is listed once for each selector that it matches.
_CANDIDATES = ":is(h1, h2, h3, time, [class], [itemprop], a[rel])"
_TITLE_BOXES = ":is([class*=title i], [class*=headline i])"
_AUTHOR = re.compile(r"author|autor|auteur|byline|by-line|posted-?_?by|creator|writer|username")
_DATE = re.compile(r"(?<!up)(?<!vali)(?<!candi)date|datum|publish|posted|timestamp|meta\b|byline")
_ELSEWHERE = re.compile(
    r"(?:^|[\s_-])(?:comments?(?:list)?|kommentare?|related|recommended|teaser|sidebar|reviews"
    r"|testimonials?|trending|popular|recent|caption|credits?)(?![a-z])"
)
# A state of the layout or a category of the post, not the role of the element.
_MODIFIER = re.compile(r"(?<!\S)(?:has|with|no|is|tag|category|layout|content|right|left)[-_]\S*+")
_OTHER_ITEM = re.compile(r"/(?:Comment|Answer|Review|UserComments|ImageObject|VideoObject)$")
_MOST_HEADINGS = 40
_MOST_CANDIDATES = 25
_MOST_ELEMENTS = 20_000
_NODES_BEFORE = 12  # a byline may stand just above the headline
_LONGEST_LINE = 150


class Byline:
    """Looks from just above the headline down to the first heading that links to another page."""

    def __init__(self, document: LexborHTMLParser, headline: str) -> None:
        self._document = document
        self._headline = letters(headline)
        self._is_elsewhere: dict[int, bool] = {}

    def items(self, selector: str) -> list[LexborNode]:
        """Those that match anywhere on the page, but for comments, sidebars and the like."""
        return list(filter(self._is_own, self._document.css(selector)[:_MOST_CANDIDATES]))

    def author_nodes(self) -> list[LexborNode]:
        return self._marked(_AUTHOR)

    def date_nodes(self) -> list[LexborNode]:
        return self._marked(_DATE)

    @cached_property
    def lines(self) -> list[str]:
        """The short lines right below the headline."""
        if self._heading is None:
            return []
        below: list[LexborNode] = []
        for node in nodes_after(self._heading, 200):
            if self._is_teaser(node):
                below = self._outside(node, below)
                break
            below.append(node)
        return [line for line in lines_of(iter(below), 600)[:12] if len(line) <= _LONGEST_LINE]

    @cached_property
    def _heading(self) -> LexborNode | None:
        headings = self._document.css("h1")[:_MOST_HEADINGS]
        if node := next(filter(self._shows_headline, headings), None):
            return node
        if node := self._first_with_headline("h2, h3"):
            return node
        plain = (node for node in headings if excerpt(node) and not self._is_teaser(node))
        return next(plain, None) or self._first_with_headline(_TITLE_BOXES)

    def _first_with_headline(self, selector: str) -> LexborNode | None:
        nodes = self._document.css(selector)[:_MOST_HEADINGS]
        return next(filter(self._shows_headline, nodes), None)

    def _shows_headline(self, node: LexborNode) -> bool:
        shorter, longer = sorted((letters(excerpt(node)), self._headline), key=len)
        return shorter in longer and len(shorter) > len(longer) / 2

    def _is_teaser(self, node: LexborNode) -> bool:
        """The posts of a thread repeat its headline as a link."""
        return _is_linked_heading(node) and not self._shows_headline(node)

    @cached_property
    def _nearby(self) -> list[tuple[LexborNode, str]]:
        """Each with the words that say what it is."""
        if self._heading is None:
            return []
        nodes = self._document.css(_CANDIDATES)[:_MOST_ELEMENTS]
        ids = [node.mem_id for node in nodes]
        if self._heading.mem_id not in ids:
            return []
        at = ids.index(self._heading.mem_id)
        below: list[LexborNode] = []
        for node in nodes[at + 1 : at + 400]:
            if self._is_teaser(node) and self._is_own(node):
                below = self._outside(node, below)
                break
            below.append(node)
        above = nodes[max(0, at - _NODES_BEFORE) : at]
        above = [node for node in above if node.mem_id not in self._around_heading]
        return [(node, role_of(node)) for node in below[:60] + above[::-1] + below[60:]]

    def _outside(self, teaser: LexborNode, nodes: list[LexborNode]) -> list[LexborNode]:
        """What comes just before a teaser's heading may be the teaser's already."""
        boxes = {it.mem_id for it in ancestors(teaser, 3)} - self._around_heading
        return [
            node
            for node in nodes
            if boxes.isdisjoint(it.mem_id for it in (node, *ancestors(node, 6)))
        ]

    def _marked(self, role: re.Pattern[str]) -> list[LexborNode]:
        nodes = [node for node, words in self._nearby if role.search(words)]
        return list(filter(self._is_own, nodes[:_MOST_CANDIDATES]))

    @cached_property
    def _around_heading(self) -> set[int]:
        return {it.mem_id for it in ancestors(self._heading, 100)} if self._heading else set()

    def _is_own(self, node: LexborNode) -> bool:
        for place in (node, *ancestors(node, 15)):
            if (key := place.mem_id) in self._around_heading:
                return True
            if key not in self._is_elsewhere:
                names = f"{attribute(place, 'class')[:300]} {attribute(place, 'id')[:100]}".lower()
                self._is_elsewhere[key] = bool(
                    place.tag in ("nav", "figure", "blockquote")
                    or (place.tag == "aside" and not self._is_in_article(place))
                    or _ELSEWHERE.search(_MODIFIER.sub("", names))
                    or _OTHER_ITEM.search(attribute(place, "itemtype")[:100])
                )
            if self._is_elsewhere[key]:
                return False
        return True

    def _is_in_article(self, node: LexborNode) -> bool:
        places = ancestors(node, 8)
        return any(it.tag == "article" and it.mem_id in self._around_heading for it in places)


def role_of(node: LexborNode) -> str:
    """The words that say what an element is, in lower case. A <time> counts as a date."""
    attributes = node.attrs
    words = " ".join((attributes.get(name) or "")[:200] for name in ("class", "itemprop", "rel"))
    return f"date {words.lower()}" if node.tag == "time" else words.lower()


def _is_linked_heading(node: LexborNode) -> bool:
    if node.tag not in _HEADINGS:
        return False
    links = [it for it in (*ancestors(node, 2), *nodes_inside(node, 4)) if it.tag == "a"]
    return any(
        attribute(link, "href")[:1] not in ("", "#") and len(excerpt(link)) > 20 for link in links
    )
