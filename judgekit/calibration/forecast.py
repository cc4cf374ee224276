"""How many labels a judge typically takes to be certified, before there is any label to go on."""

import numpy as np

from judgekit.agreement.anytime import EFFECT_CREDIT, boundary
from judgekit.core.thresholds import Thresholds

_STUDIES = 400
_LOOKS = np.unique(np.round(np.geomspace(20, 20_000, 140) / 5).astype(np.int64) * 5)

# Even a very good judge takes about this many labels to clear the checks of length and coverage.
_FEWEST = 50


def labels_needed(kappa: float, failure_rate: float, *, threshold: float = Thresholds().min_agreement) -> int | None:
    """Return the median number of labels at which a judge is first certified, or None if it is over 20,000.

    It simulates binary labels on unrelated items, drawn at random, and a judge that fails as many items as the
    experts do. The gate's bound on kappa is approximated by the delta method, on the scale √(1 − kappa). It takes
    the stricter boundary of an effect, which stands for the wait on the other checks.

    Args:
        kappa: The judge's true agreement with the experts.
        failure_rate: The share of items that the experts fail.
        threshold: The kappa that the judge must be shown to reach.
    """
    if not threshold < kappa <= 1 or not 0 < failure_rate < 1:
        return None
    miss = (1 - max(kappa, 0)) * failure_rate * (1 - failure_rate)
    shares = [failure_rate - miss, miss, miss, 1 - failure_rate - miss]
    added = np.random.default_rng(0).multinomial(np.diff(_LOOKS, prepend=0), shares, (_STUDIES, len(_LOOKS)))
    cells = np.moveaxis(added.cumsum(1) + 0.5, 2, 0) / (_LOOKS + 2)  # with the gate's pseudo-items
    experts, judge = cells[0] + cells[1], cells[0] + cells[2]
    chance = experts + judge - 2 * experts * judge
    shortfall = (cells[1] + cells[2]) / chance
    by_cell = np.array([2 - experts - judge, 1 - judge + experts, 1 - experts + judge, experts + judge])
    influence = (np.array([0, 1, 1, 0])[:, None, None] - shortfall * (by_cell - chance)) / chance
    error = np.sqrt((cells * influence**2).sum(0) / (_LOOKS + 3) / (4 * shortfall))
    passes = (np.sqrt(shortfall) + boundary(_LOOKS.astype(float), credit=EFFECT_CREDIT) * error) ** 2 <= 1 - threshold
    typical = np.logical_or.accumulate(passes & (_LOOKS >= _FEWEST), axis=1).mean(0) >= 0.5
    return int(_LOOKS[typical.argmax()]) if typical.any() else None
