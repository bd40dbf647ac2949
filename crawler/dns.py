"""Host names into addresses, looked up once so that the address rule sees what is connected to."""

import asyncio
import socket
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

from hubwalk.core.sites import is_address

_CACHE_S = 300
_CACHE_HOSTS = 20_000
_THREADS = 32


class Dns:
    def __init__(self, overrides: Iterable[str]) -> None:
        """Overrides are HOST:ADDRESS, where the host may be `*.suffix` or `*`."""
        self._overrides = dict(override.split(":", 1) for override in overrides)
        self._cache: dict[str, tuple[float, list[str]]] = {}
        self._threads = ThreadPoolExecutor(_THREADS, "hubwalk-dns")

    async def addresses(self, host: str) -> list[str]:
        """Raises OSError or UnicodeError for a name that does not resolve."""
        if is_address(host):
            return [host.strip("[]")]
        if self._overrides and (address := self._override(host)):
            return [address]
        expires, addresses = self._cache.pop(host, (0.0, []))
        if expires < time.monotonic():
            found = await asyncio.get_running_loop().run_in_executor(
                self._threads, socket.getaddrinfo, host, None, 0, socket.SOCK_STREAM
            )
            addresses = list(dict.fromkeys(str(entry[4][0]) for entry in found))
            expires = time.monotonic() + _CACHE_S
        self._cache[host] = expires, addresses
        if len(self._cache) > _CACHE_HOSTS:
            del self._cache[next(iter(self._cache))]
        return addresses

    def _override(self, host: str) -> str | None:
        labels = host.split(".")
        wildcards = (".".join(["*", *labels[skip:]]) for skip in range(1, len(labels) + 1))
        return next(filter(None, map(self._overrides.get, [host, *wildcards])), None)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
