"""What the two SDKs have in common: the client, the key, and what is done about each failure."""

import asyncio
import json
import os
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from importlib import import_module
from typing import Any, ClassVar, NamedTuple
from urllib.parse import urlsplit

lazy import httpx2

from judgekit.core.errors import CouldNotFinish, quoted
from judgekit.core.network import LOOPBACK
from judgekit.judging.address import INVALID, VARIABLES, environment_address, moved
from judgekit.judging.messages import Fault, Reply, Request, TryAgain, Usage
from judgekit.judging.probabilities import NoProbabilities
from judgekit.judging.providers.failures import CUT_OFF, Failure, FailureKind, diagnose, read_error
from judgekit.judging.providers.transport import connection_failure, flag_truncation, retry_after
from judgekit.judging.settings import RunSettings
from judgekit.judging.spec import DEFAULT_SERVERS, Model, Prompt

_MALFORMED = ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError


class BatchState(NamedTuple):
    ended: bool
    done: int
    """Requests that have finished. Anthropic counts none until the batch has ended."""
    failure: str = ""
    """Why the batch as a whole was refused."""


class Service(ABC):
    """A provider's API. Requests go through its SDK as ready bytes, for half the CPU time of the typed methods."""

    sdk_name: ClassVar[str]
    client_name: ClassVar[str]
    path: ClassVar[str]
    key_variables: ClassVar[tuple[str, ...]]
    options: ClassVar[dict[str, Any]] = {}
    batch_requests: ClassVar[int]
    has_probabilities: ClassVar[bool] = False

    def __init__(self, model: Model, running: RunSettings, concurrency: int) -> None:
        _check_address(model)
        if model.probabilities and not self.has_probabilities:
            raise NoProbabilities(f"The API of {model.name} gives no token probabilities.")
        self.concurrency, self._probabilities = concurrency, model.probabilities
        self._timeout, self._max_tokens = running.timeout, model.max_tokens
        self._variable, self._key = self._find_key(model, running.api_key_env)
        self._sdk = import_module(self.sdk_name)
        limits = httpx2.Limits(max_connections=concurrency, max_keepalive_connections=concurrency)
        # Connecting gives up well before `timeout` does, so that a request that never left is known as such.
        connecting = running.timeout / 2
        self.client = getattr(self._sdk, self.client_name)(
            api_key=self._key or "none",
            base_url=model.base_url,  # never `model.address`: a certificate alone must not say where the key goes
            max_retries=0,  # the sender retries, since it sees every request
            timeout=httpx2.Timeout(max(2 * running.timeout, 600), connect=min(10, connecting), pool=connecting),
            http_client=self._sdk.DefaultAioHttpClient(limits=limits, follow_redirects=False),
        )
        self._host: str = self.client.base_url.netloc.decode()

    @staticmethod
    @abstractmethod
    def body(model: Model, prompt: Prompt, text: str) -> dict[str, Any]:
        """Return the body of the request that grades `text`."""

    @staticmethod
    @abstractmethod
    def parse(body: Any) -> Reply:
        """Return the reply in a parsed body. Raises a lookup or type error if the body holds none."""

    @staticmethod
    def embedded_error(body: Any) -> Any:
        """Return the error in a parsed body that came with status 200, or None."""
        return (body[0] if isinstance(body, list) else body).get("error")

    @abstractmethod
    async def submit(self, bodies: Mapping[str, bytes]) -> str:
        """Start a batch of these requests, keyed by id, and return the batch's id."""

    @abstractmethod
    async def state(self, batch: str) -> BatchState:
        """Return how far a batch has got."""

    @abstractmethod
    def results(self, batch: str) -> AsyncIterator[tuple[str, Reply]]:
        """Yield the id and the reply of each request in a batch that has ended."""

    async def ask(self, request: Request) -> Reply:
        """Send one request and return its reply, which has a fault if asking again now would not help.

        Raises:
            TryAgain: For an outage or a rate limit.
            CouldNotFinish: If every request would fail, as with a bad key.
        """
        try:
            async with asyncio.timeout(self._timeout):
                response = await self.client.post(
                    self.path, cast_to=httpx2.Response, content=request.body, options=self.options
                )
        except self._sdk.APIStatusError as error:
            return self._failed_response(error.response)
        except TimeoutError:
            raise TryAgain(f"no reply within {self._timeout:g} s", billed=True) from None
        except (self._sdk.APIConnectionError, httpx2.TransportError) as error:
            raise connection_failure(error, self._host) from None
        reply, failure = self._read(response.text)
        if failure:
            self._raise_for(failure, retry_after(response.headers), reply.usage)
            return reply
        return flag_truncation(reply, request.text)

    def batch_reply(self, body: Any) -> Reply:
        """Return the reply to a request in a batch that the provider says succeeded."""
        return self._read(body)[0]

    def batch_error(self, body: Any, status: int | None = None) -> Reply:
        """Return a reply with a fault, for a request in a batch that failed."""
        failure = self._diagnose(body, status)
        return Reply(fault=failure.fault, cause=failure.cause)

    @contextmanager
    def batch_call(self) -> Iterator[None]:
        """Turn the SDK's errors into `TryAgain` or `CouldNotFinish`, and a batch that is gone into `LookupError`."""
        try:
            yield
        except self._sdk.NotFoundError as error:
            raise LookupError(self._quote(error.response.text)) from None
        except self._sdk.APIStatusError as error:
            raise CouldNotFinish(f"The Batch API refused: {self._failed_response(error.response).cause}.") from None
        except (self._sdk.APIConnectionError, httpx2.TransportError) as error:
            raise connection_failure(error, self._host) from None
        except ValueError, TypeError, AttributeError, KeyError:
            raise TryAgain("the Batch API sent something other than a batch", billed=True) from None

    async def close(self) -> None:
        await self.client.close()

    def _read(self, body: Any) -> tuple[Reply, Failure | None]:
        """Return the reply in a body with status 200, and the failure that it reports, if any.

        Neither SDK raises on an HTML page or an error that comes with that status.
        """
        reply, error = None, None
        with suppress(*_MALFORMED):
            body = json.loads(body) if isinstance(body, str) else body
            error = self.embedded_error(body)
        with suppress(*_MALFORMED):
            raw = self.parse(body)
            reply = replace(raw, text=self._mask(raw.text), model=self._mask(raw.model), cause=self._mask(raw.cause))
            if not self._probabilities or reply.text != raw.text:
                reply = replace(reply, tokens=())
        if not reply or (error and reply.fault is not Fault.JUDGE):
            failure = self._diagnose(error or body)
        elif reply.fault is Fault.SERVICE:
            failure = Failure(FailureKind.OUTAGE, reply.cause)
        elif self._probabilities and raw.text.strip() and not raw.tokens and raw.cause in ("", CUT_OFF):
            failure = Failure(FailureKind.NO_PROBABILITIES, "the reply came without logprobs")
        else:
            return reply, None
        return Reply(fault=failure.fault, cause=failure.cause, usage=reply.usage if reply else None), failure

    def _failed_response(self, response: httpx2.Response) -> Reply:
        """Return a reply with a fault for an HTTP error, unless `_raise_for` raises."""
        wait = retry_after(response.headers)
        failure = self._diagnose(response.text, response.status_code, asks_to_wait=wait is not None)
        self._raise_for(failure, wait)
        return Reply(fault=failure.fault, cause=failure.cause)

    def _diagnose(self, body: Any, status: int | None = None, *, asks_to_wait: bool = False) -> Failure:
        return diagnose(read_error(body, self._mask), status, self._max_tokens, asks_to_wait=asks_to_wait)

    def _raise_for(self, failure: Failure, wait: float | None, usage: Usage | None = None) -> None:
        """Raise `TryAgain` if the failure may pass, and `CouldNotFinish` if it would hit every request."""
        kind, cause, remedy = failure
        match kind:
            case FailureKind.OUTAGE | FailureKind.THROTTLED:
                raise TryAgain(cause, throttled=kind is FailureKind.THROTTLED, wait=wait, usage=usage)
            case FailureKind.SPENT:
                raise CouldNotFinish(f"The quota or credit is spent ({cause}).", "Add to it, and run this again.")
            case FailureKind.BAD_KEY:
                unnamed = "Name the variable that holds its key in api_key_env."
                remedy = f"Check {self._variable}." if self._key else unnamed
                raise CouldNotFinish(f"{self._host} refused the key ({cause}).", remedy)
            case FailureKind.NOT_FOUND:
                raise CouldNotFinish(f"No such model or address ({cause}).", "Check model and base_url.")
            case FailureKind.NO_PROBABILITIES:
                raise NoProbabilities(f"{self._host} gives no token probabilities ({cause}).")
            case FailureKind.BAD_SETTING:
                raise CouldNotFinish(f"{self._host} refused a setting ({cause}).", remedy)

    def _find_key(self, model: Model, named: str | None) -> tuple[str, str]:
        """Return the name of the variable that holds the key, and the key. Both are empty if none is to be sent.

        The provider's usual key goes to the address that its SDK chooses, or to this machine. Any other `base_url`
        gets a key only if `named` says which.
        """
        default = urlsplit(DEFAULT_SERVERS[model.provider]).hostname
        host = urlsplit(model.base_url).hostname if model.base_url else default
        usual = next((name for name in self.key_variables if os.environ.get(name)), self.key_variables[0])
        variable = named or (usual if host in (default, *LOOPBACK) else "")
        key = os.environ.get(variable, "").strip()
        if not key and (named or host == default):
            raise CouldNotFinish(f"There is no key for {model.name}: set {variable}.")
        if not (key.isascii() and key.isprintable()):
            raise CouldNotFinish(f"{variable} holds characters that no key has.", "Copy the key again.")
        return variable, key

    def _quote(self, body: Any) -> str:
        """Return the message of an error's body, short and in quotes."""
        return quoted(read_error(body, self._mask).message, 200)

    def _mask(self, text: str) -> str:
        """Return text that can be stored: without the key, which a server may echo, or half a surrogate pair."""
        return (text.replace(self._key, "[key]") if len(self._key) >= 8 else text).encode(errors="replace").decode()


def _check_address(model: Model) -> None:
    """Raise unless the SDK can use the environment's address, and it is still the one that the model records."""
    variable = VARIABLES[model.provider]
    if model.base_url is None and environment_address(model.provider) == INVALID:
        raise CouldNotFinish(f"{variable} is not an http or https address.", "Correct it, or unset it.")
    if model.address and (how := moved(model)):
        raise CouldNotFinish(f"{model.name} was not asked: {how}.", f"Set {variable} as it was.")
