"""A run: one attempt of an agent at a task."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from judgekit.core.answers import folded, number
from judgekit.core.errors import InputError, listed, quoted, suggestion
from judgekit.core.item import Item
from judgekit.core.remedies import Option
from judgekit.core.rubric import name_key
from judgekit.core.transcript import Call, Turn, as_text, calls_among, turns
from judgekit.formats.logs.findings import Findings
from judgekit.formats.logs.recognition import recognised
from judgekit.formats.reading.headers import Headers
from judgekit.formats.reading.items import once_each, read_items
from judgekit.formats.reading.layout import prose_columns
from judgekit.formats.reading.sources import files_in, read_table
from judgekit.formats.tables.cells import cell_text, is_blank
from judgekit.formats.tables.jsonl import Records
from judgekit.formats.tables.records import joined, tables_of
from judgekit.formats.tables.table import Table, objects
from judgekit.release.cases import Case
from judgekit.release.events import is_event
from judgekit.release.matching import Match, matches

RUNS_FILE, RESULTS_FILE = "runs.jsonl", "results.jsonl"

DONE, CAP, CRASH = "done", "cap", "error"
UNRECORDED, USER_FAILED = "unrecorded", "simulator"
"""The stops that are not the agent's doing: a replay had no recording, or the simulated user could not go on."""

STOPS = {
    DONE: "stop endturn completed complete finished final finalanswer success stopsequence",
    CAP: "maxsteps maxturns maxiterations maxtokens maxoutputtokens steplimit stepcap limit length timeout timelimit "
    "budget",
    CRASH: "exception crash crashed failed failure",
    "refusal": "refused contentfilter",
    "escalation": "escalated handoff",
}
_STOP_OF = {word: reason for reason, words in STOPS.items() for word in words.split()}

_SPELLINGS = {
    "cost": ["cost", "costusd", "totalcost"],
    "seconds": ["seconds", "duration", "durations", "durationseconds", "latency", "latencys"],
    "steps": ["steps", "numsteps"],
    "stop_reason": ["stopreason", "finishreason"],
    "case_id": ["caseid", "case"],
    "version": ["agentversion", "version"],
    "category": ["category"],
    "trial": ["trial"],
    "timestamp": ["timestamp", "starttime", "startedat", "createdat", "datetime", "date", "time", "ts"],
}


class RunHeaders(Headers):
    """The user's own names for the columns of runs: an item's fields, and facts such as `cost` and `category`."""

    def __init__(self, columns: Mapping[str, str]) -> None:
        super().__init__({name: column for name, column in columns.items() if name not in _SPELLINGS})
        self.named = dict(columns)
        self.facts = {name: [name_key(column)] for name, column in columns.items() if name in _SPELLINGS}
        self.unseen = dict(self.facts)

    def check_all_used(self) -> None:
        """Refuse a column that was named for a fact, and that no run had."""
        for name in self.unseen:
            given = Option("columns", self.named[name], name)
            raise InputError(t"{given}: no run has a column {quoted(self.named[name])}.")


