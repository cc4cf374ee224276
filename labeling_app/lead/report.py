"""Calibrating, and the report."""

from urllib.parse import urlencode

import streamlit as st

from judgekit.core.errors import listed
from judgekit.core.thresholds import CheckName
from judgekit.judging.costs import dollars
from judgekit.labeling.freshness import LastReport, last_report
from judgekit.labeling.service import LabelingService
from judgekit.project import Project
from labeling_app.lead import working
from labeling_app.lead.parts import errors_shown, heading, link, plain
from labeling_app.lead.session import project_of
from labeling_app.lead.wording import FRESH, WAIVE, for_lead
from labeling_app.text import message, when

_KEY = "calibrate"


def report(desk: LabelingService, token: str) -> None:
    heading("Report", "Calibrating measures each judge against the experts’ labels, and certifies or rejects it.")
    with desk.visit(token, lead=True) as (_, store):
        last = last_report(desk.config, store)
    with st.container():
        with errors_shown():
            _controls(desk, token, project_of(desk, token))
        job = working.follow(desk, token, _KEY)
    if last is None:
        message("There is no report yet.")
    else:
        _shown(last, token, job.cost if job else 0)


def _controls(desk: LabelingService, token: str, project: Project) -> None:
    if project.rubric.is_first_reading:
        message("A judge is measured on the questions of a rubric, and there is none yet.")
        link("Modes", "Make questions from the experts’ notes")
        link("Rubric", "Write them yourself")
        return
    if not project.judges:
        message("There is no judge yet, so the report will only say how well the experts agree with each other.")
    runs_judges = bool(project.config.judges)
    with st.container():
        most = working.cap(project)
    with st.expander("More choices", width=720):
        fresh = runs_judges and st.checkbox(
            f"{FRESH}: ask the judges again, and pay again, as when a model has changed"
        )
        waivable = [name.value for name in CheckName if name is not CheckName.AGREEMENT]
        waived = st.multiselect(WAIVE, waivable, key="waived", placeholder="None", persist_state="session")
        plain("A waived check does not count, and the certificate says that it was waived.", quiet=True)
    if waived:
        message(f"Calibrating will waive: {listed(waived)}.")
    if st.button("Calibrate now", type="primary", disabled=working.busy(desk)):

        def calibrate(project: Project) -> None:
            project.calibrate(max_cost=most, fresh=fresh, waive=waived)

        working.start(desk, token, _KEY, "Calibrating", calibrate)


def _shown(last: LastReport, token: str, cost: float) -> None:
    made = f"Made {when(last.made.isoformat())}" + f", for {dollars(cost)}" * bool(cost)
    with st.container():  # or the report would move, and Streamlit would show the old one beside it for a while
        if last.outdated:
            changes = " ".join(map(for_lead, last.outdated))
            message(f"This report is out of date. {changes} Calibrate again before you rely on it.", "error")
        plain(f"{made}.{' It is up to date.' * (not last.outdated)}", quiet=True)
    with st.container(key="outdated-report" if last.outdated else "report"):
        st.iframe(f"/report.html?{urlencode({'token': token, 'made': last.made})}", height=900, alt="The report")
