"""What the lead's pages are made of. Users' text goes only into elements that show it verbatim."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import SequenceMatcher
from html import escape
from itertools import groupby
from typing import Any, NoReturn

import streamlit as st

from judgekit.core.errors import JudgekitError, counted
from labeling_app.lead.session import on_this_page
from labeling_app.lead.wording import for_lead
from labeling_app.text import message

# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\s\u3040-\u9fff]+|\s+")


def heading(title: str, purpose: str) -> None:
    """Show a page's title, and a line on what it is for."""
    st.html(f'<h1 class="jk-title"><bdi>{escape(title)}</bdi></h1><p class="jk-text quiet">{escape(purpose)}</p>')


def section(title: str, about: str = "") -> None:
    """Show the title of a part of a page, and perhaps a line about it."""
    below = f'<p class="jk-text quiet">{escape(about)}</p>' * bool(about)
    st.html(f'<h2 class="jk-section">{escape(title)}</h2>{below}')


def plain(text: str, *, quiet: bool = False) -> None:
    """Show a paragraph."""
    st.html(f'<p class="jk-text{" quiet" * quiet}">{escape(text)}</p>')


def held_out(notes: int) -> None:
    """Say how many notes a page leaves out because their items are in the holdout, if any."""
    if notes:
        left_out = f"Left out: {counted(notes, 'note')} on items that are held out to test the judge."
        plain(f"{left_out} A rubric that was written from them would flatter it.", quiet=True)


def link(page: str, label: str) -> None:
    """Show a link to the page with this title. The label is read as Markdown, so it is never a user's text."""
    with st.container(key=f"link {page} {label}", width="content"):
        st.page_link(st.session_state["pages"][page], label=f"{label} →", query_params=st.query_params.to_dict())


def kept(form: str, field: str) -> dict[str, Any]:
    """Return the arguments with which a widget keeps its value while it is hidden, or another page is open."""
    return {"key": f"{form} {field}", "persist_state": "session"}


@contextmanager
def errors_shown() -> Iterator[None]:
    """Show an error where it happens, in the app's words, and go on with the rest of the page."""
    try:
        yield
    except JudgekitError as error:
        message(for_lead(error), "error")


def confirmed(label: str, key: str, effects: Iterable[str], yes: str) -> bool:
    """Show a button that first says what it will do. Return whether the lead has just agreed to that."""
    asking = on_this_page()
    if asking.get("confirming") != key:
        st.button(label, key=f"ask {key}", on_click=asking.update, kwargs={"confirming": key})
        return False
    with st.container(border=True, width=720):
        plain("\n".join(effects))
        with st.container(horizontal=True):
            agreed = st.button(yes, key=f"yes {key}", type="primary")
            st.button("Cancel", key=f"no {key}", on_click=asking.update, kwargs={"confirming": None})
    if agreed:
        asking["confirming"] = None
    return agreed


def done(text: str) -> NoReturn:
    """Draw the page again, with a line that says what was done. It is in view wherever the page is scrolled to."""
    on_this_page()["done"] = text
    st.rerun()


def show_done() -> None:
    """Show the line that `done` left, once."""
    text = on_this_page().pop("done", "")
    st.html(f'<div role="status" class="jk-done">{escape(text)}</div>')


def changed_words(old: str, new: str) -> None:
    """Show a text with the words that were removed struck out, and those that were added underlined."""
    st.html(f'<div class="jk-change">{marked_change(old, new)}</div>')


def marked_change(old: str, new: str) -> str:
    """Return `new` as HTML, with <del> and <ins> where it differs from `old`. Only lines that differ are compared."""
    marked = []
    for kind, before, after in _differences(old.splitlines(keepends=True), new.splitlines(keepends=True)):
        by_word = [(kind, before, after)] if kind == "equal" else _differences(*map(_WORD.findall, (before, after)))
        for change, removed, added in by_word:
            parts = [f"<{tag}>{escape(text)}</{tag}>" for tag, text in (("del", removed), ("ins", added)) if text]
            marked += [escape(added)] if change == "equal" else parts
    return "".join(marked)


def _differences(old: list[str], new: list[str]) -> Iterator[tuple[str, str, str]]:
    """Yield the stretches that are "equal" or "changed". A space that two changes share does not cut them apart."""
    found = [
        (kind == "equal", "".join(old[start:end]), "".join(new[new_start:new_end]))
        for kind, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes()
    ]

    def stands(place: int) -> bool:
        return found[place][0] and (found[place][1] != " " or place in (0, len(found) - 1))

    for equal, places in groupby(range(len(found)), stands):
        _, before, after = zip(*(found[place] for place in places), strict=True)
        yield "equal" if equal else "changed", "".join(before), "".join(after)
