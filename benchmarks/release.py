"""How often the release decision blocks simulated agents, and how long `judgekit eval` takes.

python -m benchmarks.release [--trials N] [--runs FILE --cases FILE]

With the files, their runs are copied up to 10,000 and timed as well.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.judging import measured
from benchmarks.labeling import item
from judgekit.core.item import Item
from judgekit.release.cases import Case, Expected
from judgekit.release.evaluation import evaluate
from judgekit.release.grading import Graders
from judgekit.release.rules import Release
from judgekit.release.runs import Run

CASES = {f"c{n}": Case(id=f"c{n}", category=f"k{n // 10}", expected=Expected(state={"ok": True})) for n in range(50)}
TRIALS, RUNS = 4, 10_000

# How each case's own chance of success is drawn around its category's mean.
SPREADS = {
    "cases alike": lambda mean, rng: np.full(50, 1.0) * mean,
    "cases differ": lambda mean, rng: rng.beta(2 * mean, 2 * (1 - mean)),
    "each case all or nothing": lambda mean, rng: (rng.random(50) < mean).astype(float),
}


def runs(chances, rng):
    return [
        Run(
            Item("", state={"ok": bool(rng.random() < chance)}),
            case,
            case.id,
            cost=rng.lognormal(),
            seconds=rng.lognormal(2),
        )
        for case, chance in zip(CASES.values(), chances, strict=True)
        for _ in range(TRIALS)
    ]


def decision(before, after, rng):
    return evaluate(Graders(Release(), Path(), []), runs(after, rng), runs(before, rng), CASES).decision


def scenarios(spread, rng):
    """The first category succeeds 80% of the time and the others 60%, which leaves them room to make up for it."""
    means = np.where(np.arange(50) < 10, 0.8, 0.6)
    before = spread(means, rng)
    gain = before[:10].sum() / (1 - before[10:]).sum()
    collapsed = np.concatenate([np.zeros(10), before[10:] + min(gain, 1) * (1 - before[10:])])
    return decision(before, before, rng), decision(before, collapsed, rng)


def timed(title, folder, records, cases):
    with (folder / "runs.jsonl").open("w") as file:
        for number in range(RUNS):
            file.write(json.dumps(records[number % len(records)] | {"id": str(number), "trial": number}) + "\n")
    command = [sys.executable, "-m", "judgekit", "eval", "--runs", "runs.jsonl", "--cases", str(cases), "--out", "out"]
    _, wall, memory = measured(command, folder)
    print(f"| {title} | {(folder / 'runs.jsonl').stat().st_size / 1e6:.0f} MB | {wall:.1f} s | {memory:,.0f} MB |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=2000)
    parser.add_argument("--runs", type=Path)
    parser.add_argument("--cases", type=Path)
    options = parser.parse_args()
    print(f"| {RUNS:,} runs | File | Wall time | Peak memory |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        expected = {
            "state": {"ok": True},
            "forbidden_tools": ["admin_*"],
            "required_arguments": {"lookup": ["query"]},
            "order": {"first": "lookup", "then": "write"},
            "trajectory": ["lookup"] * 3,
            "max_steps": 9,
        }
        (folder / "cases.yaml").write_text(json.dumps([{"id": n, "expected": expected} for n in range(2500)], indent=1))
        records = [item(n, 3 + n % 8) | {"case_id": n, "state": {"ok": n % 3 > 0}} for n in range(2500)]
        timed("Generated: 2,500 cases, six checks each", folder, records, "cases.yaml")
        if options.runs:
            timed(options.runs.parent.name, folder, [*map(json.loads, options.runs.open())], options.cases.resolve())
    print("\n| Cases | Unchanged: blocked | Unchanged: undecided | Collapse: blocked |\n|---|---|---|---|")
    rng = np.random.default_rng(0)
    for title, spread in SPREADS.items() if options.trials else ():
        same, collapsed = np.array([scenarios(spread, rng) for _ in range(options.trials)]).T
        rates = [np.mean(same == "blocked"), np.mean(same == "undecided"), np.mean(collapsed == "blocked")]
        print(f"| {title} | {' | '.join(f'{rate:.1%}' for rate in rates)} |")


if __name__ == "__main__":
    main()
