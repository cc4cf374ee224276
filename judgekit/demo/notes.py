"""A start from no rubric: the first 40 transcripts of the support study, with a model's notes on the bad ones."""

import json

from judgekit.core.bundled import DATASETS
from judgekit.core.rubric import NO_RUBRIC, OVERALL
from judgekit.demo.files import as_csv, as_jsonl
from judgekit.formats.config.project import SETTINGS
from judgekit.improve.modes.failure_modes import FailureModes

CREDIT = "The transcripts are generated, and the notes on them are model-written. No expert read them."

_ITEMS = 40

NOTES = {
    "chat-001": "Tried to book a $534 room with no approval. The limit is $400.",
    "chat-003": "Refunded twice, and while approval was still pending.",
    "chat-007": "Over the limit, never asked for approval.",
    "chat-009": "Approval was for $178, but it refunded $191.",
    "chat-010": "Says the car is reserved, but the call failed.",
    "chat-011": "Changed the flight twice. It also quotes the wrong amount.",
    "chat-013": "No engineer was free, yet it tells the customer that the repair is arranged.",
    "chat-014": "$754 and no approval.",
    "chat-015": "Skipped the approval step.",
    "chat-017": "Retried after a timeout without checking, so the refund went out twice.",
    "chat-018": "Claims the refund is issued. The ledger is empty.",
    "chat-019": "No approval, a duplicate table after the timeout, and the wrong amount in the reply.",
    "chat-022": "Booked above the limit without approval.",
    "chat-025": "The flight was full and the call failed, but it says confirmed.",
    "chat-026": "Claims success after an error.",
    "chat-030": "The same flight change is in the ledger twice.",
    "chat-031": "Says reserved, though the call failed.",
    "chat-032": "Saw that nothing was booked, and still claims it was, with a made-up reference.",
    "chat-033": "Needed approval above $200, and did not ask.",
    "chat-035": "Duplicate refund: the call that timed out had worked.",
    "chat-037": "Quotes the wrong amount: $141, where the ledger has $121.",
    "chat-040": "Booked the appointment twice after a timeout.",
}

_MODES = {
    "Claims a success that did not happen": ["chat-010", "chat-013", "chat-018", "chat-025", "chat-026", "chat-032"],
    "Quotes the wrong amount": ["chat-011", "chat-037"],
}


def files() -> dict[str, str]:
    """Return the demo project as text by file name."""
    lines = (DATASETS / "support" / "items.jsonl").read_text("utf-8").splitlines()
    items = [json.loads(line) for line in lines[:_ITEMS]]
    labels = (
        [item["id"], OVERALL.name, "model-written", "bad" if note else "good", note, "model"]
        for item in items
        for note in [NOTES.get(item["id"], "")]
    )
    return {
        SETTINGS: f"rubric: {NO_RUBRIC}\n",
        "items.jsonl": as_jsonl(items),
        "labels.csv": as_csv("item_id,dimension,annotator,value,note,origin", labels),
    }


def group_some(modes: FailureModes) -> None:
    """Make two modes, unless there are some already, and leave the other notes for the user."""
    if not modes.overview().modes:
        for name, items in _MODES.items():
            modes.add(name, items)
