"""What a log holds besides its items."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from judgekit.core.errors import counted
from judgekit.core.transcript import as_text

Record = dict[str, Any]
Numbered = Iterable[tuple[int, Any]]


class Grade(NamedTuple):
    """A score or a label, under the log's own names."""

    item: str
    name: str
    rater: str
    value: Any
    passed: bool | None = None
    """Where the log gives a pass as well as a value."""
    comment: str = ""
    origin: str = ""
    """For a label, human or model. Empty for a verdict."""
    settles: bool = False
    model: str = ""


@dataclass
class Findings:
    """The format, grades and notices of a log, filled in as it is read."""

    format: str = ""
    """Empty for a plain table."""
    wanted: set[str] = field(default_factory=set)
    """What the user named with --column. Of a trace's other attributes, only these are kept."""
    grades: list[Grade] = field(default_factory=list)
    _remarks: Counter[tuple[str, str]] = field(default_factory=Counter)

    def add(self, grades: Iterable[Grade]) -> None:
        for grade in grades:
            name, rater, comment = map(as_text, (grade.name, grade.rater, grade.comment))
            self.grades.append(grade._replace(name=name, rater=rater, comment=comment))

    def remark(self, sentence: str, noun: str, count: int = 1) -> None:
        """Count something to tell the user. `sentence` has {} for the count with its noun."""
        self._remarks[sentence, noun] += count

    def skip(self, noun: str, cause: str, count: int = 1) -> None:
        self.remark(f"Skipped {{}} {cause}.", noun, count)

    @property
    def notices(self) -> Iterator[str]:
        return (text.replace("{}", counted(count, noun), 1) for (text, noun), count in self._remarks.items() if count)


def side_fields(given: Mapping[str, Any] | None) -> Record:
    """Return the item's fields that a harness's free-form metadata holds.

    A `state` that is only text is left out, since it is more likely a place.
    """
    given = given or {}
    fields = {name: given[name] for name in ("context", "reference", "claims") if given.get(name)}
    state = given.get("final_state", given.get("state"))
    tags = given.get("tags") or given.get("category")
    return fields | ({"state": state} if isinstance(state, dict | list) else {}) | ({"tags": tags} if tags else {})
