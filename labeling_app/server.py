"""Starting the app."""

import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import urlsplit

import streamlit as st
import uvicorn
from starlette.middleware import Middleware
from streamlit import config

from judgekit.core.errors import InputError
from judgekit.core.network import LOOPBACK
from judgekit.labeling import access
from judgekit.labeling.service import LabelingService
from judgekit.project import Project
from labeling_app.guard import Guard
from labeling_app.routes import routes
from labeling_app.site import site

MAX_UPLOAD_MB = 200

_OPTIONS = {
    "browser.gatherUsageStats": False,
    "client.showErrorDetails": "none",
    "client.showErrorLinks": False,
    "client.toolbarMode": "minimal",
    "global.developmentMode": False,
    "logger.level": "error",
    "runner.postScriptGC": False,
    "server.baseUrlPath": "",
    "server.enableAgentApi": False,
    "server.enableStaticServing": False,
    "server.fileWatcherType": "none",
    "server.headless": True,
    "server.maxUploadSize": MAX_UPLOAD_MB,
    "theme.light.backgroundColor": "#ffffff",
    "theme.light.secondaryBackgroundColor": "#f0f3f7",
    "theme.dark.backgroundColor": "#14171c",
    "theme.dark.secondaryBackgroundColor": "#232a35",
    "theme.light.primaryColor": "#2458b8",
    "theme.dark.primaryColor": "#3a6fd4",
}


def serve(
    project: Project, host: str, port: int | None, url: str | None, name: str, announce: Callable[[str], None]
) -> None:
    """Serve the app until Ctrl-C. `announce` is given the lead's link as soon as it works."""
    public = _origin(url) if url else None
    desk = LabelingService(project.folder.resolve(), project.watch())
    # The store stays open throughout, or SQLite would fold its log away after every request.
    with desk.store() as store, _listening(host, port, urlsplit(access.address(store)).port) as listener:
        shown = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        port = listener.getsockname()[1]
        access.serve_at(store, public or f"http://{shown}:{port}")
        link = project.invite(name, lead=True)
        for option, value in (_OPTIONS | {"server.corsAllowedOrigins": [public] if public else []}).items():
            config.set_option(option, value)
        guard = Middleware(Guard, desk=desk, public=public, loopback=host in LOOPBACK)
        app = st.App(lambda: site(desk), routes=routes(desk), middleware=[guard])

        if host not in LOOPBACK and not (public or "").startswith("https:"):
            print(
                "Links and items will cross the network unencrypted. Put a TLS proxy in front, and give --url.",
                file=sys.stderr,
            )
        announce(link)
        settings = uvicorn.Config(
            app, log_level="error", access_log=False, timeout_graceful_shutdown=3
        )  # a log would hold tokens
        with suppress(KeyboardInterrupt):
            uvicorn.Server(settings).run([listener])


def _listening(host: str, port: int | None, last: int | None) -> socket.socket:
    """The last port if it is free, since links name it and a browser keeps unsent labels by address."""
    first = port if port is not None else last or 8501
    for candidate in [first] if port is not None else range(first, min(first + 20, 65536)):
        try:
            listener = socket.create_server(
                (host, candidate), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=512
            )
        except OSError as error:
            cause = error.strerror
        else:
            if candidate != first:
                print(f"Port {first} is taken. Links that name it need {candidate} in its place.", file=sys.stderr)
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            return listener
    raise InputError(f"Cannot listen on {host}, port {first}: {cause}. Choose another with --host or --port.")


def _origin(url: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(url.lower())
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and parts.path in ("", "/"):
            usual = ":443" if parts.scheme == "https" else ":80"
            return f"{parts.scheme}://{parts.netloc.rpartition('@')[2].removesuffix(usual)}"
    raise InputError("--url: write the address of a whole site, such as https://label.example.com")
