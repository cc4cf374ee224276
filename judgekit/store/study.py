"""A project's labels and verdicts as a study."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import chain

import pandas as pd

from judgekit.calibration.study import Study
from judgekit.core.errors import InputError, counted, listed, quoted, suggestion
from judgekit.formats.config.project import LiveJudge, ProjectConfig
from judgekit.formats.reading.headers import Headers
from judgekit.formats.reading.study import read_study
from judgekit.sampling.split import Split
from judgekit.store import grades, items
from judgekit.store.current import Versions, items_named, labels_now, recorded_now
from judgekit.store.database import Store
from judgekit.store.exporting import VERDICT_COLUMNS, Record, label_record, stored_records
from judgekit.store.grades import Label


def judge_names(project: ProjectConfig, store: Store) -> list[str]:
    return list(project.judges | grades.editions(store))


def chosen_judges(project: ProjectConfig, store: Store, only: str | None) -> tuple[list[LiveJudge], list[str]]:
    """Those that judgekit runs, and the names of the recorded ones."""
    recorded = [name for name in grades.editions(store) if name not in project.judges]
    if only and only not in (known := judge_names(project, store)):
        way_out = suggestion(only, known) if known else "Add it to judgekit.yaml."
        raise InputError(f"The project has no judge {quoted(only)}. {way_out}")
    live = [project.judge(name) for name in project.judges if only in (None, name)]
    return live, [name for name in recorded if only in (None, name)]


def study_of(
    project: ProjectConfig,
    store: Store,
    recorded: Iterable[str] = (),
    live: Iterable[Record] = (),
    *,
    origin: str = "",
    now: tuple[list[Label], Versions] | None = None,
) -> Study:
    """By way of the tables that `export` writes, so that a project and its files are read by the same code.

    `now` is what `labels_now` gave, where the verdicts were drawn for those very labels.
    """
    rubric, split, (standing, versions) = project.rubric, Split(store), now or labels_now(store, project.rubric)
    labels = [
        label_record(each, versions, split)
        for each in standing
        if each.dimension in rubric.by_name and origin in ("", each.origin)
    ]
    verdicts, rows = recorded_now(store, list(recorded)), [tuple(record.values()) for record in live]
    ids = {label["item_id"] for label in labels} | {row[0] for row in chain(rows, verdicts)}
    versions = Versions(rubric, items_named(store, rubric, ids))
    current = [verdict[: len(VERDICT_COLUMNS)] for verdict in verdicts if not versions.stale(verdict)]
    notices = []
    if outdated := len(verdicts) - len(current):
        way_out = "Grade them again, then: judgekit import verdicts FILE --replace"
        notices.append(f"Left out {counted(outdated, 'recorded verdict')} of an earlier wording or text. {way_out}")
    if stale := dict.fromkeys(label["dimension"] for label in labels if label["stale"]):
        notices.append(
            f"Some labels on {listed(stale)} are stale. If they still hold: judgekit carry-over {next(iter(stale))}"
        )
    given = pd.DataFrame(labels, dtype=object) if labels else None
    said = pd.DataFrame(current + rows, columns=VERDICT_COLUMNS, dtype=object) if current or rows else None
    study = read_study(rubric, given, said, list(versions.items.values()) or None, Headers())
    return replace(study, notices=notices + study.notices, split=True, pooled=True)


def stored_study(project: ProjectConfig, store: Store, only: str | None) -> Study:
    """With every verdict that is stored. Nothing is graded."""
    live, recorded = chosen_judges(project, store, only)
    live = [judge for judge in live if only or not judge.members]  # it would only repeat its members
    study = study_of(project, store, recorded, (record for judge in live for record in stored_records(store, judge)))
    graded = {study.items[at].whole_id for at in study.verdicts["item"].unique()}
    if ungraded := len({id_ for id_, *_ in items.outlines(store)} - graded):
        study.notices.append(f"Left out {counted(ungraded, 'item')} with no verdict. To grade them: judgekit run")
    return study
