"""Where a judge disagrees with the experts on dev: correct the label, or change the criteria and try again."""

from difflib import unified_diff

import streamlit as st

from judgekit.core.rubric import Dimension, Rubric
from judgekit.improve.dev import Miss
from judgekit.improve.revision import Revision
from judgekit.judging.prompt import rubric_text
from judgekit.labeling.service import LabelingService
from judgekit.report.item_view import ITEM_CSS, item_html
from labeling_app.lead.session import cap, project_of
from labeling_app.text import message, table


def revise(desk: LabelingService, token: str) -> None:
    project = project_of(desk, token)
    st.subheader("Revise", anchor=False)
    if accepted := st.session_state.pop("accepted", ""):
        message(accepted, "success")
    if not (names := project.judges):
        message("There is no judge yet.")
        return
    (left, right), rubric = st.columns(2), project.rubric
    revision = project.revise(left.selectbox("Judge", names), right.selectbox("Dimension", list(rubric.by_name)))
    groups: dict[tuple[str, str], list[Miss]] = {}
    for miss in revision.misses:
        groups.setdefault((miss.found.reference, miss.found.verdict), []).append(miss)
    if ordered := sorted(groups.items(), key=lambda entry: -len(entry[1])):
        table(["Experts said", "The judge said", "Dev items"], [[*said, f"{len(group):,}"] for said, group in ordered])
        _inspect(revision, [miss for _, group in ordered for miss in group])
    else:
        message("No disagreement on dev is known. To grade it, calibrate on the Report page.")
    _edit(revision, rubric)


def _inspect(revision: Revision, misses: list[Miss]) -> None:
    titled = {f"Experts {miss.found.reference}, judge {miss.found.verdict}: {miss.item.id}": miss for miss in misses}
    item, found = miss = titled[st.selectbox("Disagreement", list(titled))]
    table(
        ["The judge’s explanation", "The experts’ notes"], [[found.explanation or "–", "\n".join(found.notes) or "–"]]
    )
    with st.container(height=340):
        st.html(f"<style>{ITEM_CSS}</style>")
        st.html(item_html(item))
    why = "For revising and aligning. Certificates keep to the experts’ own label, given without sight of the verdict."
    if st.button("The judge is right: correct the label", f"correct {revision.dimension.name} {item.id}", why):
        revision.correct(miss)
        st.rerun()


def _edit(revision: Revision, rubric: Rubric) -> None:
    st.subheader("Criteria", anchor=False)
    dimension, runs = revision.dimension, revision.asks_a_model
    key, state = f"criteria {dimension.name} {dimension.version} {len(dimension.examples)}", st.session_state
    most = cap() if runs else None
    if runs and st.button("Have the model draft changes", disabled=not revision.misses):
        with st.spinner("Drafting…"):
            drafted = revision.draft(max_cost=most)
        state[key], state[f"{key} examples"] = _lines(drafted), drafted.examples
    state.setdefault(key, _lines(dimension))
    text = st.text_area("One to a line. Nothing changes until you accept.", key=key, height=180)
    criteria = dimension.criteria if text == _lines(dimension) else [line for line in text.split("\n") if line.strip()]
    new = revision.edited(criteria, state.get(f"{key} examples"))
    old_text, new_text = (rubric_text(rubric, [each]).split("\n") for each in (dimension, new))
    if old_text == new_text:
        return
    st.code("\n".join(list(unified_diff(old_text, new_text, lineterm="", n=1))[2:]), "diff", wrap_lines=True)
    if runs and st.button("Try it on dev"):
        tried = revision.try_out(new, max_cost=most)
        table(
            ["Agreement before", "After", "Gain, on the same items"],
            [[str(tried.before), str(tried.after), str(tried.gain)]],
        )
    holds = st.checkbox("The experts’ labels still hold. If not, they go stale and their items are asked again.")
    if st.button("Accept, and write rubric.yaml", type="primary"):
        revision.accept(new, labels_hold=holds)
        count = holds or new.version == dimension.version
        labels = "still count" if count else "are stale, and its items are back in the queue"
        state["accepted"] = (
            f"rubric.yaml is written. The labels on {new.name} {labels}. Next: calibrate on the Report page."
        )
        st.rerun()


def _lines(dimension: Dimension) -> str:
    return "\n".join(" ".join(criterion.split()) for criterion in dimension.criteria)
