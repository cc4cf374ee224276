"""What happened in a project, in order. Each kind of event is a type, stored as its name and its fields."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from judgekit.core.digest import as_json
from judgekit.store.database import Store


class Untuned(NamedTuple):
    """A judge was fixed before any disagreement was shown."""

    fingerprint: str


class Attempt(NamedTuple):
    """A judge, with one round of its samples, was measured against the labels."""

    fingerprint: str
    round: int


class VariantTried(NamedTuple):
    """A judge took its place among the attempts of its lineage on a dimension. See `calibration.attempts.Tried`."""

    dimension: str
    lineage: str
    mark: str
    earlier: int
    together: int


class DisagreementsShown(NamedTuple):
    """From here on, a new judge may have been tuned on dev."""


class DevDeclared(NamedTuple):
    """Labels came with a dev split of their own, on which any judge may have been tuned."""


class InDev(NamedTuple):
    """An item was shown, or put in dev. That is for good, and holds for any other item with its text."""

    item: str
    text: str = ""


class InHoldout(NamedTuple):
    """A file put an item in the holdout."""

    item: str


class NewRound(NamedTuple):
    """The samples of earlier rounds no longer count for the judges with this fingerprint or source."""

    judge: str
    number: int


class FileRead(NamedTuple):
    """A function judge, named by a digest of its code, read one of the project's files."""

    function: str
    path: str
    digest: str


class TrafficChanged(NamedTuple):
    """The judges with this source did worse on the items that came after a place in their order."""

    judge: str
    dimension: str
    after: int
    wording: str = ""


class Planned(NamedTuple):
    """An item was put in a stratum."""

    item: str
    stratum: str


class RecentSampled(NamedTuple):
    """A random sample was queued of the items between two places in their order."""

    after: int
    until: int


class Queued(NamedTuple):
    """An item was sent to the head of the labeling queue."""

    item: str


class Picked(NamedTuple):
    """An item was brought into the project because of its grade, so it is no part of any sample."""

    item: str


class AlignedVerdicts(NamedTuple):
    """An edition of a recorded judge was made by `align`, which may replace it."""

    judge: str
    edition: int


class Imported(NamedTuple):
    """An import added the rows between two positions of the store. `sources` is a JSON list of names."""

    sources: str
    items_before: int
    labels_before: int
    verdicts_before: int
    items: int
    labels: int
    verdicts: int
    marks: int


class ImportUndone(NamedTuple):
    """The import at this place among the events was taken back, which left the store at this position."""

    number: int
    items: int
    labels: int
    verdicts: int


class EditionUndone(NamedTuple):
    """An undo removed verdicts of this edition. Whatever it holds from here on is another judge."""

    judge: str
    edition: int


class LabelsCarried(NamedTuple):
    """Stale labels were given again under a dimension's new wording."""

    dimension: str


class AgreementMeasured(NamedTuple):
    judge: str
    dimension: str
    occasion: str
    value: float
    low: float
    high: float
    n: int


class ProjectNamed(NamedTuple):
    """The project was given a random name, which tells it from others in a browser."""

    name: str


class AppServed(NamedTuple):
    address: str


type Event = tuple[Any, ...]


def add(store: Store, events: Iterable[Event]) -> None:
    """Store events. The name of a type is in users' databases, so renaming one takes a migration."""
    store.append("events", ["kind", "subject"], ((type(event).__name__, as_json(event)) for event in events))


def add_once[Kind: Event](store: Store, kind: type[Kind], events: Iterable[Kind]) -> None:
    """Store those of the events that are not stored yet."""
    with store.writing():
        known = places(store, kind)
        add(store, (event for event in dict.fromkeys(events) if event not in known))


def places[Kind: Event](store: Store, kind: type[Kind]) -> dict[Kind, int]:
    """Return the events of a kind, oldest first, each with the place in the order where it last happened."""
    return dict(_with(store, kind, "seq"))


def timeline[Kind: Event](store: Store, kind: type[Kind]) -> list[tuple[Kind, str]]:
    """Return the events of a kind, oldest first, each with its time."""
    return _with(store, kind, "at")


def last[Kind: Event](store: Store, kind: type[Kind]) -> Kind | None:
    subject = store.value("SELECT subject FROM events WHERE kind = ? ORDER BY seq DESC LIMIT 1", kind.__name__)
    return None if subject is None else kind(*json.loads(subject))


def next_place(store: Store) -> int:
    return int(store.value("SELECT max(seq) FROM events") or 0) + 1


def last_queue_change(store: Store) -> int:
    """Return the place of the last event that reordered the queue. Reading back from the end finds it at once."""
    sql = "SELECT seq FROM events WHERE +kind IN (?, ?, ?) ORDER BY seq DESC LIMIT 1"
    return int(store.value(sql, Queued.__name__, Planned.__name__, ImportUndone.__name__) or 0)


def _with[Kind: Event](store: Store, kind: type[Kind], column: str) -> list[tuple[Kind, Any]]:
    rows = store.rows(f"SELECT subject, {column} FROM events WHERE kind = ? ORDER BY seq", kind.__name__).fetchall()
    subjects = json.loads(f"[{','.join(subject for subject, _ in rows)}]")
    return [(kind(*fields), other) for fields, (_, other) in zip(subjects, rows, strict=True)]
