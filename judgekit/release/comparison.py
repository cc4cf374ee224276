"""New runs against a baseline's, paired by case."""

from collections.abc import Mapping, Sequence
from statistics import fmean, median_low
from typing import NamedTuple

import numpy as np

from judgekit.agreement.paired import chance_of_rises
from judgekit.release.figures import all_of
from judgekit.release.grading import Result

# An unchanged agent may be blocked 5% of the time: this much for success, and the rest for cost and time.
SIGNIFICANT, SIGNIFICANT_COST = 0.03, 0.005

Trials = Mapping[str, tuple[int, int]]


class Change(NamedTuple):
    name: str
    old: float
    new: float
    cases: int
    chance: float
    """Of a change this clearly for the worse, if there were none."""


def drops(old: Trials, new: Trials, category: Mapping[str, str]) -> list[Change]:
    """Success and pass^k, overall and in each category, corrected for being tested together."""
    cases = sorted(old.keys() & new.keys())
    if not cases:
        return []
    k = median_low(min(old[case][1], new[case][1]) for case in cases)
    kinds = np.array([category[case] for case in cases], object)
    parts = {"": np.ones(len(cases), bool)} | {
        f" in {name}": kinds == name for name in sorted(set(kinds) - {""}) if (kinds != name).any()
    }
    tests = []
    for title, draws in ({"success": 1} | ({f"pass^{k}": k} if k > 1 else {})).items():
        enough = np.array([min(old[case][1], new[case][1]) >= draws for case in cases])
        before, after = (
            np.array([all_of(*side[case], min(draws, side[case][1])) for case in cases]) for side in (old, new)
        )
        tests += [(title + name, before, after, part & enough) for name, part in parts.items() if (part & enough).any()]
    chances = chance_of_rises(np.array([(before - after) * part for _, before, after, part in tests]))
    return [
        Change(name, float(before[part].mean()), float(after[part].mean()), int(part.sum()), float(chance))
        for (name, before, after, part), chance in zip(tests, chances, strict=True)
    ]


def rise(what: str, old: Sequence[Result], new: Sequence[Result]) -> Change | None:
    """Of the mean steps, cost or seconds of a run."""
    before, after = _means(what, old), _means(what, new)
    if not (cases := sorted(before.keys() & after.keys())):
        return None
    chance = chance_of_rises(np.array([[after[case] - before[case] for case in cases]]))[0]
    return Change(
        what, fmean(map(before.__getitem__, cases)), fmean(map(after.__getitem__, cases)), len(cases), float(chance)
    )


def _means(what: str, results: Sequence[Result]) -> dict[str, float]:
    amounts: dict[str, list[float]] = {}
    for result in results:
        if (amount := getattr(result.run, what)) is not None:
            amounts.setdefault(result.run.case_id, []).append(amount)
    return {case: fmean(each) for case, each in amounts.items()}
