"""Keeps other sites out. A server on loopback is within reach of every page that a browser opens."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from feedstill.formats.text import MAX_LIST_BYTES

MAX_BODY_BYTES = 1 << 20

# Any port, so that an SSH tunnel works. Any other name could be an attacker's, rebound to 127.0.0.1.
_LOOPBACK = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d+)?", re.IGNORECASE)
_RESPONSE_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    # Queries are in the address, and are no business of the feeds' sites.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """ASGI middleware that refuses unwanted requests and adds the security headers to every response."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_RESPONSE_HEADERS)
                # Going back must show what is saved now. Only static files, which have an ETag, are kept.
                headers["Cache-Control"] = "no-cache" if "etag" in headers else "no-store"
            await send(message)

        refusal = _refusal(scope) if scope["type"] == "http" else None
        await (refusal or self.app)(scope, receive, send_with_headers)


def _refusal(scope: Scope) -> PlainTextResponse | None:
    headers = Headers(scope=scope)
    if not _LOOPBACK.fullmatch(headers.get("host", "")):
        return PlainTextResponse("feedstill answers only as localhost or 127.0.0.1.", 403)
    follows_link = scope["method"] == "GET" and headers.get("sec-fetch-dest") == "document"
    if _from_another_site(headers) and not follows_link:
        return PlainTextResponse("feedstill takes no requests from other sites.", 403)
    if "transfer-encoding" in headers:
        return PlainTextResponse("Send the body with a Content-Length.", 411)
    limit = MAX_LIST_BYTES if scope["path"].endswith("/subscriptions/import") else MAX_BODY_BYTES
    if int(headers.get("content-length", 0)) > limit:
        return PlainTextResponse(f"The request is larger than {limit >> 20} MB.", 413)
    return None


def _from_another_site(headers: Headers) -> bool:
    """Browsers set these headers and pages cannot. A program such as curl sends neither."""
    own_origin = f"http://{headers['host']}"
    return (
        headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        or headers.get("origin", own_origin) != own_origin
    )
