"""What a provider's error means: an outage, the judge's own failure, or a problem with the account or settings.

Servers that speak the same protocol disagree on statuses and codes, so this is the one place that reads their wording.
It reads only the fields that describe the error, since others may echo the item or the model's output.
"""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from enum import Enum, auto
from typing import Any, NamedTuple

from judgekit.core.errors import quoted
from judgekit.judging.messages import Fault
from judgekit.judging.providers.adapting import Field

CUT_OFF = "the reply was cut off. Raise max_tokens"
TOO_LONG = "the item is too long for the model"
REFUSED = "the model refused"


class FailureKind(Enum):
    JUDGE = auto()
    """A filter, a schema failure, a cut-off, or an item that is too long."""
    OUTAGE = auto()
    THROTTLED = auto()
    SPENT = auto()
    """The quota, credit or budget is used up."""
    BAD_KEY = auto()
    NOT_FOUND = auto()
    BAD_SETTING = auto()
    """The server does not take a field that every request has."""
    NO_PROBABILITIES = auto()
    UNEXPLAINED = auto()
    """This request was refused, for no reason that is known here."""


class Failure(NamedTuple):
    kind: FailureKind
    cause: str
    remedy: str = ""
    suspects: tuple[Field, ...] = ()
    """The fields that the server may be refusing, and that a request could go without."""

    @property
    def fault(self) -> Fault:
        return Fault.JUDGE if self.kind is FailureKind.JUDGE else Fault.SERVICE


class ServerError(NamedTuple):
    """The fields of an error's body that describe it."""

    message: str
    codes: frozenset[str] = frozenset()
    param: str = ""
    upstream: str = ""
    """The error that a gateway got from the provider behind it."""

    @property
    def status(self) -> int | None:
        """The HTTP status that the codes stand for, where a batch or a 200 carried the error."""
        numbers = [int(code) for code in self.codes if re.fullmatch(r"[45]\d\d", code)]
        return min(numbers or [_STATUSES[code] for code in self.codes & _STATUSES.keys()], default=None)


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_STATUSES = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
    "rate_limit_error": 429,
    "rate_limit_exceeded": 429,
    "overloaded_error": 529,
}
_JUDGE_CODE = _any_of(  # a gateway may pass it on inside its own message
    r"\b(content_filter|content_policy_violation|invalid_prompt|bio_policy|cyber_policy|data_inspection_failed)\b",
    r"\b(json_validate_failed|output_parse_failed|tool_use_failed)\b",
    "failed to (generate|validate) json|generated json does not match",
)
_FILTERED = _any_of(r"content.(filter|policy|management|exists risk)", "input was flagged", "prohibited_content")
_FILTER_IS_DOWN = _any_of("content_filter_error", "unavailable", "timed out")
_TOO_LONG = _any_of(
    r"context.(length|window|size|limit)",
    "(prompt|input) is too long",
    "request_too_large",
    "input token count.* exceeds",
    "max_model_len|max_new_tokens|maximum prompt length|reduce the length of the messages",
)
_CUT_OFF = _any_of("could not finish the message")
_SPENT = _any_of(
    "insufficient_quota",
    "billing_(error|hard_limit|not_active)",
    "credit.balance",
    "usage.limit",
    "spend_limit",
    "budget.(has been )?exceeded",
)
_BAD_KEY = _any_of("api.key.(not valid|invalid|expired)", "(valid|incorrect).api.key")
_CONTEXT_SIZE = re.compile(r"(?:maximum context length is |max_model_len=\D{0,20})(\d{1,9})")
_SCHEMA = _any_of(
    "response_format", "json_schema", "json_object", r"output_config(\.format|: extra)", "structured.outputs?"
)
_ABOUT_A_VALUE = _any_of("too (large|high|small|low)|at (most|least)|(less|greater) than|exceed|maximum|range")
_NO_MODEL = _any_of("model identifier is invalid", "on-demand throughput", "is not a valid model", "model not exist")
_SETTING = re.compile(r"\b(temperature|top_p|top_k|(?:reasoning_)?effort|max_(?:completion_)?tokens|seed)\b")
_NO_SCHEMA = "Change or remove response_format in the judge's extra, or give it a prompt of your own."
_SHORTEST_PROMPT = 512  # tokens, for a small rubric and a short item
_OPENING = 300  # a message gives its reason within this many characters, and may go on to quote the request

_COMPLETE = {"stop", "end_turn", "stop_sequence", "eos", "eos_token"}
_INTERRUPTED = {"error", "server_error", "network_error", "insufficient_system_resource", "abort", "timeout"}
_BLOCKED = _any_of("refusal", "content_filter", "safety", "recitation", "prohibited_content", "blocklist", "spii")


def ending_fault(ending: str, native: str = "") -> tuple[Fault | None, str]:
    """Return the fault and its cause for a reply's stop reason, or `(None, "")` if the reply is complete.

    An unknown reason counts against the judge, since asking again until it answers would flatter it.

    Args:
        ending: OpenAI's `finish_reason` or Anthropic's `stop_reason`.
        native: The upstream provider's own reason, where a gateway passes it on.
    """
    ending = ending.lower()
    if _BLOCKED.match(ending) or _BLOCKED.match(native):
        return Fault.JUDGE, REFUSED
    if ending in _COMPLETE:
        return None, ""
    if ending in ("length", "max_tokens"):
        return Fault.JUDGE, CUT_OFF
    if ending == "model_context_window_exceeded":
        return Fault.JUDGE, TOO_LONG
    return Fault.SERVICE if ending in _INTERRUPTED else Fault.JUDGE, f"the reply ended with {ending}"


