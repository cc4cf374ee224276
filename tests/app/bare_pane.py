"""The pane and its routes on a page with no Streamlit, in this process. It starts and loads in a tenth of the time."""

import json
import socket
import threading

import uvicorn
from starlette.applications import Starlette
from starlette.responses import HTMLResponse
from starlette.routing import Route

from judgekit.labeling.service import LabelingService
from judgekit.project import Project
from labeling_app.component import CSS, HTML, pane_data
from labeling_app.routes import routes
from tests.tabs import token_of

PAGE = """<!doctype html><html lang="en"><meta name="viewport" content="width=device-width"><title>pane</title>
<link rel="icon" href="data:,"><style>:root {{ color-scheme: light dark }} * {{ box-sizing: border-box }} {}</style>{}
<script type="module">(await import("/pane/main.js")).mount(document.querySelector(".jk"), {})</script>"""


class BarePane:
    def __init__(self, folder):
        self._project, self._service = Project(folder), LabelingService(folder)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        app = Starlette(routes=[Route("/", self._page), *routes(self._service)])
        self._server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off", ws="none"))
        self._thread = threading.Thread(target=self._server.run, args=[[self._listener]])

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._server.should_exit = True
        self._thread.join()

    def invite(self, name, lead=False):
        return f"{self.url}/?token={token_of(self._project.invite(name, lead=lead))}"

    def _page(self, request):
        token, adjudicating = request.query_params["token"], "adjudicating" in request.query_params
        with self._service.visit(token) as (person, _):
            data = pane_data(self._service, token, person, adjudicating=adjudicating)
        return HTMLResponse(PAGE.format(CSS, HTML, json.dumps(data)))
