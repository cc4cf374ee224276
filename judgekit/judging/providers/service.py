"""What the two SDKs have in common: the client, the key, and what each failure means."""

import asyncio
import json
import os
import re
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from email.utils import parsedate_to_datetime
from importlib import import_module
from typing import Any, ClassVar, NamedTuple
from urllib.parse import urlsplit

lazy import httpx2

from judgekit.core.errors import CouldNotFinish, quoted
from judgekit.core.network import LOOPBACK
from judgekit.judging.messages import Fault, Reply, Request, TryAgain
from judgekit.judging.settings import RunSettings
from judgekit.judging.spec import Model, Prompt

CUT_OFF = "the reply was cut off. Raise max_tokens"
TOO_LONG = "the item is too long for the model"

_TOO_LONG = re.compile(
    r"context.(length|window|size|limit)|(prompt|input) is too long|request_too_large", re.IGNORECASE
)
_FILTERED = re.compile(r"content.(filter|policy)|invalid_prompt|(bio|cyber)_policy", re.IGNORECASE)
_SPENT = re.compile(
    r"insufficient_quota|billing_(error|hard_limit|not_active)|credit.balance|usage.limit|spend_limit", re.IGNORECASE
)

# No server's context is smaller, so a lower count of input tokens is no sign of a cut.
_SMALLEST_CONTEXT = 2000


class BatchState(NamedTuple):
    ended: bool
    done: int
    """Requests that have finished."""
    failure: str = ""
    """Why the batch as a whole was refused."""


