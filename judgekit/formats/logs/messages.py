"""Other shapes of message, into the OpenAI chat shape that items are kept in."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

from judgekit.core.transcript import REASONING, TOOL_CALL, TOOL_RESULT, Turn, as_text, is_marked_failed
from judgekit.formats.logs.blocks import decoded

Message = dict[str, Any]

_ROLES = {"model": "assistant", "ai": "assistant", "human": "user"}
_PYDANTIC_ROLES = {"system-prompt": "system", "user-prompt": "user", "text": "assistant"}
_PYDANTIC_ROLES |= dict.fromkeys(["retry-prompt", "retry-feedback"], "feedback")
_FOREIGN = dict.fromkeys(["tool-call", "functionCall", "function_call", "toolUse"], "tool_call")
_FOREIGN |= dict.fromkeys(["tool-result", "functionResponse", "function_response", "toolResult"], "tool_call_response")
_FOREIGN["tool-error"] = "tool_call_response"
_BOOKKEEPING = {"type", "id", "call_id", "status", "name", "caller", "created_by", "encrypted_content"}
_RESULTS = ("output", "outputs", "results", "result", "error")
_MEDIA = {"image", "audio", "video", "document", "blob", "binary", "file", "image_url", "input_image", "input_audio"}
_MEDIA |= {"input_file", "computer_screenshot", "redacted_thinking"}
_BULKY = 2000  # characters, beyond which a block holds the picture itself and not its address


def said(role: str, content: Any) -> Message:
    """Return a message with this role and text."""
    return {"role": role, "content": as_text(content)}


def reasoned(text: Any) -> Iterator[Message]:
    """Yield a model's reasoning under a role of its own, since it is not what the assistant told anyone."""
    if text:
        yield said(REASONING, text)


def called(call_id: Any, name: Any, arguments: Any) -> Message:
    """Return an assistant message that makes one tool call."""
    function = {"name": str(name or ""), "arguments": "" if arguments is None else as_text(arguments)}
    return {"role": "assistant", "tool_calls": [{"id": str(call_id or ""), "type": "function", "function": function}]}


def answered(call_id: Any, content: Any, name: Any = "", *, failed: bool = False) -> Message:
    """Return the message that holds a tool's result."""
    blocks = isinstance(content, list) and all(isinstance(block, dict) and "text" in block for block in content)
    text = "" if content is None else content if blocks and content else as_text(content)
    known = {"name": name, "is_error": failed}
    return {"role": "tool", "tool_call_id": str(call_id or ""), "content": text} | {
        key: value for key, value in known.items() if value
    }


def message_of(turn: Turn) -> Message:
    """Return the message that is read back as this turn."""
    if turn.speaker == TOOL_CALL:
        return called(turn.call_id, turn.tool, turn.text)
    if turn.speaker == TOOL_RESULT:
        return answered(turn.call_id, turn.text, turn.tool, failed=turn.flagged)
    return said(turn.speaker, turn.text)


def are_messages(entries: Any) -> bool:
    """Return whether this is a conversation, and not some other list."""
    return (
        isinstance(entries, list)
        and all(isinstance(entry, dict) for entry in entries)
        and any(
            ("role" in entry and not entry.keys().isdisjoint(("content", "parts", "tool_calls")))
            or str(entry.get("type")).endswith(("_call", "_call_output"))
            for entry in entries
        )
    )


_PLAIN = {"role", "content", "name", "tool_calls", "tool_call_id"}


def as_messages(entries: Any) -> list[Message]:
    """Return a conversation as chat messages. OpenAI's and Anthropic's keep their shape.

    Raises:
        ValueError: The entries are no conversation.
    """
    messages: list[Message] = []
    instructions = None
    with suppress(AttributeError, LookupError, TypeError):
        if not isinstance(entries, list):
            raise TypeError
        if all(each.keys() <= _PLAIN and each.get("role") and type(each.get("content", "")) is str for each in entries):
            return [*entries]  # as most logs are, with nothing to convert
        for entry in chain.from_iterable(map(decoded, entries)):
            if entry.get("role") and not entry.get("parts") and not isinstance(entry.get("content"), list):
                messages.append(entry)
                continue
            if entry.get("instructions") not in (None, instructions):  # pydantic-ai repeats them in each request
                messages.append(said("system", instructions := entry["instructions"]))
            messages += _converted(_without_media(entry))
        return list(map(_with_error_flags, messages))
    raise ValueError('should be a list of objects that each have a role: [{"role": "user", "content": "…"}]')


def _with_error_flags(message: Message) -> Message:
    """Return the message with `is_error` on each tool result that is marked as failed in some other spelling.

    A judge is shown that flag and the result's content, and none of the other marks.
    """

    def flagged(result: Message) -> Message:
        return result | {"is_error": True} if not result.get("is_error") and is_marked_failed(result) else result

    if str(message["role"]).casefold() in ("tool", "function"):
        return flagged(message)
    if not isinstance(blocks := message.get("content"), list):
        return message
    return message | {"content": [flagged(block) if _is_result(block) else block for block in blocks]}


