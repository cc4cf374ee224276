"""Wall time and peak memory of the whole command, on generated studies of several shapes (Linux).

    python -m benchmarks.command [FOLDER ...]

Each FOLDER holds a study of your own (rubric.yaml, labels.csv, verdicts.csv, items.jsonl) to time as well.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

JUDGEKIT = str(Path(sys.executable).with_name("judgekit"))
FILES = {"rubric": "rubric.yaml", "labels": "labels.csv", "verdicts": "verdicts.csv", "items": "items.jsonl"}

# name: items, the dimensions' kinds, experts, judges, samples, words of explanation
SHAPES = {
    "100 items": (100, ["binary"], 1, 1, 1, 0),
    "1M verdicts: 20,000 items × 5 dimensions × 2 judges × 5 samples, explained": (
        20_000,
        ["binary", "ordinal", "score", "nominal", "ordinal"],
        2,
        2,
        5,
        30,
    ),
    "1M verdicts: 100,000 items × 10 judges, scores": (100_000, ["score"], 3, 10, 1, 0),
    "1M verdicts: 1M items, each labelled": (1_000_000, ["ordinal"], 1, 1, 1, 0),
}


def write_study(folder, items, kinds, experts, judges, samples, words):
    rng, ids = np.random.default_rng(items), np.char.add("item-", np.arange(items).astype(str))
    scales = {"ordinal": {"levels": [0, 1, 2, 3, 4], "pass_at": 2}, "nominal": {"levels": [0, 1, 2, 3, 4]}}
    dimensions = [
        {"name": f"d{n}", "kind": kind, "question": "?", **scales.get(kind, {})} for n, kind in enumerate(kinds)
    ]
    (folder / "rubric.yaml").write_text(json.dumps({"name": "generated", "dimensions": dimensions}))
    labels, verdicts = [], []
    for dimension in dimensions:
        truth = rng.random(items)

        def grades(dimension=dimension, truth=truth, **columns):
            seen = np.clip(truth + rng.normal(0, 0.1, items), 0, 0.9999)
            levels = {"binary": 2, "score": 0}.get(dimension["kind"], 5)
            value = (seen * levels).astype(int) if levels else seen.round(4)
            return pd.DataFrame({"item_id": ids, "dimension": dimension["name"], "value": value, **columns})

        labels += [grades(annotator=f"expert{n}") for n in range(experts)]
        verdicts += [grades(judge=f"judge{n}", sample=k) for n in range(judges) for k in range(samples)]
    table = pd.concat(verdicts)
    if words:
        table["explanation"] = [f"{'since, ' * words}{row}" for row in range(len(table))]
    pd.concat(labels).to_csv(folder / "labels.csv", index=False)
    table.to_csv(folder / "verdicts.csv", index=False)
    with (folder / "items.jsonl").open("w") as lines:
        for n, (id_, size) in enumerate(zip(ids.tolist(), rng.integers(5, 40, items).tolist(), strict=True)):
            item = {"id": id_, "group": f"g{n // 3}", "tags": [f"t{n % 8}"], "output": f"{'word ' * size}{n}"}
            print(json.dumps(item), file=lines)


def measure(name, arguments, runs, folder=None, program="judgekit"):
    times, peak, command = [], 0, [Path(sys.executable).with_name(program), *arguments]
    for _ in range(runs):
        start = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL).pid, 0)
        if status:
            sys.exit(f"{name} failed")
        times.append(time.perf_counter() - start)
        peak = max(peak, usage.ru_maxrss / 1024)
    print(f"| {name} | {statistics.median(times):.2f} s | {peak:,.0f} MB |", flush=True)


def calibrate(folder, out):
    return ["calibrate", *(f"--{name}={folder / file}" for name, file in FILES.items()), f"--out={out}"]


def main():
    print("| Command | Wall time | Peak memory |\n|---|---|---|")
    # Studies are written by another process, because a child's peak memory starts from its parent's.
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(1) as writer:
        folder = Path(scratch)
        measure("`--help`", ["--help"], 9)
        measure("`demo`", ["demo", f"--out={folder / 'demo'}"], 3)
        for own in map(Path, sys.argv[1:]):
            measure(f"`calibrate`, {own.name}", calibrate(own, folder), 3)
        for name, shape in SHAPES.items():
            writer.submit(write_study, folder, *shape).result()
            measure(f"`calibrate`, {name}", calibrate(folder, folder), 3 if shape[0] < 1000 else 1)


if __name__ == "__main__":
    main()
