"""Grading a data set with a loaded judge on a Dask cluster."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import pandas as pd
from distributed import get_client

from judgekit.certificates.judge import Judge
from judgekit.core.errors import InputError
from judgekit.core.item import Item
from judgekit.formats.reading.sources import read_table
from judgekit.judging.costs import CapReached
from judgekit.release.monitoring.verdicts import verdict_table
from judgekit.release.needs import as_judged, judged_parts
from judgekit.release.rules import Release
from judgekit.release.runs import RunHeaders, runs_in


def grade(
    judge: Judge,
    items: Any,
    *,
    max_cost: float | None = None,
    columns: dict[str, str] | None = None,
    redact: bool | Sequence[str] = False,
) -> Any:
    """Return a Dask DataFrame with a row for each verdict on a Dask DataFrame of items. Nothing is graded yet.

    Each of the cluster's threads gets an equal share of the judge's `concurrency`, and each partition a share of
    `max_cost` by its rows. Items that a partition's share does not reach get no row. The judge's project folder must
    be at the same path on every worker.

    Args:
        max_cost: A cap in dollars. Dask grades a partition again if its worker dies, and that is paid on top.
        columns: Your own names for the items' columns, by field: `{"output": "Answer"}`.
        redact: Mask what the judge reads, as `redact` in release.yaml does. A list gives patterns to mask too.

    Raises:
        InputError: There is a cap, and the model's price is not known.
    """
    judge.limited(max_cost)
    threads = max(sum(get_client().nthreads().values()), 1)  # type: ignore[no-untyped-call]
    dollars_a_row = None if max_cost is None else max_cost / max(len(items), 1)
    work = partial(_grade_partition, judge, threads, dollars_a_row, columns or {}, Release(redact=redact))
    return items.map_partitions(work, meta=verdict_table(judge, [], []), clear_divisions=True)


def _grade_partition(
    judge: Judge,
    threads: int,
    dollars_a_row: float | None,
    columns: dict[str, str],
    rules: Release,
    frame: pd.DataFrame,
) -> pd.DataFrame:
    items = _items(judge, frame, RunHeaders(columns), rules) if len(frame) else []
    own = judge.limited(None if dollars_a_row is None else dollars_a_row * len(frame), threads)
    graded, stopped = own.grade_until_stopped(items)
    if stopped and not isinstance(stopped, CapReached):
        raise stopped
    return verdict_table(judge, items, graded)


def _items(judge: Judge, frame: pd.DataFrame, headers: RunHeaders, rules: Release) -> list[Item]:
    """Return a partition's items and their claims, read as `eval` and `monitor` read them."""
    table = headers.combined(read_table(frame, "items", headers.scorer("items")))
    if "id" not in headers.match(table, "items"):
        raise InputError("The items have no id column.", 'Name it: columns={"id": "NAME"}')
    return [item for run in runs_in(table, None, headers) for item in judged_parts(judge, as_judged(run.item, rules))]
