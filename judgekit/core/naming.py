"""Guess which field of an item a user's column or placeholder stands for."""

import re

_ANSWER = {"answer", "response", "reply", "output", "completion", "submission", "prediction", "generation", "summary"}
_ANSWER |= {"report", "essay"}
_AGENT = {"bot", "agent", "assistant", "model", "ai", "llm"}
_NO_TEXT = {"id", "no", "time", "date", "length", "tokens", "type", "version", "system", "ok", "notes", "comment"}
_NO_TEXT |= {"score", "rating", "label", "verdict", "grade", "quality", "judge", "grader"}
_FIELDS = {
    "reference": {"gold", "golden", "expected", "reference", "ideal", "truth", "target", "solution", "criterion"},
    "context": {"context", "contexts", "passage", "passages", "retrieved", "document", "documents", "doc", "docs"},
    "output": _ANSWER,
    "messages": {"conversation", "transcript", "dialogue", "dialog"},
    "input": {"question", "query", "prompt", "input", "request", "instruction", "message", "task", "problem"},
}


def words_of(name: str) -> list[str]:
    """Split a name into lower-case words: `ToolCall` and `tool.call` both give ["tool", "call"]."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]


def likely_field(name: str) -> str | None:
    """Return the item field that a name suggests, or None.

    `Customer message` is the input, `bot_reply` the output, and `Gold answer` the reference answer.
    """
    words = set(words_of(name))
    if words & _NO_TEXT or name.endswith("?"):
        return None
    if words & {"correct", "true", "right"} and words & _ANSWER:
        return "reference" if words_of(name)[-1] in _ANSWER else None
    if words & _AGENT and "message" in words:
        return "output"
    return next((field for field, signs in _FIELDS.items() if words & signs), None)
