"""What the lead sees of the team's work."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from judgekit.core.item import Item
from judgekit.core.rubric import Rubric
from judgekit.labeling import access
from judgekit.labeling.assignments import ADJUDICATOR, AssignmentIndex
from judgekit.store import events, items, marks, samples
from judgekit.store.database import Store
from judgekit.store.selection import shown_in_dev
from judgekit.store.staleness import StaleLabels as StaleLabels
from judgekit.store.staleness import Staleness as Staleness
from judgekit.store.staleness import annotators
from judgekit.store.staleness import staleness as staleness

_REMARKS = marks.MarkKind.FLAG, marks.MarkKind.NOTE, marks.MarkKind.PASSAGE, marks.MarkKind.STEP


@dataclass(frozen=True)
class Worker:
    name: str
    items: int
    stale: int
    """The items that they had labelled, and have to label again."""
    skipped: int
    last_active: str
    revoked: bool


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
    passage: str
    """The part of the item that the note is about."""
    step: str
    """The first wrong step and its stage, such as "step 3: arguments"."""
    at: str


def overview(board: AssignmentIndex, store: Store, stale: Mapping[str, int]) -> Overview:
    """Return the counts for the project and for each expert. `stale` is `Staleness.items`."""
    to_redo = {name.casefold(): count for name, count in stale.items()}
    names = {name.casefold(): name for name in stale} | _names(board, store)
    revoked = {name.casefold() for name in access.revoked(store)}
    skips = Counter(
        person for (_, person, kind), mark in board.marks.items() if kind == marks.MarkKind.SKIP and mark.value
    )
    workers = [
        Worker(
            name, board.finished(key), to_redo.get(key, 0), skips[key], board.last_active.get(key, ""), key in revoked
        )
        for key, name in sorted(names.items())
        if key != ADJUDICATOR
    ]
    flagged = len({remark.item for remark in remarks(board) if remark.flagged})
    return Overview(len(board.entries), len(board.entries) - len(board.open), len(board.disputed), flagged, workers)


def known_as(board: AssignmentIndex, store: Store, name: str) -> str | None:
    """Return the project's spelling of a name that has had a link or has labels, or None if it is new."""
    names = {each.casefold(): each for each in annotators(store)} | _names(board, store)
    return names.get(" ".join(name.split()).casefold()) if name.strip() else None


def state_of(board: AssignmentIndex, store: Store, *, verdicts: bool = False) -> object:
    """Return a value that is another whenever the labels or what they answer have changed; or the `verdicts`."""
    judged = (samples.last_change(store), events.last(store, events.NewRound)) if verdicts else None
    return store.position(), board.items_as_of, board.config.rubric, board.config.settings, judged


def dev_was_shown(store: Store) -> bool:
    """Return whether a judge that is new from here on is already gated on the holdout alone."""
    return any(events.last(store, kind) is not None for kind in (events.DisagreementsShown, events.DevDeclared))


def _names(board: AssignmentIndex, store: Store) -> dict[str, str]:
    return board.names | {name.casefold(): name for name in [*access.revoked(store), *access.people(store)]}


def remarks(board: AssignmentIndex) -> list[Remark]:
    """Return the flags and notes: flagged items first, then the latest."""
    found = {}
    for (item, person, kind), mark in sorted(board.marks.items(), key=lambda entry: entry[1].at):
        if mark.value and kind in _REMARKS:
            note, flagged = (
                board.marks.get((item, person, marks.MarkKind.NOTE)),
                board.mark(item, person, marks.MarkKind.FLAG),
            )
            passage, step = (board.mark(item, person, each) for each in (marks.MarkKind.PASSAGE, marks.MarkKind.STEP))
            found[item, person] = Remark(
                item, mark.annotator, bool(flagged), note.note() if note else "", passage, step, mark.at
            )
    return sorted(found.values(), key=lambda remark: (remark.flagged, remark.at), reverse=True)


def remarks_to_show(found: list[Remark], store: Store, rubric: Rubric) -> list[Remark]:
    """Return the flags, and the other remarks on dev items, which then stay in dev.

    Notes say why an item fails, so criteria that were written from those on the holdout would flatter a judge there.
    """
    noted = {remark.item for remark in found}
    dev = shown_in_dev(store, rubric, noted, noted) if noted else set()
    return [remark for remark in found if remark.flagged or remark.item in dev]


def item_of(store: Store, remark: Remark) -> Item:
    return next(items.named(store, [remark.item]))


def clear_flag(store: Store, remark: Remark) -> None:
    marks.add(store, [marks.Mark(remark.item, remark.annotator, marks.MarkKind.FLAG, "", "")])
