"""Calling plain functions from an event loop, at little cost for each call."""

import asyncio
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from contextvars import Context, copy_context
from queue import SimpleQueue
from typing import Any


class Threads:
    """A pool of threads that take calls in order. A call that is cancelled before its turn is never made.

    `run_in_executor` wakes the loop for every result, which takes longer than most function judges do. Here the
    results that are ready by the time the loop wakes share that one wake-up.
    """

    def __init__(self, count: int) -> None:
        self._count, self._started = count, 0
        self._calls: SimpleQueue[tuple[asyncio.Future[Any], Context, Callable[[], Any]] | None] = SimpleQueue()

    def call[Result](self, function: Callable[[], Result]) -> asyncio.Future[Result]:
        """Return the future result of a function that raises nothing. It runs in a copy of this context."""
        future = (loop := asyncio.get_running_loop()).create_future()
        loop.call_soon(self._calls.put, (future, copy_context(), function))  # with the others of this turn
        if self._started < self._count:
            self._started += 1
            threading.Thread(target=self._work, daemon=True).start()
        return future

    def close(self) -> None:
        """Let the threads end, without waiting for them."""
        for _ in range(self._started):
            self._calls.put(None)
        self._started = 0

    def _work(self) -> None:
        ready = deque[tuple[asyncio.Future[Any], Any]]()
        waking: asyncio.AbstractEventLoop | None = None

        def deliver() -> None:
            nonlocal waking
            waking = None
            while ready:
                future, result = ready.popleft()
                if not future.cancelled():
                    future.set_result(result)

        for future, context, function in iter(self._calls.get, None):
            if not future.cancelled():
                ready.append((future, context.run(function)))
                if waking is not (loop := future.get_loop()):
                    waking = loop
                    with suppress(RuntimeError):  # the loop has closed, so nobody is waiting
                        loop.call_soon_threadsafe(deliver)
