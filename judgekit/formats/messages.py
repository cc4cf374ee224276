"""Other shapes of message, into the OpenAI chat shape that items are kept in."""

from collections.abc import Iterator
from typing import Any

from judgekit.core.transcript import as_text

Message = dict[str, Any]

_ROLES = {"model": "assistant", "ai": "assistant", "human": "user"}
_PYDANTIC_ROLES = {"system-prompt": "system", "user-prompt": "user", "retry-prompt": "user", "text": "assistant"}
_BOOKKEEPING = {"type", "id", "call_id", "status", "name", "caller", "created_by", "encrypted_content"}
_RESULTS = ("output", "outputs", "results", "result", "error")
_MEDIA = {"image", "audio", "video", "document", "blob", "binary", "file"}


def said(role: str, content: Any) -> Message:
    return {"role": role, "content": as_text(content)}


def reasoned(text: Any) -> Iterator[Message]:
    """Under a role of its own, since it is not what the assistant told anyone."""
    if text:
        yield said("assistant reasoning", text)


def called(call_id: Any, name: Any, arguments: Any) -> Message:
    function = {"name": str(name or ""), "arguments": "" if arguments is None else as_text(arguments)}
    return {"role": "assistant", "tool_calls": [{"id": str(call_id or ""), "type": "function", "function": function}]}


def answered(call_id: Any, content: Any, name: Any = "", *, failed: bool = False) -> Message:
    blocks = isinstance(content, list) and all(isinstance(block, dict) and "text" in block for block in content)
    text = "" if content is None else content if blocks and content else as_text(content)
    known = {"name": name, "is_error": failed}
    return {"role": "tool", "tool_call_id": str(call_id or ""), "content": text} | {
        key: value for key, value in known.items() if value
    }


def attached(role: str, kind: str, content: Any) -> Message:
    """Judges and experts are shown text, so a picture or a recording is only named."""
    return said(role, f"[{kind}]" if kind in _MEDIA else content)


def are_messages(entries: Any) -> bool:
    """Whether this is a conversation, and not some other list."""
    return (
        isinstance(entries, list)
        and all(isinstance(entry, dict) for entry in entries)
        and any(
            ("role" in entry and not entry.keys().isdisjoint(("content", "parts", "tool_calls")))
            or str(entry.get("type")).endswith(("_call", "_call_output"))
            for entry in entries
        )
    )


def as_messages(entries: Any) -> list[Message]:
    """OpenAI's chat messages and Anthropic's stay as they are. Raises ValueError for what is no conversation."""
    try:
        for entry in entries:
            if not entry.get("role") or entry.get("parts"):
                return [message for entry in entries for message in _converted(entry)]
        if isinstance(entries, list):
            return entries
    except (AttributeError, LookupError, TypeError):
        pass
    raise ValueError('should be a list of objects that each have a role: [{"role": "user", "content": "…"}]')


def _converted(entry: Message) -> Iterator[Message]:
    if entry.get("parts") is not None and not entry.get("content"):
        role = str(entry.get("role") or "assistant")
        for part in entry["parts"]:
            yield from _part(_ROLES.get(role, role), part if isinstance(part, dict) else {"text": part})
    elif entry.get("role"):
        yield entry
    else:
        yield from _response_item(entry)


def _part(role: str, part: Message) -> Iterator[Message]:
    """As OpenTelemetry's gen_ai conventions write them, or pydantic-ai."""
    kind = str(part.get("type") or part.get("part_kind") or "text")
    call_id, name = part.get("tool_call_id") or part.get("id"), part.get("name") or part.get("tool_name")
    text = part.get("content", part.get("text"))
    if kind.endswith(("tool_call", "tool-call")):
        yield called(call_id, name, first_of(part, "arguments", "args", "server_tool_call"))
    elif kind.endswith(("tool_call_response", "tool-return")) or (kind == "retry-prompt" and name):
        result = first_of(part, "response", "result", "content", "server_tool_call_response")
        yield answered(call_id, result, name, failed=kind == "retry-prompt" or part.get("outcome") == "failed")
    elif kind in ("reasoning", "thinking"):
        yield from reasoned(text)
    elif kind == "text" or kind in _PYDANTIC_ROLES:
        if text is not None or part.keys() - {"type"}:  # with only a type, its content was not recorded
            yield said(_PYDANTIC_ROLES[kind] if "part_kind" in part else role, part if text is None else text)
    elif "part_kind" not in part or kind in _MEDIA:
        yield attached(role, kind, part)


def _response_item(item: Message) -> Iterator[Message]:
    """An item of OpenAI's Responses API. A call of one of OpenAI's own tools may hold its result too."""
    kind, call_id = item["type"], item.get("call_id") or item.get("id")
    own = {key: value for key, value in item.items() if key not in _BOOKKEEPING and value is not None}
    failed = item.get("status") == "failed" or bool(own.get("error"))
    if kind.endswith("_output"):
        yield answered(call_id, own.get("output", own.get("result", own)), item.get("name"), failed=failed)
    elif kind.endswith("_call") or kind == "program":
        results = [own.pop(key) for key in _RESULTS if key in own]
        yield called(
            call_id, item.get("name") or kind.removesuffix("_call"), own.get("arguments", own.get("input", own))
        )
        if results:
            picture = kind == "image_generation_call" and not failed
            yield answered(call_id, "[image]" if picture else results[0], failed=failed)
    elif kind == "reasoning":
        yield from reasoned("\n".join(part["text"] for part in own.get("content") or own.get("summary") or ()))
    elif own:
        yield said(kind.replace("_", " "), own)


def first_of(mapping: Any, *keys: str) -> Any:
    for key in keys:
        if key in mapping and mapping[key] is not None:
            return mapping[key]
    return None
