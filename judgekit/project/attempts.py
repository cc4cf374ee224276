"""Counting a project's attempts, so that trying variants of a judge until one passes is no way to a certificate."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

from judgekit.calibration.attempts import Tried, Variant, lineage_of, place, recorded_variant
from judgekit.calibration.parts import measurable
from judgekit.calibration.study import Study
from judgekit.certificates.withdraw import certificates_of
from judgekit.core.digest import digest
from judgekit.formats.config.project import ProjectConfig
from judgekit.judging.live import LiveJudge
from judgekit.store import events, judges
from judgekit.store.database import Store


class Graded(Protocol):
    """A live judge whose samples are in a study, with the files that its functions read for them."""

    @property
    def judge(self) -> LiveJudge: ...
    @property
    def reads(self) -> list[tuple[str, str]]: ...


def with_risks(config: ProjectConfig, store: Store, study: Study, runs: Sequence[Graded], *, fresh: bool) -> Study:
    """Put the study's judges on record as attempts, and return it with the risk that each may take.

    Args:
        fresh: The live judges' samples were drawn afresh. That is a new attempt, except where one is certified.
    """
    with store.writing():
        study, new = placed(config, store, study, runs, fresh=fresh)
        events.add(store, new)
    return study


def placed(
    config: ProjectConfig, store: Store, study: Study, runs: Sequence[Graded], *, fresh: bool
) -> tuple[Study, list[events.VariantTried]]:
    """Return the study with the risk that each judge may take, and the attempts that are not on record yet."""
    standing = {(each.name, name) for each in (certificates_of(config) if fresh else []) for name in each.certified}
    live, ids = {run.judge.name: run for run in runs}, [item.id for item in study.items]
    risks: dict[str, dict[str, float]] = {name: {} for name in study.judges}
    record, new = events.places(store, events.VariantTried), []
    for dimension, verdicts in measurable(study).items():
        variants = {}
        for name, rows in verdicts.items():
            if name in live:
                variants[name] = _live_variant(live[name], dimension, fresh and (name, dimension) not in standing)
            else:  # its verdicts outlast a new name, and its edition outlasts verdicts on more items
                lineages, marks, _ = recorded_variant(rows, ids)
                variants[name] = Variant(lineages, [*marks, judges.fingerprint_of(store, name)])
        found, added = place(variants, (Tried(*each[1:]) for each in record if each.dimension == dimension))
        new += [events.VariantTried(dimension, *each) for each in added]
        for name, risk in found.items():
            risks[name][dimension] = risk
    facts = {name: replace(own, risks=risks[name]) for name, own in study.judges.items()}
    return replace(study, judges=facts), new


def _live_variant(run: Graded, dimension: str, redrawn: bool) -> Variant:
    def lineage(judge: LiveJudge) -> str:
        return lineage_of(judge.spec.model.name if judge.spec.model else None)

    mark = digest([run.judge.fingerprint_on(dimension), run.reads], 16)
    return Variant({lineage(each) for each in run.judge.called}, [mark], redrawn)
