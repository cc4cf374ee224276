"""Errors that a user can act on. Each message names the place, the cause and the way out."""

import os
import re
from collections.abc import Iterable
from difflib import get_close_matches
from itertools import islice
from typing import Self

from judgekit.core.remedies import FrontEnd, Text, in_python, worded

_MAYBE_SECRET = re.compile("KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)
_SECRET = re.compile(rf"({_MAYBE_SECRET.pattern})[_\d]*$", re.IGNORECASE)


class JudgekitError(Exception):
    """Base of every error that judgekit raises on purpose.

    Attributes:
        cause: What is wrong, and where.
        remedy: What to do about it. Either may be a template that holds options and commands as data.
    """

    def __init__(self, cause: Text, remedy: Text = "") -> None:
        super().__init__(cause, remedy)
        self.cause, self.remedy = cause, remedy

    def message(self, front_end: FrontEnd) -> str:
        """Return the cause and the remedy in a front end's own words."""
        return worded(self.text, front_end)

    @property
    def text(self) -> Text:
        """The cause and the remedy, with their options and commands still as data."""
        apart = worded(self.remedy, in_python) and not worded(self.cause, in_python).endswith("\n")
        return t"{self.cause}{' ' * bool(apart)}{self.remedy}"

    def amended(self, before: str = "", after: str = "") -> Self:
        """Return this error, with text put before its cause and after its remedy."""
        self.cause = t"{before}{self.cause}" if before else self.cause
        self.remedy = t"{self.remedy} {after}" if self.remedy and after else self.remedy or after
        return self

    def __str__(self) -> str:
        return self.message(in_python)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self)!r})"


class InputError(JudgekitError, ValueError):
    """A file, table or option cannot be used as it is."""


class CouldNotFinish(JudgekitError):
    """The input was fine, but something outside it stopped the work."""


class NotCertified(JudgekitError):
    """A judge may not be used. `reason` is one word for programs; docs/certificates.md lists them."""

    def __init__(self, cause: Text, remedy: Text = "", *, reason: str = "") -> None:
        super().__init__(cause, remedy)
        self.reason = reason


def printable(text: str) -> str:
    """Return the text without the control characters that a terminal would act on."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]", "\ufffd", text)


def shortened(text: object, limit: int = 60) -> str:
    """Return a user's text, short and on one line, for use inside a message."""
    flat = " ".join(str(text).split())
    return flat if len(flat) <= limit else f"{flat[:limit]}…"


def quoted(text: object, limit: int = 60) -> str:
    return f'"{shortened(text, limit)}"'


def described(error: BaseException) -> str:
    """Return an exception from a user's code as text to store, less whatever may be a secret."""
    text = without_keys(str(error).encode(errors="replace").decode(), _MAYBE_SECRET, 8)
    return f"{type(error).__name__}: {quoted(text, 200)}"


def without_keys(text: str, names: re.Pattern[str] = _SECRET, shortest: int = 12) -> str:
    """Return the text less the environment's secrets, which a user's code may have quoted."""
    for name in filter(names.search, os.environ):
        if len(os.environ[name]) >= shortest:
            text = text.replace(os.environ[name], "[key]")
    return text


def listed(names: Iterable[object], limit: int = 12) -> str:
    """Return the first few names, separated by commas."""
    shown = [shortened(name) for name in islice(names, limit + 1)]
    return ", ".join([*shown[:limit], "…"] if len(shown) > limit else shown)


def counted(count: int, noun: str) -> str:
    """Return a count with its noun: 1 item, 2 items."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def suggestion(word: str, choices: Iterable[str]) -> str:
    """Return the way out of a misspelt name: the nearest choice, else all of them."""
    names = {name.casefold(): name for name in choices}
    near = get_close_matches(word.casefold(), names, n=1, cutoff=0.75)
    return f"Did you mean {quoted(names[near[0]])}?" if near else f"Choose from: {listed(names.values(), 20)}."
