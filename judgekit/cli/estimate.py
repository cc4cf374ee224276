"""judgekit estimate"""

from collections.abc import Iterator
from typing import Annotated

from typer import Argument, Option

from judgekit.cli.options import AsJson, Columns, ItemFiles, LabelFiles, Renamed, RubricFile, VerdictFiles, pairs
from judgekit.cli.output import say
from judgekit.core.errors import counted
lazy from judgekit import api
lazy from judgekit.calibration.estimation import Corrected
lazy from judgekit.report.data import plain


def estimate(
    judge: Annotated[str | None, Argument(help="[default: all judges together]")] = None,
    rubric: RubricFile = None,
    labels: LabelFiles = None,
    verdicts: VerdictFiles = None,
    items: ItemFiles = None,
    other_items: Annotated[
        bool, Option("--other-items", help="The labels are from a calibration: estimate the items that have none.")
    ] = False,
    column: Columns = None,
    renamed: Renamed = None,
    as_json: AsJson = False,
) -> None:
    """A pass rate, mean or win rate, corrected for the judge's errors. In a project, or on files."""
    found = api.estimate(
        rubric=rubric,
        labels=labels,
        verdicts=verdicts,
        items=items,
        judge=judge,
        other_items=other_items,
        columns=pairs("--column", column),
        rename=pairs("--map", renamed),
    )
    lines = [line for name, each in found.estimates.items() for line in _lines(name, each)]
    notes = [
        *found.notices,
        f"Ranges are 95% intervals. {found.assumes}",
        "Next: more labels narrow them: judgekit label",
    ]
    say([*lines, *notes], plain(found) if as_json else None)


def _lines(name: str, found: Corrected) -> Iterator[str]:
    style = "z.3g" if found.quantity.startswith("mean") else "z.1%"

    def reading(value: float | None, low: float | None, high: float | None) -> str:
        return "too few labels" if value is None else f"{value:{style}} ({low:{style}} to {high:{style}})"

    basis = f"on {counted(found.items, 'item')}, from labels on {found.labels:,}"
    figure = f"not known ({found.undefined})" if found.undefined else reading(found.value, found.low, found.high)
    yield f"{name}: {found.quantity} {figure} {basis}"
    if found.uncorrected:
        yield f"  uncorrected: {', '.join(f'{judge} {value:{style}}' for judge, value in found.uncorrected.items())}"
    for title, parts in (("tag", found.tags), ("system", found.systems), ("difference", found.differences)):
        yield from (f"  {title} {part}: {reading(each.value, each.low, each.high)}" for part, each in parts.items())
    yield ""
