"""The agent's own time in a trial."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter


class Stopwatch:
    """Counts seconds, except while it is paused. One thread may read it while another pauses it."""

    def __init__(self) -> None:
        self._state: tuple[float, float | None] = 0, None
        """The seconds counted, and since when it has been running again."""

    @property
    def seconds(self) -> float:
        counted, since = self._state
        return counted if since is None else counted + perf_counter() - since

    def start(self) -> None:
        self._state = self.seconds, perf_counter()

    @contextmanager
    def paused(self) -> Iterator[None]:
        self._state = self.seconds, None
        try:
            yield
        finally:
            self.start()
