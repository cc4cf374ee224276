"""Revising a dimension: where a judge misses on dev, and whether other criteria would help."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from judgekit.agreement.estimate import Figure
from judgekit.calibration.disagreements import worst_disagreements
from judgekit.calibration.evidence import Evidence
from judgekit.calibration.panel import Panel
from judgekit.calibration.ranking import agreement, difference
from judgekit.calibration.results import Disagreement
from judgekit.calibration.run import evidence_of
from judgekit.calibration.study import Study
from judgekit.core.item import Item
from judgekit.core.progress import Progress
from judgekit.core.rendering import version
from judgekit.core.rubric import Dimension, Rubric
from judgekit.formats.config.project import ProjectConfig
from judgekit.judging.costs import Budget
from judgekit.project.calibrating import fix_judges
from judgekit.project.trial import graded_records
from judgekit.store import events, grades
from judgekit.store.current import dev_items, labels_now
from judgekit.store.database import Store
from judgekit.store.exporting import stored_records
from judgekit.store.study import chosen_judges, study_of

MOST_MISSES = 200


class Miss(NamedTuple):
    item: Item
    found: Disagreement


@dataclass(frozen=True)
class Tried:
    before: Figure
    after: Figure
    gain: Figure
    """Paired, on the dev items that both versions answered."""


def misses(project: ProjectConfig, store: Store, judge: str, dimension: str) -> dict[tuple[str, str], list[Miss]]:
    """By the experts' value and the judge's, commonest first. It uses stored verdicts, and grades nothing."""
    live, recorded = chosen_judges(project, store, judge)
    now = labels_now(store, project.rubric)
    dev = dev_items(store, *now)
    records = (record for each in live for record in stored_records(store, each, dev))
    study = study_of(project, store, recorded, records, now=now)
    panel, evidence = _on_dev(study, judge, dimension)
    rows = study.verdicts[study.verdicts["dimension"] == dimension]
    groups: dict[tuple[str, str], list[Miss]] = {}
    for at, found in worst_disagreements(evidence, panel, rows, study.items, MOST_MISSES).items():
        groups.setdefault((found.reference, found.verdict), []).append(Miss(study.items[at], found))
    if groups:
        fix_judges(project, store)
        events.add_once(store, events.Event.SHOWN, [""])
    return dict(sorted(groups.items(), key=lambda entry: -len(entry[1])))


def correct(store: Store, rubric: Rubric, item: Item, dimension: str, value: str) -> None:
    """As an adjudication, so that the experts' own labels stay as they were given."""
    events.add_once(store, events.Event.TUNED, [""])  # dev now leans towards the judge, so it can gate none
    stamps = rubric.by_name[dimension].version, version(item)
    grades.add_labels(
        store, rubric, [grades.Label(item.id, dimension, store.who, value, "", "human", True, None, *stamps)]
    )


def try_revision(
    project: ProjectConfig, store: Store, judge: str, revised: Dimension, budget: Budget, progress: Progress
) -> Tried:
    """Grades dev under both wordings, against today's labels. Nothing but samples is stored."""
    now = labels_now(store, project.rubric)
    dev = dev_items(store, *now)
    both = [
        record | {"judge": side}
        for side, rubric in (("before", project.rubric), ("after", project.rubric.having(revised)))
        for record in graded_records(replace(project, rubric=rubric), store, judge, dev, budget, progress)
    ]
    study = study_of(project, store, (), both, now=now)
    before, after = (_on_dev(study, side, revised.name)[1] for side in ("before", "after"))
    return Tried(agreement(before), agreement(after), difference(after, before))


def _on_dev(study: Study, judge: str, name: str) -> tuple[Panel, Evidence]:
    labels, verdicts = (table[table["dimension"] == name] for table in (study.labels, study.verdicts))
    panel = Panel.of(study.rubric.by_name[name], labels, study.facts, split=True, with_dev=False)
    evidence = evidence_of(panel, study.rubric.gate, study.facts, judge, verdicts[verdicts["judge"] == judge], None)
    return panel, replace(evidence, experts=panel.shown)
