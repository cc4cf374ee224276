"""From a failed run to a regression case, or to an expert."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from judgekit.core.drafts import replacing
from judgekit.core.errors import InputError, printable, quoted, shortened, suggestion
from judgekit.core.item import Item
from judgekit.core.remedies import Command
from judgekit.formats.text import open_text
from judgekit.store.database import Store
from judgekit.store.selection import pick
lazy from judgekit.formats.reading.item_fields import as_item
lazy from judgekit.formats.reading.spellings import FIELDS
lazy from judgekit.release.cases import read_cases
lazy from judgekit.release.evaluation import Evaluation
lazy from judgekit.release.report import FAILURES_FILE, failure_record
lazy from judgekit.release.reviews import id_for_review


class Promoted(NamedTuple):
    """The regression case that a failed run became: its id, and the file that it is in."""

    case: str
    file: Path


def promote(results: Path | Evaluation, run: str, cases: Path) -> Promoted:
    """Add a failed run to a file or a folder of cases as a regression case, and return where it went."""
    [entry] = _failures(results, [run])
    item = _item(entry)
    case = {"id": "", **(entry["case"] or {"input": item.asked})} | {"id": f"regression-{run}", "suite": "regression"}
    file = cases / "regression.yaml" if cases.is_dir() or not cases.suffix else cases
    if (file.exists() or any(cases.glob("**/*.y*ml"))) and case["id"] in read_cases(cases):
        raise InputError(f"{cases} already has the case {case['id']}.")
    before = open_text(file).read().rstrip("\n") + "\n" if file.exists() else ""
    comment = f"# It failed on {shortened(printable(entry['failure']), 100)}\n"
    with replacing(file) as draft:
        draft.write_text(before + comment + yaml.safe_dump([case], sort_keys=False, allow_unicode=True), "utf-8")
        try:
            read_cases(draft)
        except InputError:
            raise InputError(
                f"{file} is not a plain list of cases, so one cannot be added.", "Name a new file."
            ) from None
    return Promoted(case["id"], file)


def review(results: Path, store: Store, wanted: list[str]) -> int:
    """Put failed runs at the head of the queue, and return how many are new."""
    sent = {id_for_review(item): item for item in map(_item, _failures(results, wanted))}
    return pick(store, [replace(item, id=id_) for id_, item in sent.items()])


def _failures(results: Path | Evaluation, wanted: list[str]) -> list[dict[str, Any]]:
    """Return the records of these failed runs, or of all if none is named."""
    if isinstance(results, Path):
        place, failed = str(results), _read_failures(results)
    else:
        place, failed = "The evaluation", {each.result.run.item.id: failure_record(each) for each in results.failed}
    for run in set(wanted) - failed.keys():
        raise InputError(f"{place} has no failed run {quoted(run)} outside the holdout.", suggestion(run, failed))
    return [entry for run, entry in failed.items() if run in wanted or not wanted]


def _read_failures(folder: Path) -> dict[str, dict[str, Any]]:
    path = folder / FAILURES_FILE
    if not path.exists():
        raise InputError(t"{folder} is not a folder that {Command('eval')} wrote.")
    try:
        return {entry["run"]["id"]: entry for entry in map(json.loads, open_text(path))}
    except ValueError, LookupError, TypeError:
        raise InputError(f"{path} is damaged.", t"Run {Command('eval')} again.") from None


def _item(entry: dict[str, Any]) -> Item:
    return as_item({name: value for name, value in entry["run"].items() if name in FIELDS["items"]})
