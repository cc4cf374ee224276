"""How often the gate ever certifies a simulated judge just under the threshold, when doubtful items are labelled first.

    python -m benchmarks.doubtful [--trials N]

The labels are binary and balanced, from one faultless expert, with a look every 20 up to 600. The uneven weights are
the danger: a judge can hide its misses among the items that are seldom served.
"""

import argparse
from dataclasses import replace

import numpy as np

from benchmarks.looks import among
from benchmarks.worlds import Judge, World, sample
from judgekit.calibration.checks.agreement import check_agreement
from judgekit.calibration.checks.decision import Status
from judgekit.calibration.gate import Outcome, gate
from judgekit.core.scale import Kind
from judgekit.core.selection import Doubt
from judgekit.sampling.strata import places

POOL, KAPPA = 5000, 0.595
LOOKS = range(20, 601, 20)
CELLS = {  # the chance that an item is doubtful, if the judge is wrong on it and if it is right
    "Doubt marks most misses": (0.7, 0.1),
    "Doubt marks half of the misses": (0.5, 0.3),
    "Doubt says nothing": (0.25, 0.25),
    "The misses are all sure": (0.0, 0.3),
}


def ever_certified(chances, rng):
    evidence = sample(World(Kind.BINARY, expert_skill=1), Judge(), POOL, rng)
    wrong = rng.permutation(POOL) < POOL * (1 - KAPPA) / 2
    said = np.where(wrong, 1 - evidence.experts.reference, evidence.experts.reference)
    evidence = replace(evidence, verdicts=replace(evidence.verdicts, value=said, lowest=said))
    doubtful = (rng.random(POOL) < np.where(wrong, *chances)).astype(int)
    strata = {at: Doubt.MUCH if each else Doubt.NONE for at, each in enumerate(doubtful)}
    turn = np.argsort(np.argsort(places(range(POOL), strata), kind="stable"))
    for labels in LOOKS:
        keep = turn < labels
        weight = (np.bincount(doubtful) / np.bincount(doubtful[keep]))[doubtful]
        seen = among(replace(evidence, experts=replace(evidence.experts, weight=weight)), keep)
        if check_agreement(seen).status is Status.PASS and gate(seen).status is Outcome.CERTIFIED:
            return True
    return False


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=200)
    trials, rng = parser.parse_args().trials, np.random.default_rng(0)
    for title, chances in CELLS.items():
        print(f"| {title} | {np.mean([ever_certified(chances, rng) for _ in range(trials)]):.1%} |", flush=True)


if __name__ == "__main__":
    main()
