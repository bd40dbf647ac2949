"""One HTTP request, ending in an Exchange whatever the server does."""

import asyncio
import ssl
import time
from collections.abc import Mapping
from functools import cache
from typing import Any

import aiohttp
from aiohttp.http import HttpProcessingError
from yarl import URL

from hubwalk.config.settings import Settings
from hubwalk.core.addresses import permitted, zone_of_name
from hubwalk.core.errors import CrawlError
from hubwalk.core.records import Exchange, Outcome, State
from hubwalk.core.sites import SiteSet
from hubwalk.core.urls import host_of
from hubwalk.crawler.dns import Dns
from hubwalk.crawler.failures import NotConnected, connect_failure, lookup_failure, request_failure
from hubwalk.crawler.heads import Head
from hubwalk.crawler.wire import Call, Connector, current_call

_UNWANTED_TYPES = (b"image/", b"audio/", b"video/", b"font/", b"multipart/", b"text/event-stream")
_SECRET_HEADERS = ("cookie", "proxy-authorization")
_PROBE_S = 3
_LEGACY_SERVER_CONNECT = 0x4  # OpenSSL's option; `ssl` names it from Python 3.12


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


@cache
def _relaxed_tls() -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    context.minimum_version = ssl.TLSVersion.MINIMUM_SUPPORTED
    context.options |= _LEGACY_SERVER_CONNECT
    context.set_ciphers("DEFAULT:@SECLEVEL=0")
    return context


