"""A suite's history: a line for each evaluation in a folder of reports, which outlasts the reports."""

import json
import math
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from statistics import variance
from typing import Any, NamedTuple

import pandas as pd
from filelock import FileLock

from judgekit.core.digest import as_json, digest
from judgekit.core.drafts import write_text
from judgekit.core.errors import InputError
from judgekit.formats.tables.jsonl import read_json
from judgekit.release.monitoring.rows import Row, checksum, frame_of, moment
from judgekit.release.runs import CAP, CRASH, RESULTS_FILE
from judgekit.release.solutions import SOLUTIONS

FILE = "history.jsonl"

_KEPT = (
    *("case", "category", "verdict", "steps", "cost", "stop_reason"),
    *("refused", "escalated", "failed_call", "judged", "tools"),
)


class NoiseFloor(NamedTuple):
    """How much success varies between evaluations of one unchanged agent, graders and cases."""

    standard_deviation: float
    evaluations: int
    """How many evaluations are repeats of another."""


def is_history(path: Path) -> bool:
    """Return whether a folder holds evaluations' folders, or the history of some."""
    return (path / FILE).is_file() or any(path.glob(f"*/{RESULTS_FILE}"))


def updated_history(folder: Path) -> list[dict[str, Any]]:
    """Add the folder's new evaluations to its history, and return every line of that, oldest first."""
    path = folder / FILE
    with FileLock(folder / f".{FILE}.lock"):
        lines = [line for _, line in read_json(path).numbered] if path.exists() else []
        try:
            known = {(line["evaluation"], line["date"]) for line in lines}
        except LookupError, TypeError:
            raise InputError(f"{path} is not a history that judgekit wrote.", "Move it away.") from None
        if new := list(_new_lines(folder, known)):
            lines = sorted(lines + new, key=lambda line: moment(line["date"]))
            write_text(path, "".join(f"{as_json(line)}\n" for line in lines))
    return lines


def history_frame(lines: list[dict[str, Any]]) -> pd.DataFrame:
    """Return the table of every run in these lines. A run's `part` is its line's position."""
    frames = []
    for part, line in enumerate(lines):
        time = moment(line["date"])
        rows = [_row(run, checksum(f"{part} {at}"), part, time) for at, run in enumerate(line["runs"])]
        judged = [{name: (*own, math.nan) for name, own in run.get("judged", {}).items()} for run in line["runs"]]
        frames.append(frame_of(rows, judged))
    return pd.concat(frames, ignore_index=True)


def noise_floor(lines: list[dict[str, Any]]) -> NoiseFloor | None:
    """Return the pooled spread of success within each fingerprint, or None if none was evaluated twice."""
    repeats: dict[str, list[float]] = {}
    for line in lines:
        if line["success"] is not None:
            repeats.setdefault(line["fingerprint"], []).append(line["success"])
    repeated = [each for each in repeats.values() if len(each) > 1]
    if not repeated:
        return None
    freedom = sum(len(each) - 1 for each in repeated)
    pooled = sum(variance(each) * (len(each) - 1) for each in repeated) / freedom
    return NoiseFloor(math.sqrt(pooled), sum(map(len, repeated)))


def _new_lines(folder: Path, known: set[tuple[str, str]]) -> Iterator[dict[str, Any]]:
    for results in sorted(folder.glob(f"*/{RESULTS_FILE}"), key=lambda file: file.stat().st_mtime_ns):  # dates may tie
        try:
            report = json.loads(results.with_name("report.json").read_bytes())
            date = report.get("date") or datetime.fromtimestamp(results.stat().st_mtime, UTC).isoformat()
            agent = report.get("agent", {})
            of_solutions, version = agent.get("name") == SOLUTIONS, agent.get("version")
            if (results.parent.name, date) not in known and not of_solutions:
                runs = [run for _, run in read_json(results).numbered]
                yield {
                    "evaluation": results.parent.name,
                    "date": date,
                    "decision": report["decision"],
                    "success": report["success"] and report["success"]["value"],
                    "fingerprint": digest([sorted({(run["fingerprint"], run["case"]) for run in runs}), version], 12),
                    "runs": [{name: run[name] for name in _KEPT if run.get(name) is not None} for run in runs],
                }
        except OSError, ValueError, LookupError, TypeError, AttributeError:
            raise InputError(f"{results.parent} is a damaged evaluation.", "Move it away.") from None


def _row(run: dict[str, Any], key: int, part: int, time: float) -> Row:
    return Row(
        *(key, part, time, run.get("category", ""), checksum(run["case"])),
        names_its_case=True,
        success={"pass": 1, "fail": 0}.get(run.get("verdict", ""), math.nan),
        ungraded=run["verdict"] == "unknown" if "verdict" in run else math.nan,
        steps=run.get("steps", math.nan),
        cost=run.get("cost", math.nan),
        refused=run.get("refused", math.nan),
        escalated=run.get("escalated", math.nan),
        failed_call=run.get("failed_call", False),
        unfinished=run.get("stop_reason") in (CRASH, CAP),
        tools="\n".join(sorted(set(run.get("tools", ())))),
    )
