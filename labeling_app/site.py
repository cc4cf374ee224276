"""The pages that a link opens. This runs again at every interaction, so a revoked link stops at once."""

from collections.abc import Callable
from pathlib import Path

import streamlit as st

from judgekit.labeling.access import Denied, identify
from judgekit.labeling.service import LabelingService
from labeling_app.component import pane
from labeling_app.lead import working
from labeling_app.lead.flags import flags
from labeling_app.lead.judges import judges
from labeling_app.lead.modes import modes
from labeling_app.lead.parts import errors_shown, show_done
from labeling_app.lead.progress import progress
from labeling_app.lead.report import report
from labeling_app.lead.revise import revise
from labeling_app.lead.rubric import rubric
from labeling_app.lead.session import arrive
from labeling_app.lead.start import next_step, start
from labeling_app.lead.team import team
from labeling_app.lead.upload import upload
from labeling_app.text import message

type Show = Callable[[LabelingService, str], None]

_ICON = '<svg viewBox="0 0 16 16"><path d="m2 9 4 4 8-10" fill="none" stroke="#2458b8" stroke-width="3"/></svg>'
_STYLE = """<style>
[data-testid="stHeader"] { display: none; }
.stMainBlockContainer { padding-top: 3.5rem; }
.st-key-menu { position: fixed; inset: 0 0 auto; z-index: 10; padding: 0.8rem 1rem; width: auto; gap: 0.5rem; }
.st-key-menu { flex-wrap: nowrap; overflow-x: auto; background: light-dark(#fff, #14171c); }
.st-key-menu { justify-content: safe center; }
@media (max-width: 900px) { .st-key-menu { mask: linear-gradient(to left, #0000, #000 48px); padding-right: 48px; } }
</style>"""
_LEAD_STYLE = f"<style>{(Path(__file__).with_name('lead') / 'pages.css').read_text('utf-8')}</style>"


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

    def lead_page(show: Show, title: str) -> st.Page:
        return st.Page(lambda: _framed(show, desk, token), title=title, url_path=title.lower())

    pages = [label := st.Page(lambda: pane(desk, token, person, adjudicating=False), title="Label", default=True)]
    if person.is_lead:
        pages = [
            lead_page(start, "Start"),
            lead_page(upload, "Import"),
            lead_page(rubric, "Rubric"),
            lead_page(team, "Team"),
            label,
            lead_page(progress, "Progress"),
            lead_page(modes, "Modes"),
            st.Page(lambda: pane(desk, token, person, adjudicating=True), title="Adjudicate", url_path="adjudicate"),
            lead_page(flags, "Flags"),
            lead_page(judges, "Judges"),
            lead_page(report, "Report"),
            lead_page(revise, "Revise"),
        ]
    chosen = st.navigation(pages, position="hidden")
    st.html(_STYLE)
    if person.is_lead:
        just_came = "pages" not in st.session_state
        st.session_state["pages"] = {page.title: page for page in pages}
        if just_came and chosen is label and _has_no_items(desk):
            st.switch_page(pages[0], query_params={"token": token})
        arrive(chosen.title)
        # Streamlit's own menu drops the query, and with it the token.
        with st.container(key="menu", horizontal=True):
            for page in pages:
                st.page_link(page, query_params={"token": token})
    chosen.run()


def _framed(show: Show, desk: LabelingService, token: str) -> None:
    """Show a lead's page, below any work that is going on and above the next step."""
    st.html(_LEAD_STYLE)
    with st.container(key="page"):
        with st.container(gap=None):
            show_done()
            working.elsewhere(desk, token)
        with st.container(), errors_shown():
            show(desk, token)
        with errors_shown():
            next_step(desk, token)


def _has_no_items(desk: LabelingService) -> bool:
    with desk.store() as store, desk.board(store) as board:
        return not board.ids
