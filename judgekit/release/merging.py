"""One transcript from the messages that an agent returns and the tool calls that it was seen to make."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from judgekit.core.transcript import TOOL_CALL, TOOL_RESULT, Call, Turn, calls_among, turns
from judgekit.formats.logs.messages import Message, message_of


def merged(own: list[Message], seen: list[Message]) -> list[Message]:
    """Return the agent's own messages, with each call that was seen in them exactly once.

    A call that the agent left out goes before the next call that it did report, else before its final answer.
    Where the two differ on a call's arguments, or on whether it failed, what was seen holds.
    """
    owners, written = [at for at, message in enumerate(own) for _ in turns([message])], list(turns(own))
    observed = list(turns(seen))
    own_calls, seen_calls = calls_among(written), calls_among(observed)
    places = _matched(seen_calls, own_calls)
    results = result_places(written)
    corrected, before, waiting = list(written), dict[int, list[Turn]](), list[Turn]()
    reported: dict[str, int] = {}
    for at, turn in enumerate(observed):
        if at in places:
            place = reported[turn.call_id] = places[at]
            before[place], waiting = waiting, []
            if seen_calls[at].arguments != own_calls[place].arguments:
                corrected[place] = written[place]._replace(text=turn.text)
        elif turn.call_id not in reported:
            waiting.append(turn._replace(call_id=f"{turn.call_id}_seen" if own_calls else turn.call_id))
        elif (place := reported[turn.call_id]) not in results:
            waiting.append(turn._replace(call_id=written[place].call_id))
        elif Call(0, turn.tool, None, turn.text, turn.flagged).failed and not own_calls[place].failed:
            corrected[results[place]] = written[results[place]]._replace(flagged=True)
    answered = bool(written) and written[-1].speaker == "assistant"
    before[len(written) - answered] = waiting

    def rebuilt() -> Iterator[Message]:
        """Yield each of the agent's messages as it was, unless something in it has changed."""
        for owner, group in groupby(range(len(written)), owners.__getitem__):
            first, *rest = span = list(group)
            yield from map(message_of, before.get(first, ()))
            if any(before.get(at) for at in rest) or any(corrected[at] != written[at] for at in span):
                yield message_of(corrected[first])
                yield from (message_of(turn) for at in rest for turn in (*before.get(at, ()), corrected[at]))
            else:
                yield own[owner]
        yield from map(message_of, before.get(len(written), ()))

    return [{"content": None} | message for message in rebuilt()]  # graders may count on the key


def _matched(seen: dict[int, Call], own: dict[int, Call]) -> dict[int, int]:
    """Return the position among the agent's turns of each seen call that it reports: by arguments, else by tool."""
    places: dict[int, int] = {}
    free = {place: call for place, call in own.items() if call.step}
    for exact in (True, False):
        for at, call in seen.items():
            fitting = (
                place
                for place, other in free.items()
                if other.tool == call.tool and (not exact or other.arguments == call.arguments)
            )
            if at not in places and (place := next(fitting, None)) is not None:
                places[at] = place
                del free[place]
    return places


def result_places(sequence: Sequence[Turn]) -> dict[int, int]:
    """Return the position of each call's result, by the position of the call."""
    places: dict[int, int] = {}
    unanswered: dict[str, list[int]] = {}
    for at, turn in enumerate(sequence):
        if turn.speaker == TOOL_CALL:
            unanswered.setdefault(turn.call_id, []).append(at)
        elif turn.speaker == TOOL_RESULT and unanswered.get(turn.call_id):
            places[unanswered[turn.call_id].pop(0)] = at
    return places
