"""Loopback servers, and ways to run hubwalk against them."""

import asyncio
import json
import os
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
from hubwalk.demo.server import RESOLVE, serve
from hubwalk.demo.web import GeneratedWeb

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("HUBWALK_DATA") or ROOT.parent / "shared" / "data")
HUBWALK = [sys.executable, "-P", "-m", "hubwalk"]
FAST = ["--delay", "0", "--resolve", RESOLVE]


def data_file(name):
    if not (DATA / name).exists():
        pytest.skip(f"needs {name} under HUBWALK_DATA; see docs/benchmarks.md")
    return DATA / name


def crawl(folder, *seeds, **settings):
    return hubwalk.crawl(folder, seeds, **{"delay": 0, "resolve": RESOLVE, **settings})


def outcomes(snapshot):
    """By host and path, as a Site names its pages."""
    return {short(page.url): page.outcome for page in snapshot.pages(all=True)}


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

    def __init__(self):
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

        self.server = Server(("127.0.0.1", 0), Handler)
        self.port = self.server.server_port
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        self.closed.set()
        self.server.shutdown()
        self.server.server_close()

    def url(self, name):
        host, _, path = name.partition("/")
        return f"http://{host}:{self.port}/{path}"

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
        return [seen.name for seen in self.log if not seen.name.endswith("/robots.txt")]

    def gaps(self, host):
        times = [seen.time for seen in self.log if seen.name.startswith(f"{host}/")]
        return [later - earlier for earlier, later in pairwise(times)]

    def _handle(self, handler):
        host = handler.headers["Host"].partition(":")[0]
        with self._lock:
            self.log.append(Seen(host + handler.path, time.monotonic(), dict(handler.headers)))
            self._at_once[host] = self._at_once.get(host, 0) + 1
            self.most_at_once[host] = max(self.most_at_once.get(host, 0), self._at_once[host])
        try:
            answer = self.routes.get(host + handler.path, response(status=404))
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


@contextmanager
def generated_web(**options):
    """The demo's web, served from a thread."""
    loop = asyncio.new_event_loop()
    serving = serve(GeneratedWeb(**options))
    served = loop.run_until_complete(serving.__aenter__())
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        yield served
    finally:
        asyncio.run_coroutine_threadsafe(serving.__aexit__(None, None, None), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


def pages_asked(served):
    return [(host, path) for _, host, path in served.log if path != "/robots.txt"]
