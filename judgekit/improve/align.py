"""`judgekit align` in a project: fit on dev, and keep what helps as judges of its own."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from judgekit.calibration.run import calibrate_study
from judgekit.calibration.study import JudgeFacts, Study
from judgekit.core.item import Item
from judgekit.core.progress import Progress
from judgekit.core.rubric import Example
from judgekit.formats.config.aligned import Alignments, Blend, Taught, write_alignments
from judgekit.formats.config.project import ProjectConfig
from judgekit.improve.fits import SURE_GAIN
from judgekit.improve.search import JURY, SUFFIX, Aligned, align_study, raw_agreement, verdict_rows
from judgekit.judging.costs import Budget
from judgekit.project.calibrating import fix_judges
from judgekit.project.trial import graded_records
from judgekit.store import events, samples
from judgekit.store.current import dev_items, labels_now
from judgekit.store.database import Store
from judgekit.store.exporting import Record
from judgekit.store.importing import Options, import_files
from judgekit.store.study import chosen_judges, study_of

TAUGHT = "+examples"

# For each dimension: few and short, since they are sent with every request.
_EXAMPLES, _LONGEST_EXAMPLE = 4, 2000


def align_project(project: ProjectConfig, store: Store, budget: Budget, progress: Progress) -> dict[str, Aligned]:
    """Gives all that was tried. It replaces the judges that an earlier alignment made."""
    fix_judges(project, store)
    project = replace(project, alignments=Alignments())
    live, recorded = chosen_judges(project, store, None)
    recorded = [name for name in recorded if name != JURY and not name.endswith(SUFFIX)]
    now = labels_now(store, project.rubric)
    dev = dev_items(store, *now)

    def graded(home: ProjectConfig, name: str, items: list[Item]) -> list[Record]:
        return graded_records(home, store, name, items, budget, progress, every_sample=True)

    records = {judge.name: graded(project, judge.name, dev) for judge in live}
    wordings, taught = {each.name: each.version for each in project.rubric.dimensions}, {}
    for judge in (each for each in live if each.spec.model and each.spec.model.template is None):
        lesson, groups = _lesson(judge.name, study_of(project, store, (), records[judge.name], now=now))
        if lesson.examples:
            name, rest = judge.name + TAUGHT, [item for item in dev if (item.group or item.id) not in groups]
            home = replace(project, alignments=Alignments(wordings=wordings, taught={name: lesson}))
            tried, others = graded(home, name, rest), {item.id for item in rest}
            both = study_of(
                project, store, (), [*tried, *(row for row in records[judge.name] if row["item_id"] in others)], now=now
            )
            if raw_agreement(both, name) > raw_agreement(both, judge.name) + SURE_GAIN:
                taught[name], records[name] = lesson, tried

    study = study_of(project, store, recorded, (record for own in records.values() for record in own), now=now)
    costs = {name: cost / count for name, (count, cost) in samples.totals(store).items() if cost and name in records}
    found = align_study(study, project.settings.gate, costs, jurors=[*records] if len(records) > 1 else recorded)
    events.add_once(store, events.Event.SHOWN, [""])  # from here on, a new judge is gated on the holdout
    helpful = {name: each for name, each in found.items() if each.helps and name not in project.settings.judges}
    blends = {
        name: Blend(formulas={dimension: fitted.formula for dimension, fitted in each.fitted.items()})
        for name, each in helpful.items()
        if each.members[0] in records
    }
    write_alignments(Alignments(wordings=wordings, taught=taught, blends=blends), project.folder)
    if rows := list(verdict_rows(study, {name: each for name, each in helpful.items() if name not in blends})):
        import_files(project, store, [pd.DataFrame(rows)], Options("verdicts", replace=True))
    return found


def _lesson(judge: str, study: Study) -> tuple[Taught, set[str]]:
    """Its worst misses on dev as examples, and their groups, on which it can then no longer be measured."""
    results = calibrate_study(replace(study, entrants={judge: JudgeFacts()}), study.rubric.gate)
    items, groups = {item.id: item for item in study.items}, set()

    def examples(dimension: str) -> Iterator[Example]:
        texts = (
            (miss, "\n".join(f"{title}: {text}" for title, text in results.items[miss.item_id]))
            for miss in results.judges[judge][dimension].disagreements
        )
        for miss, text in [each for each in texts if 0 < len(each[1]) <= _LONGEST_EXAMPLE][:_EXAMPLES]:
            groups.add(items[miss.item_id].group or miss.item_id)
            yield Example(text=text, value=miss.reference, why=" ".join(miss.notes))

    found = {name: tuple(examples(name)) for name in study.rubric.by_name}
    return Taught(of=judge, examples={name: each for name, each in found.items() if each}), groups
