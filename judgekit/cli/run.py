"""judgekit run"""

import os
from dataclasses import asdict
from itertools import starmap
from typing import Annotated

from typer import Argument, Option

from judgekit.cli.options import AsJson, MaxCost
from judgekit.cli.output import prints_aside, say
from judgekit.core.errors import InputError, counted
lazy from judgekit.judging.costs import dollars
lazy from judgekit.judging.summary import RunSummary
lazy from judgekit.project import Project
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
    if dry_run:
        estimates = Project().dry_run(judge, batch=batch)
        lines = [*starmap(_estimated, estimates.items()), "Next: the same without --dry-run. --max-cost USD caps it."]
        say(lines, {"judges": {name: asdict(found) for name, found in estimates.items()}} if as_json else None)
        return
    with prints_aside():
        summaries = Project().run(judge, max_cost=max_cost, batch=batch, wait=not no_wait, abandon_batches=abandon)
    lines = [line for name, summary in summaries.items() for line in [_done(name, summary), *summary.notices(name)]]
    if any(summary.open_batches for summary in summaries.values()):
        lines.append("Next: collect them later with: judgekit run --batch")
    elif remedies := [summary.remedy for summary in summaries.values() if summary.remedy]:
        lines.append(f"Next: {' '.join(remedies)} Then: judgekit run")
    else:
        retry = (
            "judgekit run tries the failed samples again; "
            if any(summary.failed for summary in summaries.values())
            else ""
        )
        lines.append(f"Next: {retry}judgekit calibrate, or judgekit export verdicts FILE --voted")
    say(lines, {"judges": {name: vars(summary) for name, summary in summaries.items()}} if as_json else None)


def _estimated(name: str, found: CostEstimate) -> str:
    requests = " to ".join(dict.fromkeys([f"{found.requests:,}", f"{found.requests_at_most:,}"]))
    amounts = [dollars(amount) for amount in (found.cost, found.cost_at_most) if amount is not None]
    cost = f"about {' to '.join(dict.fromkeys(amounts))}, plus any reasoning tokens" if amounts else "at no known price"
    return f"{name}: {counted(found.items, 'item')}, {requests} requests to send, {cost}."


def _done(name: str, summary: RunSummary) -> str:
    parts = [
        f"{counted(summary.items, 'item')} graded",
        f"{summary.failed:,} with a failed sample" if summary.failed else "",
        counted(summary.requests, "new sample"),
        f"{summary.reused:,} reused" if summary.reused else "",
        dollars(summary.cost) if summary.cost else "",
        f"batches still open: {summary.open_batches}" if summary.open_batches else "",
    ]
    return f"{name}: {', '.join(filter(None, parts))}."
