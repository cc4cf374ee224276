"""Who has answered what, held in memory and kept up with the store, so that no request has to read it all."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from judgekit.core.answers import Answer
from judgekit.core.digest import digest
from judgekit.core.item import Item
from judgekit.core.rendering import version
from judgekit.core.rubric import Dimension
from judgekit.formats.config.project import ProjectConfig
from judgekit.sampling.strata import places
from judgekit.store import events, grades, items, marks
from judgekit.store.current import answers, bound
from judgekit.store.database import Store
from judgekit.store.grades import Label
from judgekit.store.marks import Mark
from judgekit.store.selection import Sampling

ADJUDICATOR = ""
"""In a person's place, for an item's one adjudication."""

# Scores that are closer than this share of their range are not worth an adjudicator's time.
_SCORE_TOLERANCE = 0.1


class Entry(NamedTuple):
    id: str
    key: str
    """A hash of the id. It orders the queue at random, and is all that a browser is told: an id may name a system."""
    version: str
    shape: str
    double: int | None
    """Its number among the items that get two experts."""


class Question(NamedTuple):
    target: str
    """The id of the item, or of one of its claims."""
    dimension: Dimension
    version: str
    claim: Item | None = None


def last_change(store: Store) -> tuple[int, int]:
    """Return the place of the last change to the items, and to their order in the queue."""
    return items.last_change(store), events.last_queue_change(store)


class AssignmentIndex:
    def __init__(self, config: ProjectConfig, store: Store) -> None:
        self.config, self.items_as_of = config, last_change(store)
        keyed = sorted((digest(f"queue {id_}".encode(), 20), id_, *rest) for id_, *rest in items.outlines(store))
        self.ids = {key: id_ for key, id_, *_ in keyed}
        """By key, even of items that today's rubric asks nothing of: an answer to one may still be on its way."""
        self.pairs = {id_ for _, id_, _, shape in keyed if shape == "pair"}
        self.sampling = Sampling(store)
        ranked = zip(places([row[1] for row in keyed], self.sampling.planned), keyed, strict=True)
        ordered = [row for _, row in sorted(ranked, key=lambda each: (each[1][1] not in self.sampling.queued, each[0]))]
        self.entries = {entry.id: entry for entry in self._entries(ordered)}
        self.open = {entry.id: self.wanted(entry) for entry in self.entries.values()}
        """In the queue's order, the items that lack experts, and how many."""
        self.places = sum(self.open.values())
        self.disputed: dict[str, None] = {}
        self.touched: defaultdict[str, dict[str, bool]] = defaultdict(dict)
        """For each person, the items that they answered or skipped, latest last, and whether each is finished."""
        self.last_active: dict[str, str] = {}
        self.names: dict[str, str] = {}
        self.marks: dict[tuple[str, str, str], Mark] = {}
        """By item, person and kind."""
        self._labels: dict[tuple[str, str], dict[str, Label]] = {}
        self._claims: dict[str, list[Item]] = {}
        self._labels_read = self._marks_read = 0

    def catch_up(self, store: Store) -> None:
        """Take in the new labels and marks."""
        last = store.position().labels  # a label that comes meanwhile is read twice, which changes nothing
        labels = bound(store, self.config.rubric, grades.labels(store, self._labels_read))
        new_marks = marks.every(store, self._marks_read)
        changed: dict[tuple[str, str], Entry] = {}
        for label in labels:
            entry = self.entries.get(label.item) or self.entries.get(label.item.rpartition("#")[0])
            if entry and self._take(store, entry, label):
                person = ADJUDICATOR if label.adjudicated else label.annotator.casefold()
                changed[entry.id, person] = changed.pop((entry.id, person), entry)
        for mark in new_marks:
            self.marks[mark.item, mark.annotator.casefold(), mark.kind] = mark
            if mark.item in self.entries and mark.kind == marks.MarkKind.SKIP:
                changed[mark.item, mark.annotator.casefold()] = self.entries[mark.item]
        for (_, person), entry in changed.items():
            self._recount(store, entry, person)
        self._labels_read, self._marks_read = last, self._marks_read + len(new_marks)

    def questions(self, store: Store, entry: Entry) -> list[Question]:
        dimensions = self.config.rubric.dimensions
        asked = [Question(entry.id, each, entry.version) for each in dimensions if each.shape == entry.shape]
        if self.config.rubric.has_claims and entry.id not in self._claims:
            self._claims[entry.id] = next(items.named(store, [entry.id])).claim_items()
        for claim in self._claims.get(entry.id, []):
            asked += [Question(claim.id, each, version(claim), claim) for each in dimensions if each.shape == "claim"]
        return asked

    def labels(self, question: Question) -> dict[str, Label]:
        """Return the current labels on a question by person, a model's aside."""
        return self._labels.get((question.target, question.dimension.name), {})

    def experts(self, question: Question) -> set[str]:
        return {person for person, label in self.labels(question).items() if label.origin == "human"} - {ADJUDICATOR}

    def lacking(self, entry: Entry, question: Question) -> int:
        return 0 if ADJUDICATOR in self.labels(question) else max(self.wanted(entry) - len(self.experts(question)), 0)

    def differ(self, question: Question) -> bool:
        scale = question.dimension.scale
        given = [scale.read(label.value) for person, label in self.labels(question).items() if person != ADJUDICATOR]
        values = [value for answer, value in given if answer is Answer.VALUE] or [0]
        tolerance = 0 if scale.levels else _SCORE_TOLERANCE * (scale.high - scale.low) + 1e-9
        return len({answer for answer, _ in given}) > 1 or max(values) - min(values) > tolerance

    def mark(self, item: str, person: str, kind: marks.MarkKind) -> str:
        mark = self.marks.get((item, person, kind))
        return mark.value if mark else ""

    def finished(self, person: str) -> int:
        """Return how many items a person has answered in full."""
        return sum(
            through and not self.mark(item, person, marks.MarkKind.SKIP)
            for item, through in self.touched[person].items()
        )

    @staticmethod
    def wanted(entry: Entry) -> int:
        return 1 if entry.double is None else 2

    def _entries(self, keyed: list[tuple[str, ...]]) -> Iterator[Entry]:
        overlap, doubles = self.config.settings.overlap, 0
        shapes = {
            "single" if dimension.shape == "claim" else dimension.shape for dimension in self.config.rubric.dimensions
        }
        for place, (key, id_, version_, shape) in enumerate(row for row in keyed if row[3] in shapes):
            double = place < overlap.first or int(key[-6:], 16) < overlap.share * 16**6
            yield Entry(id_, key, version_, shape, doubles if double else None)
            doubles += double

    def _take(self, store: Store, entry: Entry, label: Label) -> bool:
        if label.who == label.annotator:  # given in the app, not imported
            self.last_active[label.annotator.casefold()] = label.at
        for question in self.questions(store, entry) if label.origin != "model" else ():
            dimension = question.dimension
            if (question.target, dimension.name) == label[:2] and answers(label, dimension.version, question.version):
                person = ADJUDICATOR if label.adjudicated else label.annotator.casefold()
                self._labels.setdefault(label[:2], {})[person] = label
                if not label.value:
                    del self._labels[label[:2]][person]
                if label.origin == "human":
                    self.names[person] = label.annotator
                return True
        return False

    def _recount(self, store: Store, entry: Entry, person: str) -> None:
        questions = self.questions(store, entry)
        lacking = max((self.lacking(entry, question) for question in questions), default=0)
        self.places += lacking - self.open.get(entry.id, 0)
        if lacking:
            self.open[entry.id] = lacking
        else:
            self.open.pop(entry.id, None)
        unsettled = [
            question for question in questions if ADJUDICATOR not in self.labels(question) and self.differ(question)
        ]
        if unsettled:
            self.disputed[entry.id] = None
        else:
            self.disputed.pop(entry.id, None)
        answered = [person in self.labels(question) for question in questions]
        skipped = bool(self.mark(entry.id, person, marks.MarkKind.SKIP))
        self.touched[person].pop(entry.id, None)
        if skipped or any(answered):
            self.touched[person][entry.id] = not unsettled if person == ADJUDICATOR else skipped or all(answered)
