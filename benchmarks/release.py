"""How often the release decision errs on simulated agents and judges, and how long `judgekit eval` takes.

python -m benchmarks.release [speed] [page] [drops] [baselines] [limits] [--trials N] [--runs FILE --cases FILE]

With the files, their runs are copied up to 10,000 and timed as well.
"""

import argparse
import json
import sys
import tempfile
from itertools import product
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd

import judgekit
from benchmarks.judging import measured
from benchmarks.labeling import item
from judgekit.agreement.corrected import bounded_failure_rate
from judgekit.release.cases import Case, Expected
from judgekit.release.evaluation import Evaluation
from judgekit.release.grading import Graders
from judgekit.release.rules import Release
from judgekit.release.ruling import at_most
from judgekit.release.runs import Run
from tests.app_driver import chromium

CASES = {f"c{n}": Case(id=f"c{n}", category=f"k{n // 10}", expected=Expected(state={"ok": True})) for n in range(50)}
TRIALS, RUNS = 4, 10_000

# How each case's own chance is drawn around a mean.
SPREADS = {
    "cases alike": lambda mean, rng: np.full(50, 1.0) * mean,
    "cases differ": lambda mean, rng: rng.beta(2 * mean, 2 * (1 - mean), 50),
    "each case all or nothing": lambda mean, rng: (rng.random(50) < mean).astype(float),
}

# The chance that a judge fails a failure, and a good item. Each has kappa 0.7 on the labelled items.
JUDGES = {"lenient": (0.625, 0.0), "even": (0.868, 0.132), "harsh": (1.0, 0.2045)}
LABELLED_FAILURES = 0.3

CORRECT = {"name": "correct", "kind": "binary", "question": "Is it right?"}
TONE = {"name": "tone", "kind": "ordinal", "question": "How polite?", "levels": [1, 2, 3, 4, 5]}
RUBRIC = judgekit.Rubric.model_validate({"name": "simulated", "dimensions": [CORRECT, TONE]})

LIMITS = (0.02, 0.05, 0.1, 0.3)
SIZES = ((50, 10), (200, 1), (1000, 1), (3000, 1))  # cases, and identical trials of each


def judged(judge, failures, rng):
    """Return whether the simulated judge fails each item."""
    return rng.random(np.shape(failures)) < np.where(failures, *judge)


def certified_accuracies(judge, labels, count, rng):
    """Return the sensitivity and specificity of `count` calibrations that certified the judge, each on new labels."""
    rubric, found = judgekit.Rubric.model_validate({"name": "simulated", "dimensions": [CORRECT]}), []
    while len(found) < count:
        failures = rng.random(labels) < LABELLED_FAILURES
        sheet = pd.DataFrame({"id": range(labels), "length": rng.integers(50, 500, labels)})
        for name, fails in {"human": failures, "judge": judged(judge, failures, rng)}.items():
            sheet[name] = np.where(fails, "fail", "pass")
        result = judgekit.calibrate(sheet, rubric=rubric, human="human", judge="judge").judges["judge"]["correct"]
        if result.status == "certified":
            found.append((result.pass_fail.sensitivity, result.pass_fail.specificity))
    return found


def runs(success, wrong, polite, rng):
    """Return trials with each case's own chance of success, of a wrong answer, and of each point of tone."""
    return [
        Run(
            judgekit.Item("", state={"ok": bool(rng.random() < success[n])}, metadata=(wrong[n], polite[n])),
            case,
            case.id,
            cost=rng.lognormal(),
            seconds=rng.lognormal(2),
        )
        for n, case in enumerate(CASES.values())
        for _ in range(TRIALS)
    ]


def simulated_graders(accuracy, rng):
    """Return graders with a simulated judge of both dimensions, and a limit of 20% on wrong answers."""

    def grade(run):
        wrong, polite = run.metadata
        failed = bool(judged(JUDGES["even"], rng.random() < wrong, rng))
        level = int(np.clip(rng.binomial(4, polite) + rng.binomial(2, 0.5) - 1, 0, 4))
        return {
            "correct": judgekit.Verdict("fail" if failed else "pass", passed=not failed),
            "tone": judgekit.Verdict(level + 1, score=level / 4),
        }

    graders = Graders(Release(), Path(), [])
    graders.release = Release(max_failure_rate={"correct": 0.2})
    graders.dimensions, graders.accuracy = dict(RUBRIC.by_name), {"correct": accuracy, "tone": None}
    named = {"dimensions": tuple(RUBRIC.by_name), "provisional": dict.fromkeys(RUBRIC.by_name, False)}
    graders.judges = [SimpleNamespace(rubric=RUBRIC, certificate=None, grade_many=lambda i: map(grade, i), **named)]
    return graders


