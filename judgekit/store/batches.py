"""Grading through a provider's Batch API. Each batch is on record, so that none is paid for twice."""

import asyncio
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import UTC, datetime

from judgekit.core.errors import CouldNotFinish
from judgekit.core.remedies import Option
from judgekit.judging.costs import BATCH_DISCOUNT
from judgekit.judging.messages import Fault, Reply, TryAgain
from judgekit.judging.providers.service import Service
from judgekit.judging.runner import Runner
from judgekit.judging.sample_sets import Job, SampleSet
from judgekit.store import samples
from judgekit.store.caller import StoredCaller
from judgekit.store.samples import Slot

# Well under both providers' limits of 200 and 256 MB, since a batch is built in memory.
MAX_BYTES = 30_000_000

FIRST_PAUSE, LONGEST_PAUSE = 0.5, 60
_LOST_LOOKS = 10
_UNCONFIRMED = "unconfirmed "
_ABANDON = t"To give up on the open batches and ask again, add {Option('abandon_batches')}."


class Batches:
    """A first wave asks for the samples that are always drawn, and a second for the rest where those disagree."""

    def __init__(self, runner: Runner[StoredCaller], jobs: Callable[[], Iterator[Job]]) -> None:
        self._runner, self._caller, self._jobs = runner, runner.callers[runner.judge.name], jobs
        self._store, self._name = self._caller.cache.store, runner.judge.name
        self._dearest = 0.0

    def run(self, *, wait: bool) -> None:
        """Collect what has ended and submit what is missing. With `wait`, go on until nothing is."""
        try:
            self._runner.run(self._waves(wait))
        except CouldNotFinish as error:
            raise self._caller.stopped(error) from None

    async def _waves(self, wait: bool) -> None:
        # Only a run that starts afresh retries failed samples, or one that kept failing would never end.
        retry = not self._open()
        while await self._collect(wait) and await self._submit(retry):
            retry = False
            if not wait:
                break
        self._caller.summary.open_batches = len(self._open())
        for job in self._jobs():
            if sample_sets := self._caller.cache.finished(job):
                self._caller.summary.count(job, sample_sets)

    @property
    def _service(self) -> Service:
        provider = self._caller.sender.provider
        assert isinstance(provider, Service)
        return provider

    def _open(self) -> list[str]:
        return samples.open_batches(self._store, self._name, self._caller.judge.spec.fingerprint)

    async def _submit(self, retry: bool) -> bool:
        """Submit as much as the budget is sure to cover, and return whether there was anything."""
        caller, held, size = self._caller, 0.0, 0
        bodies: dict[str, bytes] = {}
        slots: list[Slot] = []
        for slot, drawn in self._wanted(retry):
            if caller.prices and caller.budget.cap is not None:
                most = caller.prices.at_most(drawn.request) * BATCH_DISCOUNT
                if not caller.budget.fits(held + most):
                    if not held:
                        raise caller.budget.exhausted(most)
                    break
                held, self._dearest = held + most, max(self._dearest, most)
            limit = min(self._service.batch_requests, caller.judge.running.batch_size or self._service.batch_requests)
            if slots and (len(slots) == limit or size + len(drawn.request.body) > MAX_BYTES):
                await self._send(bodies, slots)
                bodies, slots, size = {}, [], 0
            bodies[_id(slot)] = drawn.request.body
            slots.append(slot)
            size += len(drawn.request.body)
        if slots:
            await self._send(bodies, slots)
        return bool(slots)

    def _wanted(self, retry: bool) -> Iterator[tuple[Slot, SampleSet]]:
        cache, seen = self._caller.cache, set()
        for job in self._jobs():
            for restored in cache.restored(job):
                drawn, failed, _ = restored
                for number, reply in () if retry else failed.items():
                    drawn.add(number, reply)
                wanted = drawn.wanted(cache.judge.running.early_stop)
                if wanted and drawn.request.key not in seen:
                    seen.add(drawn.request.key)
                    second_wave = len(drawn.samples) >= job.spec.always_drawn
                    yield from (
                        (cache.slot(job, restored, number), drawn)
                        for number in (drawn.wanted(False) if second_wave else wanted)
                    )

    async def _send(self, bodies: dict[str, bytes], slots: list[Slot]) -> None:
        """Record a batch, then submit it once: if only the answer is lost, the batch is still paid for."""
        service, intent = self._service, f"{_UNCONFIRMED}{datetime.now(UTC):%Y-%m-%d %H:%M:%S} UTC"
        samples.open_batch(self._store, intent, slots)
        try:
            with service.batch_call():
                batch = await service.submit(bodies)
        except (TryAgain, LookupError, CouldNotFinish) as error:
            if not (isinstance(error, TryAgain) and error.billed):
                samples.close_batch(self._store, intent)
            raise CouldNotFinish(f"A batch could not be submitted: {str(error).removesuffix('.')}.") from None
        with self._store.writing():
            samples.close_batch(self._store, intent)
            samples.open_batch(self._store, batch, slots)
        self._runner.stage = f"submitted {batch}", len(slots), len(slots)

    async def _collect(self, wait: bool) -> bool:
        """Store what has ended, and return whether nothing is left open."""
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
                if (lost := lost + 1) > (_LOST_LOOKS if wait else 0):
                    raise CouldNotFinish(f"The batches cannot be reached, and stay open: {error}.") from None
            if sizes:
                self._runner.stage = "waiting for batches", sum(done.values()), sum(sizes.values())
            if not wait or not self._open():
                break
            await asyncio.sleep(pause)
            pause = min(pause * 1.5, LONGEST_PAUSE)
        # Where others got through, a refusal is most likely a full queue, and the next wave asks again.
        if failures and len(failures) == len(sizes):
            raise CouldNotFinish(f"The batch failed: {failures[0]}.", "If it was too large, set batch_size.")
        return not self._open()

    async def _look_at(self, batch: str) -> tuple[int, str]:
        """Store a batch if it has ended. Return how many of its requests have finished, and why it failed."""
        if batch.startswith(_UNCONFIRMED):
            doubt = f"A batch was being submitted at {batch.removeprefix(_UNCONFIRMED)}"
            raise CouldNotFinish(f"{doubt}, and the provider may have taken it. Cancel it there if so.", _ABANDON)
        try:
            with self._service.batch_call():
                state = await self._service.state(batch)
                if not state.ended:
                    return state.done, ""
                replies = {id_: reply async for id_, reply in self._service.results(batch)}
        except LookupError as error:
            raise CouldNotFinish(
                f"The provider does not know {batch} ({error}). Is it the same key?", _ABANDON
            ) from None
        failure = state.failure
        lacking = Reply(fault=Fault.SERVICE, cause="the batch ended without it")
        slots = [] if failure else samples.batch_slots(self._store, batch)
        with self._store.writing():
            samples.add(self._store, [(slot, self._paid(replies.get(_id(slot), lacking))) for slot in slots])
            samples.close_batch(self._store, batch)
        return len(slots), failure

    def _paid(self, reply: Reply) -> Reply:
        caller = self._caller
        if reply.usage and caller.prices:
            reply = replace(reply, cost=caller.prices.of(reply.usage) * BATCH_DISCOUNT)
        caller.budget.charge(self._dearest, reply.charge(self._dearest))
        caller.summary.paid(reply)
        return reply


def _id(slot: Slot) -> str:
    return f"{slot.request}-{slot.number}"
