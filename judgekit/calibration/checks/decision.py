"""How a metric is held against its threshold, and how such decisions combine."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import reduce
from typing import NamedTuple

import numpy as np

from judgekit.agreement.estimate import Bools, Estimate, Figure, Floats
from judgekit.calibration.outlook import Outlook, simulate

# With fewer independent groups the interval itself cannot be trusted.
MIN_GROUPS = 20
MIN_ITEMS = 20


class Status(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    INCONCLUSIVE = "inconclusive"
    NOT_APPLICABLE = "not_applicable"
    WAIVED = "waived"


@dataclass(frozen=True)
class Measure:
    """A metric and its thresholds."""

    name: str
    figure: Figure
    at_least: float | None = None
    at_most: float | None = None
    percent: bool = False
    range_within: tuple[float, float] | None = None
    """Where the bounds must lie for a pass, if that is wider than the thresholds, which then hold the value."""

    @property
    def missed(self) -> bool:
        """Whether the value itself is on the wrong side of a threshold."""
        if (value := self.figure.value) is None:
            return False
        return (self.at_least is not None and value < self.at_least) or (
            self.at_most is not None and value > self.at_most
        )

    @property
    def needs(self) -> str:
        style = ".0%" if self.percent else ".2f"
        if self.at_most is not None:
            wider = " with its bounds within {:.2f} to {:.2f}".format(*self.range_within) if self.range_within else ""
            return f"limit {'' if self.at_least is None else '±'}{self.at_most:{style}}{wider}"
        return "" if self.at_least is None else f"needs {self.at_least:{style}}"

    @property
    def reading(self) -> str:
        return self.figure.as_percent() if self.percent and isinstance(self.figure, Estimate) else str(self.figure)

    def __str__(self) -> str:
        return f"{self.name} {self.reading}, {self.needs}".removesuffix(", ")


@dataclass(frozen=True)
class Check:
    status: Status
    summary: str
    """What was found, as part of a sentence."""
    remedy: str = ""
    """For an inconclusive check: a sentence on what would settle it."""
    more_labels: int | None = None
    promising: bool = False
    """Every point estimate clears its bar, and no evidence is missing."""
    measures: tuple[Measure, ...] = ()
    thin: bool = False
    """It rests on so few items that even its point estimates say little."""
    needs_items: bool = False
    """It is a probe, which more items would settle even without labels."""
    more_labels_range: tuple[int, int | None] | None = None
    """Where `more_labels` is a forecast, the range that probably holds it. None is an end too far off to say."""
    waiting: Waiting | None = field(default=None, repr=False, compare=False)


class Sample(NamedTuple):
    """The evidence that would have to grow for an interval to shrink."""

    items: int
    groups: int
    risk: float
    noun: str = "labelled items"
    fewest: int = 0
    """A pass takes this many items."""


class Waiting(NamedTuple):
    """An open check that more of the same evidence may settle."""

    outlook: Outlook
    sample: Sample


def missing(summary: str, remedy: str, *measures: Measure, more_labels: int | None = None) -> Check:
    """Missing evidence is inconclusive, never a pass."""
    return Check(Status.INCONCLUSIVE, summary, remedy, more_labels, measures=measures)


def decide(measure: Measure, sample: Sample) -> Check:
    """Decide on the anytime bounds, so that too few labels can neither pass nor fail, however often one looks."""
    figure, summary = measure.figure, str(measure)
    if not isinstance(figure, Estimate):
        more = max(MIN_GROUPS - sample.groups, 0) or None
        return missing(summary, f"It needs more {sample.noun}, good and bad.", measure, more_labels=more)
    low = -math.inf if measure.at_least is None else measure.at_least
    high = math.inf if measure.at_most is None else measure.at_most
    lowest, highest = measure.range_within or (low, high)

    def outcome(value: Floats | float, lower: Floats | float, upper: Floats | float) -> tuple[Bools, Bools]:
        inside = np.logical_and(low <= value, value <= high) & (lowest <= lower) & (upper <= highest)
        return np.asarray(inside), np.asarray(np.logical_or(upper < low, lower > high))

    passes, fails = outcome(figure.value, figure.low, figure.high)
    if sample.groups >= MIN_GROUPS:
        if passes and sample.items >= sample.fewest:
            return Check(Status.PASS, summary, promising=True, measures=(measure,))
        if fails:
            return Check(Status.FAIL, summary, measures=(measure,))
    futures = simulate(figure, sample.groups, sample.risk, measure.name, up_to_one=measure.at_most is None)
    growth = max(MIN_GROUPS / sample.groups, sample.fewest / sample.items)
    promising, thin = low <= figure.value <= high, sample.items < MIN_ITEMS
    check = Check(Status.INCONCLUSIVE, summary, promising=promising, measures=(measure,), thin=thin)
    return _with_forecast(check, Waiting(Outlook(*outcome(*futures), sample.items).not_before(growth), sample))


def all_of(*checks: Check) -> Check:
    """Pass when all pass. The result has the words of the check that decides it, and the forecast of them all."""
    failed = [check for check in checks if check.status is Status.FAIL]
    open_ = [check for check in checks if check.status is Status.INCONCLUSIVE]
    doubtful = [check for check in open_ if not check.promising]
    if failed or not open_:
        deciding = (failed or checks)[0]
    else:
        deciding = (
            min(doubtful, key=lambda check: (check.needs_items, _effort(check)))
            if doubtful
            else max(open_, key=_effort)
        )
    deciding = _together(deciding, open_, operator.and_)
    return _with_measures(replace(deciding, thin=any(check.thin for check in open_)), checks)


def any_of(*checks: Check) -> Check:
    """Pass when one passes, and fail when all fail."""
    passed = [check for check in checks if check.status is Status.PASS]
    open_ = [check for check in checks if check.status is Status.INCONCLUSIVE]
    promising = [check for check in open_ if check.promising and not check.thin]
    deciding = min(promising, key=_effort) if promising and not passed else (passed or open_ or checks)[0]
    return _with_measures(_together(deciding, [check for check in open_ if not check.thin], operator.or_), checks)


def _with_measures(check: Check, parts: tuple[Check, ...]) -> Check:
    return replace(check, measures=tuple(measure for part in parts for measure in part.measures))


def _effort(check: Check) -> float:
    """In labels. A probe takes none, so a check that does is the one to speak of."""
    return 0 if check.needs_items else math.inf if check.more_labels is None else check.more_labels


def _together(deciding: Check, open_: list[Check], combine: Callable[[Outlook, Outlook], Outlook]) -> Check:
    """Return the deciding check with the forecast for all the open ones, were their evidence to grow alike."""
    others = [check.waiting.outlook for check in open_ if check.waiting and check is not deciding]
    if not deciding.waiting or not others:
        return deciding
    outlook, sample = deciding.waiting
    return _with_forecast(deciding, Waiting(reduce(combine, others, outlook), sample))


def _with_forecast(check: Check, waiting: Waiting) -> Check:
    forecast, sample = waiting.outlook.forecast(), waiting.sample
    if forecast is None:
        remedy = "That is so close to the threshold that more labels are unlikely to help: improve the judge."
        return replace(check, remedy=remedy, more_labels=None, more_labels_range=None, waiting=waiting)
    low, middle, high, passes = forecast
    remedy = f"About {middle:,} more {sample.noun} should settle it{'' if passes else ', likely as a rejection'}"
    if high is None:
        remedy += f" (probably {low:,} or more, and perhaps thousands)"
    elif low < high:
        remedy += f" (probably {low:,} to {high:,} more)"
    if sample.groups < MIN_GROUPS:
        what = "items" if sample.groups == sample.items else "groups of related items"
        remedy = f"A decision takes {MIN_GROUPS} {what}, and there are {sample.groups}. {remedy}"
    elif sample.items < sample.fewest:
        remedy = f"A pass takes {sample.fewest} items, and there are {sample.items}. {remedy}"
    return replace(check, remedy=f"{remedy}.", more_labels=middle, more_labels_range=(low, high), waiting=waiting)
