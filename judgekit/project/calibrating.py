"""`judgekit calibrate` in a project: grade what is missing, probe, gate, and write the certificates."""

from contextlib import ExitStack, suppress
from dataclasses import replace
from heapq import nsmallest

from judgekit.calibration.checks.decision import Status
from judgekit.calibration.gate import Outcome
from judgekit.calibration.probes import FIRST_LOOK, SECOND_LOOK
from judgekit.calibration.results import JudgeResult, Results
from judgekit.calibration.run import calibrate_study
from judgekit.calibration.study import JudgeFacts, Study
from judgekit.certificates.certificate import Certificate
from judgekit.certificates.files import write_certificate
from judgekit.certificates.issue import certify
from judgekit.core.digest import digest
from judgekit.core.errors import InputError, listed
from judgekit.core.item import SHOWN, Item
from judgekit.core.progress import Progress
from judgekit.core.thresholds import Thresholds
from judgekit.core.transcript import TOOL_CALL, turns
from judgekit.formats.config.project import ProjectConfig
from judgekit.judging.costs import Budget
from judgekit.judging.runner import Grader, grading, refuse_open_batches
from judgekit.project.traffic import since_the_change
from judgekit.project.trial import JudgeRun
from judgekit.sampling.split import Split, saw_no_labels
from judgekit.store import events, grades, history, items
from judgekit.store.cache import SampleCache
from judgekit.store.current import labels_now, with_claims
from judgekit.store.database import Store
from judgekit.store.events import Event
from judgekit.store.study import chosen_judges, study_of

# A second look at a probe may grade this many unlabelled items, to find outputs that the judge fails.
SPARE_ITEMS = 600


def calibrate_project(
    project: ProjectConfig,
    store: Store,
    only: str | None,
    overall: Thresholds,
    budget: Budget,
    progress: Progress,
    *,
    fresh: bool = False,
    reveal: int = 0,
) -> Results:
    """Certificates are replaced whatever the outcome, but only once every judge has been measured."""
    results, _, certificates = measure(project, store, only, overall, budget, progress, fresh=fresh, reveal=reveal)
    for certificate in certificates:
        write_certificate(certificate, project.folder)
    with store.writing():
        for judge, by_dimension in results.judges.items():
            for dimension, result in by_dimension.items():
                history.note(store, judge, dimension, "calibration", result.agreement)
    return replace(results, history=history.of(store, results.judges))


def measure(
    project: ProjectConfig,
    store: Store,
    only: str | None,
    overall: Thresholds,
    budget: Budget,
    progress: Progress,
    *,
    fresh: bool = False,
    reveal: int = 0,
) -> tuple[Results, Study, list[Certificate]]:
    rubric, overall = project.rubric, project.settings.gate.overridden_by(overall)
    live, recorded = chosen_judges(project, store, only)
    labels, versions = now = labels_now(store, rubric)
    labels = [label for label in labels if label.dimension in rubric.by_name]
    if not labels and not recorded:
        raise InputError(
            "There are no labels to measure a judge against. Add some with judgekit label, or import them."
        )
    current = [label for label in labels if not versions.stale(label)]
    labelled = [versions.items[id_] for id_ in dict.fromkeys(label.item for label in current) if id_ in versions.items]
    bars = {name: rubric.bars(name, overall) for name in {label.dimension for label in current}}
    fingerprints = fix_judges(project, store)

    with ExitStack() as stack:
        graders: dict[str, Grader] = {}
        for voice in {each.name: each for judge in live for each in judge.voices}.values():
            refuse_open_batches(store, voice)
            shelf = SampleCache(store, voice, first_reply_stands=True)
            graders[voice.name] = stack.enter_context(grading(project, shelf, budget, progress))
            if fresh:
                shelf.start_afresh()
        trials = [JudgeRun(judge, graders, labelled, project.settings.valid_days) for judge in live]
        for trial in trials:
            trial.probe(bars, FIRST_LOOK)
        Split(store).reveal((versions.group(label.item) for label in current), reveal)
        entrants = {
            name: JudgeFacts(saw_no_labels(store, fingerprints[name]))
            for name in [*recorded, *(each.name for each in live)]
        }
        for trial in trials:
            name, spec = trial.judge[:2]
            entrants[name] = JudgeFacts(
                entrants[name].saw_no_labels, spec.always_drawn, trial.probes, spec.asks_a_model
            )
        study = study_of(project, store, recorded, (record for trial in trials for record in trial.records()), now=now)
        notices = [notice for trial in trials for notice in trial.notices]
        if later := [name for name, entrant in entrants.items() if not entrant.saw_no_labels]:
            notices.append(f"Gated on the holdout alone, since dev may have been used to tune them: {listed(later)}.")
        study = replace(study, notices=notices + study.notices, entrants=entrants)
        results = _gated(store, study, overall)
        if _look_again(project, store, trials, results):
            results = _gated(store, study, overall)

    rounds = {trial.judge.name: trial.rounds for trial in trials}
    measured = (name for name in entrants if any(result.n for result in results.judges[name].values()))
    events.add_once(store, Event.TRIED, (f"{fingerprints[name]} {rounds.get(name, 0)}" for name in measured))
    if any(result.disagreements for by_dimension in results.judges.values() for result in by_dimension.values()):
        events.add_once(store, Event.SHOWN, [""])
    results = replace(
        results,
        tries=len(events.latest(store, Event.TRIED)),
        remedy=" ".join(filter(None, (each.remedy for each in trials))),
    )
    as_of = items.end_of_import(store, {item.whole_id for item in labelled})
    return results, study, _certificates(project, results, recorded, trials, labelled, as_of)


