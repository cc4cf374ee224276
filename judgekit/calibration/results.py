"""What a calibration found. Every form of the report is made from these."""

from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from judgekit.agreement.classes import ClassRates
from judgekit.agreement.estimate import Estimate, Figure
from judgekit.calibration.dev_slices import DevSlice
from judgekit.calibration.gate import Decision
from judgekit.calibration.review import ReviewCurve
from judgekit.calibration.scores import ScoreResult
from judgekit.core.rendering import Section
from judgekit.core.scale import Kind
from judgekit.core.thresholds import CheckName, Thresholds
lazy from judgekit.calibration.disagreements import Misses

A_LONGER, B_LONGER = "a is longer", "b is longer"


class Exclusion(StrEnum):
    """Why an item is not among those that a judge is compared on."""

    NO_LABEL = "no label"
    STALE = "stale labels only"
    MODEL_LABELS = "a model's labels only"
    HAND_PICKED = "picked by hand"
    DEV = "in the dev split"
    TIE = "experts tie"
    EXPERTS_UNSURE = "experts said unknown or n/a"
    NO_VERDICT = "no verdict"
    ERROR = "judge error"
    FLIPPED = "judge flipped with the order"
    UNKNOWN = "judge unknown"
    NOT_APPLICABLE = "judge said n/a"


@dataclass(frozen=True)
class ExpertResult:
    """The experts on one dimension."""

    alpha: Figure
    fleiss_kappa: Figure
    raw_agreement: Figure
    disagree: bool
    summary: str
    items: int
    """Items with a reference."""
    origins: dict[str, int]
    against_the_rest: dict[str, Figure]
    labels_left_out: dict[str, int]


@dataclass(frozen=True)
class ConfusionTable:
    """The reference in rows, the judge in columns. Scores are cut into five bands."""

    levels: list[str]
    counts: list[list[int]]
    classes: dict[str, ClassRates]


@dataclass(frozen=True)
class PassFail:
    """How often the judge passes what the experts pass, and fails what they fail."""

    sensitivity: Figure
    specificity: Figure


@dataclass(frozen=True)
class Consistency:
    """How well a judge's samples agree with each other."""

    alpha: Figure
    unanimous: int
    items: int


@dataclass(frozen=True)
class LengthHalf:
    """The mean grade of the shorter or the longer outputs, from 0 (worst, or a) to 1 (best, or b)."""

    name: str
    items: int
    experts: float
    judge: float


@dataclass(frozen=True)
class Disagreement:
    item_id: str
    reference: str
    verdict: str
    labels: dict[str, str]
    notes: list[str]
    explanation: str


@dataclass(frozen=True)
class CheckExample:
    """An item that shows why a check failed."""

    item_id: str
    finding: str
    """What the judge did on it, as a sentence."""
    details: list[Section]
    """What was added to it, and the reasons given."""


@dataclass(frozen=True)
class JudgeResult(Decision):
    """One judge on one dimension."""

    graded: bool
    """The judge gave some verdict on this dimension, if only an error."""
    n: int
    agreement: Figure
    """What the gate holds against `min_agreement`. The dimension's `coefficient` names it."""
    agreement_90: Figure
    """The same with a 90% interval, in place of the anytime bounds that decide."""
    kappa: Figure
    weighted_kappa: Figure
    alpha: Figure
    raw_agreement: Figure
    ac1: Figure
    rank_correlation: Figure
    order_consistency: Figure
    self_consistency: Consistency | None
    confusion: ConfusionTable | None
    pass_fail: PassFail | None
    orders: dict[str, int]
    by_length: list[LengthHalf]
    exclusions: dict[Exclusion, int]
    """How many items with a label or a verdict are not in `n`, by reason."""
    off_scale: dict[str, int]
    """The commonest answers that were not on the scale."""
    errors: dict[str, int]
    """The commonest causes of the samples that were errors."""
    answered_where_experts_could_not: int
    disagreements: list[Disagreement]
    """The ten worst of those that may be shown."""
    misses: Misses = field(repr=False, compare=False)
    """All of them, for the page."""
    review: ReviewCurve | None = None
    """Its agreement if experts review part of its work."""
    score: ScoreResult | None = None
    """Where it gives a score and the experts one of two labels."""
    dev_slices: list[DevSlice] = field(default_factory=list)
    """How it does on dev and on each failure mode, where there are modes or dev is all there is."""
    examples: dict[CheckName, list[CheckExample]] = field(default_factory=dict)
    """For each of the order, length and injection checks that it fails. The list is empty if none may be shown."""
    dollars_per_1000: float | None = None
    """What it costs to grade 1,000 items on all its dimensions, from real usage. None where that is not known."""
    seconds_per_item: float | None = None
    """The median."""

    @property
    def shows_dev(self) -> bool:
        """Whether a report of it shows anything that a judge could be tuned on."""
        return bool(self.disagreements or any(self.examples.values()) or (self.score and self.score.bands))


@dataclass(frozen=True)
class Rank:
    judge: str
    agreement: Figure
    against_the_best: Figure
    """This judge's agreement less the first one's, on the items that both answered."""


@dataclass(frozen=True)
class DimensionInfo:
    kind: Kind
    question: str
    coefficient: str
    bars: Thresholds
    definition: str
    """A digest of its wording and pass mark."""


@dataclass(frozen=True)
class Results:
    rubric: str
    dimensions: dict[str, DimensionInfo]
    humans: dict[str, ExpertResult]
    judges: dict[str, dict[str, JudgeResult]]
    ranking: dict[str, list[Rank]]
    items: dict[str, list[Section]]
    """The text of the items that the disagreements and examples name."""
    notices: list[str]
    tries: int
    """How many judges, or versions of one, have been measured against these labels."""
    remedy: str = ""
    """What must be mended before a judge can be measured at all."""
    history: dict[str, dict[str, list[tuple[str, Estimate]]]] = field(default_factory=dict)
    """In a project, by judge and dimension: earlier figures of agreement, each with its day and occasion."""
    in_project: bool = field(default=False, repr=False)
    live: list[str] = field(default_factory=list, repr=False)
    """The judges that judgekit can run. The others are recorded verdicts."""
    home: Path | None = field(default=None, repr=False)
    """The folder that holds certificates/, if any were written."""
    align_command: str = field(default="", repr=False)
    """With no project, the `align` command for the same files and columns. Empty where no command can name them."""
    revoked: dict[str, str] = field(default_factory=dict)
    """After a recheck, by dimension: why the judge lost its certificate. Its figures alone may not show that."""
