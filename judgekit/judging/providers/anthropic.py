"""Anthropic's Messages and Message Batches."""

from collections.abc import AsyncIterator, Mapping
from typing import Any

lazy import httpx2

from judgekit.judging.messages import Fault, Reply, Usage
from judgekit.judging.providers.failures import ending_fault
from judgekit.judging.providers.service import BatchState, Service
from judgekit.judging.spec import Model, Prompt


class Anthropic(Service):
    sdk_name, client_name = "anthropic", "AsyncAnthropic"
    path = "/v1/messages"
    batch_requests = 100_000

    @staticmethod
    def body(model: Model, prompt: Prompt, text: str) -> dict[str, Any]:
        body: dict[str, Any] = {"model": model.name, "max_tokens": model.max_tokens}
        if prompt.system:
            body["system"] = [{"type": "text", "text": prompt.system, "cache_control": {"type": "ephemeral"}}]
        body["messages"] = [{"role": "user", "content": text}]
        output: dict[str, Any] = {"effort": model.effort} if model.effort else {}
        if prompt.reply_schema:
            output["format"] = {"type": "json_schema", "schema": prompt.reply_schema}
        chosen = {"output_config": output or None, "temperature": model.temperature}  # in certificates of 0.1.0
        return body | {name: value for name, value in chosen.items() if value is not None} | model.extra

    @staticmethod
    def parse(body: Any) -> Reply:
        blocks = (body.get("content") or []) if body.get("stop_reason") else body["content"]
        text = "".join(block["text"] for block in blocks if block["type"] == "text")
        tokens, usage = body.get("usage") or {}, None
        if tokens.get("input_tokens") is not None and tokens.get("output_tokens") is not None:
            read, written = (int(tokens.get(f"cache_{name}_input_tokens") or 0) for name in ("read", "creation"))
            usage = Usage(int(tokens["input_tokens"]) + read + written, int(tokens["output_tokens"]), read, written)
        fault, cause = ending_fault(body.get("stop_reason") or "end_turn")
        return Reply(text, body.get("model") or "", fault, cause, usage)

    async def submit(self, bodies: Mapping[str, bytes]) -> str:
        entries = b",".join(b'{"custom_id":"%b","params":%b}' % (id_.encode(), body) for id_, body in bodies.items())
        response = await self.client.post(
            "/v1/messages/batches", cast_to=httpx2.Response, content=b'{"requests":[%b]}' % entries
        )
        return str(response.json()["id"])

    async def state(self, batch: str) -> BatchState:
        found = await self.client.messages.batches.retrieve(batch)
        counts = found.request_counts
        return BatchState(found.processing_status == "ended", counts.succeeded + counts.errored)

    async def results(self, batch: str) -> AsyncIterator[tuple[str, Reply]]:
        async for entry in await self.client.messages.batches.results(batch):
            result = entry.result.to_dict(warnings=False)
            if result["type"] == "succeeded":
                reply = self.batch_reply(result["message"])
            elif result["type"] == "errored":
                reply = self.batch_error(result["error"])
            else:
                reply = Reply(fault=Fault.SERVICE, cause=f"the batch did not run it: {result['type']}")
            yield entry.custom_id, reply
