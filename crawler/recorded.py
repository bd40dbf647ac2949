"""Another tool's archive records as exchanges, read as leniently as a live response is."""

import ipaddress
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

from hubwalk.core.records import Exchange, Outcome
from hubwalk.core.urls import MAX_URL_LENGTH, normalised, page_url
from hubwalk.crawler.chunks import Dechunker
from hubwalk.crawler.compression import GZIP_MAGIC
from hubwalk.crawler.heads import BadResponse, Head, HeadReader
from hubwalk.store.warc import RENAMED
from hubwalk.store.warcwalk import Record

ANSWERS = ("response", "resource", "revisit")
OTHER_TYPES = ("warcinfo", "request", "metadata", "conversion", "continuation")
_LOOKS_PLAIN = re.compile(rb"(?:\xef\xbb\xbf)?\s*<[!?a-zA-Z]").match
_SHORT = ("warc-truncated", "warc-segment-number")
_WHOLE_RANGE = re.compile(r"bytes 0-(\d{1,18})/(\d{1,18})")
_MAGIC = {"gzip": GZIP_MAGIC, "x-gzip": GZIP_MAGIC, "zstd": b"\x28\xb5\x2f\xfd"}


def url_in(field: str | None) -> str | None:
    """None unless it names a web page. Some tools put brackets around it."""
    url = page_url(normalised((field or "").strip("<>")) or "")
    return url if url and len(url) <= MAX_URL_LENGTH else None


def time_in(field: str | None) -> float | None:
    text = re.sub(r"^(\d{8})(\d{4,6})$", r"\1T\2", field or "")  # as in an ARC file
    text += {len("2020"): "-01-01", len("2020-01"): "-01"}.get(len(text), "")
    try:
        when = datetime.fromisoformat(text)
        return when.replace(tzinfo=when.tzinfo or UTC).astimezone(UTC).timestamp()
    except (ValueError, OverflowError):
        return None


def with_methods(records: Iterable[Record]) -> Iterator[tuple[Record, bool]]:
    """Each but the requests, and whether it answers a GET. Its request may stand on either side."""
    request, held = None, None
    for record in records:
        if record.fields.get("warc-type") != "request":
            if held:
                yield held, _is_get(request, held)
                request = None
            held = record
        elif held and _are_paired(record, held, request):
            yield held, _is_get(record, held)
            request = held = None
        else:
            if held:
                yield held, _is_get(request, held)
            request, held = record, None
    if held:
        yield held, _is_get(request, held)


def _are_paired(request: Record, answer: Record, other: Record | None = None) -> bool:
    """By their ids. Without those by their URL, unless the `other` request has that too."""
    own, its = request.fields, answer.fields
    if its.get("warc-type") not in ("response", "revisit"):
        return False
    if "warc-concurrent-to" in own or "warc-concurrent-to" in its:
        ids = {own.get("warc-record-id"), own.get("warc-concurrent-to")} - {None}
        return not ids.isdisjoint((its.get("warc-record-id"), its.get("warc-concurrent-to")))
    is_taken = other is not None and _are_paired(other, answer)
    return own.get("warc-target-uri") == its.get("warc-target-uri") and not is_taken


def _is_get(request: Record | None, answer: Record) -> bool:
    if request is None or not request.block or not _are_paired(request, answer):
        return True
    return request.block.lstrip().startswith(b"GET ")


def exchange_in(record: Record, url: str, max_bytes: int) -> Exchange:
    """Raises BadResponse. A revisit without a head has no status."""
    fields, block = record.fields, record.block or b""
    if (started_at := time_in(fields.get("warc-date"))) is None:
        raise BadResponse("the record has no date")
    exchange = Exchange(url=url, started_at=started_at, address=_address(fields))
    if fields["warc-type"] == "resource":
        headers = ((b"Content-Type", fields.get("content-type", "").encode("ascii", "ignore")),)
        head, body = Head(200, b"HTTP/1.0 200 OK", headers), block
    elif fields["warc-type"] == "revisit" and not block.strip():
        return exchange
    else:
        head, body = _split(block)
    if head.is_chunked:
        with suppress(BadResponse):  # tools that undo the chunks often leave the header
            chunks = Dechunker()
            plain = chunks.feed(body)
            body = plain if plain or chunks.rest is not None else body
    # What another tool has cut is read as far as it goes. "length" is for what is past our limit.
    is_cut = len(block) < int(fields["content-length"]) or len(body) > max_bytes
    is_short = not fields.keys().isdisjoint(_SHORT) and fields["warc-type"] != "revisit"
    exchange = replace(
        exchange,
        **head._asdict(),
        body=body[:max_bytes],
        truncated="length" if is_cut else "unspecified" if is_short else None,
    )
    whole = _WHOLE_RANGE.fullmatch(exchange.header(b"content-range"))
    if head.status == 206 and not (whole and int(whole[1]) + 1 == int(whole[2])):
        return replace(exchange, failure=Outcome.PROTOCOL_ERROR, detail="only a range of its bytes")
    return _with_true_encoding(exchange)


def _split(block: bytes) -> tuple[Head, bytes]:
    """A block that ends early is filled up: a head may lack its blank line, and an old page any."""
    is_bare = not block.lstrip()[:4].upper().startswith((b"HTTP", b"ICY"))
    filling = b"" if is_bare or re.search(rb"\n\r?\n", block) else b"\r\n\r\n"
    if found := HeadReader(allows_bare_body=True).feed(block + filling):
        return found[0], b"" if filling else found[1]
    raise BadResponse("it holds no HTTP response")


def _with_true_encoding(exchange: Exchange) -> Exchange:
    """A browser hands over a body that it has decompressed, under the header that it came with."""
    coding, body = exchange.header(b"content-encoding").lower(), exchange.body
    is_plain = not body.startswith(_MAGIC[coding]) if coding in _MAGIC else _LOOKS_PLAIN(body)
    if not (coding and body and is_plain):
        return exchange
    headers = [
        (RENAMED + name if name.lower() == b"content-encoding" else name, value)
        for name, value in exchange.headers
    ]
    return replace(exchange, headers=tuple(headers))


def _address(fields: dict[str, str]) -> str | None:
    try:
        return str(ipaddress.ip_address(fields.get("warc-ip-address", "").partition("%")[0]))
    except ValueError:
        return None
