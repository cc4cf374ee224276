"""What a log holds besides its items."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from judgekit.core.errors import counted
from judgekit.core.transcript import as_text

Record = dict[str, Any]
Numbered = Iterable[tuple[int, Any]]

EITHER = "either"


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
    """For a label, human or model. Empty for a verdict, and `EITHER` where the log does not show which it is."""
    settles: bool = False
    model: str = ""
    number: Any = None
    """Where the log gives a number beside the value, or in place of it."""
    of_one: bool = False
    """The number is a share of the top level, from 0 to 1."""
    at: float | None = None
    """When it was given, where a later one by the same rater replaces it."""
    on_span: bool = False
    """`item` is the id of a span, and not of its trace."""


@dataclass
class Findings:
    """The format, grades and notices of a log, filled in as it is read."""

    format: str = ""
    """Empty for a plain table."""
    wanted: set[str] = field(default_factory=set)
    """What the user named with --column. Of a trace's other attributes, only these are kept."""
    grades: list[Grade] = field(default_factory=list)
    doubt: str = ""
    """Why this format's grades may be of `EITHER` origin."""
    _remarks: Counter[tuple[str, str]] = field(default_factory=Counter)

    def add(self, grades: Iterable[Grade]) -> None:
        for grade in grades:
            name, rater, comment = map(as_text, (grade.name, grade.rater, grade.comment))
            self.grades.append(grade._replace(name=name, rater=rater, comment=comment))

    def add_score(self, grade: Grade, judge: str) -> None:
        """Add a platform's score, unless it has no single value. `judge` is the name for a machine that has none."""
        if isinstance(grade.value, list | dict):
            self.skip("score", f"named {grade.name} with several values")
        elif grade.value is not None or grade.number is not None:
            self.add([grade._replace(rater=grade.rater or ("" if grade.origin else judge))])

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
