"""A Python function in a model's place."""

import asyncio
import inspect
import json
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from pathlib import Path
from traceback import extract_tb
from typing import Any, Self

from judgekit.core.errors import described
from judgekit.core.item import Item
from judgekit.judging.messages import Fault, Reply, Request
from judgekit.judging.source import import_function
from judgekit.judging.spec import Function


class FunctionProvider:
    def __init__(self, function: Callable[[Item], Any], threads: int) -> None:
        self._function = function
        self._threads = ThreadPoolExecutor(threads)  # off the loop, so that it may block or run a loop of its own

    @classmethod
    def of(cls, function: Function, folder: Path, threads: int) -> Self:
        return cls(import_function(function, folder), threads)

    async def ask(self, request: Request) -> Reply:
        """An exception is a fault of the service, so the item is tried again once its cause is put right."""
        try:
            result = await asyncio.get_running_loop().run_in_executor(self._threads, self._call, request.item)
            return as_reply(await result if inspect.isawaitable(result) else result)
        except (Exception, SystemExit) as error:
            own = getattr(getattr(self._function, "__code__", None), "co_filename", "")
            lines = [frame.lineno for frame in extract_tb(error.__traceback__) if frame.filename == own]
            place = f" in {Path(own).name}, line {lines[-1]}" if lines else ""
            return Reply(fault=Fault.SERVICE, cause=f"the function raised {described(error)}{place}")

    def _call(self, item: Item) -> Any:
        try:
            return self._function(deepcopy(item))
        except StopIteration as error:  # a future cannot carry it
            raise RuntimeError("StopIteration") from error

    async def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)


def as_reply(answers: Any) -> Reply:
    """`{dimension: value}` as the JSON that a model would give. None is unknown."""
    if not isinstance(answers, Mapping):
        cause = f"the function returned {type(answers).__name__}, not {{dimension: value}}"
        return Reply(fault=Fault.JUDGE, cause=cause)
    known = {str(name): "unknown" if value is None else value for name, value in answers.items()}
    return Reply(json.dumps(known, default=lambda value: getattr(value, "item", value.__str__)()))
