"""What a project's experts found in runs: the first wrong step, its stage, and the failure modes."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from judgekit.core.item import Item
from judgekit.core.rendering import version
from judgekit.release.failures import Review
from judgekit.release.grading import Result
from judgekit.release.needs import masked
from judgekit.store import items, marks
from judgekit.store.database import open_store
from judgekit.store.modes import dimensions_of_modes, modes_by_item


def id_for_review(item: Item) -> str:
    """Return a run's id in a project. It gains a digest of the text, since each evaluation reuses its ids."""
    return f"{item.id}@{version(item)[:6]}"


def read_reviews(database: Path, results: Iterable[Result], patterns: Sequence[str]) -> dict[str, Review]:
    """Return, by run, what the experts found in the very same text, and the modes whose dimensions it fails.

    The project may hold the text masked, with these `patterns` too.
    """
    failed = [result for result in results if result.failures]
    with open_store(database) as store:
        latest = {(mark.item, mark.annotator): mark for mark in marks.of_kind(store, marks.MarkKind.STEP)}
        steps = {mark.item: mark.value for mark in sorted(latest.values(), key=lambda mark: mark.at) if mark.value}
        modes, graded_by = modes_by_item(store), dimensions_of_modes(store)
        texts = {version(item): item.id for item in items.named(store, steps.keys() | modes.keys())}
    reviews = {}
    for result in failed:
        item, names = result.run.item, {each.name for each in result.failures}
        id_ = texts.get(version(item)) or texts.get(version(masked(item, patterns)), "") if texts else ""
        step, _, stage = steps.get(id_, "").partition(": ")
        judged = (mode for mode, dimension in graded_by.items() if dimension in names)
        reviews[result.run.item.id] = Review(step, stage, (*modes.get(id_, ()), *judged))
    return reviews
