"""The one runner: it draws the samples for every command, for the app and for a loaded judge."""

import asyncio
from collections.abc import Callable, Coroutine, Iterable, Mapping
from functools import partial
from pathlib import Path

from judgekit.core.progress import Progress, Stage
from judgekit.judging import background
from judgekit.judging.blending import blended_together
from judgekit.judging.costs import Budget, Prices
from judgekit.judging.live import LiveJudge
from judgekit.judging.messages import Provider, Reply
from judgekit.judging.providers import concurrency_of, open_provider
from judgekit.judging.providers.service import Service
from judgekit.judging.sample_sets import Grouped, Job, SampleSet, complete, from_model, sample_sets_of, together
from judgekit.judging.sender import Sender

type Done = Callable[[int, list[SampleSet]], None]

# A function's calls wait in a queue, so that its thread and the database need not take turns for every item.
_QUEUED = 128


class Caller:
    """Draws the samples of one model or function, and keeps none of them.

    Args:
        provider: Answers in place of the judge's own. That one is opened at the first request, so that a run with
            nothing to do needs no key.
        served_by: For a certified judge, the model that every reply must come from. Such a judge is asked exactly
            as it was measured, whatever its server refuses now.
    """

    def __init__(
        self, judge: LiveJudge, folder: Path, provider: Provider | None = None, served_by: str | None = None
    ) -> None:
        self.judge, self.folder, self.workers = judge, folder.resolve(), concurrency_of(judge.spec, judge.running)
        self.budget = Budget()
        self.prices: Prices | None = None
        self._provider, self._served_by = provider, served_by
        self._sender: Sender | None = None

    @property
    def sender(self) -> Sender:
        if self._sender is None:
            running = self.judge.running.model_copy(update={"concurrency": self.workers})
            provider = self._provider or open_provider(self.judge.spec, running, self.folder)
            if isinstance(provider, Service) and self._served_by is not None and self.judge.spec.model:
                provider.settle(self.judge.spec.model.refused)
            self._sender = Sender(provider, self.workers, self.prices, self.budget)
        return self._sender

    @property
    def hitch(self) -> str:
        """The failure that its requests are being tried again for, or ""."""
        return self._sender.hitch if self._sender else ""

    async def sample(self, job: Job) -> list[SampleSet]:
        """Return the job's requests, each with as many samples as its verdict takes."""

        async def draw(drawn: SampleSet, _: int) -> Reply:
            reply = await self.sender.send(drawn.request)
            return reply if self._served_by is None else from_model(reply, self._served_by)

        sample_sets = sample_sets_of(job.spec, job.item)
        await complete(sample_sets, draw, self.judge.running.early_stop and not job.every_sample)
        return sample_sets

    async def close(self) -> None:
        if self._sender:
            await self._sender.provider.close()


class Runner[C: Caller]:
    """Grades many items with one judge, concurrently. An aligned judge has a caller for each member."""

    def __init__(self, judge: LiveJudge, callers: Mapping[str, C], progress: Progress = lambda *_: None) -> None:
        self.judge, self._progress = judge, progress
        self.callers = {each.name: callers[each.name] for each in judge.called}
        self._blended = Grouped(partial(blended_together, judge.spec))
        self.stage = "", 0, 0
        """What is being done, how much of it is done, and of how much."""

    def grade(self, jobs: list[Job], title: str) -> list[list[SampleSet]]:
        """Return the samples of each job, in order."""
        graded: dict[int, list[SampleSet]] = {}
        self.run(self.grade_each(jobs, len(jobs), title, graded.__setitem__))
        return [graded[position] for position in range(len(jobs))]

    def run(self, work: Coroutine[None, None, None]) -> None:
        """Do the work and report its progress. It may be called from any thread, and inside a running loop."""

        def report() -> None:
            title, done, total = self.stage
            if total:
                spent = next(iter(self.callers.values())).budget.spent
                hitch = max(caller.hitch for caller in self.callers.values())
                self._progress(Stage(f"{self.judge.name}: {title}", hitch), done, total, spent)

        background.run(work, report)

    async def grade_each(self, jobs: Iterable[Job], total: int, title: str = "", done: Done = lambda *_: None) -> None:
        """Give each job's position and samples to `done`. Only the jobs in hand are in memory."""
        waiting, finished = enumerate(jobs), 0

        async def work() -> None:
            nonlocal finished
            for position, job in waiting:
                done(position, await self._sample(job))
                finished += 1
                self.stage = title, finished, total
                await asyncio.sleep(0)  # stored samples never wait, and a cancellation needs a turn

        self.stage = title, 0, total
        workers = max(caller.workers for caller in self.callers.values()) + _QUEUED * (not self.judge.spec.asks_a_model)
        await together([work() for _ in range(min(workers, total) or 1)])

    async def _sample(self, job: Job) -> list[SampleSet]:
        if not job.spec.members:
            return await self.callers[self.judge.name].sample(job)
        drawn: dict[str, list[SampleSet]] = {}

        async def ask(name: str, own: Job) -> None:
            drawn[name] = await self.callers[name].sample(own)

        await together([ask(name, own) for name, own in job.of_members().items()])
        return await self._blended((job.item, drawn))
