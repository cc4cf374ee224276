"""What the labeling pane talks to. Every call names its token, and is checked against the store."""

import secrets
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from judgekit.core.digest import digest
from judgekit.core.errors import InputError
from judgekit.core.item import Item
from judgekit.formats.config.project import SETTINGS, ProjectConfig
from judgekit.labeling import access
from judgekit.labeling.access import Denied, Person
from judgekit.labeling.assignments import ADJUDICATOR, AssignmentIndex, Entry, last_change
from judgekit.labeling.queue import MOST_AHEAD, Holds, Queue
from judgekit.labeling.recording import Short, record
from judgekit.labeling.settling import Settling
from judgekit.labeling.tasks import order_shown, rubric_view, task
from judgekit.labeling.watcher import Watcher
from judgekit.store import events
from judgekit.store.database import Store, open_store

MAX_ACTIONS = 500
PAGE = 20

# Someone who has not been invited or labelled for this long is not waited for.
_PRESENT = timedelta(hours=24)

Task = tuple[Item, dict[str, Any]]


class Sync(BaseModel):
    """A tab sends its outbox, says what it holds, and asks for more."""

    tab: Short
    replaces: Short = ""
    """The tab that this one was before a reload."""
    adjudicating: bool = False
    extra: bool = False
    leaving: bool = False
    outbox: list[dict[str, Any]] = Field([], max_length=MAX_ACTIONS)
    holding: list[Short] = Field([], max_length=4 * MOST_AHEAD)
    want: int = Field(0, ge=0)
    resume: Short = ""
    """The item on screen, or that was before a reload."""
    version: Short = ""
    """Of the rubric and items that the tab knows."""


class LabelingService:
    """Hands out items and stores answers. A server has one, shared by its threads.

    Args:
        watch: Says how settled the judges are, as `Project.watch()` does. Without it, experts are never told to stop.
    """

    def __init__(self, folder: Path, watch: Callable[[], Settling] | None = None) -> None:
        self.folder, self._holds, self._watcher = folder, Holds(), watch and Watcher(watch)
        self._lock, self._writing = threading.RLock(), threading.Lock()
        self._config = ProjectConfig.at(folder)
        self._read_at = self._modified()
        with open_store(self._config.database) as store:
            with store.writing():
                if (named := events.last(store, events.ProjectNamed)) is None:
                    events.add(store, [named := events.ProjectNamed(secrets.token_hex(16))])
            self._name, self._board = named.name, AssignmentIndex(self._config, store)
            self._board.catch_up(store)
        if self._watcher:
            self._watcher.wake()  # the first look is the slowest, and is best over before anyone arrives

    @property
    def config(self) -> ProjectConfig:
        """The project's files. While one is half edited, as they could last be read, so that labeling goes on."""
        with self._lock:
            if (modified := self._modified()) != self._read_at:
                with suppress(InputError):
                    self._config = ProjectConfig.at(self.folder)
                self._read_at = modified
            return self._config

    def store(self) -> AbstractContextManager[Store]:
        return open_store(self.config.database)

    @contextmanager
    def visit(self, token: str, *, lead: bool = False) -> Iterator[tuple[Person, Store]]:
        """Give whose link this is, and the store under their name; or raise `Denied`."""
        with self.store() as store:
            person = access.identify(store, token)
            if lead and not person.is_lead:
                raise Denied("Only the project’s lead can open this.")
            store.who = person.name
            yield person, store

    @contextmanager
    def board(self, store: Store) -> Iterator[AssignmentIndex]:
        with self._lock:
            if self._board.config != self.config or self._board.items_as_of != last_change(store):
                self._board = AssignmentIndex(self.config, store)
            self._board.catch_up(store)
            yield self._board

    def outbox_name(self, person: Person) -> str:
        """Return a name that all of a person's links share, so that a new link sends what an old one could not."""
        return digest([self._name, person.key], 16)

    def sync(self, token: str, asked: Sync) -> tuple[list[Task], dict[str, Any]]:
        """Store a tab's outbox, and return its next tasks. By then, all that is not refused is on disk."""
        with self.visit(token, lead=asked.adjudicating) as (person, store):
            with self.board(store) as board:
                order_of = self._orders(board, person)
            with self._writing:  # quicker and fairer than SQLite's own waiting, and readers are not held up
                refused = record(board, store, person, asked.outbox, order_of)
            with self.board(store) as board:
                view = rubric_view(board.config.rubric)
                version = f"{view['version']} {board.items_as_of}"
                entries, reply = self._deal(board, store, person, asked, reset=asked.version != version)
                tasks = [
                    task(board, store, each, person.key, order_of(each.id), asked.adjudicating) for each in entries
                ]
        news = {} if asked.version == version else {"rubric": view, "version": version}
        if self._watcher:
            self._watcher.wake()
        # All that an expert learns of the judges. It is from an earlier look, so it does not answer this label.
        enough = bool(self._watcher and self._watcher.experts_done and not asked.adjudicating)
        return tasks, reply | news | {"refused": refused, "enough": enough}

    def settling(self, token: str) -> Settling:
        """Return how close each judge is to being settled. It is for a lead alone."""
        with self.visit(token, lead=True):
            if self._watcher is None:
                raise InputError("This server does not watch the judges.")
        return self._watcher.now()

    def mine(self, token: str, adjudicating: bool, skip: int) -> list[Task]:
        """Return a page of what this person has labelled or skipped, latest first."""
        with self.visit(token, lead=adjudicating) as (person, store), self.board(store) as board:
            ids = islice(reversed(board.touched[ADJUDICATOR if adjudicating else person.key]), skip, skip + PAGE)
            order_of = self._orders(board, person)
            return [task(board, store, board.entries[id_], person.key, order_of(id_), adjudicating) for id_ in ids]

    def _deal(
        self, board: AssignmentIndex, store: Store, person: Person, asked: Sync, *, reset: bool
    ) -> tuple[list[Entry], dict[str, Any]]:
        """After a reload, or a change to the rubric or items, a tab starts over from the item on screen."""
        keys = [asked.resume] if reset else asked.holding
        held = [board.entries[id_] for key in keys if (id_ := board.ids.get(key)) in board.entries]
        self._holds.release(person.key, asked.replaces)
        hold = self._holds.renew(person.key, asked.tab, asked.adjudicating, [entry.id for entry in held], asked.leaving)
        queue = Queue(board, store, self._holds, hold, _team(board, store), asked.extra)
        needless = queue.needless()
        hold.items = [entry.id for entry in held if entry not in needless]
        new = queue.take(asked.want)
        hold.items += [entry.id for entry in new]
        done, left = queue.progress()
        reply = {"drop": [entry.key for entry in needless], "done": done, "left": left, "items": len(board.entries)}
        return [*(held if reset else []), *new], reply

    def _orders(self, board: AssignmentIndex, person: Person) -> Callable[[str], str]:
        return lambda item: order_shown(self._name, person.key, item) if item in board.pairs else ""

    def _modified(self) -> list[int | None]:
        paths = self.folder / SETTINGS, self.folder / self._config.settings.rubric
        return [path.stat().st_mtime_ns if path.exists() else None for path in paths]


def _team(board: AssignmentIndex, store: Store) -> list[str]:
    """Return those who can be expected to take their share. A lead is one only once they label."""
    since = (datetime.now(UTC) - _PRESENT).isoformat()
    return [
        name.casefold()
        for name, link in access.people(store).items()
        if max(link.at if link.role == access.EXPERT else "", board.last_active.get(name.casefold(), "")) > since
    ]
