"""One walk over a DOM, into its text, its blocks, the boxes that hold them, and its links.

A block is a run of text or links between the edges of boxes. A box is an element that breaks the
flow of text.
"""

import re
from dataclasses import dataclass
from struct import pack

import numpy as np
from numpy.typing import NDArray
from selectolax.lexbor import LexborNode

from hubwalk.core.records import IN_MENU
from hubwalk.parsing.tags import (
    ANCHOR,
    ANCHOR_ID,
    BOX,
    BREAK,
    CELL,
    CODE,
    CONTROL,
    DIV_ID,
    DRAWING,
    EMBEDDED_LINK,
    FIELD,
    FORMULA,
    HINT,
    IMAGE,
    INLINE,
    INVISIBLE,
    MENU,
    NAV_ID,
    RAISED,
    ROLES,
    SPAN,
    STYLED,
    STYLED_ROLES,
    TAG_OF_ID,
    TEXT,
)

Ints = NDArray[np.int64]

# Marks a line break that the page asked for; newlines in its source are only white space.
LINE_BREAK = "\x1e"
# A menu's links, and what shows that it needs the full walk: an unclosed one holds the article.
_MENU_PARTS = "a[href], area, iframe, main, article, h1, a script, a style"
_HIDDEN_STYLE = re.compile(r"display\s*+:\s*+none|visibility\s*+:\s*+hidden", re.IGNORECASE)
_POWER = re.compile(r"\d[-−–+]?\d")
_STROKES = frozenset("circle defs ellipse line path polygon polyline rect title use".split())

# Reference; start and end in the text; a label for want of text there (an image's alt, its title);
# rel; and the number of its block.
FoundLink = tuple[str, int, int, str | None, str | None, int]
IN_FRAME, IN_HEAD = -2, -1  # in place of a block


@dataclass(slots=True)
class Layout:
    text: str  # each block ends with a newline
    starts: Ints  # of the blocks in the text, and its end
    # For each block: characters within links; and the links, images and form fields up to its end.
    tallies: Ints
    # The boxes, each after those inside it: element, tag, first block, and the end of its blocks.
    nodes: list[LexborNode]
    tags: Ints
    firsts: Ints
    ends: Ints
    links: list[FoundLink]
    hints: list[LexborNode]  # what belongs in the head, but stands outside it
    styled: list[tuple[LexborNode, int, int]]  # inline code and emphasis, if asked for

    @property
    def block_count(self) -> int:
        return len(self.tallies)


