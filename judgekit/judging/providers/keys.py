"""Which key a server is sent."""

import os
import re
from typing import NamedTuple
from urllib.parse import urlsplit

from judgekit.core.errors import CouldNotFinish
from judgekit.core.network import LOOPBACK
from judgekit.judging.spec import Model


class Key(NamedTuple):
    variable: str
    """The environment variable that holds it, or would."""
    secret: str
    """Empty if none is to be sent."""
    trusted: bool
    """The server is the provider's own, the one that the environment names, or on this machine."""


def find_key(model: Model, named: str | None) -> Key:
    """Return the key for a model's server. The provider's usual key goes only to a trusted one.

    Args:
        model: The judge's model.
        named: Its `api_key_env`, which any server may be sent.

    Raises:
        CouldNotFinish: If the server needs a key and there is none, or the key is damaged.
    """
    vendor = model.vendor
    own = urlsplit(vendor.server).hostname
    host = urlsplit(model.base_url).hostname if model.base_url else own
    trusted = host in (own, *LOOPBACK) or re.fullmatch(vendor.hosts, str(host)) is not None
    usual = next((name for name in vendor.keys if os.environ.get(name)), next(iter(vendor.keys), ""))
    variable = named or (usual if trusted else "")
    secret = os.environ.get(variable, "").strip()
    if not secret and (named or (vendor.needs_key and host == own)):
        raise CouldNotFinish(f"There is no key for {model.name}: set {variable}.")
    if not (secret.isascii() and secret.isprintable()):
        raise CouldNotFinish(f"{variable} holds characters that no key has.", "Copy the key again.")
    return Key(variable, secret, trusted)
