"""Show users' text verbatim. Most of Streamlit's elements would read it as Markdown, and fetch its images."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from html import escape

import streamlit as st

from judgekit.core.item import Item
from judgekit.report.formatting import direction
from judgekit.report.item_view import ITEM_CSS, item_html

_SHOW = """
export default function ({ parentElement, data }) {
  const place = parentElement.querySelector(".jk-shown");
  if (place.shown !== data.html) place.innerHTML = place.shown = data.html;
}
"""
_BOX = "padding: 12px 16px; border-radius: 8px; white-space: pre-wrap; overflow-wrap: anywhere; unicode-bidi: plaintext"
_SHORT = 20  # a cell of this length, such as a time or a figure with its range, stays on one line
_TINTS = {"error": "#d6362b22", "success": "#1f9d5522", "info": "#3f76dc22"}


def message(text: str, kind: str = "info") -> None:
    """Show text in a tinted box. `kind` is "info", "success" or "error"."""
    style = f"{_BOX}; background: {_TINTS[kind]}"
    st.html(f'<div role="{"alert" if kind == "error" else "status"}" style="{style}">{escape(text)}</div>')


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Show a table of plain text."""

    def row(tag: str, cells: Sequence[str]) -> str:
        return f"<tr>{''.join(cell(tag, text) for text in cells)}</tr>"

    def cell(tag: str, text: str) -> str:
        wraps = "pre" if len(text) <= _SHORT and tag == "td" else "pre-wrap"
        style = f"padding: 6px 20px 6px 0; text-align: left; white-space: {wraps}; border-bottom: 1px solid #8884"
        return f'<{tag} dir="{direction(text)}" style="{style}">{escape(text)}</{tag}>'

    body = row("th", header) + "".join(row("td", cells) for cells in rows)
    whole = f'<table style="border-collapse: collapse; min-width: 60%">{body}</table>'
    st.html(f'<div tabindex="0" style="overflow-x: auto">{whole}</div>')


def show_item(item: Item, marked: str = "", key: str | None = None) -> None:
    """Show an item as the pane does, which `st.html` cannot, since it removes maths.

    Args:
        marked: The anchor of a step to highlight.
        key: Tells two showings of one item on a page apart.
    """
    component = st.components.v2.component(
        "judgekit_item", html='<div class="jk-shown"></div>', css=ITEM_CSS, js=_SHOW, isolate_styles=False
    )
    component(key=key, data={"html": item_html(item, marked)})


def when(at: str) -> str:
    """Return an ISO timestamp in UTC to the minute, or a dash if it is empty."""
    return f"{datetime.fromisoformat(at):%Y-%m-%d %H:%M} UTC" if at else "–"
