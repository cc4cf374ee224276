"""Stratified labels, aligned judges and rechecks, in simulation.

python -m benchmarks.planning [--trials N]
"""

import argparse
from dataclasses import replace

import numpy as np

from benchmarks.gate import FAIR, UNDER, tune
from benchmarks.looks import LOOKS, among, first_pass
from benchmarks.worlds import Judge, World, sample
from judgekit.agreement.ratings import Ratings
from judgekit.calibration.drift import drops
from judgekit.calibration.evidence import Experts
from judgekit.calibration.gate import Outcome, gate
from judgekit.calibration.ranking import agreement as kappa
from judgekit.core.scale import Kind
from judgekit.improve.fits import Problem
from judgekit.judging.formula import JudgeSamples
from judgekit.sampling.strata import places

POOL, LABELS = 5000, 200


def labelled(evidence, keep):
    experts = evidence.experts
    rows, nobody = keep[experts.ratings.item], Ratings(np.zeros(0, int), np.zeros(0), len(keep))
    ratings = Ratings(experts.ratings.item[rows], experts.ratings.value[rows], len(keep))
    weight = np.ones(len(keep))
    return replace(evidence, experts=Experts.of(evidence.dimension.kind, ratings, nobody, experts.group, weight))


def stratified(evidence, counts):
    """Yield the head of the queue at each length, when the strata are the judge's verdicts."""
    stratum = evidence.verdicts.value.astype(int)
    turn = np.argsort(np.argsort(places(range(len(stratum)), dict(enumerate(map(str, stratum)))), kind="stable"))
    for count in counts:
        keep = turn < count
        weight = (np.bincount(stratum) / np.bincount(stratum[keep]))[stratum[keep]]
        head = among(evidence, keep)
        yield replace(head, experts=replace(head.experts, weight=weight))


def ever_certified(evidence):
    near = (each for each in stratified(evidence, LOOKS) if (each.agreement.low or 0) >= each.bars.min_agreement)
    return any(gate(each).status is Outcome.CERTIFIED for each in near)


def ever_revoked(world, judge, rng):
    """A judge is certified at the first look that passes, and then rechecked 12 times with a look every 20 labels."""
    first, turn = sample(world, judge, 600, rng), np.arange(600)
    certified = kappa(among(first, turn < first_pass(first, turn)))
    for fresh in (sample(world, judge, 200, rng) for _ in range(12)):
        if any(drops([(certified, kappa(among(fresh, turn[:200] < n)))])[0].sure for n in range(20, 201, 20)):
            return True
    return False


def tuned(world, target, **habits):
    return Judge(slips=tune((world, Judge(**habits), target)), **habits)


def aligned_trial(world, judge, rng):
    """The aligned judge's true agreement, and whether it is certified: fitted on 90 labels, and gated on 210 others."""
    evidence, item = sample(world, judge, 20_000, rng), np.arange(20_000)
    said = JudgeSamples.of(evidence.dimension, item, evidence.verdicts.answer, evidence.verdicts.value, len(item))
    fitted = Problem(evidence.dimension, evidence.bars, labelled(evidence, item < 90).experts, [{"j": said}]).best(
        ["j"]
    )
    evidence = replace(evidence, verdicts=fitted.orders[0])
    return kappa(evidence).value, gate(labelled(evidence, (item >= 90) & (item < 300))).status is Outcome.CERTIFIED


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=2000)
    trials, rng = range(parser.parse_args().trials), np.random.default_rng(0)
    print("| Simulation | Result |\n|---|---|")
    rare = World(Kind.BINARY, failures=0.05, expert_skill=1)
    for slip in ("guess", "lenient"):
        fair, poor = (tuned(rare, target, slip=slip) for target in (FAIR, UNDER))
        pools = (sample(rare, fair, POOL, rng) for _ in trials)
        pairs = [
            [kappa(labelled(each, np.arange(POOL) < LABELS)).value, kappa(*stratified(each, [LABELS])).value]
            for each in pools
        ]
        plain, planned = np.nanvar(np.array(pairs, float), 0)
        print(f"| Kappa 0.8 ({slip}). Variance, random over stratified labels | {plain / planned:.2f}× |")
        passed = np.mean([ever_certified(sample(rare, poor, POOL, rng)) for _ in trials])
        print(f"| Just under the bar ({slip}). Ever certified on stratified labels | {passed:.1%} |", flush=True)
    graded = World(Kind.ORDINAL)
    judge = tuned(graded, UNDER, slip="lenient")
    true, passed = np.array(
        [aligned_trial(graded, replace(judge, slips=judge.slips * rng.uniform(1, 1.25)), rng) for _ in trials]
    ).T
    near = (true < 0.6) & (true > 0.58)
    print(f"| Aligned, and truly 0.58 to 0.60 ({near.sum()} of the trials). Certified | {passed[near].mean():.1%} |")
    even = World(Kind.BINARY, expert_skill=1)
    for title, slips in (("from kappa 0.8 to 0.5", 0.5), ("unchanged at 0.8", 0.2)):
        found = [
            drops([tuple(kappa(sample(even, Judge(slips=each), 100, rng)) for each in (0.2, slips))])[0] for _ in trials
        ]
        revoked, held = np.mean([(each.sure, each.suspected) for each in found], 0)
        print(f"| Recheck on 100 balanced items, {title}. Revoked, and not renewed | {revoked:.1%}, {held:.1%} |")
    revoked = np.mean([ever_revoked(even, Judge(slips=0.2), rng) for _ in trials])
    print(f"| Unchanged at 0.8, in 12 watched rechecks. Ever revoked | {revoked:.1%} |")


if __name__ == "__main__":
    main()
