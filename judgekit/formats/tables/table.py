"""A table as it was read: cells as typed, each row knowing its place in the file."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import Any, NoReturn

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from judgekit.agreement.estimate import Bools
from judgekit.core.answers import folded, number
from judgekit.core.errors import InputError, listed, quoted
from judgekit.core.remedies import Text
from judgekit.core.rubric import name_key
from judgekit.formats.tables.cells import cell_text

Cells = NDArray[np.object_]

HeaderScore = Callable[[Sequence[str]], int]
"""How much a row looks like the header that a reader is after; 0 if not at all."""

HEADER_ROWS = 50
MAX_COLUMNS = 2000
CHUNK_ROWS = 4000

_GRADES = {"pass", "fail", "yes", "no", "true", "false"}
_TOTALS = {"total", "totals", "grandtotal", "sum", "average", "avg", "mean"}


@dataclass(frozen=True)
class Table:
    """Named columns of cells. `source`, `unit` and `numbers` let a message name a row's place in its file."""

    source: str
    header: list[str]
    columns: list[Cells]
    numbers: NDArray[Any]
    """Each row's number, as its editor shows it; or its name."""
    unit: str = "row"
    _trimmed: dict[str, Cells] = field(default_factory=dict, init=False, repr=False, compare=False)

    def __len__(self) -> int:
        return len(self.numbers)

    def cells(self, name: str) -> Cells:
        """Return a column's cells as they were read. Raise `InputError` if two columns have the name."""
        if self.header.count(name) > 1:
            raise InputError(f"{self.source}: two columns are named {quoted(name)}. Rename one.")
        return self.columns[self.header.index(name)]

    def text(self, name: str | None) -> Cells:
        """Return a column as trimmed text, or a column of empty strings if `name` is None. Copy it to change it."""
        if name is not None and name not in self._trimmed:
            self._trimmed[name] = _texts(self.cells(name))
        return constant("", len(self)) if name is None else self._trimmed[name]

    def where(self, rows: Bools) -> Table:
        """Return the table with only the rows where `rows` is true."""
        return replace(self, columns=[cells[rows] for cells in self.columns], numbers=self.numbers[rows])

    def head(self, count: int) -> Table:
        """Return the table with only its first rows."""
        return replace(self, columns=[cells[:count] for cells in self.columns], numbers=self.numbers[:count])

    def with_column(self, name: str, cells: Cells) -> Table:
        """Return the table with this column at its end, in place of any of that name."""
        rest = self.without([name])
        return replace(self, header=[*rest.header, name], columns=[*rest.columns, cells])

    def only(self, names: Collection[str]) -> Table:
        """Return the table with only the named columns."""
        kept = [at for at, name in enumerate(self.header) if name in names]
        return replace(self, header=[self.header[at] for at in kept], columns=[self.columns[at] for at in kept])

    def without(self, names: Collection[str]) -> Table:
        """Return the table without the named columns."""
        return self.only(set(self.header) - set(names))

    def filled(self) -> list[str]:
        """Return the names of the columns that hold anything, a nameless first one (an index) aside."""
        named = ((name or f"column {at + 1}", self.columns[at]) for at, name in enumerate(self.header) if name or at)
        return [name for name, cells in named if any(map(cell_text, cells))]

    def refuse(self, row: int, cause: str, remedy: Text = "") -> NoReturn:
        """Raise `InputError` with the cause and the place of the row at this index."""
        raise InputError(f"{self.source}, {self.unit} {self.numbers[row]}: {cause}", remedy)


def objects(values: Iterable[Any]) -> Cells:
    """Return the values as a one-dimensional array of objects, even if they are lists."""
    return np.fromiter(values, object)


def constant(text: str, size: int) -> Cells:
    """Return a column that holds the same text `size` times."""
    return np.repeat(objects([text]), size)


def mapped(cells: Cells, function: Callable[[Any], Any], dtype: Any = object) -> NDArray[Any]:
    """Apply a function to every cell and return the results. It is called once for each distinct cell."""
    try:
        codes, distinct = pd.factorize(cells, use_na_sentinel=False)
    except TypeError:  # lists and mappings have no hash
        codes, distinct = np.arange(len(cells)), cells
    result: NDArray[Any] = np.fromiter(map(function, distinct), dtype, len(distinct))[codes]
    return result


def find_header(rows: Sequence[Sequence[Any]], score: HeaderScore) -> tuple[tuple[int, ...], int]:
    """Return the quality and the index of the best header among a file's first rows, passing over titles.

    The index is -1 if the file begins with data.
    """
    cells = [texts for row in rows if any(texts := [*map(cell_text, row[:MAX_COLUMNS])])]
    if len(cells) > 3 and _is_data(cells[0], cells[1:], score):
        return (0, 2, 0, len(cells[0])), -1
    candidates, widest = [], 0
    for position, row in enumerate(rows):
        names = [name for name in map(cell_text, row[:MAX_COLUMNS]) if name]
        like_data = len(set(names)) < len(names) or any(name.startswith(("{", "[")) for name in names)
        points, widest = 0 if like_data and len(names) <= widest else score(names), max(widest, len(names))
        candidates.append(((points, len(names) if points else min(len(names), 2), -position, len(names)), position))
    return max(candidates, default=((0,), 0))


