"""Asking a server without the fields that it refuses. A certificate names those fields, so it replays this exactly."""

import json
from collections.abc import Collection
from enum import StrEnum
from typing import Any

from judgekit.core.digest import as_json
from judgekit.judging.spec import Model

_FEW_ALTERNATIVES = 5  # the least that a server with a limit on top_logprobs is known to take


class Field(StrEnum):
    """A part of a request that judgekit adds of its own accord, and can do without. The names are in certificates."""

    MAX_COMPLETION_TOKENS = "max_completion_tokens"
    JSON_SCHEMA = "json_schema"
    JSON_OBJECT = "json_object"
    STORE = "store"
    TOP_LOGPROBS = "top_logprobs"


def adapted(body: bytes, refused: Collection[str]) -> bytes:
    """Return a request's body with something else in place of each refused field."""
    if not refused:
        return body
    fields = json.loads(body)
    if Field.MAX_COMPLETION_TOKENS in refused and "max_completion_tokens" in fields:
        fields["max_tokens"] = fields.pop("max_completion_tokens")
    if Field.JSON_SCHEMA in refused:
        _describe_schema(fields)
    if Field.JSON_OBJECT in refused:
        fields.pop("response_format", None)
    if Field.STORE in refused:
        fields.pop("store", None)
    if Field.TOP_LOGPROBS in refused and "top_logprobs" in fields:
        fields["top_logprobs"] = _FEW_ALTERNATIVES
    return as_json(fields).encode()


def field_to_drop(model: Model, sent: bytes, suspects: Collection[Field]) -> Field | None:
    """Return the first of the `suspects` that the request had, or None. What the user set is never dropped."""
    fields = {name: value for name, value in json.loads(sent).items() if name not in model.extra}
    reply_format = fields.get("response_format") or fields.get("output_config", {}).get("format") or {}
    if fields.get("top_logprobs") == _FEW_ALTERNATIVES:
        del fields["top_logprobs"]
    return next((field for field in suspects if field in fields or field == reply_format.get("type")), None)


def _describe_schema(fields: dict[str, Any]) -> None:
    """Move the reply's schema into the system prompt, and ask for any JSON object where the protocol can."""
    lead = "The reply is JSON that fits this schema: "
    if schema := fields.get("response_format", {}).get("json_schema"):
        fields["response_format"], messages = {"type": "json_object"}, fields["messages"]
        own = messages.pop(0)["content"] if messages[0]["role"] == "system" else ""
        words = lead + json.dumps(schema["schema"], ensure_ascii=False)
        content = [*own, {"type": "text", "text": words}] if isinstance(own, list) else f"{own}\n\n{words}".strip()
        messages.insert(0, {"role": "system", "content": content})
    elif schema := fields.get("output_config", {}).pop("format", None):
        words = lead + json.dumps(schema["schema"], ensure_ascii=False)
        fields["system"] = [*fields.get("system", ()), {"type": "text", "text": words}]
        if not fields["output_config"]:
            del fields["output_config"]
