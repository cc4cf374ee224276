"""A file's preview, in which the lead confirms what each column holds, or which question each score of a log is on."""

from html import escape
from typing import Any

import streamlit as st

from judgekit.core.errors import listed, quoted, shortened
from judgekit.core.rubric import Rubric, name_key
from judgekit.formats.reading.preview import Preview
from judgekit.project import Project
from labeling_app.lead.parts import errors_shown, kept, plain, section
from labeling_app.lead.questions import new_question
from labeling_app.text import message, table

_GRADES = ("label", "verdict")
_LISTED = 60
_CELLS = 3


def chosen_roles(project: Project, seen: Preview, key: str) -> dict[str, Any] | None:
    """Show a preview, and return the options of `import_files` that the lead chose.

    Returns None while the file has grades and the project has no question that they could answer.
    """
    rubric = project.rubric
    if seen.roles:
        roles = _of_columns(seen, rubric, key)
        graded = sorted((name for name, role in roles.items() if role.startswith(_GRADES)), key=roles.__getitem__)
        options: dict[str, Any] = {"roles": roles}
        unasked = {column: name for column, name in seen.dimensions.items() if not roles[column]}
        if graded and seen.unknown and "dimension" in roles.values():
            name, scale = next(iter(seen.unknown.items()))
            if not rubric.is_first_reading:
                message(f"The rubric has no {quoted(name)}. Add it, or in the file use: {listed(rubric.by_name)}.")
            _ask_for_question(project, key, name, scale, name)
            return None
    else:
        plain(f"This is {seen.format}. It begins:")
        table(seen.columns, ([shortened(cell, 80) for cell in row] for row in seen.rows[:_CELLS]))
        graded, options = list(seen.names), _of_scores(seen, rubric, key)
        unasked = {}
    if unasked and not st.checkbox("Leave out the grades on questions that the rubric lacks", **kept(key, "leave")):
        column, name = next(iter(unasked.items()))
        _ask_for_question(project, key, column, seen.scales.get(column, {}), name)
        return None
    if not graded:
        return options
    if not rubric.is_first_reading:
        with st.expander("Add a question for these grades, if the rubric lacks it", width=720), errors_shown():
            name = st.selectbox("Which one", graded, **kept(key, "new"))
            new_question(project, f"{key} {name}", seen.scales.get(name, {}))
        return options
    _ask_for_question(project, key, graded[0], seen.scales.get(graded[0], {}))
    if not seen.roles and st.checkbox("Leave the scores out, and take only the items", **kept(key, "only items")):
        return {"what": "items"}
    return None


def _ask_for_question(project: Project, key: str, graded: str, scale: dict[str, Any], name: str = "") -> None:
    section(f"What question does {quoted(graded)} answer?", "Judges and experts will be asked the same.")
    with st.container(border=True, width=720), errors_shown():
        new_question(project, f"{key} {graded}", scale, name)


def _of_columns(seen: Preview, rubric: Rubric, key: str) -> dict[str, str]:
    """Show each column with its first cells and a list of roles. A role that was chosen outlasts new guesses."""
    plain("Check what each column holds.")
    chosen: dict[str, str] = st.session_state.setdefault(f"roles {key}", {})
    words, roles = dict(seen.choices), dict(seen.roles)
    if len(rubric.dimensions) == 1 and not rubric.is_first_reading and "dimension" not in (roles | chosen).values():
        words |= {role: f"{words[role]} on {rubric.dimensions[0].name}" for role in _GRADES}
    names = seen.columns
    if len(names) > _LISTED:
        usual = [name for name in names if roles.get(name) or name in chosen][:_LISTED]
        label = f"The columns to check, of {len(names):,}. The others keep the role that was guessed"
        names = st.multiselect(label, names, usual, max_selections=_LISTED, **kept(key, "columns"))
    for name in names:
        place = seen.columns.index(name)
        guess = chosen[name] if chosen.get(name) in words else roles[name]
        cells = "".join(f"<li dir='auto'>{escape(shortened(row[place], 90)) or '–'}</li>" for row in seen.rows[:_CELLS])
        with st.container(horizontal=True, vertical_alignment="center", border=True, key=f"column-{place}"):
            st.html(f'<div class="jk-column"><b dir="auto">{escape(name)}</b><ul>{cells}</ul></div>')
            roles[name] = st.selectbox(
                f"What column {place + 1} holds",
                list(words),
                list(words).index(guess),
                words.__getitem__,
                key=f"{key} role {place} {list(words.values())}",
                label_visibility="collapsed",
                width=300,
            )
        if roles[name] != guess:
            chosen[name] = roles[name]
    return roles


def _of_scores(seen: Preview, rubric: Rubric, key: str) -> dict[str, Any]:
    """Show a list of questions for each score or label of a log, and ask whose it is where the log does not say."""
    options: dict[str, Any] = {"rename": {}, "human": [], "judge": []}
    if rubric.is_first_reading or not seen.names:
        return options
    plain("Check which question each of its grades answers.")
    names = list(rubric.by_name)
    for place, (name, kind) in enumerate(list(seen.names.items())[:_LISTED]):
        same = next((at for at, each in enumerate(names) if name_key(each) == name_key(name)), None)
        with st.container(horizontal=True, vertical_alignment="center", border=True, key=f"column-{place}"):
            st.html(
                f'<div class="jk-column"><b dir="auto">{escape(name)}</b><ul><li>{kind or "grade"}s</li></ul></div>'
            )
            shared: dict[str, Any] = {"label_visibility": "collapsed", "width": 300}
            label, own = f"The question of grade {place + 1}", kept(key, f"score {place} {names}")
            if question := st.selectbox(label, names, same, placeholder="Choose its question", **shared, **own):
                options["rename"][name] = question
            if not kind:
                sides = {"human": "An expert’s label", "judge": "A judge’s verdict"}
                label, own = f"Whose grade {place + 1} is", kept(key, f"side {place}")
                if side := st.selectbox(
                    label, sides, None, sides.__getitem__, placeholder="Whose is it?", **shared, **own
                ):
                    options[side].append(name)
    return options
