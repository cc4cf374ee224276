"""Whether the project's report still describes the project."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from pathlib import Path
from typing import Any

from judgekit.certificates.check import checked
from judgekit.certificates.files import certificate_path
from judgekit.core.errors import InputError, counted, listed
from judgekit.core.remedies import Text
from judgekit.formats.config.project import REPORTS, ProjectConfig
from judgekit.store import events
from judgekit.store.database import Position, Store
from judgekit.store.judges import judge_names


@dataclass(frozen=True)
class LastReport:
    """The report in reports/."""

    made: datetime
    statuses: dict[str, dict[str, str]]
    """What it says of each judge on each dimension."""
    outdated: list[Text]
    """What has changed since. It is empty if the report is up to date."""


def last_report(config: ProjectConfig, store: Store) -> LastReport | None:
    """Return the project's report with what has changed since it was made, or None if there is none."""
    path = config.folder / REPORTS / "report.json"
    if not (path.exists() and path.with_suffix(".html").exists()):
        return None
    made = datetime.fromtimestamp(path.stat().st_mtime, UTC)
    definitions, statuses = _read(path, made)
    now = {each.name: each.definition for each in config.rubric.dimensions}
    reworded = [name for name in definitions | now if definitions.get(name) != now.get(name)]
    names = judge_names(config, store)
    outdated: list[Text] = [f"The rubric has changed on {listed(reworded)}."] * bool(reworded)
    if new := [name for name in names if name not in statuses]:
        outdated.append(f"It does not cover {listed(new)}.")
    if gone := [name for name in statuses if name not in names]:
        outdated.append(f"The project no longer has {listed(gone)}.")
    # Items alone are stamped finer than the second, so `position` takes those of this second for later ones.
    then = store.position(made)._replace(items=store.position(made + timedelta(seconds=1)).items)
    for name in (name for name in statuses if name in names):
        cause, position = _since_measured(config, name, statuses[name])
        outdated += [cause] * bool(cause and not reworded)
        then = Position(*map(min, then, position or then, strict=True))  # labels that came while it was calibrating
    outdated += _new_evidence(store, then, made)
    return LastReport(made, statuses, outdated)


@lru_cache(maxsize=1)
def _read(path: Path, made: datetime) -> tuple[dict[str, str], dict[str, dict[str, str]]]:
    """Return the definition of each dimension in a report, and its statuses. `made` tells one report from the next."""
    try:
        report: dict[str, Any] = json.loads(path.read_bytes())
        definitions = {name: each["definition"] for name, each in report["dimensions"].items()}
        judges = report["judges"].items()
        return definitions, {judge: {name: each["status"] for name, each in own.items()} for judge, own in judges}
    except ValueError, LookupError, TypeError, AttributeError:  # then nothing in it is known to hold
        return {}, {}


def _since_measured(config: ProjectConfig, name: str, reported: dict[str, str]) -> tuple[Text, tuple[int, ...] | None]:
    """Return why a judge's certificate no longer says what the report does, if so; and its position."""
    try:
        _, certificate, _, refusal = checked(certificate_path(config.folder, name))
    except InputError as error:
        return error.cause, None
    position = certificate.position if certificate else None
    if refusal and refusal.reason not in ("inconclusive", "rejected", "withdrawn"):
        return refusal.cause, position
    own = certificate.dimensions if certificate else {}
    changed = (
        f"{name} is now {each.status} on {dimension}."
        for dimension, each in own.items()
        if each.status != reported.get(dimension, each.status)
    )
    return " ".join(changed), position


def _new_evidence(store: Store, then: Position, made: datetime) -> list[str]:
    undone = events.timeline(store, events.ImportUndone)
    if undone and datetime.fromisoformat(undone[-1][1]) >= made.replace(microsecond=0):
        return ["An import has been undone."]
    now = store.position()
    found = [f"{counted(now.labels - then.labels, 'new label')} came in."] * (now.labels > then.labels)
    found += ["Verdicts were imported."] * (now.verdicts > then.verdicts)
    return found + ["Items were added or changed."] * (now.items > then.items)
