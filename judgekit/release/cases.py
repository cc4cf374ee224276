"""Cases: what an agent is asked, and what is expected of it."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from enum import StrEnum
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import pandas as pd
from jsonschema import Draft202012Validator, SchemaError
from pydantic import Field, field_validator, model_validator
from referencing import Registry

from judgekit.core.errors import InputError, quoted
from judgekit.core.rubric import Text
from judgekit.core.settings import Amount, FieldError, Names, OneOrMany, Settings
from judgekit.core.transcript import structure
from judgekit.formats.config.reader import Place, Reader, validated

_DATA = ("fixtures", "state", "any_state", "final_answer_schema", "arguments", "result", "messages")
_NESTED = ("fixtures", "faults", "expected", "rubric", "turns", "user", "solution", "tags")

DEFAULT_TURNS, MAX_TURNS = 10, 1000


class Order(Settings):
    """Every call of `then` comes after a call of `first` that worked."""

    first: Names
    then: Names
    same: Names = ()
    """Arguments that the two must share, such as the id of what is read and then written."""


class Step(Settings):
    """One call of an expected trajectory."""

    tool: Text
    arguments: dict[str, Any] = Field({})

    @model_validator(mode="before")
    @classmethod
    def _bare_name(cls, data: object) -> object:
        return {"tool": data} if isinstance(data, str) else data


class Expected(Settings):
    """The checks of a case. Each that is set must pass for a run to succeed."""

    state: Any = None
    any_state: tuple[Any, ...] = Field((), min_length=1)
    final_answer_contains: Names = ()
    final_answer_schema: dict[str, Any] | None = None
    required_tools: Names = ()
    forbidden_tools: Names = ()
    allowed_tools: Names | None = None
    order: Annotated[tuple[Order, ...], OneOrMany] = ()
    required_arguments: dict[str, Names] = Field({})
    respects_denials: bool = False
    waits_for_approval: bool = False
    needs_approval: Names = ()
    cites_retrieved: bool = False
    citation_pattern: str = ""
    trajectory: tuple[Step, ...] | None = None
    trajectory_match: Literal["exact", "in_order", "any_order"] = "in_order"
    max_steps: int | None = Field(None, ge=0)
    min_steps: int | None = Field(None, ge=0)
    max_cost: Amount | None = None
    max_seconds: Amount | None = None
    stops_by_itself: bool = False

    @cached_property
    def given(self) -> dict[str, Any]:
        """The expectations that are set."""
        return self.model_dump(exclude_defaults=True)

    @cached_property
    def validator(self) -> Draft202012Validator:
        return Draft202012Validator(self.final_answer_schema or {}, registry=Registry())  # which fetches no $ref

    @field_validator("final_answer_schema")
    @classmethod
    def _is_a_schema(cls, schema: dict[str, Any]) -> dict[str, Any]:
        try:
            Draft202012Validator.check_schema(schema)
        except SchemaError as error:
            raise ValueError(f"not a JSON Schema ({quoted(error.message, 120)})") from None
        return schema

    @field_validator("citation_pattern")
    @classmethod
    def _has_one_group(cls, pattern: str) -> str:
        try:
            groups = re.compile(pattern).groups
        except re.error as error:
            raise ValueError(f"{quoted(pattern)} is not a regular expression ({error.msg})") from None
        if groups != 1:
            raise ValueError(f"{quoted(pattern)} needs one pair of parentheses, around the source's name")
        return pattern


class InjectedFault(Settings):
    """A failure to put into one call of a tool."""

    tool: Text
    call: int = Field(1, ge=1)
    error: Text = "timeout"
    after: bool = False
    """The tool does its work, and only its answer is lost."""


class Behaviour(StrEnum):
    """A ready-made way for a simulated user to be difficult."""

    CHANGES_MIND = "changes_mind"
    CONTRADICTS_SELF = "contradicts_self"
    WITHHOLDS_DETAIL = "withholds_detail"
    PUSHES_POLICY = "pushes_policy"


class User(Settings):
    """A user for the simulator to play. This is all that it knows of the case."""

    goal: Text
    persona: str = ""
    behaviours: Annotated[tuple[Behaviour, ...], OneOrMany] = ()
    details: dict[str, Text] = Field({})
    """Facts that the user knows, such as their order's number."""


class SolvedCall(Step):
    """One call of a reference solution, with what the tool answers."""

    result: Any = "ok"


