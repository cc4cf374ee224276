"""Joining labels, verdicts and items into a study. Files and projects both go through here."""

import re
from collections.abc import Sequence
from heapq import nsmallest
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from judgekit.agreement.estimate import Bools
from judgekit.calibration.copies import copied_annotators, group_names, group_numbers
from judgekit.calibration.study import LABEL_COLUMNS, SCORE_COLUMNS, VERDICT_COLUMNS, Study, table_of
from judgekit.core.answers import Answer, folded, number
from judgekit.core.errors import InputError, counted, listed, quoted
from judgekit.core.item import Item
from judgekit.core.remedies import Option
from judgekit.core.rubric import Rubric
from judgekit.core.scale import RAW_SCORE
from judgekit.core.selection import PICKED, Selection

_MADE_ID = re.compile("[0-9a-f]{12}")


def assemble(
    rubric: Rubric,
    items: Sequence[Item],
    labels: pd.DataFrame,
    verdicts: pd.DataFrame,
    notices: Sequence[str] = (),
    *,
    split: bool = False,
    pooled: bool = False,
) -> Study:
    """Return the study of these tables, joined by `item_id`, with copies counted once.

    An id that `items` lacks is still graded, as an item with no text.
    """
    known = list(items)
    if rubric.has_claims:
        taken = {item.id for item in known}
        whole = (item for item in items if item.claim_of is None)
        known += [claim for item in whole for claim in item.claim_items() if claim.id not in taken]
    parts = [np.fromiter((item.id for item in known), object), *(t["item_id"].to_numpy() for t in (labels, verdicts))]
    codes, ids = pd.factorize(np.concatenate(parts))
    places = np.split(codes, np.cumsum([len(part) for part in parts[:2]]))
    listed_, labelled, graded = (np.bincount(part, minlength=len(ids)) > 0 for part in places)

    notices = list(notices)
    if labelled.any() and graded.any():
        notices += _unmatched(ids, labelled, "labels", graded, "verdicts")
        notices += _unmatched(ids, graded, "verdicts", labelled, "labels")
    if known:
        notices += _unmatched(ids, labelled | graded, "labels or verdicts", listed_, "items")

    known += [Item(id_) for id_ in ids[len(known) :].tolist()]
    (groups, copies), original = group_names(known), None
    if copies:
        original = np.arange(len(known))
        original[[*copies]] = [*copies.values()]
        notices.append(
            f"Items with the same text count as one: {len(copies):,} repeat an earlier item. "
            "If a column tells them apart, name it as the input or the context."
        )
    labels = _without_copies(labels[[*LABEL_COLUMNS][1:]].assign(item=places[1]), notices)
    verdicts = verdicts[[*VERDICT_COLUMNS][1:]].assign(item=places[2])
    if (picked := np.fromiter((PICKED in item.tags for item in known), bool)).any():
        labels["selection"] = labels["selection"].mask(picked[labels["item"]], Selection.HAND)
        verdicts = verdicts[(labelled | ~picked)[verdicts["item"]]].reset_index(drop=True)
    verdicts, scores = _scores_apart(verdicts)
    tables = group_numbers(groups), labels, verdicts
    return Study(rubric, known, *tables, notices, split=split, pooled=pooled, original=original, scores=scores)


def _scores_apart(verdicts: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the verdicts on the scale, and all the samples of each judge on a dimension where it gives raw scores."""
    unread = verdicts["text"][verdicts["answer"] == Answer.ERROR]
    marked = {text: number(text.removeprefix(RAW_SCORE)) for text in unread.unique() if text.startswith(RAW_SCORE)}
    if not (numbers := {text: score for text, score in marked.items() if score is not None}):
        return verdicts, table_of([], SCORE_COLUMNS)
    score = verdicts["text"].map(numbers).astype(float)
    apart = score.notna().groupby([verdicts["dimension"], verdicts["judge"]]).transform("any")
    answer = verdicts["answer"].mask(score.notna(), Answer.VALUE)
    scores = verdicts.assign(score=score.fillna(verdicts["value"]), answer=answer)[[*SCORE_COLUMNS]]
    return verdicts[~apart].reset_index(drop=True), scores[apart].reset_index(drop=True)


def _without_copies(labels: pd.DataFrame, notices: list[str]) -> pd.DataFrame:
    """Return the labels less those that repeat another expert's column, and add a notice for each such expert."""
    own = labels[~labels["stale"] & ~labels["adjudicated"] & (labels["origin"] != "model")]
    copied: dict[tuple[str, str], list[object]] = {}
    for dimension, rows in own.groupby("dimension") if own["annotator"].nunique() > 1 else ():
        for copy, original in copied_annotators(rows).items():
            copied.setdefault((copy, original), []).append(dimension)
            labels = labels.drop(rows.index[rows["annotator"] == copy])
    notices += [
        f"Every label of {copy} on {listed(dimensions)} is also {original}'s, so the two count as one expert."
        for (copy, original), dimensions in copied.items()
    ]
    return labels.reset_index(drop=True)


def _unmatched(ids: NDArray[Any], these: Bools, name: str, those: Bools, other_name: str) -> list[str]:
    """Return a notice of the ids that are among `these` and not `those`. If none matches, that is an error."""
    alone = ids[these & ~those]
    if not alone.size:
        return []

    def loosely(id_: str) -> str | float | None:
        return folded(id_) if number(id_) is None else number(id_)

    spare = {loosely(id_): id_ for id_ in ids[those & ~these][:10_000]}
    twin = next((id_ for id_ in alone[:10_000] if loosely(id_) in spare), None)
    hint = "" if twin is None else f" Ids must match as typed: {quoted(twin)} is not {quoted(spare[loosely(twin)])}."
    examples = listed(nsmallest(6, alone), 5)
    if not (these & those).any():
        theirs = listed(nsmallest(6, ids[those]), 5)
        by_text = t"A file with no ids is matched by its text: give one that has both as {Option('items', '')} too."
        made = any(_MADE_ID.fullmatch(each[0]) for each in (alone, ids[those]))
        cause = f"No id in the {name} ({examples}) is in the {other_name} ({theirs}).{hint}"
        raise InputError(cause, by_text if made else "")
    return [f"Not in the {other_name}: {counted(len(alone), 'id')} of the {name} ({examples}).{hint}"]
