"""The values that a dimension can take, and how they are read from text.

Inside judgekit a value is a float: the score itself, or the position of a level, counted from 0.
"""

import math
import re
from collections.abc import Set
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from judgekit.core.answers import NO, NOT_APPLICABLE_SPELLINGS, RESERVED, YES, Answer, folded, number
from judgekit.core.errors import listed


class Kind(StrEnum):
    """The kinds of dimension, as they are named in a rubric."""

    BINARY = "binary"
    ORDINAL = "ordinal"
    NOMINAL = "nominal"
    SCORE = "score"
    PAIRWISE = "pairwise"


A, B, TIE = 0, 1, 2

OTHER_SIDE = {"a": "b", "b": "a"}

RAW_SCORE = "score "
"""Begins a judge's number on a two-level dimension, as in "score 0.87". No scale reads that: it needs a threshold."""

_SPELLINGS: dict[Kind, dict[str, Set[str]]] = {
    Kind.BINARY: {"fail": NO | {"failed", "incorrect"}, "pass": YES | {"passed", "correct"}},
    Kind.PAIRWISE: {
        **{side: {f"{noun}{gap}{side}" for noun in ("output", "model", "response") for gap in " _"} for side in "ab"},
        "tie": {"draw", "equal"},
    },
}
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


@dataclass(frozen=True)
class Scale:
    """The values of a dimension: its levels, or a range of scores from `low` to `high`."""

    kind: Kind
    levels: tuple[str, ...]
    """Empty for a score."""
    low: float
    high: float
    allow_na: bool = False

    @property
    def ordered(self) -> bool:
        """Whether the scale is ordinal or a score, so that distances on it mean something."""
        return self.kind in (Kind.ORDINAL, Kind.SCORE)

    @property
    def ranked(self) -> bool:
        """Whether a higher value is a better one."""
        return self.ordered or self.kind is Kind.BINARY

    def place(self, value: float) -> float:
        """Return a value's position on the scale, from 0 at the bottom to 1 at the top."""
        return (value - self.low) / (self.high - self.low)

    def read(self, text: str) -> tuple[Answer, float]:
        """Parse text and return the kind of answer and its value, which is NaN unless the kind is `VALUE`.

        Text that is off the scale gives `Answer.ERROR`, never the nearest value.
        """
        key = folded(text)
        value = self._score(key) if self.kind is Kind.SCORE else self._level(key)
        if value is not None:
            return Answer.VALUE, value
        answer = Answer.NOT_APPLICABLE if key in NOT_APPLICABLE_SPELLINGS else RESERVED.get(key, Answer.ERROR)
        if answer is Answer.NOT_APPLICABLE and not self.allow_na:
            answer = Answer.ERROR
        return answer, math.nan

    def name(self, value: float) -> str:
        """Return a value for display: the level's name, or the rounded score."""
        return self.levels[int(value)] if self.levels else f"{value:.4g}" if abs(value) < 1e4 else f"{value:.0f}"

    def write(self, answer: Answer, value: float) -> str:
        """Return an answer as text that `read` reads back exactly."""
        if answer is not Answer.VALUE:
            return answer.word
        return self.levels[int(value)] if self.levels else repr(float(value)).removesuffix(".0")

    def choices(self) -> str:
        """Return a list of what an expert may answer, for use in a message."""
        values = listed(self.levels) if self.levels else f"a number from {self.low:g} to {self.high:g}"
        return f"{values}, unknown{', n/a' if self.allow_na else ''}"

    @cached_property
    def _positions(self) -> dict[str | float, float]:
        positions: dict[str | float, float] = {}
        for position, level in enumerate(self.levels):
            for spelling in {folded(level), *_SPELLINGS.get(self.kind, {}).get(level, ())}:
                positions[spelling] = position
                if (numeric := number(spelling)) is not None:
                    positions.setdefault(numeric, position)
        return positions

    def _level(self, key: str) -> float | None:
        if key in self._positions:
            return self._positions[key]
        numeric = number(key)  # a spreadsheet may have saved level 3 as 3.0
        return None if numeric is None else self._positions.get(numeric)

    def _score(self, key: str) -> float | None:
        if _THOUSANDS.fullmatch(key) and self.low <= float(key.replace(",", "")) <= self.high:
            return None  # 1,250 could be either of two scores
        percent = key.endswith("%") and self.high in (1, 100)
        value = number(key[:-1].strip() if percent else key)
        if value is not None and percent and self.high == 1:
            value = round(value / 100, 12)
        return value if value is not None and self.low <= value <= self.high else None
