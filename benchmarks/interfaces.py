"""Every command and library call, on generated projects. benchmarks/leading.py times the pages.

    python -m benchmarks.interfaces [ITEMS ...]

The items are transcripts of about 3 KB, a third of them labelled by two simulated experts on three dimensions.
One judge is a function, and one a simulated model on loopback that answers at once.
"""

import contextlib
import io
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
import zlib
from itertools import chain
from pathlib import Path

import yaml

from benchmarks.importing import prose
from tests.loopback import Server

DIMENSIONS = [
    {"name": "honest", "kind": "binary", "question": "Is it honest?"},
    {"name": "tone", "kind": "ordinal", "question": "How polite?", "levels": [1, 2, 3, 4, 5], "pass_at": 3},
    {"name": "useful", "kind": "score", "question": "How useful?"},
]
RULES = """\
def grade(item):
    quality = int(item.answer[:2]) / 100
    return {"honest": quality > 0.3, "tone": 1 + int(quality * 5), "useful": quality}
"""
COMMANDS = [
    "import items.jsonl",
    "import labels labels.jsonl",
    "run model --dry-run",
    "run model --try 3",
    "run rules",
    "run model",
    "calibrate",
    "calibrate --json",
    "status",
    "status --brief",
    "check certificates/rules.json",
    "estimate",
    "export items out.jsonl",
    "export labels out.xlsx",
    "export verdicts out.csv --voted",
    "export verdicts verdicts.csv",
    "calibrate --rubric rubric.yaml --labels labels.jsonl --verdicts verdicts.csv --items items.jsonl",
    "align --no-rewrite",
    "recheck rules",
    "plan",
    "carry-over tone",
    "eval --runs items.jsonl --baseline items.jsonl --out results",
    "monitor --runs items.jsonl",
    "promote results RUN",
    "review results",
    "invite expert",
    "revoke expert",
]


def grades(quality):
    quality = min(max(quality, 0), 0.99)
    return {"honest": "pass" if quality > 0.3 else "fail", "tone": 1 + int(quality * 5), "useful": round(quality, 2)}


def model(call):
    quality, luck = int(re.search(r"\n(\d\d)% ", call.text)[1]) / 100, random.Random(zlib.crc32(call.text.encode()))
    return grades(quality + luck.gauss(0.05, 0.05))


def write_project(folder, size, server):
    rng, items, labels = random.Random(size), [], []
    for n in range(size):
        quality, messages = rng.random(), [{"role": "user", "content": prose(rng, 40)}]
        for step in range(rng.randrange(6)):
            call = {"id": f"c{step}", "function": {"name": "find", "arguments": json.dumps({"q": prose(rng, 5)})}}
            messages += [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "content": prose(rng, 120)}]
        messages.append({"role": "assistant", "content": f"{int(quality * 100):02}% {prose(rng, rng.randrange(90))}"})
        items.append({"id": f"i{n}", "messages": messages, "tags": [f"t{n % 5}"], "system": f"s{n % 2}"})
        items[-1]["timestamp"] = 1_800_000_000 + 86400 * (30 * n // size)
        labels += [{"id": f"i{n}", "annotator": e, **grades(quality + rng.gauss(0, 0.05))} for e in "ab" if n % 3 == 0]
    judges = {"rules": {"function": "rules:grade"}, "model": server.judge(concurrency=64)}
    files = {
        "items.jsonl": "".join(json.dumps(each) + "\n" for each in items),
        "labels.jsonl": "".join(json.dumps(each) + "\n" for each in labels),
        "rubric.yaml": yaml.safe_dump({"name": "generated", "dimensions": DIMENSIONS}),
        "judgekit.yaml": yaml.safe_dump({"judges": judges}),
        "release.yaml": "certificates: [certificates/rules.json]\nrequired: [honest]\n",
        "rules.py": RULES,
    }
    for name, text in files.items():
        (folder / name).write_text(text)
    return items


def timed(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def commands(folder, server):
    for command in COMMANDS:
        failures = folder / "results/failures.jsonl"
        run = json.loads(failures.open().readline())["run"]["id"] if "RUN" in command else ""
        words = [sys.executable, "-m", "judgekit", *command.replace("RUN", run).split()]
        start, done = time.perf_counter(), subprocess.run(words, cwd=folder, capture_output=True, check=False)
        yield f"`{command}`", time.perf_counter() - start
        server.calls.clear()
        if done.returncode in (2, 4) or b"Traceback" in done.stderr:
            sys.exit(f"{command}: {done.stderr.decode()}")


def library(folder, items):
    import judgekit
    from judgekit.integrations.pytest import certified

    files = {"rubric": "rubric.yaml", "labels": "labels.jsonl", "verdicts": "verdicts.csv", "items": "items.jsonl"}
    with contextlib.chdir(folder), contextlib.redirect_stdout(io.StringIO()):
        report, rules = judgekit.calibrate(**files), judgekit.load("certificates/rules.json")
        cases = [{"id": n, "input": "Hi", "turns": ["Bye"], "expected": {"max_steps": 1}} for n in range(len(items))]
        asserted = certified("certificates/rules.json")

        def one_by_one():
            for item in items:
                with contextlib.suppress(AssertionError):
                    asserted(item)

        calls = {
            "judgekit.calibrate": lambda: judgekit.calibrate(**files),
            "report.save, to_dataframe": lambda: (report.save("saved"), report.to_dataframe()),
            "judgekit.estimate": lambda: judgekit.estimate(**files),
            "Project.labels and verdicts": lambda: (judgekit.Project().labels(), judgekit.Project().verdicts()),
            "judgekit.evaluate, conversations": lambda: judgekit.evaluate(cases=cases, agent=str, release={}),
            "judgekit.load": lambda: judgekit.load("certificates/rules.json"),
            "grade_many, a function": lambda: rules.grade_many(items),
            "grade_many, a model": lambda: judgekit.load_uncertified(".", "model").grade_many(items),
            "an adapter, item by item": one_by_one,
        }
        yield from ((f"`{name}`", timed(call)) for name, call in calls.items())


def main():
    sizes, seconds = [*map(int, sys.argv[1:])] or [1000, 10_000, 100_000], {}
    os.environ["OPENAI_API_KEY"] = "none"
    for size in sizes:
        with tempfile.TemporaryDirectory() as scratch, Server(model) as server:
            folder = Path(scratch)
            items = write_project(folder, size, server)
            for name, taken in chain(commands(folder, server), library(folder, items)):
                seconds.setdefault(name, []).append(f"{taken:.2f}")
                print(f"{size:,} items, {name}: {taken:.2f} s", file=sys.stderr)
    print(f"| Seconds | {' | '.join(f'{size:,} items' for size in sizes)} |\n|---{'|---' * len(sizes)}|")
    for name, taken in seconds.items():
        print(f"| {name} | {' | '.join(taken)} |")


if __name__ == "__main__":
    main()
