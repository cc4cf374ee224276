"""certificates/JUDGE.json"""

import json
from pathlib import Path
from urllib.parse import quote

from pydantic import ValidationError

from judgekit.certificates.certificate import FORMAT, Certificate
from judgekit.core.digest import digest
from judgekit.core.drafts import replacing
from judgekit.core.errors import NotCertified
from judgekit.core.rendering import RENDERING
from judgekit.formats.text import open_text

FOLDER = "certificates"
MAX_BYTES = 16 * 1024**2


def certificate_path(folder: Path, judge: str) -> Path:
    return folder / FOLDER / f"{quote(judge, safe=' +@,()')[:200]}.json"


def write_certificate(certificate: Certificate, folder: Path) -> Path:
    """The seal shows any later change to the content. It is no signature: it guards against slips, not forgers."""
    content, path = certificate.plain(), certificate_path(folder, certificate.name)
    with replacing(path) as draft:
        draft.write_text(json.dumps({**content, "seal": digest(content, 64)}, indent=1) + "\n", "ascii")
    return path


def read_certificate(path: Path) -> Certificate:
    def edited(how: str) -> NotCertified:
        return NotCertified(f"{path} {how}. Restore it, or write it anew with: judgekit calibrate", reason="edited")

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
