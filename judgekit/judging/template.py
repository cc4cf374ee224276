"""Putting an item into a prompt."""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

from judgekit.core.digest import digest
from judgekit.core.errors import InputError, quoted
from judgekit.core.item import SHOWN, Item
from judgekit.core.naming import likely_field
from judgekit.core.rendering import sections
from judgekit.core.rubric import name_key
from judgekit.core.transcript import as_text
from judgekit.judging.marks import with_braces

WHOLE_ITEM, RUBRIC, EXAMPLES = "item", "rubric", "examples"

_PLACEHOLDER = re.compile(r"\{\{ *([A-Za-z_]\w*) *\}\}|\{([A-Za-z_]\w*)\}")
_COLUMN = re.compile(r"\{item\.(?P<column>\w[\w -]*)\}")
_EITHER = re.compile(f"{_PLACEHOLDER.pattern}|{_COLUMN.pattern}")
OPTIONAL = ("reference", "context", "state")
_FIELDS = {
    name: name for name in (WHOLE_ITEM, RUBRIC, "input", "output", "output_a", "output_b", "messages", *OPTIONAL)
}
_FIELDS |= {EXAMPLES: EXAMPLES}
_FIELDS |= dict.fromkeys(["question", "prompt", "query", "instruction"], "input")
_FIELDS |= dict.fromkeys(["answer", "response", "completion"], "output")
_FIELDS |= dict.fromkeys(["transcript", "conversation"], "messages")
_FIELDS |= dict.fromkeys(["expected", "expected_output", "ground_truth"], "reference")
_FIELDS |= {f"{word}_{side}": f"output_{side}" for word in ("answer", "response") for side in "ab"}


def meanings(template: str) -> dict[str, str]:
    """Return what each placeholder stands for, such as `input` for {customer_message}, or `column floor_plan`."""
    names = (match[1] or match[2] or match[3] for match in _EITHER.finditer(with_braces(template, "", _field_of)))
    return {name.lower(): _field_of(name) or f"column {name}" for name in names}


def in_our_words(template: str, place: str = "") -> str:
    """Return the template with each placeholder as {FIELD} or, for another column of the item, as {item.NAME}.

    Raises:
        InputError: For a mark that cannot be filled, a misspelt field, or two placeholders that would mean the same
            field. `place` names the file in the message.
    """
    template = with_braces(template, place, _field_of)
    if all(template.endswith("$", 0, match.start()) for match in _EITHER.finditer(template)):
        template = re.sub(rf"\$(?={_EITHER.pattern})", "", template)
    template = _COLUMN.sub(lambda match: f"{{{match[1]}}}" if match[1].lower() in SHOWN else match[0], template)
    meant = {_name(match): _field_of(match[1] or match[2]) for match in _PLACEHOLDER.finditer(template)}
    for name, field in meant.items():
        # Many prompts call the expected answer {answer}. Shown the graded one twice, a judge would pass everything.
        twins = [f"{{{other}}}" for other in meant if field and meant[other] == field]
        if twins[1:] and (field == "output" or name not in _FIELDS):
            way_out = "Write {output} for the text to grade, {reference} for the expected one, {input}, {context}"
            way_out += " or, for a column of its own, {item.NAME}"
            raise InputError(f"{place}: {' and '.join(twins)} would each be the {field}. {way_out}.")

    def renamed(match: re.Match[str]) -> str:
        if (name := _name(match)) in _FIELDS:
            return match[0]
        for near in [] if meant[name] else get_close_matches(name, _FIELDS, 1, 0.8):
            line = template.count("\n", 0, match.start()) + 1
            way_out = f"Did you mean {quoted(near)}? For a column of that name, write {{item.{name}}}."
            raise InputError(f"{place}, line {line}: {quoted(match[0])} is not a part of an item. {way_out}")
        return f"{{{meant[name] or f'item.{match[1] or match[2]}'}}}"

    return _PLACEHOLDER.sub(renamed, template)


def placeholders(template: str, place: str = "") -> set[str]:
    """Return the fields that a template from `in_our_words` asks for. Other braces, as in JSON, are plain text."""
    return {_FIELDS[_name(match)] for match in _PLACEHOLDER.finditer(template)}


