"""An evaluation for the terminal, a page, a pull request and a CI system."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from markupsafe import Markup
from rich.console import Console

from judgekit.core.drafts import write_text
from judgekit.core.errors import InputError, counted, listed
from judgekit.core.remedies import Option
from judgekit.formats.tables.writing import write_table
from judgekit.release.checks import FAIL, PASS
from judgekit.release.evaluation import Evaluation
from judgekit.release.grading import Result
from judgekit.release.metrics import Metrics
from judgekit.release.ruling import BLOCKED, PASSES, UNDECIDED, amount
from judgekit.release.runs import RESULTS_FILE, RUNS_FILE
from judgekit.report.content import ReportTable, reading
from judgekit.report.html import ENVIRONMENT
from judgekit.report.item_view import ITEM_CSS, item_html, step_name
from judgekit.report.junit import Test, to_junit
from judgekit.report.markdown import MAX_LENGTH, escaped, table_lines
from judgekit.report.terminal import plain_text, rich_table

FAILURES_FILE = "failures.jsonl"
TRANSCRIPTS = 200

_FORMS = ("report.json", "report.md", "report.html", "junit.xml")
_COLOURS = {PASSES: "green", BLOCKED: "red", UNDECIDED: "yellow"}


def headline(found: Evaluation) -> str:
    """Return the decision in one line."""
    what = f"{counted(found.new.metrics.runs, 'run')} of {counted(found.new.metrics.cases, 'case')}"
    return f"{found.decision.upper()}: " + (f"no rule objects to {what}." if found.decision is PASSES else f"{what}.")


def rules_table(found: Evaluation) -> ReportTable:
    """Return a row for each rule, with the old value beside the new where there is a baseline."""
    heads = ["Old", "New"] if found.old else ["Found"]
    rows = [
        [each.layer, each.name, *[each.old, each.new][-len(heads) :], each.limit, each.status] for each in found.rules
    ]
    return ReportTable("Rules", ["Layer", "Rule", *heads, "Limit", "Result"], rows)


def metric_tables(found: Evaluation) -> Iterator[ReportTable]:
    """Yield the tables of success, failure rates and conduct, old beside new where there is a baseline."""
    sides = [side.metrics for side in (found.old, found.new) if side]
    heads = ["Old", "New"] if found.old else ["Found"]

    def percent(value: float | None) -> str:
        return "–" if value is None else f"{value:.1%}"

    def rows(shown: dict[str, Callable[[Metrics], str]]) -> list[list[str]]:
        return [row for name, show in shown.items() if set((row := [name, *map(show, sides)])[1:]) != {"–"}]

    def each_of(field: str, title: str, show: Callable[[Any], str]) -> dict[str, Callable[[Metrics], str]]:
        def cell(key: object, metrics: Metrics) -> str:
            return show(getattr(metrics, field)[key]) if key in getattr(metrics, field) else "–"

        return {title.format(key): partial(cell, key) for key in getattr(sides[-1], field)}

    share = partial(reading, percent=True)
    success = {"All cases": lambda side: share(side.success)} | each_of("by_category", "{}", share)
    success |= each_of("by_suite", "{} suite", share) if len(sides[-1].by_suite) > 1 else {}
    if len(sides[-1].pass_hat_k) > 1:
        success |= each_of("pass_at_k", "pass@{}", "{:.3f}".format) | each_of("pass_hat_k", "pass^{}", "{:.3f}".format)
    rates = each_of("rates", "{}: failures", lambda rate: share(rate.failure_rate))
    rates |= each_of("rates", "{}: failures, corrected", lambda rate: share(rate.corrected) if rate.corrected else "–")
    rates |= each_of("rates", "{}: mean, from 0 to 1", lambda rate: amount("", rate.mean_score))
    rates |= each_of(
        "rates", "{}: unknown", lambda rate: f"{rate.unknown:,} of {rate.total:,}" if rate.unknown else "–"
    )
    conduct: dict[str, Callable[[Metrics], str]] = {
        "Partial credit": lambda side: percent(side.partial_credit),
        "Steps per success": lambda side: amount("", side.steps_per_success or None),
        "Cost per success": lambda side: amount("cost", side.cost_per_success),
        "Seconds a run": lambda side: amount("seconds", side.seconds),
        "Redundant calls a run": lambda side: amount("", side.redundant_calls),
        "Efficiency (least steps over steps)": lambda side: percent(side.efficiency),
        "Success after a tool error": lambda side: percent(side.recovery),
        "Refusals": lambda side: percent(side.refusal_rate),
        "Escalations": lambda side: percent(side.escalation_rate),
        "Calls with no recording": lambda side: amount("", side.replay_misses or None),
    }
    every = [
        ReportTable("Success, with 90% intervals over cases", ["", *heads], rows(success)),
        ReportTable("Checks, graders and judges", ["", *heads], sorted(rows(rates))),
        ReportTable("Conduct", ["", *heads], rows(conduct)),
    ]
    return (table for table in every if table.rows)


def failure(result: Result) -> str:
    """Return a run's first failure in one line."""
    first = result.failures[0]
    return f"{first.name}{f' at step {first.step}' if first.step else ''}{f': {first.reason}' if first.reason else ''}"


