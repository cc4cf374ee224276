"""One event loop for all loaded judges, in a thread of its own.

So a judge can be called from plain code, from any thread and from inside any running loop, and still keeps its
connections and its pace from one call to the next.
"""

import asyncio
import os
import threading
from contextlib import suppress

from judgekit.judging.messages import Provider

_loops: dict[int, asyncio.AbstractEventLoop] = {}  # by process, since a fork inherits the loop without its thread


def loop() -> asyncio.AbstractEventLoop:
    if os.getpid() not in _loops:
        new = asyncio.new_event_loop()
        if _loops.setdefault(os.getpid(), new) is new:
            threading.Thread(target=new.run_forever, name="judgekit", daemon=True).start()
        else:
            new.close()
    return _loops[os.getpid()]


def close(provider: Provider, process: int) -> None:
    """A forked process leaves its parent's connections alone."""
    if process == os.getpid() and process in _loops:
        closing = asyncio.run_coroutine_threadsafe(provider.close(), loop())
        with suppress(Exception):
            closing.result(0 if threading.main_thread().is_alive() else 2)  # wait only at exit
