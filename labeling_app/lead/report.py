"""The calibration report."""

from urllib.parse import urlencode

import streamlit as st

from judgekit.core.thresholds import Thresholds
from judgekit.formats.config.project import REPORTS, ProjectConfig
from judgekit.judging.costs import Budget
from judgekit.labeling.service import LabelingService
from judgekit.project.calibrating import calibrate_project
from judgekit.report import Report
from labeling_app.lead.spending import cap, progress_bar
from labeling_app.text import message


def report(desk: LabelingService, token: str) -> None:
    project, most = ProjectConfig.at(desk.folder), None
    with desk.visit(token, lead=True) as (_, store):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            if any(judge.model for judge in project.settings.judges.values()):
                most = cap()
            pressed = st.button("Calibrate now", type="primary")
            st.caption("Measures every judge against the labels so far, and replaces the report and the certificates.")
        if pressed:
            with progress_bar() as progress:
                results = calibrate_project(project, store, None, Thresholds(), Budget(most), progress)
            Report(**vars(results)).save(desk.folder / REPORTS)
    page = desk.folder / REPORTS / "report.html"
    if page.exists():
        st.iframe(
            f"/report.html?{urlencode({'token': token, 'made': page.stat().st_mtime_ns})}", height=900, alt="The report"
        )
    else:
        message("There is no report yet.")
