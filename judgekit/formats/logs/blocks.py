"""Blocks of a message that are not plain text: reasoning, citations, binary data and a provider's opaque fields."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import groupby
from typing import Any

from judgekit.core.transcript import CITATIONS, REASONING, as_text

Block = dict[str, Any]

_OPAQUE = {"encrypted_content", "encrypted_index", "encrypted_stdout", "thoughtSignature", "thought_signature"}
_NESTED = ("content", "parts", "citations", "toolResult", "functionResponse", "response", "result", "contents")
_REDACTED = "[redacted]"

_decoding = ContextVar("decoding", default=True)


@contextmanager
def undecoded(wanted: bool = True) -> Iterator[None]:
    """Inside, blocks stay as they came, which is how the judges in certificates of format 1 were shown them."""
    token = _decoding.set(not wanted)
    try:
        yield
    finally:
        _decoding.reset(token)


def decoded(message: Block) -> Iterator[Block]:
    """Yield a message with its blocks as what they are. One that has none of those kinds is yielded as it is.

    Reasoning and citations become messages of their own, since they are not what the assistant told anyone. A reply
    that citations split is one text again. Binary data is named by its kind, and opaque fields are left out.
    """
    key = "parts" if message.get("parts") and not message.get("content") else "content"
    if not _decoding.get() or not isinstance(message.get(key), list | dict):
        yield message
        return
    message = _legible(message)
    if not isinstance(message[key], list) or message.get("role") not in ("assistant", "model"):
        yield message
        return
    pieces = [*_pieces(message[key])]
    if all(isinstance(piece, list) for piece in pieces):
        yield message
        return
    for piece in pieces:
        yield {"role": message["role"], key: piece} if isinstance(piece, list) else piece
    if message.get("tool_calls") or message.get("function_call") or message.get("refusal"):
        yield message | {key: None}


def _pieces(blocks: list[Any]) -> Iterator[list[Any] | Block]:
    """Yield each stretch of blocks that stays in the message, and each new message, in order."""
    for kind, group in groupby(blocks, _kind):
        run = list(group)
        if kind == "reasoning":
            yield {"role": REASONING, "content": "\n".join(filter(None, map(_reasoning, run))) or _REDACTED}
        elif kind == "text" and (cited := [each for block in run for each in block.get("citations") or ()]):
            yield [{"type": "text", "text": "".join(block["text"] for block in run)}]
            yield {"role": CITATIONS, "content": "\n".join(dict.fromkeys(map(_citation, cited)))}
        else:
            yield run


def _kind(block: Any) -> str:
    if not isinstance(block, dict):
        return ""
    if block.get("type") == "redacted_thinking" or _reasoning(block) is not None:
        return "reasoning"
    return "text" if block.get("type") == "text" and isinstance(block.get("text"), str) else ""


def _reasoning(block: Block) -> str | None:
    """Return the text of Anthropic's, Gemini's or Bedrock's reasoning, or None for another block."""
    if block.get("type") == "thinking" and "thinking" in block:
        return as_text(block["thinking"] or "")
    if block.get("thought") is True:
        return as_text(block.get("text") or "")
    if isinstance(inner := block.get("reasoningContent"), dict):
        return as_text((inner.get("reasoningText") or {}).get("text") or "")
    return None


def _citation(citation: Any) -> str:
    if not isinstance(citation, dict):
        return as_text(citation)
    source = [citation[key] for key in ("document_title", "title", "url", "source") if citation.get(key)]
    place = ", ".join(map(as_text, source)) or f"document {citation.get('document_index', '')}".strip()
    return f"{place}: {as_text(citation['cited_text'])}" if citation.get("cited_text") else place


def _legible(value: Any) -> Any:
    """Return a message or block without its opaque fields and binary data. A tool's arguments are left alone."""
    if isinstance(value, list):
        return list(map(_legible, value))
    if not isinstance(value, dict):
        return value
    if name := _binary_name(value):
        return {"type": "text", "text": f"[{name}]"}
    return {key: _legible(inner) if key in _NESTED else inner for key, inner in value.items() if key not in _OPAQUE}


def _binary_name(block: Block) -> str:
    """Return what the binary data in an MCP, Gemini or Bedrock block is, or "" if the block holds none."""
    for key in ("resource", "inlineData", "inline_data", "image", "document", "video", "audio"):
        if isinstance(inner := block.get(key), dict):
            source = inner.get("source")
            if inner.get("blob") or (key.startswith("inline") and inner.get("data")) or _has_bytes(source):
                kind = inner.get("mimeType") or inner.get("mime_type") or key
                return " ".join(map(str, filter(None, [kind, inner.get("uri") or inner.get("name")])))
    return ""


def _has_bytes(source: Any) -> bool:
    return isinstance(source, dict) and bool(source.get("bytes"))
