"""Reading a little of a DOM, at a cost that does not depend on how much of it there is."""

from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborNode

_UNREAD = frozenset("button noscript script select style svg template textarea".split())
_BLOCKS = frozenset("br dd div dt figcaption h1 h2 h3 h4 h5 h6 li p section td".split())
_HIDING_CLASSES = frozenset(("d-none", "hidden", "modal"))
_HEADINGS = frozenset(("h1", "h2", "h3"))
_MOST_NODES = 150
_MOST_SIBLINGS = 6


def tidied(text: str, limit: int = 1_000) -> str:
    """On one line, with single spaces, and cut to the limit."""
    return " ".join(text.lstrip()[: 4 * limit].split())[:limit]


def nodes_inside(root: LexborNode, limit: int = _MOST_NODES) -> Iterator[LexborNode]:
    """The first descendants, text included, but nothing inside scripts and controls."""
    return _walk([root.first_child], limit)


def nodes_after(start: LexborNode, limit: int) -> Iterator[LexborNode]:
    """What follows an element's end in the document."""
    return _walk([node.next for node in reversed([start, *ancestors(start, 12)])], limit)


def _walk(pending: list[LexborNode | None], limit: int) -> Iterator[LexborNode]:
    while pending and limit:
        if (node := pending.pop()) is not None:
            limit -= 1
            yield node
            pending.append(node.next)
            if node.tag not in _UNREAD:
                pending.append(node.first_child)


def lines_of(nodes: Iterator[LexborNode], limit: int) -> list[str]:
    """About the first `limit` characters, one block a line."""
    pieces = []
    for node in nodes:
        if node.is_text_node:
            text = node.text_content or ""
            words = tidied(text, limit)
            pieces.append(f"{' ' * text[:1].isspace()}{words}{' ' * text[-1:].isspace()}")
            if (limit := limit - len(words)) <= 0:
                break
        elif node.tag in _BLOCKS:
            pieces.append("\n")
    return [" ".join(line.split()) for line in "".join(pieces).split("\n") if line.strip()]


def excerpt(node: LexborNode, limit: int = 300) -> str:
    """The start of an element's text, on one line."""
    return " ".join(lines_of(nodes_inside(node), limit))[:limit]


def text_before(node: LexborNode, limit: int) -> str:
    """The last characters before an element in its parent, or else in the parent's."""
    text = ""
    for place in (node, *ancestors(node, 1)):
        sibling = place.prev
        for _ in range(_MOST_SIBLINGS):
            if sibling is None or sibling.tag in _HEADINGS or len(text) >= limit:
                break
            if sibling.tag not in _UNREAD:
                words = sibling.text_content if sibling.is_text_node else excerpt(sibling)
                text = tidied(f"{(words or '')[-4 * limit :]} {text}")
            sibling = sibling.prev
        if text:
            break
    return text[-limit:]


def ancestors(node: LexborNode, limit: int) -> Iterator[LexborNode]:
    """The nearest, below <body>."""

    def upward(parent: LexborNode | None) -> Iterator[LexborNode]:
        while parent is not None and parent.tag not in ("body", "html", "-document"):
            yield parent
            parent = parent.parent

    return islice(upward(node.parent), limit)


def attribute(node: LexborNode, name: str) -> str:
    return node.attrs.get(name) or ""


def is_hidden(node: LexborNode) -> bool:
    """As far as the markup tells, without style sheets."""
    return any(
        "hidden" in place.attrs
        or "display:none" in attribute(place, "style")[:300].replace(" ", "")
        or not _HIDING_CLASSES.isdisjoint(attribute(place, "class")[:300].split())
        for place in (node, *ancestors(node, 6))
    )
