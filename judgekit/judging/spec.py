"""Everything that decides a judge's verdicts. A certificate carries it whole."""

from functools import cached_property
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from judgekit.core.digest import digest
from judgekit.core.item import Shape
from judgekit.core.rubric import Rubric
from judgekit.judging.settings import ReplyRule
from judgekit.judging.template import OPTIONAL, WHOLE_ITEM, placeholders


class Record(BaseModel):
    """Written by judgekit, not by hand, so nothing is trimmed or respelt."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    def plain(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True)


class Prompt(Record):
    """One request for an item of this shape."""

    shape: Shape
    dimensions: tuple[str, ...]
    system: str = ""
    user: str = ""
    """With placeholders for the item."""
    rubric: str = ""
    """What stands in for `{rubric}` there."""
    reply_schema: dict[str, Any] | None = None


class Model(Record):
    provider: Literal["openai", "anthropic"]
    name: str
    base_url: str | None = None
    max_tokens: int
    temperature: float | None = None
    effort: str | None = None
    extra: dict[str, Any] = {}
    per_dimension: bool = False
    template: str | None = None
    """The user's own prompt, as written."""


class Function(Record):
    name: str
    depends_on: tuple[str, ...] = ()
    files: dict[str, str]
    """The digest of its module, the project's modules that it imports, and `depends_on`."""
    reads: dict[str, str] = {}
    """The digest of each other file of the project that it was seen to read."""


class Formula(Record):
    """How an aligned judge gets its verdict on one dimension. With no `knots`, its members vote."""

    weights: dict[str, float]
    centres: dict[str, float] = {}
    knots: tuple[tuple[float, float], ...] = ()
    """A rising line from the weighted sum of the members' mean samples, less their centres, to the scale."""
    min_share: float = 0
    """It says unknown if fewer of the samples than this agree."""


class JudgeSpec(Record):
    model: Model | None = None
    function: Function | None = None
    samples: int
    rubric: Rubric
    rendering: int
    prompts: tuple[Prompt, ...]
    reply: ReplyRule = ReplyRule()
    members: dict[str, JudgeSpec] = {}
    """For an aligned judge, which has no model, function or prompts of its own."""
    formulas: dict[str, Formula] = {}
    examples: str | None = None
    """The digest of worked examples that were taken from items. Their text is kept out of certificates."""

    @property
    def asks_a_model(self) -> bool:
        return self.model is not None or any(member.asks_a_model for member in self.members.values())

    @property
    def shown_by_name(self) -> set[str]:
        """The fields that its prompts have a placeholder for."""
        return {field for prompt in self.prompts for field in placeholders(prompt.user, "")}

    @property
    def grounds(self) -> set[str]:
        """The optional fields that a model grades by: those its prompt names, and a reference that it is shown."""
        named = self.shown_by_name
        own = named.intersection(OPTIONAL) | ({"reference"} if WHOLE_ITEM in named else set())
        return own.union(*(member.grounds for member in self.members.values()))

    @cached_property
    def fingerprint(self) -> str:
        return digest(self.plain(), 16)

    @property
    def always_drawn(self) -> int:
        """No verdict is settled by fewer samples."""
        return self.samples // 2 + 1
