"""What the two SDKs have in common: the client, and what is done about each failure."""

import asyncio
import json
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any, ClassVar, NamedTuple

lazy import httpx2

from judgekit.core.errors import CouldNotFinish, quoted, without_keys
from judgekit.core.remedies import Command, Option
from judgekit.judging.address import INVALID, environment_address, moved
from judgekit.judging.messages import Fault, Reply, Request, TryAgain, Usage
from judgekit.judging.probabilities import NoProbabilities
from judgekit.judging.providers.adapting import adapted, field_to_drop
from judgekit.judging.providers.failures import CUT_OFF, Failure, FailureKind, ServerError, diagnose, read_error
from judgekit.judging.providers.keys import find_key
from judgekit.judging.providers.sdk import import_sdk
from judgekit.judging.providers.transport import connection_failure, flag_truncation, retry_after
from judgekit.judging.settings import RunSettings
from judgekit.judging.spec import Model, Prompt

NO_KEY = "none"
"""Stands in for a key where none may be sent, or the SDK would find one in the environment."""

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
    options: ClassVar[dict[str, Any]] = {}
    batch_requests: ClassVar[int]
    has_probabilities: ClassVar[bool] = False

    def __init__(self, model: Model, running: RunSettings, concurrency: int) -> None:
        _check_address(model)
        if model.probabilities and not self.has_probabilities:
            raise NoProbabilities(f"The API of {model.name} gives no token probabilities.")
        self._model, self._timeout, self.concurrency = model, running.timeout, concurrency
        self._key = find_key(model, running.api_key_env)
        self._refused, self._settled = model.refused, False
        self._sdk = import_sdk(self.sdk_name)
        limits = httpx2.Limits(max_connections=concurrency, max_keepalive_connections=concurrency)
        # Connecting gives up well before `timeout` does, so that a request that never left is known as such.
        connecting = running.timeout / 2
        self.client = self._open(
            running,
            max_retries=0,  # the sender retries, since it sees every request
            timeout=httpx2.Timeout(max(2 * running.timeout, 600), connect=min(10, connecting), pool=connecting),
            http_client=self._sdk.DefaultAioHttpClient(limits=limits, follow_redirects=False),
        )
        if self.client.base_url.userinfo and model.provider != "anthropic":  # both need the Authorization header
            cause = f"{model.vendor.address_variable} holds a password, which cannot be sent beside a key."
            raise CouldNotFinish(cause, "Take it out of the address.")
        self._host: str = self.client.base_url.netloc.decode()

    def settle(self, refused: tuple[str, ...]) -> None:
        """From now on, ask without exactly these fields. A judge's samples must all come from one kind of request."""
        self._refused, self._settled = refused, True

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

        Until the server has given a reply, a field that it refuses is replaced and the request is sent again.

        Raises:
            TryAgain: For an outage or a rate limit.
            CouldNotFinish: If every request would fail, as with a bad key.
        """
        while True:
            refused = self._refused
            body = adapted(request.body, refused)
            reply, failure, wait = await self._exchange(body)
            if failure is None:
                self._settled = True
                return flag_truncation(replace(reply, refused=refused), request.text)
            field = field_to_drop(self._model, body, failure.suspects) if failure.suspects else None
            if field is None:
                self._raise_for(failure, wait, reply.usage)
                return replace(reply, refused=refused)
            if field not in self._refused:  # else another request has just learnt it
                if self._settled:
                    cause = f"{self._host} now refuses {field}, which the judge was measured with ({failure.cause})."
                    raise CouldNotFinish(cause, t"Measure it again: {Command('calibrate', '', Option('fresh'))}")
                self._refused = tuple(sorted({*self._refused, field.value}))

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
            failure, wait = self._failure_in(error.response)
            self._raise_for(failure, wait)
            raise CouldNotFinish(f"The Batch API refused: {failure.cause}.") from None
        except (self._sdk.APIConnectionError, httpx2.TransportError) as error:
            raise connection_failure(error, self._host) from None
        except ValueError, TypeError, AttributeError, KeyError:
            raise TryAgain("the Batch API sent something other than a batch", billed=True) from None

    async def close(self) -> None:
        await self.client.close()

    def _open(self, running: RunSettings, **shared: Any) -> Any:
        """Return the SDK's client, made with the `shared` arguments."""
        model, vendor = self._model, self._model.vendor
        # Never `model.address`: a certificate alone must not say where the key goes. The SDK reads its own variable.
        base_url = model.base_url or (None if vendor.address_variable else vendor.server)
        return getattr(self._sdk, self.client_name)(api_key=self._key.secret or NO_KEY, base_url=base_url, **shared)

    async def _post(self, body: bytes) -> httpx2.Response:
        response: httpx2.Response = await self.client.post(
            self.path, cast_to=httpx2.Response, content=body, options=self.options
        )
        return response

    async def _exchange(self, body: bytes) -> tuple[Reply, Failure | None, float | None]:
        """Send a body once. Return the reply, the failure that it reports, and the seconds that it asks to wait."""
        try:
            async with asyncio.timeout(self._timeout):
                response = await self._post(body)
        except self._sdk.APIStatusError as error:
            refusal, wait = self._failure_in(error.response)
            return Reply(fault=refusal.fault, cause=refusal.cause), refusal, wait
        except TimeoutError:
            raise TryAgain(f"no reply within {self._timeout:g} s", billed=True) from None
        except (self._sdk.APIConnectionError, httpx2.TransportError) as error:
            raise connection_failure(error, self._host) from None
        reply, failure = self._read(response.text)
        return reply, failure, retry_after(response.headers) if failure else None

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
            if not self._model.probabilities or reply.text != raw.text:
                reply = replace(reply, tokens=())
        if not reply or (error and reply.fault is not Fault.JUDGE):
            failure = self._diagnose(error or body)
        elif reply.fault is Fault.SERVICE:
            failure = Failure(FailureKind.OUTAGE, reply.cause)
        elif self._model.probabilities and raw.text.strip() and not raw.tokens and raw.cause in ("", CUT_OFF):
            failure = Failure(FailureKind.NO_PROBABILITIES, "the reply came without logprobs")
        else:
            return reply, None
        return Reply(fault=failure.fault, cause=failure.cause, usage=reply.usage if reply else None), failure

    def _failure_in(self, response: httpx2.Response) -> tuple[Failure, float | None]:
        """Return what an HTTP error means, and the seconds that it asks to wait."""
        wait = retry_after(response.headers)
        return self._diagnose(response.text, response.status_code, asks_to_wait=wait is not None), wait

    def _diagnose(self, body: Any, status: int | None = None, *, asks_to_wait: bool = False) -> Failure:
        return diagnose(self._error(body), status, self._model.max_tokens, asks_to_wait=asks_to_wait)

    def _raise_for(self, failure: Failure, wait: float | None, usage: Usage | None = None) -> None:
        """Raise `TryAgain` if the failure may pass, and `CouldNotFinish` if it would hit every request."""
        kind, cause, remedy, _ = failure
        match kind:
            case FailureKind.OUTAGE | FailureKind.THROTTLED:
                raise TryAgain(cause, throttled=kind is FailureKind.THROTTLED, wait=wait, usage=usage)
            case FailureKind.SPENT:
                raise CouldNotFinish(f"The quota or credit is spent ({cause}).", "Add to it, and run this again.")
            case FailureKind.BAD_KEY:
                raise CouldNotFinish(f"{self._host} refused the key ({cause}).", self._key_remedy)
            case FailureKind.NOT_FOUND:
                raise CouldNotFinish(f"No such model or address ({cause}).", "Check model and base_url.")
            case FailureKind.NO_PROBABILITIES:
                raise NoProbabilities(f"{self._host} gives no token probabilities ({cause}).")
            case FailureKind.BAD_SETTING:
                raise CouldNotFinish(f"{self._host} refused a setting ({cause}).", remedy)

    def _quote(self, body: Any) -> str:
        """Return the message of an error's body, short and in quotes."""
        return quoted(self._error(body).message, 200)

    def _error(self, body: Any) -> ServerError:
        """Return the error in a body, less the environment's secrets: AWS quotes a request that it cannot verify."""
        return read_error(body, lambda text: without_keys(self._mask(text)))

    @property
    def _key_remedy(self) -> str:
        unnamed = "Name the variable that holds its key in api_key_env."
        return f"Check {self._key.variable}." if self._key.secret else unnamed

    def _mask(self, text: str) -> str:
        """Return text that can be stored: without the key, which a server may echo, or half a surrogate pair."""
        key = self._key.secret
        return (text.replace(key, "[key]") if len(key) >= 8 else text).encode(errors="replace").decode()


def _check_address(model: Model) -> None:
    """Raise unless the SDK can use the environment's address, and it is still the one that the model records."""
    variable = model.vendor.address_variable
    if model.base_url is None and environment_address(model.provider) == INVALID:
        raise CouldNotFinish(f"{variable} is not an http or https address.", "Correct it, or unset it.")
    if model.address and (how := moved(model)):
        raise CouldNotFinish(f"{model.name} was not asked: {how}.", f"Set {variable} as it was.")
