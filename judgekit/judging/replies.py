"""Reading a reply. What is not plainly the judge's own answer is an error, never a score."""

import json
import math
import re
from difflib import get_close_matches
from typing import Any, NamedTuple

from judgekit.core.answers import Answer, folded
from judgekit.core.errors import listed, quoted
from judgekit.core.item import Item
from judgekit.core.rendering import sections
from judgekit.core.rubric import Dimension, name_key
from judgekit.core.transcript import as_text, unfenced
from judgekit.judging.messages import Reply, Request
from judgekit.judging.spec import JudgeSpec

_VALUE_KEYS = ("value", "verdict", "score", "label", "grade", "rating", "result", "answer", "choice", "winner", "pass")
_EVIDENCE_KEYS = ("evidence", "explanation", "reason", "reasoning", "rationale", "justification")


class Reading(NamedTuple):
    """One sample's answer on one dimension."""

    answer: Answer
    value: float = math.nan
    explanation: str = ""
    """For an error, its cause."""


Sample = dict[str, Reading]


class Unreadable(ValueError):
    pass


def read_reply(spec: JudgeSpec, request: Request, reply: Reply) -> Sample:
    """A fault in one dimension's answer leaves the others standing."""
    dimensions = [spec.rubric.by_name[name] for name in request.prompt.dimensions]
    try:
        if reply.fault:
            raise Unreadable(reply.cause)
        text = reply.text.strip()
        if not text:
            raise Unreadable("the reply is empty")
        if spec.reply.pattern:
            return {each.name: _by_pattern(spec, each, text, request.item) for each in dimensions}
        own_prompt = spec.model is not None and spec.model.template is not None
        if own_prompt and len(dimensions) == 1:
            bare = _reading(spec, dimensions[0], text.removesuffix("."))
            if bare.answer is not Answer.ERROR:
                return {dimensions[0].name: bare}
        content = whole_object(text)
        if not own_prompt and text in request.text:
            raise Unreadable("the reply only repeats text from the item")
        alone = own_prompt and len(dimensions) == 1
        return {each.name: _from_object(spec, each, content, alone) for each in dimensions}
    except Unreadable as error:
        return {each.name: _error(str(error)) for each in dimensions}


def is_unread(cause: str) -> bool:
    """Whether a reply came whole, and this error is about how it is read."""
    return bool(re.search("whole JSON object|matches the pattern|off the scale|the reply has", cause))


def whole_object(text: str) -> dict[str, Any]:
    """One whole JSON object, bare or in one fence, with its keys as `name_key` gives them.

    Nothing is searched for or repaired: the graded text may hold a verdict, and a cut-off 10 would read as 1.
    """
    try:
        content = json.loads(unfenced(text), object_pairs_hook=_once_each)
    except Unreadable:
        raise
    except ValueError, RecursionError:
        content = None
    if not isinstance(content, dict):
        raise Unreadable("the reply is not one whole JSON object")
    return content


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    content = {name_key(key): value for key, value in pairs}
    if len(content) < len(pairs):
        raise Unreadable("the reply gives one key twice")
    return content


def _from_object(spec: JudgeSpec, dimension: Dimension, content: dict[str, Any], alone: bool) -> Reading:
    key = name_key(spec.reply.keys.get(dimension.name, dimension.name))
    if key not in content and (not alone or dimension.name in spec.reply.keys):
        strays = content.keys() - set(map(name_key, spec.rubric.by_name))
        if spec.function and not (strays and strays == content.keys()) and not get_close_matches(key, strays):
            return Reading(Answer.MISSING)  # a function may grade just some dimensions
        return _error(f"the reply has no answer for {dimension.name} (its keys: {listed(content, 6) or 'none'})")
    answer = content.get(key, content)
    if isinstance(answer, dict):
        content, values = answer, [answer[name] for name in _VALUE_KEYS if name in answer]
        if len(values) != 1:
            return _error(f"the reply has {'several values' if values else 'no value'} for {dimension.name}")
        answer = values[0]
    evidence = next((as_text(content[name]) for name in _EVIDENCE_KEYS if name in content and name != key), "")
    return (
        _error(f"the reply has no value for {dimension.name}")
        if answer is None
        else _reading(spec, dimension, as_text(answer), evidence)
    )


def _by_pattern(spec: JudgeSpec, dimension: Dimension, text: str, item: Item) -> Reading:
    """Neither the first match nor the last can be trusted, since either may be quoted from the item."""
    pattern = spec.reply.pattern if isinstance(spec.reply.pattern, str) else spec.reply.pattern[dimension.name]
    matches = [match for match in re.finditer(pattern, text, re.MULTILINE | re.IGNORECASE) if match[1]]
    if not matches:
        return _error(f"nothing in the reply matches the pattern for {dimension.name}")
    if len({folded(match[1]) for match in matches}) > 1:
        return _error(f"the reply matches the pattern for {dimension.name} with several values")
    found = folded(matches[0][0])
    if found != folded(matches[0][1]) and any(found in folded(part.text) for part in sections(item)):
        return _error("the verdict in the reply is also in the item, so it may be a quotation")
    return _reading(spec, dimension, matches[0][1], text)


def _reading(spec: JudgeSpec, dimension: Dimension, written: str, evidence: str = "") -> Reading:
    word = next((ours for theirs, ours in spec.reply.values.items() if folded(theirs) == folded(written)), written)
    answer, value = dimension.scale.read(word)
    if answer is Answer.ERROR:
        return _error(f"{quoted(written, 30)} is off the scale of {dimension.name}")
    return Reading(answer, value, evidence)


def _error(cause: str) -> Reading:
    return Reading(Answer.ERROR, explanation=cause)
