"""What an HTTP response means: its body, its redirect, and whether to try again."""

import zlib
from datetime import UTC
from email.utils import parsedate_to_datetime
from urllib.parse import quote

from hubwalk.core.records import Exchange, Outcome
from hubwalk.core.urls import MAX_URL_LENGTH, Base, page_url

REDIRECT_STATUSES = frozenset([301, 302, 303, 307, 308])
_PASSING_STATUSES = frozenset([408, 429, 500, 502, 503, 504])
_PASSING_FAILURES = frozenset([Outcome.TIMEOUT, Outcome.CONNECTION_ERROR, Outcome.DNS_ERROR])
_ASCII = "".join(map(chr, range(0x20, 0x7F)))
_MAX_CODINGS = 4
_LONGEST_RETRY_AFTER_S = 3_600


class Undecodable(Exception):
    pass


def decoded_body(exchange: Exchange, max_bytes: int) -> tuple[bytes, bool]:
    """The body without its compression, cut at `max_bytes`, and whether it was cut."""
    body, is_cut = exchange.body, exchange.truncated == "length"
    names = exchange.header(b"content-encoding").lower().replace(",", " ").split()
    # Browsers ignore labels that name no compression, such as "none" and "utf-8".
    codings = [name for name in names if name in ("gzip", "x-gzip", "deflate", "br", "zstd")]
    if len(codings) > _MAX_CODINGS:
        raise Undecodable(f"compressed {len(codings)} times over")
    for coding in reversed(codings if body else []):
        if coding in ("br", "zstd"):
            raise Undecodable(f"compressed as {coding}, which was not asked for")
        # "deflate" is sent both with and without the zlib header that the standard demands.
        has_header = coding != "deflate" or (
            body[0] & 15 == 8 and int.from_bytes(body[:2]) % 31 == 0
        )
        stream = zlib.decompressobj(32 + zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS)
        try:
            body = stream.decompress(body, max_bytes + 1)
        except zlib.error:
            raise Undecodable(f"not valid {coding}") from None
        is_cut |= len(body) > max_bytes
        if not stream.eof and not is_cut:
            raise Undecodable(f"the {coding} stream is cut short")
        if not body:
            break
    return body[:max_bytes], is_cut


def redirect_target(exchange: Exchange) -> str | None:
    """The page URL in Location. Its bytes are escaped as they came, as no encoding is known."""
    location = next((value for name, value in exchange.headers if name.lower() == b"location"), b"")
    absolute = Base(exchange.url).join(quote(location, safe=_ASCII)) if location else None
    url = absolute and page_url(absolute)
    return url if url and len(url) <= MAX_URL_LENGTH else None


def may_pass(outcome: str | None, status: int | None) -> bool:
    """Whether a failure is of a kind that is often gone a little later."""
    return outcome in _PASSING_FAILURES or status in _PASSING_STATUSES


def retry_after_s(exchange: Exchange) -> float:
    """How long the server asked us to stay away, up to an hour; 0 if it did not."""
    return min(_asked_s(exchange), _LONGEST_RETRY_AFTER_S)


def _asked_s(exchange: Exchange) -> float:
    value = exchange.header(b"retry-after").strip() if exchange.status in (429, 503) else ""
    if value.isdecimal():
        return float(value)
    try:
        until = parsedate_to_datetime(value)
    except (ValueError, OverflowError):
        return 0.0
    return max(0.0, until.replace(tzinfo=until.tzinfo or UTC).timestamp() - exchange.started_at)


def describe(exchange: Exchange) -> str:
    """Why an exchange gave nothing, in a few words."""
    return exchange.detail if exchange.failure else f"HTTP {exchange.status}"
