"""What one span says of a conversation, under OpenTelemetry's gen_ai conventions, old and new."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from judgekit.core.transcript import is_marked_failed, structure
from judgekit.formats.logs.chat import reply_in
from judgekit.formats.logs.findings import Record
from judgekit.formats.logs.messages import Message, are_messages, as_messages, first_of, said


def _tool_keys(*words: str) -> tuple[str, ...]:
    return tuple(
        prefix + word for prefix in ("gen_ai.tool.call.", "gen_ai.tool.", "tool.", "tool_", "") for word in words
    )


_NAME = ("gen_ai.tool.name", "gen_ai.tool.call.name", "tool.name", "tool_name", "toolName", "tool", "name")
_CALL_ID = ("gen_ai.tool.call.id", "gen_ai.tool.call_id", "tool_call_id", "toolCallId", "call_id")
_ARGUMENTS = (*_tool_keys("arguments", "args", "input", "parameters"), "gcp.vertex.agent.tool_call_args", "input.value")
_RESULT = (*_tool_keys("result", "output", "response"), "gcp.vertex.agent.tool_response", "output.value")

_FINISHED = ("gen_ai.response.finish_reasons", "gen_ai.completion.0.finish_reason", "llm.finish_reason")
_SPOKEN = ("gen_ai.prompt", "gen_ai.completion", "gen_ai.input", "gen_ai.output", "gen_ai.system_instructions")
_BLOCK = {"type", "text", "toolUse", "toolResult"}
_INDEXED = re.compile(r"gen_ai\.(prompt|completion)\.(\d+)\.(?:message\.)?(?:tool_calls\.(\d+)\.)?(?:function\.)?(.+)")
_RULING = re.compile(r"(?:(?:gen.ai|agent|human|tool)[._ ])?(?:policy|approval)(?:[._ ]|$)", re.IGNORECASE)
_BOOKKEEPING = re.compile(
    r"(run|span|parent|parent_?span|trace)_?id|event(_?type)?|timestamp|ts|time|at", re.IGNORECASE
)
_MESSAGE_EVENT = re.compile(r"gen_ai\.(system|user|assistant|tool)\.message")


@dataclass
class Span:
    """One span of a trace, whichever exporter wrote it."""

    trace: str
    id: str
    parent: str
    name: str
    start: float
    end: float
    attributes: Record
    error: str | None = None
    """None unless it failed."""
    events: list[tuple[str, Record]] = field(default_factory=list)

    @cached_property
    def tool(self) -> str | None:
        """The tool's name, if the span is a call of one."""
        operation = self.attributes.get("gen_ai.operation.name")
        if not operation and is_ruling(self.name):
            return None
        if operation == "execute_tool" or self.name.startswith("execute_tool"):
            return named_tool(self.attributes) or self.name.removeprefix("execute_tool").strip() or "unnamed"
        return None if operation else self.attributes.get("gen_ai.tool.name")

    @property
    def call_id(self) -> str:
        return str(first_of(self.attributes, *_CALL_ID) or "")

    @property
    def arguments(self) -> Any:
        return first_of(self.attributes, *_ARGUMENTS)

    @property
    def result(self) -> Any:
        found = first_of(self.attributes, *_RESULT)
        if found is not None or not self.failed:
            return found
        raised = (attributes.get("exception.message") for _, attributes in self.events)
        return self.error or next(filter(None, raised), None) or self.attributes.get("error.type")

    @property
    def failed(self) -> bool:
        return self.error is not None or bool(self.attributes.get("error.type"))

    @property
    def finish_reason(self) -> str | None:
        """Why a model stopped writing, if the span is a call of one and says so."""
        if "gen_ai.output.messages" in self.attributes:
            messages = _parsed(self.attributes["gen_ai.output.messages"])
        else:
            messages = [body for name, body in self.events if name == "gen_ai.choice"]
        last = messages[-1] if isinstance(messages, list) and messages and isinstance(messages[-1], dict) else {}
        reasons = _parsed(first_of(self.attributes, *_FINISHED) or last.get("finish_reason"))
        reason = next(iter(reasons), None) if isinstance(reasons, list) else reasons
        return reason if isinstance(reason, str) else None

    def ruling(self) -> Record | None:
        """Return what a policy check or an approval says, or None if the span is neither."""
        if self.tool is not None or not is_ruling(self.name):
            return None
        own = {key: value for key, value in self.attributes.items() if not _BOOKKEEPING.fullmatch(key)}
        return {"event": self.name.replace(" ", ".")} | own

    def exchange(self) -> tuple[list[Message], list[Message]]:
        """Return the input messages and the output messages of a model or an agent."""
        known = {key: value for _, attributes in self.events for key, value in attributes.items()} | self.attributes
        if not self.events and not any(key.startswith(_SPOKEN) for key in known):
            return [], []
        system = _parsed(known.get("gen_ai.system_instructions"))
        opening = _messages([{"role": "system", "parts": system}] if isinstance(system, list) else system, "system")
        indexed = _indexed(known)
        asked = _messages(first_of(known, "gen_ai.input.messages", "gen_ai.prompt"), "user") or indexed["prompt"]
        given = _messages(first_of(known, "gen_ai.output.messages", "gen_ai.completion"), "assistant")
        told = [(match[1], body) for name, body in self.events if (match := _MESSAGE_EVENT.fullmatch(name))]
        chosen = [body for name, body in self.events if name == "gen_ai.choice"]
        return (
            opening + (asked or [each for role, body in told for each in _event(role, body)]),
            given or indexed["completion"] or [each for body in chosen for each in _event("assistant", body)],
        )


