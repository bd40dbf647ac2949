"""The images, audio and video of a page, with their alt text and captions."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hubwalk.core.urls import MAX_URL_LENGTH, Base, page_url
from hubwalk.parsing.excerpts import ancestors, attribute, excerpt, nodes_inside, tidied

Kind = Literal["image", "audio", "video"]
Attributes = Mapping[str, str | None]

MAX_MEDIA_ELEMENTS = 5_000
MAX_CAPTION_LENGTH = 1_000
_ELEMENTS = "img, amp-img, video, audio, source, iframe, embed, lite-youtube, base"
_CAPTIONS = ":is(figcaption, [class*=caption i])"
_CAPTION_REACH, _FIGURE_REACH = 4, 8  # in ancestors of the image
# Where these are set, `src` is only a placeholder.
_LAZY = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-lazyload", "data-echo")
_LAZY_SETS = ("data-srcset", "data-lazy-srcset")
# As in the HTML standard: a URL runs to white space, so it may hold commas.
_SRCSET_URL = re.compile(r"[\s,]*+(\S++)")
_SRCSET_DESCRIPTORS = re.compile(r"(?:[^,(]++|\([^)]*+\)?)*+")
_SIZE = re.compile(r"((?:\d++(?:\.\d++)?|\.\d++)(?:[eE][+-]?\d++)?)[wx]\b")
_SCHEME = re.compile(r"[a-z][a-z\d+.-]*+:", re.IGNORECASE)
_PLAYER = re.compile(
    r"(?:https?:)?//(?:(?:www\.)?youtube(?:-nocookie)?\.com/(?:embed|v)/|player\.vimeo\.com/video/"
    r"|(?:www\.|geo\.)?dailymotion\.com/(?:embed/|player)|fast\.wistia\.net/embed/"
    r"|(?P<audio>w\.soundcloud\.com/player|open\.spotify\.com/embed))"
)
_NO_PICTURE = re.compile(
    r"/(?:1x1|blank|clear|pixel|spacer|trans(?:parent)?|(?:lazy[_-]?)?placeholder)\.(?:gif|png|svg)"
    r"|facebook\.com/tr[/?]|scorecardresearch\.com/|doubleclick\.net/|quantserve\.com/pixel"
    r"|google-analytics\.com/|\.vgwort\.de/|/(?:piwik|matomo)\.php|mc\.yandex\.ru/watch"
    r"|px\.ads\.linkedin\.com/|bat\.bing\.com/|pixel\.wp\.com/|\.ivwbox\.de/|\.ioam\.de/"
)
# Also the names of real pictures, which have an alt text.
_MAY_BE_PICTURE = re.compile(r"/(?:clear|pixel|trans)\.(?:png|svg)")
_ADDRESS_MARK = re.compile(r"[./?]")
_TINY = re.compile(r"[012](?:px)?")
_TINY_STYLE = re.compile(r"(?<![\w-])(?:width|height) ?: ?1px")


class Media(NamedTuple):
    kind: Kind
    url: str
    alt: str
    caption: str


def read_media(document: LexborHTMLParser, base: Base, url: str | None) -> list[Media]:
    """In the page's order, one for each element and each URL."""
    nodes = document.css(_ELEMENTS)
    # Resolving costs the length of the base, for each reference.
    if any(it.tag == "base" and len(attribute(it, "href")) > MAX_URL_LENGTH for it in nodes):
        base = Base(url or "about:blank")
    shown: list[tuple[LexborNode, Kind, str]] = []
    sources: dict[int, list[str]] = {}  # by the element that holds the <source>
    nodes = nodes[:MAX_MEDIA_ELEMENTS]
    for node in nodes:
        if node.tag == "source" and (holder := node.parent):
            sources.setdefault(holder.mem_id, []).extend(_references(node.attributes))
    for node in nodes:
        for kind, reference in _candidates(node, sources):
            if (address := _resolved(reference, base, url)) and not _is_filler(node, address):
                shown.append((node, kind, address))
                break
    media: dict[str, Media] = {}
    for (node, kind, address), caption in zip(shown, _captions(document, shown), strict=True):
        names = ("alt",) if kind == "image" else ("aria-label", "title", "playlabel")
        alt = next(filter(None, (tidied(attribute(node, name)) for name in names)), "")
        known = media.get(address) or Media(kind, address, "", "")
        media[address] = known._replace(alt=known.alt or alt, caption=known.caption or caption)
    return list(media.values())


