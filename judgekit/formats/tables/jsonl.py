"""Read JSON files: a value on each line, an array, or whole documents one after another."""

import json
import re
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from pydantic_core import from_json

from judgekit.core.errors import InputError
from judgekit.formats.text import MAX_BYTES, stream_text

SUFFIXES = (".jsonl", ".ndjson", ".json")

MAX_LINES_BYTES = 64 * 1024**3
MAX_DEPTH = 200

_SPACE = re.compile(r"\s*")
_DECODER = json.JSONDecoder()


class Records(NamedTuple):
    """The records of a file, each with its number. `unit` says what is numbered: "line", "entry" or "row"."""

    numbered: Iterator[tuple[int, Any]]
    unit: str
    position: Callable[[], int] = lambda: 0
    """How many bytes have been read."""
    shape: str = ""
    """How the rows were laid out in a document, if they were taken out of one."""


def read_json(path: Path) -> Records:
    """Return the records of a JSON or JSONL file. JSONL is streamed, so it may be larger than memory."""
    text = stream_text(path, MAX_LINES_BYTES)
    lines = ((number, line) for number, line in enumerate(text.lines, 1) if not line.isspace())
    number, line = next(lines, (0, ""))
    if not line:
        raise InputError(f"{path}: the file is empty.")
    try:
        first = json.loads(line)
    except ValueError, RecursionError:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}, line {number}: not whole JSON. Over 2 GB, write one object a line.") from None
        documents = list(_documents("".join([line, *text.lines]), path, number))
    else:
        if not isinstance(first, list) or (second := next(lines, None)) is not None:
            rest = chain([second] if isinstance(first, list) and second else [], lines)
            values = ((number, _line(line, path, number)) for number, line in rest)
            return Records(chain([(number, _within_depth(first, line, path, number))], values), "line", text.position)
        documents = [(number, _within_depth(first, line, path, number))]
    if len(documents) == 1 and isinstance(documents[0][1], list):
        return Records(enumerate(documents[0][1], 1), "entry")
    return Records(iter(documents), "line")


def _line(line: str, path: Path, number: int) -> Any:
    try:
        return from_json(line)
    except ValueError:
        pass  # it is faster, but refuses the half of an emoji that a cut-off text may end in
    try:
        return _within_depth(json.loads(line), line, path, number)
    except (ValueError, RecursionError) as error:
        raise _unreadable(error, path, number, number) from None


def _documents(text: str, path: Path, first_line: int) -> Iterator[tuple[int, Any]]:
    start, number = len(text) - len(text.lstrip()), first_line
    while start < len(text):
        try:
            value, end = _DECODER.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise _unreadable(error, path, first_line, text.count("\n") + first_line) from None
        yield number, _within_depth(value, text[start:end], path, number)
        end = space.end() if (space := _SPACE.match(text, end)) else end
        start, number = end, number + text.count("\n", start, end)


def _within_depth(value: Any, text: str, path: Path, number: int) -> Any:
    """Return the value, or raise `InputError` if it is nested too deeply to be stored and read again."""
    level = [value] if len(text) > 2 * MAX_DEPTH and text.count("[") + text.count("{") > MAX_DEPTH else []
    for _ in range(MAX_DEPTH):
        inner = chain.from_iterable(each.values() if type(each) is dict else each for each in level)
        if not (level := [each for each in inner if type(each) in (dict, list)]):
            return value
    raise _unreadable(RecursionError(), path, number, number)


def _unreadable(error: Exception, path: Path, first_line: int, last_line: int) -> InputError:
    if isinstance(error, InputError):
        return error
    if isinstance(error, json.JSONDecodeError):
        line = min(first_line + error.lineno - 1, last_line)
        cause = "it ends too soon" if not error.doc[error.pos :].strip() else f"{error.msg}: column {error.colno}"
        return InputError(f"{path}, line {line}: not valid JSON ({cause}). Write one whole object a line.")
    if isinstance(error, RecursionError):
        return InputError(f"{path}, line {first_line}: nested too deeply: the limit is {MAX_DEPTH} levels.")
    return InputError(f"{path}, line {first_line}: a number is too long to be read.")
