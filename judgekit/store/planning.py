"""Planning which items are labelled first."""

from judgekit.core.errors import InputError
from judgekit.core.remedies import Command
from judgekit.formats.config.project import ProjectConfig
from judgekit.sampling.planning import strata_by_verdict
from judgekit.store import grades
from judgekit.store.database import Store
from judgekit.store.selection import Sampling, split_of
from judgekit.store.study import stored_study


def plan(config: ProjectConfig, store: Store, only: str | None) -> dict[str, int]:
    """Put the items that have verdicts into strata, and return the size of each new one."""
    sampling = Sampling(store)
    if not sampling.planned and any(label.weight is not None for label in grades.labels(store)):
        raise InputError("The labels came with inclusion weights of their own, which a plan would make wrong.")
    study = stored_study(config, store, only)
    if not (sizes := sampling.plan(strata_by_verdict(study, split_of(store, study.items).in_dev))):
        raise InputError("A plan takes verdicts on items that are not planned yet.", t"Get them with: {Command('run')}")
    return dict(sorted(sizes.items()))
