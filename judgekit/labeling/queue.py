"""Who labels what next."""

import math
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from time import monotonic

from judgekit.labeling.assignments import ADJUDICATOR, AssignmentIndex, Entry
from judgekit.store.database import Store
from judgekit.store.marks import MarkKind

# A tab renews its hold several times in this span, for as long as someone is at it.
HOLD_SECONDS = 150
MOST_AHEAD = 40

_RELOAD_SECONDS = 10
_SILENT_SECONDS = 45  # a person gets back what a tab of their own holds, once it has missed a heartbeat


@dataclass
class Hold:
    """The items that a tab has fetched: the one on screen first."""

    person: str
    adjudicating: bool
    items: list[str]
    until: float


class Holds:
    """In memory alone. A tab repeats what it holds in every request, so a restart loses nothing."""

    def __init__(self) -> None:
        self._tabs: dict[tuple[str, str], Hold] = {}

    def renew(self, person: str, tab: str, adjudicating: bool, items: list[str], leaving: bool) -> Hold:
        now = monotonic()
        self._tabs = {key: hold for key, hold in self._tabs.items() if hold.until > now}
        self._tabs[person, tab] = Hold(
            person, adjudicating, items, now + (_RELOAD_SECONDS if leaving else HOLD_SECONDS)
        )
        return self._tabs[person, tab]

    def release(self, person: str, tab: str) -> None:
        self._tabs.pop((person, tab), None)

    def of_others(self, own: Hold, team: Collection[str], depth: int | None = None) -> dict[str, set[str]]:
        """Who holds each item in other tabs, among their first `depth` items. A lead who only looks holds none."""
        holders: dict[str, set[str]] = {}
        for hold in self._tabs.values():
            counts = hold.adjudicating == own.adjudicating and (own.adjudicating or hold.person in team)
            dead = hold.person == own.person and hold.until - monotonic() < HOLD_SECONDS - _SILENT_SECONDS
            for item in hold.items[:depth] if hold is not own and counts and not dead else ():
                holders.setdefault(item, set()).add(hold.person)
        return holders


class Queue:
    """One tab's view, for one request. With `extra`, a person takes any item that they have not labelled."""

    def __init__(
        self, board: AssignmentIndex, store: Store, holds: Holds, hold: Hold, team: Iterable[str], extra: bool
    ) -> None:
        self._board, self._store, self._hold, self._extra = board, store, hold, extra
        self._person, self._team = hold.person, sorted({*team, hold.person})
        self._held, self._on_screen = holds.of_others(hold, self._team), holds.of_others(hold, self._team, 1)
        self._exhausted = False

    def take(self, count: int) -> list[Entry]:
        """No more than a fair share of what is left, so that the first to arrive does not hold everything."""
        share = MOST_AHEAD if self._extra else max(3, self._work() // (2 * len(self._team)))
        count = max(min(count, min(share, MOST_AHEAD) - len(self._hold.items)), 0)
        taken = list(islice(self._free(self._held), count))
        self._exhausted = len(taken) < count
        if self._exhausted and not taken and not self._hold.items:
            taken = list(islice(self._free(self._on_screen), 1))  # better to take one from another's stack than to idle
        return taken

    def needless(self) -> list[Entry]:
        """The tab's items, beyond the one on screen, that others have seen to meanwhile."""
        ahead = [self._board.entries[item] for item in self._hold.items[1:]]
        return [entry for entry in ahead if not self._needs_me(entry, self._on_screen, planned=False)]

    def progress(self) -> tuple[int, int]:
        """The items that this person has finished, and about how many are left for them."""
        board, adjudicating = self._board, self._hold.adjudicating
        through = [item for item, finished in board.touched[self._person].items() if finished]
        done = board.finished(ADJUDICATOR if adjudicating else self._person)
        if self._exhausted:
            return done, len(self._hold.items)
        if adjudicating or self._extra:
            return done, len(board.disputed) if adjudicating else len(board.entries) - len(through)
        possible = len(board.open) - sum(item in board.open for item in through)
        return done, max(min(possible, math.ceil(board.places / len(self._team))), len(self._hold.items))

    def _work(self) -> int:
        return len(self._board.disputed) if self._hold.adjudicating else self._board.places

    def _free(self, held: dict[str, set[str]]) -> Iterator[Entry]:
        board, seen = self._board, set(self._hold.items)
        begun = (item for item, finished in board.touched[self._person].items() if not finished)
        rest = chain(board.open, board.entries) if self._extra else board.open
        for item in board.disputed if self._hold.adjudicating else chain(begun, rest):
            if item not in seen and self._needs_me(board.entries[item], held, planned=True):
                seen.add(item)
                yield board.entries[item]

    def _needs_me(self, entry: Entry, held: dict[str, set[str]], *, planned: bool) -> bool:
        board, me, holders = self._board, self._person, held.get(entry.id, set())
        if self._hold.adjudicating:
            return entry.id in board.disputed and not holders and not board.mark(entry.id, me, MarkKind.UNDECIDED)
        finished = board.touched[me].get(entry.id)
        if finished or me in holders:
            return False
        for question in board.questions(self._store, entry):
            labels, experts = board.labels(question), board.experts(question)
            if me in labels or (ADJUDICATOR in labels and labels[ADJUDICATOR].annotator.casefold() == me):
                continue
            if self._extra or finished is False:
                return True
            if board.lacking(entry, question) > len(holders - experts) and (
                not planned or self._my_turn(entry, experts | holders)
            ):
                return True
        return False

    def _my_turn(self, entry: Entry, others: set[str]) -> bool:
        """Doubly labelled items go round all the pairs in the team, or the keenest two would share them all."""
        team, size = self._team, len(self._team)
        if entry.double is None or size <= 2:
            return True
        first = entry.double % size
        pair = [team[first], team[(first + 1 + entry.double // size % (size - 1)) % size]]
        if any(self._board.mark(entry.id, person, MarkKind.SKIP) for person in pair):
            return True
        return self._person in (pair if others <= set(pair) else pair[:1])
