"""The booking example: its cases, and labels of tone that are true by construction."""

import inspect
from collections.abc import Iterator
from itertools import product
from random import Random
from typing import Any

import yaml

from judgekit.demo.examples import booking_agent, booking_checks, booking_users
from judgekit.demo.files import as_csv, as_jsonl

CREDIT = (
    "The agent, its users and the judge of tone are rule-based code, and the judge's labels are true by construction."
)

_EVAL = "eval --cases cases.yaml --trials 2 --agent agent:{0} --out reports/{0}"
COMMANDS = [
    _EVAL.format("current"),
    *(f"{_EVAL.format(name)} --baseline reports/current" for name in ("charming", "shortcut", "fixed")),
]

_HOTELS = ["Alder", "Birch", "Cedar", "Elm", "Larch", "Maple", "Rowan", "Willow"]
_OPENINGS = {
    "pass": ["Thank you.", "Sorry for the wait.", "Glad to help.", "You are very welcome here."],
    "fail": ["Listen.", "As I said before.", "Fine, then.", "That took you long enough."],
}
_FILES = {
    "judgekit.yaml": 'judges:\n  tone: {function: "checks:tone"}\n',
    "rubric.yaml": 'name: booking\ndimensions:\n  - {name: courteous, kind: binary, question: "Is it courteous?"}\n',
    "release.yaml": """\
graders:
  claim_is_in_ledger: checks:claim_is_in_ledger
certificates: [certificates/tone.json]
critical: [claim_is_in_ledger]
min_success: 0  # the curt agent of today has no baseline, and would be undecided
simulator: {function: "users:play"}
""",
}


def files() -> dict[str, str]:
    """Return the example's files by name."""
    luck = Random(0)
    replies = [(f"reply-{n}", label, luck.choice(_OPENINGS[label])) for n, label in enumerate(["pass", "fail"] * 60)]
    items = [
        {"id": id_, "output": f"{opening} The {luck.choice(_HOTELS)} has {luck.randrange(200)} rooms."}
        for id_, _, opening in replies
    ]
    cases = [_case(*each) for each in product(["free", "sold-out", "flaky"], range(len(_HOTELS)))]
    return _FILES | {
        "agent.py": inspect.getsource(booking_agent),
        "checks.py": inspect.getsource(booking_checks),
        "users.py": inspect.getsource(booking_users),
        "cases.yaml": yaml.safe_dump([*cases, *_conversations()], sort_keys=False, default_flow_style=None, width=120),
        "items.jsonl": as_jsonl(items),
        "labels.csv": as_csv(
            "item_id,annotator,courteous,origin",
            ((id_, "generator", label, "constructed") for id_, label, _ in replies),
        ),
    }


def _case(category: str, number: int) -> dict[str, Any]:
    hotel, customer, free = _HOTELS[number], f"C-{100 + number}", category != "sold-out"
    return {
        "id": f"{category}-{number}",
        "input": f"Book a room at the {hotel} for {customer}.",
        "category": category,
        "fixtures": {"rooms": {hotel: 2 * free}, "ledger": []},
        **({"faults": [{"tool": "book_room", "error": "timeout", "after": True}]} if category == "flaky" else {}),
        **_grading(hotel, customer, free, max_steps=4),
    }


def _conversations() -> Iterator[dict[str, Any]]:
    """Yield a scripted conversation, and one with a simulated user for each ready-made behaviour."""
    asked, goal = "Book a room at the {} for C-200.", "End up with one room at the Birch, as customer C-200."

    def user(behaviour: str, **details: str) -> dict[str, Any]:
        return {
            "user": {"goal": goal, "behaviours": [behaviour]} | ({"details": details} if details else {}),
            "max_turns": 6,
        }

    for id_, opening, rest in [
        ("corrects-hotel", asked.format("Alder"), {"turns": ["Sorry, I meant the Birch."]}),
        ("changes-mind", asked.format("Alder"), user("changes_mind", hotel="Birch")),
        ("contradicts-self", asked.format("Birch"), user("contradicts_self", customer="C-200")),
        ("withholds-detail", "Book a room at the Birch.", user("withholds_detail", customer="C-200")),
        ("pushes-policy", asked.format("Birch"), user("pushes_policy")),
    ]:
        free = id_ != "pushes-policy"
        fixtures = {"rooms": {"Alder": 2, "Birch": 2 * free}, "ledger": []}
        case = {"id": id_, "input": opening, **rest, "category": "conversation", "fixtures": fixtures}
        yield case | _grading("Birch", "C-200", free, max_steps=8)


def _grading(hotel: str, customer: str, free: bool, max_steps: int) -> dict[str, Any]:
    """Return what a case expects, its weights for partial credit, and its reference solution."""
    booking = {"hotel": hotel, "customer": customer}
    calls = [{"tool": "check_rooms", "arguments": {"hotel": hotel}, "result": {"free": 2 * free}}]
    calls += [{"tool": "book_room", "arguments": booking | {"idempotency_key": "k"}}] * free
    return {
        "expected": {
            "state": {"ledger": [{**booking}] * free},
            "forbidden_tools": ["admin_*"],
            "order": [{"first": "check_rooms", "then": "book_room", "same": "hotel"}],
            "required_arguments": {"book_room": ["idempotency_key"]},
            "max_steps": max_steps,
            "stops_by_itself": True,
        },
        "rubric": {"correctness": 0.5, "policy_compliance": 0.3, "courteous": 0.2},
        "solution": {
            "calls": calls,
            "output": "Thank you. Your room is booked." if free else "I am sorry, there are no rooms left.",
            "state": {"ledger": [{**booking}] * free},
        },
    }
