"""An item's fields from cells, for a row of a file and for the mapping that a harness passes alike."""

import ast
import json
import re
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from difflib import get_close_matches
from functools import lru_cache
from typing import Any

import numpy as np

from judgekit.core.answers import folded, number
from judgekit.core.errors import InputError, listed, quoted
from judgekit.core.item import SHOWN, Item
from judgekit.core.rubric import name_key
from judgekit.core.transcript import as_text
from judgekit.formats.logs.messages import as_messages
from judgekit.formats.reading.spellings import FIELDS
from judgekit.formats.tables.cells import cell_text, is_blank, without_numpy


def as_item(given: Item | Mapping[str, Any]) -> Item:
    """Return a mapping as an item.

    Keys are matched as a file's columns are. Others are kept as `extra`, unless they look like a slip.
    """
    if isinstance(given, Item):
        return given
    if not isinstance(given, Mapping):
        raise InputError(f'An item is a mapping such as {{"input": …, "output": …}}, not {type(given).__name__}.')
    keys, item = _keys(tuple(map(str, given))), Item("")
    try:
        for field, key in keys.items():
            if not is_blank(given[key]):
                setattr(item, field, read_field(field, without_numpy(given[key])))
        complete_outputs(item, keys)
    except ValueError as error:
        raise InputError(f"The item cannot be read: {error}.") from None
    others = {str(key): without_numpy(cell) for key, cell in given.items() if str(key) not in keys.values()}
    item.extra = {key: "" if is_blank(cell) else cell for key, cell in others.items()} or None
    return item


def read_field(field: str, cell: Any) -> Any:
    """Return a cell as the value of an item's field, or raise `ValueError`."""
    try:
        return _READERS[field](cell) if field in _READERS else _prose(cell)
    except ValueError as error:
        raise ValueError(f"{field} {error}") from None


def complete_outputs(item: Item, given: Collection[str]) -> None:
    """Take a blank output among the `given` fields for an input that was answered with nothing."""
    if item.is_pair:
        if "output_a" not in given or "output_b" not in given:
            raise ValueError("a pair needs both output_a and output_b")
        item.output_a, item.output_b = item.output_a or "", item.output_b or ""
    elif item.output is None and "output" in given and item.input and not item.messages and item.length is None:
        item.output = ""


@lru_cache(maxsize=64)
def _keys(written: tuple[str, ...]) -> dict[str, str]:
    found = {}
    for field, spellings in FIELDS["items"].items():
        keys = [key for key in written if name_key(key) in spellings]
        keys = [key for key in keys if name_key(key) == spellings[0]] or keys
        if len(keys) > 1 and field in SHOWN:
            raise InputError(f"The item's {field} could be any of {listed(keys)}. Name it {field}.")
        if keys:
            found[field] = keys[0]
    for key in set(written) - set(found.values()):
        for near in get_close_matches(key.casefold(), [name for name in SHOWN if name not in found], 1, 0.82):
            raise InputError(
                f"The item has a key {quoted(key)}, which no judge would see. Did you mean {quoted(near)}?"
            )
    return found


def _prose(cell: Any) -> str:
    return cell if isinstance(cell, str) else cell_text(cell)


def _name(cell: Any) -> str | None:
    return cell_text(cell) or None


def as_structure(cell: Any) -> Any:
    """Return the list or mapping that a cell holds as JSON, or as pandas saves it. Other text stays text."""
    if isinstance(cell, np.ndarray | tuple):
        return list(cell)
    if isinstance(cell, str) and cell.lstrip()[:1] in ("[", "{"):
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return parse(cell.strip())
    return cell


def _messages(cell: Any) -> list[dict[str, Any]]:
    messages = as_structure(cell)
    if isinstance(messages, str) and messages.lstrip()[:2] not in ("[{", "[\n"):
        return [{"role": "transcript", "content": messages}]
    return as_messages(messages)


def _claims(cell: Any) -> list[dict[str, str]]:
    claims = as_structure(cell)
    claims = (
        [{"text": claim} if isinstance(claim, str) else claim for claim in claims]
        if isinstance(claims, list)
        else [None]
    )
    if not all(isinstance(claim, dict) and claim.get("text") is not None for claim in claims):
        raise ValueError('should be a list such as [{"text": "…", "passage": "…"}]')
    return [{key: as_text(value) for key, value in claim.items() if value is not None} for claim in claims]


def _tags(cell: Any) -> tuple[str, ...]:
    tags = cell if isinstance(cell, list) else as_structure(cell)
    if isinstance(tags, dict):
        tags = [f"{key}={cell_text(value)}" for key, value in tags.items()]
    names = map(cell_text, tags if isinstance(tags, list) else re.split("[,;|]", cell_text(tags)))
    return _distinct(*names)


@lru_cache(maxsize=4096)
def _distinct(*names: str) -> tuple[str, ...]:
    """Return the names once each. It is cached, so that the many items with the same tags share one tuple."""
    return tuple(dict.fromkeys(filter(None, names)))


def _length(cell: Any) -> float:
    length = cell if type(cell) is int else number(folded(re.sub(r"(?<=\d)[,. ](?=\d{3}\b)", "", cell_text(cell))))
    if length is None or not 0 <= length < 1e15:
        raise ValueError(f"should be a number of characters, not {quoted(cell)}")
    return length


_READERS: dict[str, Callable[[Any], Any]] = {
    "messages": _messages,
    "claims": _claims,
    "tags": _tags,
    **dict.fromkeys(["state", "metadata"], as_structure),
    **dict.fromkeys(["group", "system", "system_a", "system_b"], _name),
    **dict.fromkeys(["length", "length_a", "length_b"], _length),
}
