"""The way from an empty project to a certified judge, and the link at a page's foot to the next step on it."""

from html import escape

import streamlit as st

from judgekit.labeling.freshness import last_report
from judgekit.labeling.service import LabelingService
from judgekit.labeling.steps import Action, Step, steps
from labeling_app.lead.parts import heading, link
from labeling_app.lead.session import page_shown

_WAYS = {
    Action.IMPORT: ("Import", "Import a file"),
    Action.WRITE_RUBRIC: ("Rubric", "Write the questions"),
    Action.GROUP_NOTES: ("Modes", "Group the notes"),
    Action.INVITE: ("Team", "Invite experts"),
    Action.WATCH: ("Progress", "See how the labeling goes"),
    Action.ADD_JUDGE: ("Judges", "Add a judge"),
    Action.CALIBRATE: ("Report", "Calibrate"),
    Action.READ_REPORT: ("Report", "Read the report"),
    Action.REVISE: ("Revise", "Revise the judge"),
}
_OTHER_WAYS = {
    Action.WRITE_RUBRIC: ("Team", "Or have experts read the items first"),
    Action.INVITE: ("Label", "Or label them yourself"),
}


def start(desk: LabelingService, token: str) -> None:
    heading("Start", "Can a model grade as your experts do? These steps find out.")
    found = _steps(desk, token)
    now = next((step for step in found if not step.done), found[-1])
    for number, step in enumerate(found, 1):
        tone, mark = ("done", "✓") if step.done else ("now" * (step is now), str(number))
        with st.container(border=step is now, horizontal=True, vertical_alignment="center", key=f"step-{number}"):
            st.html(
                f'<div class="jk-step {tone}"><span class="mark">{mark}</span><b>{escape(step.title)}</b>'
                f'<p class="jk-text quiet">{escape(step.state)}</p></div>'
            )
            if step is now:
                _links(step.action)


def next_step(desk: LabelingService, token: str) -> None:
    """Show a link to the first step that is not done, unless it is taken on this page."""
    step = next((step for step in _steps(desk, token) if not step.done), None)
    if step and page_shown() not in ("Start", _WAYS[step.action][0]):
        with st.container(key="next"):
            _links(step.action, "Next: ")


def _links(action: Action, lead_in: str = "") -> None:
    page, label = _WAYS[action]
    with st.container(width="content", gap=None):
        link(page, lead_in + label.lower() if lead_in else label)
        if action in _OTHER_WAYS:
            link(*_OTHER_WAYS[action])


def _steps(desk: LabelingService, token: str) -> list[Step]:
    with desk.visit(token, lead=True) as (_, store):
        report = last_report(desk.config, store)  # outside the board's lock, which the experts' requests wait for
        with desk.board(store) as board:
            return steps(board, store, report)
