"""The requests that grade an item, and the samples of each. Calibration and a loaded judge both go through here."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from functools import cached_property

from judgekit.core.answers import Answer
from judgekit.core.digest import digest
from judgekit.core.errors import InputError, quoted
from judgekit.core.item import Item
from judgekit.core.rendering import version
from judgekit.core.scale import TIE, A, B
from judgekit.judging.messages import Fault, Reply, Request
from judgekit.judging.providers import request_body
from judgekit.judging.replies import Reading, Sample, read_reply
from judgekit.judging.spec import JudgeSpec, Prompt
from judgekit.judging.template import column_texts, fill
from judgekit.judging.voting import settled

MAX_CHARACTERS = 8_000_000  # beyond any model's context
_KNOWN_REPLIES = 1000


@dataclass(frozen=True)
class Job:
    """An item for a judge to grade."""

    item: Item
    spec: JudgeSpec
    every_sample: bool = False
    """Do not stop once the verdict is settled. An aligned judge takes the mean of its members' samples."""

    @cached_property
    def item_version(self) -> str:
        return version(self.item)

    def of_members(self) -> dict[str, Job]:
        """Return the job of each member of an aligned judge."""
        return {name: Job(self.item, spec, every_sample=True) for name, spec in self.spec.members.items()}


@dataclass
class SampleSet:
    """One request, asked as many times as the judge takes samples."""

    spec: JudgeSpec
    request: Request
    samples: dict[int, Sample] = field(default_factory=dict)
    unserved: str = ""
    """The cause, if an outage kept a sample from the judge."""
    lost: int = 0
    """How many samples the judge itself gave no reply to: an outage, or a function that raised."""
    replies: dict[int, Reply] = field(default_factory=dict)
    """The reply behind each sample, with its cost and seconds."""

    @property
    def reached(self) -> bool:
        return len(self.samples) > self.lost

    def add(self, number: int, reply: Reply) -> None:
        self.samples[number], self.replies[number] = self.read(reply), reply
        self.lost += reply.fault in (Fault.SERVICE, Fault.CRASH)
        if reply.fault is Fault.SERVICE:
            self.unserved = reply.cause or "no reply"

    def read(self, reply: Reply) -> Sample:
        """Return what a reply says. Its values name the item's own a and b, whichever order they were shown in."""
        spec, key = self.spec, (self.request.prompt.shape, reply.text)
        if spec.model or reply.fault or spec.reply.pattern:
            sample = read_reply(spec, self.request, reply)
        elif not (sample := spec.known_replies.get(key, {})):
            sample = read_reply(spec, self.request, reply)
            if len(spec.known_replies) < _KNOWN_REPLIES:
                spec.known_replies[key] = sample
        return {name: _unswapped(each) for name, each in sample.items()} if self.request.order == "ba" else sample

    def wanted(self, early_stop: bool) -> list[int]:
        """Return the numbers of the samples to draw next."""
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


def sample_sets_of(spec: JudgeSpec, item: Item, *, stored: bool = False) -> list[SampleSet]:
    """Return the requests that grade an item, with no samples yet. A pair is always asked in both orders.

    There are none where the judge has no dimension of the item's shape. For `stored`, see `column_texts`.
    """
    shown, shape = item.blind(), item.shape
    orders = (("ab", shown), ("ba", shown.swapped())) if item.is_pair else (("ab", shown),)
    return [
        _sample_set(spec, prompt, seen, order, column_texts(prompt.columns, item, swapped=order == "ba", stored=stored))
        for prompt in spec.prompts
        if prompt.shape == shape
        for order, seen in orders
    ]


async def complete(
    sample_sets: list[SampleSet], draw: Callable[[SampleSet, int], Awaitable[Reply]], early_stop: bool
) -> None:
    """Draw samples until no request wants another."""

    async def one(sample_set: SampleSet, number: int) -> None:
        sample_set.add(number, await draw(sample_set, number))

    while wanted := [(sample_set, number) for sample_set in sample_sets for number in sample_set.wanted(early_stop)]:
        await together([one(sample_set, number) for sample_set, number in wanted])


class Grouped[Each, Result]:
    """Does a step once for all the tasks that ask for it in one turn of the loop, where that is far cheaper."""

    def __init__(self, step: Callable[[list[Each]], Sequence[Result]]) -> None:
        self._step = step
        self._waiting: list[Each] = []
        self._done = Future[Sequence[Result]]()

    async def __call__(self, each: Each) -> Result:
        """Return the step's result for `each`. The step is done even if this task is cancelled meanwhile."""
        waiting, done, place = self._waiting, self._done, len(self._waiting)
        waiting.append(each)
        try:
            await asyncio.sleep(0)
        finally:
            if waiting is self._waiting:
                self._waiting, self._done = [], Future()
                try:
                    done.set_result(self._step(waiting))
                except Exception as error:
                    done.set_exception(error)
        return done.result()[place]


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
    """Return the reply, or an outage if another model served it: that reply is not this judge's."""
    if reply.model == expected or (reply.fault and not reply.model):
        return reply
    cause = f"served by {quoted(reply.model)}, not {quoted(expected)}. If it changed, calibrate with fresh samples"
    return replace(reply, fault=Fault.SERVICE, cause=cause)


def _sample_set(spec: JudgeSpec, prompt: Prompt, item: Item, order: str, cells: dict[str, str | None]) -> SampleSet:
    """Return one request. An item that cannot be sent has an error for every sample from the start."""
    try:
        if not item.gradable:
            raise InputError("the item has no output, pair of outputs or messages to grade")
        text = fill(prompt.user, item, prompt.rubric, prompt.examples, cells)
        if len(text) > MAX_CHARACTERS:
            raise InputError(f"the item is too long: over the limit of {MAX_CHARACTERS:,} characters")
    except InputError as error:
        sample_set = SampleSet(spec, Request("", b"", "", item, order, prompt))
        sample_set.samples = dict.fromkeys(
            range(spec.samples), sample_set.read(Reply(fault=Fault.JUDGE, cause=str(error)))
        )
        return sample_set
    body = request_body(spec, prompt, text, item)
    server = f"{spec.model.provider} {spec.model.base_url or spec.model.address or ''}" if spec.model else ""
    return SampleSet(spec, Request(digest(f"{server} {order}".encode() + body), body, text, item, order, prompt))


def _unswapped(reading: Reading) -> Reading:
    if reading.answer is Answer.ERROR:
        return reading
    value = float(B) if reading.value == A else float(A) if reading.value == B else reading.value
    explanation = reading.explanation and f"(With b shown as Output A) {reading.explanation}"
    chances = reading.probabilities
    return Reading(reading.answer, value, explanation, None, chances and (chances[B], chances[A], *chances[TIE:]))
