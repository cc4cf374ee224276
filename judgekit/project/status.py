"""Where a project stands, and the one thing to do next."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import pairwise
from statistics import fmean

from judgekit.certificates.check import checked
from judgekit.certificates.files import certificate_path, read_certificate
from judgekit.certificates.withdraw import withdraw_outdated
from judgekit.core.errors import CouldNotFinish, InputError, listed
from judgekit.core.remedies import Advice, Command, Option, Text, in_python, joined, worded
from judgekit.core.rubric import OVERALL
from judgekit.formats.config.project import DATABASE, SETTINGS, ProjectConfig
from judgekit.project.status_text import status_lines
from judgekit.sampling.split import DEV_SHARE
from judgekit.store import grades, items, samples
from judgekit.store.current import Labels
from judgekit.store.database import Store
from judgekit.store.grades import Label
lazy from judgekit.calibration.ranking import Candidate, cheapest
lazy from judgekit.labeling.settling import Settling
lazy from judgekit.project.watching import Watch

_BREAK = 600
_JUDGED = ("certified", "inconclusive", "rejected")


@dataclass(frozen=True)
class LabelCounts:
    """The current labels of one dimension."""

    labels: int
    items: int
    dev: int
    annotators: int
    stale: int
    in_rubric: bool
    more: int | None = None
    """The fewest further labelled items that should settle one of its inconclusive judges."""
    minutes: float | None = None


@dataclass(frozen=True)
class JudgeStatus:
    """What a judge is, what it has cost, and where its certificate stands."""

    source: str
    samples: int
    cost: float | None
    status: str
    """As `judgekit check` would say; or uncalibrated, outdated, or waiting (for a batch)."""
    summary: str


@dataclass(frozen=True, repr=False)
class ProjectStatus:
    """Where a project stands. `next` is the one thing to do next."""

    rubric: str
    """Its name."""
    items: int
    dimensions: dict[str, LabelCounts]
    judges: dict[str, JudgeStatus]
    next: str
    recommended: dict[str, str]
    """For each dimension that has a certified judge, the cheapest one."""
    settling: Settling | None = None
    """How close the labels are to settling each judge. It is None if there is no judge, or the status is brief."""

    def __repr__(self) -> str:
        return "\n".join(worded(line, in_python) for line in status_lines(self))


def status_of(config: ProjectConfig, store: Store, *, brief: bool = False) -> ProjectStatus:
    """Return where a project stands. Certificates whose evidence has changed are withdrawn on the way."""
    with suppress(CouldNotFinish):  # a project that cannot be written still has a status
        withdraw_outdated(config, store)
    found = Labels(store, config.rubric)
    labels, versions = found.standing, found.versions
    by_dimension: dict[str, list[Label]] = {name: [] for name in config.rubric.by_name}
    for label in labels:
        if label.wording != OVERALL.version or config.rubric.is_first_reading:  # once it is over, it is not stale
            by_dimension.setdefault(label.dimension, []).append(label)
    dimensions = {}
    for name, given in by_dimension.items():
        current = [label for label in given if not versions.stale(label)]
        labelled, annotators = {label.item for label in current}, {label.annotator for label in current}
        dev = sum(map(found.split.in_dev, labelled))
        dimensions[name] = LabelCounts(
            len(current), len(labelled), dev, len(annotators), len(given) - len(current), name in config.rubric.by_name
        )
    sources = dict.fromkeys(grades.editions(store), "recorded verdicts")
    sources |= config.judges
    totals, newest = samples.totals(store), max((label.at for label in labels), default="")
    judges = {
        name: JudgeStatus(source, *totals.get(name, (0, None)), *_status(config, store, name, newest))
        for name, source in sources.items()
    }
    pace = _seconds_a_label(labels)
    for name, more in _more_labels(config, judges).items():
        if name in dimensions:
            dimensions[name] = replace(dimensions[name], more=more, minutes=pace and more * pace / 60)
    count = items.count(store)
    settling = (
        Watch(config.folder).look(config, store, found)
        if judges and not (brief or config.rubric.is_first_reading)
        else None
    )
    recommended = _recommended(config, judges)
    next_step = Advice(_next(config, count, dimensions, judges, recommended))
    return ProjectStatus(config.rubric.name, count, dimensions, judges, next_step, recommended, settling)


def _recommended(config: ProjectConfig, judges: dict[str, JudgeStatus]) -> dict[str, str]:
    candidates: dict[str, list[Candidate]] = {}
    for name in (name for name, judge in judges.items() if judge.status in _JUDGED):
        certificate = read_certificate(certificate_path(config.folder, name))
        for dimension in certificate.certified:
            agreement = certificate.dimensions[dimension].evidence["agreement"]["value"]
            candidate = Candidate(name, certificate.dollars_per_1000, name in config.judges, agreement)
            candidates.setdefault(dimension, []).append(candidate)
    return {dimension: best for dimension, own in candidates.items() if (best := cheapest(own))}


def _more_labels(config: ProjectConfig, judges: dict[str, JudgeStatus]) -> dict[str, int]:
    """Return how many more labels each dimension needs, unless it has a certified judge."""
    found: dict[str, int] = {}
    settled = set()
    for name in (name for name, judge in judges.items() if judge.status in _JUDGED):
        for dimension, own in read_certificate(certificate_path(config.folder, name)).dimensions.items():
            settled |= {dimension} if own.status == "certified" else set()
            if more := own.evidence["more_labels"]:
                more = round(more / (1 - DEV_SHARE)) if own.evidence["holdout_only"] else more
                found[dimension] = min(more, found.get(dimension, more))
    return {dimension: more for dimension, more in found.items() if dimension not in settled}


def _seconds_a_label(labels: list[Label]) -> float | None:
    """Return the pace in the app, with breaks left out."""
    given = sorted(
        (label.who, datetime.fromisoformat(label.at).timestamp()) for label in labels if label.who == label.annotator
    )
    gaps = [later - at for (who, at), (next_, later) in pairwise(given) if who == next_ and later - at < _BREAK]
    return fmean(gaps) if len(gaps) >= 10 and any(gaps) else None


def _status(config: ProjectConfig, store: Store, name: str, newest_label: str) -> tuple[str, str]:
    path = certificate_path(config.folder, name)
    fingerprint = ""
    with suppress(InputError):  # recorded, or half written
        fingerprint = config.judge(name).spec.fingerprint
    if samples.open_batches(store, name, fingerprint):
        return "waiting", "a batch is open"
    if not path.exists():
        return "uncalibrated", "not calibrated yet"
    try:
        _, certificate, _, refusal = checked(path)
    except InputError as error:
        return "changed", Advice(error.text)
    status = refusal.reason if refusal else "certified"
    if status not in _JUDGED or certificate is None:
        return status, Advice(refusal.text) if refusal else ""
    words: dict[str, list[str]] = {}
    for dimension, own in certificate.dimensions.items():
        words.setdefault("provisional" if own.provisional else own.status, []).append(dimension)
    summary = "; ".join(f"{word} on {listed(names)}" for word, names in sorted(words.items()))
    if "certified" in words:
        summary += f" (until {certificate.expires:%Y-%m-%d})"
    if newest_label > certificate.issued.isoformat():
        return "outdated", f"{summary}; there are newer labels"
    return status, summary


def _next(
    config: ProjectConfig,
    count: int,
    dimensions: dict[str, LabelCounts],
    judges: dict[str, JudgeStatus],
    recommended: dict[str, str],
) -> Text:
    calibrate, import_file = Command("calibrate"), Command("import", "FILE")

    def having(*statuses: str) -> list[str]:
        return [name for name, judge in judges.items() if judge.status in statuses]

    if not count and having(*_JUDGED):
        return t"{DATABASE} has no items, though there are certificates. Restore it, or: {import_file}"
    if not count:
        return t"{import_file}"
    for name in config.rubric.by_name:
        if dimensions[name].stale and not dimensions[name].labels:
            return t"the labels on {name} are stale. Label again; or if they still hold: {Command('carry-over', name)}"
    if not any(dimensions[name].labels for name in config.rubric.by_name):
        return t"{Command('label')}. Or, if you have labels: {Command('import labels', 'FILE')}"
    if config.rubric.is_first_reading:
        return t"group the experts' notes into failure modes, on the app's Modes page: {Command('label')}"
    if not judges:
        return t"add a judge to {SETTINGS}, then: {calibrate}. Or: {Command('import verdicts', 'FILE')}"
    if having("waiting"):
        return t"{Command('run', option=Option('batch'))}"
    if len(having(*_JUDGED)) < len(judges):
        return t"{calibrate}"
    issued = [
        (name, dimension, own)
        for name in judges
        for dimension, own in read_certificate(certificate_path(config.folder, name)).dimensions.items()
    ]
    left = [own for _, dimension, own in issued if dimension not in recommended]
    if any(own.status == "inconclusive" for own in left):
        return t"read reports/report.html, add the labels or items that it asks for, then: {calibrate}"
    if left:
        return t"read reports/report.html, and improve the judge or try {Command('align')}. Then: {calibrate}"
    chosen: dict[str, list[str]] = {}
    for dimension, name in recommended.items():
        chosen.setdefault(name, []).append(dimension)
    return joined("; ", (_how_to_use(config, name, own if len(chosen) > 1 else []) for name, own in chosen.items()))


def _how_to_use(config: ProjectConfig, name: str, dimensions: list[str]) -> Text:
    path, where = certificate_path(config.folder, name).as_posix(), f"for {listed(dimensions)}, " * bool(dimensions)
    if name in config.judges:
        return f'{where}in your harness: judgekit.load("{path}")'
    return t"{where}in CI: {Command('check', path)}"
