"""A rubric: named dimensions, each with observable criteria. Experts and judges read the same text."""

from functools import cached_property, lru_cache
from typing import Annotated, Any, Literal, Self

from pydantic import AliasChoices, Field, FiniteFloat, field_validator, model_validator

from judgekit.core.answers import RESERVED, Answer, folded
from judgekit.core.digest import digest
from judgekit.core.errors import InputError, quoted, suggestion
from judgekit.core.item import Shape
from judgekit.core.scale import Kind, Scale
from judgekit.core.settings import FieldError, Settings
from judgekit.core.thresholds import Thresholds

MAX_LEVELS = 1000

Text = Annotated[str, Field(min_length=1)]


class Example(Settings):
    """A worked example. One with a poor value is a penalty example."""

    text: Text = Field(validation_alias=AliasChoices("text", "output"))
    input: str = ""
    value: str | None = Field(None, validation_alias=AliasChoices("value", "label"))
    why: str = Field("", validation_alias=AliasChoices("why", "reason", "note"))

    @model_validator(mode="before")
    @classmethod
    def _bare_text(cls, data: object) -> object:
        return {"text": data} if isinstance(data, str) else data


class Dimension(Settings):
    """One question about an item, and the values that answer it."""

    name: Text
    kind: Kind
    question: Text
    criteria: tuple[Text, ...] = ()
    examples: tuple[Example, ...] = ()
    levels: dict[Text, str] = Field({}, max_length=MAX_LEVELS)
    """Level to description, low to high where the kind is ordinal."""
    range: tuple[FiniteFloat, FiniteFloat] = (0, 1)
    ties: bool = True
    allow_na: bool = False
    pass_at: str | None = None
    floor: str | None = None
    length_matters: bool = False
    unit: Literal["item", "claim"] = "item"
    gate: Thresholds = Thresholds()

    @cached_property
    def scale(self) -> Scale:
        """The values that answer this dimension."""
        if self.kind is Kind.SCORE:
            return Scale(self.kind, (), *self.range, self.allow_na)
        fixed = {Kind.BINARY: ("fail", "pass"), Kind.PAIRWISE: ("a", "b", "tie") if self.ties else ("a", "b")}
        levels = fixed.get(self.kind, tuple(self.levels))
        return Scale(self.kind, levels, 0, len(levels) - 1, self.allow_na)

    @property
    def shape(self) -> Shape:
        """What the dimension is asked of: a single output, a pair or a claim."""
        return "claim" if self.unit == "claim" else "pair" if self.kind is Kind.PAIRWISE else "single"

    @property
    def wording(self) -> dict[str, Any]:
        """The fields that define what a label answers. Examples, `pass_at` and thresholds are not among them."""
        asked = {"kind", "question", "criteria", "levels", "range", "ties", "allow_na", "unit"}
        return self.model_dump(mode="json", include=asked, exclude_defaults=True)

    @cached_property
    def version(self) -> str:
        """A digest of the wording. A label given under another version is stale."""
        return digest(self.wording, 16)

    @property
    def definition(self) -> str:
        """A digest of the wording and the pass mark: what a certificate on this dimension is about."""
        return digest([self.wording, self.pass_value, self.floor_value], 16)

    @property
    def pass_value(self) -> float | None:
        """`pass_at` as a value on the scale, or None if it is not set."""
        return None if self.pass_at is None else self.scale.read(self.pass_at)[1]

    @property
    def pass_mark(self) -> float | None:
        """The lowest passing value, or None if the dimension has no notion of passing."""
        return self.scale.high if self.kind is Kind.BINARY else self.pass_value

    @property
    def floor_value(self) -> float | None:
        """`floor` as a value on the scale, or None if it is not set."""
        return None if self.floor is None else self.scale.read(self.floor)[1]

    @field_validator("kind", "unit", mode="before")
    @classmethod
    def _any_case(cls, word: object) -> object:
        return folded(word) if isinstance(word, str) else word

    @field_validator("criteria", mode="before")
    @classmethod
    def _as_lines(cls, criteria: Any) -> Any:
        # YAML takes "- Fails: any false claim" for a mapping, though its writer meant a line of text.
        def lines(entry: Any) -> list[Any]:
            return [f"{key}: {text}" for key, text in entry.items()] if isinstance(entry, dict) else [entry]

        entries = criteria if isinstance(criteria, list | tuple) else [criteria]
        return [line for entry in entries for line in lines(entry)]

    @field_validator("levels", mode="before")
    @classmethod
    def _with_descriptions(cls, levels: Any) -> Any:
        if not isinstance(levels, list | tuple | dict):
            raise ValueError("write a list such as [1, 2, 3], or a mapping of level to description")
        described: dict[str, Any] = {}
        seen = set()
        for entry in [levels] if isinstance(levels, dict) else levels:
            if entry is None or isinstance(entry, list):
                raise ValueError("each level is a word or a number")
            for level, description in entry.items() if isinstance(entry, dict) else [(entry, "")]:
                key = folded(str(level))
                if key in RESERVED:
                    raise ValueError(f"{quoted(level)} has its own meaning in judgekit. Rename this level")
                if key in seen:
                    raise ValueError(f"{quoted(level)} is there twice")
                seen.add(key)
                described[str(level)] = description or ""
        return described

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        graded = (Kind.ORDINAL, Kind.SCORE)
        for field, kinds in [
            ("levels", (Kind.ORDINAL, Kind.NOMINAL)),
            ("range", (Kind.SCORE,)),
            ("ties", (Kind.PAIRWISE,)),
            ("pass_at", graded),
            ("floor", graded),
        ]:
            if self.kind not in kinds and getattr(self, field) != type(self).model_fields[field].default:
                raise FieldError(f"only {' and '.join(kinds)} dimensions have it, and this is {self.kind}", field)
        if self.kind in (Kind.ORDINAL, Kind.NOMINAL) and len(self.levels) < 2:
            raise FieldError(f"{self.kind} dimensions need two levels or more", "levels")
        if self.range[0] >= self.range[1]:
            raise FieldError("write the lowest score first, then a higher one", "range")
        if self.unit == "claim" and self.kind is Kind.PAIRWISE:
            raise FieldError("a pairwise dimension compares whole outputs, not claims", "unit")
        return self

    @model_validator(mode="after")
    def _values_are_on_the_scale(self) -> Self:
        for field, text in [("pass_at", self.pass_at), ("floor", self.floor)]:
            if text is not None and self.scale.read(text)[0] is not Answer.VALUE:
                raise FieldError(self.off_scale(text), field)
        for index, example in enumerate(self.examples):
            if example.value is not None and self.scale.read(example.value)[0] is Answer.ERROR:
                raise FieldError(self.off_scale(example.value), "examples", index, "value")
        if self.pass_value is not None and self.pass_value <= self.scale.low:
            raise FieldError("this is the bottom of the scale, so everything would pass", "pass_at")
        if self.floor_value is not None and (self.pass_value is None or self.floor_value > self.pass_value):
            raise FieldError("it needs a pass_at, at or above it", "floor")
        return self

    def off_scale(self, text: str) -> str:
        """Return the message for text that is not on this dimension's scale."""
        what = "on the scale" if self.kind is Kind.SCORE else "a level"
        return f"{quoted(text)} is not {what} of {self.name} ({self.scale.choices()})"