def show(found: Evaluation, console: Console) -> None:
    """Print the report."""
    console.print(plain_text(headline(found), f"bold {_COLOURS[found.decision]}"))
    for line in found.reasons:
        console.print(plain_text(line), soft_wrap=True)
    console.print()
    for table in (rules_table(found), *metric_tables(found)):
        if table.rows:
            console.print(rich_table(table))
    for line in found.advice:
        console.print(plain_text(line), soft_wrap=True)


def insist_on_room(folder: Path, runs: Path | None, baseline: Path | None) -> None:
    """Refuse a folder in which anything but an earlier evaluation's files would be replaced.

    Args:
        runs: The path of the runs, or None if they will be written to the folder. A report never stands beside
            runs that it is not of.
        baseline: The path of the baseline's runs, if they have one.
    """
    ours, kept = (folder / RESULTS_FILE).exists(), folder / RUNS_FILE
    own_runs, remedy = (kept.resolve(), folder.resolve()), t"Choose another folder for {Option('out', '')}."
    if runs is None and baseline and baseline.resolve() in own_runs:
        raise InputError(f"Writing to {folder} would replace the baseline's runs.", remedy)
    taken = [] if ours else [name for name in (FAILURES_FILE, *_FORMS) if (folder / name).exists()]
    taken += [RUNS_FILE] * (kept.exists() and (runs.resolve() not in own_runs and ours if runs else not ours))
    if taken or folder.is_file():
        raise InputError(f"{folder} already holds {listed(taken) or 'something else'}.", remedy)


def save(found: Evaluation, folder: Path, *, with_runs: bool) -> Path:
    """Write the results and each form of the report, and return the path of the page."""
    found.folder = folder
    write_table(folder / RESULTS_FILE, (), map(found.row, found.new.results))
    if with_runs:
        write_table(folder / RUNS_FILE, (), (result.run.item.row() for result in found.new.results))
    write_table(folder / FAILURES_FILE, (), map(failure_record, found.failed))
    texts = json.dumps(found.to_dict(), indent=1), to_markdown(found), to_html(found), _junit(found)
    for name, text in zip(_FORMS, texts, strict=True):
        write_text(folder / name, text)
    return folder / "report.html"


def failure_record(result: Result) -> dict[str, Any]:
    """Return a failed run's line of failures.jsonl."""
    case = result.run.case and result.run.case.model_dump(mode="json", exclude_defaults=True)
    return {"run": result.run.item.row(), "case": case, "failure": failure(result)}


def to_markdown(found: Evaluation) -> str:
    """Return the report for a pull request, with the first failed runs."""
    first = ReportTable(
        f"{counted(len(found.failed), 'run')} with a failure",
        ["Run", "First failure"],
        [[each.run.item.id, failure(each)] for each in found.failed[:20]],
    )
    parts = [f"## Release: {escaped(headline(found))}", "\n".join(f"- {escaped(line)}" for line in found.reasons)]
    every = [rules_table(found), *metric_tables(found), first]
    parts += [line for table in every if table.rows for line in table_lines(table)]
    return "\n\n".join(filter(None, [*parts, *map(escaped, found.advice)]))[:MAX_LENGTH] + "\n"


def to_html(found: Evaluation) -> str:
    """Return the report as one page, with the first failed transcripts and their first wrong step marked."""

    def transcript(result: Result) -> Markup:
        return Markup(item_html(result.run.item, step_name(result.run.item, result.failures[0].step)))

    return ENVIRONMENT.get_template("release.html").render(
        found=found,
        headline=headline(found),
        rules=rules_table(found),
        tables=metric_tables(found),
        shown=[(result, failure(result), transcript(result)) for result in found.failed[:TRANSCRIPTS]],
        failed=len(found.failed),
        item_css=Markup(ITEM_CSS),
    )


def _junit(found: Evaluation) -> str:
    """Return JUnit XML. A failed run is a failure only if the release is blocked, so CI agrees with the decision."""

    def of_run(result: Result) -> Test:
        passed = result.verdict is PASS or not (result.verdict or result.failures)
        mark = None if passed else "failure" if result.verdict is FAIL and found.decision is BLOCKED else "skipped"
        message = failure(result) if result.failures and not result.run.hidden else result.verdict or ""
        return Test(result.run.category or "runs", result.run.item.id, mark, message)

    marks = {BLOCKED: "failure", UNDECIDED: "error"}
    rules = [Test(rule.layer, rule.name, marks.get(rule.status), found.why(rule)) for rule in found.rules]
    return to_junit({"release": rules, "runs": list(map(of_run, found.new.results))})
