"""Cookies, for the length of one redirect chain. Many sites let no one in without that."""

from collections.abc import Iterable

from aiohttp import CookieJar
from yarl import URL

from hubwalk.core.records import Exchange
from hubwalk.core.sites import domain_of
from hubwalk.core.urls import host_of

_MOST_COOKIES = 50  # from one response
_LONGEST_COOKIE = 4_096


class Cookies:
    def __init__(self, taken: Iterable[tuple[str, list[str]]] = ()) -> None:
        # A jar for each registered domain, as one jar would accept Domain=co.uk.
        self._jars: dict[str, CookieJar] = {}
        self._taken: list[tuple[str, list[str]]] = []
        for url, values in taken:
            self.take(url, values)

    def __reduce__(self) -> tuple[object, ...]:
        """For a redirect to another shard. A jar holds its event loop."""
        return Cookies, (self._taken,)

    def take(self, url: str, values: list[str]) -> None:
        self._taken.append((url, values))
        domain = domain_of(host_of(url))
        if domain not in self._jars:
            self._jars[domain] = CookieJar(unsafe=True, quote_cookie=False)  # unsafe: IP hosts too
        self._jars[domain].update_cookies_from_headers(values, URL(url, encoded=True))

    def header_for(self, url: str) -> str:
        if (jar := self._jars.get(domain_of(host_of(url)))) is None:
            return ""
        as_set = {(cookie.key, cookie.value): cookie.coded_value for cookie in jar}  # with quotes
        cookies = jar.filter_cookies(URL(url, encoded=True)).values()
        pairs = (f"{it.key}={as_set.get((it.key, it.value), it.value)}" for it in cookies)
        return "; ".join(pair for pair in pairs if pair.isascii() and pair.isprintable())


def with_those_set(cookies: Cookies | None, exchange: Exchange) -> Cookies | None:
    values = [value for value in exchange.values(b"set-cookie") if len(value) <= _LONGEST_COOKIE]
    if values:
        cookies = cookies or Cookies()
        cookies.take(exchange.url, values[:_MOST_COOKIES])
    return cookies
