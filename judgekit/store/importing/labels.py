"""Labels into a project."""

import math
from collections import Counter
from collections.abc import Iterator

from judgekit.core.errors import InputError, counted, quoted
from judgekit.core.rubric import Rubric
from judgekit.formats.reading.grades import Grades
from judgekit.formats.reading.layout import LABELS
from judgekit.sampling.split import Split
from judgekit.sampling.strata import strata_of
from judgekit.store import events, grades
from judgekit.store.current import EARLIER, Versions, label_history, seat, standing
from judgekit.store.database import Store
from judgekit.store.grades import Label
from judgekit.store.importing.common import Imported, rows_of, spelling, versions_for


def import_labels(rubric: Rubric, store: Store, read: Grades, replace: bool) -> Imported:
    """A changed value revises that expert's label. A row that was imported before is passed over, even if it has
    since been revised or gone stale, so that an old file cannot undo later work; `replace` takes it all the same.
    """
    with store.writing():
        history = label_history(store)
        if strata_of(store):  # the plan gives the weights
            read.rows["weight"] = math.nan
        versions = versions_for(store, rubric, read, [label.item for label in history])
        now = {seat(label): label for label in standing(history, versions) if not versions.stale(label)}
        before = set(map(_content, history))
        result, new, outdated = Imported(notices=read.notices), [], 0
        spelt = {label.annotator.casefold(): label.annotator for label in history}
        for label in _labels(read, rubric, versions, spelt):
            old = None if label.wording.startswith(EARLIER) else now.get(seat(label))
            repeated = _content(label) in before
            if (old and _content(old) == _content(label)) or (repeated and label.wording.startswith(EARLIER)):
                result.unchanged += 1
            elif repeated and not replace:
                outdated += 1
            elif old and label.annotator == LABELS.default_rater and old.value != label.value and not replace:
                raise InputError(
                    f"{read.table.source}: item {quoted(label.item)} is {label.value} on {label.dimension}, but "
                    f"{old.value} in the project. For another expert's labels add --name NAME; "
                    "to correct these, --replace."
                )
            else:
                new.append(label)
                result.changed += old is not None
        grades.add_labels(store, rubric, new)
        result.added, result.unchanged = len(new) - result.changed, result.unchanged + outdated
        if "split" in read.layout.fields:
            result.notices += _take_split(store, read, versions, {label.item for label in new})
    if outdated:
        result.notices.append(
            f"Passed over {counted(outdated, 'label')} that had been imported before, and since revised or made stale. "
            "If they were given afresh, add --replace."
        )
    return result


def _labels(read: Grades, rubric: Rubric, versions: Versions, spelt: dict[str, str]) -> Iterator[Label]:
    earlier: Counter[tuple[object, ...]] = Counter()
    names = [
        "item_id",
        "dimension",
        "annotator",
        "text",
        "answer",
        "value",
        "note",
        "origin",
        "adjudicated",
        "weight",
        "stale",
    ]
    for item, name, annotator, text, answer, value, note, origin, adjudicated, weight, stale in rows_of(
        read.rows, names
    ):
        label = Label(
            item,
            name,
            spelt.get(annotator.casefold(), annotator),
            spelling(rubric, name, text, answer, value),
            note,
            origin,
            adjudicated,
            None if math.isnan(weight) else weight,
            versions.wording[name],
            versions.text(item),
        )
        if stale:
            earlier[seat(label)] += 1
            label = label._replace(wording=f"{EARLIER} {earlier[seat(label)]}")
        yield label


def _content(label: Label) -> tuple[object, ...]:
    return label[: Label._fields.index("wording")]


def _take_split(store: Store, read: Grades, versions: Versions, new: set[str]) -> list[str]:
    in_dev: dict[str, bool] = {}
    for item, dev in rows_of(read.rows, ["item_id", "dev"]):
        in_dev[versions.group(item)] = in_dev.get(versions.group(item), False) or dev
    split, notices = Split(store), []
    if any(in_dev[versions.group(item)] for item in new) or any(
        dev and not split.in_dev(group) for group, dev in in_dev.items()
    ):
        events.add_once(store, events.Event.TUNED, [""])
        notices.append("These labels come with a dev split, so every judge is gated on the holdout alone.")
    if kept := split.declare(in_dev):
        notices.append(
            f"{counted(kept, 'group')} that the file puts in the holdout may have been seen, and stay in dev."
        )
    return notices
