"""Aligning a project's judges: fit on dev, and keep what helps as judges of its own."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from judgekit.calibration.run import calibrate_study
from judgekit.calibration.study import JudgeFacts, Study
from judgekit.certificates.withdraw import withdraw_outdated
from judgekit.core.item import Item
from judgekit.core.progress import Progress
from judgekit.core.rubric import Example
from judgekit.formats.config.aligned import Alignments, Blend, Tuned, write_alignments
from judgekit.formats.config.project import ProjectConfig
from judgekit.formats.reading.options import Options
from judgekit.improve.dev import graded_rows
from judgekit.improve.fits import SURE_GAIN
from judgekit.improve.search import SUFFIX, Alignment, align_study, raw_agreement, verdict_rows
from judgekit.judging.costs import Budget
from judgekit.judging.live import SampleRow
from judgekit.store import events, grades, samples
from judgekit.store.current import Labels, recorded_now
from judgekit.store.database import Store
from judgekit.store.importing import import_files
from judgekit.store.judges import chosen_judges, note_shown
from judgekit.store.study import study_of

TAUGHT = "+examples"

# For each dimension: few and short, since they are sent with every request.
_EXAMPLES, _LONGEST_EXAMPLE = 4, 2000


def align_project(config: ProjectConfig, store: Store, budget: Budget, progress: Progress) -> Alignment:
    """Return all that was tried. It replaces the judges that an earlier alignment made, and none of the user's."""
    whole, config, rubric = config, replace(config, alignments=Alignments()), config.rubric
    (live, recorded), labels = chosen_judges(config, store, None), Labels(store, rubric)
    editions, made = grades.editions(store), events.places(store, events.AlignedVerdicts)
    recorded = [name for name in recorded if (name, editions[name]) not in made and not name.endswith(SUFFIX)]
    taken, dev = {*config.judges, *recorded}, labels.dev_items

    def graded(home: ProjectConfig, name: str, items: list[Item]) -> list[SampleRow]:
        return graded_rows(home, store, home.judge(name), items, budget, progress, every_sample=True)

    rows = {judge.name: graded(config, judge.name, dev) for judge in live}
    wordings, taught = {each.name: each.version for each in rubric.dimensions}, {}
    for judge in (each for each in live if each.spec.model and each.spec.model.template is None):
        lesson, used = _lesson(judge.name, study_of(store, rubric, labels, (), rows[judge.name]))
        if lesson.examples and (name := judge.name + TAUGHT) not in taken:
            groups = {labels.split.groups[id_] for id_ in used}
            rest = {item.id: item for item in dev if labels.split.groups[item.id] not in groups}
            home = replace(config, alignments=Alignments(wordings=wordings, taught={name: lesson}))
            tried = graded(home, name, [*rest.values()])
            both = study_of(
                store, rubric, labels, (), [*tried, *(row for row in rows[judge.name] if row.item_id in rest)]
            )
            if raw_agreement(both, name) > raw_agreement(both, judge.name) + SURE_GAIN:
                taught[name], rows[name] = lesson, tried

    every_row = (row for own in rows.values() for row in own)
    study = study_of(store, rubric, labels, recorded_now(store, rubric, recorded), every_row)
    costs = {name: cost / count for name, (count, cost) in samples.totals(store).items() if cost and name in rows}
    found = align_study(study, config.settings.gate, costs, [*rows] if len(rows) > 1 else recorded, taken)
    note_shown(whole, store, labels)
    helpful = {name: each for name, each in found.judges.items() if each.helps}
    blends = {
        name: Blend(formulas={dimension: fitted.formula for dimension, fitted in each.fitted.items()})
        for name, each in helpful.items()
        if each.members[0] in rows
    }
    write_alignments(Alignments(wordings=wordings, taught=taught, blends=blends), config.folder)
    if of_recorded := {name: each for name, each in helpful.items() if name not in blends}:
        with store.writing():
            frame = pd.DataFrame(verdict_rows(study, of_recorded))
            import_files(config, store, [frame], Options("verdicts"), replace=True)
            editions = grades.editions(store)
            events.add(store, (events.AlignedVerdicts(name, editions[name]) for name in of_recorded))
        withdraw_outdated(config, store)
    return found


def _lesson(judge: str, study: Study) -> tuple[Tuned, set[str]]:
    """Return a judge's worst misses on dev as examples, and their ids. It can no longer be measured on those."""
    results, used = calibrate_study(replace(study, judges={judge: JudgeFacts()}), study.rubric.gate), set()

    def examples(dimension: str) -> Iterator[Example]:
        texts = (
            (miss, "\n".join(f"{title}: {text}" for title, text in results.items[miss.item_id]))
            for miss in results.judges[judge][dimension].disagreements
        )
        for miss, text in [each for each in texts if 0 < len(each[1]) <= _LONGEST_EXAMPLE][:_EXAMPLES]:
            used.add(miss.item_id)
            yield Example(text=text, value=miss.reference, why=" ".join(miss.notes))

    found = {name: tuple(examples(name)) for name in study.rubric.by_name}
    return Tuned(of=judge, examples={name: each for name, each in found.items() if each}), used
