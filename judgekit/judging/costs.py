"""What requests cost, and a cap on the total."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

lazy import genai_prices

from judgekit.core.errors import CouldNotFinish
from judgekit.judging.messages import Request, Usage
from judgekit.judging.settings import Price
from judgekit.judging.spec import Model

BATCH_DISCOUNT = 0.5  # at both providers

# A token is a byte at least. This many more allow for what a provider wraps around the prompt and the schema.
_WRAPPING = 500


@dataclass(frozen=True)
class Prices:
    of: Callable[[Usage], float]
    max_tokens: int

    def at_most(self, request: Request) -> float:
        """The most that a request can cost: all its input written to the cache, and the longest reply allowed."""
        tokens = len(request.body) + _WRAPPING
        return max(self.of(Usage(tokens, self.max_tokens, 0, written)) for written in (0, tokens))


def prices_of(model: Model | None, own: Price | None) -> Prices | None:
    """None where the price is not known."""
    if model is None:
        return Prices(lambda _: 0.0, 0)
    if own is not None:
        return Prices(lambda usage: (usage.input * own.input + usage.output * own.output) / 1e6, model.max_tokens)

    tier: Any = {key: str(model.extra[key]) for key in ("service_tier", "speed") if key in model.extra}

    def cost(usage: Usage) -> float:
        tokens = genai_prices.Usage(
            input_tokens=max(usage.input, usage.cache_read + usage.cache_write),
            output_tokens=usage.output,
            cache_read_tokens=usage.cache_read,
            cache_write_tokens=usage.cache_write,
        )
        return float(
            genai_prices.calc_price(tokens, model.name, provider_id=model.provider, price_context=tier).total_price
        )

    try:
        cost(Usage(1, 1))
    except LookupError:
        return None
    return Prices(cost, model.max_tokens)


class Budget:
    """A request sets aside the most that it can cost before it is sent, so those in flight cannot pass the cap."""

    def __init__(self, cap: float | None = None) -> None:
        self.cap, self.spent = cap, 0.0
        self._held: list[float] = []
        self._freed: asyncio.Event | None = None

    def fits(self, amount: float) -> bool:
        return self.cap is None or self.spent + sum(self._held) + amount <= self.cap

    async def hold(self, amount: float) -> None:
        while not self.fits(amount):
            if not self._held:
                raise self.exhausted(amount)
            self._freed = self._freed or asyncio.Event()
            await self._freed.wait()
        self._held.append(amount)

    def settle(self, held: float, cost: float) -> None:
        self._held.remove(held)
        self.spent += cost
        if self._freed:
            self._freed.set()
            self._freed = None

    def exhausted(self, amount: float) -> CouldNotFinish:
        return CouldNotFinish(
            f"Stopped at --max-cost {self.cap:g}: {dollars(self.spent)} is spent, and one more request could cost "
            f"{dollars(amount)}. Raise the cap, or lower max_tokens"
        )


def dollars(amount: float) -> str:
    return f"${amount:,.2f}" if amount >= 0.1 or not amount else f"${amount:.4f}"
