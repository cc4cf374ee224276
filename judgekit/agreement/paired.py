"""Whether paired differences lean one way by more than luck."""

import numpy as np

from judgekit.agreement.estimate import Floats

_FLIPS, _AT_A_TIME = 5000, 500


def chance_of_rises(differences: Floats) -> Floats:
    """Return a p-value for a rise in each row of differences (tests × pairs), corrected for testing all the rows.

    A sign-flip permutation test on the largest standardised sum (Westfall and Young, 1993). A pair's sign flips in
    all rows at once, so that rows which overlap are not corrected for twice. Zero stands for no difference, or none.
    """
    moved = differences[:, differences.any(0)]
    scaled = moved / np.maximum(np.linalg.norm(moved, axis=1, keepdims=True), 1e-300)
    observed, rng = scaled.sum(1), np.random.default_rng(0)
    signs = (rng.integers(0, 2, (moved.shape[1], _AT_A_TIME)) * 2.0 - 1 for _ in range(_FLIPS // _AT_A_TIME))
    largest = np.concatenate([(scaled @ flips).max(0, initial=0) for flips in signs])
    result: Floats = (1 + (largest >= observed[:, None] - 1e-9).sum(1)) / (1 + _FLIPS)
    return result
