"""Escape CSV cells with an apostrophe, so that a spreadsheet does not run them as formulas."""

import re

from judgekit.core.answers import number

_FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")


def defused(text: str) -> str:
    """Return text with an apostrophe before it if a spreadsheet would take it for a formula."""
    return f"'{text}" if _FORMULA.match(text) and number(text) is None else text


def restored(text: str) -> str:
    """Return text without the apostrophe that `defused` added, if it has one."""
    return text[1:] if text.startswith("'") and defused(text[1:]) == text else text
