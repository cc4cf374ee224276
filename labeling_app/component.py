"""The labeling pane, as a Streamlit component."""

import streamlit as st

from judgekit.labeling.access import Person
from judgekit.labeling.service import LabelingService
from judgekit.report.item_view import ITEM_CSS
from labeling_app.routes import PANE

_LOADER = """
export default function ({ parentElement, data }) {
  import(new URL("/pane/main.js", location.href)).then((pane) => pane.mount(parentElement.querySelector(".jk"), data));
}
"""

CSS, HTML = ITEM_CSS + (PANE / "pane.css").read_text("utf-8"), (PANE / "pane.html").read_text("utf-8")


def pane(service: LabelingService, token: str, person: Person, *, adjudicating: bool) -> None:
    """Show the labeling pane."""
    component = st.components.v2.component("judgekit_pane", html=HTML, css=CSS, js=_LOADER, isolate_styles=False)
    data = pane_data(service, token, person, adjudicating=adjudicating)
    component(key="adjudicating" if adjudicating else "labeling", data=data)


def pane_data(service: LabelingService, token: str, person: Person, *, adjudicating: bool) -> dict[str, str | bool]:
    """Return what the pane starts with: only who the person is. It fetches items by its own requests."""
    return {
        "token": token,
        "name": person.name,
        "lead": person.is_lead,
        "outbox": service.outbox_name(person),
        "adjudicating": adjudicating,
    }
