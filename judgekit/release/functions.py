"""An agent or a grader, given as a function or by its name."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from judgekit.core.digest import digest
from judgekit.judging.source import find_function


class Resolved(NamedTuple):
    function: Callable[..., Any]
    name: str
    code: str
    """A digest of its source, for fingerprints."""


def resolve(given: str | Callable[..., Any], folder: Path) -> Resolved:
    """Return the function with its name and a digest of its code. MODULE:NAME is looked up in `folder` first."""
    if isinstance(given, str):
        function, code = find_function(given.replace(".py:", ":"), folder)
        return Resolved(function, given, code)
    defined = given if inspect.isroutine(given) else type(given)
    try:
        source = inspect.getsource(defined)
    except OSError, TypeError:  # it was typed at a prompt, or is built in
        source = ""
    return Resolved(given, f"{defined.__module__}:{defined.__qualname__}", digest(source))
