"""Labels and recorded verdicts, each with the version of the dimension and of the item that it answers."""

import json
from collections.abc import Iterable, Iterator
from sys import intern
from typing import NamedTuple

from judgekit.core.rubric import Rubric
from judgekit.core.selection import Selection
from judgekit.store.database import Store


class Label(NamedTuple):
    """One answer of an expert, as it is stored."""

    item: str
    dimension: str
    annotator: str
    value: str
    """Empty where the expert took their label back."""
    note: str
    origin: str
    adjudicated: bool
    weight: float | None
    wording: str
    item_version: str
    """Empty if the item's text was not in the project yet."""
    shown: str = ""
    """The order in which the app showed a pair: ab or ba."""
    selection: str = Selection.RANDOM
    who: str = ""
    at: str = ""


class RecordedVerdict(NamedTuple):
    """One imported sample of a judge that judgekit does not run."""

    item: str
    dimension: str
    judge: str
    value: str
    sample: str
    shown: str
    """The order: ab or ba."""
    explanation: str
    model: str
    edition: int
    """Replacing a judge's verdicts starts a new edition. Only the newest is the judge."""
    wording: str
    item_version: str
    who: str = ""
    at: str = ""

    @property
    def place(self) -> tuple[str, ...]:
        """What it is a sample of. An edition has one verdict in each place."""
        return self.item, self.dimension, self.sample, self.shown


def add_labels(store: Store, rubric: Rubric, labels: Iterable[Label]) -> None:
    with store.writing():
        _keep_wordings(store, rubric)
        store.append("labels", Label._fields[:-2], (label[:-2] for label in labels))


def labels(store: Store, after: int = 0) -> list[Label]:
    """Return every label ever given, oldest first, less the first `after` of them."""
    sql = f"SELECT {', '.join(Label._fields)} FROM labels WHERE seq > ? ORDER BY seq"
    rows = store.rows(sql, after)  # most of their texts are repeats
    return [Label._make([intern(cell) if type(cell) is str else cell for cell in row]) for row in rows]


def annotators(store: Store) -> set[str]:
    """Return the names of all who gave a label, in folded case."""
    return {name.casefold() for (name,) in store.rows("SELECT DISTINCT annotator FROM labels")}


def would_revise(store: Store, new: list[Label]) -> bool:
    """Return whether any of these labels might replace or overrule one that is stored."""
    sql = "SELECT annotator FROM labels WHERE item = ? AND dimension = ?"
    return any(
        label.adjudicated or annotator.casefold() == label.annotator.casefold()
        for label in new
        for (annotator,) in store.rows(sql, label.item, label.dimension).fetchall()
    )


def add_recorded(store: Store, rubric: Rubric, verdicts: Iterable[RecordedVerdict]) -> None:
    with store.writing():
        _keep_wordings(store, rubric)
        store.append("verdicts", RecordedVerdict._fields[:-2], (verdict[:-2] for verdict in verdicts))


def editions(store: Store) -> dict[str, int]:
    """Return each recorded judge's newest edition."""
    return dict(store.rows("SELECT judge, max(edition) FROM verdicts GROUP BY judge"))


def recorded(store: Store, judge: str, edition: int) -> Iterator[RecordedVerdict]:
    sql = f"SELECT {', '.join(RecordedVerdict._fields)} FROM verdicts WHERE judge = ? AND edition = ? ORDER BY seq"
    once: dict[object, object] = {}  # most cells are repeats
    return (
        RecordedVerdict._make(map(once.setdefault, row, row, strict=True)) for row in store.rows(sql, judge, edition)
    )


def _keep_wordings(store: Store, rubric: Rubric) -> None:
    """Store the text that each grade answers, since rubric.yaml holds only today's."""
    known = {version for (version,) in store.rows("SELECT version FROM wordings")}
    new = {each.version: json.dumps(each.wording) for each in rubric.dimensions if each.version not in known}
    store.append("wordings", ["version", "body"], new.items())