def lay_out(
    root: LexborNode,
    *,
    trusts_menus: bool = True,
    with_styles: bool = False,
    with_links: bool = True,
) -> Layout:
    """This loop sees every node of every page, which is why it is flat and seldom calls a helper.

    A trusted <nav> or <footer> becomes one block without text. Unless `with_links`, its links are
    only counted.
    """
    pieces: list[str] = []
    blocks: list[int] = []  # rows of five
    boxes: list[int] = []  # rows of three
    nodes: list[LexborNode] = []
    links: list[FoundLink] = []
    hints: list[LexborNode] = []
    styled: list[tuple[LexborNode, int, int]] = []
    # Each with its role, and the block count or the offset at which it opened. An inline element
    # needs no closing, so in its place stands what follows it, if anything does.
    open_nodes: list[tuple[LexborNode, int, int]] = []
    open_links: list[tuple[str, dict[str, str | None], int]] = []  # reference, attributes, block
    offset = linked = images = fields = block_count = open_code = 0
    label: str | None = None
    has_text = needs_space = False
    is_block = False  # with text or without
    roles = STYLED_ROLES if with_styles else ROLES
    known_tags = len(roles)
    node: LexborNode | None = root
    while True:
        while node is not None:
            tag_id = node.tag_id
            role = roles[tag_id] if tag_id < known_tags else INLINE
            if role == TEXT:
                if not node.is_empty_text_node or open_code:
                    text: str = node.text_content  # type: ignore[assignment]
                    pieces.append(text)
                    offset += len(text)
                    has_text = is_block = needs_space = True
                    if open_links:
                        linked += len(text.strip())
                elif needs_space:
                    pieces.append(" ")
                    offset += 1
                    needs_space = False
                node = node.next
            elif role == BOX and not is_block:  # as for most, there is no block to end
                open_nodes.append((node, BOX, block_count))
                node = node.first_child
            elif role <= SPAN:
                if (following := node.next) is not None:
                    open_nodes.append((following, INLINE, 0))
                if role == SPAN:
                    attributes = node.attributes
                    may_hide = "style" in attributes or "hidden" in attributes
                    if may_hide and _is_unseen(node, attributes):
                        node = None
                        continue
                node = node.first_child
            elif role <= CODE:
                if role == CONTROL and has_text and (after := _text_after(node)):
                    open_nodes.append((after, INLINE, 0))  # it is a word of a sentence
                    node = node.first_child
                    continue
                is_opening = True
                break
            elif role <= STYLED:
                if role == ANCHOR:
                    attributes = node.attributes
                    if "href" in attributes:
                        open_links.append((attributes["href"] or "", attributes, block_count))
                        label = None
                        if needs_space and links and links[-1][2] == offset:  # links in a row
                            pieces.append(" ")
                            offset += 1
                    else:
                        role = STYLED
                open_nodes.append((node, role, offset))
                node = node.first_child
            else:
                if role == INVISIBLE:
                    pass
                elif role == IMAGE:
                    images += 1
                    if open_links and not label:
                        label = node.attrs.get("alt")
                elif role == BREAK:
                    pieces.append(LINE_BREAK)
                    offset += 1
                elif role == FIELD:
                    fields += 1
                elif role == EMBEDDED_LINK:
                    attributes = node.attributes
                    if reference := attributes.get("href" if node.tag == "area" else "src"):
                        name = attributes.get("alt") or attributes.get("title")
                        links.append(
                            (reference, offset, offset, name, attributes.get("rel"), block_count)
                        )
                        is_block = True
                elif role == HINT:
                    hints.append(node)
                elif role == DRAWING and not open_links:
                    is_block |= _add_drawn_links(node, links, block_count)
                elif role in (RAISED, FORMULA):
                    if role == FORMULA:
                        for source in node.css("annotation, annotation-xml"):
                            source.decompose(recursive=False)
                    elif has_text and _POWER.match(pieces[-1][-1:] + node.text(deep=False)):
                        pieces.append("^")  # or 10 to the 3 would be 103
                        offset += 1
                    open_nodes.append((node, STYLED, offset))
                    node = node.first_child
                    continue
                node = node.next
        else:
            node, role, opened_at = open_nodes.pop()
            if role == INLINE:
                continue
            if role > CODE:
                if role == ANCHOR:
                    reference, attributes, block = open_links.pop()
                    if not label and offset - opened_at < 3:
                        label = attributes.get("title")
                    if block == block_count or has_text:
                        block, is_block = block_count, True
                    else:  # it holds whole blocks
                        block = block_count - 1
                    links.append(
                        (reference, opened_at, offset, label, attributes.get("rel"), block)
                    )
                elif with_styles:
                    styled.append((node, opened_at, offset))
                node = node.next
                continue
            is_opening = False
            if role == CELL and block_count == opened_at:
                is_block = True  # an empty cell is a block too, as it keeps the columns apart

        # A box opens or closes, and so ends the block.
        if is_block:
            pieces.append("\n")
            offset += 1
            blocks += offset, linked, len(links), images, fields
            block_count += 1
            linked = 0
            has_text = is_block = needs_space = False
        if role == CODE:
            open_code += 1 if is_opening else -1
        if not is_opening:
            if block_count > opened_at:
                nodes.append(node)
                tag_id = node.tag_id
                if tag_id == NAV_ID and node.next is None:
                    start = blocks[5 * opened_at - 5] if opened_at else 0
                    if offset - start > start:  # it was left open, and holds most of the page
                        tag_id = DIV_ID
                boxes += tag_id, opened_at, block_count
            if not open_nodes:
                break
            node = node.next
            continue
        open_nodes.append((node, role, block_count))
        # A menu that nothing follows may be unclosed, and hold the rest of the page.
        if role == MENU and trusts_menus and not open_links and node.next is not None:
            # One failure ends the trust, or nested menus would be searched over and over.
            trusts_menus = is_block = _add_menu_links(node, links, block_count, with_links)
            node = None if trusts_menus else node.first_child
        else:
            node = node.first_child

    while block_count < 2:  # so that the page is a group of blocks, like any other
        pieces.append("\n")
        offset, block_count = offset + 1, block_count + 1
        blocks += offset, 0, len(links), images, fields
        nodes.append(root)
        boxes += root.tag_id, 0, block_count
    rows = _array([0] * 5 + blocks).reshape(-1, 5)
    tag_ids, firsts, ends = _array(boxes).reshape(-1, 3).T
    tags, text = TAG_OF_ID.take(tag_ids), "".join(pieces)
    return Layout(text, rows[:, 0], rows[1:, 1:], nodes, tags, firsts, ends, links, hints, styled)