class Rubric(Settings):
    """The dimensions that items are graded on, with shared instructions and thresholds."""

    name: Text
    instructions: str = ""
    dimensions: tuple[Dimension, ...]
    gate: Thresholds = Thresholds()

    @cached_property
    def by_name(self) -> dict[str, Dimension]:
        """The dimensions by their exact names, in order."""
        return {dimension.name: dimension for dimension in self.dimensions}

    @cached_property
    def has_claims(self) -> bool:
        """Whether any dimension is asked of each claim."""
        return any(dimension.shape == "claim" for dimension in self.dimensions)

    @property
    def is_first_reading(self) -> bool:
        """Whether this stands in for the rubric of a project that has none yet."""
        return self.dimensions == FIRST_READING.dimensions

    def bars(self, dimension: str, overall: Thresholds) -> Thresholds:
        """Return a dimension's thresholds. Its own override `overall`, which override the rubric's."""
        return self.gate.overridden_by(overall).overridden_by(self.by_name[dimension].gate)

    def having(self, revised: Dimension) -> Rubric:
        """Return a copy of the rubric with `revised` in place of the dimension of the same name."""
        dimensions = tuple(revised if each.name == revised.name else each for each in self.dimensions)
        return Rubric(name=self.name, instructions=self.instructions, dimensions=dimensions, gate=self.gate)

    def named(self, name: str) -> Dimension:
        """Return the dimension of this name, ignoring case and punctuation. Raise `InputError` if there is none."""
        for dimension in self.dimensions:
            if name_key(dimension.name) == name_key(name):
                return dimension
        raise InputError(f"{quoted(name)} is not a dimension of the rubric. {suggestion(name, self.by_name)}")

    @model_validator(mode="after")
    def _has_distinct_dimensions(self) -> Self:
        if not self.dimensions:
            raise FieldError("a rubric needs at least one", "dimensions")
        seen = set()
        for index, dimension in enumerate(self.dimensions):
            if (key := name_key(dimension.name)) in seen:
                raise FieldError(f"{quoted(dimension.name)} is there twice", "dimensions", index, "name")
            seen.add(key)
        return self


@lru_cache(maxsize=1024)
def name_key(name: str) -> str:
    """Return a name normalised for comparison, so that `Item ID`, `item_id` and `itemId` are equal."""
    return "".join(letter for letter in folded(name) if letter.isalnum() or letter in "+#")


NO_RUBRIC = "none"
"""In place of a rubric's name or file, for a project that starts from items alone."""

# Labels under this wording keep their items in dev, in users' databases too. Changing it takes a migration.
OVERALL = Dimension(
    name="overall",
    kind=Kind.ORDINAL,
    question="All in all, is this good or bad?",
    levels={"bad": "Something went wrong. Say what in the note.", "good": "Fine as it is."},
    pass_at="good",
)

FIRST_READING = Rubric(
    name="First reading",
    instructions="There is no rubric yet. Where something went wrong, write what, in your own words.",
    dimensions=(OVERALL,),
)
"""What experts are asked while a project has no rubric."""

MODE_TAG = "failure mode: "
"""Begins the tag of an item that shows a failure mode. Such items were chosen for failing, so no check rests on it."""
