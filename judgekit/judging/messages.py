"""What goes to a judge and what comes back, whoever serves it."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple, Protocol

from judgekit.core.item import Item
from judgekit.judging.spec import Prompt


@dataclass(frozen=True, slots=True)
class Request:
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
    JUDGE = "judge"
    """The model refused, was cut off, or cannot take the item. It would do the same to a harness."""
    SERVICE = "service"
    """No reply of the model's arrived: an outage, which says nothing about the judge."""
    CRASH = "crash"
    """A function judge raised. That counts against it, but is tried again, since its cause may have been mended."""


class Usage(NamedTuple):
    """Tokens. `input` includes those read from and written to the cache."""

    input: int
    output: int
    cache_read: int = 0
    cache_write: int = 0


@dataclass(frozen=True, slots=True)
class Reply:
    text: str = ""
    model: str = ""
    """The model that served it, in the provider's words."""
    fault: Fault | None = None
    cause: str = ""
    usage: Usage | None = None
    cost: float | None = None

    def charge(self, most: float) -> float:
        """Against a cap. A reply that does not say what it used may have used everything."""
        return self.cost if self.cost is not None else most if self.model or self.text else 0


class TryAgain(Exception):
    """A failure that may pass."""

    def __init__(self, cause: str, *, throttled: bool = False, wait: float | None = None, billed: bool = False) -> None:
        super().__init__(cause)
        self.throttled, self.wait, self.billed = throttled, wait, billed


class Provider(Protocol):
    async def ask(self, request: Request) -> Reply:
        """Raises `TryAgain`, or `CouldNotFinish` when no request can succeed."""

    async def close(self) -> None: ...
