"""Adding, changing and removing judges."""

import streamlit as st

from judgekit.labeling.freshness import last_report
from judgekit.labeling.service import LabelingService
from judgekit.project.judge_editing import remove_judge
from labeling_app.lead.judge_form import judge_form
from labeling_app.lead.parts import confirmed, done, errors_shown, heading, link, section
from labeling_app.lead.session import project_of
from labeling_app.text import table


def judges(desk: LabelingService, token: str) -> None:
    heading("Judges", "A judge is a model that answers the rubric’s questions, as the experts do.")
    project = project_of(desk, token)
    config = project.config
    with st.container():
        if names := project.judges:
            with desk.visit(token, lead=True) as (_, store):
                report = last_report(config, store)
            statuses = report.statuses if report and not report.outdated else {}
            rows = [[x, config.judges.get(x, "imported verdicts"), _outcome(statuses.get(x, {}))] for x in names]
            table(["Judge", "What it is", "Outcome"], rows)
    section("Add a judge")
    with st.container(border=True, width=720), errors_shown():
        judge_form(project)
    link("Import", "Or import verdicts that you already have")
    if not (own := config.settings.judges):
        return
    section("Change or remove a judge")
    if (name := st.selectbox("Judge", list(own), None, placeholder="Choose a judge", width=360)) is None:
        return
    if own[name].model:
        with st.container(border=True, width=720), errors_shown():
            judge_form(project, name)
    effects = [f"{name} is no longer run, and its certificate no longer passes. The labels and its replies stay."]
    if confirmed("Remove this judge", f"remove {name}", effects, "Yes, remove it"):
        remove_judge(config, name)
        done(f"{name} is removed.")


def _outcome(statuses: dict[str, str]) -> str:
    return "; ".join(f"{dimension}: {status}" for dimension, status in statuses.items()) or "To be calibrated"
