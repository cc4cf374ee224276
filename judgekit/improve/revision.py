"""Revising one dimension for one judge: correct a label, or change the criteria and try them."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from judgekit.agreement.estimate import Figure
from judgekit.calibration.ranking import agreement, difference
from judgekit.core.progress import Progress
from judgekit.core.rendering import version
from judgekit.core.rubric import Dimension
from judgekit.core.selection import Selection
from judgekit.formats.config.project import ProjectConfig
from judgekit.formats.config.rubric_edit import rewrite
from judgekit.improve.dev import Miss, graded_rows, misses, on_dev
from judgekit.improve.draft import draft, revised
from judgekit.judging.costs import Budget
from judgekit.store import grades
from judgekit.store.carrying import carry_over
from judgekit.store.current import Labels
from judgekit.store.database import Store, open_store
from judgekit.store.judges import note_shown
from judgekit.store.study import study_of

MOST_MISSES = 200


@dataclass(frozen=True)
class Tried:
    """A judge's agreement on dev under today's criteria, and under new ones."""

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
        """Whether the judge has a model of its own, which can draft criteria and try them."""
        return self.judge in self._config.judges and self._config.judge(self.judge).spec.model is not None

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

    def draft(self, *, max_cost: float | None = None) -> Dimension:
        """Return the dimension as the judge's model would reword it, given the misses. Nothing is changed yet."""
        return draft(self._config, self._config.judge(self.judge), self.dimension, self.misses, Budget(max_cost))

    def try_out(self, new: Dimension, *, max_cost: float | None = None) -> Tried:
        """Grade dev under both wordings, and return the agreement of each with today's labels."""
        config, budget = self._config, Budget(max_cost)
        with self._store() as store, self._showing() as progress:
            labels = Labels(store, config.rubric)
            both = [
                row._replace(judge=side)
                for side, own in (("before", config), ("after", replace(config, rubric=config.rubric.having(new))))
                for row in graded_rows(own, store, self.judge, labels.dev_items, budget, progress)
            ]
            study = study_of(store, config.rubric, labels, (), both)
            note_shown(config, store, labels)
        before, after = (on_dev(study, side, new.name)[1] for side in ("before", "after"))
        return Tried(agreement(before), agreement(after), difference(after, before))

    def accept(self, new: Dimension, *, labels_hold: bool = False) -> None:
        """Write the new wording to the rubric's file. Unless `labels_hold`, the dimension's labels go stale."""
        config = self._config
        with self._store() as store:
            rewrite(config.folder / config.settings.rubric, new)
            if labels_hold:
                carry_over(store, config.rubric.having(new), new.name, wording=self.dimension.version)

    def _store(self) -> AbstractContextManager[Store]:
        return open_store(self._config.database, self._who)
