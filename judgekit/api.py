"""`judgekit.calibrate` and `judgekit.estimate`: from files or DataFrames to their results."""

import gc
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path

from judgekit.calibration.estimation import Estimates, estimate_study
from judgekit.calibration.run import calibrate_study
from judgekit.core.errors import InputError, quoted, suggestion
from judgekit.core.rubric import Rubric
from judgekit.core.thresholds import Thresholds
from judgekit.formats.config.reader import validated
from judgekit.formats.config.rubric import read_rubric
from judgekit.formats.reading.headers import Headers
from judgekit.formats.reading.sheet import read_sheet
from judgekit.formats.reading.sources import Source
from judgekit.formats.reading.study import read_study
from judgekit.report import Report
lazy from judgekit.formats.config.project import ProjectConfig
lazy from judgekit.store.study import stored_study


@contextmanager
def _no_garbage_collection() -> Iterator[None]:
    """A large study is millions of small objects and no cycles, which each collection would walk again."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


@_no_garbage_collection()
def calibrate(
    sheet: Source | None = None,
    *,
    rubric: Rubric | str | PathLike[str] | None = None,
    labels: Source | None = None,
    verdicts: Source | None = None,
    items: Source | None = None,
    human: str | Sequence[str] = (),
    judge: str | Sequence[str] = (),
    text: str | None = None,
    levels: Sequence[str] = (),
    columns: Mapping[str, str] | None = None,
    gate: Mapping[str, object] | None = None,
    waive: str | Sequence[str] = (),
) -> Report:
    """Measure judges against experts, and decide for each judge and dimension.

    Give a `rubric` with `labels`, `verdicts` and `items`; or one `sheet` with the names of its `human` and
    `judge` columns. Each table is a path or a DataFrame.

    Args:
        text: The column that holds the graded text.
        levels: A sheet's scale from low to high, where it is in words.
        columns: Your own names for columns, by field: `{"value": "Grade"}`.
        gate: Thresholds for every dimension that does not set its own: `{"min_agreement": 0.7}`.
        waive: Checks that do not count towards the outcome. The report says that they were waived.

    Raises:
        InputError: Something cannot be read. The message names the place and the cause.
    """
    human, judge, waive = ([names] if isinstance(names, str) else names for names in (human, judge, waive))
    bars = bars_from(gate, waive)
    headers = Headers({**(columns or {}), **({"output": text} if text else {})})
    if rubric is not None and not isinstance(rubric, Rubric):
        rubric = read_rubric(rubric)
    if levels and rubric is not None:
        raise InputError("Give the scale with --levels or in the rubric, not both.")
    if sheet is not None:
        if any(table is not None for table in (labels, verdicts, items)):
            raise InputError("Give one sheet, or --labels, --verdicts and --items, not both.")
        study = read_sheet(sheet, human, judge, headers, rubric, levels)
    elif rubric is None or (labels is None and verdicts is None):
        raise InputError("Give --rubric, --labels and --verdicts; or one sheet, with --human and --judge.")
    else:
        study = read_study(rubric, labels, verdicts, items, headers, human=human, judge=judge)
    return Report(**vars(calibrate_study(study, bars)))


@_no_garbage_collection()
def estimate(
    project: str | PathLike[str] = ".",
    *,
    rubric: Rubric | str | PathLike[str] | None = None,
    labels: Source | None = None,
    verdicts: Source | None = None,
    items: Source | None = None,
    judge: str | None = None,
    other_items: bool = False,
    columns: Mapping[str, str] | None = None,
) -> Estimates:
    """Each dimension's pass rate, mean or win rate, corrected for the judges' errors, with a 95% interval.

    Give a project's folder, or a `rubric` with `labels`, `verdicts` and perhaps `items`.

    Args:
        judge: Use this one, not all of them together.
        other_items: The labels are from a calibration, not a sample of the items to estimate.
    """
    if all(given is None for given in (rubric, labels, verdicts, items)):
        home = ProjectConfig.at(Path(project))
        with home.store() as store:
            study = stored_study(home, store, judge)
    elif rubric is None or labels is None or verdicts is None:
        raise InputError("Give --rubric, --labels and --verdicts; or none of them, in a project.")
    else:
        rubric = rubric if isinstance(rubric, Rubric) else read_rubric(rubric)
        study = read_study(rubric, labels, verdicts, items, Headers(columns or {}))
        if judge and judge not in (known := study.verdicts["judge"].unique().tolist()):
            raise InputError(f"There are no verdicts of {quoted(judge)}. {suggestion(judge, known)}")
        study = replace(study, verdicts=study.verdicts[study.verdicts["judge"] == judge]) if judge else study
    if study.labels.empty or study.verdicts.empty:
        raise InputError("An estimate takes labels and verdicts. Get them with judgekit label and judgekit run.")
    return estimate_study(study, other_items=other_items)


def bars_from(gate: Mapping[str, object] | None, waive: Sequence[str]) -> Thresholds:
    bars = validated(Thresholds, dict(gate or {}), lambda _: "--gate")
    return bars.overridden_by(validated(Thresholds, {"waive": list(waive)}, lambda _: "--waive"))
