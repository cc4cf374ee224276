"""What the lead sees of the team's work."""

from collections import Counter
from dataclasses import dataclass

from judgekit.core.item import Item
from judgekit.labeling import access
from judgekit.labeling.assignments import ADJUDICATOR, AssignmentIndex
from judgekit.store import items, marks
from judgekit.store.database import Store


@dataclass(frozen=True)
class Worker:
    name: str
    items: int
    skipped: int
    last_active: str


@dataclass(frozen=True)
class Overview:
    items: int
    covered: int
    """Items that have all the experts planned for them."""
    disputed: int
    flagged: int
    workers: list[Worker]


@dataclass(frozen=True)
class Remark:
    item: str
    annotator: str
    flagged: bool
    note: str
    step: str
    """The first wrong step and its stage, such as "step 3: arguments"."""
    at: str


def overview(board: AssignmentIndex, store: Store) -> Overview:
    names = board.names | {name.casefold(): name for name in access.people(store)}
    skips = Counter(
        person for (_, person, kind), mark in board.marks.items() if kind == marks.MarkKind.SKIP and mark.value
    )
    workers = [
        Worker(name, board.finished(key), skips[key], board.last_active.get(key, ""))
        for key, name in sorted(names.items())
        if key != ADJUDICATOR
    ]
    flagged = len({remark.item for remark in remarks(board) if remark.flagged})
    return Overview(len(board.entries), len(board.entries) - len(board.open), len(board.disputed), flagged, workers)


def remarks(board: AssignmentIndex) -> list[Remark]:
    """Return the flags and notes: flagged items first, then the latest."""
    found = {}
    for (item, person, kind), mark in sorted(board.marks.items(), key=lambda entry: entry[1].at):
        if mark.value and kind in (marks.MarkKind.FLAG, marks.MarkKind.NOTE, marks.MarkKind.STEP):
            note, flagged = (
                board.marks.get((item, person, marks.MarkKind.NOTE)),
                board.mark(item, person, marks.MarkKind.FLAG),
            )
            step = board.mark(item, person, marks.MarkKind.STEP)
            found[item, person] = Remark(
                item, mark.annotator, bool(flagged), note.note() if note else "", step, mark.at
            )
    return sorted(found.values(), key=lambda remark: (remark.flagged, remark.at), reverse=True)


def item_of(store: Store, remark: Remark) -> Item:
    return next(items.named(store, [remark.item]))


def clear_flag(store: Store, remark: Remark) -> None:
    marks.add(store, [marks.Mark(remark.item, remark.annotator, marks.MarkKind.FLAG, "", "")])
