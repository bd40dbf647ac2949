"""Which format a document has, and its parser."""

import re
from dataclasses import replace
from enum import Enum
from os.path import splitext

from hubwalk.core.errors import MayParseSlowly
from hubwalk.core.records import Hints, ParsedPage
from hubwalk.core.steps import Steps, Stepwise
from hubwalk.parsing.encoding import decode
from hubwalk.parsing.hints import Headers, robots_in_headers
from hubwalk.parsing.page import parse_page


class Format(Enum):
    HTML = "text/html"
    PDF = "application/pdf"
    TEXT = "text/plain"


START_BYTES = 4_096  # what is looked at
_HTML_TYPES = ("text/html", "application/xhtml+xml")
_XML_TYPES = ("text/xml", "application/xml")
_TEXT_TYPES = ("text/plain", "text/markdown", "text/x-markdown")
_TEXT_SUFFIXES = (".txt", ".text", ".md", ".markdown", ".rst")
# What servers call a PDF.
_PDF_TYPE = re.compile(r"pdf|acrobat|octet-?stream|download|binary")
_PDF_START = re.compile(rb"[^<]{0,1024}?%PDF-\d")
_HTML_ROOT = re.compile(rb"<(?:html|!doctype html)\b", re.IGNORECASE)
_PAGE_START = re.compile(
    r"\s*+(?:<\?xml[^>]*+>\s*+|<!--.*?-->\s*+)*+<(?:!doctype html|html|head|meta|title|body)\b",
    re.IGNORECASE | re.DOTALL,
)
_TAG = re.compile(r"</[a-z]\w*>|<(?:html|body|p|br|div|a href)\b", re.IGNORECASE)
_NOT_BEFORE_MARKUP = b"\xef\xbb\xbf\xff\xfe\0 \t\r\n\f"
# The bytes that the MIME Sniffing Standard calls binary, but for the last marks of old DOS files.
_BINARY = re.compile("[\x00-\x08\x0b\x0e-\x19\x1c-\x1f]")


def may_be_a_page(media_type: str) -> bool:
    """Whether the body is worth a look."""
    is_named = media_type in ("", *_HTML_TYPES, *_TEXT_TYPES) or media_type.endswith("xml")
    return is_named or bool(_PDF_TYPE.search(media_type))


def is_other_markup(start: bytes) -> bool:
    return _starts_with_a_tag(start) and not _HTML_ROOT.search(start)


def format_of_response(start: bytes, media_type: str, content_type: str) -> Format | None:
    if _is_pdf(start, is_named=bool(_PDF_TYPE.search(media_type))):
        return Format.PDF
    if media_type in _HTML_TYPES or (media_type in _XML_TYPES and _HTML_ROOT.search(start)):
        return Format.HTML
    if not media_type and _starts_with_a_tag(start):
        return Format.HTML
    is_text = media_type in ("", *_TEXT_TYPES) and not _is_binary(decode(start, content_type)[1])
    return Format.TEXT if is_text and (media_type or start) else None


def suffix_of(name: str) -> str:
    """In lower case, and past that of a compression."""
    return splitext(re.sub(r"\.(?:gz|xz|bz2)$", "", name.lower()))[1]  # noqa: PTH122


def format_of_file(start: bytes, name: str) -> Format | None:
    """By what it holds, and where that leaves a doubt, by its name."""
    suffix, text = suffix_of(name), decode(start)[1]
    if _is_pdf(start, is_named=suffix == ".pdf") or (suffix == ".pdf" and not start):
        return Format.PDF
    if "\0\0" in text[:1_024]:
        return None
    if suffix in _TEXT_SUFFIXES:
        is_html = bool(_PAGE_START.match(text))
    else:
        is_html = _starts_with_a_tag(start) or "htm" in suffix or bool(_TAG.search(text))
    return Format.HTML if is_html else None if _is_binary(text) else Format.TEXT


def is_named_a_document(name: str) -> bool:
    return "htm" in (suffix := suffix_of(name)) or suffix in (".pdf", ".mht", *_TEXT_SUFFIXES)


def is_plainly_a_document(start: bytes) -> bool:
    return _is_pdf(start, is_named=False) or bool(_PAGE_START.match(decode(start)[1]))


def _is_pdf(start: bytes, *, is_named: bool) -> bool:
    return start.lstrip().startswith(b"%PDF") or (is_named and bool(_PDF_START.match(start)))


def _starts_with_a_tag(start: bytes) -> bool:
    return start.lstrip(_NOT_BEFORE_MARKUP)[:1] == b"<"


def _is_binary(text: str) -> bool:
    """A stray control character does not make it so."""
    return len(_BINARY.findall(text)) > 1 + len(text) / 100


@Stepwise
def parse_document(
    format: Format,
    body: bytes,
    url: str | None = None,
    content_type: str | None = None,
    headers: Headers | None = None,
    *,
    wary: bool = False,
) -> Steps[ParsedPage]:
    """Raises PagePastLimit, and if `wary`, MayParseSlowly."""
    if format is Format.HTML:
        return (yield from parse_page.steps(body, url, content_type, headers, wary=wary))
    if wary and (format is Format.PDF or len(body) > 1_000_000):
        raise MayParseSlowly
    if format is Format.PDF:
        from hubwalk.parsing.printed.pdf import parse_pdf  # it loads PDFium

        page = parse_pdf(body, url)
    else:
        from hubwalk.parsing.printed.plaintext import parse_text

        page = parse_text(body, url, content_type)
    robots = robots_in_headers((headers or {}).get("x-robots-tag", ()))
    return replace(page, hints=Hints(frozenset(robots)))
