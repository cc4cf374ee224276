"""Labels into a project."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import Any

from judgekit.core.errors import InputError, counted, quoted
from judgekit.core.remedies import Advice, Option
from judgekit.core.rubric import Rubric
from judgekit.core.selection import Selection
from judgekit.formats.reading.grades import Grades
from judgekit.formats.reading.layout import LABELS
from judgekit.store import events, grades
from judgekit.store.current import EARLIER, Labels, Versions, label_history, seat, standing
from judgekit.store.database import Store
from judgekit.store.grades import Label
from judgekit.store.importing.common import Imported, rows_of, spelling, versions_for
from judgekit.store.selection import Sampling, put_in_dev

# What a label keeps when a file gives it again without that column.
_OPTIONAL = ("note", "origin", "weight", "selection")


def import_labels(rubric: Rubric, store: Store, read: Grades, replace: bool) -> Imported:
    """Store a file's labels, and return the counts. A changed value revises that expert's label.

    A row that was imported before is passed over, even if it has since been revised or gone stale, so that an old
    file cannot undo later work. `replace` takes it all the same.
    """
    with store.writing():
        history, sampling = label_history(store, rubric), Sampling(store)
        versions = versions_for(store, rubric, read, [label.item for label in history])
        absent = _absent(read, weighted=sampling.uneven)
        now = {seat(label): label for label in standing(history, versions) if not versions.stale(label)}
        before, seats = {_content(label, absent) for label in history}, set(map(seat, history))
        result, new, outdated = Imported(notices=read.notices), [], 0
        spelt = {label.annotator.casefold(): label.annotator for label in history}
        for label, revised in _labels(read, rubric, versions, spelt, sampling):
            stale, repeated = versions.stale(label), _content(label, absent) in before
            old = None if stale else now.get(seat(label))
            if (
                (old and _content(old, absent) == _content(label, absent))
                or (repeated and stale)
                or (revised and seat(label) in seats)
            ):
                result.unchanged += 1
            elif repeated and not replace:
                outdated += 1
            elif old and label.annotator == LABELS.default_rater and old.value != label.value and not replace:
                raise InputError(
                    f"{read.table.source}: item {quoted(label.item)} is {label.value} on {label.dimension}, but "
                    f"{old.value} in the project.",
                    t"For another expert's labels add {Option('name', 'NAME')}; to correct these, {Option('replace')}.",
                )
            else:
                kept: dict[str, Any] = {name: getattr(old, name) for name in absent} if old else {}
                new.append(label._replace(**kept))
                result.changed += old is not None
        grades.add_labels(store, rubric, new)
        result.added, result.unchanged = len(new) - result.changed, result.unchanged + outdated
        if "split" in read.layout.fields:
            result.notices += _take_split(store, Labels(store, rubric), read, {label.item for label in new})
    if outdated:
        what = f"{counted(outdated, 'label')} that had been imported before, and since revised or made stale"
        result.notices.append(Advice(t"Passed over {what}. If they were given afresh, add {Option('replace')}."))
    return result


def _absent(read: Grades, *, weighted: bool) -> list[str]:
    """Return the optional fields that the file does not give. Where the project is `weighted`, its own weights hold."""
    given = set(read.layout.fields) - ({"weight"} if weighted else set())
    given |= {"note"} if any(grade.comment for grade in read.layout.grades) else set()
    if weighted:
        read.rows["weight"] = math.nan
    return [name for name in _OPTIONAL if name not in given]


def _labels(
    read: Grades, rubric: Rubric, versions: Versions, spelt: dict[str, str], sampling: Sampling
) -> Iterator[tuple[Label, bool]]:
    """Yield each row as a label, with whether a later row revises it."""
    earlier: Counter[tuple[object, ...]] = Counter()
    names = ["item_id", "dimension", "annotator", "text", "answer", "value", "note", "origin", "adjudicated", "weight"]
    more = rows_of(read.rows, ["selection", "stale", "wording", "item_version", "revised"])
    for row, (selection, stale, wording, text_seen, revised) in zip(rows_of(read.rows, names), more, strict=True):
        item, name, annotator, text, answer, value, note, origin, adjudicated, weight = row
        picked = versions.item(item).whole_id in sampling.picked if sampling.picked else False
        label = Label(
            item,
            name,
            spelt.get(annotator.casefold(), annotator),
            text and spelling(rubric, name, text, answer, value),
            note,
            origin,
            adjudicated,
            None if math.isnan(weight) else weight,
            versions.wording[name],
            versions.text(item),
            selection=Selection.HAND if picked else selection,
        )
        if stale:
            earlier[seat(label)] += 1
            label = label._replace(wording=wording or f"{EARLIER} {earlier[seat(label)]}")
            label = label._replace(item_version=text_seen or EARLIER)
        yield label, revised


def _content(label: Label, absent: list[str]) -> tuple[object, ...]:
    return *label[:4], label.adjudicated, *(getattr(label, name) for name in _OPTIONAL if name not in absent)


def _take_split(store: Store, labels: Labels, read: Grades, new: set[str]) -> list[str]:
    """Put the items on the sides that the file names, and return notices."""
    split, sides = labels.split, dict[str, bool]()
    for item, dev in rows_of(read.rows, ["item_id", "dev"]):
        sides[item] = sides.get(item, False) or dev
    dev_groups, notices = {split.groups[item] for item, dev in sides.items() if dev}, []
    if any(split.groups[item] in dev_groups for item in new) or any(sides[id_] > split.in_dev(id_) for id_ in sides):
        events.add_once(store, events.DevDeclared, [events.DevDeclared()])
        put_in_dev(store, (labels.versions.item(item) for item, dev in sides.items() if dev))
        notices.append("These labels come with a dev split, so every judge is gated on the holdout alone.")
    out = [item for item in sides if split.groups[item] not in dev_groups and split.in_dev(item)]
    events.add_once(store, events.InHoldout, map(events.InHoldout, out))
    if kept := len({split.groups[item] for item in out} & split.pinned):
        notices.append(
            f"{counted(kept, 'group')} that the file puts in the holdout may have been seen, and stay in dev."
        )
    return notices