def _gated(store: Store, study: Study, overall: Thresholds) -> Results:
    results = calibrate_study(study, overall)
    for judge in study.entrants:
        if (recent := since_the_change(store, study, judge)) is not study:
            own = calibrate_study(recent, overall)
            results.judges[judge] = own.judges[judge]
            results.items.update(own.items)
            notice = f"Where its traffic changed, {judge} is gated on the items since then alone."
            results = replace(results, notices=[*results.notices, notice])
    return results


def experts_alone(project: ProjectConfig, store: Store) -> Results:
    """How well the experts agree, on all their labels."""
    return calibrate_study(study_of(project, store, origin="human"), project.settings.gate)


def fix_judges(project: ProjectConfig, store: Store) -> dict[str, str]:
    """Put on record every judge that exists now, and give their fingerprints."""
    found = {name: digest([name, edition], 16) for name, edition in grades.editions(store).items()}
    for name in project.judges:
        with suppress(InputError):  # a half-written judge need not stop the calibration of another
            found[name] = project.judge(name).spec.fingerprint
    events.add_once(store, Event.FIXED, found.values())
    return found


def _look_again(project: ProjectConfig, store: Store, trials: list[JudgeRun], results: Results) -> bool:
    """Probe further where nothing else stands between a judge and its certificate."""
    looked = False
    for trial in trials:
        found = results.judges[trial.judge.name]
        if bars := {name: results.dimensions[name].bars for name in trial.probes if _only_probes_are_open(found[name])}:
            used = {item.id for item, _ in trial.graded}
            shapes = {project.rubric.by_name[name].shape for name in bars}
            others = with_claims(project.rubric, items.every(store))
            unused = (item for item in others if item.id not in used and item.shape in shapes)
            trial.probe(bars, SECOND_LOOK, nsmallest(SPARE_ITEMS, unused, lambda item: digest(["spare", item.id])))
            looked = True
    return looked


def _only_probes_are_open(result: JudgeResult) -> bool:
    open_ = [check for check in result.checks.values() if check.status is Status.INCONCLUSIVE]
    return result.status is Outcome.INCONCLUSIVE and all(check.needs_items for check in open_)


def _fields_of(labelled: list[Item]) -> list[str]:
    calls = any(turn.speaker == TOOL_CALL for item in labelled for turn in turns(item.messages or []))
    return [name for name in SHOWN if any(getattr(item, name) is not None for item in labelled)] + [
        "tool_calls"
    ] * calls


def _certificates(
    project: ProjectConfig,
    results: Results,
    recorded: list[str],
    trials: list[JudgeRun],
    labelled: list[Item],
    as_of: int,
) -> list[Certificate]:
    days, measured_on = project.settings.valid_days, {"items_as_of": as_of, "fields": _fields_of(labelled)}
    certificates = [certify(results, name, days=days) for name in recorded]
    for trial in trials:
        name, spec = trial.judge[:2]
        needs = [field for field in sorted(spec.grounds) if all(getattr(item, field) is not None for item in labelled)]
        own = {"fingerprint": spec.fingerprint, "judge": spec, "voices": trial.voices, "needs": needs, **measured_on}
        certificates.append(certify(results, name, since=trial.oldest, days=days, **own))
    return [each.model_copy(update={"project_bars": project.bars_digest(each.dimensions)}) for each in certificates]
