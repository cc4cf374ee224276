"""The form for a new question, and the editor of one that is there."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from judgekit.core.errors import InputError
from judgekit.core.rubric import Dimension, Example
from judgekit.core.scale import Kind
from judgekit.formats.config.reader import validated
from judgekit.formats.config.rubric_edit import add_dimensions
from judgekit.improve.revision import Change, Revision
from judgekit.project import Project
from labeling_app.lead.parts import changed_words, done, kept, plain
from labeling_app.lead.wording import wording_text
from labeling_app.text import message

KINDS = {
    Kind.BINARY: "Pass or fail",
    Kind.ORDINAL: "A level, from worst to best",
    Kind.NOMINAL: "One of several kinds, in no order",
    Kind.SCORE: "A number",
    Kind.PAIRWISE: "The better of two outputs",
}
OF_EACH_CLAIM = "Ask it of each claim (sentence) of the output"
_CRITERIA = "Criteria, one to a line"


def new_question(project: Project, key: str, scale: Mapping[str, Any], name: str = "") -> None:
    """Show the form for a new dimension, and add it to the rubric when asked.

    Args:
        scale: The `kind`, and the `levels` or `range`, to begin with.
    """
    key = f"question {key} {list(project.rubric.by_name)}"
    example = "Such as: Does the reply answer what the customer asked?"
    fields: dict[str, Any] = {"question": st.text_input("The question", placeholder=example, **kept(key, "text"))}
    left, right = st.columns(2)
    fields["name"] = left.text_input("A short name for it", name, placeholder="Such as: helpful", **kept(key, "name"))
    first = list(KINDS).index(scale.get("kind", Kind.BINARY))
    kind = fields["kind"] = right.selectbox("The answer is", KINDS, first, KINDS.__getitem__, **kept(key, "kind"))
    if kind in (Kind.ORDINAL, Kind.NOMINAL):
        label = f"The levels, one to a line{', worst first' * (kind is Kind.ORDINAL)}. A meaning may follow a colon"
        lines = _lines(st.text_area(label, "\n".join(map(str, scale.get("levels", ()))), **kept(key, "levels")))
        fields["levels"] = [
            {level.strip(): meaning.strip()} for level, _, meaning in (x.partition(": ") for x in lines)
        ]
    elif kind is Kind.SCORE:
        fields["range"] = [
            column.number_input(label, value=float(end), format="%g", **kept(key, label))
            for column, label, end in zip(st.columns(2), ("From", "To"), scale.get("range", (0, 10)), strict=True)
        ]
    if kind in (Kind.ORDINAL, Kind.SCORE):
        label = "The lowest answer that passes, if the question has a pass mark"
        fields["pass_at"] = st.text_input(label, **kept(key, "pass mark")).strip() or None
    fields["criteria"] = _lines(st.text_area(f"{_CRITERIA}, if you have any yet", **kept(key, "criteria")))
    fields["allow_na"] = st.checkbox("It does not apply to every item", **kept(key, "n/a"))
    if kind is not Kind.PAIRWISE and st.checkbox(OF_EACH_CLAIM, **kept(key, "claims")):
        fields["unit"] = "claim"
    if st.button("Add this question", key=f"{key} add", type="primary"):
        if not (fields["question"].strip() and fields["name"].strip()):
            raise InputError("Write the question, and a short name for it.")
        new = validated(Dimension, fields, lambda _: "The question")
        add_dimensions(project.config, [new])
        done(f"{new.name} is in the rubric.")


class Editor:
    """A dimension's question, criteria and examples as the lead has changed them. That outlasts a change of page."""

    def __init__(self, dimension: Dimension) -> None:
        self._old = dimension
        self._key = f"edit {dimension.name} {dimension.version} {hash(str(dimension.examples))}"

    def take(self, drafted: Dimension) -> None:
        """Put a draft in place of what is typed. It must come before `show`."""
        st.session_state[f"{self._key} criteria"] = _text(drafted)
        st.session_state[f"{self._key} examples"] = list(drafted.examples)

    def show(self) -> Dimension:
        """Show the fields, and return the dimension that they make."""
        old, state = self._old, st.session_state
        state.setdefault(f"{self._key} question", _flat(old.question))
        state.setdefault(f"{self._key} criteria", _text(old))
        question = st.text_input("The question", **kept(self._key, "question"))
        criteria = _lines(st.text_area(_CRITERIA, height=170, **kept(self._key, "criteria")))
        examples: list[Example] = state.setdefault(f"{self._key} examples", list(old.examples))
        for place, example in enumerate(examples):
            if example not in old.examples:
                with st.container(border=True, horizontal=True, vertical_alignment="center"):
                    plain(f"A drafted example. {_example_text(example)}")
                    st.button("Discard", key=f"{self._key} discard {place}", on_click=examples.remove, args=[example])
        as_written = {_flat(text): text for text in (old.question, *old.criteria)}
        changes = {
            "question": as_written.get(question, question),
            "criteria": [as_written.get(line, line) for line in criteria],
            "examples": [*examples],
        }
        return validated(Dimension, old.model_dump(exclude_defaults=True) | changes, lambda _: old.name)

    def reset(self) -> None:
        """Go back to what the rubric says. It must come before `show`."""
        self.take(self._old)
        st.session_state[f"{self._key} question"] = _flat(self._old.question)


def show_change(revision: Revision, new: Change) -> bool:
    """Show the words that a change adds and removes. Return whether there are any."""
    if isinstance(new, str):
        before, after = revision.prompt or "", new
    else:
        before, after = _text_beside(revision.dimension, new), _text_beside(new, revision.dimension)
    if before != after:
        changed_words(before, after)
    return before != after


def accept_change(revision: Revision, new: Change) -> None:
    """Say what accepting a change will do to labels and certificates, and accept it when asked."""
    rewords = isinstance(new, Dimension) and new.version != revision.dimension.version
    label = "The experts would still give the same answers, so keep their labels"
    holds = rewords and st.checkbox(label, key=f"holds {revision.dimension.name} {revision.dimension.version}")
    effects = revision.effects(new, labels_hold=holds)
    message("If you accept:\n" + "\n".join(f"• {line}" for line in effects.lines))
    if st.button("Accept this change", type="primary"):
        revision.accept(new, labels_hold=holds)
        labels = "Its labels are stale, and their items are back in the queue."
        done(f"The change is saved. {labels if effects.stale_labels else 'The labels still count.'}")


def _text_beside(dimension: Dimension, other: Dimension) -> str:
    """Return a dimension's wording, and those of its examples that the other lacks."""
    examples = (f"Example. {_example_text(each)}\n" for each in dimension.examples if each not in other.examples)
    return wording_text(dimension.wording) + "".join(examples)


def _example_text(example: Example) -> str:
    parts = {"Input": example.input, "Output": example.text, "Answer": example.value, "Why": example.why}
    return " ".join(f"{title}: {text}" for title, text in parts.items() if text)


def _text(dimension: Dimension) -> str:
    return "\n".join(map(_flat, dimension.criteria))


def _flat(text: str) -> str:
    return " ".join(text.split())


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n") if line.strip()]
