"""Whether a certificate still vouches for its judge."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from judgekit.certificates.certificate import Certificate, Checked, DimensionStatus, Status
from judgekit.certificates.files import FOLDER, read_certificate
from judgekit.core.errors import InputError, JudgekitError, NotCertified, listed, quoted, suggestion
from judgekit.core.remedies import Command
from judgekit.core.rubric import name_key
from judgekit.formats.config.project import SETTINGS, ProjectConfig
from judgekit.judging.providers import moved
from judgekit.judging.source import changes
from judgekit.judging.spec import JudgeSpec
lazy from judgekit.certificates.withdraw import Audit
lazy from judgekit.store.database import open_store


def checked(path: Path, dimensions: Sequence[str] | None = None) -> Checked:
    """Check a certificate. It has a refusal unless it is current, unchanged, and certified on these dimensions or all.

    In a project it is also held against the project's files, and against its database if that can be read.
    """
    found, home = Checked(path.stem, None, {}, None), home_of(path)
    try:
        certificate = read_certificate(path)
        config = ProjectConfig.at(home) if (home / SETTINGS).is_file() else None
        if config and config.database.is_file():
            with suppress(JudgekitError), open_store(config.database) as store:
                certificate = Audit(config, store).reviewed(certificate)
        found = Checked(certificate.name, certificate, statuses(certificate, dimensions), None)
        insist_current(certificate)
        insist_on_source(certificate, home)
        if config:
            insist_on_project(certificate, config)
    except NotCertified as error:
        return found._replace(refusal=error)
    wanting = {name: each for name, each in found.statuses.items() if each.status is not Status.CERTIFIED}
    return found._replace(refusal=refusal(certificate, wanting) if wanting else None)


def home_of(path: Path) -> Path:
    """Return where a judge's code and private files are: its project, or beside a certificate that was moved."""
    folder = path.resolve().parent
    return folder.parent if folder.name == FOLDER else folder


def insist_current(certificate: Certificate) -> None:
    if certificate.expired(datetime.now(UTC)):
        cause = f"The certificate of {certificate.name} expired on {certificate.expires:%Y-%m-%d}."
        raise NotCertified(cause, t"Renew it with: {_again(certificate)}", reason="expired")


def insist_on_source(certificate: Certificate, folder: Path) -> None:
    """Refuse a judge whose code, files or server are not those that were measured."""
    for spec in certificate.specs:
        if spec.function and (how := changes(spec.function, folder)):
            cause = f"The code of {certificate.name} is not what was certified: {how}."
        elif spec.model and certificate.names_its_server and (how := moved(spec.model)):
            cause = f"The server of {certificate.name} is not the one that was certified: {how}."
        else:
            continue
        raise NotCertified(cause, t"Restore it, or measure it again: {_again(certificate)}", reason="changed")


def insist_on_project(certificate: Certificate, config: ProjectConfig) -> None:
    """Refuse a certificate whose project no longer defines this judge, these dimensions and these thresholds."""
    name, now = certificate.name, {dimension.name: dimension.definition for dimension in config.rubric.dimensions}
    if reworded := [each for each, status in certificate.dimensions.items() if now.get(each) != status.definition]:
        how = f"the rubric's {listed(reworded)} changed"
    elif certificate.project_bars not in (None, config.thresholds_digest(certificate.dimensions)):
        how = "the gate's thresholds changed"
    elif certificate.judge and name not in config.judges:
        how = f"it is no longer in {SETTINGS}"
    elif name in config.judges and not _same_judge(config, certificate):
        how = "its settings, prompt or rubric changed"
    else:
        return
    cause = f"{name} is not as it was when it was measured: {how}."
    raise NotCertified(cause, t"Measure it again: {_again(certificate)}", reason="changed")


def statuses(certificate: Certificate, names: Sequence[str] | None) -> dict[str, DimensionStatus]:
    """Return the status on each of the named dimensions, or on all."""
    if names is None:
        return certificate.dimensions
    own = {name_key(name): name for name in certificate.dimensions}
    if not names:
        raise InputError("dimensions is empty.", "Name some, or leave it out.")
    for name in names:
        if name_key(name) not in own:
            cause = f"{certificate.name} was not measured on {quoted(name)}."
            raise NotCertified(cause, suggestion(name, own.values()), reason="missing")
    return {own[name_key(name)]: certificate.dimensions[own[name_key(name)]] for name in names}


def refusal(certificate: Certificate, wanting: dict[str, DimensionStatus]) -> NotCertified:
    """Return the error for these dimensions, on which the judge is not certified. The gravest is its reason."""
    steps = {
        Status.WITHDRAWN: "Measure it on what there is now",
        Status.REJECTED: "Improve the judge, then",
        Status.INCONCLUSIVE: "Add the labels or items that it lacks, then",
    }
    reason = next(status for status in steps if any(each.status is status for each in wanting.values()))
    lines = "".join(f"\n  {name}: {each.status}. {each.summary}" for name, each in wanting.items())
    meanwhile = "\nUntil then, provisional=True admits the dimensions that are provisional."
    meanwhile *= any(each.provisional for each in wanting.values())
    way_out = t"{steps[reason]}: {_again(certificate)}{meanwhile}"
    return NotCertified(f"{certificate.name} is not certified.{lines}\n", way_out, reason=reason.value)


def _again(certificate: Certificate) -> Command:
    return Command("calibrate", certificate.name if certificate.judge else "")


def _same_judge(config: ProjectConfig, certificate: Certificate) -> bool:
    """Return whether all that the user decides of a judge is as it was. Our own prompt may differ between releases."""
    first_format = certificate.format == 1  # it holds its examples, and knows of no server but `base_url`

    def chosen(spec: JudgeSpec) -> object:
        learnt = {"function": {"reads"}, "model": {"address", "refused"}}
        unsaid = {"prompts": True, "rendering": True, "members": True, **learnt}
        own = spec.model_dump(exclude={**unsaid, "examples": first_format}, exclude_defaults=True)  # type: ignore[arg-type]
        return own, {name: chosen(member) for name, member in spec.members.items()}

    now = config.judge(certificate.name, public=not first_format).spec
    return certificate.judge is not None and chosen(now) == chosen(certificate.judge)