@dataclass
class Run:
    """One attempt at a case, as a Python grader is given it. The item's fields, such as `state`, are its too."""

    item: Item
    case: Case | None = None
    case_id: str = ""
    """What its trials have in common: the case's id, else the item's group or id."""
    names_its_case: bool = False
    trial: str = ""
    cost: float | None = None
    seconds: float | None = None
    stop_reason: str = ""
    reported_steps: int | None = None
    misses: int = 0
    """Tool calls that a replay had no recording of."""
    config: Any = field(default=None, repr=False)
    events_recorded: bool = False
    """Some run of its evaluation has a policy event, so having none is a fact about this one."""
    too_easy: tuple[str, ...] = ()
    """The ways in which its simulated user spared the agent."""
    user_left_early: bool = False
    """Its simulated user ended the conversation before doing what the case asks of them."""
    out_of_turns: bool = False
    """Its simulated user had more to say at `max_turns`, which may be the fault of either."""
    version: str = ""
    """The agent's version, if the run records one."""
    own_category: str = ""
    timestamp: str = ""
    """When it began, as it was written."""
    no_output: InputError | None = field(default=None, repr=False)
    source: str = ""
    """The file or folder that it was read from."""
    evaluation: int = 0
    """Which of several baselines it is from."""

    def __getattr__(self, name: str) -> Any:
        return getattr(vars(self).get("item"), name)

    @cached_property
    def turns(self) -> list[Turn]:
        return list(turns(self.item.messages or []))

    @cached_property
    def calls(self) -> list[Call]:
        return [call for call in calls_among(self.turns).values() if call.step]

    @cached_property
    def matches(self) -> list[Match]:
        """Each step of its case's trajectory, with the call that stands for it."""
        known = self.case and self.case.expected.trajectory is not None and self.item.messages is not None
        return matches(self.case.expected, self.calls) if self.case and known else []

    @property
    def answer(self) -> str:
        """The output, else the last thing that the agent wrote.

        Raises:
            InputError: Its table has no column for either. An empty answer would pass a check for banned words.
        """
        if self.no_output:
            raise self.no_output
        return self.item.output or next((turn.text for turn in reversed(self.turns) if turn.speaker == "assistant"), "")

    @property
    def steps(self) -> int:
        return len(self.calls) if self.reported_steps is None else self.reported_steps

    @property
    def category(self) -> str:
        return self.case.category if self.case else self.own_category or next(iter(self.item.tags), "")

    @property
    def suite(self) -> str:
        """The case's suite. Empty for a run with no case."""
        return self.case.suite if self.case else ""

    @property
    def hidden(self) -> bool:
        """Whether it is of a holdout case, whose failures are never shown."""
        return bool(self.case and self.case.holdout)


RunSource = str | PathLike[str] | pd.DataFrame | Iterable[Mapping[str, Any] | Item]


def read_runs(
    source: RunSource,
    cases: Mapping[str, Case] | None,
    headers: RunHeaders,
    notes: list[str],
    *,
    baseline: bool = False,
) -> list[Run]:
    """Return the runs in a file, a folder, a list or a DataFrame, each with its case.

    Args:
        notes: Receives what a log's reader skipped.
        baseline: Pass over runs of other cases, since a baseline may be of an older suite.
    """
    runs, title = [], "the baseline" if baseline else "the runs"
    for table in tables_in(source, title, headers, notes):
        for run in runs_in(table, cases, headers):
            if run.case or cases is None:
                run.source = str(source) if isinstance(source, str | PathLike) else ""
                runs.append(run)
            elif not baseline:
                raise InputError(
                    f"{table.source}, run {quoted(run.item.id)}: there is no case {quoted(run.case_id)}.",
                    f"Each run needs a case_id, or its case's input. {suggestion(run.case_id, cases)}",
                )
    if not runs:
        raise InputError(
            f"There is no run of these cases in {source if isinstance(source, str | PathLike) else title}."
        )
    if any(run.events_recorded for run in runs):
        for run in runs:
            run.events_recorded = True
    return runs


def tables_in(source: RunSource, title: str, headers: RunHeaders, notes: list[str]) -> Iterator[Table]:
    """Yield a table of runs for each file, or one for what was given in memory."""
    parts: Sequence[RunSource] = files_of(Path(source)) if isinstance(source, str | PathLike) else [source]
    for part in parts:
        found = Findings(wanted={*headers.named.values()})
        if isinstance(part, str | PathLike | pd.DataFrame):
            table = read_table(part, "runs", headers.scorer("items"), found)
        elif isinstance(part, Mapping) or not (rows := [row.row() if isinstance(row, Item) else row for row in part]):
            raise InputError(f"Give {title} as a list with a dict for each run, a DataFrame or a path.")
        else:
            records = Records(enumerate(rows), "position")
            table = joined(tables_of(title, recognised(title, records, found, items=True)))
        notes += (f"{table.source}: {notice}" for notice in found.notices)
        yield table


def files_of(path: Path) -> list[str]:
    """Return the files of runs that a path stands for. In an evaluation's folder, that is its runs.jsonl."""
    if not (path / RESULTS_FILE).exists():
        return files_in(str(path))
    if not (path / RUNS_FILE).exists():
        raise InputError(f"{path} has no {RUNS_FILE}, as its runs came from a file.", "Name that file itself.")
    return [str(path / RUNS_FILE)]


