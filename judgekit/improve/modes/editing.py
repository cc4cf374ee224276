"""The checked steps that every change to the modes is made of."""

from collections.abc import Iterable

from judgekit.core.answers import folded
from judgekit.core.errors import InputError, quoted
from judgekit.improve.modes.overview import Overview, no_such_mode
from judgekit.store import events
from judgekit.store.database import Store
from judgekit.store.modes import ModeNamed, Note, NoteGrouped, NoteKey, StoredMode, stored_modes

MAX_NAME, MAX_DESCRIPTION = 80, 1000

type Notes = Note | str | Iterable[Note | str]
"""One note or several. An item's id stands for every note on that item."""


class Edit:
    """One change to the modes, inside its transaction."""

    def __init__(self, store: Store, found: Overview) -> None:
        self.store, self._notes = store, found.notes
        self._modes = stored_modes(store)

    def find(self, name: str) -> StoredMode | None:
        return next((mode for mode in self._modes if folded(mode.name) == folded(name)), None)

    def named(self, name: str) -> StoredMode:
        if mode := self.find(name):
            return mode
        raise no_such_mode(name, [mode.name for mode in self._modes])

    def found_or_made(self, name: str, description: str = "") -> StoredMode:
        if not self.find(name):
            self.name(events.next_place(self.store), name, description)
        return self.named(name)

    def name(self, number: int, name: str, description: str) -> None:
        """Store a mode's name and description."""
        if not 0 < len(name := " ".join(name.split())) <= MAX_NAME:
            raise InputError(f"A mode needs a name, of up to {MAX_NAME} characters.")
        if len(description) > MAX_DESCRIPTION:
            raise InputError(f"The description of {quoted(name)} is over the limit of {MAX_DESCRIPTION:,} characters.")
        events.add(self.store, [ModeNamed(number, name, description.strip())])
        self._modes = stored_modes(self.store)

    def keys(self, notes: Notes) -> list[NoteKey]:
        """Return the keys of these notes. Raise `InputError` unless each is on a dev item."""
        within_reach: dict[NoteKey | str, list[NoteKey]] = {}
        for note in self._notes:
            within_reach[note.key] = [note.key]
            within_reach.setdefault(note.item, []).append(note.key)
        given = [notes] if isinstance(notes, Note | str) else notes
        keys = []
        for each in (note.key if isinstance(note, Note) else str(note) for note in given):
            if each not in within_reach:
                item = each if isinstance(each, str) else each[0]
                raise InputError(f"There is no such note on {quoted(item)}, or that item is in the holdout.")
            keys += within_reach[each]
        return keys

    def group(self, mode: StoredMode, keys: Iterable[NoteKey], *, inside: bool) -> None:
        """Put notes in a mode, or take them out."""
        changed = sorted({key for key in keys if (key in mode.notes) != inside})
        events.add(self.store, (NoteGrouped(mode.number, *key, inside) for key in changed))
        mode.notes.symmetric_difference_update(changed)
