"""`judgekit plan`: sorting items into strata by what the judges make of them."""

from collections import Counter

import numpy as np

from judgekit.core.answers import Answer
from judgekit.core.errors import InputError
from judgekit.formats.config.project import ProjectConfig
from judgekit.sampling.split import Split
from judgekit.sampling.strata import strata_of
from judgekit.store import events, grades
from judgekit.store.database import Store
from judgekit.store.study import stored_study


def plan(project: ProjectConfig, store: Store, only: str | None) -> Counter[str]:
    """Gives the size of each new stratum. An item is planned once: its label's weight rests on how it was chosen."""
    known = strata_of(store)
    if not known and any(label.weight is not None for label in grades.labels(store)):
        raise InputError("The labels came with inclusion weights of their own, which a plan would make wrong.")
    study, split = stored_study(project, store, only), Split(store)
    place = {item.id: at for at, item in enumerate(study.items)}
    owner = np.array([place.get(item.whole_id, at) for at, item in enumerate(study.items)], int)
    failed, contested = np.zeros((2, len(place)), bool)
    for name, rows in study.verdicts[study.verdicts["answer"] != Answer.NOT_APPLICABLE].groupby("dimension"):
        dimension = project.rubric.by_name[str(name)]
        scale, values = dimension.scale, rows.groupby("item")["value"]
        mean, spread = values.mean(), values.max() - values.min()
        wavers = (spread > (0 if scale.levels else 0.1 * (scale.high - scale.low))) | (values.count() < values.size())
        contested[owner[wavers.index[wavers]]] = True
        if scale.ranked:
            mark = (scale.low + scale.high) / 2 if dimension.pass_value is None else dimension.pass_value
            failed[owner[mean.index[mean < mark]]] = True
    turn, sizes, new = len({stratum.partition(":")[0] for stratum in known.values()}) + 1, Counter[str](), []
    for at in np.unique(owner[study.verdicts["item"]]).tolist():
        item = study.items[at]
        if item.id not in known and item.gradable:
            dev = split.in_dev(item.group or item.id)
            kind = (
                f"dev, judges {'differ or waver' if contested[at] else 'agree'}"
                if dev
                else f"holdout, judged {'poor' if failed[at] else 'good'}"
            )
            stratum = f"{kind} (pairs)" if item.is_pair else kind
            sizes[stratum] += 1
            new.append(f"{turn}: {stratum}\t{item.id}")
    if not new:
        raise InputError("A plan takes verdicts on items that are not planned yet. Get them with: judgekit run")
    events.add(store, events.Event.STRATUM, new)
    return sizes
