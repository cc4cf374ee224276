"""Putting an item into a prompt."""

import re

from judgekit.core.digest import digest
from judgekit.core.errors import InputError, quoted, suggestion
from judgekit.core.item import Item
from judgekit.core.naming import likely_field
from judgekit.core.rendering import sections
from judgekit.core.transcript import as_text

WHOLE_ITEM, RUBRIC = "item", "rubric"

_PLACEHOLDER = re.compile(r"\{\{ *([A-Za-z_]\w*) *\}\}|\{([A-Za-z_]\w*)\}")
OPTIONAL = ("reference", "context", "state")
_FIELDS = {
    name: name for name in (WHOLE_ITEM, RUBRIC, "input", "output", "output_a", "output_b", "messages", *OPTIONAL)
}
_FIELDS |= dict.fromkeys(["question", "prompt", "query", "instruction"], "input")
_FIELDS |= dict.fromkeys(["answer", "response", "completion"], "output")
_FIELDS |= dict.fromkeys(["transcript", "conversation"], "messages")
_FIELDS |= dict.fromkeys(["expected", "expected_output", "ground_truth"], "reference")
_FIELDS |= {f"{word}_{side}": f"output_{side}" for word in ("answer", "response") for side in "ab"}


def meanings(template: str) -> dict[str, str | None]:
    """Return the item field that each placeholder plainly means, such as `input` for {customer_message}, or None."""
    matches = _PLACEHOLDER.finditer(template)
    return {_name(match): _FIELDS.get(_name(match)) or likely_field(match[1] or match[2]) for match in matches}


def in_our_words(template: str, place: str = "") -> str:
    """Return the template with each placeholder under its field's name, and ${input} written as {input}.

    Raises:
        InputError: If two placeholders would mean the same field. `place` names the file in the message.
    """
    if all(template.endswith("$", 0, match.start()) for match in _PLACEHOLDER.finditer(template)):
        template = re.sub(rf"\$(?={_PLACEHOLDER.pattern})", "", template)
    meant = meanings(template)
    for name, field in meant.items():
        # Many prompts call the expected answer {answer}. Shown the graded one twice, a judge would pass everything.
        twins = [f"{{{other}}}" for other in meant if field and meant[other] == field]
        if twins[1:] and (field == "output" or name not in _FIELDS):
            way_out = "Write {output} for the text to grade, {reference} for the expected one, {input} or {context}"
            raise InputError(f"{place}: {' and '.join(twins)} would each be the {field}. {way_out}.")

    def renamed(match: re.Match[str]) -> str:
        return match[0] if _name(match) in _FIELDS or not meant[_name(match)] else f"{{{meant[_name(match)]}}}"

    return _PLACEHOLDER.sub(renamed, template)


def placeholders(template: str, place: str) -> set[str]:
    """Return the fields that a template asks for. Other braces, such as those of a JSON example, are plain text."""
    found = set()
    for match in _PLACEHOLDER.finditer(template):
        if (name := _name(match)) not in _FIELDS:
            line = template.count("\n", 0, match.start()) + 1
            way_out = suggestion(name, dict.fromkeys(_FIELDS.values()))
            raise InputError(f"{place}, line {line}: {quoted(match[0])} is not a part of an item. {way_out}")
        found.add(_FIELDS[name])
    return found


def fill(template: str, item: Item, rubric: str = "") -> str:
    """Return the template with the item's fields in it. A placeholder inside the item's own text stays text."""

    def part(match: re.Match[str]) -> str:
        field = _FIELDS[_name(match)]
        if field in (WHOLE_ITEM, RUBRIC):
            return rubric if field == RUBRIC else fenced(item)
        value = getattr(item, field)
        if value is None and field in ("input", "output") and item.is_one_exchange:
            value = item.asked if field == "input" else item.answer
        if value is None and field not in OPTIONAL:
            way_out = ". For a whole transcript, write {messages}" if item.messages else ""
            raise InputError(f"the prompt asks for {match[0]}, and the item has no {field}{way_out}")
        if field == "messages":
            return "\n\n".join(f"{title}: {text}" for title, text in sections(Item("", messages=value)))
        return "" if value is None else as_text(value)

    return _PLACEHOLDER.sub(part, template)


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
