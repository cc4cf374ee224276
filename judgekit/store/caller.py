"""Running a project's judges: stored samples are reused, and each new one is stored as it arrives."""

import asyncio
import math
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import yaml
from filelock import FileLock, Timeout

from judgekit.core.errors import CouldNotFinish, InputError, listed, quoted
from judgekit.core.item import Item
from judgekit.core.progress import Progress
from judgekit.core.remedies import Command, Option
from judgekit.formats.config.project import DATABASE, SETTINGS, ProjectConfig
from judgekit.judging import background
from judgekit.judging.costs import Budget, Prices, prices_under
from judgekit.judging.live import LiveJudge, SampleRow
from judgekit.judging.messages import Fault, Reply
from judgekit.judging.providers.function import FunctionProvider
from judgekit.judging.providers.service import Service
from judgekit.judging.replies import answer_start
from judgekit.judging.reply_advice import suggested_rule
from judgekit.judging.runner import Caller, Runner
from judgekit.judging.sample_sets import Grouped, Job, SampleSet, complete
from judgekit.judging.source import file_digests
from judgekit.judging.summary import RunSummary
from judgekit.judging.template import cells_of, column_texts
from judgekit.store import events, items, samples
from judgekit.store.cache import SampleCache
from judgekit.store.database import Store
from judgekit.store.judges import files_read, function_key
from judgekit.store.samples import Slot

# When this many items more than are in flight have failed in a row, it is the service that is failing.
_PATIENCE = 10

# Past this share of items with a failure, the user is told how to mend the judge.
_MANY = 0.15

# Past this share of items lost to an outage, what is left is no fair measure of a judge.
_OUTAGE = 0.05

_KEPT = "What has arrived is stored, and the next run goes on from there."


class StoredCaller(Caller):
    """Draws only the samples that are not stored. For a function, it also records the files that it reads."""

    def __init__(self, cache: SampleCache, folder: Path, budget: Budget) -> None:
        super().__init__(cache.judge, folder)
        self.cache, self.budget, self.prices = cache, budget, prices_for(cache.judge, budget)
        self.summary = RunSummary(cost=0.0 if self.prices else None)
        self.reads = files_read(cache.store, self.judge.spec.function) if self.judge.spec.function else {}
        self._in_hand: dict[str, asyncio.Event] = {}
        self._failures_in_a_row, self._save = 0, Grouped(self._saved)
        if file_digests(self.reads, folder) != self.reads:
            with cache.store.writing():
                cache.start_afresh(self.judge.source)
                self._note_reads(self.reads)

    async def sample(self, job: Job) -> list[SampleSet]:
        if self._failures_in_a_row >= self.workers + _PATIENCE:
            raise self._failing(f"{self._failures_in_a_row} items in a row failed")
        found = self.cache.restored(job)
        key = found[0].drawn.request.key if found else ""
        while key in self._in_hand:  # an identical item is being graded, and its samples will do for both
            await self._in_hand[key].wait()
            found = self.cache.restored(job)
        sample_sets, replies = [each.drawn for each in found], list[Reply]()
        self.summary.reused += sum(len(drawn.samples) for drawn in sample_sets if drawn.request.key)

        async def draw(drawn: SampleSet, number: int) -> Reply:
            if isinstance(provider := self.sender.provider, Service) and self.cache.refused is not None:
                provider.settle(self.cache.refused)
            reply, own = await self.sender.send(drawn.request), next(each for each in found if each.drawn is drawn)
            self.summary.paid(reply)
            replies.append(checked := self.cache.checked(reply))
            await self._save((self.cache.slot(job, own, number), reply))
            return checked

        self._in_hand[key] = asyncio.Event()
        try:
            await complete(sample_sets, draw, self.judge.running.early_stop and not job.every_sample)
        except CouldNotFinish as error:
            raise self.stopped(error) from None
        finally:
            self._in_hand.pop(key).set()
        if any(reply.fault is not Fault.SERVICE for reply in replies):
            self._failures_in_a_row = 0
        elif replies and not any(each.failed for each in found):  # an item that failed before may just be a bad one
            self._failures_in_a_row += 1
        if sample_sets:
            self.summary.count(job, sample_sets)
        return sample_sets

    def stopped(self, error: CouldNotFinish) -> CouldNotFinish:
        """Return an error that ends the run, with the judge's name and what was kept."""
        return error.amended(f"{self.judge.name}: ", _KEPT * self.summary.reached)

    def conclude(self) -> None:
        """Raise if the judge was never reached. If many items failed, put the way to mend it in the summary."""
        if self.summary.failed and not self.summary.reached:
            raise self._failing("no item could be graded")
        if self.summary.failed > _MANY * self.summary.items:
            self.summary.remedy = self._remedy()

    def _saved(self, replies: list[tuple[Slot, Reply]]) -> list[tuple[Slot, Reply]]:
        """Store the replies that have just arrived, in one transaction, and return them."""
        if isinstance(provider := self.sender.provider, FunctionProvider):
            self._note_reads(provider.files_read - self.reads.keys())
        samples.add(self.cache.store, replies)
        return replies

    def _note_reads(self, paths: Iterable[str]) -> None:
        """Record what these files hold now, where that is news."""
        if (function := self.judge.spec.function) and (paths := set(paths) - function.files.keys()):
            new = sorted(file_digests(paths, self.folder).items() - self.reads.items())
            events.add(self.cache.store, (events.FileRead(function_key(function), *each) for each in new))
            self.reads |= new

    def _remedy(self) -> str:
        name, spec, summary = self.judge.name, self.judge.spec, self.summary
        if spec.function:
            return f"Mend the function of {name}, which fails on {summary.failed:,} of {summary.items:,} items."
        own_prompt = spec.model is not None and spec.model.template is not None
        texts = samples.latest_texts(self.cache.store, name, 50) if own_prompt else []
        if not texts or not summary.unreadable:
            return ""
        texts = [text[answer_start(text) :] for text in texts]
        rule = suggested_rule(spec.rubric, texts)
        setting = yaml.safe_dump(rule or {"pattern": "VERDICT: (\\w+)"}, default_flow_style=True, width=math.inf)
        return (
            f"Say how {name}'s replies are read. One ends: {quoted(texts[0].strip()[-100:], 100)}. In {SETTINGS}, add "
            f"to the judge {'' if rule else 'a setting like '}`reply: {setting.strip()}`. Stored replies are reused."
        )

    def _failing(self, what: str) -> CouldNotFinish:
        return self.stopped(CouldNotFinish(f"{what}, most often so: {self.summary.causes.most_common(1)[0][0]}."))


