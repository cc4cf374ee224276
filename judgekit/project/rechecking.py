"""Rechecking a certificate: fresh samples catch a changed model, and fresh labels on new items changed traffic."""

from dataclasses import dataclass, replace
from enum import StrEnum
from heapq import nsmallest

from judgekit.agreement.estimate import Estimate
from judgekit.calibration.checks.decision import MIN_GROUPS
from judgekit.calibration.drift import drops
from judgekit.calibration.results import Results
from judgekit.calibration.run import calibrate_study
from judgekit.calibration.study import Study
from judgekit.certificates.certificate import Certificate, Status
from judgekit.certificates.check import insist_on_project
from judgekit.certificates.files import write_certificate
from judgekit.certificates.withdraw import certificates_of, withdraw_outdated
from judgekit.core.digest import digest
from judgekit.core.errors import InputError, NotCertified
from judgekit.core.progress import Progress
from judgekit.core.thresholds import Thresholds
from judgekit.formats.config.project import ProjectConfig
from judgekit.judging.costs import Budget
from judgekit.project.calibrating import Calibration
from judgekit.project.judge_run import JudgeRun
from judgekit.store import events, items, judges
from judgekit.store.current import Labels, is_evidence
from judgekit.store.database import Store
from judgekit.store.selection import Sampling

SAMPLE = 100


class Outcome(StrEnum):
    RENEWED = "renewed"
    REVOKED = "revoked"
    UNDECIDED = "undecided"


class Cause(StrEnum):
    """What a drop in agreement shows to have changed."""

    MODEL = "model"
    TRAFFIC = "traffic"


@dataclass(frozen=True)
class Drift:
    """A certified agreement, beside a fresh one on the same items (model) or on recent ones (traffic)."""

    dimension: str
    cause: Cause
    certified: Estimate
    now: Estimate
    drop: Estimate
    """The one less the other, with the anytime bounds that decide."""
    dropped: bool
    suspected: bool
    """The drop would count, had this been the only look."""


@dataclass(frozen=True)
class Recheck:
    """What became of one certificate, and why."""

    status: Outcome
    summary: str
    drifts: list[Drift]


def certified_judges(config: ProjectConfig) -> dict[str, Certificate]:
    """Return the certificates of the live judges that are certified on some dimension."""
    return {each.name: each for each in certificates_of(config) if each.name in config.judges and each.certified}


def recheck(
    config: ProjectConfig, store: Store, old: Certificate, budget: Budget, progress: Progress
) -> tuple[Recheck, Results]:
    """Measure a certified judge afresh, and renew or revoke its certificate."""
    try:
        insist_on_project(old, config)
    except NotCertified as refusal:
        raise InputError(refusal.cause, refusal.remedy) from None
    recent, awaited = _recent_sample(config, store, old)
    calibration = Calibration(config, store, _overall_thresholds(old), budget, progress)
    found = calibration.measure(old.name, fresh=True)
    [new], [run] = found.certificates, found.runs
    drifts = _drifts(calibration, _since_traffic_changed(found.study, old.name), old, recent)
    if why := _reasons_to_revoke(old, new, drifts):
        _revoke(config, store, old, run, why, drifts)
        status, summary = Outcome.REVOKED, " ".join(f"On {each}, {cause}" for each, cause in why.items())
    elif open_ := _suspicion(drifts) or _still_open(old, new, awaited):
        status, summary = Outcome.UNDECIDED, f"{open_} The certificate stands until {old.expires:%Y-%m-%d}."
    else:
        write_certificate(new, config.folder)
        withdraw_outdated(config, store)
        status, summary = Outcome.RENEWED, f"No drop shows. It is certified until {new.expires:%Y-%m-%d}."
        if len(recent) < MIN_GROUPS:
            summary += f" Fewer than {MIN_GROUPS} items are new, so changed traffic could not be seen."
    history = judges.agreement_history(store, [old.name])
    return Recheck(status, summary, drifts), replace(found.results, history=history, revoked=why)


def _overall_thresholds(certificate: Certificate) -> Thresholds:
    """Return what held on all its dimensions, and so may have been given as an option. The rest is in the rubric."""
    first, *others = (status.evidence["bars"] for status in certificate.dimensions.values())
    common = {name: value for name, value in first.items() if all(other[name] == value for other in others)}
    waived = [check for check in first["waive"] if all(check in other["waive"] for other in others)]
    return Thresholds.model_validate(common | {"waive": waived})


def _since_traffic_changed(study: Study, judge: str) -> Study:
    """Return the study less the labels that are from before the traffic changed on a judge."""
    for dimension, recent in study.judges[judge].recent.items():
        study = replace(study, labels=study.labels[study.labels_on(recent) | (study.labels["dimension"] != dimension)])
    return study


