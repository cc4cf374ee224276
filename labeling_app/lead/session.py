"""The project, as a lead's page uses it."""

from time import monotonic

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from judgekit.labeling.service import LabelingService
from judgekit.project import Project

_USUAL_CAP = 5.0


def project_of(desk: LabelingService, token: str) -> Project:
    """Return the project under the lead's name, with its progress shown here. Any other link is refused."""
    with desk.visit(token, lead=True) as (lead, _):
        return Project(desk.folder, who=lead.name, progress=_ProgressBar())


def cap() -> float | None:
    """Ask for the most that may be spent, and return it."""
    st.session_state.setdefault("cap", _USUAL_CAP)
    return st.number_input("Spend at most, in $ (empty for no cap)", 0.0, value=None, key="cap", width=280)


class _ProgressBar:
    """Appears where the page has got to when work begins, and goes when that is done."""

    def __init__(self) -> None:
        self._place: DeltaGenerator | None = None
        self._drawn_at = 0.0

    def __call__(self, title: str, done: int, total: int, cost: float | None) -> None:
        if done >= total:
            if self._place:
                self._place.empty()
        elif monotonic() - self._drawn_at > 0.25:
            self._place, self._drawn_at = self._place or st.empty(), monotonic()
            self._place.progress(done / total, f"{done:,} of {total:,}")
