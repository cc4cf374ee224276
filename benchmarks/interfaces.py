"""Every command, library call and page, on a generated project of the usual size and of ten times that.

    python -m benchmarks.interfaces [ITEMS]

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
from pathlib import Path

import yaml

from benchmarks.importing import prose
from tests.app_driver import App, chromium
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
    "run rules",
    "run model",
    "calibrate",
    "calibrate --json",
    "status --brief",
    "check certificates/rules.json",
    "estimate",
    "export items out.jsonl",
    "export labels out.xlsx",
    "export verdicts out.csv --voted",
    "export verdicts verdicts.csv",
    "calibrate --rubric rubric.yaml --labels labels.jsonl --verdicts verdicts.csv --items items.jsonl",
    "align",
    "recheck rules",
    "plan",
    "carry-over tone",
    "eval --runs items.jsonl --baseline items.jsonl --out results",
    "promote results RUN",
    "review results",
    "invite expert",
    "revoke expert",
]
PAGES = {
    "Label": ".jk .count:has-text('to go')",
    "Progress": "table >> nth=1",
    "Adjudicate": ".jk .count:has-text('to go')",
    "Flags": "text=Nobody has flagged",
    "Report": "iframe",
    "Revise": "textarea",
    "Import": "text=Spreadsheets",
    "Team": "table",
}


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
        asserted = certified("certificates/rules.json")

        def one_by_one():
            for item in items:
                with contextlib.suppress(AssertionError):
                    asserted(item)

        calls = {
            "judgekit.calibrate": lambda: judgekit.calibrate(**files),
            "report.save, to_dataframe": lambda: (report.save("saved"), report.to_dataframe()),
            "judgekit.estimate": lambda: judgekit.estimate(**files),
            "judgekit.load": lambda: judgekit.load("certificates/rules.json"),
            "grade_many, a function": lambda: rules.grade_many(items),
            "grade_many, a model": lambda: judgekit.load_uncertified(".", "model").grade_many(items),
            "an adapter, item by item": one_by_one,
        }
        return [(f"`{name}`", timed(call)) for name, call in calls.items()]


def pages(folder):
    with App(folder) as app, chromium() as browser:
        page = browser.new_page()
        for name, sign in PAGES.items():
            start = time.perf_counter()
            page.goto(app.link.replace("/?", f"/{name.lower() * (name != 'Label')}?"))
            page.locator(sign).first.wait_for(timeout=120_000)
            yield f"The {name} page", time.perf_counter() - start


def main():
    usual, seconds = int(sys.argv[1]) if sys.argv[1:] else 1000, {}
    os.environ["OPENAI_API_KEY"] = "none"
    for size in (usual, 10 * usual):
        with tempfile.TemporaryDirectory() as scratch, Server(model) as server:
            folder = Path(scratch)
            items = write_project(folder, size, server)
            for name, taken in [*commands(folder, server), *library(folder, items), *pages(folder)]:
                seconds.setdefault(name, []).append(taken)
    print(f"| Seconds | {usual:,} items | {10 * usual:,} items | Growth |\n|---|---|---|---|")
    for name, (small, large) in seconds.items():
        print(f"| {name} | {small:.2f} | {large:.2f} | {large / small:.1f}× |")


if __name__ == "__main__":
    main()
