"""In a CSV file, an apostrophe keeps a spreadsheet from running a cell as a formula."""

import re

from judgekit.core.answers import number

_FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")

SIGN_OF_ONE = re.compile(rb"'\s*[=+\-@\t\r]")
"""A file without this has no defused cell."""


def defused(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) and number(text) is None else text


def restored(text: str) -> str:
    return text[1:] if text.startswith("'") and defused(text[1:]) == text else text
