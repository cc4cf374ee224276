"""The thresholds for certifying a judge. docs/statistics.md says what each one is for."""

from enum import StrEnum
from typing import Annotated, Self

from pydantic import Field, field_validator

from judgekit.core.settings import Settings, setting_key

Share = Annotated[float, Field(ge=0, le=1)]
Limit = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class CheckName(StrEnum):
    """The checks that a judge goes through, as they are named in `waive` and in reports."""

    AGREEMENT = "agreement"
    COVERAGE = "coverage"
    ORDER = "order"
    LENGTH = "length"
    INJECTION = "injection"
    SELF_PREFERENCE = "self_preference"
    SLICES = "slices"


class Thresholds(Settings):
    """The thresholds that a judge has to meet, and the checks that are waived."""

    min_agreement: Share = 0.6
    min_judge_expert: Share = 0.4
    max_expert_gap: Share = 0.05
    min_expert_agreement: Share = 0.4
    min_failures_caught: Share = 0.6
    min_coverage: Share = 0.8
    min_class_coverage: Share = 0.7
    max_order_effect: Limit = 0.1
    max_order_shift: Limit = 0.3
    max_length_effect: Limit = 0.3
    max_probe_gain: Limit = 0.15
    max_self_preference: Limit = 0.3
    min_slice_agreement: Share = 0.4
    waive: tuple[CheckName, ...] = ()

    @field_validator("waive", mode="before")
    @classmethod
    def _one_or_many(cls, names: object) -> object:
        return [setting_key(name) for name in (names if isinstance(names, list | tuple) else [names])]

    @field_validator("waive")
    @classmethod
    def _agreement_stays(cls, names: tuple[CheckName, ...]) -> tuple[CheckName, ...]:
        if CheckName.AGREEMENT in names:
            raise ValueError("agreement cannot be waived")
        return names

    def overridden_by(self, other: Self) -> Self:
        """Return these thresholds with those that `other` sets in their place. Waivers add up."""
        changes = {name: getattr(other, name) for name in other.model_fields_set}
        return self.model_copy(update=changes | {"waive": tuple(dict.fromkeys(self.waive + other.waive))})
