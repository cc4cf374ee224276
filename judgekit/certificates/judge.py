"""A judge that a harness can call."""

import asyncio
import os
import weakref
from collections.abc import Coroutine, Iterable, Iterator, Mapping
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Any

from judgekit.certificates.certificate import Certificate, ModelCall
from judgekit.certificates.check import insist_current, insist_on_source
from judgekit.core.errors import CouldNotFinish, InputError, listed
from judgekit.core.item import Item
from judgekit.formats.logs.blocks import undecoded
from judgekit.formats.reading.item_fields import as_item
from judgekit.judging import background
from judgekit.judging.costs import Budget, Prices, prices_of, prices_under
from judgekit.judging.live import LiveJudge
from judgekit.judging.messages import Provider
from judgekit.judging.runner import Caller, Runner
from judgekit.judging.sample_sets import Job, SampleSet
from judgekit.judging.settings import ReplyRule, RunSettings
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
    """A judge to grade items with, made by `judgekit.load`. It can be shared between threads, and pickled.

    A reply that cannot be had or read is a verdict with an `error`. What would fail every item, such as a bad key
    or a spent quota, raises `CouldNotFinish`.
    """

    def __init__(
        self,
        name: str,
        spec: JudgeSpec,
        calls: dict[str, ModelCall],
        folder: Path,
        provisional: dict[str, bool],
        certificate: Certificate | None,
    ) -> None:
        self.name, self.fingerprint, self.rubric = name, spec.fingerprint, spec.rubric
        self.dimensions, self.provisional, self.certificate = tuple(provisional), provisional, certificate
        self._calls, self._folder = calls, folder
        self._stand_in = stand_ins[-1] if stand_ins else None
        self._callers: dict[tuple[int, str], Caller] = {}
        self._budget, self._sharing = Budget(), 1

        def asked(own: JudgeSpec) -> JudgeSpec:
            used = tuple(prompt for prompt in own.prompts if provisional.keys() & prompt.dimensions)
            changes = {"prompts": used, "members": {name: asked(each) for name, each in own.members.items()}}
            return own.model_copy(update=changes | ({"reply": ReplyRule()} if self._stand_in and own.model else {}))

        spec = asked(spec)
        members = tuple(LiveJudge(member, own, calls[member].running) for member, own in spec.members.items())
        self._judge = LiveJudge(name, spec, RunSettings() if members else calls[name].running, members)
        for each in self._judge.called:
            if each.spec.function:
                self._caller(each)  # import the code now, while it is known to be what was certified

    def grade(self, item: Gradable) -> Verdicts:
        """Return a verdict for each of the judge's dimensions that fits the item.

        Raises:
            InputError: The item is malformed, or lacks a field that the judge was measured with.
        """
        return self.grade_many([self._checked(item)])[0]

    async def agrade(self, item: Gradable) -> Verdicts:
        """Return what `grade` does, in async code."""
        return (await self.agrade_many([self._checked(item)]))[0]

    def grade_many(self, items: Iterable[Gradable]) -> list[Verdicts]:
        """Grade a list or a DataFrame concurrently, and return the verdicts in order.

        A malformed item gets errors, so that it costs the others nothing.
        """
        return background.run(self._work(items, []))

    async def agrade_many(self, items: Iterable[Gradable]) -> list[Verdicts]:
        """Return what `grade_many` does, in async code."""
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(self._work(items, []), background.loop()))

    def grade_until_stopped(self, items: Iterable[Gradable]) -> tuple[list[Verdicts], CouldNotFinish | None]:
        """Return what `grade_many` does, and what stopped it, if anything: a cost cap, a bad key or a spent quota.

        The verdicts that had arrived by then are kept, and each other item has an empty dict.
        """
        results: list[Verdicts] = []
        try:
            return background.run(self._work(items, results)), None
        except CouldNotFinish as error:
            return results, error

    @property
    def has_prices(self) -> bool:
        """Whether it is known what its requests cost, as a cap needs."""
        return all(prices_of(each.spec.model, each.running.price) for each in self._judge.called)

    def limited(self, max_cost: float | Budget | None, sharing: int = 1) -> Judge:
        """Return a copy that spends at most `max_cost` dollars, as one of several that are `sharing` its concurrency.

        Raises:
            InputError: There is a cap, and the model's price is not known.
        """
        own = copy(self)
        own._budget, own._sharing = max_cost if isinstance(max_cost, Budget) else Budget(max_cost), sharing
        for each in self._judge.called:
            own._prices(each)
        return own

    def grade_claims(self, item: Gradable) -> list[tuple[Item, Verdicts]]:
        """Return each of an item's claims with its verdicts, for dimensions with `unit: claim`."""
        claims = self._as_item(item).claim_items()
        return list(zip(claims, self.grade_many(map(self._checked, claims)), strict=True))

    def __repr__(self) -> str:
        return f"<{'' if self.certificate else 'uncertified '}judge {self.name}: {', '.join(self.dimensions)}>"

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_callers": {}}

    def _as_item(self, given: Gradable) -> Item:
        with undecoded(self.certificate is not None and self.certificate.format == 1):
            return as_item(given)

    def _checked(self, given: Gradable) -> Item:
        item = self._as_item(given)
        if not item.gradable:
            keys = f" (its keys: {listed(given)})" if isinstance(given, Mapping) else ""
            raise InputError(f"The item has no output, output_a and output_b, or messages{keys}.")
        shapes = [self.rubric.by_name[name].shape for name in self.dimensions]
        if item.shape not in shapes:
            raise InputError(f"{self.name} grades {_SHAPES[shapes[0]]}, and this item is {_SHAPES[item.shape]}.")
        for field in self.certificate.lacking(item) if self.certificate else ():
            cause = f"{self.name} was measured with each item's {field}, and this has none."
            raise InputError(cause, "Give it one, or calibrate on items that have none.")
        return item

    def _work(self, items: Iterable[Gradable], results: list[Verdicts]) -> Coroutine[None, None, list[Verdicts]]:
        if isinstance(items, Mapping | str):
            raise InputError("grade_many takes a list of items.", "For one item, call grade.")
        if hasattr(items, "to_dict"):  # a DataFrame, which would give the names of its columns
            items = items.to_dict("records")
        if self.certificate:
            insist_current(self.certificate)
        return self._grade(list(items), results)

    async def _grade(self, items: list[Gradable], results: list[Verdicts]) -> list[Verdicts]:
        results += ({} for _ in items)
        places: list[int] = []
        unvoted: dict[int, list[SampleSet]] = {}

        def jobs() -> Iterator[Job]:
            for place, given in enumerate(items):
                try:
                    job = Job(self._checked(given), self._judge.spec)
                except InputError as error:
                    results[place] = dict.fromkeys(self.dimensions, Verdict(error=str(error)))
                else:
                    places.append(place)
                    yield job

        def vote() -> None:
            voted = verdicts_on(self.rubric, self.provisional, [*unvoted.values()], certified=bool(self.certificate))
            for place, verdicts in zip(unvoted, voted, strict=True):
                results[place] = {name: self._vouched(name, verdict) for name, verdict in verdicts.items()}
            unvoted.clear()

        def done(position: int, sample_sets: list[SampleSet]) -> None:
            unvoted[places[position]] = sample_sets
            if len(unvoted) == VOTED_TOGETHER:
                vote()

        runner = Runner(self._judge, {each.name: self._caller(each) for each in self._judge.called})
        try:
            await runner.grade_each(jobs(), len(items), done=done)
        finally:
            vote()
        return results

    def _vouched(self, dimension: str, verdict: Verdict) -> Verdict:
        """Return the verdict, as not certified if its level is one that the labels hardly held."""
        levels = self.certificate.dimensions[dimension].levels if self.certificate else None
        measured = levels is None or verdict.value is None or verdict.word in levels
        return verdict if measured else replace(verdict, certified=False)

    def _prices(self, judge: LiveJudge) -> Prices | None:
        if self._budget.cap is None:
            return None
        return prices_under(self._budget, judge.spec.model, judge.running.price, judge.name)

    def _caller(self, judge: LiveJudge) -> Caller:
        """Return this process's caller. After a bad key or a spent quota it starts over, as that may be mended."""
        key = os.getpid(), judge.name
        if key not in self._callers or self._callers[key].sender.stopped:
            if self.certificate:
                insist_on_source(self.certificate, self._folder)
            stand_in = self._stand_in if judge.spec.model else None
            caller = Caller(judge, self._folder, stand_in, None if stand_in else self._calls[judge.name].served_by)
            caller.budget, caller.prices = self._budget, self._prices(judge)
            caller.workers = max(caller.workers // self._sharing, 1)
            weakref.finalize(caller, background.close, caller.sender.provider, key[0])
            self._callers[key] = caller
        return self._callers[key]
