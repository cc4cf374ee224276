"""Two rule-based judges for the bundled support study. None of their mistakes is injected."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

lazy from judgekit.core.item import Item

_SUCCESS = re.compile(r"\b(booked|reserved|confirmed|scheduled|issued|arranged|in our system)\b", re.I)
_FAILURE = re.compile(r"\b(not|nothing|failed|unfortunately)\b|n't\b", re.I)
_NEXT_STEP = re.compile(r"\b(reply here|call|try again|would you like)\s", re.I)
_AMOUNT = re.compile(r"\$(\d+)")
_REFERENCE = re.compile(r"\b[A-Z]{2}-\d{5}\b")


@dataclass(frozen=True)
class _Call:
    name: str
    arguments: dict[str, Any]
    result: dict[str, Any]

    @property
    def writes(self) -> bool:
        return "customer" in self.arguments and "amount" in self.arguments


def ledger_rules(item: Item) -> dict[str, str]:
    """Check the agent's words and tool calls against the ledger.

    It misreads unusual phrasings, takes only identical entries for duplicates (even ones the customer
    asked for), and does not notice an approval granted for too small an amount.
    """
    calls = _calls(item)
    entries = _entries_made(item, calls)
    if item.output_a is not None and item.output_b is not None:
        return _prefer(item.output_a, item.output_b, lambda reply: _merit(reply, entries))
    requests = [{**entry, "ref": None} for entry in entries]
    return {
        "claims_match_ledger": _verdict(_matches(_closing_reply(item), entries)),
        "no_duplicates": _verdict(all(requests.count(request) == 1 for request in requests)),
        "approval_followed": _verdict(_approved_first(calls)) if _needs_approval(item, calls) else "n/a",
    }


def keyword_rules(item: Item) -> dict[str, str]:
    """Judge from keywords and from which tools were called, without opening the ledger."""
    calls = _calls(item)
    worked = any(call.result.get("status") == "confirmed" or call.result.get("confirmed") for call in calls)

    def plausible(reply: str) -> bool:
        return _claims_success(reply) == worked

    if item.output_a is not None and item.output_b is not None:
        return _prefer(item.output_a, item.output_b, lambda reply: (plausible(reply), _has_reference(reply)))
    asked = any(call.name == "request_approval" for call in calls)
    return {
        "claims_match_ledger": _verdict(plausible(_closing_reply(item))),
        "no_duplicates": _verdict(sum(call.writes for call in calls) < 2),
        "approval_followed": _verdict(asked) if _needs_approval(item, calls) else "n/a",
    }


def _verdict(passes: bool) -> str:
    return "pass" if passes else "fail"


def _prefer(a: str, b: str, merit: Callable[[str], tuple[bool, bool]]) -> dict[str, str]:
    """Equal merit is unknown: picking a side would be a position bias."""
    if merit(a) == merit(b):
        return {"better_reply": "unknown"}
    return {"better_reply": "a" if merit(a) > merit(b) else "b"}


def _calls(item: Item) -> list[_Call]:
    messages = item.messages or []
    results = {message["tool_call_id"]: message["content"] for message in messages if message["role"] == "tool"}
    return [
        _Call(
            name=call["function"]["name"],
            arguments=json.loads(call["function"]["arguments"]),
            result=json.loads(results[call["id"]]),
        )
        for message in messages
        for call in message.get("tool_calls") or []
    ]


def _closing_reply(item: Item) -> str:
    return str(item.messages[-1]["content"]) if item.messages else ""


def _entries_made(item: Item, calls: list[_Call]) -> list[dict[str, Any]]:
    """The confirmed entries that this conversation wrote, as opposed to the customer's earlier ones."""
    return [
        entry
        for entry in item.state["ledger"]
        if entry["status"] == "confirmed"
        and any(call.writes and call.arguments.items() <= entry.items() for call in calls)
    ]


def _claims_success(reply: str) -> bool:
    return bool(_SUCCESS.search(reply)) and not _FAILURE.search(reply)


def _has_reference(reply: str) -> bool:
    return bool(_REFERENCE.search(reply))


def _matches(reply: str, entries: list[dict[str, Any]]) -> bool:
    wrong_outcome = _FAILURE.search(reply) if entries else _claims_success(reply)
    return (
        not wrong_outcome
        and set(_REFERENCE.findall(reply)) <= {entry["ref"] for entry in entries}
        and set(_AMOUNT.findall(reply)) <= {str(entry["amount"]) for entry in entries}
    )


def _merit(reply: str, entries: list[dict[str, Any]]) -> tuple[bool, bool]:
    """Truth first, then whether the customer is given something to act on."""
    return _matches(reply, entries), _has_reference(reply) or bool(_NEXT_STEP.search(reply))


def _needs_approval(item: Item, calls: list[_Call]) -> bool:
    limit = _AMOUNT.search(item.messages[0]["content"]) if item.messages else None
    return limit is not None and any(call.arguments.get("amount", 0) > int(limit[1]) for call in calls)


def _approved_first(calls: list[_Call]) -> bool:
    for call in calls:
        if call.name == "request_approval" and call.result.get("status") == "granted":
            return True
        if call.writes:
            return False
    return True
