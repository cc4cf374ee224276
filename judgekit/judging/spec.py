"""Everything that decides a judge's verdicts. A certificate carries it whole."""

from functools import cached_property
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from judgekit.core.digest import as_json, digest
from judgekit.core.item import Shape
from judgekit.core.rubric import Rubric
from judgekit.judging.settings import ReplyRule
from judgekit.judging.template import placeholders
from judgekit.judging.vendors import VENDORS, Vendor


class Record(BaseModel):
    """An immutable record that judgekit writes. Unlike in settings, no text in it is trimmed or respelt."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    def plain(self) -> dict[str, Any]:
        """Return the record as JSON data. Defaults are left out, so a new field changes no fingerprint."""
        return self.model_dump(mode="json", exclude_defaults=True)


class Prompt(Record):
    """The template of one request, for items of one shape."""

    shape: Shape
    dimensions: tuple[str, ...]
    system: str = ""
    user: str = ""
    """With placeholders for the item."""
    rubric: str = ""
    """What stands in for `{rubric}` there."""
    examples: str = ""
    """What stands in for `{examples}`."""
    columns: dict[str, str] = {}
    """The item's other columns that `user` names, each with the field that stands in where there is none, or ""."""
    reply_schema: dict[str, Any] | None = None


class Model(Record):
    """A judge's model, its server, and the settings that are sent with each request."""

    provider: Literal[*VENDORS]  # type: ignore[valid-type]
    name: str
    base_url: str | None = None
    address: str | None = None
    """The server that the SDK's environment variable named. None for the provider's own, and with `base_url`.

    It identifies the judge, and is never connected to: the SDK reads the variable itself.
    """
    max_tokens: int
    temperature: float | None = None
    effort: str | None = None
    extra: dict[str, Any] = {}
    per_dimension: bool = False
    template: str | None = None
    """The user's own prompt, as written."""
    examples: bool = False
    """The own prompt is sent with the rubric's worked examples."""
    probabilities: bool = False
    """Token probabilities are asked for, and read as the probability of each level."""
    api_version: str | None = None
    refused: tuple[str, ...] = ()
    """In a certificate: the fields that its server refused when it was measured. It is always asked without them."""

    @property
    def vendor(self) -> Vendor:
        return VENDORS[self.provider]

    @property
    def server(self) -> str:
        """The address of its server, however that was set."""
        return self.base_url or self.address or self.vendor.server or self.vendor.title


class Function(Record):
    """A function judge, and the files that decide its verdicts."""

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
    """A judge: a model, a function, or a formula over other judges."""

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
        named = ([*placeholders(prompt.user), *prompt.columns.values()] for prompt in self.prompts)
        return {field for fields in named for field in fields if field}

    @property
    def columns(self) -> set[str]:
        """The item's other columns that its prompts, or its members', name."""
        own = {name for prompt in self.prompts for name in prompt.columns}
        return own.union(*(member.columns for member in self.members.values()))

    @cached_property
    def fingerprint(self) -> str:
        """A digest of all that can change a verdict."""
        return digest(self.plain(), 16)

    @cached_property
    def function_json(self) -> str:
        """Its function's record, which is part of every request to it."""
        return as_json(self.function and self.function.plain())

    @cached_property
    def known_replies(self) -> dict[tuple[str, str], Any]:
        """How some of its function's replies were read, by shape and text. Most functions have few distinct ones."""
        return {}

    @property
    def always_drawn(self) -> int:
        """The number of samples that every verdict needs: a strict majority."""
        return self.samples // 2 + 1