def compared(spread, change, accuracies, rng):
    """Return the evaluation of a simulated agent against its baseline, after a change: none, collapse or tone.

    The first category succeeds 80% of the time and the others 60%, which leaves them room to make up for a collapse.
    """
    success, wrong, polite = (spread(mean, rng) for mean in (np.where(np.arange(50) < 10, 0.8, 0.6), 0.2, 0.75))
    old = runs(success, wrong, polite, rng)
    if change == "collapse":
        gain = success[:10].sum() / (1 - success[10:]).sum()
        success = np.concatenate([np.zeros(10), success[10:] + min(gain, 1) * (1 - success[10:])])
    new = runs(success, wrong, polite * (0.8 if change == "tone" else 1), rng)
    return Evaluation.of(simulated_graders(accuracies[rng.integers(len(accuracies))], rng), new, old, CASES)


def limit_decisions(judge, accuracies, rate, limit, size, draws, rng):
    """Return the decisions of a limit on an agent that truly fails at this rate, taking each certificate in turn."""
    (cases, trials), found = size, []
    for draw in range(draws):
        failed = judged(judge, rng.random(cases) < rate, rng)
        counts = trials * np.column_stack([failed, ~failed, np.zeros(cases)])
        risks = Release(max_failure_rate={"correct": limit}).risks
        bounds = bounded_failure_rate(counts, *accuracies[draw % len(accuracies)], risks)
        found.append(at_most(bounds.low, bounds.high, limit).value)
    return np.array(found)


