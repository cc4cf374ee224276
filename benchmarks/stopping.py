"""When a watched study can stop: how soon fair simulated judges are certified, the forecast, and many variants.

python -m benchmarks.stopping [--trials N] [--only fair|forecast|variants]
"""

import argparse
from dataclasses import replace

import numpy as np

from benchmarks.gate import FAIR, GOOD, UNDER, Cell
from benchmarks.looks import LABELS, LOOKS, among, first_pass
from benchmarks.worlds import Judge, World, sample
from judgekit.calibration.attempts import risk_of
from judgekit.calibration.gate import Outcome, gate
from judgekit.core.scale import Kind

KINDS = (Kind.BINARY, Kind.ORDINAL, Kind.PAIRWISE)
VARIANTS = 10
LONG_LOOKS = np.concatenate([LOOKS, np.geomspace(620, 5200, 45).astype(int)])


def fair_cells():
    for kind in KINDS:
        yield Cell(FAIR, World(kind), Judge(), FAIR)
        yield Cell(GOOD, World(kind), Judge(), GOOD)
        yield Cell(FAIR, World(kind, failures=0.2), Judge(), FAIR)
    yield Cell(f"{FAIR}, longer is better", World(Kind.BINARY, longer_is_better=0.5), Judge(), FAIR)
    yield Cell(f"{FAIR}, unknown on 5%", World(Kind.BINARY), Judge(unknown=0.05), FAIR)
    yield Cell(f"{FAIR}, with a pass mark", World(Kind.ORDINAL, pass_mark=True), Judge(), FAIR)
    yield Cell(FAIR, World(Kind.BINARY, group_size=5), Judge(), FAIR)


def fair(trials):
    print("| Fair judge | By 60 | By 100 | By 200 | Median | Mean |\n|---|---|---|---|---|---|")
    for cell in fair_cells():
        rng = cell.rng(trials)
        labels = np.array([first_pass(sample(cell.world, cell.tuned, LABELS, rng), cell.turn) for _ in range(trials)])
        shares = " | ".join(f"{(labels <= by).mean():.0%}" for by in (60, 100, 200))
        mean = np.minimum(labels, LABELS).mean()
        print(f"| {cell.scenario}: {cell} | {shares} | {np.median(labels):.0f} | {mean:.0f} |", flush=True)


def forecast_trial(kind, rng):
    """Whether the forecast's range held the labels until a decision, or None if there was no range."""
    turn = np.arange(LONG_LOOKS[-1])
    evidence, start = sample(World(kind), Judge(slips=rng.uniform(0, 0.6)), len(turn), rng), rng.choice([30, 60, 100])
    found = gate(among(evidence, turn < start))
    if found.status is not Outcome.INCONCLUSIVE or found.more_labels_range is None:
        return None
    low, high = found.more_labels_range
    last = start + (high or low)
    for labels in [*LONG_LOOKS[(start < LONG_LOOKS) & (last > LONG_LOOKS)], *[last] * (high is not None)]:
        if gate(among(evidence, turn < labels)).status is not Outcome.INCONCLUSIVE:
            return labels - start >= low
    return high is None


def forecast(trials):
    print("| Forecast | Ranges | Held the true number |\n|---|---|---|")
    rng = np.random.default_rng(0)
    for kind in KINDS:
        held = [each for _ in range(trials) if (each := forecast_trial(kind, rng)) is not None]
        print(f"| {kind} | {len(held)} | {np.mean(held):.0%} |", flush=True)


def variants(trials):
    print("| Ten variants just under the bar | One after another | Together |\n|---|---|---|")
    for kind in KINDS:
        cell = Cell("variants", World(kind), Judge(), UNDER)
        rng, passed = cell.rng(trials), np.zeros(2)
        for seed in rng.integers(2**32, size=trials):
            studies = [
                sample(cell.world, cell.tuned, LABELS, np.random.default_rng(seed), rng) for _ in range(VARIANTS)
            ]
            for way, risks in enumerate((map(risk_of, range(VARIANTS)), [risk_of(0, VARIANTS)] * VARIANTS)):
                tried = (replace(study, risk=risk) for study, risk in zip(studies, risks, strict=True))
                passed[way] += any(first_pass(study, cell.turn) <= LABELS for study in tried)
        print(f"| {kind} | {passed[0] / trials:.1%} | {passed[1] / trials:.1%} |", flush=True)


def main():
    parts = {part.__name__: part for part in (fair, forecast, variants)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--only", choices=parts)
    options = parser.parse_args()
    for name, part in parts.items():
        if options.only in (None, name):
            part(options.trials)


if __name__ == "__main__":
    main()