def _is_data(first: list[str], below: list[list[str]], score: HeaderScore) -> bool:
    """Return whether a first row is like those below: a grade or a number wherever they have those, and no name."""
    below = [row for row in below if row != first and len(row) == len(first)]
    numbers = [cell for cell in first if number(cell) is not None]
    counting = len(numbers) > 1 and numbers in ([*map(str, range(start, start + len(numbers)))] for start in (0, 1))
    alike, others = [], []
    for at, cell in enumerate(first):
        values = [folded(row[at]) for row in below if row[at]]
        if values and all(number(value) is not None for value in values):
            alike.append(number(cell) is not None)
        elif 1 < len(set(values)) <= len(values) / 2 or (values and set(values) <= _GRADES):
            alike.append(folded(cell) in {*values, *_GRADES})
        else:
            others.append(cell)
    return len(first) > 1 and bool(alike) and all(alike) and not score(first if counting else others)


def from_grid(source: str, rows: Iterator[Sequence[Any]], header_at: int) -> Table:
    """Return the rows under the header as a table, without empty rows and repeats of the header."""
    if header_at < 0:
        top = list(islice(rows, HEADER_ROWS))
        names = [f"column {at + 1}" for at in range(max(map(len, top)))]
        table = from_grid(source, chain([names], top, rows), 0)
        return replace(table, source=f"{source} (no header)", numbers=table.numbers - 1)
    written = next(islice(rows, header_at, None), [])
    header = [cell_text(cell) for cell in written]
    header[:1] = [name.removeprefix("# ") for name in header[:1]]  # as numpy writes it
    if not any(header):
        raise InputError(f"{source}: the file is empty.")
    if (width := len(header)) > MAX_COLUMNS:
        raise InputError(f"{source}: {width:,} columns are over the limit of {MAX_COLUMNS:,}.")
    chunks: list[list[Cells]] = [[objects([])] for _ in header]
    start = header_at + 2
    while chunk := list(islice(rows, CHUNK_ROWS)):
        for position, row in enumerate(chunk):
            if len(row) != width:
                if any(map(cell_text, row[width:])):
                    cause = (
                        f"{len(row)} cells under {width} column names. Put quotes around text that holds the separator"
                    )
                    raise InputError(f"{source}, row {start + position}: {cause}.")
                chunk[position] = [*row[:width], *[""] * (width - len(row))]
        start += len(chunk)
        for parts, cells in zip(chunks, zip(*chunk, strict=True), strict=True):
            parts.append(shared(cells))
    columns = [np.concatenate(parts) for parts in chunks]

    empty = repeat = np.arange(len(columns[0]))
    for name, column in zip(written, columns, strict=True):
        empty = empty[_texts(column[empty]) == ""]
        repeat = repeat[column[repeat] == name]
    keep = np.delete(np.arange(len(columns[0])), np.concatenate([empty, repeat]))
    if len(keep) and "".join(cell_text(column[keep[-1]]) for column in columns) == "```":
        keep = keep[:-1]  # a table copied from a chat ends with the Markdown fence
    return Table(source, header, [column[keep] for column in columns], keep + header_at + 2)


def without_totals(table: Table, grades: list[str]) -> tuple[Table, list[str]]:
    """Return the table without any rows of totals at its end, and a notice if there were some.

    Such a row is not an item, and its averages would change the scale. `grades` names the columns of labels or
    verdicts.
    """
    end = len(table)
    others = [cells for name, cells in zip(table.header, table.columns, strict=True) if name not in grades]
    while end and _is_total([text for cells in others if (text := cell_text(cells[end - 1]))]):
        end -= 1
    notices = [f"Left out as totals: {table.unit} {listed(table.numbers[end:])}."] if end < len(table) else []
    return table.head(end), notices


def _is_total(texts: list[str]) -> bool:
    """Return whether a row begins with a word such as "Total", or holds only two such as "Total passed"."""
    alone = texts[0].split() if len(texts) == 1 else []
    return any(name_key(text) in _TOTALS for text in texts[:1] + alone[:1] * (len(alone) == 2 and alone[1].isalpha()))


def shared(cells: Sequence[Any]) -> Cells:
    """Return the cells as an array in which equal strings are one object, which saves memory in a large table."""
    texts: dict[str, str] = {}
    return objects(map(texts.setdefault, cells, cells, strict=True) if _all_text(cells) else cells)


def _texts(cells: Cells) -> Cells:
    return objects(map(str.strip, cells)) if _all_text(cells) else mapped(cells, cell_text)


def _all_text(cells: Iterable[Any]) -> bool:
    return set(map(type, cells)) <= {str}
