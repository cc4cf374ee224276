"""The tables of a release report, which the terminal, the page and the Markdown share."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from judgekit.release.evaluation import Evaluation
from judgekit.release.metrics import Metrics
from judgekit.release.wording import NONE, amount, interval, percent
from judgekit.report.content import ReportTable


def particulars(found: Evaluation) -> list[tuple[str, str]]:
    """Return what was evaluated, against what and when, each with its label."""
    baselines = [("Baseline", str(each)) for each in found.baselines] or [("Baseline", "none")]
    return [("Agent", str(found.agent)), *baselines, ("Date", f"{found.date:%Y-%m-%d %H:%M} UTC")]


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

    def rows(shown: dict[str, Callable[[Metrics], str]]) -> list[list[str]]:
        return [row for name, show in shown.items() if set((row := [name, *map(show, sides)])[1:]) != {NONE}]

    def each_of(field: str, title: str, show: Callable[[Any], str]) -> dict[str, Callable[[Metrics], str]]:
        def cell(key: object, metrics: Metrics) -> str:
            return show(getattr(metrics, field)[key]) if key in getattr(metrics, field) else NONE

        return {title.format(key): partial(cell, key) for key in getattr(sides[-1], field)}

    success = {"All cases": lambda side: interval(side.success)} | each_of("by_category", "{}", interval)
    success |= each_of("by_suite", "{} suite", interval) if len(sides[-1].by_suite) > 1 else {}
    reliability = each_of("pass_at_k", "pass@{0}: any of {0} trials", percent)
    reliability |= each_of("pass_hat_k", "pass^{0}: all of {0} trials", percent)
    of_several = [row for row in rows(reliability) if not row[0].endswith(" 1 trials")]  # of one trial, it is success
    rates = each_of("rates", "{}: failures", lambda rate: interval(rate.failure_rate))
    rates |= each_of("rates", "{}: failures, corrected", lambda rate: interval(rate.corrected))
    rates |= each_of("rates", "{}: mean, from 0 to 1", lambda rate: amount("", rate.mean_score))
    rates |= each_of(
        "rates", "{}: unknown", lambda rate: f"{rate.unknown:,} of {rate.total:,}" if rate.unknown else NONE
    )
    conduct: dict[str, Callable[[Metrics], str]] = {
        "Partial credit": lambda side: percent(side.partial_credit),
        "Steps per success": lambda side: amount("", side.steps_per_success or None),
        "Cost per success": lambda side: amount("cost", side.cost_per_success),
        "Seconds a run": lambda side: amount("seconds", side.seconds),
        "Redundant calls a run": lambda side: amount("", side.redundant_calls),
        "Efficiency (least steps over steps)": lambda side: percent(side.efficiency),
        "Steps with the right tool": lambda side: percent(side.tool_accuracy),
        "Of those, with the right arguments": lambda side: percent(side.argument_accuracy),
        "Success after a tool error": lambda side: percent(side.recovery),
        "Refusals": lambda side: percent(side.refusal_rate),
        "Escalations": lambda side: percent(side.escalation_rate),
        "Calls with no recording": lambda side: amount("", side.replay_misses or None),
    }
    runs = [result.run for side in (found.old, found.new) if side for result in side.results]
    if not any(run.calls for run in runs):
        del conduct["Redundant calls a run"]
    if not any(run.stop_reason or run.item.messages for run in runs):  # nothing could have shown either
        del conduct["Refusals"], conduct["Escalations"]
    every = [
        ReportTable("Success, with 90% intervals over cases", ["", *heads], rows(success)),
        ReportTable("Reliability", ["", *heads], of_several),
        ReportTable("Checks, graders and judges", ["", *heads], sorted(rows(rates))),
        ReportTable("Conduct", ["", *heads], rows(conduct)),
    ]
    return (table for table in every if table.rows)


def ungraded_table(found: Evaluation, most: int) -> ReportTable:
    """Return the first runs on which something is unknown, with why. The holdout's are only counted."""
    rows = [[result.run.item.id, why] for result, why in found.ungraded if not result.run.hidden][:most]
    rest = [[f"and {more:,} more", ""]] if rows and (more := len(found.ungraded) - len(rows)) else []
    return ReportTable("Not graded, or only in part", ["Run", "Why"], rows + rest)
