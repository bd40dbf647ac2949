"""All the work on responses, as a pure function: it runs inline or in a worker alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from hubwalk.core.records import Exchange, Outcome, ParsedPage
from hubwalk.core.urls import fingerprint
from hubwalk.crawler.responses import (
    REDIRECT_STATUSES,
    Undecodable,
    decoded_body,
    describe,
    redirect_target,
)
from hubwalk.parsing.page import may_parse_slowly, parse_page
from hubwalk.store.warc import Records, encode_exchange

Featurise = Callable[[ParsedPage], Any]
_HTML_TYPES = ("text/html", "application/xhtml+xml")
_UNKNOWN_TYPES = ("", "unknown/unknown", "application/unknown", "*/*")


@dataclass(slots=True)
class Reading:
    outcome: Outcome
    detail: str = ""
    title: str = ""
    text: str = ""
    # Where the page leads: its links, or the one target of a redirect.
    urls: list[str] = field(default_factory=list)
    fingerprints: list[int] = field(default_factory=list)
    anchors: str = ""  # one a line
    bad_links: int = 0
    features: Any = None
    records: Records | None = None


def work_on(
    exchanges: Sequence[Exchange],
    max_bytes: int,
    featurise: Featurise | None,
    *,
    wary: bool = False,
) -> list[Reading]:
    """Stage by stage, not page by page: a stage's code then stays in the processor's cache.

    If `wary`, a page that could take seconds to parse is a PARSE_ERROR without being tried.
    """
    pages = [_parse(exchange, max_bytes, wary) for exchange in exchanges]
    readings = [_reading(page) if isinstance(page, ParsedPage) else page for page in pages]
    for page, reading in zip(pages, readings, strict=True):
        if featurise and isinstance(page, ParsedPage):
            reading.features = featurise(page)
    for exchange, reading in zip(exchanges, readings, strict=True):
        reading.records = archive(exchange)
    return readings


def archive(exchange: Exchange) -> Records | None:
    """None if no response came, or if it was read back from the archive and so has no request."""
    return encode_exchange(exchange) if exchange.request else None


def _parse(exchange: Exchange, max_bytes: int, wary: bool) -> ParsedPage | Reading:
    """The page, or what there is in its place."""
    if exchange.status in REDIRECT_STATUSES:  # its body does not matter, nor whether it arrived
        if target := redirect_target(exchange):
            return Reading(Outcome.REDIRECT, urls=[target])
        return Reading(Outcome.BAD_REDIRECT, "its Location is missing or not a web URL")
    if exchange.failure or not 200 <= (exchange.status or 0) < 300:
        return Reading(exchange.failure or Outcome.HTTP_ERROR, describe(exchange))

    content_type = exchange.header(b"content-type")
    media_type = content_type.replace(",", ";").partition(";")[0].strip().lower()
    if media_type not in _HTML_TYPES + _UNKNOWN_TYPES:
        return Reading(Outcome.NOT_HTML, media_type[:100])
    try:
        body, is_cut = decoded_body(exchange, max_bytes)
    except Undecodable as error:
        return Reading(Outcome.DECODE_ERROR, str(error))
    if is_cut:
        return Reading(Outcome.TOO_LARGE, f"over {max_bytes:,} bytes")
    if media_type in _UNKNOWN_TYPES and body[:1024].lstrip(b"\xef\xbb\xbf \t\r\n")[:1] != b"<":
        return Reading(Outcome.NOT_HTML, "no Content-Type, and no markup")
    if wary and may_parse_slowly(body):
        return Reading(Outcome.PARSE_ERROR)
    return parse_page(body, exchange.url, content_type)


def _reading(page: ParsedPage) -> Reading:
    urls = [link.url for link in page.links]
    return Reading(
        Outcome.OK,
        title=page.title,
        text=page.text,
        urls=urls,
        fingerprints=list(map(fingerprint, urls)),
        anchors="\n".join([link.anchor for link in page.links]),
        bad_links=page.bad_links,
    )
