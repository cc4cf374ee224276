"""How many requests may be in flight: halved when the provider throttles, and raised by one each round trip."""

import asyncio
from time import monotonic


class Limiter:
    """An async context manager that holds one slot for a request."""

    def __init__(self, most: int) -> None:
        self.limit = float(most)
        self.refusals = 0
        """Rounds of throttling since the last reply."""
        self._most = self._permits = most
        self._slots = asyncio.Semaphore(most)
        self._active = 0
        self._resume_at = self._lowered_at = 0.0

    @property
    def paused(self) -> bool:
        """Whether a Retry-After is holding back every request."""
        return self._resume_at > monotonic()

    async def __aenter__(self) -> float:
        """Wait for a slot, and return the time at which it was granted."""
        while True:
            await self._slots.acquire()
            try:
                while (pause := self._resume_at - monotonic()) > 0:
                    await asyncio.sleep(pause)
            except asyncio.CancelledError:
                self._slots.release()
                raise
            if self._permits <= self.limit:
                self._active += 1
                return monotonic()
            self._permits -= 1  # this permit is not handed back

    async def __aexit__(self, *_: object) -> None:
        self._active -= 1
        self._slots.release()

    def succeeded(self) -> None:
        """Record a reply, and raise the limit a little."""
        self.refusals = 0
        self.limit = min(self.limit + 1 / self.limit, self._most)
        if self._permits + 1 <= self.limit:
            self._permits += 1
            self._slots.release()

    def throttled(self, sent_at: float, wait: float | None) -> None:
        """Halve the limit, and pause every request for `wait` seconds. Requests in flight together count once."""
        now = monotonic()
        self._resume_at = max(self._resume_at, now + (wait or 0))
        if sent_at >= self._lowered_at:
            self.limit = max(1, min(self.limit, self._active) / 2)
            self._lowered_at = now
            self.refusals += 1
