"""A browser's outbox into the store. Whatever is sent twice is stored once."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, ValidationError, field_validator

from judgekit.certificates.withdraw import withdraw_outdated
from judgekit.core.answers import Answer
from judgekit.labeling.access import Person
from judgekit.labeling.assignments import AssignmentIndex
from judgekit.labeling.tasks import in_order
from judgekit.store import grades, marks
from judgekit.store.database import Store

MAX_NOTE = 10_000

Short = Annotated[str, Field(max_length=64)]


class Action(BaseModel):
    """One thing that an expert did. It names the item and the wording that were on screen, so that it cannot land
    on another, however late it arrives.
    """

    id: Annotated[str, Field(min_length=1, max_length=64)]
    kind: Literal["label", "flag", "note", "passage", "step", "skip"]
    key: Short
    value: Annotated[str, Field(max_length=MAX_NOTE)]
    adjudicated: bool = False
    dimension: Annotated[str, Field(max_length=1000)] = ""
    claim: int | None = Field(None, ge=1)
    wording: Short = ""
    version: Short = ""

    @field_validator("value", mode="before")
    @classmethod
    def _whole_characters(cls, value: object) -> object:
        return value.encode(errors="replace").decode() if isinstance(value, str) else value


def record(
    board: AssignmentIndex, store: Store, person: Person, outbox: list[dict[str, Any]], order_of: Callable[[str], str]
) -> dict[str, str]:
    """Store the actions, and return the cause for each that is refused, by id. One bad action holds up no other."""
    rows: dict[str, grades.Label | marks.Mark] = {}
    refused = {}
    for sent in outbox:
        try:
            action = Action.model_validate(sent)
            rows[f"{person.key} {action.id}"] = _row(board, person, action, order_of)
        except ValueError as error:
            refused[ascii(sent.get("id")).strip("'")] = (
                "it is malformed" if isinstance(error, ValidationError) else str(error)
            )
    if rows:
        revising = grades.would_revise(store, [row for row in rows.values() if isinstance(row, grades.Label)])
        with store.writing():
            first_seen = marks.first_seen(store, rows)
            new = [row for id_, row in rows.items() if id_ in first_seen]
            grades.add_labels(store, board.config.rubric, (row for row in new if isinstance(row, grades.Label)))
            marks.add(store, (row for row in new if isinstance(row, marks.Mark)))
        if revising:  # also for an action that is sent again, in case this failed the first time
            withdraw_outdated(board.config, store)
    return refused


def _row(
    board: AssignmentIndex, person: Person, action: Action, order_of: Callable[[str], str]
) -> grades.Label | marks.Mark:
    item = board.ids.get(action.key)
    if item is None:
        raise ValueError("the project has no such item")
    if action.adjudicated and not person.is_lead:
        raise ValueError("only a lead may adjudicate")
    order = order_of(item)
    if action.kind != "label":
        kind = marks.MarkKind.UNDECIDED if action.kind == "skip" and action.adjudicated else marks.MarkKind(action.kind)
        return marks.Mark(item, person.name, kind, action.value, order)
    if not (action.dimension and action.wording and action.version):
        raise ValueError("it does not say what it answers")
    # Under a wording that has changed since, it is kept as a stale label.
    value, dimension = in_order(action.value, order), board.config.rubric.by_name.get(action.dimension)
    if value and dimension and dimension.version == action.wording:
        answer, number = dimension.scale.read(value)
        if answer is Answer.ERROR:
            raise ValueError(dimension.off_scale(value))
        value = dimension.scale.write(answer, number)
    target = item if action.claim is None else f"{item}#{action.claim}"
    stamps = action.wording, action.version, order, board.sampling.of(item)
    return grades.Label(target, action.dimension, person.name, value, "", "human", action.adjudicated, None, *stamps)