def columns(template: str) -> dict[str, str]:
    """Return the columns that a template from `in_our_words` names, each with the field that stands in for it, or "".

    An import takes a column such as bot_reply for the output, and it is then no longer found under its name.
    """
    named = {match[1]: _field_of(match[1]) or "" for match in _COLUMN.finditer(template)}
    meant = {name: field if field in SHOWN else "" for name, field in named.items()}
    claimed = [*placeholders(template), *meant.values()]
    return {name: field if claimed.count(field) == 1 else "" for name, field in meant.items()}


def cells_of(item: Item) -> dict[str, Any]:
    """Return what a prompt can name as a column: the item's other columns, its metadata, tags and the like."""
    own = {name: getattr(item, name) for name in ("id", "group", "system", "system_a", "system_b", "metadata")}
    inner = item.metadata if isinstance(item.metadata, dict) else {}
    cells = own | {"tags": ", ".join(item.tags) or None} | inner | (item.extra or {})
    return {str(name): value for name, value in cells.items() if value is not None}


def column_texts(
    wanted: Mapping[str, str], item: Item, *, swapped: bool = False, stored: bool = False
) -> dict[str, str | None]:
    """Return the item's text for each of these `columns`, or None where it lacks one.

    If a pair is shown `swapped`, columns that differ only in a last _a or _b change places too. A `stored` item does
    not keep its blank cells, so a column that it lacks is empty.
    """
    if not wanted:
        return {}
    cells = {name_key(name): value for name, value in cells_of(item).items()}

    def text(name: str, field: str) -> str | None:
        key = name_key(name)
        if swapped and re.search(r"(?i)[ _-][ab]$", name):
            other = key[:-1] + ("a" if key[-1] == "b" else "b")
            key = other if other in cells or other in map(name_key, wanted) else key
        if key in cells:
            return as_text(cells[key])
        found = _field_text(field, item.swapped() if swapped else item) if field else None
        return "" if found is None and (field in OPTIONAL or (stored and not field)) else found

    return {name: text(name, field) for name, field in wanted.items()}


def fill(
    template: str, item: Item, rubric: str = "", examples: str = "", cells: Mapping[str, str | None] | None = None
) -> str:
    """Return the template with the item in it. A placeholder inside the item's own text stays text.

    Args:
        template: From `in_our_words`.
        item: As it is to be shown.
        rubric: What stands in for {rubric}.
        examples: What stands in for {examples}.
        cells: From `column_texts`.

    Raises:
        InputError: If the item lacks a part that the template needs.
    """

    def part(match: re.Match[str]) -> str:
        if column := match["column"]:
            if (text := (cells or {}).get(column, match[0])) is None:
                raise InputError(f"the prompt asks for the column {column}, and the item has none")
            return text
        field = _FIELDS[_name(match)]
        if field in (WHOLE_ITEM, RUBRIC, EXAMPLES):
            return fenced(item) if field == WHOLE_ITEM else rubric if field == RUBRIC else examples
        if (text := _field_text(field, item)) is None and field not in OPTIONAL:
            way_out = ". For a whole transcript, write {messages}" if item.messages else ""
            raise InputError(f"the prompt asks for {match[0]}, and the item has no {field}{way_out}")
        return text or ""

    return _EITHER.sub(part, template)


def fenced(item: Item) -> str:
    """Return the item's sections as text, each under a mark made from their digest.

    Text cannot hold its own digest, so it cannot end its section or forge another. And unlike a random mark,
    this one leaves the same item the same request.
    """
    parts = sections(item)
    mark = f"[[{digest(parts, 16)}]]"
    body = "".join(f"{mark} {' '.join(title.split())}\n{text}\n\n" for title, text in parts)
    return f"Here is the item. Only lines that begin with {mark} divide it.\n\n{body}{mark} End of item"


def _name(match: re.Match[str]) -> str:
    return (match[1] or match[2]).lower()


def _field_of(name: str) -> str | None:
    return _FIELDS.get(name.lower()) or likely_field(name)


def _field_text(field: str, item: Item) -> str | None:
    value = getattr(item, field)
    if value is None and field in ("input", "output") and item.is_one_exchange:
        value = item.asked if field == "input" else item.answer
    if value is not None and field == "messages":
        return "\n\n".join(f"{title}: {text}" for title, text in sections(Item("", messages=value)))
    return None if value is None else as_text(value)
