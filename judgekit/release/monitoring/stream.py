"""Reading and grading recorded runs a part at a time, with the judges on a random sample of them."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import batched
from os import PathLike
from pathlib import Path
from typing import NamedTuple, cast

import pandas as pd

import judgekit
from judgekit.core.errors import InputError, quoted
from judgekit.core.progress import Progress
from judgekit.core.remedies import Option
from judgekit.formats.logs.findings import Findings
from judgekit.formats.reading.sources import read_parts
from judgekit.formats.tables.table import Table
from judgekit.judging.costs import Budget
from judgekit.release.cases import Case
from judgekit.release.grading import Graders
from judgekit.release.monitoring.result import JSON_FILE
from judgekit.release.monitoring.rows import checksum, frame_of, moment, row_of, verdicts_of
from judgekit.release.monitoring.verdicts import VERDICTS_FOLDER, Memory, RememberingJudge
from judgekit.release.runs import Run, RunHeaders, RunSource, files_of, runs_in, tables_in

MOST_JUDGED = 50_000
"""One call sends no more runs than this to the judges, since they wait in memory. The next goes on from there."""

_AT_A_TIME = 200


class Placed(NamedTuple):
    """A run, with its key, its part of the input and its time, as in a `Row`."""

    run: Run
    place: tuple[int, int, float]


class RunStream:
    """The runs of a source, which can be gone through again for some of them.

    Args:
        timed: Every run must say when it began. Otherwise each file is a window.
    """

    def __init__(
        self, source: RunSource, cases: Mapping[str, Case] | None, columns: Mapping[str, str], *, timed: bool
    ) -> None:
        self._cases, self._timed, self._has_events = cases, timed, False
        self._headers = RunHeaders(columns)
        self._source = source if isinstance(source, str | PathLike | pd.DataFrame | Mapping) else list(source)
        self.files: list[str] = []
        """The file of each part."""
        self.notes: list[str] = []
        """What the readers of logs skipped."""

    def parts(self, only: Collection[int] | None = None) -> Iterator[list[Placed]]:
        """Yield the runs of each part, or of `only` some."""
        self.files, self.notes = [], []
        for part, table in enumerate(self._tables()):
            self.files.append(table.source)
            if only is None or part in only:
                runs = list(runs_in(table, self._cases, self._headers))
                self._has_events |= any(run.events_recorded for run in runs)
                for run in runs:
                    run.events_recorded = self._has_events
                yield [self._placed(run, part, table) for run in runs]
        self._headers.check_all_used()

    def fetch(self, rows: pd.DataFrame) -> list[Placed]:
        """Read the runs of some rows again, and return them in the rows' order."""
        keys = set(rows["key"].tolist())
        every = (each for part in self.parts(set(rows["part"].tolist())) for each in part) if keys else ()
        found = {each.place[0]: each for each in every if each.place[0] in keys}
        return [found[key] for key in rows["key"].tolist() if key in found]

    def _tables(self) -> Iterator[Table]:
        if not isinstance(self._source, str | PathLike):
            yield from tables_in(self._source, "the runs", self._headers, self.notes)
            return
        for file in _files_under(Path(self._source)):
            found = Findings(wanted={*self._headers.named.values()})
            yield from read_parts(file, "runs", self._headers.scorer("items"), found)
            self.notes += (f"{file}: {notice}" for notice in found.notices)

    def _placed(self, run: Run, part: int, table: Table) -> Placed:
        try:
            time = moment(run.timestamp) if run.timestamp else None
        except ValueError as error:
            if self._timed:
                raise InputError(f"{table.source}, run {quoted(run.item.id)}: {error}") from None
            time = None
        if time is None and self._timed:
            self._headers.check_all_used()
            raise InputError(
                f"{table.source}, run {quoted(run.item.id)}: it has no timestamp.",
                t"Name its column with {Option('columns', 'NAME', key='timestamp')}, "
                t"or take each file as a window with {Option('every', 'evaluation')}.",
            )
        # Logs overlap, so a run with the same id and time counts once. One with no id is named after its line.
        file = table.source if not self._timed or run.item.id.startswith(f"{table.unit} ") else ""
        return Placed(run, (checksum(f"{file}\n{run.item.id}\n{time}"), part, time or 0))


def _files_under(path: Path) -> Iterator[str]:
    """Yield the files of runs in a path and in its folders, but not in hidden ones or the monitor's own."""
    yield from files_of(path)
    for folder in sorted(path.glob("[!._]*/")):
        if not (folder / JSON_FILE).exists() and not (folder / VERDICTS_FOLDER).is_dir():
            yield from _files_under(folder)


class StreamGraders:
    """The release's graders, whose judges answer from memory until they are told to pay."""

    def __init__(self, graders: Graders, memory: Memory, budget: Budget, *, capped: bool) -> None:
        self.graders, self.budget = graders, budget
        self.judges = [
            RememberingJudge(judge.limited(budget) if capped or judge.has_prices else judge, memory)
            for judge in graders.judges
        ]
        graders.judges = cast(list[judgekit.Judge], self.judges)

    def rows(self, some: Sequence[Placed]) -> pd.DataFrame:
        """Grade the runs, and return their table."""
        results = self.graders.grade([each.run for each in some])
        unjudged = {id_ for judge in self.judges for id_ in judge.unjudged}
        rows, verdicts = [], []
        for result, (run, place) in zip(results, some, strict=True):
            rows.append(row := row_of(result, self.graders, place, judged=run.item.id not in unjudged))
            verdicts.append(verdicts_of(result, self.graders.dimensions) if row.judged else {})
        return frame_of(rows, verdicts)

    def with_sample(self, frame: pd.DataFrame, stream: RunStream, size: int, progress: Progress) -> pd.DataFrame:
        """Return the table with up to `size` runs of each window and category judged, as far as the cap allows.

        They go in turns, the newest window first, so that wherever the cap falls each sample is a random one.
        """
        if frame["judged"].all():
            return frame
        turn = frame["key"].groupby([frame["window"], frame["category"]]).rank()
        wanted = frame.assign(turn=turn)[(turn <= size) & ~frame["judged"]]
        wanted = wanted.sort_values(["turn", "window"], ascending=[True, False]).head(MOST_JUDGED)
        graded: list[pd.DataFrame] = []
        for judge in self.judges:
            judge.paying = True
        for some in batched(stream.fetch(wanted), _AT_A_TIME, strict=False):
            progress("judging", _AT_A_TIME * len(graded), len(wanted), self.budget.spent)
            graded.append(self.rows(some))
            if any(judge.stopped for judge in self.judges):
                break
        for judge in self.judges:
            judge.paying = False
        if not graded:
            return frame
        new = pd.concat(graded).merge(frame[["key", "window"]], on="key")
        return pd.concat([frame[~frame["key"].isin(new["key"])], new], ignore_index=True)
