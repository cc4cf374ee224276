"""The one rendering of an item. Whoever grades it or reviews its grade sees these sections."""

from collections.abc import Iterator
from typing import NamedTuple

from judgekit.core.digest import digest
from judgekit.core.item import Item
from judgekit.core.transcript import Turn, as_text, turns

# A certificate names the rendering that its judge was measured with, and labels name the item as it was rendered.
# So a change to what `sections` gives for any item needs a new number, with the old rendering kept.
RENDERING = 1

OUTPUT_A, OUTPUT_B, FINAL_STATE = "Output A", "Output B", "Final state"


class Section(NamedTuple):
    """A titled piece of an item's text, such as its input or one turn of its transcript."""

    title: str
    text: str


class Part(NamedTuple):
    """A section with the transcript turn that it came from, if any, for a page to lay it out."""

    title: str
    text: str
    turn: Turn | None = None


def parts(item: Item) -> list[Part]:
    """Return an item's parts in reading order, without the fields that would reveal where it came from."""
    return list(map(Part._make, _parts(item)))


def sections(item: Item) -> list[Section]:
    """Return the title and text of each of an item's parts, as a judge's prompt shows them."""
    return [Section(title, text) for title, text, _ in _parts(item)]


def version(item: Item) -> str:
    """Return a digest of what a grader sees of an item, or "" if the item's text is not known."""
    shown = [part[:2] for part in _parts(item)]
    return digest(shown, 16) if shown else ""


def _parts(item: Item) -> Iterator[tuple[str, str, Turn | None]]:
    for title, content in (("Input", item.input), ("Context", item.context)):
        if content is not None:
            yield title, as_text(content), None
    for turn in turns(item.messages) if item.messages else ():
        yield f"{turn.speaker.capitalize()} {turn.tool}".strip() + (" (error)" if turn.failed else ""), turn.text, turn
    outputs = ("Output", item.output), (OUTPUT_A, item.output_a), (OUTPUT_B, item.output_b)
    for title, content in (*outputs, ("Reference", item.reference), (FINAL_STATE, item.state)):
        if content is not None:
            yield title, as_text(content), None
