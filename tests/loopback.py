"""A simulated provider on loopback, which speaks OpenAI's and Anthropic's protocols to their real SDKs."""

import asyncio
import inspect
import json
import math
import threading
from dataclasses import dataclass, field

from aiohttp import web


@dataclass
class Call:
    body: dict
    headers: dict = field(default_factory=dict)
    anthropic: bool = False
    path: str = ""
    """With its query."""

    @property
    def text(self):
        return self.body["messages"][-1]["content"]

    @property
    def schema(self):
        if self.anthropic:
            return self.body["output_config"]["format"]["schema"]
        return self.body["response_format"]["json_schema"]["schema"]

    @property
    def dimensions(self):
        return list(self.schema["properties"])

    def section(self, title):
        mark = self.text.rsplit("\n", 1)[1].split()[0]
        return self.text.split(f"\n{mark} {title}\n")[1].split(f"\n\n{mark} ")[0]


@dataclass
class Said:
    """A model's reply. `ending` is stop, length or refusal."""

    text: str | None
    ending: str = "stop"
    model: str | None = None
    tokens: tuple[int, int] | None = None
    logprobs: list[dict[str, float]] | None = None
    """For each token, the probability of the one written and then of its rivals."""


def weighed(*tokens):
    """Return a reply with token probabilities. A token is text, or `{written: probability, rival: probability}`."""
    chances = [each if isinstance(each, dict) else {each: 1.0} for each in tokens]
    return Said("".join(next(iter(each)) for each in chances), logprobs=chances)


def _logprobs(call, said):
    if not (said.logprobs and call.body.get("logprobs")):
        return None
    tops = [
        [{"token": token, "logprob": math.log(chance), "bytes": list(token.encode())} for token, chance in each.items()]
        for each in said.logprobs
    ]
    return {"content": [top[0] | {"top_logprobs": top[: call.body["top_logprobs"]]} for top in tops]}


@dataclass
class Http:
    status: int
    body: dict | str = field(default_factory=lambda: {"error": {"message": "no"}})
    headers: dict = field(default_factory=dict)


class HangUp:
    """The server takes the request and closes the connection without a reply."""


