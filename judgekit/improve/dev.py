"""A judge on the dev items: where it misses, and how well it does."""

from dataclasses import replace
from typing import NamedTuple

from judgekit.calibration.disagreements import worst_disagreements
from judgekit.calibration.evidence import Evidence
from judgekit.calibration.panel import Panel
from judgekit.calibration.parts import evidence_of
from judgekit.calibration.results import Disagreement
from judgekit.calibration.study import Study
from judgekit.core.item import Item
from judgekit.core.progress import Progress
from judgekit.formats.config.project import ProjectConfig
from judgekit.judging.costs import Budget
from judgekit.judging.live import LiveJudge, SampleRow
from judgekit.judging.sample_sets import Job
from judgekit.store.caller import measured, open_runners, rows_of
from judgekit.store.current import Labels, recorded_now
from judgekit.store.database import Store
from judgekit.store.judges import chosen_judges, note_shown
from judgekit.store.study import stored_samples, study_of


class Miss(NamedTuple):
    item: Item
    found: Disagreement


def misses(
    config: ProjectConfig, store: Store, judge: str, dimensions: list[str], most: int | None
) -> dict[str, list[Miss]]:
    """Return a judge's widest misses on dev, by dimension, from stored verdicts. They count as shown from then on."""
    (live, recorded), labels = chosen_judges(config, store, judge), Labels(store, config.rubric)
    rows = (row for each in live for row in rows_of(each, stored_samples(store, each, labels.dev_items)))
    study = study_of(store, config.rubric, labels, recorded_now(store, config.rubric, recorded), rows)
    found = {}
    for name in dimensions:
        (panel, evidence), own = on_dev(study, judge, name), study.verdicts[study.verdicts["dimension"] == name]
        worst = worst_disagreements(evidence, panel, own, study.items, most or len(study.items))
        found[name] = [Miss(study.items[at], each) for at, each in worst.items()]
    if any(found.values()):
        note_shown(config, store, labels)
    return found


def graded_rows(
    config: ProjectConfig,
    store: Store,
    judge: LiveJudge,
    items: list[Item],
    budget: Budget,
    progress: Progress,
    *,
    every_sample: bool = False,
) -> list[SampleRow]:
    """Grade some dev items, and return the samples as the gate would count them."""
    with open_runners(config, store, [judge], budget, progress, for_the_gate=True) as [runner]:
        drawn = measured(runner, [Job(item, judge.spec, every_sample) for item in items], "grading dev")
    return rows_of(judge, zip(items, drawn, strict=True))


def on_dev(study: Study, judge: str, name: str) -> tuple[Panel, Evidence]:
    """Return the experts and the evidence about a judge on one dimension, from dev alone."""
    labels, verdicts = (table[table["dimension"] == name] for table in (study.labels, study.verdicts))
    panel = Panel.of(study.rubric.by_name[name], labels, study.facts, split=True, with_dev=False)
    evidence = evidence_of(panel, study.rubric.gate, study.facts, judge, verdicts[verdicts["judge"] == judge], None)
    return panel, replace(evidence, experts=panel.shown)
