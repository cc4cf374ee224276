"""An evaluation for the terminal, a page, a pull request and a CI system."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import Any

from rich.console import Console

from judgekit.core.drafts import write_text
from judgekit.core.errors import InputError, counted, listed
from judgekit.core.remedies import Option
from judgekit.formats.tables.writing import write_table
from judgekit.release.checks import FAIL, PASS
from judgekit.release.evaluation import Evaluation
from judgekit.release.failures import Failure
from judgekit.release.grading import Result
from judgekit.release.page import to_html
from judgekit.release.ruling import BLOCKED, PASSES, UNDECIDED
from judgekit.release.runs import RESULTS_FILE, RUNS_FILE, Run
from judgekit.release.tables import metric_tables, particulars, rules_table, ungraded_table
from judgekit.report.content import ReportTable
from judgekit.report.junit import Test, to_junit
from judgekit.report.markdown import MAX_LENGTH, escaped, table_lines
from judgekit.report.terminal import plain_text, rich_table

FAILURES_FILE = "failures.jsonl"

_FORMS = ("report.json", "report.md", "report.html", "junit.xml")
_COLOURS = {PASSES: "green", BLOCKED: "red", UNDECIDED: "yellow"}


def show(found: Evaluation, console: Console) -> None:
    """Print the report."""
    console.print(
        plain_text(found.headline, f"bold {'yellow' if found.qualified else _COLOURS[found.decision]}"), soft_wrap=True
    )
    for line in found.reasons:
        console.print(plain_text(line), soft_wrap=True)
    for label, text in particulars(found):
        console.print(plain_text(f"{label}: {text}", "dim"), soft_wrap=True)
    console.print()
    for table in (rules_table(found), ungraded_table(found, 5), *metric_tables(found)):
        if table.rows:
            console.print(rich_table(table))
    for line in found.advice:
        console.print(plain_text(line), soft_wrap=True)


def insist_on_room(folder: Path, runs: Path | None, baselines: Collection[Path]) -> None:
    """Refuse a folder in which anything but an earlier evaluation's files would be replaced.

    Args:
        runs: The path of the runs, or None if they will be written to the folder. A report never stands beside
            runs that it is not of.
        baselines: The paths of the baselines' runs, for those that have one.
    """
    ours, kept = (folder / RESULTS_FILE).exists(), folder / RUNS_FILE
    own_runs, remedy = (kept.resolve(), folder.resolve()), t"Choose another folder for {Option('out', '')}."
    if runs is None and any(baseline.resolve() in own_runs for baseline in baselines):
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


def run_record(run: Run, failure: str) -> dict[str, Any]:
    """Return what `review` and `promote` need of a line of failures.jsonl."""
    case = run.case and run.case.model_dump(mode="json", exclude_defaults=True)
    return {"run": run.item.row(), "case": case, "failure": failure}


def failure_record(failure: Failure) -> dict[str, Any]:
    """Return a failed run's line of failures.jsonl."""
    located = {"first_wrong_step": failure.first_wrong_step[0] or None, "stage": failure.stage, "modes": failure.modes}
    counts = failure.blocks or failure.result.verdict is FAIL
    return run_record(failure.result.run, failure.title) | located | {"counts": counts}


def to_markdown(found: Evaluation) -> str:
    """Return the report for a pull request, with the first failed runs."""
    hidden = len(found.failures) - len(found.failed)
    first = ReportTable(
        f"{counted(len(found.failures), 'run')} with a failure" + f", {hidden:,} of them in the holdout" * bool(hidden),
        ["Run", "Failure"],
        [[each.result.run.item.id, each.title] for each in found.failed[:20]],
    )
    parts = [f"## Release: {escaped(found.headline)}", "\n".join(f"- {escaped(line)}" for line in found.reasons)]
    parts += [" ".join(escaped(f"{label}: {text}.") for label, text in particulars(found))]
    every = [rules_table(found), ungraded_table(found, 20), *metric_tables(found), first]
    parts += [line for table in every if table.rows for line in table_lines(table)]
    return "\n\n".join(filter(None, [*parts, *map(escaped, found.advice)]))[:MAX_LENGTH] + "\n"


def _junit(found: Evaluation) -> str:
    """Return JUnit XML. A failed run is a failure only if the release is blocked, so CI agrees with the decision."""

    titles = {id(failure.result): failure.title for failure in found.failed}

    def of_run(result: Result) -> Test:
        passed = result.verdict is PASS or not (result.verdict or result.failures)
        mark = None if passed else "failure" if result.verdict is FAIL and found.decision is BLOCKED else "skipped"
        message = titles.get(id(result), result.verdict or "")
        return Test(result.run.category or "runs", result.run.item.id, mark, message)

    marks = {BLOCKED: "failure", UNDECIDED: "error"}
    rules = [Test(rule.layer, rule.name, marks.get(rule.status), found.why(rule)) for rule in found.rules]
    return to_junit({"release": rules, "runs": list(map(of_run, found.new.results))})
