"""Grading many items with one judge, reusing stored samples and storing each new one as it arrives."""

import asyncio
import math
from collections import Counter
from collections.abc import Callable, Coroutine, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

import yaml
from filelock import FileLock, Timeout

from judgekit.core.errors import CouldNotFinish, InputError, counted, quoted
from judgekit.core.families import family
from judgekit.core.progress import Progress
from judgekit.formats.config.project import DATABASE, SETTINGS, LiveJudge, ProjectConfig
from judgekit.judging.costs import Budget, Prices, prices_of
from judgekit.judging.messages import Fault, Provider, Reply
from judgekit.judging.providers import concurrency_of, open_provider
from judgekit.judging.replies import is_unread
from judgekit.judging.reply_advice import suggested_rule
from judgekit.judging.sample_sets import Job, SampleSet, complete, together
from judgekit.judging.sender import Sender
from judgekit.store import samples
from judgekit.store.cache import SampleCache, errors
from judgekit.store.database import Store

# When this many items more than are in flight have failed in a row, it is the service that is failing.
_PATIENCE = 10

_MANY = 0.15


@dataclass
class RunSummary:
    """What one command did with one judge."""

    items: int = 0
    failed: int = 0
    """Items with a sample in error."""
    requests: int = 0
    reused: int = 0
    cost: float | None = None
    """None where the price is not known."""
    causes: Counter[str] = field(default_factory=Counter)
    own_family: int = 0
    """Items that a model of the judge's family wrote."""
    open_batches: int = 0
    reached: bool = False
    """Some reply, new or stored, is the judge's own."""
    remedy: str = ""
    """Where many items failed for a cause that is the user's to mend."""

    def notices(self, judge: str) -> list[str]:
        found = [
            f"{judge}, {counted(count, 'item')} with a failed sample: {cause}."
            for cause, count in self.causes.most_common(3)
        ]
        if self.own_family:
            found.append(
                f"{judge} is of the model family that wrote {counted(self.own_family, 'item')} of these, "
                "and a model tends to favour its own. Prefer a judge of another family."
            )
        return found

    def count(self, job: Job, polls: list[SampleSet]) -> None:
        causes = {cause for poll in polls for sample in poll.samples.values() for cause in errors(sample)}
        self.items += 1
        self.failed += bool(causes)
        self.causes.update(causes)
        self.reached |= any(poll.request.key and _answered(poll) for poll in polls)
        writers = filter(None, (job.item.system, job.item.system_a, job.item.system_b))
        self.own_family += job.spec.model is not None and family(job.spec.model.name) in map(family, writers)


