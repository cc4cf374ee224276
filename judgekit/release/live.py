"""Running an agent on the cases, each trial on fresh fixtures."""

import asyncio
import inspect
import json
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import count, takewhile
from time import perf_counter
from typing import Any

from judgekit.core.errors import described, shortened, without_keys
from judgekit.core.transcript import as_text, turns
from judgekit.formats.logs.messages import Message, as_messages, said
from judgekit.release import tools
from judgekit.release.cases import Case, InjectedFault
from judgekit.release.matching import named
from judgekit.release.merging import merged
from judgekit.release.recordings import OnMiss, Recording, Recordings
from judgekit.release.runs import CAP, CRASH, DONE, UNRECORDED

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
)


@dataclass
class SharedState:
    """What all the trials of one evaluation share."""

    agent: Callable[..., Any]
    config: Any
    replay: Recordings | None = None
    on_miss: OnMiss = OnMiss.FAIL
    faults: tuple[InjectedFault, ...] = ()
    max_steps: int = 200
    timeout: float = 600
    seen: Recordings = field(default_factory=Recordings)
    """What the real tools answered."""
    fired: set[InjectedFault] = field(default_factory=set)


class _Stopped(BaseException):
    """Ends a trial from inside a tool call. It is no Exception, so that an agent's own handlers let it through."""


class Trial:
    """One run of the agent on one case."""

    def __init__(self, shared: SharedState, case: Case, number: int) -> None:
        self._shared, self._case, self._number = shared, case, number
        self._fixtures: Any = deepcopy({} if case.fixtures is None else case.fixtures)
        self._messages: list[dict[str, Any]] = []
        self._facts: dict[str, Any] = {"misses": 0}
        self._made: Counter[object] = Counter()
        self._steps = count(1)
        self._takes_fixtures = _takes_fixtures(shared.agent)

    def run(self) -> dict[str, Any]:
        """Run the agent once and return its record, a line of runs.jsonl.

        An agent that overruns is left behind in its thread, with its tools shut off.
        """
        returned: dict[str, Any] = {}
        thread, start = threading.Thread(target=self._attempt, args=[returned], daemon=True), perf_counter()
        tools.running.append(self)
        try:
            thread.start()
            thread.join(self._shared.timeout)
            self._facts.setdefault("stop_reason", CAP if thread.is_alive() else returned.get("stop_reason") or DONE)
        finally:
            tools.running.remove(self)
        case, own = self._case, returned.pop("messages", None)
        record = {"id": f"{case.id}-{self._number}", "case_id": case.id, "trial": self._number, "group": case.id}
        record |= {"seconds": round(perf_counter() - start, 4), "config": self._shared.config}
        if case.fixtures is not None or self._takes_fixtures:
            record["state"] = self._fixtures
        record |= {name: value for name, value in returned.items() if name != "output" or own}
        result: dict[str, Any] = _plain(record | {"messages": self._transcript(own or [], returned)} | self._facts)
        return result

    def _transcript(self, own: list[Message], returned: Mapping[str, Any]) -> list[Message]:
        """Return the request, what the agent said, the calls that it was seen to make, and its answer."""
        written, output = list(turns(own)), returned.get("output")
        if self._case.input is not None and all(turn.speaker != "user" for turn in written):
            at = sum(1 for _ in takewhile(lambda message: message["role"] in ("system", "developer"), own))
            own = [*own[:at], said("user", self._case.input), *own[at:]]
        if output is not None and [turn[:2] for turn in written[-1:]] != [("assistant", as_text(output))]:
            own = [*own, said("assistant", output)]
        return merged(own, list(self._messages)) if self._messages else own

    @contextmanager
    def calling(self, tool: str, arguments: dict[str, Any]) -> Iterator[tools.Pending]:
        """Record one tool call, and answer it from a recording or with an injected fault where one is due."""
        if "stop_reason" in self._facts or (step := next(self._steps)) > self._shared.max_steps:
            self._facts.setdefault("stop_reason", CAP)
            raise _Stopped
        own = {name: value for name, value in arguments.items() if value is not self._fixtures}
        asked = Recording(self._case.id, tool, _plain(own), 0)
        call = {"id": f"call_{step}", "type": "function", "function": {"name": tool, "arguments": asked.call}}
        self._messages.append({"role": "assistant", "content": None, "tool_calls": [call]})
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
            self._messages.append(answer | {"content": described(error), "is_error": True})
            raise
        self._messages.append(answer | {"content": as_text(_plain(pending.result))})

    def _attempt(self, returned: dict[str, Any]) -> None:
        tools.current.set(self)
        agent = self._shared.agent
        try:
            result = agent(deepcopy(self._case.input), *([self._fixtures] if self._takes_fixtures else []))
            result = asyncio.run(result) if inspect.iscoroutine(result) else result
            is_report = isinstance(result, Mapping) and ("output" in result or "messages" in result)
            given = {name: result[name] for name in _RETURNED if name in result} if is_report else {"output": result}
            try:
                returned |= given | {"messages": as_messages(_plain(given.get("messages") or []))}
            except ValueError as error:
                self._facts |= {"stop_reason": CRASH, "error": f"the agent's messages {error}"}
        except BaseException as error:
            if "stop_reason" not in self._facts:
                self._facts |= {"stop_reason": CRASH, "error": f"the agent raised {described(error)}"}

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


def _takes_fixtures(agent: Callable[..., Any]) -> bool:
    try:
        return len(inspect.signature(agent).parameters) > 1
    except ValueError:  # a built-in may have no signature
        return False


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
