"""What a judge can learn from the dev items: how far it is from the experts on each, and worked examples."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from judgekit.calibration.results import Disagreement
from judgekit.calibration.study import Study
from judgekit.core.answers import Answer
from judgekit.core.item import Item
from judgekit.core.rendering import sections
from judgekit.core.rubric import Example
from judgekit.improve.problems import dev_panel
from judgekit.judging.sample_sets import SampleSet
from judgekit.judging.verdict import readings, voted

# For each dimension: few and short, since they are sent with every request.
_EXAMPLES, _LONGEST_EXAMPLE = 4, 2000


class Lesson(NamedTuple):
    """A judge's verdict on one dev item and dimension, beside the experts' label."""

    item: Item
    dimension: str
    found: Disagreement
    miss: float
    """From 0, where they agree, to 1 for the other end of the scale, another category or no answer."""
    disputed: bool
    """Some expert gave another label."""


class Teacher:
    """Holds verdicts against the dev labels of a study. It knows no label of the holdout."""

    def __init__(self, study: Study) -> None:
        self._labels: dict[tuple[str, str], tuple[float, list[str], bool]] = {}
        for dimension in study.rubric.dimensions:
            panel, notes = dev_panel(study, dimension), defaultdict[int, list[str]](list)
            for at, note in zip(panel.shown_labels["item"], panel.shown_labels["note"], strict=True):
                notes[at] += [note] * bool(note)
            experts = panel.shown
            values = np.bincount(experts.opinions.tally.item, minlength=len(study.items))
            for at in np.flatnonzero(experts.referenced).tolist():
                self._labels[study.items[at].id, dimension.name] = (
                    experts.reference[at],
                    notes[at],
                    bool(values[at] > 1),
                )

    def lessons(self, item: Item, drawn: Sequence[SampleSet]) -> list[Lesson]:
        """Return a lesson for each dimension on which the item has both a label and these samples."""
        found = []
        for dimension in drawn[0].spec.rubric.dimensions if drawn else ():
            if (label := self._labels.get((item.id, dimension.name))) and (said := readings(dimension, drawn, "ab")):
                (reference, notes, disputed), scale, verdicts = label, dimension.scale, voted(dimension, [drawn])
                answer, value = Answer(verdicts.answer[0]), float(verdicts.value[0])
                near = scale.ordered and answer is Answer.VALUE
                miss = abs(scale.place(value) - scale.place(reference)) if near else float(value != reference)
                why = next((each for each in said if each.value == value), said[0]).explanation
                sides = scale.name(reference), scale.name(value) if answer is Answer.VALUE else answer.word
                found.append(
                    Lesson(item, dimension.name, Disagreement(item.id, *sides, {}, notes, why), miss, disputed)
                )
        return found


def worked_examples(lessons: Iterable[Lesson]) -> list[tuple[Lesson, Example]]:
    """Return a few of the widest misses on each dimension as examples, those on which the experts agree first.

    At most half have any one label, or they would teach only to give it. So some may be items that it got right.
    """
    chosen, lessons = list[tuple[Lesson, Example]](), sorted(lessons, key=lambda each: (-each.miss, each.disputed))
    missed, counts = {each.dimension for each in lessons if each.miss}, Counter[object]()
    for lesson in lessons:
        name, label = lesson.dimension, lesson.found.reference
        text = "\n".join(f"{title}: {text}" for title, text in sections(lesson.item))
        room = counts[name] < _EXAMPLES and counts[name, label] < _EXAMPLES // 2
        if name in missed and room and 0 < len(text) <= _LONGEST_EXAMPLE:
            counts.update([name, (name, label)])
            chosen.append((lesson, Example(text=text, value=label, why=" ".join(lesson.found.notes))))
    return chosen
