"""Calibrating, estimating, aligning and checking on files or DataFrames, with no project."""

import gc
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from judgekit.core.arguments import Names, PathName, several
from judgekit.core.errors import InputError, listed, quoted, suggestion
from judgekit.core.item import Item
from judgekit.core.remedies import Option
from judgekit.core.rubric import Rubric
lazy from judgekit.calibration.estimation import Estimates, estimate_study
lazy from judgekit.calibration.run import calibrate_study
lazy from judgekit.certificates.certificate import Checked
lazy from judgekit.certificates.check import checked
lazy from judgekit.certificates.files import write_certificate
lazy from judgekit.certificates.issue import certify
lazy from judgekit.formats.config.project import SETTINGS, overrides_from
lazy from judgekit.formats.config.rubric import read_rubric
lazy from judgekit.formats.reading.headers import Headers
lazy from judgekit.formats.reading.options import Options
lazy from judgekit.formats.reading.sources import Source, Sources, each_source, read_table
lazy from judgekit.formats.reading.study import StudyBuilder, read_study
lazy from judgekit.improve.files import align_files
lazy from judgekit.improve.results import Alignment
lazy from judgekit.judging.callables import rows_from
lazy from judgekit.project import Project
lazy from judgekit.report import Report
lazy from judgekit.report.progress import shown_progress
lazy from judgekit.report.steps import align_command

type Function = Callable[[Item], Any]

_THREE = t"{Option('rubric', '')}, {Option('labels', '')} and {Option('verdicts', '')}"
_SIDES = t"{Option('human', '')} and {Option('judge', '')}"


