"""A certificate: a judge, its status on each dimension, the evidence and the expiry."""

from datetime import datetime
from typing import Any, Literal, NamedTuple

from pydantic import AwareDatetime

from judgekit.agreement.estimate import Estimate
from judgekit.core.digest import digest
from judgekit.core.errors import NotCertified
from judgekit.core.rubric import Dimension
from judgekit.judging.settings import RunSettings
from judgekit.judging.spec import JudgeSpec, Record

FORMAT = 1
VALID_DAYS = 90


class DimensionStatus(Record):
    """A judge on one dimension."""

    status: Literal["certified", "inconclusive", "rejected"]
    provisional: bool
    summary: str
    waived: tuple[str, ...]
    definition: str
    """A digest of the dimension's wording and pass mark."""
    evidence: dict[str, Any]

    @property
    def pass_fail(self) -> tuple[Estimate, Estimate] | None:
        """The judge's sensitivity and specificity, where both were measured."""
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
    format: int
    name: str
    fingerprint: str | None
    issued: AwareDatetime
    expires: AwareDatetime
    tries: int
    dimensions: dict[str, DimensionStatus]
    project_bars: str | None = None
    """A digest of the bars in the project's files, apart from any set on the command line."""
    items_as_of: int = 0
    """In its project, items that came after this place in the order are recent."""
    fields: tuple[str, ...] = ()
    """The fields of the items that it was measured on, with `tool_calls` if their transcripts had any."""
    needs: tuple[str, ...] = ()
    """The judge's grounds that each of those items had. Without one it would be another judge."""
    judge: JudgeSpec | None = None
    """None for recorded verdicts."""
    voices: dict[str, ModelCall] = {}
    """Under the judge's own name, or for an aligned judge under its members'."""

    def expired(self, now: datetime) -> bool:
        return now >= self.expires


class Checked(NamedTuple):
    """A certificate's file, and whether it still vouches for its judge."""

    name: str
    certificate: Certificate | None
    """None if it cannot be trusted to say anything."""
    standings: dict[str, DimensionStatus]
    refusal: NotCertified | None


def definition(dimension: Dimension) -> str:
    return digest([dimension.wording, dimension.pass_value, dimension.floor_value], 16)
