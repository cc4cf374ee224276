"""Keeps up with how settled the judges are, on a thread of its own, so that no expert's request waits for it."""

import threading
from collections.abc import Callable
from contextlib import suppress
from time import monotonic, sleep

from judgekit.core.errors import JudgekitError
from judgekit.labeling.settling import Settling

# The thread shares the interpreter with the requests. So it lets the one that woke it finish, and after each look it
# rests for a second and several times as long as that took.
_DELAY_SECONDS = 0.05
_REST_SECONDS, _REST = 1, 4


class Watcher:
    """Calls `look` soon after it is woken. Any number of wakings meanwhile come to one more look."""

    def __init__(self, look: Callable[[], Settling]) -> None:
        self.experts_done = False
        """As of the last look. It is False if that failed."""
        self._look, self._looking, self._lock = look, threading.Lock(), threading.Lock()
        self._wanted = self._running = False

    def wake(self) -> None:
        """Ask for a look, and return at once."""
        with self._lock:
            self._wanted = True
            if not self._running:
                threading.Thread(target=self._keep_up, name="judgekit-watcher", daemon=True).start()
                self._running = True

    def now(self) -> Settling:
        """Look, and return what was found."""
        with self._looking:
            try:
                found = self._look()
            except BaseException:
                self.experts_done = False
                raise
            self.experts_done = found.experts_done
            return found

    def _keep_up(self) -> None:
        try:
            while self._is_wanted():
                sleep(_DELAY_SECONDS)
                began, self._wanted = monotonic(), False
                with suppress(JudgekitError):  # the lead's page shows the cause
                    self.now()
                sleep(_REST_SECONDS + _REST * (monotonic() - began))
        except BaseException:
            self._running = False
            raise

    def _is_wanted(self) -> bool:
        with self._lock:
            self._running = self._wanted
            return self._running
