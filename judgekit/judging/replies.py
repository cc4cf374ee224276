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
from judgekit.judging.probabilities import Span, json_values, level_probabilities
from judgekit.judging.providers.failures import CUT_OFF
from judgekit.judging.spec import JudgeSpec

_VALUE_KEYS = ("value", "verdict", "score", "label", "grade", "rating", "result", "answer", "choice", "winner", "pass")
_EVIDENCE_KEYS = ("evidence", "explanation", "reason", "reasoning", "rationale", "justification")
_THINKING = re.compile(r"\s*(?:<think>.*?(?:</think>|\Z)\s*)?", re.DOTALL)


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
    probabilities: tuple[float, ...] | None = None
    """For a value from a judge with `probabilities`: that of each level, in the scale's order. They add up to 1."""


Sample = dict[str, Reading]


class Unreadable(ValueError):
    """A reply holds no answer that can be read."""


def read_reply(spec: JudgeSpec, request: Request, reply: Reply) -> Sample:
    """Return a reading for each dimension that was asked. An error in one leaves the others standing."""
    dimensions = [spec.rubric.by_name[name] for name in request.prompt.dimensions]

    def all_failed(cause: str, kind: ErrorKind) -> Sample:
        return {each.name: _error(cause, kind) for each in dimensions}

    if reply.fault and not _is_one_token_answer(spec, dimensions, reply):
        return all_failed(reply.cause, _FAULT_KINDS[reply.fault])
    start = answer_start(reply.text)
    if not (text := reply.text[start:].rstrip()):
        cause = "the reply has reasoning, and no answer after it" if reply.text.strip() else "the reply is empty"
        return all_failed(cause, ErrorKind.EMPTY)
    own_prompt = spec.model is not None and spec.model.template is not None
    alone = own_prompt and len(dimensions) == 1
    reader = _Reader(spec, reply, start)
    try:
        if spec.reply.pattern:
            return {each.name: reader.by_pattern(each, request.item) for each in dimensions}
        if alone:
            word = text.removesuffix(".")
            bare = reader.value(dimensions[0], word, "", (start, start + len(word)))
            if bare.answer is not Answer.ERROR:
                return {dimensions[0].name: bare}
        content = whole_object(text)
        if not own_prompt and text in request.text:
            return all_failed("the reply only repeats text from the item", ErrorKind.QUOTED)
        return {each.name: reader.from_object(each, content, alone) for each in dimensions}
    except Unreadable as error:
        return all_failed(str(error), ErrorKind.UNREADABLE)


def _is_one_token_answer(spec: JudgeSpec, dimensions: list[Dimension], reply: Reply) -> bool:
    """Return whether a reply was cut off by design, at `max_tokens: 1`, and cannot be the start of another level."""
    if reply.cause != CUT_OFF or not spec.model or spec.model.max_tokens > 1 or len(dimensions) > 1:
        return False
    token, levels = folded(reply.text), dimensions[0].scale.levels
    longer = (word for word in map(folded, [*levels, *spec.reply.values]) if word != token and word.startswith(token))
    return bool(levels) and not any(longer)


def answer_start(text: str) -> int:
    """Return where a reply's answer starts: after white space and one leading <think> block, which is reasoning."""
    match = _THINKING.match(text)
    return match.end() if match else 0


def _in_reasoning(text: str, at: int) -> bool:
    """Return whether a place is in a <think> block, even one that the server's chat template opened."""
    before, after = text[:at], text[at:]
    return "<think>" in before.rpartition("</think>")[2] or "</think>" in after.partition("<think>")[0]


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


class _Reader(NamedTuple):
    """Reads the dimensions of one reply, whose answer begins at `start`."""

    spec: JudgeSpec
    reply: Reply
    start: int

    def from_object(self, dimension: Dimension, content: dict[str, Any], alone: bool) -> Reading:
        """Read one dimension from a JSON reply. If it is asked `alone`, the object need not name it."""
        spec = self.spec
        key = name_key(spec.reply.keys.get(dimension.name, dimension.name))
        if key not in content and (not alone or dimension.name in spec.reply.keys):
            strays = content.keys() - set(map(name_key, spec.rubric.by_name))
            if spec.function and not (strays and strays == content.keys()) and not get_close_matches(key, strays):
                return Reading(Answer.MISSING)  # a function may grade just some dimensions
            return _error(f"the reply has no answer for {dimension.name} (its keys: {listed(content, 6) or 'none'})")
        answer, path = content.get(key, content), [key] if key in content else []
        if isinstance(answer, dict):
            content, names = answer, [name for name in _VALUE_KEYS if name in answer]
            if len(names) != 1:
                return _error(f"the reply has {'several values' if names else 'no value'} for {dimension.name}")
            answer, path = content[names[0]], path + names
        if answer is None:
            return _error(f"the reply has no value for {dimension.name}")
        evidence = next((as_text(content[name]) for name in _EVIDENCE_KEYS if name in content and name != key), "")
        places = json_values(self.reply.text, self.start) if self.reply.tokens else ()
        span = next((span for keys, span in places if list(map(name_key, keys)) == path), None)
        return self.value(dimension, as_text(answer), evidence, span)

    def by_pattern(self, dimension: Dimension, item: Item) -> Reading:
        """Read the value that the pattern matches. All matches must agree, since any may be quoted from the item."""
        patterns, text = self.spec.reply.pattern, self.reply.text[self.start :].rstrip()
        pattern = patterns if isinstance(patterns, str) else patterns[dimension.name]
        if "<think>" in self.reply.text[: self.start] and "</think>" in text:
            return _error("the reply ends its reasoning twice, so its verdict may be a quotation", ErrorKind.QUOTED)
        matches = [match for match in re.finditer(pattern, text, re.MULTILINE | re.IGNORECASE) if match[1]]
        if not matches:
            return _error(f"nothing in the reply matches the pattern for {dimension.name}")
        if all(_in_reasoning(text, match.start(1)) for match in matches):
            return _error("the reply has a verdict only in its reasoning", ErrorKind.EMPTY)
        if len({folded(match[1]) for match in matches}) > 1:
            return _error(f"the reply matches the pattern for {dimension.name} with several values")
        first = matches[0]
        if folded(first[0]) != folded(first[1]) and any(
            folded(first[0]) in folded(part.text) for part in sections(item)
        ):
            return _error("the verdict in the reply is also in the item, so it may be a quotation", ErrorKind.QUOTED)
        return self.value(dimension, first[1], text, (self.start + first.start(1), self.start + first.end(1)))

    def value(self, dimension: Dimension, written: str, evidence: str, span: Span | None) -> Reading:
        """Read a value as the judge wrote it at `span`, through `reply.values` and the dimension's scale."""
        scale, own_words, reply = dimension.scale, self.spec.reply.values, self.reply

        def read(word: str) -> tuple[Answer, float]:
            return scale.read(next((own_words[own] for own in own_words if folded(own) == folded(word)), word))

        answer, value = read(written)
        if answer is Answer.ERROR:
            return _error(f"{quoted(written, 30)} is off the scale of {dimension.name}")
        if not (reply.tokens and span and scale.levels and answer is Answer.VALUE):
            return Reading(answer, value, evidence)
        chances = level_probabilities(scale, read, [*own_words], int(value), reply.text, reply.tokens, span)
        return Reading(answer, value, evidence, None, chances)


def _error(cause: str, kind: ErrorKind = ErrorKind.UNREADABLE) -> Reading:
    return Reading(Answer.ERROR, explanation=cause, error=kind)
