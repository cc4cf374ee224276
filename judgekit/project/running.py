"""`judgekit run`: grading a project's items, or saying what that would cost."""

from collections.abc import Iterator
from dataclasses import dataclass

from judgekit.core.errors import InputError, counted
from judgekit.core.progress import Progress
from judgekit.formats.config.project import LiveJudge, ProjectConfig
from judgekit.judging.batches import Batches
from judgekit.judging.costs import BATCH_DISCOUNT, Budget
from judgekit.judging.messages import Usage
from judgekit.judging.runner import RunSummary, grading, prices_for, refuse_open_batches
from judgekit.judging.sample_sets import Job
from judgekit.store import items, samples
from judgekit.store.cache import SampleCache
from judgekit.store.current import with_claims
from judgekit.store.database import Store

# Rough, and for the estimate alone.
_BYTES_A_TOKEN, _TOKENS_AN_ANSWER = 4, 60


@dataclass
class CostEstimate:
    items: int = 0
    requests: int = 0
    """If every verdict is settled as early as it can be."""
    requests_at_most: int = 0
    cost: float | None = None
    cost_at_most: float | None = None


def to_run(project: ProjectConfig, only: str | None) -> list[LiveJudge]:
    """An aligned judge is run by drawing every sample of its members."""
    if only is None:
        return list(map(project.judge, project.settings.judges))
    judge = project.judge(only)
    whole = (each._replace(running=each.running.model_copy(update={"early_stop": False})) for each in judge.members)
    return list(whole) or [judge]


def run(
    project: ProjectConfig,
    store: Store,
    judge: LiveJudge,
    budget: Budget,
    progress: Progress,
    *,
    batch: bool,
    wait: bool,
) -> RunSummary:
    if not batch:
        refuse_open_batches(store, judge)
    total = sum(1 for _ in _jobs(store, judge)) if judge.spec.rubric.has_claims else items.count(store)
    with grading(project, SampleCache(store, judge), budget, progress) as grader:
        if batch and judge.spec.model:
            grader.run(Batches(grader, lambda: _jobs(store, judge)).run(wait=wait))
        else:
            grader.grade_each(_jobs(store, judge), total, "grading")
        grader.insist_on_a_reply()
    if not grader.tally.items and not grader.tally.open_batches:
        shapes = "pairs" if judge.spec.rubric.dimensions[0].shape == "pair" else "single outputs"
        have = f"it grades {shapes}, and none of the {counted(total, 'item')} is one" if total else "there are no items"
        raise InputError(f"{judge.name} has nothing to grade: {have}. Add some with: judgekit import items FILE")
    return grader.tally


def abandon_batches(store: Store, judge: LiveJudge) -> None:
    for batch in samples.open_batches(store, judge.name, judge.spec.fingerprint):
        samples.close_batch(store, batch)


def estimate(store: Store, judge: LiveJudge, budget: Budget, *, batch: bool) -> CostEstimate:
    """Sends nothing. It knows nothing of caching, or of the tokens that a model spends on reasoning."""
    refuse_open_batches(store, judge)
    shelf, prices, found = SampleCache(store, judge), prices_for(judge, budget), CostEstimate()
    least = most = 0.0
    seen = set()
    for job in _jobs(store, judge):
        polls, _ = shelf.polls(job)
        found.items += bool(polls)
        for poll in polls:
            if poll.request.key not in seen and (wanted := len(poll.wanted(judge.running.early_stop))):
                seen.add(poll.request.key)
                undrawn, request = judge.spec.samples - len(poll.samples), poll.request
                usage = Usage(len(request.body) // _BYTES_A_TOKEN, _TOKENS_AN_ANSWER * len(request.prompt.dimensions))
                price = prices.of(usage) * (BATCH_DISCOUNT if batch else 1) if prices else 0
                found.requests, found.requests_at_most = found.requests + wanted, found.requests_at_most + undrawn
                least, most = least + wanted * price, most + undrawn * price
    if prices:
        found.cost, found.cost_at_most = least, most
    return found


def _jobs(store: Store, judge: LiveJudge) -> Iterator[Job]:
    return (Job(item, judge.spec) for item in with_claims(judge.spec.rubric, items.every(store)))
