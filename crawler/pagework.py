"""All the work on responses, as a pure function: it runs inline or in a worker alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

from selectolax.lexbor import SelectolaxError

from hubwalk.core.errors import MayParseSlowly, PagePastLimit
from hubwalk.core.identity import fingerprints, identity
from hubwalk.core.records import (
    IN_MENU,
    LISTING_OUTCOMES,
    Exchange,
    Hints,
    Link,
    Outcome,
    ParsedPage,
    Rel,
)
from hubwalk.core.sites import domain_of
from hubwalk.core.sketches import sketch_of
from hubwalk.core.steps import Steps, in_step
from hubwalk.core.urls import host_of
from hubwalk.crawler.compression import GZIP_MAGIC, Undecodable, decoded_body, undo
from hubwalk.crawler.responses import (
    REDIRECT_STATUSES,
    describe,
    escaped,
    media_type,
    redirect_target,
)
from hubwalk.parsing import listings
from hubwalk.parsing.formats import (
    START_BYTES,
    Format,
    format_of_response,
    is_other_markup,
    may_be_a_page,
    parse_document,
)
from hubwalk.parsing.hints import HINT_HEADERS
from hubwalk.store.schema import REGION_SHIFT
from hubwalk.store.warc import Records, encode_exchange

Featurise = Callable[[ParsedPage], Any]
_BYTES_IN_STEP = 4_000_000  # of pages whose trees are held at once
_FORWARDING_TEXT = 500  # characters; a page with more has something to say before it forwards


@dataclass(slots=True)
class Reading:
    outcome: Outcome
    detail: str = ""
    title: str = ""
    text: str = ""
    paths: bytes = b""
    # Where the page leads: its links, or the one target of a redirect.
    urls: list[str] = field(default_factory=list)
    fingerprints: list[int] = field(default_factory=list)
    anchors: str = ""  # one a line
    rels: bytes = b""  # one for each link, with its region, or none at all
    bad_links: int = 0
    hints: Hints = Hints()
    sitemaps: Sequence[str] = ()  # those that an index names
    sketch: bytes = b""
    features: Any = None
    records: Records | None = None
    same_as: int | None = None  # if it is UNCHANGED: that capture's id


_Parsed = tuple[Reading, ParsedPage | None]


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
    parsed = in_step((_parse(it, max_bytes, wary) for it in exchanges), _BYTES_IN_STEP)
    pages = [(reading, page) for reading, page in parsed if page]
    for reading, page in pages:
        _copy(page, reading)
    for reading, page in pages:
        if reading.outcome not in LISTING_OUTCOMES and not reading.sketch:
            # With no text, only the same links make it the same page.
            reading.sketch = sketch_of(page.title if page.text else repr(reading.urls), page.text)
    if featurise:
        for reading, page in pages:
            reading.features = featurise(page)
    for exchange, (reading, _) in zip(exchanges, parsed, strict=True):
        if not (wary and reading.outcome is Outcome.PARSE_ERROR):
            reading.records = archive(exchange)
    return [reading for reading, _ in parsed]


def archive(exchange: Exchange) -> Records | None:
    """None if no response came, or if it was read back from the archive and so has no request."""
    return encode_exchange(exchange) if exchange.request else None


def size_limit(url: str, wants_listing: bool, max_page_bytes: int) -> int:
    is_sitemap = wants_listing or ("sitemap" in url and url.endswith((".xml", ".gz")))
    return max(max_page_bytes, listings.MAX_BYTES) if is_sitemap else max_page_bytes


def _parse(exchange: Exchange, max_bytes: int, wary: bool) -> Steps[_Parsed]:
    if exchange.status in REDIRECT_STATUSES:  # its body does not matter, nor whether it arrived
        if target := redirect_target(exchange):
            return Reading(Outcome.REDIRECT, urls=[target]), None
        return Reading(Outcome.BAD_REDIRECT, "its Location is missing or not a web URL"), None
    if exchange.failure or not 200 <= (exchange.status or 0) < 300:
        return Reading(exchange.failure or Outcome.HTTP_ERROR, describe(exchange)), None
    try:
        return (yield from _parse_body(exchange, max_bytes, wary))
    except Undecodable as error:
        return Reading(Outcome.DECODE_ERROR, str(error)), None
    except PagePastLimit as error:
        return Reading(error.outcome, str(error)), None
    except MayParseSlowly:
        return Reading(Outcome.PARSE_ERROR), None
    except Exception as error:  # raised, it would end this run and every resume at the same page
        is_ours = not isinstance(error, MemoryError | SelectolaxError)  # lexbor lacks only memory
        detail = f"a fault in hubwalk, {error!r}" if is_ours else "parsing ran out of memory"
        return Reading(Outcome.PARSE_ERROR, detail[:200]), None


def _parse_body(exchange: Exchange, max_bytes: int, wary: bool) -> Steps[_Parsed]:
    name, content_type = media_type(exchange)
    is_expected = exchange.wants_listing or "sitemap" in exchange.url
    if exchange.url.endswith("/robots.txt") and exchange.url.count("/") == 3:
        return Reading(Outcome.NOT_HTML, "robots.txt"), None
    if not (is_expected or may_be_a_page(name)):
        return Reading(Outcome.NOT_HTML, name[:100]), None
    limit = size_limit(exchange.url, exchange.wants_listing, max_bytes)
    body = decoded_body(exchange, limit)
    if is_expected and body.data.startswith(GZIP_MAGIC):  # sitemap.xml.gz
        body = undo("gzip", body, limit)
    start = body.data[:START_BYTES]
    if (is_expected or is_other_markup(start)) and listings.is_listing(start):
        return _parse_listing(exchange, body.data, content_type, body.is_cut)
    if (format := format_of_response(start, name, content_type)) is None:
        return Reading(Outcome.NOT_HTML, name[:100] or "no Content-Type, and no markup"), None
    if body.is_cut or len(body.data) > max_bytes:
        return Reading(Outcome.TOO_LARGE, f"over {max_bytes:,} bytes"), None
    headers = {key: list(map(escaped, exchange.values(key.encode()))) for key in HINT_HEADERS}
    yield len(body.data)
    page = yield from parse_document.steps(
        format, body.data, exchange.url, content_type, headers, wary=wary
    )
    if target := _forwarded_to(page, exchange.url):
        return Reading(Outcome.REDIRECT, "by a refresh", urls=[target]), None
    outcome = page.flag or Outcome.OK
    outcome = Outcome.NOINDEX if "noindex" in page.hints.robots else outcome
    reading = Reading(outcome, "junk after the compressed body was left out" * body.has_junk)
    reading.hints = page.hints
    if format is Format.PDF and not page.text:  # a scan is like another only byte for byte
        reading.sketch = sketch_of(sha256(body.data).hexdigest(), "")
    # Or any page could pass its links off as another site's.
    canonical = page.hints.canonical
    if canonical and domain_of(host_of(canonical)) != domain_of(host_of(exchange.url)):
        reading.hints = page.hints._replace(canonical=None)
    return reading, page


def _forwarded_to(page: ParsedPage, url: str) -> str | None:
    """A page that only refreshes to another is a redirect. Any other refresh is just a link."""
    target = page.hints.forwards_to
    if not target or identity(target) == identity(url) or len(page.text) > _FORWARDING_TEXT:
        return None
    return target if len(page.links) == 1 and "nofollow" not in page.hints.robots else None


def _parse_listing(exchange: Exchange, body: bytes, content_type: str, is_cut: bool) -> _Parsed:
    """X-Robots-Tag is not looked at: sites mark a sitemap "nofollow", and still mean its URLs."""
    listing = listings.parse_listing(body, exchange.url, content_type)
    titles = {identity(url): (url, title) for url, title in listing.pages}
    links = [Link(url, title, IN_MENU, IN_MENU) for url, title in titles.values()]
    reading = Reading(
        Outcome.FEED if listing.is_feed else Outcome.SITEMAP,
        "it is past a limit, and only its first part was read" * (is_cut or listing.is_cut),
        sitemaps=listing.sitemaps,
    )
    return reading, ParsedPage("", "", "", links, listing.bad_entries)


def _copy(page: ParsedPage, reading: Reading) -> None:
    reading.title, reading.text, reading.bad_links = page.title, page.text, page.bad_links
    reading.paths = page.paths
    reading.urls = [link.url for link in page.links]
    reading.fingerprints = fingerprints(reading.urls)
    reading.anchors = "\n".join([link.anchor for link in page.links])
    rels = bytes([link.rel | link.region << REGION_SHIFT for link in page.links])
    if "nofollow" in page.hints.robots:
        rels = bytes([rel | Rel.NOFOLLOW for rel in rels])
    reading.rels = rels if any(rels) else b""
