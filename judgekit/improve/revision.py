"""Revising one dimension for one judge: correct a label, or change what the judge reads and try that."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from judgekit.agreement.estimate import Figure
from judgekit.calibration.ranking import agreement, difference
from judgekit.core.drafts import write_text
from judgekit.core.errors import InputError
from judgekit.core.progress import Progress
from judgekit.core.rendering import version
from judgekit.core.rubric import Dimension
from judgekit.core.selection import Selection
from judgekit.formats.config.aligned import Tuned
from judgekit.formats.config.project import ProjectConfig
from judgekit.formats.config.rubric_edit import rewrite
from judgekit.improve import effects
from judgekit.improve.dev import Miss, graded_rows, misses, on_dev
from judgekit.improve.draft import Drafter, revised
from judgekit.improve.effects import Effects
from judgekit.improve.writer import diff_of
from judgekit.judging.costs import Budget
from judgekit.judging.live import LiveJudge
from judgekit.judging.prompt import rubric_text
from judgekit.judging.template import RUBRIC
from judgekit.store import grades
from judgekit.store.carrying import carry_over
from judgekit.store.current import Labels
from judgekit.store.database import Store, open_store
from judgekit.store.judges import note_shown
from judgekit.store.study import study_of

MOST_MISSES = 200

type Change = Dimension | str
"""The dimension with new criteria and examples, or the new text of the judge's own prompt."""


@dataclass(frozen=True)
class Tried:
    """A judge's agreement on dev as it is today, and after a change."""

    before: Figure
    after: Figure
    gain: Figure
    """Paired, on the dev items that both versions answered."""