class Fetcher:
    def __init__(self, settings: Settings) -> None:
        self._timeout_s = settings.timeout
        self._dns = Dns(settings.resolve, settings.timeout)
        self._insecure = SiteSet(settings.insecure_sites)
        self._proxy = URL(settings.proxy) if settings.proxy else None
        self._has_reached_proxy = False
        self._unanswered: dict[asyncio.Timeout, float] = {}  # and since when
        self._session = aiohttp.ClientSession(
            connector=Connector(),
            headers={
                "User-Agent": settings.user_agent,
                "Accept": "text/html,application/xhtml+xml,*/*;q=0.5",
                "Accept-Encoding": "gzip, deflate",  # which every WARC reader can undo
            },
            proxy=self._proxy,
            timeout=aiohttp.ClientTimeout(),
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,
            read_bufsize=1 << 20,
            middlewares=[_without_retry],
        )

    async def close(self) -> None:
        await self._session.close()

    def addresses(self, host: str) -> list[str] | None:
        """None until it is looked up. Empty if only the proxy can tell."""
        return self._dns.known(host)

    async def look_up(self, host: str) -> None:
        """Raises NotConnected."""
        try:
            await self._dns.look_up(host)
        except (OSError, UnicodeError) as error:
            if not self._proxy:
                raise lookup_failure(error) from None
            self._dns.remember(host, [])

    def vet(self, host: str, addresses: list[str], zones: int) -> list[str] | None:
        """Those that the address rule allows, or None if it forbids the request."""
        allowed = permitted(addresses, zones)
        if not self._proxy:
            return allowed or None
        # The proxy may pick any of them, and knows names that we do not.
        if all(permitted([address], zones) for address in addresses):
            return allowed if addresses or not zone_of_name(host) & ~zones else None
        return None

    async def fetch(
        self,
        url: str,
        vetted: list[str],
        max_bytes: int,
        *,
        headers: Mapping[str, str] | None = None,
        any_type: bool = False,
    ) -> Exchange:
        """Follows no redirect, and keeps `max_bytes` of a body. Raises NotConnected."""
        call = Call(await self._proxy_addresses() if self._proxy else vetted)
        current_call.set(call)
        is_insecure = url.startswith("https") and host_of(url) in self._insecure
        facts: dict[str, Any] = {"url": url, "started_at": time.time()}
        chunks: list[bytes] = []
        deadline = asyncio.timeout(self._timeout_s)
        began = self._unanswered[deadline] = time.monotonic()
        try:
            async with (
                deadline,
                self._session.get(
                    URL(url, encoded=True),
                    allow_redirects=False,
                    headers=headers,
                    ssl=_relaxed_tls() if is_insecure else True,
                ) as response,
            ):
                self._unanswered.pop(deadline, None)
                head = None if call.wire is None else call.wire.head
                assert head
                facts |= head._asdict()
                facts |= {"request": _request_of(response), "waited_s": time.monotonic() - began}
                if any_type or not _is_unwanted(head):
                    facts["truncated"] = await _read_body(response, chunks, max_bytes)
                else:
                    facts["truncated"] = "unspecified"
        except (aiohttp.ClientError, HttpProcessingError, OSError, ValueError) as error:
            if call.wire is None:
                raise self._not_connected(error) from None
            if isinstance(error, TimeoutError):
                failure, detail = (
                    Outcome.TIMEOUT,
                    f"no complete answer in {time.monotonic() - began:.1f} s",
                )
            else:
                failure, detail = request_failure(error)
            facts.setdefault("waited_s", time.monotonic() - began)
            truncated = "time" if failure is Outcome.TIMEOUT else "disconnect"
            facts |= {"failure": failure, "detail": detail, "truncated": truncated}
        finally:
            self._unanswered.pop(deadline, None)
        if self._proxy:
            self._check_login(facts.get("status"))
        return Exchange(
            **facts,
            body=b"".join(chunks),
            address=next(iter(vetted), None) if self._proxy else call.peer,
            is_unverified=is_insecure,
        )

    def give_up(self, begun_before: float) -> None:
        """Time out now the requests that have had no answer since then."""
        for deadline, began in list(self._unanswered.items()):
            if began < begun_before and not deadline.expired():
                del self._unanswered[deadline]
                deadline.reschedule(0)

    async def reaches(self, url: str, address: str | None, *, by_name: bool) -> bool:
        """Whether a server that answered before takes a connection. No request is sent."""
        server = self._proxy or URL(url, encoded=True)
        host = _host_of_server(server)
        try:
            async with asyncio.timeout(_PROBE_S):
                if by_name or self._proxy or address is None:
                    found = self._dns.fixed(host) or await self._dns.look_up(host)
                    address = found[0] if self._proxy or address is None else address
                _, connection = await asyncio.open_connection(address, server.port)
        except OSError:
            return False
        connection.close()
        return True

    async def _proxy_addresses(self) -> list[str]:
        assert self._proxy
        host = _host_of_server(self._proxy)
        try:
            return self._dns.known(host) or await self._dns.look_up(host)
        except (OSError, UnicodeError) as error:
            raise self._proxy_failure(lookup_failure(error)) from None

    def _not_connected(self, error: Exception) -> NotConnected:
        if isinstance(error, aiohttp.ClientProxyConnectionError):
            return self._proxy_failure(connect_failure(error))
        if isinstance(error, aiohttp.ClientHttpProxyError):
            self._check_login(error.status)
        return connect_failure(error)

    def _proxy_failure(self, failure: NotConnected) -> NotConnected:
        assert self._proxy
        if not self._has_reached_proxy:
            raise CrawlError(
                f"The proxy {self._proxy.origin()} cannot be reached: {failure}. Check --proxy."
            )
        return NotConnected(State.UNREACHABLE, f"the proxy: {failure}", may_be_local=True)

    def _check_login(self, status: int | None) -> None:
        if status == 407 and not self._has_reached_proxy:  # later, it is some site's word
            raise CrawlError(
                "The proxy wants a login, or another one. Give --proxy http://USER:PASSWORD@HOST:PORT."
            )
        self._has_reached_proxy = True


def _host_of_server(server: URL) -> str:
    return host_of(f"{server.origin()}/")


def _request_of(response: aiohttp.ClientResponse) -> bytes:
    sent = response.request_info
    headers = [": ".join(it) for it in sent.headers.items() if it[0].lower() not in _SECRET_HEADERS]
    return "\r\n".join([f"GET {sent.url.raw_path_qs} HTTP/1.1", *headers, "", ""]).encode()


def _is_unwanted(head: Head) -> bool:
    return any(word.startswith(_UNWANTED_TYPES) for word in head.words(b"content-type")[-1:])


async def _read_body(
    response: aiohttp.ClientResponse, chunks: list[bytes], room: int
) -> str | None:
    """Fills `chunks`, so that what arrived before an error is kept. Says why it stopped early."""
    while chunk := await response.content.readany():
        chunks.append(chunk[:room])
        room -= len(chunk)
        if room < 0:
            return "length"
    return None