def _candidates(node: LexborNode, sources: dict[int, list[str]]) -> Iterator[tuple[Kind, str]]:
    """The references of one element, the best first."""
    tag, attributes = node.tag, node.attributes
    if tag in ("img", "amp-img") and not _is_pixel(attributes):
        yield from (("image", reference) for reference in _references(attributes))
        if node.parent:  # a <picture> has one image, so its sources are used up
            yield from (("image", it) for it in sources.pop(node.parent.mem_id, ()))
    elif tag in ("audio", "video"):
        for reference in (*_references(attributes), *sources.pop(node.mem_id, ())):
            yield "audio" if tag == "audio" else "video", reference
    elif tag in ("iframe", "embed"):
        for reference in _references(attributes):
            if player := _PLAYER.match(reference):
                yield "audio" if player["audio"] else "video", reference
    elif tag == "lite-youtube" and (video := attributes.get("videoid")):
        yield "video", f"https://www.youtube.com/embed/{video}"


def _references(attributes: Attributes) -> Iterator[str]:
    for name in (*_LAZY, *_LAZY_SETS, "src", "srcset"):
        value = (attributes.get(name) or "").strip()
        if value and (name not in _LAZY or _ADDRESS_MARK.search(value)):  # or it is a switch
            yield _largest(value) if name.endswith("srcset") else value


def _largest(srcset: str) -> str:
    best, best_size, at = "", 0.0, 0
    while found := _SRCSET_URL.match(srcset, at):
        reference, size, at = found[1], 1.0, found.end()
        if not reference.endswith(",") and (descriptors := _SRCSET_DESCRIPTORS.match(srcset, at)):
            at = descriptors.end()
            size = float(given[1]) if (given := _SIZE.match(descriptors[0].strip())) else 1.0
        if size > best_size and not reference.startswith("data:"):
            best, best_size = reference.rstrip(","), size
    return best


def _is_filler(node: LexborNode, address: str) -> bool:
    if not (found := _NO_PICTURE.search(address)):
        return False
    return not (_MAY_BE_PICTURE.fullmatch(found[0]) and attribute(node, "alt").strip())


def _is_pixel(attributes: Attributes) -> bool:
    if any(name in attributes for name in (*_LAZY, *_LAZY_SETS, "srcset")):
        return False  # the size may be that of the placeholder
    sizes = [value.strip() for name in ("width", "height") if (value := attributes.get(name))]
    is_tiny = any(_TINY.fullmatch(size) for size in sizes)
    return is_tiny or bool(_TINY_STYLE.search(attributes.get("style") or ""))


def _resolved(reference: str, base: Base, url: str | None) -> str | None:
    if not 0 < len(reference) <= MAX_URL_LENGTH or reference[0] == "#" or "{{" in reference:
        return None
    if (absolute := base.join(reference)) and (address := page_url(absolute)):
        return address if len(address) <= MAX_URL_LENGTH else None
    is_on_web = url is not None and url.startswith(("http://", "https://"))
    return None if is_on_web or _SCHEME.match(reference) else reference


def _captions(document: LexborHTMLParser, shown: list[tuple[LexborNode, Kind, str]]) -> list[str]:
    """A figure's caption is for all in it; any other is for the one item in the same box."""
    if not shown:
        return []
    above = [[it.mem_id for it in ancestors(node, _FIGURE_REACH)] for node, *_ in shown]
    held = {(box, item[2]) for item, boxes in zip(shown, above, strict=True) for box in boxes}
    item_counts = Counter(box for box, _ in held)
    captions: dict[int, tuple[str, int]] = {}  # by box, with its reach
    for node in document.css(_CAPTIONS)[:MAX_MEDIA_ELEMENTS]:
        box = next((it for it in ancestors(node, 2) if it.mem_id in item_counts), None)
        # A class may also name the box around both picture and caption.
        if box is None or box.mem_id in captions or node.mem_id in item_counts:
            continue
        is_figure = box.tag == "figure" or node.tag == "figcaption"
        is_clear = is_figure or (item_counts[box.mem_id] == 1 and _is_small(box))
        if is_clear and (words := excerpt(node, MAX_CAPTION_LENGTH)):
            captions[box.mem_id] = words, _FIGURE_REACH if is_figure else _CAPTION_REACH
    found = []
    for boxes in above:
        near = ((depth, *captions[box]) for depth, box in enumerate(boxes) if box in captions)
        found.append(next((words for depth, words, reach in near if depth < reach), ""))
    return found


def _is_small(box: LexborNode) -> bool:
    return sum(1 for _ in nodes_inside(box, 80)) < 80
