"""A Python function in a model's place."""

import asyncio
import inspect
import json
from collections.abc import Awaitable, Callable, Mapping
from contextlib import nullcontext
from copy import deepcopy
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import monotonic
from traceback import extract_tb
from typing import Any, Self

from judgekit.core.errors import described, without_keys
from judgekit.core.item import Item
from judgekit.judging.functions.modules import ProjectModules
from judgekit.judging.functions.views import public_name
from judgekit.judging.messages import Fault, Reply, Request
from judgekit.judging.source import import_function
from judgekit.judging.spec import Function
from judgekit.judging.threads import Threads

_as_json = json.JSONEncoder(default=lambda value: getattr(value, "item", value.__str__)()).encode


class FunctionProvider:
    """Answers requests by calling a function, plain or async, with each item, at most `threads` at a time."""

    def __init__(self, function: Callable[[Item], Any], threads: int, modules: ProjectModules | None = None) -> None:
        self._function, self._modules = function, modules
        self._threads = Threads(threads)  # off the loop, so that it may block or run a loop of its own
        self._awaiting = asyncio.Semaphore(threads)

    @classmethod
    def of(cls, function: Function, folder: Path, threads: int) -> Self:
        """Return the provider for a function in a project's folder, which is imported now."""
        found, modules = import_function(function, folder)
        return cls(found, threads, modules)

    @property
    def files_read(self) -> set[str]:
        """The project's files that the function has imported or read so far, as POSIX paths from its folder.

        A file that it looked for in vain is among them, and so is a subfolder that it listed, with a slash at the end.
        Files that it wrote are not, nor installed packages or judgekit's own output.
        """
        return self._modules.reads.files_read if self._modules else set()

    async def ask(self, request: Request) -> Reply:
        """Return what the function says of the item, with the seconds that it took, or `Fault.CRASH` if it raises."""
        with self._modules.reads.tracking() if self._modules else nullcontext():
            if inspect.iscoroutinefunction(self._function):
                return await self._awaited(partial(self._function, _own_item(request.item)))
            result = await self._threads.call(partial(self._call, request.item))
            if isinstance(result, Reply):
                return result
            try:
                return await self._awaited(lambda: result)
            finally:
                if inspect.iscoroutine(result):
                    result.close()  # the run may have been stopped before its turn

    def _call(self, item: Item) -> Reply | Awaitable[Any]:
        began = monotonic()
        try:
            result = self._function(_own_item(item))
            return result if inspect.isawaitable(result) else as_reply(result, _since(began))
        except BaseException as error:
            return self._crashed(error, began)

    async def _awaited(self, start: Callable[[], Awaitable[Any]]) -> Reply:
        async with self._awaiting:
            began = monotonic()
            try:
                return as_reply(await start(), _since(began))
            except (Exception, SystemExit) as error:
                return self._crashed(error, began)

    def _crashed(self, error: BaseException, began: float) -> Reply:
        own = getattr(getattr(self._function, "__code__", None), "co_filename", "")
        lines = [frame.lineno for frame in extract_tb(error.__traceback__) if frame.filename == own]
        place = f" in {Path(own).name}, line {lines[-1]}" if lines else ""
        cause = f"the function raised {public_name(described(error))}{place}"
        return Reply(fault=Fault.CRASH, cause=cause, seconds=_since(began))

    async def close(self) -> None:
        self._threads.close()
        if self._modules:
            self._modules.close()


def _since(began: float) -> float:
    return round(monotonic() - began, 4)


def _own_item(item: Item) -> Item:
    return replace(item, messages=_own(item.messages), state=_own(item.state), claims=_own(item.claims))


def _own(data: Any) -> Any:
    """Return a copy for the function to keep or change. `deepcopy` would wake the audit hook for every string."""
    if type(data) is dict:
        return {key: _own(inner) for key, inner in data.items()}
    if type(data) is list:
        return list(map(_own, data))
    return data if data is None or isinstance(data, str | int | float) else deepcopy(data)


def as_reply(answers: Any, seconds: float | None = None) -> Reply:
    """Return `{dimension: value}` as the JSON reply that a model would give. None is unknown."""
    if not isinstance(answers, Mapping):
        cause = f"the function returned {type(answers).__name__}, not {{dimension: value}}"
        return Reply(fault=Fault.JUDGE, cause=cause, seconds=seconds)
    known = {str(name): "unknown" if value is None else value for name, value in answers.items()}
    text, has_evidence = _as_json(known), any(isinstance(value, dict) for value in known.values())
    return Reply(without_keys(text) if has_evidence else text, seconds=seconds)
