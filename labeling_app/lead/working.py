"""Starting paid work from a page, and showing how it goes: counts, cost, a Stop button, and why it stalls."""

from collections.abc import Callable, Hashable

import streamlit as st

from judgekit.core.errors import listed, without_keys
from judgekit.judging.costs import dollars
from judgekit.labeling.service import LabelingService
from judgekit.project import Project
from judgekit.project.judge_editing import change_judge, unpriced
from labeling_app.lead.jobs import Job, jobs_of
from labeling_app.lead.parts import errors_shown, link, plain
from labeling_app.lead.session import page_shown
from labeling_app.lead.wording import CAP, for_lead
from labeling_app.text import message

_USUAL_CAP = 5.0
_STALL_SECONDS = 5


def cap(project: Project, only: str | None = None) -> float | None:
    """Ask for the most that may be spent on one judge or all, and return it. A cap needs every model's price."""
    models = {name for name, each in project.config.settings.judges.items() if each.model and only in (None, name)}
    unknown = [name for name in unpriced(project.config) if name in models]
    if len(unknown) == len(models):
        if unknown:
            plain(f"No spending cap applies, since the price of {listed(unknown)} is not known.", quiet=True)
        return None
    st.session_state.setdefault("cap", _USUAL_CAP)
    most = st.number_input(
        f"{CAP}, in $ (empty for no cap)", 0.0, value=None, key="cap", width=280, persist_state="session"
    )
    if unknown and most is not None:
        message(f"The cap needs the price of {listed(unknown)}. Give it on the Judges page, unless it is free.")
        if st.button("It costs nothing"):
            for name in unknown:
                change_judge(project.config, name, {"price": {"input": 0, "output": 0}})
            st.rerun()
    return most


def busy(desk: LabelingService) -> bool:
    """Return whether a job is running, so that no other can start."""
    return jobs_of(desk.folder).busy


def start(desk: LabelingService, token: str, key: Hashable, title: str, work: Callable[[Project], object]) -> None:
    """Run `work` in the background, on a project that reports its progress, and draw the page again.

    Args:
        key: Finds the job again, in `follow`.
        title: What is being done, such as "Calibrating".
    """
    with desk.visit(token, lead=True) as (lead, _):
        jobs_of(desk.folder).start(key, Job(title, page_shown()), lead.name, work)
    st.rerun()


def follow(desk: LabelingService, token: str, key: Hashable) -> Job | None:
    """Show the latest job with this key: how far it is, or why it ended early. Return it once it has a result."""
    if (job := jobs_of(desk.folder).by_key.get(key)) is None:
        return None
    if job.running:
        _running(desk, token, job)
        return None
    job.seen = True
    spent = f" {dollars(job.cost)} was spent." * bool(job.cost)
    if job.error:
        message(f"{job.title} did not finish. {for_lead(job.error)}", "error")
    elif job.stopped:
        message(f"{job.title} was stopped.{spent} The verdicts that had arrived are kept for next time.")
    return None if job.error or job.stopped else job


def forget(desk: LabelingService, key: Hashable) -> None:
    """Stop showing the job with this key, if it has ended."""
    jobs = jobs_of(desk.folder).by_key
    if key in jobs and not jobs[key].running:
        jobs.pop(key).seen = True


def elsewhere(desk: LabelingService, token: str) -> None:
    """Show a job that was started on another page, until its end has been seen there."""
    job = jobs_of(desk.folder).latest
    if job is None or job.seen or job.page == page_shown():
        return
    if job.running:
        _running(desk, token, job)
    else:
        outcome = "did not finish" if job.error else "was stopped" if job.stopped else "is done"
        link(job.page, f"{job.title} {outcome}. See the {job.page} page")


@st.fragment(run_every=0.5)
def _running(desk: LabelingService, token: str, job: Job) -> None:
    if not job.running:
        st.rerun()
    with errors_shown(), desk.visit(token, lead=True), st.container(border=True, key="job"):
        counts = f"{job.stage}, {job.done:,} of {job.total:,}" if job.done < job.total else "Working it out"
        plain(f"{job.title} · {counts}" + f" · {dollars(job.cost)} so far" * bool(job.cost))
        share = job.done / job.total if job.total else 0
        st.html(f'<progress class="jk-bar" aria-label="How far it is" value="{share:.3f}"></progress>')
        if stall := _stall(job):
            message(stall)
        with st.container(horizontal=True, vertical_alignment="center"):
            job.stopping |= st.button("Stop", key="stop", disabled=job.stopping)
            plain("Stopping…" if job.stopping else "It goes on if you leave this page.", quiet=True)


def _stall(job: Job) -> str:
    if job.hitch:
        return f"Requests are failing, and are being tried again: {without_keys(job.hitch)}"
    if job.waiting_seconds > _STALL_SECONDS:
        return f"No answer has come from the judge for {job.waiting_seconds:.0f} seconds. It may be slow, or stuck."
    return ""
