"""judgekit import, export and carry-over"""

from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from judgekit.cli.options import AsJson, Columns, Many, Renamed, pairs
from judgekit.cli.output import say
from judgekit.core.errors import counted
lazy from judgekit.project import Project

_TABLES = ("items", "labels", "verdicts")


class Output(StrEnum):
    ITEMS = "items"
    LABELS = "labels"
    VERDICTS = "verdicts"
    NOTES = "notes"


def import_(
    files: Annotated[list[str], Argument(metavar="[items|labels|verdicts] FILE…", help="Files, or folders of them.")],
    human: Annotated[Many, Option(metavar="COLUMN", help="In a wide table, a column of labels. Repeatable.")] = None,
    judge: Annotated[Many, Option(metavar="COLUMN", help="In a wide table, a column of verdicts. Repeatable.")] = None,
    name: Annotated[str | None, Option(help="Whose labels or verdicts they are, if no column says.")] = None,
    column: Columns = None,
    renamed: Renamed = None,
    sample: Annotated[int | None, Option(metavar="N", min=1, help="Take a stratified sample of each file.")] = None,
    redact: Annotated[bool, Option("--redact", help="Mask e-mail addresses, and phone and card numbers.")] = False,
    redact_pattern: Annotated[Many, Option(metavar="REGEX", help="Mask those, and this too. Repeatable.")] = None,
    replace: Annotated[bool, Option("--replace", help="Take the file's word where the project differs.")] = False,
    as_json: AsJson = False,
) -> None:
    """Add files to the project: all of them or nothing.

    It recognises tables (CSV, TSV, xlsx, JSONL, Parquet), OpenAI and Anthropic transcripts, Inspect logs, promptfoo
    results, OpenTelemetry traces, agent events, and the exports of Label Studio, Langfuse, LangSmith, MLflow,
    Phoenix, Braintrust and Argilla.
    """
    what = files.pop(0).lower() if files[0].lower() in _TABLES and (files[1:] or not Path(files[0]).exists()) else ""
    project = Project()
    done = project.import_files(
        files,
        what=what,
        human=human or (),
        judge=judge or (),
        name=name or "",
        columns=pairs("--column", column),
        rename=pairs("--map", renamed),
        sample=sample,
        redact=redact,
        redact_pattern=redact_pattern or (),
        replace=replace,
    )
    if as_json:
        say([], done.to_dict(what))
    else:
        say([*done.lines(), f"Next: {project.status(brief=True).next}"])


def export(
    what: Annotated[
        Output, Argument(metavar="items|labels|verdicts|notes", case_sensitive=False, help="What to write.")
    ],
    file: Annotated[Path, Argument(help="Ending in .csv, .tsv, .xlsx or .jsonl.")],
    history: Annotated[bool, Option("--history", help="Labels: also revised ones, with who and when.")] = False,
    voted: Annotated[bool, Option("--voted", help="Verdicts: a row for each verdict, not each sample.")] = False,
    replace: Annotated[bool, Option("--replace", help="Overwrite the file if it is there.")] = False,
    as_json: AsJson = False,
) -> None:
    """Write the project's items, labels, verdicts, or the experts' flags and notes, to a file."""
    count = Project().export(what, file, history=history, voted=voted, replace=replace)
    say(
        [
            f"Wrote {counted(count, 'row')} to {file}.",
            "Next: open it. It holds the holdout too, so tune no judge on it.",
        ],
        {"rows": count, "file": file} if as_json else None,
    )


def carry_over(
    dimension: Annotated[str, Argument(help="As it is named in the rubric now.")],
    old_name: Annotated[str | None, Option("--from", metavar="NAME", help="Its earlier name.")] = None,
    as_json: AsJson = False,
) -> None:
    """Count a dimension's stale labels again, after an edit that left their meaning alone."""
    done = Project().carry_over(dimension, old_name)
    verdicts = f" and {counted(done.verdicts, 'verdict')}" * bool(done.verdicts)
    lines = [
        f"Carried over {counted(done.labels, 'label')}{verdicts}.",
        f"Still stale, being off today's scale: {done.off_scale:,}." * bool(done.off_scale),
        f"Still stale, having been given to another text: {done.other_text:,}." * bool(done.other_text),
    ]
    say([" ".join(filter(None, lines)), "Next: judgekit calibrate"], asdict(done) if as_json else None)
