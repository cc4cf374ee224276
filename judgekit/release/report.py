"""An evaluation for the terminal, a page, a pull request and a CI system."""

import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from markupsafe import Markup
from rich.console import Console

from judgekit.core.drafts import write_text
from judgekit.core.errors import InputError, counted, listed
from judgekit.formats.tables.writing import write_table
from judgekit.release.checks import FAIL, PASS
from judgekit.release.decision import BLOCKED, PASSES, UNDECIDED, amount
from judgekit.release.evaluation import Evaluation
from judgekit.release.figures import Figures
from judgekit.release.grading import Result
from judgekit.release.runs import RESULTS_FILE, RUNS_FILE
from judgekit.report.content import ReportTable, reading
from judgekit.report.html import ENVIRONMENT
from judgekit.report.item_view import ITEM_CSS, item_html, step_name
from judgekit.report.junit import Test, to_junit
from judgekit.report.markdown import MAX_LENGTH, escaped, table_lines
from judgekit.report.terminal import plain_text, rich_table

FAILURES_FILE = "failures.jsonl"
TRANSCRIPTS = 200

_WORTH_SAYING = 0.1
_FORMS = ("report.json", "report.md", "report.html", "junit.xml")
_COLOURS = {PASSES: "green", BLOCKED: "red", UNDECIDED: "yellow"}


def headline(found: Evaluation) -> str:
    what = f"{counted(found.new.figures.runs, 'run')} of {counted(found.new.figures.cases, 'case')}"
    return f"{found.decision.upper()}: " + (f"no rule objects to {what}." if found.decision == PASSES else f"{what}.")


def reasons(found: Evaluation) -> list[str]:
    """Where success fell, pass^k did too, and only the table says so."""
    objecting = [rule for rule in found.rules if rule.why]
    said = {(rule.name, rule.status) for rule in objecting}
    kept = [
        rule
        for rule in objecting
        if not (rule.name.startswith("pass^") and (re.sub(r"^\S+", "success", rule.name), rule.status) in said)
    ]
    ordered = sorted(kept, key=lambda rule: rule.status != BLOCKED)
    rates = {name: found.new.figures.rates[name].failure_rate.value or 0 for name in found.unruled}
    lines = [f"{'Blocks' if rule.status == BLOCKED else 'Open'}: {rule.why}." for rule in ordered]
    lines += [
        f"Beware: {judge} was measured with the items' {field}, and no run has one. Name it: --column {field}=NAME"
        for field, judge in found.graders.lacking.items()
    ]
    lines += [
        f"Not counted: {name} fails {share:.0%} of the time, but is in neither required nor max_failure_rate."
        for name, share in rates.items()
        if share > _WORTH_SAYING
    ]
    return list(dict.fromkeys(lines))


def tables(found: Evaluation) -> Iterator[ReportTable]:
    """Old beside new, where there is a baseline."""
    sides = [side.figures for side in (found.old, found.new) if side]
    heads = ["Old", "New"] if found.old else ["Found"]
    rules = [
        [each.layer, each.name, *[each.old, each.new][-len(sides) :], each.limit, each.status] for each in found.rules
    ]

    def percent(value: float | None) -> str:
        return "–" if value is None else f"{value:.1%}"

    def rows(shown: dict[str, Callable[[Figures], str]]) -> list[list[str]]:
        return [row for name, show in shown.items() if set((row := [name, *map(show, sides)])[1:]) != {"–"}]

    def each_of(field: str, title: str, show: Callable[[Any], str]) -> dict[str, Callable[[Figures], str]]:
        def cell(key: object, figures: Figures) -> str:
            return show(getattr(figures, field)[key]) if key in getattr(figures, field) else "–"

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
    conduct: dict[str, Callable[[Figures], str]] = {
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
        ReportTable("Rules", ["Layer", "Rule", *heads, "Limit", "Result"], rules),
        ReportTable("Success, with 90% intervals over cases", ["", *heads], rows(success)),
        ReportTable("Checks, graders and judges", ["", *heads], sorted(rows(rates))),
        ReportTable("Conduct", ["", *heads], rows(conduct)),
    ]
    return (table for table in every if table.rows)


