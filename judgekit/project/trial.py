"""Trying a judge on a few items, to see exactly what it is asked and what it says."""

import json
from dataclasses import dataclass
from itertools import islice
from typing import Any

from judgekit.core.errors import InputError
from judgekit.core.progress import Progress
from judgekit.core.remedies import Command
from judgekit.formats.config.project import ProjectConfig
from judgekit.judging.costs import Budget
from judgekit.judging.live import LiveJudge
from judgekit.judging.messages import Reply
from judgekit.judging.providers.adapting import adapted
from judgekit.judging.sample_sets import Job, SampleSet
from judgekit.store import items
from judgekit.store.caller import open_runners
from judgekit.store.current import with_claims
from judgekit.store.database import Store

MOST = 100


@dataclass(frozen=True)
class ReadAs:
    """What a reply was read to say on one dimension."""

    value: str
    """A level or score, or unknown, n/a or error."""
    explanation: str
    """For an error, its cause."""
    probabilities: dict[str, float] | None


@dataclass(frozen=True)
class Exchange:
    """One request to a judge, and its first reply."""

    item: str
    order: str
    """`ba` where a pair is shown swapped, else `ab`."""
    server: str | None
    """None for a function."""
    request: dict[str, Any] | None
    """The body that was sent, or for a function what it was given. None if the item could not be sent."""
    reply: str
    read_as: dict[str, ReadAs]
    served_by: str
    input_tokens: int | None
    output_tokens: int | None
    cost: float | None
    seconds: float | None


def try_judge(
    config: ProjectConfig, store: Store, judge: LiveJudge, budget: Budget, progress: Progress, count: int
) -> list[Exchange]:
    """Return the exchanges that give a judge's first sample on the first `count` items that fit it.

    The samples are stored like any others, so a run does not pay for them again, and nor does a second try.
    """
    if not 1 <= count <= MOST:
        raise InputError(f"A judge can be tried on 1 to {MOST} items.", t"To grade them all: {Command('run')}")
    once, shapes = judge.spec.model_copy(update={"samples": 1}), {prompt.shape for prompt in judge.spec.prompts}
    fitting = (item for item in with_claims(once.rubric, items.every(store)) if item.shape in shapes)
    jobs = [Job(item, once) for item in islice(fitting, count)]
    if not jobs:
        raise InputError(f"{judge.name} has nothing to grade.", t"Add items with: {Command('import items', 'FILE')}")
    with open_runners(config, store, [judge], budget, progress) as [runner]:
        graded = runner.grade(jobs, "trying")
    return [_exchange(drawn) for sample_sets in graded for drawn in sample_sets]


def _exchange(drawn: SampleSet) -> Exchange:
    spec, request, reply = drawn.spec, drawn.request, drawn.replies.get(0, Reply())
    read_as = {}
    for name, reading in drawn.samples[0].items():
        scale = spec.rubric.by_name[name].scale
        chances = dict(zip(scale.levels, reading.probabilities, strict=True)) if reading.probabilities else None
        read_as[name] = ReadAs(scale.write(reading.answer, reading.value), reading.explanation, chances)
    return Exchange(
        item=request.item.id,
        order=request.order,
        server=spec.model.server if spec.model else None,
        request=json.loads(adapted(request.body, reply.refused)) if request.body else None,
        reply=reply.text,
        read_as=read_as,
        served_by=reply.model,
        input_tokens=reply.usage.input if reply.usage else None,
        output_tokens=reply.usage.output if reply.usage else None,
        cost=reply.cost,
        seconds=reply.seconds,
    )
