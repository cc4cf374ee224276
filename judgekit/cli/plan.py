"""judgekit plan"""

from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option

from judgekit.cli.options import AsJson
from judgekit.cli.output import say
lazy from judgekit.project import Project
lazy from judgekit.sampling.forecast import LabelsNeeded


def plan(
    judge: Annotated[str | None, Argument(help="[default: all judges]")] = None,
    doubtful: Annotated[
        bool, Option("--doubtful", help="For reviewing a judge's work: first the items on which verdicts split.")
    ] = False,
    failure_rate: Annotated[
        float | None, Option(help="The share of items that fail, such as 0.2. [default: from labels or verdicts]")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Say how many labels it typically takes, and have the app serve the items that tell most.

    It goes by the stored verdicts. Every metric is weighted to match.
    """
    found = Project().plan(judge, doubtful=doubtful, failure_rate=failure_rate)
    lines = ["Labels that a judge typically takes to be certified, drawn at random (half of studies take more):"]
    for name, needed in found.labels_needed.items():
        lines += [
            f"  {name}, with {needed.failure_rate:.0%} failures ({needed.source})",
            f"    {', '.join(_labels(kappa, needed) for kappa in needed.by_kappa)}",
        ]
    if not found:
        lines += ["", "The queue is unchanged: no new item has a verdict. To sort it: judgekit run, then judgekit plan"]
    elif doubtful:
        lines += ["", "The queue now serves the doubtful items first, with a few of the others to keep estimates fair:"]
    else:
        lines += ["", "The queue now takes more from the smaller of these:"]
    lines += [f"{size:8,}  {stratum}" for stratum, size in found.items()]
    data = {"strata": found, "labels_needed": {name: asdict(each) for name, each in found.labels_needed.items()}}
    say([*lines, "Next: judgekit label"], data if as_json else None)


def _labels(kappa: float, needed: LabelsNeeded) -> str:
    if labels := needed.by_kappa[kappa]:
        return f"kappa {kappa}: {labels:,}"
    return f"kappa {kappa}: {'over 20,000' if kappa > needed.threshold else 'never, at this threshold'}"
