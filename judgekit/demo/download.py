"""Download a public study's files from a pinned commit, and check them against datasets/public.yaml."""

import hashlib
from http.client import HTTPException
from typing import Any
from urllib.parse import quote
from urllib.request import urlopen

import yaml
from pydantic import BaseModel

from judgekit.core.bundled import DATASETS
from judgekit.core.errors import CouldNotFinish, InputError

MAX_BYTES = 20 * 1024**2
TIMEOUT = 30


class PublicStudy(BaseModel):
    """A study's entry in datasets/public.yaml: where its files are, whom to credit, and its rubric."""

    credit: str
    repository: str
    commit: str
    files: dict[str, str]
    """Each path in the repository, and its SHA-256."""
    rubric: dict[str, Any]

    def url(self, path: str, mirror: str | None) -> str:
        """Return the address of one of the study's files, on GitHub or on a mirror."""
        if mirror is None:
            return f"https://raw.githubusercontent.com/{self.repository}/{self.commit}/{quote(path)}"
        if not mirror.startswith(("http://", "https://")):
            raise InputError(f"--mirror {mirror}: write an address that begins with http:// or https://.")
        return f"{mirror.rstrip('/')}/{self.repository.split('/')[1]}/{quote(path)}"

    def fetch(self, path: str, mirror: str | None) -> str:
        """Download a file and return its text. Raise `CouldNotFinish` if that fails or its checksum differs."""
        url = self.url(path, mirror)
        try:
            with urlopen(url, timeout=TIMEOUT) as response:
                data: bytes = response.read(MAX_BYTES)
        except (OSError, HTTPException) as error:
            raise CouldNotFinish(f"{url}: the download failed ({error}). `judgekit demo` works offline.") from None
        if hashlib.sha256(data).hexdigest() != self.files[path]:
            raise CouldNotFinish(f"{url}: its checksum is not that of the published file. Nothing was written.")
        return data.decode()


def public_studies() -> dict[str, PublicStudy]:
    """Return the studies that can be downloaded, by name."""
    manifest = yaml.safe_load((DATASETS / "public.yaml").read_text("utf-8"))
    return {name: PublicStudy.model_validate(entry) for name, entry in manifest.items()}
