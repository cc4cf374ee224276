"""Figures that take too long on a large project for a page to wait for them."""

import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from time import monotonic
from typing import Any

_WAIT_SECONDS = 0.15

# The thread shares the interpreter with the experts' requests, so it rests several times as long as it worked.
_REST = 4


class Latest[Value]:
    """The newest value of something that is worked out on a thread of its own.

    Attributes:
        behind: What `get` last returned may be out of date.
    """

    def __init__(self) -> None:
        self.behind, self._lock, self._rested_at = True, threading.Lock(), 0.0
        self._thread: threading.Thread | None = None
        self._found: tuple[object, Value | Exception | None] = object(), None

    @property
    def busy(self) -> bool:
        """Whether it is being worked out, or was so lately that it will not be again yet."""
        return bool(self._thread and self._thread.is_alive()) or monotonic() < self._rested_at

    def get(self, state: object, compute: Callable[[], Value]) -> Value | None:
        """Return the value for this `state` if it can be had at once; else the last one, or None. Raise what it did."""
        with self._lock:
            thread = None
            if not self.busy and self._found[0] != state:
                thread = self._thread = threading.Thread(target=self._work, args=[state, compute], daemon=True)
                thread.start()
        if thread:
            thread.join(_WAIT_SECONDS)
        known, value = self._found
        self.behind = known != state
        if isinstance(value, Exception):
            raise value.with_traceback(None)
        return value

    def _work(self, state: object, compute: Callable[[], Value]) -> None:
        began = monotonic()
        try:
            self._found = state, compute()
        except Exception as error:
            self._found = object(), error
        self._rested_at = monotonic() + _REST * max(monotonic() - began - _WAIT_SECONDS, 0)


@cache
def latest(folder: Path, name: str) -> Latest[Any]:
    """Return the project's figure of this name, which all its leads share."""
    return Latest()
