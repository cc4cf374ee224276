"""What goes to a judge and what comes back, whoever serves it."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple, Protocol

from judgekit.core.item import Item
from judgekit.judging.probabilities import Token
from judgekit.judging.spec import Prompt


@dataclass(frozen=True, slots=True)
class Request:
    """What a judge is asked about one item."""

    key: str
    """A digest of the body and of where it goes."""
    body: bytes
    text: str
    """The part of the prompt that holds the item."""
    item: Item
    """As it is shown: blind, and swapped for the second order."""
    order: str
    """`ba` where a pair is shown swapped, else `ab`."""
    prompt: Prompt


class Fault(StrEnum):
    """Who is to blame for a sample that has no answer."""

    JUDGE = "judge"
    """A refusal, a filter, a schema failure, a cut-off or an item that is too long. A harness would get the same."""
    SERVICE = "service"
    """No reply of the model's arrived: an outage, which says nothing about the judge."""
    CRASH = "crash"
    """A function judge raised. That counts against it, but is tried again, since its cause may have been mended."""


class Usage(NamedTuple):
    """Token counts. `input` includes those read from and written to the cache, and `output` includes reasoning."""

    input: int
    output: int
    cache_read: int = 0
    cache_write: int = 0


@dataclass(frozen=True, slots=True)
class Reply:
    """A judge's raw answer to one request, or the fault and its cause."""

    text: str = ""
    model: str = ""
    """The model that served it, in the provider's words."""
    fault: Fault | None = None
    cause: str = ""
    usage: Usage | None = None
    cost: float | None = None
    seconds: float | None = None
    """How long the attempt that gave it took. None for a reply from a batch."""
    tokens: tuple[Token, ...] = ()
    """For a judge with `probabilities`."""
    refused: tuple[str, ...] = ()
    """The fields that the request went without, since the server refuses them."""

    def charge(self, most: float) -> float:
        """Return what to count against a cap: the cost, or `most` for a model's reply that gives no usage."""
        return self.cost if self.cost is not None else most if self.model or self.text else 0


class TryAgain(Exception):
    """A failure that may pass.

    Attributes:
        throttled: It is a rate limit, so fewer requests should be in flight.
        wait: The seconds that the provider asks for.
        billed: The request may have been served, at a cost that is not known.
        usage: The tokens that the provider says the attempt used.
    """

    def __init__(
        self,
        cause: str,
        *,
        throttled: bool = False,
        wait: float | None = None,
        billed: bool = False,
        usage: Usage | None = None,
    ) -> None:
        super().__init__(cause)
        self.throttled, self.wait, self.billed, self.usage = throttled, wait, billed, usage


class Provider(Protocol):
    async def ask(self, request: Request) -> Reply:
        """Return the reply. Raises `TryAgain` for a passing failure, and `CouldNotFinish` if none can succeed."""

    async def close(self) -> None: ...
