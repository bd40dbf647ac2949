"""Loopback servers, and ways to run hubwalk against them."""

import asyncio
import json
import os
import random
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import pytest

import hubwalk
from hubwalk.core.addresses import Access, Zone
from hubwalk.demo.server import RESOLVE, serve
from hubwalk.demo.web import GeneratedWeb

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("HUBWALK_DATA") or ROOT.parent / "shared" / "data")
HUBWALK = [sys.executable, "-P", "-m", "hubwalk"]
UNCOUNTED = ("/robots.txt", "/sitemap.xml")
LOCAL = Access(opened=Zone.LOOPBACK)  # for calls straight into the engine
FAST = ["--delay", "0", "--resolve", RESOLVE]


def data_file(name):
    if not (DATA / name).exists():
        pytest.skip(f"needs {name} under HUBWALK_DATA; see docs/performance.md")
    return DATA / name


def crawl(folder, *seeds, **settings):
    return hubwalk.crawl(
        folder, seeds, **{"delay": 0, "workers": 0, "resolve": RESOLVE, **settings}
    )


def outcomes(snapshot):
    """By host and path, as a Site names its pages."""
    return {
        short(page.url): page.outcome
        for page in snapshot.pages(all=True)
        if not page.url.endswith("/sitemap.xml")
    }


def short(url):
    _, _, authority, path = url.split("/", 3)
    return f"{authority.partition(':')[0]}/{path}"


def run(*arguments, cwd=None):
    command = [*HUBWALK, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", cwd=cwd, timeout=120)


def run_json(*arguments):
    result = run(*arguments, "--format", "json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


@contextmanager
def started(command, **options):
    """A process, which is ended afterwards."""
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "waited a minute in vain"
        time.sleep(0.01)


class Seen(NamedTuple):
    name: str  # host and path
    time: float
    headers: dict


class Site:
    """Any number of named hosts on one port. Pages are named like `a.test/path`."""

    def __init__(self, address="127.0.0.1", tls=None):
        self.scheme = "https" if tls else "http"
        self.most_in_all = 0
        self.routes = {}
        self.log = []
        self.most_at_once = {}
        self.closed = threading.Event()
        self._at_once = {}
        self._lock = threading.Lock()
        site = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def do_GET(self):
                site._handle(self)

            def log_message(self, *arguments):
                pass

        class Server(ThreadingHTTPServer):
            request_queue_size = 256

            def handle_error(self, *arguments):  # a crawl may hang up whenever it likes
                if not isinstance(sys.exception(), OSError):
                    super().handle_error(*arguments)

        self._make = lambda port: Server((address, port), Handler)
        self._tls = tls
        self.port = 0
        self.open()

    def open(self):
        """Also after `stop`, on the same port."""
        self.server = self._make(self.port)
        if self._tls:
            self.server.socket = self._tls.wrap_socket(self.server.socket, server_side=True)
        self.port = self.server.server_port
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()

    def stop(self):
        self.server.shutdown()
        self.server.server_close()
        self.server = None

    def close(self):
        self.closed.set()
        if self.server:
            self.stop()

    def fallback(self, host, path):
        """For names without a route. A test may put a generated site here."""
        return response(status=404)

    def stall(self, _):
        """An answer that never comes."""
        self.closed.wait(60)

    def url(self, name):
        host, _, path = name.partition("/")
        return f"{self.scheme}://{host}:{self.port}/{path}"

    def page(self, name, *links, text="Some text."):
        """Links are other pages' names, or paths."""
        anchors = [f'<a href="{to if to[0] == "/" else self.url(to)}">to {to}</a>' for to in links]
        self.respond(name, f"<title>{name}</title><p>{text}</p>{' '.join(anchors)}")
        return self.url(name)

    def redirect(self, name, to, status=301):
        self.respond(name, status=status, Location=to if to[0] == "/" else self.url(to))
        return self.url(name)

    def robots(self, host, rules):
        self.respond(f"{host}/robots.txt", rules, Content_Type="text/plain")

    def respond(self, name, body=b"", status=200, **headers):
        self.routes[name] = response(body, status, **headers)
        return self.url(name)

    def script(self, name, *answers):
        """Answers in turn, the last for good: bytes to send, or a function of the handler."""
        queue = list(answers)

        def answer(handler):
            step = queue.pop(0) if len(queue) > 1 else queue[0]
            return step(handler) if callable(step) else step

        self.routes[name] = answer
        return self.url(name)

    @property
    def requested(self):
        return [seen.name for seen in self.log if not seen.name.endswith(UNCOUNTED)]

    def gaps(self, host):
        times = [seen.time for seen in self.log if seen.name.startswith(f"{host}/")]
        return [later - earlier for earlier, later in pairwise(times)]

    def _handle(self, handler):
        if self.server is None:  # a connection that outlived `stop`
            handler.close_connection = True
            return
        host = handler.headers["Host"].partition(":")[0]
        with self._lock:
            self.log.append(Seen(host + handler.path, time.monotonic(), dict(handler.headers)))
            self._at_once[host] = self._at_once.get(host, 0) + 1
            self.most_at_once[host] = max(self.most_at_once.get(host, 0), self._at_once[host])
            self.most_in_all = max(self.most_in_all, sum(self._at_once.values()))
        try:
            answer = self.routes.get(host + handler.path) or self.fallback(host, handler.path)
            data = answer(handler) if callable(answer) else answer
        finally:
            with self._lock:
                self._at_once[host] -= 1
        handler.close_connection = not data or b"Connection: close" in data
        with suppress(OSError):
            handler.wfile.write(data or b"")


def response(body=b"", status=200, **headers):
    body = body.encode() if isinstance(body, str) else body
    fields = {"Content_Type": "text/html; charset=utf-8", "Content_Length": len(body), **headers}
    lines = [
        f"{key.replace('_', '-')}: {value}" for key, value in fields.items() if value is not None
    ]
    return "\r\n".join([f"HTTP/1.1 {status} Status", *lines, "", ""]).encode("latin-1") + body


def prose(seed, words=120):
    """Text that no other seed gives."""
    chance = random.Random(seed)
    return " ".join("".join(chance.choices("abcdefghiklmnoprstu", k=6)) for _ in range(words))


def html(text, *hrefs, head=""):
    links = " ".join(f'<a href="{href}">more</a>' for href in hrefs)
    return response(f"<!doctype html><head>{head}</head><p>{text}</p>{links}")


@contextmanager
def generated_web(**options):
    """The demo's web, served from a thread."""
    loop = asyncio.new_event_loop()
    serving = serve(GeneratedWeb(**options))
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        yield asyncio.run_coroutine_threadsafe(serving.__aenter__(), loop).result()
    finally:
        asyncio.run_coroutine_threadsafe(serving.__aexit__(None, None, None), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


def pages_asked(served):
    return [(host, path) for _, host, path in served.log if path not in UNCOUNTED]
