"""Copies are one piece of evidence: items with the same text, and a column of labels under two names."""

from collections.abc import Hashable, Sequence

lazy import numpy as np
lazy import pandas as pd

from judgekit.core.digest import as_json
from judgekit.core.item import Item
lazy from judgekit.agreement.estimate import Ints

# Two people seldom agree on every one of this many items. Where they do, the second adds nothing to the first.
MIN_COPIED = 20


def text_key(item: Item) -> Hashable:
    """Return a value that is equal for items that a grader cannot tell apart, or None if the text is not known.

    A pair is the same item in either order.
    """
    if not item.gradable:
        return None
    pair = sorted(((item.output_a or "").strip(), (item.output_b or "").strip())) if item.is_pair else ()
    rest = as_json([item.messages, item.state]) if item.messages or item.state is not None else ""
    return _trimmed(item.input), _trimmed(item.output), item.reference, item.context, rest, *pair


def _trimmed(text: str | None) -> str | None:
    return text and text.strip()


def group_names(items: Sequence[Item]) -> tuple[list[str], dict[int, int]]:
    """Return each item's group, and for each item that repeats an earlier one's text, the position of that one.

    Groups that share a text are one, under the first of their names in alphabetical order.
    """
    names = [item.group or item.id for item in items]
    first: dict[Hashable, int] = {}
    joined: dict[str, str] = {}

    def root(name: str) -> str:
        while name in joined:
            joined[name] = joined.get(joined[name], joined[name])  # halving the path keeps long chains quick
            name = joined[name]
        return name

    copies = {}
    for at, key in enumerate(map(text_key, items)):
        if key is not None and (original := first.setdefault(key, at)) != at:
            copies[at] = original
            one, other = sorted((root(names[original]), root(names[at])))
            if one != other:
                joined[other] = one
    return (list(map(root, names)) if joined else names), copies


def group_numbers(names: Sequence[str]) -> Ints:
    """Return a number for each group, by a hash of its name, so that the order of rows cannot move an interval."""
    return np.unique(pd.util.hash_array(np.array(names, object), categorize=False), return_inverse=True)[1]


def copied_annotators(labels: pd.DataFrame) -> dict[str, str]:
    """Return each annotator whose every label on one dimension is also another's, with that other.

    Labels that were given in the app are known to be an expert's own.
    """
    annotator, names = pd.factorize(labels["annotator"], sort=True)
    if len(names) < 2:
        return {}
    value, values = pd.factorize(labels["value"], use_na_sentinel=False)
    said = labels["item"].to_numpy() * len(values) + value
    _, each, times = np.unique(said, return_inverse=True, return_counts=True)
    if np.bincount(annotator, times[each] == 1).all():  # as is usual, each has a label that is nobody else's
        return {}
    rows = pd.DataFrame({"who": annotator, "said": said})
    in_app = np.bincount(annotator, labels["in_app"].to_numpy()) > 0
    first_few = rows[~in_app[annotator]].groupby("who").head(MIN_COPIED)
    shared = first_few.merge(rows[rows["said"].isin(first_few["said"])], on="said")[["who_x", "who_y"]].value_counts()
    rows_of = rows.groupby("who").indices
    copies: dict[int, int] = {}
    for copy, original in sorted(shared.index[shared >= MIN_COPIED], key=lambda pair: (-pair[0], pair[1])):
        open_ = copy != original and copy not in copies and original not in copies
        if open_ and np.isin(said[rows_of[copy]], said[rows_of[original]]).all():
            copies[copy] = original
    return {names[copy]: names[original] for copy, original in copies.items()}
