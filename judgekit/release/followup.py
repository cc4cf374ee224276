"""From a failed run to a regression case, or to an expert."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from judgekit.core.drafts import replacing
from judgekit.core.errors import InputError, printable, quoted, shortened, suggestion
from judgekit.core.item import Item
from judgekit.core.rendering import version
from judgekit.formats.reading.item_fields import as_item
from judgekit.formats.reading.spellings import FIELDS
from judgekit.formats.text import open_text
from judgekit.release.cases import read_cases
from judgekit.release.report import FAILURES_FILE
from judgekit.store.database import Store
from judgekit.store.selection import pick


def promote(results: Path, run: str, cases: Path) -> Path:
    """Adds a regression case to a file or folder of cases, and gives the file."""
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
            raise InputError(f"{file} is not a plain list of cases, so one cannot be added. Name a new file.") from None
    return file


def review(results: Path, store: Store, wanted: list[str]) -> int:
    """Puts failed runs at the head of the queue. Their ids gain a digest, since each evaluation reuses them."""
    sent = {f"{item.id}@{version(item)[:6]}": item for item in map(_item, _failures(results, wanted))}
    return pick(store, [replace(item, id=id_) for id_, item in sent.items()])


def _failures(results: Path, wanted: list[str]) -> list[dict[str, Any]]:
    """Those runs, or all."""
    path = results / FAILURES_FILE
    if not path.exists():
        raise InputError(f"{results} is not a folder that judgekit eval wrote.")
    try:
        failed = {entry["run"]["id"]: entry for entry in map(json.loads, open_text(path))}
    except ValueError, LookupError, TypeError:
        raise InputError(f"{path} is damaged. Run judgekit eval again.") from None
    for run in set(wanted) - failed.keys():
        raise InputError(f"{results} has no failed run {quoted(run)} outside the holdout. {suggestion(run, failed)}")
    return [entry for run, entry in failed.items() if run in wanted or not wanted]


def _item(entry: dict[str, Any]) -> Item:
    return as_item({name: value for name, value in entry["run"].items() if name in FIELDS["items"]})