def is_ruling(name: str) -> bool:
    """Return whether a span or an event is a policy check or an approval, such as `approval.requested`."""
    return bool(_RULING.match(name))


def named_tool(attributes: Record) -> str | None:
    """Return the tool's name in a span's attributes, if it has one."""
    name = first_of(attributes, *_NAME)
    return name if isinstance(name, str) else None


def _parsed(value: Any) -> Any:
    """Return an attribute's value, parsed if it is JSON: an attribute cannot hold a mapping."""
    if isinstance(value, str):
        return value if (parsed := structure(value)) is None else parsed
    return list(value) if isinstance(value, tuple) else value


def _messages(value: Any, role: str) -> list[Message]:
    parsed = _parsed(value)
    parsed = parsed["messages"] if isinstance(parsed, dict) and are_messages(parsed.get("messages")) else parsed
    if are_messages(parsed):
        return as_messages(parsed)
    return [] if parsed in (None, "", []) else reply_in(parsed) or [said(role, value)]


def _indexed(attributes: Record) -> dict[str, list[Message]]:
    """Return the prompt and completion messages in attributes such as gen_ai.prompt.0.role."""
    fields: dict[tuple[str, int], Record] = {}
    calls: dict[tuple[str, int], dict[int, Record]] = {}
    for key, value in attributes.items():
        if match := _INDEXED.fullmatch(key):
            place, name = (match[1], int(match[2])), match[4].removeprefix("tool_call.").removeprefix("function.")
            own = fields.setdefault(place, {})
            legacy = name.startswith("function_call.")
            call = calls.setdefault(place, {}).setdefault(int(match[3] or 0), {}) if match[3] or legacy else own
            call[name.removeprefix("function_call.")] = value
    found: dict[str, list[Message]] = {"prompt": [], "completion": []}
    for place, own in sorted(fields.items()):
        found[place[0]].append(
            {
                "role": own.get("role") or ("user" if place[0] == "prompt" else "assistant"),
                "content": _content(own.get("role"), own.get("content")),
                "tool_call_id": own.get("tool_call_id"),
                **_error_flag(own),
                "tool_calls": [{"arguments": ""} | call for _, call in sorted(calls.get(place, {}).items())],
            }
        )
    return {side: as_messages(messages) for side, messages in found.items()}


def _event(role: str, attributes: Record) -> list[Message]:
    body = _parsed(first_of(attributes, "gen_ai.event.content", "body"))
    body = body if isinstance(body, dict) else attributes
    message = _parsed(body.get("message", body))
    message = message if isinstance(message, dict) else {"content": message}
    calls = _parsed(message.get("tool_calls", body.get("tool_calls")))
    own = {"content": _content(role, message.get("content")), "tool_call_id": message.get("id"), "tool_calls": calls}
    return as_messages([{"role": role, **own, **_error_flag(message)}])


def _error_flag(message: Record) -> Record:
    return {"is_error": True} if is_marked_failed(message) else {}


def _content(role: str | None, written: Any) -> Any:
    """Return a message's content, with JSON blocks parsed. A tool's result stays as it was written."""
    parsed = _parsed(written)
    blocks = isinstance(parsed, list) and all(isinstance(each, dict) and each.keys() & _BLOCK for each in parsed)
    return parsed if blocks and parsed and role != "tool" else written
