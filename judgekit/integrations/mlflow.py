"""An MLflow scorer."""

from collections.abc import Callable, Mapping
from typing import Any

from mlflow.entities import AssessmentError, AssessmentSource, Feedback, Trace
from mlflow.genai.scorers import Scorer
from pydantic import PrivateAttr

from judgekit.core.arguments import PathName
from judgekit.core.transcript import turns
from judgekit.formats.logs.findings import Findings, side_fields
from judgekit.formats.logs.messages import first_of
from judgekit.formats.logs.platforms import mlflow
from judgekit.formats.logs.platforms.steps import conversation, with_ends
from judgekit.formats.logs.trace_builder import transcript
from judgekit.integrations.scorer import NOT_APPLICABLE, CaseScorer, DimensionScore, Names
from judgekit.judging.providers.sdk import import_sdk

__all__ = ["certified"]

type Fields = Callable[[Mapping[str, Any]], Mapping[str, Any]]


def certified(
    certificate: PathName, dimensions: Names = None, provisional: bool = False, *, fields: Fields | None = None
) -> Scorer:
    """Return a scorer for `mlflow.genai.evaluate`, which gives a feedback for each dimension of a certified judge.

    Args:
        fields: Gives more of the item, from a mapping with the row's inputs, outputs, expectations and trace.

    Raises:
        NotCertified: The certificate does not hold.
    """
    scorer = CaseScorer(certificate, dimensions, provisional)
    for sdk in ("openai", "anthropic"):  # under Python 3.15, MLflow's import hook breaks a first import during evaluate
        import_sdk(sdk)
    made = _Certified(name=scorer.judge.name)
    made._scorer, made._fields = scorer, fields
    return made


class _Certified(Scorer):
    _scorer: CaseScorer = PrivateAttr()
    _fields: Fields | None = PrivateAttr()

    def __call__(  # type: ignore[override]
        self,
        *,
        inputs: Any = None,
        outputs: Any = None,
        expectations: dict[str, Any] | None = None,
        trace: Trace | None = None,
    ) -> list[Feedback]:
        messages = transcript(with_ends([*mlflow.spans(trace.to_dict(), Findings())])) if trace else []
        if not any(turn.speaker == "assistant" for turn in turns(messages)):
            messages = conversation(inputs, "user") + conversation(outputs, "assistant")
        given = {"reference": reference} if (reference := first_of(expectations or {}, *mlflow.REFERENCES)) else {}
        for source in (inputs, expectations, outputs):
            given |= side_fields(source) if isinstance(source, dict) else {}
        row = {"inputs": inputs, "outputs": outputs, "expectations": expectations, "trace": trace}
        item = self._scorer.item(messages, given, self._fields(row) if self._fields else None)
        return [each for name, mark in self._scorer.start(item).result().items() for each in self._feedback(name, mark)]

    def _feedback(self, name: str, mark: DimensionScore) -> list[Feedback]:
        """Unknown and an error have no value, so they stay out of the mean. What does not apply has no feedback."""
        source = AssessmentSource("LLM_JUDGE", self._scorer.version)
        if mark.undecided:
            return [Feedback(name, error=AssessmentError(mark.word.upper(), mark.reason), source=source)]
        if mark.word == NOT_APPLICABLE:
            return []
        if self._scorer.dimensions[name].scale.ordered:
            values: dict[str, Any] = {name: mark.score, f"{name}_passed": mark.passed}
        else:
            values = {name: mark.word if mark.passed is None else mark.passed}
        given = {key: value for key, value in values.items() if value is not None}
        return [Feedback(key, value, source=source, rationale=str(mark)) for key, value in given.items()]
