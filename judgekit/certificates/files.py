"""certificates/JUDGE.json"""

import json
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from pydantic import ValidationError

from judgekit.certificates.certificate import FORMAT, Certificate
from judgekit.core.digest import digest
from judgekit.core.drafts import replacing
from judgekit.core.errors import InputError, NotCertified
from judgekit.core.remedies import Command
from judgekit.core.rendering import RENDERING
from judgekit.formats.config.private import private_path, write_private
from judgekit.formats.text import open_text, read_bytes
from judgekit.judging.spec import JudgeSpec

FOLDER = "certificates"
MAX_BYTES = 16 * 1024**2


def certificate_path(folder: Path, judge: str) -> Path:
    return folder / FOLDER / f"{quote(judge, safe=' +@,()')[:200]}.json"


def write_certificate(certificate: Certificate, folder: Path) -> Path:
    """Seal and write a certificate, and return its path. The seal guards against slips, not forgers."""
    content, path = certificate.plain(), certificate_path(folder, certificate.name)
    with replacing(path) as draft:
        draft.write_text(json.dumps({**content, "seal": digest(content, 64)}, indent=1) + "\n", "ascii")
    return path


def read_certificate(path: Path) -> Certificate:
    """Return a certificate whose seal is whole, or raise `NotCertified`."""

    def edited(how: str) -> NotCertified:
        return NotCertified(
            f"{path} {how}.", t"Restore it, or write it anew with: {Command('calibrate')}", reason="edited"
        )

    text = open_text(path, MAX_BYTES)
    try:
        content = json.load(text)
        newer = content["format"] > FORMAT
        seal = content.pop("seal")
    except ValueError, LookupError, TypeError, RecursionError:
        raise edited("is not a certificate as judgekit writes them") from None
    if not newer and seal != digest(content, 64):
        raise edited("was edited after it was issued")
    try:
        certificate = None if newer else Certificate.model_validate(content)
    except ValidationError:
        certificate = None  # sealed, and yet not what this release writes
    if certificate is None or (certificate.judge and certificate.judge.rendering > RENDERING):
        raise NotCertified(f"{path} was written by a newer judgekit. Upgrade this one.", reason="newer")
    return certificate


def write_private_spec(spec: JudgeSpec, folder: Path) -> None:
    """Write a judge whose prompts hold items' text to the private file that its fingerprint names."""
    write_private(folder, f"judge-{spec.fingerprint}.json", json.dumps(spec.plain()).encode())


def read_private_spec(certificate: Certificate, folder: Path) -> JudgeSpec:
    """Return the whole judge of a certificate that leaves its examples out."""
    path = private_path(folder, f"judge-{certificate.fingerprint}.json")
    with suppress(InputError, ValidationError):
        if (spec := JudgeSpec.model_validate_json(read_bytes(path))).fingerprint == certificate.fingerprint:
            return spec
    cause = f"{certificate.name} learns from examples that its certificate leaves out, and {path} is missing or edited."
    raise NotCertified(cause, "Copy that file from the project where it was calibrated.", reason="missing")
