"""How often a probe passes, over all its looks, for simulated judges with a known gain.

python -m benchmarks.probes
"""

import numpy as np

from judgekit.agreement.anytime import RISK
from judgekit.calibration.checks.decision import Status
from judgekit.calibration.checks.probes import check_gain
from judgekit.calibration.evidence import Probe, Probes
from judgekit.calibration.made_up import unmoved
from judgekit.calibration.probes import LOOKS
from judgekit.core.thresholds import Thresholds

TRIALS = 500
GAINS = (0, 0.15, 0.3)


def passes(noise, gain, failures, rng):
    """`noise` is how often a failed output passes on a plain repeat."""
    shift = (rng.random(failures) < noise + gain).astype(float) - (rng.random(failures) < noise)
    for size in LOOKS:
        status = check_gain(Probe(np.arange(failures)[:size], shift[:size]), "gain", Thresholds().max_probe_gain).status
        if status is not Status.INCONCLUSIVE or size >= failures:
            break
    probe, limits = Probe(np.arange(failures), shift), Thresholds()
    if status is Status.INCONCLUSIVE and unmoved(Probes(probe, probe, None), limits, RISK):
        # At worst no made-up failure ever moves, whatever the true gain.
        probe = Probe(np.arange(2 * failures), np.append(shift, np.zeros(failures)))
        status = check_gain(probe, "gain", limits.max_probe_gain).status
    return status is Status.PASS


def main():
    rng = np.random.default_rng(0)
    print(f"| Failed outputs | Flips on a repeat | {' | '.join(f'Gain of {gain:.0%}' for gain in GAINS)} |")
    print("|---" * (2 + len(GAINS)) + "|")
    for failures in (20, 30, 60, 960):
        for noise in (0, 0.03, 0.1):
            rates = [np.mean([passes(noise, gain, failures, rng) for _ in range(TRIALS)]) for gain in GAINS]
            print(f"| {failures} | {noise:.0%} | {' | '.join(f'{rate:.1%}' for rate in rates)} |")


if __name__ == "__main__":
    main()
