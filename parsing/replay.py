"""An archived page as HTML that runs nothing, loads nothing and links only where it is told to.

Whoever serves it must still sandbox it: CSS has more ways to name a file than are taken out here.
"""

import html
import re
import secrets
from collections.abc import Callable

import nh3
from selectolax.lexbor import LexborHTMLParser

from hubwalk.core.errors import InputError
from hubwalk.parsing.encoding import decode_text, for_parser
from hubwalk.parsing.hints import base_of
from hubwalk.parsing.nesting import Risk, parse_risk

_TAGS = nh3.ALLOWED_TAGS | set(
    "address big button fieldset font input label legend main option section select style "
    "tfoot".split()
)
_DROPPED_WHOLE = set(
    "audio iframe math noembed noframes noscript script svg template textarea title video".split()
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
_STYLESHEET = re.compile(r"<style\b.*?(?:</style|\Z)", re.IGNORECASE | re.DOTALL)
_CSS_IMPORT = re.compile(r"@import\b(?:[^;<(]|\([^)<]*\)?)*;?", re.IGNORECASE)
_CSS_FILE = re.compile(
    r"""url\((?!\s*["']?data:)[^)<]*\)?|(?:-webkit-)?image-set\((?:[^()<]|\([^()<]*\))*\)?""",
    re.IGNORECASE,
)
_HEAD = (
    '<!doctype html><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
    '<base target="_top"><style>img:not([src]){max-width:100%;max-height:3em;opacity:.5}</style>'
)


def inert_html(
    body: bytes, content_type: str, url: str, link_to: Callable[[str], str], *, is_known: bool
) -> str:
    """`is_known` says that the page has been parsed before, within the limits."""
    encoding, data = for_parser(body, content_type, url)
    if not is_known and parse_risk(data) is not Risk.SAFE:
        raise InputError(f"{url} is too large or too deeply nested to show.")
    base = base_of(LexborHTMLParser(data).css("base[href]"), url, encoding)
    in_place = secrets.token_hex(8)  # marks the links within the page, which stay in its frame

    def filtered(tag: str, name: str, value: str) -> str | None:
        if name == "href" and value.startswith("#"):
            return in_place + value
        if name == "href":
            return (target := base.page(value)) and link_to(target)
        if name == "src":
            return value if value.startswith("data:image/") else None
        return _without_files(value) if name == "style" else value

    # The sanitiser comes last, so nothing that this step does can undo its work.
    markup = _STYLESHEET.sub(lambda it: _without_files(it[0]), data.decode(errors="replace"))
    clean = nh3.clean(
        markup,
        tags=_TAGS,
        clean_content_tags=_DROPPED_WHOLE,
        attributes=_ATTRIBUTES,
        attribute_filter=filtered,
        url_schemes={"http", "https", "data"},
        link_rel=None,
    )
    return _HEAD + clean.replace(f'href="{in_place}', 'target="_self" href="')


def inert_text(body: bytes, content_type: str, url: str) -> str:
    text = html.escape(decode_text(body, content_type, url))
    return f'{_HEAD}<pre style="white-space:pre-wrap">{text}</pre>'


def _without_files(css: str) -> str:
    return _CSS_FILE.sub("none", _CSS_IMPORT.sub(" ", css))
