"""A judge that a harness can call."""

import asyncio
import os
import weakref
from collections.abc import Iterable, Mapping
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import Any

from judgekit.certificates.certificate import Certificate, ModelCall
from judgekit.certificates.check import insist_current, insist_on_source
from judgekit.core.errors import InputError, listed
from judgekit.core.item import Item
from judgekit.formats.reading.item_fields import as_item
from judgekit.judging import background
from judgekit.judging.blending import blended
from judgekit.judging.messages import Provider, Reply
from judgekit.judging.providers import concurrency_of, open_provider
from judgekit.judging.sample_sets import SampleSet, complete, from_model, polls_of, together
from judgekit.judging.sender import Sender
from judgekit.judging.settings import ReplyRule
from judgekit.judging.spec import JudgeSpec
from judgekit.judging.verdict import VOTED_TOGETHER, Verdict, verdicts_on

Gradable = Item | Mapping[str, Any]
Verdicts = dict[str, Verdict]

stand_ins: list[Provider] = []
"""The last of these answers in place of the model, for the judges that are loaded while it is here."""

_SHAPES = {
    "single": "an output or a transcript",
    "pair": "a pair (output_a, output_b)",
    "claim": "claims (grade_claims)",
}


class Judge:
    """Made by `judgekit.load`. It can be shared between threads, and pickled for other processes.

    A reply that cannot be had or read is a verdict with an `error`. What would fail every item, such as a bad key
    or a spent quota, raises `CouldNotFinish`.
    """

    def __init__(
        self,
        name: str,
        spec: JudgeSpec,
        voices: dict[str, ModelCall],
        folder: Path,
        provisional: dict[str, bool],
        certificate: Certificate | None,
    ) -> None:
        self.name, self.fingerprint, self.rubric = name, spec.fingerprint, spec.rubric
        self.dimensions = tuple(provisional)
        self.certificate = certificate
        self._spec, self._voices, self._folder, self.provisional = spec, voices, folder, provisional
        self._stand_in = stand_ins[-1] if stand_ins else None
        self._senders: dict[tuple[int, str], Sender] = {}
        self._asked: dict[str, JudgeSpec] = {}
        for voice, own in (spec.members or {name: spec}).items():
            used = tuple(prompt for prompt in own.prompts if provisional.keys() & prompt.dimensions)
            self._asked[voice] = own.model_copy(
                update={"prompts": used} | ({"reply": ReplyRule()} if self._stand_in else {})
            )
            if own.function:
                self._sender(voice)  # import the code now, while it is known to be what was certified

    def grade(self, item: Gradable) -> Verdicts:
        """A verdict for each of the judge's dimensions that fits the item. A malformed item raises `InputError`."""
        return _awaited(self._start([self._checked(item)]))[0]

    async def agrade(self, item: Gradable) -> Verdicts:
        return (await asyncio.wrap_future(self._start([self._checked(item)])))[0]

    def grade_many(self, items: Iterable[Gradable]) -> list[Verdicts]:
        """Concurrently, and in order. A malformed item gets errors, so that it costs the others nothing."""
        return _awaited(self._start(items))

    async def agrade_many(self, items: Iterable[Gradable]) -> list[Verdicts]:
        return await asyncio.wrap_future(self._start(items))

    def grade_claims(self, item: Gradable) -> list[tuple[Item, Verdicts]]:
        """For dimensions with `unit: claim`: each of the item's claims, with its verdicts."""
        claims = as_item(item).claim_items()
        return list(zip(claims, _awaited(self._start(map(self._checked, claims))), strict=True))

    def __repr__(self) -> str:
        return f"<{'' if self.certificate else 'uncertified '}judge {self.name}: {', '.join(self.dimensions)}>"

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_senders": {}}

    def _checked(self, given: Gradable) -> Item:
        item = as_item(given)
        if not item.gradable:
            keys = f" (its keys: {listed(given)})" if isinstance(given, Mapping) else ""
            raise InputError(f"The item has no output, output_a and output_b, or messages{keys}.")
        shapes = [self.rubric.by_name[name].shape for name in self.dimensions]
        if item.shape not in shapes:
            raise InputError(f"{self.name} grades {_SHAPES[shapes[0]]}, and this item is {_SHAPES[item.shape]}.")
        for field in self.certificate.needs if self.certificate else ():
            if getattr(item, field) is None:
                way_out = "Give it one, or calibrate on items that have none"
                raise InputError(f"{self.name} was measured with each item's {field}, and this has none. {way_out}.")
        return item

    def _start(self, items: Iterable[Gradable]) -> Future[list[Verdicts]]:
        if isinstance(items, Mapping | str):
            raise InputError("grade_many takes a list of items. For one item, call grade.")
        if hasattr(items, "to_dict"):  # a DataFrame, which would give the names of its columns
            items = items.to_dict("records")
        if self.certificate:
            insist_current(self.certificate)
        return asyncio.run_coroutine_threadsafe(self._grade(list(items)), background.loop())

    async def _grade(self, items: list[Gradable]) -> list[Verdicts]:
        results: list[Verdicts] = [{} for _ in items]
        waiting, senders = enumerate(items), {voice: self._sender(voice) for voice in self._asked}
        unvoted: dict[int, list[SampleSet]] = {}

        async def draw(voice: str, poll: SampleSet, _: int) -> Reply:
            reply, served_by = await senders[voice].send(poll.request), self._voices[voice].served_by
            return (
                reply
                if served_by is None or senders[voice].provider is self._stand_in
                else from_model(reply, served_by)
            )

        async def work() -> None:
            for position, given in waiting:
                try:
                    item = self._checked(given)
                except InputError as error:
                    results[position] = dict.fromkeys(self.dimensions, Verdict(error=str(error)))
                    continue
                polls, aligned = (
                    {voice: polls_of(spec, item) for voice, spec in self._asked.items()},
                    bool(self._spec.members),
                )
                await together(
                    [
                        complete(own, partial(draw, voice), self._voices[voice].running.early_stop and not aligned)
                        for voice, own in polls.items()
                    ]
                )
                unvoted[position] = blended(self._spec, item, polls) if aligned else polls[self.name]
                if len(unvoted) == VOTED_TOGETHER:
                    self._vote(unvoted, results)

        workers = max(concurrency_of(spec, self._voices[voice].running) for voice, spec in self._asked.items())
        await together([work() for _ in range(min(workers, len(items)))])
        self._vote(unvoted, results)
        return results

    def _vote(self, unvoted: dict[int, list[SampleSet]], results: list[Verdicts]) -> None:
        voted = verdicts_on(self.rubric, self.provisional, [*unvoted.values()], certified=self.certificate is not None)
        for position, verdicts in zip(unvoted, voted, strict=True):
            results[position] = verdicts
        unvoted.clear()

    def _sender(self, voice: str) -> Sender:
        """This process's. After a bad key or a spent quota the next call starts over, since it may have been mended."""
        key, spec, running = (os.getpid(), voice), self._asked[voice], self._voices[voice].running
        if key not in self._senders or self._senders[key].stopped:
            if self.certificate:
                insist_on_source(self.certificate, self._folder)
            provider = self._stand_in if self._stand_in and spec.model else open_provider(spec, running, self._folder)
            self._senders[key] = Sender(provider, concurrency_of(spec, running))
            weakref.finalize(self._senders[key], background.close, provider, key[0])
        return self._senders[key]


def _awaited(future: Future[list[Verdicts]]) -> list[Verdicts]:
    try:
        return future.result()
    finally:
        future.cancel()  # after Ctrl-C, send no more