def read_error(body: Any, mask: Callable[[str], str]) -> ServerError:
    """Return the error in a body, given as text or parsed. `mask` takes secrets out of its message."""
    with suppress(ValueError, RecursionError):
        body = json.loads(body) if isinstance(body, str) else body
    if isinstance(body, list) and body:  # Gemini
        body = body[0]
    while isinstance(body, dict) and body.get("error"):
        body = body["error"]
    if not isinstance(body, dict):
        return ServerError(mask(str(body)))
    codes = [str(body[name]) for name in ("code", "type", "status") if body.get(name)]
    message = body.get("message") or body.get("Message") or body.get("detail") or " ".join(codes) or "no reason given"
    upstream = body["metadata"].get("raw") if isinstance(body.get("metadata"), dict) else None
    return ServerError(
        mask(str(message)), frozenset(map(str.lower, codes)), str(body.get("param") or ""), str(upstream or "")
    )


def diagnose(error: ServerError, status: int | None, max_tokens: int, *, asks_to_wait: bool = False) -> Failure:
    """Return what an error means.

    Args:
        error: The error, from `read_error`.
        status: Its HTTP status, or None if it came in a batch's results or with status 200.
        max_tokens: The judge's setting, which some servers count against their context.
        asks_to_wait: Whether the response has a Retry-After header.
    """
    lead = f"HTTP {status}:" if status else "the server sent no model reply, but"
    cause, status = f"{lead} {quoted(error.message, 200)}", status or error.status
    is_page = error.message.lstrip().startswith("<")
    words = "" if is_page else " ".join([*error.codes, error.message[:_OPENING], error.upstream[:_OPENING]])
    if _JUDGE_CODE.search(words):
        return Failure(FailureKind.JUDGE, cause)
    if status == 402 and asks_to_wait:  # OpenRouter, while requests in flight hold the credit
        return Failure(FailureKind.THROTTLED, cause)
    if status == 402 or _SPENT.search(words):
        return Failure(FailureKind.SPENT, cause)
    if status in (429, 529) or "rate_limit_exceeded" in error.codes:  # Groq sends that code with a 413
        return Failure(FailureKind.THROTTLED, cause)
    if status == 413 or _TOO_LONG.search(words):
        return _too_long(words, cause, max_tokens)
    if _FILTERED.search(words) and not _FILTER_IS_DOWN.search(words):  # at any status: gateways wrap it in a 500
        return Failure(FailureKind.JUDGE, cause)
    if _CUT_OFF.search(words):
        return Failure(FailureKind.JUDGE, CUT_OFF)
    if status is None or status in (408, 409, 424) or status >= 500:
        return Failure(FailureKind.OUTAGE, cause)
    words = f"{error.param} {words}"
    if "logprobs" in words.lower():  # OpenAI's reasoning models answer with 403
        too_many = (Field.TOP_LOGPROBS,) if _ABOUT_A_VALUE.search(words) or "top_logprobs" in words else ()
        return Failure(FailureKind.NO_PROBABILITIES, cause, "", too_many)
    if status in (401, 403) or _BAD_KEY.search(words):
        return Failure(FailureKind.BAD_KEY, cause)
    if status == 404 or _NO_MODEL.search(words):
        return Failure(FailureKind.NOT_FOUND, cause)
    unknown = [field for field in (Field.MAX_COMPLETION_TOKENS, Field.STORE) if re.search(rf"\b{field}\b", words)]
    suspects = () if _ABOUT_A_VALUE.search(words) else tuple(unknown)
    if _SCHEMA.search(words):
        return Failure(FailureKind.BAD_SETTING, cause, _NO_SCHEMA, (*suspects, Field.JSON_SCHEMA, Field.JSON_OBJECT))
    if named := _SETTING.search(words):
        setting = named[1].removeprefix("reasoning_").replace("_completion", "")
        return Failure(FailureKind.BAD_SETTING, cause, f"Change or remove {setting} in the judge's settings.", suspects)
    return Failure(FailureKind.UNEXPLAINED, cause, "", suspects)


def _too_long(words: str, cause: str, max_tokens: int) -> Failure:
    """Return a bad setting if `max_tokens` leaves no room for any item, and otherwise the judge's failure."""
    found = _CONTEXT_SIZE.search(words)
    if found is None or max_tokens < int(found[1]) / 2:
        return Failure(FailureKind.JUDGE, TOO_LONG)
    advice = f"Lower max_tokens, which takes {max_tokens:,} of the server's context of {int(found[1]):,} tokens"
    if int(found[1]) - max_tokens < _SHORTEST_PROMPT:
        return Failure(FailureKind.BAD_SETTING, cause, f"{advice}.")
    return Failure(FailureKind.JUDGE, f"{TOO_LONG}. {advice}")