def drops(options):
    print("| Cases | Unchanged: blocked | Undecided, the limit aside | Collapse: blocked | Lower tone: blocked |")
    rng = np.random.default_rng(0)
    accuracies = certified_accuracies(JUDGES["even"], 200, 200, rng)
    for title, spread in SPREADS.items():
        same = [compared(spread, "none", accuracies, rng).rules for _ in range(options.trials)]
        blocked = np.array([any(rule.status == "blocked" for rule in rules) for rules in same])
        doubted = [any(rule.status == "undecided" and not rule.subject for rule in rules) for rules in same]
        rates = [blocked.mean(), np.mean(doubted & ~blocked)]
        for change in ("collapse", "tone"):
            found = (compared(spread, change, accuracies, rng) for _ in range(options.trials // 5))
            rates.append(np.mean([each.decision == "blocked" for each in found]))
        print(f"| {title} | {' | '.join(f'{rate:.1%}' for rate in rates)} |", flush=True)


def limit_row(title, labels, trials):
    """Return the table's row for one judge, certified on this many labels."""
    rng, judge, cells = np.random.default_rng(labels), JUDGES[title], []
    accuracies = certified_accuracies(judge, labels, trials // 4, rng)

    def share(decision, times, limit, size):
        return np.mean(limit_decisions(judge, accuracies, times * limit, limit, size, trials // 2, rng) == decision)

    for decision, times in [("pass", 1.01), ("blocked", 0.99)]:
        rates = [share(decision, times, *cell) for cell in product(LIMITS, SIZES)]
        cells.append(f"{max(rates):.1%}, {np.mean(rates):.1%}")
    for decision, times in [("pass", 0.5), ("blocked", 2)]:
        cells.append(", ".join(f"{share(decision, times, limit, (1000, 1)):.0%}" for limit in (0.1, 0.2)))
    return f"| {title}, {labels} | {' | '.join(cells)} |"


def limits(options):
    print("| Judge, labels | Just over, passed: worst cell, mean | Just under, blocked: worst cell, mean |", end=" ")
    print("Half of 10%, 20% passed | Twice 10%, 20% blocked |")
    for title, labels in [("lenient", 100), *product(JUDGES, (200, 600))]:
        print(limit_row(title, labels, options.trials), flush=True)


def timed(title, folder, records, cases):
    with (folder / "runs.jsonl").open("w") as file:
        for number in range(RUNS):
            file.write(json.dumps(records[number % len(records)] | {"id": str(number), "trial": number}) + "\n")
    (folder / "release.yaml").write_text("min_success: 0")  # so that failing cases leave it a pass
    command = [sys.executable, "-m", "judgekit", "eval", "--runs", "runs.jsonl", "--cases", str(cases), "--out", "out"]
    _, wall, memory = measured(command, folder)
    print(f"| {title} | {(folder / 'runs.jsonl').stat().st_size / 1e6:.0f} MB | {wall:.1f} s | {memory:,.0f} MB |")


def speed(options):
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


def page(options):
    """Time the page of 10,000 runs and as many in the baseline, from opening it to its first frame, and a filter."""
    if options.runs:
        records, cases = [*map(json.loads, options.runs.open())], options.cases
    else:
        records = [item(n, 3 + n % 8) | {"case_id": n, "state": {"ok": n % 3 > 0}} for n in range(2500)]
        cases = [{"id": n, "category": f"k{n % 12}", "expected": {"state": {"ok": True}}} for n in range(2500)]
    many = [records[number % len(records)] | {"id": str(number), "trial": number} for number in range(RUNS)]
    frame = "() => new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"
    click = f"async label => {{ const at = performance.now(); label.click(); return await ({frame})() - at }}"
    with tempfile.TemporaryDirectory() as name, chromium() as browser:
        path, rows = judgekit.evaluate(cases=cases, runs=many, baseline=many).save(name), []
        for _ in range(3):
            tab = browser.new_page()
            session = tab.context.new_cdp_session(tab)
            session.send("Performance.enable", {"timeDomain": "threadTicks"})
            tab.goto(path.as_uri())
            opened, busy, filters = tab.evaluate(frame), processor_time(session), []
            for label in [*tab.locator(".totals .select").all()[:4], tab.locator("#failures h2 .select")]:
                before = processor_time(session)
                filters.append((label.evaluate(click), processor_time(session) - before))
            rows.append((opened, busy, *np.max(filters, 0)))
            tab.close()
        print("| Page | Opens in | Processor time | Slowest filter | Processor time |\n" + "|---" * 5 + "|")
        print(f"| {path.stat().st_size / 1e6:.1f} MB |" + "".join(f" {each:,.0f} ms |" for each in np.median(rows, 0)))


def processor_time(session):
    """Return the milliseconds that a page's main thread has worked."""
    metrics = session.send("Performance.getMetrics")["metrics"]
    return 1000 * next(each["value"] for each in metrics if each["name"] == "TaskDuration")


def baselines(options):
    """How often one trial of each case, against several evaluations of the same, is blocked or undecided."""
    print("| Baselines | Success | Unchanged: blocked | Unchanged: undecided | Halved: blocked |\n" + "|---" * 5 + "|")
    rng, graders = np.random.default_rng(0), Graders(Release(), Path(), [])

    def decided(count, mean, factor):
        chances = SPREADS["cases differ"](mean, rng)

        def evaluation(number, share):
            states = ({"ok": bool(rng.random() < share * chance)} for chance in chances)
            made = zip(states, CASES.values(), strict=True)
            return [Run(judgekit.Item("", state=state), case, case.id, evaluation=number) for state, case in made]

        old = [run for number in range(count) for run in evaluation(number, 1)]
        return Evaluation.of(graders, evaluation(0, factor), old, CASES).decision.value

    for count, mean in product((1, 5), (0.2, 0.7)):
        same, fallen = (np.array([decided(count, mean, each) for _ in range(options.trials)]) for each in (1, 0.5))
        shares = (same == "blocked", same == "undecided", fallen == "blocked")
        print(f"| {count} | {mean:.0%} | " + " | ".join(f"{each.mean():.1%}" for each in shares) + " |")


def main():
    parts = {part.__name__: part for part in (speed, page, drops, baselines, limits)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=parts)
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--runs", type=Path)
    parser.add_argument("--cases", type=Path)
    options = parser.parse_args()
    for name in options.parts or parts:
        parts[name](options)


if __name__ == "__main__":
    main()