def _drifts(calibration: Calibration, study: Study, old: Certificate, recent: set[str]) -> list[Drift]:
    name, is_recent, compared, pairs = old.name, study.labels_on(recent), [], []
    parts = {Cause.MODEL: replace(study, labels=study.labels[~is_recent])}
    if is_recent.any():
        unseen = {name: replace(study.judges[name], untuned=old.certified)}
        parts[Cause.TRAFFIC] = replace(study, labels=study.labels[is_recent], judges=unseen)
    for cause, part in parts.items():
        found = calibrate_study(part, calibration.overrides).judges[name]
        for dimension in old.certified:
            before, now = old.dimensions[dimension], found[dimension]
            if isinstance(now.agreement, Estimate) and isinstance(now.agreement_90, Estimate):
                if now.agreement.n < MIN_GROUPS:
                    continue
                compared.append((dimension, cause, Estimate(**before.evidence["agreement"]), now.agreement))
                pairs.append((before.agreement_90, now.agreement_90))
                occasion = "fresh samples" if cause is Cause.MODEL else "recent items"
                judges.note_agreement(calibration.store, name, dimension, occasion, now.agreement)
    return [
        Drift(*each, drop.size, drop.sure, drop.suspected) for each, drop in zip(compared, drops(pairs), strict=True)
    ]


def _reasons_to_revoke(old: Certificate, new: Certificate, drifts: list[Drift]) -> dict[str, str]:
    """Return the reason by dimension. A changed model also fails on new items, so it is blamed before the traffic."""
    why = {
        each: f"it is now rejected. {new.dimensions[each].summary}"
        for each in old.certified
        if new.dimensions[each].status is Status.REJECTED
    }
    for each in sorted((each for each in drifts if each.dropped), key=lambda each: each.cause is Cause.MODEL):
        where = "the same items" if each.cause is Cause.MODEL else "recent items"
        why[each.dimension] = (
            f"the {each.cause} has changed. Agreement on {where} is {each.now.value:z.2f}, "
            f"from {each.certified.value:z.2f}: a drop of {each.drop}."
        )
    return why


def _revoke(
    config: ProjectConfig, store: Store, old: Certificate, run: JudgeRun, why: dict[str, str], drifts: list[Drift]
) -> None:
    """Revoke the judge under any name, and keep its earlier record from certifying it or a variant of it again."""
    causes = {each.cause for each in drifts if each.dropped}
    for judge in run.judge.called:
        if causes == {Cause.TRAFFIC}:
            dimensions = (config.rubric.by_name[each.dimension] for each in drifts if each.dropped)
            events.add(
                store, (events.TrafficChanged(judge.source, d.name, old.items_as_of, d.version) for d in dimensions)
            )
        else:
            events.add(store, [events.NewRound(judge.source, run.rounds[judge.name])])
    for same in (each for each in certificates_of(config) if each.fingerprint == old.fingerprint):
        revoked = {
            name: same.dimensions[name].ended(Status.REJECTED, f"Revoked: {cause}") for name, cause in why.items()
        }
        write_certificate(same.model_copy(update={"dimensions": same.dimensions | revoked}), config.folder)


def _suspicion(drifts: list[Drift]) -> str:
    """Return why a drop that is too uncertain to revoke the certificate still keeps it from being renewed."""
    for each in drifts:
        if each.suspected:
            where = "the same items" if each.cause is Cause.MODEL else "recent items"
            return (
                f"On {each.dimension}, agreement on {where} may have dropped, by {each.drop}. Label more to settle it."
            )
    return ""


def _still_open(old: Certificate, new: Certificate, awaited: int) -> str:
    """Return what keeps the certificate from being renewed, if anything does."""
    if awaited:
        return f"No drop shows yet. Label {awaited} more of the recent items, which head the queue."
    open_ = [each for each in old.certified if each not in new.certified]
    return f"No drop shows, but {open_[0]} is now inconclusive. {new.dimensions[open_[0]].summary}" if open_ else ""


def _recent_sample(config: ProjectConfig, store: Store, certificate: Certificate) -> tuple[set[str], int]:
    """Return the items that are newer than the certificate's, and how many more of them must be labelled.

    A random sample of them goes to the head of the queue. They become a stratum, so that they count no more than
    their share.
    """
    labels = Labels(store, config.rubric)
    labelled = {labels.versions.item(each.item).whole_id for each in labels.current if is_evidence(each)}
    recent = items.added_after(store, certificate.items_as_of) - Sampling(store).picked
    sample = nsmallest(SAMPLE, recent, lambda id_: digest(["recent", id_])) if len(recent) >= MIN_GROUPS else []
    if awaited := max(round(0.8 * len(sample)) - len(recent & labelled), 0):  # a few may be skipped
        with store.writing():
            stretch = events.RecentSampled(certificate.items_as_of, items.last_change(store))
            events.add_once(store, events.RecentSampled, [stretch])
            events.add_once(store, events.Queued, map(events.Queued, sample))
    return recent, awaited
