"""judgekit status"""

import sys
from dataclasses import asdict
from typing import Annotated

from typer import Option

from judgekit.cli.options import AsJson
from judgekit.cli.output import say
from judgekit.core.errors import counted
lazy from judgekit.judging.costs import dollars
lazy from judgekit.labeling.settling import Closeness, Settling
lazy from judgekit.project import Project

_WIDTH = 26


def status(
    brief: Annotated[bool, Option("--brief", help="Leave out how close each judge is, which takes longer.")] = False,
    as_json: AsJson = False,
) -> None:
    """Say where the project stands, how close the labels are to settling each judge, and what to do next."""
    project = Project()
    found, rubric = project.status(brief=brief), project.rubric
    width = max(map(len, [*found.dimensions, *found.judges])) + 2
    lines = [f"{rubric.name}: {counted(found.items, 'item')}", "", "Labels"]
    for name, each in found.dimensions.items():
        counts = f"{counted(each.labels, 'label')} on {counted(each.items, 'item')} ({each.dev:,} in dev)"
        stale = f"; {each.stale:,} stale" if each.stale else ""
        stale += f"; about {each.more:,} more items should settle it" if each.more else ""
        stale += f" ({max(each.minutes, 1):,.0f} min)" if each.minutes else ""
        who = counted(each.annotators, "annotator")
        gone = "" if name in rubric.by_name else ", and no longer in the rubric"
        lines.append(f"  {name:{width}}{f'{counts}, from {who}' if each.labels else 'none'}{stale}{gone}")
    lines += ["", "Judges"] if found.judges else []
    for name, judge in found.judges.items():
        used = [counted(judge.samples, "sample") if judge.samples else "", dollars(judge.cost) if judge.cost else ""]
        lines.append(f"  {name:{width}}{', '.join(filter(None, [judge.source, *used]))}: {judge.summary}")
    lines += _settling(found.settling) if found.settling else []
    say([*lines, "", f"Next: {found.next}"], asdict(found) if as_json else None)


def _settling(found: Settling) -> list[str]:
    marks = "·─┊┼●" if (sys.stdout.encoding or "").lower().startswith("utf") else ".-|+o"
    lines = ["", f"Is it settled? (agreement from 0 to 1; {marks[2]} is the threshold)"]
    for judge, by_dimension in found.judges.items():
        for name, each in by_dimension.items():
            lines += [
                f"  {judge} on {name}: {each.state.upper()}",
                f"    {_picture(each, marks)}  {each.reading}; {each.forecast}",
                f"    {each.summary}",
            ]
    return [*lines, *(f"  {notice}" for notice in found.notices), "", found.summary]


def _picture(each: Closeness, marks: str) -> str:
    def column(point: float) -> int:
        return round(min(max(point, 0), 1) * (_WIDTH - 1))

    blank, inside, threshold, crossed, value = list(marks)
    drawn = {column(each.threshold): threshold}
    if each.value is not None and each.low is not None and each.high is not None:
        drawn |= {at: crossed if at in drawn else inside for at in range(column(each.low), column(each.high) + 1)}
        drawn[column(each.value)] = value
    return "".join(drawn.get(at, blank) for at in range(_WIDTH))
