"""`Project.modes()`: grouping experts' notes into failure modes, and writing the rubric from them."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

lazy import pandas as pd

from judgekit.core.arguments import Names, several
from judgekit.core.errors import InputError, quoted
from judgekit.core.item import Item
from judgekit.core.progress import Progress
from judgekit.core.rubric import OVERALL, Dimension
from judgekit.core.scale import Kind
from judgekit.formats.config.project import ProjectConfig
from judgekit.formats.config.rubric_edit import add_dimensions
from judgekit.improve.modes.dimension import carried_labels, drafted
from judgekit.improve.modes.editing import Edit, Notes
from judgekit.improve.modes.overview import Overview, overview
from judgekit.improve.modes.suggesting import Suggestion, by_model, by_wording
from judgekit.judging.costs import Budget
from judgekit.report.progress import shown_progress
from judgekit.store import events, grades, items
from judgekit.store.current import Labels
from judgekit.store.database import Store, open_store
from judgekit.store.judges import note_shown
from judgekit.store.modes import DimensionDrawn, ModeNamed, Note


class FailureModes:
    """A project's notes, and the named ways of going wrong that they describe.

    Only notes on dev items are within reach, so nothing of the holdout can get into the rubric. Grouping changes no
    note, item, label or certificate. Each call reads the project anew.
    """

    def __init__(
        self, folder: Path, who: str, showing: Callable[[], AbstractContextManager[Progress]] = shown_progress
    ) -> None:
        self._folder, self._who, self._showing = folder, who, showing

    def __repr__(self) -> str:
        return str(self.overview())

    def overview(self) -> Overview:
        """Return the notes, the modes with their items, and whether new modes are still turning up."""
        with self._open() as (config, store):
            return overview(store, config.rubric)

    def table(self) -> pd.DataFrame:
        """Return a row for each note and each mode that it is in. An ungrouped note has one, with no mode."""
        found = self.overview()
        rows = [(mode.name, *note) for mode in found.modes for note in mode.notes]
        columns = ["mode", "item_id", "annotator", "note", "passage", "overall"]
        return pd.DataFrame(rows + [(None, *note) for note in found.ungrouped], columns=columns)

    def item(self, note: Note) -> Item:
        """Return the item that a note is about."""
        with self._open() as (_, store):
            return next(items.named(store, [note.item]))

    def suggest(self, model: str | None = None, *, max_cost: float | None = None) -> list[Suggestion]:
        """Return groups of ungrouped notes that may be modes, largest first. Nothing changes until you `accept`.

        Args:
            model: A judge of the project, or PROVIDER:NAME, to send the notes to. Without one they stay on this
                machine and are grouped by their wording, which misses one fault that is put in different words.
        """
        if not model:
            return by_wording(self.overview())
        with self._showing() as progress:
            return by_model(ProjectConfig.at(self._folder), self.overview(), model, Budget(max_cost), progress)

    def accept(self, suggestions: Suggestion | Iterable[Suggestion]) -> None:
        """Put the notes of these suggestions in the modes that they name."""
        with self._editing() as edit:
            for each in [suggestions] if isinstance(suggestions, Suggestion) else suggestions:
                edit.group(edit.found_or_made(each.name, each.description), edit.keys(each.notes), inside=True)

    def add(self, name: str, notes: Notes = (), *, description: str = "") -> None:
        """Put notes in a mode, which is made if it is new. They also stay in any other mode."""
        with self._editing() as edit:
            edit.group(edit.found_or_made(name, description), edit.keys(notes), inside=True)

    def move(self, notes: Notes, *, source: str, to: str) -> None:
        """Take notes out of one mode and put them in another, which is made if it is new."""
        with self._editing() as edit:
            edit.group(edit.named(source), keys := edit.keys(notes), inside=False)
            edit.group(edit.found_or_made(to), keys, inside=True)

    def remove(self, name: str, notes: Notes) -> None:
        """Take notes out of a mode."""
        with self._editing() as edit:
            edit.group(edit.named(name), edit.keys(notes), inside=False)

    def rename(self, name: str, new_name: str, *, description: str | None = None) -> None:
        """Give a mode another name, and perhaps another description. A dimension written from it stays as it is."""
        with self._editing() as edit:
            mode = edit.named(name)
            if (twin := edit.find(new_name)) and twin.number != mode.number:
                raise InputError(
                    f"There is a mode {quoted(twin.name)} already.", "Merge the two, or name it otherwise."
                )
            edit.name(mode.number, new_name, mode.description if description is None else description)

    def merge(self, names: Names, *, into: str) -> None:
        """Put all notes of these modes in the mode `into`, which is made if it is new, and end the others."""
        with self._editing() as edit:
            merged = [edit.named(name) for name in several(names)]
            target = edit.found_or_made(into, next((mode.description for mode in merged if mode.description), ""))
            for mode in (mode for mode in merged if mode.number != target.number):
                edit.group(target, mode.notes, inside=True)
                events.add(edit.store, [ModeNamed(mode.number, "")])
                if mode.dimension and not target.dimension:
                    events.add(edit.store, [DimensionDrawn(target.number, mode.dimension)])

    def delete(self, name: str) -> None:
        """End a mode. Its notes stay, ungrouped unless they are in another."""
        with self._editing() as edit:
            events.add(edit.store, [ModeNamed(edit.named(name).number, "")])

    def draft(self, name: str) -> Dimension:
        """Return a pass/fail dimension for a mode, with criteria and penalty examples from its notes, to edit."""
        with self._open() as (config, store):
            found = overview(store, config.rubric)
            return drafted(store, config.rubric, found, found.mode(name))

    def to_dimension(self, name: str, edited: Dimension | None = None, *, labels_hold: bool = False) -> Dimension:
        """Add a mode's dimension to rubric.yaml, and return it. The first takes the place of "good or bad".

        Its examples quote items, and rubric.yaml goes to judges and into certificates. A judge is gated on it with
        the holdout alone.

        Args:
            edited: The `draft` as you want it. By default, it is written as it is.
            labels_hold: Count the first reading as labels on it: "good" as a pass, and "bad" with a note in this mode
                as a fail. Experts are then asked only about the items that they found bad for another reason.
        """
        new = edited or self.draft(name)
        if labels_hold and (new.kind is not Kind.BINARY or new.shape != "single"):
            raise InputError(f"{new.name} does not ask pass or fail of a whole item, so no label can be carried.")
        if new.name == OVERALL.name:
            raise InputError(f"The labels of the first reading are named {new.name}.", "Choose another name.")
        with self._open() as (config, store):
            found, labels = overview(store, config.rubric), Labels(store, config.rubric)
            carried = [*carried_labels(labels, found.mode(name), new)] if labels_hold else []
            with store.writing():
                events.add(store, [DimensionDrawn(Edit(store, found).named(name).number, new.name)])
                note_shown(config, store, labels)
                add_dimensions(ProjectConfig.at(self._folder), [new])
                grades.add_labels(store, ProjectConfig.at(self._folder).rubric, carried)
        return new

    @contextmanager
    def _open(self) -> Iterator[tuple[ProjectConfig, Store]]:
        config = ProjectConfig.at(self._folder)
        with open_store(config.database, self._who) as store:
            yield config, store

    @contextmanager
    def _editing(self) -> Iterator[Edit]:
        with self._open() as (config, store):
            found = overview(store, config.rubric)  # before the write lock, which experts' answers wait for
            with store.writing():
                yield Edit(store, found)
