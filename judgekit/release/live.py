"""Running an agent on the cases, each trial on fresh fixtures."""

import asyncio
import inspect
import json
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, nullcontext
from contextvars import copy_context
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import count
from typing import Any

from judgekit.core.errors import described, shortened, without_keys
from judgekit.core.transcript import as_text
from judgekit.formats.logs.messages import Message, as_messages, said
from judgekit.release import tools
from judgekit.release.cases import Case, InjectedFault, User
from judgekit.release.conversation import Exchange, Signature, of_this_turn, record_of
from judgekit.release.events import ROLE
from judgekit.release.matching import named
from judgekit.release.personas import UserTurn, as_turn
from judgekit.release.recordings import OnMiss, Recording, Recordings
from judgekit.release.runs import CAP, CRASH, UNRECORDED, USER_FAILED, stop_of
from judgekit.release.simulator import Simulator, SimulatorFailed, as_asked
from judgekit.release.stopwatch import Stopwatch
from judgekit.release.users import UserSide

_RETURNED = (
    "output",
    "messages",
    "state",
    "context",
    "reference",
    "claims",
    "cost",
    "stop_reason",
    "steps",
    "metadata",
    "version",
)


@dataclass
class SharedState:
    """What all the trials of one evaluation share."""

    agent: Callable[..., Any]
    config: Any
    simulator: Simulator
    replay: Recordings | None = None
    on_miss: OnMiss = OnMiss.FAIL
    faults: tuple[InjectedFault, ...] = ()
    max_steps: int = 200
    timeout: float = 600
    seen: Recordings = field(default_factory=Recordings)
    """What the real tools and the simulated user answered."""
    fired: set[InjectedFault] = field(default_factory=set)


class _Stopped(BaseException):
    """Ends a trial from inside a tool call. It is no Exception, so that an agent's own handlers let it through."""


