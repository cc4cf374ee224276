"""A table from wherever it is kept."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, islice
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from judgekit.formats.logs import recognition
from judgekit.formats.logs.findings import Findings
from judgekit.formats.reading.item_fields import as_structure
from judgekit.formats.tables import workbook
from judgekit.formats.tables.cells import cell_text, is_blank, without_numpy
from judgekit.formats.tables.delimited import read_delimited
from judgekit.formats.tables.documents import rows_in
from judgekit.formats.tables.jsonl import Records
from judgekit.formats.tables.records import joined, tables_of
from judgekit.formats.tables.table import HeaderScore, Table, objects

Source = str | PathLike[str] | pd.DataFrame
Sources = Source | Sequence[Source] | Sequence[Mapping[str, Any]] | None

SUFFIXES = (".csv", ".tsv", *workbook.SUFFIXES, *recognition.SUFFIXES)

_WITH_PART = re.compile(rf"(.*?(?:{'|'.join(map(re.escape, (*workbook.SUFFIXES, '.json')))}))#(.*)", re.IGNORECASE)


def read_table(source: Source, role: str, score: HeaderScore, found: Findings | None = None) -> Table:
    """Return a whole table. `book.xlsx#Sheet` names a sheet, and `results.json#key` a key.

    Of another tool's log the rows are the items, and the rest goes into `found`. One of scores alone has no rows.
    """
    return joined(read_parts(source, role, score, found or Findings()))


def read_parts(
    source: Source, role: str, score: HeaderScore, found: Findings, progress: Callable[[int], None] = lambda _: None
) -> Iterator[Table]:
    """Yield a table a part at a time, and tell `progress` how many of the file's bytes are done."""
    path, key = ("", "") if isinstance(source, pd.DataFrame) else _and_part(fspath(source))
    items = role in ("items", "runs", "sheet")
    if Path(path).suffix.lower() in recognition.SUFFIXES:
        unpack = None if role == "runs" else partial(rows_in, score=score, source=path, key=key, role=role)
        records = recognition.records_in(Path(path), found, items=items, unpack=unpack)
        name = str(Path(path)) + f" ({records.shape})" * bool(records.shape)
    elif recognition.is_export((grid := _grid(source, role, score)).header):
        name, records = grid.source, recognition.recognised(grid.source, _records(grid), found, items=items)
    else:
        yield grid
        return
    if not (first := [*islice(records.numbered, 1)]) and found.grades:
        yield Table(name, [], [], np.arange(0))
        return
    for table in tables_of(name, records._replace(numbered=chain(first, records.numbered))):
        yield table
        progress(records.position())


def each_source(sources: Sources) -> list[Source]:
    """Return one source, several or none as a list. A list of mappings is one table."""
    if sources is None or isinstance(sources, str | PathLike | pd.DataFrame):
        return [] if sources is None else [sources]
    if isinstance(sources, pd.Series):
        return [sources.to_frame()]
    given: list[Any] = list(sources)
    return [pd.DataFrame(given, dtype=object)] if given and isinstance(given[0], Mapping) else given


def files_in[Given: Source](source: Given) -> list[Given | str]:
    """Return a source, or the readable files in it if it is a folder. Inspect keeps a list of its logs among them."""
    if isinstance(source, pd.DataFrame) or not Path(source).is_dir():
        return [source]
    files = (path for path in sorted(Path(source).iterdir()) if path.suffix.lower() in SUFFIXES and path.is_file())
    lists = ("logs.json", "listing.json", "eval-set.json")
    return [str(path) for path in files if path.name not in lists and not path.name.startswith((".", "~$"))]


def _records(table: Table) -> Records:
    """Return a table's rows as records, with None for a blank, and with the lists that a CSV file holds as text."""
    rows = (
        {name: None if is_blank(cell) else as_structure(cell) for name, cell in zip(table.header, row, strict=True)}
        for row in zip(*table.columns, strict=True)
    )
    return Records(zip(table.numbers.tolist(), rows, strict=True), table.unit)


def _and_part(name: str) -> tuple[str, str]:
    """Return a file's name, and the sheet or key after its `#`, if there is one."""
    found = _WITH_PART.fullmatch(name)
    return (found[1], found[2]) if found else (name, "")


def _grid(source: Source, role: str, score: HeaderScore) -> Table:
    if isinstance(source, pd.DataFrame):
        frame = (
            source.reset_index() if any(name not in (None, *source.columns) for name in source.index.names) else source
        )
        columns = [
            objects(map(without_numpy, column)) if column.dtype == object else column.to_numpy(object)
            for _, column in frame.items()
        ]
        return Table(
            f"the {role} DataFrame".replace("sheet ", ""),
            [*map(cell_text, frame.columns)],
            columns,
            np.arange(len(frame)),
            "position",
        )
    path, sheet = _and_part(fspath(source))
    if Path(path).suffix.lower() in workbook.SUFFIXES:
        return workbook.read_workbook(Path(path), sheet, score, role)
    return read_delimited(Path(path), score)