def envelope(call, said):
    """`said` may also be `{dimension: value}`."""
    if isinstance(said, dict):
        said = json.dumps({name: {"evidence": f"It shows {value}.", "value": value} for name, value in said.items()})
    said = said if isinstance(said, Said) else Said(said)
    read, written = said.tokens or (len(json.dumps(call.body)) // 4, len(said.text or "") // 4)
    common = {"id": "r1", "model": said.model or call.body.get("model", "claude")}
    if call.anthropic:
        return common | {
            "type": "message",
            "role": "assistant",
            "content": [
                {"type": "thinking", "thinking": "…", "signature": ""},
                {"type": "text", "text": said.text or ""},
            ],
            "stop_reason": {"stop": "end_turn", "length": "max_tokens"}.get(said.ending, said.ending),
            "usage": {"input_tokens": read, "output_tokens": written},
        }
    refused = said.ending == "refusal"
    message = {"role": "assistant", "content": said.text, "refusal": "I cannot." if refused else None}
    return common | {
        "object": "chat.completion",
        "created": 0,
        "choices": [
            {
                "index": 0,
                "message": message,
                "finish_reason": "stop" if refused else said.ending,
                "logprobs": _logprobs(call, said),
            }
        ],
        "usage": {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written},
    }


class Server:
    """`answer` takes a `Call`, may be async, and gives `{dimension: value}`, text, `Said`, `Http` or `HangUp`."""

    def __init__(self, answer=None):
        self.answer, self.calls, self.active, self.most_active = answer, [], 0, 0
        self.files, self.batches, self.batches_end, self.batches_fail = {}, {}, True, False

    def __enter__(self):
        app = web.Application(client_max_size=300 * 1024**2)
        app.add_routes(
            [
                web.post("/v1/chat/completions", self._reply),
                web.post("/v1/messages", self._reply),
                web.post("/openai/v1/chat/completions", self._reply),  # Azure
                web.post("/openai/deployments/{deployment}/chat/completions", self._reply),
                web.post("/model/{model}/invoke", self._reply),  # Bedrock
                web.post("/v1/projects/{p}/locations/{l}/publishers/anthropic/models/{m}:rawPredict", self._reply),
                web.post("/v1/files", self._upload),
                web.get("/v1/files/{id}/content", self._download),
                web.post("/v1/batches", self._submit),
                web.post("/v1/messages/batches", self._submit),
                web.get("/v1/batches/{id}", self._batch),
                web.get("/v1/messages/batches/{id}", self._batch),
            ]
        )
        self._loop, self._runner = (
            asyncio.new_event_loop(),
            web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.1),
        )
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        asyncio.run_coroutine_threadsafe(self._runner.setup(), self._loop).result()
        site = web.TCPSite(self._runner, "127.0.0.1", 0, backlog=1024)
        asyncio.run_coroutine_threadsafe(site.start(), self._loop).result()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)

    def judge(self, provider="openai", **settings):
        """A judge's entry for judgekit.yaml."""
        model = "claude-haiku-5-5" if provider in ("anthropic", "bedrock", "vertex") else "gpt-6-luna"
        path = "" if provider in ("anthropic", "bedrock", "azure") else "/v1"
        return {"model": f"{provider}:{model}", "base_url": self.url + path, **settings}

    async def _answer(self, call):
        self.calls.append(call)
        self.active += 1
        self.most_active = max(self.most_active, self.active)
        try:
            said = self.answer(call)
            return await said if inspect.isawaitable(said) else said
        finally:
            self.active -= 1

    async def _reply(self, request):
        assert request.content_type == "application/json"
        call = Call(await request.json(), dict(request.headers), "chat/" not in request.path, request.path_qs)
        said = await self._answer(call)
        if isinstance(said, HangUp):
            request.transport.abort()
            return web.Response()
        if not isinstance(said, Http):
            return web.json_response(envelope(call, said))
        if isinstance(said.body, str):
            return web.Response(text=said.body, status=said.status, headers=said.headers, content_type="text/html")
        return web.json_response(said.body, status=said.status, headers=said.headers)

    def _keep(self, lines):
        self.files[name := f"file-{len(self.files)}"] = "".join(
            json.dumps(line, ensure_ascii=False) + "\n" for line in lines
        )
        return name

    async def _upload(self, request):
        form = await request.post()
        assert form["purpose"] == "batch"
        return web.json_response({"id": self._keep(map(json.loads, form["file"].file)), "object": "file"})

    async def _download(self, request):
        return web.Response(body=self.files[request.match_info["id"]].encode(), content_type="application/binary")

    async def _submit(self, request):
        body, name, anthropic = await request.json(), f"batch_{len(self.batches)}", "messages" in request.path
        entries = body["requests"] if anthropic else map(json.loads, self.files[body["input_file_id"]].split("\n")[:-1])
        good, bad = [], []
        for entry in entries:
            call = Call(entry["params" if anthropic else "body"], anthropic=anthropic)
            said = await self._answer(call)
            status, reply = (said.status, said.body) if isinstance(said, Http) else (200, envelope(call, said))
            failed = status != 200
            result = {"type": "errored", "error": reply} if failed else {"type": "succeeded", "message": reply}
            line = (
                {"result": result} if anthropic else {"response": {"status_code": status, "body": reply}, "error": None}
            )
            (bad if failed else good).append({"custom_id": entry["custom_id"], **line})
        ids = [line["custom_id"] for line in good + bad]
        assert len(set(ids)) == len(ids) and all(len(id_) <= 64 for id_ in ids)
        self.batches[name] = {
            "size": len(ids),
            "output_file_id": self._keep(good[::-1]),
            "error_file_id": self._keep(bad) if bad else None,
            "results_url": f"{self.url}/v1/files/{self._keep(bad + good[::-1])}/content",
        }
        return web.json_response({"id": name})

    async def _batch(self, request):
        name = request.match_info["id"]
        if name not in self.batches:
            return web.json_response({"error": {"message": "no such batch"}}, status=404)
        done = self.batches[name]["size"] if self.batches_end else 0
        state = {
            "id": name,
            "status": "completed" if self.batches_end else "in_progress",
            "processing_status": "ended" if self.batches_end else "in_progress",
            "request_counts": {"completed": done, "failed": 0, "succeeded": done, "errored": 0},
        }
        if self.batches_fail:
            return web.json_response(state | {"status": "failed", "errors": {"data": [{"message": "queue is full"}]}})
        return web.json_response(state | (self.batches[name] if self.batches_end else {}))
