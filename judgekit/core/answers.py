"""What an expert or a judge can answer. A value, unknown and an error are never mixed."""

import re
from enum import IntEnum
from unicodedata import normalize


class Answer(IntEnum):
    """The kind of an answer. Only `VALUE` comes with a place on the scale."""

    VALUE = 0
    UNKNOWN = 1
    NOT_APPLICABLE = 2
    ERROR = 3
    MISSING = 4

    @property
    def word(self) -> str:
        """The answer as it is spelled in files, such as "unknown" or "n/a"."""
        return "n/a" if self is Answer.NOT_APPLICABLE else self.name.lower()


RESERVED = {"unknown": Answer.UNKNOWN, "n/a": Answer.NOT_APPLICABLE, "error": Answer.ERROR}

# Read as n/a only where the scale has no level of that name.
NOT_APPLICABLE_SPELLINGS = frozenset({"na", "n.a.", "not applicable", "not_applicable"})

YES = frozenset({"yes", "y", "true", "1"})
NO = frozenset({"no", "n", "false", "0"})

_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d{1,2})?", re.ASCII)


def folded(text: str) -> str:
    """Return text normalised for comparison: case, character width and runs of white space are evened out."""
    return " ".join(normalize("NFKC", text).casefold().split())


def number(text: str) -> float | None:
    """Parse folded text as a number with a decimal point or comma. Return None if it is not one."""
    text = text.replace("−", "-")
    return float(text.replace(",", ".")) if len(text) < 100 and _NUMBER.fullmatch(text) else None
