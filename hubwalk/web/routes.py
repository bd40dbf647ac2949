"""Which view answers where, and its reply as HTTP."""

import asyncio
import math
import re
import tempfile
from collections.abc import Callable
from pathlib import Path
from urllib.parse import quote

from aiohttp import web
from aiohttp.typedefs import Handler

from hubwalk.core.errors import HubwalkError, InputError, UsageError
from hubwalk.web import crawlviews, graphviews, pageviews
from hubwalk.web.asking import Archived, Asked, Download, Redirect, Reply
from hubwalk.web.guard import ARCHIVE_POLICY, add_headers, guard
from hubwalk.web.memo import PATIENCE_S, NotYet, in_thread
from hubwalk.web.rendering import STATIC
from hubwalk.web.workspace import Workspace

View = Callable[[Asked], Reply]

_PAGES: dict[str, View] = {
    "/": crawlviews.overview,
    "/map": graphviews.map_,
    "/label": crawlviews.label,
    "/search": pageviews.search,
    "/page": pageviews.page,
    "/structure": graphviews.structure,
    "/changes": graphviews.changes,
    "/export": graphviews.exports,
}
_PARTS: dict[str, View] = {
    "/map/node": graphviews.node,
    "/map/edge": graphviews.edge,
    "/map/legend": graphviews.legend,
    "/map.svg": graphviews.still,
    "/archived": pageviews.archived,
    "/original": pageviews.original,
    "/download": graphviews.download,
}
_CHANGES: dict[str, View] = {
    "/label": crawlviews.answer,
    "/block": crawlviews.block,
    "/unblock": crawlviews.unblock,
}
_PATIENCE_OF_A_READER_S = 2.5  # then a page says what takes the time, and asks again
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_CHUNK_BYTES = 1 << 20


def application(space: Workspace, token: str | None, *, is_local: bool) -> web.Application:
    app = web.Application(
        middlewares=[guard(token, is_local=is_local, entrances=frozenset(_PAGES))]
    )
    app.on_response_prepare.append(add_headers)
    app.add_routes(
        [
            *(web.get(path, _handler(space, view)) for path, view in (_PAGES | _PARTS).items()),
            *(web.post(path, _handler(space, view)) for path, view in _CHANGES.items()),
            *(_file(path) for path in STATIC.rglob("*.*")),
        ]
    )
    return app


def _file(path: Path) -> web.RouteDef:
    async def handle(_: web.Request) -> web.StreamResponse:
        # Some systems' own tables call a script text/plain, which nosniff would then refuse.
        return web.FileResponse(
            path, headers={"Content-Type": _TYPES.get(path.suffix, "text/plain")}
        )

    return web.get(f"/static/{path.relative_to(STATIC).as_posix()}", handle)


def _handler(space: Workspace, view: View) -> Handler:
    async def handle(request: web.Request) -> web.StreamResponse:
        try:
            fields = await request.post() if request.method == "POST" else request.query
        except (ValueError, LookupError):
            raise web.HTTPBadRequest(text="This form cannot be read. Send it as UTF-8.") from None
        query = {name: it for name, it in fields.items() if isinstance(it, str)}
        asked = Asked(space, request.path, query)
        is_reader = view in _PAGES.values() and "text/html" in request.headers.get("Accept", "")

        def work() -> Reply:
            PATIENCE_S.set(_PATIENCE_OF_A_READER_S if is_reader else math.inf)
            return view(asked)

        try:
            return await _response(request, await asyncio.wrap_future(in_thread(work)))
        except NotYet as job:
            return _html(asked.show("waiting.html", job=job), 202)
        except HubwalkError as error:
            is_unknown = isinstance(error, InputError) and request.method != "POST"
            status = (
                404 if is_unknown else 400 if isinstance(error, UsageError | InputError) else 500
            )
            return _html(asked.show("problem.html", problem=str(error)), status)

    return handle


def _html(text: str, status: int = 200) -> web.Response:
    body = text.encode(errors="replace")
    return web.Response(body=body, status=status, content_type="text/html", charset="utf-8")


async def _response(request: web.Request, reply: Reply) -> web.StreamResponse:
    if isinstance(reply, Redirect):
        raise web.HTTPSeeOther(reply.to)
    if isinstance(reply, Download):
        return await _sent(request, reply)
    if isinstance(reply, Archived):
        response = _html(reply.html)
        response.headers["Content-Security-Policy"] = ARCHIVE_POLICY
        return response
    return _html(reply)


async def _sent(request: web.Request, download: Download) -> web.StreamResponse:
    name = re.sub(r"[^\w.-]+", "-", download.name)[-80:].lstrip(".")
    with tempfile.TemporaryDirectory(prefix="hubwalk-", ignore_cleanup_errors=True) as folder:
        path = Path(folder, name)
        await asyncio.wrap_future(in_thread(lambda: download.write(path)))
        disposition = f"attachment; filename*=UTF-8''{quote(name)}"
        response = web.StreamResponse(headers={"Content-Disposition": disposition})
        response.content_type = "application/octet-stream"
        response.content_length = path.stat().st_size
        await response.prepare(request)
        with path.open("rb") as file:
            while request.method == "GET" and (chunk := file.read(_CHUNK_BYTES)):
                await response.write(chunk)
    return response
