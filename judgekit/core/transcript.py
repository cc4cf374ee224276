"""Messages in the OpenAI or the Anthropic shape, as one plain sequence of turns."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

TOOL_CALL, TOOL_RESULT = "tool call", "tool result"

_ERROR = re.compile(r"\s*(error|exception|traceback|failed|timeout|timed out)\b", re.IGNORECASE)
_FENCE = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)


class Turn(NamedTuple):
    speaker: str
    """A role, `TOOL_CALL`, `TOOL_RESULT`, or the type of a block that is none of these."""
    text: str
    tool: str = ""
    failed: bool = False
    call_id: str = ""
    """What pairs a tool's result with its call."""


@dataclass
class Call:
    """A tool call with its result. Steps count from 1; a result whose call is not in the transcript has step 0."""

    step: int
    tool: str
    text: str | None
    """The arguments as they were written."""
    result: str | None = None
    flagged: bool = False
    answered_after: int = 0
    """How many calls had been made when its result came."""

    @cached_property
    def arguments(self) -> dict[str, Any]:
        data = structure(self.text or "")
        return data if isinstance(data, dict) else {}

    @cached_property
    def failed(self) -> bool:
        """It is marked as an error, begins like one, or is JSON with an `error` or such a `status`."""
        text = self.result or ""
        data = structure(text) if '"error"' in text or '"status"' in text else None
        said = isinstance(data, dict) and (data.get("error") or _ERROR.match(str(data.get("status", ""))))
        return bool(self.flagged or said or _ERROR.match(text))


def calls_among(sequence: Iterable[Turn | None]) -> dict[int, Call]:
    """By its place in the sequence, each tool call with its result."""
    calls: dict[int, Call] = {}
    unanswered: dict[str, list[Call]] = {}
    steps = 0
    for place, turn in enumerate(sequence):
        if turn and turn.speaker == TOOL_CALL:
            calls[place] = Call(steps := steps + 1, turn.tool, turn.text)
            unanswered.setdefault(turn.call_id, []).append(calls[place])
        elif turn and turn.speaker == TOOL_RESULT:
            waiting = unanswered.get(turn.call_id)
            call = waiting.pop(0) if waiting else calls.setdefault(place, Call(0, turn.tool, None))
            call.result, call.flagged, call.answered_after = turn.text, turn.failed, steps
    return calls


def structure(text: str) -> Any:
    """The object or array that the text is as JSON, else None."""
    try:
        return json.loads(text) if text.lstrip()[:1] in ("{", "[") else None
    except ValueError, RecursionError:
        return None


def unfenced(text: str) -> str:
    """What is inside, if the whole text is one Markdown fence."""
    fence = _FENCE.fullmatch(text.strip())
    return fence[1] if fence else text


def as_text(value: Any) -> str:
    """Text as it is, and anything else as JSON."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def turns(messages: list[dict[str, Any]]) -> Iterator[Turn]:
    """Every text, tool call and tool result, in order. What is not understood is kept as JSON."""
    tools: dict[str, str] = {}

    def call(entry: dict[str, Any]) -> Turn:
        inner = next(each for each in (entry.get("function"), entry.get("custom"), entry) if isinstance(each, dict))
        arguments = inner.get("arguments", inner.get("input", inner.get("args", inner)))
        call_id = str(entry.get("id"))
        tools[call_id] = str(inner.get("name") or "")
        return Turn(TOOL_CALL, as_text(arguments), tools[call_id], call_id=call_id)

    def result(call_id: Any, source: dict[str, Any]) -> Turn:
        text = source.get("content")
        if not isinstance(text, str):
            text = "\n".join(as_text(block.get("text", block)) for block in _blocks(text))
        name = tools.get(str(call_id)) or str(source.get("name") or "")
        return Turn(TOOL_RESULT, text, name, bool(source.get("is_error")), str(call_id))

    for message in messages:
        role = str(message["role"]).casefold()
        if role in ("tool", "function"):
            yield result(message.get("tool_call_id"), message)
            continue
        for block in _blocks(message.get("content")) + _blocks(message.get("refusal")):
            kind = str(block.get("type"))  # a provider's own tools have types such as server_tool_use
            if kind.endswith(("tool_use", "tool_call", "function_call")):
                yield call(block)
            elif kind.endswith("tool_result"):
                yield result(block.get("tool_use_id"), block)
            elif "text" in block:
                yield Turn(role, as_text(block["text"]))
            else:
                yield Turn(f"{role} {block.get('type', 'data')}", as_text(block))
        yield from map(call, _blocks(message.get("tool_calls")) + _blocks(message.get("function_call")))


def _blocks(content: Any) -> list[dict[str, Any]]:
    if content is None or content == "":
        return []
    parts = content if isinstance(content, list) else [content]
    return [part if isinstance(part, dict) else {"text": part} for part in parts]
