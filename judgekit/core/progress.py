"""How long work says where it is."""

from collections.abc import Callable
from typing import Self

Progress = Callable[[str, int, int, float | None], None]
"""Is told a title, how much is done, of how much, and the dollars spent so far."""


class Stage(str):
    """A title that also says what is holding the work up."""

    hitch: str
    """The provider's latest failure, while requests are being tried again. Otherwise empty."""

    def __new__(cls, title: str, hitch: str = "") -> Self:
        stage = super().__new__(cls, title)
        stage.hitch = hitch
        return stage
