"""release.yaml: who grades, and the rules of the decision."""

from collections.abc import Mapping
from os import PathLike, fspath
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, ValidatorFunctionWrapHandler, WrapValidator

from judgekit.core.answers import number
from judgekit.core.arguments import PathName
from judgekit.core.settings import FieldError, FunctionName, Names, OneOrMany, Settings
from judgekit.core.thresholds import Limit
from judgekit.formats.config.reader import read_settings, validated
from judgekit.judging.settings import JudgeSettings

FILE = "release.yaml"

_FOR_JUDGES = {"prompt", "reply", "per_dimension", "dimensions", "samples", "examples", "probabilities", "depends_on"}

# An unchanged agent may be blocked 5% of the time: 3% for all drops, 0.5% each for cost and time, 1% for judged limits.
DROP_RISK, RISE_RISK, LIMIT_RISK = 0.03, 0.005, 0.01

# Far under the 5% that is promised for a wrong pass, since labels that happen to flatter a judge are also the ones
# that certify it. At 1%, a simulated lenient judge with 100 labels passed up to 6% of agents over their limit.
PASS_RISK = 0.005

# How often several evaluations of one version may be taken for different versions, which leaves a release undecided.
APART_RISK = 0.02


def _percent(written: object) -> object:
    share = number(written.removesuffix("%").strip()) if isinstance(written, str) and written.endswith("%") else None
    return written if share is None else share / 100


def _function_or_name(given: object, as_name: ValidatorFunctionWrapHandler) -> object:
    return given if callable(given) else as_name(given)


def _simulator(given: object, as_settings: ValidatorFunctionWrapHandler) -> object:
    if callable(given):
        return given
    settings = as_settings({"model": given} if isinstance(given, str) else given)
    for name in sorted(settings.model_fields_set & _FOR_JUDGES):
        raise FieldError("only a judge has it", name)
    return settings


Share = Annotated[float, BeforeValidator(_percent), Field(ge=0, le=1)]
PathText = Annotated[str, BeforeValidator(lambda given: fspath(given) if isinstance(given, PathLike) else given)]
Grader = Annotated[FunctionName, WrapValidator(_function_or_name)]
"""MODULE:FUNCTION, or from Python the function itself."""
Simulator = Annotated[JudgeSettings, WrapValidator(_simulator)]
"""PROVIDER:MODEL, a model or a function with a judge's settings, or from Python the function itself."""


class Release(Settings):
    """The settings of release.yaml."""

    graders: dict[str, Grader] = Field({})
    certificates: Annotated[tuple[PathText, ...], OneOrMany] = ()
    provisional: bool = False
    """Also grade and show the provisional dimensions. They decide nothing."""
    redact: bool | Names = False
    """Mask what the judges read, as `import --redact` does. A list gives patterns to mask too."""

    simulator: Simulator | None = None
    """Who plays the `user` of a case."""
    groups: dict[str, Names] = Field({})
    """Checks, graders and dimensions that a case's `rubric` may weigh as one."""

    required: Names = ()
    """Judged dimensions that a run must pass to be a success. Checks and graders always count."""

    critical: Names = ()
    max_failure_rate: dict[str, Share] = Field({})

    min_success: Share | None = None
    min_cases: int = Field(10, ge=1)

    max_cost_ratio: Limit = 1.3
    max_seconds_ratio: Limit = 1.3
    max_cost: Limit | None = None
    max_seconds: Limit | None = None

    max_unknown: Share = 0.1
    escalation_tools: Names = ("*escalat*", "*to_human*", "*handoff*", "*hand_off*")

    @property
    def redact_patterns(self) -> tuple[str, ...]:
        """The expressions that are masked besides addresses and numbers."""
        return () if isinstance(self.redact, bool) else self.redact

    @property
    def ruled(self) -> list[str]:
        """The checks, graders and dimensions that some rule names."""
        return [*self.required, *self.critical, *self.max_failure_rate]

    @property
    def counting(self) -> set[str]:
        """The names that a run must pass to be a success, besides every check and grader."""
        return {*self.required, *self.critical}

    @property
    def risks(self) -> tuple[float, float]:
        """The chance that a judged rate's lower bound is wrong, which all limits share, and that its upper one is."""
        limits = len(self.max_failure_rate) + (len(self.counting) if self.min_success else 0)
        return LIMIT_RISK / max(limits, 1), PASS_RISK


def read_release(given: PathName | Mapping[str, Any] | None) -> tuple[Release, Path]:
    """Return the release settings, and the folder that their paths and modules start from."""
    if isinstance(given, Mapping):
        return validated(Release, dict(given), lambda _: "The release settings"), Path.cwd()
    if given is None and not Path(FILE).exists():
        return Release(), Path.cwd()
    path = Path(given or FILE)
    return read_settings(path, Release), path.parent.resolve()
