"""Experts' notes, and the failure modes that a lead has grouped them into.

Modes are events beside the items, so grouping changes no item, label or certificate.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from judgekit.core.item import Item
from judgekit.core.rubric import MODE_TAG, OVERALL
from judgekit.store import events, grades, items, marks
from judgekit.store.database import Store

type NoteKey = tuple[str, str]
"""The item's id, and the expert's name in lower case. It outlasts an edit to the note."""


class Note(NamedTuple):
    """What one expert wrote about one item."""

    item: str
    annotator: str
    text: str
    passage: str = ""
    """The part of the item that they selected, if any."""
    overall: str = ""
    """Their "good" or "bad", if they read the item before there was a rubric."""

    @property
    def key(self) -> NoteKey:
        return self.item, self.annotator.casefold()


class ModeNamed(NamedTuple):
    """A failure mode was made or renamed. An empty name ends it."""

    mode: int
    name: str
    description: str = ""


class NoteGrouped(NamedTuple):
    """A note was put in a mode, or taken out of it."""

    mode: int
    item: str
    annotator: str
    inside: bool


class DimensionDrawn(NamedTuple):
    """A dimension was written from the notes of a mode."""

    mode: int
    dimension: str


class StoredMode(NamedTuple):
    """A failure mode as it stands."""

    number: int
    name: str
    description: str
    notes: set[NoteKey]
    dimension: str
    """The last that was written from it, if any."""


class Reading(NamedTuple):
    """What experts have looked at."""

    items: list[str]
    """The items with a label or a note, in the order in which they were first labelled."""
    notes: list[Note]
    """In the same order."""


def stored_modes(store: Store) -> list[StoredMode]:
    """Return the modes, oldest first."""
    named = {event.mode: event for event, _ in events.timeline(store, ModeNamed)}
    drawn = {event.mode: event.dimension for event, _ in events.timeline(store, DimensionDrawn)}
    found = {number: StoredMode(*event, set(), drawn.get(number, "")) for number, event in named.items() if event.name}
    for event, _ in events.timeline(store, NoteGrouped):
        if mode := found.get(event.mode):
            (mode.notes.add if event.inside else mode.notes.discard)((event.item, event.annotator))
    return list(found.values())


def reading(store: Store) -> Reading:
    """Return the items that were read, and the notes on them: those from the app, else those imported with labels.

    A note on a claim counts for its item. One whose writer labelled another text than the item has now is left out.
    """
    versions = {id_: version for id_, version, _ in items.outlines(store)}
    answers: dict[NoteKey, dict[tuple[str, str], grades.Label]] = {}
    for label in grades.labels(store):
        whole = label.item if label.item in versions else label.item.rpartition("#")[0]
        answers.setdefault((whole, label.annotator.casefold()), {})[label.item, label.dimension] = label
    written, passages = (
        {(mark.item, mark.annotator.casefold()): mark for mark in marks.of_kind(store, kind)}
        for kind in (marks.MarkKind.NOTE, marks.MarkKind.PASSAGE)
    )
    read: dict[str, None] = {}
    notes = []
    for key in dict.fromkeys([*answers, *written]):
        item, given, mark = key[0], [*answers.get(key, {}).values()], written.get(key)
        current = [each for each in given if each.item != item or each.item_version in ("", versions.get(item))]
        if item not in versions or (given and not current):
            continue
        text = (mark.note() if mark else "\n".join(dict.fromkeys(each.note for each in current))).strip()
        if text:
            overall = next((each.value for each in current if each.wording == OVERALL.version), "")
            passage = passages[key].value if key in passages else ""
            notes.append(Note(item, (mark or current[0]).annotator, text, passage, overall))
        if text or any(each.value for each in current):
            read[item] = None
    return Reading([*read], notes)


def modes_by_item(store: Store) -> dict[str, tuple[str, ...]]:
    """Return the names of each item's failure modes. Only dev items have any."""
    found: dict[str, dict[str, None]] = {}
    if modes := stored_modes(store):
        written = {note.key for note in reading(store).notes}
        for mode in modes:
            for item, _ in sorted(mode.notes & written):
                found.setdefault(item, {})[mode.name] = None
    return {item: tuple(names) for item, names in found.items()}


def dimensions_of_modes(store: Store) -> dict[str, str]:
    """Return, by a mode's name, the dimension that was written from it."""
    return {mode.name: mode.dimension for mode in stored_modes(store) if mode.dimension}


def drawn_dimensions(store: Store) -> set[str]:
    """Return every dimension that was ever written from notes. Its criteria and examples were fitted to dev."""
    return {event.dimension for event in events.places(store, DimensionDrawn)}


def with_mode_tags(store: Store, chosen: Iterable[Item]) -> list[Item]:
    """Return the items, each with a tag for each of its failure modes."""
    modes = modes_by_item(store)
    return [
        replace(item, tags=tuple(dict.fromkeys([*item.tags, *(MODE_TAG + name for name in own)])))
        if (own := modes.get(item.whole_id))
        else item
        for item in chosen
    ]
