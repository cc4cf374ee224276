"""judgekit import, export and carry-over"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from judgekit.cli.options import AsJson, Columns, Many, pairs
from judgekit.cli.output import say
from judgekit.cli.progress import shown_progress
from judgekit.core.errors import InputError, counted, listed
lazy from judgekit.formats.config.project import ProjectConfig
lazy from judgekit.formats.reading.headers import Headers
lazy from judgekit.formats.reading.redaction import Redactor
lazy from judgekit.formats.reading.sources import files_in
lazy from judgekit.labeling.overview import export_remarks
lazy from judgekit.project.status import status_of
lazy from judgekit.store import current as contents
lazy from judgekit.store import exporting
lazy from judgekit.store.importing import Options, import_files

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
    renamed: Annotated[
        Many, Option("--map", metavar="NAME=DIMENSION", help="The dimension of a log's score or label. Repeatable.")
    ] = None,
    sample: Annotated[int | None, Option(metavar="N", min=1, help="Take a stratified sample of each file.")] = None,
    redact: Annotated[bool, Option("--redact", help="Mask e-mail addresses, and phone and card numbers.")] = False,
    redact_pattern: Annotated[Many, Option(metavar="REGEX", help="Mask those, and this too. Repeatable.")] = None,
    replace: Annotated[bool, Option("--replace", help="Take the file's word where the project differs.")] = False,
    as_json: AsJson = False,
) -> None:
    """Add files to the project: all of them or nothing.

    It recognises tables (CSV, TSV, xlsx, JSONL, Parquet), OpenAI and Anthropic transcripts, Inspect logs, promptfoo
    results, OpenTelemetry traces, agent events and Label Studio exports.
    """
    what = files.pop(0).lower() if files[0].lower() in _TABLES and (files[1:] or not Path(files[0]).exists()) else ""
    if (human and what == "verdicts") or (judge and what == "labels") or (what == "items" and (human or judge or name)):
        raise InputError(
            "--human is for labels, --judge for verdicts, and --name for either. For all that a sheet "
            f"holds, leave out the word {what}."
        )
    if not (sources := [file for given in files for file in files_in(given)]):
        raise InputError(f"There is no file to import{f' in {listed(files)}' if files else ''}.")
    project = ProjectConfig.at()
    with project.store() as store, shown_progress() as progress:
        options = Options(
            what,
            Headers(pairs("--column", column)),
            human=human or (),
            judge=judge or (),
            name=name or "",
            renamed=pairs("--map", renamed),
            replace=replace,
            sample=sample,
            redactor=Redactor(redact_pattern or ()) if redact or redact_pattern else None,
            progress=progress,
        )
        done = import_files(project, store, sources, options)
        lines = [*done.lines(), f"Next: {status_of(project, store).next}"]
    say(lines, done.to_dict(what) if as_json else None)


def export(
    what: Annotated[Output, Argument(metavar="items|labels|verdicts|notes", case_sensitive=False)],
    file: Annotated[Path, Argument(help="Ending in .csv, .tsv, .xlsx or .jsonl.")],
    history: Annotated[bool, Option("--history", help="Labels: also revised ones, with who and when.")] = False,
    voted: Annotated[bool, Option("--voted", help="Verdicts: a row for each verdict, not each sample.")] = False,
    as_json: AsJson = False,
) -> None:
    """Write the project's items, labels, verdicts, or the experts' flags and notes, to a file."""
    if (history and what is not Output.LABELS) or (voted and what is not Output.VERDICTS):
        raise InputError("--history is for labels, and --voted for verdicts.")
    project = ProjectConfig.at()
    with project.store() as store:
        if what is Output.ITEMS:
            count = exporting.export_items(store, file)
        elif what is Output.LABELS:
            count = exporting.export_labels(project, store, file, history=history)
        elif what is Output.NOTES:
            count = export_remarks(project, store, file)
        else:
            count = exporting.export_verdicts(project, store, file, voted=voted)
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
) -> None:
    """Count a dimension's stale labels again, after an edit that left their meaning alone."""
    project = ProjectConfig.at()
    with project.store() as store:
        carried, off_scale = contents.carry_over(store, project.rubric, dimension, old_name)
    left = f" Still stale, being off today's scale: {off_scale:,}." if off_scale else ""
    say([f"Carried over {counted(carried, 'label')}.{left}", "Next: judgekit calibrate"])
