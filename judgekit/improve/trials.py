"""The samples on dev of a project's judges, and of the variants of them that an alignment tries."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

import numpy as np

from judgekit.calibration.study import Study
from judgekit.core.answers import Answer
from judgekit.core.digest import digest
from judgekit.core.errors import CouldNotFinish, counted
from judgekit.core.item import Item
from judgekit.core.progress import Progress
from judgekit.formats.config.aligned import Tuned
from judgekit.formats.config.project import ProjectConfig
from judgekit.improve.lessons import Teacher
from judgekit.improve.problems import GRADED
from judgekit.improve.search import Source
from judgekit.improve.spending import Spending
from judgekit.judging.blending import expected_value
from judgekit.judging.live import LiveJudge
from judgekit.judging.sample_sets import Job, SampleSet
from judgekit.judging.spec import JudgeSpec
from judgekit.store.caller import measured, open_runners, rows_of
from judgekit.store.current import Labels
from judgekit.store.database import Store
from judgekit.store.grades import RecordedVerdict
from judgekit.store.spending import judge_cost
from judgekit.store.study import study_of

type Graded = list[tuple[Item, list[SampleSet]]]

# A variant whose replies fail this much more often than the judge's own has lost the reply's format.
_MORE_ERRORS = 0.05


class Trials:
    """Grades dev, and keeps each result as a source to choose among. No variant becomes a judge of the project here.

    Each dev item is graded by a variant that did not learn from its group, so all can be compared on all of dev.
    """

    def __init__(
        self,
        config: ProjectConfig,
        store: Store,
        labels: Labels,
        recorded: Sequence[RecordedVerdict],
        spending: Spending,
        progress: Progress,
    ) -> None:
        self.config, self.store, self.labels, self.spending = config, store, labels, spending
        self._recorded, self.progress, self.dev = recorded, progress, labels.dev_items
        self.teacher = Teacher(study_of(store, config.rubric, labels))
        self.judges: dict[str, LiveJudge] = {}
        self.graded: dict[str, Graded] = {}
        self.sources: dict[str, Source] = {}
        self.variants: dict[str, Tuned] = {}
        self.settings: dict[str, dict[str, Any]] = {}
        """By judge, the settings that have proved themselves, on which later variants build."""

    def study(self) -> Study:
        """Return the study of the recorded verdicts and all that has been graded."""
        rows = (row for name, graded in self.graded.items() for row in rows_of(self.judges[name], graded))
        study = study_of(self.store, self.config.rubric, self.labels, self._recorded, rows)
        expected = {
            (item.id, dimension, name, number): expected_value(reading)
            for name, graded in self.graded.items()
            for item, drawn in graded
            for each in drawn
            for number, sample in each.samples.items()
            for dimension, reading in sample.items()
        }
        table, ids = study.verdicts, (study.items[at].id for at in study.verdicts["item"])
        keys = zip(ids, table["dimension"], table["judge"], table["sample"], strict=True)
        return replace(study, verdicts=table.assign(**{GRADED: np.array([expected.get(key) for key in keys], float)}))

    def group(self, item: Item) -> str:
        return self.labels.split.groups[item.id]

    def tuned(self, name: str, settings: Mapping[str, Any] | None = None, **learnt: Any) -> Tuned:
        """Return a judge with the settings that have proved themselves, these further ones, and what it has learnt."""
        own, wanted = self.config.settings.judges[name], {**self.settings[name], **(settings or {})}
        changed = {key: value for key, value in wanted.items() if getattr(own, key) != value}
        return Tuned(of=name, settings=changed, dimensions=tuple(self.judges[name].spec.rubric.by_name), **learnt)

    def variant(self, kind: str, tuned: Tuned) -> LiveJudge:
        """Return a variant under a name that no other has, in this alignment or an earlier one."""
        self.variants[name := f"{tuned.of}+{kind}-{digest(tuned.plain(), 4)}"] = tuned
        return self.config.tuned(name, tuned)

    def grade(
        self, origin: str, judge: LiveJudge, items: list[Item], specs: Mapping[str, JudgeSpec] | None = None
    ) -> Graded:
        """Draw every sample of the judge `origin` or a variant. `specs` stand in for it on the items of some groups."""
        jobs = [Job(item, (specs or {}).get(self.group(item), judge.spec), every_sample=True) for item in items]
        budget = self.spending.budget_for(self.config.settings.judges[origin])
        with open_runners(self.config, self.store, [judge], budget, self.progress, for_the_gate=True) as [runner]:
            return list(zip(items, measured(runner, jobs, "grading dev"), strict=True))

    def note(self, origin: str, judge: LiveJudge, graded: Graded) -> None:
        """Put samples in the study. Raise `CouldNotFinish` if a new prompt made more of them errors."""
        if judge.spec.examples and _errors(graded) > _errors(self.graded[origin]) + _MORE_ERRORS:
            raise CouldNotFinish(f"{_errors(graded):.0%} of the replies could not be read.")
        self.judges[judge.name], self.graded[judge.name] = judge, graded

    def offer(self, judge: LiveJudge, graded: Graded, learnt: str = "", **facts: Any) -> None:
        """Put samples in the study, and their judge among the sources. `learnt` says what it took from dev."""
        tuned = self.variants.get(judge.name) or Tuned(of=judge.name)
        self.note(tuned.of, judge, graded)
        changes = [
            learnt,
            "token probabilities" * ("probabilities" in tuned.settings),
            counted(judge.spec.samples, "sample") * ("samples" in tuned.settings),
        ]
        cost = judge_cost(self.store, judge, self.dev).dollars_per_1000
        self.sources[judge.name] = Source(judge.name, tuned.of, (*filter(None, changes),), cost, bool(learnt), **facts)


def _errors(graded: Graded) -> float:
    samples = (sample for _, drawn in graded for each in drawn for sample in each.samples.values())
    return fmean([reading.answer is Answer.ERROR for sample in samples for reading in sample.values()] or [0])
