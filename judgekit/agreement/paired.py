"""Whether paired differences lean one way by more than luck."""

import numpy as np

from judgekit.agreement.estimate import Floats

_FLIPS, _AT_A_TIME = 5000, 500


def chance_of_rises(differences: Floats, others: Floats | None = None) -> Floats:
    """Return a p-value for a rise in each row of differences (tests × pairs), corrected for testing all the rows.

    A sign-flip permutation test on the largest standardised sum (Westfall and Young, 1993). A pair's sign flips in
    all rows at once, so that rows which overlap are not corrected for twice. Zero stands for no difference, or none.

    Args:
        others: Where one value is set against the mean of several, the difference is skewed and its sign cannot be
            flipped. These are then the differences with each of the several in the one's place (several × tests ×
            pairs), and one is drawn for each pair. A pair that has fewer ends with NaN.
    """
    choices = np.stack([differences, *([-differences] if others is None else others)])
    choices = choices[..., np.nan_to_num(choices).any((0, 1))]
    available = np.isfinite(choices[:, 0]).sum(0)[:, None]
    spread = np.sqrt(np.nanmean(choices**2, 0).sum(1, keepdims=True))
    scaled, rng = np.nan_to_num(choices) / np.maximum(spread, 1e-300), np.random.default_rng(0)
    draws = ((rng.random((len(available), _AT_A_TIME)) * available).astype(int) for _ in range(_FLIPS // _AT_A_TIME))
    sums = (np.sum([each @ (drawn == at) for at, each in enumerate(scaled)], 0) for drawn in draws)
    largest = np.concatenate([each.max(0, initial=0) for each in sums])
    result: Floats = (1 + (largest >= scaled[0].sum(1)[:, None] - 1e-9).sum(1)) / (1 + _FLIPS)
    return result
