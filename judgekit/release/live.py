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
from itertools import count
from time import perf_counter
from typing import Any

from judgekit.core.errors import described, shortened, without_keys
from judgekit.core.transcript import as_text, calls_among, turns
from judgekit.formats.logs.messages import said
from judgekit.release import tools
from judgekit.release.cases import Case, InjectedFault
from judgekit.release.checks import named
from judgekit.release.recordings import Recording, Recordings
from judgekit.release.runs import CAP, CRASH, DONE, UNRECORDED

_RETURNED = ("output", "messages", "state", "claims", "cost", "stop_reason", "steps", "metadata")


@dataclass
class Bench:
    """What all the trials of one command share."""

    agent: Callable[..., Any]
    config: Any
    replay: Recordings | None = None
    on_miss: str = "fail"
    faults: tuple[InjectedFault, ...] = ()
    max_steps: int = 200
    timeout: float = 600
    seen: Recordings = field(default_factory=Recordings)
    """What the real tools answered."""
    fired: set[InjectedFault] = field(default_factory=set)


class _Stopped(BaseException):
    """Not an Exception, so that an agent's own error handling lets it through."""


class Trial:
    def __init__(self, bench: Bench, case: Case, number: int) -> None:
        self._bench, self._case, self._number = bench, case, number
        self._fixtures: Any = deepcopy({} if case.fixtures is None else case.fixtures)
        self._messages: list[dict[str, Any]] = []
        self._facts: dict[str, Any] = {"misses": 0}
        self._made: Counter[object] = Counter()
        self._steps = count(1)

    def run(self) -> dict[str, Any]:
        """As a line of runs.jsonl. An agent that overruns is left behind in its thread, with its tools shut off."""
        returned: dict[str, Any] = {}
        thread, start = threading.Thread(target=self._attempt, args=[returned], daemon=True), perf_counter()
        tools.running.append(self)
        try:
            thread.start()
            thread.join(self._bench.timeout)
            self._facts.setdefault("stop_reason", CAP if thread.is_alive() else returned.get("stop_reason") or DONE)
        finally:
            tools.running.remove(self)
        case = self._case
        answer = [said("assistant", returned["output"])] if returned.get("output") is not None else []
        asked = [said("user", case.input)] if case.input is not None else []
        own = returned.get("messages") or []
        if self._messages and not any(call.step for call in calls_among(turns(own)).values()):
            own = []  # the route is graded, so a transcript without the calls will not do
        record = {"id": f"{case.id}-{self._number}", "case_id": case.id, "trial": self._number, "group": case.id}
        record |= {"state": self._fixtures, "seconds": round(perf_counter() - start, 4), "config": self._bench.config}
        record |= {name: value for name, value in returned.items() if name != "output" or own}
        result: dict[str, Any] = _plain(record | {"messages": own or [*asked, *self._messages, *answer]} | self._facts)
        return result

    @contextmanager
    def calling(self, tool: str, arguments: dict[str, Any]) -> Iterator[tools.Pending]:
        if "stop_reason" in self._facts or (step := next(self._steps)) > self._bench.max_steps:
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
        agent = self._bench.agent
        try:
            wants_fixtures = len(inspect.signature(agent).parameters) > 1
            result = agent(deepcopy(self._case.input), *([self._fixtures] if wants_fixtures else []))
            result = asyncio.run(result) if inspect.iscoroutine(result) else result
            is_report = isinstance(result, Mapping) and ("output" in result or "messages" in result)
            returned |= (
                {name: result[name] for name in _RETURNED if name in result} if is_report else {"output": result}
            )
        except BaseException as error:
            if "stop_reason" not in self._facts:
                self._facts |= {"stop_reason": CRASH, "error": f"the agent raised {described(error)}"}

    def _fault(self, tool: str) -> InjectedFault | None:
        matching = [
            (at, fault)
            for at, fault in enumerate([*self._case.faults, *self._bench.faults])
            if named(tool, [fault.tool])
        ]
        self._made.update(at for at, _ in matching)
        due = [fault for at, fault in matching if self._made[at] == fault.call]
        self._bench.fired.update(due)
        return due[0] if due else None

    @contextmanager
    def _answered(self, asked: Recording) -> Iterator[tools.Pending]:
        bench = self._bench
        asked = asked._replace(repeat=self._made[asked.tool, asked.call])
        self._made[asked.tool, asked.call] += 1
        found = self._recorded(bench.replay, asked) if bench.replay else None
        if found and found.error:
            raise _rebuilt(*found.error)
        pending = tools.Pending(not found, deepcopy(found.result) if found else None)
        before = _plain(self._fixtures) if pending.live else None
        try:
            yield pending
        except Exception as error:
            kind = f"{type(error).__module__}:{type(error).__name__}"
            bench.seen.add(asked._replace(error=[kind, without_keys(str(error))]))
            raise
        if pending.live:
            unfit = "changes the fixtures without being passed them" * (before != _plain(self._fixtures))
            bench.seen.add(asked._replace(result=_plain(pending.result), unfit=unfit or _opaque(pending.result)))

    def _recorded(self, replay: Recordings, asked: Recording) -> Recording | None:
        """None sends the call to the real tool."""
        found, on_miss = replay.find(asked), self._bench.on_miss
        if found and not found.unfit:
            return found
        self._facts["misses"] += 1
        found = replay.find(asked, nearest=True) if on_miss == "nearest" else found
        if found and not found.unfit:
            return found
        if on_miss != "live":
            call = f"{asked.tool} {found.unfit}" if found else f"{asked.tool} with {shortened(asked.call, 200)}"
            self._facts |= {"stop_reason": UNRECORDED, "error": call}
            raise _Stopped
        return None


def _opaque(result: Any) -> str:
    try:
        json.dumps(result)
    except TypeError:
        return f"returns a {type(result).__name__}, which is not plain JSON"
    return ""


def _rebuilt(kind: str, message: str) -> Exception:
    """Of the recorded type, if that is loaded, so that the agent's own handlers catch it."""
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
    """A copy as JSON would give it back, with no key in it."""
    text = json.dumps(
        value, default=lambda other: other.model_dump(mode="json") if hasattr(other, "model_dump") else str(other)
    )
    return json.loads(without_keys(text))
