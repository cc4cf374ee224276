"""An item as HTML: the same parts that a judge is shown, laid out for a person. Its text never becomes markup."""

from importlib.resources import files
from itertools import count
from typing import Any

from judgekit.core.item import Item
from judgekit.core.rendering import FINAL_STATE, OUTPUT_A, OUTPUT_B, Part, parts
from judgekit.core.transcript import TOOL_RESULT, calls_among
from judgekit.report.formatting import formatted, indented
from judgekit.report.html import ENVIRONMENT

_FOLD_OVER = 600

ITEM_CSS = files("judgekit.report").joinpath("templates/item.css").read_text("utf-8")


def item_html(item: Item, marked: str = "", *, raw: bool = True) -> str:
    """Return an item as an HTML fragment.

    Args:
        marked: The anchor of a step to highlight, such as "step 2", "reply 1" or "output".
        raw: Whether to add a hidden copy of each text as it was written, for the pane's raw view.
    """
    return _TEMPLATE.render(blocks=_blocks(parts(item)), marked=marked, raw=raw)


def gist(item: Item) -> str:
    """Return up to 140 characters from the start of an item, to identify it in a list."""
    shown = parts(item)
    first = next((part for part in shown if part.turn is None or part.turn.speaker == "user"), shown[0])
    return " ".join(first.text[:400].split())[:140]


def _blocks(shown: list[Part]) -> list[tuple[str, Any, str]]:
    """Return each block's kind, its content, and its anchor if it is something that the agent did."""
    blocks: list[tuple[str, Any, str]] = []
    calls, replies = calls_among([part.turn for part in shown]), count(1)
    for place, part in enumerate(shown):
        speaker = part.turn.speaker if part.turn else ""
        if place in calls:
            blocks.append(("tool", calls[place], f"step {calls[place].step}" if calls[place].step else ""))
        elif speaker == "assistant":
            blocks.append((speaker, part, f"reply {next(replies)}"))
        elif speaker and speaker != TOOL_RESULT:
            blocks.append(("user" if speaker == "user" else "aside", part, ""))
        elif part.title == OUTPUT_B and blocks and blocks[-1][0] == "pair":
            blocks[-1][1].append(part)
        elif not speaker:
            kind = {OUTPUT_A: "pair", FINAL_STATE: "state", "Output": "output"}.get(part.title, "field")
            blocks.append((kind, [part] if kind == "pair" else part, "output" if kind == "output" else ""))
    return blocks


ENVIRONMENT.filters |= {"formatted": formatted, "indented": indented}
_TEMPLATE = ENVIRONMENT.get_template("item.html", globals={"FOLD_OVER": _FOLD_OVER})
