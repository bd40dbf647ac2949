"""The role that each element has in the walk over a page."""

import numpy as np
from selectolax.lexbor import LexborHTMLParser

# The walk compares these, so their order matters.
TEXT, INLINE, SPAN, BOX, CELL, CONTROL, MENU, CODE, ANCHOR, STYLED = range(10)
IMAGE, BREAK, FIELD, EMBEDDED_LINK, HINT, DRAWING = range(10, 16)
RAISED, FORMULA, INVISIBLE = range(16, 19)
_ROLE_TAGS = {
    BOX: "address article aside blockquote body caption center dd details dialog dir div "
    "dl dt fieldset figcaption figure form h1 h2 h3 h4 h5 h6 header hgroup hr html legend li "
    "main menu noscript ol p section summary table tr ul",
    CELL: "td th",
    CONTROL: "button label",
    MENU: "footer nav",
    CODE: "listing plaintext pre xmp",
    ANCHOR: "a",
    SPAN: "span",
    IMAGE: "img",
    BREAK: "br",
    FIELD: "input select textarea",
    EMBEDDED_LINK: "area frame iframe",
    HINT: "base link meta noframes",
    DRAWING: "svg",
    RAISED: "sup",
    FORMULA: "math",
    INVISIBLE: "audio canvas datalist head noembed rp rt script style template title video",
}
# A box's tag is its place here.
TAGS = " ".join(_ROLE_TAGS[role] for role in range(BOX, CODE + 1)).split()
MENU_TAGS = [TAGS.index(tag) for tag in _ROLE_TAGS[MENU].split()]  # as places
CODE_TAGS = _ROLE_TAGS[CODE].split()

_SAMPLE = LexborHTMLParser("<p>text<!--comment-->")


def _tag_ids(tags: str) -> list[int]:
    """Reading a node's tag as a number is faster than reading its name."""
    return [_SAMPLE.create_node(tag).tag_id for tag in tags.split()]


*_, _text, _comment = _SAMPLE.css("p")[0].traverse(include_text=True)
_ROLES = {_text.tag_id: TEXT, _comment.tag_id: INVISIBLE}
_ROLES |= {tag_id: role for role, tags in _ROLE_TAGS.items() for tag_id in _tag_ids(tags)}
_STYLED_IDS = _tag_ids("b code em i kbd samp strong tt")
# By tag id. Any id past their end is of an inline element.
ROLES = [_ROLES.get(tag_id, INLINE) for tag_id in range(max(_ROLES) + 1)]
STYLED_ROLES = [STYLED if tag_id in _STYLED_IDS else role for tag_id, role in enumerate(ROLES)]
ANCHOR_ID, DIV_ID, NAV_ID = _tag_ids("a div nav")
TAG_OF_ID = np.zeros(len(ROLES), np.int64)
TAG_OF_ID[_tag_ids(" ".join(TAGS))] = range(len(TAGS))
