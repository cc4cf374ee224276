"""`judgekit.load`, and its plainly named way round."""

from collections.abc import Sequence
from pathlib import Path

from judgekit.certificates.certificate import Certificate, ModelCall, Status
from judgekit.certificates.check import home_of, insist_current, insist_on_source, refusal, statuses
from judgekit.certificates.files import read_certificate, read_private_spec
from judgekit.certificates.judge import Judge
from judgekit.core.arguments import PathName
from judgekit.core.errors import NotCertified
from judgekit.core.remedies import Command
from judgekit.formats.config.project import ProjectConfig
from judgekit.judging.spec import JudgeSpec


def load(
    path: PathName,
    *,
    dimensions: str | Sequence[str] | None = None,
    provisional: bool = False,
    folder: PathName | None = None,
) -> Judge:
    """Return the judge of a certificate, on the dimensions where it is certified.

    Args:
        dimensions: Insist on these, and expose no others.
        provisional: Also admit dimensions that look good on too few labels. Their verdicts carry the mark.
        folder: Where the judge's code or private/ folder is, if not in the certificate's project or beside it.

    Raises:
        NotCertified: With the reason and the remedy.
    """
    certificate, home = _read(Path(path)), Path(folder).resolve() if folder else home_of(Path(path))
    insist_current(certificate)
    insist_on_source(certificate, home)
    asked = statuses(certificate, [dimensions] if isinstance(dimensions, str) else dimensions)
    admitted = {
        name: status.provisional
        for name, status in asked.items()
        if status.status is Status.CERTIFIED or (provisional and status.provisional)
    }
    if not admitted or (dimensions is not None and len(admitted) < len(asked)):
        raise refusal(certificate, {name: status for name, status in asked.items() if name not in admitted})
    return Judge(certificate.name, _spec(certificate, home), certificate.voices, home, admitted, certificate)


def load_uncertified(project: PathName, judge: str | None = None) -> Judge:
    """Return a judge whose verdicts nothing vouches for, on all its dimensions: for trying one out.

    Give a project's folder and the judge's name there, or the path of a certificate of any status.
    """
    if judge is not None:
        home = Path(project).resolve()
        name, spec, running, members = ProjectConfig.at(home).judge(judge)
        calls = {each.name: ModelCall(running=each.running) for each in members} or {name: ModelCall(running=running)}
    else:
        certificate, home = _read(Path(project)), home_of(Path(project))
        name, spec = certificate.name, _spec(certificate, home)
        calls = {member: ModelCall(running=call.running) for member, call in certificate.voices.items()}
    return Judge(name, spec, calls, home, dict.fromkeys(spec.rubric.by_name, False), None)


def _read(path: Path) -> Certificate:
    if not path.is_file():
        raise NotCertified(
            f"There is no certificate {path}.", t"A project writes them with: {Command('calibrate')}", reason="missing"
        )
    return read_certificate(path)


def _spec(certificate: Certificate, home: Path) -> JudgeSpec:
    if certificate.judge is None:
        raise NotCertified(
            f"{certificate.name} was measured on recorded verdicts, so there is no grader to load. Attach it in a "
            'project\'s judgekit.yaml, as {model: "openai:MODEL", prompt: my_grader.txt} or {function: "MODULE:NAME"},',
            t"then: {Command('calibrate')}",
            reason="recorded",
        )
    return (
        read_private_spec(certificate, home) if any(each.examples for each in certificate.specs) else certificate.judge
    )
