"""What a page tells robots and browsers in its head and its HTTP headers."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hubwalk.config.settings import AGENT_NAME
from hubwalk.core.records import Hints, Rel
from hubwalk.core.urls import Base

Headers = Mapping[str, Sequence[str]]  # the values of those in HINT_HEADERS
HINT_HEADERS = ("link", "refresh", "x-robots-tag")

_IN_HEAD = (
    f"base[href], meta[name=robots i], meta[name={AGENT_NAME} i], meta[http-equiv=refresh i], "
    "link[rel~=canonical i], link[rel~=alternate i][type], link[rel~=next i], link[rel~=prev i], "
    "link[rel~=sitemap i], noframes"
)
_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/rdf+xml")
_DIRECTIVES = {name: [name] for name in ("noindex", "nofollow", "noarchive")}
_DIRECTIVES["none"] = ["noindex", "nofollow"]
_WITH_A_VALUE = re.compile(r"max-[a-z-]+\s*:\s*[\w-]*|unavailable_after\s*:|\d:\d[\d:]*")
# The HTML standard's "declarative refresh": seconds, and then perhaps a URL.
_REFRESH = re.compile(
    r"\s*+(?=[\d.])(\d*+)[\d.]*+(?=[\s;,])\s*+[;,]?\s*+(?:url\s*+=\s*+)?(['\"]?)(.+)",
    re.IGNORECASE | re.DOTALL,
)
_LINK_HEADER = re.compile(r"<([^<>]*+)>([^<]*+)")
_REL_CANONICAL = re.compile(r"rel\s*=\s*\"?canonical\b", re.IGNORECASE)
_LONGEST_FORWARD_S = 5
_MOST_FEEDS = 10


def hint_nodes(document: LexborHTMLParser, stray: list[LexborNode]) -> list[LexborNode]:
    return (document.head.css(_IN_HEAD) if document.head else []) + stray


def base_of(nodes: Iterable[LexborNode], url: str, encoding: str) -> Base:
    """By the first <base> that has an href."""
    own = Base(url, encoding)
    bases = (node.attrs["href"] for node in nodes if node.tag == "base" and "href" in node.attrs)
    absolute = own.join(declared) if (declared := next(bases, None)) else None
    if absolute is None or absolute.startswith(("data:", "javascript:")):
        return own
    return Base(absolute, encoding)


def read_hints(
    nodes: Iterable[LexborNode], headers: Headers, base: Base, url: str
) -> tuple[Hints, list[str]]:
    """Also the references that count as links: next, previous, and where a refresh leads."""
    robots = robots_in_headers(headers.get("x-robots-tag", ()))
    canonicals = {
        Base(url).page(reference)
        for value in headers.get("link", ())
        for reference, parameters in _LINK_HEADER.findall(value)
        if _REL_CANONICAL.search(parameters)
    }
    refreshes = [(value, True) for value in headers.get("refresh", ())]
    references: list[str] = []
    feeds: list[str] = []
    for node in nodes:
        attributes = node.attributes
        parent = node.parent.tag if node.parent else None
        if content := attributes.get("content"):
            if _word(attributes, "name") in ("robots", AGENT_NAME):
                robots |= _directives(content.lower())
            elif _word(attributes, "http-equiv") == "refresh":
                refreshes.append((content, parent != "noscript"))  # few readers ever follow that
        elif node.tag == "link" and (reference := attributes.get("href")):
            rels = _word(attributes, "rel").split()
            if "canonical" in rels and parent == "head":  # in the body, a reader may have put it
                canonicals.add(base.page(reference) if len(canonicals) < 2 else None)
            elif "next" in rels or "prev" in rels:
                references.append(reference)
            elif "sitemap" in rels or (
                "alternate" in rels and _word(attributes, "type").startswith(_FEED_TYPES)
            ):
                feeds.append(reference)
    forwards_to = None
    for content, is_obeyed in refreshes:
        if found := _REFRESH.match(content):
            seconds, quote, rest = found.groups()
            references.append(rest.partition(quote)[0] if quote else rest)
            if is_obeyed and not forwards_to and float(seconds or 0) <= _LONGEST_FORWARD_S:
                forwards_to = base.page(references[-1])
    canonical = canonicals.pop() if len(canonicals) == 1 else None  # several tell nothing
    urls = tuple(filter(None, map(base.page, feeds[:_MOST_FEEDS])))
    return Hints(frozenset(robots), canonical, forwards_to, urls), references


def robots_in_headers(values: Iterable[str]) -> set[str]:
    """X-Robots-Tag. After `name:`, the rest of a value speaks only to that robot."""
    found: set[str] = set()
    for value in values:
        is_for_us = True
        for part in _WITH_A_VALUE.sub("", value.lower()).split(","):
            agent, _, directives = part.rpartition(":")
            if agent:
                is_for_us = agent.strip() in (AGENT_NAME, "*", "robots")
            if is_for_us:
                found |= _directives(directives)
    return found


@lru_cache(maxsize=256)
def rel_flags(rel: str) -> int:
    words = rel.upper().replace(",", " ").split()
    return sum(int(flag) for flag in Rel if flag.name in words)


def _directives(text: str) -> set[str]:
    words = re.split(r"[\s,;]+", _WITH_A_VALUE.sub("", text))
    return {name for word in words for name in _DIRECTIVES.get(word, ())}


def _word(attributes: Mapping[str, str | None], name: str) -> str:
    return (attributes.get(name) or "").strip().lower()
