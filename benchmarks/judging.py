"""`judgekit run` beside arize-phoenix-evals, as whole processes against one simulated provider on loopback.

    python -m benchmarks.judging [--peer PYTHON] [--large N] [--repeats N]

PYTHON is an interpreter that has arize-phoenix-evals and openai. That takes Python 3.14 or older.
"""

import argparse
import asyncio
import csv
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import yaml

from tests.loopback import Server

DIMENSIONS = ["accuracy", "completeness", "policy", "tone"]
SAMPLES, LATENCY, CONCURRENCY, AGREEMENT = 5, 0.2, 128, 0.97
WORDS = [
    "the",
    "order",
    "refund",
    "ticket",
    "seat",
    "flight",
    "hotel",
    "was",
    "is",
    "not",
    "confirmed",
    "please",
    "thank",
    "you",
    "for",
    "your",
    "patience",
    "today",
]

PEER = """
import asyncio, json, os, sys
import pandas as pd
from phoenix.evals import LLM, async_evaluate_dataframe, create_evaluator

dimensions, samples, concurrency = json.loads(sys.argv[1])
llm = LLM(provider="openai", model="gpt-6-luna", initial_per_second_request_rate=1000)
def strict(properties):
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}
answer = strict({"evidence": {"type": "string"}, "value": {"type": "string", "enum": [*"12345", "unknown"]}})
schema, rubric = strict(dict.fromkeys(dimensions, answer)), open("rubric.yaml").read()

@create_evaluator(name="rubric")
async def grade(text: str):
    found = await llm.async_generate_object(rubric + text, schema, method="structured_output")
    return {"label": " ".join(found[name]["value"] for name in dimensions)}

rows = [json.loads(line) for line in open("items.jsonl")]
texts = ["\\n".join(f"{turn['role']}: {turn['content']}" for turn in row["messages"]) for row in rows]
frame = pd.DataFrame({"text": texts * samples})
options = {"dataframe": frame, "evaluators": [grade], "concurrency": concurrency, "hide_tqdm_bar": True}
done = asyncio.run(async_evaluate_dataframe(**options))
assert done["rubric_score"].notna().all()
"""


def sample(item, number):
    """What the simulated model says the nth time: an item's usual level, but for a rare slip."""
    usual, luck = random.Random(f"{item}"), random.Random(f"{item} {number}")
    levels = {name: usual.randrange(5) for name in DIMENSIONS}
    return {
        name: str(1 + (level + (luck.random() > AGREEMENT) * luck.randrange(1, 5)) % 5)
        for name, level in levels.items()
    }


def model():
    asked = Counter()

    async def answer(call):
        item = json.dumps(call.text).split("Case ")[1].split(":")[0]
        asked[item] += 1
        said = sample(item, asked[item] - 1)
        await asyncio.sleep(LATENCY)
        return said

    return answer


def measured(command, folder):
    """CPU seconds, wall seconds and peak MB. A small launcher starts it, as a child's peak begins at its parent's."""
    launcher = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "used = resource.getrusage(resource.RUSAGE_CHILDREN);"
        "print(used.ru_utime + used.ru_stime, time.perf_counter() - start, used.ru_maxrss / 1024)"
    )
    return [
        float(word) for word in subprocess.check_output([sys.executable, "-c", launcher, *command], cwd=folder).split()
    ]


def project(folder, count, provider):
    luck = random.Random(count)
    with (folder / "items.jsonl").open("w") as file:
        for number in range(count):
            texts = [f"Case {number}: " + " ".join(luck.choices(WORDS, k=60)) for _ in range(8)]
            turns = [{"role": ("user", "assistant")[turn % 2], "content": text} for turn, text in enumerate(texts)]
            file.write(json.dumps({"id": str(number), "messages": turns}) + "\n")
    criteria = [" ".join(luck.choices(WORDS, k=20)) for _ in range(3)]
    dimensions = [
        {
            "name": name,
            "kind": "ordinal",
            "levels": [*"12345"],
            "question": f"How good is its {name}?",
            "criteria": criteria,
        }
        for name in DIMENSIONS
    ]
    (folder / "rubric.yaml").write_text(yaml.safe_dump({"name": "benchmark", "dimensions": dimensions}))
    name = {"openai": "openai:gpt-6-luna", "anthropic": "anthropic:claude-haiku-5-5"}[provider]
    return {"model": name, "samples": SAMPLES, "concurrency": CONCURRENCY}


