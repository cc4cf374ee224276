"""What every adapter does: load the judge, show it the item as it was measured, and turn each verdict into a score."""

import asyncio
import warnings
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from judgekit.certificates.judge import Gradable
from judgekit.certificates.load import load
from judgekit.core.answers import Answer
from judgekit.core.arguments import PathName
from judgekit.core.errors import InputError, listed, quoted
from judgekit.core.item import Item
from judgekit.formats.logs.messages import Message
from judgekit.formats.reading.item_fields import as_item
from judgekit.judging import background
from judgekit.judging.verdict import Verdict
from judgekit.release.needs import missing_fields

Names = str | Sequence[str] | None

UNKNOWN, NOT_APPLICABLE, ERROR = Answer.UNKNOWN.word, Answer.NOT_APPLICABLE.word, Answer.ERROR.word


@dataclass(frozen=True)
class DimensionScore:
    """A verdict as harnesses count it. Unknown, n/a and an error have neither a score nor a pass."""

    word: str
    """The value, or one of those three."""
    reason: str
    score: float | None = None
    passed: bool | None = None

    @property
    def undecided(self) -> bool:
        return self.word in (UNKNOWN, ERROR)

    def __str__(self) -> str:
        return f"{self.word}. {self.reason}" if self.reason else self.word


Scores = dict[str, DimensionScore]


class CaseScorer:
    """Scores a harness's cases with a certified judge. It raises `NotCertified` when made, before anything is spent."""

    def __init__(self, certificate: PathName, dimensions: Names, provisional: bool, *, items: bool = False) -> None:
        """With `items` the user writes whole items, which may be pairs. Other harnesses have one output at a time."""
        self._takes_items = items
        self.judge = judge = load(certificate, dimensions=dimensions, provisional=provisional)
        self.fields = (*judge.certificate.fields, *judge.certificate.needs) if judge.certificate else ()
        every = {name: judge.rubric.by_name[name] for name in judge.dimensions}
        self.dimensions = {name: each for name, each in every.items() if items or each.shape != "pair"}
        if not self.dimensions or (dimensions and len(self.dimensions) < len(every)):
            raise InputError(f"{judge.name} compares two outputs, and this harness grades one at a time.")
        if not dimensions and (left_out := [name for name in judge.rubric.by_name if name not in every]):
            way_out = "Name the dimensions that you want, and this warning goes"
            warnings.warn(f"{judge.name} is not certified on {listed(left_out)}. {way_out}.", stacklevel=3)

    @property
    def version(self) -> str:
        return f"{self.judge.name} {self.judge.fingerprint}"

    def item(self, messages: list[Message], given: Mapping[str, Any], own: Mapping[str, Any] | None = None) -> Item:
        """Return the item that the judge is shown for a case. It always has the whole transcript.

        Args:
            given: What the harness knows of the case. Only the fields that the judge was measured with are taken: a
                reference answer that it never saw then would make it another judge.
            own: The user's own fields, which are taken as they are.
        """
        whole, wanted = Item("", messages=messages), self.fields or ("input", "output", *given)
        fields = {"input": whole.asked, "output": whole.answer or "", **given}
        fields = {name: value for name, value in fields.items() if name in (*wanted, "claims")}
        if "messages" in wanted or "output" not in wanted or len(messages) != 2 or not whole.is_one_exchange:
            fields["messages"] = messages
        return as_item(fields | dict(own or {}))

    def start(self, item: Gradable) -> Future[Scores]:
        """Start grading the item on the judges' own event loop, and return the future of its scores."""
        return asyncio.run_coroutine_threadsafe(self._score(as_item(item)), background.loop())

    async def score(self, item: Gradable) -> Scores:
        """Return the item's score on each dimension."""
        return await asyncio.wrap_future(self.start(item))

    async def _score(self, item: Item) -> Scores:
        shapes = {each.shape for each in self.dimensions.values()}
        by_claim = "claim" in shapes and item.shape == "single"
        claims = item.claim_items() if by_claim else []
        whole = {}
        if item.shape in shapes or not by_claim:
            whole = self._ungraded(item) or await self.judge.agrade(item)
        ungraded = list(map(self._ungraded, claims))
        rest = iter(await self.judge.agrade_many(c for c, errors in zip(claims, ungraded, strict=True) if not errors))
        graded = [errors or next(rest) for errors in ungraded]
        marks = {name: _scored(whole[name]) for name in self.dimensions if name in whole}
        for name, dimension in self.dimensions.items():
            if by_claim and dimension.shape == "claim":
                marks[name] = _over_claims(
                    [(claim, _scored(each[name])) for claim, each in zip(claims, graded, strict=True)]
                )
        return marks

    def _ungraded(self, item: Item) -> dict[str, Verdict]:
        """Return an error for each dimension if the item lacks a field that the judge needs, else nothing."""
        names = [name for name, dimension in self.dimensions.items() if dimension.shape == item.shape]
        if not (missing := missing_fields(self.judge, item)):
            return {}
        cause = f"not graded: {self.judge.name} was measured with each item's {listed(missing)}, and this has none."
        remedy = f'Put it in the case\'s metadata, or give it with fields=lambda case: {{"{missing[0]}": …}}.'
        return dict.fromkeys(names, Verdict(error=f"{cause} {'Add it to the item.' if self._takes_items else remedy}"))


def summary(marks: Scores) -> str:
    """Return a line for each dimension, with its verdict and the reason."""
    return "\n".join(f"{name}: {mark}" for name, mark in marks.items())


def objections(marks: Scores) -> Scores:
    """Return the scores that keep an item from passing: failures, unknown and errors."""
    return {name: mark for name, mark in marks.items() if mark.undecided or mark.passed is False}


def insist_on_a_pass_mark(scorer: CaseScorer) -> None:
    """Refuse a judge that can fail nothing, since an assertion would then always hold."""
    if all(each.pass_mark is None for each in scorer.dimensions.values()):
        raise InputError(f"Nothing can fail {listed(scorer.dimensions)}: give it a pass_at in the rubric.")


def _scored(verdict: Verdict) -> DimensionScore:
    reason = ("(Provisional) " if verdict.provisional else "") + (verdict.error or verdict.explanation)
    return DimensionScore(verdict.word, reason, verdict.score, verdict.passed)


def _over_claims(claims: list[tuple[Item, DimensionScore]]) -> DimensionScore:
    """Return the mean of the claims' scores. One failed claim fails the item; else an undecided one leaves it so."""
    failed = [(claim, mark) for claim, mark in claims if mark.passed is False]
    undecided = [(claim, mark) for claim, mark in claims if mark.undecided]
    graded = [mark for _, mark in claims if mark.word not in (UNKNOWN, NOT_APPLICABLE, ERROR)]
    reason = " ".join(f"{quoted(claim.output, 200)}: {mark}" for claim, mark in [*failed, *undecided][:5])
    if not failed and (undecided or not graded):
        return DimensionScore(
            min((mark.word for _, mark in undecided), default=NOT_APPLICABLE if claims else UNKNOWN), reason
        )
    scores = [mark.score for mark in graded if mark.score is not None]
    passed = None if graded[0].passed is None else not failed
    word = {True: "pass", False: "fail", None: listed(dict.fromkeys(mark.word for mark in graded))}[passed]
    return DimensionScore(word, reason or f"Over {len(graded):,} claims.", fmean(scores) if scores else None, passed)
