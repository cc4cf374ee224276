"""The few numbers that are kept of each run, so that a million of them fit in memory."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from hashlib import blake2b
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from judgekit.core.answers import number
from judgekit.core.errors import quoted
from judgekit.release.checks import FAIL, PASS, UNKNOWN
from judgekit.release.grading import Graders, Result
from judgekit.release.metrics import escalated, refused
from judgekit.release.runs import CAP, CRASH

VERDICTS = ("failed", "passed", "unknown", "score")
"""Each judged dimension has these columns too, named by `column`."""

_EARLIEST, _LATEST = 1e8, 1e10  # in seconds: 1973 and 2286


class Row(NamedTuple):
    """One run. NaN is not known, or does not apply."""

    key: int
    """Tells it from other runs, and is its lot in the judges' sample."""
    part: int
    """Which stretch of the input it is in, or which evaluation."""
    time: float
    category: str
    case: int
    names_its_case: bool
    success: float
    ungraded: float
    """1 if its outcome is unknown."""
    steps: float
    cost: float
    refused: float
    escalated: float
    failed_call: bool
    unfinished: float = 0
    """1 if an error or a cap stopped it."""
    tools: str = ""
    """The distinct tools that it called, a line each. Those of the holdout are not shown."""
    by_code: float = 1
    """Its success by the checks and graders alone."""
    judged: bool = True
    """Every judge's verdicts on it are in."""
    doubtful: bool = False
    hidden: bool = False


_TYPES: dict[str, Any] = {
    name: {float: "float32", str: "str"}.get(kind, kind) for name, kind in Row.__annotations__.items()
}
_TYPES["time"] = "float64"


def column(dimension: str, what: str) -> str:
    """Return the name of the column with a dimension's counts of one of `VERDICTS`."""
    return f"{what}: {dimension}"


def frame_of(rows: Sequence[Row], verdicts: Sequence[Mapping[str, Sequence[float]]]) -> pd.DataFrame:
    """Return a table of the rows, with each run's `VERDICTS` by dimension."""
    frame = pd.DataFrame(rows, columns=list(Row._fields)).astype(_TYPES)
    for name in dict.fromkeys(name for each in verdicts for name in each):
        counts = np.array([each.get(name, (0, 0, 0, math.nan)) for each in verdicts], np.float32)
        frame[[column(name, what) for what in VERDICTS]] = counts
    return frame


def dimensions_in(frame: pd.DataFrame) -> list[str]:
    """Return the judged dimensions that a table has columns for."""
    prefix = column("", VERDICTS[0])
    return [name.removeprefix(prefix) for name in frame.columns if name.startswith(prefix)]


def row_of(result: Result, graders: Graders, place: tuple[int, int, float], *, judged: bool) -> Row:
    """Return a graded run's row. `place` is its key, its part and its time."""
    run, findings = result.run, [each for each in result.findings if not each.provisional]
    by_code = {each.verdict for each in findings if each.name not in graders.dimensions}
    # Where success takes a judge's verdict, only the sample can speak: of the others, just the failures are known.
    verdict = result.verdict if judged or graders.release.counting.isdisjoint(graders.dimensions) else None
    if not (run.case or graders.release.graders or graders.release.counting):
        verdict = None  # only a crash would have one, and success would read 0%
    related = run.case_id if run.case or run.names_its_case or run.item.group else None
    return Row(
        *place,
        category=run.category,
        case=place[0] if related is None else checksum(related),
        names_its_case=bool(run.case or run.names_its_case),
        success={PASS: 1, FAIL: 0}.get(verdict, math.nan) if verdict else math.nan,
        ungraded=verdict is UNKNOWN if verdict else math.nan,
        steps=run.steps if run.item.messages or run.reported_steps is not None else math.nan,
        cost=math.nan if run.cost is None else run.cost,
        refused=refused(run),
        escalated=escalated(run, graders.release),
        failed_call=any(call.failed for call in run.calls),
        unfinished=run.stop_reason in (CRASH, CAP),
        tools="\n".join(sorted({call.tool for call in run.calls if not run.hidden})),
        by_code=0 if FAIL in by_code else math.nan if UNKNOWN in by_code else 1,
        judged=judged,
        doubtful=any(each.verdict is UNKNOWN or each.split for each in findings),
        hidden=run.hidden,
    )


def verdicts_of(result: Result, dimensions: Iterable[str]) -> dict[str, tuple[float, ...]]:
    """Return the `VERDICTS` on a run, by dimension: how many failed, passed and are unknown, and their mean score."""
    found: dict[str, tuple[float, ...]] = {}
    for name in dimensions:
        own = [each for each in result.findings if each.name == name]
        counts, scores = Counter(each.verdict for each in own), [each.score for each in own if each.score is not None]
        found[name] = counts[FAIL], counts[PASS], counts[UNKNOWN], fmean(scores) if scores else math.nan
    return found


def checksum(text: str) -> int:
    """Return a 63-bit number that stands for the text."""
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest()) >> 1


def moment(text: str) -> float:
    """Return a time as seconds since 1970. It is ISO 8601, RFC 2822 or a Unix time in any unit; with no zone, UTC.

    Raises:
        ValueError: It is none of these.
    """
    count = number(text) or 0
    for unit in (1, 1e3, 1e6, 1e9):
        if _EARLIEST <= count / unit < _LATEST:
            return count / unit
    iso = f"{text[:8]}T{text[8:]}" if text.isdecimal() and len(text) > 8 else text.upper().removesuffix(" UTC")
    for read, written in ((datetime.fromisoformat, iso.replace("/", "-")), (parsedate_to_datetime, text)):
        with suppress(ValueError):
            when = read(written)
            if _EARLIEST <= (seconds := (when if when.tzinfo else when.replace(tzinfo=UTC)).timestamp()) < _LATEST:
                return seconds
    raise ValueError(f"{quoted(text)} is not a time. Write it as 2027-01-31T14:05:00Z, or in seconds since 1970.")
