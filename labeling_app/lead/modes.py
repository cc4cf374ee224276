"""The Modes page: what experts say went wrong, grouped into failure modes."""

from html import escape
from itertools import pairwise
from pathlib import Path

import streamlit as st

from judgekit.core.errors import counted, shortened
from judgekit.improve.modes.failure_modes import FailureModes
from judgekit.improve.modes.overview import Mode, Overview, Saturation
from judgekit.labeling.service import LabelingService
from judgekit.report.formatting import direction
from labeling_app.lead.modes_detail import mode_detail
from labeling_app.lead.modes_notes import chosen_mode, finished, searched, ticked_notes
from labeling_app.lead.modes_suggestions import suggestions
from labeling_app.lead.parts import errors_shown, heading, held_out, link, plain, section
from labeling_app.lead.session import on_this_page, project_of
from labeling_app.text import message

_EXAMPLES = 2

# Opening a mode, or leaving it, is no new page to Streamlit, which would keep the place that was scrolled to.
_TO_THE_TOP = """
let shown;
export default function ({ data }) {
  if (shown !== (shown = data.mode)) document.querySelector(".stMain").scrollTo(0, 0);
}
"""


def modes(desk: LabelingService, token: str) -> None:
    """Show all modes and the ungrouped notes, or else the one mode that the lead has opened."""
    st.html(Path(__file__).with_name("modes.css"))
    project = project_of(desk, token)
    found = (editor := project.modes()).overview()
    opened = next((mode for mode in found.modes if mode.name == on_this_page().get("mode")), None)
    st.components.v2.component("judgekit_view", js=_TO_THE_TOP)(key="view", data={"mode": opened and opened.name})
    if opened:
        mode_detail(project, found, opened)
        return
    heading("Failure modes", "Group what the experts say went wrong. Each group can become a question in the rubric.")
    held_out(found.hidden)
    if not found.notes and not found.modes:
        message("There are no notes to group yet. They appear here as experts write what went wrong with an item.")
        link("Label", "Read some items yourself")
        return
    _summary(found)
    if found.modes:
        section("Modes")
        for number, mode in enumerate(found.modes):
            _card(number, mode, found.read)
    if found.ungrouped:
        suggestions(desk, token, project, found)
        _ungrouped(editor, found)


def _summary(found: Overview) -> None:
    counts = {"Items read": found.read, "Notes": len(found.notes), "Ungrouped": len(found.ungrouped)}
    cells = (f"<div><dt>{title}</dt><dd>{count:,}</dd></div>" for title, count in counts.items())
    st.html(f'<dl class="jk-counts">{"".join(cells)}</dl>')
    if any(found.saturation.curve):
        section("Are new modes still turning up?")
        plain(str(found.saturation))
        st.html(_curve(found.saturation))


def _curve(saturation: Saturation) -> str:
    """Return a step chart of the modes seen against the items read."""
    read, most = len(saturation.curve), saturation.curve[-1]
    steps = [(at, *pair) for at, pair in enumerate(pairwise([0, *saturation.curve])) if pair[0] != pair[1]]
    corners = [*((at, seen) for at, *both in steps for seen in both), (read, most), (read, 0)]
    outline = ", ".join(f"{at / read:.2%} {1 - seen / most:.2%}" for at, seen in corners)
    told = f"{counted(most, 'mode')} in {counted(read, 'item')}. The last turned up at item {steps[-1][0] + 1:,}."
    return (
        '<figure class="jk-curve">'
        f'<div class="y" aria-hidden="true"><span>{most}</span><span>modes</span><span>0</span></div>'
        f'<div class="plot"><div style="clip-path: polygon({outline})"></div></div>'
        f'<div class="x" aria-hidden="true"><span>0</span><span>items read</span><span>{read:,}</span></div>'
        f"<figcaption>{told}</figcaption></figure>"
    )


def _card(number: int, mode: Mode, read: int) -> None:
    share = len(mode.items) / (read or 1)
    texts = [*dict.fromkeys(shortened(note.text, 160) for note in mode.notes)][:_EXAMPLES]
    examples = "".join(f'<li dir="{direction(text)}">{escape(text)}</li>' for text in texts)
    in_rubric = f" · in the rubric as <bdi>{escape(mode.dimension)}</bdi>" * bool(mode.dimension)
    with st.container(border=True, horizontal=True, vertical_alignment="center", key=f"mode-{number}"):
        st.html(
            f'<div class="jk-mode"><h3 dir="{direction(mode.name)}">{escape(mode.name)}</h3>'
            f"<p>{counted(len(mode.items), 'item')}, {share:.0%} of those read{in_rubric}</p>"
            f'<div class="share"><div style="width: {share:.1%}"></div></div><ul>{examples}</ul></div>'
        )
        st.button("Open", key=f"open {mode.name}", on_click=on_this_page().update, kwargs={"mode": mode.name})


def _ungrouped(editor: FailureModes, found: Overview) -> None:
    section("Ungrouped notes", "Tick those that describe the same fault.")
    with st.container(key="ungrouped"):
        ticked = ticked_notes(editor, found, searched(found.ungrouped, "ungrouped"), "ungrouped")
        name = chosen_mode(found, "ungrouped")
        if st.button("Group the ticked notes", type="primary"):
            with errors_shown():
                editor.add(name, notes := ticked.required())
                finished(f"Put {counted(len(notes), 'note')} in “{name}”.")
