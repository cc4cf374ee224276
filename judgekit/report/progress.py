"""Progress, on standard error: a bar in a terminal, a changing line in a notebook, and a few lines in a log."""

import math
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import timedelta
from time import monotonic

lazy from rich import progress
lazy from rich.console import Console

from judgekit.core.errors import printable
lazy from judgekit.core.progress import Progress
lazy from judgekit.judging.costs import dollars

_LOG_SECONDS, _NOTEBOOK_SECONDS = 10, 0.5


def shown_progress() -> AbstractContextManager[Progress]:
    """Return a context that gives a function to report progress to, in the form that suits where this runs."""
    return _bar() if sys.stderr.isatty() else _lines(in_place=type(sys.stderr).__module__.startswith("ipykernel"))


def _spent(cost: float | None) -> str:
    return f"{dollars(cost)} so far" if cost else ""


@contextmanager
def _bar() -> Iterator[Progress]:
    text = progress.TextColumn("{task.description}", markup=False)
    counts = progress.BarColumn(), progress.MofNCompleteColumn(), progress.TextColumn("{task.fields[spent]}")
    left = progress.TimeRemainingColumn(), progress.TextColumn("left")
    with progress.Progress(
        text, *counts, *left, console=Console(stderr=True), transient=True, refresh_per_second=4
    ) as bar:
        task = bar.add_task("", total=None, spent="", visible=False)

        def show(title: str, done: int, total: int, cost: float | None) -> None:
            if done < bar.tasks[0].completed or title != bar.tasks[0].description:
                bar.reset(task, description=title, visible=True, spent="")
            bar.update(task, completed=done, total=total, spent=_spent(cost))

        yield show


@contextmanager
def _lines(*, in_place: bool) -> Iterator[Progress]:
    since, last, stage, width = monotonic(), -math.inf if in_place else monotonic(), ("", 0), 0

    def show(title: str, done: int, total: int, cost: float | None) -> None:
        nonlocal since, last, stage, width
        now = monotonic()
        if title != stage[0] or done < stage[1]:
            since, stage = now, (title, done)
        if now - last >= (_NOTEBOOK_SECONDS if in_place else _LOG_SECONDS) and total:
            last, gained = now, done - stage[1]
            left = f"{timedelta(seconds=round((now - since) * (total - done) / gained))} left" if gained else ""
            line = printable(", ".join(filter(None, [f"{title} {done:,}/{total:,}", _spent(cost), left])))
            width = max(width, len(line)) * in_place
            print(line.ljust(width), end="\r" if in_place else "\n", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        print(" " * width, end="\r" * bool(width), file=sys.stderr)
