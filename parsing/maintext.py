"""The main text of a page, by rules.

1. Boxes that call themselves menus, footers, adverts and so on are dropped, unless they hold
   most of the page's prose: `<div class="has-sidebar">` often wraps the article.
2. The content is the smallest box that holds nearly all of the prose that is left.
3. Inside it, boxes that are mostly links are dropped.
"""

import re
from functools import lru_cache

from selectolax.lexbor import LexborNode

from hubwalk.parsing.layout import LINE_BREAK, Layout

_BOILERPLATE_TAGS = frozenset(
    ["aside", "button", "dialog", "figcaption", "footer", "label", "menu", "nav", "noscript"]
)
_BOILERPLATE_ROLES = frozenset(
    ["alertdialog", "banner", "complementary", "contentinfo", "dialog", "menu", "navigation"]
)
_BOILERPLATE_NAMES = re.compile(
    r"footer|sidebar|breadcrumb|cookie|consent|newsletter|related|popup|modal|advert|masthead"
    r"|navbar|navigation|pagination|disclaimer|copyright|subscri|recommend|caption|sr-only"
    r"|(?<![a-z])(?:nav|menu|ads?|share|sharing|social|promo|comments?|respond|tags|meta|byline"
    r"|author|toolbar|signup|login|skip|toc)(?![a-z])"
)
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])")
_SHORT_BLOCK = 25  # characters; a block counts as prose only for what it has beyond this
_WRAPPER_SHARE = 0.6
_CONTENT_SHARE = 0.85
_LINK_SHARE = 0.6


def main_text(layout: Layout) -> str:
    parents = layout.parents
    prose = _prose(layout, [False] * len(parents))
    dropped = _boilerplate(layout, prose)
    inside = _content_boxes(parents, _prose(layout, dropped))

    kept = [block for block in layout.blocks if inside[block[0]] and not dropped[block[0]]]
    link_lists = _link_lists(parents, kept)
    kept = [block for block in kept if not link_lists[block[0]]] or kept or layout.blocks
    return "\n".join(_block_text(layout, box, start, end) for box, start, end, _, _ in kept)


def _add_up(parents: list[int], amounts: list[int]) -> list[int]:
    """Turn each box's own amount into that of the box and all inside it."""
    for box in range(len(parents) - 1, 0, -1):
        if amounts[box]:
            amounts[parents[box]] += amounts[box]
    return amounts


def _prose(layout: Layout, dropped: list[bool]) -> list[int]:
    amounts = [0] * len(dropped)
    for box, _, _, characters, linked in layout.blocks:
        if characters > linked and not dropped[box]:
            amounts[box] += max(1, characters - linked - _SHORT_BLOCK)
    return _add_up(layout.parents, amounts)


def _boilerplate(layout: Layout, prose: list[int]) -> list[bool]:
    wrapper = _WRAPPER_SHARE * prose[0]
    dropped = [False] * len(prose)
    for box, parent in enumerate(layout.parents):
        # A box without prose goes for its links, which spares reading most boxes' attributes.
        if dropped[parent] or (0 < prose[box] <= wrapper and _is_boilerplate(layout.boxes[box])):
            dropped[box] = True
    return dropped


def _is_boilerplate(node: LexborNode) -> bool:
    tag = node.tag
    if tag in _BOILERPLATE_TAGS:
        return True
    if tag == "header" and node.parent is not None and node.parent.tag == "body":
        return True
    for name, value in node.attributes.items():
        if name == "class" or name == "id":
            if value and tag not in ("article", "main", "body") and _names_boilerplate(value):
                return True
        elif (
            name == "hidden"
            or (name == "role" and value in _BOILERPLATE_ROLES)
            or (name == "style" and value and _HIDDEN_STYLE.search(value))
        ):
            return True
    return False


@lru_cache(maxsize=20_000)
def _names_boilerplate(names: str) -> bool:
    return bool(_BOILERPLATE_NAMES.search(_CAMEL_CASE.sub("-", names).lower()))


def _content_boxes(parents: list[int], prose: list[int]) -> list[bool]:
    enough = _CONTENT_SHARE * prose[0]
    # Boxes that hold so much lie on one path, so the last of them is the smallest.
    path = [box for box, amount in enumerate(prose) if amount > enough] or [0]
    # A lone long paragraph is not the content: its heading and short neighbours belong to it.
    content = next(
        (box for box in reversed(path) if box + 1 < len(parents) and parents[box + 1] == box), 0
    )
    inside = [False] * len(parents)
    inside[content] = True
    for box in range(content + 1, len(parents)):
        if not inside[parents[box]]:
            break
        inside[box] = True
    return inside


def _link_lists(parents: list[int], blocks: list[tuple[int, int, int, int, int]]) -> list[bool]:
    """Boxes that are mostly links, with a parent that is too or with little other text."""
    excess = [0] * len(parents)
    for box, _, _, characters, linked in blocks:
        excess[box] += linked - int(_LINK_SHARE * characters)
    return [amount > 0 for amount in excess]


def _block_text(layout: Layout, box: int, start: int, end: int) -> str:
    text = layout.text[start:end]
    if "\n" in text and layout.boxes[box].tag == "pre":
        return text.replace(LINE_BREAK, "\n").strip("\n")
    if LINE_BREAK in text:
        lines = (" ".join(line.split()) for line in text.split(LINE_BREAK))
        return "\n".join(filter(None, lines))
    return " ".join(text.split())
