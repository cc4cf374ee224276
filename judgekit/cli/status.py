"""judgekit status"""

from dataclasses import asdict

from judgekit.cli.options import AsJson
from judgekit.cli.output import say
from judgekit.core.errors import counted
lazy from judgekit.judging.costs import dollars
lazy from judgekit.project import Project


def status(as_json: AsJson = False) -> None:
    """Say where the project stands, and what to do next."""
    project = Project()
    found, rubric = project.status(), project.rubric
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
    say([*lines, "", f"Next: {found.next}"], asdict(found) if as_json else None)
