"""The spans of one trace, as one transcript.

Each model call repeats the history, an agent's span repeats its children's, and a tool call is in the model's reply,
in a span of its own, and in every later history. Each turn is kept once, in the order in which it happened.
"""

import json
from collections import Counter
from collections.abc import Iterable, Iterator

from judgekit.core.transcript import TOOL_CALL, TOOL_RESULT, Call, Turn, as_text, structure, turns
from judgekit.formats.logs.gen_ai import Span
from judgekit.formats.logs.messages import Message, message_of

Key = tuple[str, ...]

_GIVEN = ("user", "system", "developer")
_INNER = "sub-agent "


def transcript(spans: Iterable[Span]) -> list[Message]:
    """Return the messages that the spans of one trace add up to."""
    return TraceBuilder(list(spans)).messages()


class TraceBuilder:
    """Replays spans in the order of their starts and ends, and keeps each turn the first time that it is seen."""

    def __init__(self, spans: list[Span]) -> None:
        self._turns: list[Turn] = []
        self._places: dict[Key, list[int]] = {}
        self._announced: list[int] = []
        """The calls that a model asked for, until a span runs them or a result comes."""
        self._unanswered: set[Key] = set()
        """What has been put to the assistant since it last spoke."""
        self._given: dict[int, Counter[Key]] = {}
        """For each span, what those inside it have given."""
        self._unasked: dict[str, int] = {}
        """By id, the calls that a span ran and no reply has asked for yet."""
        self._unshown: set[int] = set()
        """The results that a span recorded. Each gives way to the text that the model was first shown of it."""
        self._call_ids: dict[int, str] = {}
        self._spans, self._by_id = spans, {span.id: span for span in reversed(spans) if span.id}

    def messages(self) -> list[Message]:
        moments: list[tuple[tuple[float, int, int], Span, list[Turn], list[Span] | None]] = []
        exchanges = {id(span): span.exchange() for span in self._spans if span.tool is None}
        for span in self._spans:
            asked, given = exchanges.get(id(span), ([], []))
            if ruling := span.ruling():
                moments.append(((span.end, 1, 0), span, [Turn("event", as_text(ruling))], None))
            elif asked or given or span.tool is not None:
                above = self._ancestors(span)
                if span.tool is not None and _absorbed(span, above):
                    continue
                inner = any(each.tool is not None for each in above) or _delegated([span, *above], exchanges)
                depth, instant = len(above), span.end <= span.start
                moments.append(((span.start, 1, depth), span, _turns(asked, inner), None))
                moments.append(((span.end, 2 if instant else 0, -depth), span, _turns(given, inner), above))
        for _, span, told, ancestors in sorted(moments, key=lambda moment: moment[0]):
            if span.tool is not None:
                (self._call if ancestors is None else self._result)(span)
            elif span.ruling():
                self._turns += told
            elif ancestors is None:
                self._history(told)
            else:
                self._reply(span, told, ancestors)
        opening = next((at for at, turn in enumerate(self._turns) if turn.speaker not in _GIVEN), len(self._turns))
        self._turns[:opening] = sorted(self._turns[:opening], key=lambda turn: turn.speaker == "user")
        return list(map(message_of, self._turns))

    def _ancestors(self, span: Span) -> list[Span]:
        found = {id(span): span}
        while (parent := self._by_id.get(span.parent)) and id(parent) not in found:
            found[id(parent)] = span = parent
        return list(found.values())[1:]

    def _append(self, turn: Turn) -> None:
        for key in (_key(turn), _content(turn)) if turn.call_id else (_content(turn),):
            self._places.setdefault(key, []).append(len(self._turns))
        if turn.speaker == TOOL_CALL:
            self._announced.append(len(self._turns))
        elif turn.speaker == TOOL_RESULT:
            done = next((at for at in self._announced if self._turns[at].call_id == turn.call_id != ""), None)
            self._announced = [at for at in self._announced if at != done]
        if _is_given(turn):
            self._unanswered.add(_key(turn))
        else:
            self._unanswered.clear()
        self._turns.append(turn)

    def _history(self, told: list[Turn]) -> None:
        """Add the turns of a model's input that are new.

        The user's last turn is new unless it still awaits an answer, even if they have said the same before.
        """
        seen: Counter[Key] = Counter()
        last_reply = max((at for at, turn in enumerate(told) if not _is_given(turn)), default=-1)
        for at, turn in enumerate(told):
            key = _key(turn)
            places, seen[key] = self._places.get(key, []), seen[key] + 1
            latest = turn.speaker.endswith("user") and at > last_reply
            if len(places) < seen[key] or (latest and key not in self._unanswered):
                self._append(turn)
            elif turn.speaker == TOOL_RESULT and len(places) == seen[key] and places[-1] in self._unshown:
                self._unshown.remove(places[-1])
                recorded = self._turns[places[-1]]
                text = turn.text or recorded.text
                lost = text != recorded.text and Call(0, recorded.tool, None, recorded.text).failed
                self._turns[places[-1]] = recorded._replace(text=text, flagged=recorded.flagged or turn.flagged or lost)

    def _reply(self, span: Span, told: list[Turn], ancestors: list[Span]) -> None:
        """Add the turns of a span's output, less those that the spans inside it have already given."""
        inside = self._given.get(id(span), Counter())
        for turn in told:
            if inside[_key(turn)] > 0:
                inside[_key(turn)] -= 1
            elif turn.speaker == TOOL_RESULT or _is_given(turn):
                self._history([turn])
            elif turn.speaker == TOOL_CALL and turn.call_id in self._unasked:  # a streamed reply may end after it
                at = self._unasked.pop(turn.call_id)
                self._turns[at] = self._turns[at]._replace(text=turn.text or self._turns[at].text)
            elif turn.speaker == TOOL_CALL or self._turns[-1:] != [turn]:
                self._append(turn)
                for ancestor in ancestors:
                    self._given.setdefault(id(ancestor), Counter())[_key(turn)] += 1
        answers = (turn for turn in reversed(self._turns) if turn.speaker == "assistant")
        if told and told[-1].speaker == "assistant" and told[-1] != next(answers, None):
            self._append(told[-1])  # another call, such as for a title, came after the answer

    def _call(self, span: Span) -> None:
        arguments = "" if (written := span.arguments) is None else as_text(written)
        turn = Turn(TOOL_CALL, arguments, span.tool or "", call_id=span.call_id)
        fitting = [
            at
            for at in self._announced
            if (asked := self._turns[at]).tool == turn.tool
            if asked.call_id == turn.call_id or not (asked.call_id and turn.call_id)
        ]
        at = next(
            (at for at in fitting if _content(self._turns[at]) == _content(turn)), fitting[0] if fitting else None
        )
        if at is None:
            at = len(self._turns)
            self._append(turn._replace(call_id=turn.call_id or f"call-{at}"))
            self._unasked[self._turns[at].call_id] = at
        self._announced.remove(at)
        if not self._turns[at].text:
            self._turns[at] = self._turns[at]._replace(text=arguments)
        self._call_ids[id(span)] = self._turns[at].call_id

    def _result(self, span: Span) -> None:
        if (result := span.result) is not None or span.failed:
            text = "" if result is None else as_text(result)
            self._unshown.add(len(self._turns))
            self._append(
                Turn(TOOL_RESULT, text, span.tool or "", call_id=self._call_ids[id(span)], flagged=span.failed)
            )


