"""The workbench, served from a thread of its own."""

import asyncio
import errno
import secrets
import socket
from concurrent.futures import Future
from contextlib import suppress
from typing import Self

from aiohttp import web

from hubwalk.atlas import DRAWN
from hubwalk.core.errors import HubwalkError, InputError, UsageError
from hubwalk.core.paths import AnyPath
from hubwalk.core.urls import MAX_URL_LENGTH
from hubwalk.web.guard import LOCAL_NAMES
from hubwalk.web.memo import in_thread
from hubwalk.web.rendering import link
from hubwalk.web.routes import application
from hubwalk.web.workspace import Workspace

_USUAL_PORT, _PORTS_TRIED = 8642, 20
_LONGEST_LINE = 8 * MAX_URL_LENGTH + 8_192  # two URLs in a query, escaped


class Workbench:
    """It answers at `url` until it is closed."""

    def __init__(self, space: Workspace, host: str, port: int | None, token: str | None) -> None:
        is_local = host in LOCAL_NAMES
        token = token or (None if is_local else secrets.token_urlsafe(24))
        listener = _listener(host, port)
        shown = "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        self.url = link(f"http://{shown}:{listener.getsockname()[1]}/", token=token)
        self._space = space
        self._closing: Future[None] = Future()
        app = application(space, token, is_local=is_local)
        self._serving = in_thread(lambda: asyncio.run(self._serve(app, listener)), daemon=True)
        in_thread(self._look_ahead)

    def __repr__(self) -> str:
        return f"<Workbench at {self.url}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def owes_scores(self) -> bool:
        """Whether closing it will first score the pages under new labels."""
        return bool(self._space.quiz and self._space.quiz.owes_scores)

    def close(self) -> None:
        if not self._closing.done():
            self._closing.set_result(None)
        self._serving.result()
        self._space.close()

    async def _serve(self, app: web.Application, listener: socket.socket) -> None:
        limits = {"max_line_size": _LONGEST_LINE, "max_field_size": _LONGEST_LINE}
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.2, **limits)  # type: ignore[arg-type]
        await runner.setup()
        try:
            await web.SockSite(runner, listener).start()
            await asyncio.wrap_future(self._closing)
        finally:
            await runner.cleanup()

    def _look_ahead(self) -> None:
        """The map is made while the user reads the first page. Each view reports its own errors."""
        space = self._space
        with suppress(HubwalkError):
            if not space.is_running:
                space.mapped(space.choice({}), DRAWN)


def serve(
    source: AnyPath,
    *,
    host: str = "127.0.0.1",
    port: int | None = None,
    token: str | None = None,
    groups: AnyPath | None = None,
    group_column: str | None = None,
    node_list: AnyPath | None = None,
) -> Workbench:
    """Start the workbench on a snapshot or an edge list, and return at once.

    On any address but 127.0.0.1 it needs a token, and makes one up if none is given. Port 0 is any.
    """
    options = {"groups": groups, "group_column": group_column, "node_list": node_list}
    space = Workspace(source, {name: it for name, it in options.items() if it})
    if space.options or not space.is_snapshot:  # a bad file is reported now, and not on a page
        space.atlas(space.choice({}))
    return Workbench(space, host, port, token)


def _listener(host: str, port: int | None) -> socket.socket:
    if not (host.strip() and 0 <= (port or 0) < 2**16):
        raise UsageError("Give an address like 127.0.0.1, and a port from 0 to 65535.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    ports = range(_USUAL_PORT, _USUAL_PORT + _PORTS_TRIED) if port is None else [port]
    for tried in ports:
        try:
            return socket.create_server((host, tried), family=family)
        except OSError as error:
            if error.errno != errno.EADDRINUSE or tried == ports[-1]:
                cause = (error.strerror or str(error)).partition(" (while")[0]
                raise InputError(
                    f"Cannot listen on {host}, port {tried}: {cause}. Change --host or --port."
                ) from None
    raise AssertionError("the last port returns or raises")
