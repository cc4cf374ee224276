"""Argilla's records, nested or flattened. Responses are labels, and suggestions a model's verdicts."""

from collections.abc import Iterator
from typing import Any

from judgekit.formats.logs.findings import EITHER, Findings, Grade, Numbered, Record
from judgekit.formats.logs.messages import are_messages

_OWN = ("id", "status", "_server_id", "vectors")
_DOUBT = (
    "this export of Argilla does not say which responses were submitted and which are drafts or discarded, as "
    "records.to_list(flatten=True) would"
)


def fits(record: Record) -> bool:
    """Return whether the record is one of Argilla's."""
    nested = all(isinstance(record.get(key), dict) for key in ("fields", "responses", "suggestions"))
    return nested or "_server_id" in record or any(key.endswith(".responses.status") for key in record)


def read(records: Numbered, found: Findings) -> Numbered:
    """Yield an item for each record, and add its responses and suggestions to `found`."""
    found.doubt = _DOUBT
    for number, record in records:
        item, nested = str(record["id"]), record if "fields" in record else _nested(record)
        for question, responses in nested["responses"].items():
            for response in responses or ():
                if (status := response.get("status")) in ("draft", "discarded"):
                    found.skip("response", f"with the status {status}")
                else:
                    origin = "human" if status == "submitted" else EITHER
                    found.add_score(
                        Grade(item, question, str(response["user_id"]), response["value"], origin=origin), ""
                    )
        for question, suggestion in nested["suggestions"].items():
            agent = suggestion.get("agent") or ""
            found.add_score(Grade(item, question, agent, suggestion["value"], model=agent), "suggestion")
        fields = {"messages" if are_messages(value) else name: value for name, value in nested["fields"].items()}
        yield number, {"id": item} | fields | ({"metadata": record["metadata"]} if record.get("metadata") else {})


def _nested(record: Record) -> Record:
    def asked(suffix: str) -> Iterator[tuple[str, Any]]:
        return ((key.removesuffix(suffix), value) for key, value in record.items() if key.endswith(suffix))

    responses = {
        question: [
            {"value": value, "user_id": user, "status": status}
            for value, user, status in zip(
                values, record[f"{question}.responses.users"], record[f"{question}.responses.status"], strict=True
            )
        ]
        for question, values in asked(".responses")
        if values
    }
    suggestions = {
        question: {"value": value, "agent": record.get(f"{question}.suggestion.agent")}
        for question, value in asked(".suggestion")
    }
    fields = {
        key: value
        for key, value in record.items()
        if key not in _OWN and ".responses" not in key and ".suggestion" not in key
    }
    return {"fields": fields, "responses": responses, "suggestions": suggestions}
