"""The project and the browser's tab, as a lead's page uses them."""

from typing import Any

import streamlit as st

from judgekit.labeling.service import LabelingService
from judgekit.project import Project


def project_of(desk: LabelingService, token: str) -> Project:
    """Return the project under the lead's name. Any other link is refused. Long work goes through `working.start`."""
    with desk.visit(token, lead=True) as (lead, _):
        return Project(desk.folder, who=lead.name, progress=lambda *_: None)


def arrive(title: str) -> None:
    """Note which page is being drawn."""
    if st.session_state.get("page") != title:
        st.session_state.update({"page": title, "on this page": {}})


def page_shown() -> str:
    """Return the title of the page that is being drawn."""
    return str(st.session_state["page"])


def on_this_page() -> dict[str, Any]:
    """Return what is remembered until the lead goes to another page."""
    remembered: dict[str, Any] = st.session_state["on this page"]
    return remembered
