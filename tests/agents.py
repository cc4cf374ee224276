"""Recorded runs, written shortly."""

import json

CASES = [{"id": f"c{n}", "category": f"k{n // 10}", "expected": {"state": {"ok": True}}} for n in range(30)]


def call(name, result="ok", /, **arguments):
    return [
        {
            "role": "assistant",
            "tool_calls": [{"id": "x", "function": {"name": name, "arguments": json.dumps(arguments)}}],
        },
        {"role": "tool", "tool_call_id": "x", "content": result},
    ]


def trace(*calls, answer="Done.", **fields):
    turns = [{"role": "user", "content": "Go."}, *(turn for pair in calls for turn in pair)]
    return {"messages": [*turns, {"role": "assistant", "content": answer}], **fields}


def runs(ok=lambda case, trial: True, cases=30, **fields):
    """Two trials of each of the first of `CASES`."""
    return [
        trace(**{"id": f"c{n}-{trial}", "case_id": f"c{n}", "state": {"ok": ok(n, trial)}} | fields)
        for n in range(cases)
        for trial in range(2)
    ]
