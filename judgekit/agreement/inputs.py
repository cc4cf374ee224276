"""Check the callers' lists, arrays, Series and DataFrames, and encode them as numbers with bootstrap draws."""

from collections.abc import Hashable, Sequence
from numbers import Real
from typing import Any, NamedTuple, TypedDict

import numpy as np
import pandas as pd

from judgekit.agreement.bootstrap import DRAWS, Bootstrap
from judgekit.agreement.estimate import CONFIDENCE, Floats, Ints
from judgekit.agreement.ratings import coded

MAX_CATEGORIES = 1000

# Up to this many distinct items get a draw each; beyond it, pooling the items is faster.
MAX_PATTERNS = 4000


class BootstrapOptions(TypedDict, total=False):
    """The keyword options that every coefficient takes."""

    levels: Sequence[Hashable] | None
    """The whole scale, low to high. Without it, numbers stand for themselves."""
    groups: Any
    """For each item, its group. Related items are resampled together."""
    sample_weight: Any
    """For each item, its inclusion weight."""
    confidence: float
    draws: int
    seed: int


class RatingTable(NamedTuple):
    """Checked ratings, with `values` as items × raters and NaN for missing."""

    values: Floats
    levels: list[Any]
    bootstrap: Bootstrap
    confidence: float


def columns_of(ratings: Any) -> dict[Hashable, pd.Series[Any]]:
    """Return each rater's values, from an items × raters array or DataFrame, or a mapping of rater to values."""
    frame = pd.DataFrame(ratings, copy=False)
    if frame.shape[1] < 2 or not frame.columns.is_unique:
        raise ValueError("ratings need a row for each item and a column, with its own name, for two raters or more")
    return dict(frame.items())


def prepare(raters: Sequence[Any], options: BootstrapOptions, *, ordered: bool, categorical: bool) -> RatingTable:
    """Encode the raters' values, drop the items with fewer than two, and return them with their draws.

    Args:
        raters: Each rater's values, with an entry for each item.
        options: The caller's keywords.
        ordered: Whether the statistic needs the order of the values.
        categorical: Whether it takes at most `MAX_CATEGORIES` distinct values.

    Raises:
        ValueError: The inputs do not line up, or a value or an option cannot be used.
    """
    if unknown := options.keys() - BootstrapOptions.__annotations__.keys():
        raise TypeError(f"unexpected option {unknown.pop()!r}")
    confidence, draws, seed = (
        options.get("confidence", CONFIDENCE),
        options.get("draws", DRAWS),
        options.get("seed", 0),
    )
    if not 0 < confidence < 1 or draws < 1:
        raise ValueError("confidence must be between 0 and 1, and draws at least 1")
    groups, weights = options.get("groups"), options.get("sample_weight")
    _check_alignment([given for given in (*raters, groups, weights) if given is not None])
    codes, levels, positions = _encode([pd.Series(rater, copy=False) for rater in raters], options, ordered)
    if categorical and len(levels) > MAX_CATEGORIES:
        raise ValueError(
            f"{len(levels):,} distinct values are more than the {MAX_CATEGORIES:,} categories allowed. "
            'For scores use krippendorff_alpha(level="interval") or rank_correlation'
        )
    positions = np.append(positions, np.nan)  # code −1, missing, reads the last entry

    if groups is None and weights is None and (patterns := _patterns(codes, len(levels))):
        rows, counts = patterns
        keep = (rows >= 0).sum(1) >= 2
        bootstrap = Bootstrap.over_patterns(counts[keep], draws=draws, seed=seed)
        return RatingTable(positions[rows[keep]], levels, bootstrap, confidence)

    rows = np.column_stack(codes)
    keep = (rows >= 0).sum(1) >= 2
    group = np.arange(len(rows)) if groups is None else pd.factorize(pd.Series(groups))[0]
    if (group < 0).any():
        raise ValueError("groups has a missing value: give an item that stands alone a group of its own")
    weight = np.ones(len(rows)) if weights is None else np.asarray(weights, float)
    if not (np.isfinite(weight) & (weight > 0)).all():
        raise ValueError("every sample_weight must be a number above 0")
    bootstrap = Bootstrap.over(group[keep], weight[keep], draws=draws, seed=seed)
    return RatingTable(positions[rows[keep]], levels, bootstrap, confidence)


def _check_alignment(columns: list[Any]) -> None:
    if len(lengths := {len(column) for column in columns}) > 1:
        raise ValueError(f"every input needs one entry an item, but their lengths differ: {sorted(lengths)}")
    indexes = [column.index for column in columns if isinstance(column, pd.Series)]
    if not all(index.equals(indexes[0]) for index in indexes[1:]):
        raise ValueError("these Series have different indexes, so their rows may not match. Align them first")


def _encode(
    raters: list[pd.Series[Any]], options: BootstrapOptions, ordered: bool
) -> tuple[list[Ints], list[Any], Floats]:
    """Return each rater's codes (−1 for missing), the levels that they stand for, and each level's position."""
    factors = [pd.factorize(rater) for rater in raters]
    seen = list(dict.fromkeys(value for _, values in factors for value in values.tolist()))
    given = options.get("levels")
    if given is None and isinstance(dtype := raters[0].dtype, pd.CategoricalDtype) and dtype.ordered:
        given = dtype.categories.tolist()
    numeric = all(issubclass(kind, Real | np.bool_) for kind in set(map(type, seen)))
    if given is not None:
        levels = list(given)
        if len(set(levels)) < len(levels):
            raise ValueError("levels names a value twice")
        if strays := set(seen) - set(levels):
            raise ValueError(f"{min(strays, key=str)!r} is not one of the levels {levels}")
    elif numeric:
        levels = sorted(seen)
    elif ordered:
        raise ValueError("these values are not numbers: pass levels=[lowest, …, highest] to give their order")
    else:
        levels = sorted(seen, key=str)
    positions = np.array(levels, float) if ordered and given is None else np.arange(len(levels), dtype=float)
    if not np.isfinite(positions).all():
        raise ValueError("a value is infinite")
    place = {level: code for code, level in enumerate(levels)}
    codes = [np.array([*map(place.__getitem__, values.tolist()), -1])[local] for local, values in factors]
    return codes, levels, positions


def _patterns(codes: list[Ints], levels: int) -> tuple[Ints, Ints] | None:
    """Return the distinct rows of codes and how often each occurs, or None if there are too many."""
    shape = (levels + 1,) * len(codes)
    if len(codes) > 32 or (levels + 1) ** len(codes) > 2**53:
        return None
    key = np.zeros(len(codes[0]))
    for column in codes:
        key *= levels + 1
        key += column + 1
    keys, pattern = coded(key)
    if len(keys) > MAX_PATTERNS:
        return None
    return np.column_stack(np.unravel_index(keys.astype(np.int64), shape)) - 1, np.bincount(pattern)
