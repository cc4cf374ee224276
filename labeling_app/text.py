"""Show users' text verbatim. Most of Streamlit's elements would read it as Markdown, and fetch its images."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from html import escape

import streamlit as st

_BOX = "padding: 12px 16px; border-radius: 8px; white-space: pre-wrap; overflow-wrap: anywhere"
_TINTS = {"error": "#d6362b22", "success": "#1f9d5522", "info": "#3f76dc22"}


def message(text: str, kind: str = "info") -> None:
    """Show text in a tinted box. `kind` is "info", "success" or "error"."""
    style = f"{_BOX}; background: {_TINTS[kind]}"
    st.html(f'<div role="{"alert" if kind == "error" else "status"}" style="{style}">{escape(text)}</div>')


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Show a table of plain text."""

    def row(tag: str, cells: Sequence[str]) -> str:
        style = "padding: 6px 20px 6px 0; text-align: left; border-bottom: 1px solid #8884"
        return "<tr>" + "".join(f'<{tag} style="{style}">{escape(cell)}</{tag}>' for cell in cells) + "</tr>"

    body = row("th", header) + "".join(row("td", cells) for cells in rows)
    st.html(
        f'<div style="overflow-x: auto"><table style="border-collapse: collapse; min-width: 60%">{body}</table></div>'
    )


def when(at: str) -> str:
    """Return an ISO timestamp in UTC to the minute, or a dash if it is empty."""
    return f"{datetime.fromisoformat(at):%Y-%m-%d %H:%M} UTC" if at else "–"
