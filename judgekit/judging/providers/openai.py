"""OpenAI's Chat Completions, which compatible servers speak too, and its Batch API."""

import json
import re
from collections.abc import AsyncIterator, Mapping
from typing import Any, ClassVar

from judgekit.core.families import family
from judgekit.judging.messages import Reply, Usage
from judgekit.judging.probabilities import ALTERNATIVES, tokens_of
from judgekit.judging.providers.failures import ending_fault
from judgekit.judging.providers.service import BatchState, Service
from judgekit.judging.spec import Model, Prompt

_ENDPOINT = "/v1/chat/completions"


class OpenAI(Service):
    sdk_name, client_name = "openai", "AsyncOpenAI"
    path = "/chat/completions"
    options: ClassVar[dict[str, Any]] = {"security": {"bearer_auth": True}}  # never the admin key
    batch_requests = 50_000
    has_probabilities = True

    @staticmethod
    def body(model: Model, prompt: Prompt, text: str) -> dict[str, Any]:
        body: dict[str, Any] = {"model": model.name, "messages": [], model.vendor.length_field: model.max_tokens}
        if prompt.system:
            body["messages"].append({"role": "system", "content": prompt.system})
            if _takes_breakpoints(model):  # left to itself it would cache up to the item's end, which is never reused
                explicit = {"mode": "explicit"}
                body["messages"][0]["content"] = [
                    {"type": "text", "text": prompt.system, "prompt_cache_breakpoint": explicit}
                ]
                body["prompt_cache_options"] = explicit
        body["messages"].append({"role": "user", "content": text})
        if prompt.reply_schema:
            schema = {"name": "verdicts", "strict": True, "schema": prompt.reply_schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        if model.provider == "openai" and (model.base_url is None or family(model.name) == "openai"):
            body["store"] = False
        if model.probabilities:
            body |= {"logprobs": True, "top_logprobs": ALTERNATIVES}
        chosen = {"temperature": model.temperature, "reasoning_effort": model.effort}
        return body | {name: value for name, value in chosen.items() if value is not None} | model.extra

    @staticmethod
    def parse(body: Any) -> Reply:
        choice = body["choices"][0]
        ending = choice.get("finish_reason")
        message = (choice.get("message") or {}) if ending else choice["message"]  # Gemini's filter leaves it out
        native = str(choice.get("native_finish_reason") or "")
        fault, cause = ending_fault("refusal" if message.get("refusal") else ending or "stop", native)
        text = message.get("content") or ""
        if isinstance(text, list):
            text = "".join(part["text"] for part in text if part["type"] == "text")
        tokens = tokens_of(text, logprobs) if (logprobs := (choice.get("logprobs") or {}).get("content")) else ()
        return Reply(text, body.get("model") or "", fault, cause, _usage(body.get("usage") or {}), tokens=tokens)

    @staticmethod
    def embedded_error(body: Any) -> Any:
        return Service.embedded_error(body) or body["choices"][0].get("error")  # OpenRouter puts it in either place

    async def submit(self, bodies: Mapping[str, bytes]) -> str:
        line = b'{"custom_id":"%b","method":"POST","url":"%b","body":%b}\n'
        content = b"".join(line % (id_.encode(), _ENDPOINT.encode(), body) for id_, body in bodies.items())
        file = await self.client.files.create(file=("requests.jsonl", content), purpose="batch")
        batch = await self.client.batches.create(input_file_id=file.id, endpoint=_ENDPOINT, completion_window="24h")
        return str(batch.id)

    async def state(self, batch: str) -> BatchState:
        found = await self.client.batches.retrieve(batch)
        done = found.request_counts.completed + found.request_counts.failed if found.request_counts else 0
        errors = [error.message or error.code for error in (found.errors and found.errors.data) or []]
        failure = self._quote((errors or ["no reason given"])[0]) if found.status == "failed" else ""
        return BatchState(found.status in ("completed", "failed", "expired", "cancelled"), done, failure)

    async def results(self, batch: str) -> AsyncIterator[tuple[str, Reply]]:
        found = await self.client.batches.retrieve(batch)
        for file in filter(None, [found.output_file_id, found.error_file_id]):
            # Not `iter_lines`, which also splits at the line separators that JSON text may hold.
            for line in filter(bytes.strip, (await self.client.files.content(file)).content.split(b"\n")):
                result = json.loads(line)
                if not (response := result.get("response")):
                    reply = self.batch_error(result)
                elif response["status_code"] == 200:
                    reply = self.batch_reply(response["body"])
                else:
                    reply = self.batch_error(response["body"], response["status_code"])
                yield result["custom_id"], reply


def _usage(tokens: dict[str, Any]) -> Usage | None:
    """Return the token counts, or None if they are not given. Gemini counts reasoning only in the total."""
    read, written, total = (tokens.get(f"{name}_tokens") for name in ("prompt", "completion", "total"))
    if read is None or (written is None and total is None):
        return None
    details = tokens.get("prompt_tokens_details") or {}
    cached = (int(details.get(name) or 0) for name in ("cached_tokens", "cache_write_tokens"))
    return Usage(int(read), max(int(written or 0), int(total or 0) - int(read)), *cached)


def _takes_breakpoints(model: Model) -> bool:
    """Return whether the model takes explicit cache breakpoints, as OpenAI's do from gpt-5.6."""
    version = re.match(r"gpt-(\d+)(?:\.(\d+))?", model.name)
    direct = model.provider == "openai" and model.base_url is None
    return direct and version is not None and (int(version[1]), int(version[2] or 0)) >= (5, 6)
