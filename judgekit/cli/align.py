"""judgekit align"""

from pathlib import Path
from typing import Annotated

from typer import Option

from judgekit.cli.options import AsJson, Columns, File, MaxCost, pairs
from judgekit.cli.output import say
from judgekit.cli.progress import shown_progress
from judgekit.core.errors import InputError
lazy from judgekit.core.thresholds import Thresholds
lazy from judgekit.formats.config.project import ProjectConfig
lazy from judgekit.formats.config.rubric import read_rubric
lazy from judgekit.formats.reading.headers import Headers
lazy from judgekit.formats.reading.study import read_study
lazy from judgekit.formats.tables.writing import write_table
lazy from judgekit.formats.text import read_bytes
lazy from judgekit.improve.align import align_project
lazy from judgekit.improve.search import SUFFIX, align_study, verdict_rows
lazy from judgekit.judging.costs import Budget


def align(
    rubric: File = None,
    labels: File = None,
    verdicts: File = None,
    items: File = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="With files: for verdicts.csv. [default: aligned]")] = None,
    max_cost: MaxCost = None,
    column: Columns = None,
    as_json: AsJson = False,
) -> None:
    """Fit judges to the experts' labels, and form a jury. In a project, or on files."""
    if not any([rubric, labels, verdicts, items]):
        if out:
            raise InputError("--out is for files. In a project, use judgekit export verdicts afterwards.")
        project = ProjectConfig.at()
        with project.store() as store, shown_progress() as progress:
            found = align_project(project, store, Budget(max_cost), progress)
        next_ = "judgekit calibrate, which gates those that helped on the holdout."
    elif rubric and labels and verdicts:
        path = (out or Path("aligned")) / "verdicts.csv"
        if path.resolve() in [Path(given).resolve() for given in (labels, verdicts)]:
            raise InputError(f"{path} is one of your inputs. Choose another folder with --out.")
        if path.exists() and SUFFIX.encode() not in read_bytes(path)[:10_000]:
            raise InputError(f"{path} is there already, and align did not write it. Choose another folder with --out.")
        study = read_study(read_rubric(rubric), labels, verdicts, items, Headers(pairs("--column", column)))
        found = align_study(study, Thresholds(), {})
        write_table(path, ["item_id", "dimension", "judge", "value", "order"], verdict_rows(study, found))
        next_ = f"judgekit calibrate --verdicts {path}, against labels that were not used here."
    else:
        raise InputError("Give --rubric, --labels and --verdicts; or none of them, in a project.")
    lines, data = (
        ["Agreement with single experts, cross-validated on the fitted items. The choice flatters it a little."],
        {},
    )
    for name, judge in found.items():
        rows = {
            dimension: {"method": each.method, "before": judge.raw[dimension].agreement, "after": each.agreement}
            for dimension, each in judge.fitted.items()
        }
        data[name] = {"members": judge.members, "helps": judge.helps, "dimensions": rows}
        lines.append(f"\n{name}, of {', '.join(judge.members)}{'' if judge.helps else ': nothing helped'}")
        lines += [
            f"  {key}: {row['before']:.2f} to {row['after']:.2f}, {row['method']}"
            for key, row in rows.items()
            if judge.helps
        ]
    say([*lines, f"\nNext: {next_}"], {"judges": data} if as_json else None)
