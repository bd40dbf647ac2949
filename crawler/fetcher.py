"""One HTTP request, ending in an Exchange whatever the server does."""

import asyncio
import os
import socket
import ssl
import time
from contextvars import ContextVar
from typing import Any

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult
from aiohttp.connector import Connection
from yarl import URL

from hubwalk.config.settings import Settings
from hubwalk.core.records import Exchange, Outcome
from hubwalk.crawler.addresses import permitted
from hubwalk.crawler.dns import Dns

# Servers commonly drop an idle connection after 5 s; asking on one as it closes loses the request.
_KEEP_ALIVE_S = 4
_MAX_HEADER_BYTES = 65_536
_MAX_HEADERS = 512
_UNWANTED_TYPES = ("image/", "audio/", "video/", "font/", "multipart/", "text/event-stream")

_vetted: ContextVar[list[str]] = ContextVar("vetted addresses")


class AddressRefused(Exception):
    """The address rule allows none of the host's addresses. Nothing was sent."""


class _VettedResolver(AbstractResolver):
    """Gives aiohttp the addresses that were checked, so a second lookup cannot swap them."""

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        return [
            ResolveResult(
                hostname=host,
                host=address,
                port=port,
                family=socket.AF_INET6 if ":" in address else socket.AF_INET,
                proto=0,
                flags=socket.AI_NUMERICHOST | socket.AI_NUMERICSERV,
            )
            for address in _vetted.get()
        ]

    async def close(self) -> None:
        pass


class _Response(aiohttp.ClientResponse):
    """Notes the peer, which is gone once a short body has arrived with its headers."""

    address: str | None = None

    async def start(self, connection: Connection) -> aiohttp.ClientResponse:
        if connection.transport and (peer := connection.transport.get_extra_info("peername")):
            self.address = peer[0]
        return await super().start(connection)


class _Dropped(aiohttp.ClientError):
    pass


async def _without_retry(
    request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
) -> aiohttp.ClientResponse:
    """aiohttp repeats a dropped request at once. Under another name, it waits for its turn."""
    try:
        return await send(request)
    except aiohttp.ClientConnectorError:
        raise
    except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError) as error:
        raise _Dropped("the server closed the connection") from error


class Fetcher:
    def __init__(self, settings: Settings) -> None:
        self._timeout_s = settings.timeout
        self._dns = Dns(settings.resolve)
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(
                limit=0,  # the frontier limits requests, and nothing may wait on the clock here
                resolver=_VettedResolver(),
                use_dns_cache=False,
                keepalive_timeout=_KEEP_ALIVE_S,
            ),
            headers={
                "User-Agent": settings.user_agent,
                "Accept": "text/html,application/xhtml+xml,*/*;q=0.5",
                "Accept-Encoding": "gzip, deflate",
            },
            timeout=aiohttp.ClientTimeout(),
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,
            max_line_size=_MAX_HEADER_BYTES,
            max_field_size=_MAX_HEADER_BYTES,
            max_headers=_MAX_HEADERS,
            read_bufsize=1 << 20,
            response_class=_Response,
            middlewares=[_without_retry],
        )

    async def close(self) -> None:
        await self._session.close()
        self._dns.close()

    async def fetch(self, url: str, host: str, zones: int, max_bytes: int) -> Exchange:
        """Follows no redirect. Of a body, at most `max_bytes` are kept."""
        facts: dict[str, Any] = {"url": url, "started_at": time.time()}
        chunks: list[bytes] = []
        try:
            async with asyncio.timeout(self._timeout_s):
                try:
                    addresses = await self._dns.addresses(host)
                except (OSError, UnicodeError) as error:
                    return Exchange(**facts, failure=Outcome.DNS_ERROR, detail=_reason(error))
                if not (addresses := permitted(addresses, zones)):
                    raise AddressRefused(host)
                _vetted.set(addresses)
                request = self._session.get(URL(url, encoded=True), allow_redirects=False)
                async with request as response:
                    facts |= _head(response)
                    facts |= await _read_body(response, chunks, max_bytes)
        except TimeoutError:
            detail = f"no complete answer in {self._timeout_s:g} s"
            facts |= {"failure": Outcome.TIMEOUT, "detail": detail, "truncated": "time"}
        except (
            aiohttp.ClientError,
            aiohttp.http.HttpProcessingError,
            OSError,
            ValueError,
        ) as error:
            failure, detail = _classify(error)
            facts |= {"failure": failure, "detail": detail, "truncated": "disconnect"}
        return Exchange(**facts, body=b"".join(chunks)[:max_bytes])


def _head(response: aiohttp.ClientResponse) -> dict[str, Any]:
    assert isinstance(response, _Response)
    sent = response.request_info
    lines = [f"GET {sent.url.raw_path_qs} HTTP/1.1", *map(": ".join, sent.headers.items()), "", ""]
    major, minor = response.version or (1, 0)
    status_line = f"HTTP/{major}.{minor} {response.status} {response.reason or ''}"
    return {
        "status": response.status,
        "status_line": status_line.encode(errors="surrogateescape"),
        "headers": tuple(response.raw_headers),
        "request": "\r\n".join(lines).encode(),
        "address": response.address,
    }


async def _read_body(
    response: aiohttp.ClientResponse, chunks: list[bytes], max_bytes: int
) -> dict[str, Any]:
    """Fills `chunks`, so that what arrived before an error is kept."""
    if response.headers.get("Content-Type", "").lower().startswith(_UNWANTED_TYPES):
        return {"truncated": "unspecified"}
    size = 0
    while chunk := await response.content.readany():
        chunks.append(chunk)
        size += len(chunk)
        if size > max_bytes:
            return {"truncated": "length"}
    return {}


def _classify(error: Exception) -> tuple[Outcome, str]:
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        return Outcome.TLS_ERROR, _reason(error.certificate_error)
    if isinstance(error, aiohttp.ClientSSLError):
        return Outcome.TLS_ERROR, _reason(error.os_error)
    if isinstance(error, aiohttp.ClientConnectorError):
        return Outcome.CONNECTION_ERROR, _reason(error.os_error)
    if isinstance(error, aiohttp.ClientPayloadError):
        return Outcome.CONNECTION_ERROR, "the body was cut short"
    if isinstance(error, aiohttp.ClientResponseError | aiohttp.http.HttpProcessingError):
        # Its status is a 400 that aiohttp made up; the server sent none.
        return Outcome.PROTOCOL_ERROR, ascii(" ".join(error.message.split()))[1:-1][:200]
    if isinstance(error, ValueError):
        return Outcome.PROTOCOL_ERROR, _reason(error)
    return Outcome.CONNECTION_ERROR, _reason(error)


def _reason(error: Exception) -> str:
    if isinstance(error, ssl.SSLError):
        return str(getattr(error, "verify_message", None) or getattr(error, "reason", error))
    if isinstance(error, socket.gaierror):
        return str(error.strerror)
    if isinstance(error, OSError) and error.errno:
        return os.strerror(error.errno)
    return str(error)[:200] or type(error).__name__