class Grader:
    """Made by `grading`. The provider is opened at the first request, so a run with nothing to do needs no key."""

    def __init__(
        self, project: ProjectConfig, shelf: SampleCache, budget: Budget, progress: Progress, runner: asyncio.Runner
    ) -> None:
        self.shelf, self.judge, self.budget, self.progress, self._runner = shelf, shelf.judge, budget, progress, runner
        self.prices = prices_for(self.judge, budget)
        self.tally = RunSummary(cost=0.0 if self.prices else None)
        self._folder = project.folder.resolve()
        self._workers = concurrency_of(self.judge.spec, self.judge.running)
        self._sender: Sender | None = None
        self._in_hand: dict[str, asyncio.Event] = {}
        self._failures_in_a_row = 0

    @property
    def provider(self) -> Provider:
        return self._open().provider

    def grade(self, jobs: list[Job], title: str) -> list[list[SampleSet]]:
        graded: dict[int, list[SampleSet]] = {}
        self.grade_each(jobs, len(jobs), title, graded.__setitem__)
        return [graded[position] for position in range(len(jobs))]

    def grade_each(
        self,
        jobs: Iterable[Job],
        total: int,
        title: str,
        done: Callable[[int, list[SampleSet]], None] = lambda *_: None,
    ) -> None:
        """Only the jobs in hand are in memory. `done` gets each one's position and polls."""
        waiting, finished = enumerate(jobs), 0

        async def work() -> None:
            nonlocal finished
            for position, job in waiting:
                if self._failures_in_a_row >= self._workers + _PATIENCE:
                    raise self._failing(f"{self._failures_in_a_row} items in a row failed")
                done(position, await self._grade(job))
                finished += 1
                self.progress(f"{self.judge.name}: {title}", finished, total, self.tally.cost)
                await asyncio.sleep(0)  # stored samples never wait, and Ctrl-C needs a turn

        self.run(together([work() for _ in range(min(self._workers, total) or 1)]))

    def run(self, work: Coroutine[None, None, None]) -> None:
        try:
            self._runner.run(work)
        except CouldNotFinish as error:
            kept = " What has arrived is stored, and the next run goes on from there." if self.tally.reached else ""
            stop = "" if str(error).endswith(".") else "."
            said = t"{error.cause} {error.remedy}" if error.remedy else error.cause
            raise CouldNotFinish(t"{self.judge.name}: {said}{stop}{kept}") from None

    def insist_on_a_reply(self) -> None:
        """A judge that was never reached has not been measured, well or badly."""
        if self.tally.failed and not self.tally.reached:
            raise self._failing(f"{self.judge.name}: no item could be graded")
        if self.tally.failed > _MANY * self.tally.items:
            self.tally.remedy = self._remedy()

    def _remedy(self) -> str:
        name, spec = self.judge[:2]
        if spec.function:
            return f"Mend the function of {name}, which fails on {self.tally.failed:,} of {self.tally.items:,} items."
        own_prompt = spec.model is not None and spec.model.template is not None
        texts = samples.latest_texts(self.shelf.store, name, 50) if own_prompt else []
        if not texts or not any(map(is_unread, self.tally.causes)):
            return ""
        rule = suggested_rule(spec.rubric, texts)
        setting = yaml.safe_dump(
            rule or {"pattern": "VERDICT: (\\w+)"}, default_flow_style=True, width=math.inf
        ).strip()
        return (
            f"Say how {name}'s replies are read. One ends: {quoted(texts[0].strip()[-100:], 100)}. In {SETTINGS}, add "
            f"to the judge {'' if rule else 'a setting like '}`reply: {setting}`. Stored replies are reused."
        )

    def _failing(self, what: str) -> CouldNotFinish:
        return CouldNotFinish(f"{what}, most often so: {self.tally.causes.most_common(1)[0][0]}")

    def paid(self, reply: Reply) -> None:
        self.tally.requests += 1
        if self.tally.cost is not None:
            self.tally.cost += reply.cost or 0

    async def close(self) -> None:
        if self._sender:
            await self._sender.provider.close()

    async def _grade(self, job: Job) -> list[SampleSet]:
        polls, failures = self.shelf.polls(job)
        key = polls[0].request.key if polls else ""
        while key in self._in_hand:  # an identical item is being graded, and its samples will do for both
            await self._in_hand[key].wait()
            polls, failures = self.shelf.polls(job)
        self.tally.reused += sum(len(poll.samples) for poll in polls if poll.request.key)
        replies: list[Reply] = []

        async def draw(poll: SampleSet, number: int) -> Reply:
            reply = await self._open().send(poll.request)
            samples.add(self.shelf.store, [(self.shelf.slot(job, poll, number), reply)])
            self.paid(reply)
            replies.append(self.shelf.checked(reply))
            return replies[-1]

        self._in_hand[key] = asyncio.Event()
        try:
            await complete(polls, draw, self.judge.running.early_stop and not job.every_sample)
        finally:
            self._in_hand.pop(key).set()
        if any(reply.fault is not Fault.SERVICE for reply in replies):
            self._failures_in_a_row = 0
        elif replies and job.spec.model and not any(failures):  # an item that failed before may just be a bad one
            self._failures_in_a_row += 1
        if polls:
            self.tally.count(job, polls)
        return polls

    def _open(self) -> Sender:
        if self._sender is None:
            provider = open_provider(self.judge.spec, self.judge.running, self._folder)
            self._sender = Sender(provider, self._workers, self.prices, self.budget)
        return self._sender


@contextmanager
def grading(project: ProjectConfig, shelf: SampleCache, budget: Budget, progress: Progress) -> Iterator[Grader]:
    """Only one command runs a judge at a time, or both would pay for the same samples."""
    name = shelf.judge.name
    shelf.store.favour_speed()
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(project.folder / f"{DATABASE}-{name}.lock", timeout=0))
        except Timeout:
            raise CouldNotFinish(f"{name}: another judgekit command is running this judge. Wait for it.") from None
        except OSError as error:
            raise CouldNotFinish(f"{project.folder.resolve()}: cannot be written ({error.strerror}).") from None
        runner = stack.enter_context(asyncio.Runner())
        grader = Grader(project, shelf, budget, progress, runner)
        try:
            yield grader
        finally:
            runner.run(grader.close())


def prices_for(judge: LiveJudge, budget: Budget) -> Prices | None:
    prices = prices_of(judge.spec.model, judge.running.price)
    if budget.cap is not None and prices is None and judge.spec.model:
        way_out = "Give it in dollars for a million tokens: price: {input: 0.1, output: 0.5}"
        raise InputError(
            f"{judge.name}: --max-cost needs a price, and that of {judge.spec.model.name} is not known. {way_out}"
        )
    return prices


def refuse_open_batches(store: Store, judge: LiveJudge) -> None:
    name = judge.name
    if samples.open_batches(store, name, judge.spec.fingerprint):
        raise CouldNotFinish(f"{name}: a batch is still open. Collect it first, with: judgekit run {name} --batch")


def _answered(poll: SampleSet) -> bool:
    return not poll.unserved or any(len(errors(sample)) < len(sample) for sample in poll.samples.values())
