"""Sorting items into strata by what the judges make of them."""

from collections.abc import Callable

import numpy as np

from judgekit.calibration.study import Study
from judgekit.core.answers import Answer
from judgekit.sampling.strata import DOUBTFUL


def strata_by_verdict(study: Study, in_dev: Callable[[str], bool]) -> dict[str, str]:
    """Return the stratum of each item that has a verdict.

    Dev is sorted by whether the judges are sure, since doubtful items teach the most. The holdout is sorted by
    the verdict, since the rare failures decide a certificate.
    """
    place = {item.id: at for at, item in enumerate(study.items)}
    owner = np.array([place.get(item.whole_id, at) for at, item in enumerate(study.items)], int)
    failed, contested = np.zeros((2, len(place)), bool)
    for name, rows in study.verdicts[study.verdicts["answer"] != Answer.NOT_APPLICABLE].groupby("dimension"):
        dimension = study.rubric.by_name[str(name)]
        scale, values = dimension.scale, rows.groupby("item")["value"]
        mean, spread = values.mean(), values.max() - values.min()
        wavers = (spread > (0 if scale.levels else 0.1 * (scale.high - scale.low))) | (values.count() < values.size())
        contested[owner[wavers.index[wavers]]] = True
        if scale.ranked:
            mark = (scale.low + scale.high) / 2 if dimension.pass_value is None else dimension.pass_value
            failed[owner[mean.index[mean < mark]]] = True
    strata = {}
    for at in np.unique(owner[study.verdicts["item"]]).tolist():
        if (item := study.items[at]).gradable:
            if in_dev(item.id):
                stratum = DOUBTFUL if contested[at] else "dev, judges agree"
            else:
                stratum = f"holdout, judged {'poor' if failed[at] else 'good'}"
            strata[item.id] = f"{stratum} (pairs)" if item.is_pair else stratum
    return strata
