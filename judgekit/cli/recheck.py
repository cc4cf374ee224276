"""judgekit recheck"""

from dataclasses import asdict
from typing import Annotated

from typer import Argument, Exit

from judgekit.cli.options import AsJson, MaxCost
from judgekit.cli.output import prints_aside, say
lazy from judgekit.formats.config.project import REPORTS
lazy from judgekit.project import Project
lazy from judgekit.project.rechecking import Outcome


def recheck(
    judge: Annotated[str | None, Argument(help="[default: every certified judge that judgekit runs]")] = None,
    max_cost: MaxCost = None,
    as_json: AsJson = False,
) -> None:
    """Look for a changed model or changed traffic, and renew or revoke the certificates.

    Exits with 0 if all are renewed, 1 if one is revoked, and 3 if it is undecided.
    """
    with prints_aside():
        found = Project().recheck(judge, max_cost=max_cost)
    lines = []
    for name, each in found.items():
        lines.append(f"{name}: {each.status.upper()}. {each.summary}")
        lines += [
            f"  {one.dimension}, {one.cause}: {one.now} on {one.now.n:,}, certified at {one.certified}; drop {one.drop}"
            for one in each.drifts
        ]
    statuses = {each.status for each in found.values()}
    step = "judgekit label, then recheck again. " * (Outcome.UNDECIDED in statuses)
    lines.append(f"Next: {step}See agreement over time in {REPORTS}/recheck-{next(iter(found))}/report.html")
    say(lines, {"judges": {name: asdict(each) for name, each in found.items()}} if as_json else None)
    raise Exit(1 if Outcome.REVOKED in statuses else 3 if Outcome.UNDECIDED in statuses else 0)
