"""A judge that judgekit runs, and the rows that its samples make."""

from collections.abc import Iterator
from typing import NamedTuple

from judgekit.core.answers import Answer
from judgekit.core.digest import digest
from judgekit.core.item import Item
from judgekit.judging.sample_sets import SampleSet
from judgekit.judging.settings import RunSettings
from judgekit.judging.spec import JudgeSpec


class SampleRow(NamedTuple):
    """What one sample of a judge said on one dimension: a row of a study's verdicts."""

    item_id: str
    dimension: str
    judge: str
    text: str
    sample: int | str
    order: str
    explanation: str
    judge_model: str
    answer: Answer
    value: float


class LiveJudge(NamedTuple):
    """A judge's name, what decides its verdicts, and how it is run. An aligned judge has members."""

    name: str
    spec: JudgeSpec
    running: RunSettings
    members: tuple[LiveJudge, ...] = ()

    @property
    def called(self) -> tuple[LiveJudge, ...]:
        """The judges that are called for it: its members, or itself."""
        return self.members or (self,)

    @property
    def source(self) -> str:
        """A digest of the model or function that answers, which an edit to the prompt or the settings leaves alone."""
        model, function = self.spec.model, self.spec.function
        return digest([model and [model.provider, model.base_url, model.name], function and function.name], 16)

    def fingerprint_on(self, dimension: str) -> str:
        """Return a digest of the judge with this dimension alone, which an edit to another dimension leaves alone."""
        spec = self.spec
        own = spec.rubric.by_name.get(dimension)
        parts = [spec.model, spec.function, spec.reply, spec.formulas.get(dimension), own]
        members = [member.fingerprint_on(dimension) for member in self.members]
        described = [part and part.model_dump(mode="json", exclude_defaults=True) for part in parts]
        return digest([spec.samples, spec.examples, spec.rubric.instructions, described, members], 16)

    def rows(self, item: Item, sample_sets: list[SampleSet]) -> Iterator[SampleRow]:
        """Yield a row for each sample and dimension."""
        model = self.spec.model.name if self.spec.model else ""
        for drawn in sample_sets:
            for number, sample in sorted(drawn.samples.items()):
                for name, reading in sample.items():
                    if reading.answer is not Answer.MISSING:
                        text = self.spec.rubric.by_name[name].scale.write(reading.answer, reading.value)
                        said = drawn.request.order, reading.explanation, model, reading.answer, reading.value
                        yield SampleRow(item.id, name, self.name, text, number, *said)
