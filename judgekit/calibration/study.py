"""A study: a rubric, and the items, labels and verdicts that were collected under it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from judgekit.agreement.estimate import Floats, Ints
from judgekit.calibration.evidence import Facts, Probes
from judgekit.core.families import family
from judgekit.core.item import Item
from judgekit.core.rendering import version
from judgekit.core.rubric import Rubric


@dataclass(frozen=True)
class JudgeFacts:
    """What a project knows of a judge besides its verdicts."""

    saw_no_labels: bool = False
    """It was fixed before any disagreement was shown, so the dev labels are evidence too."""
    always_drawn: int | None = None
    """Later samples are drawn only where these disagree, so they would make it look less consistent."""
    probes: dict[str, Probes] = field(default_factory=dict)
    sees_only_text: bool = False
    """To a model, identical items are one request, and so one piece of evidence."""


@dataclass(frozen=True)
class Study:
    """In both tables `item` is a position in `items`, `answer` an `Answer` and `value` a place on the scale.

    labels: item, dimension, annotator, answer, value, note, origin, dev, adjudicated, stale, weight.
    verdicts: item, dimension, judge, answer, value, explanation, sample, order, judge_model, text (as written).
    """

    rubric: Rubric
    items: list[Item]
    labels: pd.DataFrame
    verdicts: pd.DataFrame
    notices: list[str] = field(default_factory=list)
    """How the files were read, and what in them was not used."""
    entrants: dict[str, JudgeFacts] = field(default_factory=dict)
    split: bool = False
    """Holdout disagreements stay hidden, even if no label is in dev."""
    pooled: bool = False
    """The experts' own agreement is taken on dev and holdout together."""

    @cached_property
    def groups_by_text(self) -> Ints:
        return group_numbers(self.items, by_text=True)

    @cached_property
    def facts(self) -> Facts:
        tags: dict[str, list[int]] = {}
        for position, item in enumerate(self.items):
            for tag in item.tags:
                tags.setdefault(tag, []).append(position)
        systems = [[getattr(item, field) for item in self.items] for field in ("system", "system_a", "system_b")]
        system, names = pd.factorize(np.array(systems, object).ravel())
        of_system, families = pd.factorize(np.array([family(name) for name in names], object))
        return Facts(
            group=group_numbers(self.items),
            length=_lengths([(item.written, item.length) for item in self.items]),
            extra_length_of_b=_lengths([(item.output_b, item.length_b) for item in self.items])
            - _lengths([(item.output_a, item.length_a) for item in self.items]),
            tags={tag: np.array(tags[tag]) for tag in sorted(tags)},
            families=list(families),
            wrote=np.append(of_system, -1)[system].reshape(3, -1),
        )


def group_numbers(items: Sequence[Item], *, by_text: bool = False) -> Ints:
    """Numbered by a hash of the name, so that the order of a file's rows cannot move an interval.

    With `by_text`, an item whose text is that of an earlier one joins that one's group.
    """
    names = [item.group or item.id for item in items]
    if by_text:
        first: dict[str, str] = {}
        names = [first.setdefault(version(item) or item.id, name) for item, name in zip(items, names, strict=True)]
    return np.unique(pd.util.hash_array(np.array(names, object), categorize=False), return_inverse=True)[1]


def _lengths(texts_and_lengths: list[tuple[str | None, float | None]]) -> Floats:
    return np.array([length if text is None else len(text) for text, length in texts_and_lengths], float)
