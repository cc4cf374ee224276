"""The forms in which the library's functions take paths and names."""

from collections.abc import Sequence
from os import PathLike

PathName = str | PathLike[str]
Names = str | Sequence[str]


def several(names: Names) -> list[str]:
    """Return one name, or several, as a list."""
    return [names] if isinstance(names, str) else list(names)
