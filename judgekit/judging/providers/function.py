"""A Python function in a model's place."""

import asyncio
import inspect
import json
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from contextvars import copy_context
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from traceback import extract_tb
from typing import Any, Self

from judgekit.core.errors import described
from judgekit.core.item import Item
from judgekit.judging.functions.modules import ProjectModules
from judgekit.judging.functions.views import public_name
from judgekit.judging.messages import Fault, Reply, Request
from judgekit.judging.source import import_function
from judgekit.judging.spec import Function


class FunctionProvider:
    """Answers requests by calling a function, plain or async, with each item."""

    def __init__(self, function: Callable[[Item], Any], threads: int, modules: ProjectModules | None = None) -> None:
        self._function, self._modules = function, modules
        self._threads = ThreadPoolExecutor(threads)  # off the loop, so that it may block or run a loop of its own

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
        """Return what the function says of the item, or `Fault.CRASH` if it raises."""
        try:
            with self._modules.reads.tracking() if self._modules else nullcontext():
                loop, context = asyncio.get_running_loop(), copy_context()
                result = await loop.run_in_executor(self._threads, context.run, self._call, request.item)
                return as_reply(await result if inspect.isawaitable(result) else result)
        except (Exception, SystemExit) as error:
            own = getattr(getattr(self._function, "__code__", None), "co_filename", "")
            lines = [frame.lineno for frame in extract_tb(error.__traceback__) if frame.filename == own]
            place = f" in {Path(own).name}, line {lines[-1]}" if lines else ""
            return Reply(fault=Fault.CRASH, cause=f"the function raised {public_name(described(error))}{place}")

    def _call(self, item: Item) -> Any:
        try:
            return self._function(
                replace(item, messages=_own(item.messages), state=_own(item.state), claims=_own(item.claims))
            )
        except StopIteration as error:  # a future cannot carry it
            raise RuntimeError("StopIteration") from error

    async def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        if self._modules:
            self._modules.close()


def _own(data: Any) -> Any:
    """Return a copy for the function to keep or change. `deepcopy` would wake the audit hook for every string."""
    if type(data) is dict:
        return {key: _own(inner) for key, inner in data.items()}
    if type(data) is list:
        return list(map(_own, data))
    return data if data is None or isinstance(data, str | int | float) else deepcopy(data)


def as_reply(answers: Any) -> Reply:
    """Return `{dimension: value}` as the JSON reply that a model would give. None is unknown."""
    if not isinstance(answers, Mapping):
        cause = f"the function returned {type(answers).__name__}, not {{dimension: value}}"
        return Reply(fault=Fault.JUDGE, cause=cause)
    known = {str(name): "unknown" if value is None else value for name, value in answers.items()}
    return Reply(json.dumps(known, default=lambda value: getattr(value, "item", value.__str__)()))
