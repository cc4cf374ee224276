"""What `align` found, as objects, as text and as JSON."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any

from judgekit.agreement.estimate import Estimate, Figure
from judgekit.core.errors import counted, listed
from judgekit.core.remedies import Advice, in_python, worded
from judgekit.improve.fits import AS_IT_IS, Fitted
from judgekit.improve.gains import Gain
from judgekit.improve.search import Candidate
from judgekit.judging.costs import dollars


@dataclass(frozen=True)
class Aligned:
    """A candidate, with its verdicts on all of a study's items."""

    candidate: Candidate
    fitted: dict[str, Fitted]
    raw: dict[str, Fitted]
    """On each dimension, the best of the user's judges that it is made of, as it is."""

    @property
    def members(self) -> list[str]:
        """The user's judges that it is made of."""
        return [each.origin for each in self.candidate.sources]

    @property
    def helps(self) -> bool:
        """Whether it is other than one of the user's judges."""
        return self.candidate.helps

    def to_dict(self) -> dict[str, Any]:
        dimensions = {
            name: {"method": each.method, "before": self.raw[name].agreement, "after": each.agreement}
            for name, each in self.fitted.items()
        }
        return {"members": self.members, "helps": self.helps, "dimensions": dimensions}


@dataclass(frozen=True)
class Cost:
    """What a judge takes to run. A figure is None where it is not known."""

    samples: int
    """The most that it draws for a verdict."""
    dollars_per_1000: float | None
    median_seconds: float | None

    def __str__(self) -> str:
        price = "" if self.dollars_per_1000 is None else f"{dollars(self.dollars_per_1000)} for 1,000 items"
        time = "" if self.median_seconds is None else f"{self.median_seconds:.1f} s an item"
        return ", ".join(filter(None, [price, time, counted(self.samples, "sample")]))


@dataclass(frozen=True)
class Threshold:
    """Scores from `at` up get `label`, and lower ones the other label."""

    at: float
    label: str


@dataclass(frozen=True)
class Recommendation:
    """The judge to use on some dimensions, and what it gains over the best of the user's own."""

    judge: str
    baseline: str
    """The user's judge that it is compared with. Where no change is recommended, it is usually `judge` itself."""
    aligned: Aligned
    dimensions: dict[str, Gain]
    gain: Figure
    """The mean over the dimensions, on items that had no part in the choice or the fit."""
    thresholds: dict[str, Threshold]
    items: int
    from_scores: bool
    """The baseline gives scores, so it is compared as cut in the middle of their range."""
    cost: Cost | None = None
    cost_before: Cost | None = None
    prompt: str | None = None
    """The file that holds a rewritten prompt. Its diff is beside it, with the suffix .diff."""

    @property
    def changes(self) -> list[str]:
        """What was done to the user's judges, in words."""
        sources, fitted = self.aligned.candidate.sources, self.aligned.fitted
        methods = dict.fromkeys(each.method for each in fitted.values() if each.method != AS_IT_IS)
        if not sources[1:]:
            return [*sources[0].changes, *methods]
        jurors = (f"{each.origin} ({', '.join(each.changes)})" if each.changes else each.origin for each in sources)
        return [f"a jury of {listed(jurors)}", *methods]

    def lines(self) -> Iterator[str]:
        """Yield the recommendation as text."""
        if changed := self.aligned.helps:
            yield f"Use {self.judge} in place of {self.baseline}: {'; '.join(self.changes)}."
        elif self.judge != self.baseline:
            yield f"Use {self.judge}, which is certified. No further judge was made."
            return
        else:
            yield f"Use {self.judge} as it is. No change gained more than luck would on {counted(self.items, 'item')}."
        for name, each in self.dimensions.items():
            text = f"{each.metric} {each.before}"
            if changed and each.before.value is not None and each.after.value is not None:
                text = f"{each.metric} {each.before.value:z.2f} to {each.after.value:z.2f}, a gain of {each.gain}"
            elif changed:
                text = f"{each.metric} {each.after}"
            if each.errors_before is not None:
                text += f"; errors {each.errors_before:.0%}{f' to {each.errors_after:.0%}' * changed}"
            cut = self.thresholds.get(name)
            yield f"  {name}: {text}{f'; {cut.label} from {cut.at:g} up' if cut else ''}"
        if changed and len(self.dimensions) > 1:
            yield f"  Mean gain: {self.gain}"
        if self.cost:
            yield f"  Cost: {self.cost}{f'. Before: {self.cost_before}' * changed}"
        if self.prompt:
            yield f"  Prompt: {self.prompt}, with a .diff beside it"
        if changed:
            unsure = not isinstance(self.gain, Estimate) or self.gain.low <= 0 < self.gain.value
            yield (
                f"  Cross-validated by group on {counted(self.items, 'item')}, the choice included, with 90% intervals."
                + f" {self.baseline} is taken as cut in the middle." * self.from_scores
                + " The gain may be luck." * unsure
            )

    def to_dict(self) -> dict[str, Any]:
        dimensions = {
            name: {"method": self.aligned.fitted[name].method, **asdict(each)}
            | {"threshold": asdict(self.thresholds[name]) if name in self.thresholds else None}
            for name, each in self.dimensions.items()
        }
        return {
            "judge": self.judge,
            "baseline": self.baseline,
            "members": self.aligned.members,
            "changes": self.changes,
            "gain": asdict(self.gain),
            "dimensions": dimensions,
            "cost": self.cost and asdict(self.cost),
            "cost_before": self.cost_before and asdict(self.cost_before),
            "prompt": self.prompt,
        }


