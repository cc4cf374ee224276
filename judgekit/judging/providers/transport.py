"""Failures below the level of a provider's API: connections, Retry-After, and input that is silently cut."""

import os
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from email.utils import parsedate_to_datetime

lazy import aiohttp

from judgekit.judging.messages import Fault, Reply, TryAgain
from judgekit.judging.providers.failures import TOO_LONG

# No server's context is smaller, so a lower count of input tokens is no sign of a cut.
_SMALLEST_CONTEXT = 2000

# Tokenizers rarely join two of these: a few characters of Chinese, Japanese or Korean, a word, or a number.
_UNSPACED = "\u3040-\u9fff\uac00-\ud7af"
_PIECE = re.compile(rf"[{_UNSPACED}]{{1,4}}|[^\W\d_{_UNSPACED}]+(?:['’]\w+)?|\d+")
_TOKENS_PER_PIECE = 0.75
_CHARACTERS_PER_TOKEN = 5  # more than in ordinary text, which is then spared the count


def connection_failure(error: BaseException, host: str) -> TryAgain:
    """Return the true cause of an SDK's connection error, billed only if the request may have left.

    Both SDKs report a refused or dropped connection as a time-out, so this goes by aiohttp's error underneath.
    """
    for cause in _causes(error):
        if reason := _why_unsent(cause):
            return TryAgain(f"no connection to {host}: {reason}")
    return TryAgain(f"the connection to {host} was lost before the reply was complete", billed=True)


def retry_after(headers: Mapping[str, str]) -> float | None:
    """Return the seconds that a response asks the client to wait, or None if it does not say."""
    with suppress(KeyError, ValueError):
        return max(0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError):
        return max(0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return None


def flag_truncation(reply: Reply, text: str) -> Reply:
    """Return the reply, as the judge's failure if the server counted fewer input tokens than `text` must have.

    Some servers, such as Ollama, drop what does not fit and say nothing.
    """
    if reply.usage is None or not _SMALLEST_CONTEXT <= (read := reply.usage.input) < len(text):
        return reply
    suspicious = read * _CHARACTERS_PER_TOKEN < len(text)
    if read < len(text.split()) or (suspicious and read < _TOKENS_PER_PIECE * len(_PIECE.findall(text))):
        return replace(reply, fault=Fault.JUDGE, cause=f"{TOO_LONG}: the server read {read:,} tokens of it")
    return reply


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__


def _why_unsent(error: BaseException) -> str:
    """Return why no connection was made, or "" if this error does not show that none was."""
    match error:
        case aiohttp.ClientConnectorCertificateError():
            return "its TLS certificate is not trusted"
        case aiohttp.ClientSSLError():
            return "the TLS handshake failed"
        case aiohttp.ClientConnectorDNSError():
            return "the host name is not known"
        case aiohttp.ClientProxyConnectionError() | aiohttp.ClientHttpProxyError():
            return "the proxy did not connect"
        case aiohttp.ClientConnectorError():
            return os.strerror(error.errno).lower() if error.errno else "connecting failed"
        case aiohttp.ConnectionTimeoutError():
            return "connecting timed out"
        case aiohttp.InvalidURL() | aiohttp.NonHttpUrlClientError():
            return "the address is not valid"
    return ""
