"""Messages in the OpenAI or the Anthropic shape, as one plain sequence of turns."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

TOOL_CALL, TOOL_RESULT = "tool call", "tool result"
REASONING, CITATIONS = "assistant reasoning", "assistant citations"
"""The roles of what goes with an assistant's reply, and is no part of it."""

_ERROR = re.compile(r"\s*(error|exception|traceback|failed|timeout|timed out)\b", re.IGNORECASE)
_PRINTED_FLAG = re.compile(r"\bis_?error'?[=:] ?True[)}]?\s*$", re.IGNORECASE)  # an MCP result, as Python prints it
_MAY_REPORT_ERROR = re.compile(r'error|"(status|success|outcome|return_code|execution-denied)"', re.IGNORECASE)
_ERROR_TYPES = ("tool_result_error", "tool-error", "error-text", "error-json", "execution-denied")
_NOT_DONE = ("failure", "incomplete", "denied", "interrupted", "retried", "skipped")
_WRAPPERS = ("content", "text", "json", "result", "output", "response")
_MAX_WRAPPERS = 8
_FENCE = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)


class Turn(NamedTuple):
    """One text, tool call or tool result of a transcript."""

    speaker: str
    """A role, `TOOL_CALL`, `TOOL_RESULT`, or the type of a block that is none of these."""
    text: str
    tool: str = ""
    failed: bool = False
    """The result has `is_error`. This alone is rendered, so widening it would change the versions of stored items."""
    call_id: str = ""
    """What pairs a tool's result with its call."""
    flagged: bool = False
    """The result's message or blocks mark it as an error, in any protocol's spelling."""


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
        """The arguments by name. Empty if they were not a JSON object."""
        data = structure(self.text or "")
        return data if isinstance(data, dict) else {}

    @cached_property
    def failed(self) -> bool:
        """Whether the result is marked as an error, begins like one, or is JSON that reports one."""
        text = self.result or ""
        data = structure(text) if _MAY_REPORT_ERROR.search(text) else None
        reported = isinstance(data, dict) and _reports_error(data)
        return bool(self.flagged or reported or _ERROR.match(text) or holds_error(data or text))


def is_marked_failed(message: Mapping[str, Any]) -> bool:
    """Return whether the message or block that carries a tool's result says that the call failed.

    That is `is_error` (Anthropic), `isError` (MCP), `status` (Bedrock, LangChain, OpenAI's Responses), `outcome`
    (pydantic-ai), or an `error` beside the content.
    """
    if message.keys() <= {"role", "content", "tool_call_id", "name"}:  # as nearly all are
        return False
    states = (str(message.get(key)).casefold() for key in ("status", "outcome"))
    return _has_error_mark(message) or _reports_error(message) or any(s in _NOT_DONE or _ERROR.match(s) for s in states)


def holds_error(result: Any, depth: int = 0) -> bool:
    """Return whether a tool's result, or what it wraps, is a protocol's own error object.

    A `status` or an `error` further in is not one: a list of failed jobs is a result like any other.
    """
    if depth > _MAX_WRAPPERS:
        return False
    if isinstance(result, str):
        data = structure(result) if _MAY_REPORT_ERROR.search(result) else None
        return bool(_PRINTED_FLAG.search(result[-40:])) if data is None else holds_error(data, depth + 1)
    if isinstance(result, dict):
        return _has_error_mark(result) or any(holds_error(result[key], depth + 1) for key in _WRAPPERS if key in result)
    return isinstance(result, list) and any(holds_error(each, depth + 1) for each in result)


def _has_error_mark(data: Mapping[str, Any]) -> bool:
    """Return whether this has an error flag or type, or is a provider's shell that timed out or exited nonzero."""
    kind, outcome = str(data.get("type")), data.get("outcome")
    return bool(
        any(str(data[key]).casefold() in ("true", "1") for key in ("is_error", "isError") if key in data)
        or kind.endswith(_ERROR_TYPES)
        or (kind.endswith("code_execution_result") and data.get("return_code"))
        or (isinstance(outcome, dict) and (outcome.get("type") == "timeout" or outcome.get("exit_code")))
    )


def _reports_error(data: Mapping[str, Any]) -> bool:
    return bool(data.get("error") or data.get("success") is False or _ERROR.match(str(data.get("status", ""))))


def calls_among(sequence: Iterable[Turn | None]) -> dict[int, Call]:
    """Return each tool call with its result, keyed by its position in the sequence."""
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
            call.result, call.flagged, call.answered_after = turn.text, turn.flagged, steps
    return calls


def structure(text: str) -> Any:
    """Return the object or array that the text is as JSON, or None if it is neither."""
    try:
        return json.loads(text) if text.lstrip()[:1] in ("{", "[") else None
    except ValueError, RecursionError:
        return None


def unfenced(text: str) -> str:
    """Return the text without the Markdown fence around it, if the whole of it is one."""
    fence = _FENCE.fullmatch(text.strip())
    return fence[1] if fence else text


def as_text(value: Any) -> str:
    """Return text as it is, and any other value as JSON."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def turns(messages: list[dict[str, Any]]) -> Iterator[Turn]:
    """Yield every text, tool call and tool result, in order. A block of unknown type is kept as JSON."""
    tools: dict[str, str] = {}

    def call(entry: dict[str, Any]) -> Turn:
        if not isinstance(inner := entry.get("function"), dict) and not isinstance(inner := entry.get("custom"), dict):
            inner = entry
        arguments = inner.get("arguments", inner.get("input", inner.get("args", inner)))
        call_id = str(entry.get("id"))
        tools[call_id] = str(inner.get("name") or "")
        return Turn(TOOL_CALL, as_text(arguments), tools[call_id], call_id=call_id)

    def result(call_id: Any, source: dict[str, Any]) -> Turn:
        text, shown = source.get("content"), bool(source.get("is_error"))
        flagged = shown or is_marked_failed(source)
        if not isinstance(text, str):
            flagged = flagged or holds_error(text)
            text = "\n".join(as_text(block.get("text", block)) for block in _blocks(text))
        name = tools.get(str(call_id)) or str(source.get("name") or "")
        return Turn(TOOL_RESULT, text, name, shown, str(call_id), flagged)

    for message in messages:
        role = str(message["role"]).casefold()
        if role in ("tool", "function"):
            yield result(message.get("tool_call_id"), message)
            continue
        if len(message) == 2 and type(text := message.get("content")) is str:  # as most are
            yield from [Turn(role, text)] * bool(text)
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
