"""A certificate: a judge, its status on each dimension, the evidence and the expiry."""

from datetime import datetime
from enum import StrEnum
from typing import Any, NamedTuple

from pydantic import AwareDatetime

from judgekit.agreement.estimate import Estimate
from judgekit.certificates.traffic import Traffic
from judgekit.core.errors import NotCertified
from judgekit.core.item import Item
from judgekit.judging.settings import RunSettings
from judgekit.judging.spec import JudgeSpec, Record

FORMAT = 2


class Status(StrEnum):
    CERTIFIED = "certified"
    INCONCLUSIVE = "inconclusive"
    REJECTED = "rejected"
    WITHDRAWN = "withdrawn"
    """It was certified or provisional, until the evidence for that was changed."""


class DimensionStatus(Record):
    """A judge on one dimension."""

    status: Status
    provisional: bool
    summary: str
    waived: tuple[str, ...]
    definition: str
    """A digest of the dimension's wording and pass mark."""
    evidence: dict[str, Any]

    @property
    def vouches(self) -> bool:
        """Whether a harness can load the judge on this dimension."""
        return self.status is Status.CERTIFIED or self.provisional

    def ended(self, status: Status, summary: str) -> DimensionStatus:
        """Return this as revoked or withdrawn. What was measured stays on record."""
        return self.model_copy(update={"status": status, "provisional": False, "summary": summary})

    @property
    def levels(self) -> list[str] | None:
        """The nominal levels that it vouches for, or None for every value."""
        levels: list[str] | None = self.evidence.get("levels")
        return levels

    @property
    def agreement_90(self) -> Estimate:
        """Its agreement with a 90% interval. A certificate from 0.1.0 has no other."""
        return Estimate(**self.evidence.get("agreement_90", self.evidence["agreement"]))

    @property
    def pass_fail(self) -> tuple[Estimate, Estimate] | None:
        """The judge's sensitivity and specificity with 90% intervals, where both were measured."""
        rates = self.evidence.get("pass_fail") or {}
        if not rates or any(rate["value"] is None for rate in rates.values()):
            return None
        return Estimate(**rates["sensitivity"]), Estimate(**rates["specificity"])


class ModelCall(Record):
    """How one model or function is called."""

    served_by: str | None = None
    """The model that answered, in the provider's words."""
    running: RunSettings = RunSettings()


class Certificate(Record):
    """What was measured of one judge. It holds no item and no key."""

    format: int
    name: str
    fingerprint: str | None
    issued: AwareDatetime
    expires: AwareDatetime
    tries: int
    dimensions: dict[str, DimensionStatus]
    project_bars: str | None = None
    """A digest of the thresholds in the project's files, apart from any given as options."""
    position: tuple[int, int, int] | None = None
    """How many rows of items, labels and verdicts its project had."""
    items_as_of: int = 0
    """In its project, items that came after this place in the order are recent."""
    fields: tuple[str, ...] = ()
    """The fields of the items that it was measured on, with `tool_calls` if their transcripts had any."""
    needs: tuple[str, ...] = ()
    """The optional fields that the judge sees and each of those items had. Without one it would be another judge."""
    traffic: Traffic | None = None
    """What those items were like."""
    dollars_per_1000: float | None = None
    """What it cost to grade 1,000 of them. None where that is not known."""
    seconds_per_item: float | None = None
    """The median."""
    judge: JudgeSpec | None = None
    """None for recorded verdicts."""
    voices: dict[str, ModelCall] = {}
    """Under the judge's own name, or for an aligned judge under its members'."""

    @property
    def certified(self) -> list[str]:
        """The dimensions on which it is certified."""
        return [name for name, each in self.dimensions.items() if each.status is Status.CERTIFIED]

    @property
    def specs(self) -> list[JudgeSpec]:
        """The judge and its members."""
        return [self.judge, *self.judge.members.values()] if self.judge else []

    @property
    def names_its_server(self) -> bool:
        """Whether it would say so, had the server's address come from the environment."""
        return self.format > 1

    def lacking(self, item: Item) -> list[str]:
        """Return the fields that the judge needs and an item lacks. A claim has only a context of its own."""
        return [
            name for name in self.needs if getattr(item, name) is None and (item.shape != "claim" or name == "context")
        ]

    def expired(self, now: datetime) -> bool:
        return now >= self.expires


class Checked(NamedTuple):
    """A certificate's file, and whether it still vouches for its judge."""

    name: str
    certificate: Certificate | None
    """None if it cannot be trusted to say anything."""
    statuses: dict[str, DimensionStatus]
    refusal: NotCertified | None

    @property
    def status(self) -> str:
        """The word "certified", or else the refusal's reason."""
        return self.refusal.reason if self.refusal else Status.CERTIFIED.value

    def __bool__(self) -> bool:
        return self.refusal is None
