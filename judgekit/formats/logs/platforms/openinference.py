"""OpenInference's attributes, under the names of the gen_ai conventions."""

import re
from typing import Any

from judgekit.formats.logs.findings import Record
from judgekit.formats.logs.platforms.steps import described

KIND = "openinference.span.kind"

_MESSAGE = re.compile(r"llm\.(input|output)_messages\.(\d+)\.message\.(.+)")
_TEXT = re.compile(r"contents\.(\d+)\.message_content\.text")
_SIDES = {"input": "prompt", "output": "completion"}
_OLDER = {"function_call_name": "function_call.name", "function_call_arguments_json": "function_call.arguments"}
_NESTED = re.compile(r"(attributes\.)?(attributes|context|result|input|output|tool|session|openinference|llm)(\..*)?")


def in_gen_ai(attributes: Record, name: str) -> Record:
    """Return a span's attributes, with its messages or its tool call under the gen_ai names too."""
    if KIND not in attributes or any(key.startswith("gen_ai.") for key in attributes):
        return attributes
    messages: Record = {}
    texts: dict[str, dict[int, str]] = {}
    for key, value in attributes.items():
        if found := _MESSAGE.fullmatch(key):
            place = f"gen_ai.{_SIDES[found[1]]}.{found[2]}"
            if block := _TEXT.fullmatch(found[3]):
                texts.setdefault(f"{place}.content", {})[int(block[1])] = value
            else:
                messages[f"{place}.{_OLDER.get(found[3], found[3])}"] = value
    messages |= {key: "\n".join(text for _, text in sorted(blocks.items())) for key, blocks in texts.items()}
    given, returned = (
        None if any(key.startswith(f"gen_ai.{_SIDES[side]}") for key in messages) else attributes.get(f"{side}.value")
        for side in _SIDES
    )
    own = described(attributes[KIND], attributes.get("tool.name") or name, given, returned) | {
        "gen_ai.request.model": attributes.get("llm.model_name"),
        "gen_ai.tool.call.id": attributes.get("tool_call.id"),
    }
    return attributes | messages | {key: value for key, value in own.items() if value not in (None, [])}


def dotted(value: Any, name: str = "") -> Record:
    """Return a span or an annotation with its nested parts under dotted names, as OpenTelemetry has them."""
    if isinstance(value, dict | list) and (not name or (_NESTED.fullmatch(name) and not name.endswith(".value"))):
        parts = value.items() if isinstance(value, dict) else enumerate(value)
        return {key: cell for part, each in parts for key, cell in dotted(each, f"{name}.{part}".lstrip(".")).items()}
    return {} if value is None else {name: value}
