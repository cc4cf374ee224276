"""Simulated items, experts and judges, whose true agreement and biases are known."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import ndtr

from judgekit.agreement.ratings import Ratings
from judgekit.calibration.evidence import Evidence, Experts, Facts
from judgekit.core.answers import Answer
from judgekit.core.rubric import Dimension
from judgekit.core.scale import Kind
from judgekit.core.thresholds import Thresholds
from judgekit.judging.voting import across_orders, vote

# Within a group, this is the latent correlation of the items' quality, and also of the judge's slips.
GROUP_CORRELATION = 0.5


@dataclass(frozen=True)
class World:
    kind: Kind
    failures: float = 0.5
    """The share of failing items: of the first class, of pairs that a wins, or of the lowest two of five levels."""
    experts: int = 1
    expert_skill: float = 0.95
    """An expert gives the true value this often, and else guesses. Two experts' kappa is its square."""
    group_size: int = 1
    hard: float = 0.0
    """The share of items on which everyone guesses."""
    longer_is_better: float = 0.0
    """The latent correlation of length and quality."""
    pass_mark: bool = False


@dataclass(frozen=True)
class Judge:
    slips: float = 0.0
    """How often it misses the true value."""
    slip: str = "guess"
    """What it does then: guess; be lenient (give the top value); or be near (one level off)."""
    unknown: float = 0.0
    unknown_on_failures: float = 0.0
    skips_hard: bool = False
    follows_length: float = 0.0
    """How often it grades by length alone. Below zero, it prefers the short."""
    follows_position: float = 0.0
    generous: bool = False
    """Always one level too high."""


@cache
def dimension(kind: Kind, pass_mark: bool) -> Dimension:
    scale = {
        Kind.ORDINAL: {"levels": [0, 1, 2, 3, 4], "pass_at": 2 if pass_mark else None},
        Kind.SCORE: {"range": (-0.5, 4.5), "pass_at": 1.5 if pass_mark else None},
        Kind.NOMINAL: {"levels": ["x", "y", "z"]},
        Kind.PAIRWISE: {"ties": False},
    }
    return Dimension.model_validate({"name": "d", "kind": kind, "question": "?", **scale.get(kind, {})})


def sample(world: World, judge: Judge, n: int, rng: np.random.Generator, judge_rng=None) -> Evidence:
    """Return a study of `n` items. With `judge_rng`, one seed of `rng` gives other judges the same items and labels."""
    rubric, item, group = dimension(world.kind, world.pass_mark), np.arange(n), np.arange(n) // world.group_size
    low, high, failing = rubric.scale.low, rubric.scale.high, 2 if rubric.scale.ordered else 1
    levels = len(rubric.scale.levels) or 5
    shares = [world.failures / failing] * failing + [(1 - world.failures) / (levels - failing)] * (levels - failing)

    def latent():
        shared = GROUP_CORRELATION if world.group_size > 1 else 0
        return np.sqrt(shared) * rng.normal(size=n)[group] + np.sqrt(1 - shared) * rng.normal(size=n)

    def value_at(quantile):
        place = np.interp(quantile, np.cumsum([0, *shares]), np.arange(levels + 1))
        return place - 0.5 if world.kind is Kind.SCORE else np.minimum(np.floor(place), levels - 1)

    def sometimes(share):
        return rng.random(n) < share

    quality, hard = latent(), sometimes(world.hard)
    truth, tie = value_at(ndtr(quality)), world.longer_is_better
    length = tie * quality + np.sqrt(1 - tie**2) * rng.normal(size=n)
    labels = [
        np.where(sometimes(world.expert_skill) & ~hard, truth, value_at(rng.random(n))) for _ in range(world.experts)
    ]

    rng = judge_rng or rng
    slipped = {
        "guess": value_at(rng.random(n)),
        "lenient": np.full(n, high),
        "near": np.clip(truth + rng.normal(size=n) * 3 * judge.slips, low, high),
    }[judge.slip]
    said = np.where((ndtr(latent()) < judge.slips) | (judge.slip == "near"), slipped, truth)
    said = np.where(hard, value_at(rng.random(n)), np.minimum(said + judge.generous, high))
    said = np.where(sometimes(abs(judge.follows_length)), np.where(length * judge.follows_length > 0, high, low), said)
    said = said if world.kind is Kind.SCORE else np.round(said)
    silent = sometimes(judge.unknown) | (sometimes(judge.unknown_on_failures) & (truth < failing - 0.5))
    answer = np.where(silent | (hard & judge.skips_hard), Answer.UNKNOWN, Answer.VALUE)

    verdicts, orders = vote(rubric, item, answer, said, n), None
    if world.kind is Kind.PAIRWISE:
        first = sometimes(judge.follows_position)
        orders = tuple(vote(rubric, item, answer, np.where(first, side, said), n) for side in (0.0, 1.0))
        verdicts = across_orders(*orders)
    nobody = Ratings(item[:0], truth[:0], n)
    experts = Experts.of(world.kind, Ratings.of_matrix(np.column_stack(labels)), nobody, group, np.ones(n))
    return Evidence(rubric, Thresholds(), Facts(group, length, length), experts, verdicts, orders)
