"""Carrying grades over an edit to a dimension that left its meaning alone."""

from dataclasses import dataclass

from judgekit.core.answers import Answer
from judgekit.core.rubric import Dimension, Rubric
from judgekit.store import events, grades
from judgekit.store.current import Labels, Versions, items_named, recorded_now, seat
from judgekit.store.database import Store


@dataclass(frozen=True)
class Carried:
    """How many grades count again, and how many labels stay stale, by reason."""

    labels: int
    verdicts: int
    off_scale: int
    other_text: int
    """Their authors saw another text than the item has now."""


def carry_over(store: Store, rubric: Rubric, name: str, old_name: str | None = None, wording: str = "") -> Carried:
    """Give a dimension's stale labels again under today's wording.

    Args:
        old_name: The dimension was renamed from this. Recorded verdicts follow a mere renaming too.
        wording: Carry only the labels that were given under this version of the dimension.
    """
    dimension = rubric.named(name)
    with store.writing():
        labels = Labels(store, rubric)
        taken = set(map(seat, labels.current))
        stale = {
            seat(moved): moved
            for label in labels.standing
            if label.dimension == (old_name or dimension.name)
            and wording in ("", label.wording)
            and seat(moved := label._replace(dimension=dimension.name, wording=dimension.version)) not in taken
        }
        same_text = [label for label in stale.values() if not labels.versions.stale(label)]
        fitting = [label for label in same_text if dimension.scale.read(label.value)[0] is not Answer.ERROR]
        grades.add_labels(store, rubric, fitting)
        events.add(store, [events.LabelsCarried(dimension.name)] if fitting else [])
        verdicts = _rename_verdicts(store, rubric, dimension, old_name) if old_name else 0
    return Carried(len(fitting), verdicts, len(same_text) - len(fitting), len(stale) - len(same_text))


def _rename_verdicts(store: Store, rubric: Rubric, dimension: Dimension, old_name: str) -> int:
    """Give recorded verdicts again under the dimension's new name, and return how many.

    Under another wording the judge might have said something else, so those stay stale.
    """
    recorded = recorded_now(store, rubric, grades.editions(store))
    versions = Versions(rubric, items_named(store, rubric, {verdict.item for verdict in recorded}))
    taken = {(each.judge, *each.place) for each in recorded}
    renamed = (each._replace(dimension=dimension.name) for each in recorded if each.dimension == old_name)
    new = [each for each in renamed if not versions.stale(each) and (each.judge, *each.place) not in taken]
    grades.add_recorded(store, rubric, new)
    return len(new)
