"""Which of a project's labels are stale, and why."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

from judgekit.core.rubric import OVERALL, Rubric
from judgekit.store.current import Labels
from judgekit.store.database import Store
from judgekit.store.grades import Label


@dataclass(frozen=True)
class StaleLabels:
    """The stale labels of one dimension."""

    dimension: str
    reworded: int
    """Those that were given under another wording or name. They can be carried over."""
    other_text: int
    """Those whose item has another text now."""
    wordings: list[dict[str, Any]]
    """Each `Dimension.wording` that the former answered. One that the project never had is empty."""


@dataclass(frozen=True)
class Staleness:
    dimensions: list[StaleLabels]
    items: dict[str, int]
    """For each expert, by name, how many items they have to label again."""


def staleness(store: Store, rubric: Rubric) -> Staleness:
    """Return the stale labels by dimension and by expert. Those of the reading before any rubric are left out."""
    labels, by_dimension = Labels(store, rubric), defaultdict[str, list[Label]](list)
    versions = labels.versions
    carried = {(each.item, each.annotator, each.wording, each.value) for each in labels.current}
    for each in labels.standing:
        renamed = (
            each.dimension not in rubric.by_name and (each.item, each.annotator, each.wording, each.value) in carried
        )
        if versions.stale(each) and each.wording != OVERALL.version and not renamed:
            by_dimension[each.dimension].append(each)
    known, found = dict(store.rows("SELECT version, body FROM wordings")), []
    for name, stale in by_dimension.items():
        reworded = Counter(each.wording for each in stale if each.item_version == versions.text(each.item))
        wordings = [json.loads(body) for body in dict.fromkeys(known.get(each, "{}") for each in reworded)]
        found.append(StaleLabels(name, reworded.total(), len(stale) - reworded.total(), wordings))
    to_redo = {
        (each.annotator, versions.item(each.item).whole_id)
        for name in rubric.by_name
        for each in by_dimension.get(name, ())
        if not each.adjudicated
    }
    return Staleness(found, Counter(person for person, _ in to_redo))


def annotators(store: Store) -> list[str]:
    """Return the name of everyone who has a label, even if all of theirs are stale."""
    return [name for (name,) in store.rows("SELECT DISTINCT annotator FROM labels")]
