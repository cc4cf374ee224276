"""A table as it was read: cells as typed, each row knowing its place in the file."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NoReturn

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from judgekit.agreement.estimate import Bools
from judgekit.core.errors import InputError, listed, quoted
from judgekit.core.rubric import name_key
from judgekit.formats.tables.cells import cell_text

Cells = NDArray[np.object_]

HeaderScore = Callable[[Sequence[str]], int]
"""How much a row looks like the header that a reader is after; 0 if not at all."""

HEADER_ROWS = 50
MAX_COLUMNS = 2000
CHUNK_ROWS = 4000

_TOTALS = {"total", "totals", "grandtotal", "sum", "average", "avg", "mean"}


@dataclass(frozen=True)
class Table:
    source: str
    header: list[str]
    columns: list[Cells]
    numbers: NDArray[Any]
    """Each row's number, as its editor shows it; or its name."""
    unit: str = "row"

    def __len__(self) -> int:
        return len(self.numbers)

    def cells(self, name: str) -> Cells:
        if self.header.count(name) > 1:
            raise InputError(f"{self.source}: two columns are named {quoted(name)}. Rename one.")
        return self.columns[self.header.index(name)]

    def text(self, name: str | None) -> Cells:
        """A column as trimmed text; blank throughout for None."""
        return constant("", len(self)) if name is None else _texts(self.cells(name))

    def where(self, rows: Bools) -> Table:
        return replace(self, columns=[cells[rows] for cells in self.columns], numbers=self.numbers[rows])

    def only(self, names: Collection[str]) -> Table:
        kept = [at for at, name in enumerate(self.header) if name in names]
        return replace(self, header=[self.header[at] for at in kept], columns=[self.columns[at] for at in kept])

    def without(self, names: Collection[str]) -> Table:
        return self.only(set(self.header) - set(names))

    def filled(self) -> list[str]:
        """Return the names of the columns that hold anything, a nameless first one (an index) aside."""
        named = ((name or f"column {at + 1}", self.columns[at]) for at, name in enumerate(self.header) if name or at)
        return [name for name, cells in named if any(map(cell_text, cells))]

    def refuse(self, row: int, cause: str) -> NoReturn:
        raise InputError(f"{self.source}, {self.unit} {self.numbers[row]}: {cause}")


def objects(values: Iterable[Any]) -> Cells:
    return np.fromiter(values, object)


def constant(text: str, size: int) -> Cells:
    return np.repeat(objects([text]), size)


def mapped(cells: Cells, function: Callable[[Any], Any], dtype: Any = object) -> NDArray[Any]:
    """`function` of every cell, called once for each distinct one."""
    try:
        codes, distinct = pd.factorize(cells, use_na_sentinel=False)
    except TypeError:  # lists and mappings have no hash
        codes, distinct = np.arange(len(cells)), cells
    result: NDArray[Any] = np.fromiter(map(function, distinct), dtype, len(distinct))[codes]
    return result


def find_header(rows: Sequence[Sequence[Any]], score: HeaderScore) -> tuple[tuple[int, ...], int]:
    """How good the best header among a file's first rows is, and its position. Titles above it are passed over."""
    candidates = []
    for position, row in enumerate(rows):
        names = [name for name in map(cell_text, row[:MAX_COLUMNS]) if name]
        points = score(names)
        candidates.append(((points, len(names) if points else min(len(names), 2), -position, len(names)), position))
    return max(candidates, default=((0,), 0))


def from_grid(source: str, rows: Iterator[Sequence[Any]], header_at: int) -> Table:
    """The rows under the header, less the empty ones and repeats of the header."""
    written = next(islice(rows, header_at, None), [])
    header = [cell_text(cell) for cell in written]
    if not any(header):
        raise InputError(f"{source}: the file is empty.")
    if (width := len(header)) > MAX_COLUMNS:
        raise InputError(f"{source}: {width:,} columns are over the limit of {MAX_COLUMNS:,}.")
    chunks: list[list[Cells]] = [[objects([])] for _ in header]
    number = header_at + 2
    while chunk := list(islice(rows, CHUNK_ROWS)):
        for position, row in enumerate(chunk):
            if len(row) != width:
                if any(map(cell_text, row[width:])):
                    cause = (
                        f"{len(row)} cells under {width} column names. Put quotes around text that holds the separator"
                    )
                    raise InputError(f"{source}, row {number + position}: {cause}.")
                chunk[position] = [*row[:width], *[""] * (width - len(row))]
        number += len(chunk)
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
    """A row of totals under the data is no item, and its averages would change the scale."""
    end = len(table)
    others = [cells for name, cells in zip(table.header, table.columns, strict=True) if name not in grades]
    while end and _is_total([text for cells in others if (text := cell_text(cells[end - 1]))]):
        end -= 1
    notices = [f"Left out as totals: {table.unit} {listed(table.numbers[end:])}."] if end < len(table) else []
    return replace(table, columns=[cells[:end] for cells in table.columns], numbers=table.numbers[:end]), notices


def _is_total(texts: list[str]) -> bool:
    """It begins with such a word, or has nothing but two words such as "Total passed"."""
    alone = texts[0].split() if len(texts) == 1 else []
    return any(name_key(text) in _TOTALS for text in texts[:1] + alone[:1] * (len(alone) == 2 and alone[1].isalpha()))


def shared(cells: Sequence[Any]) -> Cells:
    """The same cells, with equal texts kept once. A large table is mostly repeats."""
    texts: dict[str, str] = {}
    return objects(map(texts.setdefault, cells, cells, strict=True) if _all_text(cells) else cells)


def _texts(cells: Cells) -> Cells:
    return objects(map(str.strip, cells)) if _all_text(cells) else mapped(cells, cell_text)


def _all_text(cells: Iterable[Any]) -> bool:
    return set(map(type, cells)) <= {str}
