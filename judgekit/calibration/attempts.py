"""How the risk of a wrong pass is shared among the variants of a judge that are tried on the same labels."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from judgekit.agreement.anytime import RISK
from judgekit.core.digest import digest


class Variant(NamedTuple):
    """One judge on one dimension, as far as attempts are counted."""

    lineages: Collection[str]
    """The models that it asks. Judges that name none, such as functions, share the lineage ""."""
    marks: Collection[str]
    """Digests that identify it. Two variants that share one are the same attempt."""
    redrawn: bool = False
    """Its samples were drawn afresh, which is another chance to pass by luck."""


class Tried(NamedTuple):
    """A variant, known by one of its marks, took its place among the attempts of a lineage."""

    lineage: str
    mark: str
    earlier: int
    """How many attempts came before it."""
    together: int
    """How many were first measured with it, itself included."""


def risk_of(earlier: int, together: int = 1) -> float:
    """Return the chance of a wrong pass that an attempt may take.

    The k-th gets 10% / (k(k + 1)): 5%, 1.7%, 0.8% and so on, which add up to 10% however many there are. Attempts that
    come together share their places equally.
    """
    return 2 * RISK / ((earlier + 1) * (earlier + together + 1))


def place(variants: Mapping[str, Variant], record: Iterable[Tried] = ()) -> tuple[dict[str, float], list[Tried]]:
    """Return each variant's risk, and what to add to the `record` of earlier attempts. A known one keeps its place."""
    known = {(each.lineage, each.mark): (each.earlier, each.together) for each in record}
    risks, added = dict.fromkeys(variants, RISK), list[Tried]()
    for lineage in sorted({lineage for each in variants.values() for lineage in each.lineages}):
        own = {name: each for name, each in variants.items() if lineage in each.lineages}
        places = {mark: at for (other, mark), at in known.items() if other == lineage}
        earlier = max(map(sum, places.values()), default=0)
        for mark in (mark for each in own.values() if each.redrawn for mark in each.marks):
            places.pop(mark, None)
        attempts = _distinct(each.marks for each in own.values())
        found = [min((places[mark] for mark in marks if mark in places), default=None) for marks in attempts]
        for marks, before in zip(attempts, found, strict=True):
            at = before or (earlier, found.count(None))
            added += [Tried(lineage, mark, *at) for mark in sorted(marks) if mark not in places]
            risks |= {name: min(risks[name], risk_of(*at)) for name in own if marks.intersection(own[name].marks)}
    return risks, added


def recorded_variant(rows: pd.DataFrame, ids: Sequence[str] | None = None) -> Variant:
    """Return the variant that gave these verdicts on a dimension. It is marked by what it said, and not by its name.

    Args:
        ids: The id of each item, where the mark must outlast this study's numbering of them.
    """
    said = rows[["item", "answer", "value"]].assign(order=rows["order"] == "ba")
    if ids is not None:
        said = said.assign(item=np.array(ids, object)[said["item"].to_numpy()])
    total = int(pd.util.hash_pandas_object(said, index=False).to_numpy().sum())  # in any order of the rows
    return Variant({lineage_of(model) for model in rows["judge_model"].unique()}, [digest(total, 16)])


def lineage_of(model: str | None) -> str:
    """Return the lineage of the judges that ask a model."""
    return (model or "").strip().casefold()


def _distinct(marked: Iterable[Collection[str]]) -> list[set[str]]:
    attempts: list[set[str]] = []
    for marks in marked:
        same = [each for each in attempts if each.intersection(marks)]
        attempts = [*(each for each in attempts if each not in same), set(marks).union(*same)]
    return attempts