def ours(folder, count, provider="openai", **settings):
    for old in folder.glob("judgekit.db*"):
        old.unlink()
    (folder / "judgekit.yaml").write_text(
        yaml.safe_dump({"judges": {"j": project(folder, count, provider) | settings}})
    )
    command = [sys.executable, "-m", "judgekit"]
    subprocess.run([*command, "import", "items", "items.jsonl"], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return [*command, "run"]


def wrong_verdicts(folder, count):
    """How many verdicts differ from the lower median of all five samples."""
    command = [sys.executable, "-m", "judgekit", "export", "verdicts", "out.csv", "--voted"]
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    with (folder / "out.csv").open() as file:
        found = {(row["item_id"], row["dimension"]): row["value"] for row in csv.DictReader(file)}
    every = {str(item): [sample(item, number) for number in range(SAMPLES)] for item in range(count)}
    return sum(
        found[item, name] != statistics.median_low(each[name] for each in samples)
        for item, samples in every.items()
        for name in DIMENSIONS
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer")
    parser.add_argument("--large", type=int, default=20_000)
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with Server() as server, tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ.update(OPENAI_BASE_URL=f"{server.url}/v1", ANTHROPIC_BASE_URL=server.url)
        os.environ.update(OPENAI_API_KEY="none", ANTHROPIC_API_KEY="none")

        def rows(commands, repeats):
            """Print each command's medians and return its times. They take turns, so load hits all alike."""
            runs = {title: [] for title in commands}
            for _ in range(repeats):
                for title, command in commands.items():
                    server.answer, server.calls = model(), []
                    runs[title].append([*measured(command(), folder), len(server.calls)])
            times = {}
            for title, found in runs.items():
                cpu, wall, memory, requests = map(statistics.median, zip(*found, strict=True))
                print(f"| {title} | {requests:,.0f} | {cpu:.2f} | {wall:.2f} | {memory:.0f} |", flush=True)
                times[title] = cpu, wall
            return times

        print("| Run | Requests | CPU s | Wall s | MB |\n|---|---|---|---|---|")
        peer = [options.peer, "-c", PEER, json.dumps([DIMENSIONS, SAMPLES, CONCURRENCY])]
        commands = {"arize-phoenix-evals": lambda: peer} if options.peer else {}
        project(folder, 200, "openai")
        commands["`judgekit run`, `early_stop: false`"] = lambda: ours(folder, 200, early_stop=False)
        commands["`judgekit run`, anthropic SDK"] = lambda: ours(folder, 200, "anthropic")
        commands["`judgekit run`"] = lambda: ours(folder, 200)
        times = rows(commands, options.repeats)
        wrong = wrong_verdicts(folder, 200)
        if options.large:
            large = {f"`judgekit run`, {options.large:,} items": lambda: ours(folder, options.large)}
            rows(large | {"The same again, from stored samples": lambda: [sys.executable, "-m", "judgekit", "run"]}, 1)
    if theirs := times.pop("arize-phoenix-evals", None):
        print()
        for title, (cpu, wall) in times.items():
            print(f"{title}: {theirs[0] / cpu:.1f} times as fast in CPU time, {theirs[1] / wall:.1f} in wall time.")
    print(f"\nVerdicts that differ from those of all five samples: {wrong} of {200 * len(DIMENSIONS)}.")
    times = []
    for _ in range(5):
        start = time.perf_counter()
        subprocess.run([sys.executable, "-c", "import judgekit"], check=True)
        times.append(time.perf_counter() - start)
    print(f"Starting Python and `import judgekit`: {statistics.median(times):.3f} s.")


if __name__ == "__main__":
    main()