def _is_result(block: Any) -> bool:
    return isinstance(block, dict) and str(block.get("type")).endswith("tool_result")


def _without_media(value: Any) -> Any:
    """Return the value with each picture or recording replaced by its kind, since graders are shown text."""
    if isinstance(value, list):
        return list(map(_without_media, value))
    if not isinstance(value, dict):
        return value
    kind, source = str(value.get("type") or value.get("kind") or value.get("part_kind")), value.get("source")
    readable = isinstance(source, dict) and source.get("type") in ("text", "content")
    if kind in _MEDIA and not readable and len(as_text(value)) > _BULKY:
        return {"type": "text", "text": f"[{kind}]"}
    return value | {key: _without_media(value[key]) for key in ("content", "output", "parts") if key in value}


def _converted(entry: Message) -> Iterator[Message]:
    parts = entry.get("content") or entry.get("parts")
    foreign = isinstance(parts, list) and any(isinstance(part, dict) and _foreign(part) for part in parts)
    if foreign or (entry.get("parts") is not None and not entry.get("content")):
        role = str(entry.get("role") or "assistant")
        for part in parts or ():
            yield from _part(_ROLES.get(role, role), part if isinstance(part, dict) else {"text": part})
    elif entry.get("role"):
        yield entry
    elif entry["type"] in ("human", "ai", "tool", "system"):  # LangChain
        yield entry.get("data", entry) | {"role": _ROLES.get(entry["type"], entry["type"])}
    else:
        yield from _response_item(entry)


def _foreign(part: Message) -> tuple[str, Message] | None:
    """Return the kind and body of a tool call or result from Gemini, Bedrock or the AI SDK, else None.

    Read as mere text, such a call would escape the rules on tools.
    """
    if part.get("type") in ("tool-call", "tool-result", "tool-error"):
        return _FOREIGN[part["type"]], part
    return next(((kind, part[key]) for key, kind in _FOREIGN.items() if isinstance(part.get(key), dict)), None)


def _part(role: str, part: Message) -> Iterator[Message]:
    """Yield the messages for one part, as OpenTelemetry's gen_ai conventions or pydantic-ai write it."""
    kind, part = _foreign(part) or (str(part.get("type") or part.get("part_kind") or "text"), part)
    call_id = first_of(part, "tool_call_id", "toolCallId", "toolUseId", "id")
    name = first_of(part, "name", "tool_name", "toolName")
    text = part.get("content", part.get("text"))
    if kind.endswith(("tool_call", "tool-call")):
        yield called(call_id, name, first_of(part, "arguments", "args", "input", "server_tool_call"))
    elif kind.endswith(("tool_call_response", "tool-return")) or (kind == "retry-prompt" and name):
        result = first_of(part, "response", "result", "output", "content", "server_tool_call_response", "error")
        yield answered(call_id, result, name, failed=kind == "retry-prompt" or is_marked_failed(part))
    elif kind in ("reasoning", "thinking"):
        yield from reasoned(text)
    elif kind == "text" or kind in _PYDANTIC_ROLES:
        if text is not None or part.keys() - {"type"}:  # with only a type, its content was not recorded
            yield said(_PYDANTIC_ROLES[kind] if "part_kind" in part else role, part if text is None else text)
    elif "part_kind" not in part:
        yield said(role, part)


def _response_item(item: Message) -> Iterator[Message]:
    """Yield the messages for an item of OpenAI's Responses API. A built-in tool's call may hold its result too."""
    kind, call_id = item["type"], item.get("call_id") or item.get("id")
    own = {key: value for key, value in item.items() if key not in _BOOKKEEPING and value is not None}
    failed = is_marked_failed(item)
    if kind.endswith("_output"):
        yield answered(call_id, own.get("output", own.get("result", own)), item.get("name"), failed=failed)
    elif kind.endswith("_call") or kind == "program":
        results = [own.pop(key) for key in _RESULTS if key in own]
        yield called(
            call_id, item.get("name") or kind.removesuffix("_call"), own.get("arguments", own.get("input", own))
        )
        if results or failed:
            picture = kind == "image_generation_call" and not failed
            yield answered(call_id, "[image]" if picture else next(iter(results), None), failed=failed)
    elif kind == "reasoning":
        yield from reasoned("\n".join(part["text"] for part in own.get("content") or own.get("summary") or ()))
    elif own:
        yield said(kind.replace("_", " "), own)


def first_of(mapping: Any, *keys: str) -> Any:
    """Return the value of the first of these keys that has one, else None."""
    for key in keys:
        if key in mapping and mapping[key] is not None:
            return mapping[key]
    return None
