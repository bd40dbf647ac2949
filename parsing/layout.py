"""One walk over a DOM, into its visible text, the boxes that hold it, and its links."""

from dataclasses import dataclass

from selectolax.lexbor import LexborHTMLParser, LexborNode

_INLINE, _TEXT, _BOX, _ANCHOR, _IMAGE, _BREAK, _EMBEDDED_LINK, _INVISIBLE = range(8)
_TAGS = {
    _TEXT: "-text",
    _BOX: "address article aside blockquote body button caption center dd details dialog dir div "
    "dl dt fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr label "
    "legend li main menu nav noscript ol p pre section summary table td th tr ul",
    _ANCHOR: "a",
    _IMAGE: "img",
    _BREAK: "br",
    _EMBEDDED_LINK: "area frame iframe",
    _INVISIBLE: "-comment audio canvas datalist head noembed noframes rp rt script select style "
    "svg template textarea title video",
}
_ROLES = {tag: role for role, tags in _TAGS.items() for tag in tags.split()}
# Marks a line break that the page asked for; newlines in its source are only white space.
LINE_BREAK = "\x1e"


@dataclass(slots=True)
class Layout:
    """Offsets point into `text`. Box 0 is the document, and a parent precedes its children."""

    text: str
    boxes: list[LexborNode]
    parents: list[int]
    # Runs of text between box edges: (box, start, end, characters, of which in links).
    blocks: list[tuple[int, int, int, int, int]]
    # (reference, start, end, a label for want of text: an image's alt, or the title).
    links: list[tuple[str, int, int, str | None]]


def lay_out(document: LexborHTMLParser) -> Layout:
    """This loop sees every node of every page, which is why it is flat and calls no helpers."""
    root = document.root
    assert root is not None  # the HTML parser always makes one
    pieces: list[str] = []
    boxes, parents = [root], [0]
    blocks: list[tuple[int, int, int, int, int]] = []
    links: list[tuple[str, int, int, str | None]] = []
    open_nodes: list[tuple[LexborNode, int]] = []
    open_links: list[tuple[int, str, int]] = []  # (place in links, reference, start)
    box = offset = block_start = characters = linked = 0
    alt: str | None = None
    spaced = True
    role_of = _ROLES.get
    node = root.first_child
    while True:
        if node is not None:
            role = role_of(node.tag, _INLINE)  # type: ignore[arg-type]
            if role == _TEXT:
                text: str = node.text_content  # type: ignore[assignment]
                size = len(text.strip())
                if size:
                    pieces.append(text)
                    offset += len(text)
                    characters += size
                    if open_links:
                        linked += size
                    spaced = False
                elif not spaced:
                    pieces.append(text)
                    offset += len(text)
                    spaced = True
            elif role <= _ANCHOR:
                if role == _ANCHOR:
                    reference = node.attrs.get("href")
                    if reference is None:
                        role = _INLINE
                    else:
                        open_links.append((len(links), reference, offset))
                        links.append((reference, offset, offset, None))
                        alt = None
                elif role == _BOX:
                    if characters:
                        blocks.append((box, block_start, offset, characters, linked))
                        pieces.append("\n")
                        block_start = offset = offset + 1
                        characters = linked = 0
                        spaced = True
                    parents.append(box)
                    box = len(boxes)
                    boxes.append(node)
                open_nodes.append((node, role))
                node = node.first_child
                continue
            elif role == _IMAGE:
                if open_links and not alt:
                    alt = node.attrs.get("alt")
            elif role == _BREAK:
                pieces.append(LINE_BREAK)
                offset += 1
            elif role == _EMBEDDED_LINK:
                attributes = node.attributes
                reference = attributes.get("href" if node.tag == "area" else "src")
                if reference:
                    label = attributes.get("alt") or attributes.get("title")
                    links.append((reference, offset, offset, label))
            node = node.next
        elif open_nodes:
            node, role = open_nodes.pop()
            if role == _BOX:
                if characters:
                    blocks.append((box, block_start, offset, characters, linked))
                    pieces.append("\n")
                    block_start = offset = offset + 1
                    characters = linked = 0
                    spaced = True
                box = parents[box]
            elif role == _ANCHOR:
                place, reference, start = open_links.pop()
                label = alt or (node.attrs.get("title") if offset - start < 3 else None)
                links[place] = (reference, start, offset, label)
            node = node.next
        else:
            return Layout("".join(pieces), boxes, parents, blocks, links)
