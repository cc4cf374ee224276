"""From a failed run to a regression case, or to an expert."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from judgekit.core.drafts import replacing
from judgekit.core.errors import InputError, printable, quoted, shortened, suggestion
from judgekit.core.item import Item
from judgekit.core.remedies import Command
from judgekit.core.rubric import MODE_TAG
from judgekit.core.transcript import turns
from judgekit.formats.config.private import private_path
from judgekit.formats.text import open_text
from judgekit.store.database import Store
from judgekit.store.selection import pick
lazy from judgekit.formats.reading.item_fields import as_item
lazy from judgekit.formats.reading.redaction import Redactor
lazy from judgekit.formats.reading.spellings import FIELDS
lazy from judgekit.release.cases import read_cases
lazy from judgekit.release.evaluation import Evaluation
lazy from judgekit.release.report import FAILURES_FILE, failure_record
lazy from judgekit.release.reviews import id_for_review
lazy from judgekit.release.rules import FILE as RELEASE_FILE
lazy from judgekit.release.rules import read_release
lazy from judgekit.store.importing import redactor_for


class Promoted(NamedTuple):
    """The regression case that a failed run became: its id, and the file that it is in."""

    case: str
    file: Path


def promote(
    results: Path | Evaluation, runs: Sequence[str] | None, cases: Path, modes: Sequence[str], redactor: Redactor | None
) -> list[Promoted]:
    """Add failed runs to a file or a folder of cases as regression cases, all or none, and return where they went.

    Args:
        runs: Their ids. None takes one run of each failed case that is no regression case and has not been promoted.
            Failures that neither fail a run nor block the release are then taken only if there are no others.
        modes: Failure modes to tag them with, besides those that each is known to have.
        redactor: Masks what is written.
    """
    file = cases / "regression.yaml" if cases.is_dir() or not cases.suffix else cases
    known = read_cases(cases) if file.exists() or any(cases.glob("**/*.y*ml")) else {}
    entries, added = _failures(results, list(runs or ())), dict[str, str]()
    tasks = {
        _task(case.model_dump(mode="json", exclude_defaults=True))
        for case in known.values()
        if case.suite == "regression"
    }
    counting = [entry for entry in entries if runs is not None or entry.get("counts", True)]
    for entry in counting or entries:
        case, failure = _as_case(entry, modes, redactor)
        if runs is None and _task(case) in tasks:
            continue
        if case["id"] in known or case["id"] in added:
            raise InputError(f"{cases} already has the case {case['id']}.", "Nothing was added.")
        tasks.add(_task(case))
        comment = f"# It failed on {shortened(printable(failure), 100)}\n"
        added[case["id"]] = comment + yaml.safe_dump([case], sort_keys=False, allow_unicode=True)
    if not added:
        return []
    before = open_text(file).read().rstrip("\n") + "\n" if file.exists() else ""
    with replacing(file) as draft:
        draft.write_text(before + "".join(added.values()), "utf-8")
        try:
            read_cases(draft)
        except InputError:
            raise InputError(
                f"{file} is not a plain list of cases, so one cannot be added.", "Name a new file."
            ) from None
    return [Promoted(case, file) for case in added]


def _as_case(entry: dict[str, Any], modes: Sequence[str], redactor: Redactor | None) -> tuple[dict[str, Any], str]:
    """Return the regression case for a failed run, and its failure. A run with no case gives the user's turns."""
    item = _item(entry)
    later = [turn.text for turn in turns(item.messages or []) if turn.speaker == "user"][1:]
    case: dict[str, Any] = entry["case"] or {"input": item.asked} | ({"turns": later} if later else {})
    tags = [*case.get("tags", ()), *(MODE_TAG + mode for mode in [*entry.get("modes", ()), *modes])]
    case = {"id": "", **case} | {"suite": "regression"} | ({"tags": list(dict.fromkeys(tags))} if tags else {})
    whole = Item(item.id, metadata=[case, entry["failure"]])  # masked as one, so that an address keeps one mark
    masked = redactor.item(whole) if redactor else whole
    case, failure = masked.metadata
    return case | {"id": f"regression-{masked.id}"}, failure


def _task(case: dict[str, Any]) -> str:
    """Return what two cases share if they are the same test."""
    return json.dumps({key: value for key, value in case.items() if key not in ("id", "suite", "tags")}, sort_keys=True)


def review(results: Path, store: Store, wanted: list[str], folder: Path) -> int:
    """Put failed runs at the head of the queue, and return how many are new.

    They are masked if the project in `folder` has masked an import, or if its release.yaml has `redact`.
    """
    runs = list(map(_item, _failures(results, wanted)))
    release, _ = read_release(folder / RELEASE_FILE if (folder / RELEASE_FILE).exists() else {})
    if release.redact or private_path(folder, "mask.key").exists():
        runs = list(map(redactor_for(folder, store, release.redact_patterns).item, runs))
    sent = {id_for_review(item): item for item in runs}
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
        raise InputError(t"{folder} is not a folder that {Command('eval')} or {Command('monitor')} wrote.")
    try:
        return {entry["run"]["id"]: entry for entry in map(json.loads, open_text(path))}
    except ValueError, LookupError, TypeError:
        raise InputError(f"{path} is damaged.", t"Run {Command('eval')} again.") from None


def _item(entry: dict[str, Any]) -> Item:
    return as_item({name: value for name, value in entry["run"].items() if name in FIELDS["items"]})
