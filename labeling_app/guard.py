"""Check every request before Streamlit sees it."""

import re
from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from urllib.parse import parse_qs, urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from judgekit.core.network import LOOPBACK
from judgekit.labeling.access import Denied
from judgekit.labeling.service import LabelingService

_PAGE = files("streamlit").joinpath("static/index.html").read_text("utf-8")
_OWN_SCRIPTS = " ".join(
    f"'sha256-{b64encode(sha256(script.encode()).digest()).decode()}'"
    for script in re.findall("<script>(.*?)</script>", _PAGE, re.DOTALL)
)
_HEADERS = {
    # A second defence: whatever slipped into a page could fetch nothing from outside, and run no script of its own.
    "Content-Security-Policy": (
        f"default-src 'self'; script-src 'self' blob: 'wasm-unsafe-eval' {_OWN_SCRIPTS}; "
        "style-src 'self' 'unsafe-inline'; "
        "img-src 'self' data:; font-src 'self' data:; object-src 'none'; base-uri 'self'; frame-ancestors 'self'"
    ),
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """ASGI middleware that refuses foreign origins and hosts, and uploads from anyone but a lead.

    It also adds security headers to each response that has none of its own.
    """

    def __init__(self, app: ASGIApp, desk: LabelingService, public: str | None, loopback: bool) -> None:
        self._app, self._service, self._public = app, desk, public
        self._hosts = {*LOOPBACK, urlsplit(public or "").hostname} if loopback else None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        if scope["type"] == "lifespan" or await self._admits(HTTPConnection(scope)):
            await self._app(scope, receive, send_guarded)
        else:
            refusal = PlainTextResponse("Not from here. Behind a proxy, start judgekit label with --url.", 403)
            await (refusal if scope["type"] == "http" else WebSocketClose(1008))(scope, receive, send)

    async def _admits(self, request: HTTPConnection) -> bool:
        """Return whether a request may pass. Streamlit's own check of an origin would ask an outside service."""
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        if origin not in (None, self._public, f"http://{host}", f"https://{host}"):
            return False
        if self._hosts is not None and request.url.hostname not in self._hosts:
            return False
        if "/_stcore/upload_file" in request.url.path:  # Streamlit itself takes a file from any visitor
            page = parse_qs(request.headers.get("referer", "").partition("?")[2])
            return await run_in_threadpool(self._is_lead, page.get("token", [""])[0])
        return True

    def _is_lead(self, token: str) -> bool:
        try:
            with self._service.visit(token, lead=True):
                return True
        except Denied:
            return False
