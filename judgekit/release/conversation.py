"""A trial's turns: what the agent is given in each, and the one record that they add up to."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import dropwhile, takewhile
from numbers import Real
from typing import Any

from judgekit.core.transcript import as_text, turns
from judgekit.formats.logs.messages import Message, are_messages, as_messages, said
from judgekit.release.events import ROLE
from judgekit.release.merging import merged
from judgekit.release.runs import DONE, stop_of

_MESSAGES = "messages"
_ADDED_UP = ("cost", "steps")


@dataclass
class Exchange:
    """One turn of the user's, and all that the agent did in answer."""

    request: Any
    seen: list[Message] = field(default_factory=list)
    """The calls of marked tools, their results, and events."""
    own: list[Message] = field(default_factory=list)
    """The messages that the agent returned, less those of earlier turns."""
    returned: dict[str, Any] = field(default_factory=dict)

    @property
    def written(self) -> list[Message]:
        """The request, the agent's own messages, and its answer."""
        own, output = self.own, self.returned.get("output")
        spoken = list(turns(own))
        if all(turn.speaker != "user" for turn in spoken):
            at = sum(1 for _ in takewhile(_is_instruction, own))
            own = [*own[:at], *request_messages(self.request), *own[at:]]
        if output is not None and [turn[:2] for turn in spoken[-1:]] != [("assistant", as_text(output))]:
            own = [*own, said("assistant", output)]
        return own

    @property
    def reply(self) -> str:
        """What the user is shown: the output, else what the assistant wrote. No tool call or reasoning is in it."""
        if (output := self.returned.get("output")) is not None:
            return as_text(output)
        return "\n\n".join(turn.text for turn in turns(self.own) if turn.speaker == "assistant")


def request_messages(request: Any) -> list[Message]:
    """Return a user's turn as messages. One that is a list of messages already stays so."""
    return [] if request is None else as_messages(request) if are_messages(request) else [said("user", request)]


def history(exchanges: Sequence[Exchange]) -> list[Message]:
    """Return the conversation for an agent's `messages`, without the instructions and events that it adds itself."""

    def kept(exchange: Exchange) -> Iterator[Message]:
        given = request_messages(exchange.request)
        return (
            each for each in exchange.written if each in given or not (_is_instruction(each) or each["role"] == ROLE)
        )

    return [message for exchange in exchanges for message in kept(exchange)]


def as_the_user_sees(exchanges: Sequence[Exchange]) -> list[Message]:
    """Return what the user wrote and what they were told."""
    return [
        message
        for exchange in exchanges
        for asked in [turns(request_messages(exchange.request))]
        for message in (
            *(said(turn.speaker, turn.text) for turn in asked if turn.speaker in ("user", "assistant")),
            said("assistant", exchange.reply),
        )
    ]


def of_this_turn(own: list[Message], earlier: Sequence[Exchange], request: Any) -> list[Message]:
    """Return an agent's messages without those of earlier turns, since it may return the whole conversation."""
    if not earlier:
        return own
    own, before = list(dropwhile(_is_instruction, own)), list(dropwhile(_is_instruction, history(earlier)))
    if own[: len(before)] == before:
        return own[len(before) :]
    asked = (at for at, each in enumerate(own) if ("user", as_text(request)) in (turn[:2] for turn in turns([each])))
    return own[max(asked, default=0) :]


def record_of(exchanges: Sequence[Exchange]) -> dict[str, Any]:
    """Return the transcript and what the agent returned. Costs and steps add up; otherwise the last turn holds."""
    record: dict[str, Any] = {name: value for each in exchanges for name, value in each.returned.items()}
    for name in _ADDED_UP:
        amounts = [each.returned[name] for each in exchanges if each.returned.get(name) is not None]
        if amounts and all(isinstance(amount, Real) for amount in amounts):
            record[name] = sum(amounts)
    contexts = {as_text(context): context for each in exchanges if (context := each.returned.get("context"))}
    if len(contexts) > 1:
        record["context"] = "\n\n".join(contexts)
    stops = [stop for each in exchanges if (stop := each.returned.get("stop_reason"))]
    record["stop_reason"] = next((stop for stop in reversed(stops) if stop_of(str(stop)) != DONE), [DONE, *stops][-1])
    if not (exchanges and exchanges[-1].own and "output" in exchanges[-1].returned):
        record.pop("output", None)
    parts = (merged(each.written, list(each.seen)) if each.seen else each.written for each in exchanges)
    return record | {"messages": [message for part in parts for message in part]}


class Signature:
    """How an agent takes its arguments: the request, then the fixtures, and the conversation as `messages`.

    An agent whose first parameter is `messages` gets the conversation in place of the request.
    """

    def __init__(self, agent: Callable[..., Any]) -> None:
        try:
            self._parameters = list(inspect.signature(agent).parameters.values())
        except ValueError:  # a built-in may have no signature
            self._parameters = []
        names = [each.name for each in self._parameters]
        self._conversation = names.index(_MESSAGES) if _MESSAGES in names else None
        rest = (at for at, each in enumerate(self._parameters) if at and each.kind is not each.VAR_KEYWORD)
        self._fixtures = next((at for at in rest if at != self._conversation), None)
        self.takes_fixtures = self._fixtures is not None

    def arguments(self, exchanges: Sequence[Exchange], fixtures: Any) -> tuple[list[Any], dict[str, Any]]:
        """Return the positional and the keyword arguments for the last of these exchanges."""
        values = {0: deepcopy(exchanges[-1].request)}
        if self._fixtures is not None:
            values[self._fixtures] = fixtures
        if self._conversation is not None:
            values[self._conversation] = deepcopy(history(exchanges))
        positional, named = list[Any](), dict[str, Any]()
        for at, value in sorted(values.items(), key=lambda each: each[0]):
            parameter = self._parameters[at] if self._parameters else None
            if parameter and (parameter.kind is parameter.KEYWORD_ONLY or at > len(positional)):
                named[parameter.name] = value
            else:
                positional.append(value)
        return positional, named


def _is_instruction(message: Message) -> bool:
    return message["role"] in ("system", "developer")
