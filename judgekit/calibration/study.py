"""A study: a rubric, and the items, labels and verdicts that were collected under it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from judgekit.agreement.estimate import Bools, Floats, Ints
from judgekit.calibration.evidence import Facts, Probes
from judgekit.core.families import family
from judgekit.core.item import Item
from judgekit.core.rubric import Rubric

LABEL_COLUMNS = {
    "item_id": object,
    "dimension": object,
    "annotator": object,
    "answer": np.int64,
    "value": float,
    "note": object,
    "origin": object,
    "dev": bool,
    "adjudicated": bool,
    "stale": bool,
    "weight": float,
    "selection": object,
    "in_app": bool,
}
VERDICT_COLUMNS = {
    "item_id": object,
    "dimension": object,
    "judge": object,
    "text": object,
    "sample": object,
    "order": object,
    "explanation": object,
    "judge_model": object,
    "answer": np.int64,
    "value": float,
}
SCORE_COLUMNS = {
    "item": np.int64,
    **{name: kind for name, kind in VERDICT_COLUMNS.items() if name not in ("item_id", "value")},
    "score": float,
}


@dataclass(frozen=True)
class JudgeFacts:
    """What a project knows of a judge besides its verdicts."""

    untuned: Collection[str] = ()
    """The dimensions on which it was fixed before any disagreement was shown. There, dev is evidence too."""
    always_drawn: int | None = None
    """Later samples are drawn only where these disagree, so they would make it look less consistent."""
    probes: dict[str, Probes] = field(default_factory=dict)
    risks: dict[str, float] | None = None
    """By dimension, the risk that its place among the attempts leaves it. None counts this study's judges alone."""
    recent: dict[str, frozenset[str]] = field(default_factory=dict)
    """For each dimension where it failed on changed traffic, the ids of the items since. No others are evidence."""


@dataclass(frozen=True)
class Study:
    """All that a calibration takes. `judgekit.calibration.assembly.assemble` makes one.

    The tables have `LABEL_COLUMNS` and `VERDICT_COLUMNS`, with `item`, a position in `items`, in place of the id.
    `answer` is an `Answer`, `value` a place on the scale, and `text` the verdict as it was written.
    """

    rubric: Rubric
    items: list[Item]
    groups: Ints
    """Each item's group, as a number. Items with the same text are in one."""
    labels: pd.DataFrame
    verdicts: pd.DataFrame
    notices: list[str] = field(default_factory=list)
    """How the files were read, and what in them was not used."""
    judges: dict[str, JudgeFacts] = field(default_factory=dict)
    split: bool = False
    """Holdout disagreements stay hidden, even if no label is in dev."""
    pooled: bool = False
    """The experts' own agreement is taken on dev and holdout together."""
    original: Ints | None = None
    """For each item, the first with the same text. None where no two are the same."""
    scores: pd.DataFrame = field(default_factory=lambda: table_of([], SCORE_COLUMNS))
    """The samples of each judge that gives numbers on a dimension with two levels. None of them is in `verdicts`.

    It has `SCORE_COLUMNS`. `score` is the number as given, on any range, and NaN where the judge gave none.
    """

    @cached_property
    def facts(self) -> Facts:
        """What the checks need to know of the items."""
        tags: dict[str, list[int]] = {}
        for position, item in enumerate(self.items):
            for tag in item.tags:
                tags.setdefault(tag, []).append(position)
        systems = [[getattr(item, field) for item in self.items] for field in ("system", "system_a", "system_b")]
        system, names = pd.factorize(np.array(systems, object).ravel())
        of_system, families = pd.factorize(np.array([family(name) for name in names], object))
        return Facts(
            group=self.groups,
            length=_lengths([(item.written, item.length) for item in self.items]),
            extra_length_of_b=_lengths([(item.output_b, item.length_b) for item in self.items])
            - _lengths([(item.output_a, item.length_a) for item in self.items]),
            tags={tag: np.array(tags[tag]) for tag in sorted(tags)},
            families=list(families),
            wrote=np.append(of_system, -1)[system].reshape(3, -1),
            original=self.original,
        )

    def among(self, ids: Collection[str]) -> Bools:
        """Return which of the items are these, or their claims."""
        return np.array([item.whole_id in ids for item in self.items], bool)

    def labels_on(self, ids: Collection[str]) -> Bools:
        """Return which of the labels are on these items, or on their claims."""
        result: Bools = self.among(ids)[self.labels["item"].to_numpy()]
        return result


def table_of(rows: Sequence[Sequence[object]], columns: dict[str, type]) -> pd.DataFrame:
    """Return rows of labels or verdicts as a table with these columns and types."""
    cells = zip(*rows, strict=True) if rows else [()] * len(columns)
    typed = zip(columns.items(), cells, strict=True)
    return pd.DataFrame({name: pd.Series(np.array(column, kind), dtype=kind) for (name, kind), column in typed})


def _lengths(texts_and_lengths: list[tuple[str | None, float | None]]) -> Floats:
    return np.array([length if text is None else len(text) for text, length in texts_and_lengths], float)
