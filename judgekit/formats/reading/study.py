"""Labels, verdicts and items, joined by id into a study."""

from collections.abc import Sequence
from heapq import nsmallest

import numpy as np
import pandas as pd

from judgekit.agreement.estimate import Bools
from judgekit.calibration.study import Study
from judgekit.core.answers import folded, number
from judgekit.core.errors import InputError, counted, listed, quoted
from judgekit.core.item import Item
from judgekit.core.rubric import Rubric
from judgekit.formats.logs.findings import Findings
from judgekit.formats.reading.grades import Grades, describe_layout, read_grades
from judgekit.formats.reading.headers import Headers, no_column
from judgekit.formats.reading.items import once_each, read_items
from judgekit.formats.reading.labels import as_labels
from judgekit.formats.reading.layout import LABELS, VERDICTS, GradeColumn, Layout, Role, find_layout
from judgekit.formats.reading.logged_grades import grades_table
from judgekit.formats.reading.sources import Source, read_table
from judgekit.formats.reading.verdicts import as_verdicts
from judgekit.formats.tables.table import Cells, Table, objects


def read_study(
    rubric: Rubric,
    labels: Source | None,
    verdicts: Source | None,
    items: Source | list[Item] | None,
    headers: Headers,
    *,
    human: Sequence[str] = (),
    judge: Sequence[str] = (),
) -> Study:
    """`human` and `judge` name the columns of a wide table that hold the grades."""
    listed_items = items if items is None or isinstance(items, list) else _items_from(items, headers)
    experts = as_labels(grades_from(labels, LABELS, rubric, headers, human), rubric)
    judges = as_verdicts(grades_from(verdicts, VERDICTS, rubric, headers, judge))
    headers.check_all_used()
    return join(rubric, experts, judges, listed_items)


def grades_from(source: Source | None, role: Role, rubric: Rubric, headers: Headers, named: Sequence[str]) -> Grades:
    if source is None:
        return _no_grades(role, rubric)
    table = read_table(source, role.name, headers.scorer(role.name, [*named, *rubric.by_name]), found := Findings())
    if not found.format:
        return grades_in(table, role, rubric, headers, named)
    logged, notices = grades_table(table.source, found, role, rubric, {})
    if logged is None:
        raise InputError(" ".join([f"{table.source}: it has no {role.name} on this rubric.", *notices]))
    grades = grades_in(logged, role, rubric)
    grades.notices += [*found.notices, *notices]
    return grades


def grades_in(
    table: Table, role: Role, rubric: Rubric, headers: Headers | None = None, named: Sequence[str] = ()
) -> Grades:
    grades = read_grades(table, role, rubric, find_layout(table, role, rubric, headers or Headers(), named))
    describe_layout(grades)
    return grades


def _items_from(source: Source, headers: Headers) -> list[Item]:
    table = read_table(source, "items", headers.scorer("items"))
    columns = headers.match(table, "items")
    if "id" not in columns:
        raise no_column(table, "id")
    return once_each(table, read_items(table, columns, table.text(columns["id"])))


def _no_grades(role: Role, rubric: Rubric) -> Grades:
    table = Table("", ["value"], [objects([])], np.arange(0))
    return read_grades(table, role, rubric, Layout({}, [GradeColumn("value", None, None, None)]), objects([]))


def join(
    rubric: Rubric, labels: Grades, verdicts: Grades, items: list[Item] | None, notices: Sequence[str] = ()
) -> Study:
    """An id that the items lack is still graded, as an item with no text."""
    _refuse_shared_columns(labels, verdicts)
    known = list(items or [])
    if rubric.has_claims:
        taken = {item.id for item in known}
        known += [
            claim for item in known if item.claim_of is None for claim in item.claim_items() if claim.id not in taken
        ]
    parts = [objects(item.id for item in known), labels.cells("item_id"), verdicts.cells("item_id")]
    codes, ids = pd.factorize(np.concatenate(parts))
    in_items, in_labels, in_verdicts = np.split(codes, np.cumsum([len(part) for part in parts[:2]]))
    listed_, labelled, graded = (
        np.bincount(part, minlength=len(ids)) > 0 for part in (in_items, in_labels, in_verdicts)
    )

    notices = [*notices, *labels.notices, *verdicts.notices]
    if labelled.any() and graded.any():
        notices += _unmatched(ids, labelled, "labels", graded, "verdicts")
        notices += _unmatched(ids, graded, "verdicts", labelled, "labels")
    if items is not None:
        notices += _unmatched(ids, labelled | graded, "labels or verdicts", listed_, "items")
    labels.add("item", in_labels)
    verdicts.add("item", in_verdicts)
    spent = ["row", "column", "item_id"]
    everything = known + [Item(id_) for id_ in ids[len(known) :].tolist()]
    split = bool((labels.table.text(labels.layout.fields.get("split")) != "").any())
    return Study(
        rubric, everything, labels.rows.drop(columns=spent), verdicts.rows.drop(columns=spent), notices, split=split
    )


def _refuse_shared_columns(labels: Grades, verdicts: Grades) -> None:
    """A column that is read as both sides would agree with itself perfectly."""
    one, other = labels.table, verdicts.table
    if len(one) and one.header == other.header and len(one) == len(other):
        shared = {grade.name for grade in labels.layout.grades} & {grade.name for grade in verdicts.layout.grades}
        if shared and all(
            np.array_equal(one.text(name), other.text(name)) for name in one.header if one.header.count(name) == 1
        ):
            cause = f"the same cells would be both labels and verdicts ({listed(sorted(shared))})"
            raise InputError(f"{one.source}: {cause}. Name each side's own columns with --human and --judge.")


def _unmatched(ids: Cells, these: Bools, name: str, those: Bools, other_name: str) -> list[str]:
    alone = ids[these & ~those]
    if not alone.size:
        return []

    def loosely(id_: str) -> str | float | None:
        return folded(id_) if number(id_) is None else number(id_)

    spare = {loosely(id_): id_ for id_ in ids[those & ~these][:10_000]}
    twin = next((id_ for id_ in alone[:10_000] if loosely(id_) in spare), None)
    hint = "" if twin is None else f" Ids must match as typed: {quoted(twin)} is not {quoted(spare[loosely(twin)])}."
    examples = listed(nsmallest(6, alone), 5)
    if not (these & those).any():
        theirs = listed(nsmallest(6, ids[those]), 5)
        raise InputError(f"No id in the {name} ({examples}) is in the {other_name} ({theirs}).{hint}")
    return [f"Not in the {other_name}: {counted(len(alone), 'id')} of the {name} ({examples}).{hint}"]
