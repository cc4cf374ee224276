"""Recorded runs, written shortly."""

import json
import re

from tests.workshop import truth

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


def answer_own_prompt(request):
    """A fair judge's reply about a sum, wherever the prompt puts the question and the answer."""
    asked, answer = (re.search(pattern, request.text)[0] for pattern in (r"\d+ \+ 7\?", r"It is \d+"))
    return {"correct": truth(asked, answer)}
