"""`judgekit.tool`: how a live trial sees, replays and breaks an agent's tool calls."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import wraps
from typing import Any, Protocol, cast


@dataclass
class Pending:
    """A tool call under way. If it is `live` the tool runs and sets `result`; otherwise that is set already."""

    live: bool
    result: Any = None


class Watcher(Protocol):
    """The trial that a tool's calls are reported to."""

    def calling(self, tool: str, arguments: dict[str, Any]) -> AbstractContextManager[Pending]: ...

    def note(self, event: dict[str, Any]) -> None: ...


current: ContextVar[Watcher | None] = ContextVar("trial", default=None)
running: list[Watcher] = []


def event(name: str, /, **attributes: Any) -> None:
    """Put a policy check or an approval into the trial's transcript. Outside an evaluation it does nothing.

    Args:
        name: Such as "policy.check", "approval.requested", "approval.granted" or "approval.denied".
        attributes: What it is about and what it says, such as `tool="refund", decision="deny"`.
    """
    if trial := _trial():
        trial.note({"event": name} | attributes)


def _trial() -> Watcher | None:
    # A thread that the agent starts does not know its trial. Its calls must still not go unseen, or live.
    trial = current.get() or (running[0] if len(running) == 1 else None)
    if trial is None and running:
        raise RuntimeError("A tool was called from a thread of the agent's own. Set concurrency to 1.")
    return trial


def tool[Function: Callable[..., Any]](function: Function) -> Function:
    """Mark a function, plain or async, as one of the agent's tools. Outside an evaluation it changes nothing."""
    signature = inspect.signature(function)

    @contextmanager
    def watched(arguments: tuple[Any, ...], named: dict[str, Any]) -> Iterator[Pending]:
        if (trial := _trial()) is None:
            yield Pending(True)
            return
        given = signature.bind(*arguments, **named).arguments
        for name in [name for name in given if signature.parameters[name].kind is inspect.Parameter.VAR_KEYWORD]:
            given |= given.pop(name)
        with trial.calling(function.__name__, {name: value for name, value in given.items() if name != "self"}) as call:
            yield call

    @wraps(function)
    def plain(*arguments: Any, **named: Any) -> Any:
        with watched(arguments, named) as call:
            if call.live:
                call.result = function(*arguments, **named)
        return call.result

    @wraps(function)
    async def awaited(*arguments: Any, **named: Any) -> Any:
        with watched(arguments, named) as call:
            if call.live:
                call.result = await function(*arguments, **named)
        return call.result

    return cast(Function, awaited if inspect.iscoroutinefunction(function) else plain)
