"""Reading a reply. What is not plainly the judge's own answer is an error, never a score."""

import json
import math
import re
from difflib import get_close_matches
from enum import Enum, auto
from typing import Any, NamedTuple

from judgekit.core.answers import Answer, folded
from judgekit.core.errors import listed, quoted
from judgekit.core.item import Item
from judgekit.core.rendering import sections
from judgekit.core.rubric import Dimension, name_key
from judgekit.core.transcript import as_text, unfenced
from judgekit.judging.messages import Fault, Reply, Request
from judgekit.judging.spec import JudgeSpec

_VALUE_KEYS = ("value", "verdict", "score", "label", "grade", "rating", "result", "answer", "choice", "winner", "pass")
_EVIDENCE_KEYS = ("evidence", "explanation", "reason", "reasoning", "rationale", "justification")


class ErrorKind(Enum):
    """Why a sample is an error."""

    UNREADABLE = auto()
    """The reply came whole, and no value could be read from it. A `reply` setting may help."""
    EMPTY = auto()
    QUOTED = auto()
    """The verdict in the reply may have been copied from the item."""
    NO_ANSWER = auto()
    """`Fault.JUDGE`: a refusal, a filter, a cut-off, or an item that the judge cannot take."""
    OUTAGE = auto()
    """`Fault.SERVICE`."""
    CRASH = auto()
    """`Fault.CRASH`."""


_FAULT_KINDS = {Fault.JUDGE: ErrorKind.NO_ANSWER, Fault.SERVICE: ErrorKind.OUTAGE, Fault.CRASH: ErrorKind.CRASH}


class Reading(NamedTuple):
    """One sample's answer on one dimension."""

    answer: Answer
    value: float = math.nan
    explanation: str = ""
    """For an error, its cause."""
    error: ErrorKind | None = None


Sample = dict[str, Reading]


class Unreadable(ValueError):
    """A reply holds no answer that can be read."""


def read_reply(spec: JudgeSpec, request: Request, reply: Reply) -> Sample:
    """Return a reading for each dimension that was asked. An error in one leaves the others standing."""
    dimensions = [spec.rubric.by_name[name] for name in request.prompt.dimensions]

    def all_failed(cause: str, kind: ErrorKind) -> Sample:
        return {each.name: _error(cause, kind) for each in dimensions}

    if reply.fault:
        return all_failed(reply.cause, _FAULT_KINDS[reply.fault])
    if not (text := reply.text.strip()):
        return all_failed("the reply is empty", ErrorKind.EMPTY)
    try:
        if spec.reply.pattern:
            return {each.name: _by_pattern(spec, each, text, request.item) for each in dimensions}
        own_prompt = spec.model is not None and spec.model.template is not None
        if own_prompt and len(dimensions) == 1:
            bare = _reading(spec, dimensions[0], text.removesuffix("."))
            if bare.answer is not Answer.ERROR:
                return {dimensions[0].name: bare}
        content = whole_object(text)
        if not own_prompt and text in request.text:
            return all_failed("the reply only repeats text from the item", ErrorKind.QUOTED)
        alone = own_prompt and len(dimensions) == 1
        return {each.name: _from_object(spec, each, content, alone) for each in dimensions}
    except Unreadable as error:
        return all_failed(str(error), ErrorKind.UNREADABLE)


def whole_object(text: str) -> dict[str, Any]:
    """Return the one JSON object that the text is, bare or in one fence, with its keys as `name_key` gives them.

    Nothing is searched for or repaired: the graded text may hold a verdict, and a cut-off 10 would read as 1.
    """
    try:
        content = json.loads(unfenced(text), object_pairs_hook=_without_duplicates)
    except Unreadable:
        raise
    except ValueError, RecursionError:
        content = None
    if not isinstance(content, dict):
        raise Unreadable("the reply is not one whole JSON object")
    return content


def _without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    content = {name_key(key): value for key, value in pairs}
    if len(content) < len(pairs):
        raise Unreadable("the reply gives one key twice")
    return content


def _from_object(spec: JudgeSpec, dimension: Dimension, content: dict[str, Any], alone: bool) -> Reading:
    """Read one dimension from a JSON reply. If it is asked `alone`, the object need not name it."""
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
    """Read the value that the pattern matches. All matches must agree, since any may be quoted from the item."""
    pattern = spec.reply.pattern if isinstance(spec.reply.pattern, str) else spec.reply.pattern[dimension.name]
    matches = [match for match in re.finditer(pattern, text, re.MULTILINE | re.IGNORECASE) if match[1]]
    if not matches:
        return _error(f"nothing in the reply matches the pattern for {dimension.name}")
    if len({folded(match[1]) for match in matches}) > 1:
        return _error(f"the reply matches the pattern for {dimension.name} with several values")
    found = folded(matches[0][0])
    if found != folded(matches[0][1]) and any(found in folded(part.text) for part in sections(item)):
        return _error("the verdict in the reply is also in the item, so it may be a quotation", ErrorKind.QUOTED)
    return _reading(spec, dimension, matches[0][1], text)


def _reading(spec: JudgeSpec, dimension: Dimension, written: str, evidence: str = "") -> Reading:
    """Read a value as the judge wrote it, through `reply.values` and the dimension's scale."""
    word = next((ours for theirs, ours in spec.reply.values.items() if folded(theirs) == folded(written)), written)
    answer, value = dimension.scale.read(word)
    if answer is Answer.ERROR:
        return _error(f"{quoted(written, 30)} is off the scale of {dimension.name}")
    return Reading(answer, value, evidence)


def _error(cause: str, kind: ErrorKind = ErrorKind.UNREADABLE) -> Reading:
    return Reading(Answer.ERROR, explanation=cause, error=kind)
