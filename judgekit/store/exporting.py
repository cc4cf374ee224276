"""A project's items, labels and verdicts, as the files that they can be imported from."""

from collections.abc import Iterator
from dataclasses import fields
from itertools import islice
from pathlib import Path
from typing import Any

from judgekit.core.answers import Answer
from judgekit.core.item import Item
from judgekit.core.scale import Kind
from judgekit.formats.config.project import LiveJudge, ProjectConfig
from judgekit.formats.tables.writing import write_table
from judgekit.judging.blending import blended
from judgekit.judging.sample_sets import Job, SampleSet
from judgekit.judging.verdict import VOTED_TOGETHER, verdicts_on
from judgekit.sampling.split import Split
from judgekit.store import grades, items
from judgekit.store.cache import SampleCache
from judgekit.store.current import Versions, items_named, label_history, labels_now, recorded_now, with_claims
from judgekit.store.database import Store
from judgekit.store.grades import Label, RecordedVerdict

LABEL_COLUMNS = [
    "item_id",
    "dimension",
    "annotator",
    "value",
    "note",
    "origin",
    "split",
    "adjudicated",
    "weight",
    "stale",
]
VERDICT_COLUMNS = ["item_id", "dimension", "judge", "value", "sample", "order", "explanation", "judge_model"]

Record = dict[str, Any]


def export_items(store: Store, path: Path) -> int:
    def records() -> Iterator[Record]:
        return map(Item.row, items.every(store))

    used = {} if path.suffix.lower() == ".jsonl" else {name: None for record in records() for name in record}
    own = [field.name for field in fields(Item) if field.name in used]
    return write_table(path, list(dict.fromkeys(["id", *own, *used])), records())


def export_labels(project: ProjectConfig, store: Store, path: Path, *, history: bool = False) -> int:
    """With `history`, also the labels that were later revised, and who stored each and when."""
    labels, versions = labels_now(store, project.rubric)
    split, more = Split(store), ["wording", "item_version", "shown", "who", "at"] if history else []
    records = (
        label_record(label, versions, split) | {name: getattr(label, name) for name in more}
        for label in (label_history(store) if history else labels)
    )
    return write_table(path, [*LABEL_COLUMNS, *more], records)


def export_verdicts(project: ProjectConfig, store: Store, path: Path, *, voted: bool = False) -> int:
    """A row for each sample. With `voted`, a row for each verdict of the judges that judgekit runs."""
    judges = list(map(project.judge, project.judges))

    def records() -> Iterator[Record]:
        if not voted:
            recorded = recorded_now(store, [name for name in grades.editions(store) if name not in project.judges])
            versions = Versions(project.rubric, items_named(store, project.rubric, {each.item for each in recorded}))
            yield from (recorded_record(each) for each in recorded if not versions.stale(each))
        for judge in judges:
            yield from stored_records(store, judge, voted=voted)

    columns = ["item_id", "dimension", "judge", "value", "passed", "share", "spread", "explanation"]
    return write_table(path, columns if voted else VERDICT_COLUMNS, records())


def stored_records(
    store: Store, judge: LiveJudge, only: list[Item] | None = None, *, voted: bool = False
) -> Iterator[Record]:
    shelves = {each.name: SampleCache(store, each) for each in judge.voices}

    def finished(item: Item) -> list[SampleSet]:
        if not judge.members:
            return shelves[judge.name].finished(Job(item, judge.spec))
        jobs = {name: Job(item, spec, every_sample=True) for name, spec in judge.spec.members.items()}
        polls = {name: shelves[name].finished(job) for name, job in jobs.items()}
        asked = (name for name, job in jobs.items() if any(prompt.shape == item.shape for prompt in job.spec.prompts))
        return blended(judge.spec, item, polls) if all(polls[name] for name in asked) else []

    every = with_claims(judge.spec.rubric, items.every(store)) if only is None else only
    graded = ((item, polls) for item in every if (polls := finished(item)))
    while some := list(islice(graded, VOTED_TOGETHER)):
        yield from (
            _voted_records(judge, some) if voted else (row for each in some for row in sample_records(judge, *each))
        )


def label_record(label: Label, versions: Versions, split: Split) -> Record:
    half = "dev" if split.in_dev(versions.group(label.item)) else "holdout"
    values = (*label[:6], half, bool(label.adjudicated), label.weight, versions.stale(label))
    return dict(zip(LABEL_COLUMNS, values, strict=True))


def recorded_record(verdict: RecordedVerdict) -> Record:
    return dict(zip(VERDICT_COLUMNS, verdict, strict=False))


def sample_records(judge: LiveJudge, item: Item, polls: list[SampleSet]) -> Iterator[Record]:
    model = judge.spec.model.name if judge.spec.model else ""
    for poll in polls:
        for number, sample in sorted(poll.samples.items()):
            for name, (answer, value, explanation, _) in sample.items():
                if answer is not Answer.MISSING:
                    dimension = judge.spec.rubric.by_name[name]
                    order = poll.request.order if dimension.kind is Kind.PAIRWISE else ""
                    values = (
                        item.id,
                        name,
                        judge.name,
                        dimension.scale.write(answer, value),
                        number,
                        order,
                        explanation,
                        model,
                    )
                    yield dict(zip(VERDICT_COLUMNS, values, strict=True))


def _voted_records(judge: LiveJudge, graded: list[tuple[Item, list[SampleSet]]]) -> Iterator[Record]:
    marks = dict.fromkeys(judge.spec.rubric.by_name, False)
    for (item, _), verdicts in zip(
        graded, verdicts_on(judge.spec.rubric, marks, [polls for _, polls in graded], certified=False), strict=True
    ):
        for name, verdict in verdicts.items():
            yield {
                "item_id": item.id,
                "dimension": name,
                "judge": judge.name,
                "value": verdict.word if verdict.value is None else verdict.value,
                "passed": verdict.passed,
                "share": verdict.share,
                "spread": verdict.spread,
                "explanation": verdict.error or verdict.explanation,
            }
