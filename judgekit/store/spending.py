"""What a judge costs and how long it takes, from the samples that it really drew."""

from collections.abc import Iterable
from statistics import fmean, median
from typing import NamedTuple

from judgekit.core.item import Item
from judgekit.judging.costs import Prices, prices_of
from judgekit.judging.live import LiveJudge
from judgekit.judging.messages import Reply
from judgekit.judging.sample_sets import Job, SampleSet
from judgekit.store import items
from judgekit.store.cache import SampleCache
from judgekit.store.current import with_claims
from judgekit.store.database import Store

_PLAIN_CODE = 0.05  # seconds a call, on average. No hosted model answers that fast


class JudgeCost(NamedTuple):
    """Either figure is None where it is not known."""

    dollars_per_1000: float | None = None
    """For 1,000 items. It is not known for a model with no price, or a function slow enough to be calling one."""
    median_seconds: float | None = None
    """From an item's first request to its verdict, without waits and retries. Samples from a batch have no time."""


def judge_cost(store: Store, judge: LiveJudge, only: Iterable[Item] | None = None) -> JudgeCost:
    """Return a judge's cost and speed on the items that it has graded, or on `only` those of them. Nothing is sent.

    Only the samples that the judge needs count, however many more are stored, and probes do not. An aligned judge
    costs as much as its members together, and takes as long as the slowest. An item includes its claims.
    """
    called = [
        (SampleCache(store, each, for_the_gate=True), prices_of(each.spec.model, each.running.price))
        for each in judge.called
    ]
    dollars: dict[str, list[float | None]] = {}
    seconds: dict[str, list[float | None]] = {}
    in_functions: list[float | None] = []
    for item in with_claims(judge.spec.rubric, items.every(store)) if only is None else only:
        drawn = [
            (
                _waves(sample_set, cache.judge.running.early_stop and not judge.members),
                prices,
                not cache.judge.spec.model,
            )
            for cache, prices in called
            for sample_set in cache.finished(Job(item, cache.judge.spec, every_sample=bool(judge.members)))
            if sample_set.replies and not sample_set.unserved
        ]
        requests = sum(
            (1 + item.is_pair) for each in judge.called for prompt in each.spec.prompts if prompt.shape == item.shape
        )
        if drawn and len(drawn) == requests:
            for waves, prices, is_function in drawn:
                replies = [reply for wave in waves for reply in wave]
                in_functions += [reply.seconds for reply in replies if is_function]
                costs = (0 if is_function else _cost(reply, prices) for reply in replies)
                dollars.setdefault(item.whole_id, []).extend(costs)
            seconds.setdefault(item.whole_id, []).extend(_seconds(waves) for waves, *_ in drawn)
    paid, timed = ([list(filter(None, each)) for each in of.values() if None not in each] for of in (dollars, seconds))
    may_spend = None in in_functions or sum(filter(None, in_functions)) > _PLAIN_CODE * len(in_functions)
    return JudgeCost(
        1000 * fmean(map(sum, paid)) if paid and not may_spend else None,
        median(max(each, default=0) for each in timed) if timed else None,
    )


def _waves(stored: SampleSet, early_stop: bool) -> list[list[Reply]]:
    """Return the replies that a verdict takes, in the groups that are asked for at once."""
    replayed, waves = SampleSet(stored.spec, stored.request), []
    while wanted := [number for number in replayed.wanted(early_stop) if number in stored.replies]:
        replayed.samples |= {number: stored.samples[number] for number in wanted}
        waves.append([stored.replies[number] for number in wanted])
    return waves


def _cost(reply: Reply, prices: Prices | None) -> float | None:
    """Return what was paid for a reply or, if its price was set only later, what its tokens cost."""
    return prices.of(reply.usage) if reply.cost is None and reply.usage and prices else reply.cost


def _seconds(waves: list[list[Reply]]) -> float | None:
    if any(reply.seconds is None for wave in waves for reply in wave):
        return None
    return sum(max(reply.seconds or 0 for reply in wave) for wave in waves)
