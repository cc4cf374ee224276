"""The notes that may be looked at, the modes that they are in, and whether new modes are still turning up."""

from collections import Counter
from dataclasses import dataclass
from itertools import accumulate

from judgekit.core.answers import folded
from judgekit.core.errors import InputError, counted, quoted, suggestion
from judgekit.core.rubric import Rubric
from judgekit.store.database import Store
from judgekit.store.modes import Note as Note
from judgekit.store.modes import reading, stored_modes
from judgekit.store.selection import shown_in_dev

# Reading may stop once this many items in a row showed nothing new, and the next is no likelier than this to do so.
QUIET_ITEMS, SMALL_CHANCE = 20, 0.05


@dataclass(frozen=True)
class Mode:
    """A named way of going wrong, with the notes that describe it."""

    name: str
    description: str
    notes: list[Note]
    dimension: str = ""
    """The dimension of today's rubric that was written from it, if any."""

    def __repr__(self) -> str:
        return f"<Mode {quoted(self.name)}: {counted(len(self.notes), 'note')}>"

    @property
    def items(self) -> list[str]:
        """The ids of the items that show it. Two experts' notes on one item count once."""
        return list(dict.fromkeys(note.item for note in self.notes))


@dataclass(frozen=True)
class Saturation:
    """Whether reading more items is likely to turn up another failure mode."""

    curve: list[int]
    """How many modes had been seen after each item, in the order of reading."""
    ungrouped: int
    """The items with a complaint that is in no mode. Until it is grouped, each may be something new."""
    quiet: int
    """How many items were read after the last that showed a new mode, or is ungrouped."""
    chance_of_new: float
    """Good and Turing's estimate for the next item: the share of items that are ungrouped, or a mode's only one."""

    @property
    def reached(self) -> bool:
        """Whether new modes have stopped turning up."""
        return self.quiet >= QUIET_ITEMS and self.chance_of_new <= SMALL_CHANCE

    def __str__(self) -> str:
        if not self.curve:
            return "No item has been read yet."
        quiet = f"Nothing new in the last {counted(self.quiet, 'item')}" if self.quiet else "The last item was new"
        share = f"about {self.chance_of_new:.0%} of" if self.chance_of_new >= 0.01 else "few or no"
        chance = f"{share} items are one of a kind"
        if self.reached:
            return f"New modes have stopped turning up. {quiet}, and {chance}. A rare one may still be missing."
        if self.ungrouped:
            return f"Group the notes on {counted(self.ungrouped, 'more item')} to see whether new modes still turn up."
        more = f"Read {QUIET_ITEMS - self.quiet} more at least." if self.quiet < QUIET_ITEMS else "Read on."
        return f"New modes may still turn up. {quiet}, and {chance}. {more}"


@dataclass(frozen=True)
class Overview:
    """A project's notes and failure modes at one moment."""

    modes: list[Mode]
    """The commonest first."""
    notes: list[Note]
    ungrouped: list[Note]
    read: int
    """How many dev items have a label or a note."""
    hidden: int
    """How many notes are on holdout items. A rubric that was written from them could not be tested on them."""
    saturation: Saturation

    def mode(self, name: str) -> Mode:
        """Return the mode of this name, in any case. Raise `InputError` if there is none."""
        for mode in self.modes:
            if folded(mode.name) == folded(name):
                return mode
        raise no_such_mode(name, [mode.name for mode in self.modes])

    def __repr__(self) -> str:
        notes = f"{counted(len(self.notes), 'note')}, {len(self.ungrouped):,} ungrouped"
        head = f"{counted(self.read, 'item')} read. {notes}."
        hidden = f" Out of sight, in the holdout: {counted(self.hidden, 'note')}." if self.hidden else ""
        lines = (
            f"{len(mode.items):5,}  {mode.name}{f' (dimension {mode.dimension})' if mode.dimension else ''}"
            for mode in self.modes
        )
        return "\n".join([head + hidden, *lines, str(self.saturation)])


def no_such_mode(name: str, names: list[str]) -> InputError:
    """Return the error for a name that is none of these modes'."""
    return InputError(f"{quoted(name)} is not a failure mode.", suggestion(name, names) if names else "There is none.")


def overview(store: Store, rubric: Rubric) -> Overview:
    """Return the notes on dev items and their modes. Those items have then been shown, and so are dev for good."""
    everything = reading(store)
    dev = shown_in_dev(store, rubric, everything.items, {note.item for note in everything.notes})
    read, notes = [id_ for id_ in everything.items if id_ in dev], [n for n in everything.notes if n.item in dev]
    stored, places = stored_modes(store), {note.key: place for place, note in enumerate(notes)}
    modes = [
        Mode(
            mode.name,
            mode.description,
            [notes[place] for place in sorted(places[key] for key in mode.notes & places.keys())],
            mode.dimension if mode.dimension in rubric.by_name else "",
        )
        for mode in stored
    ]
    grouped = set().union(*(mode.notes for mode in stored))
    ungrouped = [note for note in notes if note.key not in grouped]
    modes.sort(key=lambda mode: -len(mode.items))
    hidden = len(everything.notes) - len(notes)
    return Overview(modes, notes, ungrouped, len(read), hidden, saturation(read, modes, ungrouped))


def saturation(read: list[str], modes: list[Mode], ungrouped: list[Note]) -> Saturation:
    """Return how the modes turned up among these items, which are in the order of reading."""
    places = {id_: place for place, id_ in enumerate(read)}
    seen = [[places[id_] for id_ in mode.items] for mode in modes if mode.notes]
    firsts = Counter(map(min, seen))
    unknown = {places[note.item] for note in ungrouped if note.overall != "good"}
    alone = unknown | {own[0] for own in seen if len(own) == 1}
    return Saturation(
        curve=list(accumulate(firsts[place] for place in range(len(read)))),
        ungrouped=len(unknown),
        quiet=len(read) - 1 - max([*firsts, *unknown], default=-1),
        chance_of_new=len(alone) / len(read) if read else 1,
    )
