"""Counting a project's attempts, so that trying variants of a judge until one passes is no way to a certificate."""

from collections.abc import Sequence
from dataclasses import replace

from judgekit.calibration.attempts import Tried, Variant, lineage_of, place, recorded_variant
from judgekit.calibration.run import measurable
from judgekit.calibration.study import Study
from judgekit.certificates.withdraw import certificates_of
from judgekit.core.digest import digest
from judgekit.formats.config.project import ProjectConfig
from judgekit.judging.live import LiveJudge
from judgekit.project.judge_run import JudgeRun
from judgekit.store import events, judges
from judgekit.store.database import Store


def with_risks(config: ProjectConfig, store: Store, study: Study, runs: Sequence[JudgeRun], *, fresh: bool) -> Study:
    """Put the study's judges on record as attempts, and return it with the risk that each may take.

    Args:
        fresh: The live judges' samples were drawn afresh. That is a new attempt, except where one is certified.
    """
    standing = {(each.name, name) for each in (certificates_of(config) if fresh else []) for name in each.certified}
    live, ids = {run.judge.name: run for run in runs}, [item.id for item in study.items]
    risks: dict[str, dict[str, float]] = {name: {} for name in study.judges}
    with store.writing():
        record = events.places(store, events.VariantTried)
        for dimension, verdicts in measurable(study).items():
            variants = {}
            for name, rows in verdicts.items():
                if name in live:
                    variants[name] = _live_variant(live[name], dimension, fresh and (name, dimension) not in standing)
                else:  # its verdicts outlast a new name, and its edition outlasts verdicts on more items
                    lineages, marks, _ = recorded_variant(rows, ids)
                    variants[name] = Variant(lineages, [*marks, judges.fingerprint_of(store, name)])
            found, added = place(variants, (Tried(*each[1:]) for each in record if each.dimension == dimension))
            events.add(store, (events.VariantTried(dimension, *each) for each in added))
            for name, risk in found.items():
                risks[name][dimension] = risk
    return replace(study, judges={name: replace(facts, risks=risks[name]) for name, facts in study.judges.items()})


def _live_variant(run: JudgeRun, dimension: str, redrawn: bool) -> Variant:
    def lineage(judge: LiveJudge) -> str:
        return lineage_of(judge.spec.model.name if judge.spec.model else None)

    mark = digest([run.judge.fingerprint_on(dimension), run.reads], 16)
    return Variant({lineage(each) for each in run.judge.called}, [mark], redrawn)
