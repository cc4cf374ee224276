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

_CSS, _HTML = ITEM_CSS + (PANE / "pane.css").read_text("utf-8"), (PANE / "pane.html").read_text("utf-8")


def pane(service: LabelingService, token: str, person: Person, *, adjudicating: bool) -> None:
    """Show the labeling pane. It is given only who the person is, and fetches items by its own requests."""
    component = st.components.v2.component("judgekit_pane", html=_HTML, css=_CSS, js=_LOADER, isolate_styles=False)
    data = {
        "token": token,
        "name": person.name,
        "lead": person.is_lead,
        "outbox": service.outbox_name(person),
        "adjudicating": adjudicating,
    }
    component(key="adjudicating" if adjudicating else "labeling", data=data)
