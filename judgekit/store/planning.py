"""Planning which items are labelled first, and how many labels it will take."""

from collections import Counter
from collections.abc import Mapping

from judgekit.core.errors import InputError
from judgekit.core.remedies import Command, Option
from judgekit.formats.config.project import ProjectConfig
from judgekit.sampling.forecast import LabelsNeeded, labels_for
from judgekit.sampling.planning import strata_by_doubt, strata_by_verdict
from judgekit.store import grades
from judgekit.store.database import Store
from judgekit.store.selection import Sampling, split_of
from judgekit.store.study import stored_study


class Plan(dict[str, int]):
    """The size of each new stratum. `labels_needed` says how many labels each dimension typically takes."""

    def __init__(self, sizes: Mapping[str, int], labels_needed: dict[str, LabelsNeeded]) -> None:
        super().__init__(sorted(sizes.items()))
        self.labels_needed = labels_needed


def plan(config: ProjectConfig, store: Store, only: str | None, *, doubtful: bool, failure_rate: float | None) -> Plan:
    """Put the items that have verdicts into strata, and return the plan.

    With nothing to sort, it still gives the labels needed if there is no verdict yet or a `failure_rate` is given.
    """
    if failure_rate is not None and not 0 < failure_rate < 1:
        raise InputError(t"{Option('failure_rate', '')} is a share between 0 and 1, such as 0.2.")
    study, sizes = stored_study(config, store, only), Counter[str]()
    if len(study.verdicts):
        strata = strata_by_doubt(study) if doubtful else strata_by_verdict(study, split_of(store, study.items).in_dev)
        with store.writing():
            sampling = Sampling(store)
            if not sampling.planned and any(label.weight is not None for label in grades.labels(store)):
                raise InputError("The labels came with inclusion weights of their own, which a plan would make wrong.")
            sizes = sampling.plan_by_doubt(strata) if doubtful else sampling.plan(strata)
    only_asking = failure_rate is not None or study.verdicts.empty
    if not sizes and (doubtful or not only_asking):
        raise InputError("A plan takes verdicts on items that are not planned yet.", t"Get them with: {Command('run')}")
    return Plan(sizes, labels_for(study, config.settings.gate, failure_rate))