@contextmanager
def open_runners(
    config: ProjectConfig,
    store: Store,
    judges: Iterable[LiveJudge],
    budget: Budget,
    progress: Progress,
    *,
    for_the_gate: bool = False,
    batch: bool = False,
) -> Iterator[list[Runner[StoredCaller]]]:
    """Give a runner for each judge. An aligned judge shares the callers, and so the samples, of its members.

    Only one command runs a judge at a time, or both would pay for the same samples.
    """
    judges, callers = list(judges), {}
    store.favour_speed()
    with ExitStack() as stack:
        for name, judge in {each.name: each for whole in judges for each in whole.called}.items():
            refuse_unknown_columns(store, judge)
            if not batch:
                refuse_open_batches(store, judge)
            elif (model := judge.spec.model) and not model.vendor.has_batches:
                cause = f"{name}: judgekit sends no batches to {model.vendor.title}."
                raise InputError(cause, t"Leave out {Option('batch')}.")
            try:
                stack.enter_context(FileLock(config.folder / f"{DATABASE}-{name}.lock", timeout=0))
            except Timeout:
                raise CouldNotFinish(
                    f"{name}: another judgekit command is running this judge.", "Wait for it."
                ) from None
            except OSError as error:
                raise CouldNotFinish(f"{config.folder.resolve()}: cannot be written ({error.strerror}).") from None
            callers[name] = StoredCaller(SampleCache(store, judge, for_the_gate=for_the_gate), config.folder, budget)
            stack.callback(lambda caller: background.run(caller.close()), callers[name])
        yield [Runner(judge, callers, progress) for judge in judges]


def measured(runner: Runner[StoredCaller], jobs: list[Job], title: str) -> list[list[SampleSet]]:
    """Return each job's samples, for measuring the judge. An outage says nothing of a judge, so it ends the run."""
    graded = runner.grade(jobs, title)
    for caller in runner.callers.values():
        caller.conclude()
    lost = [causes[0] for each in graded if (causes := [drawn.unserved for drawn in each if drawn.unserved])]
    if len(lost) > max(_OUTAGE * len(jobs), 1):
        cause = f"{runner.judge.name}: an outage kept {len(lost):,} of {len(jobs):,} items from it: {lost[0]}."
        raise CouldNotFinish(cause, f"That says nothing of the judge, and no certificate was changed. {_KEPT}")
    return graded


def rows_of(judge: LiveJudge, graded: Iterable[tuple[Item, list[SampleSet]]]) -> list[SampleRow]:
    """Return a row for each sample. An item that an outage kept from the judge has none."""
    served = ((item, drawn) for item, drawn in graded if not any(each.unserved for each in drawn))
    return [row for item, drawn in served for row in judge.rows(item, drawn)]


def prices_for(judge: LiveJudge, budget: Budget) -> Prices | None:
    """Return what a judge's requests cost, or None if that is not known. A cap cannot be kept without it."""
    return prices_under(budget, judge.spec.model, judge.running.price, judge.name)


def refuse_unknown_columns(store: Store, judge: LiveJudge) -> None:
    """Raise `InputError` if the judge's prompt names a column that none of the project's items has."""
    lacking = {name: field for prompt in judge.spec.prompts for name, field in prompt.columns.items()}
    known: dict[str, object] = {}
    for item in items.every(store) if lacking else ():
        known |= cells_of(item)
        lacking = {name: lacking[name] for name, text in column_texts(lacking, item).items() if text is None}
        if not lacking:
            return
    if known:
        cause = f"{judge.name}: its prompt asks for {listed(lacking)}, and no item has such a column."
        add = t"To add a column: {Command('import items', 'FILE')}"
        raise InputError(cause, t"Besides their input and output, the items have: {listed(known)}. {add}")


def refuse_open_batches(store: Store, judge: LiveJudge) -> None:
    if samples.open_batches(store, judge.name, judge.spec.fingerprint):
        collect = Command("run", judge.name, Option("batch"))
        raise CouldNotFinish(f"{judge.name}: a batch is still open.", t"Collect it first, with: {collect}")
