"""Pages that only stand in for one: soft 404s, parked domains and empty JavaScript shells.

A flagged page is lost to the corpus. So the more text a page has, the more it takes to flag it.
"""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hubwalk.core.records import Outcome
from hubwalk.parsing.excerpts import excerpt, is_hidden, tidied
from hubwalk.parsing.standins.notfound import (
    explains_errors,
    may_say_not_found,
    names_page,
    says_not_found,
)
from hubwalk.parsing.standins.parked import domain_of, is_lander, is_server_default, says_parked
from hubwalk.parsing.standins.shells import is_shell

# In characters of main text.
_BARE = 400  # one sign is enough
_SHORT = 1_200  # the text may be a template's sidebar; the title or the headline must tell
_LONGEST = 4_000  # the title must tell
_LONGEST_BARE_NOTICE = 40
_LONGEST_TITLE = 65  # the notice and the name of the site
_CHARACTERS_PER_LINK = 40  # at most, in a menu
_FIRST_CHARACTERS = 6_000
_MOST_ELEMENTS = 500
_MOST_LINKS_PARKED = 60
_SENTENCE_END = re.compile(r"\w\.(?:\s|$)|。")
_TITLE_PARTS = re.compile(r" [-–—·•»/] |[|｜_]|::?|(?<=[^\x00-\u2e7f])-")


def may_stand_in(title: str, text: str) -> bool:
    return len(text) <= _SHORT or (len(text) <= _LONGEST and len(title) <= _LONGEST_TITLE)


def stand_in(
    document: LexborHTMLParser,
    url: str | None,
    title: str,
    text: str,
    full_text: str,
    link_count: int,
) -> Outcome | None:
    """`text` is the main text, which on such pages may be empty or stray boilerplate."""
    if not may_stand_in(title, text):
        return None
    if _is_soft_404(document, title, text, full_text, link_count):
        return Outcome.SOFT_404
    if link_count <= _MOST_LINKS_PARKED and _is_parked(document, url, title, text, full_text):
        return Outcome.PARKED_DOMAIN
    if len(full_text) <= _SHORT and is_shell(document, title, text, full_text, link_count):
        return Outcome.SCRIPT_SHELL
    return None


def text_stand_in(text: str) -> Outcome | None:
    """Plain text has no title to tell by, so the notice must be all of it."""
    is_notice = len(text) <= _BARE // 4 and all(map(says_not_found, text.split("\n")))
    return Outcome.SOFT_404 if is_notice else None


def _is_soft_404(
    document: LexborHTMLParser, title: str, text: str, full_text: str, link_count: int
) -> bool:
    in_title = may_say_not_found(title) and any(map(says_not_found, _TITLE_PARTS.split(title)[:4]))
    if not in_title and len(text) > _SHORT:
        return False
    may_be_menu = len(text) <= _CHARACTERS_PER_LINK * link_count
    heading = _text_of(node := document.css_first("h1"))
    if in_title or _is_notice(node, heading):  # an article or a thread on the error is so named too
        is_flagged = (
            len(text) <= _BARE
            or (may_be_menu and not _SENTENCE_END.search(text))
            or _apologises(full_text, title, heading)
        )
    elif heading == "404":
        is_flagged = (
            full_text.strip() == "404"
            or _apologises(full_text, title, heading)
            or _is_only_a_quip(title, text)
        )
    elif heading and len(text) > _BARE // 2:  # a page with a headline and a text of its own
        is_flagged = False
    else:
        is_flagged = (len(text) <= _BARE or may_be_menu) and _shows_notice(
            document, text or full_text, heading
        )
    return is_flagged and not explains_errors(text, is_brief=len(text) <= _BARE)


def _is_only_a_quip(title: str, text: str) -> bool:
    """Under the heading "404". A page on a year, a room or a bus of that number has figures."""
    if len(text) > _BARE // 2 or "404" not in map(str.strip, _TITLE_PARTS.split(title)):
        return False
    return not any(map(str.isdigit, text.removeprefix("404\n")))


def _shows_notice(document: LexborHTMLParser, text: str, heading: str) -> bool:
    """In the first subheading or in a line of the text, but not as a link."""
    node = document.css_first("h2") if len(text) <= _BARE else None
    if node and _is_notice(node, _text_of(node)) and node.css_first("a") is None:
        return True
    if not may_say_not_found(text := text[:_SHORT]):
        return False
    lines = [line for line in _lines(text) if line != heading]
    notices = {line for line in lines if says_not_found(line) and names_page(line)}
    # Further down, or among other words below a headline, a bare notice is an entry in a list.
    if not heading or sum(map(len, lines)) <= _LONGEST_BARE_NOTICE:
        notices.update(filter(says_not_found, lines[:1]))
    return bool(notices and notices - _unspoken(document))


def _unspoken(document: LexborHTMLParser) -> set[str]:
    """The texts of links, and the error view that an app ships, hidden, with every page."""
    nodes = document.css("a, h1, h2, h3, p")[:_MOST_ELEMENTS]
    return {excerpt(node) for node in nodes if node.tag == "a" or is_hidden(node)}


def _apologises(full_text: str, title: str, heading: str) -> bool:
    """Whether a sentence gives the notice again, in other words."""
    lines = (line for line in _lines(full_text) if line not in title and line != heading)
    return any(says_not_found(line) and "404" not in line for line in lines)


def _lines(text: str) -> list[str]:
    return [tidied(line) for line in text[:_FIRST_CHARACTERS].split("\n")]


def _text_of(node: LexborNode | None) -> str:
    return tidied(node.text(separator=" "), 200) if node else ""


def _is_notice(node: LexborNode | None, words: str) -> bool:
    return node is not None and says_not_found(words) and not is_hidden(node)


def _is_parked(
    document: LexborHTMLParser, url: str | None, title: str, text: str, full_text: str
) -> bool:
    if is_server_default(title, full_text):
        return True
    if len(text) > _BARE and "." not in title:  # so it names no domain
        return False
    domain = domain_of(url)
    is_named = bool(domain) and domain in title.lower()
    if is_named and says_parked(title, domain):
        return True
    if len(text) <= _BARE or (is_named and len(title) < len(domain) + 15 and len(text) <= _SHORT):
        if len(full_text) <= 2 * _SHORT and says_parked(f"{title}\n{full_text}", domain):
            return True
        return len(full_text) <= _BARE and is_lander(document)
    return False
