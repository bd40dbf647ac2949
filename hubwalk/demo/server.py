"""Serves a generated web on 127.0.0.1, telling its hosts apart by the Host header."""

import socket
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from aiohttp.web import BaseRequest, Response, Server, ServerRunner, SockSite

from hubwalk.demo.web import ROBOTS, GeneratedPage, GeneratedWeb

RESOLVE = "*.test:127.0.0.1"


class Request(NamedTuple):
    time: float  # on the monotonic clock
    host: str
    path: str


@dataclass
class ServedWeb:
    web: GeneratedWeb
    port: int
    log: list[Request] = field(default_factory=list)

    def url(self, page: GeneratedPage) -> str:
        return f"http://{page.host}:{self.port}{page.path}"

    def examples(self, topic: str, count: int = 5) -> list[str]:
        """Spread over the topic's pages, and so over its hosts."""
        pages = [page for page in self.web.about(topic) if self.web.host_topics[page.host] == topic]
        return [self.url(page) for page in pages[1 :: len(pages) // count][:count]]

    def harvest(self, topic: str) -> float:
        """The share of the pages requested that are about the topic, by the generator's word."""
        asked = [(host, path) for _, host, path in self.log if path != "/robots.txt"]
        found = {
            key for key in asked if key in self.web.pages and self.web.pages[key].topic == topic
        }
        return len(found) / len(asked)

    async def answer(self, request: BaseRequest) -> Response:
        host = request.host.rpartition(":")[0]
        self.log.append(Request(time.monotonic(), host, request.path))
        if request.path == "/robots.txt":
            return Response(text=ROBOTS)
        if page := self.web.pages.get((host, request.path)):
            return Response(text=self.web.html(page, self.port), content_type="text/html")
        return Response(status=404, text="Not found")


@asynccontextmanager
async def serve(generated: GeneratedWeb) -> AsyncIterator[ServedWeb]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        served = ServedWeb(generated, listener.getsockname()[1])
        runner = ServerRunner(Server(served.answer, access_log=None), shutdown_timeout=0.1)
        await runner.setup()
        try:
            await SockSite(runner, listener).start()
            yield served
        finally:
            await runner.cleanup()
