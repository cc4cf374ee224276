"""`judgekit monitor` on simulated agents: false alarms, how soon a decline is caught, a million runs, and Dask.

python -m benchmarks.monitoring [--trials N] [--only alerts|size|cluster]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import judgekit
from judgekit.release.monitoring.alerts import Watcher
from judgekit.release.monitoring.rows import Row

DAYS, A_DAY, START = 60, 500, 1.8e9
CATEGORIES = np.array(["billing", "booking", "refunds", "search", "travel"])
SUCCESS, STEPS = np.array([0.9, 0.97, 0.9, 0.8, 0.6]), np.array([4, 3, 5, 8, 12])


def traffic(rng, *, days=DAYS, a_day=A_DAY, onset=DAYS, fall=0.0, more_steps=1.0, mix=False, wobble=0.0, sessions=1):
    """Return a row for each simulated run. From day `onset`, refunds fall and take more steps, or the mix changes."""
    day = np.repeat(np.arange(days), a_day)
    case, late = np.arange(len(day)) // sessions, day >= onset
    category = case % 5
    if mix:
        category = np.where(late, rng.choice(5, len(day), p=[0.05, 0.05, 0.1, 0.3, 0.5]), category)
    hit = late & (CATEGORIES[category] == "refunds")
    chance = SUCCESS[category] - fall * hit + wobble * rng.normal(size=days)[day]
    steps = np.ceil(STEPS[category] * rng.lognormal(-0.18, 0.6, len(day)) * np.where(hit, more_steps, 1))
    rare = (rng.random((3, len(day))) < [[0.005], [0.03], [0.1]]).astype(float)
    return pd.DataFrame(Row._field_defaults | {
        "window": day, "category": CATEGORIES[category], "case": case, "names_its_case": False,
        "success": 1.0 * (rng.random(len(day))[case] < chance), "ungraded": 0.0, "steps": steps,
        "cost": steps * rng.lognormal(-5, 1, len(day)), "refused": rare[0],
        "escalated": rare[1], "failed_call": rare[2] > 0,
    })  # fmt: skip


def watching(frame):
    return Watcher(frame, list(map(str, range(frame["window"].max() + 1))), drifts=True)


def alerts_on(frame):
    return watching(frame).alerts()


def alerts(trials):
    rng = np.random.default_rng(0)
    print("| Simulated agent | Any alert in 60 days | A decline is suspected on the last day |\n|---|---|---|")
    steady = {
        "Steady, 500 runs a day": {},
        "Steady, 20 runs a day": {"a_day": 20},
        "Steady, in conversations of 5 runs that fail together": {"sessions": 5},
        "Steady, with success that wobbles by 2 points a day": {"wobble": 0.02},
        "The mix turns to the hard categories on day 30": {"mix": True, "onset": 30},
    }
    for title, how in steady.items():
        watchers = (watching(traffic(rng, **how)) for _ in range(trials))
        alerted, suspected = np.mean([(bool(each.alerts()), bool(each.suspicions())) for each in watchers], 0)
        print(f"| {title} | {alerted:.1%} | {suspected:.1%} |", flush=True)
    print("\n| In one category of 100 runs a day, from a day between 7 and 57 | Caught in 1, 2 and 3 days |\n|---|---|")
    for title, metric, how in (
        ("Success falls from 90% to 70%", "success", {"fall": 0.2}),
        ("Steps rise by 30%", "steps", {"more_steps": 1.3}),
    ):
        waits = []
        for onset in rng.integers(7, 58, trials).tolist():
            frame = traffic(rng, days=onset + 3, onset=onset, **how)
            seen = (days for days in (1, 2, 3) if _caught(frame[frame["window"] < onset + days], metric))
            waits.append(next(seen, 4))
        print(f"| {title} | {', '.join(f'{np.mean(np.array(waits) <= days):.0%}' for days in (1, 2, 3))} |", flush=True)


def _caught(frame, metric):
    return any((each.metric, each.category, each.recovered) == (metric, "refunds", None) for each in alerts_on(frame))


def records(frame):
    """Yield the simulated runs as an agent would log them."""
    for number, row in enumerate(frame.itertuples()):
        call = {"id": "c", "type": "function", "function": {"name": f"look_up_{row.category}", "arguments": "{}"}}
        yield {
            "id": f"r{number}",
            "timestamp": START + 86400 * row.window,
            "category": row.category,
            "steps": row.steps,
            "cost": round(row.cost, 6),
            "stop_reason": "refusal" if row.refused else "escalation" if row.escalated else "done",
            "messages": [
                {"role": "user", "content": f"Please help me with {row.category}, number {number}."},
                {"role": "assistant", "tool_calls": [call]},
                {"role": "tool", "tool_call_id": "c", "content": "Error: busy" if row.failed_call else "Found."},
                {"role": "assistant", "content": "That is done." if row.success else "I am lost."},
            ],
        }


def size(_):
    print("| Runs | Processor time | Peak memory |\n|---|---|---|")
    for runs in (10_000, 100_000, 1_000_000):
        with tempfile.TemporaryDirectory() as name:
            Path(name, "checks.py").write_text("def done(run):\n    return 'done' in run.answer\n")
            Path(name, "release.yaml").write_text("graders: {done: 'checks:done'}\n")
            with Path(name, "runs.jsonl").open("w") as file:
                frame = traffic(np.random.default_rng(0), days=50, a_day=runs // 50)
                file.writelines(json.dumps(each) + "\n" for each in records(frame))
            # A child starts with its parent's peak memory, so a small process stands between.
            command = [
                sys.executable,
                "-c",
                _MEASURED,
                sys.executable,
                "-m",
                "judgekit",
                "monitor",
                "--runs=runs.jsonl",
            ]
            print(f"| {runs:,} | {subprocess.check_output(command, cwd=name, text=True).strip()} |", flush=True)


_MEASURED = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(f"{used.ru_utime + used.ru_stime:.1f} s | {used.ru_maxrss / 1024:,.0f} MB")"""

SLOW = """def grade(item):
    return {"correct": sum(n * n for n in range(200_000)) > 0 and "done" in item.answer}
"""


def cluster(_):
    import dask.dataframe as dd
    from distributed import Client

    from judgekit.integrations.dask import grade

    print("| Processes | 2,000 items |\n|---|---|")
    with tempfile.TemporaryDirectory() as name:
        Path(name, "slow.py").write_text(SLOW)
        Path(name, "rubric.yaml").write_text("name: r\ndimensions: [{name: correct, kind: binary, question: Done}]\n")
        judgekit.Project.create(name).add_judge("slow", function="slow:grade")
        items = pd.DataFrame({"id": f"i{n}", "output": f"{n} is {'done' if n % 3 else 'not'}"} for n in range(2000))
        dd.from_pandas(items, 20).to_parquet(Path(name, "items"))
        judge, found = judgekit.load_uncertified(name, "slow"), []
        for workers in (1, 2):
            with Client(n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None):
                grade(judge, dd.from_pandas(items[:8], 8)).compute()  # every worker imports judgekit
                began = time.perf_counter()
                found.append(grade(judge, dd.read_parquet(Path(name, "items"))).compute())
                print(f"| {workers} | {time.perf_counter() - began:.1f} s |", flush=True)
        pd.testing.assert_frame_equal(*found)


def main():
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    parts = {part.__name__: part for part in (alerts, size, cluster)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=500)
    parser.add_argument("--only", choices=parts)
    options = parser.parse_args()
    for name, part in parts.items():
        if options.only in (None, name):
            part(options.trials)


if __name__ == "__main__":
    main()
