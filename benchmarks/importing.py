"""`judgekit import` on generated logs, beside `sqlite-utils insert`, which only copies the lines into a database.

python -m benchmarks.importing [MB]
"""

import json
import random
import shutil
import subprocess
import sys
import tempfile
from itertools import count
from pathlib import Path

from benchmarks.command import JUDGEKIT, measure

WORDS = [
    "the",
    "a",
    "refund",
    "order",
    "booking",
    "flight",
    "seat",
    "café",
    "was",
    "is",
    "not",
    "your",
    "please",
    "42",
    "1999",
    "changed",
    "$18.50",
    "today",
    "and",
]


def prose(rng, words):
    return " ".join(rng.choices(WORDS, k=words))


def answers(rng, words):
    for n in count():
        yield {"id": f"a{n}", "input": prose(rng, words // 4), "output": prose(rng, words), "tags": [f"t{n % 7}"]}


def transcripts(rng):
    for n in count():
        messages = [{"role": "system", "content": prose(rng, 300)}, {"role": "user", "content": f"u{n}@example.com"}]
        for step in range(rng.randrange(12)):
            call = {"id": f"c{step}", "function": {"name": "find", "arguments": json.dumps({"q": prose(rng, 5)})}}
            messages.append({"role": "assistant", "content": prose(rng, 20), "tool_calls": [call]})
            rows = [{"n": row, "text": prose(rng, 20)} for row in range(4)]
            messages.append({"role": "tool", "tool_call_id": f"c{step}", "content": json.dumps(rows)})
        yield {"id": f"t{n}", "messages": [*messages, {"role": "assistant", "content": prose(rng, 60)}]}


def events(rng):
    """Of ten runs at a time."""
    for n in count():
        steps = [("run.started", "r", lambda: {"input": prose(rng, 40)})]
        for step in "abcde":
            steps.append(("tool.call.started", step, lambda: {"gen_ai.tool.name": "find", "arguments": prose(rng, 9)}))
            steps.append(("tool.call.completed", step, lambda: {"gen_ai.tool.call.result": prose(rng, 150)}))
        for at, (event, span, attributes) in enumerate([*steps, ("run.completed", "r", lambda: {"output": "Done"})]):
            for run in range(10):
                common = {"runId": f"r{n}-{run}", "spanId": span, "timestamp": 1.8e9 + n * 20 + at}
                yield common | {"event": event, "attributes": attributes()}


SHAPES = {
    "transcripts of 7 KB": transcripts,
    "answers of 1 KB": lambda rng: answers(rng, 150),
    "answers of 250 bytes": lambda rng: answers(rng, 28),
    "agent events": events,
}


def write_log(path, records, megabytes):
    with path.open("w") as file:
        written = 0
        while written < megabytes * 1024**2:
            written += file.write(json.dumps(next(records)) + "\n")


def main():
    megabytes = float(sys.argv[1]) if sys.argv[1:] else 1024
    print(f"| {megabytes:g} MB of | Wall time | Peak memory |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        log, project = Path(scratch, "log.jsonl"), Path(scratch, "project")
        for shape, records in SHAPES.items():
            write_log(log, records(random.Random(1)), megabytes)
            for options in [[], *([["--sample", "500"], ["--redact"]] if records is transcripts else [])]:
                subprocess.run([JUDGEKIT, "init", project], check=True, stdout=subprocess.DEVNULL)
                measure(" ".join([shape, *options]), ["import", log, *options], 1, project)
                shutil.rmtree(project)
            peer = Path(scratch, "peer.db")
            measure(
                f"{shape}: sqlite-utils", ["insert", peer, "rows", log, "--nl", "--silent"], 1, program="sqlite-utils"
            )
            peer.unlink()


if __name__ == "__main__":
    main()
