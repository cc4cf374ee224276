"""The pane's own requests. They bypass Streamlit's reruns, which merge and drop events; here a reply is a receipt."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, Response
from starlette.routing import BaseRoute, Route

from judgekit.core.errors import JudgekitError, printable
from judgekit.labeling.access import Denied
from judgekit.labeling.service import LabelingService, Sync, Task
from judgekit.report.item_view import gist, item_html
from labeling_app.lead.report_route import report_route

PANE = Path(__file__).with_name("pane")
MAX_BODY = 16 * 1024**2

_FRESH = {"Cache-Control": "no-store"}


class Mine(BaseModel):
    adjudicating: bool = False
    skip: int = Field(0, ge=0, le=10**9)


def routes(desk: LabelingService) -> list[BaseRoute]:
    def sync(token: str, body: Any) -> dict[str, Any]:
        tasks, reply = desk.sync(token, Sync.model_validate(body))
        return reply | {"tasks": _views(tasks)}

    def mine(token: str, body: Any) -> dict[str, Any]:
        asked = Mine.model_validate(body)
        return {"tasks": _views(desk.mine(token, asked.adjudicating, asked.skip))}

    def script(path: Path) -> Route:
        # Revalidated on each load, so that an upgraded server never meets an old pane.

        return Route(
            f"/pane/{path.name}", lambda _: FileResponse(path, 200, {"Cache-Control": "no-cache"}, "text/javascript")
        )

    return [
        _call("/api/sync", sync),
        _call("/api/mine", mine),
        report_route(desk),
        *map(script, PANE.glob("*.js")),
    ]


def _call(path: str, answer: Callable[[str, Any], dict[str, Any]]) -> Route:
    async def endpoint(request: Request) -> Response:
        try:
            if not 0 < int(request.headers.get("content-length", 0)) <= MAX_BODY:
                return _json({"error": f"A request has a length, of {MAX_BODY:,} bytes at most."}, 413)
            token = request.headers.get("authorization", "").removeprefix("Bearer ")
            return _json(await run_in_threadpool(answer, token, await request.json()))
        except Denied as error:
            return _json({"error": str(error)}, 403)
        except JudgekitError as error:
            print(printable(str(error)), flush=True)
            return _json({"error": "The server cannot save just now."}, 503)
        except ValueError, RecursionError, ClientDisconnect:
            return _json({"error": "The request is malformed."}, 400)

    return Route(path, endpoint, methods=["POST"])


def _views(tasks: list[Task]) -> list[dict[str, Any]]:
    return [view | {"html": item_html(item), "gist": gist(item)} for item, view in tasks if view["questions"]]


def _json(content: dict[str, Any], status: int = 200) -> Response:
    return Response(json.dumps(content), status, _FRESH, "application/json")
