"""An archived page as HTML that runs nothing, loads nothing and links only where it is told to.

Whoever serves it must still sandbox it: CSS has more ways to name a file than are taken out here.
"""

import html
import re
import secrets
from collections.abc import Callable

import nh3
from selectolax.lexbor import LexborHTMLParser, LexborNode

from hubwalk.core.errors import InputError
from hubwalk.parsing.encoding import decode_text, for_parser
from hubwalk.parsing.hints import base_of
from hubwalk.parsing.links import MAX_LINK_CHARACTERS
from hubwalk.parsing.nesting import Risk, is_too_nested, parse_risk

_TAGS = nh3.ALLOWED_TAGS | set(
    "address big button fieldset font input label legend main option section select style "
    "tfoot".split()
)
_DROPPED_WHOLE = set(
    "audio iframe math noembed noframes script svg template textarea title video".split()
)
_ATTRIBUTES = {
    "*": set(
        "align bgcolor border cellpadding cellspacing class color colspan dir face height hidden "
        "id lang open rowspan size start style title valign width".split()
    ),
    "a": {"href", "name"},
    "img": {"alt", "src"},
    "input": {"placeholder", "type", "value"},
}
_OF_BODY = "bgcolor class dir id lang link style text".split()
_CSS_IMPORT = re.compile(r"""@import\b(?:[^;("']++|\([^)]*+\)?|"[^"]*+"?|'[^']*+'?)*+;?""", re.I)
_CSS_FILE = re.compile(
    r"""url\((?!\s*+["']?data:)[^)]*+\)?|(?:-webkit-)?image-set\((?:[^()]++|\([^()]*+\))*+\)?""",
    re.I,
)
_HEAD = (
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width"><base target="_top">'
)
# Some pages hide until a script has run.
_STYLE = (
    "<style>img:not([src]){max-width:100%;max-height:3em;opacity:.5}"
    "html:root,:root body{opacity:1!important;visibility:visible!important;display:block!important}"
    "</style>"
)


def inert_html(
    body: bytes, content_type: str, url: str, link_to: Callable[[str], str], *, is_known: bool
) -> str:
    """`is_known` says that the page has been parsed before, within the limits."""
    encoding, data = for_parser(body, content_type, url)
    if not is_known and parse_risk(data) is not Risk.SAFE:
        raise InputError(f"{url} is too large or too deeply nested to show.")
    tree = LexborHTMLParser(data)
    base = base_of(tree.css("base[href]"), url, encoding)
    in_place = secrets.token_hex(8)  # marks the links within the page, which stay in its frame
    room = MAX_LINK_CHARACTERS

    def filtered(tag: str, name: str, value: str) -> str | None:
        nonlocal room
        if name == "href" and value.startswith("#"):
            return in_place + value
        if name == "href":
            address = room > 0 and (target := base.page(value)) and link_to(target)
            room -= len(address or "")
            return address or None
        if name == "src":
            return value if value.startswith("data:image/") else None
        return _without_files(value) if name == "style" else value

    outer = _start_tag(tree.root), _start_tag(tree.body)
    clean = nh3.clean(
        _as_without_scripts(tree, url),
        tags=_TAGS,
        clean_content_tags=_DROPPED_WHOLE,
        attributes=_ATTRIBUTES,
        attribute_filter=filtered,
        url_schemes={"http", "https", "data"},
        link_rel=None,
    )
    clean = clean.replace(f'href="{in_place}', 'target="_self" href="')
    return f"<!doctype html>{outer[0]}{_HEAD}{_STYLE}{outer[1]}{clean}"


def _as_without_scripts(tree: LexborHTMLParser, url: str) -> str:
    """The sanitiser comes after this, so no mistake here can let anything through."""
    tree.strip_tags(list(_DROPPED_WHOLE), recursive=True)
    sheets = [it.text() for it in tree.css("style:not([media=print i])")]
    tree.strip_tags(["style"], recursive=True)
    tree.unwrap_tags(["noscript"], delete_empty=True)  # a forum's whole text may stand in one
    markup = "".join(f"<style>{_without_files(it)}</style>" for it in sheets)
    markup += tree.body.html or "" if tree.body else ""
    if is_too_nested(markup.encode()):  # to the sanitiser's parser, which may read it otherwise
        raise InputError(f"{url} is too deeply nested to show.")
    return markup


def _start_tag(node: LexborNode | None) -> str:
    """The sanitiser drops those of <html> and <body>, and with them a page's colours."""
    given = {name: it for name in _OF_BODY if node and (it := node.attributes.get(name))}
    pairs = (f' {name}="{html.escape(_without_files(it))}"' for name, it in given.items())
    return f"<{node.tag}{''.join(pairs)}>" if node and node.tag in ("html", "body") else ""


def inert_text(body: bytes, content_type: str, url: str) -> str:
    text = html.escape(decode_text(body, content_type, url))
    return f'<!doctype html>{_HEAD}<pre style="white-space:pre-wrap">{text}</pre>'


def _without_files(css: str) -> str:
    return _CSS_FILE.sub("none", _CSS_IMPORT.sub(" ", css))
