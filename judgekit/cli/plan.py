"""judgekit plan"""

from typing import Annotated

from typer import Argument

from judgekit.cli.options import AsJson
from judgekit.cli.output import say
lazy from judgekit.formats.config.project import ProjectConfig
lazy from judgekit.sampling import planning


def plan(judge: Annotated[str | None, Argument(help="[default: all judges]")] = None, as_json: AsJson = False) -> None:
    """Have the app serve the items that tell most, going by the stored verdicts. Every figure is weighted to match."""
    project = ProjectConfig.at()
    with project.store() as store:
        sizes = planning.plan(project, store, judge)
    lines = [f"{size:8,}  {stratum}" for stratum, size in sorted(sizes.items())]
    say(
        ["The queue now takes more from the smaller of these:", *lines, "Next: judgekit label"],
        {"strata": sizes} if as_json else None,
    )
