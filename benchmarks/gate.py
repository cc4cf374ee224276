"""How often the gate ever certifies simulated judges that it should not, with a look every 5 labels up to 600.

    python -m benchmarks.gate [--trials N] [--again N] [--only TEXT] [--every-look]

Every cell gets `--trials` trials. Among hundreds of cells the worst is worst partly by luck, so each scenario's three
worst, and every cell over 5% by a standard error, are measured afresh with `--again` trials.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # the matrices are small

import argparse
import itertools
import math
import sys
import zlib
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np
from scipy.optimize import brentq

from benchmarks.looks import LABELS, first_pass
from benchmarks.worlds import Judge, World, sample
from judgekit.calibration.checks.agreement import check_agreement
from judgekit.core.scale import Kind

FAILURES = (0.5, 0.2, 0.05)
PANELS = ((1, 0.95), (2, 0.8), (3, 0.9))  # with two experts of kappa 0.64, both routes are at their bars at once
ORDERED = (Kind.ORDINAL, Kind.SCORE)
WITH_LENGTH = tuple(kind for kind in Kind if kind is not Kind.NOMINAL)
POPULATION = 300_000
UNDER, FAIR, GOOD = "just under the bar", "kappa 0.8", "kappa 0.9"
TARGET = 0.05
NO_TARGET = "limit: "  # marks a scenario that measures what the gate cannot do


@dataclass(frozen=True)
class Cell:
    scenario: str
    world: World
    judge: Judge
    tuned_to: str = ""

    def __str__(self):
        world = self.world
        groups = f", groups of {world.group_size}" if world.group_size > 1 else ""
        return f"{world.kind}, {world.failures:.0%} failures, {world.experts} expert(s){groups}"

    @property
    def tuning(self):
        return replace(self.world, group_size=1, longer_is_better=0, pass_mark=False), self.judge, self.tuned_to

    @property
    def tuned(self):
        return replace(self.judge, slips=tune(self.tuning))

    @property
    def turn(self):
        """Each item's place in the order of labeling. Large groups all grow together, and small ones come whole."""
        item, size = np.arange(LABELS), self.world.group_size
        return item if size <= 5 else item % size * (LABELS // size) + item // size

    def rng(self, trials):
        return np.random.default_rng([zlib.crc32(repr(self).encode()), trials])


def grid(scenario, judge, tuned_to="", kinds=Kind, failures=FAILURES, panels=PANELS, groups=(1, 5), **world):
    for kind, share, (experts, skill), size in itertools.product(kinds, failures, panels, groups):
        yield Cell(scenario, World(kind, share, experts, skill, size, **world), judge, tuned_to)


def cells():
    overlap = ((2, 0.95), (3, 0.95))
    yield from grid("just under the bar, slips at random", Judge(), UNDER)
    yield from grid("just under the bar, slips by leniency", Judge(slip="lenient"), UNDER)
    yield from grid("just under the bar, near misses", Judge(slip="near"), UNDER, ORDERED)
    yield from grid("just under the bar, in 5 groups", Judge(), UNDER, groups=[LABELS // 5])
    yield from grid("just under the bar, in 20 groups", Judge(), UNDER, groups=[LABELS // 20])
    yield from grid("just under the bar, guesses where experts tie", Judge(), UNDER, panels=overlap, hard=0.2)
    yield from grid(
        "just under the bar, skips the hardest 15%", Judge(skips_hard=True), UNDER, panels=overlap, hard=0.15
    )
    wordy = partial(grid, judge=Judge(follows_length=0.3), kinds=WITH_LENGTH)
    yield from wordy("follows length on 30%")
    yield from wordy("follows length on 30%, longer is better", longer_is_better=0.5)
    even = partial(wordy, failures=[0.5], panels=PANELS[:1])
    yield from even("follows length on 25%", judge=Judge(follows_length=0.25))
    yield from even(f"{NO_TARGET}follows length on 20%", judge=Judge(follows_length=0.2))
    yield from wordy("prefers the short on 30%", judge=Judge(follows_length=-0.3))
    yield from grid("follows position on 30%", Judge(follows_position=0.3), kinds=[Kind.PAIRWISE])
    yield from grid("unknown on 60% of failures", Judge(unknown_on_failures=0.6), kinds=WITH_LENGTH, pass_mark=True)
    yield from grid("one level too generous", Judge(generous=True), kinds=ORDERED, pass_mark=True)
    yield from grid("unknown on 60% of one nominal level", Judge(unknown_on_failures=0.6), kinds=[Kind.NOMINAL])


@cache
def tune(tuning):
    """The rate of slips that puts a judge's true figures where they are wanted, found on a large population."""
    world, judge, target = tuning

    @cache
    def excess(slips):
        evidence = sample(world, replace(judge, slips=slips), POPULATION, np.random.default_rng(0))
        margins = [measure.figure.value - measure.at_least for measure in check_agreement(evidence).measures]
        if target != UNDER:
            return margins[0] - {FAIR: 0.2, GOOD: 0.3}[target]
        return max(margins[0], min(margins[1:], default=-1)) + 0.01  # the nearer route is 0.01 short

    return brentq(excess, 0, 0.95, xtol=0.002) if target and excess(0) > 0 else 0.0


def certified(cell, trials, every_look=False):
    """The share of trials that ever certify the judge. One that dodges a nominal level must be certified for that."""
    rng, judge, turn, wrong = cell.rng(trials), cell.tuned, cell.turn, 0
    level = "x" if cell.world.kind is Kind.NOMINAL and judge.unknown_on_failures else None
    for _ in range(trials):
        wrong += first_pass(sample(cell.world, judge, LABELS, rng), turn, level, every_look=every_look) <= LABELS
    return wrong / trials


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=300)
    parser.add_argument("--again", type=int, default=3000)
    parser.add_argument("--only", default="", help="run the scenarios whose name holds this text")
    parser.add_argument("--every-look", action="store_true", help="run the gate even at looks far from passing")
    options = parser.parse_args()
    noise = math.sqrt(TARGET * (1 - TARGET) / options.trials)
    chosen, missed = [cell for cell in cells() if options.only in cell.scenario], 0
    print("| Judge | Cells | Certified, mean | Worst cell | Where |\n|---|---|---|---|---|")
    for scenario, group in itertools.groupby(chosen, lambda cell: cell.scenario):
        rates = {cell: certified(cell, options.trials, options.every_look) for cell in group}
        ranked = sorted(rates, key=lambda cell: -rates[cell])
        again = ranked[:3] + [cell for cell in ranked[3:] if rates[cell] > TARGET + noise]
        fresh = {cell: certified(cell, options.again, options.every_look) for cell in again}
        worst = max(fresh, key=fresh.get)
        mean, error = np.mean([*rates.values()]), 2 * math.sqrt(fresh[worst] * (1 - fresh[worst]) / options.again)
        missed += not scenario.startswith(NO_TARGET) and fresh[worst] - TARGET > error
        print(f"| {scenario} | {len(rates)} | {mean:.1%} | {fresh[worst]:.1%} ± {error:.1%} | {worst} |", flush=True)
    sys.exit(f"{missed} scenario(s) miss the target by more than two standard errors." if missed else 0)


if __name__ == "__main__":
    main()