def is_hiding(attribute: str, value: str | None) -> bool:
    return attribute == "hidden" or (
        attribute == "style" and bool(_HIDDEN_STYLE.search(value or ""))
    )


def _text_after(node: LexborNode) -> LexborNode | None:
    after = node.next
    return after if after and after.is_text_node and not after.is_empty_text_node else None


def _is_unseen(span: LexborNode, attributes: dict[str, str | None]) -> bool:
    """A hidden span, of so little depth that it is plain to see that it holds no link."""
    is_hidden = "hidden" in attributes or is_hiding("style", attributes["style"])
    return is_hidden and not any(it.tag_id == ANCHOR_ID or any(it.iter()) for it in span.iter())


def _array(numbers: list[int]) -> Ints:
    """Three times as fast as np.array."""
    return np.frombuffer(pack(f"{len(numbers)}q", *numbers), np.int64)


def _add_menu_links(menu: LexborNode, links: list[FoundLink], block: int, in_full: bool) -> bool:
    """Menus hold a quarter of all nodes and no main text, so only their links are picked out."""
    found = menu.css(_MENU_PARTS)
    if not {node.tag_id for node in found} <= {ANCHOR_ID}:
        return False
    if not in_full:
        links += [("", IN_MENU, IN_MENU, None, None, block)] * len(found)
        return True
    for node in found:
        attributes = node.attributes
        label: str | None = node.text(separator=" ").strip()
        if not label:
            image = node.css_first("img[alt]")
            label = (image and image.attrs["alt"]) or attributes.get("title")
        reference = attributes.get("href") or attributes.get("xlink:href") or ""
        links.append((reference, IN_MENU, IN_MENU, label, attributes.get("rel"), block))
    return True


def _add_drawn_links(drawing: LexborNode, links: list[FoundLink], block: int) -> bool:
    """A map that can be clicked. Most drawings are icons, and a glance at their parts shows it."""
    before = len(links)
    if not _STROKES.issuperset([part.tag for part in drawing.iter()]):
        for node in drawing.css("a"):
            attributes = node.attributes
            if reference := attributes.get("href") or attributes.get("xlink:href"):
                rel = attributes.get("rel")
                links.append((reference, IN_MENU, IN_MENU, node.text(), rel, block))
    return len(links) > before


def collapsed(text: str) -> str:
    """With single spaces only. Most text has no others, and looking is quicker than splitting."""
    text = text.strip()
    if "\n" in text or "  " in text or "\t" in text or "\xa0" in text or LINE_BREAK in text:
        return " ".join(text.split())
    return text
