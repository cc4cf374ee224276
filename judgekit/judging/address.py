"""The address of a model's server, where the SDK takes it from the environment."""

import os
from urllib.parse import urlsplit

from judgekit.core.errors import without_keys
from judgekit.judging.spec import Model
from judgekit.judging.vendors import VENDORS

INVALID = "an invalid address"
"""Stands for a value that is no URL. Its text is never kept, since a password in it could not be told apart."""

_DEFAULT_PORTS = {"http": 80, "https": 443}


def environment_address(provider: str) -> str | None:
    """Return the address in the provider's variable, without password or query. None if it is unset or the default."""
    if (value := os.environ.get(VENDORS[provider].address_variable)) is None:
        return None
    try:
        parts = urlsplit(value)
        host, port = parts.hostname, parts.port
    except ValueError:
        return INVALID
    if parts.scheme not in _DEFAULT_PORTS or not host or "@" in parts.path:  # a password with a slash ends up there
        return INVALID
    host = f"[{host}]" if ":" in host else host
    suffix = "" if port in (None, _DEFAULT_PORTS[parts.scheme]) else f":{port}"
    address = f"{parts.scheme}://{host}{suffix}{without_keys(parts.path).rstrip('/')}"
    return None if address == VENDORS[provider].server else address


def moved(model: Model) -> str:
    """Return a phrase that says how the environment's address now differs from the model's, or "" if it does not."""
    now = environment_address(model.provider)
    if model.base_url is not None or now == model.address:
        return ""
    variable = model.vendor.address_variable
    if variable not in os.environ:
        return f"its server was {model.server}, and {variable} is no longer set"
    return f"its server was {model.server}, and {variable} is now {now or model.vendor.server}"
