"""The event loop on which every judge runs, in a thread of its own.

So a judge can be called from plain code, from any thread and from inside any running loop, and still keeps its
connections and its pace from one call to the next.
"""

import asyncio
import os
import threading
from collections.abc import Callable, Coroutine
from contextlib import suppress

from judgekit.core.errors import InputError
from judgekit.judging.messages import Provider

_THREAD = "judgekit"
_REPORT_SECONDS, _STOP_SECONDS = 0.1, 5

_loops: dict[int, asyncio.AbstractEventLoop] = {}  # by process, since a fork inherits the loop without its thread


def loop() -> asyncio.AbstractEventLoop:
    """Return this process's loop, which is started at the first call."""
    if os.getpid() not in _loops:
        new = asyncio.new_event_loop()
        if _loops.setdefault(os.getpid(), new) is new:
            threading.Thread(target=new.run_forever, name=_THREAD, daemon=True).start()
        else:
            new.close()
    return _loops[os.getpid()]


def run[Result](work: Coroutine[None, None, Result], meanwhile: Callable[[], None] = lambda: None) -> Result:
    """Run the work on the loop and return its result. `meanwhile` is called in this thread, several times a second.

    After Ctrl-C the work is cancelled, and has stopped by the time this raises.
    """
    if threading.current_thread().name == _THREAD:
        work.close()
        raise InputError("An async judge cannot wait for another with grade().", "Use: await judge.agrade(item)")
    ended = threading.Event()

    async def watched() -> Result:
        try:
            return await work
        finally:
            ended.set()

    future = asyncio.run_coroutine_threadsafe(watched(), loop())
    try:
        while not ended.wait(_REPORT_SECONDS):
            meanwhile()
        meanwhile()
        return future.result()
    finally:
        future.cancel()
        ended.wait(_STOP_SECONDS)


def close(provider: Provider, process: int) -> None:
    """Close a provider that this process opened. A forked process leaves its parent's connections alone."""
    if process == os.getpid() and process in _loops:
        closing = asyncio.run_coroutine_threadsafe(provider.close(), loop())
        with suppress(Exception):
            closing.result(0 if threading.main_thread().is_alive() else 2)  # wait only at exit