def _absorbed(span: Span, ancestors: list[Span]) -> bool:
    """Return whether an outer span records the same tool call, and if so give it the attributes that it lacks.

    A framework and an MCP client may each have a span for one call.
    """
    outer = next((each for each in ancestors if each.tool is not None), None)
    if outer is None or outer.tool != span.tool or len({outer.call_id, span.call_id} - {""}) > 1:
        return False
    written = {_content(Turn(TOOL_CALL, as_text(each.arguments))) for each in (outer, span) if each.arguments}
    if len(written) < 2:
        outer.attributes = span.attributes | outer.attributes
    return len(written) < 2


def _delegated(chain: list[Span], exchanges: dict[int, tuple[list[Message], list[Message]]]) -> bool:
    """Return whether the innermost span is within an agent to which another one gave a task of its own."""
    agents = (each for each in chain[:-1] if each.attributes.get("gen_ai.operation.name") == "invoke_agent")
    for agent in agents:
        tasks = [
            {turn.text for turn in turns(exchanges.get(id(each), ([], []))[0]) if turn.speaker == "user"}
            for each in chain[chain.index(agent) :]
        ]
        if tasks[0] and any(tasks[1:]) and all(tasks[0].isdisjoint(outer) for outer in tasks[1:]):
            return True
    return False


def _turns(messages: list[Message], inner: bool) -> list[Turn]:
    """Return the messages as turns. With `inner` they are a sub-agent's, and their speakers say so."""

    def each() -> Iterator[Turn]:
        for turn in turns(messages):
            if turn.speaker in (TOOL_CALL, TOOL_RESULT):
                yield turn._replace(call_id="") if turn.call_id == "None" else turn
            else:
                yield turn._replace(speaker=_INNER + turn.speaker) if inner else turn

    return list(each()) if messages else []


def _is_given(turn: Turn) -> bool:
    return turn.speaker.removeprefix(_INNER) in _GIVEN


def _key(turn: Turn) -> Key:
    return (turn.speaker, "id", turn.call_id) if turn.call_id else _content(turn)


def _content(turn: Turn) -> Key:
    data = structure(turn.text) if turn.speaker == TOOL_CALL else None
    text = turn.text.strip() if data is None else json.dumps(data, sort_keys=True)
    return turn.speaker, "text", turn.tool if turn.speaker == TOOL_CALL else "", text
