"""One walk over a DOM, into its visible text, the boxes that hold it, and its links."""

from dataclasses import dataclass

from selectolax.lexbor import LexborHTMLParser, LexborNode

_TEXT, _BOX, _INLINE, _ANCHOR, _IMAGE, _BREAK, _INVISIBLE, _EMBEDDED_LINK, _BASE = range(9)
_TAGS = {
    _BOX: "address article aside blockquote body button caption center dd details dialog dir div "
    "dl dt fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr label "
    "legend li main menu nav noscript ol p pre section summary table td th tr ul",
    _ANCHOR: "a",
    _IMAGE: "img",
    _BREAK: "br",
    _EMBEDDED_LINK: "area frame iframe",
    _BASE: "base",
    _INVISIBLE: "audio canvas datalist link meta noembed noframes rp rt script select style svg "
    "template textarea title video",
}
# Marks a line break that the page asked for; newlines in its source are only white space.
LINE_BREAK = "\x1e"
_LINK_SHARE = 0.6


def _roles_by_tag_id() -> dict[int, int]:
    """Reading a node's tag as a number is faster than reading its name."""
    sample = LexborHTMLParser("<p>text<!--comment-->")
    *_, text, comment = sample.css("p")[0].traverse(include_text=True)
    return {text.tag_id: _TEXT, comment.tag_id: _INVISIBLE} | {
        sample.create_node(tag).tag_id: role for role, tags in _TAGS.items() for tag in tags.split()
    }


_ROLES = _roles_by_tag_id()


@dataclass(slots=True)
class Layout:
    """Offsets point into `text`."""

    text: str
    # Runs of text between box edges, but for those that are mostly links:
    # (start, end, characters outside links).
    blocks: list[tuple[int, int, int]]
    # The elements that hold blocks, each after those inside it: (element, first block, end block).
    boxes: list[tuple[LexborNode, int, int]]
    # (reference, start, end, a label for want of text: an image's alt, or the title).
    links: list[tuple[str, int, int, str | None]]
    base: str | None  # the first <base href>


def lay_out(document: LexborHTMLParser) -> Layout:
    """This loop sees every node of every page, which is why it is flat and calls no helpers."""
    pieces: list[str] = []
    blocks: list[tuple[int, int, int]] = []
    boxes: list[tuple[LexborNode, int, int]] = []
    links: list[tuple[str, int, int, str | None]] = []
    # Each with its role, and the block count or the offset at which it opened.
    open_nodes: list[tuple[LexborNode, int, int]] = []
    open_links: list[str] = []
    offset = block_start = characters = linked = 0
    label: str | None = None
    base: str | None = None
    needs_space = False
    role_of = _ROLES.get
    node = document.root
    while True:
        if node is not None:
            role = role_of(node.tag_id, _INLINE)
            if not role:  # text
                if needs_space or not node.is_empty_text_node:
                    text: str = node.text_content  # type: ignore[assignment]
                    pieces.append(text)
                    offset += len(text)
                    size = len(text.strip())
                    needs_space = size > 0
                    characters += size
                    if open_links:
                        linked += size
            elif role == _BOX:
                if characters:
                    if linked <= _LINK_SHARE * characters:
                        blocks.append((block_start, offset, characters - linked))
                    pieces.append("\n")
                    block_start = offset = offset + 1
                    characters = linked = 0
                    needs_space = False
                open_nodes.append((node, role, len(blocks)))
                node = node.first_child
                continue
            elif role <= _ANCHOR:
                if role == _ANCHOR and (reference := node.attrs.get("href")) is not None:
                    open_links.append(reference)
                    label = None
                else:
                    role = _INLINE
                open_nodes.append((node, role, offset))
                node = node.first_child
                continue
            elif role == _IMAGE:
                if open_links and not label:
                    label = node.attrs.get("alt")
            elif role == _BREAK:
                pieces.append(LINE_BREAK)
                offset += 1
            elif role == _EMBEDDED_LINK:
                attributes = node.attributes
                if reference := attributes.get("href" if node.tag == "area" else "src"):
                    name = attributes.get("alt") or attributes.get("title")
                    links.append((reference, offset, offset, name))
            elif role == _BASE and base is None and "href" in node.attrs:
                base = node.attrs["href"] or ""
        elif open_nodes:
            node, role, opened_at = open_nodes.pop()
            if role == _BOX:
                if characters:
                    if linked <= _LINK_SHARE * characters:
                        blocks.append((block_start, offset, characters - linked))
                    pieces.append("\n")
                    block_start = offset = offset + 1
                    characters = linked = 0
                    needs_space = False
                if len(blocks) > opened_at:
                    boxes.append((node, opened_at, len(blocks)))
            elif role == _ANCHOR:
                if not label and offset - opened_at < 3:
                    label = node.attrs.get("title")
                links.append((open_links.pop(), opened_at, offset, label))
        else:
            return Layout("".join(pieces), blocks, boxes, links, base)
        node = node.next
