"""One live judge on the labelled items, and on its probes."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta

from judgekit.calibration.evidence import Probes
from judgekit.calibration.probes import Prober
from judgekit.certificates.certificate import ModelCall
from judgekit.core.item import Item
from judgekit.core.progress import Progress
from judgekit.core.thresholds import Thresholds
from judgekit.formats.config.project import LiveJudge, ProjectConfig
from judgekit.judging.blending import blended
from judgekit.judging.costs import Budget
from judgekit.judging.runner import Grader, grading, refuse_open_batches
from judgekit.judging.sample_sets import Job, SampleSet
from judgekit.judging.template import OPTIONAL
from judgekit.store.cache import SampleCache
from judgekit.store.database import Store
from judgekit.store.exporting import Record, sample_records


class JudgeRun:
    def __init__(
        self, judge: LiveJudge, graders: Mapping[str, Grader], labelled: list[Item], valid_days: float
    ) -> None:
        """An aligned judge shares the graders, and so the stored samples, of its members."""
        self.judge, self._graders = judge, {each.name: graders[each.name] for each in judge.voices}
        self.probes: dict[str, Probes] = {}
        self.graded = self._grade_items(labelled, "grading")
        cutoff = datetime.now(UTC) - timedelta(days=valid_days)
        if expired := [
            each.shelf for each in self._graders.values() if each.shelf.oldest and each.shelf.oldest <= cutoff
        ]:
            for shelf in expired:
                shelf.start_afresh()
            self.graded = self._grade_items(labelled, "grading afresh, as its samples have expired")
        for grader in self._graders.values():
            grader.insist_on_a_reply()
        self.notices = [] if judge.members else self._graders[judge.name].tally.notices(judge.name)
        self.remedy = "" if judge.members else self._graders[judge.name].tally.remedy
        for field in judge.spec.shown_by_name.intersection(OPTIONAL):
            if labelled and all(getattr(item, field) is None for item in labelled):
                self.notices.append(
                    f"The prompt of {judge.name} asks for the {field}, and no item has one, so it was measured "
                    f"without. If a column holds it: judgekit import FILE --column {field}=NAME --replace"
                )

    @property
    def oldest(self) -> datetime | None:
        return min(filter(None, (each.shelf.oldest for each in self._graders.values())), default=None)

    @property
    def rounds(self) -> int:
        """It grows whenever any of its samples are drawn afresh."""
        return sum(each.shelf.round for each in self._graders.values())

    @property
    def voices(self) -> dict[str, ModelCall]:
        return {
            name: ModelCall(served_by=each.shelf.served_by, running=each.judge.running)
            for name, each in self._graders.items()
        }

    def probe(self, bars: dict[str, Thresholds], size: int, spare: Sequence[Item] = ()) -> None:
        """On the dimensions that `bars` names."""
        spec = self.judge.spec
        if spec.asks_a_model and bars:
            prober = Prober(spec, [*self.graded, *self._grade_items(spare, "probe: more items")], self._grade)
            for name in filter(bars.__contains__, spec.rubric.by_name):
                self.probes[name] = prober.probe(spec.rubric.by_name[name], bars[name], size)

    def records(self) -> list[Record]:
        return [record for item, polls in self.graded for record in sample_records(self.judge, item, polls)]

    def _grade_items(self, chosen: Sequence[Item], title: str) -> list[tuple[Item, list[SampleSet]]]:
        graded = self._grade([Job(item, self.judge.spec) for item in chosen], title)
        return [(item, polls) for item, polls in zip(chosen, graded, strict=True) if polls]

    def _grade(self, jobs: list[Job], title: str) -> list[list[SampleSet]]:
        if not self.judge.members:
            return self._graders[self.judge.name].grade(jobs, title)
        polls = {
            name: grader.grade(
                [Job(job.item, job.spec.members[name], job.tag, every_sample=True) for job in jobs], title
            )
            for name, grader in self._graders.items()
        }
        return [
            blended(job.spec, job.item, {name: own[at] for name, own in polls.items()}) for at, job in enumerate(jobs)
        ]


def graded_records(
    project: ProjectConfig,
    store: Store,
    name: str,
    items: list[Item],
    budget: Budget,
    progress: Progress,
    *,
    every_sample: bool = False,
) -> list[Record]:
    """A plain judge's samples on some dev items, as the gate would count them."""
    judge = project.judge(name)
    refuse_open_batches(store, judge)
    with grading(project, SampleCache(store, judge, first_reply_stands=True), budget, progress) as grader:
        polls = grader.grade([Job(item, judge.spec, every_sample=every_sample) for item in items], "grading dev")
        grader.insist_on_a_reply()
    return [record for item, own in zip(items, polls, strict=True) for record in sample_records(judge, item, own)]