@dataclass(frozen=True, repr=False)
class Alignment:
    """What to use, and all that was tried."""

    recommendations: list[Recommendation]
    """One, unless the judges grade separate dimensions. Then there is one for each set of dimensions."""
    judges: dict[str, Aligned]
    """The best that was fitted for each judge, and the jury, whether or not they are recommended."""
    candidates: list[Candidate]
    notes: list[str] = field(default_factory=list)
    """What could not be tried, and what became of the judges of an earlier alignment."""
    spent: float = 0
    next_step: str = ""

    @property
    def recommendation(self) -> Recommendation:
        """The first of the recommendations, which is usually the only one."""
        return self.recommendations[0]

    def lines(self, *, details: bool = False) -> list[str]:
        """Return the recommendations and the next step as text; with `details`, the other candidates too."""
        lines = [line for each in self.recommendations for line in each.lines()]
        if details:
            lines.append("\nTried, with their agreement with single experts. Picking the best of these flatters it:")
            lines += (f"  {each['agreement']:z5.2f}  {_described(each)}" for each in self._tried)
        lines += [*[""] * bool(self.notes), *self.notes, *[f"Spent {dollars(self.spent)}."] * bool(self.spent)]
        return [*lines, Advice(t"\nNext: {self.next_step}")] if self.next_step else lines

    def to_dict(self) -> dict[str, Any]:
        """Return what `judgekit align --json` prints."""
        return {
            "recommendation": self.recommendation.to_dict(),
            "other_recommendations": [each.to_dict() for each in self.recommendations[1:]],
            "judges": {name: judge.to_dict() for name, judge in self.judges.items()},
            "candidates": self._tried,
            "notes": self.notes,
            "spent": self.spent,
        }

    def __repr__(self) -> str:
        return "\n".join(worded(line, in_python) for line in self.lines())

    @property
    def _tried(self) -> list[dict[str, Any]]:
        return [
            {
                "members": [source.origin for source in each.sources],
                "changes": [change for source in each.sources for change in source.changes],
                "methods": {name: own.method for name, own in each.fitted.items()},
                "agreement": each.agreement,
            }
            for each in self.candidates
        ]


def _described(tried: dict[str, Any]) -> str:
    methods = [each for each in dict.fromkeys(tried["methods"].values()) if each != AS_IT_IS]
    return f"{' + '.join(tried['members'])}: {'; '.join([*tried['changes'], *methods]) or AS_IT_IS}"
