"""One failure mode: making a question of it, sorting its notes, and renaming, merging or deleting it."""

from typing import Any

import streamlit as st

from judgekit.core.errors import counted
from judgekit.core.rubric import Dimension, Example
from judgekit.core.scale import Kind
from judgekit.formats.config.reader import validated
from judgekit.improve.modes.editing import MAX_DESCRIPTION, MAX_NAME
from judgekit.improve.modes.failure_modes import FailureModes
from judgekit.improve.modes.overview import Mode, Overview
from judgekit.project import Project
from labeling_app.lead.modes_notes import chosen_mode, finished, fresh, searched, ticked_notes
from labeling_app.lead.parts import confirmed, errors_shown, heading, kept, link, plain, section
from labeling_app.lead.questions import OF_EACH_CLAIM
from labeling_app.lead.session import on_this_page


def mode_detail(project: Project, found: Overview, mode: Mode) -> None:
    """Show one mode, with all that can be done to it."""
    editor = project.modes()
    st.button("← All modes", type="tertiary", on_click=on_this_page().update, kwargs={"mode": None})
    heading(mode.name, f"{counted(len(mode.items), 'item')} of the {found.read:,} read.")
    if mode.description:
        plain(mode.description)
    with errors_shown():
        if mode.dimension:
            plain(f"It is in the rubric as {mode.dimension}. Reports show how each judge does on these items.")
            link("Rubric", "Reword it")
        elif mode.notes:
            _question(project, found, mode)
    if mode.notes:
        section("Its notes")
        with errors_shown(), st.container(key="its-notes"):
            _sort(editor, found, mode)
    section("Rename, merge or delete")
    for step in (_rename, _merge, _delete):
        with errors_shown():
            step(editor, found, mode)


def _question(project: Project, found: Overview, mode: Mode) -> None:
    drafts: dict[str, Dimension] = st.session_state.setdefault("mode drafts", {})
    if mode.name not in drafts:
        if st.button("Make it a question in the rubric", type="primary"):
            with st.spinner("Drafting…"):
                drafts[mode.name] = project.modes().draft(mode.name)
            st.rerun()
        return
    with st.container(border=True, key="draft"):
        section("The question", "It is drawn from the notes. Put it in general words: experts and judges both read it.")
        fields, carried = _edited(draft := drafts[mode.name]), False
        if draft.kind is Kind.BINARY and st.checkbox(OF_EACH_CLAIM, **_kept(draft, "claims")):
            fields["unit"] = "claim"
        elif draft.kind is Kind.BINARY and any(note.overall for note in mode.notes):
            label = "Count the reading as labels: “good” as a pass, and “bad” with a note in this mode as a fail"
            carried = st.checkbox(label, **_kept(draft, "carry"))
            plain("Experts are then asked again only about what they found bad for another reason.", quiet=True)
        if project.rubric.is_first_reading:
            early = (
                "" if found.saturation.reached else " You may want them to read on first: new modes may still turn up."
            )
            plain(f"From now on, experts are asked this in place of “good or bad”.{early}", quiet=True)
        plain("The items that were read cannot certify a judge on it. That takes new ones.", quiet=True)
        with st.container(horizontal=True):
            adding = st.button("Add it to the rubric", type="primary")
            st.button("Discard the draft", on_click=_discard, args=[mode.name])
        if adding:
            new = validated(Dimension, fields, lambda _: "The question")
            with st.spinner("Adding…"):
                project.modes().to_dimension(mode.name, new, labels_hold=carried)
            del drafts[mode.name]
            on_this_page()["mode"] = None
            finished(f"{new.name} is in the rubric, and experts are asked it from now on.")


def _edited(draft: Dimension) -> dict[str, Any]:
    """Show a draft's fields, and return what they hold."""
    name = st.text_input("A short name", draft.name, width=480, **_kept(draft, "name"))
    question = st.text_input("Question", draft.question, **_kept(draft, "question"))
    lines = "\n".join(" ".join(criterion.split()) for criterion in draft.criteria)
    criteria = st.text_area("Criteria, one to a line", lines, "content", **_kept(draft, "criteria"))
    if draft.examples:
        plain("The examples quote items, and go wherever the rubric goes. Take out anything private.", quiet=True)
    examples = [_example(draft, number, each) for number, each in enumerate(draft.examples, 1)]
    return draft.model_dump(exclude_defaults=True) | {
        "name": name,
        "question": question,
        "criteria": [line for line in criteria.split("\n") if line.strip()],
        "examples": [each for each in examples if each],
    }


def _example(draft: Dimension, number: int, example: Example) -> dict[str, Any] | None:
    if not st.checkbox(f"Use example {number} of a fail", True, **_kept(draft, f"use {number}")):
        return None
    labels = {"input": "What was asked", "text": "What it did", "why": "Why that fails"}
    typed = {
        field: column.text_area(label, getattr(example, field), "content", **_kept(draft, f"{field} {number}"))
        for column, (field, label) in zip(st.columns([2, 4, 2]), labels.items(), strict=True)
    }
    return typed | {"value": example.value}


def _kept(draft: Dimension, field: str) -> dict[str, Any]:
    return kept(f"draft {draft.name} {draft.version} {st.session_state.get('discarded drafts', 0)}", field)


def _discard(name: str) -> None:
    st.session_state["mode drafts"].pop(name, None)
    st.session_state["discarded drafts"] = st.session_state.get("discarded drafts", 0) + 1


def _sort(editor: FailureModes, found: Overview, mode: Mode) -> None:
    ticked = ticked_notes(editor, found, searched(mode.notes, mode.name), f"in {mode.name}")
    other = chosen_mode(found, f"from {mode.name}", besides=mode.name)
    with st.container(horizontal=True):
        move, copy, remove = map(st.button, ["Move the ticked there", "Put them there too", "Just take them out"])
    if move:
        editor.move(ticked.required(), source=mode.name, to=other)
    elif copy:
        editor.add(other, ticked.required())
    elif remove:
        editor.remove(mode.name, ticked.required())
    else:
        return
    notes = counted(len(ticked.notes), "note")
    finished(f"Took {notes} out." if remove else f"Put {notes} in “{other}”.")


def _rename(editor: FailureModes, _: Overview, mode: Mode) -> None:
    name = st.text_input("Name", mode.name, MAX_NAME, fresh(f"rename {mode.name}"), width=480)
    label, key = "How to recognise it", fresh(f"describe {mode.name}")
    description = st.text_input(label, mode.description, MAX_DESCRIPTION, key, width=720)
    if st.button("Save"):
        editor.rename(mode.name, name, description=description)
        on_this_page()["mode"] = " ".join(name.split())
        finished("Saved.")


def _merge(editor: FailureModes, found: Overview, mode: Mode) -> None:
    others, key = [each.name for each in found.modes if each is not mode], fresh(f"merge {mode.name}")
    if others and (
        into := st.selectbox("Merge it into", others, None, key=key, placeholder="Choose a mode", width=360)
    ):
        effect = f"Its {counted(len(mode.notes), 'note')} go to “{into}”, and “{mode.name}” ends."
        if confirmed("Merge", f"merge {mode.name}", [effect], "Yes, merge them"):
            editor.merge(mode.name, into=into)
            on_this_page()["mode"] = into
            finished(f"Merged into “{into}”.")


def _delete(editor: FailureModes, _: Overview, mode: Mode) -> None:
    effect = "Its notes stay, ungrouped unless they are in another mode. The rubric does not change."
    if confirmed("Delete this mode", f"delete {mode.name}", [effect], "Yes, delete it"):
        editor.delete(mode.name)
        finished(f"“{mode.name}” is deleted.")
