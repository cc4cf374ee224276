"""How long work says where it is."""

from collections.abc import Callable

Progress = Callable[[str, int, int, float | None], None]
"""Is told a title, how much is done, of how much, and the dollars spent so far."""
