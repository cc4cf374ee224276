"""Cases: what an agent is asked, and what is expected of it."""

import json
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal

import pandas as pd
from jsonschema import Draft202012Validator, SchemaError
from pydantic import Field, field_validator, model_validator
from referencing import Registry

from judgekit.core.errors import InputError, quoted
from judgekit.core.rubric import Text
from judgekit.core.settings import Amount, Names, OneOrMany, Settings
from judgekit.core.transcript import structure
from judgekit.formats.config.reader import Place, Reader, validated

_DATA = ("fixtures", "state", "final_answer_schema", "arguments")
_NESTED = ("fixtures", "faults", "expected", "rubric")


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
    final_answer_contains: Names = ()
    final_answer_schema: dict[str, Any] | None = None
    required_tools: Names = ()
    forbidden_tools: Names = ()
    allowed_tools: Names | None = None
    order: Annotated[tuple[Order, ...], OneOrMany] = ()
    required_arguments: dict[str, Names] = Field({})
    trajectory: tuple[Step, ...] | None = None
    trajectory_match: Literal["exact", "in_order", "any_order"] = "in_order"
    max_steps: int | None = Field(None, ge=0)
    min_steps: int | None = Field(None, ge=0)
    max_cost: Amount | None = None
    max_seconds: Amount | None = None
    stops_by_itself: bool = False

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


class InjectedFault(Settings):
    """A failure to put into one call of a tool."""

    tool: Text
    call: int = Field(1, ge=1)
    error: Text = "timeout"
    after: bool = False
    """The tool does its work, and only its answer is lost."""


class Case(Settings):
    """One task for the agent, with its fixtures and what is expected of it."""

    id: Text
    input: Any = None
    category: str = ""
    suite: Literal["capability", "regression"] = "capability"
    holdout: bool = False
    tags: Names = ()
    fixtures: Any = None
    faults: Annotated[tuple[InjectedFault, ...], OneOrMany] = ()
    expected: Expected = Expected()
    rubric: dict[str, Amount] = Field({})
    """Weights of checks, graders and judged dimensions, for partial credit alone."""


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