@contextmanager
def _no_garbage_collection() -> Iterator[None]:
    """Pause the collector. A large study is millions of small objects and no cycles, which it would walk again."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


@_no_garbage_collection()
def calibrate(
    sheet: Source | None = None,
    *,
    rubric: Rubric | PathName | None = None,
    labels: Sources = None,
    verdicts: Sources = None,
    items: Sources = None,
    human: Names = (),
    judge: str | Function | Sequence[str | Function] = (),
    text: str | None = None,
    levels: Sequence[str] = (),
    columns: Mapping[str, str] | None = None,
    rename: Mapping[str, str] | None = None,
    gate: Mapping[str, object] | None = None,
    waive: Names = (),
    out: PathName | None = None,
) -> Report:
    """Measure judges against experts, and return the decision for each judge and dimension.

    Give a `rubric` with `labels`, `verdicts` and `items`, each a path, a DataFrame or a list of them. Or give one
    `sheet`, with the names of its `human` and `judge` columns. With no judge, only the experts are compared.

    Args:
        judge: Columns of verdicts, or functions. A function is given each labelled item, and returns a value for each
            dimension, or just the value if there is one dimension.
        text: The column that holds the graded text.
        levels: A sheet's scale from low to high, where it is in words; or what its cells mean: `["a=0", "b=1"]`.
        columns: Your own names for columns, by field: `{"value": "Grade"}`.
        rename: The dimension for the name of a column of grades, or of a score or label in a log.
        gate: Thresholds for every dimension that does not set its own: `{"min_agreement": 0.7}`.
        waive: Checks that do not count towards the outcome. The report says that they were waived.
        out: A folder for the report, and for certificates that `judgekit check` reads. Only a `Project` writes
            certificates that can be loaded.

    Raises:
        InputError: Something cannot be read. The message names the place and the cause.
    """
    judges = [judge] if isinstance(judge, str) or callable(judge) else judge
    functions, named = [each for each in judges if callable(each)], [each for each in judges if isinstance(each, str)]
    overrides, headers = overrides_from(gate, several(waive)), _headers(columns, text)
    options = Options("", headers, several(human), named, renamed=rename or {}, levels=levels)
    builder = _read(sheet, rubric, labels, verdicts, items, options)
    study = builder.study()
    if functions:
        labelled = [study.items[at] for at in study.labels["item"].unique()]
        with shown_progress() as progress:
            study = builder.study(rows_from(functions, study.rubric, labelled, {*study.verdicts["judge"]}, progress))
    home = None if out is None or Path(out, SETTINGS).exists() else Path(out)  # a project's certificates are its own
    files = {"rubric": rubric, "labels": labels, "verdicts": verdicts, "items": items}
    again = align_command(
        sheet, **files, human=human, judge=judge, text=text, levels=",".join(map(str, levels)), columns=columns
    )
    report = Report(**vars(replace(calibrate_study(study, overrides), home=home, align_command=again)))
    if out is not None:
        report.save(out)
    if home is not None:
        for name in report.judges:
            write_certificate(certify(report, name), home)
    return report


@_no_garbage_collection()
def estimate(
    project: PathName = ".",
    *,
    rubric: Rubric | PathName | None = None,
    labels: Sources = None,
    verdicts: Sources = None,
    items: Sources = None,
    judge: str | None = None,
    other_items: bool = False,
    columns: Mapping[str, str] | None = None,
    rename: Mapping[str, str] | None = None,
) -> Estimates:
    """Return each dimension's pass rate, mean or win rate, corrected for the judges' errors, with a 95% interval.

    Give a project's folder, or a `rubric` with `labels`, `verdicts` and perhaps `items`.

    Args:
        judge: Use this one, not all of them together.
        other_items: The labels are from a calibration, not a sample of the items to estimate.
    """
    if all(given is None for given in (rubric, labels, verdicts, items)):
        return Project(project).estimate(judge, other_items=other_items)
    if rubric is None or labels is None or verdicts is None:
        raise InputError(t"Give {_THREE}; or none of them, in a project.")
    options = Options(headers=_headers(columns, None), renamed=rename or {})
    study = read_study(_rubric(rubric), labels, verdicts, items, options)
    if judge and judge not in (known := study.verdicts["judge"].unique().tolist()):
        raise InputError(f"There are no verdicts of {quoted(judge)}.", suggestion(judge, known))
    study = replace(study, verdicts=study.verdicts[study.verdicts["judge"] == judge]) if judge else study
    return estimate_study(study, other_items=other_items)


def align(
    sheet: Source | None = None,
    *,
    rubric: Rubric | PathName | None = None,
    labels: Sources = None,
    verdicts: Sources = None,
    items: Sources = None,
    human: Names = (),
    judge: Names = (),
    text: str | None = None,
    levels: Sequence[str] = (),
    columns: Mapping[str, str] | None = None,
    rename: Mapping[str, str] | None = None,
    out: PathName | None = None,
) -> Alignment:
    """Fit recorded judges to the experts' labels, form a jury, and return the one to use with what it gains.

    It reads files or one sheet as `calibrate` does. A judge that gives scores against two labels gets a threshold.

    Args:
        out: A folder for recommended.csv, that judge's verdicts, and verdicts.csv, those of every fitted judge.
            Calibrate them against other labels.
    """
    options = Options("", _headers(columns, text), several(human), several(judge), renamed=rename or {}, levels=levels)
    study = _read(sheet, rubric, labels, verdicts, items, options).study()
    inputs = [sheet, *each_source(labels), *each_source(verdicts), *each_source(items)]
    return align_files(study, inputs, None if out is None else Path(out))


def check(path: PathName, dimensions: Names | None = None) -> Checked:
    """Check that a certificate is current, unchanged, and certified on these dimensions or on all.

    Returns:
        Its `status`, which is "certified" or else the reason why not, and a `refusal` with the cause and the remedy.
    """
    return checked(Path(path), None if dimensions is None else several(dimensions))


def _rubric(given: Rubric | PathName) -> Rubric:
    return given if isinstance(given, Rubric) else read_rubric(given)


def _headers(columns: Mapping[str, str] | None, text: str | None) -> Headers:
    return Headers({**(columns or {}), **({"output": text} if text else {})})


def _read(
    sheet: Source | None,
    rubric: Rubric | PathName | None,
    labels: Sources,
    verdicts: Sources,
    items: Sources,
    options: Options,
) -> StudyBuilder:
    """Read one sheet, or else files."""
    builder, headers = StudyBuilder(_rubric(rubric) if rubric else None), options.headers
    if options.levels and rubric is not None:
        raise InputError(t"Give the scale with {Option('levels', '')} or in the rubric, not both.")
    if sheet is not None:
        if any(table is not None for table in (labels, verdicts, items)):
            raise InputError("Give one sheet, or files of labels, verdicts and items, not both.")
        if not options.human:
            table = read_table(sheet, "sheet", headers.scorer("", (), [*options.human, *options.judge]))
            way_out = (
                t"Name the experts' columns with {Option('human', '')}, and the judges' with {Option('judge', '')}."
            )
            raise InputError(t"{table.source}: {way_out}", f"There are: {listed(filter(None, table.header), 30)}.")
        builder.read(sheet, options)
        headers.check_all_used()
    elif rubric is None or (labels is None and verdicts is None):
        raise InputError(t"Give {_THREE}; or one sheet, with {_SIDES}.")
    else:
        builder.read_files(labels, verdicts, items, options)
    return builder
