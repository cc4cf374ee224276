"""Content digests that are the same on every machine and in every release."""

import hashlib
import json
from typing import Any

as_json = json.JSONEncoder(separators=(",", ":"), default=str, check_circular=False).encode
"""Compact and in ASCII."""


def digest(content: Any, length: int = 32) -> str:
    """Return the first `length` hex digits of the SHA-256 of bytes, or of other content as JSON.

    The order of a mapping's keys changes the digest.
    """
    data = content if isinstance(content, bytes) else as_json(content).encode()
    return hashlib.sha256(data).hexdigest()[:length]
