"""Progress and agreement for each expert, and how close the judges are to being settled."""

import streamlit as st

from judgekit.core.errors import JudgekitError
from judgekit.labeling.overview import overview
from judgekit.labeling.service import LabelingService
from judgekit.report.content import reading
from labeling_app.lead.session import project_of
from labeling_app.lead.settling import settling
from labeling_app.lead.wording import in_app
from labeling_app.text import message, table, when

_REFRESH_SECONDS = 2


def progress(desk: LabelingService, token: str) -> None:
    _as_labels_come_in(desk, token)
    _agreement(desk, token)


@st.fragment(run_every=_REFRESH_SECONDS)
def _as_labels_come_in(desk: LabelingService, token: str) -> None:
    try:
        _counts(desk, token)
        settling(desk.settling(token))
    except JudgekitError as error:  # a fragment also runs by itself, outside its page
        message(error.message(in_app), "error")


def _counts(desk: LabelingService, token: str) -> None:
    with desk.visit(token, lead=True) as (_, store):
        with desk.board(store) as board:
            found = overview(board, store)
        st.subheader("Progress", anchor=False)
        counts = {
            "Items": found.items,
            "Fully labelled": found.covered,
            "To adjudicate": found.disputed,
            "Flagged": found.flagged,
        }
        for column, (title, count) in zip(st.columns(4), counts.items(), strict=True):
            column.metric(title, f"{count:,}", border=True)
        table(
            ["Expert", "Items", "Skipped", "Last label"],
            [[each.name, f"{each.items:,}", f"{each.skipped:,}", when(each.last_active)] for each in found.workers],
        )


def _agreement(desk: LabelingService, token: str) -> None:
    experts = project_of(desk, token).experts()
    st.subheader("Agreement", anchor=False)
    st.caption(
        "1 is perfect and 0 is chance. The range is a 90% interval. "
        "Under 0.4, the rubric needs work before any judge can be measured."
    )
    names = sorted({name for panel in experts.values() for name in panel.against_the_rest})
    if not names:
        message("Agreement shows once two experts have labelled the same items.")
        return
    table(
        ["Dimension", "Shared items", "Between experts (alpha)", ""],
        [
            [name, f"{each.alpha.n:,}", reading(each.alpha), "Needs work" if each.disagree else ""]
            for name, each in experts.items()
        ],
    )
    st.subheader("Each expert against the others", anchor=False)
    figures = [[panel.against_the_rest.get(name) for panel in experts.values()] for name in names]
    table(
        ["Expert", *experts],
        [[name, *(reading(each) if each else "–" for each in row)] for name, row in zip(names, figures, strict=True)],
    )
