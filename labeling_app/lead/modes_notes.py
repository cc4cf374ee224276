"""The parts that the views of the Modes page share: a list of notes to tick, and the choice of a mode."""

from html import escape
from pathlib import Path
from typing import NamedTuple, NoReturn

import streamlit as st

from judgekit.core.answers import folded
from judgekit.core.digest import digest
from judgekit.core.errors import InputError, shortened
from judgekit.improve.modes.editing import MAX_NAME
from judgekit.improve.modes.failure_modes import FailureModes
from judgekit.improve.modes.overview import Note, Overview
from judgekit.improve.modes.suggesting import MOST_NOTES
from judgekit.report.formatting import direction
from labeling_app.lead.parts import done, plain
from labeling_app.lead.session import on_this_page
from labeling_app.text import message, show_item

_SCRIPT = Path(__file__).with_name("modes_notes.js").read_text("utf-8")
_SEARCH_FROM = 13


class Ticked(NamedTuple):
    """The notes that are ticked in a list."""

    notes: list[Note]

    def required(self) -> list[Note]:
        """Return the notes. Raise `InputError` if there are none."""
        if not self.notes:
            raise InputError("Tick a note first.")
        return self.notes


def fresh(key: str) -> str:
    """Return a key for a control that starts empty again after each finished step."""
    return f"modes {st.session_state.get('mode steps', 0)} {key}"


def finished(text: str) -> NoReturn:
    """Clear the ticks and fields, and say what was done."""
    st.session_state["mode steps"] = st.session_state.get("mode steps", 0) + 1
    done(text)


def searched(notes: list[Note], key: str) -> list[Note]:
    """Offer to search a long list of notes, and return those that match."""
    if len(notes) < _SEARCH_FROM:
        return notes
    words = folded(st.text_input("Only notes with these words", key=fresh(f"{key} search"), width=360)).split()
    return [note for note in notes if all(word in folded(note.text) for word in words)]


def ticked_notes(editor: FailureModes, found: Overview, notes: list[Note], key: str, *, on: bool = False) -> Ticked:
    """Show notes with a tick box each and a way to see their items, and return those that are ticked.

    Streamlit's own boxes would read a note as Markdown, and hundreds of them are slow.
    """
    listed = {digest(note.key, 12): note for note in notes[:MOST_NOTES]}
    modes: dict[Note, list[str]] = {}
    for mode in (mode for mode in found.modes if mode.name != on_this_page().get("mode")):
        for note in mode.notes:
            modes.setdefault(note, []).append(mode.name)
    rows = "".join(_row(id_, note, modes.get(note, [])) for id_, note in listed.items())
    key, at_first = f"notes {digest(key, 12)}" if on else fresh(f"notes {digest(key, 12)}"), [*listed] * on
    component = st.components.v2.component("judgekit_notes", html="<div></div>", js=_SCRIPT, isolate_styles=False)
    state = component(
        key=key,
        data={"rows": rows, "ticked": st.session_state.get(key, {}).get("ticked", at_first)},
        default={"ticked": at_first},
        on_ticked_change=lambda: None,
        on_show_change=lambda: None,
    )
    ticked = [listed[id_] for id_ in state.ticked if id_ in listed]
    more = f" Another {len(notes) - len(listed):,} are not listed." * (len(notes) > len(listed))
    plain(f"{len(ticked):,} of {len(listed):,} ticked.{more}", quiet=True)
    if state.show in listed:
        _item(editor, listed[state.show])
    return Ticked(ticked)


def chosen_mode(found: Overview, key: str, *, proposed: str = "", besides: str = "") -> str:
    """Ask for one of the modes or the name of a new one, and return that name."""
    names = [mode.name for mode in found.modes if mode.name != besides]
    with st.container(horizontal=True):
        if names:
            first = names.index(proposed) + 1 if proposed in names else 0
            options, own_key = ["", *names], fresh(f"{key} mode")
            if name := st.selectbox("Mode", options, first, lambda each: each or "A new mode", own_key, width=360):
                return name
        typed = "" if proposed in names else proposed
        return st.text_input("Name of the new mode", typed, MAX_NAME, fresh(f"{key} name"), width=480).strip()


def _row(id_: str, note: Note, modes: list[str]) -> str:
    passage = f'<q dir="{direction(note.passage)}">{escape(shortened(note.passage, 300))}</q>' * bool(note.passage)
    facts = [note.annotator, *["marked good"] * (note.overall == "good"), *(f"in “{name}”" for name in modes)]
    return (
        f'<li><label><input type="checkbox" value="{id_}"><span>'
        f'<span class="text" dir="{direction(note.text)}">{escape(note.text)}</span>'
        f"{passage}<small>{' · '.join(f'<bdi>{escape(fact)}</bdi>' for fact in facts)}</small></span></label>"
        f'<button type="button" value="{id_}" aria-label="See the item {escape(note.item)}">See the item</button></li>'
    )


@st.dialog("The item", width="large")
def _item(editor: FailureModes, note: Note) -> None:
    message(note.text)
    plain(f"{note.annotator}, on {note.item}", quiet=True)
    show_item(editor.item(note))
