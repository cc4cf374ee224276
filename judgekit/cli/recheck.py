"""judgekit recheck"""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit

from judgekit.cli.options import AsJson, MaxCost
from judgekit.cli.output import say
from judgekit.cli.progress import shown_progress
from judgekit.core.errors import InputError
lazy from judgekit.formats.config.project import REPORTS, ProjectConfig
lazy from judgekit.judging.costs import Budget
lazy from judgekit.project import rechecking
lazy from judgekit.report import Report


def recheck(
    judge: Annotated[str | None, Argument(help="[default: every certified judge that judgekit runs]")] = None,
    max_cost: MaxCost = None,
    as_json: AsJson = False,
) -> None:
    """Look for a changed model or changed traffic, and renew or revoke the certificates.

    Exits with 0 if all are renewed, 1 if one is revoked, and 3 if it is undecided.
    """
    project, budget, found, lines = ProjectConfig.at(), Budget(max_cost), {}, []
    certificates = [each for name, each in rechecking.certified_judges(project).items() if judge in (None, name)]
    if not certificates:
        raise InputError(f"There is no certified live judge{f' {judge}' if judge else ''}. First: judgekit calibrate")
    with project.store() as store, shown_progress() as progress:
        for certificate in certificates:
            found[certificate.name], results = rechecking.recheck(project, store, certificate, budget, progress)
            Report(**vars(results)).save(Path(REPORTS, f"recheck-{certificate.name}"))
    for name, each in found.items():
        lines.append(f"{name}: {each.status.upper()}. {each.summary}")
        lines += [
            f"  {one.dimension}, {one.cause}: {one.now} on {one.now.n:,}, certified at {one.certified}"
            for one in each.drifts
        ]
    statuses = {each.status for each in found.values()}
    step = "judgekit label, then recheck again. " * (rechecking.UNDECIDED in statuses)
    lines.append(f"Next: {step}See agreement over time in {REPORTS}/recheck-{certificates[0].name}/report.html")
    say(lines, {"judges": {name: asdict(each) for name, each in found.items()}} if as_json else None)
    raise Exit(1 if rechecking.REVOKED in statuses else 3 if rechecking.UNDECIDED in statuses else 0)
