"""A project's status in words."""

from collections.abc import Iterator

from judgekit.core.errors import counted
from judgekit.core.remedies import Text
lazy from judgekit.judging.costs import dollars
lazy from judgekit.labeling.settling import Closeness, Settling
lazy from judgekit.project.status import ProjectStatus

_WIDTH = 26


def status_lines(found: ProjectStatus, *, only_ascii: bool = False) -> Iterator[Text]:
    """Yield the lines that `judgekit status` prints."""
    width = max(map(len, [*found.dimensions, *found.judges])) + 2
    yield from (f"{found.rubric}: {counted(found.items, 'item')}", "", "Labels")
    for name, each in found.dimensions.items():
        counts = f"{counted(each.labels, 'label')} on {counted(each.items, 'item')} ({each.dev:,} in dev)"
        rest = f"; {each.stale:,} stale" if each.stale else ""
        rest += f"; about {each.more:,} more items should settle it" if each.more else ""
        rest += f" ({max(each.minutes, 1):,.0f} min)" if each.minutes else ""
        rest += "" if each.in_rubric else ", and no longer in the rubric"
        who = counted(each.annotators, "annotator")
        yield f"  {name:{width}}{f'{counts}, from {who}' if each.labels else 'none'}{rest}"
    yield from ("", "Judges") if found.judges else ()
    for name, judge in found.judges.items():
        used = [counted(judge.samples, "sample") if judge.samples else "", dollars(judge.cost) if judge.cost else ""]
        yield t"  {name:{width}}{', '.join(filter(None, [judge.source, *used]))}: {judge.summary}"
    if found.settling:
        yield from _settling(found.settling, ".-|+o" if only_ascii else "·─┊┼●")
    yield from ("", t"Next: {found.next}")


def _settling(found: Settling, marks: str) -> Iterator[Text]:
    yield from ("", f"Is it settled? (agreement from 0 to 1; {marks[2]} is the threshold)")
    for judge, by_dimension in found.judges.items():
        for name, each in by_dimension.items():
            yield f"  {judge} on {name}: {each.state.upper()}"
            yield f"    {_picture(each, marks)}  {each.reading}; {each.forecast}"
            yield t"    {each.summary}"
    yield from (t"  {notice}" for notice in found.notices)
    yield from ("", found.summary)


def _picture(each: Closeness, marks: str) -> str:
    def column(point: float) -> int:
        return round(min(max(point, 0), 1) * (_WIDTH - 1))

    blank, inside, threshold, crossed, value = list(marks)
    drawn = {column(each.threshold): threshold}
    if each.value is not None and each.low is not None and each.high is not None:
        drawn |= {at: crossed if at in drawn else inside for at in range(column(each.low), column(each.high) + 1)}
        drawn[column(each.value)] = value
    return "".join(drawn.get(at, blank) for at in range(_WIDTH))
