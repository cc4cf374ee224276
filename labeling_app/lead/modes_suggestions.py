"""Suggested groups of notes, for the lead to correct and accept."""

from dataclasses import replace

import streamlit as st

from judgekit.core.digest import digest
from judgekit.core.errors import counted
from judgekit.improve.modes.failure_modes import FailureModes
from judgekit.improve.modes.overview import Overview
from judgekit.improve.modes.suggesting import Suggestion
from judgekit.labeling.service import LabelingService
from judgekit.project import Project
from labeling_app.lead import working
from labeling_app.lead.modes_notes import chosen_mode, finished, ticked_notes
from labeling_app.lead.parts import errors_shown, plain, section
from labeling_app.lead.session import on_this_page
from labeling_app.text import message

_KEPT, _JOB, _AT_ONCE = "suggested modes", "suggesting modes", 3


def suggestions(desk: LabelingService, token: str, project: Project, found: Overview) -> None:
    """Offer to suggest groups, and show those that are waiting. They stay until the tab is closed."""
    section("Suggestions")
    editor = project.modes()
    if st.button("Suggest groups by their wording"):
        with st.spinner("Comparing the notes…"):
            _keep(editor.suggest())
    if models := [name for name, judge in project.config.settings.judges.items() if judge.model]:
        with st.expander("Or ask a model, which can group by meaning"):
            judge = st.selectbox("The model of this judge is sent the notes, but not the items", models, width=480)
            most = working.cap(project, judge)
            if st.button("Ask the model", disabled=working.busy(desk)):
                working.start(desk, token, _JOB, "Grouping", lambda own: own.modes().suggest(judge, max_cost=most))
    else:
        plain("Once there is a judge, its model can group them by meaning too.", quiet=True)
    if job := working.follow(desk, token, _JOB):
        _keep(job.result)
        working.forget(desk, _JOB)
    if on_this_page().pop("nothing to suggest", False):
        message("No two of these notes seem to belong together. Group them below.")
    waiting = [(each, left) for each in st.session_state.get(_KEPT, []) if (left := _still_open(each, found)).notes]
    for number, (each, left) in enumerate(waiting[:_AT_ONCE]):
        with st.container(border=True, key=f"suggestion-{number}"):
            _suggestion(editor, found, each, left)
    if len(waiting) > _AT_ONCE:
        plain(f"{len(waiting) - _AT_ONCE:,} more follow, as you accept or skip these.", quiet=True)


def _keep(suggested: list[Suggestion]) -> None:
    st.session_state[_KEPT], on_this_page()["nothing to suggest"] = suggested, not suggested


def _still_open(suggestion: Suggestion, found: Overview) -> Suggestion:
    """Return the suggestion with its notes as they read now, less those that are in its mode by now."""
    inside = {note.key for mode in found.modes if mode.name == suggestion.name for note in mode.notes}
    now = {note.key: note for note in found.notes if note.key not in inside}
    return replace(suggestion, notes=[now[note.key] for note in suggestion.notes if note.key in now])


def _suggestion(editor: FailureModes, found: Overview, whole: Suggestion, left: Suggestion) -> None:
    key = digest([whole.name, [note.key for note in whole.notes]], 12)
    where = "in a mode that you have" if any(mode.name == left.name for mode in found.modes) else "in a new mode"
    plain(f"{counted(len(left.notes), 'note')} may belong {where}. Untick what does not.")
    if left.description:
        plain(left.description, quiet=True)
    ticked = ticked_notes(editor, found, left.notes, key, on=True)
    name = chosen_mode(found, key, proposed=left.name)
    with st.container(horizontal=True):
        accepted = st.button("Accept", key=f"accept {key}", type="primary")
        st.button("Skip", key=f"skip {key}", on_click=_drop, args=[whole])
    if accepted:
        with errors_shown():
            editor.accept(replace(left, name=name, notes=(notes := ticked.required())))
            _drop(whole)
            finished(f"Put {counted(len(notes), 'note')} in “{name}”.")


def _drop(suggestion: Suggestion) -> None:
    st.session_state[_KEPT] = [each for each in st.session_state[_KEPT] if each != suggestion]
