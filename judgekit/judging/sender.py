"""Getting one sample from a provider: paced, within the budget, and retried a bounded number of times."""

import asyncio
import random
from dataclasses import replace
from time import monotonic

from judgekit.core.errors import CouldNotFinish
from judgekit.judging.costs import Budget, Prices
from judgekit.judging.limiter import Limiter
from judgekit.judging.messages import Fault, Provider, Reply, Request, TryAgain, Usage
from judgekit.judging.probabilities import NoProbabilities
from judgekit.judging.providers.function import FunctionProvider

ATTEMPTS = 4
THROTTLED_ATTEMPTS = 7
FIRST_BACKOFF = 0.5
LONGEST_WAIT = 120


class Sender:
    """Sends one judge's requests.

    A cap on cost relies on the server keeping to `max_tokens`. So under a cap the first request goes alone, and each
    one that is paid for allows one more in flight. Once a reply is longer than `max_tokens`, they go one at a time.
    """

    def __init__(
        self, provider: Provider, concurrency: int, prices: Prices | None = None, budget: Budget | None = None
    ) -> None:
        self.provider, self.limiter, self.budget = provider, Limiter(concurrency), budget or Budget()
        self.stopped: CouldNotFinish | None = None
        self.hitch = ""
        """The latest failure that is being tried again. A reply clears it."""
        self._prices = prices
        self._paid_requests = 0
        self._keeps_to_max_tokens = True

    async def send(self, request: Request) -> Reply:
        """Return the reply to a request, with a fault if it failed. Its cost includes that of failed attempts.

        Raises:
            CouldNotFinish: If every request would fail, or the budget allows no more.
        """
        if isinstance(self.provider, FunctionProvider):  # it is free, keeps its own pace and is never retried
            return await self.provider.ask(request)
        attempts, wasted = 0, 0.0
        while True:
            attempts += 1
            try:
                reply = await self._attempt(request)
                break
            except TryAgain as failure:
                self.hitch = str(failure)
                wasted += self._cost(failure.usage) or 0
                # A provider that has let nothing through for that many rounds will not yield to this request either.
                tried = max(attempts, self.limiter.refusals if failure.wait else 0)
                if tried >= THROTTLED_ATTEMPTS if failure.throttled else attempts >= ATTEMPTS:
                    reply = Reply(fault=Fault.SERVICE, cause=str(failure))
                    break
                backoff = FIRST_BACKOFF * 2 ** (attempts - 1) * random.uniform(0.75, 1.25)
                await asyncio.sleep(backoff if failure.wait is None else failure.wait)
            except CouldNotFinish as error:
                self.stopped = self.stopped or error
                raise
        return replace(reply, cost=wasted + (reply.cost or 0)) if wasted else reply

    async def _attempt(self, request: Request) -> Reply:
        most = self._prices.at_most(request) if self._prices and self.budget.cap is not None else 0.0
        while True:
            async with self.limiter as sent_at:
                await self.budget.hold(most, self._allowed_in_flight)
                if not self.limiter.paused:
                    return await self._ask(request, most, sent_at)
                self.budget.settle(most, 0)  # a Retry-After came while this request waited for the budget

    async def _ask(self, request: Request, held: float, sent_at: float) -> Reply:
        """Ask the provider once, and settle what the budget holds for the request."""
        charge, usage = 0.0, None
        try:
            if self.stopped:
                raise self.stopped
            began = monotonic()
            reply = await self.provider.ask(request)
            reply = replace(reply, cost=self._cost(reply.usage), seconds=round(monotonic() - began, 4))
            if reply.fault is not Fault.SERVICE:
                self.hitch = ""
                self.limiter.succeeded()
            charge, usage = reply.charge(held), reply.usage
            return reply
        except TryAgain as failure:
            charge, usage = held if failure.billed else self._cost(failure.usage) or 0, failure.usage
            if failure.wait and failure.wait > LONGEST_WAIT:
                cause = f"The provider asks for a wait of {failure.wait:,.0f} s ({failure})."
                raise CouldNotFinish(cause, "Run this again after that.") from None
            if failure.throttled:
                self.limiter.throttled(sent_at, failure.wait)
            raise
        except NoProbabilities, asyncio.CancelledError:  # it may have been served, and `align` goes on under this cap
            charge = held
            raise
        finally:
            excess = self._prices.excess(usage) if self._prices and usage else ""
            self._paid_requests += charge > 0
            self._keeps_to_max_tokens &= not excess
            self.budget.settle(held, charge, excess)

    def _cost(self, usage: Usage | None) -> float | None:
        return self._prices.of(usage) if usage and self._prices else None

    def _allowed_in_flight(self) -> int:
        return 1 + self._paid_requests if self._keeps_to_max_tokens else 1
