"""How close the labels are to settling each judge. This is never a certificate: only `calibrate` issues one."""

from dataclasses import dataclass
from enum import StrEnum


class State(StrEnum):
    """Where one judge stands on one dimension."""

    PASSING = "settled: passing"
    FAILING = "settled: failing"
    OPEN = "open"
    NO_VERDICTS = "needs verdicts"


@dataclass(frozen=True)
class Closeness:
    """One judge on one dimension. It holds totals only, so it gives away no verdict."""

    state: State
    summary: str
    metric: str
    threshold: float
    value: float | None = None
    low: float | None = None
    high: float | None = None
    """With `low`, the bounds that decide."""
    items: int = 0
    """The labelled items that it is compared on."""
    holdout_only: bool = False
    more_labels: int | None = None
    """About how many more of those would settle it."""
    more_labels_range: tuple[int, int | None] | None = None

    @property
    def settled(self) -> bool:
        return self.state in (State.PASSING, State.FAILING)

    @property
    def reading(self) -> str:
        """The metric with its bounds and its threshold, in words."""
        found = "not known yet" if self.value is None else f"{self.value:z.2f} ({self.low:z.2f} to {self.high:z.2f})"
        return f"{self.metric} {found}, needs {self.threshold:.2f}"

    @property
    def forecast(self) -> str:
        """The items so far and those still to come, in words."""
        so_far = f"{self.items:,} {'holdout ' * self.holdout_only}item{'s' * (self.items != 1)}"
        if not self.more_labels_range:
            return so_far
        low, high = self.more_labels_range
        if high is None:
            return f"{so_far}, probably {low:,} or more to go"
        return f"{so_far}, probably {low:,} to {high:,} more" if low != high else f"{so_far}, about {high:,} more"


@dataclass(frozen=True)
class Settling:
    """Every judge on every dimension that it grades, going by stored verdicts."""

    judges: dict[str, dict[str, Closeness]]
    settled: bool
    """Each is settled one way or the other."""
    experts_done: bool
    """It is settled, and no recheck or review is waiting for the experts."""
    summary: str
    notices: list[str]
