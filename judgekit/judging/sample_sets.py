"""The requests that grade an item, and the samples of each. Calibration and a loaded judge both go through here."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

from judgekit.core.answers import Answer
from judgekit.core.digest import digest
from judgekit.core.errors import InputError, quoted
from judgekit.core.item import Item
from judgekit.core.rendering import version
from judgekit.core.scale import A, B
from judgekit.judging.messages import Fault, Reply, Request
from judgekit.judging.providers import request_body
from judgekit.judging.replies import Reading, Sample, read_reply
from judgekit.judging.spec import JudgeSpec, Prompt
from judgekit.judging.template import fill
from judgekit.judging.voting import settled

MAX_CHARACTERS = 8_000_000  # beyond any model's context


@dataclass(frozen=True)
class Job:
    """An item for a judge to grade. Under another `tag`, the same request has other samples."""

    item: Item
    spec: JudgeSpec
    tag: str = ""
    every_sample: bool = False
    """For an aligned judge, which takes their mean."""

    @cached_property
    def item_version(self) -> str:
        return version(self.item)


@dataclass
class SampleSet:
    """One request, asked as many times as the judge takes samples."""

    spec: JudgeSpec
    request: Request
    samples: dict[int, Sample] = field(default_factory=dict)
    unserved: bool = False
    """A sample is an error because no reply of the judge's arrived."""

    def add(self, number: int, reply: Reply) -> None:
        self.samples[number] = self.read(reply)
        self.unserved |= reply.fault is Fault.SERVICE

    def read(self, reply: Reply) -> Sample:
        """Its values name the item's own a and b, whichever slot they were shown in."""
        sample = read_reply(self.spec, self.request, reply)
        return {name: _unswapped(each) for name, each in sample.items()} if self.request.order == "ba" else sample

    def wanted(self, early_stop: bool) -> list[int]:
        """The numbers of the samples to draw next."""
        undrawn = [number for number in range(self.spec.samples) if number not in self.samples]
        if not undrawn or not early_stop:
            return undrawn
        if len(self.samples) < self.spec.always_drawn:
            return undrawn[: self.spec.always_drawn - len(self.samples)]
        for name in self.request.prompt.dimensions:
            drawn = [sample[name][:2] for sample in self.samples.values()]
            if not settled(self.spec.rubric.by_name[name], drawn, self.spec.samples):
                return undrawn[:1]
        return []


def polls_of(spec: JudgeSpec, item: Item) -> list[SampleSet]:
    """None where the judge has no dimension of the item's shape. A pair is always asked in both orders."""
    shown = {"ab": item.blind(), "ba": item.blind().swapped()} if item.is_pair else {"ab": item.blind()}
    prompts = [prompt for prompt in spec.prompts if prompt.shape == item.shape]
    return [_poll(spec, prompt, seen, order) for prompt in prompts for order, seen in shown.items()]


async def complete(
    polls: list[SampleSet], draw: Callable[[SampleSet, int], Awaitable[Reply]], early_stop: bool
) -> None:
    """Draw until no poll wants another sample."""

    async def one(poll: SampleSet, number: int) -> None:
        poll.add(number, await draw(poll, number))

    while wanted := [(poll, number) for poll in polls for number in poll.wanted(early_stop)]:
        await together([one(poll, number) for poll, number in wanted])


async def together(steps: list[Awaitable[None]]) -> None:
    """Run them at once. The first to fail cancels the rest, and its own error is raised."""
    if len(steps) == 1:
        return await steps[0]
    tasks = [asyncio.ensure_future(step) for step in steps]
    try:
        await asyncio.gather(*tasks)
    except BaseException:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        raise
    return None


def from_model(reply: Reply, expected: str) -> Reply:
    """A reply that another model served is not this judge's."""
    if reply.model == expected or (reply.fault and not reply.model):
        return reply
    cause = f"served by {quoted(reply.model)}, not {quoted(expected)}. If the model changed: judgekit calibrate --fresh"
    return replace(reply, fault=Fault.SERVICE, cause=cause)


def _poll(spec: JudgeSpec, prompt: Prompt, item: Item, order: str) -> SampleSet:
    """An item that cannot be sent has an error for every sample from the start."""
    try:
        if not item.gradable:
            raise InputError("the item has no output, pair of outputs or messages to grade")
        text = fill(prompt.user, item, prompt.rubric)
        if len(text) > MAX_CHARACTERS:
            raise InputError(f"the item is too long: over the limit of {MAX_CHARACTERS:,} characters")
    except InputError as error:
        poll = SampleSet(spec, Request("", b"", "", item, order, prompt))
        poll.samples = dict.fromkeys(range(spec.samples), poll.read(Reply(fault=Fault.JUDGE, cause=str(error))))
        return poll
    body = request_body(spec, prompt, text, item)
    server = f"{spec.model.provider} {spec.model.base_url or ''}" if spec.model else ""
    return SampleSet(spec, Request(digest(f"{server} {order}".encode() + body), body, text, item, order, prompt))


def _unswapped(reading: Reading) -> Reading:
    if reading.answer is Answer.ERROR:
        return reading
    value = float(B) if reading.value == A else float(A) if reading.value == B else reading.value
    return Reading(reading.answer, value, reading.explanation and f"(With b shown as Output A) {reading.explanation}")
