"""Grading a project's items, or saying what that would cost."""

from collections.abc import Iterator
from dataclasses import dataclass

from judgekit.core.errors import InputError, counted
from judgekit.core.progress import Progress
from judgekit.core.remedies import Command
from judgekit.formats.config.project import SETTINGS, ProjectConfig
from judgekit.judging.costs import BATCH_DISCOUNT, Budget
from judgekit.judging.live import LiveJudge
from judgekit.judging.messages import Usage
from judgekit.judging.sample_sets import Job
from judgekit.judging.summary import RunSummary
from judgekit.store import items, samples
from judgekit.store.batches import Batches
from judgekit.store.cache import SampleCache
from judgekit.store.caller import open_runners, prices_for, refuse_open_batches
from judgekit.store.current import with_claims
from judgekit.store.database import Store

# Rough, and for the estimate alone.
_BYTES_A_TOKEN, _TOKENS_AN_ANSWER = 4, 60


@dataclass
class CostEstimate:
    """What grading the items that have no verdict yet would take."""

    items: int = 0
    requests: int = 0
    """If every verdict is settled as early as it can be."""
    requests_at_most: int = 0
    cost: float | None = None
    cost_at_most: float | None = None


def to_run(config: ProjectConfig, only: str | None, budget: Budget) -> list[LiveJudge]:
    """Return the judges to run. An aligned judge is run by drawing every sample of its members."""
    if only is None:
        found = list(map(config.judge, config.settings.judges))
    else:
        judge, every_sample = config.judge(only), {"early_stop": False}
        found = [each._replace(running=each.running.model_copy(update=every_sample)) for each in judge.members] or [
            judge
        ]
    if not found:
        raise InputError(
            f"{SETTINGS} has no judge to run.", 'Add one under judges, such as: luna: {model: "openai:gpt-6-luna"}'
        )
    for each in found:
        prices_for(each, budget)  # refuse before anything is spent
    return found


def run(
    config: ProjectConfig,
    store: Store,
    judge: LiveJudge,
    budget: Budget,
    progress: Progress,
    *,
    batch: bool,
    wait: bool,
) -> RunSummary:
    """Grade every item with one judge, and return what was done."""
    total = sum(1 for _ in _jobs(store, judge)) if judge.spec.rubric.has_claims else items.count(store)
    with open_runners(config, store, [judge], budget, progress, batch=batch) as [runner]:
        if batch and judge.spec.model:
            Batches(runner, lambda: _jobs(store, judge)).run(wait=wait)
        else:
            runner.run(runner.grade_each(_jobs(store, judge), total, "grading"))
        caller = runner.callers[judge.name]
        caller.conclude()
    if not caller.summary.items and not caller.summary.open_batches:
        shapes = "pairs" if judge.spec.rubric.dimensions[0].shape == "pair" else "single outputs"
        have = f"it grades {shapes}, and none of the {counted(total, 'item')} is one" if total else "there are no items"
        way_out = t"Add some with: {Command('import items', 'FILE')}"
        raise InputError(f"{judge.name} has nothing to grade: {have}.", way_out)
    return caller.summary


def abandon_batches(store: Store, judge: LiveJudge) -> None:
    for batch in samples.open_batches(store, judge.name, judge.spec.fingerprint):
        samples.close_batch(store, batch)


def estimate_cost(store: Store, judge: LiveJudge, *, batch: bool) -> CostEstimate:
    """Return what a run would take, and send nothing. It knows nothing of caching, or of reasoning tokens."""
    refuse_open_batches(store, judge)
    cache, prices, found = SampleCache(store, judge), prices_for(judge, Budget()), CostEstimate()
    least = most = 0.0
    seen = set()
    for job in _jobs(store, judge):
        restored = cache.restored(job)
        found.items += bool(restored)
        for drawn, *_ in restored:
            if drawn.request.key not in seen and (wanted := len(drawn.wanted(judge.running.early_stop))):
                seen.add(drawn.request.key)
                undrawn, request = judge.spec.samples - len(drawn.samples), drawn.request
                usage = Usage(len(request.body) // _BYTES_A_TOKEN, _TOKENS_AN_ANSWER * len(request.prompt.dimensions))
                price = prices.of(usage) * (BATCH_DISCOUNT if batch else 1) if prices else 0
                found.requests, found.requests_at_most = found.requests + wanted, found.requests_at_most + undrawn
                least, most = least + wanted * price, most + undrawn * price
    if prices:
        found.cost, found.cost_at_most = least, most
    return found


def _jobs(store: Store, judge: LiveJudge) -> Iterator[Job]:
    return (Job(item, judge.spec) for item in with_claims(judge.spec.rubric, items.every(store)))
