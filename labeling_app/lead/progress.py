"""Progress and agreement for each expert, stale labels, and how close the judges are to being settled."""

import streamlit as st

from judgekit.calibration.results import ExpertResult
from judgekit.labeling.overview import Overview, Staleness, overview, staleness, state_of
from judgekit.labeling.service import LabelingService
from judgekit.report.content import reading
from labeling_app.lead.latest import latest
from labeling_app.lead.parts import errors_shown, heading, link, plain, section
from labeling_app.lead.session import project_of
from labeling_app.lead.settling import settling
from labeling_app.lead.stale import stale_labels
from labeling_app.text import message, table, when

_REFRESH_SECONDS = 2


def progress(desk: LabelingService, token: str) -> None:
    heading("Progress", "How the labeling goes. This page keeps itself up to date.")
    _as_labels_come_in(desk, token)


@st.fragment(run_every=_REFRESH_SECONDS)
def _as_labels_come_in(desk: LabelingService, token: str) -> None:
    with errors_shown():  # a fragment also runs by itself, outside its page
        project = project_of(desk, token)

        def count_stale() -> Staleness:
            with desk.store() as own:
                return staleness(own, desk.config.rubric)

        with desk.visit(token, lead=True) as (_, store):
            with desk.board(store) as board:
                state = state_of(board, store)
            stale = latest(desk.folder, "stale").get(state, count_stale)
            with desk.board(store) as board:
                found = overview(board, store, stale.items if stale else {})
        _counts(found, counted=stale is not None)
        with st.container(), errors_shown():
            stale_labels(project, stale.dimensions if stale else [])
        with st.container(), errors_shown():
            if not desk.config.rubric.is_first_reading:
                settling(latest(desk.folder, "settling").get(object(), lambda: desk.settling(token)))
        _agreement(latest(desk.folder, "experts").get(state, project.experts))


def _counts(found: Overview, *, counted: bool) -> None:
    counts = {
        "Items": found.items,
        "Fully labelled": found.covered,
        "To adjudicate": found.disputed,
        "Flagged": found.flagged,
    }
    tiles = "".join(f"<div><dt>{title}</dt><dd>{count:,}</dd></div>" for title, count in counts.items())
    st.html(f'<dl class="jk-counts">{tiles}</dl>')
    any_stale = any(each.stale for each in found.workers)
    rows = [
        [
            each.name + " (revoked)" * each.revoked,
            f"{each.items + each.stale:,}" if counted else "…",
            *[f"{each.stale:,}"] * any_stale,
            f"{each.skipped:,}",
            when(each.last_active),
        ]
        for each in found.workers
    ]
    table(["Expert", "Items", *["Of those, stale"] * any_stale, "Skipped", "Last label"], rows)
    with st.container(horizontal=True, gap="large"):
        if found.disputed:
            link("Adjudicate", "Decide where the experts differ")
        if found.flagged:
            link("Flags", "See what was flagged")


def _agreement(experts: dict[str, ExpertResult] | None) -> None:
    section(
        "Do the experts agree?",
        "1 is perfect and 0 is chance. The range is a 90% interval. "
        "Under 0.4, the rubric needs work before any judge can be measured.",
    )
    if experts is None:
        plain("Working it out…", quiet=True)
        return
    names = sorted({name for panel in experts.values() for name in panel.against_the_rest})
    if not names:
        message("Agreement shows once two experts have labelled the same items.")
        return
    table(
        ["Question", "Shared items", "Between experts (alpha)", "Verdict"],
        [
            [name, f"{each.alpha.n:,}", reading(each.alpha), "Needs work" if each.disagree else "–"]
            for name, each in experts.items()
        ],
    )
    if any(each.disagree for each in experts.values()):
        link("Rubric", "Sharpen the criteria")
    section("Each expert against the others")
    figures = [[panel.against_the_rest.get(name) for panel in experts.values()] for name in names]
    table(
        ["Expert", *experts],
        [[name, *(reading(each) if each else "–" for each in row)] for name, row in zip(names, figures, strict=True)],
    )