class Revision:
    """One judge and dimension, made by `Project.revise`. It shows dev alone."""

    def __init__(
        self,
        config: ProjectConfig,
        judge: str,
        dimension: str,
        who: str,
        showing: Callable[[], AbstractContextManager[Progress]],
    ) -> None:
        self._config, self._who, self._showing = config, who, showing
        self.judge, self.dimension = judge, config.rubric.named(dimension)

    @cached_property
    def misses(self) -> list[Miss]:
        """The dev items where the judge's stored verdict is not the experts' label, the widest misses first."""
        with self._store() as store:
            return misses(self._config, store, self.judge, [self.dimension.name], MOST_MISSES)[self.dimension.name]

    @property
    def asks_a_model(self) -> bool:
        """Whether the judge is a model in judgekit.yaml, which can draft a change and try it."""
        return self.judge in self._config.settings.judges and bool(self._config.settings.judges[self.judge].model)

    @cached_property
    def prompt(self) -> str | None:
        """The text of the judge's own prompt, or None if it has none."""
        return self._config.prompt_of(self.judge) if self.asks_a_model else None

    @property
    def sees_criteria(self) -> bool:
        """Whether the judge is sent the dimension's criteria. If not, editing them changes only what experts read."""
        return self.asks_a_model and (
            self.prompt is None or RUBRIC in self._config.judge(self.judge).spec.shown_by_name
        )

    @property
    def made_of(self) -> list[str]:
        """For a judge that `align` made, the judges to revise in its place. Otherwise it is empty."""
        made = self._config.alignments
        if self.judge in self._config.settings.judges:
            return []
        sources = made.blends[self.judge].sources if self.judge in made.blends else {self.judge}
        return sorted({made.taught[each].of if each in made.taught else each for each in sources} - {self.judge})

    def effects_of_correcting(self, miss: Miss) -> Effects:
        """Return what `correct` would do."""
        change = f"{miss.item.id} will count as {miss.found.verdict}, not {miss.found.reference}"
        return Effects(f"In revising and aligning, {change}. Certificates keep to the experts’ own label.")

    def correct(self, miss: Miss) -> None:
        """Take the judge's verdict for the item's label, in revising and aligning.

        The gate keeps the experts' own label. Only labels that disagree with a judge get this second look, so
        counting the corrections would flatter it.
        """
        said = miss.item.id, self.dimension.name
        stamps = self.dimension.version, version(miss.item), "", Selection.HAND
        with self._store() as store:
            label = grades.Label(*said, store.who, miss.found.verdict, "", "human", True, None, *stamps)
            grades.add_labels(store, self._config.rubric, [label])

    def edited(self, criteria: Sequence[str], examples: Sequence[Any] | None = None) -> Dimension:
        """Return the dimension with other criteria, and perhaps other examples. Nothing is changed yet."""
        return revised(self.dimension, criteria, self.dimension.examples if examples is None else examples)

    def draft(self, *, max_cost: float | None = None) -> Change:
        """Return the judge's own prompt, or else the dimension, as its model would reword it. Nothing is changed."""
        if not self.asks_a_model:
            raise InputError(f"{self.judge} has no model of its own that could draft a change.")
        with self._showing() as progress:
            drafter = Drafter(self._config, self.judge, self.dimension, self.misses, Budget(max_cost), progress)
            return drafter.criteria() if self.prompt is None else drafter.prompt(self.prompt)

    def diff(self, new: Change) -> str:
        """Return the lines that a change removes and adds, as a unified diff. It is empty if there are none."""
        if isinstance(new, str):
            return diff_of(self.prompt or "", new)
        return diff_of(*(rubric_text(self._config.rubric, [each]) for each in (self.dimension, new)))

    def try_out(self, new: Change, *, max_cost: float | None = None) -> Tried:
        """Grade dev before and after a change, and return the agreement of each with today's labels."""
        config, budget = self._config, Budget(max_cost)
        sides = {"before": config.judge(self.judge), "after": self._changed(new)}
        with self._store() as store, self._showing() as progress:
            labels = Labels(store, config.rubric)
            both = [
                row._replace(judge=side)
                for side, judge in sides.items()
                for row in graded_rows(config, store, judge, labels.dev_items, budget, progress)
            ]
            study = study_of(store, config.rubric, labels, (), both)
            note_shown(config, store, labels)
        before, after = (on_dev(study, side, self.dimension.name)[1] for side in sides)
        return Tried(agreement(before), agreement(after), difference(after, before))

    def effects(self, new: Change, *, labels_hold: bool = False) -> Effects:
        """Return what `accept` would do to labels, judges and certificates. Raise `InputError` where it would."""
        if isinstance(new, str):
            self._changed(new)
            return effects.of_prompt(self._config, self._prompt_file)
        with self._store() as store:
            return effects.of_criteria(self._config, store, new, labels_hold=labels_hold)

    def accept(self, new: Change, *, labels_hold: bool = False) -> None:
        """Write a change to the prompt's file or the rubric's. Unless `labels_hold`, new criteria make labels stale."""
        config = self._config
        if isinstance(new, str):
            self._changed(new)
            write_text(config.folder / self._prompt_file, new)
            return
        with self._store() as store:
            rewrite(config.folder / config.settings.rubric, new)
            if labels_hold:
                carry_over(store, config.rubric.having(new), new.name, wording=self.dimension.version)

    @property
    def _prompt_file(self) -> str:
        return str(self._config.settings.judges[self.judge].prompt)

    def _changed(self, new: Change) -> LiveJudge:
        """Return the judge after a change, or raise `InputError` if it would not read it or could not use it."""
        if isinstance(new, Dimension):
            if not self.sees_criteria:
                way_out = "Edit its prompt, or put {rubric} in that." if self.prompt else ""
                raise InputError(
                    f"{self.judge} is not sent the criteria, so they change none of its verdicts.", way_out
                )
            return replace(self._config, rubric=self._config.rubric.having(new)).judge(self.judge)
        if self.prompt is None:
            raise InputError(f"{self.judge} has no prompt of its own.", "Edit the criteria.")
        if not new.strip():
            raise InputError("The prompt is empty.")
        return self._config.tuned(self.judge, Tuned(of=self.judge, prompt=new))

    def _store(self) -> AbstractContextManager[Store]:
        return open_store(self._config.database, self._who)
