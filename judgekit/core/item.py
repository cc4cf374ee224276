"""An item: one thing to grade."""

from dataclasses import dataclass, fields, replace
from operator import attrgetter
from typing import Any, Literal

from judgekit.core.claims import cited_passage, sentences
from judgekit.core.transcript import turns

Shape = Literal["single", "pair", "claim"]
"""A dimension is asked only of items of its own shape."""

SHOWN = ("input", "output", "output_a", "output_b", "messages", "reference", "context", "state")
"""The fields that whoever grades an item sees."""


@dataclass(slots=True)
class Item:
    """An input with an output, a pair of outputs, or a transcript.

    Neither experts nor judges see `system`, `tags`, `metadata` or `extra`.
    """

    id: str
    input: str | None = None
    output: str | None = None
    output_a: str | None = None
    output_b: str | None = None
    messages: list[dict[str, Any]] | None = None
    reference: str | None = None
    context: str | None = None
    state: Any = None
    claims: list[dict[str, str]] | None = None
    group: str | None = None
    tags: tuple[str, ...] = ()
    system: str | None = None
    system_a: str | None = None
    system_b: str | None = None
    length: float | None = None
    length_a: float | None = None
    length_b: float | None = None
    metadata: Any = None
    extra: dict[str, Any] | None = None
    """The other columns that the item came with."""
    claim_of: str | None = None
    """For a claim, the id of the item that made it."""

    @property
    def shape(self) -> Shape:
        return "claim" if self.claim_of is not None else "pair" if self.is_pair else "single"

    @property
    def gradable(self) -> bool:
        return self.output is not None or self.is_pair or bool(self.messages) or self.state is not None

    @property
    def is_pair(self) -> bool:
        return self.output_a is not None or self.output_b is not None

    @property
    def written(self) -> str | None:
        """What the graded system wrote: the output, else its side of the transcript."""
        if self.output is not None or self.messages is None:
            return self.output
        return "\n".join(turn.text for turn in turns(self.messages) if turn.speaker == "assistant")

    @property
    def whole_id(self) -> str:
        """For a claim, the id of the item that makes it; else its own."""
        return self.claim_of or self.id

    @property
    def asked(self) -> str | None:
        """The input, else the first thing that the user wrote."""
        return self.input or next((turn.text for turn in turns(self.messages or []) if turn.speaker == "user"), None)

    @property
    def answer(self) -> str | None:
        """The output, else the last thing that the assistant wrote."""
        texts = (
            [self.output]
            if self.output
            else [turn.text for turn in turns(self.messages or []) if turn.speaker == "assistant"]
        )
        return texts[-1] if texts else self.output

    @property
    def is_one_exchange(self) -> bool:
        """Whether `asked` and `answer` are all of its transcript, a system prompt, reasoning and citations aside."""
        aside = ("system", "developer", "assistant reasoning", "assistant thinking", "assistant citations")
        speakers = [turn.speaker for turn in turns(self.messages or [])]
        return [each for each in speakers if each not in aside] == ["user", "assistant"]

    def record(self) -> dict[str, Any]:
        """Return the fields that are set."""
        return {
            name: value for name, value in zip(_FIELDS, _values(self), strict=True) if value is not None and value != ()
        }

    def row(self) -> dict[str, Any]:
        """Return the item as a line of items.jsonl."""
        return {name: value for name, value in self.record().items() if name != "extra"} | (self.extra or {})

    def blind(self) -> Item:
        """Return the item without what would give away where it came from."""
        return replace(self, tags=(), system=None, system_a=None, system_b=None, metadata=None, extra=None)

    def swapped(self) -> Item:
        """Return the pair in the other order."""
        return replace(
            self,
            output_a=self.output_b,
            output_b=self.output_a,
            system_a=self.system_b,
            system_b=self.system_a,
            length_a=self.length_b,
            length_b=self.length_a,
        )

    def claim_items(self) -> list[Item]:
        """Return an item for each claim, named ID#1, ID#2, …: the given claims, else the sentences written."""
        claims = self.claims or [{"text": text} for text in sentences(self.written or "")]
        return [
            Item(
                id=f"{self.id}#{position}",
                input=self.input,
                output=claim["text"],
                context=claim.get("passage") or self.context,
                group=self.group or self.id,
                tags=self.tags,
                system=self.system,
                metadata=self.metadata,
                extra=self.extra,
                claim_of=self.id,
            )
            for position, claim in enumerate(claims, 1)
        ]

    def cited_by(self, claim: Item) -> str:
        """Return the passage that one of this item's claims cites: the one given with it, else from the context."""
        given = claim.context != self.context
        return claim.context or "" if given else cited_passage(claim.output or "", self.context)


_FIELDS = [field.name for field in fields(Item)]
_values = attrgetter(*_FIELDS)
