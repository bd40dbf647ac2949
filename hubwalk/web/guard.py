"""Who may call the workbench: its own pages, and with a token only those who have it."""

import hmac

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

LOCAL_NAMES = ("127.0.0.1", "localhost", "::1")
_LOCAL_HOSTS = ("127.0.0.1", "localhost", "[::1]")
_OWN_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self'; "
    "connect-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'"
)
# No script, form, plug-in or request, and an origin of its own. A click may leave the frame.
ARCHIVE_POLICY = (
    "sandbox allow-top-navigation-by-user-activation; default-src 'none'; style-src "
    "'unsafe-inline'; img-src data:; font-src data:; form-action 'none'; base-uri 'none'; "
    "frame-ancestors 'self'"
)
_HEADERS = {
    "Content-Security-Policy": _OWN_POLICY,
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # under no-referrer, our own forms would send no Origin
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Cache-Control": "no-cache, private",
}


async def add_headers(_: web.Request, response: web.StreamResponse) -> None:
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)


def guard(token: str | None, *, is_local: bool, entrances: frozenset[str]) -> Middleware:
    """A link from elsewhere may lead to one of the `entrances`, and nothing else may come."""

    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        headers = request.headers
        host = headers.get("Host", "").lower()
        # Any port will do, for a tunnel. Another name is how a foreign page reaches a local port.
        name, _, port = host.rpartition(":")
        if is_local and (name if port.isdigit() else host) not in _LOCAL_HOSTS:
            raise web.HTTPForbidden(text="The workbench answers only as localhost or 127.0.0.1.")
        origin = headers.get("Origin", f"http://{host}").lower()
        is_foreign = headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
        is_entering = request.method == "GET" and request.path in entrances
        is_entering &= headers.get("Sec-Fetch-Dest") == "document"
        if origin not in (f"http://{host}", f"https://{host}") or (is_foreign and not is_entering):
            raise web.HTTPForbidden(text="The workbench takes no requests from another site.")
        if token:
            _check_token(request, token)
        return await handler(request)

    return check


def _check_token(request: web.Request, token: str) -> None:
    def matches(given: str | None, wanted: str) -> bool:
        return hmac.compare_digest((given or "").encode(errors="replace"), wanted.encode())

    # Cookies go to every port of a host, so each workbench names its own.
    digest = hmac.new(token.encode(), b"hubwalk", "sha256").hexdigest()
    cookie, proof = f"hubwalk-{digest[:8]}", digest[8:]
    scheme, _, sent = request.headers.get("Authorization", "").partition(" ")
    is_browsing = request.method == "GET" and "text/html" in request.headers.get("Accept", "")
    if matches(request.query.get("token"), token):
        if is_browsing:  # out of the address bar
            rest = request.rel_url.without_query_params("token")
            onward = web.HTTPSeeOther("/" + rest.raw_path_qs.lstrip("/"))
            onward.set_cookie(cookie, proof, httponly=True, samesite="Lax")
            raise onward
    elif not (
        matches(request.cookies.get(cookie), proof)
        or (scheme.lower() == "bearer" and matches(sent, token))
    ):
        raise web.HTTPUnauthorized(
            text="Open the address that `hubwalk serve` printed, with its token.",
            headers={"WWW-Authenticate": "Bearer"},
        )
