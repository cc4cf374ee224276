"""`judgekit recheck`: fresh samples catch a changed model, and fresh labels on new items changed traffic."""

from dataclasses import dataclass, replace
from heapq import nsmallest

from judgekit.agreement.estimate import Estimate
from judgekit.calibration.checks.decision import MIN_GROUPS
from judgekit.calibration.drift import dropped
from judgekit.calibration.results import Results
from judgekit.calibration.run import calibrate_study
from judgekit.certificates.certificate import Certificate
from judgekit.certificates.check import insist_on_project
from judgekit.certificates.files import certificate_path, read_certificate, write_certificate
from judgekit.core.digest import digest
from judgekit.core.errors import InputError, NotCertified
from judgekit.core.progress import Progress
from judgekit.core.thresholds import Thresholds
from judgekit.formats.config.project import ProjectConfig
from judgekit.judging.costs import Budget
from judgekit.project import traffic
from judgekit.project.calibrating import measure
from judgekit.store import events, history, items
from judgekit.store.current import labels_now
from judgekit.store.database import Store
from judgekit.store.events import Event

SAMPLE = 100
RENEWED, REVOKED, UNDECIDED = "renewed", "revoked", "undecided"
MODEL, TRAFFIC = "model", "traffic"


@dataclass(frozen=True)
class Drift:
    dimension: str
    cause: str
    """What a drop here would show to have changed: the model or the traffic."""
    certified: Estimate
    now: Estimate
    dropped: bool = False


@dataclass(frozen=True)
class Recheck:
    status: str
    summary: str
    drifts: list[Drift]


def certified_judges(project: ProjectConfig) -> dict[str, Certificate]:
    paths = {name: certificate_path(project.folder, name) for name in project.judges}
    found = {name: read_certificate(path) for name, path in paths.items() if path.exists()}
    return {
        name: each for name, each in found.items() if any(one.status == "certified" for one in each.dimensions.values())
    }


def recheck(
    project: ProjectConfig, store: Store, old: Certificate, budget: Budget, progress: Progress
) -> tuple[Recheck, Results]:
    try:
        insist_on_project(old, project.folder)
    except NotCertified as refusal:
        raise InputError(str(refusal)) from None
    name, held = old.name, [each for each, standing in old.dimensions.items() if standing.status == "certified"]
    recent, awaited = _recent_sample(project, store, old)
    bars = _overall_bars(old)
    results, study, (new,) = measure(project, store, name, bars, budget, progress, fresh=True)
    study = traffic.since_the_change(store, study, name)
    is_recent = traffic.among(study, recent)
    unseen = {name: replace(study.entrants[name], saw_no_labels=True)}
    parts = {MODEL: replace(study, labels=study.labels[~is_recent])}
    parts |= {TRAFFIC: replace(study, labels=study.labels[is_recent], entrants=unseen)} if is_recent.any() else {}
    drifts = []
    for cause, part in parts.items():
        found = calibrate_study(part, bars).judges[name]
        for dimension in held:
            before, now = Estimate(**old.dimensions[dimension].evidence["agreement"]), found[dimension].agreement
            if isinstance(now, Estimate) and now.n >= MIN_GROUPS:
                drifts.append(Drift(dimension, cause, before, now))
                history.note(store, name, dimension, "fresh samples" if cause == MODEL else "recent items", now)
    drifts = [
        replace(each, dropped=fell)
        for each, fell in zip(drifts, dropped([(each.certified, each.now) for each in drifts]), strict=True)
    ]
    status, summary = _settle(project, old, new, held, drifts, awaited)
    for each in drifts:
        if (
            each.dropped
            and each.cause == TRAFFIC
            and not any(other.dropped for other in drifts if other.cause == MODEL)
        ):
            traffic.note_change(store, name, each.dimension, old.items_as_of)
    if status == RENEWED and len(recent) < MIN_GROUPS:
        summary += f" Fewer than {MIN_GROUPS} items are new, so changed traffic could not be seen."
    return Recheck(status, summary, drifts), replace(results, history=history.of(store, [name]))


def _overall_bars(certificate: Certificate) -> Thresholds:
    """What held on all its dimensions, and so may have come from the command line. The rest is in the rubric."""
    first, *others = (standing.evidence["bars"] for standing in certificate.dimensions.values())
    common = {name: bar for name, bar in first.items() if all(other[name] == bar for other in others)}
    waived = [check for check in first["waive"] if all(check in other["waive"] for other in others)]
    return Thresholds.model_validate(common | {"waive": waived})


def _settle(
    project: ProjectConfig, old: Certificate, new: Certificate, held: list[str], drifts: list[Drift], awaited: int
) -> tuple[str, str]:
    """A changed model also fails on new items, so the traffic is blamed only where the old items hold up."""
    why = {
        each: f"it is now rejected. {new.dimensions[each].summary}"
        for each in held
        if new.dimensions[each].status == "rejected"
    }
    for each in sorted((each for each in drifts if each.dropped), key=lambda each: each.cause == MODEL):
        where = "the same items" if each.cause == MODEL else "recent items"
        why[each.dimension] = (
            f"the {each.cause} has changed. Agreement on {where} is {each.now}, from {each.certified}."
        )
    if why:
        revoked = {
            each: old.dimensions[each].model_copy(update={"status": "rejected", "summary": f"Revoked: {cause}"})
            for each, cause in why.items()
        }
        write_certificate(old.model_copy(update={"dimensions": old.dimensions | revoked}), project.folder)
        return REVOKED, " ".join(f"On {each}, {cause}" for each, cause in why.items())
    stands = f"The certificate stands until {old.expires:%Y-%m-%d}."
    if awaited:
        return (
            UNDECIDED,
            f"No drop shows yet. Label {awaited} more of the recent items, which head the queue. {stands}",
        )
    if open_ := [each for each in held if new.dimensions[each].status != "certified"]:
        return (
            UNDECIDED,
            f"No drop shows, but {open_[0]} is now inconclusive. {new.dimensions[open_[0]].summary} {stands}",
        )
    write_certificate(new, project.folder)
    return RENEWED, f"No drop shows. It is certified until {new.expires:%Y-%m-%d}."


def _recent_sample(project: ProjectConfig, store: Store, certificate: Certificate) -> tuple[set[str], int]:
    """The items that are newer than the certificate's, and how many more of them must be labelled.

    A random sample of them goes to the head of the queue.
    """
    labels, versions = labels_now(store, project.rubric)
    current = (each.item for each in labels if each.origin != "model" and not versions.stale(each))
    labelled = {versions.items[id_].whole_id for id_ in current if id_ in versions.items}
    recent = set(items.added_after(store, certificate.items_as_of))
    sample = nsmallest(SAMPLE, recent, lambda id_: digest(["recent", id_])) if len(recent) >= MIN_GROUPS else []
    if awaited := max(round(0.8 * len(sample)) - len(recent & labelled), 0):  # a few may be skipped
        events.add_once(store, Event.REVIEW, sample)
    return recent, awaited
