"""Where a judge disagrees with the experts on dev: correct the label, or change what the judge reads and try again."""

import streamlit as st

from judgekit.core.errors import listed
from judgekit.improve.revision import Change, Revision, Tried
from judgekit.labeling.service import LabelingService
from judgekit.project import Project
from judgekit.report.content import reading
from labeling_app.lead import working
from labeling_app.lead.aligning import aligning
from labeling_app.lead.misses import misses
from labeling_app.lead.parts import errors_shown, heading, kept, link, plain, section
from labeling_app.lead.questions import Editor, accept_change, show_change
from labeling_app.lead.session import project_of
from labeling_app.text import message, table


def revise(desk: LabelingService, token: str) -> None:
    heading("Revise", "See where a judge differs from the experts, and improve it.")
    project = project_of(desk, token)
    if (rubric := project.rubric).is_first_reading:
        message("There is no rubric yet, so there is nothing to revise.")
        link("Modes", "Make questions from the experts’ notes")
        return
    if not (names := project.judges):
        message("There is no judge yet.")
        return
    left, right = st.columns(2)
    judge = left.selectbox("Judge", names, **kept("revise", "judge"))
    revision = project.revise(judge, right.selectbox("Question", list(rubric.by_name), **kept("revise", "question")))
    with st.container(), errors_shown():
        any_missed = misses(desk, token, revision)
        section("Change what the judge reads", "Nothing changes until you accept.")
        most = working.cap(project)
        _edit(desk, token, revision, most, can_draft=any_missed)
        aligning(desk, token, most)


def _edit(desk: LabelingService, token: str, revision: Revision, most: float | None, *, can_draft: bool) -> None:
    if revision.made_of:
        message(f"{revision.judge} was made from {listed(revision.made_of)}. Revise that instead.")
        return
    if not revision.asks_a_model:
        message(f"{revision.judge} does not read the rubric here, so new criteria change only what experts read.")
    which = revision.judge, revision.dimension.name
    editor = Editor(revision.dimension) if revision.prompt is None else _PromptEditor(revision.judge, revision.prompt)
    with st.container(), errors_shown():
        if revision.asks_a_model:
            disabled = working.busy(desk) or not can_draft
            if st.button("Have the model draft a change", disabled=disabled):
                working.start(
                    desk, token, ("draft", *which), "Drafting", lambda own: own.revise(*which).draft(max_cost=most)
                )
            if job := working.follow(desk, token, ("draft", *which)):
                editor.take(job.result)
                working.forget(desk, ("draft", *which))
    with st.container(), errors_shown():
        new = editor.show()
        changed = show_change(revision, new)
        if revision.asks_a_model:
            _trial(desk, token, revision, new if changed else None, most)
        if changed:
            accept_change(revision, new)
            st.button("Discard this change", on_click=editor.reset)


def _trial(desk: LabelingService, token: str, revision: Revision, new: Change | None, most: float | None) -> None:
    which = revision.judge, revision.dimension.name
    key = "try", *which, repr(revision.dimension.model_dump()), revision.prompt  # a trial is of what the judge was then

    def try_out(project: Project) -> object:
        assert new is not None
        return new, project.revise(*which).try_out(new, max_cost=most)

    if new is not None:
        with st.container(horizontal=True, vertical_alignment="center"):
            pressed = st.button("Try it on the dev items", disabled=working.busy(desk))
            plain("That changes no label and no certificate. It counts as seeing the dev items.", quiet=True)
        if pressed:
            working.start(desk, token, key, "Trying the change", try_out)
    if job := working.follow(desk, token, key):
        change, tried = job.result
        plain(_outcome(tried) if change == new else "The last trial, which was of another text than the one above:")
        figures = tried.before, tried.after, tried.gain
        table(["Agreement before", "After", "Gain, on the same items"], [[*map(reading, figures)]])


def _outcome(tried: Tried) -> str:
    gain = tried.gain
    if gain.low is not None and gain.low > 0:
        return "With this change the judge agrees better on dev. Calibrating will show whether that holds elsewhere."
    if gain.high is not None and gain.high < 0:
        return "With this change the judge agrees less on dev."
    return "The dev items do not show whether this change helps."


class _PromptEditor:
    """A judge's own prompt as the lead has changed it. It is used as an `Editor` is."""

    def __init__(self, judge: str, prompt: str) -> None:
        self._old, self._kept = prompt, kept(f"prompt {judge}", str(hash(prompt)))

    def take(self, drafted: str) -> None:
        st.session_state[self._kept["key"]] = drafted

    def show(self) -> str:
        st.session_state.setdefault(self._kept["key"], self._old)
        return st.text_area("The judge’s own prompt", height=300, **self._kept) or ""

    def reset(self) -> None:
        self.take(self._old)
