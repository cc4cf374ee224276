"""What requests cost, and a cap on the total."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

lazy import genai_prices

from judgekit.core.errors import CouldNotFinish, InputError
from judgekit.core.remedies import Option
from judgekit.judging.messages import Request, Usage
from judgekit.judging.settings import Price
from judgekit.judging.spec import Model

BATCH_DISCOUNT = 0.5  # at both providers
_US_SURCHARGE = 1.1  # for Anthropic's `inference_geo: us`, which genai-prices does not know
_ROUNDING = 1e-9  # dollars

# A token is a byte at least. This many more allow for what a provider wraps around the prompt and the schema.
_WRAPPING = 500


@dataclass(frozen=True)
class Prices:
    """What one model's requests cost, in dollars."""

    of: Callable[[Usage], float]
    max_tokens: int

    def at_most(self, request: Request) -> float:
        """Return the most that a request can cost: all its input written to the cache, and the longest reply."""
        tokens = len(request.body) + _WRAPPING
        return max(self.of(Usage(tokens, self.max_tokens, 0, written)) for written in (0, tokens))

    def excess(self, usage: Usage) -> str:
        """Return a phrase that says how far a reply went past `max_tokens`, or "" if it did not."""
        if usage.output <= self.max_tokens:
            return ""
        return f"the server wrote {usage.output:,} tokens, though max_tokens is {self.max_tokens:,}"


def prices_of(model: Model | None, own: Price | None) -> Prices | None:
    """Return the model's prices: the user's `own`, else the list prices, else None. A function is free."""
    if model is None:
        return Prices(lambda _: 0.0, 0)
    if own is not None:
        return Prices(lambda usage: (usage.input * own.input + usage.output * own.output) / 1e6, model.max_tokens)
    if not (vendor := model.vendor.priced_as):
        return None

    tier: Any = {key: str(model.extra[key]) for key in ("service_tier", "speed") if key in model.extra}
    surcharge = _US_SURCHARGE if model.provider == "anthropic" and model.extra.get("inference_geo") == "us" else 1

    def cost(usage: Usage) -> float:
        tokens = genai_prices.Usage(
            input_tokens=max(usage.input, usage.cache_read + usage.cache_write),
            output_tokens=usage.output,
            cache_read_tokens=usage.cache_read,
            cache_write_tokens=usage.cache_write,
        )
        return surcharge * float(
            genai_prices.calc_price(tokens, model.name, provider_id=vendor, price_context=tier).total_price
        )

    try:
        cost(Usage(1, 1))
    except LookupError:
        return None
    return Prices(cost, model.max_tokens)


def prices_under(budget: Budget, model: Model | None, own: Price | None, name: str) -> Prices | None:
    """Return what `prices_of` does, or raise `InputError`, naming the judge, if the budget has a cap and needs them."""
    prices = prices_of(model, own)
    if budget.cap is not None and prices is None and model:
        raise InputError(
            t"{name}: {Option('max_cost', '')} needs a price, and that of {model.name} is not known.",
            "Give it in dollars for a million tokens: price: {input: 0.1, output: 0.5}",
        )
    return prices


class CapReached(CouldNotFinish):
    """One more request could pass the cap."""


class Budget:
    """A cap on what one command spends, in dollars.

    A request sets aside the most that it can cost before it is sent, so those in flight cannot pass the cap. If a reply
    costs more than that, the cap can no longer be kept, and nothing more is sent.
    """

    def __init__(self, cap: float | None = None) -> None:
        self.cap, self.spent = cap, 0.0
        self._held: list[float] = []
        self._freed: asyncio.Event | None = None
        self._overrun = ""

    def fits(self, amount: float) -> bool:
        """Return whether a request that costs up to `amount` may be sent now."""
        return self.cap is None or (not self._overrun and self.spent + sum(self._held) + amount <= self.cap)

    async def hold(self, amount: float, allowed_in_flight: Callable[[], int]) -> None:
        """Wait until `amount` fits and fewer requests than allowed are in flight, then set it aside.

        Raises:
            CouldNotFinish: If it never will fit. Requests in flight end first, so that no paid reply is lost.
        """
        while not self.fits(amount) or (amount and len(self._held) >= allowed_in_flight()):
            if not self._held:
                raise self.exhausted(amount)
            self._freed = self._freed or asyncio.Event()
            await self._freed.wait()
        self._held.append(amount)

    def settle(self, held: float, cost: float, excess: str = "") -> None:
        """Release what `hold` set aside, and `charge` the true cost."""
        self._held.remove(held)
        self.charge(held, cost, excess)
        if self._freed:
            self._freed.set()
            self._freed = None

    def charge(self, held: float, cost: float, excess: str = "") -> None:
        """Count a reply's cost, and allow no more requests if it is more than was set aside.

        Args:
            held: What was set aside for it, or 0 if nothing was.
            cost: What it cost.
            excess: Why it may have cost more, from `Prices.excess`.
        """
        self.spent += cost
        if held and cost > held + _ROUNDING and not self._overrun:
            reason = excess or "the server counted more tokens than the request allows"
            self._overrun = f"A reply cost {dollars(cost)} where {dollars(held)} was set aside: {reason}"

    def exhausted(self, amount: float) -> CouldNotFinish:
        """Return the error for a request of up to `amount` that does not fit."""
        option, spent = Option("max_cost", ""), f"{dollars(self.spent)} is spent"
        if self._overrun:
            return CouldNotFinish(
                f"{self._overrun}. Stopped, since the cap of ${self.cap:g} cannot be kept; {spent}.",
                t"Limit the replies on the server, raise max_tokens to what it really writes, or leave out {option}.",
            )
        return CapReached(
            f"Stopped at the cap of ${self.cap:g}: {spent}, and one more request could cost {dollars(amount)}.",
            t"Raise {option}, or lower max_tokens.",
        )


def dollars(amount: float) -> str:
    """Return an amount as text: to the cent, or to four places under ten cents."""
    return f"${amount:,.2f}" if amount >= 0.1 or not amount else f"${amount:.4f}"
