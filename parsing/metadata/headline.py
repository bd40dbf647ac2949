"""Telling a page's own title from the name of its site."""

import re
from collections.abc import Iterable

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hubwalk.core.urls import host_of
from hubwalk.parsing.excerpts import ancestors, attribute, excerpt, nodes_inside

_SEPARATOR = re.compile(r"( (?:[-–—·•»«›~/>]|::|--|//) | ?[|｜] ?| ?: |(?<=[^\x00-\u2e7f])[_-])")
_NOT_A_LETTER = re.compile(r"[\W_]+")
_LOGO = re.compile(r"(?<![a-z])(?:logo|(?:site|blog)[-_]?(?:title|name))")
_HOME = re.compile(r"(?:https?://[^/]++)?/|https?://[^/]++")
# No site is called so.
_COMMON_PAGES = frozenset("about aboutus contact contactus impressum kontakt".split())
_LONGEST_SITE_NAME = 50


def letters(text: str) -> str:
    """For comparing names whatever their case, spacing and punctuation."""
    return _NOT_A_LETTER.sub("", text.casefold())


def logo_text(document: LexborHTMLParser, title: str, declared: Iterable[str]) -> str | None:
    """The first <h1>, if it is the end of the title that names the site and not the page."""
    headings, pieces = document.css("h1, h2")[:20], _SEPARATOR.split(title)
    at = next((at for at, node in enumerate(headings) if node.tag == "h1"), None)
    if at is None or len(pieces) < 3:
        return None
    name = letters(excerpt(headings[at]))
    if not name or len(name) > _LONGEST_SITE_NAME or name in map(letters, declared):
        return None
    below = {letters(excerpt(node)) for node in headings[at + 1 : at + 2]}
    ends = (pieces[0], pieces[1], pieces[2:]), (pieces[-1], pieces[-2], pieces[:-2])
    for part, mark, rest in ends:
        # After a colon, the next heading is a subtitle.
        is_page_named = ":" not in mark and letters("".join(rest)) in below | _COMMON_PAGES
        if letters(part) == name and (is_page_named or _is_marked_as_logo(headings[at])):
            return part
    return None


def _is_marked_as_logo(heading: LexborNode) -> bool:
    links = (node for node in ancestors(heading, 1) if node.tag == "a")
    return any(
        _LOGO.search(f"{attribute(node, 'class')[:200]} {attribute(node, 'id')[:100]}")
        or _HOME.fullmatch(attribute(node, "href"))
        for node in (heading, *links, *nodes_inside(heading, 4))
        if node.is_element_node
    )


def split_title(
    title: str, headlines: Iterable[str], site_name: str | None, url: str | None, logo: str | None
) -> tuple[str, str | None]:
    """The headline and the site's name.

    A part of the title is cut only if it names the site or its host, if another of the page's
    `headlines` does without it, or if it follows the last "|": a dash alone proves nothing.
    """
    headlines = list(headlines)
    pieces = _SEPARATOR.split(title or next(iter(headlines), ""))  # parts, and separators between
    names = _host_names(url) | {letters(site_name or ""), letters(logo or "")}
    cut = None
    for end in (-1, 0):
        if len(pieces) > 1 and _names_site(pieces[end], names):
            cut = cut or pieces[end]
            pieces = pieces[:-2] if end else pieces[2:]
            break
    known = {letters(headline) for headline in headlines} - names
    for at in range(1, min(len(pieces), 20), 2):
        before, after = "".join(pieces[:at]), "".join(pieces[at + 1 :])
        is_colon = pieces[at].strip() == ":"
        if is_colon and (cut or len(before) > len(after)):
            continue
        if letters(before) in known and not is_colon and _may_be_label(after, before):
            return before, site_name or cut or pieces[-1]
        if letters(after) in known and len(before) < min(len(after), _LONGEST_SITE_NAME):
            return after, site_name or cut or (None if is_colon else pieces[0])
    if not cut and len(pieces) > 1 and pieces[-2].strip() in ("|", "｜"):
        rest = "".join(pieces[:-2])
        if len(pieces[-1]) < min(len(rest), _LONGEST_SITE_NAME):
            return rest, site_name or pieces[-1] or None
    return "".join(pieces) or title, site_name or cut


def _may_be_label(part: str, headline: str) -> bool:
    return len(part) <= max(_LONGEST_SITE_NAME, len(headline))


def _host_names(url: str | None) -> set[str]:
    if not url or not url.startswith(("http://", "https://")):
        return set()
    labels = host_of(url).removeprefix("www.").split(".")[-4:]
    names = {letters(label) for label in labels[-3:-1] if label not in ("co", "com", "org")}
    return names | {letters("".join(labels)), letters("".join(labels[-2:]))}


def _names_site(part: str, names: set[str]) -> bool:
    name = letters(part)
    bare = name.removeprefix("www").removeprefix("the").removesuffix("blog").removesuffix("com")
    return any(it and it in names for it in (name, bare))
