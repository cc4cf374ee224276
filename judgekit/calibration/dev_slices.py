"""How a judge does on dev, as a whole and on each failure mode. It guides revising, and decides nothing."""

from dataclasses import dataclass

import numpy as np

from judgekit.agreement.estimate import Bools
from judgekit.calibration.evidence import Evidence, Experts
from judgekit.core.rubric import MODE_TAG


@dataclass(frozen=True)
class DevSlice:
    """Counts among the labelled items of one failure mode on which the judge gave a value."""

    mode: str
    """Empty for all of dev."""
    n: int
    agreed: int
    experts_failed: int | None
    """This and the next are None where the dimension has no notion of passing."""
    failures_caught: int | None


def dev_slices(evidence: Evidence, shown: Experts) -> list[DevSlice]:
    """Return the counts on all of dev, then on each mode, largest first.

    The list is empty where there is no mode and the holdout has labels, since the gate's own figures then say more.

    Args:
        shown: The experts on the items that may be shown, which are the evidence's own where there is no split.
    """
    reference, value, mark = shown.reference, evidence.verdicts.value, evidence.dimension.pass_mark
    compared = shown.referenced & evidence.verdicts.answered

    def counted(mode: str, among: Bools) -> DevSlice:
        n, agreed = int(among.sum()), int(np.isclose(reference[among], value[among]).sum())
        if mark is None:
            return DevSlice(mode, n, agreed, None, None)
        failed = among & (reference < mark)
        caught = failed & ~evidence.verdicts.passes(evidence.dimension)
        return DevSlice(mode, n, agreed, int(failed.sum()), int(caught.sum()))

    modes = [
        counted(tag.removeprefix(MODE_TAG), compared & (np.bincount(items, minlength=len(compared)) > 0))
        for tag, items in evidence.facts.tags.items()
        if tag.startswith(MODE_TAG) and compared[items].any()
    ]
    has_dev = shown is not evidence.experts and compared.any()
    whole = [counted("", compared)] if has_dev and (modes or not evidence.experts.referenced.any()) else []
    return whole + sorted(modes, key=lambda each: -each.n)