class Trial:
    """One run of the agent on one case: a single request, or a whole conversation on the same fixtures."""

    def __init__(self, shared: SharedState, case: Case, number: int) -> None:
        self._shared, self._case, self._number = shared, case, number
        self._fixtures: Any = deepcopy({} if case.fixtures is None else case.fixtures)
        self._exchanges: list[Exchange] = []
        self._facts: dict[str, Any] = {"misses": 0}
        self._made: Counter[object] = Counter()
        self._steps = count(1)
        self._signature, self._user, self._clock = Signature(shared.agent), UserSide(case, self._user_turn), Stopwatch()

    def run(self) -> dict[str, Any]:
        """Run the agent once and return its record, a line of runs.jsonl.

        An agent that overruns is left behind in its thread, with its tools shut off.
        """
        case, thread = self._case, threading.Thread(target=self._attempt, daemon=True)
        record = {"id": f"{case.id}-{self._number}", "case_id": case.id, "trial": self._number, "group": case.id}
        record |= {"timestamp": datetime.now(UTC).isoformat(timespec="seconds"), "config": self._shared.config}
        tools.running.append(self)
        try:
            self._clock.start()
            thread.start()
            while thread.is_alive() and (left := self._shared.timeout - self._clock.seconds) > 0:
                thread.join(left)
            if thread.is_alive() or self._user.capped:
                self._facts.setdefault("stop_reason", CAP)
            told = record_of(exchanges := list(self._exchanges))
            self._facts.setdefault("stop_reason", told["stop_reason"])
        finally:
            tools.running.remove(self)
        record["seconds"] = round(self._clock.seconds, 4)
        if case.fixtures is not None or self._signature.takes_fixtures:
            record["state"] = self._fixtures
        told["messages"] = told["messages"] or [said("user", "")]  # a run that never began is a run all the same
        result: dict[str, Any] = _plain(record | told | self._user.facts(exchanges) | self._facts)
        return result

    def note(self, event: dict[str, Any]) -> None:
        """Record a policy check or an approval."""
        if self._exchanges:
            self._exchanges[-1].seen.append(said(ROLE, _plain(event)))

    @contextmanager
    def calling(self, tool: str, arguments: dict[str, Any]) -> Iterator[tools.Pending]:
        """Record one tool call, and answer it from a recording or with an injected fault where one is due."""
        if "stop_reason" in self._facts or (step := next(self._steps)) > self._shared.max_steps:
            self._facts.setdefault("stop_reason", CAP)
            raise _Stopped
        own = {name: value for name, value in arguments.items() if value is not self._fixtures}
        asked = Recording(self._case.id, tool, _plain(own), 0)
        call = {"id": f"call_{step}", "type": "function", "function": {"name": tool, "arguments": asked.call}}
        seen = self._exchanges[-1].seen
        seen.append({"role": "assistant", "content": None, "tool_calls": [call]})
        answer = {"role": "tool", "tool_call_id": call["id"]}
        try:
            fault = self._fault(tool)
            if fault and not fault.after:
                raise _injected(fault)
            # A tool that is handed the fixtures is part of the test's world, and a replay would leave that unchanged.
            with self._answered(asked) if len(own) == len(arguments) else nullcontext(tools.Pending(True)) as pending:
                yield pending
            if fault:
                raise _injected(fault)
        except Exception as error:
            seen.append(answer | {"content": described(error), "is_error": True})
            raise
        seen.append(answer | {"content": as_text(_plain(pending.result))})

    def _attempt(self) -> None:
        tools.current.set(self)
        try:
            if self._case.user and (stopped := self._shared.simulator.stopped):  # the agent is not paid for in vain
                raise SimulatorFailed(str(stopped.cause))
            with closing(asyncio.Runner()) as loop:  # one for all turns, since the agent may keep a client on it
                for request in self._user.requests(self._exchanges):
                    if "stop_reason" in self._facts or not self._answer(request, loop):
                        break
        except SimulatorFailed as failure:
            self._stop(USER_FAILED, f"the simulated user failed: {failure}")
        except BaseException as error:
            self._stop(CRASH, f"the agent raised {described(error)}")

    def _answer(self, request: Any, loop: asyncio.Runner) -> bool:
        """Give the agent one turn of the user's, and return whether the conversation can go on."""
        self._exchanges.append(exchange := Exchange(request))
        positional, keywords = self._signature.arguments(self._exchanges, self._fixtures)
        result = self._shared.agent(*positional, **keywords)
        result = loop.run(result, context=copy_context()) if inspect.iscoroutine(result) else result
        is_report = isinstance(result, Mapping) and ("output" in result or "messages" in result)
        given = {name: result[name] for name in _RETURNED if name in result} if is_report else {"output": result}
        try:
            own = as_messages(_plain(given.pop("messages", None) or []))
        except ValueError as error:
            self._stop(CRASH, f"the agent's messages {error}")
        else:
            exchange.own, exchange.returned = of_this_turn(own, self._exchanges[:-1], request), given
        return "stop_reason" not in self._facts and stop_of(str(given.get("stop_reason"))) not in (CAP, CRASH)

    def _user_turn(self, user: User, messages: list[Message], earlier: Sequence[UserTurn]) -> UserTurn:
        """Return the simulated user's next turn, from a recording if there is one. Its time is not the agent's."""
        shared, asked = self._shared, as_asked(self._case.id, self._number, user, _plain(messages))
        if found := self._recorded(shared.replay, asked) if shared.replay else None:
            try:
                return as_turn(found.result)
            except ValueError as error:
                raise SimulatorFailed(f"{error}, in the recordings") from None
        with self._clock.paused():
            turn = shared.simulator.next_turn(user, _plain(messages), earlier)
        shared.seen.add(asked._replace(result=_plain(turn._asdict())))
        return turn

    def _stop(self, reason: str, error: str) -> None:
        if "stop_reason" not in self._facts:
            self._facts |= {"stop_reason": reason, "error": error}

    def _fault(self, tool: str) -> InjectedFault | None:
        matching = [
            (at, fault)
            for at, fault in enumerate([*self._case.faults, *self._shared.faults])
            if named(tool, [fault.tool])
        ]
        self._made.update(at for at, _ in matching)
        due = [fault for at, fault in matching if self._made[at] == fault.call]
        self._shared.fired.update(due)
        return due[0] if due else None

    @contextmanager
    def _answered(self, asked: Recording) -> Iterator[tools.Pending]:
        shared = self._shared
        asked = asked._replace(repeat=self._made[asked.tool, asked.call])
        self._made[asked.tool, asked.call] += 1
        found = self._recorded(shared.replay, asked) if shared.replay else None
        if found and found.error:
            raise _rebuilt(*found.error)
        pending = tools.Pending(not found, deepcopy(found.result) if found else None)
        before = _plain(self._fixtures) if pending.live else None
        try:
            yield pending
        except Exception as error:
            kind = f"{type(error).__module__}:{type(error).__name__}"
            shared.seen.add(asked._replace(error=[kind, without_keys(str(error))]))
            raise
        if pending.live:
            unfit = "changes the fixtures without being passed them" * (before != _plain(self._fixtures))
            shared.seen.add(asked._replace(result=_plain(pending.result), unfit=unfit or _opaque(pending.result)))

    def _recorded(self, replay: Recordings, asked: Recording) -> Recording | None:
        """Return the recording that answers a call, or None to send the call to the real tool."""
        found, on_miss = replay.find(asked), self._shared.on_miss
        if found and not found.unfit:
            return found
        self._facts["misses"] += 1
        found = replay.find(asked, nearest=True) if on_miss is OnMiss.NEAREST else found
        if found and not found.unfit:
            return found
        if on_miss is not OnMiss.LIVE:
            call = f"{asked.tool} {found.unfit}" if found else f"{asked.tool} with {shortened(asked.call, 200)}"
            self._facts |= {"stop_reason": UNRECORDED, "error": call}
            raise _Stopped
        return None


def _opaque(result: Any) -> str:
    """Return why a tool's result cannot be recorded, or nothing if it can."""
    try:
        json.dumps(result)
    except TypeError:
        return f"returns a {type(result).__name__}, which is not plain JSON"
    return ""


def _rebuilt(kind: str, message: str) -> Exception:
    """Return a recorded error as its own type, if that is loaded, so that the agent's handlers catch it."""
    loaded: list[type[Exception]] = [Exception]
    for each in loaded:
        loaded += each.__subclasses__()
    cls = next((each for each in reversed(loaded) if f"{each.__module__}:{each.__name__}" == kind), RuntimeError)
    error: Exception = cls.__new__(cls)  # its constructor may want more than a message
    error.args = (message,)
    return error


def _injected(fault: InjectedFault) -> Exception:
    return TimeoutError("timed out") if fault.error == "timeout" else RuntimeError(fault.error)


def _plain(value: Any) -> Any:
    """Return a copy of the value as JSON would give it back, with any API key masked."""
    text = json.dumps(
        value, default=lambda other: other.model_dump(mode="json") if hasattr(other, "model_dump") else str(other)
    )
    return json.loads(without_keys(text))
