"""Requests and replies of OpenAI's chat and Responses APIs and of Anthropic's, as people log them."""

import re
from typing import Any

from judgekit.core.transcript import as_text
from judgekit.formats.logs.findings import Findings, Numbered, Record
from judgekit.formats.logs.messages import Message, are_messages, as_messages, first_of, said

FORMAT = "transcripts"

_ROLES = {"system", "developer", "user", "assistant", "tool"}
_THREADS = ("conversation_id", "session_id", "thread_id", "trace_id", "run_id")
_SIGNS = {"request", "body", "params", "response", "result", "choices", "content"}
_ENVELOPE = {*_SIGNS, "input", "output", "output_text", "instructions", "text", "prompt", "conversation", "role"}
_SETTINGS = {"tools", "tool_choice", "object", "type", "custom_id", "method", "url"}

# In judgekit's own files `system` names what wrote the item, which no grader may see. Anthropic's is the prompt.
_NAME = re.compile(r"[!-~]+")
_PROMPT = re.compile(r"\n|[.!?:。]\s*$|^You\b|.{100}")


def read(records: Numbered, found: Findings) -> Numbered:
    """Yield each logged request and reply as an item. A record that is already an item passes through."""
    for number, record in records:
        if type(record) is not dict:
            record = {"messages": record} if are_messages(record) else record
        elif not _SIGNS.isdisjoint(record) or list in (type(record.get("input")), type(record.get("output"))):
            record = _exchange(record, found) or _with_system_prompt(record, found)
        elif "messages" in record:
            record = _with_system_prompt(record, found)
        yield number, record


def is_message(record: Record) -> bool:
    """Return whether the record is a single chat message, and not a whole reply or item."""
    whole_reply = "usage" in record
    own = not record.keys().isdisjoint(("messages", "input", "output"))
    return are_messages([record]) and str(record.get("role")) in _ROLES and not whole_reply and not own


def read_messages(records: Numbered, found: Findings) -> Numbered:
    """Yield the messages as one item, or as one for each conversation that they name."""
    threads: dict[str, tuple[int, list[Message]]] = {}
    for number, message in records:
        threads.setdefault(as_text(first_of(message, *_THREADS) or ""), (number, []))[1].append(message)
    for name, (number, messages) in threads.items():
        yield number, ({"id": name} if name else {}) | {"messages": messages}


def reply_in(reply: Any) -> list[Message]:
    """Return the messages of a model's reply, or none if this is not a reply."""
    if are_messages(reply):
        return as_messages(reply)
    if not isinstance(reply, dict):
        return []
    if isinstance(choices := reply.get("choices"), list) and choices and isinstance(choices[0], dict):
        message = choices[0].get("message")
        spoken = message and not message.get("content") and (message.get("audio") or {}).get("transcript")
        return [said("assistant", spoken)] if spoken else [message] if message else []
    if reply.get("role") == "assistant" and are_messages([reply]):
        return [{key: reply[key] for key in ("role", "content", "tool_calls", "refusal") if key in reply}]
    return as_messages(reply["output"]) if are_messages(reply.get("output")) else []


def _exchange(record: Record, found: Findings) -> Record | None:
    """Return the item for a logged request and its reply, or None if the record is neither."""
    wrapped = (record.get(key) for key in ("request", "body", "params"))
    request = next((each for each in wrapped if isinstance(each, dict) and each.keys() & {"messages", "input"}), record)
    reply = first_of(record, "response", "result")
    if isinstance(reply, dict):
        reply = first_of(reply, "body", "message") or reply  # a line of a batch's results
    error = reply.get("error") if isinstance(reply, dict) else None
    reply = reply if reply_in(reply) else record
    asked, answer = first_of(request, "messages", "input"), reply_in(reply)
    if not answer and request is record:
        plain = isinstance(record.get("output"), str) and are_messages(asked) and all("role" in each for each in asked)
        if plain or "messages" in record or not are_messages(asked):
            return None
    facts = reply if isinstance(reply, dict) else {}
    opening = [first_of(request, "instructions") or facts.get("instructions"), _system_prompt(request, found)]
    messages = [{"role": "system", "content": text} for text in opening if text]
    messages += as_messages(asked) if isinstance(asked, list) else [said("user", asked)] if asked else []
    if not answer and isinstance(text := first_of(record, "output", "output_text", "response"), str):
        answer = [said("assistant", text)]
    dropped = {*_ENVELOPE, *_SETTINGS, *(["system"] if opening[1] and request is record else [])}
    choice = facts["choices"][0] if answer and facts.get("choices") else facts
    cut_off = (facts.get("incomplete_details") or {}).get("reason")
    known = {
        "id": first_of(record, "custom_id", "id") or facts.get("id"),
        "model": facts.get("model") or request.get("model"),
        "stop_reason": "error" if error else first_of(choice, "finish_reason", "stop_reason") or cut_off,
        "error": error,
    }
    found.format = FORMAT
    kept = {key: value for key, value in record.items() if key not in dropped}
    return kept | {key: value for key, value in known.items() if value} | {"messages": messages + answer}


def _with_system_prompt(record: Record, found: Findings) -> Record:
    if not isinstance(record.get("messages"), list) or not (prompt := _system_prompt(record, found)):
        return record
    messages = [{"role": "system", "content": prompt}, *record["messages"]]
    return {key: value for key, value in record.items() if key != "system"} | {"messages": messages}


def _system_prompt(request: Record, found: Findings) -> Any:
    system = request.get("system")
    worded = (
        isinstance(system, str) and not _NAME.fullmatch(system) and ("max_tokens" in request or _PROMPT.search(system))
    )
    if not system or not (isinstance(system, list) or worded):
        return None
    found.remark("In {}, `system` is a prompt, and became the first message.", "item")
    return system
