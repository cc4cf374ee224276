"""Grading through a provider's Batch API. Each batch is on record, so that none is paid for twice."""

import asyncio
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import UTC, datetime

from judgekit.core.errors import CouldNotFinish
from judgekit.judging.costs import BATCH_DISCOUNT
from judgekit.judging.messages import Fault, Reply, TryAgain
from judgekit.judging.providers.service import Service
from judgekit.judging.runner import Grader
from judgekit.judging.sample_sets import Job, SampleSet
from judgekit.store import samples
from judgekit.store.samples import Slot

# Well under both providers' limits of 200 and 256 MB, since a batch is built in memory.
MAX_BYTES = 30_000_000

FIRST_PAUSE, LONGEST_PAUSE = 0.5, 60
_LOST_POLLS = 10
_UNCONFIRMED = "unconfirmed "
_ABANDON = "To give up on the open batches and ask again, add --abandon-batches"


class Batches:
    """A first wave asks for the samples that are always drawn, and a second for the rest where those disagree."""

    def __init__(self, grader: Grader, jobs: Callable[[], Iterator[Job]]) -> None:
        self._grader, self._jobs = grader, jobs
        self._store, self._name = grader.shelf.store, grader.judge.name
        self._dearest = 0.0

    async def run(self, *, wait: bool) -> None:
        # Only a run that starts afresh retries failed samples, or one that kept failing would never end.
        retry = not self._open()
        while await self._collect(wait) and await self._submit(retry):
            retry = False
            if not wait:
                break
        self._grader.tally.open_batches = len(self._open())
        for job in self._jobs():
            if polls := self._grader.shelf.finished(job):
                self._grader.tally.count(job, polls)

    @property
    def _service(self) -> Service:
        provider = self._grader.provider
        assert isinstance(provider, Service)
        return provider

    def _open(self) -> list[str]:
        return samples.open_batches(self._store, self._name, self._grader.judge.spec.fingerprint)

    async def _submit(self, retry: bool) -> bool:
        """As much as the budget is sure to cover. Gives whether there was anything."""
        grader, held, size = self._grader, 0.0, 0
        bodies: dict[str, bytes] = {}
        slots: list[Slot] = []
        for slot, poll in self._wanted(retry):
            if grader.prices and grader.budget.cap is not None:
                most = grader.prices.at_most(poll.request) * BATCH_DISCOUNT
                if not grader.budget.fits(held + most):
                    if not held:
                        raise grader.budget.exhausted(most)
                    break
                held, self._dearest = held + most, max(self._dearest, most)
            limit = min(self._service.batch_requests, grader.judge.running.batch_size or self._service.batch_requests)
            if slots and (len(slots) == limit or size + len(poll.request.body) > MAX_BYTES):
                await self._send(bodies, slots)
                bodies, slots, size = {}, [], 0
            bodies[_id(slot)] = poll.request.body
            slots.append(slot)
            size += len(poll.request.body)
        if slots:
            await self._send(bodies, slots)
        return bool(slots)

    def _wanted(self, retry: bool) -> Iterator[tuple[Slot, SampleSet]]:
        shelf, seen = self._grader.shelf, set()
        for job in self._jobs():
            for poll, failed in zip(*shelf.polls(job), strict=True):
                for number, reply in () if retry else failed.items():
                    poll.add(number, reply)
                wanted = poll.wanted(shelf.judge.running.early_stop)
                if wanted and poll.request.key not in seen:
                    seen.add(poll.request.key)
                    second_wave = len(poll.samples) >= job.spec.always_drawn
                    yield from (
                        (shelf.slot(job, poll, number), poll)
                        for number in (poll.wanted(False) if second_wave else wanted)
                    )

    async def _send(self, bodies: dict[str, bytes], slots: list[Slot]) -> None:
        """On record before it goes, and never retried: if only the answer is lost, the batch is still paid for."""
        service, intent = self._service, f"{_UNCONFIRMED}{datetime.now(UTC):%Y-%m-%d %H:%M:%S} UTC"
        samples.open_batch(self._store, intent, slots)
        try:
            with service.batch_call():
                batch = await service.submit(bodies)
        except (TryAgain, LookupError, CouldNotFinish) as error:
            if not (isinstance(error, TryAgain) and error.billed):
                samples.close_batch(self._store, intent)
            raise CouldNotFinish(f"A batch could not be submitted: {error}") from None
        with self._store.writing():
            samples.close_batch(self._store, intent)
            samples.open_batch(self._store, batch, slots)
        self._grader.progress(f"{self._name}: submitted {batch}", len(slots), len(slots), None)

    async def _collect(self, wait: bool) -> bool:
        """Store what has ended. Gives whether nothing is left open."""
        sizes = {batch: len(samples.batch_slots(self._store, batch)) for batch in self._open()}
        done = dict.fromkeys(sizes, 0)
        failures: list[str] = []
        pause, lost = FIRST_PAUSE, 0
        while True:
            try:
                for batch in self._open():
                    done[batch], failure = await self._look_at(batch)
                    failures += [failure] if failure else []
                lost = 0
            except TryAgain as error:
                if (lost := lost + 1) > (_LOST_POLLS if wait else 0):
                    raise CouldNotFinish(f"The batches cannot be reached, and stay open: {error}") from None
            if sizes:
                title, cost = f"{self._name}: waiting for batches", self._grader.tally.cost
                self._grader.progress(title, sum(done.values()), sum(sizes.values()), cost)
            if not wait or not self._open():
                break
            await asyncio.sleep(pause)
            pause = min(pause * 1.5, LONGEST_PAUSE)
        # Where others got through, a refusal is most likely a full queue, and the next wave asks again.
        if failures and len(failures) == len(sizes):
            raise CouldNotFinish(f"The batch failed: {failures[0]}. If it was too large, set batch_size")
        return not self._open()

    async def _look_at(self, batch: str) -> tuple[int, str]:
        """Gives the number of its requests that have finished, and why it failed if it did."""
        if batch.startswith(_UNCONFIRMED):
            doubt = f"A batch was being submitted at {batch.removeprefix(_UNCONFIRMED)}"
            raise CouldNotFinish(f"{doubt}, and the provider may have taken it. Cancel it there if so. {_ABANDON}")
        try:
            with self._service.batch_call():
                state = await self._service.state(batch)
                if not state.ended:
                    return state.done, ""
                replies = {id_: reply async for id_, reply in self._service.results(batch)}
        except LookupError as error:
            raise CouldNotFinish(
                f"The provider does not know {batch} ({error}). Is it the same key? {_ABANDON}"
            ) from None
        failure = state.failure
        lacking = Reply(fault=Fault.SERVICE, cause="the batch ended without it")
        slots = [] if failure else samples.batch_slots(self._store, batch)
        with self._store.writing():
            samples.add(self._store, [(slot, self._paid(replies.get(_id(slot), lacking))) for slot in slots])
            samples.close_batch(self._store, batch)
        return len(slots), failure

    def _paid(self, reply: Reply) -> Reply:
        grader = self._grader
        if reply.usage and grader.prices:
            reply = replace(reply, cost=grader.prices.of(reply.usage) * BATCH_DISCOUNT)
        grader.budget.charge(self._dearest, reply.charge(self._dearest))
        grader.paid(reply)
        return reply


def _id(slot: Slot) -> str:
    return f"{slot.request}-{slot.number}"
