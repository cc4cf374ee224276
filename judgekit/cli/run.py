"""judgekit run"""

import json
import os
from collections.abc import Iterator
from dataclasses import asdict
from itertools import starmap
from typing import Annotated

from typer import Argument, Option

from judgekit.cli.options import AsJson, MaxCost
from judgekit.cli.output import prints_aside, say
from judgekit.core.errors import InputError, counted, shortened
lazy from judgekit.judging.costs import dollars
lazy from judgekit.judging.providers.sdk import types_deferred
lazy from judgekit.judging.summary import RunSummary
lazy from judgekit.project import Project
lazy from judgekit.project.running import CostEstimate
lazy from judgekit.project.trial import Exchange


def run(
    judge: Annotated[str | None, Argument(help="[default: every judge in judgekit.yaml]")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Estimate requests and cost, and send nothing.")] = False,
    try_: Annotated[
        int | None, Option("--try", metavar="N", help="Show the request, the reply and the cost for the first N items.")
    ] = None,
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
    if try_ is not None:
        if dry_run or batch or abandon:
            raise InputError("--try sends a few requests now, so it goes with neither --dry-run nor batches.")
        with prints_aside():
            tried = Project().try_judge(judge, try_, max_cost=max_cost)
        lines = [line for name, exchanges in tried.items() for each in exchanges for line in _shown(name, each)]
        data = {"judges": {name: list(map(asdict, exchanges)) for name, exchanges in tried.items()}}
        failed = any(read.value == "error" for own in tried.values() for each in own for read in each.read_as.values())
        mend = "mend the cause of the error (a reply in another form needs the judge's `reply` setting), and try again"
        step = mend if failed else "if that is as you meant it, judgekit run or judgekit calibrate"
        say([*lines, f"Next: {step}"], data if as_json else None)
        return
    if dry_run:
        estimates = Project().dry_run(judge, batch=batch)
        lines = [*starmap(_estimated, estimates.items()), "Next: the same without --dry-run. --max-cost USD caps it."]
        say(lines, {"judges": {name: asdict(found) for name, found in estimates.items()}} if as_json else None)
        return
    with prints_aside(), types_deferred():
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


def _shown(name: str, exchange: Exchange) -> Iterator[str]:
    """Yield an exchange as lines. The judge's and the item's own text is behind a bar, so it cannot pass for ours."""
    yield f"== {name}, item {shortened(exchange.item)}{', with b shown first' * (exchange.order == 'ba')}"
    if exchange.request:
        fields = dict(exchange.request)
        system = [{"role": "system", "content": fields.pop("system")}] if "system" in fields else []
        messages = [*system, *fields.pop("messages", ())]
        yield f"Request to {exchange.server or 'the function'}: {json.dumps(fields, ensure_ascii=False)}"
        for message in messages:
            content = message["content"]
            yield f"{message['role'].capitalize()} message:"
            yield _barred(content if isinstance(content, str) else "\n\n".join(block["text"] for block in content))
    if exchange.reply:
        yield f"Reply{f' from {shortened(exchange.served_by)}' * bool(exchange.served_by)}:"
        yield _barred(exchange.reply)
    for dimension, read in exchange.read_as.items():
        chances = ", ".join(f"{level} {chance:.1%}" for level, chance in (read.probabilities or {}).items())
        note = shortened(read.explanation, 400) if read.value == "error" else chances
        yield f"Read as: {dimension} = {read.value}{f' ({note})' * bool(note)}"
    parts = [
        "not known" if exchange.cost is None else f"${exchange.cost:.6f}",
        f"{exchange.input_tokens:,} tokens in and {exchange.output_tokens:,} out" if exchange.input_tokens else "",
        "" if exchange.seconds is None else f"{exchange.seconds:.2f} s",
    ]
    yield f"Cost: {', '.join(filter(None, parts))}\n"


def _barred(text: str) -> str:
    return "\n".join(f"  | {line}".rstrip() for line in text.splitlines())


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
