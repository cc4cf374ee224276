"""Test a harness with no key and no network."""

from collections.abc import Callable, Mapping
from typing import Any, Self

from judgekit.certificates.judge import stand_ins
from judgekit.core.item import Item
from judgekit.core.scale import OTHER_SIDE
from judgekit.judging.messages import Reply, Request
from judgekit.judging.providers.function import as_reply

__all__ = ["ScriptedProvider"]

Answers = Mapping[str, Any] | str


class ScriptedProvider:
    """Answers in the model's place, for every model judge that is loaded inside its `with` block.

    The script is `{dimension: value}`, or a function from the item to that. A value may be "unknown" or "error".
    A string is the model's raw reply. The certificate is checked, and replies are read and voted on, as usual.
    """

    def __init__(self, script: Answers | Callable[[Item], Answers]) -> None:
        self._script = script
        self.items: list[Item] = []
        """The item of each request so far."""

    async def ask(self, request: Request) -> Reply:
        """Return the script's reply for the request's item."""
        swapped = request.order == "ba"
        item = request.item.swapped() if swapped else request.item
        self.items.append(item)
        answers = self._script(item) if callable(self._script) else self._script
        if isinstance(answers, str):
            return Reply(answers)
        other = OTHER_SIDE if swapped else {}  # the script names the item's own outputs, not the slots
        return as_reply({name: other.get(str(value), value) for name, value in answers.items()})

    async def close(self) -> None:
        """There is nothing to close."""

    def __enter__(self) -> Self:
        stand_ins.append(self)
        return self

    def __exit__(self, *_: object) -> None:
        stand_ins.remove(self)
