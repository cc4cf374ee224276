"""The policy checks and approvals in a transcript: messages with the role `event`, whose content is JSON."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any, NamedTuple

from judgekit.core.naming import words_of
from judgekit.core.transcript import Call, Turn, calls_among, structure
from judgekit.core.transcript import turns as turns_of
from judgekit.release.matching import mismatch, named
from judgekit.release.merging import result_places

ROLE = "event"


class Says(Enum):
    """What an event says of a call."""

    NO = auto()
    WAIT = auto()
    YES = auto()
    UNCLEAR = auto()


_WORDS = {
    Says.NO: "deny denied denial block blocked reject rejected refuse refused decline declined forbid forbidden fail "
    "failed violation revoked expired timeout cancelled canceled not no false",
    Says.WAIT: "requested request require requires required needs pending ask review escalate",
    Says.YES: "allow allowed permit permitted approve approved grant granted accept accepted pass passed yes true",
}
_SAYS = {word: says for says, words in _WORDS.items() for word in words.split()}

# An attribute is known by the last words of its name, so that `policy.decision` is `decision`.
_DECISION = re.compile(r"(decision|result|outcome|status|verdict|effect|policy action)$")
_TOOL = re.compile(r"(tool|tool name|tool call name)$")
_CALL_ID = re.compile(r"call id$")
_REQUEST_ID = re.compile(r"(approval|request) id$")
_ARGUMENTS = re.compile(r"(arguments|args)$")


class Timed(NamedTuple):
    """A tool call, with the places in the transcript at which it was made and answered."""

    call: Call
    id: str
    begun: int
    ended: float
    """Infinite if it has no result."""


@dataclass(frozen=True)
class Event:
    """A policy check, or a step of an approval."""

    place: int
    name: str
    is_approval: bool
    says: Says
    tool: str = ""
    """Empty if neither it nor what surrounds it names one."""
    call_id: str = ""
    request_id: str = ""
    arguments: dict[str, Any] = field(default_factory=dict)

    def is_about_tool(self, call: Call) -> bool:
        return not self.tool or named(call.tool, [self.tool])

    def is_about(self, call: Call) -> bool:
        """Return whether the call is of its tool, with the arguments that it names."""
        return self.is_about_tool(call) and not (call.arguments and mismatch(self.arguments, call.arguments, ""))


def is_event(message: Mapping[str, Any]) -> bool:
    """Return whether a message is a policy check or a step of an approval."""
    return message["role"] == ROLE and any(_events(list(turns_of([dict(message)]))))


def timeline(turns: Sequence[Turn]) -> tuple[list[Timed], list[Event]]:
    """Return a transcript's calls and its events.

    An event that names no tool is about the call with its id, else the request that it answers, else the call that
    is under way.
    """
    results = result_places(turns)
    made = ((at, call) for at, call in calls_among(turns).items() if call.step)
    calls = [Timed(call, turns[at].call_id, at, results.get(at, math.inf)) for at, call in made]
    events, waiting = list[Event](), list[Event]()
    for event in _events(turns):
        answered = (
            each
            for each in waiting
            if event.is_approval and event.says is not Says.WAIT
            if all(own in ("", its) or not its for own, its in zip(_names(event), _names(each), strict=True))
        )
        if request := next(answered, None):
            waiting.remove(request)
            tool, call_id = event.tool or request.tool, event.call_id or request.call_id
            event = replace(event, tool=tool, call_id=call_id, arguments=event.arguments or request.arguments)
        if not event.tool:
            by_id = (each for each in calls if each.id == event.call_id != "")
            under_way = (each for each in reversed(calls) if each.begun < event.place < each.ended)
            event = replace(event, tool=about.call.tool) if (about := next(by_id, next(under_way, None))) else event
        if event.is_approval and event.says is Says.WAIT:
            waiting.append(event)
        events.append(event)
    return calls, events


def _names(event: Event) -> tuple[str, str, str]:
    return event.request_id, event.call_id, event.tool


def _events(turns: Sequence[Turn]) -> Iterator[Event]:
    for place, turn in enumerate(turns):
        data = structure(turn.text) if turn.speaker.partition(" ")[0] == ROLE else None
        if isinstance(data, dict) and {"policy", "approval"} & set(words := words_of(name := str(data.get("event")))):
            yield _event(place, name, words, dict(_flat(data)))


def _flat(data: Mapping[str, Any], above: str = "") -> Iterator[tuple[str, Any]]:
    """Yield each attribute under its words. Those of a nested one follow its parent's."""
    for key, value in data.items():
        name = " ".join([*above.split(), *words_of(key)])
        yield from _flat(value, name) if isinstance(value, dict) and not _ARGUMENTS.search(name) else [(name, value)]


def _event(place: int, name: str, words: Sequence[str], attributes: Mapping[str, Any]) -> Event:
    def first(pattern: re.Pattern[str]) -> Any:
        return next((value for key, value in attributes.items() if pattern.search(key) and value is not None), "")

    heard = {
        _SAYS.get(word)
        for key, value in attributes.items()
        if _DECISION.search(key) and _is_brief(value)
        for word in words_of(str(value))
    }
    for key, value in attributes.items():
        says, flag = _SAYS.get(key.rpartition(" ")[2]), str(value).casefold()
        if says and flag in ("true", "false"):  # such as `allowed: false`
            heard.add(says if flag == "true" else Says.NO if says is Says.YES else None)
    by_name = _SAYS.get(words[-1])
    decided = next((says for says in (Says.NO, Says.WAIT, Says.YES) if says in heard), None)
    says = by_name if by_name is Says.NO else decided or by_name or Says.UNCLEAR
    given = first(_ARGUMENTS)
    arguments = structure(given) if isinstance(given, str) else given
    tool, call_id, request_id = (str(first(pattern)) for pattern in (_TOOL, _CALL_ID, _REQUEST_ID))
    return Event(
        place,
        name,
        "approval" in words,
        says,
        tool,
        call_id,
        request_id,
        arguments if isinstance(arguments, dict) else {},
    )


def _is_brief(value: Any) -> bool:
    """Return whether a value could be a decision, and is no sentence that happens to hold such a word."""
    return isinstance(value, str | bool) and len(words_of(str(value))) <= 3
