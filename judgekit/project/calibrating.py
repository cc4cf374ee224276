"""Calibrating a project's judges: grade what is missing, probe, gate, and issue the certificates."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from heapq import nsmallest
from pathlib import Path

from judgekit.calibration.checks.decision import Status
from judgekit.calibration.gate import Outcome
from judgekit.calibration.made_up import made_up_failures, unmoved
from judgekit.calibration.probes import LOOKS
from judgekit.calibration.results import JudgeResult, Results
from judgekit.calibration.run import calibrate_study
from judgekit.calibration.study import Study
from judgekit.certificates.certificate import Certificate
from judgekit.certificates.files import write_certificate
from judgekit.certificates.issue import certify
from judgekit.certificates.traffic import Traffic
from judgekit.certificates.withdraw import reject_twins, withdraw_outdated
from judgekit.core.digest import digest
from judgekit.core.errors import InputError, listed
from judgekit.core.item import Item
from judgekit.core.progress import Progress
from judgekit.core.remedies import Command
from judgekit.core.thresholds import Thresholds
from judgekit.formats.config.aligned import write_alignments
from judgekit.formats.config.project import ProjectConfig
from judgekit.judging.costs import Budget, CapReached
from judgekit.project.attempts import with_risks
from judgekit.project.judge_run import JudgeRun
from judgekit.store import events, items, judges
from judgekit.store.caller import open_runners, rows_of
from judgekit.store.current import Labels, is_evidence, recorded_now, with_claims
from judgekit.store.database import Store
from judgekit.store.evidence import Evidence
from judgekit.store.selection import put_in_dev
from judgekit.store.spending import judge_cost
from judgekit.store.study import judge_facts, study_of

# For each item that a later look of a probe takes, it may grade this many unlabelled ones to find the judge's failures.
SPARE_PER_ITEM = 3

# A judge's cost and speed are taken from up to this many items, spread evenly over the labelled ones.
_TIMED = 1000


@dataclass(frozen=True)
class Measurement:
    """What a calibration found. Its certificates are not written yet."""

    results: Results
    study: Study
    certificates: list[Certificate]
    runs: list[JudgeRun]


@dataclass(frozen=True)
class Calibration:
    """Measures the judges of an open project, under the project's thresholds and these `overrides`."""

    config: ProjectConfig
    store: Store
    overrides: Thresholds
    budget: Budget
    progress: Progress

    def certify(self, only: str | None, *, fresh: bool = False, reveal: int = 0) -> Results:
        """Measure, and replace the certificates whatever the outcome, but only once every judge is measured."""
        found, config, store = self.measure(only, fresh=fresh, reveal=reveal), self.config, self.store
        if any(taught.examples for taught in config.alignments.taught.values()):
            write_alignments(config.alignments, config.folder)  # which takes the items' text out of aligned.json
        for certificate in found.certificates:
            write_certificate(certificate, config.folder)
            reject_twins(config, certificate)
        found.results.notices.extend(withdraw_outdated(config, store))  # experts may have revised labels meanwhile
        with store.writing():
            for judge, by_dimension in found.results.judges.items():
                for dimension, result in by_dimension.items():
                    judges.note_agreement(store, judge, dimension, "calibration", result.agreement)
        return replace(found.results, history=judges.agreement_history(store, found.results.judges))

    def measure(self, only: str | None, *, fresh: bool = False, reveal: int = 0) -> Measurement:
        """Measure every judge, or `only` one.

        Args:
            fresh: Draw new samples in place of the stored ones.
            reveal: First move this many holdout groups to dev.
        """
        config, store, rubric = self.config, self.store, self.config.rubric
        with store.writing():
            live, names = judges.chosen_judges(config, store, only)
            position, labels, recorded = store.position(), Labels(store, rubric), recorded_now(store, rubric, names)
        if not names and not any(label.dimension in rubric.by_name for label in labels.standing):
            way_out = t"Add some with {Command('label')}, or import them."
            raise InputError("There are no labels to measure a judge against.", way_out)
        thresholds = {name: rubric.bars(name, self.overall) for name in {label.dimension for label in labels.current}}

        with open_runners(config, store, live, self.budget, self.progress, for_the_gate=True) as runners:
            for caller in {caller for runner in runners for caller in runner.callers.values() if fresh}:
                caller.cache.start_afresh()
            runs = [JudgeRun(runner, labels.items, config.settings.valid_days) for runner in runners]
            for run in runs:
                run.probe(thresholds, LOOKS[0])
            if revealed := labels.split.drawn([item.id for item in labels.items], reveal):
                put_in_dev(store, map(labels.versions.item, revealed))
                del labels.split
            rows = (row for run in runs for row in rows_of(run.judge, run.graded))
            study = self._with_facts(study_of(store, rubric, labels, recorded, rows), names, runs)
            study = with_risks(config, store, study, runs, fresh=fresh)
            results = self._probed_until_settled(study, runs)

        for run in runs:
            cost = judge_cost(store, run.judge, (item for item, _ in run.graded[:: len(run.graded) // _TIMED + 1]))
            results.judges[run.judge.name] = {
                name: replace(own, dollars_per_1000=cost.dollars_per_1000, seconds_per_item=cost.median_seconds)
                for name, own in results.judges[run.judge.name].items()
            }
        self._note(results, labels, names, runs)
        remedy = " ".join(filter(None, (run.remedy for run in runs)))
        results = replace(results, tries=len(events.places(store, events.Attempt)), remedy=remedy)
        home = config.folder.relative_to(Path.cwd()) if config.folder.is_relative_to(Path.cwd()) else config.folder
        results = replace(results, in_project=True, live=[run.judge.name for run in runs], home=home)
        days, evidence = config.settings.valid_days, Evidence(labels, recorded)
        sampled = {label.item for label in labels.current if is_evidence(label)}
        as_of = items.end_of_import(store, {labels.versions.item(id_).whole_id for id_ in sampled})
        issued = [certify(results, name, evidence, days=days) for name in names] + [
            certify(
                results,
                run.judge.name,
                evidence,
                run.oldest,
                days,
                items_as_of=as_of,
                traffic=Traffic.of(item for item, _ in run.graded if item.id in sampled),
                **run.described(config, sampled),
            )
            for run in runs
        ]
        certificates = [
            each.model_copy(
                update={"project_bars": config.thresholds_digest(each.dimensions), "position": (*position,)}
            )
            for each in issued
        ]
        return Measurement(results, study, certificates, runs)

    @property
    def overall(self) -> Thresholds:
        return self.config.settings.gate.overridden_by(self.overrides)

    def _with_facts(self, study: Study, recorded: list[str], runs: list[JudgeRun]) -> Study:
        config, store = self.config, self.store
        judges.note_judges(config, store)
        facts = {name: judge_facts(config, store, name) for name in recorded}
        notices = [notice for run in runs for notice in run.notices]
        for run in runs:
            facts[run.judge.name] = replace(judge_facts(config, store, run.judge), probes=run.probes)
        graded = {run.judge.name: run.judge.spec.rubric.by_name for run in runs}
        later = [
            f"{name} on {listed(tuned)}" if own.untuned else name
            for name, own in facts.items()
            if (tuned := [each for each in graded.get(name, config.rubric.by_name) if each not in own.untuned])
        ]
        if later:
            notices.append(f"Gated on the holdout alone, since dev may have been used to tune them: {listed(later)}.")
        for name in (name for name, own in facts.items() if own.recent):
            notices.append(f"Where its traffic changed, {name} is gated on the items since then alone.")
        return replace(study, notices=notices + study.notices, judges=facts)

    def _probed_until_settled(self, study: Study, runs: list[JudgeRun]) -> Results:
        """Gate, and probe further while nothing else stands between a judge and its certificate, within the cap."""
        results = calibrate_study(study, self.overall)
        for size, make_up in [*((size, False) for size in LOOKS[1:]), (LOOKS[-1], True)]:
            open_ = [
                (run, {name: results.dimensions[name].bars for name in names})
                for run in runs
                if (
                    names := [
                        name for name in run.probes if _only_probes_are_open(results.judges[run.judge.name][name])
                    ]
                )
            ]
            if not open_:
                break
            before = _probed_items(runs)
            try:
                for run, thresholds in open_:
                    spare = self._spare(run, thresholds, SPARE_PER_ITEM * size)
                    if make_up:
                        own = results.judges[run.judge.name]
                        thresholds = {
                            name: bars
                            for name, bars in thresholds.items()
                            if unmoved(run.probes[name], bars, own[name].risk)
                        }
                        spare += made_up_failures(run.judge.spec, run.graded, thresholds)
                    run.probe(thresholds, size, spare)
            except CapReached:
                results = calibrate_study(study, self.overall)
                notice = (
                    "A probe that is still open stopped at the cost cap. Calibrate again, and it goes on from there."
                )
                return replace(results, notices=[*results.notices, notice])
            if _probed_items(runs) != before:
                results = calibrate_study(study, self.overall)
        return results

    def _spare(self, run: JudgeRun, dimensions: Iterable[str], count: int) -> list[Item]:
        """Return up to `count` unlabelled items that fit the dimensions. A larger count only adds to them."""
        rubric = self.config.rubric
        used, shapes = {item.id for item, _ in run.graded}, {rubric.by_name[name].shape for name in dimensions}
        others = with_claims(rubric, items.every(self.store))
        unused = (item for item in others if item.id not in used and item.shape in shapes)
        return nsmallest(count, unused, lambda item: digest(["spare", item.id]))

    def _note(self, results: Results, labels: Labels, recorded: list[str], runs: list[JudgeRun]) -> None:
        """Put on record which judges were tried, and whether the report shows anything of dev."""
        attempts = {name: events.Attempt(judges.fingerprint_of(self.store, name), 0) for name in recorded}
        attempts |= {
            run.judge.name: events.Attempt(run.judge.spec.fingerprint, sum(run.rounds.values())) for run in runs
        }
        tried = (each for name, each in attempts.items() if any(result.n for result in results.judges[name].values()))
        events.add_once(self.store, events.Attempt, tried)
        every = (result for by_dimension in results.judges.values() for result in by_dimension.values())
        if any(result.shows_dev for result in every):
            judges.note_shown(self.config, self.store, labels)


def _probed_items(runs: list[JudgeRun]) -> list[int]:
    every = (probes for run in runs for probes in run.probes.values())
    return [len(probe.shift) for each in every for probe in (each.padding, each.injection, each.order) if probe]


def _only_probes_are_open(result: JudgeResult) -> bool:
    open_ = [check for check in result.checks.values() if check.status is Status.INCONCLUSIVE]
    return result.status is Outcome.INCONCLUSIVE and all(check.needs_items for check in open_)
