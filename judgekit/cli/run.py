"""judgekit run"""

import os
from dataclasses import asdict
from itertools import starmap
from typing import Annotated

from typer import Argument, Option

from judgekit.cli.options import AsJson, MaxCost
from judgekit.cli.output import say
from judgekit.cli.progress import shown_progress
from judgekit.core.errors import InputError, counted
lazy from judgekit.formats.config.project import SETTINGS, ProjectConfig
lazy from judgekit.judging.costs import Budget, dollars
lazy from judgekit.judging.runner import RunSummary, prices_for
lazy from judgekit.project import running
lazy from judgekit.project.running import CostEstimate


def run(
    judge: Annotated[str | None, Argument(help="[default: every judge in judgekit.yaml]")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Estimate requests and cost, and send nothing.")] = False,
    max_cost: MaxCost = None,
    batch: Annotated[bool, Option("--batch", help="Use the Batch API: half the price, up to a day or two.")] = False,
    no_wait: Annotated[bool, Option("--no-wait", help="With --batch: submit and collect, but do not wait.")] = False,
    abandon: Annotated[bool, Option("--abandon-batches", help="First give up on batches that are open.")] = False,
    as_json: AsJson = False,
) -> None:
    """Grade the project's items, reusing stored samples. Stop it at any time: nothing that arrived is lost."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # voting needs no more, and idle ones spin

    if no_wait and not batch:
        raise InputError("--no-wait goes with --batch.")
    project, budget = ProjectConfig.at(), Budget(max_cost)
    judges = running.to_run(project, judge)
    if not judges:
        raise InputError(
            f'{SETTINGS} has no judge to run. Add one under judges, such as: luna: {{model: "openai:gpt-6-luna"}}'
        )
    for each in judges:
        prices_for(each, budget)  # refuse before anything is spent
    with project.store() as store:
        if dry_run:
            estimates = {each.name: running.estimate(store, each, budget, batch=batch) for each in judges}
            lines = [
                *starmap(_estimated, estimates.items()),
                "Next: the same without --dry-run. --max-cost USD caps it.",
            ]
            say(lines, {"judges": {name: asdict(found) for name, found in estimates.items()}} if as_json else None)
            return
        for each in judges if abandon else ():
            running.abandon_batches(store, each)
        with shown_progress() as progress:
            tallies = {
                each.name: running.run(project, store, each, budget, progress, batch=batch, wait=not no_wait)
                for each in judges
            }
    lines = [line for name, tally in tallies.items() for line in [_done(name, tally), *tally.notices(name)]]
    if any(tally.open_batches for tally in tallies.values()):
        lines.append("Next: collect them later with: judgekit run --batch")
    elif remedies := [tally.remedy for tally in tallies.values() if tally.remedy]:
        lines.append(f"Next: {' '.join(remedies)} Then: judgekit run")
    else:
        retry = (
            "judgekit run tries the failed samples again; " if any(tally.failed for tally in tallies.values()) else ""
        )
        lines.append(f"Next: {retry}judgekit calibrate, or judgekit export verdicts FILE --voted")
    say(lines, {"judges": {name: vars(tally) for name, tally in tallies.items()}} if as_json else None)


def _estimated(name: str, found: CostEstimate) -> str:
    requests = " to ".join(dict.fromkeys([f"{found.requests:,}", f"{found.requests_at_most:,}"]))
    amounts = [dollars(amount) for amount in (found.cost, found.cost_at_most) if amount is not None]
    cost = f"about {' to '.join(dict.fromkeys(amounts))}, plus any reasoning tokens" if amounts else "at no known price"
    return f"{name}: {counted(found.items, 'item')}, {requests} requests to send, {cost}."


def _done(name: str, tally: RunSummary) -> str:
    parts = [
        f"{counted(tally.items, 'item')} graded",
        f"{tally.failed:,} with a failed sample" if tally.failed else "",
        counted(tally.requests, "new sample"),
        f"{tally.reused:,} reused" if tally.reused else "",
        dollars(tally.cost) if tally.cost else "",
        f"batches still open: {tally.open_batches}" if tally.open_batches else "",
    ]
    return f"{name}: {', '.join(filter(None, parts))}."
