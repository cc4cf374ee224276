"""Labels and recorded verdicts, each with the version of the dimension and of the item that it answers."""

import json
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from judgekit.core.rubric import Rubric
from judgekit.store.database import Store


class Label(NamedTuple):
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
    who: str = ""
    at: str = ""


class RecordedVerdict(NamedTuple):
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


def add_labels(store: Store, rubric: Rubric, labels: Iterable[Label]) -> None:
    with store.writing():
        _keep_wordings(store, rubric)
        store.append("labels", Label._fields[:-2], (label[:-2] for label in labels))


def labels(store: Store, after: int = 0) -> list[Label]:
    """Every label ever given, oldest first; less the first `after` of them."""
    sql = f"SELECT {', '.join(Label._fields)} FROM labels WHERE seq > ? ORDER BY seq"
    return list(map(Label._make, store.rows(sql, after)))


def add_recorded(store: Store, rubric: Rubric, verdicts: Iterable[RecordedVerdict]) -> None:
    with store.writing():
        _keep_wordings(store, rubric)
        store.append("verdicts", RecordedVerdict._fields[:-2], (verdict[:-2] for verdict in verdicts))


def editions(store: Store) -> dict[str, int]:
    """Each recorded judge's newest edition."""
    return dict(store.rows("SELECT judge, max(edition) FROM verdicts GROUP BY judge"))


def recorded(store: Store, judge: str, edition: int) -> Iterator[RecordedVerdict]:
    sql = f"SELECT {', '.join(RecordedVerdict._fields)} FROM verdicts WHERE judge = ? AND edition = ? ORDER BY seq"
    once: dict[object, object] = {}  # most cells are repeats
    return (
        RecordedVerdict._make(map(once.setdefault, row, row, strict=True)) for row in store.rows(sql, judge, edition)
    )


def _keep_wordings(store: Store, rubric: Rubric) -> None:
    """rubric.yaml holds only today's text, so the text that each grade answered is kept here."""
    known = {version for (version,) in store.rows("SELECT version FROM wordings")}
    new = {each.version: json.dumps(each.wording) for each in rubric.dimensions if each.version not in known}
    store.append("wordings", ["version", "body"], new.items())
