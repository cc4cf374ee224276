"""judgekit plan"""

from typing import Annotated

from typer import Argument

from judgekit.cli.options import AsJson
from judgekit.cli.output import say
lazy from judgekit.project import Project


def plan(judge: Annotated[str | None, Argument(help="[default: all judges]")] = None, as_json: AsJson = False) -> None:
    """Have the app serve the items that tell most, going by the stored verdicts. Every metric is weighted to match."""
    sizes = Project().plan(judge)
    lines = [f"{size:8,}  {stratum}" for stratum, size in sizes.items()]
    say(
        ["The queue now takes more from the smaller of these:", *lines, "Next: judgekit label"],
        {"strata": sizes} if as_json else None,
    )