class Service(ABC):
    """Requests go through the SDK's client as ready bytes, which takes half the CPU time of its typed methods."""

    sdk_name: ClassVar[str]
    client_name: ClassVar[str]
    host: ClassVar[str]
    path: ClassVar[str]
    key_variables: ClassVar[tuple[str, ...]]
    options: ClassVar[dict[str, Any]] = {}
    batch_requests: ClassVar[int]

    def __init__(self, model: Model, running: RunSettings, concurrency: int) -> None:
        self._timeout = running.timeout
        self._variable, self._key = self._find_key(model, running.api_key_env)
        self._sdk = import_module(self.sdk_name)
        limits = httpx2.Limits(max_connections=concurrency, max_keepalive_connections=concurrency)
        self.client = getattr(self._sdk, self.client_name)(
            api_key=self._key or "none",
            base_url=model.base_url,
            max_retries=0,  # the sender retries, since it sees every request
            timeout=httpx2.Timeout(max(running.timeout, 600), connect=10),
            http_client=self._sdk.DefaultAioHttpClient(limits=limits, follow_redirects=False),
        )

    @staticmethod
    @abstractmethod
    def body(model: Model, prompt: Prompt, text: str) -> dict[str, Any]: ...

    @staticmethod
    @abstractmethod
    def parse(body: Any) -> Reply:
        """May raise any lookup or type error on a body that is no reply."""

    @abstractmethod
    async def submit(self, bodies: Mapping[str, bytes]) -> str:
        """Start a batch of these requests, by id, and give its id."""

    @abstractmethod
    async def state(self, batch: str) -> BatchState: ...

    @abstractmethod
    def results(self, batch: str) -> AsyncIterator[tuple[str, Reply]]: ...

    async def ask(self, request: Request) -> Reply:
        try:
            async with asyncio.timeout(self._timeout):
                response = await self.client.post(
                    self.path, cast_to=httpx2.Response, content=request.body, options=self.options
                )
        except self._sdk.APIStatusError as error:
            response = error.response
            return self._failure(response.status_code, response.text, response.headers)
        except TimeoutError, self._sdk.APITimeoutError:
            raise TryAgain(f"no reply within {self._timeout:g} s", billed=True) from None
        except self._sdk.APIConnectionError as error:
            raise self._lost(error) from None
        return uncut(self.reply(response.text), request.text)

    def reply(self, body: Any) -> Reply:
        """From a body, as text or parsed. Neither SDK raises on an HTML page or an error with status 200."""
        try:
            reply = self.parse(json.loads(body) if isinstance(body, str) else body)
            return replace(
                reply, text=self._safe(reply.text), model=self._safe(reply.model), cause=self._safe(reply.cause)
            )
        except ValueError, LookupError, TypeError, AttributeError, RecursionError:
            return Reply(fault=Fault.SERVICE, cause=f"the server sent no model reply, but {self._gist(body)}")

    def refusal(self, status: int, body: Any) -> Reply:
        """One request's failure."""
        text, said = body if isinstance(body, str) else json.dumps(body), f"HTTP {status}: {self._gist(body)}"
        if status == 413 or _TOO_LONG.search(text):
            return Reply(fault=Fault.JUDGE, cause=TOO_LONG)
        return Reply(fault=Fault.JUDGE if _FILTERED.search(text) else Fault.SERVICE, cause=said)

    @contextmanager
    def batch_call(self) -> Iterator[None]:
        """Turns the SDK's errors into `TryAgain` or `CouldNotFinish`, and a batch that is gone into `LookupError`."""
        try:
            yield
        except self._sdk.NotFoundError as error:
            raise LookupError(self._gist(error.response.text)) from None
        except self._sdk.APIStatusError as error:
            reply = self._failure(error.status_code, error.response.text, error.response.headers)
            raise CouldNotFinish(f"The Batch API refused: {reply.cause}") from None
        except (self._sdk.APIConnectionError, httpx2.TransportError) as error:
            raise self._lost(error) from None
        except ValueError, TypeError, AttributeError, KeyError:
            raise TryAgain("the Batch API sent something other than a batch", billed=True) from None

    async def close(self) -> None:
        await self.client.close()

    def _lost(self, error: Exception) -> TryAgain:
        unsent = isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout)
        return TryAgain(f"no connection to {self.client.base_url.host}", billed=not unsent)

    def _failure(self, status: int, text: str, headers: Mapping[str, str]) -> Reply:
        reply = self.refusal(status, text)
        if status == 402 or _SPENT.search(text):
            raise CouldNotFinish(f"The quota or credit is spent ({reply.cause})")
        if reply.fault is Fault.JUDGE:
            return reply
        if status in (401, 403):
            way_out = f"Check {self._variable}" if self._key else "Name the variable that holds its key in api_key_env"
            raise CouldNotFinish(f"{self.client.base_url.host} refused the key ({reply.cause}). {way_out}")
        if status == 404:
            raise CouldNotFinish(f"No such model or address ({reply.cause}). Check model and base_url")
        if status in (408, 409, 429) or status >= 500:
            raise TryAgain(reply.cause, throttled=status in (429, 529), wait=_retry_after(headers))
        return reply

    def _find_key(self, model: Model, named: str | None) -> tuple[str, str]:
        """The provider's own key goes to the provider or to this machine, and to no other server unless it is named."""
        host = urlsplit(model.base_url).hostname if model.base_url else self.host
        usual = next((name for name in self.key_variables if os.environ.get(name)), self.key_variables[0])
        variable = named or (usual if host in (self.host, *LOOPBACK) else "")
        key = os.environ.get(variable, "").strip()
        if not key and (named or host == self.host):
            raise CouldNotFinish(f"There is no key for {model.name}: set {variable}")
        if not (key.isascii() and key.isprintable()):
            raise CouldNotFinish(f"{variable} holds characters that no key has. Copy the key again")
        return variable, key

    def _gist(self, body: Any) -> str:
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            body = json.loads(body) if isinstance(body, str) else body
            body = body["error"]
            body = body["message"]
        return quoted(self._safe(str(body)), 200)

    def _safe(self, text: str) -> str:
        """A server may quote the key back. And half a surrogate pair cannot be stored."""
        return (text.replace(self._key, "[key]") if len(self._key) >= 8 else text).encode(errors="replace").decode()


def uncut(reply: Reply, text: str) -> Reply:
    """Some servers drop what does not fit and say nothing. A word is a token at least, so the count betrays them."""
    if reply.usage and _SMALLEST_CONTEXT <= reply.usage.input < len(text) and reply.usage.input < len(text.split()):
        return replace(
            reply, fault=Fault.JUDGE, cause=f"{TOO_LONG}: the server read {reply.usage.input:,} tokens of it"
        )
    return reply


def _retry_after(headers: Mapping[str, str]) -> float | None:
    with suppress(KeyError, ValueError):
        return max(0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError):
        return max(0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return None