def runs_in(table: Table, cases: Mapping[str, Case] | None, headers: RunHeaders) -> Iterator[Run]:
    """Yield the table's runs. A trace seldom names its case, so a run that names none is of the one with its input."""
    table, spellings = headers.combined(table), _SPELLINGS | headers.facts
    of_facts = {"caseid", *spellings["timestamp"]}.union(*headers.facts.values())
    taken = [name for name in table.header if name_key(name) in of_facts]
    columns = headers.match(table, "items", taken=taken)
    no_output, others = None, table.without([*columns.values(), *taken])
    if not columns.keys() & {"output", "messages", "output_a", "state"}:
        prose = prose_columns(others)
        way_out = t"If it is in {listed(prose or others.header)}, add: {Option('columns', 'NAME', key='output')}"
        no_output = InputError(f"{table.source}: no column is named as the output.", way_out if others.header else "")
        if prose:
            raise no_output
    ids = objects(
        own or f"{table.unit} {at}" for own, at in zip(table.text(columns.get("id")), table.numbers, strict=True)
    )
    by_input: dict[str, Case | None] = {}
    for case in (cases or {}).values():
        key = folded(as_text(case.input))
        by_input[key] = None if key in by_input else case
    for item in once_each(table, read_items(table, columns, ids, keep_extra=True)):
        try:
            run = as_run(item, cases, spellings)
        except ValueError as error:
            raise InputError(f"{table.source}, run {quoted(item.id)}: {error}") from None
        if headers.unseen:
            headers.unseen = {name: keys for name, keys in headers.unseen.items() if keys[0] not in facts_of(item)}
        run.no_output = no_output
        if by_input and not run.case and not run.names_its_case and (asked := by_input.get(folded(item.asked or ""))):
            run.case, run.case_id = asked, asked.id
        yield run


def stop_of(written: str) -> str:
    """Return a stop reason in our spelling, such as `done` for `end_turn`."""
    return _STOP_OF.get(name_key(written), name_key(written))


def facts_of(item: Item) -> dict[str, Any]:
    """Return the item's other columns and its `metadata`, by `name_key` and without the blank ones."""
    written = (item.metadata if isinstance(item.metadata, dict) else {}) | (item.extra or {})
    return {name_key(str(name)): value for name, value in written.items() if not is_blank(value)}


def as_run(item: Item, cases: Mapping[str, Case] | None, spellings: Mapping[str, list[str]] = _SPELLINGS) -> Run:
    """Return the item as a run. Its cost, steps and other facts are columns of their own, or in `metadata`."""
    facts = facts_of(item)

    def fact(name: str) -> str:
        for key in spellings.get(name, (name,)) if facts else ():
            if key in facts:
                return cell_text(facts[key])
        return ""

    def amount(name: str) -> float | None:
        if not (written := fact(name)):
            return None
        if (found := number(folded(written).removeprefix("$"))) is None or found < 0:
            raise ValueError(f"{name} should be a number, not {quoted(written)}.")
        return found

    steps = None if isinstance(facts.get(spellings["steps"][0]), list) else amount("steps")
    case_id = fact("case_id") or (item.id if item.id in (cases or ()) else item.group or item.id)
    return Run(
        item=item,
        case=(cases or {}).get(case_id),
        case_id=case_id,
        names_its_case=bool(fact("case_id")),
        trial=fact("trial"),
        cost=amount("cost"),
        seconds=amount("seconds"),
        stop_reason=stop_of(fact("stop_reason")),
        reported_steps=None if steps is None else int(steps),
        misses=int(amount("misses") or 0),
        config=[item.system, facts.get("config")],
        version=fact("version"),
        own_category=fact("category"),
        timestamp=fact("timestamp"),
        events_recorded=any(map(is_event, item.messages or ())),
        too_easy=tuple(map(str, easy)) if isinstance(easy := facts.get("tooeasy"), list) else (),
        user_left_early=facts.get("userleftearly") is True,
        out_of_turns=facts.get("outofturns") is True,
    )
