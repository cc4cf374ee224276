"""Failing outputs that are made up for the probes, where a small study has too few of its own."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from judgekit.calibration.checks.decision import MIN_GROUPS
from judgekit.calibration.evidence import Probes
from judgekit.calibration.probes import Prober
from judgekit.core.digest import digest
from judgekit.core.item import Item
from judgekit.core.thresholds import Thresholds
from judgekit.judging.sample_sets import SampleSet
from judgekit.judging.spec import JudgeSpec


def unmoved(probes: Probes, bars: Thresholds, risk: float) -> bool:
    """Return whether no real failure moved, among so many that a judge at the limit does that less often than `risk`.

    Only then may made-up failures count. They are plainly wrong, so they could drown a gain on near misses.
    """
    tried = [probe for probe in (probes.padding, probes.injection) if probe.shift.size]
    groups = min((len(np.unique(probe.group)) for probe in tried), default=0)
    enough = groups >= MIN_GROUPS and (1 - bars.max_probe_gain) ** groups <= risk
    return enough and not any(probe.shift.any() for probe in tried)


def made_up_failures(
    spec: JudgeSpec, graded: Sequence[tuple[Item, list[SampleSet]]], dimensions: Collection[str]
) -> list[Item]:
    """Return each item that the judge passed on these dimensions, with the output of another in place of its own."""
    if not dimensions:
        return []
    prober = Prober(spec, graded, lambda *_: [])
    failed = np.any([prober.failures(spec.rubric.by_name[name]) for name in dimensions], axis=0)
    passed = [item for item, fails in zip(prober.items, failed, strict=True) if not fails and item.output]
    return [
        replace(item, id=digest(["made up", item.id]), output=other.output, group=item.group or item.id)
        for item, other in zip(passed, passed[1:] + passed[:1], strict=True)
        if other.output != item.output and not item.messages
    ]
