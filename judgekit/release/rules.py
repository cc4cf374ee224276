"""release.yaml: who grades, and the rules of the decision."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from judgekit.core.answers import number
from judgekit.core.settings import FunctionName, Names, Settings
from judgekit.core.thresholds import Limit

FILE = "release.yaml"


def _percent(written: object) -> object:
    share = number(written.removesuffix("%").strip()) if isinstance(written, str) and written.endswith("%") else None
    return written if share is None else share / 100


Rate = Annotated[float, BeforeValidator(_percent), Field(ge=0, le=1)]


class Release(Settings):
    graders: dict[str, FunctionName] = Field({})
    certificates: Names = ()
    provisional: bool = False
    """Also grade and show the provisional dimensions. They decide nothing."""

    required: Names = ()
    """Judged dimensions that a run must pass to be a success. Checks and graders always count."""

    critical: Names = ()
    max_failure_rate: dict[str, Rate] = Field({})

    min_success: Rate | None = None
    min_cases: int = Field(10, ge=1)

    max_cost_ratio: Limit = 1.3
    max_seconds_ratio: Limit = 1.3
    max_cost: Limit | None = None
    max_seconds: Limit | None = None

    max_unknown: Rate = 0.1
    escalation_tools: Names = ("*escalat*", "*to_human*", "*handoff*", "*hand_off*")

    @property
    def ruled(self) -> list[str]:
        """The checks, graders and dimensions that some rule names."""
        return [*self.required, *self.critical, *self.max_failure_rate]
