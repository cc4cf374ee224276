"""What the platforms share: a step with a kind, an input and an output, as a span under the gen_ai conventions."""

from typing import Any

from judgekit.core.transcript import as_text, structure
from judgekit.formats.logs.chat import reply_in
from judgekit.formats.logs.findings import Record
from judgekit.formats.logs.gen_ai import Span
from judgekit.formats.logs.messages import Message, answered, are_messages, as_messages, called, first_of, said
from judgekit.formats.logs.times import seconds
from judgekit.formats.logs.traces import GRADED_SPANS, GRADER, without_graders

_OPERATION = "gen_ai.operation.name"
_KINDS = dict.fromkeys(["llm", "generation", "chat_model"], "chat") | {"tool": "execute_tool"}
_KINDS |= dict.fromkeys(["evaluator", "score", "review", "classifier", "facet", "automation"], GRADER)
_ENDS = "judgekit.ends"
_ROLES = {"human": "user", "ai": "assistant", "aimessagechunk": "assistant", "system": "system", "tool": "tool"}
_TEXTS = {
    "user": ("input", "question", "query", "prompt", "message", "text"),
    "assistant": ("output", "answer", "response", "result", "content", "text"),
}


def described(kind: Any, name: Any, given: Any, returned: Any) -> Record:
    """Return the attributes of a step. Only a model's and a tool's are part of the transcript, and the outermost."""
    operation = _KINDS.get(str(kind).lower(), "step")
    if operation == "execute_tool":
        result = returned["output"] if isinstance(returned, dict) and returned.keys() == {"output"} else returned
        reply = result if isinstance(result, dict) and result.get("tool_call_id") else {"content": result}
        own = {
            "gen_ai.tool.name": name,
            "gen_ai.tool.call.arguments": given,
            "gen_ai.tool.call.result": reply["content"],
        }
        return {_OPERATION: operation, "gen_ai.tool.call.id": reply.get("tool_call_id"), **own}
    if operation == "chat":
        reply = _parsed(returned)
        choice = (reply.get("choices") or [reply])[0] if isinstance(reply, dict) else {}
        ended = {"gen_ai.response.finish_reasons": first_of(choice, "finish_reason", "stop_reason")}
        return {_OPERATION: operation, **ended, **_exchange(given, returned)}
    return {_OPERATION: operation, _ENDS: (given, returned)}


def step(ids: tuple[Any, Any, Any], name: Any, times: tuple[Any, Any], error: Any, attributes: Record) -> Span:
    """Return a span. `ids` are its trace's, its own and its parent's; `error` is None unless it failed."""
    trace, own, parent = (str(each or "") for each in ids)
    start = seconds(times[0])
    known = {key: value for key, value in attributes.items() if value is not None}
    cause = None if error is None else as_text(error)
    return Span(trace, own, parent, str(name or ""), start, seconds(times[1]) or start, known, cause)


def with_ends(spans: list[Span]) -> list[Span]:
    """Return a trace's spans, with what its outermost step was asked and what it answered as messages.

    It also notes the spans whose scores are of the whole trace: that step, and the model call if there is only one.
    """
    spans = without_graders(spans)
    ids = {span.id for span in spans}
    roots = [span for span in spans if span.parent not in ids]
    calls = [span.id for span in spans if span.attributes.get(_OPERATION) == "chat"]
    for root in roots:
        if _ENDS in root.attributes:
            root.attributes |= _exchange(*root.attributes[_ENDS])
        root.attributes[GRADED_SPANS] = sorted({*(span.id for span in roots), *(calls if len(calls) == 1 else ())})
    return spans


def conversation(value: Any, role: str) -> list[Message]:
    """Return an input or an output as messages. What is no conversation is one message, with this role."""
    value = _parsed(value)
    if isinstance(value, dict):
        if value.keys() == {"args", "kwargs"}:
            return conversation(
                value["kwargs"] or (value["args"][0] if len(value["args"]) == 1 else value["args"]), role
            )
        if generations := value.get("generations"):
            first = _unnested(generations)[0]
            return conversation([first["message"]] if first.get("message") else first.get("text"), role)
        if isinstance(value.get("messages"), list):
            system = [said("system", value["system"])] if isinstance(value.get("system"), str) else []
            return system + conversation(value["messages"], role)
        if reply := reply_in(value) or _from_langchain(value):
            return reply
        if len(value) == 1 or (role == "assistant" and first_of(value, *_TEXTS[role]) is not None):
            return conversation(first_of(value, *_TEXTS[role], *value), role)
    if isinstance(value, list) and (entries := _unnested(value)):
        if are_messages(entries):
            return as_messages(entries)
        if all(
            converted := [
                isinstance(each, dict) and (_from_langchain(each) or reply_in({"choices": [each]})) for each in entries
            ]
        ):
            return [message for messages in converted if messages for message in messages]
    return [] if value in (None, "", [], {}) else [said(role, value)]


def _exchange(given: Any, returned: Any) -> Record:
    """An agent may return the whole conversation, of which only the part after the user's last turn is its reply."""
    reply = conversation(returned, "assistant")
    start = max((at + 1 for at, message in enumerate(reply) if message["role"] == "user"), default=0)
    return {"gen_ai.input.messages": conversation(given, "user"), "gen_ai.output.messages": reply[start:]}


def _from_langchain(message: Record) -> list[Message]:
    """Return one of LangChain's messages, plain or serialised, as chat messages; or none if it is something else."""
    kind = message["id"][-1].removesuffix("Chunk").removesuffix("Message") if "lc" in message else message.get("type")
    own = first_of(message, "kwargs", "data") or message
    if (role := _ROLES.get(str(kind).lower())) is None or "content" not in own:
        return []
    if role == "tool":
        return [answered(own.get("tool_call_id"), own["content"], own.get("name"), failed=own.get("status") == "error")]
    blocks = own["content"] if isinstance(own["content"], list) else [own["content"]]
    text = "\n".join(block if isinstance(block, str) else block.get("text", "") for block in blocks).strip()
    calls = [called(call.get("id"), call["name"], call.get("args")) for call in own.get("tool_calls") or ()]
    return [said(role, text)] * bool(text or not calls) + calls


def _parsed(value: Any) -> Any:
    return value if not isinstance(value, str) or (parsed := structure(value)) is None else parsed


def _unnested(entries: list[Any]) -> list[Any]:
    """Return the one conversation of a batch, as LangChain logs it."""
    return entries[0] if len(entries) == 1 and isinstance(entries[0], list) else entries
