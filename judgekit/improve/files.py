"""Aligning on a sheet or on files, with the fitted verdicts written to a folder."""

from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path

from judgekit.calibration.study import Study
from judgekit.core.errors import InputError
from judgekit.core.remedies import Advice, Command, Option
from judgekit.core.thresholds import Thresholds
from judgekit.formats.tables.writing import write_table
from judgekit.formats.text import read_bytes
from judgekit.improve.problems import VERDICT_HEADER, verdict_rows
from judgekit.improve.recommend import SUFFIX, align_study
from judgekit.improve.results import Alignment

EVERY, RECOMMENDED = "verdicts.csv", "recommended.csv"


def align_files(study: Study, inputs: Iterable[object], out: Path | None) -> Alignment:
    """Align a study's judges. In `out`, write the recommended judge's verdicts, and those of every fitted one.

    Args:
        inputs: What the study was read from. No file among them is replaced.
    """
    if out:
        _check_folder(out, {Path(each).resolve() for each in inputs if isinstance(each, str | PathLike)})
    found = align_study(study, Thresholds())
    if out:
        recommended = {each.judge: each.aligned for each in found.recommendations}
        for file, judges in ((EVERY, found.judges), (RECOMMENDED, recommended)):
            rows = (row for name, each in judges.items() for row in verdict_rows(study, name, each.fitted))
            write_table(out / file, VERDICT_HEADER, rows)
    return replace(found, next_step=_next_step(study, found, out))


def _next_step(study: Study, found: Alignment, out: Path | None) -> str:
    if not any(each.aligned.helps for each in found.recommendations):
        live = t"In a project, {Command('align')} also tries token probabilities, examples and a rewritten prompt."
        return Advice(t"label more, or improve the judge. {live}")
    if found.recommendation.items == len(study.items):
        steps = t"{Command('init')}, {Command('import', 'FILE')}, {Command('align')} and {Command('calibrate')}"
        return Advice(t"every item was fitted on, so none can certify it. A project holds some out: {steps}.")
    command = Command("calibrate", "", Option("verdicts", str(out / RECOMMENDED)) if out else None)
    return Advice(t"{command}, with the rubric and with labels that were not fitted on.")


def _check_folder(out: Path, inputs: set[Path]) -> None:
    for path, mark in ((out / EVERY, SUFFIX), (out / RECOMMENDED, ",".join(VERDICT_HEADER))):
        given = path.resolve() in inputs
        if path.exists() and (given or mark.encode() not in read_bytes(path)[:10_000]):
            cause = "is one of your inputs" if given else "is there already, and align did not write it"
            raise InputError(f"{path} {cause}.", t"Choose another folder with {Option('out', '')}.")
