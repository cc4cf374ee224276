"""Where a judge disagrees with the experts on dev: correct the label, or change the criteria and try again."""

from difflib import unified_diff

import streamlit as st

from judgekit.core.rubric import Dimension
from judgekit.formats.config.project import ProjectConfig
from judgekit.formats.config.rubric_edit import rewrite
from judgekit.improve import revise as revising
from judgekit.improve.draft import draft, revised
from judgekit.improve.revise import Miss
from judgekit.judging.costs import Budget
from judgekit.judging.prompt import rubric_text
from judgekit.labeling.service import LabelingService
from judgekit.report.item_view import ITEM_CSS, item_html
from judgekit.store.current import carry_over
from judgekit.store.study import judge_names
from labeling_app.lead.spending import cap, progress_bar
from labeling_app.text import message, table


def revise(desk: LabelingService, token: str) -> None:
    project = ProjectConfig.at(desk.folder)
    with desk.visit(token, lead=True) as (_, store):
        st.subheader("Revise", anchor=False)
        if accepted := st.session_state.pop("accepted", ""):
            message(accepted, "success")
        if not (names := judge_names(project, store)):
            message("There is no judge yet.")
            return
        left, right = st.columns(2)
        judge, name = left.selectbox("Judge", names), right.selectbox("Dimension", list(project.rubric.by_name))
        groups = revising.misses(project, store, judge, name)
    misses = [miss for group in groups.values() for miss in group]
    if misses:
        table(
            ["Experts said", "The judge said", "Dev items"],
            [[*values, f"{len(group):,}"] for values, group in groups.items()],
        )
        _inspect(desk, token, project, name, misses)
    else:
        message("No disagreement on dev is known. To grade it, calibrate on the Report page.")
    _edit(desk, token, project, judge, project.rubric.by_name[name], misses)


def _inspect(desk: LabelingService, token: str, project: ProjectConfig, name: str, misses: list[Miss]) -> None:
    titled = {f"Experts {found.reference}, judge {found.verdict}: {item.id}": (item, found) for item, found in misses}
    item, found = titled[st.selectbox("Disagreement", list(titled))]
    table(
        ["The judge’s explanation", "The experts’ notes"], [[found.explanation or "–", "\n".join(found.notes) or "–"]]
    )
    with st.container(height=340):
        st.html(f"<style>{ITEM_CSS}</style>")
        st.html(item_html(item))
    if st.button("The judge is right: correct the label", key=f"correct {name} {item.id}"):
        with desk.visit(token, lead=True) as (_, store):
            revising.correct(store, project.rubric, item, name, found.verdict)
        st.rerun()


def _edit(
    desk: LabelingService, token: str, project: ProjectConfig, judge: str, dimension: Dimension, misses: list[Miss]
) -> None:
    st.subheader("Criteria", anchor=False)
    key, state = f"criteria {dimension.name} {dimension.version} {len(dimension.examples)}", st.session_state
    runs = judge in project.judges and project.judge(judge).spec.model is not None
    budget = Budget(cap() if runs else None)
    if runs and st.button("Have the model draft changes", disabled=not misses):
        with st.spinner("Drafting…"):
            drafted = draft(project, project.judge(judge), dimension, misses, budget)
        state[key], state[f"{key} examples"] = _lines(drafted), drafted.examples
    state.setdefault(key, _lines(dimension))
    text = st.text_area("One to a line. Nothing changes until you accept.", key=key, height=180)
    criteria = dimension.criteria if text == _lines(dimension) else [line for line in text.split("\n") if line.strip()]
    new = revised(dimension, criteria, state.get(f"{key} examples", dimension.examples))
    old_text, new_text = (rubric_text(project.rubric, [each]).split("\n") for each in (dimension, new))
    if old_text == new_text:
        return
    st.code("\n".join(list(unified_diff(old_text, new_text, lineterm="", n=1))[2:]), "diff", wrap_lines=True)
    if runs and st.button("Try it on dev"):
        with desk.visit(token, lead=True) as (_, store), progress_bar() as progress:
            tried = revising.try_revision(project, store, judge, new, budget, progress)
        table(
            ["Agreement before", "After", "Gain, on the same items"],
            [[str(tried.before), str(tried.after), str(tried.gain)]],
        )
    holds = st.checkbox("The experts’ labels still hold. If not, they go stale and their items are asked again.")
    if st.button("Accept, and write rubric.yaml", type="primary"):
        with desk.visit(token, lead=True) as (_, store):
            rewrite(desk.folder / project.settings.rubric, new)
            if holds:
                carry_over(store, project.rubric.having(new), new.name, wording=dimension.version)
        labels = (
            "still count"
            if holds or new.version == dimension.version
            else "are stale, and its items are back in the queue"
        )
        state["accepted"] = (
            f"rubric.yaml is written. The labels on {new.name} {labels}. Next: calibrate on the Report page."
        )
        st.rerun()


def _lines(dimension: Dimension) -> str:
    return "\n".join(" ".join(criterion.split()) for criterion in dimension.criteria)
