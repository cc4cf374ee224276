"""The rubric's questions: reading, adding, rewording and removing them."""

import streamlit as st

from judgekit.core.errors import counted
from judgekit.formats.config.removals import remove_dimension
from judgekit.formats.config.rubric import read_rubric, ready_made
from judgekit.formats.config.rubric_edit import add_dimensions
from judgekit.labeling.service import LabelingService
from judgekit.project import Project
from labeling_app.lead.parts import confirmed, done, errors_shown, heading, kept, link, section
from labeling_app.lead.questions import KINDS, Editor, accept_change, new_question, show_change
from labeling_app.lead.session import project_of
from labeling_app.text import message, table


def rubric(desk: LabelingService, token: str) -> None:
    heading("Rubric", "The questions that experts and judges answer about each item.")
    project = project_of(desk, token)
    if project.rubric.is_first_reading:
        message("There is no rubric yet. Meanwhile, experts mark each item good or bad, and write what went wrong.")
        link("Modes", "Make questions from their notes")
    else:
        rows = [[each.name, each.question, each.scale.choices()] for each in project.rubric.dimensions]
        table(["Name", "Question", "Answers"], rows)
        with st.container(width=720), errors_shown():
            _change(project)
    section("Add a question")
    with st.container(border=True, width=720), errors_shown():
        new_question(project, "rubric", {})
    with st.container(width=720), errors_shown():
        _ready_made(project)


def _change(project: Project) -> None:
    section("Reword or remove a question")
    names = list(project.rubric.by_name)
    if (name := st.selectbox("Question", names, None, placeholder="Choose one", **kept("rubric", "name"))) is None:
        return
    revision = project.revise("", name)
    editor = Editor(revision.dimension)
    if show_change(revision, new := editor.show()):
        accept_change(revision, new)
        st.button("Discard this change", on_click=editor.reset)
        return
    effects = [
        f"Nobody is asked about {name} any more. Its labels are kept, but no longer count.",
        "Every judge that was measured on it has to be calibrated again.",
    ]
    if confirmed("Remove this question", f"remove {name}", effects, "Yes, remove it"):
        remove_dimension(project.config, name)
        done(f"{name} is no longer in the rubric.")


def _ready_made(project: Project) -> None:
    section("Or take ready-made questions")
    if (name := st.selectbox("Ready-made rubric", ready_made(), None, placeholder="Choose one")) is None:
        return
    offered = {
        key: each for key, each in read_rubric(ready_made()[name]).by_name.items() if key not in project.rubric.by_name
    }
    table(["Name", "Question", "The answer is"], [[x.name, x.question, KINDS[x.kind]] for x in offered.values()])
    chosen = st.multiselect("The ones to take", offered, list(offered))
    if st.button("Add these questions", disabled=not chosen):
        add_dimensions(project.config, [offered[each] for each in chosen])
        done(f"Added {counted(len(chosen), 'question')} to the rubric.")
