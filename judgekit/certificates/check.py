"""Whether a certificate still vouches for its judge."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from judgekit.certificates.certificate import Certificate, Checked, DimensionStatus, definition
from judgekit.certificates.files import FOLDER, read_certificate
from judgekit.core.errors import InputError, NotCertified, listed, quoted, suggestion
from judgekit.core.rubric import name_key
from judgekit.formats.config.project import SETTINGS, ProjectConfig
from judgekit.judging.source import changes
from judgekit.judging.spec import JudgeSpec

PROVISIONAL_HINT = "provisional=True admits"


def checked(path: Path, dimensions: Sequence[str] | None = None) -> Checked:
    """Has a refusal unless the judge is current, unchanged, and certified on these dimensions or on all."""
    found = Checked(path.stem, None, {}, None)
    try:
        certificate = read_certificate(path)
        found = Checked(certificate.name, certificate, standings(certificate, dimensions), None)
        insist_current(certificate)
        insist_on_source(certificate, home_of(path))
        insist_on_project(certificate, home_of(path))
    except NotCertified as error:
        return found._replace(refusal=error)
    wanting = {name: standing for name, standing in found.standings.items() if standing.status != "certified"}
    return found._replace(refusal=refusal(certificate, wanting) if wanting else None)


def again(certificate: Certificate) -> str:
    return f"judgekit calibrate {certificate.name}" if certificate.judge else "judgekit calibrate"


def home_of(path: Path) -> Path:
    """Where a function judge's code is: the project's folder, or beside a certificate that was moved."""
    folder = path.resolve().parent
    return folder.parent if folder.name == FOLDER else folder


def insist_current(certificate: Certificate) -> None:
    if certificate.expired(datetime.now(UTC)):
        message = f"The certificate of {certificate.name} expired on {certificate.expires:%Y-%m-%d}."
        raise NotCertified(f"{message} Renew it with: {again(certificate)}", reason="expired")


def insist_on_source(certificate: Certificate, folder: Path) -> None:
    for spec in [certificate.judge, *certificate.judge.members.values()] if certificate.judge else ():
        if spec.function and (how := changes(spec.function, folder)):
            message = f"The code of {certificate.name} is not what was certified: {how}."
            raise NotCertified(f"{message} Restore it, or measure it again: {again(certificate)}", reason="changed")


def insist_on_project(certificate: Certificate, folder: Path) -> None:
    """Where the certificate is in a project: that the project still defines this judge and these dimensions."""
    if not (folder / SETTINGS).is_file():
        return
    project, name = ProjectConfig.at(folder), certificate.name
    now = {dimension.name: definition(dimension) for dimension in project.rubric.dimensions}
    if reworded := [each for each, standing in certificate.dimensions.items() if now.get(each) != standing.definition]:
        how = f"the rubric's {listed(reworded)} changed"
    elif certificate.project_bars not in (None, project.bars_digest(certificate.dimensions)):
        how = "the gate's bars changed"
    elif certificate.judge and name not in project.judges:
        how = f"it is no longer in {SETTINGS}"
    elif name in project.judges and _chosen(project.judge(name).spec) != _chosen(certificate.judge):
        how = "its settings, prompt or rubric changed"
    else:
        return
    raise NotCertified(
        f"{name} is not as it was when it was measured: {how}. Measure it again: {again(certificate)}", reason="changed"
    )


def standings(certificate: Certificate, names: Sequence[str] | None) -> dict[str, DimensionStatus]:
    """Those of the named dimensions, or of all."""
    if names is None:
        return certificate.dimensions
    own = {name_key(name): name for name in certificate.dimensions}
    if not names:
        raise InputError("dimensions is empty. Name some, or leave it out.")
    for name in names:
        if name_key(name) not in own:
            message = f"{certificate.name} was not measured on {quoted(name)}. {suggestion(name, own.values())}"
            raise NotCertified(message, reason="missing")
    return {own[name_key(name)]: certificate.dimensions[own[name_key(name)]] for name in names}


def refusal(certificate: Certificate, wanting: dict[str, DimensionStatus]) -> NotCertified:
    rejected = any(standing.status == "rejected" for standing in wanting.values())
    lines = [f"  {name}: {standing.status}. {standing.summary}" for name, standing in wanting.items()]
    way_out = f"{'Improve the judge' if rejected else 'Supply what is asked for'}, then: {again(certificate)}"
    if any(standing.provisional for standing in wanting.values()):
        way_out += f"\nUntil then, {PROVISIONAL_HINT} the dimensions that are provisional."
    return NotCertified(
        "\n".join([f"{certificate.name} is not certified.", *lines, way_out]),
        reason="rejected" if rejected else "inconclusive",
    )


def _chosen(spec: JudgeSpec | None) -> object:
    """What the user decides of a judge. The wording of judgekit's own prompt may differ between releases."""
    if spec is None:
        return None
    own = {part: content for part, content in spec.plain().items() if part not in ("prompts", "rendering", "members")}
    return own, {name: _chosen(member) for name, member in spec.members.items()}
