"""A table with the options for reading it, which each guess adds to."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from judgekit.agreement.estimate import Ints
from judgekit.core.rubric import Rubric, name_key
from judgekit.formats.reading.headers import column_named
from judgekit.formats.reading.options import Options
from judgekit.formats.reading.spellings import FIELDS
from judgekit.formats.tables.table import Table

_NOT_A_GRADE = {"answer", "result"}


@dataclass
class Sheet:
    """A table, how to read it, and the notices of what was guessed. `rubric` is None where the cells give the scale."""

    table: Table
    options: Options
    rubric: Rubric | None
    notices: list[str]
    questions: list[str] = field(default_factory=list)
    """A form's questions, which can be given a dimension as a column can."""

    @property
    def named(self) -> list[str]:
        """The columns that are said to hold grades."""
        return [*dict.fromkeys(column_named(self.table, name) for name in (*self.options.human, *self.options.judge))]

    def set(self, **options: Any) -> None:
        self.options = replace(self.options, **options)

    def take(self, field: str, column: str) -> None:
        """Say that a column holds a field, whatever its name suggests."""
        headers = self.options.headers
        self.set(headers=replace(headers, own={**headers.own, field: column}, fixed={*headers.fixed, column}))

    def column(self, field: str) -> str | None:
        """Return the first column that holds a field of the items, labels or verdicts."""
        roles = (role for role, fields in FIELDS.items() if field in fields)
        found = (self.options.headers.match(self.table, role, only=[field], first=[field]).get(field) for role in roles)
        return next(filter(None, found), None)

    def given(self, *fields: str) -> list[str]:
        """Return the columns that are said to hold these fields, or any field."""
        own = self.options.headers.own
        keys = {name_key(name) for field, name in own.items() if not fields or field.split(".")[-1] in fields}
        return [name for name in self.table.header if name_key(name) in keys]

    def spare(self) -> list[str]:
        """Return the columns that can be told apart by name, and are not said to hold anything."""
        header, said = self.table.header, {*self.given(), *self.options.human, *self.options.judge}
        return [name for name in header if name and header.count(name) == 1 and name not in said]

    def grade_columns(self) -> list[str]:
        """Return the columns that are named after a dimension, or else the one that is named as a value."""
        dimensions = set(map(name_key, self.rubric.by_name if self.rubric else ()))
        values = {*FIELDS["labels"]["value"], *FIELDS["verdicts"]["value"]} - _NOT_A_GRADE
        wide, long = ([name for name in self.spare() if name_key(name) in keys] for keys in (dimensions, values))
        return self.given("value") or wide or [name for name in long if name_key(name) == "value"] or long[:1]

    def codes(self, *columns: str) -> Ints:
        """Return a number for each row, which is the same where these columns are."""
        codes = np.zeros(len(self.table), np.int64)
        for name in columns:
            own, distinct = pd.factorize(self.table.text(name))
            codes = pd.factorize(codes * len(distinct) + own)[0]
        return codes

    def count(self, *columns: str) -> int:
        """Return how many different rows these columns have."""
        return int(self.codes(*columns).max(initial=-1)) + 1
