"""Progress, on standard error: a bar in a terminal, and a line now and then in a log."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from datetime import timedelta
from time import monotonic

lazy from rich import progress
lazy from rich.console import Console

from judgekit.core.errors import printable
lazy from judgekit.core.progress import Progress
lazy from judgekit.judging.costs import dollars

_LOG_SECONDS = 10


@contextmanager
def shown_progress() -> Iterator[Progress]:
    """Meanwhile, what a function judge prints goes to standard error too, so that it cannot spoil --json."""
    with redirect_stdout(sys.stderr), _bar() if sys.stderr.isatty() else _log() as progress:
        yield progress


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
def _log() -> Iterator[Progress]:
    since, last, stage = monotonic(), monotonic(), ("", 0)

    def show(title: str, done: int, total: int, cost: float | None) -> None:
        nonlocal since, last, stage
        now = monotonic()
        if title != stage[0] or done < stage[1]:
            since, stage = now, (title, done)
        if now - last >= _LOG_SECONDS:
            last, gained = now, done - stage[1]
            left = f"{timedelta(seconds=round((now - since) * (total - done) / gained))} left" if gained else ""
            print(
                printable(", ".join(filter(None, [f"{title} {done:,}/{total:,}", _spent(cost), left]))), file=sys.stderr
            )

    yield show