def failure(result: Result) -> str:
    first = result.failures[0]
    return f"{first.name}{f' at step {first.step}' if first.step else ''}{f': {first.reason}' if first.reason else ''}"


def show(found: Evaluation, console: Console) -> None:
    console.print(plain_text(headline(found), f"bold {_COLOURS[found.decision]}"))
    for line in reasons(found):
        console.print(plain_text(line), soft_wrap=True)
    console.print()
    for table in tables(found):
        console.print(rich_table(table))
    for line in found.advice:
        console.print(plain_text(line), soft_wrap=True)


def insist_on_room(folder: Path, runs: Path | None) -> None:
    """Only an earlier evaluation's files are replaced, and a report never stands beside runs that it is not of."""
    ours, kept = (folder / RESULTS_FILE).exists(), folder / RUNS_FILE
    taken = [] if ours else [name for name in (FAILURES_FILE, *_FORMS) if (folder / name).exists()]
    taken += [RUNS_FILE] * (
        kept.exists() and (runs.resolve() not in (kept.resolve(), folder.resolve()) and ours if runs else not ours)
    )
    if taken or folder.is_file():
        raise InputError(
            f"{folder} already holds {listed(taken) or 'something else'}. Choose another folder with --out."
        )


def save(found: Evaluation, folder: Path) -> None:
    failed = found.failed
    write_table(folder / RESULTS_FILE, (), map(found.row, found.new.results))
    write_table(folder / FAILURES_FILE, (), map(_failure_record, failed))
    texts = json.dumps(found.to_dict(), indent=1), _markdown(found, failed), _html(found, failed), _junit(found)
    for name, text in zip(_FORMS, texts, strict=True):
        write_text(folder / name, text)


def _failure_record(result: Result) -> dict[str, Any]:
    case = result.run.case and result.run.case.model_dump(mode="json", exclude_defaults=True)
    return {"run": result.run.item.row(), "case": case, "failure": failure(result)}


def _markdown(found: Evaluation, failed: list[Result]) -> str:
    first = ReportTable(
        f"{counted(len(failed), 'run')} with a failure",
        ["Run", "First failure"],
        [[each.run.item.id, failure(each)] for each in failed[:20]],
    )
    parts = [f"## Release: {escaped(headline(found))}", "\n".join(f"- {escaped(line)}" for line in reasons(found))]
    parts += [line for table in [*tables(found), first] if table.rows for line in table_lines(table)]
    return "\n\n".join(filter(None, [*parts, *map(escaped, found.advice)]))[:MAX_LENGTH] + "\n"


def _html(found: Evaluation, failed: list[Result]) -> str:
    def transcript(result: Result) -> Markup:
        return Markup(item_html(result.run.item, step_name(result.run.item, result.failures[0].step)))

    shown = [(result, failure(result), transcript(result)) for result in failed[:TRANSCRIPTS]]
    words = {
        "headline": headline(found),
        "reasons": reasons(found),
        "tables": tables(found),
        "item_css": Markup(ITEM_CSS),
    }
    return ENVIRONMENT.get_template("release.html").render(found=found, shown=shown, failed=len(failed), **words)


def _junit(found: Evaluation) -> str:
    """A failed run is a failure only if the release is blocked, so that CI agrees with the decision."""

    def of_run(result: Result) -> Test:
        passed = result.verdict == PASS or not (result.verdict or result.failures)
        mark = None if passed else "failure" if result.verdict == FAIL and found.decision == BLOCKED else "skipped"
        message = failure(result) if result.failures and not result.run.hidden else result.verdict
        return Test(result.run.category or "runs", result.run.item.id, mark, message)

    marks = {BLOCKED: "failure", UNDECIDED: "error"}
    rules = [Test(rule.layer, rule.name, marks.get(rule.status), rule.why) for rule in found.rules]
    return to_junit({"release": rules, "runs": list(map(of_run, found.new.results))})
