"""Release 0.1.0's events, which were strings, as the typed ones that replace them. Only a migration uses this."""

import json
import re
from collections.abc import Iterator
from typing import Any

from sqlite_utils import Database

from judgekit.core.digest import digest

type Row = tuple[int, str, str, str, str]

_FROM_REVIEW = re.compile(r"@[0-9a-f]{6}$")


def typed(db: Database, old: list[Row]) -> Iterator[tuple[tuple[Any, ...], str, str]]:
    """Yield each new event as its kind and fields, with who caused it and when."""
    if not old and not db.execute("SELECT 1 FROM samples").fetchone():
        return
    end = max((seq for seq, *_ in old), default=0) + 1
    shown = min((seq for seq, kind, *_ in old if kind == "shown"), default=end)
    fingerprints: dict[str, list[str]] = {}
    for judge, fingerprint in db.execute("SELECT DISTINCT judge, fingerprint FROM samples"):
        fingerprints.setdefault(judge, []).append(fingerprint)
    for seq, kind, subject, who, at in old:
        yield from ((event, who, at) for event in _converted(seq, kind, subject, shown, fingerprints))
    stamp = old[-1][3:] if old else ("", "")
    untraced = [("NewRound", "untraced", end)] * bool(fingerprints)
    yield from ((event, *stamp) for event in [*untraced, *_sides(db, old, shown < end), *_recent(db, old)])


def _converted(seq: int, kind: str, subject: str, shown: int, fingerprints: dict[str, list[str]]) -> list[Any]:
    match kind:
        case "fixed":
            return [("Untuned", subject)] * (seq < shown)
        case "tried":
            return [("Attempt", subject.split()[0], int(subject.split()[1]))]
        case "shown" | "tuned":
            return [("DisagreementsShown" if kind == "shown" else "DevDeclared",)]
        case "round":
            return [("NewRound", fingerprint, seq) for fingerprint in fingerprints.get(subject, [])]
        case "traffic":
            judge, *rest = json.loads(subject)
            return [("TrafficChanged", key, *rest) for key in [judge, *fingerprints.get(judge, [])]]
        case "review":
            return [("Queued", subject), *[("Picked", subject)] * bool(_FROM_REVIEW.search(subject))]
        case "stratum":
            return [("Planned", *reversed(subject.split("\t", 1)))]
        case "agreed":
            return [("AgreementMeasured", *json.loads(subject))]
        case "named" | "served":
            return [("ProjectNamed" if kind == "named" else "AppServed", subject)]
    return []


def _sides(db: Database, old: list[Row], shown: bool) -> Iterator[tuple[str, str]]:
    """Yield the side of each labelled item whose group was given one, or that a report may have shown."""
    declared = {subject: kind == "dev" for _, kind, subject, *_ in old if kind in ("dev", "holdout")}
    groups = dict(db.execute("SELECT id, coalesce(body ->> 'group', id) FROM items ORDER BY seq").fetchall())
    for (item,) in db.execute("SELECT DISTINCT item FROM labels").fetchall():
        group = groups.get(item) or groups.get(item.rpartition("#")[0], item)
        if declared.get(group, shown and int(digest(["split", group], 12), 16) < 0.3 * 16**12):
            yield "InDev", item
        elif group in declared:
            yield "InHoldout", item


def _recent(db: Database, old: list[Row]) -> list[tuple[str, int, int]]:
    """Return the stretch of items from which rechecks drew their samples."""
    queued = [subject for _, kind, subject, *_ in old if kind == "review" and not _FROM_REVIEW.search(subject)]
    firsts = "SELECT min(seq) AS seq FROM items WHERE id IN (SELECT value FROM json_each(?)) GROUP BY id"
    first, last = db.execute(f"SELECT min(seq), max(seq) FROM ({firsts})", [json.dumps(queued)]).fetchone()
    return [("RecentSampled", first - 1, last)] if first else []
