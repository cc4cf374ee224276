"""The calibration report."""

from urllib.parse import urlencode

import streamlit as st

from judgekit.formats.config.project import REPORTS
from judgekit.labeling.service import LabelingService
from labeling_app.lead.session import cap, project_of
from labeling_app.text import message


def report(desk: LabelingService, token: str) -> None:
    project = project_of(desk, token)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        most = cap() if any(judge.model for judge in project.config.settings.judges.values()) else None
        pressed = st.button("Calibrate now", type="primary")
        st.caption("Measures every judge against the labels so far, and replaces the report and the certificates.")
    if pressed:
        project.calibrate(max_cost=most)
    page = desk.folder / REPORTS / "report.html"
    if page.exists():
        st.iframe(
            f"/report.html?{urlencode({'token': token, 'made': page.stat().st_mtime_ns})}", height=900, alt="The report"
        )
    else:
        message("There is no report yet.")
