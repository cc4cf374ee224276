"""Work that goes on in the server, whatever page is open: calibrating, aligning, drafting and trying a change."""

import threading
import traceback
from collections.abc import Callable, Hashable
from functools import cache
from pathlib import Path
from time import monotonic
from typing import Any

from judgekit.core.errors import CouldNotFinish, JudgekitError, described
from judgekit.core.progress import Stage
from judgekit.project import Project


class Stopped(BaseException):
    """The lead pressed Stop. Like Ctrl-C, it passes through code that catches `Exception`."""


class Job:
    """One piece of work on a thread of its own. It is also the `Progress` that the work reports to.

    Attributes:
        page: The page that shows its outcome.
        result: What the work returned. It is None until then, and if it failed or was stopped.
        seen: Its end has been shown on that page.
    """

    def __init__(self, title: str, page: str) -> None:
        self.title, self.page = title, page
        self.stage, self.hitch, self.done, self.total, self.cost = "", "", 0, 0, 0.0
        self.running, self.stopping, self.stopped, self.seen = True, False, False, False
        self.result: Any = None
        self.error: JudgekitError | None = None
        self._moved_at = monotonic()

    def __call__(self, title: str, done: int, total: int, cost: float | None) -> None:
        if (title, done, cost or 0) != (self.stage, self.done, self.cost):
            self._moved_at = monotonic()
        self.stage, self.done, self.total, self.cost = title, done, total, cost or 0
        self.hitch = title.hitch if isinstance(title, Stage) else ""
        if self.stopping:
            raise Stopped

    @property
    def waiting_seconds(self) -> float:
        """How long it is since an answer came, while some are due."""
        return monotonic() - self._moved_at if self.done < self.total else 0

    def run(self, work: Callable[[], object]) -> None:
        try:
            self.result = work()
        except Stopped:
            self.stopped = True
        except JudgekitError as error:
            self.error = error
        except Exception as error:  # nobody waits on this thread, so the page has to say it
            traceback.print_exc()
            self.error = CouldNotFinish(f"It ended on an error that judgekit did not expect ({described(error)}).")
        finally:
            self.running = False


class Jobs:
    """A project's jobs, which all its leads share. One runs at a time, so that no sample is paid for twice."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._lock = folder, threading.Lock()
        self.latest: Job | None = None
        self.by_key: dict[Hashable, Job] = {}

    @property
    def busy(self) -> bool:
        return self.latest is not None and self.latest.running

    def start(self, key: Hashable, job: Job, who: str, work: Callable[[Project], object]) -> None:
        """Start a job. It takes the place of the earlier one with this key."""
        with self._lock:
            if self.latest and self.busy:
                raise CouldNotFinish(f"{self.latest.title} is still going on.", "Wait for it, or stop it.")
            project = Project(self._folder, who=who, progress=job)
            self.latest = self.by_key[key] = job
            threading.Thread(target=job.run, args=[lambda: work(project)], name="judgekit-job", daemon=True).start()


@cache
def jobs_of(folder: Path) -> Jobs:
    """Return the jobs of the project in this folder."""
    return Jobs(folder)
