"""The pages that a link opens. This runs again at every interaction, so a revoked link stops at once."""

from collections.abc import Callable

import streamlit as st

from judgekit.core.errors import JudgekitError
from judgekit.labeling.access import Denied, identify
from judgekit.labeling.service import LabelingService
from labeling_app.component import pane
from labeling_app.lead.flags import flags
from labeling_app.lead.progress import progress
from labeling_app.lead.report import report
from labeling_app.lead.revise import revise
from labeling_app.lead.team import team
from labeling_app.lead.upload import upload
from labeling_app.lead.wording import in_app
from labeling_app.text import message

_ICON = '<svg viewBox="0 0 16 16"><path d="m2 9 4 4 8-10" fill="none" stroke="#2458b8" stroke-width="3"/></svg>'
_STYLE = """<style>
[data-testid="stHeader"] { display: none; }
.stMainBlockContainer { padding-top: 3.5rem; }
.st-key-menu { position: fixed; inset: 0 0 auto; z-index: 10; padding: 0.8rem 1rem; width: auto; }
.st-key-menu { flex-wrap: nowrap; overflow-x: auto; background: light-dark(#fff, #14171c); }
</style>"""


def site(desk: LabelingService) -> None:
    st.set_page_config("judgekit", _ICON, "wide")
    token = st.query_params.get("token", "")
    try:
        with desk.store() as store:
            person = identify(store, token)
    except Denied as error:
        st.title("judgekit")
        message(str(error) if token else "Open your personal link. The project’s lead can send you one.")
        return

    def lead_page(show: Callable[[LabelingService, str], None], title: str) -> st.Page:
        def page() -> None:
            try:
                show(desk, token)
            except JudgekitError as error:
                message(error.message(in_app), "error")

        return st.Page(page, title=title, url_path=title.lower())

    pages = [st.Page(lambda: pane(desk, token, person, adjudicating=False), title="Label", default=True)]
    if person.is_lead:
        pages += [
            lead_page(progress, "Progress"),
            lead_page(lambda *_: pane(desk, token, person, adjudicating=True), "Adjudicate"),
            lead_page(flags, "Flags"),
            lead_page(report, "Report"),
            lead_page(revise, "Revise"),
            lead_page(upload, "Import"),
            lead_page(team, "Team"),
        ]
    chosen = st.navigation(pages, position="hidden")
    st.html(_STYLE)
    if person.is_lead:
        # Streamlit's own menu drops the query, and with it the token.
        with st.container(key="menu", horizontal=True):
            for page in pages:
                st.page_link(page, query_params={"token": token})
    chosen.run()