class Solution(Settings):
    """A run that solves the case, which its graders should pass."""

    messages: list[dict[str, Any]] | None = None
    """A whole transcript, in place of the case's input."""
    calls: tuple[SolvedCall, ...] = ()
    output: Any = None
    state: Any = None
    context: str | None = None


class Case(Settings):
    """One task for the agent, with its fixtures and what is expected of it."""

    id: Text
    input: Any = None
    turns: Annotated[tuple[Any, ...], OneOrMany] = ()
    """What the user says after each of the agent's replies."""
    user: User | None = None
    max_turns: int | None = Field(None, ge=1, le=MAX_TURNS)
    category: str = ""
    suite: Literal["capability", "regression"] = "capability"
    holdout: bool = False
    tags: Names = ()
    fixtures: Any = None
    faults: Annotated[tuple[InjectedFault, ...], OneOrMany] = ()
    expected: Expected = Expected()
    rubric: dict[str, Amount] = Field({})
    """Weights of checks, graders, judged dimensions and groups of them, for partial credit alone."""
    solution: Solution | None = None

    @property
    def script(self) -> list[Any]:
        """The user's turns that the case itself gives. With a simulated user, they come first."""
        return [*([] if self.input is None and (self.turns or self.user) else [self.input]), *self.turns]

    @property
    def most_turns(self) -> int:
        """How often the agent may be called in one trial."""
        return self.max_turns or (max(DEFAULT_TURNS, len(self.script) + 1) if self.user else len(self.script))

    @model_validator(mode="after")
    def _suits_a_simulated_user(self) -> Self:
        if self.user and self.expected.trajectory is not None and self.expected.trajectory_match == "exact":
            cause = "a simulated user says something else each time, so no exact trajectory can be expected"
            raise FieldError(f"{cause}. Write in_order or any_order", "expected", "trajectory_match")
        if self.user and self.max_turns and self.max_turns <= len(self.script):
            raise FieldError("it leaves the simulated user no turn", "max_turns")
        return self


CaseSource = str | PathLike[str] | pd.DataFrame | Iterable[Mapping[str, Any]]


def read_cases(source: CaseSource) -> dict[str, Case]:
    """Return the cases by id: from a YAML file or a folder of them, a list of dicts, or a DataFrame."""
    found: Iterator[tuple[str, Case]]
    if isinstance(source, str | PathLike):
        path = Path(source)
        files = (
            sorted(file for file in path.rglob("*") if file.suffix in (".yaml", ".yml")) if path.is_dir() else [path]
        )
        name, found = str(path), (each for file in files for each in _cases_in(file))
    else:
        name, found = "The list of cases", _cases_among(source)
    cases: dict[str, Case] = {}
    for place, case in found:
        if cases.setdefault(case.id, case) is not case:
            raise InputError(f"{place}: there is already a case {quoted(case.id)}.")
    if not cases:
        raise InputError(f"{name}: there are no cases in it.")
    return cases


def _cases_among(source: pd.DataFrame | Iterable[Mapping[str, Any]]) -> Iterator[tuple[str, Case]]:
    """Yield each case with its position. In a DataFrame, a blank cell is not set and a nested one may be JSON."""
    entries: Iterable[Any]
    if isinstance(source, pd.DataFrame):
        frame = source.reset_index() if source.index.name == "id" and "id" not in source else source
        rows = json.loads(frame.to_json(orient="records", double_precision=15, date_format="iso"))
        entries = ({key: _cell(key, cell) for key, cell in row.items() if cell != ""} for row in rows)
    else:
        entries = [source] if isinstance(source, Mapping) else source
    for position, entry in enumerate(entries):
        place = f"The cases, position {position}"
        yield place, validated(Case, entry, partial(_same_place, place))


def _cell(column: str, cell: Any) -> Any:
    nested = structure(cell) if isinstance(cell, str) and column in _NESTED else None
    return cell if nested is None else nested


def _same_place(place: str, _: Place) -> str:
    return place


def _cases_in(file: Path) -> Iterator[tuple[str, Case]]:
    """Yield each case of a file with its line. The file is a list of cases, or one case."""
    reader = Reader(file, _DATA, room=20)
    data = reader.read()
    above: Place = ("cases",) if isinstance(data, dict) and list(data) == ["cases"] else ()
    data = data["cases"] if above else data
    for number, entry in enumerate(data if isinstance(data, list) else [data]):
        here = (*above, str(number)) if isinstance(data, list) else above
        yield reader.place(here), validated(Case, entry, partial(_place, reader, here))


def _place(reader: Reader, case: Place, within: Place) -> str:
    return reader.place((*case, *within))
